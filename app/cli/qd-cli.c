#include "qd-cli.h"

#include "qd-cli-console.h"
#include "qd-cli-options.h"
#include "qd-file.h"
#include "qd-memory-cap.h"
#include "qd-proofs.h"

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

static const char *
get_output_formats (const QdCommand *command)
{
  return command->workload != NULL ? command->workload->output_formats : command->output_formats;
}

static gboolean
has_report_alone (const QdCommand *command)
{
  return g_strcmp0 (command->output_formats, QD_REPORT_ALONE) == 0;
}

gboolean
qd_call_check_output (QdCall *call, GError **error)
{
  const char *path = call->common->output;

  return path == NULL
         || (qd_file_check_format (path, get_output_formats (call->command), error)
             && qd_file_check_not_input (path, (const char *const *) call->arguments, error));
}

gboolean
qd_call_claim (QdCall *call, const char *path, GError **error)
{
  g_autofree char *name = path != NULL ? g_filename_display_name (path) : NULL;
  g_autofree char *target = path != NULL ? qd_output_locate (path) : NULL;

  if (target == NULL || g_str_equal (target, "/dev/null"))
    return TRUE;
  if (g_hash_table_contains (call->claimed, target))
    return qd_fail (error, QD_ERROR_USAGE, _ ("Two outputs would both go to “%s”."), name);
  if (g_str_equal (target, QD_STANDARD_OUTPUT))
    {
      if (call->common->json)
        return qd_fail (error, QD_ERROR_USAGE,
                        _ ("“%s” is standard output, where --json prints too."), name);
      qd_console_print_to_stderr ();
    }
  g_hash_table_add (call->claimed, g_steal_pointer (&target));
  return qd_output_try (path, error);
}

void
qd_call_warn_idle (QdCall *call, const char *option, const char *needed)
{
  if (g_hash_table_contains (call->given, option))
    qd_job_warn (call->job, _ ("--%s does nothing without --%s."), option, needed);
}

/* With a job of its own, which leaves the call's timing as it is. */
gboolean
qd_call_check_backend (QdCall *call, GError **error)
{
  g_autoptr (QdJob) job = qd_job_new (&call->common->target, NULL, NULL);

  return call->common->target.backend == QD_BACKEND_AUTO
         || qd_job_set_up (job, &qd_probe_program, error);
}

gboolean
qd_call_check_workload_names (QdCall *call, gboolean is_for_bench, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  g_autofree char *choices = NULL;

  for (guint i = 0; qd_proofs[i] != NULL; i++)
    if (is_for_bench || qd_proofs[i]->check != NULL)
      g_ptr_array_add (names, (gpointer) qd_proofs[i]->name);
  choices = g_strjoinv ("|", (GStrv) names->pdata);
  for (guint i = 0; call->arguments[i] != NULL; i++)
    if (!g_strv_contains ((const char *const *) names->pdata, call->arguments[i]))
      return qd_fail (error, QD_ERROR_USAGE, _ ("“%s” is not one of %s."), call->arguments[i],
                      choices);
  return TRUE;
}

gboolean
qd_call_names_workload (QdCall *call, const char *name)
{
  return call->arguments[0] == NULL
         || g_strv_contains ((const char *const *) call->arguments, name);
}

gboolean
qd_call_set_up (QdCall *call, GError **error)
{
  if (!qd_call_check_output (call, error))
    return FALSE;

  /* Warm runs do not pay for the driver, so auto should know about the GPUs. */
  if (call->common->repeat > 0 && call->common->target.backend == QD_BACKEND_AUTO)
    g_ptr_array_unref (qd_devices_list_gpus ());
  return qd_workload_set_up (call->command->workload, call->params, call->job, error);
}

gpointer
qd_call_load (QdCall *call, GError **error)
{
  if (!qd_call_set_up (call, error))
    return NULL;
  return qd_workload_load (call->command->workload, (const char *const *) call->arguments,
                           call->params, call->job, error);
}

/* A filtered image is a PNG too, but has no lettering. An SVG is left out because cairo's names in
 * it count all earlier surfaces, so the file would depend on the threads. */
static gboolean
loads_fonts_early (const QdCall *call)
{
  return call->common->output != NULL
         && qd_file_has_extension (call->common->output, ".png .pdf .html")
         && strstr (call->command->workload->output_formats, ".svg") != NULL;
}

