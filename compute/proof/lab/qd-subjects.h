/* What the Speed Lab can study: for each subject, which cases of a workload's benchmark make its
 * ladder and its sweeps, and what one unit of its work costs. */

#pragma once

#include "qd-ceilings.h"

typedef struct
{
  const char *name;
  const char *title; /* translated when shown, like the unit */
  const char *workload;
  const char *ladder;           /* a case; NULL where there is none */
  const char *sizes, *switches; /* patterns of cases, or NULL */

  const char *unit;
  double case_bytes; /* what a unit adds to its case's bytes */

  /* For one unit: operations as counted from the tuned algorithm, bytes read and written, and bytes
   * over the bus in the busier direction. */
  QdArithmetic arithmetic;
  double operations, memory_bytes, bus_bytes;
} QdSubject;

/* Ends with an empty one. */
extern const QdSubject qd_subjects[];

const QdSubject *qd_subjects_find (const char *name);
