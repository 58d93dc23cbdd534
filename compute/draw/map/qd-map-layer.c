#include "qd-map-layer.h"

#include "qd-sort.h"

/* In pixels. */
#define RING_MARGIN 20
#define LEAST_STEP 0.3
#define BAR_TOP 34
#define BAR_HEIGHT 5
#define BAR_MAX_WIDTH 200

/* Of WGS84. */
#define EQUATOR_KM_PER_DEGREE 111.3195
#define ECCENTRICITY_SQUARED 0.00669438

const QdParamChoice qd_map_colours[] = {
  { "meadow", N_ ("Meadow") },
  { "ember", N_ ("Ember") },
  { "tide", N_ ("Tide") },
  { "rust", N_ ("Rust, for print") },
  { "grey", N_ ("Grey") },
  { "diverging", N_ ("Diverging") },
  { 0 },
};

static void
line_within (cairo_t *cr, const QdRect *box, double x, double y)
{
  cairo_line_to (cr, CLAMP (x, box->x, box->x + box->width),
                 CLAMP (y, box->y, box->y + box->height));
}

/* cairo's coordinates overflow far outside the frame, so what leaves @box runs along its sides. */
static void
trace_edge (cairo_t *cr, const QdRect *box, QdPoint from, QdPoint to)
{
  const double dx = to.x - from.x, dy = to.y - from.y;
  const double sides[] = { (box->x - from.x) / dx, (box->x + box->width - from.x) / dx,
                           (box->y - from.y) / dy, (box->y + box->height - from.y) / dy };
  double crossings[G_N_ELEMENTS (sides)];
  guint n = 0;

  for (guint i = 0; i < G_N_ELEMENTS (sides); i++)
    if (sides[i] > 0 && sides[i] < 1)
      crossings[n++] = sides[i];
  qd_sort_doubles (crossings, n);
  for (guint i = 0; i < n; i++)
    line_within (cr, box, from.x + crossings[i] * dx, from.y + crossings[i] * dy);
  line_within (cr, box, to.x, to.y);
}

static gboolean
runs_clockwise (const double *places, gsize n)
{
  double area = 0;

  for (gsize i = 0; i < n; i++)
    {
      const double *from = places + 2 * i, *to = places + 2 * ((i + 1) % n);

      area += (to[0] - from[0]) * (from[1] + to[1] - 2 * places[1]);
    }
  return area > 0;
}

void
qd_map_trace_ring (cairo_t *cr, const QdView *view, const double *places, gsize n, gboolean is_hole)
{
  const gboolean is_reversed = runs_clockwise (places, n) ? is_hole : !is_hole;
  const QdRect box =
      qd_rect_inset (view->frame, -RING_MARGIN, -RING_MARGIN, -RING_MARGIN, -RING_MARGIN);
  const double middle = (view->extent.x_min + view->extent.x_max) / 2;
  const double turn = view->x_kind == QD_AXIS_LONGITUDE
                          ? qd_longitude_from (places[0], middle - 180) - places[0]
                          : 0;
  QdPoint pen = { qd_view_to_x (view, places[0] + turn), qd_view_to_y (view, places[1]) };

  cairo_new_sub_path (cr);
  line_within (cr, &box, pen.x, pen.y);
  for (gsize i = 1; i <= n; i++)
    {
      const double *place = places + 2 * (is_reversed ? n - i : i % n);
      const QdPoint to = { qd_view_to_x (view, place[0] + turn), qd_view_to_y (view, place[1]) };

      if (fabs (to.x - pen.x) + fabs (to.y - pen.y) < LEAST_STEP)
        continue;
      trace_edge (cr, &box, pen, to);
      pen = to;
    }
  cairo_close_path (cr);
}

