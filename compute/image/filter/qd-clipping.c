#include "qd-clipping.h"

#include "qd-filter-apply.h"
#include "qd-filter-kernels.h"
#include "qd-filter-tiles.h"
#include "qd-gaps.h"
#include "qd-pixels-convert.h"
#include "qd-text.h"

#define CHUNK 1024
#define MAX_COUNTED_SAMPLES (1 << 20) /* a larger stack gets an estimate */
#define ESTIMATE_SAMPLES (1 << 17)    /* that it looks at in all planes together */
#define MIN_PLANE_SAMPLES (1 << 13)   /* and at least in each */
#define MAX_STRIPS 16

static gsize
count_valid (const QdPixels *pixels, QdRange rows)
{
  const gsize start = rows.first * pixels->width, end = start + rows.count * pixels->width;
  gsize valid = 0;

  if (!pixels->has_gaps)
    return (end - start) * (pixels->channels - qd_pixels_has_alpha (pixels));

  for (gsize first = start; first < end; first += CHUNK)
    for (int channel = 0; channel < pixels->channels; channel++)
      if (channel != pixels->alpha)
        {
          const gsize count = MIN (CHUNK, end - first);
          float weights[CHUNK];

          qd_pixels_weigh (pixels, channel, first, count, weights);
          for (gsize i = 0; i < count; i++)
            valid += weights[i] > 0;
        }
  return valid;
}

/* The part of @chain that has to run, and what saturates in it. */
typedef struct
{
  const QdFilterChain *chain;
  guint n_filters;
  QdDataType working, result;
  gsize clipped[QD_MAX_FILTERS + 1]; /* in each filter, and in the conversions */
  QdJob *job;
} Count;

static gboolean
count_in_strip (Count *count, QdPixels *strip, QdRange rows, GError **error)
{
  gsize *converted = &count->clipped[QD_MAX_FILTERS];
  g_autoptr (QdPixels) current =
      qd_pixels_convert (strip, count->working, converted, count->job, error);
  g_autoptr (QdPixels) middle = NULL;
  g_autoptr (QdPixels) result = NULL;

  for (guint i = 0; i < count->n_filters && current != NULL; i++)
    {
      const QdFilter *filter = &count->chain->filters[i];
      g_autoptr (QdPixels) before = g_steal_pointer (&current);

      if (qd_filter_kinds[filter->kind].can_overshoot && !qd_data_types[count->working].is_float
          && !qd_filter_tiles (&(QdTileTask){ filter, before, rows, .clipped = &count->clipped[i] },
                               count->job, error))
        return FALSE;
      if (i + 1 == count->n_filters && count->working == count->result)
        return TRUE;
      current = qd_filter_chain_apply_step (count->chain, i, before, count->job, error);
    }

  return current != NULL
         && (middle = qd_pixels_copy_rows (current, rows, count->job, error)) != NULL
         && (result = qd_pixels_convert (middle, count->result, converted, count->job, error))
                != NULL;
}

gboolean
qd_clipping_add (QdClipping *clipping,
                 const QdFilterChain *chain,
                 QdPixels *source,
                 guint n_planes,
                 int threads,
                 GError **error)
{
  Count count = { chain, 0, qd_filter_chain_get_working_type (chain, source->type),
                  chain->result_type == QD_PARAM_UNSET ? source->type
                                                       : (QdDataType) chain->result_type };
  const gsize height = source->height, row_samples = (gsize) source->width * source->channels;
  const gsize n_rows =
      height * row_samples <= MAX_COUNTED_SAMPLES / n_planes
          ? height
          : qd_div_up (MAX (ESTIMATE_SAMPLES / n_planes, MIN_PLANE_SAMPLES), row_samples);
  QdTarget target = QD_TARGET (QD_BACKEND_OPENMP);
  g_autoptr (QdJob) job = NULL;
  gsize halo = 0, most = 0, n_strips;

  for (guint i = 0; i < chain->length; i++)
    if (qd_filter_kinds[chain->filters[i].kind].can_overshoot || count.working != count.result)
      count.n_filters = i + 1;
  if (qd_data_types[count.result].is_float
      || (count.n_filters == 0 && qd_data_type_includes (count.result, source->type)))
    return TRUE;

  target.threads = threads;
  count.job = job = qd_job_new (&target, &(QdJobOptions){ .is_unusual = TRUE }, NULL);
  if (!qd_job_set_up (job, &qd_image_program, error))
    return FALSE;

  for (guint i = 0; i < count.n_filters; i++)
    halo += qd_filter_get_radius (&chain->filters[i]);
  n_strips = n_rows >= height ? 1 : CLAMP (n_rows / (4 * halo + 1), 1, MAX_STRIPS);
  clipping->is_estimate |= n_rows < height;
  for (gsize i = 0; i < n_strips; i++)
    {
      const gsize rows = MIN (n_rows / n_strips, height);
      const gsize first = (height - rows) * (2 * i + 1) / (2 * n_strips);
      const gsize top = first - MIN (first, halo), end = MIN (first + rows + halo, height);
      g_autoptr (QdPixels) strip =
          rows == height ? qd_pixels_ref (source)
                         : qd_pixels_copy_rows (source, (QdRange){ top, end - top }, job, error);

      if (strip == NULL || !count_in_strip (&count, strip, (QdRange){ first - top, rows }, error))
        return FALSE;
      clipping->samples += count_valid (source, (QdRange){ first, rows });
    }

  for (guint i = 0; i < G_N_ELEMENTS (count.clipped); i++)
    most = MAX (most, count.clipped[i]);
  clipping->clipped += most;
  return TRUE;
}

char *
qd_clipping_describe (const QdClipping *clipping)
{
  return clipping->clipped > 0
             ? g_strdup_printf (clipping->is_estimate ? _ ("About %s%% of the samples were clipped")
                                                      : _ ("%s%% of the samples were clipped"),
                                qd_label_number (100 * qd_clipping_get_share (clipping), 3).text)
             : NULL;
}
