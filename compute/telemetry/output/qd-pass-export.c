/* The packets of a pass, and its figure. */

#include "qd-pass-export.h"

#include "qd-figure.h"
#include "qd-strip-chart.h"

#define MAX_SHOWN_NOTES 6
#define NOTE_HEIGHT 18

/* Packets that follow one another, in memory and in their file, are written at once. */
static void
write_batch (const QdPacketBatch *batch, gboolean is_split, QdExportFiles *files)
{
  for (guint i = 0; i < batch->n_packets;)
    {
      const guint8 *start = qd_packet_batch_get_bytes (batch, i), *end = start;
      const guint apid = qd_packet_get_apid (start);

      for (; i < batch->n_packets && qd_packet_batch_get_bytes (batch, i) == end
             && (!is_split || qd_packet_get_apid (end) == apid);
           i++)
        end += qd_packet_get_length (end);
      qd_export_files_write (files, apid, start, end - start);
    }
}

static gboolean
write_packets (const QdPass *pass,
               gboolean is_split,
               QdExportFiles *files,
               QdJob *job,
               GError **error)
{
  g_autofree QdDecodeRules *rules = g_memdup2 (&pass->rules, sizeof *rules);
  g_autoptr (QdDecoder) decoder = NULL;

  /* Packets are written as they came, so their segments stay apart. */
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    rules->apids[apid] &= ~QD_RULE_JOIN_SEGMENTS;
  decoder = qd_decoder_new (rules, 0, (QdBatchVisitor){ 0 }, job);

  for (const QdDownlinkStep *step; (step = qd_decoder_step (decoder)) != NULL;)
    {
      guint n_batches;
      const QdPacketBatch *batches = qd_decoder_peek_batches (decoder, &n_batches);

      for (guint i = 0; i < n_batches; i++)
        write_batch (&batches[i], is_split, files);
      if (is_split)
        {
          qd_export_files_write (files, QD_FILE_ENCAPSULATED, step->encapsulated->data,
                                 step->encapsulated->len);
          qd_export_files_write (files, QD_FILE_TELECOMMANDS, step->telecommands->data,
                                 step->telecommands->len);
        }
      if (!qd_export_files_check (files, error))
        return FALSE;
    }
  return qd_decoder_check (decoder, error) && qd_export_files_commit (files, error);
}

gboolean
qd_pass_write_packets (const QdPass *pass, const char *path, QdJob *job, GError **error)
{
  g_autoptr (QdExportFiles) files = qd_export_files_open_one (pass, path, error);

  return files != NULL && write_packets (pass, FALSE, files, job, error);
}

gboolean
qd_pass_split_packets (const QdPass *pass, const char *folder, QdJob *job, GError **error)
{
  g_autoptr (QdExportFiles) files =
      qd_export_files_open_folder (pass, QD_EXPORT_PACKETS, folder, error);

  return files != NULL && write_packets (pass, TRUE, files, job, error);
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
  return qd_plots_check_not_empty (plots, error)
         && qd_capture_check_overwrite (plots->pass->capture, path, error)
         && (traces = qd_traces_decode (plots, job, error)) != NULL
         && qd_figure_save (path, size, 2, draw_chart, traces, job, error);
}
