#include "qd-flow-arrows.h"

/* In pixels. */
#define SPACING 58
#define LEAST_SPACING 36
#define STEP 3.2
#define HALF_SHAFT 0.8
#define HALF_HEAD 3.3

/* An arrow runs this many steps each way from its middle. Its head takes the last two. */
#define REACH 3
#define N_POINTS (2 * REACH + 1)
#define NECK (N_POINTS - 3)

/* It stands in the fastest water of this many points each way, round its place in the pattern. */
#define TRIALS 4

#define FILL ((QdColor){ 1, 1, 1, 0.92 })
#define EDGE ((QdColor){ 0.02, 0.04, 0.1, 0.6 })

typedef struct
{
  const QdViewport *viewport;
  const QdFlowPicture *picture;
  double nudge; /* degrees of arc in a small part of a pixel */
} Sea;

/* A point, and the way that the water goes there. */
typedef struct
{
  double x, y, dx, dy;
} Point;

/* NaN unless the picture shows open water there. */
static QdFlowNode
probe (const Sea *sea, double x, double y, QdLonLat *place)
{
  const QdViewport own = qd_flow_view_get_viewport (&sea->picture->view);
  QdVector3 pixel;

  if (!qd_viewport_find_place (sea->viewport, x, y, place))
    return QD_FLOW_NO_CURRENT;

  pixel = qd_viewport_project (&own, *place);
  if (!qd_rect_contains (&own.view.frame, pixel.x, pixel.y)
      || (qd_viewport_is_globe (&own) && pixel.z < 0.25)
      || QD_FLOW_COVER (sea->picture->texels[(gsize) pixel.y * sea->picture->view.size.width
                                             + (gsize) pixel.x])
             < 255)
    return QD_FLOW_NO_CURRENT;
  return qd_flow_field_probe (sea->picture->slice->field, *place);
}

static gboolean
find_way (const Sea *sea, Point *point)
{
  QdLonLat place;
  const QdFlowNode node = probe (sea, point->x, point->y, &place);
  const double nudge = sea->nudge / hypotf (node.east, node.north);
  QdVector3 way;

  if (!isfinite (nudge))
    return FALSE;

  way = qd_vector_add (
      qd_viewport_project (
          sea->viewport,
          (QdLonLat){ place.longitude
                          + nudge * node.east / cos (place.latitude * QD_RADIANS_PER_DEGREE),
                      place.latitude + nudge * node.north }),
      -1, qd_viewport_project (sea->viewport, place));
  point->dx = way.x / hypot (way.x, way.y);
  point->dy = way.y / hypot (way.x, way.y);
  return isfinite (point->dx);
}

/* From its tail to its tip. Fails if it would touch land, or bend too much to be read. */
static gboolean
follow (const Sea *sea, Point *line)
{
  const Point *neck = &line[NECK];
  QdLonLat place;

  if (!find_way (sea, &line[REACH]))
    return FALSE;
  for (int sense = -1; sense <= 1; sense += 2)
    for (Point *from = &line[REACH]; from != &line[REACH + sense * REACH]; from += sense)
      {
        from[sense] =
            (Point){ from->x + sense * STEP * from->dx, from->y + sense * STEP * from->dy };
        if (!find_way (sea, &from[sense])
            || from->dx * from[sense].dx + from->dy * from[sense].dy < 0.85)
          return FALSE;
      }

  for (int side = -1; side <= 1; side += 2)
    if (isnan (probe (sea, neck->x + side * HALF_HEAD * neck->dy,
                      neck->y - side * HALF_HEAD * neck->dx, &place)
                   .east))
      return FALSE;
  return TRUE;
}

static void
line_beside (cairo_t *cr, const Point *point, double distance)
{
  cairo_line_to (cr, point->x + distance * point->dy, point->y - distance * point->dx);
}

/* The shaft widens from nothing. */
static void
trace_arrow (cairo_t *cr, const Point *line)
{
  cairo_new_sub_path (cr);
  for (int i = 0; i <= NECK; i++)
    line_beside (cr, &line[i], HALF_SHAFT * sqrt ((double) i / NECK));
  line_beside (cr, &line[NECK], HALF_HEAD);
  line_beside (cr, &line[N_POINTS - 1], 0);
  line_beside (cr, &line[NECK], -HALF_HEAD);
  for (int i = NECK; i > 0; i--)
    line_beside (cr, &line[i], -HALF_SHAFT * sqrt ((double) i / NECK));
  cairo_close_path (cr);
}

static void
draw_near (cairo_t *cr, const Sea *sea, double x, double y, double spacing)
{
  Point best[N_POINTS];
  float fastest = 0;

  for (int i = 0; i < TRIALS * TRIALS; i++)
    {
      const div_t trial = div (i, TRIALS);
      Point line[N_POINTS] = { [REACH] = {
                                   x + spacing * 0.45 * (trial.rem / (TRIALS - 1.0) - 0.5),
                                   y + spacing * 0.45 * (trial.quot / (TRIALS - 1.0) - 0.5) } };
      QdLonLat place;
      const QdFlowNode node = probe (sea, line[REACH].x, line[REACH].y, &place);

      if (hypotf (node.east, node.north) > fastest && follow (sea, line))
        {
          fastest = hypotf (node.east, node.north);
          memcpy (best, line, sizeof best);
        }
    }

  if (fastest > 0)
    {
      trace_arrow (cr, best);
      qd_paint_set_color (cr, EDGE);
      cairo_stroke_preserve (cr);
      qd_paint_set_color (cr, FILL);
      cairo_fill (cr);
    }
}

/* They stand in staggered rows. */
void
qd_flow_draw_arrows (cairo_t *cr, const QdViewport *viewport, const QdFlowPicture *picture)
{
  const QdRect *frame = &viewport->view.frame;
  const Sea sea = { viewport, picture, 0.01 / qd_viewport_get_scale (viewport) };
  const double spacing = CLAMP (sqrt (frame->width * frame->height) / 12, LEAST_SPACING, SPACING);
  const int columns = MAX (lround (frame->width / spacing), 1),
            rows = MAX (lround (frame->height / (0.87 * spacing)), 1);

  cairo_save (cr);
  cairo_set_line_width (cr, 1.6);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++)
      draw_near (cr, &sea, frame->x + (column + 0.25 + row % 2 * 0.5) * frame->width / columns,
                 frame->y + (row + 0.5) * frame->height / rows, spacing);
  cairo_restore (cr);
}
