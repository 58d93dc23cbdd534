#include "qd-cli.h"

static gboolean
run (QdCall *call, GError **error)
{
  g_autoptr (GArray) targets = qd_targets_survey ();

  if (!qd_call_check_backend (call, error))
    return FALSE;

  qd_json_begin_array (call->json, "devices");
  for (guint i = 0; i < targets->len; i++)
    {
      const QdTargetStatus *status = &g_array_index (targets, QdTargetStatus, i);
      const char *backend = qd_backend_get_name (status->target.backend);
      const int index = MAX (status->target.device, 0);

      qd_json_begin_object (call->json, NULL);
      qd_json_add_string (call->json, "backend", backend);
      qd_json_add_int (call->json, "index", index);
      qd_json_add_string (call->json, "name", status->name);
      qd_json_add_boolean (call->json, "available", status->problem == NULL);
      qd_json_add_string (call->json, "reason", status->problem);
      qd_json_end_object (call->json);

      if (status->problem == NULL)
        qd_call_print (call, "%-7s %d  %s", backend, index, status->name);
      else
        qd_call_print (call, _ ("%-7s -  Not available. %s"), backend, status->problem);
    }
  qd_json_end_array (call->json);
  return TRUE;
}

const QdCommand qd_devices_command = {
  .name = "devices",
  .summary = N_ ("List every backend, with the reason for any that is unavailable"),
  .example = "--json",
  .run = run,
  .output_formats = QD_REPORT_ALONE,
};
