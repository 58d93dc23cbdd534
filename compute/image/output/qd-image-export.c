#include "qd-image-export.h"

#include "qd-filter-kernels.h"
#include "qd-image-formats.h"
#include "qd-image-writer.h"
#include "qd-pixels-convert.h"

/* A plane up to this size has too few strips to keep all threads busy. */
#define SMALL_PLANE_BYTES (2 << 20)
#define MAX_SMALL_PLANES 256
#define MAX_LONE_STRIP_BYTES (64 << 20) /* that are read at once */

static guint
count_planes_at_once (const QdImagePlane *model, gsize threads)
{
  const gsize bytes = qd_pixels_get_bytes (model->clean);

  if (threads == 1 || model->stack->is_mixed)
    return 1;
  if (bytes <= SMALL_PLANE_BYTES)
    return MIN (threads * (SMALL_PLANE_BYTES / bytes), MAX_SMALL_PLANES);
  return model->stack->has_lone_strips ? CLAMP (MAX_LONE_STRIP_BYTES / bytes, 1, threads) : 1;
}

/* Call it before each plane in turn. */
static void
read_ahead (const QdImagePlane *model, guint index, QdJob *job)
{
  const guint count = count_planes_at_once (model, qd_job_get_threads (job));
  const double start_ms = qd_now_ms ();

  if (index % count != 0)
    return;
  qd_image_reader_read_ahead (model->reader, index, MIN (count, model->stack->n_planes - index),
                              job);
  qd_job_count_reading (job, start_ms);
}

static QdImageResult *
filter_like_known (guint index, QdJob *job, gpointer data, GError **error)
{
  QdImageResult *known = data, *result;
  g_autoptr (QdImagePlane) plane = NULL;
  QdTiming unused;
  double start_ms;

  if (index == known->input->index)
    return g_atomic_rc_box_acquire (known);
  if (!qd_job_set_up (job, &qd_image_program, error))
    return NULL;
  start_ms = qd_now_ms ();
  plane = qd_image_plane_new (known->input->reader, index, known->input->noise, job, error);
  qd_job_count_reading (job, start_ms);
  if (plane == NULL)
    return NULL;
  qd_job_begin (job);
  result = qd_image_result_new (plane, &known->chain, job, error);
  qd_job_end (job, &unused);
  return result;
}

/* The type that the range from black to white will fill, or QD_PARAM_UNSET if none will. Where the
 * format holds the image's type, a black or a white still asks for 8 bits. */
static int
choose_reduced_type (const QdImageExport *export)
{
  const QdImageFormat *format;

  if (export->path == NULL || !export->depth.reduce_depth)
    return QD_PARAM_UNSET;
  format = qd_image_format_for_path (export->path);
  if (!qd_image_format_holds (format, export->known->filtered->type))
    return format->max_type;
  return isnan (export->depth.black) && isnan (export->depth.white) ? QD_PARAM_UNSET : QD_DATA_U8;
}

/* One stretch for all planes: from the file's values or, after a derivative, from the results. */
static gboolean
choose_stretch (const QdImageExport *export, QdStretch *stretch, QdJob *job, GError **error)
{
  const QdDepthOptions *depth = &export->depth;
  const QdImagePlane *input = export->known->input;
  const QdDataType type = export->known->filtered->type;
  const gboolean is_given = !isnan (depth->black) && !isnan (depth->white);

  if (depth->white <= depth->black)
    return qd_fail (error, QD_ERROR_USAGE, _ ("White must be above black."));
  if (!qd_data_type_includes (type, input->clean->type) && !qd_data_types[type].is_float)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("This sample type cuts the values off before black and white can apply. Leave the sample type unset."));

  *stretch =
      is_given ? (QdStretch){ depth->black, depth->white } : (QdStretch){ INFINITY, -INFINITY };
  for (guint i = 0; !is_given && i < input->stack->n_planes; i++)
    {
      g_autoptr (QdImageResult) result = NULL;
      QdStretch own;

      read_ahead (input, i, job);
      if (qd_job_check_cancelled (job, error)
          || (result = filter_like_known (i, job, export->known, error)) == NULL)
        return FALSE;
      own = qd_stretch_choose (
          qd_filter_chain_has_derivative (&result->chain) ? result->filtered : result->input->clean,
          QD_PARAM_UNSET);
      *stretch = (QdStretch){ MIN (stretch->low, own.low), MAX (stretch->high, own.high) };
    }

  *stretch = qd_stretch_override (*stretch, depth->black, depth->white);
  qd_job_warn (job, _ ("The depth was reduced, with %g as black and %g as white."), stretch->low,
               stretch->high);
  return TRUE;
}

/* The last plane ends the file. */
static gboolean
write_plane (QdImageWriter *writer,
             QdPixels *pixels,
             int reduced_type,
             QdStretch stretch,
             GError **error)
{
  const double start_ms = qd_now_ms ();
  g_autoptr (QdPixels) plane =
      reduced_type != QD_PARAM_UNSET
          ? qd_pixels_reduce (pixels, reduced_type, stretch, writer->job, error)
          : qd_pixels_ref (pixels);
  const gboolean done =
      plane != NULL && qd_image_writer_add (writer, plane, error)
      && (writer->index < writer->source->stack.n_planes || qd_image_writer_commit (writer, error));

  qd_job_count_writing (writer->job, start_ms);
  return done;
}

gboolean
qd_image_export (QdImageExport *export, QdJob *job, GError **error)
{
  const QdImageFile *file = qd_image_reader_get_file (export->known->input->reader);
  const QdStack *stack = &file->stack;
  const int reduced_type = choose_reduced_type (export);
  /* Starting a job's clock resets its progress, so the planes have a job of their own. */
  g_autoptr (QdJob) plane_job =
      qd_job_new (qd_job_get_target (job), NULL, qd_job_get_cancellable (job));
  g_autoptr (QdImageWriter) writer = NULL;
  QdStretch stretch = { 0 };

  export->type =
      reduced_type != QD_PARAM_UNSET ? (QdDataType) reduced_type : export->known->filtered->type;
  if (export->path != NULL)
    {
      if ((writer = qd_image_writer_new (export->path, file, job, error)) == NULL)
        return FALSE;
      writer->may_lose_gaps = export->depth.reduce_depth;
    }
  if (reduced_type != QD_PARAM_UNSET && !choose_stretch (export, &stretch, plane_job, error))
    return FALSE;

  for (guint i = 0; i < stack->n_planes; i++)
    {
      g_autoptr (QdImageResult) result = NULL;
      g_auto (GStrv) warnings = NULL;

      read_ahead (export->known->input, i, plane_job);
      if (qd_job_check_cancelled (job, error))
        return FALSE;
      result = export->filter_plane != NULL
                   ? export->filter_plane (i, plane_job, export->data, error)
                   : filter_like_known (i, plane_job, export->known, error);
      warnings = qd_job_dup_warnings (plane_job);
      for (guint k = 0; warnings[k] != NULL; k++)
        qd_job_warn (job, "%s", warnings[k]);
      if (result == NULL
          || (writer != NULL
              && !write_plane (writer, result->filtered, reduced_type, stretch, error)))
        return FALSE;
      qd_job_set_progress (job, (i + 1.0) / stack->n_planes);
    }
  qd_job_count_reading (job, qd_now_ms () - qd_job_get_wait (plane_job).read_ms);
  return TRUE;
}
