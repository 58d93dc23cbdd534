#include "qd-telemetry.h"

#include "qd-encoding.h"
#include "qd-extraction.h"
#include "qd-figure.h"
#include "qd-file.h"
#include "qd-link-detect.h"

#define LINK(member) offsetof (QdTelemetryParams, link.settings.member)
#define OPTION(member) offsetof (QdTelemetryParams, member)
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

static const QdParamChoice bases[] = { { "dual", N_ ("Dual") },
                                       { "conventional", N_ ("Conventional") },
                                       { 0 } };
static const QdParamChoice switches[] = { { "off", N_ ("Off") }, { "on", N_ ("On") }, { 0 } };
static const QdParamChoice frame_times[] = {
  { "none", N_ ("None") },
  { "cds", N_ ("CDS") },
  { "cuc", N_ ("CUC") },
  { "cuc-le", N_ ("CUC, little endian") },
  { 0 },
};

static const QdParamChoice time_axes[] = {
  { "packets", N_ ("Spacecraft time") },
  { "frames", N_ ("Frame time") },
  { "index", N_ ("Packet number") },
  { 0 },
};

static const QdParamChoice segment_ways[] = {
  { "join", N_ ("Join") },
  { "apart", N_ ("Decode apart") },
  { 0 },
};

static const QdParamSpec specs[] = {
  { "input", N_ ("Input"), N_ ("What the file holds"), QD_PARAM_CHOICE, LINK (input),
    .choices = inputs, .flags = OF_FILE },
  { "frame-type", N_ ("Frame type"), N_ ("The kind of transfer frame"), QD_PARAM_CHOICE,
    LINK (frame_type), .choices = frame_types, .flags = OF_FILE },
  { "frame-length", N_ ("Frame length"), N_ ("Bytes in a frame, without marker and parity"),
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
  { "rs-basis", N_ ("Reed-Solomon basis"), N_ ("How the symbols are written on the wire"),
    QD_PARAM_CHOICE, LINK (rs_basis), .choices = bases, .flags = OF_FILE },
  { "header-check", N_ ("Header check"), N_ ("Whether AOS headers end in an error control field"),
    QD_PARAM_CHOICE, LINK (has_fhec), .choices = switches, .flags = OF_FILE },
  { "control-field", N_ ("Control field"),
    N_ ("Whether AOS frames have an operational control field"), QD_PARAM_CHOICE, LINK (has_ocf),
    .choices = switches, .flags = OF_FILE },
  { "crc", N_ ("CRC"), N_ ("Whether frames end in a CRC"), QD_PARAM_CHOICE, LINK (has_fecf),
    .choices = switches, .flags = OF_FILE },
  { "fhec", NULL, N_ ("Short for --header-check on"), QD_PARAM_FLAG, OPTION (link.fhec) },
  { "ocf", NULL, N_ ("Short for --control-field on"), QD_PARAM_FLAG, OPTION (link.ocf) },
  { "fecf", NULL, N_ ("Short for --crc on"), QD_PARAM_FLAG, OPTION (link.fecf) },
  { "ocf-channels", N_ ("OCF channels"),
    N_ ("The AOS virtual channels that have an operational control field"), QD_PARAM_STRING,
    OPTION (link.ocf_channels), NULL, "N,…", .flags = OF_FILE },
  { "packet-channels", N_ ("Packet channels"),
    N_ ("The virtual channels that carry packets, and not a bitstream or private data"),
    QD_PARAM_STRING, OPTION (link.packet_channels), NULL, "N,…", .flags = OF_FILE },
  { "packet-prefix", N_ ("Packet prefix"), N_ ("Bytes to skip before each packet of a packet file"),
    QD_PARAM_INT, LINK (packet_prefix), NULL, "N", 0, 65536, .flags = OF_FILE },
  { "frame-time", N_ ("Frame time"),
    N_ ("The time code in the insert zone or the secondary header"), QD_PARAM_CHOICE,
    LINK (frame_time), .choices = frame_times, .flags = OF_FILE },
  { "frame-time-offset", N_ ("Frame time offset"),
    N_ ("Bytes of the insert zone or secondary header that come before the frame’s time code"),
    QD_PARAM_INT, LINK (frame_time_offset), NULL, "N", 0, QD_MAX_FRAME_BYTES, .flags = OF_FILE },
  { "bit-rate", N_ ("Bit rate"), N_ ("Bits a second, to time a capture that has no time codes"),
    QD_PARAM_DOUBLE, LINK (bit_rate), NULL, "N", 1, 1e12, .flags = OF_FILE },
  { "time-axis", N_ ("Time axis"), N_ ("What to plot against, even if it jumps or is out of order"),
    QD_PARAM_CHOICE, OPTION (pass.time_axis), .choices = time_axes, .flags = QD_PARAM_PER_FILE },
  { "preset", N_ ("Preset"), N_ ("Take the link settings that are not given from this file"),
    QD_PARAM_PATH, OPTION (link.preset), NULL, "FILE", .flags = OF_FILE },
  { "save-preset", NULL, N_ ("Write the link settings that were used"), QD_PARAM_PATH,
    OPTION (output.preset), NULL, "FILE" },
  { "batch-size", NULL, N_ ("Bytes of the capture to decode at a time"), QD_PARAM_INT,
    OPTION (pass.step_bytes), NULL, "N", 1, 64 << 20 },
  { "dictionary", N_ ("Dictionary"),
    N_ ("An XTCE file, or a ccsdspy CSV file; repeat it for several"), QD_PARAM_LIST,
    OPTION (dictionary.paths), NULL, "FILE", .flags = OF_FILE | QD_PARAM_OF_PATHS },
  QD_ENCODING_PARAM (OPTION (dictionary.encoding),
                     N_ ("The encoding of a CSV dictionary; UTF-8 unless given")),
  { "apid", N_ ("APID"), N_ ("The packets that a CSV dictionary describes"), QD_PARAM_INT,
    OPTION (dictionary.apid), NULL, "N", 0, QD_IDLE_APID - 1, .flags = OF_FILE },
  { "every-apid", N_ ("Every APID"), N_ ("Apply a dictionary that names no APID to every packet"),
    QD_PARAM_FLAG, OPTION (dictionary.fits_every_apid), .flags = OF_FILE },
  { "container", N_ ("Root container"), N_ ("The XTCE container that packets start with"),
    QD_PARAM_STRING, OPTION (dictionary.container), NULL, "NAME", .flags = OF_FILE },
  { "keep-duplicates", N_ ("Keep duplicates"),
    N_ ("Count duplicate frames and packets, but decode them too"), QD_PARAM_FLAG,
    OPTION (pass.packets.keeps_duplicates), .flags = QD_PARAM_PER_FILE },
  { "packet-crc", N_ ("Packet CRC"), N_ ("Whether packets end in a CRC-16 of their own"),
    QD_PARAM_CHOICE, OPTION (pass.packets.has_packet_crc), .choices = switches,
    .flags = QD_PARAM_PER_FILE },
  { "segments", N_ ("Segments"),
    N_ ("Whether the dictionary describes a group of segments or each one"), QD_PARAM_CHOICE,
    OPTION (pass.packets.segments), .choices = segment_ways, .flags = QD_PARAM_PER_FILE },
  { "segment-header", N_ ("Segment header"),
    N_ ("Bytes of secondary header to leave out of each later segment"), QD_PARAM_INT,
    OPTION (pass.packets.segment_header), NULL, "N", 0, 65536, .flags = QD_PARAM_PER_FILE },
  { "plot", N_ ("Plots"), N_ ("The parameters for -o, as NAME or APID/NAME; a plus overlays"),
    QD_PARAM_STRING, OPTION (output.plot), NULL, "NAME,…", .flags = QD_PARAM_REDRAWS },
  { "packets-out", NULL, N_ ("Write the packets, back to back"), QD_PARAM_PATH,
    OPTION (output.packets), NULL, "FILE" },
  { "split-out", NULL, N_ ("Write the packets, in a file for each APID"), QD_PARAM_PATH,
    OPTION (output.split), NULL, "DIR" },
  { "values-out", NULL, N_ ("Write the values, in a CSV file for each APID or one NetCDF file"),
    QD_PARAM_PATH, OPTION (output.values), NULL, "DIR|FILE.nc" },
};

static const QdParamTable params_table = QD_PARAM_TABLE (QdTelemetryParams, specs);

static QdMatch
sniff (const guint8 *head, gsize size)
{
  if (qd_dictionary_sniff (head, size) || qd_preset_sniff (head, size))
    return QD_MATCH_CERTAIN;
  return !qd_text_sniff (head, size) && qd_link_sniff (head, size) ? QD_MATCH_PLAUSIBLE
                                                                   : QD_MATCH_NONE;
}

static gpointer
load (const char *const *paths, gconstpointer data, QdJob *job, GError **error)
{
  const QdTelemetryParams *params = data;
  g_autoptr (GPtrArray) files = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  QdLinkOptions link = params->link;
  QdLink request;
  QdCapture *capture;

  for (guint i = 0; paths[i] != NULL; i++)
    if (!qd_file_has_extension (paths[i], QD_PRESET_EXTENSION))
      g_ptr_array_add (files, (gpointer) paths[i]);
    else if (params->link.preset == NULL)
      link.preset = (char *) paths[i];
  if (files->len == 0)
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("A preset only holds settings. Open a capture to go with it."));
  if (!qd_link_options_resolve (&link, &params_table, &request, error))
    return NULL;
  capture = qd_capture_open ((const char *const *) files->pdata, &request, &params->dictionary, job,
                             error);
  if (capture != NULL)
    capture->preset_path = g_strdup (link.preset);
  return capture;
}

