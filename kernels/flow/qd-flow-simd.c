/* Line integral convolution with a walker in every lane. Each step waits on two gathers, so several
 * vectors walk at once, in both directions. */

#include "qd-flow-dsp.h"

#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#define LANES (QD_VECTOR_BYTES / 4)
#define VECTORS 2
#define BLOCK (LANES * VECTORS)
#define RUN 64

typedef float Floats __attribute__ ((vector_size (sizeof (QdFlowNode)), may_alias));
typedef uint32_t Wrapping __attribute__ ((vector_size (sizeof (QdFlowPoint)), may_alias));
typedef int32_t Quad __attribute__ ((vector_size (sizeof (QdFlowPoint)), may_alias));
typedef int32_t Ints __attribute__ ((vector_size (QD_VECTOR_BYTES)));
typedef uint32_t Words __attribute__ ((vector_size (QD_VECTOR_BYTES)));

typedef struct
{
  Ints x, y;
  Words cell;
} Walkers;
typedef struct
{
  Ints weight, plain, cosine, sine;
} Sums;

/* The cells at (@x, @y) in the lanes where @from has a direction, and 0 in the others. Coordinates
 * and stride fit 16 bits, so one multiply-add of halves gives the index. */
#if defined(__AVX512F__)

QD_FN Words
look_up (const uint32_t *cells, int stride, Ints x, Ints y, Words from)
{
  const __m512i halves = _mm512_mask_blend_epi16 (0xAAAAAAAA, (__m512i) (x >> 16), (__m512i) y);
  const __m512i index = _mm512_madd_epi16 (halves, _mm512_set1_epi32 (stride << 16 | 1));
  const __mmask16 moving = _mm512_test_epi32_mask ((__m512i) from, _mm512_set1_epi32 (~0xFF));

  return (Words) _mm512_mask_i32gather_epi32 (_mm512_setzero_si512 (), moving, index, cells, 4);
}

#define multiply_small(a, b) ((Ints) _mm512_madd_epi16 ((__m512i) (a), (__m512i) (b)))

#elif defined(__AVX2__)

QD_FN Words
look_up (const uint32_t *cells, int stride, Ints x, Ints y, Words from)
{
  const __m256i halves = _mm256_blend_epi16 ((__m256i) (x >> 16), (__m256i) y, 0xAA);
  const __m256i index = _mm256_madd_epi16 (halves, _mm256_set1_epi32 (stride << 16 | 1));

  return (Words) _mm256_mask_i32gather_epi32 (_mm256_setzero_si256 (), (const int *) cells, index,
                                              (__m256i) ((Ints) (from >> 8) > 0), 4);
}

#define multiply_small(a, b) ((Ints) _mm256_madd_epi16 ((__m256i) (a), (__m256i) (b)))

#else

QD_FN Words
look_up (const uint32_t *cells, int stride, Ints x, Ints y, Words from)
{
  const Ints index = (y >> 16) * stride + (x >> 16);
  const Words found = { cells[index[0]], cells[index[1]], cells[index[2]], cells[index[3]] };

  return found & (Words) ((Ints) (from >> 8) > 0);
}

#define multiply_small(a, b) ((a) * (b))

#endif

/* multiply_small () takes factors of 16 bits. A second one that may be negative goes through this.
 */
#ifdef __AVX2__
#define AS_SMALL(x) ((x) &0xFFFF)
#else
#define AS_SMALL(x) (x)
#endif

QD_FN Words
load (const uint32_t *words)
{
  Words vector;

  memcpy (&vector, words, sizeof vector);
  return vector;
}

/* With a constant size, the copy of a whole block is inlined. */
QD_FN void
copy_block (uint32_t *to, const uint32_t *from, size_t bytes)
{
  if (bytes == sizeof (uint32_t[BLOCK]))
    memcpy (to, from, sizeof (uint32_t[BLOCK]));
  else
    memcpy (to, from, bytes);
}

/* @length is not negative; @sense is 1 or -1. */
QD_FN Words
move (const uint32_t *cells, int stride, Words cell, Ints length, int sense, Ints *x, Ints *y)
{
  *x += sense * multiply_small ((Ints) cell >> 20, length);
  *y += sense * multiply_small ((Ints) (cell << 12) >> 20, length);
  return look_up (cells, stride, *x, *y, cell);
}

