#include "qd-comparison.h"

#include "qd-background.h"
#include "qd-model.h"

static const QdRepeat repeat = { .warm_up = TRUE, .runs = 9, .budget_ms = 1000 };

struct _QdComparison
{
  GObject parent_instance;

  QdScene *scene;
  GArray *rows;
  GCancellable *cancellable;
};

G_DEFINE_FINAL_TYPE (QdComparison, qd_comparison, G_TYPE_OBJECT)

typedef struct
{
  const QdScene *scene;
  QdComparisonRow *row; /* for the main thread only */
  QdJob *job;
  QdTiming timing;
  gboolean agrees;
  GError *error;
} Trial;

static void
trial_free (gpointer data)
{
  Trial *trial = data;

  qd_job_unref (trial->job);
  g_clear_error (&trial->error);
  g_free (trial);
}

static void
run_trial (gpointer data)
{
  Trial *trial = data;
  const QdScene *scene = trial->scene;
  gpointer result = qd_workload_run (scene->workload, scene->source, scene->params, trial->job,
                                     &repeat, &trial->timing, &trial->error);

  if (result != NULL)
    {
      trial->agrees = scene->workload->agree (scene->result, result);
      scene->workload->result_unref (result);
    }
}

static void start_next (QdComparison *self);

static void
trial_done (gpointer owner, gpointer data)
{
  QdComparison *self = owner;
  const Trial *trial = data;

  qd_model_release_measurements ();
  if (g_cancellable_is_cancelled (self->cancellable))
    return;

  trial->row->is_done = TRUE;
  trial->row->agrees = trial->agrees;
  trial->row->timing = trial->timing;
  trial->row->problem = trial->error != NULL ? g_strdup (trial->error->message) : NULL;
  start_next (self);
  g_signal_emit_by_name (self, "changed");
}

/* The first row is the scalar one, which is slowest, so it waits for the others. */
static void
start_next (QdComparison *self)
{
  for (guint i = 1; i <= self->rows->len; i++)
    {
      QdComparisonRow *row = &g_array_index (self->rows, QdComparisonRow, i % self->rows->len);
      Trial *trial;

      if (row->is_done)
        continue;

      trial = g_new (Trial, 1);
      *trial = (Trial){ self->scene, row, qd_job_new (&row->target, NULL, self->cancellable) };
      qd_model_hold_measurements ();
      qd_background_run (self, run_trial, trial_done, trial, trial_free);
      return;
    }
}

QdComparison *
qd_comparison_new (QdScene *scene, GArray *targets)
{
  QdComparison *self = g_object_new (QD_TYPE_COMPARISON, NULL);

  self->scene = qd_scene_ref (scene);
  for (guint i = 0; i < targets->len; i++)
    {
      const QdTargetStatus *status = &g_array_index (targets, QdTargetStatus, i);
      const QdComparisonRow row = { status->target, g_strdup (status->name),
                                    g_strdup (status->problem), status->problem != NULL };

      g_array_append_val (self->rows, row);
    }
  start_next (self);
  return self;
}

void
qd_comparison_cancel (QdComparison *self)
{
  g_cancellable_cancel (self->cancellable);
}

guint
qd_comparison_get_n_rows (QdComparison *self)
{
  return self->rows->len;
}

const QdComparisonRow *
qd_comparison_get_row (QdComparison *self, guint index)
{
  return &g_array_index (self->rows, QdComparisonRow, index);
}

static void
clear_row (gpointer data)
{
  QdComparisonRow *row = data;

  g_free (row->device);
  g_free (row->problem);
}

static void
qd_comparison_finalize (GObject *object)
{
  QdComparison *self = QD_COMPARISON (object);

  qd_scene_unref (self->scene);
  g_array_unref (self->rows);
  g_object_unref (self->cancellable);

  G_OBJECT_CLASS (qd_comparison_parent_class)->finalize (object);
}

static void
qd_comparison_class_init (QdComparisonClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = qd_comparison_finalize;
  g_signal_new ("changed", QD_TYPE_COMPARISON, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);
}

static void
qd_comparison_init (QdComparison *self)
{
  self->rows = g_array_new (FALSE, FALSE, sizeof (QdComparisonRow));
  g_array_set_clear_func (self->rows, clear_row);
  self->cancellable = g_cancellable_new ();
}
