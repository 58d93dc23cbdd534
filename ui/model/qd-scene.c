#include "qd-scene.h"

#include "qd-file.h"
#include "qd-input-files.h"
#include "qd-own-files.h"

G_DEFINE_BOXED_TYPE (QdScene, qd_scene, qd_scene_ref, qd_scene_unref)

QdScene *
qd_scene_new (const QdWorkload *workload,
              const QdPresenter *presenter,
              gconstpointer params,
              const QdTarget *target)
{
  QdScene scene = { workload, presenter, qd_params_copy (workload->params, params), *target,
                    .share = 1 };

  return g_atomic_rc_box_dup (sizeof scene, &scene);
}

static void
scene_clear (gpointer data)
{
  QdScene *scene = data;

  if (scene->presentation != NULL)
    scene->presenter->free (scene->presentation);
  g_clear_pointer (&scene->analysis, scene->presenter->free_analysis);
  g_clear_pointer (&scene->result, scene->workload->result_unref);
  g_clear_pointer (&scene->input, scene->workload->fetched_unref);
  g_clear_pointer (&scene->source, scene->workload->source_unref);
  g_clear_pointer (&scene->files, qd_in_use_unref);
  qd_params_free (scene->workload->params, scene->params);
  g_strfreev (scene->paths);
  g_strfreev (scene->source_warnings);
  g_strfreev (scene->run_warnings);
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
inherit_source (QdScene *scene, const QdScene *last)
{
  scene->source = g_atomic_rc_box_acquire (last->source);
  scene->files = g_atomic_rc_box_acquire (last->files);
  scene->source_warnings = g_strdupv (last->source_warnings);
}

static void
inherit_result (QdScene *scene, const QdScene *last)
{
  scene->input = last->input != NULL ? g_atomic_rc_box_acquire (last->input) : NULL;
  scene->result = g_atomic_rc_box_acquire (last->result);
  scene->run_warnings = g_strdupv (last->run_warnings);
  scene->timing = last->timing;
  scene->work = last->work;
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
         && (scene->presenter->needs_run == NULL || !scene->presenter->needs_run (scene, last));
}

void
qd_scene_inherit (QdScene *scene, QdScene *last, gboolean reloads)
{
  scene->paths = g_strdupv (last->paths);
  scene->is_example = last->is_example;
  scene->is_reloaded = reloads;
  if (reloads)
    return;

  inherit_source (scene, last);
  if (memcmp (&scene->target, &last->target, sizeof scene->target) != 0)
    return;

  scene->last = qd_scene_ref (last);
  scene->pace = last->pace;
  scene->reuses_result = !qd_scene_is_draft (last) && needs_only_presenting (scene, last);
  if (scene->reuses_result)
    inherit_result (scene, last);
}

QdScene *
qd_scene_copy (const QdScene *scene, gconstpointer latest)
{
  QdScene *copy = qd_scene_new (scene->workload, scene->presenter, scene->params, &scene->target);

  QD_FOR_EACH_PARAM (spec, scene->workload->params)
    if (spec->flags & QD_PARAM_REDRAWS)
      qd_param_copy (spec, copy->params, latest);
  copy->paths = g_strdupv (scene->paths);
  copy->is_example = scene->is_example;
  copy->warnings = g_strdupv (scene->run_warnings);
  copy->share = scene->share;
  inherit_source (copy, scene);
  inherit_result (copy, scene);
  return copy;
}

/* @first, and then those of @job's warnings that are new. */
static GStrv
add_warnings (GStrv first, QdJob *job)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) second = qd_job_dup_warnings (job);

  g_strv_builder_addv (builder, (const char **) first);
  for (guint i = 0; second[i] != NULL; i++)
    if (!g_strv_contains ((const char *const *) first, second[i]))
      g_strv_builder_add (builder, second[i]);
  return g_strv_builder_end (builder);
}

static gboolean
load (QdScene *scene, GError **error)
{
  /* The example is read from real files, like anything else. */
  if (scene->paths == NULL
      && (scene->paths = qd_own_files_write_example (scene->workload, error)) == NULL)
    return FALSE;

  /* Exports spare the examples anyway, and an outdated one must stay replaceable. */
  scene->files = qd_input_files_mark (scene->is_example ? NULL : (const char *const *) scene->paths,
                                      scene->workload->params, scene->params);
  scene->source = qd_workload_load (scene->workload, (const char *const *) scene->paths,
                                    scene->params, scene->job, error);
  scene->source_warnings = qd_job_dup_warnings (scene->job);
  return scene->source != NULL;
}

