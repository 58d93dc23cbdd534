#include "qd-gaps.h"

#define CHUNK 1024

/* GDAL takes floats within a few parts in ten million of the no-data value for that value. */
#define FLOAT_CLEARANCE 2e-6

gboolean
qd_pixels_has_no_data (const QdPixels *pixels)
{
  return !isnan (pixels->metadata->no_data)
         && qd_data_type_holds (pixels->type, pixels->metadata->no_data);
}

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-branch-clone, misc-redundant-expression): T is a
 * type, and only NaN differs from itself. */

#define IS_NO_DATA(sample) (((sample) == no_data) | ((sample) != (sample)))

#define MARK_NO_DATA(type, T)                                                                      \
  case type:                                                                                       \
    {                                                                                              \
      const T *samples = start, no_data = (T) pixels->metadata->no_data;                           \
      _Pragma ("omp simd") for (gsize i = 0; i < count; i++) weights[i] =                          \
          IS_NO_DATA (samples[i * step]) ? 0 : weights[i];                                         \
      break;                                                                                       \
    }

#define FIND_NO_DATA(type, T)                                                                      \
  case type:                                                                                       \
    {                                                                                              \
      const T *samples = start, no_data = (T) pixels->metadata->no_data;                           \
      _Pragma ("omp simd reduction(| : found)") for (gsize i = 0; i < count; i++) found |=         \
          IS_NO_DATA (samples[i]);                                                                 \
      break;                                                                                       \
    }

#define WEIGH_ALPHA(type, T)                                                                       \
  case type:                                                                                       \
    _Pragma ("omp simd") for (gsize i = 0; i < count; i++) weights[i] =                            \
        QD_MAX (((const T *) start)[i * step] / full, 0);                                          \
    break;

#define AVOID(type, T)                                                                             \
  case type:                                                                                       \
    {                                                                                              \
      const T *before = (const T *) source->data + first;                                          \
      const T no_data = (T) target->metadata->no_data, neighbor = (T) next;                        \
      T *after = (T *) target->data + first;                                                       \
      _Pragma ("omp simd") for (gsize i = 0; i < count; i++) after[i] =                            \
          ((after[i] == no_data) & (before[i] != no_data)) ? neighbor : after[i];                  \
      break;                                                                                       \
    }

static gboolean
can_have_no_data (const QdPixels *pixels)
{
  return qd_data_types[pixels->type].is_float || qd_pixels_has_no_data (pixels);
}

void
qd_pixels_mark_no_data (const QdPixels *pixels, int channel, QdRange range, float *weights)
{
  gconstpointer start = qd_pixels_locate (pixels, range.first, channel);
  const gsize step = pixels->channels, count = range.count;

  if (!can_have_no_data (pixels) || channel == pixels->alpha)
    return;

  if (qd_pixels_is_no_data_by_color (pixels) && channel < 3)
    {
      const guint8 *color = qd_pixels_locate (pixels, range.first, 0);
      const guint8 no_data = pixels->metadata->no_data;

      for (gsize i = 0; i < count; i++, color += step)
        if (color[0] == no_data && color[1] == no_data && color[2] == no_data)
          weights[i] = 0;
      return;
    }

  switch (pixels->type)
    {
      QD_FOR_EACH_DATA_TYPE (MARK_NO_DATA)
    }
}

static gboolean
contains_no_data (const QdPixels *pixels, gsize first, gsize n_pixels)
{
  gconstpointer start = qd_pixels_locate (pixels, first, 0);
  const gsize count = n_pixels * pixels->channels;
  int found = 0;

  switch (pixels->type)
    {
      QD_FOR_EACH_DATA_TYPE (FIND_NO_DATA)
    }
  return found;
}

static void
weigh_by_alpha (const QdPixels *pixels, gsize first, gsize count, float *weights)
{
  gconstpointer start = qd_pixels_locate (pixels, first, pixels->alpha);
  const float full = qd_data_type_get_full (pixels->type);
  const gsize step = pixels->channels;

  switch (pixels->type)
    {
      QD_FOR_EACH_DATA_TYPE (WEIGH_ALPHA)
    }
}

