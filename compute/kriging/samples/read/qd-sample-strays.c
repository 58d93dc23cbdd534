/* Finds strays: a few places far from all the others, through a wrong digit, swapped coordinates,
 * or 0, 0 for an unknown place. */

#include "qd-sample-reader.h"
#include "qd-sort.h"

#define MIN_ROWS 8
#define MEASURED_ROWS 2000

/* In diagonals of the box round the other rows. */
#define OUTLYING 3
#define STRAY 10
#define STRAY_ORIGIN 1

typedef struct
{
  const QdSampleReader *reader;
  double west; /* where longitudes start, so that 180° is no border; NaN on a plane */
} Layout;

static QdCoordinates
get_place (const Layout *layout, guint i)
{
  const double *row = layout->reader->rows[i];

  return (QdCoordinates){ isnan (layout->west) ? row[QD_ROLE_X]
                                               : qd_longitude_from (row[QD_ROLE_X], layout->west),
                          row[QD_ROLE_Y] };
}

static gboolean
is_origin (const double *row)
{
  return row[QD_ROLE_X] == 0 && row[QD_ROLE_Y] == 0;
}

/* The box round all but the outermost twentieth on each side. FALSE if there are too few rows. */
static gboolean
find_core (const Layout *layout, QdExtent *core)
{
  const QdSampleReader *reader = layout->reader;
  double xs[MEASURED_ROWS], ys[MEASURED_ROWS];
  guint n = 0, trim;

  for (guint i = 0; i < reader->n; i += reader->n / MEASURED_ROWS + 1)
    if (!is_origin (reader->rows[i]))
      {
        xs[n] = get_place (layout, i).x;
        ys[n++] = get_place (layout, i).y;
      }
  if (n < MIN_ROWS)
    return FALSE;

  qd_sort_doubles (xs, n);
  qd_sort_doubles (ys, n);
  trim = n / 20 + 1;
  *core = (QdExtent){ xs[trim], ys[trim], xs[n - 1 - trim], ys[n - 1 - trim] };
  return qd_extent_width (core) + qd_extent_height (core) > 0;
}

static gboolean
lies_beyond (const QdExtent *box, QdCoordinates place, double diagonals)
{
  const double gap = MAX (MAX (box->x_min - place.x, place.x - box->x_max),
                          MAX (box->y_min - place.y, place.y - box->y_max));

  return gap > 0 && gap > diagonals * hypot (qd_extent_width (box), qd_extent_height (box));
}

static gboolean
ask_about (const QdSampleReader *reader, guint first, const QdLineList *lines, GError **error)
{

  (void) qd_ask (
      error,
      qd_ngettext (
          "Line %s has the place %.10g, %.10g, which lies far from all the other samples.",
          "Lines %s have places such as %.10g, %.10g, which lie far from all the other samples.",
          lines->count),
      lines->text, reader->rows[first][QD_ROLE_X], reader->rows[first][QD_ROLE_Y]);
  qd_offer (error, _ ("The place is wrong: skip such rows"), "strays", "skip", NULL);
  qd_offer (error, _ ("The place is right"), "strays", "keep", NULL);
  return FALSE;
}

gboolean
qd_sample_reader_drop_strays (QdSampleReader *reader, GError **error)
{
  Layout layout = { reader, NAN };
  g_autofree guint8 *is_stray = NULL;
  QdLineList lines = { 0 };
  QdExtent core, rest;
  guint first = 0;

  if (reader->params->strays == QD_STRAYS_KEEP || !find_core (&layout, &core))
    return TRUE;
  if (core.x_min >= -180 && core.x_max <= 360 && core.y_min >= -90 && core.y_max <= 90)
    {
      layout.west = (core.x_min + core.x_max) / 2 - 180;
      for (guint i = 0; i < reader->n; i++)
        if (fabs (reader->rows[i][QD_ROLE_X]) > 360)
          layout.west = NAN;
    }

  rest = core;
  for (guint i = 0; i < reader->n; i++)
    {
      const QdCoordinates place = get_place (&layout, i);

      if (!is_origin (reader->rows[i]) && !lies_beyond (&core, place, OUTLYING))
        rest = (QdExtent){ MIN (rest.x_min, place.x), MIN (rest.y_min, place.y),
                           MAX (rest.x_max, place.x), MAX (rest.y_max, place.y) };
    }

  is_stray = g_new0 (guint8, reader->n);
  for (guint i = 0; i < reader->n; i++)
    if (lies_beyond (&rest, get_place (&layout, i),
                     is_origin (reader->rows[i]) ? STRAY_ORIGIN : STRAY))
      {
        first = lines.count == 0 ? i : first;
        is_stray[i] = TRUE;
        qd_line_list_add (&lines, qd_sample_reader_get_line (reader, i));
      }
  if (lines.count == 0)
    return TRUE;
  if (reader->params->strays == QD_PARAM_UNSET)
    return ask_about (reader, first, &lines, error);

  reader->record.strays = lines.count;
  qd_sample_reader_drop (reader, is_stray);
  return TRUE;
}
