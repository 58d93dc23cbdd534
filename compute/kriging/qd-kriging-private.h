#pragma once

#include "qd-kriging.h"

/* The variogram's part of a job that needs one. */
#define QD_VARIOGRAM_PROGRESS 0.3

/* The buffers on a device. */
enum
{
  QD_SLOT_PAIR_SAMPLES,
  QD_SLOT_PAIR_SUMS,
  QD_SLOT_SAMPLES,
  QD_SLOT_NODES,
  QD_SLOT_POINTS,
  QD_SLOT_LINES,
  QD_SLOT_COUNTER,
  QD_SLOT_SETS,
  QD_SLOT_CELL_SYSTEMS,
  QD_SLOT_SYSTEMS,
  QD_SLOT_RESULTS,
};

/* Fills in the grid of a @result that has its samples, model, extent and size. */
gboolean qd_kriging_fill_grid (QdKrigingResult *result,
                               const QdKrigingParams *params,
                               QdJob *job,
                               GError **error);

gboolean qd_kriging_write (gpointer data,
                           gconstpointer params,
                           const char *path,
                           QdJob *job,
                           GError **error);
GStrv qd_kriging_write_example (const char *folder, int scale, GError **error);
void qd_kriging_check (QdChecker *checker);