gpointer
qd_call_run_source (QdCall *call, gpointer source, GError **error)
{
  const QdRepeat repeat = { .warm_up = call->common->repeat > 0,
                            .runs = MAX (call->common->repeat, 1) };

  /* Not sooner: reading has many short parallel steps, which would all wait for the thread that
   * shares its core with this one. */
  if (!call->has_run && loads_fonts_early (call) && qd_job_get_threads (call->job) > 1)
    call->fonts = qd_fonts_start_loading ();
  call->has_run = TRUE;

  return qd_workload_run (call->command->workload, source, call->params, call->job, &repeat,
                          &call->timing, error);
}

gboolean
qd_call_write (QdCall *call, gpointer result, GError **error)
{
  const double start_ms = qd_now_ms ();

  if (call->fonts != NULL)
    {
      qd_fonts_finish_loading (g_steal_pointer (&call->fonts));
      qd_job_count_writing (call->job, start_ms);
    }
  return call->common->output == NULL
         || qd_workload_write (call->command->workload, result, call->params, call->common->output,
                               call->job, error);
}

gpointer
qd_call_use_source (QdCall *call, gpointer source, GError **error)
{
  const QdWorkload *workload = call->command->workload;
  gpointer result = NULL;

  if (source != NULL && qd_call_claim (call, call->common->output, error))
    result = qd_call_run_source (call, source, error);
  if (result != NULL && !qd_call_write (call, result, error))
    g_clear_pointer (&result, workload->result_unref);
  g_clear_pointer (&source, workload->source_unref);
  return result;
}

gpointer
qd_call_run_workload (QdCall *call, GError **error)
{
  return qd_call_use_source (call, qd_call_load (call, error), error);
}

void
qd_call_add_timing (QdCall *call, const QdTiming *one, guint n)
{
  QdTiming *sum = &call->timing;
  QdTiming old = *sum;

  if (n == 0)
    {
      *sum = *one;
      return;
    }

  for (guint i = 0; i < old.n_lanes; i++)
    old.lanes[i].share *= n;
  for (const QdLaneTiming *lane = one->lanes; lane < one->lanes + one->n_lanes; lane++)
    {
      guint i = 0;

      while (i < old.n_lanes && !g_str_equal (old.lanes[i].device, lane->device))
        i++;
      if (i < old.n_lanes)
        {
          old.lanes[i].share += lane->share;
          old.lanes[i].busy_ms += lane->busy_ms;
        }
      else if (old.n_lanes < QD_MAX_LANES)
        old.lanes[old.n_lanes++] = *lane;
    }

  *sum = (QdTiming){ .backend = old.backend == one->backend ? old.backend : QD_BACKEND_HYBRID,
                     .setup_ms = MAX (old.setup_ms, one->setup_ms),
                     .host_ms = old.host_ms + one->host_ms,
                     .upload_ms = old.upload_ms + one->upload_ms,
                     .kernel_ms = old.kernel_ms + one->kernel_ms,
                     .download_ms = old.download_ms + one->download_ms,
                     .total_ms = old.total_ms + one->total_ms,
                     .n_runs = old.n_runs,
                     .fastest_ms = old.fastest_ms + one->fastest_ms,
                     .slowest_ms = old.slowest_ms + one->slowest_ms,
                     .warm_up_ms = old.warm_up_ms + one->warm_up_ms,
                     .is_on_gpu = old.is_on_gpu || one->is_on_gpu };
  for (guint i = 0; i < old.n_lanes; i++)
    qd_timing_add_lane (sum, old.lanes[i].device, old.lanes[i].share / (n + 1),
                        old.lanes[i].busy_ms);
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

static gboolean
run_monitored (QdCall *call, GError **error)
{
  G_GNUC_UNUSED g_autoptr (QdMonitor) monitor = NULL;

  if (!qd_memory_cap_check (0, 2, error))
    return FALSE;
  monitor = qd_monitor_new (call->job);
  return run (call, error);
}

static gboolean
saves_report (const QdCall *call)
{
  return has_report_alone (call->command) && call->common->output != NULL;
}

static gboolean
report (QdCall *call, GStrv warnings, GError **error)
{
  QdWait wait = qd_job_get_wait (call->job);
  g_autofree char *timing = qd_timing_describe (&call->timing), *whole = NULL;

  wait.wall_ms = qd_now_ms () - call->start_ms;
  whole = qd_wait_describe (&wait, &call->timing);
  qd_json_add_strings (call->json, "warnings", (const char *const *) warnings);
  qd_json_add_timing (call->json, "timing", &call->timing, &wait);
  if (saves_report (call) && !qd_json_write (call->json, TRUE, call->common->output, error))
    return FALSE;

  if (call->common->json)
    {
      g_autofree char *text = qd_json_to_text (call->json, FALSE);

      qd_console_print_raw (call->has_opened_json ? "," : "");
      qd_console_print_raw (text + call->has_opened_json);
      qd_console_print_raw ("\n");
      return TRUE;
    }

  if (wait.read_ms > 0)
    qd_call_print (call, "%s", whole);
  if (call->command->workload != NULL)
    qd_call_print (call, "%s", timing);
  g_print ("%s", call->text->str);
  return TRUE;
}

static gboolean
call_command (QdCall *call, GError **error)
{
  const QdJobOptions options = { .queue_flags = QD_QUEUE_COLD,
                                 .runs_once = call->common->repeat <= 0 };
  g_autoptr (QdJob) job = qd_job_new (&call->common->target, &options, NULL);
  g_autoptr (QdJson) json = qd_json_new ();
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GHashTable) claimed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_auto (GStrv) warnings = NULL;
  gboolean done;

  call->job = job;
  call->json = json;
  call->text = text;
  call->claimed = claimed;
  if (saves_report (call)
      && !(qd_call_check_output (call, error) && qd_call_claim (call, call->common->output, error)))
    return FALSE;
  done = run_monitored (call, error);
  g_clear_pointer (&call->fonts, qd_fonts_finish_loading);

  warnings = qd_job_dup_warnings (job);
  for (guint i = 0; warnings[i] != NULL; i++)
    g_printerr (_ ("Warning: %s\n"), warnings[i]);
  return done && report (call, warnings, error);
}

