#include "qd-lab-model.h"

#include "qd-background.h"
#include "qd-model.h"
#include "qd-proofs.h"

#define POLL_MS 100
#define OWN_CASE "open in its pane"

/* One benchmark run. Its rows reach the main thread through a queue. */
typedef struct
{
  char *key;
  const QdProof *proof;
  const char *pattern;
  QdScene *scene;
  QdJob *job;
  GAsyncQueue *rows;
  GError *error;
} Measurement;

struct _QdLabModel
{
  GObject parent_instance;

  QdReport *own, *saved;
  char *saved_path;
  QdInUse *saved_file;
  const QdSubject *subject;
  QdScene *scene;
  QdSubject scene_subject;
  char *scene_title;
  QdChart chart;

  gboolean is_active, has_targets;
  GHashTable *tried; /* the keys of measurements that ended, or that the user stopped */
  Measurement *running;
  guint poll_id;
  char *error;
};

G_DEFINE_FINAL_TYPE (QdLabModel, qd_lab_model, G_TYPE_OBJECT)

static void
row_free (gpointer row)
{
  qd_bench_row_clear (row);
  g_free (row);
}

static void
measurement_free (gpointer data)
{
  Measurement *measurement = data;

  g_free (measurement->key);
  g_clear_pointer (&measurement->scene, qd_scene_unref);
  qd_job_unref (measurement->job);
  g_async_queue_unref (measurement->rows);
  g_clear_error (&measurement->error);
  g_free (measurement);
}

static void
send_row (const QdBenchRow *row, gpointer queue)
{
  const QdBenchRow copy = qd_bench_row_copy (row);

  g_async_queue_push (queue, g_memdup2 (&copy, sizeof copy));
}

static void
measure (gpointer data)
{
  Measurement *measurement = data;
  const QdScene *scene = measurement->scene;
  const QdBenchOptions options = { .only = QD_TARGET (QD_BACKEND_AUTO),
                                   .pattern = measurement->pattern,
                                   .report = send_row,
                                   .data = measurement->rows };

  if (scene != NULL)
    qd_bench_run_case (OWN_CASE,
                       &(QdBenchCase){ scene->workload, scene->source, scene->params,
                                       QD_RUNGS_USUAL | QD_RUNG_SOME_THREADS, .is_traced = TRUE },
                       &options, measurement->job, &measurement->error);
  else
    qd_report_measure (measurement->proof, &options, measurement->job, &measurement->error);
}

static void
take_rows (QdLabModel *self)
{
  QdBenchRow *row;

  while ((row = g_async_queue_try_pop (self->running->rows)) != NULL)
    {
      if (self->running->scene == NULL || self->running->scene == self->scene)
        qd_report_add (self->own, row);
      row_free (row);
    }
}

static gboolean
poll_rows (gpointer data)
{
  QdLabModel *self = data;

  if (g_async_queue_length (self->running->rows) > 0)
    {
      take_rows (self);
      g_signal_emit_by_name (self, "changed");
    }
  return G_SOURCE_CONTINUE;
}

static char *
make_key (const char *workload, const char *pattern)
{
  return g_strjoin (" ", workload, pattern, NULL);
}

/* The chart's own cases first, then the ceilings if it uses them. NULL when it has all. */
static char *
find_missing (QdLabModel *self, const QdProof **proof, const char **pattern)
{
  const gboolean uses_ceilings =
      self->chart.kind == QD_CHART_CEILINGS || self->chart.kind == QD_CHART_SIZES;
  g_autofree char *key = NULL;

  *pattern = qd_chart_get_cases (&self->chart);
  if (!self->is_active || self->saved != NULL || *pattern == NULL)
    return NULL;

  *proof = qd_proofs_find (self->subject->workload);
  key = make_key (self->subject->workload, *pattern);
  if (!g_hash_table_contains (self->tried, key))
    return g_steal_pointer (&key);

  *proof = &qd_ceilings_proof;
  *pattern = NULL;
  return uses_ceilings && !g_hash_table_contains (self->tried, (*proof)->name)
             ? g_strdup ((*proof)->name)
             : NULL;
}

static void update (QdLabModel *self);

