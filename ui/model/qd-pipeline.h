/* Takes a model's scenes through their stages in the background, the picture first. Pictures are
 * computed one at a time, on a thread of their own. What follows a picture waits until that is on
 * the screen: its analysis, which then runs beside the next picture, or the whole after a draft. */

#pragma once

#include "qd-scene.h"

/* Each is called on the main thread, with the model. */
typedef struct
{
  /* Says that what is shown has changed. */
  void (*show) (GObject *model);

  /* @scene is complete. If it @is_new_picture, this stands for show too. */
  void (*accept) (GObject *model, QdScene *scene, gboolean is_new_picture);

  void (*reject) (GObject *model, const QdScene *scene, const GError *error);

  /* After any of those, and once a picture is on the screen. */
  void (*go_on) (GObject *model);
} QdPipelineCallbacks;

/* Part of a model, which it keeps alive while there is work, and whose "painted" it notifies. */
typedef struct
{
  const QdPipelineCallbacks *callbacks;
  GObject *model;
  double animation_patience_ms; /* see qd_model_set_animating () */

  QdScene *shown;
  guint painting_id;   /* while that is on its way to the screen */
  gboolean owes_whole; /* it is a draft, and nothing has been started since */

  QdScene *running; /* NULL once it has been stopped */
  double start_ms;
  guint n_pictures; /* on the thread or waiting for it, stopped ones too */
  GThreadPool *thread;
  QdJob *analysis_job;

  gboolean lacks_kernels; /* a picture came before the GPUs' drivers had started */
  QdJob *gpu_job;         /* that builds them */
} QdPipeline;

/* Whether the next picture can start. If not, this hurries what it waits for, and go_on follows. */
gboolean qd_pipeline_make_ready (QdPipeline *self);

/* Takes @scene. */
void qd_pipeline_start (QdPipeline *self, QdScene *scene, gboolean may_draft);

/* Once the drivers run, builds the kernels that `auto` will want. That can take seconds, so the
 * pictures stay on the CPU meanwhile. */
void qd_pipeline_prepare_gpus (QdPipeline *self);

void qd_pipeline_note_painted (QdPipeline *self);

/* Whether it is time to start the whole of the draft on show. */
gboolean qd_pipeline_wants_whole (const QdPipeline *self);

/* Whether a newer request should stop the running picture, or let it reach the screen. */
gboolean qd_pipeline_should_make_way (const QdPipeline *self);

/* Stops the picture alone. */
void qd_pipeline_interrupt (QdPipeline *self);

/* Stops all work, and goes back to showing @scene, which may be NULL. */
void qd_pipeline_return_to (QdPipeline *self, QdScene *scene);

/* Whether any result is still to come. */
gboolean qd_pipeline_is_busy (const QdPipeline *self);

/* Whether even the work that was stopped has ended. */
gboolean qd_pipeline_is_at_rest (const QdPipeline *self);

/* Once it is at rest. */
void qd_pipeline_clear (QdPipeline *self);
