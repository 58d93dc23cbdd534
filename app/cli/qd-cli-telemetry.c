#include "qd-cli.h"

#include "qd-file.h"
#include "qd-memory-guard.h"
#include "qd-telemetry.h"
#include "qd-text.h"

/* The text report lists no more parameters than this. */
#define MAX_LISTED_SERIES 40
#define MAX_LISTED_EVENTS 20
/* Of an object in JSON-GLib's tree, with its text. */
#define JSON_ENTRY_BYTES 2048

static QdLabel
label_key (guint number)
{
  QdLabel label;

  g_snprintf (label.text, sizeof label.text, "%u", number);
  return label;
}

/* Those of @channels that have frames. */
static void
add_channels (QdJson *json, const char *name, const QdPass *pass, guint64 channels)
{
  qd_json_begin_array (json, name);
  for (guint i = 0; i < QD_N_CHANNELS; i++)
    if (qd_has_channel (channels, i) && pass->counts.link.channels[i].frames > 0)
      qd_json_add_int (json, NULL, i);
  qd_json_end_array (json);
}

static void
add_frame_settings (QdJson *json, const QdPass *pass)
{
  const QdLink *link = &pass->capture->link;
  const QdChannelSettings channels = pass->rules.link.channels;

  qd_json_add_string (json, "type", link->frame_type == QD_FRAME_TM ? "tm" : "aos");
  qd_json_add_int (json, "frame_length", link->frame_length);
  qd_json_add_int (json, "scid", link->spacecraft);
  qd_json_add_string (json, "asm", link->input == QD_INPUT_CADU ? "1ACFFC1D" : NULL);
  if (link->randomizer == QD_RANDOMIZER_NONE)
    qd_json_add_null (json, "randomizer");
  else
    qd_json_add_int (json, "randomizer", link->randomizer == QD_RANDOMIZER_255 ? 255 : 131071);
  qd_json_add_int (json, "rs_interleave", link->rs_interleave);
  qd_json_add_boolean (json, "fhec", link->has_fhec);
  qd_json_add_int (json, "insert_zone", link->insert_zone);
  if (link->frame_type == QD_FRAME_TM)
    qd_json_add_string (json, "ocf", "header flag");
  else
    qd_json_add_boolean (json, "ocf", link->has_ocf);
  qd_json_add_boolean (json, "fecf", link->has_fecf);
  if (link->frame_gap > 0)
    qd_json_add_int (json, "frame_gap", link->frame_gap);
  if (channels.with_ocf != link->has_ocf * G_MAXUINT64)
    add_channels (json, "ocf_channels", pass, channels.with_ocf);
  if (channels.with_packets != G_MAXUINT64)
    add_channels (json, "packet_channels", pass, channels.with_packets);
}

static void
report_link (QdCall *call, const QdPass *pass)
{
  const QdLink *link = &pass->capture->link;
  g_autofree char *description = qd_link_describe (link);

  qd_json_begin_object (call->json, "link");
  if (link->input == QD_INPUT_PACKETS)
    {
      qd_json_add_string (call->json, "type", "packets");
      qd_json_add_int (call->json, "packet_prefix", link->packet_prefix);
      if (link->file_header > 0)
        qd_json_add_int (call->json, "file_header", link->file_header);
    }
  else
    add_frame_settings (call->json, pass);
  qd_json_end_object (call->json);
  qd_call_print (call, "%s", description);
}

static void
report_channels (QdCall *call, const QdPass *pass)
{
  qd_json_begin_object (call->json, "vcs");
  for (guint i = 0; i < QD_N_CHANNELS; i++)
    {
      const QdChannelCounts *channel = &pass->counts.link.channels[i];

      if (channel->frames == 0)
        continue;
      qd_json_begin_object (call->json, label_key (i).text);
      qd_json_add_int (call->json, "frames", channel->frames);
      qd_json_add_int (call->json, "gaps", channel->gaps);
      qd_json_add_int (call->json, "missing_frames", channel->missing_frames);
      qd_json_end_object (call->json);
      qd_call_print (call,
                     pass->capture->link.frame_type == QD_FRAME_TM && channel->gaps > 0
                         ? _ ("  Channel %u: frames %s, gaps %s, missing frames at least %s")
                         : _ ("  Channel %u: frames %s, gaps %s, missing frames %s"),
                     i, qd_label_count (channel->frames).text, qd_label_count (channel->gaps).text,
                     qd_label_count (channel->missing_frames).text);
    }
  qd_json_end_object (call->json);
}