/* The kilometres in a unit of the plane, along a parallel in the middle of the picture. */
static double
measure_km (const QdProjection *projection, double latitude)
{
  const double step = 1e-3;
  const QdLonLat from = { projection->centre.longitude, CLAMP (latitude, -89.9, 89.9) },
                 to = { from.longitude + step, from.latitude };
  const double angle = from.latitude * QD_RADIANS_PER_DEGREE;

  return step * EQUATOR_KM_PER_DEGREE * cos (angle)
         / sqrt (1 - ECCENTRICITY_SQUARED * pow (sin (angle), 2))
         / qd_vector_distance (qd_projection_project (projection, from),
                               qd_projection_project (projection, to));
}

/* The same where the bar is true. Sets @where if it is not within 1% everywhere. */
static double
choose_parallel (const QdViewport *viewport, char **where)
{
  const QdProjection *projection = &viewport->projection;
  const QdExtent shown = qd_viewport_get_region (viewport);
  const double middle = (shown.y_min + shown.y_max) / 2, km = measure_km (projection, middle),
               named = fabs (middle) < 89 ? round (middle) : middle;

  if (qd_viewport_is_globe (viewport))
    {
      *where = qd_extent_height (&shown) > 12 ? g_strdup (_ ("the centre")) : NULL;
      return measure_km (projection, projection->centre.latitude);
    }
  if (fabs (measure_km (projection, shown.y_max) / km - 1) <= 0.01
      && fabs (measure_km (projection, shown.y_min) / km - 1) <= 0.01)
    return km;

  *where = g_strdup (named == 0 ? _ ("the equator")
                                : qd_label_latitude (named, named != round (named)).text);
  return measure_km (projection, named);
}

static char *
name_length (double length, const char *unit)
{
  if (g_str_equal (unit, "m") && length >= 1000)
    return g_strdup_printf ("%s km", qd_label_number (length / 1000, 6).text);
  if (g_str_equal (unit, "km") && length < 1)
    return g_strdup_printf ("%s m", qd_label_number (length * 1000, 6).text);
  return g_strdup_printf ("%s %s", qd_label_number (length, 6).text, unit);
}

/* In black and white by turns, a part for each round step. */
static void
draw_parts (cairo_t *cr, const QdRect *bar, int n_parts, const QdTheme *theme)
{
  for (int i = 0; i < n_parts; i += 2)
    qd_paint_fill (
        cr,
        &(QdRect){ bar->x + i * bar->width / n_parts, bar->y, bar->width / n_parts, bar->height },
        theme->text);
  cairo_set_line_width (cr, 1);
  cairo_rectangle (cr, bar->x, bar->y + 0.5, bar->width, bar->height - 1);
  cairo_stroke (cr);
}

double
qd_map_draw_scale_bar (cairo_t *cr,
                       const QdViewport *viewport,
                       const QdTheme *theme,
                       const char *unit)
{
  const QdView plane = qd_viewport_get_plane (viewport);
  const QdRect *frame = &plane.frame;
  const gboolean is_lonlat = unit == NULL;
  g_autofree char *where = NULL;
  const double per_pixel = qd_extent_width (&plane.extent) / frame->width
                           * (is_lonlat ? choose_parallel (viewport, &where) : 1);
  const double most = per_pixel * MIN (frame->width / 3, BAR_MAX_WIDTH),
               power = pow (10, floor (log10 (most)));
  const int digit = most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1;
  const double width = digit * power / per_pixel;
  const QdRect bar = { frame->x + frame->width - width, frame->y + frame->height + BAR_TOP, width,
                       BAR_HEIGHT };
  g_autofree char *length = name_length (digit * power, is_lonlat ? "km" : unit);
  g_autofree char *label =
      where != NULL ? g_strdup_printf (_ ("%s at %s"), length, where) : g_strdup (length);

  draw_parts (cr, &bar, digit == 2 ? 4 : 5, theme);
  return qd_paint_text (cr, label, QD_TEXT_SMALL, bar.x - 7, bar.y + BAR_HEIGHT / 2.0, 1, 0.5).x;
}
