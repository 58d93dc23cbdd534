#include "qd-scene.h"

#include "qd-own-files.h"

QdScene *
qd_scene_new (const QdWorkload *workload,
              const QdPresenter *presenter,
              const char *const *paths,
              gconstpointer params,
              const QdTarget *target)
{
  QdScene *scene = g_atomic_rc_box_new (QdScene);

  *scene = (QdScene){ workload,
                      presenter,
                      g_strdupv ((GStrv) paths),
                      paths == NULL,
                      qd_params_copy (workload->params, params),
                      *target };
  return scene;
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
qd_scene_inherit (QdScene *scene, const QdScene *other, gboolean reload)
{
  g_return_if_fail (scene->paths == NULL);

  scene->paths = g_strdupv (other->paths);
  scene->is_example = other->is_example;
  if (!reload)
    {
      scene->source = g_atomic_rc_box_acquire (other->source);
      scene->files = g_atomic_rc_box_acquire (other->files);
      scene->source_warnings = g_strdupv (other->source_warnings);
    }
}

void
qd_scene_inherit_result (QdScene *scene, const QdScene *other)
{
  scene->result = g_atomic_rc_box_acquire (other->result);
  scene->warnings = g_strdupv (other->warnings);
  scene->timing = other->timing;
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
      scene->files = qd_scene_mark_files (scene);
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

gboolean
qd_scene_compute (QdScene *scene, QdJob *job, GError **error)
{
  if (scene->result == NULL && !find_result (scene, job, error))
    return FALSE;
  return scene->presenter == NULL
         || (scene->presentation = scene->presenter->present (scene->result, scene->params, error))
                != NULL;
}

const char *
qd_scene_get_usual_format (const QdScene *scene)
{
  return scene->workload->choose_format != NULL ? scene->workload->choose_format (scene->result)
                                                : ".png";
}

/* The workload's writer knows which of its own companions it may share, as a PNG does the .prj of
 * the TIFF that it was made from. */
gboolean
qd_scene_export (QdScene *scene, const char *path, QdJob *job, GError **error)
{
  gboolean is_done;

  if (!qd_workload_check_output (scene->workload, path, error)
      || !qd_scenes_check_output (path, error)
      || !qd_workload_set_up (scene->workload, scene->params, job, error))
    return FALSE;

  qd_in_use_exempt (scene->files);
  is_done = qd_workload_write (scene->workload, scene->result, scene->params, path, job, error);
  qd_in_use_exempt (NULL);
  return is_done;
}
