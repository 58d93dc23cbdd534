/* Which devices a job has, and what happens when one fails. The batch runner follows the same
 * rules. */

#include "qd-job-private.h"

/* What starting and stopping a GPU driver adds to a command, as measured on an H200. */
#define DRIVER_START_MS 350

gboolean
qd_job_may_choose (const QdJob *job)
{
  return job->target.backend == QD_BACKEND_AUTO || job->target.backend == QD_BACKEND_HYBRID;
}

gboolean
qd_job_excuse_device (QdJob *job, const GError *error)
{
  if (!g_error_matches (error, QD_ERROR, QD_ERROR_UNSUITED)
      && !(g_error_matches (error, QD_ERROR, QD_ERROR_DEVICE) && qd_job_may_choose (job)))
    return FALSE;
  qd_job_warn (job,
               job->n_lanes > 2 ? _ ("%s The other lanes do its work.")
                                : _ ("%s The CPU does the work instead."),
               error->message);
  return TRUE;
}

static gboolean
add_lane (QdJob *job, QdDevice *device, GError **error)
{
  for (guint i = 1; i < job->n_lanes; i++)
    if (job->lanes[i].device == device)
      return TRUE;
  if (!qd_device_prepare (device, job->program, error))
    return FALSE;
  if (job->n_lanes < G_N_ELEMENTS (job->lanes))
    job->lanes[job->n_lanes++].device = device;
  return TRUE;
}

static gboolean
add_numbered_lane (QdJob *job, GPtrArray *devices, GError **error)
{
  for (guint i = 0; i < devices->len; i++)
    if (qd_device_get_info (devices->pdata[i])->index == job->target.device)
      return add_lane (job, devices->pdata[i], error);
  return qd_fail (error, QD_ERROR_DEVICE,
                  _ ("There is no device %u. “quadrant-cli devices” lists those there are."),
                  (guint) MAX (job->target.device, 0));
}

/* Adds the numbered device, or else the @wanted best of those that can run the job's program.
 * Where none can, the error is that of the best. */
static gboolean
add_best_lanes (QdJob *job, GPtrArray *devices, guint wanted, GError **error)
{
  g_autoptr (GError) problem = NULL;

  if (job->target.device != QD_PARAM_UNSET || devices->len == 0)
    return add_numbered_lane (job, devices, error);

  qd_devices_sort_best_first (devices);
  for (guint i = 0; i < devices->len && job->n_lanes <= wanted; i++)
    add_lane (job, devices->pdata[i], problem == NULL ? &problem : NULL);
  if (job->n_lanes == 1)
    g_propagate_error (error, g_steal_pointer (&problem));
  else if (problem != NULL && problem->code == QD_ERROR_DEVICE)
    qd_job_warn (job, _ ("%s The other lanes do its work."), problem->message);
  return job->n_lanes > 1;
}

void
qd_job_consider_gpus (QdJob *job, double saving_ms, guint wanted)
{
  const double start_ms = qd_now_ms ();
  g_autoptr (GPtrArray) gpus = NULL;
  g_autoptr (GError) error = NULL;

  if (!qd_devices_are_started () && saving_ms < DRIVER_START_MS)
    return;

  /* A GPU without doubles needs no warning: it would come with every command on that machine. */
  gpus = qd_devices_list_gpus ();
  job->has_looked_for_gpus = TRUE;
  if (gpus->len > 0 && !add_best_lanes (job, gpus, wanted, &error)
      && error->code != QD_ERROR_UNSUITED)
    qd_job_excuse_device (job, error);
  qd_job_count_setup (job, start_ms);
}

static gboolean
add_hybrid_lanes (QdJob *job, GError **error)
{
  g_autoptr (GPtrArray) devices = qd_devices_list_gpus ();
  const guint wanted = MAX (devices->len, 1);
  g_autoptr (GError) problem = NULL;

  if (devices->len == 0)
    {
      g_autoptr (GPtrArray) all = qd_devices_list (NULL);

      for (guint i = 0; i < all->len; i++)
        if (qd_device_get_info (all->pdata[i])->problem == NULL)
          g_ptr_array_add (devices, all->pdata[i]);
    }
  if (devices->len == 0)
    return qd_fail (error, QD_ERROR_DEVICE, _ ("There is no device to share the work with."));
  if (add_best_lanes (job, devices, wanted, &problem)
      || (problem->code == QD_ERROR_UNSUITED && qd_job_excuse_device (job, problem)))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&problem));
  return FALSE;
}

static gboolean
add_lanes (QdJob *job, GError **error)
{
  g_autoptr (GPtrArray) devices = NULL;

  switch (job->target.backend)
    {
    case QD_BACKEND_SCALAR:
    case QD_BACKEND_OPENMP:
      return TRUE;
    case QD_BACKEND_AUTO:
      qd_job_consider_gpus (job, 0, 1);
      return TRUE;
    case QD_BACKEND_HYBRID:
      return add_hybrid_lanes (job, error);
    default:
      devices = qd_devices_list (qd_backend_get_name (job->target.backend));
      return add_best_lanes (job, devices, 1, error);
    }
}

gboolean
qd_job_set_up (QdJob *job, const QdProgram *program, GError **error)
{
  const double start_ms = qd_now_ms ();

  if (job->program != NULL)
    return TRUE;

  job->program = program;
  if (!add_lanes (job, error))
    {
      g_prefix_error (error, _ ("The %s backend is not available. "),
                      qd_backend_get_label (job->target.backend));
      job->program = NULL;
      job->n_lanes = 1;
      return FALSE;
    }
  job->setup_ms = qd_now_ms () - start_ms;
  return TRUE;
}
