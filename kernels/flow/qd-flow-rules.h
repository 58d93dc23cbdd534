/* The rules of line integral convolution (Cabral and Leedom, 1993), for the CPU and the devices.
 *
 * The field is first resampled to a plane of cells, one per pixel, with a dry border. Walkers then
 * follow the cells in fixed point. Floats are only added and multiplied, never divided, so every
 * backend gives the same bits.
 *
 *   cell   x direction (12 bits) | y direction (12) | noise (8);  0 where dry
 *   texel  water cover (8) | colour (8) | ripple sine (4) | ripple cosine (4) | texture (8)
 *
 * Until the main pass has made the ripple, its byte holds the water's speed. */

#ifndef QD_FLOW_RULES_H
#define QD_FLOW_RULES_H

#include "prelude.h"

#define QD_FLOW_MAX_WEIGHT 64
#define QD_FLOW_QUARTER_TURN 0x40000000u

/* The width of the dry border, and so the longest step that a walker may take. */
#define QD_FLOW_BORDER 4

/* A palette has this many shades of each of its 256 colours. */
#define QD_FLOW_SHADES 64

/* Pixels with less water cover are dry. The water fades out there, which hides the texture's edge.
 */
#define QD_FLOW_MIN_COVER 64

/* A grid point. Dry ones near water carry the current of their wet neighbours. */
typedef struct __attribute__ ((aligned (16)))
{
  float east, north; /* m/s */
  float wetness;     /* from 0 inland to 1 in open water; the coast is at one half */
  float scalar;      /* what the picture is coloured by, unless that is the speed */
} QdFlowNode;

/* How a column or a row of pixels samples the grid. Off the grid all weights are 0. */
typedef struct __attribute__ ((aligned (16)))
{
  int32_t index[4];
  float weight[4];
  uint32_t key[2]; /* seeds of the noise here and one pixel on */
  float stretch;   /* of a row: pixels per metre eastwards over those northwards */
} QdFlowTap;

typedef struct
{
  int32_t x, y, width, height;
} QdFlowRect;

typedef struct
{
  int32_t grid_columns;
  int32_t width, height;          /* of the plane, with its border */
  float speed_scale;              /* from m/s to the texel's 0..255 */
  float scalar_low, scalar_scale; /* the same for the scalar; a scale of 0 colours by speed */
  float coast_scale;              /* makes the coast about two pixels wide */
} QdFlowResampling;

typedef struct
{
  QdFlowRect rect; /* the part of the plane to convolve */
  int32_t stride;
  int32_t target_offset, target_stride; /* where the rectangle's first texel goes */
  int32_t steps;
  int32_t leap;      /* pixels in a step */
  int32_t taper;     /* the weight lost at each step, in 16.16 */
  int32_t is_main;   /* the main pass sums noise and makes the ripple; the others take a mean */
  int32_t sharpness; /* how much the pass before is sharpened for this one, in eighths */
  float gain, ripple_gain;
} QdFlowPass;

/* How texels become pixels. These weigh a texel's parts, in 256ths of a grey level. */
typedef struct
{
  int32_t texture, cosine, sine;
} QdFlowShading;

typedef struct
{
  int32_t weight, plain, cosine, sine;
} QdFlowSums;

typedef struct
{
  int32_t x, y;  /* 16.16 */
  uint32_t cell; /* 0 once the walker has stopped */
} QdFlowWalker;

#define QD_FLOW_TEXTURE(texel) ((texel) &0xFF)
#define QD_FLOW_RIPPLE(texel) ((texel) >> 8 & 0xFF)
#define QD_FLOW_COLOUR(texel) ((texel) >> 16 & 0xFF)
#define QD_FLOW_COVER(texel) ((texel) >> 24)

/* 1 / sqrt (x) to five digits. The devices' own differ in their last bits. */
QD_FN float
qd_flow_rsqrt (float x)
{
  union
  {
    float value;
    uint32_t bits;
  } guess;
  float y;

  guess.value = x;
  y = qd_bits_to_float (0x5F375A86u - (guess.bits >> 1));
  y *= 1.5f - 0.5f * x * y * y;
  return y * (1.5f - 0.5f * x * y * y);
}

QD_FN int32_t
qd_flow_quantise (float value, float low, float high)
{
  return (int32_t) QD_CLAMP (value, low, high);
}

QD_FN uint32_t
qd_flow_hash (uint32_t x)
{
  x = (x ^ x >> 16) * 0x7FEB352Du;
  x = (x ^ x >> 15) * 0x846CA68Bu;
  return x ^ x >> 16;
}