/* Apart from the channels' counts above, whose keys are those that other decoders give. */
static void
report_channel_faults (QdJson *json, const QdChannelCounts *channels)
{
  qd_json_begin_object (json, "faults_per_vc");
  for (guint i = 0; i < QD_N_CHANNELS; i++)
    if (channels[i].rs_corrected_frames + channels[i].rejected_frames > 0)
      {
        qd_json_begin_object (json, label_key (i).text);
        qd_json_add_int (json, "rs_corrected_frames", channels[i].rs_corrected_frames);
        qd_json_add_int (json, "rejected_frames", channels[i].rejected_frames);
        qd_json_end_object (json);
      }
  qd_json_end_object (json);
}

static void
report_apids (QdCall *call, const QdPass *pass)
{
  qd_json_begin_object (call->json, "packets_per_apid");
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    if (pass->apids[apid].packets > 0)
      {
        qd_json_add_int (call->json, label_key (apid).text, pass->apids[apid].packets);
        qd_call_print (call, _ ("  APID %u: packets %s, sequence jumps %s"), apid,
                       qd_label_count (pass->apids[apid].packets).text,
                       qd_label_count (pass->apids[apid].sequence_jumps).text);
      }
  qd_json_end_object (call->json);

  qd_json_begin_object (call->json, "sequence_jumps_per_apid");
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    if (pass->apids[apid].sequence_jumps > 0)
      qd_json_add_int (call->json, label_key (apid).text, pass->apids[apid].sequence_jumps);
  qd_json_end_object (call->json);
}

/* The text names only what happened. */
static void
report_rare_count (QdCall *call, const char *key, const char *label, guint64 count)
{
  qd_json_add_int (call->json, key, count);
  if (count > 0)
    qd_call_print (call, _ ("  %s: %s"), label, qd_label_count (count).text);
}

static void
report_counts (QdCall *call, const QdPass *pass)
{
  const QdDecodeCounts *counts = &pass->counts;
  QdJson *json = call->json;

  qd_json_begin_object (json, "counts");
  qd_json_add_int (json, "frames_read", counts->link.frames_read);
  qd_json_add_int (json, "sync_losses", counts->link.sync_losses);
  qd_json_add_int (json, "rs_corrected_symbols", counts->link.rs_corrected_symbols);
  qd_json_add_int (json, "rs_corrected_frames", counts->link.rs_corrected_frames);
  qd_json_add_int (json, "rs_failed_frames", counts->link.rs_failed_frames);
  qd_json_add_int (json, "fhec_failed_frames", counts->link.fhec_failed_frames);
  qd_json_add_int (json, "crc_failed_frames", counts->link.crc_failed_frames);
  qd_json_add_int (json, "foreign_frames", counts->link.foreign_frames);
  qd_json_add_int (json, "skipped_bytes", counts->link.skipped_bytes);
  qd_json_add_int (json, "trailing_bytes", counts->link.trailing_bytes);
  if (pass->capture->link.input != QD_INPUT_PACKETS)
    qd_call_print (call, _ ("Frames: read %s, corrected %s, rejected %s"),
                   qd_label_count (counts->link.frames_read).text,
                   qd_label_count (counts->link.rs_corrected_frames).text,
                   qd_label_count (qd_link_counts_get_rejected (&counts->link)).text);
  report_rare_count (call, "duplicate_frames", _ ("Duplicate frames"),
                     counts->link.duplicate_frames);
  report_rare_count (call, "reordered_frames", _ ("Frames that came late"),
                     counts->link.reordered_frames);
  report_channels (call, pass);
  report_channel_faults (json, counts->link.channels);

  qd_json_add_int (json, "packets", counts->packets);
  qd_json_add_int (json, "idle_packets", counts->idle_packets);
  qd_json_add_int (json, "discarded_packets", counts->link.discarded_packets);
  qd_json_add_int (json, "encapsulation_packets", counts->link.encapsulation_packets);
  qd_json_add_int (json, "packet_bytes", counts->packet_bytes);
  qd_json_add_int (json, "values", qd_capture_has_dictionary (pass->capture) ? pass->n_values : 0);
  qd_call_print (call, _ ("Packets: whole %s, idle %s, broken %s"),
                 qd_label_count (counts->packets).text, qd_label_count (counts->idle_packets).text,
                 qd_label_count (counts->link.discarded_packets).text);
  report_rare_count (call, "crc_failed_packets", _ ("Packets that failed their CRC"),
                     counts->crc_failed_packets);
  report_rare_count (call, "spliced_packets", _ ("Packets that may be spliced"),
                     counts->spliced_packets);
  report_rare_count (call, "reordered_packets", _ ("Packets that came late"),
                     counts->reordered_packets);
  report_rare_count (call, "duplicate_packets", _ ("Duplicate packets"), counts->duplicate_packets);
  report_rare_count (call, "telecommand_packets", _ ("Telecommands"), counts->telecommand_packets);
  report_rare_count (call, "whole_groups", _ ("Whole groups of segments"), counts->whole_groups);
  report_rare_count (call, "incomplete_groups", _ ("Incomplete groups of segments"),
                     counts->incomplete_groups);
  report_apids (call, pass);
  qd_json_end_object (json);
}

