/* Which time steps a film has, and where its frames go. */

#include "qd-flow-export.h"

#include "qd-file.h"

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
qd_flow_is_video (const char *path)
{
  return names_file (path, QD_FLOW_VIDEO_FORMATS);
}

gboolean
qd_flow_is_film (const char *path, const QdFlowParams *params)
{
  return params->times != NULL || params->frames != NULL || params->only_prepares
         || qd_flow_is_video (path) || (path != NULL && is_folder (path));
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
  const guint n_ends = g_strv_length (ends);
  guint64 first = 0, end = series->n_steps;

  if (n_ends < 1 || n_ends > 2 || !parse_end (ends[0], &first)
      || (n_ends == 2 && !parse_end (ends[1], &end)))
    return qd_fail (error, QD_ERROR_USAGE, _ ("The time steps “%s” are not A:B or all."),
                    params->times);
  if (n_ends == 1)
    end = first + 1;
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

gboolean
qd_flow_check_frames_path (const char *path, GError **error)
{
  return ((names_file (path, QD_FLOW_PICTURE_FORMATS) || is_folder (path))
          && !qd_output_is_stream (path))
         || qd_fail (
             error, QD_ERROR_USAGE,
             _ ("Time steps go to a folder, or to a name that ends in one of: %s. End a new folder’s name with a slash."),
             QD_FLOW_PICTURE_FORMATS " " QD_FLOW_VIDEO_FORMATS);
}
