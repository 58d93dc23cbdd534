#include "qd-image-texels.h"

#include "qd-gaps.h"

/* Far outside any stretch, and still finite when a shader multiplies it. */
#define FLOAT_LIMIT 1e20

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

/* Returns the opacity. */
static inline int
read_pixel (const QdTexelReader *reader, gsize pixel, double values[3])
{
  const QdPixels *pixels = reader->pixels;
  double alpha;

  for (gsize i = 0; i < reader->shown.count; i++)
    {
      const int channel = reader->shown.first + i;
      const double value = reader->base != NULL
                               ? qd_pixels_get_change (pixels, reader->base, pixel, channel)
                               : qd_pixels_get_value (pixels, pixel, channel);

      if (isnan (value))
        return 0;
      if (reader->base != NULL)
        values[0] = MAX (values[0], value);
      else
        values[i] = value;
    }
  if (reader->base != NULL || !qd_pixels_has_alpha (pixels))
    return 255;

  alpha = qd_pixels_get_sample (pixels, pixel * pixels->channels + pixels->alpha)
          * (255 / qd_data_type_get_full (pixels->type));
  return alpha > 0 ? (int) MIN (alpha + 0.5, 255) : 0;
}

static inline void
store (gpointer texels, QdDataType type, gsize index, double value)
{
  if (type == QD_DATA_U8)
    ((guint8 *) texels)[index] = value;
  else if (type == QD_DATA_U16)
    ((guint16 *) texels)[index] = value;
  else
    ((float *) texels)[index] = value > -FLOAT_LIMIT ? MIN (value, FLOAT_LIMIT) : -FLOAT_LIMIT;
}

static void
read_any_row (QdTexelReader reader, gsize first, const int *columns, int count, gpointer texels)
{
  for (gsize x = 0; x < (gsize) count; x++)
    {
      double values[3] = { 0 };
      const int alpha = read_pixel (&reader, first + columns[x], values);

      for (int i = 0; i < reader.n_values; i++)
        store (texels, reader.type, x * reader.channels + i,
               (values[i] - reader.origin) * reader.scale);
      if (reader.channels > 1)
        store (texels, reader.type, x * reader.channels + reader.n_values, alpha);
    }
}

/* Three colours are copied with whatever follows them, in one move. */
static inline void
copy_row (const guint8 *row, gsize step, gsize size, const int *columns, int count, guint8 *texels)
{
  for (gsize x = 0; x < (gsize) count; x++)
    memcpy (texels + x * size, row + columns[x] * step, size);
}

/* Most images are 8- or 16-bit and opaque. Nothing follows the colours of the last row. */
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

  if (reader->type == QD_DATA_F32 || reader->has_alpha || reader->base != NULL
      || y == pixels->height - 1)
    read_any_row (*reader, first, columns, count, texels);
  else if (size == 1)
    copy_row (row, step, 1, columns, count, texels);
  else if (size == 2)
    copy_row (row, step, 2, columns, count, texels);
  else if (size == 4)
    copy_row (row, step, 4, columns, count, texels);
  else
    copy_row (row, step, 8, columns, count, texels);
}