QD_FN Words
find_middle (const uint32_t *cells, int stride, Walkers walkers, Ints half, int sense)
{
  return move (cells, stride, walkers.cell, half, sense, &walkers.x, &walkers.y);
}

QD_FN Ints
wave (Words phase)
{
  return AS_SMALL (64 - (((Ints) phase ^ (Ints) phase >> 31) >> 24));
}

QD_FN void
add (Sums *sums, Words down, Words up, int weight, Words phase, int with_ripple)
{
  const Ints down_weight = (down != 0) & weight, up_weight = (up != 0) & weight;
  const Ints below = multiply_small ((Ints) (down & 0xFF) - 128, down_weight),
             above = multiply_small ((Ints) (up & 0xFF) - 128, up_weight);

  sums->weight += down_weight + up_weight;
  sums->plain += below + above;
  if (with_ripple)
    {
      sums->cosine += multiply_small (below + above, wave (phase));
      sums->sine += multiply_small (below - above, wave (phase - QD_FLOW_QUARTER_TURN));
    }
}

QD_FN void
finish_block (const QdFlowPass *pass, const Sums *sums, uint32_t *texels, int is_main)
{
  for (int v = 0; v < VECTORS; v++)
    {
      const Sums all = sums[v];

#pragma omp simd
      for (int i = 0; i < LANES; i++)
        texels[v * LANES + i] = qd_flow_finish (
            *pass, texels[v * LANES + i],
            (QdFlowSums){ all.weight[i], all.plain[i], all.cosine[i], all.sine[i] }, is_main);
    }
}

/* Convolves the pixels from (@x, @y) on, whose cells are @start, into their @texels. */
QD_FN void
convolve_block (const QdFlowPass *pass,
                const uint32_t *cells,
                const uint32_t *start,
                uint32_t *texels,
                int x,
                int y,
                int is_main)
{
  const int stride = pass->stride;
  const Ints half = (Ints){ 0 } + 16 * pass->leap, whole = 2 * half;
  uint32_t xs[BLOCK], phase_steps[BLOCK];
  Walkers down[VECTORS], up[VECTORS];
  Words phase_step[VECTORS], phase[VECTORS] = { 0 };
  Sums sums[VECTORS] = { 0 };

  for (int i = 0; i < BLOCK; i++)
    {
      xs[i] = QD_MIN (x + i, stride - 1) << 16 | 0x8000;
      phase_steps[i] = qd_flow_phase_step (texels[i]) * pass->leap;
    }

  for (int v = 0; v < VECTORS; v++)
    {
      down[v] = up[v] = (Walkers){ (Ints) load (xs + v * LANES), (Ints){ 0 } + (y << 16 | 0x8000),
                                   load (start + v * LANES) };
      phase_step[v] = load (phase_steps + v * LANES);
      add (&sums[v], down[v].cell, (Words){ 0 }, QD_FLOW_MAX_WEIGHT, phase[v], is_main);
    }

  for (int step = 1; step <= pass->steps; step++)
    {
      const int weight = qd_flow_weight (pass->taper, step);
      Words below[VECTORS], above[VECTORS];

      QD_UNROLL
      for (int v = 0; v < VECTORS; v++)
        {
          below[v] = find_middle (cells, stride, down[v], half, 1);
          above[v] = find_middle (cells, stride, up[v], half, -1);
        }

      QD_UNROLL
      for (int v = 0; v < VECTORS; v++)
        {
          down[v].cell = move (cells, stride, below[v], whole, 1, &down[v].x, &down[v].y);
          up[v].cell = move (cells, stride, above[v], whole, -1, &up[v].x, &up[v].y);
          phase[v] += phase_step[v];
          add (&sums[v], down[v].cell, up[v].cell, weight, phase[v], is_main);
        }
    }
  finish_block (pass, sums, texels, is_main);
}

