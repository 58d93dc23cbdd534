/* Values as CSV. The decoder's threads turn each batch into text while its values are in the cache.
 * The thread that finishes the batch whose turn it is writes that, and any later ones that are
 * ready, while the others go on formatting. No thread waits. */

#include "qd-csv-rows.h"
#include "qd-memory-guard.h"
#include "qd-pass-export.h"

typedef struct
{
  QdCsvRows *rows;
  gboolean is_whole;
  guint64 *values; /* a copy, for the rows that are not yet formatted */
} Text;

typedef struct
{
  const QdCsvColumns *columns;
  QdExportFiles *files;
  QdJob *job;
  double time; /* the last in the batches that are written */

  GMutex lock;       /* guards the rest */
  guint64 turn;      /* the first packet of the batch that is being written, or is next */
  GHashTable *ready; /* Text, by its first packet */
  GQueue spare;      /* Text */
} Writer;

static void
text_free (gpointer data)
{
  Text *text = data;

  qd_csv_rows_free (text->rows);
  g_free (text->values);
  g_free (text);
}

static Text *
take_spare_text (Writer *writer)
{
  QD_LOCK_SCOPE (&writer->lock);
  Text *text = g_queue_pop_head (&writer->spare);

  return text != NULL ? text
                      : g_memdup2 (&(Text){ qd_csv_rows_new (writer->columns) }, sizeof *text);
}

static void
write_pieces (Writer *writer, const QdCsvRows *rows)
{
  gsize start = 0;

  for (guint i = 0; i < rows->pieces->len; i++)
    {
      const QdCsvPiece piece = g_array_index (rows->pieces, QdCsvPiece, i);

      qd_export_files_write (writer->files, piece.apid, rows->text->str + start, piece.end - start);
      start = piece.end;
    }
}

static void
write_text (Writer *writer, Text *text)
{
  QdCsvRows *rows = text->rows;

  if (!rows->knows_time)
    rows->time = writer->time;
  rows->knows_time = TRUE;
  write_pieces (writer, rows);
  while (!text->is_whole && !qd_job_check_cancelled (writer->job, NULL))
    {
      text->is_whole = qd_csv_rows_format (rows);
      write_pieces (writer, rows);
    }
  writer->time = rows->time;
  g_clear_pointer (&text->values, g_free);
}

/* The turn moves on only after a write, so meanwhile no other thread finds anything to write. */
static void
hand_in (Writer *writer, Text *text)
{
  g_mutex_lock (&writer->lock);
  g_hash_table_insert (writer->ready, &text->rows->batch->first_index, text);
  while (g_hash_table_steal_extended (writer->ready, &writer->turn, NULL, (gpointer *) &text))
    {
      g_mutex_unlock (&writer->lock);
      write_text (writer, text);
      g_mutex_lock (&writer->lock);
      writer->turn += text->rows->batch->n_packets;
      g_queue_push_head (&writer->spare, text);
    }
  g_mutex_unlock (&writer->lock);
}

static void
visit_batch (gpointer data, QdPacketBatch *batch, QdCpuLevel level)
{
  const gsize value_bytes = batch->n_values * sizeof *batch->values;
  Writer *writer = data;
  Text *text;

  if (batch->n_packets == 0)
    return;
  text = take_spare_text (writer);
  qd_csv_rows_begin (text->rows, batch);
  text->is_whole = qd_csv_rows_format (text->rows);
  if (!text->is_whole && !qd_memory_guard_charge (value_bytes, NULL))
    text->is_whole = batch->lacks_memory = TRUE;
  if (!text->is_whole)
    batch->values = text->values = g_memdup2 (batch->values, value_bytes);
  hand_in (writer, text);
}

static void
writer_clear (Writer *writer)
{
  g_hash_table_unref (writer->ready);
  g_queue_clear_full (&writer->spare, text_free);
  g_mutex_clear (&writer->lock);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Writer, writer_clear)

static gboolean
write_rows (const QdPass *pass,
            const QdCsvColumns *columns,
            QdExportFiles *files,
            QdJob *job,
            GError **error)
{
  g_auto (Writer)
      writer = { columns, files, job, NAN,
                 .ready = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, text_free) };
  g_autoptr (QdDecoder) decoder =
      qd_decoder_new (&pass->rules, 0, (QdBatchVisitor){ visit_batch, &writer }, job);

  g_mutex_init (&writer.lock);
  while (qd_decoder_step (decoder) != NULL)
    {
      /* The visits do all the work. */
      while (qd_decoder_next_batch (decoder) != NULL)
        continue;
      if (!qd_export_files_check (files, error))
        return FALSE;
    }
  return qd_decoder_check (decoder, error) && qd_export_files_commit (files, error);
}

static void
write_header (const QdCsvColumns *columns, guint apid, QdExportFiles *files)
{
  g_autofree char *header = qd_csv_columns_make_header (columns, apid);

  if (header != NULL)
    qd_export_files_write (files, apid, header, strlen (header));
}

gboolean
qd_pass_write_values (const QdPass *pass, const char *folder, QdJob *job, GError **error)
{
  g_autoptr (QdCsvColumns) columns = qd_csv_columns_new (pass, NULL, qd_job_get_threads (job));
  g_autoptr (QdExportFiles) files =
      qd_export_files_open_folder (pass, QD_EXPORT_VALUES, folder, error);

  if (files == NULL)
    return FALSE;
  for (guint apid = 0; apid < QD_N_APIDS; apid++)
    write_header (columns, apid, files);
  return write_rows (pass, columns, files, job, error);
}

gboolean
qd_pass_write_table (const QdPlots *plots, const char *path, QdJob *job, GError **error)
{
  g_autoptr (QdCsvColumns) columns =
      qd_csv_columns_new (plots->pass, plots, qd_job_get_threads (job));
  g_autoptr (QdExportFiles) files = NULL;

  if (!qd_plots_check_not_empty (plots, error)
      || (files = qd_export_files_open_one (plots->pass, path, error)) == NULL)
    return FALSE;
  write_header (columns, plots->series[0]->apid, files);
  return write_rows (plots->pass, columns, files, job, error);
}