/* White noise averaged over 2x2 pixels, which keeps slanting streaks from looking jagged. */
QD_FN uint32_t
qd_flow_noise (uint32_t left, uint32_t right, uint32_t top, uint32_t bottom)
{
  return 2 + (qd_flow_hash (left + top) >> 26) + (qd_flow_hash (right + top) >> 26)
         + (qd_flow_hash (left + bottom) >> 26) + (qd_flow_hash (right + bottom) >> 26);
}

/* Brings an @index that is less than a turn beyond the ends within @count. */
QD_FN int32_t
qd_flow_wrap (int32_t index, int32_t count, int is_periodic)
{
  const int32_t turn = is_periodic ? count : 0;
  const int32_t folded = index < 0 ? index + turn : index >= count ? index - turn : index;

  return QD_CLAMP (folded, 0, count - 1);
}

/* Catmull-Rom weights at a fractional @index, from -1 up. */
QD_FN void
qd_flow_set_tap (QdFlowTap *tap, float index, int32_t count, int is_periodic)
{
  const int32_t node = (int32_t) (index + 1.0f) - 1;
  const float t = index - (float) node, s = 1.0f - t;

  tap->weight[0] = -0.5f * t * s * s;
  tap->weight[1] = 1.0f + t * t * (1.5f * t - 2.5f);
  tap->weight[2] = 1.0f + s * s * (1.5f * s - 2.5f);
  tap->weight[3] = -0.5f * s * t * t;

  QD_UNROLL
  for (int32_t i = 0; i < 4; i++)
    tap->index[i] = qd_flow_wrap (node - 1 + i, count, is_periodic);
}

QD_FN QdFlowNode
qd_flow_blend (QdFlowTap tap, QdFlowNode a, QdFlowNode b, QdFlowNode c, QdFlowNode d)
{
  const float p = tap.weight[0], q = tap.weight[1], r = tap.weight[2], s = tap.weight[3];
  const QdFlowNode blend = { p * a.east + q * b.east + r * c.east + s * d.east,
                             p * a.north + q * b.north + r * c.north + s * d.north,
                             p * a.wetness + q * b.wetness + r * c.wetness + s * d.wetness,
                             p * a.scalar + q * b.scalar + r * c.scalar + s * d.scalar };

  return blend;
}

/* The grid's @column at the latitude of @row. */
QD_FN QdFlowNode
qd_flow_blend_rows (QD_GLOBAL const QdFlowNode *nodes,
                    int32_t grid_columns,
                    QdFlowTap row,
                    int32_t column)
{
  return qd_flow_blend (
      row, nodes[row.index[0] * grid_columns + column], nodes[row.index[1] * grid_columns + column],
      nodes[row.index[2] * grid_columns + column], nodes[row.index[3] * grid_columns + column]);
}

QD_FN QdFlowNode
qd_flow_interpolate (QD_GLOBAL const QdFlowNode *nodes, int32_t n, QdFlowTap column, QdFlowTap row)
{
  return qd_flow_blend (column, qd_flow_blend_rows (nodes, n, row, column.index[0]),
                        qd_flow_blend_rows (nodes, n, row, column.index[1]),
                        qd_flow_blend_rows (nodes, n, row, column.index[2]),
                        qd_flow_blend_rows (nodes, n, row, column.index[3]));
}

/* A texel with a flat texture. A dry one is already what the passes would make of it. */
QD_FN uint32_t
qd_flow_make_texel (QdFlowResampling resampling, QdFlowNode node)
{
  const float square = node.east * node.east + node.north * node.north + 1e-20f;
  const uint32_t speed = qd_flow_quantise (
      square * qd_flow_rsqrt (square) * resampling.speed_scale + 0.5f, 0.0f, 255.0f);
  const uint32_t scalar = qd_flow_quantise (
      (node.scalar - resampling.scalar_low) * resampling.scalar_scale + 0.5f, 0.0f, 255.0f);
  const uint32_t cover =
      qd_flow_quantise (128.0f + (node.wetness - 0.5f) * resampling.coast_scale, 0.0f, 255.0f);

  return cover << 24 | (resampling.scalar_scale != 0.0f ? scalar : speed) << 16
         | (cover >= QD_FLOW_MIN_COVER ? speed : 0x88) << 8 | 0x80;
}

/* The current runs @right and @up the picture, whose rows are counted downwards. */
QD_FN uint32_t
qd_flow_make_cell (uint32_t texel, float right, float up, uint32_t noise)
{
  const float scale = 2047.0f * qd_flow_rsqrt (right * right + up * up + 1e-20f);
  const uint32_t cell = (uint32_t) (int32_t) (right * scale) << 20
                        | ((uint32_t) (int32_t) (-up * scale) & 0xFFF) << 8 | noise;

  return QD_FLOW_COVER (texel) >= QD_FLOW_MIN_COVER ? cell : 0;
}

