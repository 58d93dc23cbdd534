#include "qd-sample-reader.h"

#include "qd-bounding-box.h"

#define LISTED_LINES 8

QdSampleReader
qd_sample_reader_start (const QdSampleTable *table, const QdSampleParams *params, QdJob *job)
{
  QdSampleReader reader = { params, job, table->cells, table->gis, .columns = { -1, -1, -1 } };

  for (QdExtraColumn extra = 0; extra < QD_N_EXTRAS; extra++)
    reader.extra_columns[extra] = -1;
  return reader;
}

void
qd_sample_reader_clear (QdSampleReader *reader)
{
  g_clear_pointer (&reader->crs, qd_crs_free);
  g_free (reader->rows);
  for (QdExtraColumn extra = 0; extra < QD_N_EXTRAS; extra++)
    g_free (reader->extras[extra]);
  g_free (reader->sources);
  g_free (reader->n_repeats);
  qd_sample_record_clear (&reader->record);
  qd_transform_clear (&reader->transform);
  g_free (reader->measurements);
}

int
qd_sample_reader_find_named (const QdSampleReader *reader, QdNameKind kind)
{
  for (guint column = 0; column < qd_table_get_n_columns (reader->table); column++)
    if (!qd_sample_reader_uses_column (reader, column)
        && qd_column_is_named (reader->table, column, kind))
      return column;
  return -1;
}

QdLineList
qd_sample_reader_list_lines (const QdSampleReader *reader, const guint8 *marks, guint8 mark)
{
  QdLineList list = { 0 };
  const guint8 *next = marks;
  guint count = 0;

#pragma omp parallel for num_threads(qd_sample_reader_get_threads(reader)) reduction(+ : count)
  for (guint i = 0; i < reader->n; i++)
    count += marks[i] == mark;

  for (guint listed = 0; listed < MIN (count, LISTED_LINES); listed++, next++)
    {
      const gsize length = strlen (list.text);

      next = memchr (next, mark, marks + reader->n - next);
      list.first = listed == 0 ? (guint) (next - marks) : list.first;
      g_snprintf (list.text + length, sizeof list.text - length, "%s%u", listed > 0 ? ", " : "",
                  qd_sample_reader_get_line (reader, next - marks));
    }
  if (count > LISTED_LINES)
    g_strlcat (list.text, ", …", sizeof list.text);
  list.count = count;
  return list;
}

typedef struct
{
  const QdSampleReader *reader;
  gboolean (*test) (const double *row);
} Search;

static gboolean
passes (gconstpointer data, gsize i)
{
  const Search *search = data;

  return search->test (search->reader->rows[i]);
}

int
qd_sample_reader_find_row (const QdSampleReader *reader, gboolean (*test) (const double *row))
{
  const guint i = qd_find_first (0, reader->n, qd_sample_reader_get_threads (reader), passes,
                                 &(Search){ reader, test });

  return i < reader->n ? (int) i : -1;
}

static void
move_rows (QdSampleReader *reader, gsize to, gsize from, gsize n)
{
  if (to == from)
    return;
  memmove (reader->rows[to], reader->rows[from], n * sizeof *reader->rows);
  memmove (&reader->sources[to], &reader->sources[from], n * sizeof *reader->sources);
  if (reader->n_repeats != NULL)
    memmove (&reader->n_repeats[to], &reader->n_repeats[from], n * sizeof *reader->n_repeats);
  for (double **extra = reader->extras; extra < reader->extras + QD_N_EXTRAS; extra++)
    if (*extra != NULL)
      memmove (*extra + to, *extra + from, n * sizeof **extra);
}

/* Each chunk closes its own gaps, and then those between the chunks are closed. */
void
qd_sample_reader_drop (QdSampleReader *reader, const guint8 *is_dropped)
{
  const QdChunks chunks = qd_sample_reader_cut_rows (reader);
  QdChunk kept[QD_MAX_CHUNKS];

#pragma omp parallel for num_threads(chunks.threads)
  for (guint number = 0; number < chunks.n; number++)
    {
      const QdChunk chunk = qd_chunks_get (chunks, number);
      gsize end = chunk.first;

      for (gsize i = chunk.first; i < chunk.end; i++)
        if (!is_dropped[i])
          move_rows (reader, end++, i, 1);
      kept[number] = (QdChunk){ chunk.first, end };
    }

  reader->n = 0;
  for (const QdChunk *chunk = kept; chunk < kept + chunks.n; chunk++)
    {
      move_rows (reader, reader->n, chunk->first, chunk->end - chunk->first);
      reader->n += chunk->end - chunk->first;
    }
}

static gboolean
get_place (gconstpointer data, guint i, QdCoordinates *place)
{
  const QdSampleReader *reader = data;

  *place = (QdCoordinates){ reader->rows[i][QD_ROLE_X], reader->rows[i][QD_ROLE_Y] };
  return TRUE;
}

QdExtent
qd_sample_reader_get_extent (const QdSampleReader *reader)
{
  return qd_bounding_box_widen (QD_EMPTY_BOX, reader->n, qd_sample_reader_get_threads (reader),
                                get_place, reader);
}