static gpointer
run (gpointer source, gconstpointer params, QdJob *job, GError **error)
{
  return qd_pass_run (source, &((const QdTelemetryParams *) params)->pass, job, error);
}

static gboolean
write_result (gpointer result, gconstpointer params, const char *path, QdJob *job, GError **error)
{
  const char *plot = ((const QdTelemetryParams *) params)->output.plot;
  QdPlots plots;

  if (qd_file_has_extension (path, ".pkts"))
    return qd_pass_write_packets (result, path, job, error);
  if (!qd_plots_parse (&plots, result, plot, error))
    return FALSE;
  if (qd_file_has_extension (path, ".nc"))
    return qd_pass_write_netcdf (result, plot != NULL && plots.count > 0 ? &plots : NULL, path, job,
                                 error);
  if (qd_file_has_extension (path, ".html"))
    return qd_pass_write_report (&plots, path, job, error);
  return (qd_file_has_extension (path, ".csv") ? qd_pass_write_table
                                               : qd_pass_write_figure) (&plots, path, job, error);
}

gboolean
qd_telemetry_write_preset (const QdCapture *capture, const char *path, GError **error)
{
  g_autofree char *text = qd_preset_format (&capture->link, &params_table);

  /* A preset may be saved over the one that it came from. */
  return qd_file_check_not_input (path, (const char *[]){ capture->path, NULL }, error)
         && qd_file_check_not_input (path, (const char *const *) capture->dictionary_paths, error)
         && qd_file_write (path, text, strlen (text), error);
}

const QdWorkload qd_telemetry_workload = {
  .name = "telemetry",
  .command = "telemetry",
  .title = N_ ("Telemetry"),
  .params = &params_table,
  .program = &qd_telemetry_program,
  .output_formats = QD_FIGURE_FORMATS " .html .csv .nc .pkts",
  .sniff = sniff,
  .load = load,
  .source_unref = (GDestroyNotify) qd_capture_unref,
  .run = run,
  .result_unref = (GDestroyNotify) qd_pass_unref,
  .agree = qd_pass_equal,
  .write = write_result,
};
