#include "qd-pass-export.h"

#include "qd-figure.h"
#include "qd-file.h"
#include "qd-memory-guard.h"
#include "qd-strip-chart.h"

#include <errno.h>
#include <glib/gstdio.h>

/* Outputs are indexed by APID. Idle packets are never written, so their index is free. */
#define ENCAPSULATED QD_IDLE_APID
#define TELECOMMANDS QD_N_APIDS
#define COMMON (QD_N_APIDS + 1)
#define MAX_SHOWN_NOTES 6
#define NOTE_HEIGHT 18
/* A few bytes of a packet can make very long rows, so they are written out at about this size. */
#define MAX_ROWS_BYTES (2 << 20)
#define INDEX_HEADING "packet_index"

/* An output for each APID, or one for all. */
typedef struct
{
  const QdPass *pass;
  QdExportKind kind;
  QdJob *job;
  QdDecodeRules rules;
  QdOutput *outputs[COMMON + 1];
  const QdSeries **series[QD_N_APIDS]; /* the columns of each APID's table */
  guint n_series[QD_N_APIDS];
  const QdPlots *plots;
  QdMoment moment;
} Export;

static Export *
export_new (const QdPass *pass, QdExportKind kind, QdJob *job)
{
  Export *export = g_new0 (Export, 1);

  export->pass = pass;
  export->kind = kind;
  export->job = job;
  export->rules = pass->rules;
  export->moment = QD_MOMENT_START;
  /* Packets are written as they came, so their segments stay apart. */
  for (guint apid = 0; apid < QD_N_APIDS && kind == QD_EXPORT_PACKETS; apid++)
    export->rules.apids[apid] &= ~QD_RULE_JOIN_SEGMENTS;
  return export;
}

static void
export_free (Export *export)
{
  for (guint i = 0; i < G_N_ELEMENTS (export->outputs); i++)
    g_clear_pointer (&export->outputs[i], qd_output_free);
  g_free (export);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Export, export_free)

static gboolean
open_output (Export *export, guint index, const char *path, GError **error)
{
  return qd_capture_check_overwrite (export->pass->capture, path, error)
         && qd_memory_guard_charge (BUFSIZ, error)
         && (export->outputs[index] = qd_output_new (path, error)) != NULL;
}

static gboolean
has_packets (const QdPass *pass, guint index)
{
  return (index == ENCAPSULATED   ? pass->counts.link.encapsulation_packets
          : index == TELECOMMANDS ? pass->counts.telecommand_packets
                                  : pass->apids[index].packets)
         > 0;
}

static char *
name_file (QdExportKind kind, const char *folder, guint index)
{
  g_autofree char *name = kind == QD_EXPORT_VALUES ? g_strdup_printf ("apid%u.csv", index)
                          : index == ENCAPSULATED  ? g_strdup ("encapsulated.pkts")
                          : index == TELECOMMANDS  ? g_strdup ("telecommands.pkts")
                                                   : g_strdup_printf ("apid%u.pkts", index);

  return g_build_filename (folder, name, NULL);
}

GPtrArray *
qd_pass_name_files (const QdPass *pass, QdExportKind kind, const char *folder)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  gboolean has_values[COMMON] = { 0 };

  for (guint i = 0; i < pass->series->len; i++)
    has_values[qd_pass_get_series (pass, i)->apid] = TRUE;
  for (guint i = 0; i < COMMON; i++)
    g_ptr_array_add (paths, (kind == QD_EXPORT_VALUES ? has_values[i] : has_packets (pass, i))
                                ? name_file (kind, folder, i)
                                : NULL);
  return paths;
}

static gboolean
open_folder (Export *export, const char *folder, GError **error)
{
  g_autoptr (GPtrArray) paths = qd_pass_name_files (export->pass, export->kind, folder);

  if (!qd_file_make_folder (folder, error))
    return FALSE;
  for (guint i = 0; i < COMMON; i++)
    if (paths->pdata[i] != NULL && !open_output (export, i, paths->pdata[i], error))
      return FALSE;
  return TRUE;
}

/* A file of that name may be the user's own, such as a dictionary. */
static gboolean
looks_like_export (const char *path, QdExportKind kind, guint index)
{
  g_autoptr (GBytes) bytes = g_file_test (path, G_FILE_TEST_IS_REGULAR)
                                 ? qd_file_read_head (path, sizeof INDEX_HEADING, NULL)
                                 : NULL;
  gsize size = 0;
  const guint8 *head = bytes != NULL ? g_bytes_get_data (bytes, &size) : NULL;

  if (kind == QD_EXPORT_VALUES)
    return size > strlen (INDEX_HEADING)
           && memcmp (head, INDEX_HEADING ",", sizeof INDEX_HEADING) == 0;
  return size > 1 && (index >= ENCAPSULATED || qd_packet_get_apid (head) == index);
}

