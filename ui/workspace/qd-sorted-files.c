#include "qd-sorted-files.h"

#include "qd-file.h"
#include "qd-path.h"
#include "qd-tasks.h"
#include "qd-workloads.h"

static void
sorted_files_free (gpointer data)
{
  g_autofree QdSortedFiles *files = data;

  g_strfreev (files->paths);
  g_free (files->workloads);
  g_clear_error (&files->error);
  g_clear_pointer (&files->run, qd_report_free);
  g_clear_pointer (&files->workspace, qd_workspace_free);
  g_clear_pointer (&files->workspace_run, qd_report_free);
  g_clear_error (&files->workspace_run_error);
  g_clear_pointer (&files->targets, g_array_unref);
}

/* The name that recent files, workspaces and copied commands will use. */
static void
make_absolute (char **path)
{
  g_autofree char *given = *path;
  g_autofree char *from_uri = g_filename_from_uri (given, NULL, NULL);

  *path = g_str_equal (given, "-")
              ? g_steal_pointer (&given)
              : qd_path_make_absolute (from_uri != NULL ? from_uri : given, NULL);
}

/* Any bytes pass for a capture, so a workspace's files are looked at like all others. A missing one
 * is left to its pane. */
static void
refuse_other_formats (const QdWorkspace *workspace)
{
  for (guint i = 0; i < workspace->panes->len; i++)
    {
      QdPaneState *state = workspace->panes->pdata[i];
      g_autoptr (GError) error = NULL;

      if (state->paths != NULL && state->paths[1] == NULL
          && g_file_test (state->paths[0], G_FILE_TEST_IS_REGULAR)
          && qd_workloads_sniff (state->paths[0], state->workload, &error) == NULL)
        state->refusal = g_strdup (error->message);
    }
}

static void
sort_file (QdSortedFiles *files, guint index)
{
  const char *path = files->paths[index];
  GError **error = files->error == NULL ? &files->error : NULL;

  if (files->workspace == NULL
      && (qd_file_has_extension (path, QD_WORKSPACE_EXTENSION)
          || qd_json_sniff (path, QD_WORKSPACE_FORMAT)))
    files->workspace = qd_workspace_read (files->workspace_path = path, qd_workloads, error);
  else if (files->run == NULL && qd_json_sniff (path, QD_REPORT_FORMAT))
    files->run = qd_report_read (files->run_path = path, error);
  else
    files->workloads[index] = qd_workloads_sniff (path, files->preferred, error);
}

static void
sort_files (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  QdSortedFiles *files = data;

  for (guint i = 0; files->paths[i] != NULL; i++)
    {
      make_absolute (&files->paths[i]);
      sort_file (files, i);
    }
  if (files->workspace != NULL)
    {
      files->targets = qd_targets_survey ();
      refuse_other_formats (files->workspace);
      if (files->workspace->lab_run != NULL)
        files->workspace_run =
            qd_report_read (files->workspace->lab_run, &files->workspace_run_error);
    }
  g_task_return_pointer (task, files, NULL);
}

void
qd_sort_files_async (const char *const *paths,
                     const QdWorkload *preferred,
                     GAsyncReadyCallback callback,
                     gpointer data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, data);
  const QdSortedFiles files = { g_strdupv ((GStrv) paths),
                                g_new0 (const QdWorkload *, g_strv_length ((GStrv) paths)),
                                .preferred = preferred };

  g_task_set_task_data (task, g_memdup2 (&files, sizeof files), sorted_files_free);
  qd_task_run (task, sort_files);
}

QdSortedFiles *
qd_sort_files_finish (GAsyncResult *result)
{
  return g_task_propagate_pointer (G_TASK (result), NULL);
}
