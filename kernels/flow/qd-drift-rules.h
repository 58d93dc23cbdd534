/* The rules of drift, for the CPU and the devices: the classic Runge-Kutta rule on unit vectors,
 * for which neither a pole nor the date line is special. Floats are only added and multiplied, so
 * every backend gives the same bits. */

#ifndef QD_DRIFT_RULES_H
#define QD_DRIFT_RULES_H

#include "qd-drift-axes-rules.h"

/* The shore is found to this part of a step. */
#define QD_DRIFT_SHORTEST_PART (1.0f / 16384.0f)

typedef enum
{
  QD_PARTICLE_AFLOAT,
  QD_PARTICLE_BEACHED,
  QD_PARTICLE_OUTSIDE, /* it left the grid */
  QD_PARTICLE_IN_GAP,  /* it met water without a current */
  QD_N_PARTICLE_STATES,
} QdParticleState;

typedef struct
{
  QdDriftPoint place;
  int32_t cell; /* -1 until it is known */
  int32_t state;
  float stopped_s;
} QdParticle;

/* In m/s. Where it is dry, east is NaN and north is the state of a particle that gets there. */
typedef struct
{
  float east, north;
} QdDriftCurrent;

/* A node in a pair of consecutive fields. */
typedef struct __attribute__ ((aligned (16)))
{
  QdDriftCurrent at[2];
} QdDriftNode;

typedef struct
{
  int32_t pair; /* where its nodes start */
  float blend;
} QdDriftMoment;

typedef struct
{
  QdDriftMoment at[3]; /* its start, its middle and its end */
  float start_s, duration_s;
  float length; /* how far 1 m/s goes, in the units of a place; negative backwards */
  float spread; /* the standard deviation of the random walk, likewise */
  uint32_t key; /* of that walk */
  float dither; /* from 0 to 1: rounding with it loses nothing of slow currents over many steps */
} QdDriftStep;

typedef struct
{
  QdDriftAxes axes;
} QdDriftGrid;

/* What stays the same for all the particles of a run. */
typedef struct
{
  QdDriftGrid grid;
  QD_GLOBAL const void *tables;
  QD_GLOBAL const QdDriftNode *nodes;
} QdDriftSea;

typedef struct
{
  QdDriftVector velocity; /* not used where it is dry */
  int32_t cell, state;
} QdDriftSample;

/* @a + @factor @b */
QD_FN QdDriftVector
qd_drift_add (QdDriftVector a, float factor, QdDriftVector b)
{
  const QdDriftVector sum = { a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z };

  return sum;
}

