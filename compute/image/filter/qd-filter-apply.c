/* The kernels take G, GA, RGB and RGBA of three types, and know nothing of gaps. They do all that
 * they can, and take extra bands and small signed types a channel at a time. qd-filter-tiles.h then
 * redoes the tiles near a gap, and does the wider types whole. */

#include "qd-filter-apply.h"

#include "qd-filter-kernels.h"
#include "qd-filter-tiles.h"
#include "qd-gaps.h"
#include "qd-pixels-convert.h"
#include "qd-question.h"

#define CHUNK 1024

static void
copy_channel (const QdPixels *source, int from, QdPixels *target, int to, QdJob *job)
{
  const gsize n = qd_pixels_count (source);

#pragma omp parallel for num_threads(qd_job_get_threads(job))
  for (gsize first = 0; first < n; first += CHUNK)
    {
      const gsize count = MIN (CHUNK, n - first);
      gconstpointer samples = qd_pixels_locate (source, first, from);
      gpointer copies = qd_pixels_locate (target, first, to);
      double values[CHUNK];

      if (source->type == target->type)
        qd_samples_copy (samples, source->channels, copies, target->channels, source->type, count);
      else
        {
          qd_samples_load (samples, source->type, source->channels, count, values);
          qd_samples_store (values, count, copies, target->type, target->channels);
        }
    }
}

static QdPixels *
run_kernels (const QdFilterChain *chain,
             QdPixels *source,
             double progress,
             QdJob *job,
             GError **error)
{
  const QdDataType type = qd_data_type_has_kernels (source->type) ? source->type : QD_DATA_F32;
  g_autoptr (QdPixels) target = NULL;
  g_autoptr (QdPixels) plane = NULL;

  if (type == source->type && qd_pixels_has_picture_layout (source))
    return qd_filter_kernels_run (chain, source, progress, job, error);
  if ((target = qd_pixels_new_like (source, source->type, job, error)) == NULL
      || (plane = qd_pixels_new (source->width, source->height, 1, type, job, error)) == NULL)
    return NULL;

  progress /= source->channels;
  for (int channel = 0; channel < source->channels; channel++)
    {
      g_autoptr (QdPixels) filtered = NULL;

      copy_channel (source, channel, plane, 0, job);
      filtered = channel == source->alpha
                     ? qd_pixels_ref (plane)
                     : qd_filter_kernels_run (chain, plane, progress, job, error);
      if (filtered == NULL)
        return NULL;
      copy_channel (filtered, 0, target, channel, job);
    }
  return g_steal_pointer (&target);
}

/* Whether the kernels' result is wrong near some pixels. Their medians skip NaN themselves. */
static gboolean
needs_repair (const QdFilter *filter, const QdPixels *source)
{
  const gboolean has_only_nan = source->type == QD_DATA_F32 && source->mask == NULL
                                && !qd_pixels_has_alpha (source) && !qd_pixels_has_no_data (source);

  return source->has_gaps ? filter->kind != QD_FILTER_MEDIAN || !has_only_nan
                          : source->is_translucent && filter->kind == QD_FILTER_GAUSSIAN;
}

/* A median is one of its window's valid values. */
static gboolean
can_make_no_data (const QdFilter *filter, const QdPixels *source)
{
  return qd_pixels_has_no_data (source)
         && (filter->kind != QD_FILTER_MEDIAN || qd_pixels_is_no_data_by_color (source));
}

QdPixels *
qd_filter_chain_apply_step (const QdFilterChain *chain,
                            guint index,
                            QdPixels *source,
                            QdJob *job,
                            GError **error)
{
  const QdFilter *filter = &chain->filters[index];
  const QdFilterChain step = { { *filter }, 1, .no_overlap = chain->no_overlap };
  const gboolean is_wide = !qd_data_type_includes (QD_DATA_F32, source->type);
  const double progress = 1.0 / chain->length;
  g_autoptr (QdPixels) target = NULL;

  if (qd_filter_get_radius (filter) == 0)
    return qd_pixels_ref (source);

  target = is_wide ? qd_pixels_copy (source, job, error)
                   : run_kernels (&step, source, progress, job, error);
  if (target == NULL)
    return NULL;
  if ((is_wide || needs_repair (filter, source))
      && !qd_filter_tiles (
          &(QdTileTask){
              filter, source, { 0, source->height }, target, !is_wide, is_wide ? progress : 0 },
          job, error))
    return NULL;
  if (can_make_no_data (filter, source))
    qd_pixels_avoid_no_data (target, source, job);
  return g_steal_pointer (&target);
}

