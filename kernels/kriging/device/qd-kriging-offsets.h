/* Places and distances in single precision.
 *
 * A float cannot tell apart two northings of 5,000 km that differ by centimetres. So a coordinate
 * is an offset from the centre of the frame, in two parts that together have a double's digits, and
 * only the step from one place to another is a float. */

#ifndef QD_KRIGING_OFFSETS_H
#define QD_KRIGING_OFFSETS_H

#include "qd-kriging-batch.h"
#include "qd-kriging-formulas.h"
#include "qd-kriging-soft.h"

/* The key of places within a few degrees of each other's antipodes, where Andoyer's correction
 * depends on the last bits of a double. */
#define QD_ANTIPODAL_KEY (9.6f * 0x1p58f)

typedef struct __attribute__ ((aligned (8)))
{
  int32_t whole;
  float part; /* from −½ to ½ */
} QdOffset;

typedef struct
{
  QdOffset x, y, z;
} QdPosition;

QD_FN QdOffset
qd_offset_of (QdSoft length, int exponent)
{
  const int shift = QD_SOFT_BIAS + 30 - exponent - qd_soft_exponent (length);
  const uint64_t size = qd_soft_significand (length) << 10 >> QD_CLAMP (shift, 0, 63);
  const uint64_t fixed = length & QD_SOFT_SIGN ? -size : size;
  const QdOffset offset = { (int32_t) ((fixed + 0x80000000u) >> 32),
                            (float) (int32_t) fixed * 0x1p-32f };

  return offset;
}

QD_FN QdPosition
qd_position_of (const QdKrigingFrame *frame, QdSoft x, QdSoft y, QdSoft z)
{
  const QdPosition position = {
    qd_offset_of (qd_soft_subtract (x, frame->centre[0]), frame->length_exponent),
    qd_offset_of (qd_soft_subtract (y, frame->centre[1]), frame->length_exponent),
    qd_offset_of (z, frame->length_exponent),
  };

  return position;
}

/* As qd_kriging_locate (). */
QD_FN QdSoftPlace
qd_locate_cell (uint32_t lonlat, QdCell cell)
{
  QdSoftPlace place = { cell.column.position, cell.row.position, 0 };

  if (lonlat)
    {
      place.x = qd_soft_multiply (cell.row.cosine, cell.column.cosine);
      place.y = qd_soft_multiply (cell.row.cosine, cell.column.sine);
      place.z = cell.row.sine;
    }
  return place;
}

/* Apart from a float's own rounding, it is right to 2⁻²³ units. */
QD_FN float
qd_offset_subtract (QdOffset a, QdOffset b)
{
  return (float) (a.whole - b.whole) + (a.part - b.part);
}

QD_FN float
qd_offset_add (QdOffset a, QdOffset b)
{
  return (float) (a.whole + b.whole) + (a.part + b.part);
}

/* @lonlat is 0 or 1. With a branch on it here, PoCL 6 aborts as it compiles the search. */
QD_FN QdKrigingPlace
qd_step_between (uint32_t lonlat, QdPosition a, QdPosition b)
{
  const QdKrigingPlace step = { qd_offset_subtract (a.x, b.x), qd_offset_subtract (a.y, b.y),
                                (float) lonlat * qd_offset_subtract (a.z, b.z) };

  return step;
}

QD_FN float
qd_step_squared (QdKrigingPlace step)
{
  return step.x * step.x + step.y * step.y + step.z * step.z;
}

/* The key of @a and @b on the globe, which are @step apart. The cosine comes from their sum,
 * because 1 − s has too few digits. */
QD_FN float
qd_single_globe_key (QdKrigingPlace step, QdPosition a, QdPosition b)
{
  const float half_squared = 0x1p-2f / (1 << QD_GLOBE_EXPONENT) / (1 << QD_GLOBE_EXPONENT);
  const QdKrigingPlace sum = { qd_offset_add (a.x, b.x), qd_offset_add (a.y, b.y),
                               qd_offset_add (a.z, b.z) };
  const float chord = qd_step_squared (step);
  const float arc = qd_globe_arc (chord * half_squared, qd_step_squared (sum) * half_squared,
                                  sum.z * sum.z * half_squared, step.z * step.z * half_squared);

  return chord * arc * arc;
}

#endif
