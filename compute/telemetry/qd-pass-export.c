#include "qd-pass-export.h"

#include "qd-figure.h"
#include "qd-file.h"
#include "qd-strip-chart.h"

/* Space packets have no idle ones here, which leaves that APID's place free. */
#define ENCAPSULATED QD_IDLE_APID
#define COMMON QD_N_APIDS

/* An output for each APID, or one for all. */
typedef struct
{
  const QdPass *pass;
  QdOutput *outputs[COMMON + 1];
  QdSeries **series[QD_N_APIDS]; /* the columns of each APID's table */
  guint n_series[QD_N_APIDS];
  const QdPlots *plots;
  QdMoment moment;
} Export;

static Export *
export_new (const QdPass *pass)
{
  Export *export = g_new0 (Export, 1);

  export->pass = pass;
  export->moment = QD_MOMENT_START;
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
open_output (const Export *export, const char *path, QdOutput **output, GError **error)
{
  return qd_capture_check_overwrite (export->pass->capture, path, error)
         && (*output = qd_output_new (path, error)) != NULL;
}

static gboolean
has_packets (const QdPass *pass, guint apid)
{
  return (apid == ENCAPSULATED ? pass->counts.encapsulation_packets : pass->apids[apid].packets)
         > 0;
}

GPtrArray *
qd_pass_name_files (const QdPass *pass, QdSplit split, const char *folder)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  gboolean has_values[QD_N_APIDS] = { 0 };

  for (guint i = 0; i < pass->series->len; i++)
    has_values[((const QdSeries *) pass->series->pdata[i])->apid] = TRUE;
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    {
      const gboolean has_file =
          split == QD_SPLIT_VALUES ? has_values[apid] : has_packets (pass, apid);
      g_autofree char *name = split == QD_SPLIT_VALUES ? g_strdup_printf ("apid%u.csv", apid)
                              : apid == ENCAPSULATED   ? g_strdup ("encapsulated.pkts")
                                                       : g_strdup_printf ("apid%u.pkts", apid);

      g_ptr_array_add (paths, has_file ? g_build_filename (folder, name, NULL) : NULL);
    }
  return paths;
}

static gboolean
open_folder (Export *export, QdSplit split, const char *folder, GError **error)
{
  g_autoptr (GPtrArray) paths = qd_pass_name_files (export->pass, split, folder);

  if (!qd_file_make_folder (folder, error))
    return FALSE;
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    if (paths->pdata[apid] != NULL
        && !open_output (export, paths->pdata[apid], &export->outputs[apid], error))
      return FALSE;
  return TRUE;
}