QD_FN void
qd_flow_resample_pixel (QdFlowResampling resampling,
                        QD_GLOBAL const QdFlowNode *nodes,
                        QdFlowTap column,
                        QdFlowTap row,
                        QD_GLOBAL uint32_t *cell,
                        QD_GLOBAL uint32_t *texel)
{
  const QdFlowNode node = qd_flow_interpolate (nodes, resampling.grid_columns, column, row);
  const uint32_t flat = qd_flow_make_texel (resampling, node);

  *texel = flat;
  *cell = qd_flow_make_cell (flat, node.east * row.stretch, node.north,
                             qd_flow_noise (column.key[0], column.key[1], row.key[0], row.key[1]));
}

/* The window is a triangle. */
QD_FN int32_t
qd_flow_weight (int32_t taper, int32_t step)
{
  return QD_FLOW_MAX_WEIGHT - (step * taper >> 16);
}

/* The phase that the ripple gains in a pixel. Its wavelength grows from 15 pixels in still water
 * to 46 at the top speed, so that at one frequency it travels faster where the water does. */
QD_FN uint32_t
qd_flow_phase_step (uint32_t texel)
{
  return (int32_t) (4294967296.0f / 2.7f
                    * qd_flow_rsqrt ((float) (int32_t) (QD_FLOW_RIPPLE (texel) + 32)));
}

/* A triangle wave in place of the cosine, from -64 to 64. A turn is 2^32. */
QD_FN int32_t
qd_flow_wave (uint32_t phase)
{
  const int32_t angle = (int32_t) phase >> 24;

  return 64 - (angle ^ angle >> 31);
}

/* The cells as far @down the stream as @up it share their waves, the sine with opposite signs. */
QD_FN void
qd_flow_add (QdFlowSums *sums,
             uint32_t down,
             uint32_t up,
             int32_t weight,
             uint32_t phase,
             int with_ripple)
{
  const int32_t down_weight = down != 0 ? weight : 0, up_weight = up != 0 ? weight : 0;
  const int32_t below = down_weight * ((int32_t) (down & 0xFF) - 128),
                above = up_weight * ((int32_t) (up & 0xFF) - 128);

  sums->weight += down_weight + up_weight;
  sums->plain += below + above;
  if (with_ripple)
    {
      sums->cosine += (below + above) * qd_flow_wave (phase);
      sums->sine += (below - above) * qd_flow_wave (phase - QD_FLOW_QUARTER_TURN);
    }
}

/* Moves (@x, @y) along @cell's direction by @length 32nds of a pixel, and returns the cell there;
 * 0 if @cell is dry or still. The border keeps it on the plane. */
QD_FN uint32_t
qd_flow_move (QD_GLOBAL const uint32_t *cells,
              int32_t stride,
              uint32_t cell,
              int32_t length,
              int32_t *x,
              int32_t *y)
{
  *x += ((int32_t) cell >> 20) * length;
  *y += ((int32_t) (cell << 12) >> 20) * length;
  return cell > 0xFF ? cells[(*y >> 16) * stride + (*x >> 16)] : 0;
}

/* One step of @leap pixels by the midpoint rule: downstream if it is positive. */
QD_FN void
qd_flow_advance (QD_GLOBAL const uint32_t *cells,
                 int32_t stride,
                 QdFlowWalker *walker,
                 int32_t leap)
{
  int32_t x = walker->x, y = walker->y;
  const uint32_t middle = qd_flow_move (cells, stride, walker->cell, 16 * leap, &x, &y);

  walker->cell = qd_flow_move (cells, stride, middle, 32 * leap, &walker->x, &walker->y);
}

/* The part of the plain sum that a finite window lets into the cosine sum. Left there, it would
 * make the contrast throb with the phase. The curve is a fit for this window and this wave. */
QD_FN float
qd_flow_leakage (uint32_t texel, int32_t steps)
{
  const float t =
      (float) (int32_t) qd_flow_phase_step (texel) * (6.2831853f / 4294967296.0f) * (float) steps;
  const float root = qd_flow_rsqrt (1.0f + t * t * (0.055f + t * t * 0.0025f));

  return 52.0f * root * root;
}

/* The contrast of summed white noise grows with the root of the weight, so dividing by that root
 * keeps it even where lines are cut short. The other passes take a mean. */