static gboolean
fetch (QdScene *scene, GError **error)
{
  if (!qd_workload_set_up (scene->workload, scene->params, scene->job, error))
    return FALSE;
  if (scene->workload->fetch == NULL)
    return TRUE;

  scene->input = scene->presenter->fetch != NULL
                     ? scene->presenter->fetch (scene, error)
                     : scene->workload->fetch (scene->source, scene->params, scene->job, error);
  return scene->input != NULL;
}

static gboolean
present (QdScene *scene, GError **error)
{
  return scene->presenter->present == NULL
         || (!qd_job_check_cancelled (scene->job, error)
             && (scene->presentation = scene->presenter->present (scene, error)) != NULL);
}

static gboolean
make_whole (QdScene *scene, GError **error)
{
  double ran_ms;

  qd_job_begin (scene->job);
  scene->result = scene->workload->run (scene->input != NULL ? scene->input : scene->source,
                                        scene->params, scene->job, error);
  qd_job_end (scene->job, &scene->timing);
  ran_ms = qd_now_ms ();
  if (scene->result == NULL || !present (scene, error))
    return FALSE;

  if (scene->work > 0)
    qd_pace_record_whole (&scene->pace, scene->work, scene->timing.total_ms, qd_now_ms () - ran_ms);
  return TRUE;
}

static gboolean
make_draft (QdScene *scene, GError **error)
{
  gboolean is_made;

  qd_job_begin (scene->job);
  is_made = scene->presenter->draft (scene, error);
  qd_job_end (scene->job, &scene->timing);
  qd_pace_record_draft (&scene->pace, scene->share * scene->work, scene->timing.total_ms);
  return is_made && (scene->presentation != NULL || present (scene, error));
}

static gboolean
make_picture (QdScene *scene, GError **error)
{
  if (scene->reuses_result)
    return present (scene, error);
  if ((scene->source == NULL && !load (scene, error)) || !fetch (scene, error))
    return FALSE;

  if (scene->presenter->estimate != NULL)
    scene->work = scene->presenter->estimate (scene);
  if (scene->patience_ms > 0)
    scene->share = qd_pace_choose_share (&scene->pace, scene->work, scene->patience_ms);
  if (!(qd_scene_is_draft (scene) ? make_draft : make_whole) (scene, error))
    return FALSE;

  scene->run_warnings = add_warnings (scene->source_warnings, scene->job);
  return TRUE;
}

gboolean
qd_scene_compute (QdScene *scene, GError **error)
{
  g_autoptr (QdJob) job = NULL;

  if (!make_picture (scene, error))
    return FALSE;

  scene->warnings = g_strdupv (scene->run_warnings);
  if (scene->presenter->analyse == NULL || qd_scene_is_draft (scene))
    return TRUE;
  scene->lacks_analysis = !scene->is_new_file && !scene->is_reloaded;
  return scene->lacks_analysis
         || qd_scene_analyse (
             scene, NULL, job = qd_scene_new_side_job (scene, qd_job_get_cancellable (scene->job)),
             error);
}

gboolean
qd_scene_analyse (QdScene *scene, const QdScene *last, QdJob *job, GError **error)
{
  if (!qd_workload_set_up (scene->workload, scene->params, job, error)
      || (scene->analysis = scene->presenter->analyse (scene, last, job, error)) == NULL)
    return FALSE;

  g_strfreev (scene->warnings);
  scene->warnings = add_warnings (scene->run_warnings, job);
  return TRUE;
}

QdJob *
qd_scene_new_side_job (const QdScene *scene, GCancellable *cancellable)
{
  g_autoptr (GCancellable) own = cancellable == NULL ? g_cancellable_new () : NULL;
  const QdTarget target = { scene->target.backend == QD_BACKEND_SCALAR ? QD_BACKEND_SCALAR
                                                                       : QD_BACKEND_OPENMP,
                            QD_PARAM_UNSET, scene->target.threads };

  return qd_job_new (&target, &(QdJobOptions){ .is_unusual = TRUE },
                     cancellable != NULL ? cancellable : own);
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

  if (qd_scene_is_draft (scene))
    {
      g_clear_pointer (&scene->result, scene->workload->result_unref);
      scene->result = qd_workload_run (scene->workload, scene->source, scene->params, job, QD_ONCE,
                                       &scene->timing, error);
      if (scene->result == NULL)
        return FALSE;
    }
  if (scene->presenter->prepare_export != NULL
      && !scene->presenter->prepare_export (scene, path, job, error))
    return FALSE;

  qd_in_use_exempt (scene->files);
  is_done = qd_workload_write (scene->workload, scene->result, scene->params, path, job, error);
  qd_in_use_exempt (NULL);
  return is_done;
}