static void
add_statistics (QdJson *json, const QdSeries *series, const QdStatistics *statistics)
{
  const gboolean is_raw =
      statistics == &series->raw || series->parameter->type->kind == QD_KIND_STATE;
  g_autofree char *name = g_strconcat (series->parameter->name, is_raw ? ".raw" : "", NULL);

  qd_json_begin_object (json, NULL);
  qd_json_add_int (json, "apid", series->apid);
  qd_json_add_string (json, "name", name);
  qd_json_add_int (json, "count", qd_statistics_get_count (statistics));
  if (statistics->n_integers > 0 && statistics->n_reals == 0)
    {
      qd_json_add_int (json, "min", statistics->integer_min);
      qd_json_add_int (json, "max", statistics->integer_max);
      qd_json_add_int (json, "sum", statistics->integer_sum);
    }
  else
    {
      qd_json_add_double (json, "min", qd_statistics_get_min (statistics));
      qd_json_add_double (json, "max", qd_statistics_get_max (statistics));
      qd_json_add_double (json, "sum", qd_statistics_get_sum (statistics));
    }
  qd_json_end_object (json);
}

static void
report_parameters (QdCall *call, const QdPass *pass)
{
  guint n_listed = 0;

  qd_json_begin_array (call->json, "parameters");
  for (guint i = 0; i < pass->series->len && qd_capture_has_dictionary (pass->capture); i++)
    {
      const QdSeries *series = pass->series->pdata[i];
      const QdParameterType *type = series->parameter->type;
      const double min = qd_statistics_get_min (&series->values),
                   max = qd_statistics_get_max (&series->values);

      if (!qd_parameter_type_is_numeric (type))
        continue;
      if (call->common->json)
        add_statistics (call->json, series, &series->values);
      if (call->common->json && series->is_calibrated)
        add_statistics (call->json, series, &series->raw);

      if (series->is_header || !(min < max) || n_listed++ >= MAX_LISTED_SERIES)
        continue;
      if (n_listed == 1)
        qd_call_print (call, "%s", _ ("Parameters that change:"));
      qd_call_print (call, _ ("  %u/%s: %s to %s %s"), series->apid, series->parameter->name,
                     qd_label_number (min, 6).text, qd_label_number (max, 6).text,
                     type->unit != NULL ? type->unit : "");
    }
  qd_json_end_array (call->json);

  if (n_listed > MAX_LISTED_SERIES)
    qd_call_print (call, _ ("  … and %u more; --json lists all."), n_listed - MAX_LISTED_SERIES);
}

static void
add_alarm (QdJson *json, const QdSeries *series, QdAlarmLevel level)
{
  qd_json_begin_object (json, NULL);
  qd_json_add_int (json, "apid", series->apid);
  qd_json_add_string (json, "name", series->parameter->name);
  qd_json_add_string (json, "level", qd_alarm_level_get_name (level));
  qd_json_add_int (json, "count", series->alarms[level]);
  qd_json_end_object (json);
}