static void
avoid_in_row (QdPixels *target, const QdPixels *source, gsize row, QdExact next)
{
  const gsize count = (gsize) target->width * target->channels, first = row * count;

  switch (target->type)
    {
      QD_FOR_EACH_DATA_TYPE (AVOID)
    }
}

/* NOLINTEND(bugprone-macro-parentheses, bugprone-branch-clone, misc-redundant-expression) */

void
qd_pixels_weigh (const QdPixels *pixels, int channel, gsize first, gsize count, float *weights)
{
  if (qd_pixels_has_alpha (pixels))
    weigh_by_alpha (pixels, first, count, weights);
  else
    {
#pragma omp simd
      for (gsize i = 0; i < count; i++)
        weights[i] = 1;
    }

  if (pixels->mask != NULL)
    {
      const guint8 *mask = pixels->mask->data + first;

#pragma omp simd
      for (gsize i = 0; i < count; i++)
        weights[i] = mask[i] != 0 ? weights[i] : 0;
    }
  qd_pixels_mark_no_data (pixels, channel, (QdRange){ first, count }, weights);
}

static gboolean
is_opaque (const QdPixels *pixels, gsize first, gsize count)
{
  const guint32 *words = (const guint32 *) pixels->data + first;
  guint32 common = G_MAXUINT32;

  if (!qd_pixels_has_alpha (pixels))
    return TRUE;
  /* Any other layout is left to the weights. */
  if (pixels->type != QD_DATA_U8 || pixels->channels != 4 || pixels->alpha != 3)
    return FALSE;

#pragma omp simd reduction(& : common)
  for (gsize i = 0; i < count; i++)
    common &= words[i];
  return common >> 24 == G_MAXUINT8;
}

enum
{
  FOUND_GAP = 1,
  FOUND_TRANSLUCENT = 2,
};

static int
search_chunk (const QdPixels *pixels, gsize first, gsize count, gboolean may_have_no_data)
{
  const int n_channels = may_have_no_data && contains_no_data (pixels, first, count)
                             ? pixels->channels
                         : pixels->mask != NULL || !is_opaque (pixels, first, count) ? 1
                                                                                     : 0;
  int found = 0;

  for (int channel = 0; channel < n_channels; channel++)
    {
      float weights[CHUNK];

      qd_pixels_weigh (pixels, channel, first, count, weights);
#pragma omp simd reduction(| : found)
      for (gsize i = 0; i < count; i++)
        found |= (weights[i] == 0 ? FOUND_GAP : 0) | (weights[i] != 1 ? FOUND_TRANSLUCENT : 0);
    }
  return found;
}

void
qd_pixels_find_gaps (QdPixels *pixels, QdJob *job)
{
  const gboolean may_have_no_data = can_have_no_data (pixels);
  const gsize n = qd_pixels_count (pixels);
  int found = 0;

  if (may_have_no_data || pixels->mask != NULL || qd_pixels_has_alpha (pixels))
    {
#pragma omp parallel for reduction(| : found) num_threads(qd_job_get_threads(job))
      for (gsize first = 0; first < n; first += CHUNK)
        if (!(found & FOUND_GAP))
          found |= search_chunk (pixels, first, MIN (CHUNK, n - first), may_have_no_data);
    }
  pixels->has_gaps = (found & FOUND_GAP) != 0;
  pixels->is_translucent = found == FOUND_TRANSLUCENT;
}

QdExact
qd_pixels_get_no_data_neighbor (const QdPixels *pixels)
{
  const QdDataTypeInfo *info = &qd_data_types[pixels->type];
  const QdExact no_data = pixels->metadata->no_data;

  if (!info->is_float)
    return no_data > 0 ? no_data - 1 : no_data + 1;
  return no_data == 0 ? FLT_MIN : CLAMP (no_data * (1 - FLOAT_CLEARANCE), info->min, info->max);
}

void
qd_pixels_avoid_no_data (QdPixels *target, const QdPixels *source, QdJob *job)
{
  const QdExact next = qd_pixels_get_no_data_neighbor (target);

  if (!qd_pixels_has_no_data (target))
    return;

#pragma omp parallel for num_threads(qd_job_get_threads(job))
  for (int row = 0; row < target->height; row++)
    avoid_in_row (target, source, row, next);
}