static void
convolve_row (const QdFlowPlane *plane, const QdFlowPass *pass, uint32_t *target, int row)
{
  const int y = pass->rect.y + row;

  target += pass->target_offset + row * pass->target_stride;
  for (int i = 0; i < pass->rect.width; i += BLOCK)
    {
      const int x = pass->rect.x + i;
      const size_t bytes = QD_MIN (BLOCK, pass->rect.width - i) * sizeof (uint32_t);
      uint32_t start[BLOCK] = { 0 }, block[BLOCK] = { 0 }, any_wet = 0;

      copy_block (start, &plane->cells[y * pass->stride + x], bytes);
      copy_block (block, &plane->texels[y * pass->stride + x], bytes);
      for (int k = 0; k < BLOCK; k++)
        any_wet |= start[k];

      if (any_wet && pass->is_main)
        convolve_block (pass, plane->cells, start, block, x, y, 1);
      else if (any_wet)
        convolve_block (pass, plane->cells, start, block, x, y, 0);
      copy_block (&target[i], block, bytes);
    }
}

/* The grid's rows are blended once for the whole row of pixels. */
static void
resample_row (const QdFlowPlane *plane, int y, QdFlowNode *QD_RESTRICT line)
{
  const QdFlowResampling resampling = plane->resampling;
  const QdFlowTap row = plane->rows[y];
  uint32_t *QD_RESTRICT cells = plane->cells + y * resampling.width;
  uint32_t *QD_RESTRICT texels = plane->texels + y * resampling.width;

  for (int i = 0; i < resampling.grid_columns; i++)
    line[i] = qd_flow_blend_rows (plane->nodes, resampling.grid_columns, row, i);

  for (int first = 0; first < resampling.width; first += RUN)
    {
      const int n = QD_MIN (RUN, resampling.width - first);
      QdFlowNode sampled[RUN];
      uint32_t left[RUN], right[RUN];

      for (int i = 0; i < n; i++)
        {
          const QdFlowTap *tap = &plane->columns[first + i];
          const Floats *parts = (const Floats *) line;

          ((Floats *) sampled)[i] =
              tap->weight[0] * parts[tap->index[0]] + tap->weight[1] * parts[tap->index[1]]
              + tap->weight[2] * parts[tap->index[2]] + tap->weight[3] * parts[tap->index[3]];
          left[i] = tap->key[0];
          right[i] = tap->key[1];
        }

      QD_INDEPENDENT
      for (int i = 0; i < n; i++)
        {
          const uint32_t texel = qd_flow_make_texel (resampling, sampled[i]);

          texels[first + i] = texel;
          cells[first + i] =
              qd_flow_make_cell (texel, sampled[i].east * row.stretch, sampled[i].north,
                                 qd_flow_noise (left[i], right[i], row.key[0], row.key[1]));
        }
    }
}

/* The trigonometry is done for a run of pixels at once, and only the look-ups one by one. */
static void
resample_globe_row (const QdFlowPlane *plane, int y)
{
  const QdFlowResampling resampling = plane->resampling;
  const QdFlowSphere sphere = plane->sphere;
  uint32_t *QD_RESTRICT cells = plane->cells + y * resampling.width;
  uint32_t *QD_RESTRICT texels = plane->texels + y * resampling.width;

  for (int first = 0; first < resampling.width; first += RUN)
    {
      const int n = QD_MIN (RUN, resampling.width - first);
      QdFlowPlace places[RUN];
      QdFlowNode sampled[RUN];

      for (int i = 0; i < n; i++)
        places[i] = qd_flow_find_place (resampling, sphere, first + i, y);
      for (int i = 0; i < n; i++)
        sampled[i] =
            qd_flow_sample_place (resampling, sphere, plane->nodes, plane->tables, places[i]);

      QD_INDEPENDENT
      for (int i = 0; i < n; i++)
        {
          const uint32_t texel = qd_flow_make_texel (resampling, sampled[i]);

          texels[first + i] = texel;
          cells[first + i] =
              qd_flow_make_globe_cell (sphere, places[i], sampled[i], texel, first + i, y);
        }
    }
}

/* With a constant @kind of lens, this is done for all pixels at once. */
QD_FN void
find_spots_as (QdFlowLens lens, int kind, int x, int y, QdFlowSpots *QD_RESTRICT spots)
{
  lens.kind = kind;
  QD_INDEPENDENT
  for (int i = 0; i < QD_FLOW_BLOCK; i++)
    qd_flow_set_spot (spots, lens, x, y, i);
}

