/* Packets, values and plots of a whole pass, written to files. */

#include "qd-telemetry.h"

#include "qd-figure.h"
#include "qd-file.h"
#include "qd-strip-chart.h"

#define FIGURE_WIDTH 1100
#define FIGURE_MARGINS 60
#define STRIP_HEIGHT 170

static gboolean
decode_again (const QdPass *pass, QdBatchFunc take_batch, gpointer data, QdJob *job, GError **error)
{
  g_autoptr (QdDecoder) decoder = qd_decoder_new (pass->capture, 0, take_batch, data, job, error);

  return decoder != NULL && qd_decoder_finish (decoder, error);
}

static gboolean
check_overwrite (const QdCapture *capture, const char *path, GError **error)
{
  return qd_file_check_not_input (
      path, (const char *[]){ capture->path, capture->dictionary_path, NULL }, error);
}

static QdOutput *
open_output (const QdPass *pass, const char *path, GError **error)
{
  return check_overwrite (pass->capture, path, error) ? qd_output_new (path, error) : NULL;
}

static void
write_packets (gpointer output, const QdBatch *batch)
{
  qd_output_write (output, batch->bytes, batch->n_bytes);
}

gboolean
qd_pass_write_packets (const QdPass *pass, const char *path, QdJob *job, GError **error)
{
  g_autoptr (QdOutput) output = open_output (pass, path, error);

  return output != NULL && decode_again (pass, write_packets, output, job, error)
         && qd_output_commit (output, error);
}

/* The CSV file of one APID. */
typedef struct
{
  QdOutput *output;
  QdSeries **series;
  guint n_series;
} Sheet;

static gboolean
has_raw_column (const QdSeries *series)
{
  return series->is_calibrated || series->parameter->type->kind == QD_KIND_STATE;
}

static void
append_cells (GString *row, const QdPacket *packet, const QdSeries *series)
{
  const QdField *field = qd_layout_find_field (packet->layout, series->parameter);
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
write_row (const Sheet *sheet, GString *row)
{
  g_string_append_c (row, '\n');
  qd_output_write (sheet->output, row->str, row->len);
}

static void
write_values (gpointer data, const QdBatch *batch)
{
  g_autoptr (GString) row = g_string_new (NULL);

  for (guint i = 0; i < batch->n_packets; i++)
    {
      const QdPacket packet = qd_batch_get_packet (batch, i);
      const Sheet *sheet = (Sheet *) data + packet.layout->apid;

      if (packet.layout->fields->len == 0)
        continue;
      g_string_printf (row, "%" G_GUINT64_FORMAT, batch->first_index + i);
      for (guint j = 0; j < sheet->n_series; j++)
        append_cells (row, &packet, sheet->series[j]);
      write_row (sheet, row);
    }
}

static gboolean
open_sheet (const QdPass *pass, Sheet *sheet, const char *folder, GError **error)
{
  g_autofree char *name = g_strdup_printf ("apid%u.csv", sheet->series[0]->apid);
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GString) row = g_string_new ("packet_index");

  sheet->output = open_output (pass, path, error);
  if (sheet->output == NULL)
    return FALSE;

  for (guint i = 0; i < sheet->n_series; i++)
    {
      g_autofree char *raw_name = g_strconcat (sheet->series[i]->parameter->name, ".raw", NULL);

      qd_text_append_cell (g_string_append_c (row, ','), sheet->series[i]->parameter->name);
      if (has_raw_column (sheet->series[i]))
        qd_text_append_cell (g_string_append_c (row, ','), raw_name);
    }
  write_row (sheet, row);
  return TRUE;
}

gboolean
qd_pass_write_values (const QdPass *pass, const char *folder, QdJob *job, GError **error)
{
  g_autofree Sheet *sheets = g_new0 (Sheet, QD_N_APIDS);
  QdSeries **series = (QdSeries **) pass->series->pdata;
  gboolean ok = qd_file_make_folder (folder, error);

  for (guint i = 0; i < pass->series->len; i++)
    if (sheets[series[i]->apid].n_series++ == 0)
      sheets[series[i]->apid].series = &series[i];

  for (Sheet *sheet = sheets; sheet < sheets + QD_N_APIDS && ok; sheet++)
    ok = sheet->n_series == 0 || open_sheet (pass, sheet, folder, error);
  ok = ok && decode_again (pass, write_values, sheets, job, error);

  for (Sheet *sheet = sheets; sheet < sheets + QD_N_APIDS; sheet++)
    if (sheet->output != NULL)
      {
        ok = ok && qd_output_commit (sheet->output, error);
        qd_output_free (sheet->output);
      }
  return ok;
}

typedef struct
{
  QdStripChart *chart;
  double time;
} Plotter;

static void
plot_batch (gpointer data, const QdBatch *batch)
{
  Plotter *plotter = data;

  for (guint i = 0; i < batch->n_packets; i++)
    {
      const QdPacket packet = qd_batch_get_packet (batch, i);

      plotter->time = qd_pass_place_packet (plotter->chart->pass, batch, i, plotter->time);
      qd_strip_chart_add_packet (plotter->chart, &packet, plotter->time);
    }
}

static void
draw_chart (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer chart)
{
  qd_strip_chart_draw (chart, cr, area, theme, NAN);
}

gboolean
qd_pass_write_figure (const QdPass *pass,
                      const GPtrArray *series,
                      const char *path,
                      QdJob *job,
                      GError **error)
{
  g_autoptr (QdStripChart) chart = qd_strip_chart_new (pass, series, pass->start, pass->end);
  const QdSize size = { FIGURE_WIDTH, FIGURE_MARGINS + STRIP_HEIGHT * MAX (chart->n_traces, 2) };

  if (chart->n_traces == 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("%s has no values to plot."), pass->capture->name);
  return check_overwrite (pass->capture, path, error)
         && decode_again (pass, plot_batch, &(Plotter){ chart, pass->start }, job, error)
         && qd_figure_save (path, size, 2, draw_chart, chart, error);
}
