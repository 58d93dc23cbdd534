#include "qd-image-export.h"

#include "qd-image-render.h"
#include "qd-image-formats.h"

typedef struct
{
  const QdImageResult *known;
  QdImageParams params;
  QdJob *job;
  QdJob *plane_job; /* starting its clock for each plane leaves the progress alone */
  guint n_timed;
} Export;

/* @sum is that of @n planes. */
static void
add_timing (QdTiming *sum, const QdTiming *one, guint n)
{
  const QdTiming old = *sum;
  QdLaneTiming lanes[QD_MAX_LANES];
  guint n_lanes = old.n_lanes;

  memcpy (lanes, old.lanes, sizeof lanes);
  for (guint i = 0; i < n_lanes; i++)
    lanes[i].share *= n;
  for (const QdLaneTiming *lane = one->lanes; lane < one->lanes + one->n_lanes; lane++)
    {
      guint i = 0;

      while (i < n_lanes && !g_str_equal (lanes[i].device, lane->device))
        i++;
      if (i < n_lanes)
        {
          lanes[i].share += lane->share;
          lanes[i].busy_ms += lane->busy_ms;
        }
      else if (n_lanes < QD_MAX_LANES)
        lanes[n_lanes++] = *lane;
    }

  *sum = (QdTiming){ .backend = old.backend == one->backend ? old.backend : QD_BACKEND_HYBRID,
                     .setup_ms = MAX (old.setup_ms, one->setup_ms),
                     .host_ms = old.host_ms + one->host_ms,
                     .upload_ms = old.upload_ms + one->upload_ms,
                     .kernel_ms = old.kernel_ms + one->kernel_ms,
                     .download_ms = old.download_ms + one->download_ms,
                     .total_ms = old.total_ms + one->total_ms,
                     .n_runs = old.n_runs,
                     .fastest_ms = old.fastest_ms + one->fastest_ms,
                     .slowest_ms = old.slowest_ms + one->slowest_ms,
                     .warm_up_ms = old.warm_up_ms + one->warm_up_ms,
                     .is_on_gpu = old.is_on_gpu || one->is_on_gpu };
  for (guint i = 0; i < n_lanes; i++)
    qd_timing_add_lane (sum, lanes[i].device, lanes[i].share / (n + 1), lanes[i].busy_ms);
}

static QdImageResult *
filter_plane (Export *export, guint index, QdImageTotals *totals, GError **error)
{
  const QdImageResult *known = export->known;
  QdImageResult *result;
  g_auto (GStrv) warnings = NULL;
  QdTiming timing;

  if (qd_job_check_cancelled (export->job, error))
    return NULL;
  if (index == known->plane)
    return qd_image_result_copy (known);

  export->params.plane = index + 1;
  result = qd_workload_run (&qd_image_workload, known->stack, &export->params, export->plane_job,
                            totals != NULL ? totals->repeat : QD_ONCE, &timing, error);
  if (result != NULL && totals != NULL)
    add_timing (&totals->timing, &timing, ++export->n_timed);
  warnings = qd_job_dup_warnings (export->plane_job);
  for (guint i = 0; warnings[i] != NULL; i++)
    qd_job_warn (export->job, "%s", warnings[i]);
  return result;
}

/* The type that black to white are to fill, or QD_PARAM_UNSET. Where the format holds the image, a
 * black or a white still asks for a picture. */
static int
choose_reduced_type (const QdImageParams *params, const QdImageFormat *format, QdDataType type)
{
  if (!params->reduce_depth)
    return QD_PARAM_UNSET;
  if (!qd_image_format_holds (format, type))
    return format->deepest;
  return isnan (params->black) && isnan (params->white) ? QD_PARAM_UNSET : QD_DATA_U8;
}

/* One for all planes, from the file's values unless the filters have made others of them. */
static gboolean
choose_stretch (Export *export, QdStretch *stretch, GError **error)
{
  const QdImageParams *params = &export->params;
  const gboolean is_given = !isnan (params->black) && !isnan (params->white);

  if (params->white <= params->black)
    return qd_fail (error, QD_ERROR_USAGE, _ ("White must be above black."));
  if (!qd_data_type_includes (export->known->after->type, export->known->clean->type)
      && !qd_data_types[export->known->after->type].is_float)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("This sample type cuts the values off before black and white can apply. Leave the sample type unset."));

  *stretch =
      is_given ? (QdStretch){ params->black, params->white } : (QdStretch){ INFINITY, -INFINITY };
  for (guint i = 0; !is_given && i < export->known->stack->n_planes; i++)
    {
      g_autoptr (QdImageResult) result = filter_plane (export, i, NULL, error);
      QdStretch own;

      if (result == NULL)
        return FALSE;
      own = qd_stretch_choose (qd_filter_chain_has_derivative (&result->chain) ? result->after
                                                                               : result->clean,
                               QD_PARAM_UNSET);
      *stretch = (QdStretch){ MIN (stretch->low, own.low), MAX (stretch->high, own.high) };
    }

  *stretch = qd_stretch_override (*stretch, params->black, params->white);
  qd_job_warn (export->job, _ ("The depth was reduced, with %g as black and %g as white."),
               stretch->low, stretch->high);
  return TRUE;
}

static gboolean
add_to_totals (const QdImageResult *result, int type, QdImageTotals *totals, GError **error)
{
  totals->has_gaps |= result->before->has_gaps;
  if (result->before != result->clean)
    {
      qd_psnr_add (&totals->before, result->clean, result->before);
      qd_psnr_add (&totals->after, result->clean, result->after);
    }
  return qd_filter_chain_count_clipped (&result->chain, result->before, type,
                                        result->stack->n_planes, &totals->clipping, error);
}

gboolean
qd_image_export (const QdImageResult *known,
                 const QdImageParams *params,
                 const char *path,
                 QdJob *job,
                 GError **error)
{
  g_autoptr (QdJob) plane_job =
      qd_job_new (qd_job_get_target (job), NULL, qd_job_get_cancellable (job));
  g_autoptr (QdImageWriter) writer = NULL;
  Export export = { known, *params, job, plane_job };
  int reduced_type = QD_PARAM_UNSET;
  QdStretch stretch = { 0 };

  if (path != NULL)
    {
      if ((writer = qd_image_writer_new (path, known->stack, job, error)) == NULL)
        return FALSE;
      writer->may_lose_gaps = params->reduce_depth;
      reduced_type = choose_reduced_type (params, writer->format, known->after->type);
      if (reduced_type != QD_PARAM_UNSET && !choose_stretch (&export, &stretch, error))
        return FALSE;
    }

  for (guint i = 0; i < known->stack->n_planes; i++)
    {
      g_autoptr (QdImageResult) result = filter_plane (&export, i, known->totals, error);
      g_autoptr (QdPixels) plane = NULL;

      if (result == NULL
          || (known->totals != NULL
              && !add_to_totals (result, params->sample, known->totals, error)))
        return FALSE;
      plane = reduced_type != QD_PARAM_UNSET
                  ? qd_pixels_reduce (result->after, reduced_type, stretch, job, error)
                  : qd_pixels_ref (result->after);
      if (plane == NULL || (writer != NULL && !qd_image_writer_add (writer, plane, error)))
        return FALSE;
      if (known->totals != NULL && i == known->plane)
        known->totals->type = plane->type;
      qd_job_set_progress (job, (i + 1.0) / known->stack->n_planes);
    }
  return TRUE;
}
