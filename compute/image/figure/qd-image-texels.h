/* Picks out the samples of a plane that a picture needs, in a form that needs only stretching. The
 * CPU and the display's shader both colour these texels.
 *
 *   texel   one grey or three colours, then the opacity from 0 to 255, which is 0 in a gap */

#pragma once

#include "qd-paint.h"
#include "qd-stretch.h"

/* Added to a position before it is rounded down, so that one on a pixel's edge gives the same pixel
 * in any precision. */
#define QD_TEXEL_BIAS (1.0 / 512)

typedef struct
{
  const QdPixels *pixels, *base;
  QdRange shown;
  const GArray *palette; /* that the texels index, or NULL */

  QdDataType type; /* one that has kernels */
  int n_values;    /* 1 or 3 */
  gboolean has_alpha;
  int channels;         /* 1, 2 or 4. Three colours have a fourth channel even without alpha. */
  double origin, scale; /* a texel holds (value - origin) * scale */
} QdTexelReader;

/* With @base, a texel is the greatest change from it in any channel. Floats are most precise round
 * @stretch. */
QdTexelReader
qd_texel_reader (const QdPixels *pixels, const QdPixels *base, int band, QdStretch stretch);

static inline gsize
qd_texel_reader_get_size (const QdTexelReader *reader)
{
  return reader->channels * qd_data_types[reader->type].size;
}

/* Texels spread evenly over an area, in pixels from the plane's top left corner. */
typedef struct
{
  QdRect area;
  QdSize size;
} QdTexelGrid;

/* The pixels under the centres of a grid's texels: the column of each, and the row of one. */
int *qd_texel_grid_list_columns (const QdTexelGrid *grid, const QdPixels *pixels);
int qd_texel_grid_find_row (const QdTexelGrid *grid, const QdPixels *pixels, int row);

void qd_texels_read_row (const QdTexelReader *reader,
                         int y,
                         const int *columns,
                         int count,
                         guint8 *texels);

/* A texel's level, from 0 to 255, is value * gain + offset. */
typedef struct
{
  float gain, offset;
} QdTexelStretch;

QdTexelStretch qd_texel_reader_get_stretch (const QdTexelReader *reader, QdStretch stretch);

/* Whether a texel is the number of a palette's entry, whatever the stretch. */
static inline gboolean
qd_texel_reader_gives_indices (const QdTexelReader *reader)
{
  return reader->palette != NULL && reader->pixels->type != QD_DATA_U8;
}

/* An index beyond a palette becomes the first that is. */
static inline float
qd_texel_reader_get_top_level (const QdTexelReader *reader)
{
  return qd_texel_reader_gives_indices (reader) ? reader->palette->len : 255;
}

/* Whether level 0 is white. */
static inline gboolean
qd_texel_reader_is_inverted (const QdTexelReader *reader)
{
  return reader->pixels->metadata->is_white_zero && reader->base == NULL && reader->palette == NULL;
}
