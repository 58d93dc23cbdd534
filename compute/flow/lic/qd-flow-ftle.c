#include "qd-flow-ftle.h"

/* A scale is fitted to this many places each way. */
#define SCALE_PLACES 64

/* The streaks keep this many 256ths of their contrast, and the ripple half, so that they do not
 * break up thin ridges. */
#define STREAKS 80

gboolean
qd_flow_choose_ftle (QdFlowView *view, const QdFlowSlice *slice, double days, GError **error)
{
  QdFtle plan;

  if (!qd_flow_is_ftle (slice->which.colouring))
    return TRUE;
  if (fabs (days) * QD_DAY_S < 1)
    return qd_fail (error, QD_ERROR_USAGE, _ ("FTLE needs a drift of at least a second."));

  plan = qd_ftle_plan (slice, days);
  view->ftle_days = plan.params.days;
  view->is_shaded = FALSE;
  return plan.source.n_fields > 0
         || qd_drift_check_days (slice->series, plan.source.start_s, view->ftle_days, error);
}

static gboolean
has_days (const QdFlowSeries *series, gsize step, double days, GError **error)
{
  return qd_drift_check_days (series, qd_drift_get_time (series, step, 0), days, error);
}

gboolean
qd_flow_choose_ftle_steps (const QdFlowSeries *series,
                           double *days,
                           QdRange *steps,
                           QdJob *job,
                           GError **error)
{
  const gsize count = steps->count;

  if (isnan (*days) && count == 1)
    return TRUE;
  if (isnan (*days))
    *days = qd_ftle_suggest_days (series)
            * (has_days (series, steps->first, qd_ftle_suggest_days (series), NULL) ? 1 : -1);

  while (steps->count > 1 && !has_days (series, steps->first + steps->count - 1, *days, NULL))
    steps->count--;
  for (; steps->count > 1 && !has_days (series, steps->first, *days, NULL); steps->count--)
    steps->first++;
  for (gsize i = 0; i < steps->count; i++)
    if (!has_days (series, steps->first + i, *days, error))
      return FALSE;

  if (steps->count < count)
    qd_job_warn (job,
                 _ ("Time steps left out, because FTLE needs %s days of currents from each: %d."),
                 qd_label_number (fabs (*days), 4).text, (int) (count - steps->count));
  return TRUE;
}

static QdFtle
plan_picture (const QdFlowSlice *slice, const QdFlowView *view)
{
  QdFtle plan = qd_ftle_plan (slice, view->ftle_days);

  plan.params.step_s *= QD_FTLE_HASTE;
  return plan;
}

/* On the CPU and a job of its own, because a film's frames are planned on several threads. */
static gboolean
fit_scale (QdFlowScale *scale,
           const QdFtle *ftle,
           const QdViewport *viewport,
           QdJob *job,
           GError **error)
{
  const QdRect *frame = &viewport->view.frame;
  QdTarget target = QD_TARGET (QD_BACKEND_OPENMP);
  g_autoptr (QdJob) side = NULL;
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (QdLonLat));
  g_autoptr (GArray) sample = g_array_new (FALSE, FALSE, sizeof (double));
  qd_automemory float *values = NULL;
  QdLonLat place;

  for (int y = 0; y < SCALE_PLACES; y++)
    for (int x = 0; x < SCALE_PLACES; x++)
      if (qd_viewport_find_place (viewport, (x + 0.5) * frame->width / SCALE_PLACES,
                                  (y + 0.5) * frame->height / SCALE_PLACES, &place))
        g_array_append_val (places, place);

  target.threads = qd_job_get_threads (job);
  side = qd_job_new (&target, NULL, qd_job_get_cancellable (job));
  if ((values = qd_ftle_measure (ftle, (QdLonLat *) places->data, places->len, side, error))
      == NULL)
    return FALSE;

  for (guint i = 0; i < places->len; i++)
    if (!isnan (values[i]))
      g_array_append_val (sample, (double){ values[i] });
  *scale = qd_flow_scale_fit (sample, QD_FLOW_FTLE);
  return TRUE;
}

/* The series' scale is that of a drift through its middle, since a model may start at rest. If that
 * meets a gap or damage, this moment has to do. */