/* "-" and /dev/stdout have no extension to pick the format. */
static void
complete_output (const QdCommand *command, char **path)
{
  const char *format = command->stream_format != NULL ? command->stream_format
                       : has_report_alone (command)   ? QD_REPORT_ALONE
                                                      : ".csv";
  g_autofree char *completed = NULL;

  if (*path == NULL || strchr (*path, '.') != NULL || get_output_formats (command) == NULL)
    return;
  completed = g_strconcat (*path, format, NULL);
  if (qd_output_is_stream (*path) && qd_output_is_stream (completed))
    {
      g_free (*path);
      *path = g_steal_pointer (&completed);
    }
}

static char *
describe_output_and_example (const QdCommand *command)
{
  GString *text = g_string_new (NULL);

  if (get_output_formats (command) != NULL)
    g_string_printf (text, _ ("Formats of -o, which may be “-” for standard output: %s\n\n"),
                     get_output_formats (command));
  g_string_append_printf (text, _ ("Example:\n  quadrant-cli %s %s\n"), command->name,
                          command->example);
  return g_string_free (text, FALSE);
}

static gboolean
parse (QdCall *call, QdCommonOptions *common, GStrv *argv, GError **error)
{
  const QdCommand *command = call->command;
  g_autoptr (GOptionContext) context = g_option_context_new (command->usage);
  g_autofree char *ending = describe_output_and_example (command);
  const QdOptionSet sets[] = { { get_params (command), call->params },
                               { &qd_target_params, &common->target },
                               { &common_params, common } };
  guint n_arguments;

  g_option_context_set_summary (context, _ (command->summary));
  g_option_context_set_description (context, ending);
  if (!qd_options_parse (context, sets, G_N_ELEMENTS (sets), call->given, argv, error))
    return FALSE;

  /* JSON must be the same in every locale, its warnings included. */
  if (common->json || saves_report (call))
    {
      setlocale (LC_NUMERIC, "C");
      setlocale (LC_MESSAGES, "C");
    }

  complete_output (command, &common->output);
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
qd_command_main (const QdCommand *command, char **original_argv, double start_ms)
{
  g_autofree char *name = g_strconcat ("quadrant-cli ", command->name, NULL);
  g_auto (GStrv) argv = g_strdupv (original_argv);
  g_autoptr (GError) error = NULL;
  const QdParamTable *table = get_params (command);
  QdCommonOptions *common = qd_params_new (&common_params);
  g_autoptr (GHashTable) given = g_hash_table_new (g_str_hash, g_str_equal);
  QdCall call = { command, common, table != NULL ? qd_params_new (table) : NULL, .given = given,
                  .start_ms = start_ms };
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
      qd_options_print_answers (error, table);
      if (status == QD_EXIT_USAGE)
        g_printerr (_ ("See “%s --help”.\n"), name);
    }

  if (table != NULL)
    qd_params_free (table, call.params);
  qd_params_free (&common_params, common);
  return status;
}
