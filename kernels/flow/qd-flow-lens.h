/* From a pixel to its place on the sphere, and from a current there to its direction in the
 * picture, in every projection. Only the way from the picture's centre is worked out in floats, so
 * a harbour is placed as well as an ocean. */

#ifndef QD_FLOW_LENS_H
#define QD_FLOW_LENS_H

#include "qd-flow-rules.h"

/* In the order of QdProjectionKind. */
enum
{
  QD_FLOW_LENS_MAP,
  QD_FLOW_LENS_MERCATOR,
  QD_FLOW_LENS_POLAR,
  QD_FLOW_LENS_GLOBE,
};

/* A vector in the view's own axes: towards its meridian, to the east of that, and to the north
 * pole. */
typedef struct
{
  float forward, right, axial;
} QdFlowOffset;

typedef struct
{
  int32_t kind;
  float centre_x, centre_y; /* pixels */
  float step_x, step_y;     /* of a pixel, in radii of the plane */
  float sine, cosine;       /* of the view's meridian */
  float minus_sine;         /* GCC 12 would fuse a difference beside a sum, even when told not to */
  QdFlowOffset centre;
  int32_t x, y, z; /* the same in fixed point, and in the Earth's axes */
} QdFlowLens;

typedef struct
{
  int32_t x, y, z; /* 2^30 to the radius */
  int32_t is_shown;
  float east_right, east_up, north_right, north_up;
} QdFlowSpot;

typedef struct
{
  float sine, cosine;
} QdFlowAngle;

/* 1 / sqrt (x) to the precision of a float. */
QD_FN float
qd_flow_fine_rsqrt (float x)
{
  const float y = qd_flow_rsqrt (x);

  return y * (1.5f - 0.5f * x * y * y);
}

/* Up to 3.2 radians: circular for a @sign of -1, and hyperbolic for 1. */
QD_FN QdFlowAngle
qd_flow_make_angle (float radians, float sign)
{
  const float t = radians * radians < 10.24f ? 0.25f * radians : 0.8f, q = sign * t * t;
  const float quarter =
      t * (1.0f + q * (0.16666667f + q * (8.3333333e-3f + q * (1.984127e-4f + q * 2.7557e-6f))));
  const float square = 1.0f + sign * quarter * quarter;
  const float middle = 2.0f * quarter * square * qd_flow_fine_rsqrt (square);
  const QdFlowAngle angle = { 2.0f * middle * (2.0f * square - 1.0f),
                              1.0f + 2.0f * sign * middle * middle };

  return angle;
}

/* The next three give the way from the centre to the point @right and @up of it in the plane, and
 * all of @spot but its place. */
QD_FN QdFlowOffset
qd_flow_leave_cylinder (QdFlowLens lens, float right, float up, QdFlowSpot *spot)
{
  const int is_map = lens.kind == QD_FLOW_LENS_MAP;
  const float cosine = lens.centre.forward, sine = lens.centre.axial;
  const float turns = (float) (int32_t) (right * 0.15915494f + (right < 0.0f ? -0.5f : 0.5f));
  const QdFlowAngle across = qd_flow_make_angle (0.5f * right - 3.1415927f * turns, -1.0f),
                    rise = qd_flow_make_angle (0.5f * up, is_map ? -1.0f : 1.0f);

  /* These are in the ratio of the sine and the cosine of half the change in latitude. */
  const float s = is_map ? rise.sine : rise.sine * cosine,
              c = is_map ? rise.cosine : rise.cosine + rise.sine * sine;
  const float norm = qd_flow_fine_rsqrt (s * s + c * c), chord = 2.0f * s * norm * norm;
  const float inward = chord * (s * cosine + c * sine), parallel = cosine - inward;
  const float per_parallel = qd_flow_rsqrt (QD_MAX (parallel * parallel, 1e-12f));
  const QdFlowOffset offset = { -inward - 2.0f * parallel * across.sine * across.sine,
                                2.0f * parallel * across.sine * across.cosine,
                                chord * (c * cosine - s * sine) };

  spot->is_shown = (parallel > 0.0f) & (up * up < (is_map ? 10.0f : 40.0f));
  spot->east_right =
      lens.step_y * qd_flow_rsqrt (lens.step_x * lens.step_x) * (is_map ? per_parallel : 1.0f);
  spot->east_up = spot->north_right = 0.0f;
  spot->north_up = 1.0f;
  return offset;
}

