/* The files that Quadrant saves: a workspace, a preset or benchmark results. */

#include "qd-chart.h"
#include "qd-fuzz-telemetry.h"
#include "qd-workloads.h"
#include "qd-workspace.h"

static void
read_workspace (const char *path)
{
  GError *error = NULL;
  g_autoptr (QdWorkspace) workspace = qd_workspace_read (path, qd_workloads, &error);

  if (!qd_fuzz_check (workspace != NULL, &error))
    return;
  for (guint i = 0; i < workspace->warnings->len; i++)
    g_assert_true (g_utf8_validate (workspace->warnings->pdata[i], -1, NULL));
  for (guint i = 0; i < workspace->panes->len; i++)
    {
      const QdPaneState *state = workspace->panes->pdata[i];

      g_assert_true (isfinite (state->camera.x) && isfinite (state->camera.y)
                     && state->camera.zoom > 0);
      g_assert_cmpuint (state->backend, <, QD_N_BACKENDS);
      for (guint k = 0; state->paths != NULL && state->paths[k] != NULL; k++)
        g_assert_true (g_path_is_absolute (state->paths[k]));
    }
}

static void
read_preset (const char *path)
{
  const QdLinkOptions options = { qd_fuzz_open_link (), .preset = (char *) path };
  GError *error = NULL;
  QdLink link;

  if (qd_fuzz_check (
          qd_link_options_resolve (&options, qd_telemetry_workload.params, &link, &error), &error))
    g_assert_cmpint (link.frame_length, <=, QD_MAX_FRAME_BYTES);
}

static void
read_report (const char *path)
{
  GError *error = NULL;
  g_autoptr (QdReport) report = qd_report_read (path, &error);

  if (!qd_fuzz_check (report != NULL, &error))
    return;
  g_free (qd_report_describe_machine (report));
  for (const QdSubject *subject = qd_subjects; subject->name != NULL; subject++)
    for (QdChartKind kind = 0; kind < QD_N_CHART_KINDS; kind++)
      g_free (qd_chart_dup_headline (&(QdChart){ report, subject, kind }));
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  const char *path = qd_fuzz_store (0, data, size);

  read_workspace (path);
  read_preset (path);
  read_report (path);
  return 0;
}