static gboolean
check_outputs (const Export *export, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (export->outputs); i++)
    if (export->outputs[i] != NULL && !qd_output_check (export->outputs[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
run_export (Export *export,
            const QdInspector *inspector,
            QdBatchFunc take_batch,
            QdJob *job,
            GError **error)
{
  g_autoptr (QdDecoder) decoder = qd_decoder_new (export->pass->capture, 0, inspector, job, error);

  if (decoder == NULL)
    return FALSE;
  while (!qd_decoder_is_finished (decoder))
    {
      const QdDownlinkStep *step = qd_decoder_step (decoder, error);

      if (step == NULL || !qd_decoder_take_batches (decoder, take_batch, export, error)
          || !check_outputs (export, error))
        return FALSE;
      if (export->outputs[ENCAPSULATED] != NULL && step->encapsulated->len > 0)
        qd_output_write (export->outputs[ENCAPSULATED], step->encapsulated->data,
                         step->encapsulated->len);
    }
  return qd_output_commit_all (export->outputs, G_N_ELEMENTS (export->outputs), error);
}

static void
write_packets (gpointer data, const QdBatch *batch)
{
  const Export *export = data;

  for (guint i = 0; i < batch->n_packets; i++)
    {
      const guint8 *packet = batch->bytes + batch->packets[i].offset;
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
  g_autoptr (Export) export = export_new (pass);

  return open_output (export, path, &export->outputs[COMMON], error)
         && run_export (export, &(QdInspector){ 0 }, write_packets, job, error);
}

gboolean
qd_pass_split_packets (const QdPass *pass, const char *folder, QdJob *job, GError **error)
{
  g_autoptr (Export) export = export_new (pass);

  return open_folder (export, QD_SPLIT_PACKETS, folder, error)
         && run_export (export, &(QdInspector){ 0 }, write_packets, job, error);
}

static gboolean
has_raw_column (const QdSeries *series)
{
  return series->is_calibrated || series->parameter->type->kind == QD_KIND_STATE;
}

static void
append_cells (GString *row, const QdPacket *packet, const QdSeries *series)
{
  const QdField *field = packet->layout->apid == series->apid
                             ? qd_layout_find_field (packet->layout, series->parameter)
                             : NULL;
  const QdParameterKind kind = series->parameter->type->kind;

  g_string_append_c (row, ',');
  if (field != NULL && (kind == QD_KIND_NUMBER || kind == QD_KIND_FLAG))
    qd_packet_append_number (packet, field->column, row);
  else if (field != NULL)
    {
      g_autoptr (GString) text = g_string_new (NULL);

      qd_packet_append_value (packet, field, G_MAXSIZE, text);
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
write_header (QdOutput *output,
              const char *start,
              const QdSeries *const *series,
              guint n_series,
              gboolean with_apid)
{
  g_autoptr (GString) row = g_string_new (start);

  for (guint i = 0; i < n_series; i++)
    {
      g_autofree char *name =
          with_apid ? g_strdup_printf ("%u/%s", series[i]->apid, series[i]->parameter->name)
                    : g_strdup (series[i]->parameter->name);
      g_autofree char *raw_name = g_strconcat (name, ".raw", NULL);

      qd_text_append_cell (g_string_append_c (row, ','), name);
      if (has_raw_column (series[i]))
        qd_text_append_cell (g_string_append_c (row, ','), raw_name);
    }
  g_string_append_c (row, '\n');
  qd_output_write (output, row->str, row->len);
}

static void
free_rows (gpointer rows)
{
  g_string_free (rows, TRUE);
}

/* Turning numbers into text is most of the work, so the threads do it. Each packet's row ends in a
 * zero byte. */
static void
format_rows (gpointer data, QdBatch *batch, QdCpuLevel level)
{
  const Export *export = data;
  GString *rows = batch->digest =
      batch->digest != NULL ? g_string_truncate (batch->digest, 0) : g_string_new (NULL);

  for (guint i = 0; i < batch->n_packets; i++)
    {
      const QdPacket packet = qd_batch_get_packet (batch, i);
      const guint apid = packet.layout->apid;

      if (packet.layout->fields->len > 0 && export->n_series[apid] > 0)
        {
          qd_integer_append (batch->first_index + i, rows);
          for (guint j = 0; j < export->n_series[apid]; j++)
            append_cells (rows, &packet, export->series[apid][j]);
          g_string_append_c (rows, '\n');
        }
      g_string_append_c (rows, '\0');
    }
}

static void
write_rows (gpointer data, const QdBatch *batch)
{
  const Export *export = data;
  const char *row = ((const GString *) batch->digest)->str;

  for (guint i = 0; i < batch->n_packets; i++)
    {
      const gsize length = strlen (row);

      if (length > 0)
        qd_output_write (
            export->outputs[qd_batch_get_layout (batch, batch->packets[i].block)->apid], row,
            length);
      row += length + 1;
    }
}

gboolean
qd_pass_write_values (const QdPass *pass, const char *folder, QdJob *job, GError **error)
{
  g_autoptr (Export) export = export_new (pass);
  QdSeries **series = (QdSeries **) pass->series->pdata;

  if (!open_folder (export, QD_SPLIT_VALUES, folder, error))
    return FALSE;
  for (guint i = 0; i < pass->series->len; i++)
    if (export->n_series[series[i]->apid]++ == 0)
      export->series[series[i]->apid] = &series[i];
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    if (export->n_series[apid] > 0)
      write_header (export->outputs[apid], "packet_index",
                    (const QdSeries *const *) export->series[apid], export->n_series[apid], FALSE);
  return run_export (export, &(QdInspector){ format_rows, export, free_rows }, write_rows, job,
                     error);
}

static gboolean
has_any (const QdPacket *packet, const QdPlots *plots)
{
  for (guint i = 0; i < plots->count; i++)
    if (plots->series[i]->apid == packet->layout->apid
        && qd_layout_find_field (packet->layout, plots->series[i]->parameter) != NULL)
      return TRUE;
  return FALSE;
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
write_table_rows (gpointer data, const QdBatch *batch)
{
  Export *export = data;
  g_autoptr (GString) rows = g_string_new (NULL);

  for (guint i = 0; i < batch->n_packets; i++)
    {
      const QdPacket packet = qd_batch_get_packet (batch, i);

      qd_moment_advance (&export->moment, batch, i);
      if (!has_any (&packet, export->plots))
        continue;
      qd_integer_append (batch->first_index + i, rows);
      append_time (g_string_append_c (rows, ','), export->pass,
                   qd_pass_get_time (export->pass, export->moment));
      for (guint j = 0; j < export->plots->count; j++)
        append_cells (rows, &packet, export->plots->series[j]);
      g_string_append_c (rows, '\n');
    }
  qd_output_write (export->outputs[COMMON], rows->str, rows->len);
}

static gboolean
check_plots (const QdPass *pass, const QdPlots *plots, GError **error)
{
  return plots->count > 0
         || qd_fail (error, QD_ERROR_INPUT, _ ("%s has no values to plot."), pass->capture->name);
}

gboolean
qd_pass_write_table (const QdPass *pass,
                     const QdPlots *plots,
                     const char *path,
                     QdJob *job,
                     GError **error)
{
  g_autoptr (Export) export = export_new (pass);

  if (!check_plots (pass, plots, error)
      || !open_output (export, path, &export->outputs[COMMON], error))
    return FALSE;
  export->plots = plots;
  write_header (export->outputs[COMMON], "packet_index,time", plots->series, plots->count, TRUE);
  return run_export (export, &(QdInspector){ .keeps_values = TRUE }, write_table_rows, job, error);
}

static void
draw_chart (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer traces)
{
  qd_strip_chart_draw (traces, cr, area, theme, NAN);
}

gboolean
qd_pass_write_figure (const QdPass *pass,
                      const QdPlots *plots,
                      const char *path,
                      QdJob *job,
                      GError **error)
{
  g_autoptr (QdTraces) traces = NULL;

  return check_plots (pass, plots, error) && qd_capture_check_overwrite (pass->capture, path, error)
         && (traces = qd_pass_trace (pass, plots, job, error)) != NULL
         && qd_figure_save (path, qd_strip_chart_get_size (plots), 2, draw_chart, traces, error);
}
