#include "qd-scene.h"

#include "qd-file.h"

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

/* The example is read from real files, like anything else. */
static GStrv
write_example (const QdWorkload *workload, GError **error)
{
  g_autofree char *cache = g_build_filename (g_get_user_cache_dir (), "quadrant", "examples", NULL);
  GStrv paths = qd_file_make_folder (cache, NULL) ? workload->write_example (cache, 1, NULL) : NULL;
  g_autofree char *temporary = paths == NULL ? g_dir_make_tmp ("quadrant-XXXXXX", error) : NULL;

  return temporary != NULL ? workload->write_example (temporary, 1, error) : paths;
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

  if (scene->paths == NULL && (scene->paths = write_example (scene->workload, error)) == NULL)
    return FALSE;

  if (scene->source == NULL)
    {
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

gboolean
qd_scene_export (QdScene *scene, const char *path, GStrv *warnings, GError **error)
{
  g_autoptr (QdJob) job = qd_job_new (&scene->target, NULL, NULL);
  const gboolean done =
      qd_workload_check_output (scene->workload, path, error)
      && qd_file_check_not_input (path, (const char *const *) scene->paths, error)
      && qd_job_set_up (job, scene->workload->program, error)
      && qd_workload_write (scene->workload, scene->result, scene->params, path, job, error);

  if (warnings != NULL)
    *warnings = qd_job_dup_warnings (job);
  return done;
}
