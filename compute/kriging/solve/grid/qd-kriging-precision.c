#include "qd-kriging-precision.h"

#include "qd-kriging-formulas.h"
#include "qd-kriging-programs.h"
#include "qd-question.h"

/* Offsets stay below 2³⁰, so that the difference of two fits in 32 bits. */
#define OFFSET_BITS 30

/* Above every key, and far below the largest float. */
#define ENDLESS_KEY 1e30

/* With a shorter range than this, nothing is correlated either, but a lag would overflow. */
#define MAX_INVERSE_RANGE 1e20

/* A lag across the long axis is the difference of two products, which loses digits below this
 * ratio. */
#define MIN_HARMLESS_RATIO 0.1

/* Centres the frame on the samples and the grid together. */
static void
centre_frame (QdKrigingFrame *frame, const QdKrigingBlocks *blocks)
{
  const QdKrigingNode *root = &blocks->problem.nodes[1];
  const QdExtent *grid = &blocks->surface->grid.extent;
  const QdExtent box = { MIN (root->low[0], grid->x_min), MIN (root->low[1], grid->y_min),
                         MAX (root->high[0], grid->x_max), MAX (root->high[1], grid->y_max) };
  int exponent;

  frame->centre[0] = (box.x_min + box.x_max) / 2;
  frame->centre[1] = (box.y_min + box.y_max) / 2;
  frexp (1.001
             * MAX (MAX (box.x_max - frame->centre[0], frame->centre[0] - box.x_min),
                    MAX (box.y_max - frame->centre[1], frame->centre[1] - box.y_min)),
         &exponent);
  frame->length_exponent = OFFSET_BITS - exponent;
}

/* The factoring adds errors of its own, which grow with the root of the neighbours. */
static double
estimate_correlation_error (const QdKrigingPlan *plan)
{
  const double ratio = hypot (plan->first.axes[0][0], plan->first.axes[0][1])
                       / hypot (plan->first.axes[1][0], plan->first.axes[1][1]);

  return MAX (MIN_HARMLESS_RATIO / ratio, 1) * sqrt (0.75 + plan->nmax / 64.0);
}

/* The units of single precision: see qd-kriging-offsets.h. */
static QdKrigingFrame
make_frame (const QdKrigingBlocks *blocks)
{
  const QdKrigingPlan *plan = &blocks->problem.plan;
  QdKrigingFrame frame = { .length_exponent = QD_GLOBE_EXPONENT,
                           .first.shape = plan->first.shape,
                           .correlated = plan->correlated,
                           .correlation_error = estimate_correlation_error (plan) };
  double unit, scale;
  int exponent;

  if (!plan->lonlat)
    centre_frame (&frame, blocks);
  unit = ldexp (plan->lonlat ? QD_WGS84_RADIUS_KM : 1, -frame.length_exponent);
  frame.max_key = MIN (plan->max_key / unit / unit, ENDLESS_KEY);

  scale = MIN (unit, MAX_INVERSE_RANGE / plan->first.inverse_range);
  frame.first.inverse_range = plan->first.inverse_range * scale;
  for (int i = 0; i < 3; i++)
    {
      frame.first.axes[0][i] = plan->first.axes[0][i] * scale;
      frame.first.axes[1][i] = plan->first.axes[1][i] * scale;
      frame.first.stretch[i] = plan->first.stretch[i] / QD_WGS84_RADIUS_KM;
      frame.first.matern[i] = plan->first.matern[i];
    }

  frexp (sqrt (plan->sill), &exponent);
  frame.value_exponent = -exponent;
  frame.sill = ldexp (plan->sill, -2 * exponent);
  frame.lognormal_sill = ldexp (plan->lognormal_sill, -exponent);
  return frame;
}

/* A device that lacks doubles is set up all the same, and each work then stays on the CPU. */
static gboolean
set_up_for_doubles (QdJob *job, GError **error)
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
qd_kriging_set_up_job (QdJob *job,
                       QdKrigingPrecision precision,
                       gboolean needs_double,
                       GError **error)
{
  QdDevice *device;

  if (precision == QD_KRIGING_SINGLE && !needs_double)
    return qd_job_set_up (job, &qd_kriging_single_program, error);
  if (!set_up_for_doubles (job, error))
    return FALSE;
  if (needs_double || (device = find_device_without_doubles (job)) == NULL)
    return TRUE;

  (void) qd_ask (
      error,
      _ ("%s cannot compute in double precision. It can krige in single precision, to within 1e-4, or the CPU can in double."),
      qd_device_get_label (device));
  qd_offer (error, _ ("Krige in single precision"), "precision", "single", NULL);
  return FALSE;
}

/* The reason, or NULL where single precision is worth trying. */
static const char *
rule_out_single (const QdKrigingProblem *problem)
{
  if (problem->panels != NULL)
    return _ (
        "Single precision cannot hold 1e-4 in a system of all the samples, so double was used.");
  if (problem->plan.is_3d || problem->list != NULL)
    return _ ("Single precision is for grids in two dimensions, so double was used.");
  if (problem->plan.n_drift > 1)
    return _ (
        "Single precision cannot hold 1e-4 where a drift is extrapolated, so double was used.");
  if (!qd_kriging_is_plain (&problem->plan) || problem->plan.has_errors)
    return _ (
        "Single precision has no nested models, measurement errors or blocks, so double was used.");
  return NULL;
}

void
qd_kriging_choose_precision (QdKrigingBlocks *blocks, QdKrigingPrecision wanted)
{
  blocks->tries_single = wanted == QD_KRIGING_SINGLE && rule_out_single (&blocks->problem) == NULL;
  if (blocks->tries_single)
    blocks->frame = make_frame (blocks);
}

void
qd_kriging_report_precision (const QdKrigingBlocks *blocks, QdKrigingPrecision wanted)
{
  QdKrigingSurface *surface = blocks->surface;
  QdDevice *device = find_device_without_doubles (blocks->job);
  const gboolean has_singles =
      blocks->tries_single
      && memchr (blocks->outcomes, QD_BLOCK_IN_SINGLE, blocks->n_blocks) != NULL;

  surface->is_single |= has_singles;
  if (device != NULL && !blocks->tries_single)
    qd_job_warn (blocks->job,
                 _ ("%s cannot compute in double precision. The CPU does the work instead."),
                 qd_device_get_label (device));
  if (wanted != QD_KRIGING_SINGLE)
    return;

  if (blocks->n_doubts > 0)
    qd_job_warn (
        blocks->job, "%s",
        has_singles
            ? _ (
                "In parts of the grid, single precision cannot hold 1e-4 with so small a nugget and samples so close together, so double was used there.")
            : _ (
                "Single precision cannot hold 1e-4 with so small a nugget and samples so close together, so double was used."));
  else if (!blocks->tries_single
           && (device != NULL || surface->devices[1] != NULL || blocks->problem.list != NULL))
    qd_job_warn (blocks->job, "%s", rule_out_single (&blocks->problem));
  else if (!has_singles)
    qd_job_warn (blocks->job, _ ("Single precision is for GPUs. The CPU worked in double."));
}
