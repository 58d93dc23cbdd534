/* Drift with a particle in every lane. The rules are applied to a whole block in turn, in loops
 * that the compiler vectorises. A particle seldom changes its cell, so its lane keeps what it last
 * looked up, and only the lanes that have moved on are served one by one. */

#include "qd-drift-dsp.h"

#include <string.h>

#define N QD_DRIFT_BLOCK

/* A triangle's corners, then the rest of its cell as a curvilinear grid of one column has them. */
#define KEPT_POINTS 7

#define GET(Type, vectors, i) ((Type){ (vectors)[0][i], (vectors)[1][i], (vectors)[2][i] })
#define GET4(vectors, i)                                                                           \
  {                                                                                                \
    (vectors)[0][i], (vectors)[1][i], (vectors)[2][i], (vectors)[3][i]                             \
  }
#define PUT(vectors, i, v)                                                                         \
  ((vectors)[0][i] = (v).x, (vectors)[1][i] = (v).y, (vectors)[2][i] = (v).z)
#define PUT4(vectors, i, a, b, c, d)                                                               \
  ((vectors)[0][i] = (a), (vectors)[1][i] = (b), (vectors)[2][i] = (c), (vectors)[3][i] = (d))
#define EACH_LANE(i) QD_INDEPENDENT for (int (i) = 0; (i) < n; (i)++)

/* The particles that are afloat. */
typedef struct __attribute__ ((aligned (64)))
{
  uint32_t numbers[N];
  int32_t places[3][N], zones[N], triangles[N];
  float velocities[3][N], sums[3][N], moves[3][N];

  /* The last sample. */
  int32_t points[3][N], nodes[4][N], sampled_zones[N], states[N];
  float frames[4][N], x[N], y[N], weights[4][N], east[N], north[N];

  /* What was looked up, by its number plus one. */
  int32_t kept_triangles[N], kept_nodes[4][N], corners[KEPT_POINTS][3][N];
  float currents[4][4][N];

  uint8_t flags[N];
} Block;

/* Takes the lowest off a set of @lanes. */
QD_FN int
pop_lane (uint64_t *lanes)
{
  const int i = __builtin_ctzll (*lanes);

  *lanes &= *lanes - 1;
  return i;
}

QD_FN uint64_t
get_flagged (const Block *b, int n)
{
  return qd_gather_flags (b->flags) & (n < N ? (UINT64_C (1) << n) - 1 : UINT64_MAX);
}

QD_FN void
put_stencil (Block *b, int i, QdFlowStencil s)
{
  PUT4 (b->nodes, i, s.index[0], s.index[1], s.index[2], s.index[3]);
  PUT4 (b->weights, i, s.weight[0], s.weight[1], s.weight[2], s.weight[3]);
}

QD_FN void
locate_on_axes (Block *b, int n, const QdDriftSea *sea)
{
  const QdDriftAxes axes = sea->axes;

  EACH_LANE (i)
    b->x[i] = qd_drift_find_column (axes, (QdDriftFrame) GET4 (b->frames, i));
  EACH_LANE (i)
    b->y[i] = qd_drift_find_row (axes, GET (QdDriftPoint, b->points, i),
                                 (QdDriftFrame) GET4 (b->frames, i));
  for (int i = 0; i < n && axes.x.table >= 0; i++)
    b->x[i] = qd_drift_search_axis (axes.x, sea->tables, b->x[i]);
  for (int i = 0; i < n && axes.y.table >= 0; i++)
    b->y[i] = qd_drift_search_axis (axes.y, sea->tables, b->y[i]);
  EACH_LANE (i)
    {
      QdFlowStencil stencil;

      b->sampled_zones[i] = qd_drift_make_stencil (axes, b->x[i], b->y[i], &stencil);
      put_stencil (b, i, stencil);
    }
}

