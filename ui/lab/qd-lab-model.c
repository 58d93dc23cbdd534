#include "qd-lab-model.h"

#include "qd-proofs.h"
#include "qd-tasks.h"
#include "qd-text.h"

#define POLL_MS 100
#define OWN_CASE "open in its pane"

enum
{
  PROP_SUBJECT = 1,
  PROP_TIMELINE,
  PROP_CHART,
  PROP_BUSY,
  PROP_ERROR,
};

/* One benchmark run. Its rows reach the main thread through a queue. */
typedef struct
{
  char *key;
  const QdProof *proof;
  const char *pattern;
  QdScene *scene;
  QdJob *job;
  GAsyncQueue *rows;
} Benchmark;

struct _QdLabModel
{
  GObject parent_instance;

  QdReport *own, *saved;
  char *saved_path;
  QdInUse *saved_file;
  const QdSubject *subject;
  GPtrArray *panes;     /* QdModel */
  QdScene *scene;       /* a pane's, in place of generated input */
  gboolean awaits_pane; /* a workspace studies a pane that is still opening its files */
  QdSubject scene_subject;
  char *scene_title;
  QdChart chart;

  gboolean is_active, has_targets;
  GHashTable *tried; /* the keys of measurements that ended, or that the user stopped */
  Benchmark *running;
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
benchmark_free (gpointer data)
{
  Benchmark *benchmark = data;

  g_free (benchmark->key);
  g_clear_pointer (&benchmark->scene, qd_scene_unref);
  qd_job_unref (benchmark->job);
  g_async_queue_unref (benchmark->rows);
  g_free (benchmark);
}

static void
send_row (const QdBenchRow *row, gpointer queue)
{
  const QdBenchRow copy = qd_bench_row_copy (row);

  g_async_queue_push (queue, g_memdup2 (&copy, sizeof copy));
}

static void
run_benchmark (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Benchmark *benchmark = data;
  const QdScene *scene = benchmark->scene;
  const QdBenchOptions options = { .only = QD_TARGET (QD_BACKEND_AUTO),
                                   .pattern = benchmark->pattern,
                                   .report = send_row,
                                   .data = benchmark->rows };
  GError *error = NULL;

  if (scene != NULL)
    qd_bench_run_case (OWN_CASE,
                       &(QdBenchCase){ scene->workload, scene->source, scene->params,
                                       QD_RUNGS_USUAL | QD_RUNG_SOME_THREADS, .is_traced = TRUE },
                       &options, benchmark->job, &error);
  else
    qd_report_measure (benchmark->proof, &options, benchmark->job, &error);
  qd_task_return (task, NULL, error);
}

static gboolean
take_rows (gpointer data)
{
  QdLabModel *self = data;
  const gboolean has_rows = g_async_queue_length (self->running->rows) > 0;

  for (QdBenchRow *row; (row = g_async_queue_try_pop (self->running->rows)) != NULL; row_free (row))
    if (self->running->scene == NULL || self->running->scene == self->scene)
      qd_report_add (self->own, row);
  if (has_rows)
    g_object_notify (G_OBJECT (self), "chart");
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
on_benchmark_done (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (QdLabModel) self = data;
  g_autoptr (GError) error = NULL;

  take_rows (self);
  g_clear_handle_id (&self->poll_id, g_source_remove);
  g_task_propagate_pointer (G_TASK (result), &error);
  if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    {
      g_hash_table_add (self->tried, g_strdup (self->running->key));
      if (error != NULL)
        qd_lab_model_set_error (self, error->message);
    }
  self->running = NULL;
  update (self);
}

static void
start (QdLabModel *self, const char *key, const QdProof *proof, const char *pattern)
{
  QdJob *job = qd_task_job_new (&QD_TARGET (QD_BACKEND_AUTO));
  g_autoptr (GTask) task =
      g_task_new (NULL, qd_job_get_cancellable (job), on_benchmark_done, g_object_ref (self));
  QdScene *scene = self->scene != NULL ? qd_scene_ref (self->scene) : NULL;

  self->running = g_new (Benchmark, 1);
  *self->running =
      (Benchmark){ g_strdup (key), proof, pattern, scene, job, g_async_queue_new_full (row_free) };
  self->poll_id = g_timeout_add (POLL_MS, take_rows, self);
  g_task_set_task_data (task, self->running, benchmark_free);
  qd_task_run (task, run_benchmark);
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
  g_object_notify (G_OBJECT (self), "subject");
  g_object_notify (G_OBJECT (self), "timeline");
  g_object_notify (G_OBJECT (self), "busy");
  g_object_notify (G_OBJECT (self), "chart");
}

const QdChart *
qd_lab_model_get_chart (QdLabModel *self)
{
  return &self->chart;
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

static void
set_scene (QdLabModel *self, QdScene *scene)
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
qd_lab_model_set_subject (QdLabModel *self, const QdSubject *subject)
{
  self->subject = subject;
  self->awaits_pane = FALSE;
  set_scene (self, NULL);
}

/* The model of the pane that has the subject's workload, or NULL. */
static QdModel *
find_pane (QdLabModel *self)
{
  for (guint i = 0; i < self->panes->len; i++)
    if (g_str_equal (qd_model_get_workload (self->panes->pdata[i])->name, self->subject->workload))
      return self->panes->pdata[i];
  return NULL;
}

gboolean
qd_lab_model_get_studies_pane (QdLabModel *self)
{
  return self->awaits_pane || self->chart.subject == &self->scene_subject;
}

void
qd_lab_model_set_studies_pane (QdLabModel *self, gboolean studies_pane)
{
  QdScene *scene =
      studies_pane && find_pane (self) != NULL ? qd_model_get_scene (find_pane (self)) : NULL;

  if (studies_pane == qd_lab_model_get_studies_pane (self))
    return;
  self->awaits_pane = FALSE;
  if (studies_pane && scene == NULL)
    qd_lab_model_set_error (self, _ ("That pane has no result yet. Open a file there first."));
  set_scene (self, scene);
}

static void
on_pane_busy (QdModel *pane, GParamSpec *property, QdLabModel *self)
{
  if (!self->awaits_pane || pane != find_pane (self) || qd_model_is_busy (pane))
    return;
  self->awaits_pane = FALSE;
  set_scene (self, qd_model_get_scene (pane));
}

void
qd_lab_model_add_pane (QdLabModel *self, QdModel *pane)
{
  g_ptr_array_add (self->panes, g_object_ref (pane));
  g_signal_connect_object (pane, "notify::busy", G_CALLBACK (on_pane_busy), self, 0);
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

/* Takes @report, which is NULL if the run at @path could not be read. Without either, the lab goes
 * back to this machine. */
static void
show_saved (QdLabModel *self, const char *path, QdReport *report)
{
  forget_saved (self);
  self->saved = report;
  self->saved_path = g_strdup (path);
  self->saved_file = qd_in_use_new ((const char *[]){ path, NULL });
  update (self);
  qd_lab_model_set_error (self, NULL);
}

/* Moves to the chart if it has something to show, if need be with the fastest timeline. */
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
qd_lab_model_open_run (QdLabModel *self, const char *path, QdReport *report)
{
  show_saved (self, path, report);
  if (!try_subject (self, self->subject))
    for (const QdSubject *subject = qd_subjects; subject->name != NULL; subject++)
      if (try_subject (self, subject))
        return;
}

void
qd_lab_model_save (QdLabModel *self, QdWorkspace *workspace)
{
  workspace->lab_subject = g_strdup (self->subject->name);
  workspace->lab_chart = g_strdup (qd_chart_kinds[self->chart.kind].name);
  workspace->lab_run = g_strdup (self->saved_path);
  workspace->lab_traced = self->chart.traced;
  workspace->lab_studies_pane = qd_lab_model_get_studies_pane (self);
}

void
qd_lab_model_restore (QdLabModel *self, const QdWorkspace *workspace, QdReport *run)
{
  const QdSubject *subject = qd_subjects_find (workspace->lab_subject);

  show_saved (self, workspace->lab_run, run);
  if (subject != NULL)
    qd_lab_model_set_subject (self, subject);
  qd_lab_model_set_traced (self, workspace->lab_traced);
  self->awaits_pane |= workspace->lab_studies_pane;
}

void
qd_lab_model_measure (QdLabModel *self)
{
  g_autofree char *key = make_key (self->subject->workload, qd_chart_get_cases (&self->chart));

  g_hash_table_remove (self->tried, key);
  g_hash_table_remove (self->tried, qd_ceilings_proof.name);
  show_saved (self, NULL, NULL);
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
  g_object_notify (G_OBJECT (self), "error");
}

char *
qd_lab_model_dup_command (QdLabModel *self)
{
  g_autofree char *run =
      self->saved_path != NULL ? qd_text_quote_for_shell (self->saved_path) : NULL;

  return g_strdup_printf ("quadrant-cli bench %s%s%s --subject=%s --chart=%s -o %s.png",
                          self->subject->workload, run != NULL ? " --from=" : "",
                          run != NULL ? run : "", self->subject->name,
                          qd_chart_kinds[self->chart.kind].name, self->subject->name);
}

static void
qd_lab_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *property)
{
  QdLabModel *self = QD_LAB_MODEL (object);

  if (id == PROP_SUBJECT)
    g_value_set_uint (value, self->subject - qd_subjects);
  else if (id == PROP_TIMELINE)
    g_value_set_uint (value, MAX ((int) self->chart.traced - QD_BACKEND_SCALAR, 0));
  else if (id == PROP_CHART)
    g_value_set_pointer (value, &self->chart);
  else if (id == PROP_BUSY)
    g_value_set_boolean (value, qd_lab_model_is_busy (self));
  else
    g_value_set_string (value, self->error);
}

static void
qd_lab_model_set_property (GObject *object, guint id, const GValue *value, GParamSpec *property)
{
  const guint index = g_value_get_uint (value);

  if (id == PROP_SUBJECT)
    qd_lab_model_set_subject (QD_LAB_MODEL (object), &qd_subjects[index]);
  else
    qd_lab_model_set_traced (QD_LAB_MODEL (object),
                             index == 0 ? QD_BACKEND_AUTO : QD_BACKEND_SCALAR + index);
}

static void
qd_lab_model_finalize (GObject *object)
{
  QdLabModel *self = QD_LAB_MODEL (object);

  qd_report_free (self->own);
  forget_saved (self);
  g_clear_pointer (&self->scene, qd_scene_unref);
  g_ptr_array_unref (self->panes);
  g_hash_table_unref (self->tried);
  g_free (self->scene_title);
  g_free (self->error);

  G_OBJECT_CLASS (qd_lab_model_parent_class)->finalize (object);
}

static void
qd_lab_model_class_init (QdLabModelClass *klass)
{
  GParamSpec *properties[] = {
    [PROP_SUBJECT] = g_param_spec_uint ("subject", NULL, NULL, 0, G_MAXINT, 0, G_PARAM_READWRITE),
    [PROP_TIMELINE] = g_param_spec_uint ("timeline", NULL, NULL, 0, G_MAXINT, 0, G_PARAM_READWRITE),
    [PROP_CHART] = g_param_spec_pointer ("chart", NULL, NULL, G_PARAM_READABLE),
    [PROP_BUSY] = g_param_spec_boolean ("busy", NULL, NULL, FALSE, G_PARAM_READABLE),
    [PROP_ERROR] = g_param_spec_string ("error", NULL, NULL, NULL, G_PARAM_READABLE),
  };

  G_OBJECT_CLASS (klass)->get_property = qd_lab_model_get_property;
  G_OBJECT_CLASS (klass)->set_property = qd_lab_model_set_property;
  G_OBJECT_CLASS (klass)->finalize = qd_lab_model_finalize;
  g_object_class_install_properties (G_OBJECT_CLASS (klass), G_N_ELEMENTS (properties), properties);
}

static void
qd_lab_model_init (QdLabModel *self)
{
  self->own = qd_report_new (NULL);
  self->panes = g_ptr_array_new_with_free_func (g_object_unref);
  self->subject = qd_subjects;
  self->chart = (QdChart){ self->own, self->subject };
  self->tried = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}
