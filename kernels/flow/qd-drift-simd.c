/* Drift with a particle in every lane. The rules are applied to a whole block in turn, so that all
 * but the look-ups are loops that the compiler vectorises. */

#include "qd-drift-dsp.h"

#define N QD_DRIFT_BLOCK

#define GET(Type, vectors, i) ((Type){ (vectors)[0][i], (vectors)[1][i], (vectors)[2][i] })
#define PUT(vectors, i, v)                                                                         \
  ((vectors)[0][i] = (v).x, (vectors)[1][i] = (v).y, (vectors)[2][i] = (v).z)
#define EACH_LANE(i) QD_INDEPENDENT for (int i = 0; i < n; i++)

/* The particles that are afloat. */
typedef struct __attribute__ ((aligned (64)))
{
  uint32_t numbers[N];
  int32_t places[3][N], cells[N];
  float velocities[3][N], sums[3][N], moves[3][N];

  /* The last sample. */
  float frames[4][N], x[N], y[N], weights[4][N], east[N], north[N];
  int32_t nodes[4][N], sampled_cells[N], states[N];

  /* A lane's nodes seldom change, so it keeps them. Their numbers count from 1. */
  int32_t kept[4][N];
  float corners[4][4][N];
} Block;

QD_FN QdDriftFrame
get_frame (const Block *b, int i)
{
  return (QdDriftFrame){ b->frames[0][i], b->frames[1][i], b->frames[2][i], b->frames[3][i] };
}

QD_FN QdDriftStencil
get_stencil (const Block *b, int i)
{
  return (
      QdDriftStencil){ { b->nodes[0][i], b->nodes[1][i], b->nodes[2][i], b->nodes[3][i] },
                       { b->weights[0][i], b->weights[1][i], b->weights[2][i], b->weights[3][i] } };
}

QD_FN void
put_stencil (Block *b, int i, QdDriftStencil stencil)
{
  QD_UNROLL
  for (int k = 0; k < 4; k++)
    {
      b->nodes[k][i] = stencil.node[k];
      b->weights[k][i] = stencil.weight[k];
    }
}

QD_FN void
locate_on_axes (Block *b, int n, const QdDriftSea *sea, float factor, float (*moves)[N])
{
  const QdDriftAxes axes = sea->grid.axes;

  EACH_LANE (i)
    {
      const QdDriftPoint point =
          qd_drift_shift (GET (QdDriftPoint, b->places, i), factor, GET (QdDriftVector, moves, i));
      const QdDriftFrame frame = get_frame (b, i);

      b->x[i] = qd_drift_scale_angle (
          axes.x, qd_drift_find_angle (frame.sin_longitude, frame.cos_longitude));
      b->y[i] = qd_drift_scale_angle (axes.y, qd_drift_find_latitude (axes, point, frame));
    }
  for (int i = 0; i < n && axes.x.table >= 0; i++)
    b->x[i] = qd_drift_search_axis (axes.x, sea->tables, b->x[i]);
  for (int i = 0; i < n && axes.y.table >= 0; i++)
    b->y[i] = qd_drift_search_axis (axes.y, sea->tables, b->y[i]);
  EACH_LANE (i)
    {
      QdDriftStencil stencil;

      b->sampled_cells[i] = qd_drift_make_stencil (axes, b->x[i], b->y[i], &stencil);
      put_stencil (b, i, stencil);
    }
}

QD_FN void
fetch_corners (Block *b, int n, const QdDriftSea *sea, int32_t pair)
{
  uint8_t has_changed[N] = { 0 };

  EACH_LANE (i)
    {
      int32_t change = 0;

      QD_UNROLL
      for (int k = 0; k < 4; k++)
        {
          change |= b->kept[k][i] ^ (pair + b->nodes[k][i] + 1);
          b->kept[k][i] = pair + b->nodes[k][i] + 1;
        }
      has_changed[i] = change != 0;
    }

  for (uint64_t lanes = qd_gather_flags (has_changed); lanes != 0; lanes &= lanes - 1)
    QD_UNROLL
  for (int k = 0; k < 4; k++)
    {
      const int i = __builtin_ctzll (lanes);
      const QdDriftNode *node = &sea->nodes[b->kept[k][i] - 1];

      b->corners[k][0][i] = node->at[0].east;
      b->corners[k][1][i] = node->at[0].north;
      b->corners[k][2][i] = node->at[1].east;
      b->corners[k][3][i] = node->at[1].north;
    }
}

