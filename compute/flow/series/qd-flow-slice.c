#include "qd-flow-slice.h"

static void
clear_slice (gpointer data)
{
  QdFlowSlice *slice = data;

  qd_flow_reader_unref (slice->reader);
  g_clear_pointer (&slice->field, qd_flow_field_unref);
}

void
qd_flow_slice_unref (QdFlowSlice *slice)
{
  g_atomic_rc_box_release_full (slice, clear_slice);
}

static gboolean
read_field (QdFlowSlice *slice, double blend, QdJob *job, GError **error)
{
  g_autoptr (QdFlowField) field = NULL, next = NULL;
  g_autoptr (GError) problem = NULL;
  QdFlowSliceParams later = slice->which;

  /* FTLE is no part of a field, and nor is its scale. */
  if (qd_flow_is_ftle (later.colouring))
    later.colouring = NULL;
  if ((field = qd_flow_reader_read (slice->reader, later, job, error)) == NULL)
    return FALSE;

  later.time++;
  if (blend > 0 && later.n_averaged == 0 && later.time < slice->series->n_steps
      && !slice->series->steps[slice->which.time].precedes_gap)
    next = qd_flow_reader_read (slice->reader, later, job, &problem);
  if (problem != NULL && !qd_flow_skip_damage (NULL, problem, error))
    return FALSE;

  slice->blend = next != NULL ? blend : 0;
  slice->field = next != NULL ? qd_flow_field_blend (field, next, blend, job, error)
                              : g_steal_pointer (&field);
  return slice->field != NULL;
}

static gboolean
find_scale (QdFlowSlice *slice, QdJob *job, GError **error)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (double));
  const QdFlowScale *scale;

  if (slice->which.n_averaged > 0 || qd_flow_is_ftle (slice->which.colouring))
    {
      qd_flow_scale_sample (slice->field, slice->which.colouring, values);
      slice->scale = qd_flow_scale_fit (values, slice->which.colouring);
      return TRUE;
    }
  if ((scale = qd_flow_reader_find_scale (slice->reader, slice->which, job, error)) != NULL)
    slice->scale = *scale;
  return scale != NULL;
}

QdFlowSlice *
qd_flow_slice_read (QdFlowReader *reader,
                    const QdFlowSliceParams *params,
                    double blend,
                    QdJob *job,
                    GError **error)
{
  g_autoptr (QdFlowSlice) slice = g_atomic_rc_box_new (QdFlowSlice);

  *slice = (QdFlowSlice){ g_atomic_rc_box_acquire (reader), qd_flow_reader_get_series (reader),
                          .which = *params };
  if (!qd_flow_series_resolve (slice->series, &slice->which, error)
      || !read_field (slice, blend, job, error) || !find_scale (slice, job, error))
    return NULL;

  slice->lowest = slice->which.colouring != NULL ? slice->field->min_scalar : NAN;
  slice->highest =
      slice->which.colouring != NULL ? slice->field->max_scalar : slice->field->max_speed;
  if (slice->field->wet_cells == 0)
    qd_job_warn (job, _ ("There are no currents at this time and depth."));
  if (slice->field->flagged_cells > 0)
    qd_job_warn (job, _ ("Currents that the file’s quality flags mark as bad are left out."));
  return g_steal_pointer (&slice);
}

char *
qd_flow_slice_describe_time (const QdFlowSlice *slice)
{
  return slice->which.n_averaged > 0
             ? qd_flow_series_describe_mean (slice->series, slice->which)
             : qd_flow_series_describe_moment (slice->series, slice->which.time, slice->blend);
}

const QdFlowScalar *
qd_flow_slice_get_scalar (const QdFlowSlice *slice)
{
  const QdFlowStatistic statistic = qd_flow_find_statistic (slice->which.colouring);

  return slice->which.n_averaged > 0 && statistic != QD_FLOW_N_STATISTICS
             ? &qd_flow_statistics[statistic]
             : qd_flow_series_find_scalar (slice->series, slice->which.colouring);
}
