#include "qd-sample-reader.h"

#define LISTED_LINES 8

void
qd_line_list_add (QdLineList *list, guint line)
{
  const gsize length = strlen (list->text);

  if (++list->count <= LISTED_LINES)
    g_snprintf (list->text + length, sizeof list->text - length, "%s%u", length > 0 ? ", " : "",
                line);
  else if (list->count == LISTED_LINES + 1)
    g_strlcat (list->text, ", …", sizeof list->text);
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