static void
report_alarms (QdCall *call, const QdPass *pass)
{
  qd_json_begin_array (call->json, "alarms");
  for (guint i = 0; i < pass->series->len; i++)
    {
      const QdSeries *series = pass->series->pdata[i];

      for (guint level = QD_ALARM_WATCH; level < QD_N_ALARM_LEVELS; level++)
        {
          if (series->alarms[level] == 0)
            continue;
          if (call->common->json)
            add_alarm (call->json, series, level);
          qd_call_print (call, _ ("Out of limits: %u/%s, level %s, values %s"), series->apid,
                         series->parameter->name, qd_alarm_level_get_name (level),
                         qd_label_count (series->alarms[level]).text);
        }
    }
  qd_json_end_array (call->json);
}

static void
add_event (QdJson *json, const QdPass *pass, const QdEvent *event, const char *text)
{
  qd_json_begin_object (json, NULL);
  qd_json_add_string (json, "kind", qd_event_kind_get_name (event->kind));
  qd_json_add_int (json, "file_offset", event->file_offset);
  qd_json_add_int (json, "packet_index", event->moment.index);
  qd_json_add_double (
      json, "time",
      pass->time_base != QD_TIME_PACKETS ? qd_pass_get_position (pass, event->moment) : NAN);
  qd_json_add_int (json, "count", event->count);
  if (event->is_minimum)
    qd_json_add_boolean (json, "at_least", TRUE);
  if (qd_event_is_of_channel (event))
    qd_json_add_int (json, "vc", event->source);
  else if (qd_event_is_of_apid (event))
    qd_json_add_int (json, "apid", event->source);
  if (event->kind == QD_EVENT_VIOLATION)
    {
      qd_json_add_string (json, "name", event->parameter->name);
      qd_json_add_string (json, "level", qd_alarm_level_get_name (event->level));
      qd_json_add_double (json, "value", event->value);
    }
  qd_json_add_string (json, "text", text);
  qd_json_end_object (json);
}

static void
report_events (QdCall *call, const QdPass *pass)
{
  qd_json_begin_array (call->json, "events");
  for (guint i = 0; i < pass->events->len; i++)
    {
      const QdEvent *event = &g_array_index (pass->events, QdEvent, i);
      g_autofree char *text = qd_event_describe (event);

      if (call->common->json)
        add_event (call->json, pass, event, text);
      if (i == 0)
        qd_call_print (call, "%s", _ ("Events:"));
      if (i < MAX_LISTED_EVENTS)
        qd_call_print (
            call, _ ("  %s, offset %s: %s"),
            qd_pass_label_time (pass, qd_pass_get_position (pass, event->moment), TRUE).text,
            qd_label_count (event->file_offset).text, text);
    }
  qd_json_end_array (call->json);
  qd_json_add_int (call->json, "unlogged_events", pass->n_unlogged_events);
  if (pass->events->len > MAX_LISTED_EVENTS)
    qd_call_print (call, _ ("  … and %u more; --json lists all."),
                   pass->events->len - MAX_LISTED_EVENTS);
}

static void
report_axis (QdCall *call, const QdPass *pass)
{
  QdJson *json = call->json;

  if (pass->time_problem != NULL)
    qd_call_print (
        call, _ ("Spacecraft time %s, so it is not the axis. --time-axis packets uses it anyway."),
        pass->time_problem);
  qd_json_begin_object (json, "time_axis");
  qd_json_add_string (json, "source",
                      qd_params_find (qd_telemetry_workload.params, "time-axis")
                          ->choices[qd_pass_get_axis (pass)]
                          .name);
  qd_json_add_string (json, "epoch", pass->time_base == QD_TIME_CALENDAR ? "1958-01-01" : NULL);
  qd_json_add_double (json, "start", pass->start);
  qd_json_add_double (json, "end", pass->end);
  if (pass->time_problem != NULL)
    qd_json_add_boolean (json, "spacecraft_time_unfit", TRUE);
  qd_json_end_object (json);
  qd_json_add_string (json, "time_scale", pass->time_scale);
}

static gboolean
claim (QdCall *call, const QdPass *pass, const char *path, GError **error)
{
  return path == NULL
         || (qd_capture_check_overwrite (pass->capture, path, error)
             && qd_call_claim (call, path, error));
}

static gboolean
claim_folder (QdCall *call,
              const QdPass *pass,
              QdExportKind kind,
              const char *folder,
              GError **error)
{
  g_autoptr (GPtrArray) paths = NULL;

  if (folder == NULL)
    return TRUE;
  if (!qd_file_make_folder (folder, error))
    return FALSE;

  paths = qd_pass_name_files (pass, kind, folder);
  for (guint i = 0; i < paths->len; i++)
    if (!claim (call, pass, paths->pdata[i], error))
      return FALSE;
  return TRUE;
}

