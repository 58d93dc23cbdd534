#include "qd-image-texels.h"

#include "qd-gaps.h"

/* Far outside any stretch, and still finite when a shader multiplies it. */
#define FLOAT_LIMIT 1e20

#define MAX_RUN 256

QdTexelReader
qd_texel_reader (const QdPixels *pixels, const QdPixels *base, int band, QdStretch stretch)
{
  QdTexelReader reader = { pixels,
                           base,
                           qd_pixels_get_shown_channels (pixels, band),
                           base == NULL && band <= 0 ? pixels->metadata->palette : NULL,
                           pixels->type,
                           .scale = 1 };

  if (reader.palette != NULL)
    reader.shown.count = 1;
  reader.n_values = base != NULL ? 1 : reader.shown.count;
  reader.has_alpha = pixels->has_gaps
                     || (base != NULL ? base->has_gaps : qd_pixels_has_alpha (pixels))
                     || qd_data_types[pixels->type].is_float;
  reader.channels = reader.n_values == 3 ? 4 : 1 + reader.has_alpha;

  if ((pixels->type != QD_DATA_U8 && pixels->type != QD_DATA_U16)
      || (base != NULL && base->type != pixels->type))
    reader.type = QD_DATA_F32;
  if (reader.type == QD_DATA_F32 && reader.palette == NULL)
    {
      reader.origin = stretch.low;
      reader.scale = 1 / (stretch.high - stretch.low);
    }
  return reader;
}

QdTexelStretch
qd_texel_reader_get_stretch (const QdTexelReader *reader, QdStretch stretch)
{
  const double gain = 255 / (stretch.high - stretch.low);

  if (qd_texel_reader_gives_indices (reader))
    return (QdTexelStretch){ 1, 0 };
  return (QdTexelStretch){ gain / reader->scale, (reader->origin - stretch.low) * gain };
}

static inline int
find_pixel (double start, double length, int index, int count, int limit)
{
  const double position = start + (index + 0.5) * length / count + QD_TEXEL_BIAS;

  return (int) CLAMP (position, 0, limit - 1);
}

int *
qd_texel_grid_list_columns (const QdTexelGrid *grid, const QdPixels *pixels)
{
  int *columns = g_new (int, grid->size.width);

  for (int x = 0; x < grid->size.width; x++)
    columns[x] = find_pixel (grid->area.x, grid->area.width, x, grid->size.width, pixels->width);
  return columns;
}

int
qd_texel_grid_find_row (const QdTexelGrid *grid, const QdPixels *pixels, int row)
{
  return find_pixel (grid->area.y, grid->area.height, row, grid->size.height, pixels->height);
}

/* Up to MAX_RUN texels of a row. */
typedef struct
{
  gsize first; /* the pixel at the start of the row */
  const int *columns;
  gsize count;
} Run;

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define LOAD_SAMPLES(type, T)                                                                      \
  case type:                                                                                       \
    for (gsize x = 0; x < run.count; x++)                                                          \
      samples[x] = ((const T *) row)[run.columns[x] * step];                                       \
    break;
/* NOLINTEND(bugprone-macro-parentheses) */

static void
load_samples (const QdPixels *pixels, Run run, int channel, double *restrict samples)
{
  gconstpointer row = qd_pixels_locate (pixels, run.first, channel);
  const gsize step = pixels->channels;

  switch (pixels->type)
    {
      QD_FOR_EACH_DATA_TYPE (LOAD_SAMPLES)
    }
}

/* With NaN in the gaps. */
static void
load_values (const QdPixels *pixels, Run run, int channel, double *restrict values)
{
  const gboolean may_be_hidden = pixels->mask != NULL || qd_pixels_has_alpha (pixels);
  const double no_data = pixels->metadata->no_data;

  load_samples (pixels, run, channel, values);
  if (pixels->has_gaps && (may_be_hidden || !isnan (no_data)))
    for (gsize x = 0; x < run.count; x++)
      if (may_be_hidden || values[x] == no_data)
        values[x] = qd_pixels_get_value (pixels, run.first + run.columns[x], channel);
}

static void
load_changes (const QdTexelReader *reader, Run run, double *restrict changes)
{
  double after[MAX_RUN], before[MAX_RUN];

  memset (changes, 0, run.count * sizeof *changes);
  for (gsize i = 0; i < reader->shown.count; i++)
    {
      load_values (reader->pixels, run, reader->shown.first + i, after);
      load_values (reader->base, run, reader->shown.first + i, before);
#pragma omp simd
      for (gsize x = 0; x < run.count; x++)
        {
          const double change = fabs (after[x] - before[x]), greater = MAX (change, changes[x]);

          changes[x] = isnan (change) ? change : greater;
        }
    }
}

