/* Many time steps, to numbered frames or a video. */

#include "qd-flow-export.h"

#include "qd-file.h"
#include "qd-flow-shade.h"
#include "qd-flow-video.h"

/* A video of one time step shows the texture flowing for this many turns, and loops without a jump.
 */
#define LOOP_TURNS 4

typedef struct
{
  QdFlowSeries *series;
  QdFlowParams params;
  const char *path;
  QdFlowVideo *video;
  gboolean is_loop;
  QdFlowFilm film;
  QdJob *job;
} Shoot;

static gboolean
is_folder (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  return strchr (name, '.') == NULL || g_str_has_suffix (path, G_DIR_SEPARATOR_S)
         || g_file_test (path, G_FILE_TEST_IS_DIR);
}

static gboolean
names_file (const char *path, const char *formats)
{
  return path != NULL && qd_file_has_extension (path, formats) && !is_folder (path);
}

gboolean
qd_flow_is_film (const char *path, const QdFlowParams *params)
{
  return params->times != NULL || names_file (path, QD_FLOW_VIDEO_FORMATS)
         || (path != NULL && is_folder (path));
}

/* An end that is left out keeps its value. */
static gboolean
parse_end (const char *text, guint64 *value)
{
  return *text == '\0' || g_ascii_string_to_unsigned (text, 10, 0, G_MAXINT, value, NULL);
}

gboolean
qd_flow_choose_times (const QdFlowSeries *series,
                      const QdFlowParams *params,
                      QdRange *times,
                      GError **error)
{
  g_auto (GStrv) ends = g_strsplit (
      params->times == NULL || g_str_equal (params->times, "all") ? ":" : params->times, ":", -1);
  guint64 first = 0, end = series->n_steps;

  if (g_strv_length (ends) != 2 || !parse_end (ends[0], &first) || !parse_end (ends[1], &end))
    return qd_fail (error, QD_ERROR_USAGE, _ ("The time steps “%s” are not A:B or all."),
                    params->times);
  if (first >= end || end > (guint64) series->n_steps)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("The time steps “%s” are not within 0:%d. A:B runs from A up to but not including B."),
        params->times, series->n_steps);

  *times = (QdRange){ first, end - first };
  return TRUE;
}

char *
qd_flow_name_frame (const char *path, gsize number)
{
  const char *dot = strrchr (path, '.');
  g_autofree char *name = g_strdup_printf ("frame-%05zu.png", number);

  if (names_file (path, QD_FLOW_PICTURE_FORMATS))
    return g_strdup_printf ("%.*s-%05zu%s", (int) (dot - path), path, number, dot);
  return g_build_filename (path, name, NULL);
}

static gboolean
add_to_video (Shoot *shoot, const QdFlowResult *result, GError **error)
{
  const double rate = shoot->params.frame_rate / QD_FLOW_TURNS_PER_SECOND;
  const int n = shoot->is_loop ? lround (LOOP_TURNS * rate) : 1;

  for (int i = 0; i < n; i++)
    {
      const double phase =
          shoot->is_loop ? (double) LOOP_TURNS * i / n : shoot->film.n_frames / rate;
      g_autoptr (QdSurface) frame = qd_job_check_cancelled (shoot->job, error)
                                        ? NULL
                                        : qd_flow_draw_frame (result, &shoot->params, phase, error);

      if (frame == NULL || !qd_flow_video_add (shoot->video, frame, error))
        return FALSE;
      shoot->film.n_frames++;
    }
  return TRUE;
}

static gboolean
keep_frame (Shoot *shoot, const QdFlowResult *result, gsize number, GError **error)
{
  g_autofree char *path = NULL;

  if (shoot->video != NULL)
    return add_to_video (shoot, result, error);

  shoot->film.n_frames++;
  if (shoot->path == NULL)
    return TRUE;

  path = qd_flow_name_frame (shoot->path, number);
  return qd_file_check_not_input (path, (const char *const *) shoot->series->paths, error)
         && qd_flow_save_picture (result, &shoot->params, path, error);
}

/* The step itself, and the first @n_frames - 1 of those on the way to the next. */
static gboolean
shoot_step (Shoot *shoot, int time, int n_frames, GError **error)
{
  const int substeps = shoot->params.substeps;

  for (int i = 0; i < n_frames; i++)
    {
      g_autoptr (GError) problem = NULL;
      g_autoptr (QdFlowResult) result = qd_flow_render (
          shoot->series, &shoot->params, time, (double) i / substeps, shoot->job, &problem);

      if (result == NULL)
        {
          shoot->film.n_skipped++;
          return qd_flow_skip_damage (shoot->job, problem, error);
        }
      if (!keep_frame (shoot, result, (gsize) time * substeps + i, error))
        return FALSE;
      if (shoot->film.first == NULL)
        shoot->film.first = g_steal_pointer (&result);
    }
  return TRUE;
}

static gboolean
shoot_all (Shoot *shoot, QdRange times, GError **error)
{
  for (gsize i = 0; i < times.count; i++)
    {
      if (!shoot_step (shoot, times.first + i, i + 1 < times.count ? shoot->params.substeps : 1,
                       error))
        return FALSE;
      qd_job_set_progress (shoot->job, (i + 1.0) / times.count);
    }

  if (shoot->film.n_frames == 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("None of the time steps can be read."));
  return shoot->video == NULL
         || qd_flow_video_commit (shoot->video, qd_job_get_cancellable (shoot->job), error);
}

gboolean
qd_flow_save_film (QdFlowSeries *series,
                   const QdFlowParams *params,
                   const char *path,
                   QdFlowFilm *film,
                   QdJob *job,
                   GError **error)
{
  const gboolean is_video = names_file (path, QD_FLOW_VIDEO_FORMATS);
  g_autoptr (QdFlowVideo) video = NULL;
  Shoot shoot = { series, *params, path, .job = job };
  gboolean done;
  QdRange times;

  if (!qd_flow_choose_times (series, params, &times, error))
    return FALSE;

  if (is_video)
    done = qd_file_check_not_input (path, (const char *const *) series->paths, error)
           && (video = qd_flow_video_new (path, params->frame_rate, error)) != NULL;
  else
    done =
        path == NULL || names_file (path, QD_FLOW_PICTURE_FORMATS)
        || (is_folder (path)
                ? qd_file_make_folder (path, error)
                : qd_fail (
                    error, QD_ERROR_USAGE,
                    _ ("Time steps go to a folder, or to a name that ends in one of: %s. End a new folder’s name with a slash."),
                    QD_FLOW_PICTURE_FORMATS " " QD_FLOW_VIDEO_FORMATS));

  shoot.video = video;
  shoot.is_loop = is_video && times.count == 1;
  shoot.params.projection = qd_flow_choose_projection (series, params);
  shoot.params.is_live = is_video;
  shoot.params.draft = 1;
  done = done && shoot_all (&shoot, times, error);

  if (done && film != NULL)
    *film = shoot.film;
  else
    g_clear_pointer (&shoot.film.first, qd_flow_result_unref);
  return done;
}
