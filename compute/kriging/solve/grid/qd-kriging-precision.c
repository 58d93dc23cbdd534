/* Which precision a job and a grid take, and what the user is told of it. */

#include "qd-kriging-blocks.h"
#include "qd-question.h"

/* The systems that the settings alone show to be beyond single precision. */
static gboolean
asks_for_doubles (const QdKrigingParams *params)
{
  return params->kind == QD_KRIGING_UNIVERSAL
         || (params->nmax == 0 && params->per_quadrant == QD_PARAM_UNSET
             && isnan (params->maxdist));
}

/* A device that lacks doubles is set up all the same, and each work then stays on the CPU. */
gboolean
qd_kriging_set_up_for_doubles (gconstpointer params, QdJob *job, GError **error)
{
  g_autoptr (GError) problem = NULL;

  if (qd_job_set_up (job, &qd_kriging_program, &problem))
    return TRUE;
  if (g_error_matches (problem, QD_ERROR, QD_ERROR_UNSUITED))
    return qd_job_set_up (job, &qd_probe_program, error);
  g_propagate_error (error, g_steal_pointer (&problem));
  return FALSE;
}

/* The job's device, if it has no doubles. */
static QdDevice *
find_device_without_doubles (QdJob *job)
{
  QdDevice *device = qd_job_get_device (job, 0);

  return device != NULL && !qd_device_get_info (device)->has_double ? device : NULL;
}

gboolean
qd_kriging_set_up (gconstpointer data, QdJob *job, GError **error)
{
  const QdKrigingParams *params = data;
  QdDevice *device;

  if (params->precision == QD_KRIGING_SINGLE && !asks_for_doubles (params))
    return qd_job_set_up (job, &qd_kriging_single_program, error);
  if (!qd_kriging_set_up_for_doubles (params, job, error))
    return FALSE;
  if (asks_for_doubles (params) || (device = find_device_without_doubles (job)) == NULL)
    return TRUE;

  (void) qd_ask (
      error,
      _ ("%s cannot compute in double precision. It can krige in single precision, to within 1e-4, or the CPU can in double."),
      qd_device_get_label (device));
  qd_offer (error, _ ("Krige in single precision"), "precision", "single", NULL);
  return FALSE;
}

const char *
qd_kriging_rule_out_single (const QdKrigingResult *result)
{
  if (result->factor != NULL)
    return _ (
        "Single precision cannot hold 1e-4 in a system of all the samples, so double was used.");
  if (result->problem.plan.n_drift > 1)
    return _ (
        "Single precision cannot hold 1e-4 where a drift is extrapolated, so double was used.");
  return NULL;
}

void
qd_kriging_grid_report_precision (const QdKrigingGrid *grid, const QdKrigingParams *params)
{
  QdKrigingResult *result = grid->result;
  QdDevice *device = find_device_without_doubles (grid->job);
  const gboolean has_singles = memchr (grid->outcomes, QD_BLOCK_IN_SINGLE, grid->n_blocks) != NULL;

  result->is_single |= has_singles;
  if (device != NULL && !grid->tries_single)
    qd_job_warn (grid->job,
                 _ ("%s cannot compute in double precision. The CPU does the work instead."),
                 qd_device_get_label (device));
  if (params->precision != QD_KRIGING_SINGLE)
    return;

  if (grid->n_doubts > 0)
    qd_job_warn (
        grid->job, "%s",
        has_singles
            ? _ (
                "In parts of the grid, single precision cannot hold 1e-4 with so small a nugget and samples so close together, so double was used there.")
            : _ (
                "Single precision cannot hold 1e-4 with so small a nugget and samples so close together, so double was used."));
  else if (!grid->tries_single && (device != NULL || result->devices[1] != NULL))
    qd_job_warn (grid->job, "%s", qd_kriging_rule_out_single (result));
  else if (!has_singles)
    qd_job_warn (grid->job, _ ("Single precision is for GPUs. The CPU worked in double."));
}