QD_FN uint32_t
qd_flow_finish (QdFlowPass pass, uint32_t texel, QdFlowSums sums, int is_main)
{
  const float root = qd_flow_rsqrt ((float) QD_MAX (sums.weight, 1));
  const uint32_t texture = qd_flow_quantise (
      128.5f + (float) sums.plain * pass.gain * (is_main ? root : root * root), 1.0f, 255.0f);
  const float ripple =
      (float) sums.cosine - (float) sums.plain * qd_flow_leakage (texel, pass.steps * pass.leap);
  const uint32_t cosine = qd_flow_quantise (8.5f + ripple * pass.ripple_gain * root, 1.0f, 15.0f);
  const uint32_t sine =
      qd_flow_quantise (8.5f + (float) sums.sine * pass.ripple_gain * root, 1.0f, 15.0f);

  return is_main ? (texel & 0xFFFF0000u) | sine << 12 | cosine << 8 | texture
                 : (texel & 0xFFFFFF00u) | texture;
}

QD_FN uint32_t
qd_flow_convolve_pixel (QdFlowPass pass,
                        QD_GLOBAL const uint32_t *cells,
                        uint32_t texel,
                        int32_t x,
                        int32_t y,
                        int is_main)
{
  const uint32_t phase_step = qd_flow_phase_step (texel) * pass.leap;
  QdFlowWalker down = { x << 16 | 0x8000, y << 16 | 0x8000, cells[y * pass.stride + x] }, up = down;
  QdFlowSums sums = { 0, 0, 0, 0 };

  qd_flow_add (&sums, down.cell, 0, QD_FLOW_MAX_WEIGHT, 0, is_main);
  for (int32_t step = 1; step <= pass.steps && (down.cell | up.cell) != 0; step++)
    {
      const int32_t weight = qd_flow_weight (pass.taper, step);

      qd_flow_advance (cells, pass.stride, &down, pass.leap);
      qd_flow_advance (cells, pass.stride, &up, -pass.leap);
      qd_flow_add (&sums, down.cell, up.cell, weight, step * phase_step, is_main);
    }
  return qd_flow_finish (pass, texel, sums, is_main);
}

/* Between the passes: @cell with the sharpened texture around @texel as its noise. */
QD_FN uint32_t
qd_flow_sharpen_pixel (uint32_t cell,
                       QD_GLOBAL const uint32_t *texel,
                       int32_t stride,
                       int32_t sharpness)
{
  const int32_t centre = QD_FLOW_TEXTURE (texel[0]);
  const int32_t around = QD_FLOW_TEXTURE (texel[-1]) + QD_FLOW_TEXTURE (texel[1])
                         + QD_FLOW_TEXTURE (texel[-stride]) + QD_FLOW_TEXTURE (texel[stride]);
  const int32_t sharp = centre + ((4 * centre - around) * sharpness >> 3);

  return cell != 0 ? (cell & 0xFFFFFF00u) | QD_CLAMP (sharp, 1, 255) : 0;
}

/* @amount of 256 parts are @to. */
QD_FN uint32_t
qd_flow_mix (uint32_t from, uint32_t to, uint32_t amount)
{
  const uint32_t red_blue = (from & 0xFF00FF) * (256 - amount) + (to & 0xFF00FF) * amount;
  const uint32_t green = (from & 0xFF00) * (256 - amount) + (to & 0xFF00) * amount;

  return 0xFF000000u | (red_blue >> 8 & 0xFF00FF) | (green >> 8 & 0xFF00);
}

/* Where a texel's water lies in the palette. */
QD_FN int32_t
qd_flow_find_shade (QdFlowShading shading, uint32_t texel)
{
  const int32_t grey = 128 * 256 + ((int32_t) QD_FLOW_TEXTURE (texel) - 128) * shading.texture
                       + ((int32_t) (texel >> 8 & 15) - 8) * shading.cosine
                       + ((int32_t) (texel >> 12 & 15) - 8) * shading.sine;

  return (int32_t) QD_FLOW_COLOUR (texel) * QD_FLOW_SHADES
         + (QD_CLAMP (grey, 0, 0xFFFF) * QD_FLOW_SHADES >> 16);
}

/* The colour of the water, under the texel's cover. */
QD_FN uint32_t
qd_flow_shade_pixel (QdFlowShading shading, QD_GLOBAL const uint32_t *palette, uint32_t texel)
{
  return (texel & 0xFF000000u) | (palette[qd_flow_find_shade (shading, texel)] & 0xFFFFFFu);
}

/* How much of a texel or of such a pixel is water, up to 255. */
QD_FN int32_t
qd_flow_get_opacity (uint32_t texel)
{
  return QD_CLAMP (2 * ((int32_t) QD_FLOW_COVER (texel) - QD_FLOW_MIN_COVER), 0, 255);
}

#endif
