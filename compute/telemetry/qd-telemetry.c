#include "qd-telemetry.h"

#include "qd-figure.h"
#include "qd-file.h"
#include "qd-strip-chart.h"
#include "qd-telemetry-work.h"
#include "qd-text.h"

#define LINK(member) offsetof (QdTelemetryParams, link.member)
#define OF_FILE (QD_PARAM_RELOADS | QD_PARAM_PER_FILE)

static const QdParamChoice inputs[] = {
  { "cadu", N_ ("Sync markers") },
  { "frames", N_ ("Bare frames") },
  { "packets", N_ ("Packets") },
  { 0 },
};
static const QdParamChoice frame_types[] = { { "tm", N_ ("TM") }, { "aos", N_ ("AOS") }, { 0 } };
static const QdParamChoice randomizers[] = {
  { "none", N_ ("None") },
  { "255", N_ ("255 bits") },
  { "131071", N_ ("131,071 bits") },
  { 0 },
};

static const QdParamSpec specs[] = {
  { "input", N_ ("Input"), N_ ("What the file holds"), QD_PARAM_CHOICE, LINK (input),
    .choices = inputs, .flags = OF_FILE },
  { "frame-type", N_ ("Frame type"), N_ ("The kind of transfer frame"), QD_PARAM_CHOICE,
    LINK (frame_type), .choices = frame_types, .flags = OF_FILE },
  { "frame-length", N_ ("Frame length"),
    N_ ("Bytes in a frame, without marker and parity; with it, what is not named is off"),
    QD_PARAM_INT, LINK (frame_length), NULL, "N", QD_MIN_FRAME_BYTES, QD_MAX_FRAME_BYTES,
    .flags = OF_FILE },
  { "scid", N_ ("Spacecraft"), N_ ("Keep the frames of this spacecraft"), QD_PARAM_INT,
    LINK (spacecraft), NULL, "N", 0, 1023, .flags = OF_FILE },
  { "randomizer", N_ ("Randomizer"), N_ ("The period of the pseudo-randomizer"), QD_PARAM_CHOICE,
    LINK (randomizer), .choices = randomizers, .flags = OF_FILE },
  { "rs-interleave", N_ ("Reed-Solomon depth"),
    N_ ("Reed-Solomon codewords in a frame; 0 for none"), QD_PARAM_INT, LINK (rs_interleave), NULL,
    "I", 0, QD_MAX_RS_INTERLEAVE, .flags = OF_FILE },
  { "insert-zone", N_ ("Insert zone"), N_ ("Bytes in the insert zone of an AOS frame"),
    QD_PARAM_INT, LINK (insert_zone), NULL, "N", 0, QD_MAX_FRAME_BYTES, .flags = OF_FILE },
  { "fhec", N_ ("Force header check"), N_ ("AOS headers end in an error control field"),
    QD_PARAM_FLAG, LINK (has_fhec), .flags = OF_FILE },
  { "ocf", N_ ("Force control field"), N_ ("AOS frames have an operational control field"),
    QD_PARAM_FLAG, LINK (has_ocf), .flags = OF_FILE },
  { "fecf", N_ ("Force CRC"), N_ ("Frames end in a CRC"), QD_PARAM_FLAG, LINK (has_fecf),
    .flags = OF_FILE },
  { "packet-prefix", N_ ("Packet prefix"), N_ ("Bytes to skip before each packet of a packet file"),
    QD_PARAM_INT, LINK (packet_prefix), "0", "N", 0, 65536, .flags = OF_FILE },
  { "dictionary", N_ ("Dictionary"), N_ ("An XTCE file, or a ccsdspy CSV file"), QD_PARAM_PATH,
    offsetof (QdTelemetryParams, dictionary), NULL, "FILE", .flags = OF_FILE },
  { "apid", N_ ("APID"), N_ ("The packets that a CSV dictionary describes"), QD_PARAM_INT,
    offsetof (QdTelemetryParams, apid), NULL, "N", 0, QD_IDLE_APID - 1, .flags = OF_FILE },
  { "plot", N_ ("Plots"), N_ ("The parameters that -o draws, as NAME or APID/NAME"),
    QD_PARAM_STRING, offsetof (QdTelemetryParams, plot), NULL, "NAME,…",
    .flags = QD_PARAM_REDRAWS },
  { "packets-out", NULL, N_ ("Write the packets, back to back"), QD_PARAM_PATH,
    offsetof (QdTelemetryParams, packets_out), NULL, "FILE" },
  { "values-out", NULL, N_ ("Write the values, in a CSV file for each APID"), QD_PARAM_PATH,
    offsetof (QdTelemetryParams, values_out), NULL, "DIR" },
};

static const QdParamTable params_table = QD_PARAM_TABLE (QdTelemetryParams, specs);