/* The first step of qd_flow_locate (), in the kept triangles. It flags the lanes that need more. */
QD_FN void
try_triangles (Block *b, int n, const QdDriftSea *whole, int columns)
{
  const QdDriftSea sea = { 1, .cells = { .columns = columns,
                                         .has_face_values = whole->cells.has_face_values,
                                         .handedness = whole->cells.handedness } };

  EACH_LANE (i)
    {
      const QdFlowFrame frame = qd_flow_get_frame (GET (QdFlowPoint, b->points, i));
      QdFlowHit hit = { b->triangles[i], { 2 } };
      QdFlowPoint corners[KEPT_POINTS];
      QdFlowStencil stencil = { GET4 (b->nodes, i) };

      QD_UNROLL
      for (int k = 0; k < KEPT_POINTS; k++)
        corners[k] = GET (QdFlowPoint, b->corners[k], i);
      QD_UNROLL
      for (int k = 0; k < 3; k++)
        hit.corners[k] = qd_flow_flatten (&frame, corners[k]);
      b->states[i] =
          qd_flow_share (sea.cells, &hit) & (b->kept_triangles[i] == b->triangles[i] + 1);
      qd_flow_find_weights (sea.cells, corners, &frame, &hit, stencil.weight);
      put_stencil (b, i, stencil);
      b->sampled_zones[i] = qd_drift_find_zone (&sea, hit.triangle, stencil);
    }
  EACH_LANE (i)
    b->flags[i] = b->states[i] == 0;
}

static void
locate_on_cells (Block *b, int n, const QdDriftSea *whole)
{
  const QdDriftSea sea = { 1, .cells = whole->cells, .tables = whole->tables };
  const int columns = sea.cells.columns;

  if (columns > 0)
    try_triangles (b, n, &sea, 1);
  else
    try_triangles (b, n, &sea, 0);

  for (uint64_t lanes = get_flagged (b, n); lanes != 0;)
    {
      const int i = pop_lane (&lanes);
      int32_t *triangle = &b->triangles[i];
      QdFlowStencil stencil;
      int is_kept;

      b->sampled_zones[i] = qd_drift_locate (&sea, GET (QdDriftPoint, b->points, i),
                                             (QdDriftFrame){ 0 }, triangle, &stencil);
      put_stencil (b, i, stencil);
      is_kept = b->sampled_zones[i] >= 0
                && qd_flow_get_tag (sea.cells, sea.tables, *triangle) == QD_FLOW_TRUE_CELL;
      b->kept_triangles[i] = is_kept ? *triangle + 1 : -1;
      for (int k = 0; is_kept && k < (columns > 0 ? KEPT_POINTS : 3); k++)
        PUT (b->corners[k], i,
             sea.tables[k < 3 ? qd_flow_get_corner (sea.cells, sea.tables, *triangle, k)
                              : (*triangle >> 1) + (k < 5 ? 1 : columns + k - 3)]);
    }
}

QD_FN void
fetch_currents (Block *b, int n, const QdDriftSea *sea, int32_t pair)
{
  EACH_LANE (i)
    {
      int32_t change = 0;

      QD_UNROLL
      for (int k = 0; k < 4; k++)
        {
          change |= b->kept_nodes[k][i] ^ (pair + b->nodes[k][i] + 1);
          b->kept_nodes[k][i] = pair + b->nodes[k][i] + 1;
        }
      b->flags[i] = change != 0;
    }

  for (uint64_t lanes = get_flagged (b, n); lanes != 0;)
    for (int i = pop_lane (&lanes), k = 0; k < 4; k++)
      {
        const QdDriftCurrent *at = sea->nodes[b->kept_nodes[k][i] - 1].at;

        PUT4 (b->currents[k], i, at[0].east, at[0].north, at[1].east, at[1].north);
      }
}

