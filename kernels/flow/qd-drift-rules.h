/* The rules of drift, for the CPU and the devices: the classic Runge-Kutta rule on unit vectors,
 * for which neither a pole nor the date line is special. Floats are only added and multiplied, so
 * every backend gives the same bits. */

#ifndef QD_DRIFT_RULES_H
#define QD_DRIFT_RULES_H

#include "qd-drift-axes-rules.h"

/* The shore is found to this part of a step. */
#define QD_DRIFT_SHORTEST_PART 0x1p-20f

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
  int32_t triangle; /* of a mesh or a curvilinear grid; -1 until it is known */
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

/* What stays the same for all the particles of a run. */
typedef struct
{
  int32_t has_cells;
  QdDriftAxes axes;
  QdFlowCells cells;
  int32_t marks; /* where a pair's nodes end, and the marks of a mesh's triangles start */
  QD_GLOBAL const QdFlowPoint *tables;
  QD_GLOBAL const QdDriftNode *nodes;
} QdDriftSea;

typedef struct
{
  QdDriftVector velocity; /* not used where it is dry */
  int32_t state;
  int32_t zone; /* a mesh's triangle, or else the nearest node; -1 outside */
  int32_t triangle;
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
qd_drift_blend_wet (QD_GLOBAL const QdDriftNode *nodes,
                    QdFlowStencil stencil,
                    int is_polar,
                    int time)
{
  const QdDriftCurrent none = { 0.0f, 0.0f };
  QdDriftCurrent sum = none, nearest = none;
  float most = 0.0f, dry = 0.0f, root;

  QD_UNROLL
  for (int i = 0; i < 4; i++)
    {
      const QdDriftCurrent current = nodes[stencil.index[i]].at[time];
      const QdFlowNode node = { current.east, current.north, 0.0f, 0.0f },
                       turned = is_polar ? qd_flow_turn (node, stencil.turn[i]) : node;
      const QdDriftCurrent here = { turned.east, turned.north };

      nearest = stencil.weight[i] >= most ? current : nearest;
      most = QD_MAX (most, stencil.weight[i]);
      if (isnan (current.east))
        dry += stencil.weight[i];
      else
        sum = qd_drift_add_current (sum, stencil.weight[i], here);
    }
  if (isnan (nearest.east))
    return nearest;
  root = qd_flow_fine_rsqrt (1.0f - dry);
  return dry == 0.0f ? sum : qd_drift_add_current (none, root * root, sum);
}

/* Near land or a pole. Where only one of the two fields has water, the nearer in time counts alone.
 */
QD_FN QdDriftCurrent
qd_drift_blend_with_care (QD_GLOBAL const QdDriftNode *nodes,
                          QdFlowStencil stencil,
                          int is_polar,
                          float blend)
{
  const QdDriftNode node = { { qd_drift_blend_wet (nodes, stencil, is_polar, 0),
                               qd_drift_blend_wet (nodes, stencil, is_polar, 1) } };
  const QdDriftCurrent current = qd_drift_blend_times (node, blend);

  return !isnan (current.east) ? current : blend < 0.5f ? node.at[0] : node.at[1];
}

QD_FN QdDriftVector
qd_drift_find_velocity (QdDriftFrame frame, QdDriftCurrent current)
{
  const float inward = current.north * frame.sin_latitude;
  const QdDriftVector velocity = {
    -current.east * frame.sin_longitude - inward * frame.cos_longitude,
    current.east * frame.cos_longitude - inward * frame.sin_longitude,
    current.north * frame.cos_latitude
  };

  return velocity;
}

QD_FN int32_t
qd_drift_find_state (QdDriftCurrent current, int32_t zone)
{
  const int32_t state = (int32_t) (isnan (current.east) ? current.north : 0.0f);

  return zone < 0 ? QD_PARTICLE_OUTSIDE : state;
}

QD_FN int
qd_drift_is_mesh (const QdDriftSea *sea)
{
  return sea->has_cells && sea->cells.columns == 0;
}

QD_FN int32_t
qd_drift_find_zone (const QdDriftSea *sea, int32_t triangle, QdFlowStencil stencil)
{
  const float *weight = stencil.weight;
  const int32_t below = weight[1] > weight[0] ? stencil.index[1] : stencil.index[0],
                above = weight[3] > weight[2] ? stencil.index[3] : stencil.index[2];

  return qd_drift_is_mesh (sea) ? triangle : weight[2] + weight[3] > 0.5f ? above : below;
}

/* Returns the zone. Outside the grid the stencil can be used, but means nothing. */
QD_FN int32_t
qd_drift_locate (const QdDriftSea *sea,
                 QdDriftPoint point,
                 QdDriftFrame frame,
                 int32_t *triangle,
                 QdFlowStencil *stencil)
{
  const QdFlowStencil none = { { 0 } };
  const QdFlowPoint at = { point.x, point.y, point.z, 0 };
  const QdDriftAxes axes = sea->axes;

  if (!sea->has_cells)
    {
      const float x = qd_drift_find_column (axes, frame),
                  y = qd_drift_find_row (axes, point, frame);

      return qd_drift_make_stencil (
          axes, axes.x.table < 0 ? x : qd_drift_search_axis (axes.x, sea->tables, x),
          axes.y.table < 0 ? y : qd_drift_search_axis (axes.y, sea->tables, y), stencil);
    }
  *stencil = none;
  return qd_flow_locate (sea->cells, sea->tables, at, triangle, stencil)
             ? qd_drift_find_zone (sea, *triangle, *stencil)
             : -1;
}

/* Whether the nodes' east and north must be turned to the point's. */
QD_FN int
qd_drift_is_polar (const QdDriftSea *sea, QdDriftPoint point)
{
  const QdFlowPoint at = { 0, 0, point.z, 0 };

  return sea->has_cells & qd_flow_is_polar (at);
}

QD_FN QdDriftSample
qd_drift_sample (const QdDriftSea *sea, QdDriftMoment moment, QdDriftPoint point, int32_t triangle)
{
  QD_GLOBAL const QdDriftNode *nodes = sea->nodes + moment.pair;
  const QdDriftFrame frame = qd_drift_find_frame (point);
  QdFlowStencil stencil;
  const int32_t zone = qd_drift_locate (sea, point, frame, &triangle, &stencil);
  const QdDriftNode corners[4] = { nodes[stencil.index[0]], nodes[stencil.index[1]],
                                   nodes[stencil.index[2]], nodes[stencil.index[3]] };
  const QdDriftCurrent open = qd_drift_blend_open (corners, stencil.weight, moment.blend);
  const int is_polar = qd_drift_is_polar (sea, point);
  const QdDriftCurrent current =
      isnan (open.east) || is_polar
          ? qd_drift_blend_with_care (nodes, stencil, is_polar, moment.blend)
          : open;
  const QdDriftSample sample = { qd_drift_find_velocity (frame, current),
                                 qd_drift_find_state (current, zone), zone, triangle };

  return sample;
}

/* Whether zones are one, or neighbours in a row or a column. A line between two such passes through
 * no third. */
QD_FN int
qd_drift_zones_adjoin (const QdDriftSea *sea, int32_t a, int32_t b)
{
  const int32_t row = sea->has_cells ? sea->cells.columns : sea->axes.x.nodes, column = row > 0;

  return (a == b) | (a + column == b) | (b + column == a) | (a + row == b) | (b + row == a);
}

/* The same, and on a mesh whether they share a side. */
QD_FN int
qd_drift_zones_touch (const QdDriftSea *sea, int32_t a, int32_t b)
{
  for (int k = 0; k < 3 && qd_drift_is_mesh (sea); k++)
    if (qd_flow_get_across (sea->cells, sea->tables, a, k) == b)
      return 1;
  return qd_drift_zones_adjoin (sea, a, b);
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
  const QdDriftVector up = { (float) place.x * (1.0f / QD_FLOW_RADIUS),
                             (float) place.y * (1.0f / QD_FLOW_RADIUS),
                             (float) place.z * (1.0f / QD_FLOW_RADIUS) };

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
  const float rise =
      qd_drift_dot (rough, up) + qd_drift_dot (rough, rough) * (0.5f / QD_FLOW_RADIUS);
  const QdDriftVector move = qd_drift_add (rough, -rise, up);
  const QdDriftVector sense = { move.x < 0.0f ? -1.0f : 1.0f, move.y < 0.0f ? -1.0f : 1.0f,
                                move.z < 0.0f ? -1.0f : 1.0f };

  return qd_drift_add (move, step.dither, sense);
}

/* The state of a particle that gets to a dry @sample. A mesh ends at a coast unless it is open. */
QD_FN int32_t
qd_drift_find_end (const QdDriftSea *sea, QdDriftMoment moment, QdDriftSample sample)
{
  QD_GLOBAL const uint8_t *marks =
      (QD_GLOBAL const uint8_t *) (sea->nodes + moment.pair + sea->marks);

  return qd_drift_is_mesh (sea) && sample.zone < 0 && !(marks[sample.triangle] & QD_FLOW_OPEN)
             ? QD_PARTICLE_BEACHED
             : sample.state;
}

/* Makes a @move from @zone in parts that each go no further than the next zone, so that no land is
 * jumped. Returns the sample at its end, unless the particle has stopped on the way. */
QD_FN QdDriftSample
qd_drift_follow (const QdDriftSea *sea,
                 QdDriftStep step,
                 QdDriftVector move,
                 int32_t zone,
                 QdParticle *particle)
{
  const QdDriftPoint start = particle->place;
  float done = 0.0f, part = 1.0f, dry = 2.0f;

  for (;;)
    {
      const float next = QD_MIN (done + part, 1.0f);
      const QdDriftPoint point = qd_drift_shift (start, next, move);
      const QdDriftSample sample = qd_drift_sample (sea, step.at[2], point, particle->triangle);
      const int is_wet = sample.state == QD_PARTICLE_AFLOAT;

      if (is_wet
          && (part <= QD_DRIFT_SHORTEST_PART || qd_drift_zones_touch (sea, zone, sample.zone)))
        {
          particle->place = point;
          particle->triangle = sample.triangle;
          if (next == 1.0f)
            return sample;
          zone = sample.zone;
          done = next;
          part *= 2.0f;
        }
      else if (part > QD_DRIFT_SHORTEST_PART)
        {
          dry = is_wet ? dry : next;
          part *= 0.5f;
        }
      else
        {
          particle->state = qd_drift_find_end (sea, step.at[2], sample);
          particle->stopped_s = step.start_s + done * step.duration_s;
          return sample;
        }

      while (done + part >= dry && part > QD_DRIFT_SHORTEST_PART)
        part *= 0.5f;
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
  QdDriftSample here;

  if (particle.state != QD_PARTICLE_AFLOAT)
    return particle;

  here = qd_drift_sample (sea, steps[0].at[0], particle.place, particle.triangle);
  particle.triangle = here.triangle;
  particle.state = here.state;
  particle.stopped_s = here.state != QD_PARTICLE_AFLOAT ? steps[0].start_s : 0.0f;
  for (int32_t i = 0; i < n_steps && particle.state == QD_PARTICLE_AFLOAT; i++)
    {
      const QdDriftStep step = steps[i];
      QdDriftVector velocity = here.velocity, sum = velocity, walk = { 0.0f, 0.0f, 0.0f };

      for (int stage = 1; stage <= 3; stage++)
        {
          const QdDriftSample sample = qd_drift_sample (
              sea, QD_DRIFT_MOMENT (step, stage),
              qd_drift_shift (particle.place, QD_DRIFT_REACH (stage) * step.length, velocity),
              particle.triangle);

          particle.triangle = sample.triangle;
          velocity = sample.state == QD_PARTICLE_AFLOAT ? sample.velocity : velocity;
          sum = qd_drift_add (sum, QD_DRIFT_WEIGHT (stage), velocity);
        }
      if (step.spread > 0.0f)
        walk = qd_drift_draw_walk (step.key, number, particle.place);
      here = qd_drift_follow (sea, step, qd_drift_find_move (step, particle.place, sum, walk),
                              here.zone, &particle);
    }
  return particle;
}

#endif