gboolean
qd_flow_fit_ftle_scale (QdFlowView *view,
                        const QdFlowSlice *slice,
                        gboolean follows_view,
                        QdJob *job,
                        GError **error)
{
  const QdFlowSeries *series = slice->series;
  const QdFtle own = plan_picture (slice, view);
  const QdViewport viewport = follows_view
                                  ? qd_flow_view_get_viewport (view)
                                  : (QdViewport){ { { 0, 0, 1, 1 }, series->grid->extent } };
  g_autofree char *key = g_strdup_printf ("FTLE %d %a %d:%d", slice->which.level, view->ftle_days,
                                          slice->which.n_averaged > 0 ? slice->which.time : 0,
                                          slice->which.n_averaged);
  QdFtle middle = own;

  if (follows_view)
    return fit_scale (&view->scale, &own, &viewport, job, error);
  if (qd_flow_reader_recall_scale (slice->reader, key, &view->scale))
    return TRUE;

  middle.source.start_s = (qd_drift_get_time (series, 0, 0) - view->ftle_days * QD_DAY_S
                           + qd_drift_get_time (series, series->n_steps - 1, 0))
                          / 2;
  if (!fit_scale (&view->scale, &middle, &viewport, job, NULL)
      && !fit_scale (&view->scale, &own, &viewport, job, error))
    return FALSE;
  qd_flow_reader_keep_scale (slice->reader, key, &view->scale);
  return TRUE;
}

QdFlowFtle *
qd_flow_ftle_new (const QdFlowSlice *slice, const QdFlowView *view, QdJob *job, GError **error)
{
  const QdViewport viewport = qd_flow_view_get_viewport (view);
  QdFtle plan = plan_picture (slice, view);
  float low = INFINITY, high = -INFINITY, *values;
  QdFlowFtle *ftle;

  plan.source.progress = 1;
  if ((values = qd_ftle_measure_pixels (&plan, &viewport, job, error)) == NULL)
    return NULL;

#pragma omp simd reduction(min : low) reduction(max : high)
  for (gsize i = 0; i < (gsize) view->size.width * view->size.height; i++)
    {
      low = MIN (values[i], low);
      high = MAX (values[i], high);
    }
  ftle = g_atomic_rc_box_new (QdFlowFtle);
  *ftle = (QdFlowFtle){ values, low <= high ? low : NAN, low <= high ? high : NAN };
  return ftle;
}

static void
clear_ftle (gpointer ftle)
{
  qd_memory_free (((QdFlowFtle *) ftle)->values);
}

void
qd_flow_ftle_unref (QdFlowFtle *ftle)
{
  g_atomic_rc_box_release_full (ftle, clear_ftle);
}

void
qd_flow_ftle_colour (const QdFlowFtle *ftle,
                     const QdFlowView *view,
                     int threads,
                     guint32 *texels,
                     guint8 *gaps)
{
  const gsize n = (gsize) view->size.width * view->size.height;
  const float low = view->scale.low, factor = 255 / (view->scale.high - view->scale.low);

#pragma omp parallel for num_threads(qd_flow_limit_threads(threads, n))
  for (gsize i = 0; i < n; i++)
    {
      const float value = ftle->values[i];
      const guint32 colour =
          isnan (value) ? 0 : qd_flow_quantise ((value - low) * factor + 0.5f, 0, 255);
      const guint32 texture = 128 + ((int) QD_FLOW_TEXTURE (texels[i]) - 128) * STREAKS / 256;
      const guint32 ripple = (QD_FLOW_RIPPLE (texels[i]) >> 1 & 0x77) + 0x44;

      texels[i] = (texels[i] & 0xFF000000) | colour << 16 | ripple << 8 | texture;
      if (isnan (value) && QD_FLOW_COVER (texels[i]) > 0)
        gaps[i] |= QD_FLOW_NO_SCALAR;
    }
}

char *
qd_flow_describe_ftle (const QdFlowSlice *slice, double days)
{
  const QdLabel period = qd_label_period (fabs (days) * QD_DAY_S);

  if (slice->which.n_averaged > 0 || qd_drift_is_steady (slice->series))
    return g_strdup_printf (days > 0 ? _ ("Forward FTLE over %s, currents held steady (per day)")
                                     : _ ("Backward FTLE over %s, currents held steady (per day)"),
                            period.text);
  return g_strdup_printf (days > 0 ? _ ("Forward FTLE over %s (per day)")
                                   : _ ("Backward FTLE over %s (per day)"),
                          period.text);
}