QD_FN float
qd_drift_dot (QdDriftVector a, QdDriftVector b)
{
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

QD_FN QdDriftPoint
qd_drift_shift (QdDriftPoint point, float factor, QdDriftVector move)
{
  const QdDriftPoint shifted = { point.x + (int32_t) (factor * move.x),
                                 point.y + (int32_t) (factor * move.y),
                                 point.z + (int32_t) (factor * move.z) };

  return shifted;
}

QD_FN QdDriftCurrent
qd_drift_blend_times (QdDriftNode node, float blend)
{
  const QdDriftCurrent current = { (1.0f - blend) * node.at[0].east + blend * node.at[1].east,
                                   (1.0f - blend) * node.at[0].north + blend * node.at[1].north };

  return current;
}

QD_FN QdDriftCurrent
qd_drift_add_current (QdDriftCurrent sum, float weight, QdDriftCurrent current)
{
  sum.east += weight * current.east;
  sum.north += weight * current.north;
  return sum;
}

/* NaN if a corner is dry. */
QD_FN QdDriftCurrent
qd_drift_blend_open (const QdDriftNode corners[4], const float weights[4], float blend)
{
  QdDriftNode sum = { { { 0.0f, 0.0f }, { 0.0f, 0.0f } } };

  QD_UNROLL
  for (int i = 0; i < 4; i++)
    {
      sum.at[0] = qd_drift_add_current (sum.at[0], weights[i], corners[i].at[0]);
      sum.at[1] = qd_drift_add_current (sum.at[1], weights[i], corners[i].at[1]);
    }
  return qd_drift_blend_times (sum, blend);
}

/* As a probe does it: between the wet corners, and dry where the nearest is. */
QD_FN QdDriftCurrent
qd_drift_blend_wet (QD_GLOBAL const QdDriftNode *nodes, QdDriftStencil stencil, int time)
{
  const QdDriftCurrent none = { 0.0f, 0.0f };
  QdDriftCurrent sum = none, nearest = none;
  float most = 0.0f, dry = 0.0f, root;

  QD_UNROLL
  for (int i = 0; i < 4; i++)
    {
      const QdDriftCurrent current = nodes[stencil.node[i]].at[time];

      nearest = stencil.weight[i] >= most ? current : nearest;
      most = QD_MAX (most, stencil.weight[i]);
      if (isnan (current.east))
        dry += stencil.weight[i];
      else
        sum = qd_drift_add_current (sum, stencil.weight[i], current);
    }
  if (isnan (nearest.east))
    return nearest;
  root = qd_flow_fine_rsqrt (1.0f - dry);
  return dry == 0.0f ? sum : qd_drift_add_current (none, root * root, sum);
}

/* Where only one of the two fields has water, the nearer in time counts alone. */
QD_FN QdDriftCurrent
qd_drift_blend_near_land (QD_GLOBAL const QdDriftNode *nodes, QdDriftStencil stencil, float blend)
{
  const QdDriftNode node = { { qd_drift_blend_wet (nodes, stencil, 0),
                               qd_drift_blend_wet (nodes, stencil, 1) } };
  const QdDriftCurrent current = qd_drift_blend_times (node, blend);

  return !isnan (current.east) ? current : blend < 0.5f ? node.at[0] : node.at[1];
}

QD_FN QdDriftSample
qd_drift_make_sample (QdDriftFrame frame, QdDriftCurrent current, int32_t cell)
{
  const float inward = current.north * frame.sin_latitude;
  const int32_t state = (int32_t) (isnan (current.east) ? current.north : 0.0f);
  const QdDriftSample sample = {
    { -current.east * frame.sin_longitude - inward * frame.cos_longitude,
      current.east * frame.cos_longitude - inward * frame.sin_longitude,
      current.north * frame.cos_latitude },
    cell,
    cell < 0 ? QD_PARTICLE_OUTSIDE : state
  };

  return sample;
}

QD_FN QdDriftSample
qd_drift_sample (const QdDriftSea *sea, QdDriftMoment moment, QdDriftPoint point, int32_t hint)
{
  QD_GLOBAL const QdDriftNode *nodes = sea->nodes + moment.pair;
  const QdDriftFrame frame = qd_drift_find_frame (point);
  QdDriftStencil stencil;
  const int32_t cell = qd_drift_locate_on_axes (
      sea->grid.axes, (QD_GLOBAL const QdDriftCell *) sea->tables, point, frame, &stencil);
  const QdDriftNode corners[4] = { nodes[stencil.node[0]], nodes[stencil.node[1]],
                                   nodes[stencil.node[2]], nodes[stencil.node[3]] };
  QdDriftCurrent current = qd_drift_blend_open (corners, stencil.weight, moment.blend);

  if (isnan (current.east))
    current = qd_drift_blend_near_land (nodes, stencil, moment.blend);
  return qd_drift_make_sample (frame, current, cell);
}

/* Whether a straight line from one cell to the other passes through no third. */
QD_FN int
qd_drift_cells_adjoin (const QdDriftSea *sea, int32_t a, int32_t b)
{
  const int32_t apart = QD_MAX (a - b, b - a);

  return (apart <= 1) | (apart == sea->grid.axes.x.nodes);
}

/* Four random bytes add up to nearly a normal number. Its variance is 1. */
QD_FN float
qd_drift_draw_normal (uint32_t counter)
{
  const uint32_t bits = qd_flow_hash (counter), pairs = (bits & 0xFF00FF) + (bits >> 8 & 0xFF00FF);

  return (float) ((int32_t) ((pairs & 0xFFFF) + (pairs >> 16)) - 510) * 0.00676587f;
}

QD_FN QdDriftVector
qd_drift_get_upward (QdDriftPoint place)
{
  const QdDriftVector up = { (float) place.x * (1.0f / QD_DRIFT_ONE),
                             (float) place.y * (1.0f / QD_DRIFT_ONE),
                             (float) place.z * (1.0f / QD_DRIFT_ONE) };

  return up;
}

/* A step of the random walk of particle @number, along the ground. */
QD_FN QdDriftVector
qd_drift_draw_walk (uint32_t key, uint32_t number, QdDriftPoint place)
{
  const uint32_t counter = qd_flow_hash (qd_flow_hash (number) + key);
  const QdDriftVector up = qd_drift_get_upward (place);
  const QdDriftVector walk = { qd_drift_draw_normal (counter + 0x9E3779B9u),
                               qd_drift_draw_normal (counter + 0x3C6EF372u),
                               qd_drift_draw_normal (counter + 0xDAA66D2Bu) };

  return qd_drift_add (walk, -qd_drift_dot (walk, up), up);
}

/* The whole move, from the weighted @sum of the four stages. It ends on the sphere. */
QD_FN QdDriftVector
qd_drift_find_move (QdDriftStep step, QdDriftPoint place, QdDriftVector sum, QdDriftVector walk)
{
  const QdDriftVector up = qd_drift_get_upward (place);
  const QdDriftVector random = { step.spread * walk.x, step.spread * walk.y, step.spread * walk.z };
  const QdDriftVector rough = qd_drift_add (random, step.length * (1.0f / 6.0f), sum);
  const float rise = qd_drift_dot (rough, up) + qd_drift_dot (rough, rough) * (0.5f / QD_DRIFT_ONE);
  const QdDriftVector move = qd_drift_add (rough, -rise, up);
  const QdDriftVector sense = { move.x < 0.0f ? -1.0f : 1.0f, move.y < 0.0f ? -1.0f : 1.0f,
                                move.z < 0.0f ? -1.0f : 1.0f };

  return qd_drift_add (move, step.dither, sense);
}

/* Makes a @move in parts that each stay in a cell or go on to the next, so that no land is jumped.
 * Returns the velocity at its end, unless the particle has stopped on the way. */
QD_FN QdDriftVector
qd_drift_follow (const QdDriftSea *sea, QdDriftStep step, QdDriftVector move, QdParticle *particle)
{
  const QdDriftPoint start = particle->place;
  float done = 0.0f, part = 1.0f;

  for (;;)
    {
      const float next = QD_MIN (done + part, 1.0f);
      const QdDriftPoint point = qd_drift_shift (start, next, move);
      const QdDriftSample sample = qd_drift_sample (sea, step.at[2], point, particle->cell);

      if (part > QD_DRIFT_SHORTEST_PART
          && (sample.state != QD_PARTICLE_AFLOAT
              || !qd_drift_cells_adjoin (sea, particle->cell, sample.cell)))
        {
          part *= 0.5f;
          continue;
        }

      particle->state = sample.state;
      if (sample.state != QD_PARTICLE_AFLOAT)
        {
          particle->stopped_s = step.start_s + done * step.duration_s;
          return sample.velocity;
        }
      particle->place = point;
      particle->cell = sample.cell;
      if (next == 1.0f)
        return sample.velocity;
      done = next;
      part *= 2.0f;
    }
}

/* Stages 1 to 3 look this part of a step ahead, and have this weight. */
#define QD_DRIFT_REACH(stage) ((stage) < 3 ? 0.5f : 1.0f)
#define QD_DRIFT_WEIGHT(stage) ((stage) < 3 ? 2.0f : 1.0f)
#define QD_DRIFT_MOMENT(step, stage) ((stage) < 3 ? (step).at[1] : (step).at[2])

/* A stage that falls on dry ground keeps the velocity of the one before. */
QD_FN QdParticle
qd_drift_carry (const QdDriftSea *sea,
                QD_GLOBAL const QdDriftStep *steps,
                int32_t n_steps,
                uint32_t number,
                QdParticle particle)
{
  QdDriftSample sample;
  QdDriftVector velocity;

  if (particle.state != QD_PARTICLE_AFLOAT)
    return particle;

  sample = qd_drift_sample (sea, steps[0].at[0], particle.place, particle.cell);
  velocity = sample.velocity;
  particle.cell = sample.cell;
  particle.state = sample.state;
  particle.stopped_s = sample.state != QD_PARTICLE_AFLOAT ? steps[0].start_s : 0.0f;
  for (int32_t i = 0; i < n_steps && particle.state == QD_PARTICLE_AFLOAT; i++)
    {
      const QdDriftStep step = steps[i];
      QdDriftVector sum = velocity, walk = { 0.0f, 0.0f, 0.0f };

      for (int stage = 1; stage <= 3; stage++)
        {
          sample = qd_drift_sample (
              sea, QD_DRIFT_MOMENT (step, stage),
              qd_drift_shift (particle.place, QD_DRIFT_REACH (stage) * step.length, velocity),
              particle.cell);
          velocity = sample.state == QD_PARTICLE_AFLOAT ? sample.velocity : velocity;
          sum = qd_drift_add (sum, QD_DRIFT_WEIGHT (stage), velocity);
        }
      if (step.spread > 0.0f)
        walk = qd_drift_draw_walk (step.key, number, particle.place);
      velocity = qd_drift_follow (sea, step, qd_drift_find_move (step, particle.place, sum, walk),
                                  &particle);
    }
  return particle;
}

#endif
