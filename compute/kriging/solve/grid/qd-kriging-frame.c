/* The units of single precision: see qd-kriging-offsets.h. */

#include "qd-kriging-blocks.h"
#include "qd-kriging-model.h"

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
frame_plane (QdKrigingFrame *frame, const QdKrigingResult *result)
{
  const QdKrigingNode *root = &result->problem.nodes[1];
  const QdExtent *grid = &result->extent;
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
  const double ratio = hypot (plan->long_axis[0], plan->long_axis[1])
                       / hypot (plan->short_axis[0], plan->short_axis[1]);

  return MAX (MIN_HARMLESS_RATIO / ratio, 1) * sqrt (0.75 + plan->nmax / 64.0);
}

QdKrigingFrame
qd_kriging_make_frame (const QdKrigingResult *result)
{
  const QdKrigingPlan *plan = &result->problem.plan;
  QdKrigingFrame frame = { .length_exponent = QD_GLOBE_EXPONENT,
                           .correlated = plan->correlated,
                           .correlation_error = estimate_correlation_error (plan) };
  double unit, scale;
  int exponent;

  if (!plan->lonlat)
    frame_plane (&frame, result);
  unit = ldexp (plan->lonlat ? QD_WGS84_RADIUS_KM : 1, -frame.length_exponent);
  frame.max_key = MIN (plan->max_key / unit / unit, ENDLESS_KEY);

  scale = MIN (unit, MAX_INVERSE_RANGE / plan->inverse_range);
  frame.inverse_range = plan->inverse_range * scale;
  for (int i = 0; i < 2; i++)
    {
      frame.long_axis[i] = plan->long_axis[i] * scale;
      frame.short_axis[i] = plan->short_axis[i] * scale;
    }
  for (int i = 0; i < 3; i++)
    {
      frame.stretch[i] = plan->stretch[i] / QD_WGS84_RADIUS_KM;
      frame.matern[i] = plan->matern[i];
    }

  frexp (sqrt (plan->sill), &exponent);
  frame.value_exponent = -exponent;
  frame.sill = ldexp (plan->sill, -2 * exponent);
  frame.lognormal_sill = ldexp (plan->lognormal_sill, -exponent);
  return frame;
}
