/* Finds strays: a few places far from all the others, through a wrong digit, swapped coordinates,
 * or 0, 0 for an unknown place. */

#include "qd-bounding-box.h"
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
  QdExtent core;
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
find_core (Layout *layout)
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
  layout->core = (QdExtent){ xs[trim], ys[trim], xs[n - 1 - trim], ys[n - 1 - trim] };
  return qd_extent_width (&layout->core) + qd_extent_height (&layout->core) > 0;
}

static gboolean
lies_beyond (const QdExtent *box, QdCoordinates place, double diagonals)
{
  const double gap = MAX (MAX (box->x_min - place.x, place.x - box->x_max),
                          MAX (box->y_min - place.y, place.y - box->y_max));

  return gap > 0 && gap > diagonals * hypot (qd_extent_width (box), qd_extent_height (box));
}

static gboolean
get_place_near_core (gconstpointer data, guint i, QdCoordinates *place)
{
  const Layout *layout = data;

  *place = get_place (layout, i);
  return !is_origin (layout->reader->rows[i]) && !lies_beyond (&layout->core, *place, OUTLYING);
}

static gboolean
has_no_longitude (const double *row)
{
  return fabs (row[QD_ROLE_X]) > 360;
}

static gboolean
ask_about (const QdSampleReader *reader, const QdLineList *lines, GError **error)
{
  const double *first = reader->rows[lines->first];

  (void) qd_ask (
      error,
      qd_ngettext (
          "Line %s has the place %.10g, %.10g, which lies far from all the other samples.",
          "Lines %s have places such as %.10g, %.10g, which lie far from all the other samples.",
          lines->count),
      lines->text, first[QD_ROLE_X], first[QD_ROLE_Y]);
  qd_offer (error, _ ("The place is wrong: skip such rows"), "strays", "skip", NULL);
  qd_offer (error, _ ("The place is right"), "strays", "keep", NULL);
  return FALSE;
}

gboolean
qd_sample_reader_drop_strays (QdSampleReader *reader, GError **error)
{
  const int threads = qd_sample_reader_get_threads (reader);
  Layout layout = { reader, NAN };
  const QdExtent *core = &layout.core;
  g_autofree guint8 *is_stray = NULL;
  QdLineList lines;
  QdExtent rest;

  if (reader->params->strays == QD_STRAYS_KEEP || !find_core (&layout))
    return TRUE;
  if (core->x_min >= -180 && core->x_max <= 360 && core->y_min >= -90 && core->y_max <= 90
      && qd_sample_reader_find_row (reader, has_no_longitude) < 0)
    layout.west = (core->x_min + core->x_max) / 2 - 180;
  rest = qd_bounding_box_widen (*core, reader->n, threads, get_place_near_core, &layout);

  is_stray = g_new (guint8, reader->n);
#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < reader->n; i++)
    is_stray[i] = lies_beyond (&rest, get_place (&layout, i),
                               is_origin (reader->rows[i]) ? STRAY_ORIGIN : STRAY);
  lines = qd_sample_reader_list_lines (reader, is_stray, TRUE);
  if (lines.count == 0)
    return TRUE;
  if (reader->params->strays == QD_PARAM_UNSET)
    return ask_about (reader, &lines, error);

  reader->record.strays = lines.count;
  qd_sample_reader_drop (reader, is_stray);
  return TRUE;
}
