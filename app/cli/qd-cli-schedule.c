#include "qd-cli.h"

#include "qd-encoding.h"
#include "qd-file.h"
#include "qd-plan.h"
#include "qd-text.h"

typedef struct
{
  int policy;
  char *encoding;
} Options;

static const QdParamSpec specs[] = {
  { "policy", NULL, N_ ("How the tasks are shared out"), QD_PARAM_CHOICE,
    offsetof (Options, policy), "lst", .choices = qd_policies },
  QD_ENCODING_PARAM (offsetof (Options, encoding), N_ ("The encoding of the table (UTF-8)")),
};

static const QdParamTable params = QD_PARAM_TABLE (Options, specs);

static QdPlan *
plan_timed (QdCall *call, const QdCosts *costs, QdPolicy policy)
{
  const int runs = MAX (call->common->repeat, 1);
  g_autoptr (QdJob) job = qd_job_new (&QD_TARGET (QD_BACKEND_SCALAR), NULL, NULL);
  g_autofree QdTiming *timings = g_new (QdTiming, runs);
  QdPlan *plan = call->common->repeat > 0 ? qd_plan_new (costs, policy) : NULL;

  for (int i = 0; i < runs; i++)
    {
      g_clear_pointer (&plan, qd_plan_free);
      qd_job_begin (job);
      plan = qd_plan_new (costs, policy);
      qd_job_end (job, &timings[i]);
    }
  call->timing = qd_timing_pick_median (timings, runs);
  return plan;
}

static gboolean
write_plan (const QdCosts *costs, const QdPlan *plan, const char *path, GError **error)
{
  g_autoptr (GString) text = g_string_new ("task,device,start,end\n");
  g_autofree double *clocks = g_new0 (double, costs->n_devices);

  for (guint task = 0; task < costs->n_tasks; task++)
    {
      const guint device = plan->devices[task];

      g_string_append_printf (text, "%u,%u,", task, device);
      qd_text_append_double (text, clocks[device]);
      clocks[device] += qd_costs_get (costs, task, device);
      g_string_append_c (text, ',');
      qd_text_append_double (text, clocks[device]);
      g_string_append_c (text, '\n');
    }
  return qd_file_write (path, text->str, text->len, error);
}

static void
report_policies (QdCall *call, QdPlan *const *plans, QdPolicy chosen)
{
  const double bound = plans[QD_POLICY_LST]->lower_bound;

  qd_call_print (call, _ ("No plan can take less than %s s."), qd_label_number (bound, 6).text);
  qd_call_print (call, "\n  %-7s %12s %12s", _ ("Policy"), _ ("Seconds"), _ ("Above that"));
  qd_json_begin_object (call->json, "policies");
  for (QdPolicy policy = 0; policy < QD_N_POLICIES; policy++)
    {
      qd_json_add_double (call->json, qd_policies[policy].name, plans[policy]->makespan);
      qd_call_print (call, "%c %-7s %12s %11.3f%%", policy == chosen ? '*' : ' ',
                     qd_policies[policy].name, qd_label_number (plans[policy]->makespan, 6).text,
                     100 * qd_plan_gap (plans[policy]->makespan, bound));
    }
  qd_json_end_object (call->json);

  qd_json_add_string (call->json, "policy", qd_policies[chosen].name);
  qd_json_add_double (call->json, "makespan", plans[chosen]->makespan);
  qd_json_add_double (call->json, "lower_bound", bound);
  qd_json_add_double (call->json, "gap", qd_plan_gap (plans[chosen]->makespan, bound));
}

static void
report_plan (QdCall *call, const QdCosts *costs, GStrv names, const QdPlan *plan)
{
  g_autofree guint *counts = g_new0 (guint, costs->n_devices);
  gboolean has_names = FALSE;

  qd_json_begin_array (call->json, "assignment");
  for (guint task = 0; task < costs->n_tasks; task++)
    {
      qd_json_add_int (call->json, NULL, plan->devices[task]);
      counts[plan->devices[task]]++;
    }
  qd_json_end_array (call->json);

  for (guint device = 0; device < costs->n_devices; device++)
    has_names |= *names[device] != '\0';
  qd_call_print (call, "\n  %-7s %12s %12s %8s%s%s", _ ("Device"), _ ("Seconds"), _ ("Busy"),
                 _ ("Tasks"), has_names ? "  " : "", has_names ? _ ("Name") : "");
  qd_json_begin_array (call->json, "loads");
  for (guint device = 0; device < costs->n_devices; device++)
    {
      qd_json_add_double (call->json, NULL, plan->loads[device]);
      qd_call_print (call, "  %-7u %12s %11.1f%% %8u%s%s", device,
                     qd_label_number (plan->loads[device], 6).text,
                     plan->makespan > 0 ? 100 * plan->loads[device] / plan->makespan : 0,
                     counts[device], *names[device] != '\0' ? "  " : "", names[device]);
    }
  qd_json_end_array (call->json);
  qd_call_print (call, _ ("\nPlanned in %s."), qd_label_duration (call->timing.total_ms).text);
}

static gboolean
run (QdCall *call, GError **error)
{
  const Options *options = call->params;
  const QdPolicy chosen = options->policy;
  const char *output = call->common->output;
  g_autoptr (GPtrArray) plans = g_ptr_array_new_with_free_func ((GDestroyNotify) qd_plan_free);
  g_autoptr (QdCosts) costs = NULL;
  g_auto (GStrv) devices = NULL;
  double start_ms;

  if (!qd_call_check_output (call, error) || !qd_call_claim (call, output, error)
      || !qd_call_check_backend (call, error))
    return FALSE;

  start_ms = qd_now_ms ();
  if ((costs = qd_costs_read (call->arguments[0], options->encoding, &devices, error)) == NULL)
    return FALSE;
  qd_job_count_reading (call->job, start_ms);

  for (QdPolicy policy = 0; policy < QD_N_POLICIES; policy++)
    g_ptr_array_add (plans, policy == chosen ? plan_timed (call, costs, policy)
                                             : qd_plan_new (costs, policy));
  report_policies (call, (QdPlan **) plans->pdata, chosen);
  report_plan (call, costs, devices, plans->pdata[chosen]);
  if (output == NULL)
    return TRUE;

  start_ms = qd_now_ms ();
  if (!write_plan (costs, plans->pdata[chosen], output, error))
    return FALSE;
  qd_job_count_writing (call->job, start_ms);
  return TRUE;
}

const QdCommand qd_schedule_command = {
  .name = "schedule",
  .usage = "COSTS.csv",
  .summary = N_ ("Share tasks among unequal devices, from a row of seconds for each task"),
  .example = "costs.csv --policy lst -o plan.csv",
  .min_arguments = 1,
  .max_arguments = 1,
  .params = &params,
  .run = run,
  .output_formats = ".csv",
};