static void
measured (gpointer owner, gpointer data)
{
  QdLabModel *self = owner;
  Measurement *measurement = data;

  take_rows (self);
  self->running = NULL;
  g_clear_handle_id (&self->poll_id, g_source_remove);
  qd_tasks_unmark_busy ();

  if (!qd_job_check_cancelled (measurement->job, NULL))
    {
      g_hash_table_add (self->tried, g_strdup (measurement->key));
      if (measurement->error != NULL)
        qd_lab_model_set_error (self, measurement->error->message);
    }
  update (self);
}

static void
start (QdLabModel *self, const char *key, const QdProof *proof, const char *pattern)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  self->running = g_new (Measurement, 1);
  *self->running = (Measurement){ g_strdup (key),
                                  proof,
                                  pattern,
                                  self->scene != NULL ? qd_scene_ref (self->scene) : NULL,
                                  qd_job_new (&QD_TARGET (QD_BACKEND_AUTO), NULL, cancellable),
                                  g_async_queue_new_full (row_free) };
  self->poll_id = g_timeout_add (POLL_MS, poll_rows, self);
  qd_tasks_mark_busy ();
  qd_background_run (self, measure, measured, self->running, measurement_free);
}

static void
stop (QdLabModel *self)
{
  if (self->running != NULL)
    g_cancellable_cancel (qd_job_get_cancellable (self->running->job));
}

static void
update (QdLabModel *self)
{
  const QdProof *proof = NULL;
  const char *pattern;
  g_autofree char *key = NULL;

  self->chart.report = self->saved != NULL ? self->saved : self->own;
  self->chart.subject =
      self->scene != NULL && self->saved == NULL ? &self->scene_subject : self->subject;

  key = find_missing (self, &proof, &pattern);
  if (self->running != NULL && g_strcmp0 (key, self->running->key) != 0)
    stop (self);
  else if (self->running == NULL && key != NULL && self->has_targets)
    start (self, key, proof, pattern);
  g_signal_emit_by_name (self, "changed");
}

const QdChart *
qd_lab_model_get_chart (QdLabModel *self)
{
  return &self->chart;
}

void
qd_lab_model_set_subject (QdLabModel *self, const QdSubject *subject)
{
  self->subject = subject;
  qd_lab_model_set_scene (self, NULL);
}

void
qd_lab_model_set_kind (QdLabModel *self, QdChartKind kind)
{
  self->chart.kind = kind;
  update (self);
}

void
qd_lab_model_set_traced (QdLabModel *self, QdBackend backend)
{
  self->chart.traced = backend;
  update (self);
}

static void
forget_scene (QdLabModel *self, const char *workload)
{
  g_autofree char *key = make_key (workload, OWN_CASE);

  g_hash_table_remove (self->tried, key);
  for (guint i = self->own->rows->len; i-- > 0;)
    {
      const QdBenchRow *row = &g_array_index (self->own->rows, QdBenchRow, i);

      if (g_str_equal (row->workload, workload) && g_str_equal (row->name, OWN_CASE))
        g_array_remove_index (self->own->rows, i);
    }
}

void
qd_lab_model_set_scene (QdLabModel *self, QdScene *scene)
{
  if (scene != self->scene)
    stop (self);
  if (scene != NULL && scene != self->scene)
    {
      g_autofree char *name = g_filename_display_basename (scene->paths[0]);

      forget_scene (self, scene->workload->name);
      g_free (self->scene_title);
      self->scene_title = g_strdup_printf ("%s: %s", _ (scene->workload->title), name);
      self->scene_subject =
          (QdSubject){ self->subject->name, self->scene_title, scene->workload->name, OWN_CASE };
    }

  if (scene != NULL)
    qd_scene_ref (scene);
  g_clear_pointer (&self->scene, qd_scene_unref);
  self->scene = scene;
  update (self);
}

void
qd_lab_model_set_targets (QdLabModel *self, GArray *targets)
{
  qd_report_free (self->own);
  self->own = qd_report_new (targets);
  self->has_targets = TRUE;
  update (self);
}

void
qd_lab_model_set_active (QdLabModel *self, gboolean is_active)
{
  self->is_active = is_active;
  update (self);
}

