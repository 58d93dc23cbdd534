/* Times a scene again in the background: for its speedup, or on another backend. */

#pragma once

#include "qd-scene.h"

/* Part of a model. */
typedef struct
{
  QdTiming timing; /* the scene's at first, and then the median of warm runs */
  QdTiming baseline;
  gboolean is_measured;

  /* While it is being measured, or waits for that. */
  GObject *model;
  QdScene *scene;
  guint wait_id;
  GCancellable *cancellable;
} QdSpeedup;

/* Waits until the machine is idle, and times @scene on its own backend and on its baseline. Other
 * work would disturb both figures, so it then starts again. At the end it notifies "speedup" on
 * @model, which must stop it before it drops the scene. */
void qd_speedup_measure (QdSpeedup *speedup, QdScene *scene, gpointer model);
void qd_speedup_stop (QdSpeedup *speedup);

/* Whether a speedup is being measured on every core just now, so that an animation should wait. */
gboolean qd_measure_needs_all_cores (void);

/* Whether any backend but the scalar one is being timed, which even light work should wait for. */
gboolean qd_measure_is_parallel (void);

typedef struct
{
  QdTiming timing; /* the median of warm runs */
  gboolean agrees; /* whether the result matches the scene's */
} QdMeasurement;

void qd_measure_target_async (QdScene *scene,
                              const QdTarget *target,
                              GCancellable *cancellable,
                              GAsyncReadyCallback callback,
                              gpointer data);

/* The measurement lasts until the callback returns; NULL for a failure. */
const QdMeasurement *qd_measure_target_finish (GAsyncResult *result, GError **error);
