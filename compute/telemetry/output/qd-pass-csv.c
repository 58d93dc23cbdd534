/* Values as CSV. The decoder's threads turn each batch into text while its values are in the cache.
 * The thread that finishes the batch whose turn it is writes that, and any later ones that are
 * ready, while the others go on formatting. No thread waits. */

#include "qd-csv-rows.h"
#include "qd-pass-export.h"

typedef struct
{
  const QdCsvColumns *columns;
  QdExportFiles *files;
  QdJob *job;
  double time; /* the last in the batches that are written */

  GMutex lock;       /* guards the rest */
  guint64 turn;      /* the first packet of the batch that is being written, or is next */
  GHashTable *ready; /* QdCsvRows, by its first packet */
  GQueue spare;      /* QdCsvRows */
} Writer;

static QdCsvRows *
take_spare_rows (Writer *writer)
{
  QD_LOCK_SCOPE (&writer->lock);
  QdCsvRows *rows = g_queue_pop_head (&writer->spare);

  return rows != NULL ? rows : qd_csv_rows_new (writer->columns);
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
write_batch (Writer *writer, QdCsvRows *rows)
{
  if (!rows->knows_time)
    rows->time = writer->time;
  rows->knows_time = TRUE;
  write_pieces (writer, rows);
  while (!rows->is_done && !qd_job_check_cancelled (writer->job, NULL))
    {
      qd_csv_rows_continue (rows);
      write_pieces (writer, rows);
    }
  writer->time = rows->time;
}

/* The turn moves on only after a write, so meanwhile no other thread finds anything to write. */
static void
visit_batch (gpointer data, QdPacketBatch *batch)
{
  Writer *writer = data;
  QdCsvRows *rows;

  if (batch->n_packets == 0)
    return;
  rows = take_spare_rows (writer);
  qd_csv_rows_begin (rows, batch);

  g_mutex_lock (&writer->lock);
  g_hash_table_insert (writer->ready, &batch->first_index, rows);
  while (g_hash_table_steal_extended (writer->ready, &writer->turn, NULL, (gpointer *) &rows))
    {
      g_mutex_unlock (&writer->lock);
      write_batch (writer, rows);
      g_mutex_lock (&writer->lock);
      writer->turn += rows->batch->n_packets;
      g_queue_push_head (&writer->spare, rows);
    }
  g_mutex_unlock (&writer->lock);
}

static void
writer_clear (Writer *writer)
{
  g_hash_table_unref (writer->ready);
  g_queue_clear_full (&writer->spare, (GDestroyNotify) qd_csv_rows_free);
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
  g_auto (Writer) writer = { columns, files, job, NAN,
                             .ready = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL,
                                                             (GDestroyNotify) qd_csv_rows_free) };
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