/* What an earlier run left in the folder would look like part of this one. */
static gboolean
remove_stale_files (const Export *export, const char *folder, GError **error)
{
  for (guint i = 0; i < COMMON; i++)
    {
      g_autofree char *path = name_file (export->kind, folder, i);

      if (export->outputs[i] == NULL && looks_like_export (path, export->kind, i)
          && qd_capture_check_overwrite (export->pass->capture, path, NULL) && g_unlink (path) != 0)
        {
          g_set_error (error, QD_ERROR, QD_ERROR_OUTPUT,
                       _ ("This file is from an earlier run, and cannot be removed: %s."),
                       g_strerror (errno));
          qd_file_prefix_error (error, path);
          return FALSE;
        }
    }
  return TRUE;
}

typedef void (*WriteFunc) (Export *export, const QdPacketBatch *batch);

static void
write_array (QdOutput *output, const GByteArray *bytes)
{
  if (output != NULL && bytes->len > 0)
    qd_output_write (output, bytes->data, bytes->len);
}

static gboolean
run_export (Export *export, QdBatchVisitor visitor, WriteFunc write_batch, GError **error)
{
  g_autoptr (QdDecoder) decoder = qd_decoder_new (&export->rules, 0, visitor, export->job);

  for (const QdDownlinkStep *step; (step = qd_decoder_step (decoder)) != NULL;)
    {
      for (const QdPacketBatch *batch; (batch = qd_decoder_next_batch (decoder)) != NULL;)
        write_batch (export, batch);
      write_array (export->outputs[ENCAPSULATED], step->encapsulated);
      write_array (export->outputs[TELECOMMANDS], step->telecommands);
      for (guint i = 0; i < G_N_ELEMENTS (export->outputs); i++)
        if (export->outputs[i] != NULL && !qd_output_check (export->outputs[i], error))
          return FALSE;
    }
  return qd_decoder_check (decoder, error)
         && qd_output_commit_all (export->outputs, G_N_ELEMENTS (export->outputs), error);
}

static void
write_packets (Export *export, const QdPacketBatch *batch)
{
  for (guint i = 0; i < batch->n_packets; i++)
    {
      const guint8 *packet = qd_packet_batch_get_bytes (batch, i);
      QdOutput *output =
          export->outputs[export->outputs[COMMON] != NULL ? COMMON : qd_packet_get_apid (packet)];

      /* A file that changed since the pass may have other APIDs. */
      if (output != NULL)
        qd_output_write (output, packet, qd_packet_get_length (packet));
    }
}

gboolean
qd_pass_write_packets (const QdPass *pass, const char *path, QdJob *job, GError **error)
{
  g_autoptr (Export) export = export_new (pass, QD_EXPORT_PACKETS, job);

  return open_output (export, COMMON, path, error)
         && run_export (export, (QdBatchVisitor){ 0 }, write_packets, error);
}

gboolean
qd_pass_split_packets (const QdPass *pass, const char *folder, QdJob *job, GError **error)
{
  g_autoptr (Export) export = export_new (pass, QD_EXPORT_PACKETS, job);

  return open_folder (export, folder, error)
         && run_export (export, (QdBatchVisitor){ 0 }, write_packets, error)
         && remove_stale_files (export, folder, error);
}

static gboolean
has_raw_column (const QdSeries *series)
{
  return series->is_calibrated || series->parameter->type->kind == QD_KIND_STATE;
}

/* The place of the series in a packet that may have several samples of it, or NULL. @n_samples is
 * raised to their number. */
static const QdPacketField *
find_sample (const QdPacket *packet, const QdSeries *series, guint sample, guint *n_samples)
{
  const QdPacketField *field = packet->layout->apid == series->apid
                                   ? qd_layout_find_field (packet->layout, series->parameter)
                                   : NULL;

  if (field == NULL)
    return NULL;
  *n_samples = MAX (*n_samples, field->sample + 1);
  while (field->sample > sample)
    field -= field->earlier;
  return field->sample == sample ? field : NULL;
}