static void
find_spots (const QdFlowLens *lens, int x, int y, QdFlowSpots *spots)
{
  if (lens->kind == QD_FLOW_LENS_MAP)
    find_spots_as (*lens, QD_FLOW_LENS_MAP, x, y, spots);
  else if (lens->kind == QD_FLOW_LENS_MERCATOR)
    find_spots_as (*lens, QD_FLOW_LENS_MERCATOR, x, y, spots);
  else if (lens->kind == QD_FLOW_LENS_POLAR)
    find_spots_as (*lens, QD_FLOW_LENS_POLAR, x, y, spots);
  else
    find_spots_as (*lens, QD_FLOW_LENS_GLOBE, x, y, spots);
}

/* An even block of a curvilinear grid. Its taps are made at once, and a node is one vector. */
QD_FN void
sample_even_block (const QdFlowRun *run, QdFlowNode *QD_RESTRICT sampled)
{
  const QdFlowCells cells = run->cells;
  const QdFlowVector start = run->start, step = run->step;
  const Floats *nodes = (const Floats *) run->nodes;
  int32_t columns[4][QD_FLOW_BLOCK], rows[4][QD_FLOW_BLOCK];
  float across[4][QD_FLOW_BLOCK], up[4][QD_FLOW_BLOCK];

  QD_INDEPENDENT
  for (int i = 0; i < QD_FLOW_BLOCK; i++)
    {
      const QdFlowVector index = qd_flow_along (start, i, step);
      QdFlowTap column, row;

      qd_flow_set_tap (&column, index.x, cells.columns, cells.is_periodic);
      qd_flow_set_tap (&row, index.y, cells.rows, 0);
      QD_UNROLL
      for (int k = 0; k < 4; k++)
        {
          columns[k][i] = column.index[k];
          rows[k][i] = row.index[k] * cells.columns;
          across[k][i] = column.weight[k];
          up[k][i] = row.weight[k];
        }
    }

  for (int i = 0; i < QD_FLOW_BLOCK; i++)
    {
      Floats parts[4];

      QD_UNROLL
      for (int k = 0; k < 4; k++)
        {
          const Floats *column = nodes + columns[k][i];

          parts[k] = across[k][i]
                     * (up[0][i] * column[rows[0][i]] + up[1][i] * column[rows[1][i]]
                        + up[2][i] * column[rows[2][i]] + up[3][i] * column[rows[3][i]]);
        }
      ((Floats *) sampled)[i] = parts[0] + parts[1] + parts[2] + parts[3];
    }
}

#define SHUFFLE __builtin_shufflevector

/* A bit for each lane that is set. */
QD_FN int
find_flags (Quad is_set)
{
#ifdef __AVX2__
  return _mm_movemask_ps ((__m128) is_set);
#else
  return (is_set[0] & 1) | (is_set[1] & 2) | (is_set[2] & 4);
#endif
}

/* The shares of a triangle's three @corners, one to a lane. */
QD_FN Floats
share_out (const Wrapping *points, const int32_t *corners, Wrapping point, const QdFlowFrame *frame)
{
  const Floats a = __builtin_convertvector((Quad) (points[corners[0]] - point), Floats),
               b = __builtin_convertvector((Quad) (points[corners[1]] - point), Floats),
               c = __builtin_convertvector((Quad) (points[corners[2]] - point), Floats);
  const Floats low = SHUFFLE (a, b, 0, 4, 1, 5), high = SHUFFLE (a, b, 2, 6, 3, 7);
  const Floats x = SHUFFLE (low, c, 0, 1, 4, 4), y = SHUFFLE (low, c, 2, 3, 5, 5),
               z = SHUFFLE (high, c, 0, 1, 6, 6);
  const Floats east = x * frame->east[0] + y * frame->east[1],
               north = x * frame->north[0] + y * frame->north[1] + z * frame->north[2];
  const Floats before =
      east * SHUFFLE (north, north, 1, 2, 0, 0) - north * SHUFFLE (east, east, 1, 2, 0, 0);

  return SHUFFLE (before, before, 1, 2, 0, 0);
}

