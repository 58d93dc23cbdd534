/* One scene run on every backend in turn, each result checked against the scene's.
 * Emits "changed" after each. */

#pragma once

#include "qd-scene.h"

#define QD_TYPE_COMPARISON (qd_comparison_get_type ())
G_DECLARE_FINAL_TYPE (QdComparison, qd_comparison, QD, COMPARISON, GObject)

typedef struct
{
  QdTarget target;
  char *device;
  char *problem; /* why it is unavailable or failed, or NULL */
  gboolean is_done;
  gboolean agrees;
  QdTiming timing;
} QdComparisonRow;

/* @targets is from qd_targets_survey (). Starts at once. */
QdComparison *qd_comparison_new (QdScene *scene, GArray *targets);
void qd_comparison_cancel (QdComparison *self);

guint qd_comparison_get_n_rows (QdComparison *self);
const QdComparisonRow *qd_comparison_get_row (QdComparison *self, guint index);
