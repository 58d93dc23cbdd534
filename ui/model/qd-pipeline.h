/* Takes a model's scenes through their stages in the background, the picture first. Pictures are
 * computed one at a time, on a thread of their own. The analysis of one runs beside the next. */

#pragma once

#include "qd-scene.h"

/* Each is called on the main thread, with the model. */
typedef struct
{
  /* What is shown has changed, and no scene is complete by that. */
  void (*show) (GObject *model);

  /* @scene is complete. Unless it @is_new_picture, it is or has been on show. */
  void (*accept) (GObject *model, QdScene *scene, gboolean is_new_picture);

  void (*reject) (GObject *model, const QdScene *scene, const GError *error);

  /* After any of those. */
  void (*go_on) (GObject *model);
} QdPipelineCallbacks;

/* Part of a model, which it keeps alive while there is work. */
typedef struct
{
  const QdPipelineCallbacks *callbacks;
  GObject *model;
  gboolean accepts_drafts; /* as complete */
  QdScene *shown;

  QdScene *running; /* NULL once it has been stopped */
  guint n_pictures; /* on the thread or waiting for it, stopped ones too */
  double start_ms;
  GThreadPool *thread;
  QdJob *analysis_job;
} QdPipeline;

/* No picture may be running. One that was stopped hands the thread straight on. */
void qd_pipeline_start (QdPipeline *self, QdScene *scene);

/* Starts to analyse the picture on show, if it lacks that and no other is being analysed. So the
 * pictures that come meanwhile are passed over, all but the last. */
void qd_pipeline_analyse (QdPipeline *self);

/* Whether a newer request should stop the running picture, or let it reach the screen. */
gboolean qd_pipeline_should_make_way (const QdPipeline *self);

/* Stops all work, and goes back to showing @scene, which may be NULL. */
void qd_pipeline_return_to (QdPipeline *self, QdScene *scene);

/* Stops the picture alone. */
void qd_pipeline_interrupt (QdPipeline *self);

/* Whether any result is still to come. */
gboolean qd_pipeline_is_busy (const QdPipeline *self);

/* Once no work is left. */
void qd_pipeline_clear (QdPipeline *self);