QD_FN QdDriftNode
get_corner (const Block *b, int k, int i)
{
  return (QdDriftNode){ { { b->corners[k][0][i], b->corners[k][1][i] },
                          { b->corners[k][2][i], b->corners[k][3][i] } } };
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
  const QdDriftNode *nodes = sea->nodes + moment.pair;
  int is_near_land = 0;

  EACH_LANE (i)
    {
      const QdDriftFrame frame = qd_drift_find_frame (
          qd_drift_shift (GET (QdDriftPoint, b->places, i), factor, GET (QdDriftVector, moves, i)));

      b->frames[0][i] = frame.sin_longitude;
      b->frames[1][i] = frame.cos_longitude;
      b->frames[2][i] = frame.sin_latitude;
      b->frames[3][i] = frame.cos_latitude;
    }
  locate_on_axes (b, n, sea, factor, moves);

  fetch_corners (b, n, sea, moment.pair);
  EACH_LANE (i)
    {
      const QdDriftNode corners[] = { get_corner (b, 0, i), get_corner (b, 1, i),
                                      get_corner (b, 2, i), get_corner (b, 3, i) };
      const QdDriftStencil stencil = get_stencil (b, i);
      const QdDriftCurrent current = qd_drift_blend_open (corners, stencil.weight, moment.blend);

      b->east[i] = current.east;
      b->north[i] = current.north;
      is_near_land |= isnan (current.east);
    }
  for (int i = 0; i < n && is_near_land; i++)
    if (isnan (b->east[i]))
      {
        const QdDriftCurrent current =
            qd_drift_blend_near_land (nodes, get_stencil (b, i), moment.blend);

        b->east[i] = current.east;
        b->north[i] = current.north;
      }

  EACH_LANE (i)
    {
      const QdDriftSample found = qd_drift_make_sample (
          get_frame (b, i), (QdDriftCurrent){ b->east[i], b->north[i] }, b->sampled_cells[i]);
      const QdDriftVector old = GET (QdDriftVector, b->velocities, i);
      const int is_wet = found.state == QD_PARTICLE_AFLOAT;

      b->states[i] = found.state;
      b->velocities[0][i] = is_wet ? found.velocity.x : old.x;
      b->velocities[1][i] = is_wet ? found.velocity.y : old.y;
      b->velocities[2][i] = is_wet ? found.velocity.z : old.z;
    }
}

QD_FN QdParticle
get_particle (const Block *b, int i)
{
  return (QdParticle){ GET (QdDriftPoint, b->places, i), b->cells[i] };
}

QD_FN void
put_particle (Block *b, int i, uint32_t number, QdParticle particle, QdDriftVector velocity)
{
  b->numbers[i] = number;
  b->cells[i] = particle.cell;
  PUT (b->places, i, particle.place);
  PUT (b->velocities, i, velocity);
}

/* Hands over a particle that has stopped, and gives its lane to the last of @n. */
static void
retire (Block *b, int i, int n, QdParticle particle, QdParticle *to)
{
  to[b->numbers[i]] = particle;
  put_particle (b, i, b->numbers[n - 1], get_particle (b, n - 1),
                GET (QdDriftVector, b->velocities, n - 1));
}

static void
find_moves (Block *b, int n, const QdDriftSea *sea, QdDriftStep step)
{
  __builtin_memcpy (b->sums, b->velocities, sizeof b->sums);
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
  int any_needs_care = 0;

  find_moves (b, n, &sea, step);
  sample (b, n, &sea, step.at[2], 1, b->moves);
  EACH_LANE (i)
    {
      const int needs_care = (b->states[i] != QD_PARTICLE_AFLOAT)
                             | !qd_drift_cells_adjoin (&sea, b->cells[i], b->sampled_cells[i]);
      const QdDriftPoint place = qd_drift_shift (
          GET (QdDriftPoint, b->places, i), needs_care ? 0 : 1, GET (QdDriftVector, b->moves, i));

      PUT (b->places, i, place);
      b->cells[i] = needs_care ? b->cells[i] : b->sampled_cells[i];
      any_needs_care |= b->states[i] = needs_care;
    }

  for (int i = n - 1; i >= 0 && any_needs_care; i--)
    if (b->states[i])
      {
        QdParticle particle = get_particle (b, i);
        const QdDriftVector velocity =
            qd_drift_follow (&sea, step, GET (QdDriftVector, b->moves, i), &particle);

        if (particle.state == QD_PARTICLE_AFLOAT)
          put_particle (b, i, b->numbers[i], particle, velocity);
        else
          retire (b, i, n--, particle, run->to);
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
      put_particle (b, n++, i, run->from[i], (QdDriftVector){ 0 });
    else
      run->to[i] = run->from[i];

  sample (b, n, &run->sea, run->steps[0].at[0], 0, b->moves);
  __builtin_memcpy (b->cells, b->sampled_cells, sizeof b->cells);
  for (int i = n - 1; i >= 0; i--)
    if (b->states[i] != QD_PARTICLE_AFLOAT)
      retire (b, i, n--,
              (QdParticle){ GET (QdDriftPoint, b->places, i), b->cells[i], b->states[i],
                            run->steps[0].start_s },
              run->to);

  for (int step = 0; step < run->n_steps && n > 0; step++)
    n = take_step (b, n, run, run->steps[step]);
  for (int i = 0; i < n; i++)
    run->to[b->numbers[i]] = get_particle (b, i);
}

const QdDriftDsp QD_AT_LEVEL (qd_drift_dsp) = { carry };
