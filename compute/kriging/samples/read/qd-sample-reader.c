#include "qd-sample-reader.h"

void
qd_line_list_add (QdLineList *list, guint line)
{
  if (list->count < QD_LISTED_LINES)
    list->lines[list->count] = line;
  list->count++;
}

char *
qd_line_list_format (const QdLineList *list)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < MIN (list->count, QD_LISTED_LINES); i++)
    g_string_append_printf (text, "%s%u", i > 0 ? ", " : "", list->lines[i]);
  if (list->count > QD_LISTED_LINES)
    g_string_append (text, ", …");
  return g_string_free (text, FALSE);
}

void
qd_sample_reader_drop (QdSampleReader *reader, const guint8 *is_dropped)
{
  guint n = 0;

  for (guint i = 0; i < reader->n; i++)
    if (!is_dropped[i])
      {
        memmove (reader->rows[n], reader->rows[i], sizeof (QdSampleRow));
        reader->sources[n++] = reader->sources[i];
      }
  reader->record.rows_skipped += reader->n - n;
  reader->n = n;
}

QdExtent
qd_sample_reader_get_extent (const QdSampleReader *reader)
{
  QdExtent box = { INFINITY, INFINITY, -INFINITY, -INFINITY };

  for (guint i = 0; i < reader->n; i++)
    box = (QdExtent){ MIN (box.x_min, reader->rows[i][QD_ROLE_X]),
                      MIN (box.y_min, reader->rows[i][QD_ROLE_Y]),
                      MAX (box.x_max, reader->rows[i][QD_ROLE_X]),
                      MAX (box.y_max, reader->rows[i][QD_ROLE_Y]) };
  return box;
}
