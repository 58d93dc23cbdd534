#include "qd-cli.h"

#include "qd-cli-options.h"
#include "qd-file.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#define PROGRESS_INTERVAL_US (250 * 1000)

static const QdParamSpec common_specs[] = {
  { "repeat", NULL, N_ ("Warm up once, then time this many runs and report the median"),
    QD_PARAM_INT, offsetof (QdCommonOptions, repeat), NULL, "N", 1, 1e6 },
  { "json", NULL, N_ ("Print one JSON object"), QD_PARAM_FLAG, offsetof (QdCommonOptions, json) },
  { "output", NULL, N_ ("Where to write; the extension picks the format"), QD_PARAM_PATH,
    offsetof (QdCommonOptions, output), NULL, "PATH" },
};

static const QdParamTable common_params = QD_PARAM_TABLE (QdCommonOptions, common_specs);

void
qd_call_print (QdCall *call, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_string_append_vprintf (call->text, format, arguments);
  va_end (arguments);
  g_string_append_c (call->text, '\n');
}

static const QdParamTable *
get_params (const QdCommand *command)
{
  return command->params != NULL     ? command->params
         : command->workload != NULL ? command->workload->params
                                     : NULL;
}

gboolean
qd_call_check_overwrite (QdCall *call, const char *path, GError **error)
{
  return qd_file_check_not_input (path, (const char *const *) call->arguments, error);
}

gboolean
qd_call_check_workload_names (QdCall *call, const QdWorkload *const *known, GError **error)
{
  for (guint i = 0; call->arguments[i] != NULL; i++)
    for (guint j = 0; known[j] == NULL || !g_str_equal (known[j]->name, call->arguments[i]); j++)
      if (known[j] == NULL)
        return qd_fail (error, QD_ERROR_USAGE, _ ("“%s” is not a workload."), call->arguments[i]);
  return TRUE;
}

gboolean
qd_call_names_workload (QdCall *call, const QdWorkload *workload)
{
  return call->arguments[0] == NULL
         || g_strv_contains ((const char *const *) call->arguments, workload->name);
}

gpointer
qd_call_load (QdCall *call, GError **error)
{
  const QdWorkload *workload = call->command->workload;
  const char *output = call->common->output;

  if (output != NULL
      && !(qd_workload_check_output (workload, output, error)
           && qd_call_check_overwrite (call, output, error)))
    return NULL;

  /* Warm runs do not pay for the driver, so auto should know about the GPUs. */
  if (call->common->repeat > 0 && call->common->target.backend == QD_BACKEND_AUTO)
    g_ptr_array_unref (qd_devices_list_gpus ());

  return qd_workload_load (workload, (const char *const *) call->arguments, call->params, call->job,
                           error);
}

gpointer
qd_call_run_source (QdCall *call, gpointer source, GError **error)
{
  const QdWorkload *workload = call->command->workload;
  const char *output = call->common->output;
  const QdRepeat repeat = { .warm_up = call->common->repeat > 0,
                            .runs = MAX (call->common->repeat, 1) };
  gpointer result =
      qd_workload_run (workload, source, call->params, call->job, &repeat, &call->timing, error);

  if (result != NULL && output != NULL
      && !workload->write (result, call->params, output, call->job, error))
    g_clear_pointer (&result, workload->result_unref);
  return result;
}

gpointer
qd_call_run_workload (QdCall *call, GError **error)
{
  gpointer source = qd_call_load (call, error),
           result = source != NULL ? qd_call_run_source (call, source, error) : NULL;

  g_clear_pointer (&source, call->command->workload->source_unref);
  return result;
}

static gboolean
run (QdCall *call, GError **error)
{
  const QdCommand *command = call->command;
  gpointer result;

  if (command->run != NULL)
    {
      gboolean done;

      qd_job_begin (call->job);
      done = command->run (call, error);
      if (done && call->timing.n_lanes == 0)
        qd_job_end (call->job, &call->timing);
      return done;
    }

  result = qd_call_run_workload (call, error);
  if (result == NULL)
    return FALSE;
  command->report (call, result);
  command->workload->result_unref (result);
  return TRUE;
}

typedef struct
{
  QdJob *job;
  GAsyncQueue *stop;
} Progress;

static gpointer
show_progress (gpointer data)
{
  const Progress *progress = data;
  gboolean is_shown = FALSE;

  while (g_async_queue_timeout_pop (progress->stop, PROGRESS_INTERVAL_US) == NULL)
    if (qd_job_get_progress (progress->job) > 0)
      {
        g_printerr ("\r%3.0f%%", 100 * qd_job_get_progress (progress->job));
        is_shown = TRUE;
      }
  if (is_shown)
    g_printerr ("\r    \r");
  return NULL;
}

