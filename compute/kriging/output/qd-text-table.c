#include "qd-text-table.h"

#include "qd-bands.h"
#include "qd-digits.h"
#include "qd-memory-cap.h"

/* The room for a band. Its text takes about half. */
#define BAND_BYTES (500 << 10)

typedef struct
{
  const QdTextTable *table;
  QdOutput *output;
  gsize band_items;
} Writer;

static gboolean
encode_band (gpointer data, gsize band, GString *text, GError **error)
{
  const Writer *writer = data;
  const QdTextTable *table = writer->table;
  const gsize first = band * writer->band_items;
  const QdRange items = { first, MIN (writer->band_items, table->n_items - first) };

  qd_digits_commit (text, table->put (table->data, items, qd_digits_reserve (text, BAND_BYTES)));
  return TRUE;
}

static gboolean
write_band (gpointer data, gsize band, const GString *text, GError **error)
{
  const Writer *writer = data;

  qd_output_write (writer->output, text->str, text->len);
  return qd_output_check (writer->output, error);
}

gboolean
qd_text_table_write (const QdTextTable *table, QdOutput *output, QdJob *job, GError **error)
{
  Writer writer = { table, output, BAND_BYTES / QD_DIGITS_ROOM / table->n_numbers };
  const QdBands bands = { qd_div_up (table->n_items, writer.band_items), qd_job_get_threads (job),
                          qd_job_get_cancellable (job), encode_band, write_band };

  qd_output_write (output, table->heading, strlen (table->heading));
  return qd_memory_cap_check (MIN (bands.n_bands, (gsize) bands.threads) * BAND_BYTES, 0, error)
         && qd_bands_run (&bands, &writer, error);
}

gboolean
qd_text_table_save (const QdTextTable *table, const char *path, QdJob *job, GError **error)
{
  g_autoptr (QdOutput) output = qd_output_new (path, error);

  return output != NULL && qd_text_table_write (table, output, job, error)
         && qd_output_commit (output, error);
}

char *
qd_text_table_put_fields (char *out, const double *numbers, guint n)
{
  for (guint i = 0; i < n; i++)
    {
      out = qd_digits_put_double (out, numbers[i]);
      *out++ = ',';
    }
  return out;
}

char *
qd_text_table_put_line (char *out, const double *numbers, guint n)
{
  out = qd_text_table_put_fields (out, numbers, n);
  out[-1] = '\n';
  return out;
}
