/* The device programs of kriging, and the numbers of their buffers on a device's queue. */

#pragma once

#include "qd-job.h"

enum
{
  QD_SLOT_PAIR_SAMPLES,
  QD_SLOT_PAIR_SUMS,
  QD_SLOT_SAMPLES,
  QD_SLOT_NODES,
  QD_SLOT_POINTS,
  QD_SLOT_LINES,
  QD_SLOT_BLOCKS,
  QD_SLOT_EXTRAS,
  QD_SLOT_TABLES,
  QD_SLOT_PANELS,
  QD_SLOT_SQUARES,
  QD_SLOT_TALLY,
  QD_SLOT_SETS,
  QD_SLOT_CELL_SYSTEMS,
  QD_SLOT_SYSTEMS,
  QD_SLOT_RESULTS,

  /* These are never needed together with the ones whose slots they take. */
  QD_SLOT_LAST_PANEL = QD_SLOT_EXTRAS,
  QD_SLOT_SINGLE_NODES = QD_SLOT_PANELS,
  QD_SLOT_SINGLE_POINTS = QD_SLOT_SQUARES,
  QD_SLOT_PATCHES = QD_SLOT_PANELS,
  QD_SLOT_REACHES = QD_SLOT_SQUARES,
  QD_SLOT_NEIGHBOURS = QD_SLOT_SQUARES,
  QD_SLOT_FIRST_DRIFT = QD_SLOT_PAIR_SUMS,
  QD_SLOT_SECOND_DRIFT = QD_SLOT_PAIR_SAMPLES,
  QD_SLOT_DOUBTS = QD_SLOT_PAIR_SUMS,
};

extern const QdProgram qd_kriging_program, qd_kriging_global_program, qd_kriging_patch_program,
    qd_kriging_single_program, qd_simulation_program;
