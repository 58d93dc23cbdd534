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
  g_autoptr (QdFlowField) field = qd_flow_reader_read (slice->reader, slice->which, job, error);
  g_autoptr (QdFlowField) next = NULL;
  g_autoptr (GError) problem = NULL;
  QdFlowSliceParams later = slice->which;

  if (field == NULL)
    return FALSE;

  later.time++;
  if (blend > 0 && later.time < slice->series->n_steps
      && !slice->series->steps[slice->which.time].precedes_gap)
    next = qd_flow_reader_read (slice->reader, later, job, &problem);
  if (problem != NULL && !qd_flow_skip_damage (NULL, problem, error))
    return FALSE;

  slice->blend = next != NULL ? blend : 0;
  slice->field = next != NULL ? qd_flow_field_blend (field, next, blend, job, error)
                              : g_steal_pointer (&field);
  return slice->field != NULL;
}

QdFlowSlice *
qd_flow_slice_read (QdFlowReader *reader,
                    const QdFlowSliceParams *params,
                    double blend,
                    QdJob *job,
                    GError **error)
{
  g_autoptr (QdFlowSlice) slice = g_atomic_rc_box_new (QdFlowSlice);
  const QdFlowScale *scale;

  *slice = (QdFlowSlice){ g_atomic_rc_box_acquire (reader), qd_flow_reader_get_series (reader),
                          .which = *params };
  if (!qd_flow_series_resolve (slice->series, &slice->which, error)
      || !read_field (slice, blend, job, error)
      || (scale = qd_flow_reader_find_scale (reader, slice->which, job, error)) == NULL)
    return NULL;

  slice->scale = *scale;
  slice->lowest = slice->which.colouring != NULL ? slice->field->min_scalar : NAN;
  slice->highest =
      slice->which.colouring != NULL ? slice->field->max_scalar : slice->field->max_speed;
  if (slice->field->wet_cells == 0)
    qd_job_warn (job, _ ("There are no currents at this time and depth."));
  if (slice->field->flagged_cells > 0)
    qd_job_warn (job, _ ("Currents that the file’s quality flags mark as bad are left out."));
  return g_steal_pointer (&slice);
}