static void
forget_saved (QdLabModel *self)
{
  g_clear_pointer (&self->saved, qd_report_free);
  g_clear_pointer (&self->saved_path, g_free);
  g_clear_pointer (&self->saved_file, qd_in_use_unref);
}

void
qd_lab_model_show_saved (QdLabModel *self, const char *path, QdReport *report)
{
  forget_saved (self);
  self->saved = report;
  self->saved_path = g_strdup (path);
  self->saved_file = qd_in_use_new ((const char *[]){ path, NULL });
  g_clear_pointer (&self->error, g_free);
  update (self);
}

const char *
qd_lab_model_get_saved_path (QdLabModel *self)
{
  return self->saved_path;
}

/* Moves to the chart if it has something to show, if need be with the fastest backend's timeline.
 */
static gboolean
try_chart (QdLabModel *self, const QdSubject *subject, QdChartKind kind)
{
  const QdBackend backends[] = { self->chart.traced, QD_BACKEND_AUTO };

  for (guint i = 0; i < G_N_ELEMENTS (backends); i++)
    {
      const QdChart chart = { self->saved, subject, kind, backends[i] };
      g_autofree char *headline = qd_chart_dup_headline (&chart);

      if (headline != NULL)
        {
          self->chart = chart;
          qd_lab_model_set_subject (self, subject);
          return TRUE;
        }
    }
  return FALSE;
}

static gboolean
try_subject (QdLabModel *self, const QdSubject *subject)
{
  gboolean is_found = try_chart (self, subject, self->chart.kind);

  for (QdChartKind kind = 0; kind < QD_N_CHART_KINDS && !is_found; kind++)
    is_found = try_chart (self, subject, kind);
  return is_found;
}

void
qd_lab_model_find_content (QdLabModel *self)
{
  gboolean is_found = self->saved == NULL || try_subject (self, self->subject);

  for (const QdSubject *subject = qd_subjects; subject->name != NULL && !is_found; subject++)
    is_found = try_subject (self, subject);
}

void
qd_lab_model_measure (QdLabModel *self)
{
  g_autofree char *key = make_key (self->subject->workload, qd_chart_get_cases (&self->chart));

  g_hash_table_remove (self->tried, key);
  g_hash_table_remove (self->tried, qd_ceilings_proof.name);
  qd_lab_model_show_saved (self, NULL, NULL);
}

void
qd_lab_model_cancel (QdLabModel *self)
{
  const QdProof *proof;
  const char *pattern;
  char *key;

  while ((key = find_missing (self, &proof, &pattern)) != NULL)
    g_hash_table_add (self->tried, key);
  update (self);
}

gboolean
qd_lab_model_is_busy (QdLabModel *self)
{
  const QdProof *proof;
  const char *pattern;
  g_autofree char *key = find_missing (self, &proof, &pattern);

  return key != NULL;
}

const char *
qd_lab_model_get_error (QdLabModel *self)
{
  return self->error;
}

void
qd_lab_model_set_error (QdLabModel *self, const char *message)
{
  g_free (self->error);
  self->error = message != NULL ? g_utf8_make_valid (message, -1) : NULL;
  g_signal_emit_by_name (self, "changed");
}

QdLabModel *
qd_lab_model_new (void)
{
  return g_object_new (QD_TYPE_LAB_MODEL, NULL);
}

static void
qd_lab_model_finalize (GObject *object)
{
  QdLabModel *self = QD_LAB_MODEL (object);

  qd_report_free (self->own);
  forget_saved (self);
  g_clear_pointer (&self->scene, qd_scene_unref);
  g_hash_table_unref (self->tried);
  g_free (self->scene_title);
  g_free (self->error);

  G_OBJECT_CLASS (qd_lab_model_parent_class)->finalize (object);
}

static void
qd_lab_model_class_init (QdLabModelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = qd_lab_model_finalize;
  g_signal_new ("changed", QD_TYPE_LAB_MODEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                0);
}

static void
qd_lab_model_init (QdLabModel *self)
{
  self->own = qd_report_new (NULL);
  self->subject = qd_subjects;
  self->chart = (QdChart){ self->own, self->subject };
  self->tried = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}
