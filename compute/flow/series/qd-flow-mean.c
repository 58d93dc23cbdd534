#include "qd-flow-mean.h"

#include "qd-text.h"

/* Times in single precision make even steps differ by up to this part. */
#define JITTER 0.01

typedef struct
{
  double weight, east, north, speed, square;
  double scalar_weight, scalar;
  guint8 marks; /* all that it has had */
} Sums;

struct _QdFlowMean
{
  QdFlowGrid *grid;
  Sums *sums; /* of each node */
  double weight;
};

QdFlowMean *
qd_flow_mean_new (QdFlowGrid *grid, GError **error)
{
  const QdFlowMean self = { grid, qd_try_alloc (grid->rows, grid->columns * sizeof (Sums), error) };

  return self.sums != NULL ? g_memdup2 (&self, sizeof self) : NULL;
}

void
qd_flow_mean_free (QdFlowMean *self)
{
  g_free (self->sums);
  g_free (self);
}

void
qd_flow_mean_add (QdFlowMean *self, const QdFlowField *field, double weight)
{
  const QdFlowLattice *native = &field->native;

  self->weight += weight;
#pragma omp parallel for num_threads(qd_flow_lattice_get_threads(native))
  for (gsize i = 0; i < qd_flow_lattice_count (native); i++)
    {
      const QdFlowNode *node = &native->nodes[i];
      const double square = (double) node->east * node->east + (double) node->north * node->north;
      Sums *sums = &self->sums[i];

      sums->marks |= native->marks[i];
      if (!qd_flow_is_wet (node))
        continue;

      sums->weight += weight;
      sums->east += weight * node->east;
      sums->north += weight * node->north;
      sums->speed += weight * sqrt (square);
      sums->square += weight * square;
      if (field->has_variable && qd_flow_lattice_has_scalar (native, i))
        {
          sums->scalar_weight += weight;
          sums->scalar += weight * node->scalar;
        }
    }
}

QdFlowField *
qd_flow_mean_make_field (const QdFlowMean *self, const char *colouring, QdJob *job, GError **error)
{
  const QdFlowStatistic statistic = qd_flow_find_statistic (colouring);
  g_autoptr (QdFlowField) field = qd_flow_field_new (self->grid, job, error);
  QdFlowLattice *native = field != NULL ? &field->native : NULL;
  gsize n_partial = 0;

  if (field == NULL
      || (native->marks = qd_try_alloc (native->rows, native->columns, error)) == NULL)
    return NULL;

  field->has_variable = colouring != NULL;
  field->max_speed = NAN;
  for (gsize i = 0; i < qd_flow_lattice_count (native); i++)
    {
      const Sums *sums = &self->sums[i];
      const double east = sums->east / sums->weight, north = sums->north / sums->weight,
                   square = east * east + north * north;
      const double scalars[] = {
        [QD_FLOW_MEAN_OF_SPEED] = sums->speed / sums->weight,
        [QD_FLOW_EKE] = fmax (sums->square / sums->weight - square, 0) / 2,
        [QD_FLOW_COVERAGE] = sums->weight / self->weight,
        [QD_FLOW_N_STATISTICS] = colouring != NULL ? sums->scalar / sums->scalar_weight : 0,
      };
      const gboolean has_scalar = !isnan (scalars[statistic]);

      if (sums->weight == 0)
        {
          native->nodes[i] = (QdFlowNode){ 0 };
          native->marks[i] = sums->marks & QD_FLOW_LAND ? QD_FLOW_LAND : sums->marks;
          continue;
        }

      native->nodes[i] = (QdFlowNode){ east, north, 1, has_scalar ? scalars[statistic] : 0 };
      native->marks[i] = has_scalar ? 0 : QD_FLOW_NO_SCALAR;
      field->wet_cells++;
      field->max_speed = fmax (field->max_speed, sqrt (square));
      n_partial += sums->weight < self->weight;
    }

  if (n_partial > 0)
    qd_job_warn (
        job,
        _ ("Cells that have a current for only part of the period, and are averaged over that: %s."),
        qd_label_count (n_partial).text);
  return g_steal_pointer (&field);
}

/* To the next step; NaN across a gap, and beyond the mean's ends. */
static double
get_interval (const QdFlowSeries *series, QdFlowSliceParams which, int step)
{
  double interval;

  if (step < which.time || step + 1 >= which.time + which.n_averaged
      || series->steps[step].precedes_gap)
    return NAN;

  interval = series->steps[step + 1].time.seconds - series->steps[step].time.seconds;
  return fabs (interval / series->interval_s - 1) < JITTER ? series->interval_s : interval;
}

/* An instant stands for the time halfway to its neighbours, or as far both ways if it has one. */
double
qd_flow_weigh_step (const QdFlowSeries *series, QdFlowSliceParams which, int step)
{
  const QdFlowTime *time = &series->steps[step].time;
  const double before = get_interval (series, which, step - 1),
               after = get_interval (series, which, step),
               length = (fmin (before, after) + fmax (before, after)) / 2;

  if (time->end > time->start && !series->metadata->is_climatology)
    return time->end - time->start;
  return isnan (series->interval_s) ? 1 : length > 0 ? length : series->interval_s;
}
