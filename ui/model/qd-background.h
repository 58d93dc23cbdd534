/* OLD: for code that does not use GTask yet. */

#pragma once

#include "qd-tasks.h"

typedef struct
{
  gpointer owner;
  void (*work) (gpointer data);
  void (*done) (gpointer owner, gpointer data);
  gpointer data;
  GDestroyNotify free_data;
} QdOldErrand;

static inline void
qd_background_work (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  ((QdOldErrand *) data)->work (((QdOldErrand *) data)->data);
  g_task_return_boolean (task, TRUE);
}

static inline void
qd_background_finish (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree QdOldErrand *errand = data;

  errand->done (errand->owner, errand->data);
  errand->free_data (errand->data);
  g_object_unref (errand->owner);
}

static inline void
qd_background_run (gpointer owner,
                   void (*work) (gpointer data),
                   void (*done) (gpointer owner, gpointer data),
                   gpointer data,
                   GDestroyNotify free_data)
{
  QdOldErrand *errand = g_memdup2 (
      &(QdOldErrand){ g_object_ref (owner), work, done, data, free_data }, sizeof *errand);
  g_autoptr (GTask) task = g_task_new (NULL, NULL, qd_background_finish, errand);

  g_task_set_task_data (task, errand, NULL);
  qd_task_run (task, qd_background_work);
}