/* qd_flow_sample_mesh () for the usual pixel: one in open water, a short walk from the last. */
QD_FN int
sample_open_water (QdFlowRun *run, QdFlowPoint point, QdFlowNode *node)
{
  const int32_t *table = (const int32_t *) (run->tables + run->cells.triangles);
  const Floats *nodes = (const Floats *) run->nodes;

  for (ptrdiff_t t = run->hit.triangle, step = 0; t >= 0 && step < QD_FLOW_MAX_WALK / 2; step++)
    {
      const int32_t *corners = table + 6 * t;
      const Floats shares = share_out ((const Wrapping *) run->tables, corners,
                                       (Wrapping){ point.x, point.y, point.z }, &run->frame);
      const int beyond = find_flags (shares <= 0.0f) & 7;

      if (beyond == 0)
        {
          const Floats weights = shares * qd_flow_reciprocal (shares[0] + shares[1] + shares[2]);
          Floats sum = weights[0] * nodes[corners[0]] + weights[1] * nodes[corners[1]]
                       + weights[2] * nodes[corners[2]];
          const int is_wet =
              sum[2] >= 0.5f && !(run->cells.has_face_values && (run->marks[t] & QD_FLOW_DRY_FACE));

          sum[2] = 1.0f;
          *(Floats *) node = sum;
          run->hit.triangle = t;
          return is_wet;
        }
      t = corners[3 + __builtin_ctz (beyond)];
    }
  return 0;
}

static void
resample_cells_row (const QdFlowPlane *plane, int y)
{
  const QdFlowResampling resampling = plane->resampling;
  const QdFlowSampling sampling = plane->sampling;
  uint32_t *QD_RESTRICT cells = plane->cells + y * resampling.width;
  uint32_t *QD_RESTRICT texels = plane->texels + y * resampling.width;
  QdFlowRun run = plane->run;

  for (int first = 0; first < resampling.width; first += QD_FLOW_BLOCK)
    {
      const int n = QD_MIN (QD_FLOW_BLOCK, resampling.width - first);
      QdFlowSpots spots;
      QdFlowNode sampled[QD_FLOW_BLOCK];

      find_spots (&plane->sampling.lens, first + sampling.left, y + sampling.top, &spots);
      qd_flow_start_spots (&run, sampling.lens, &spots);
      if (run.is_even)
        sample_even_block (&run, sampled);
      else if (run.cells.columns > 0)
        for (int i = 0; i < n; i++)
          sampled[i] =
              qd_flow_sample_index (&run, qd_flow_find_index (&run, qd_flow_point_of (&spots, i)));
      else
        for (int i = 0; i < n; i++)
          {
            const QdFlowPoint point = qd_flow_point_of (&spots, i);

            if (!run.is_aimed || !point.tag || qd_flow_is_polar (point)
                || !sample_open_water (&run, point, &sampled[i]))
              sampled[i] = qd_flow_sample_mesh (&run, point);
          }

      QD_INDEPENDENT
      for (int i = 0; i < n; i++)
        qd_flow_store_pixel (resampling, sampling, first + i, y,
                             (QdFlowSpot){ .east_right = spots.ways[0][i],
                                           spots.ways[1][i],
                                           spots.ways[2][i],
                                           spots.ways[3][i] },
                             sampled[i], &cells[first + i], &texels[first + i]);
    }
}

static void
sharpen_row (const QdFlowPlane *plane, const QdFlowPass *pass, int first, int end)
{
  uint32_t *cells = plane->cells + first;
  const uint32_t *texels = plane->texels + first;
  const int stride = pass->stride, sharpness = pass->sharpness, width = end - first;

#pragma omp simd
  for (int x = 0; x < width; x++)
    cells[x] = qd_flow_sharpen_pixel (cells[x], &texels[x], stride, sharpness);
}

static void
shade_row (const QdFlowShading *settings,
           const uint32_t *palette,
           const uint32_t *texels,
           uint32_t *pixels,
           int width)
{
  const QdFlowShading shading = *settings;

  for (int first = 0; first < width; first += RUN)
    {
      const int n = QD_MIN (RUN, width - first);
      uint32_t shades[RUN];

      for (int i = 0; i < n; i++)
        shades[i] = qd_flow_find_shade (shading, texels[first + i]);
      for (int i = 0; i < n; i++)
        pixels[first + i] = (texels[first + i] & 0xFF000000u) | (palette[shades[i]] & 0xFFFFFFu);
    }
}

const QdFlowDsp QD_AT_LEVEL (qd_flow_dsp) = { resample_row, resample_globe_row, resample_cells_row,
                                              convolve_row, sharpen_row,        shade_row,
                                              find_spots };