/* A flag of one bit is written as that bit. */
static void
append_cells (GString *row,
              const QdPacket *packet,
              const QdSeries *series,
              guint sample,
              guint *n_samples)
{
  const QdPacketField *field = find_sample (packet, series, sample, n_samples);
  const QdParameterType *type = series->parameter->type;

  g_string_append_c (row, ',');
  if (field != NULL
      && (type->kind == QD_KIND_NUMBER ? type->n_codes == 0
                                       : type->kind == QD_KIND_FLAG && field->bits == 1))
    qd_packet_append_number (packet, field->column, row);
  else if (field != NULL)
    {
      g_autoptr (GString) text = g_string_new (NULL);

      qd_packet_append_value (packet, field, G_MAXSIZE, text);
      if (qd_parameter_type_is_numeric (type) && qd_packet_get_label (packet, field) == NULL)
        g_string_append (row, text->str);
      else
        qd_text_append_cell (row, text->str);
    }

  if (has_raw_column (series))
    {
      g_string_append_c (row, ',');
      if (field != NULL)
        qd_packet_append_number (packet, field->raw_column, row);
    }
}

static void
write_header (const Export *export, guint index, const QdSeries *const *series, guint n_series)
{
  const gboolean is_common = index == COMMON;
  g_autoptr (GString) row = g_string_new (is_common ? INDEX_HEADING ",time" : INDEX_HEADING);

  for (guint i = 0; i < n_series; i++)
    {
      g_autofree char *name =
          is_common ? g_strdup_printf ("%u/%s", series[i]->apid, series[i]->parameter->name)
                    : g_strdup (series[i]->parameter->name);
      g_autofree char *raw_name = g_strconcat (name, ".raw", NULL);

      qd_text_append_cell (g_string_append_c (row, ','), name);
      if (has_raw_column (series[i]))
        qd_text_append_cell (g_string_append_c (row, ','), raw_name);
    }
  g_string_append (row, is_common && export->pass->time_scale != NULL ? ",time_scale\n" : "\n");
  qd_output_write (export->outputs[index], row->str, row->len);
}

/* The text of a batch. Each packet has a row for each sample, and then a zero byte. */
typedef struct
{
  GString *text;
  gsize granted;        /* by the memory guard */
  guint packet, sample; /* the next to be formatted */
} Rows;

static void
free_rows (gpointer rows)
{
  g_string_free (((Rows *) rows)->text, TRUE);
  g_free (rows);
}

/* At least one row, and then as long as there is room. */
static void
format_more_rows (const Export *export, const QdPacketBatch *batch, Rows *rows)
{
  GString *text = g_string_truncate (rows->text, 0);

  do
    {
      const QdPacket packet = qd_packet_batch_get_packet (batch, rows->packet);
      const guint apid = packet.layout->apid;
      guint n_samples = packet.layout->fields->len > 0 && export->n_series[apid] > 0;

      if (n_samples > 0)
        {
          qd_integer_append (batch->first_index + rows->packet, text);
          for (guint j = 0; j < export->n_series[apid]; j++)
            append_cells (text, &packet, export->series[apid][j], rows->sample, &n_samples);
          g_string_append_c (text, '\n');
        }
      if (++rows->sample >= n_samples)
        {
          g_string_append_c (text, '\0');
          rows->packet++;
          rows->sample = 0;
        }
    }
  while (rows->packet < batch->n_packets && text->len < MAX_ROWS_BYTES
         && qd_memory_guard_grow (&rows->granted, text->len, NULL));
}

/* Turning numbers into text is most of the work, so the threads do it. */
static void
format_rows (gpointer data, QdPacketBatch *batch, QdCpuLevel level)
{
  Rows *rows = batch->result;

  if (rows == NULL)
    batch->result = rows = g_memdup2 (&(Rows){ g_string_new (NULL) }, sizeof *rows);
  rows->packet = rows->sample = 0;
  if (batch->n_packets > 0)
    format_more_rows (data, batch, rows);
}

static void
write_rows (Export *export, const QdPacketBatch *batch)
{
  Rows *rows = batch->result;

  for (guint i = 0;; format_more_rows (export, batch, rows))
    {
      const char *end = rows->text->str + rows->text->len;

      for (const char *row = rows->text->str; row < end;)
        {
          const gsize length = strlen (row);

          if (length > 0)
            qd_output_write (export->outputs[qd_packet_batch_get_layout (batch, i)->apid], row,
                             length);
          i += row + length < end;
          row += MIN (length + 1, (gsize) (end - row));
        }
      if (i == batch->n_packets)
        return;
    }
}

gboolean
qd_pass_write_values (const QdPass *pass, const char *folder, QdJob *job, GError **error)
{
  g_autoptr (Export) export = export_new (pass, QD_EXPORT_VALUES, job);
  const QdSeries **series = (const QdSeries **) pass->series->pdata;

  if (!open_folder (export, folder, error))
    return FALSE;
  for (guint i = 0; i < pass->series->len; i++)
    if (export->n_series[series[i]->apid]++ == 0)
      export->series[series[i]->apid] = &series[i];
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    if (export->n_series[apid] > 0)
      write_header (export, apid, export->series[apid], export->n_series[apid]);
  return run_export (export, (QdBatchVisitor){ format_rows, export, free_rows }, write_rows, error)
         && remove_stale_files (export, folder, error);
}

