#include "qd-cli.h"

#include "qd-file.h"
#include "qd-proofs.h"

typedef struct
{
  int scale;
} Options;

static const QdParamSpec specs[] = {
  { "scale", NULL, N_ ("Make the example this many times larger"), QD_PARAM_INT,
    offsetof (Options, scale), "1", "N", 1, 10000 },
};

static const QdParamTable params = QD_PARAM_TABLE (Options, specs);

static gboolean
run (QdCall *call, GError **error)
{
  const QdProof *proof = qd_proofs_find (call->arguments[0]);
  const char *folder = call->common->output != NULL ? call->common->output : ".";
  g_auto (GStrv) files = NULL;
  double start_ms;

  if (!qd_call_check_workload_names (call, FALSE, error) || !qd_call_check_backend (call, error)
      || !qd_file_make_folder (folder, error))
    return FALSE;

  start_ms = qd_now_ms ();
  files = proof->write_example (folder, ((Options *) call->params)->scale, error);
  if (files == NULL)
    return FALSE;
  qd_job_count_writing (call->job, start_ms);

  qd_json_add_strings (call->json, "files", (const char *const *) files);
  for (guint i = 0; files[i] != NULL; i++)
    {
      g_autofree char *name = g_filename_display_name (files[i]);

      qd_call_print (call, "%s", name);
    }
  return TRUE;
}

const QdCommand qd_example_command = {
  .name = "example",
  .usage = "kriging|image|telemetry|flow|search",
  .summary = N_ ("Write a synthetic example into the folder given by -o"),
  .example = "flow -o examples --scale 4",
  .min_arguments = 1,
  .max_arguments = 1,
  .params = &params,
  .run = run,
};