static gboolean
run_with_progress (QdCall *call, GError **error)
{
  g_autoptr (GAsyncQueue) stop = g_async_queue_new ();
  Progress progress = { call->job, stop };
  GThread *thread =
      isatty (STDERR_FILENO) ? g_thread_new ("progress", show_progress, &progress) : NULL;
  const gboolean done = run (call, error);

  g_async_queue_push (stop, call);
  g_clear_pointer (&thread, g_thread_join);
  return done;
}

static gboolean
print_report (QdCall *call, GStrv warnings, GError **error)
{
  if (call->common->json)
    {
      g_autofree char *text = NULL;

      qd_json_add_strings (call->json, "warnings", (const char *const *) warnings);
      qd_json_add_timing (call->json, "timing", &call->timing);
      text = qd_json_to_text (json_builder_end_object (call->json), FALSE);
      printf ("%s%s\n", call->has_opened_json ? "," : "", text + call->has_opened_json);
    }
  else
    {
      g_autofree char *timing = qd_timing_describe (&call->timing);

      if (call->command->workload != NULL)
        qd_call_print (call, "%s", timing);
      g_print ("%s", call->text->str);
    }

  return (fflush (stdout) == 0 && !ferror (stdout))
         || qd_fail (error, QD_ERROR_OUTPUT, _ ("Cannot write to standard output: %s."),
                     g_strerror (errno));
}

static gboolean
call_command (QdCall *call, GError **error)
{
  g_autoptr (QdJob) job =
      qd_job_new (&call->common->target, &(QdJobOptions){ .queue_flags = QD_QUEUE_COLD }, NULL);
  g_autoptr (JsonBuilder) json = json_builder_begin_object (json_builder_new ());
  g_autoptr (GString) text = g_string_new (NULL);
  g_auto (GStrv) warnings = NULL;
  gboolean done;

  call->job = job;
  call->json = json;
  call->text = text;
  done = run_with_progress (call, error);

  warnings = qd_job_dup_warnings (job);
  for (guint i = 0; warnings[i] != NULL; i++)
    g_printerr (_ ("Warning: %s\n"), warnings[i]);
  return done && print_report (call, warnings, error);
}

static gboolean
parse (QdCall *call, QdCommonOptions *common, GStrv *argv, GError **error)
{
  const QdCommand *command = call->command;
  g_autoptr (GOptionContext) context = g_option_context_new (command->usage);
  g_autofree char *example =
      g_strdup_printf (_ ("Example:\n  quadrant-cli %s %s\n"), command->name, command->example);
  const QdOptionSet sets[] = { { get_params (command), call->params },
                               { &qd_target_params, &common->target },
                               { &common_params, common } };
  guint n_arguments;

  g_option_context_set_summary (context, _ (command->summary));
  g_option_context_set_description (context, example);
  g_option_context_set_main_group (context, qd_option_group_new (sets, G_N_ELEMENTS (sets)));
  if (!g_option_context_parse_strv (context, argv, error))
    return FALSE;

  /* JSON has sentences in it too, and is to be the same in every locale. */
  if (common->json)
    {
      setlocale (LC_NUMERIC, "C");
      setlocale (LC_MESSAGES, "C");
    }

  call->arguments = *argv + 1 + (g_strcmp0 ((*argv)[1], "--") == 0);
  n_arguments = g_strv_length (call->arguments);
  if (n_arguments < command->min_arguments)
    return qd_fail (error, QD_ERROR_USAGE, _ ("This command needs %s."), command->usage);
  if (n_arguments > command->max_arguments)
    return qd_fail (error, QD_ERROR_USAGE, _ ("“%s” is one argument too many."),
                    call->arguments[command->max_arguments]);
  return TRUE;
}

int
qd_command_main (const QdCommand *command, char **original_argv)
{
  g_autofree char *name = g_strconcat ("quadrant-cli ", command->name, NULL);
  g_auto (GStrv) argv = g_strdupv (original_argv);
  g_autoptr (GError) error = NULL;
  const QdParamTable *table = get_params (command);
  QdCommonOptions *common = qd_params_new (&common_params);
  QdCall call = { command, common, table != NULL ? qd_params_new (table) : NULL };
  int status;

  g_set_prgname (name);
  common->target = QD_TARGET (QD_BACKEND_AUTO);

  if (parse (&call, common, &argv, &error) && call_command (&call, &error))
    status = call.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
  else
    {
      status = error->domain == G_OPTION_ERROR || g_error_matches (error, QD_ERROR, QD_ERROR_USAGE)
                   ? QD_EXIT_USAGE
                   : EXIT_FAILURE;
      g_printerr ("%s: %s\n", name, error->message);
      if (status == QD_EXIT_USAGE)
        g_printerr (_ ("See “%s --help”.\n"), name);
    }

  if (table != NULL)
    qd_params_free (table, call.params);
  qd_params_free (&common_params, common);
  return status;
}