static void
append_time (GString *row, const QdPass *pass, double time)
{
  const double rounded = round (time * 1e6) / 1e6, second = floor (rounded);

  if (!isfinite (rounded))
    return;
  if (pass->clock == QD_TIME_CALENDAR)
    g_string_append_printf (row, "%sT%s.%06d", qd_label_date (second).text,
                            qd_label_clock (second, 0).text,
                            (int) MIN (lround ((rounded - second) * 1e6), 999999));
  else if (pass->clock == QD_TIME_SECONDS)
    qd_text_append_double (row, time);
}

static void
write_table_rows (Export *export, const QdPacketBatch *batch)
{
  const QdPass *pass = export->pass;
  g_autoptr (GString) rows = g_string_new (NULL);

  for (guint i = 0; i < batch->n_packets; i++)
    {
      const QdPacket packet = qd_packet_batch_get_packet (batch, i);
      /* A packet whose own stamp is not used does not get another's. */
      const gboolean has_time = pass->uses_frame_time || packet.layout->n_time_parts == 0
                                || isfinite (qd_packet_batch_get_time (batch, i));
      guint n_samples = 0;

      qd_moment_advance (&export->moment, batch, i);
      for (guint j = 0; j < export->plots->count; j++)
        find_sample (&packet, export->plots->series[j], G_MAXUINT, &n_samples);
      for (guint sample = 0; sample < n_samples; sample++)
        {
          qd_integer_append (batch->first_index + i, rows);
          append_time (g_string_append_c (rows, ','), pass,
                       has_time ? qd_pass_get_time (pass, export->moment) : NAN);
          for (guint j = 0; j < export->plots->count; j++)
            append_cells (rows, &packet, export->plots->series[j], sample, &n_samples);
          if (pass->time_scale != NULL)
            g_string_append (g_string_append_c (rows, ','), pass->time_scale);
          g_string_append_c (rows, '\n');
          if (rows->len < MAX_ROWS_BYTES)
            continue;
          qd_output_write (export->outputs[COMMON], rows->str, rows->len);
          g_string_truncate (rows, 0);
        }
    }
  qd_output_write (export->outputs[COMMON], rows->str, rows->len);
}

static gboolean
check_plots (const QdPlots *plots, GError **error)
{
  return plots->count > 0
         || qd_fail (error, QD_ERROR_INPUT, _ ("%s has no values to plot."),
                     plots->pass->capture->name);
}

gboolean
qd_pass_write_table (const QdPlots *plots, const char *path, QdJob *job, GError **error)
{
  g_autoptr (Export) export = export_new (plots->pass, QD_EXPORT_VALUES, job);

  if (!check_plots (plots, error) || !open_output (export, COMMON, path, error))
    return FALSE;
  export->plots = plots;
  write_header (export, COMMON, plots->series, plots->count);
  return run_export (export, (QdBatchVisitor){ .keeps_values = TRUE }, write_table_rows, error);
}

static void
draw_chart (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdTraces *traces = data;
  const guint n_notes = MIN (traces->plots.pass->rules.notes->len, MAX_SHOWN_NOTES);
  const QdRect chart = qd_rect_inset (*area, 0, 0, 0, n_notes * NOTE_HEIGHT);

  qd_strip_chart_draw (traces, cr, &chart, theme, NAN);
  qd_paint_set_color (cr, theme->dim_text);
  for (guint i = 0; i < n_notes; i++)
    qd_paint_text_within (cr, traces->plots.pass->rules.notes->pdata[i], QD_TEXT_SMALL,
                          chart.x + chart.width / 2, chart.y + chart.height + i * NOTE_HEIGHT, 0.5,
                          0, chart.width - 2 * NOTE_HEIGHT);
}

gboolean
qd_pass_write_figure (const QdPlots *plots, const char *path, QdJob *job, GError **error)
{
  g_autoptr (QdTraces) traces = NULL;
  QdSize size = qd_strip_chart_get_size (plots);

  size.height += MIN (plots->pass->rules.notes->len, MAX_SHOWN_NOTES) * NOTE_HEIGHT;
  return check_plots (plots, error)
         && qd_capture_check_overwrite (plots->pass->capture, path, error)
         && (traces = qd_traces_decode (plots, job, error)) != NULL
         && qd_figure_save (path, size, 2, draw_chart, traces, job, error);
}
