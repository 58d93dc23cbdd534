#include "qd-scene.h"

#include "qd-file.h"
#include "qd-input-files.h"
#include "qd-own-files.h"
#include "qd-tasks.h"

G_DEFINE_BOXED_TYPE (QdScene, qd_scene, qd_scene_ref, qd_scene_unref)

QdScene *
qd_scene_new (const QdWorkload *workload,
              const QdPresenter *presenter,
              gconstpointer params,
              const QdTarget *target)
{
  QdScene scene = { workload, presenter, qd_params_copy (workload->params, params), *target };

  return g_atomic_rc_box_dup (sizeof scene, &scene);
}

static void
scene_clear (gpointer data)
{
  QdScene *scene = data;

  if (scene->presentation != NULL)
    scene->presenter->free (scene->presentation);
  g_clear_pointer (&scene->result, scene->workload->result_unref);
  g_clear_pointer (&scene->source, scene->workload->source_unref);
  g_clear_pointer (&scene->files, qd_in_use_unref);
  qd_params_free (scene->workload->params, scene->params);
  g_strfreev (scene->paths);
  g_strfreev (scene->source_warnings);
  g_strfreev (scene->warnings);
}

QdScene *
qd_scene_ref (QdScene *scene)
{
  return g_atomic_rc_box_acquire (scene);
}

void
qd_scene_unref (QdScene *scene)
{
  g_atomic_rc_box_release_full (scene, scene_clear);
}

void
qd_scene_set_files (QdScene *scene, const char *const *paths)
{
  scene->paths = g_strdupv ((GStrv) paths);
  scene->is_example = paths == NULL;
  scene->is_new_file = TRUE;
}

static void
inherit_result (QdScene *scene, const QdScene *last)
{
  scene->result = g_atomic_rc_box_acquire (last->result);
  scene->warnings = g_strdupv (last->warnings);
  scene->timing = last->timing;
}

/* Whether the scenes differ in how the result is presented, and in no more. */
static gboolean
needs_only_presenting (const QdScene *scene, const QdScene *last)
{
  QD_FOR_EACH_PARAM (spec, scene->workload->params)
    if (!(spec->flags & (QD_PARAM_REDRAWS | QD_PARAM_PRESENTS))
        && !qd_param_equal (spec, scene->params, last->params))
      return FALSE;
  return qd_params_differ (scene->workload->params, scene->params, last->params, QD_PARAM_PRESENTS)
         && memcmp (&scene->target, &last->target, sizeof scene->target) == 0;
}

void
qd_scene_inherit (QdScene *scene, const QdScene *last, gboolean reloads)
{
  scene->paths = g_strdupv (last->paths);
  scene->is_example = last->is_example;
  scene->is_reloaded = reloads;
  if (reloads)
    return;

  scene->source = g_atomic_rc_box_acquire (last->source);
  scene->files = g_atomic_rc_box_acquire (last->files);
  scene->source_warnings = g_strdupv (last->source_warnings);
  if (needs_only_presenting (scene, last))
    inherit_result (scene, last);
}

QdScene *
qd_scene_copy (const QdScene *scene, gconstpointer latest)
{
  QdScene *copy = qd_scene_new (scene->workload, scene->presenter, scene->params, &scene->target);

  QD_FOR_EACH_PARAM (spec, scene->workload->params)
    if (spec->flags & QD_PARAM_REDRAWS)
      qd_param_copy (spec, copy->params, latest);
  qd_scene_inherit (copy, scene, FALSE);
  if (copy->result == NULL)
    inherit_result (copy, scene);
  return copy;
}

static GStrv
merge_warnings (GStrv first, GStrv second)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_addv (builder, (const char **) first);
  for (guint i = 0; second[i] != NULL; i++)
    if (!g_strv_contains ((const char *const *) first, second[i]))
      g_strv_builder_add (builder, second[i]);
  return g_strv_builder_end (builder);
}

static gboolean
find_result (QdScene *scene, QdJob *job, GError **error)
{
  g_auto (GStrv) warnings = NULL;

  /* The example is read from real files, like anything else. */
  if (scene->paths == NULL
      && (scene->paths = qd_own_files_write_example (scene->workload, error)) == NULL)
    return FALSE;

  if (scene->source == NULL)
    {
      /* Exports spare the examples anyway, and an outdated one must stay replaceable. */
      scene->files =
          qd_input_files_mark (scene->is_example ? NULL : (const char *const *) scene->paths,
                               scene->workload->params, scene->params);
      scene->source = qd_workload_load (scene->workload, (const char *const *) scene->paths,
                                        scene->params, job, error);
      if (scene->source == NULL)
        return FALSE;
      scene->source_warnings = qd_job_dup_warnings (job);
    }

  scene->result = qd_workload_run (scene->workload, scene->source, scene->params, job, QD_ONCE,
                                   &scene->timing, error);
  if (scene->result == NULL)
    return FALSE;

  warnings = qd_job_dup_warnings (job);
  scene->warnings = merge_warnings (scene->source_warnings, warnings);
  return TRUE;
}

static void
compute (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  QdScene *scene = data;
  GError *error = NULL;

  if ((scene->result != NULL || find_result (scene, scene->job, &error))
      && scene->presenter->present != NULL)
    scene->presentation = scene->presenter->present (scene->result, scene->params, &error);
  qd_task_return (task, NULL, error);
}

void
qd_scene_compute_async (QdScene *scene, QdJob *job, GAsyncReadyCallback callback, gpointer data)
{
  g_autoptr (GTask) task = g_task_new (NULL, qd_job_get_cancellable (job), callback, data);

  scene->job = job;
  g_task_set_task_data (task, qd_scene_ref (scene), (GDestroyNotify) qd_scene_unref);
  qd_task_run (task, compute);
}

QdScene *
qd_scene_compute_finish (GAsyncResult *result, GError **error)
{
  g_task_propagate_pointer (G_TASK (result), error);
  return g_task_get_task_data (G_TASK (result));
}

char *
qd_scene_describe_files (const QdScene *scene)
{
  g_autofree char *first = g_filename_display_basename (scene->paths[0]);
  const guint n_others = g_strv_length (scene->paths) - 1;
  g_autofree char *second = n_others == 1 ? g_filename_display_basename (scene->paths[1]) : NULL;

  if (n_others > 1)
    return g_strdup_printf (qd_ngettext ("%s and %u more", "%s and %u more", n_others), first,
                            n_others);
  return g_strjoin ("\n", first, second, NULL);
}

const char *
qd_scene_get_usual_format (const QdScene *scene)
{
  return scene->presenter->choose_format != NULL ? scene->presenter->choose_format (scene->result)
                                                 : ".png";
}

/* The workload's writer knows which of its own companions it may share, as a PNG does the .prj of
 * the TIFF that it was made from. */
gboolean
qd_scene_export (QdScene *scene, const char *path, QdJob *job, GError **error)
{
  gboolean is_done;

  if (!qd_file_check_format (path, scene->workload->output_formats, error)
      || !qd_input_files_protect (path, error)
      || !qd_workload_set_up (scene->workload, scene->params, job, error))
    return FALSE;

  qd_in_use_exempt (scene->files);
  is_done = qd_workload_write (scene->workload, scene->result, scene->params, path, job, error);
  qd_in_use_exempt (NULL);
  return is_done;
}