static QdMatch
sniff (const guint8 *head, gsize size)
{
  if (qd_dictionary_sniff (head, size))
    return QD_MATCH_CERTAIN;
  return !qd_text_sniff (head, size) && qd_link_sniff (head, size) ? QD_MATCH_PLAUSIBLE
                                                                   : QD_MATCH_NONE;
}

static void
capture_clear (gpointer data)
{
  QdCapture *capture = data;

  g_free (capture->name);
  g_free (capture->path);
  g_free (capture->dictionary_path);
  g_clear_pointer (&capture->bytes, g_bytes_unref);
  g_clear_pointer (&capture->dictionary, qd_dictionary_unref);
}

void
qd_capture_unref (QdCapture *capture)
{
  g_atomic_rc_box_release_full (capture, capture_clear);
}

static gboolean
add_file (QdCapture *capture,
          const char *path,
          gboolean is_dictionary,
          int apid,
          QdJob *job,
          GError **error)
{
  g_autoptr (GBytes) bytes = qd_file_read (path, error);
  g_autofree char *name = g_filename_display_basename (path);

  if (bytes == NULL)
    return FALSE;

  is_dictionary |= qd_dictionary_sniff (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  if (is_dictionary ? capture->dictionary != NULL : capture->bytes != NULL)
    qd_job_warn (job, _ ("One capture and one dictionary are open at a time, so %s was left out."),
                 name);
  else if (is_dictionary)
    {
      capture->dictionary_path = g_strdup (path);
      capture->dictionary = qd_dictionary_read (path, bytes, apid, job, error);
      return capture->dictionary != NULL;
    }
  else
    {
      capture->name = g_steal_pointer (&name);
      capture->path = g_strdup (path);
      capture->bytes = g_steal_pointer (&bytes);
    }
  return TRUE;
}

static gpointer
load (const char *const *paths, gconstpointer data, QdJob *job, GError **error)
{
  const QdTelemetryParams *params = data;
  g_autoptr (QdCapture) capture = g_atomic_rc_box_new0 (QdCapture);

  if (params->dictionary != NULL
      && !add_file (capture, params->dictionary, TRUE, params->apid, job, error))
    return NULL;
  for (guint i = 0; paths[i] != NULL; i++)
    if (!add_file (capture, paths[i], FALSE, params->apid, job, error))
      return NULL;

  if (capture->bytes == NULL)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("%s is a dictionary. Open a capture of frames or packets to go with it."),
        capture->dictionary->name);
  if (!qd_link_detect (&capture->link, &params->link, capture->bytes, error))
    {
      qd_file_prefix_error (error, capture->path);
      return NULL;
    }
  if (capture->dictionary == NULL)
    capture->dictionary = qd_dictionary_new_built_in ();
  return g_steal_pointer (&capture);
}

static gpointer
run (gpointer source, gconstpointer params, QdJob *job, GError **error)
{
  return qd_pass_run (source, 0, job, error);
}

static gboolean
agree (gconstpointer result, gconstpointer other)
{
  return qd_pass_equal (result, other);
}

static GPtrArray *
choose_series (const QdPass *pass, const char *list, GError **error)
{
  g_autoptr (GPtrArray) chosen = NULL;
  g_auto (GStrv) names = NULL;

  if (list == NULL)
    return qd_pass_suggest_series (pass, QD_USUAL_STRIPS);

  chosen = g_ptr_array_new ();
  names = g_strsplit (list, ",", -1);
  if (g_strv_length (names) > QD_MAX_STRIPS)
    return qd_fail_null (error, QD_ERROR_USAGE,
                         _ ("At most %d parameters can be plotted together."), QD_MAX_STRIPS);

  for (guint i = 0; names[i] != NULL; i++)
    {
      const QdSeries *series = qd_pass_find_series (pass, g_strstrip (names[i]), error);

      if (series == NULL)
        return NULL;
      g_ptr_array_add (chosen, (gpointer) series);
    }
  return g_steal_pointer (&chosen);
}

static gboolean
write_result (gpointer result, gconstpointer params, const char *path, QdJob *job, GError **error)
{
  g_autoptr (GPtrArray) series =
      choose_series (result, ((const QdTelemetryParams *) params)->plot, error);

  return series != NULL && qd_pass_write_figure (result, series, path, job, error);
}

const QdWorkload qd_telemetry_workload = {
  .name = "telemetry",
  .title = N_ ("Telemetry"),
  .params = &params_table,
  .program = &qd_telemetry_program,
  .output_formats = QD_FIGURE_FORMATS,
  .sniff = sniff,
  .load = load,
  .source_unref = (GDestroyNotify) qd_capture_unref,
  .run = run,
  .result_unref = (GDestroyNotify) qd_pass_unref,
  .agree = agree,
  .write = write_result,
  .write_example = qd_telemetry_write_example,
  .check = qd_telemetry_check,
};