/* Takes over @pixels. The kernels run the whole chain at once if no step needs the CPU after it. */
static QdPixels *
apply_steps (const QdFilterChain *chain, QdPixels *pixels, QdJob *job, GError **error)
{
  g_autoptr (QdPixels) current = pixels;
  gboolean is_plain = qd_data_type_has_kernels (pixels->type);

  for (guint i = 0; i < chain->length; i++)
    is_plain &= !needs_repair (&chain->filters[i], pixels)
                && !can_make_no_data (&chain->filters[i], pixels);
  if (is_plain && chain->length > 0)
    return run_kernels (chain, pixels, 1, job, error);

  for (guint i = 0; i < chain->length && current != NULL; i++)
    {
      g_autoptr (QdPixels) before = g_steal_pointer (&current);

      current = qd_filter_chain_apply_step (chain, i, before, job, error);
    }
  return g_steal_pointer (&current);
}

QdDataType
qd_filter_chain_get_working_type (const QdFilterChain *chain, QdDataType source)
{
  const int result = chain->result_type;

  if (result == QD_PARAM_UNSET)
    return source;
  if (qd_data_type_includes (result, source)
      || (qd_data_type_exceeds_double (source) && qd_data_type_exceeds_double (result)))
    return result;
  return source == QD_DATA_F32 ? QD_DATA_F32 : QD_DATA_F64;
}

void
qd_filter_chain_revise_metadata (const QdFilterChain *chain, QdPixels *result)
{
  if (qd_filter_chain_has_derivative (chain)
      && result->metadata->calibration == QD_CALIBRATION_WHOLE)
    qd_pixels_edit_metadata (result)->calibration = QD_CALIBRATION_SCALE;
  for (const QdFilter *filter = chain->filters; filter < chain->filters + chain->length; filter++)
    if (result->metadata->packed_bits > 0 && qd_filter_kinds[filter->kind].makes_new_levels)
      qd_pixels_edit_metadata (result)->packed_bits = 0;
  if (result->has_gaps)
    {
      QdImageMetadata *metadata = qd_pixels_edit_metadata (result);
      g_auto (GStrv) names = qd_filter_chain_format (chain);
      g_autofree char *filters = g_strjoinv (" ", names);

      g_free (metadata->processing);
      metadata->processing =
          g_strdup_printf ("Quadrant: %s, with missing pixels left out and unchanged", filters);
    }
}

/* A median gives one of its window's values, but a sum of class codes is another class. */
static gboolean
check_classes (const QdFilterChain *chain, const QdPixels *source, GError **error)
{
  for (const QdFilter *filter = chain->filters; filter < chain->filters + chain->length; filter++)
    if (source->metadata->may_be_classes && filter->kind != QD_FILTER_MEDIAN)
      {
        g_set_error (
            error, QD_QUESTION, 0,
            _ ("This image has a colour table, so its values may be class codes, and “%s” would add them up. Which is to be filtered?"),
            _ (qd_filter_kinds[filter->kind].label));
        qd_offer (error, _ ("The colours, as a picture"), "palette", "colours", NULL);
        qd_offer (error, _ ("The values, which are measurements"), "palette", "values", NULL);
        return FALSE;
      }
  return TRUE;
}

QdPixels *
qd_filter_chain_apply (const QdFilterChain *chain, QdPixels *source, QdJob *job, GError **error)
{
  const gboolean converts = chain->result_type != QD_PARAM_UNSET;
  const QdDataType working = qd_filter_chain_get_working_type (chain, source->type);
  g_autoptr (QdPixels) result = NULL;
  QdPixels *start;

  if (!check_classes (chain, source, error))
    return NULL;
  start = converts ? qd_pixels_convert (source, working, NULL, job, error) : qd_pixels_ref (source);
  if (start == NULL || (result = apply_steps (chain, start, job, error)) == NULL)
    return NULL;

  if (result != source && chain->length > 0)
    qd_filter_chain_revise_metadata (chain, result);
  return converts ? qd_pixels_convert (result, chain->result_type, NULL, job, error)
                  : g_steal_pointer (&result);
}