/* Whether --values-out names a NetCDF file. A folder can have such a name too. */
static gboolean
is_netcdf (const char *path)
{
  return path != NULL && qd_file_has_extension (path, ".nc")
         && !g_file_test (path, G_FILE_TEST_IS_DIR);
}

/* Only the pass tells which files the folders get. They come first, and may then hold the rest. */
static gboolean
claim_outputs (QdCall *call, const QdPass *pass, GError **error)
{
  const QdTelemetryParams *params = call->params;

  return claim_folder (call, pass, QD_EXPORT_PACKETS, params->output.split, error)
         && (is_netcdf (params->output.values)
                 ? claim (call, pass, params->output.values, error)
                 : claim_folder (call, pass, QD_EXPORT_VALUES, params->output.values, error))
         && claim (call, pass, call->common->output, error)
         && claim (call, pass, params->output.packets, error)
         && qd_call_claim (call, params->output.preset, error);
}

static gboolean
write_values (const QdPass *pass, const char *path, QdJob *job, GError **error)
{
  return is_netcdf (path) ? qd_pass_write_netcdf (pass, NULL, path, job, error)
                          : qd_pass_write_values (pass, path, job, error);
}

/* All but -o, which counts its own time. */
static gboolean
write_other_outputs (QdCall *call, QdPass *pass, GError **error)
{
  const QdTelemetryParams *params = call->params;
  const double start_ms = qd_now_ms ();
  gboolean done;

  if (params->output.packets == NULL && params->output.split == NULL
      && params->output.values == NULL && params->output.preset == NULL)
    return TRUE;

  done = (params->output.packets == NULL
          || qd_pass_write_packets (pass, params->output.packets, call->job, error))
         && (params->output.split == NULL
             || qd_pass_split_packets (pass, params->output.split, call->job, error))
         && (params->output.values == NULL
             || write_values (pass, params->output.values, call->job, error))
         && (params->output.preset == NULL
             || qd_telemetry_write_preset (pass->capture, params->output.preset, error));
  qd_job_count_writing (call->job, start_ms);
  return done;
}

static gboolean
check_room_for_json (const QdCall *call, const QdPass *pass, GError **error)
{
  return !call->common->json
         || qd_memory_guard_check (qd_pass_measure_listing (pass, JSON_ENTRY_BYTES), error);
}

static gboolean
run (QdCall *call, GError **error)
{
  const QdTelemetryParams *params = call->params;
  g_autoptr (QdCapture) capture = NULL;
  g_autoptr (QdPass) pass = NULL;

  if (params->output.plot != NULL && call->common->output == NULL)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("--plot needs -o with the name of a picture, a table or a report."));

  if ((capture = qd_call_load (call, error)) == NULL
      || (pass = qd_call_run_source (call, capture, error)) == NULL
      || !check_room_for_json (call, pass, error) || !claim_outputs (call, pass, error)
      || !qd_call_write (call, pass, error) || !write_other_outputs (call, pass, error)
      || !check_room_for_json (call, pass, error))
    return FALSE;

  if (!qd_capture_has_dictionary (capture))
    qd_call_warn_idle (call, "apid", "dictionary");
  report_link (call, pass);
  report_counts (call, pass);
  report_parameters (call, pass);
  report_alarms (call, pass);
  report_events (call, pass);
  report_axis (call, pass);
  qd_json_add_strings (call->json, "notes", (const char *const *) pass->rules.notes->pdata);
  for (guint i = 0; i < pass->rules.notes->len; i++)
    qd_call_print (call, "%s", (const char *) pass->rules.notes->pdata[i]);
  return TRUE;
}

static const QdCommand telemetry_command = {
  .name = "telemetry",
  .usage = "FILE [DICTIONARY…] [PRESET.link]",
  .summary = N_ ("Decode CCSDS frames or packets to calibrated values"),
  .example = "pass.cadu --dictionary mission.xtce.xml --plot BATTERY_VOLTAGE,MODE -o pass.png",
  .min_arguments = 1,
  .max_arguments = G_MAXUINT,
  .workload = &qd_telemetry_workload,
  .run = run,
};

const QdCommand *const qd_telemetry_commands[] = { &telemetry_command, NULL };