static void
load_opacities (const QdTexelReader *reader, Run run, double *restrict opacities)
{
  const gboolean is_opaque = reader->base != NULL || !qd_pixels_has_alpha (reader->pixels);
  const double gain = 255 / qd_data_type_get_full (reader->pixels->type);

  if (is_opaque)
    {
#pragma omp simd
      for (gsize x = 0; x < run.count; x++)
        opacities[x] = 255;
      return;
    }

  load_samples (reader->pixels, run, reader->pixels->alpha, opacities);
  for (gsize x = 0; x < run.count; x++)
    opacities[x] = opacities[x] > 0 ? (int) MIN (opacities[x] * gain + 0.5, 255) : 0;
}

/* Scales @values to finite numbers, and clears the opacity where there is none. */
static void
scale_values (const QdTexelReader *reader,
              gsize count,
              double *restrict values,
              double *restrict opacities)
{
  const double origin = reader->origin, scale = reader->scale,
               least = reader->type == QD_DATA_F32 ? -FLOAT_LIMIT : 0;

#pragma omp simd
  for (gsize x = 0; x < count; x++)
    {
      const double scaled = (values[x] - origin) * scale, above = MAX (scaled, least);

      opacities[x] = isnan (values[x]) ? 0 : opacities[x];
      values[x] = MIN (above, FLOAT_LIMIT);
    }
}

typedef union
{
  guint8 u8[4 * MAX_RUN];
  guint16 u16[4 * MAX_RUN];
  float f32[4 * MAX_RUN];
} RunTexels;

static void
store (const QdTexelReader *reader,
       const double *values,
       gsize count,
       int channel,
       RunTexels *texels)
{
  const gsize step = reader->channels;

  if (reader->type == QD_DATA_U8)
    for (gsize x = 0; x < count; x++)
      texels->u8[x * step + channel] = values[x];
  else if (reader->type == QD_DATA_U16)
    for (gsize x = 0; x < count; x++)
      texels->u16[x * step + channel] = values[x];
  else
    for (gsize x = 0; x < count; x++)
      texels->f32[x * step + channel] = values[x];
}

/* @texels may be the driver's memory, which is slow unless it is written in order. */
static void
read_run (const QdTexelReader *reader, Run run, guint8 *texels)
{
  double values[MAX_RUN], opacities[MAX_RUN];
  RunTexels made;

  load_opacities (reader, run, opacities);
  for (int i = 0; i < reader->n_values; i++)
    {
      if (reader->base != NULL)
        load_changes (reader, run, values);
      else
        load_values (reader->pixels, run, reader->shown.first + i, values);
      scale_values (reader, run.count, values, opacities);
      store (reader, values, run.count, i, &made);
    }
  if (reader->channels > 1)
    store (reader, opacities, run.count, reader->n_values, &made);
  memcpy (texels, &made, run.count * qd_texel_reader_get_size (reader));
}

/* Whether the samples are texels as they stand. */
static gboolean
can_copy (const QdTexelReader *reader)
{
  const QdPixels *pixels = reader->pixels;

  if (reader->type == QD_DATA_F32 || reader->base != NULL)
    return FALSE;
  return !reader->has_alpha
         || (reader->type == QD_DATA_U8
             && pixels->alpha == (int) reader->shown.first + reader->n_values
             && pixels->mask == NULL && !qd_pixels_has_no_data (pixels));
}

/* Three colours are copied with whatever follows them, in one move. */
static inline void
copy_row (const guint8 *row, gsize step, gsize size, const int *columns, int count, guint8 *texels)
{
  for (gsize x = 0; x < (gsize) count; x++)
    memcpy (texels + x * size, row + columns[x] * step, size);
}

/* Nothing follows the colours of the last row. */
void
qd_texels_read_row (const QdTexelReader *reader,
                    int y,
                    const int *columns,
                    int count,
                    guint8 *texels)
{
  const QdPixels *pixels = reader->pixels;
  const gsize first = (gsize) y * pixels->width, size = qd_texel_reader_get_size (reader),
              step = pixels->channels * qd_data_types[pixels->type].size;
  const guint8 *row = qd_pixels_locate (pixels, first, reader->shown.first);

  if (!can_copy (reader) || y == pixels->height - 1)
    for (int x = 0; x < count; x += MAX_RUN)
      read_run (reader, (Run){ first, columns + x, MIN (MAX_RUN, count - x) }, texels + x * size);
  else if (size == 1)
    copy_row (row, step, 1, columns, count, texels);
  else if (size == 2)
    copy_row (row, step, 2, columns, count, texels);
  else if (size == 4)
    copy_row (row, step, 4, columns, count, texels);
  else
    copy_row (row, step, 8, columns, count, texels);
}