QD_FN void
blend (Block *b, int n, const QdDriftSea *whole, QdDriftMoment moment)
{
  const QdDriftSea sea = *whole;
  int32_t any_needs_care = 0;

  EACH_LANE (i)
    {
      QdDriftNode corners[4];
      QdDriftCurrent current;

      QD_UNROLL
      for (int k = 0; k < 4; k++)
        corners[k] = (QdDriftNode){ { { b->currents[k][0][i], b->currents[k][1][i] },
                                      { b->currents[k][2][i], b->currents[k][3][i] } } };
      current = qd_drift_blend_open (corners, (float[]) GET4 (b->weights, i), moment.blend);
      b->east[i] = current.east;
      b->north[i] = current.north;
      b->states[i] =
          isnan (current.east) | qd_drift_is_polar (&sea, GET (QdDriftPoint, b->points, i));
      any_needs_care |= b->states[i];
    }

  for (int i = 0; i < n && any_needs_care; i++)
    if (b->states[i])
      {
        const QdDriftPoint point = GET (QdDriftPoint, b->points, i);
        const int is_polar = qd_drift_is_polar (&sea, point);
        QdFlowStencil stencil = { GET4 (b->nodes, i), GET4 (b->weights, i) };
        QdDriftCurrent current;

        if (is_polar)
          qd_drift_locate (&sea, point, (QdDriftFrame){ 0 }, &(int32_t){ b->triangles[i] },
                           &stencil);
        current =
            qd_drift_blend_with_care (sea.nodes + moment.pair, stencil, is_polar, moment.blend);
        b->east[i] = current.east;
        b->north[i] = current.north;
      }
}

/* Samples at @factor times @moves from the places, and keeps the velocities where it is wet. */
static void
sample (Block *b,
        int n,
        const QdDriftSea *sea,
        QdDriftMoment moment,
        float factor,
        float (*moves)[N])
{
  EACH_LANE (i)
    {
      const QdDriftPoint point =
          qd_drift_shift (GET (QdDriftPoint, b->places, i), factor, GET (QdDriftVector, moves, i));

      PUT (b->points, i, point);
    }
  EACH_LANE (i)
    {
      const QdDriftFrame f = qd_drift_find_frame (GET (QdDriftPoint, b->points, i));

      PUT4 (b->frames, i, f.sin_longitude, f.cos_longitude, f.sin_latitude, f.cos_latitude);
    }
  if (sea->has_cells)
    locate_on_cells (b, n, sea);
  else
    locate_on_axes (b, n, sea);
  fetch_currents (b, n, sea, moment.pair);
  blend (b, n, sea, moment);

  EACH_LANE (i)
    {
      const QdDriftCurrent current = { b->east[i], b->north[i] };
      const QdDriftVector found =
                              qd_drift_find_velocity ((QdDriftFrame) GET4 (b->frames, i), current),
                          old = GET (QdDriftVector, b->velocities, i);
      const int32_t state = qd_drift_find_state (current, b->sampled_zones[i]);
      const int is_wet = !isnan (current.east) & (b->sampled_zones[i] >= 0);

      b->states[i] = state;
      b->velocities[0][i] = is_wet ? found.x : old.x;
      b->velocities[1][i] = is_wet ? found.y : old.y;
      b->velocities[2][i] = is_wet ? found.z : old.z;
    }
}

QD_FN QdParticle
get_particle (const Block *b, int i)
{
  return (QdParticle){ GET (QdDriftPoint, b->places, i), b->triangles[i] };
}

QD_FN void
put_particle (Block *b, int i, uint32_t number, QdParticle particle, QdDriftSample here)
{
  b->numbers[i] = number;
  b->triangles[i] = particle.triangle;
  b->zones[i] = here.zone;
  PUT (b->places, i, particle.place);
  PUT (b->velocities, i, here.velocity);
}

/* Hands over a particle that has stopped, and gives its lane to the @last. */
static void
retire (Block *b, int i, int last, QdParticle particle, QdParticle *to)
{
  to[b->numbers[i]] = particle;
  put_particle (
      b, i, b->numbers[last], get_particle (b, last),
      (QdDriftSample){ GET (QdDriftVector, b->velocities, last), .zone = b->zones[last] });
}