/* @tilt is the latitude that is looked down on. A stereographic map keeps the ground's shapes. */
QD_FN void
qd_flow_turn_spot (QdFlowLens lens, QdFlowOffset offset, QdFlowAngle tilt, QdFlowSpot *spot)
{
  const float forward = lens.centre.forward + offset.forward + 1e-12f,
              right = lens.centre.right + offset.right;
  const float square = forward * forward + right * right + 1e-30f, norm = qd_flow_rsqrt (square);
  const float inward =
      lens.kind == QD_FLOW_LENS_POLAR ? tilt.sine : lens.centre.axial + offset.axial;

  spot->east_right = forward * norm;
  spot->east_up = right * norm * tilt.sine;
  spot->north_right = -inward * right * norm;
  spot->north_up = (inward * forward * tilt.sine + square * tilt.cosine) * norm;
}

QD_FN QdFlowOffset
qd_flow_leave_pole (QdFlowLens lens, float right, float up, QdFlowSpot *spot)
{
  const QdFlowAngle pole = { lens.centre.axial < 0.0f ? -1.0f : 1.0f, 0.0f };

  /* The point (a, b) of the plane, in diameters, is at k (a, b) and a height of k - 1. */
  const float k0 = 1.0f + pole.sine * lens.centre.axial, root0 = qd_flow_fine_rsqrt (k0);
  const float a0 = lens.centre.forward * root0 * root0, b0 = lens.centre.right * root0 * root0;
  const float da = -0.5f * pole.sine * up, db = 0.5f * right, a = a0 + da, b = b0 + db;
  const float root = qd_flow_fine_rsqrt (1.0f + a * a + b * b), k = 2.0f * root * root;
  const float dk = -0.5f * k * k0 * (da * (a + a0) + db * (b + b0));
  const QdFlowOffset offset = { k * da + dk * a0, k * db + dk * b0, pole.sine * dk };

  spot->is_shown = 1;
  qd_flow_turn_spot (lens, offset, pole, spot);
  return offset;
}

QD_FN QdFlowOffset
qd_flow_leave_globe (QdFlowLens lens, float right, float up, QdFlowSpot *spot)
{
  const QdFlowAngle tilt = { lens.centre.axial, lens.centre.forward };
  const float square = right * right + up * up, rest = QD_MAX (1.0f - square, 1e-12f);
  const float root = qd_flow_fine_rsqrt (1.0f + rest * qd_flow_fine_rsqrt (rest)),
              drop = square * root * root;
  const QdFlowOffset offset = { -drop * tilt.cosine - up * tilt.sine, right,
                                up * tilt.cosine - drop * tilt.sine };

  spot->is_shown = square < 1.0f;
  qd_flow_turn_spot (lens, offset, tilt, spot);
  return offset;
}

QD_FN int32_t
qd_flow_add_radii (int32_t from, float radii)
{
  return (uint32_t) from + qd_flow_quantise (radii * 1073741824.0f, -2147483520.0f, 2147483520.0f);
}

/* The middle of the picture's top left pixel is at 0, 0. */
QD_FN QdFlowSpot
qd_flow_find_spot (QdFlowLens lens, float x, float y)
{
  const float right = (x - lens.centre_x) * lens.step_x, up = (lens.centre_y - y) * lens.step_y;
  QdFlowSpot spot;
  const QdFlowOffset offset =
      lens.kind == QD_FLOW_LENS_GLOBE   ? qd_flow_leave_globe (lens, right, up, &spot)
      : lens.kind == QD_FLOW_LENS_POLAR ? qd_flow_leave_pole (lens, right, up, &spot)
                                        : qd_flow_leave_cylinder (lens, right, up, &spot);

  spot.x =
      qd_flow_add_radii (lens.x, offset.forward * lens.cosine + offset.right * lens.minus_sine);
  spot.y = qd_flow_add_radii (lens.y, offset.forward * lens.sine + offset.right * lens.cosine);
  spot.z = qd_flow_add_radii (lens.z, offset.axial);
  return spot;
}

/* The direction of a current in the picture. */
QD_FN float
qd_flow_go_right (QdFlowSpot spot, float east, float north)
{
  return east * spot.east_right + north * spot.north_right;
}

QD_FN float
qd_flow_go_up (QdFlowSpot spot, float east, float north)
{
  return east * spot.east_up + north * spot.north_up;
}

#endif
