/* What tells one sample from another: its line, its name and its hole. */

#include "qd-sample-reader.h"

/* Nobody looks up more samples by name, and their labels would take more room than they do. */
#define MAX_LABELLED_ROWS 100000

static gboolean
parse_lines (GStrv texts, GHashTable *lines, GError **error)
{
  for (char **text = texts; *text != NULL; text++)
    {
      guint64 line;

      if (!g_ascii_string_to_unsigned (*text, 10, 1, G_MAXUINT, &line, NULL))
        return qd_fail (error, QD_ERROR_USAGE, _ ("“%s” is not the number of a line to leave out."),
                        *text);
      g_hash_table_add (lines, GUINT_TO_POINTER (line));
    }
  return TRUE;
}

/* Repeats are merged by now, so they go with the first row at their place. */
gboolean
qd_sample_reader_leave_out (QdSampleReader *reader, GError **error)
{
  g_autoptr (GHashTable) lines = NULL;
  g_autofree guint8 *is_left_out = NULL;

  if (reader->params->leave_out == NULL)
    return TRUE;
  if (!parse_lines (reader->params->leave_out, lines = g_hash_table_new (NULL, NULL), error))
    return FALSE;

  is_left_out = g_new (guint8, reader->n);
  reader->record.left_out = g_array_new (FALSE, FALSE, sizeof (QdLeftOutRow));
  for (guint i = 0; i < reader->n; i++)
    {
      const double *row = reader->rows[i], *z = reader->extras[QD_EXTRA_Z];
      const QdLeftOutRow sample = { { row[QD_ROLE_X], row[QD_ROLE_Y] },
                                    z != NULL ? z[i] : 0,
                                    row[QD_ROLE_VALUE],
                                    qd_sample_reader_get_line (reader, i) };

      if ((is_left_out[i] = g_hash_table_remove (lines, GUINT_TO_POINTER (sample.line))))
        g_array_append_val (reader->record.left_out, sample);
    }
  qd_sample_reader_drop (reader, is_left_out);

  /* The other lines may belong to another date or analyte. */
  if (g_hash_table_size (lines) > 0 && reader->record.selection == NULL)
    qd_job_warn (
        reader->job,
        _ ("Some lines that are to be left out hold no sample. Where rows repeat a place, name the first."));
  return reader->n > 0 || qd_fail (error, QD_ERROR_USAGE, _ ("Every sample is left out."));
}

/* The first column that names the rows, rather than flagging or grouping them. */
static int
find_label_column (const QdSampleReader *reader)
{
  const guint kinds = 1U << QD_NAME_IDENTIFIER | 1U << QD_NAME_STATION | 1U << QD_NAME_HOLE;

  for (guint column = 0; column < qd_table_get_n_columns (reader->table); column++)
    if (!qd_sample_reader_uses_column (reader, column)
        && qd_column_is_wholly_named (reader->table, column, kinds)
        && *qd_table_get_name (reader->table, column) != '\0')
      return column;
  return -1;
}

GStrv
qd_sample_reader_list_labels (const QdSampleReader *reader, char **name)
{
  const int column = reader->n <= MAX_LABELLED_ROWS ? find_label_column (reader) : -1;
  GStrv labels;

  if (column < 0)
    return NULL;

  labels = g_new0 (char *, reader->n + 1);
  for (guint i = 0; i < reader->n; i++)
    labels[i] = qd_cell_shorten (qd_sample_reader_get_cell (reader, i, column));
  *name = qd_column_get_key (reader->table, column);
  return labels;
}

typedef struct
{
  const QdSampleReader *reader;
  int column; /* of names, or -1 */
} Holes;

static const char *
get_hole (const Holes *holes, guint i)
{
  return holes->column >= 0 ? qd_sample_reader_get_cell (holes->reader, i, holes->column) : "";
}

static guint64
hash_hole (gconstpointer data, guint i)
{
  const Holes *holes = data;
  const double *row = holes->reader->rows[i];

  return *get_hole (holes, i) != '\0'
             ? g_str_hash (get_hole (holes, i))
             : qd_double_to_bits (row[QD_ROLE_X] + G_PI * row[QD_ROLE_Y] + 0.0);
}

/* Rows without a name are in one hole if one is above the other. */
static gboolean
holes_equal (gconstpointer data, guint i, guint other)
{
  const Holes *holes = data;
  const double *a = holes->reader->rows[i], *b = holes->reader->rows[other];

  return g_str_equal (get_hole (holes, i), get_hole (holes, other))
         && (*get_hole (holes, i) != '\0'
             || (a[QD_ROLE_X] == b[QD_ROLE_X] && a[QD_ROLE_Y] == b[QD_ROLE_Y]));
}

guint *
qd_sample_reader_number_holes (const QdSampleReader *reader, guint *n_holes)
{
  const Holes names = { reader, qd_sample_reader_find_named (reader, QD_NAME_HOLE) };
  g_autofree guint *holes = reader->extras[QD_EXTRA_Z] != NULL ? g_new (guint, reader->n) : NULL;

  if (holes == NULL
      || qd_find_repeats (reader->n, qd_sample_reader_get_threads (reader),
                          (QdEquality){ hash_hole, holes_equal }, &names, holes)
             == 0)
    return NULL;

  for (guint i = 0; i < reader->n; i++)
    holes[i] = holes[i] == i ? (*n_holes)++ : holes[holes[i]];
  return g_steal_pointer (&holes);
}
