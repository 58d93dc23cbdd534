/* Times a scene again in the background: for its speedup, or on another backend. */

#pragma once

#include "qd-scene.h"

typedef struct
{
  QdTiming timing;   /* the median of warm runs */
  QdTiming baseline; /* of a speedup */
  gboolean agrees;   /* whether another backend's result matches the scene's */
} QdMeasurement;

/* On the scene's own backend and then on its baseline. Other work would disturb both figures, so
 * it cancels @cancellable. */
void qd_measure_speedup_async (QdScene *scene,
                               GCancellable *cancellable,
                               GAsyncReadyCallback callback,
                               gpointer data);

void qd_measure_target_async (QdScene *scene,
                              const QdTarget *target,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer data);

/* Ends either. The measurement lasts until the callback returns; NULL for a failure. */
const QdMeasurement *qd_measure_finish (GAsyncResult *result, GError **error);

/* Whether a speedup is being measured on every core just now, so that an animation should wait. */
gboolean qd_measure_needs_all_cores (void);