static void
find_moves (Block *b, int n, const QdDriftSea *sea, QdDriftStep step)
{
  memcpy (b->sums, b->velocities, sizeof b->sums);
  for (int stage = 1; stage <= 3; stage++)
    {
      sample (b, n, sea, QD_DRIFT_MOMENT (step, stage), QD_DRIFT_REACH (stage) * step.length,
              b->velocities);
      for (int k = 0; k < 3; k++)
        EACH_LANE (i)
          b->sums[k][i] += QD_DRIFT_WEIGHT (stage) * b->velocities[k][i];
    }

  if (step.spread > 0)
    EACH_LANE (i)
      {
        const QdDriftVector walk =
            qd_drift_draw_walk (step.key, b->numbers[i], GET (QdDriftPoint, b->places, i));

        PUT (b->moves, i, walk);
      }
  EACH_LANE (i)
    {
      const QdDriftVector move =
          qd_drift_find_move (step, GET (QdDriftPoint, b->places, i),
                              GET (QdDriftVector, b->sums, i), GET (QdDriftVector, b->moves, i));

      PUT (b->moves, i, move);
    }
}

/* Returns how many are still afloat. Nearly all moves are made in one part. */
static int
take_step (Block *b, int n, const QdDriftRun *run, QdDriftStep step)
{
  const QdDriftSea sea = run->sea;
  int32_t hints[N];

  find_moves (b, n, &sea, step);
  memcpy (hints, b->triangles, sizeof hints);
  sample (b, n, &sea, step.at[2], 1, b->moves);
  EACH_LANE (i)
    {
      const int is_made = (b->states[i] == QD_PARTICLE_AFLOAT)
                          & qd_drift_zones_adjoin (&sea, b->zones[i], b->sampled_zones[i]);

      QD_UNROLL
      for (int k = 0; k < 3; k++)
        b->places[k][i] += is_made * (b->points[k][i] - b->places[k][i]);
      b->zones[i] += is_made * (b->sampled_zones[i] - b->zones[i]);
      b->flags[i] = !is_made;
    }

  /* From the top, so that a lane is done before it moves down. */
  for (uint64_t lanes = get_flagged (b, n); lanes != 0;)
    {
      const int i = 63 - __builtin_clzll (lanes);
      QdParticle particle = { GET (QdDriftPoint, b->places, i), hints[i] };
      QdDriftSample end = { GET (QdDriftVector, b->velocities, i), b->states[i],
                            b->sampled_zones[i] };

      lanes ^= UINT64_C (1) << i;
      if (end.state == QD_PARTICLE_AFLOAT && qd_drift_zones_touch (&sea, b->zones[i], end.zone))
        particle = (QdParticle){ GET (QdDriftPoint, b->points, i), b->triangles[i] };
      else
        end =
            qd_drift_follow (&sea, step, GET (QdDriftVector, b->moves, i), b->zones[i], &particle);
      if (particle.state == QD_PARTICLE_AFLOAT)
        put_particle (b, i, b->numbers[i], particle, end);
      else
        retire (b, i, --n, particle, run->to);
    }
  return n;
}

static void
carry (const QdDriftRun *run, uint32_t first, int count)
{
  Block block = { 0 }, *b = &block;
  int n = 0;

  for (uint32_t i = first; i < first + count; i++)
    if (run->from[i].state == QD_PARTICLE_AFLOAT)
      put_particle (b, n++, i, run->from[i], (QdDriftSample){ 0 });
    else
      run->to[i] = run->from[i];

  sample (b, n, &run->sea, run->steps[0].at[0], 0, b->moves);
  memcpy (b->zones, b->sampled_zones, sizeof b->zones);
  for (int i = n - 1; i >= 0; i--)
    if (b->states[i] != QD_PARTICLE_AFLOAT)
      retire (b, i, --n,
              (QdParticle){ GET (QdDriftPoint, b->places, i), b->triangles[i], b->states[i],
                            run->steps[0].start_s },
              run->to);

  for (int step = 0; step < run->n_steps && n > 0; step++)
    n = take_step (b, n, run, run->steps[step]);
  for (int i = 0; i < n; i++)
    run->to[b->numbers[i]] = get_particle (b, i);
}

const QdDriftDsp QD_AT_LEVEL (qd_drift_dsp) = { carry };
