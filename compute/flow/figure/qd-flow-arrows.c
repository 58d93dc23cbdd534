#include "qd-flow-arrows.h"

#include "qd-paint-bands.h"

/* In pixels. */
#define SPACING 52
#define LEAST_SPACING 36
#define STEP 3.2
#define HALF_SHAFT 0.8
#define HALF_HEAD 3.3
#define HALO 0.8

/* An arrow runs this many steps each way from its middle. Its head takes the last two. */
#define REACH 3
#define N_POINTS (2 * REACH + 1)
#define NECK (N_POINTS - 3)

/* Among eddies smaller than itself it turns by no more than this many radians at a step. */
#define MOST_TURN 0.2

/* It stands in the fastest water of this many points each way, round its place in the pattern. */
#define TRIALS 4

#define LIGHT ((QdColor){ 1, 1, 1, 0.92 })
#define DARK ((QdColor){ 0.02, 0.04, 0.1, 0.92 })

/* It is dark on water with more than this much green, which is most of a colour's lightness. */
#define PALE 180

typedef struct
{
  const QdViewport *viewport;
  const QdFlowPicture *picture;
  double nudge; /* degrees of arc in a small part of a pixel */
} Sea;

/* A point, and a heading there in radians. */
typedef struct
{
  double x, y, heading;
  int green; /* of the colour there */
} Point;

typedef Point Arrow[N_POINTS]; /* from its tail to its tip */

/* Fails unless the picture shows open water at @place, and not on the globe's limb. The field's
 * @value gives the colour, since a shaded pixel has the streaks in it too. */
static gboolean
look_at (const QdFlowPicture *picture, QdLonLat place, double value, int *green)
{
  const QdFlowView *view = &picture->view;
  const QdViewport own = qd_flow_view_get_viewport (view);
  const QdVector3 pixel = qd_viewport_project (&own, place);
  guint32 texel;
  int colour;

  if (!qd_rect_contains (&own.view.frame, pixel.x, pixel.y)
      || (qd_viewport_is_globe (&own) && pixel.z < 0.25))
    return FALSE;

  texel = picture->texels[(gsize) pixel.y * view->size.width + (gsize) pixel.x];
  colour = picture->ftle != NULL ? (int) QD_FLOW_COLOUR (texel)
           : isnan (value)       ? 0
                                 : qd_colormap_index (value, view->scale.low, view->scale.high);
  *green = qd_colormap_get (view->scale.colormap)[colour] >> 8 & 0xFF;
  return QD_FLOW_COVER (texel) == 255;
}

/* Sets the heading of the water, and returns its speed; NaN unless that is above @least. */
static double
find_way (const Sea *sea, Point *point, double least)
{
  QdLonLat place;
  const QdFlowNode node = qd_viewport_find_place (sea->viewport, point->x, point->y, &place)
                              ? qd_flow_field_probe (sea->picture->slice->field, place)
                              : QD_FLOW_NO_CURRENT;
  const double speed = hypotf (node.east, node.north), nudge = sea->nudge / speed;
  QdVector3 here, on;

  if (!(speed > least)
      || !look_at (sea->picture, place, sea->picture->view.shows_scalar ? node.scalar : speed,
                   &point->green))
    return NAN;

  here = qd_viewport_project (sea->viewport, place);
  place.longitude += nudge * node.east / cos (place.latitude * QD_RADIANS_PER_DEGREE);
  place.latitude += nudge * node.north;
  on = qd_viewport_project (sea->viewport, place);
  point->heading = atan2 (on.y - here.y, on.x - here.x);
  return speed;
}

static Point
move (Point point, double ahead, double aside)
{
  return (Point){ point.x + ahead * cos (point.heading) + aside * sin (point.heading),
                  point.y + ahead * sin (point.heading) - aside * cos (point.heading),
                  point.heading };
}

/* Lays the arrow out from its middle, and returns the mean speed along it. That is NaN if it would
 * touch land, or point against the water. */
static double
follow (const Sea *sea, Point *line)
{
  double sum = 0;

  for (int sense = -1; sense <= 1; sense += 2)
    for (Point *from = &line[REACH]; from != &line[REACH + sense * REACH]; from += sense)
      {
        Point *to = from + sense;
        double speed, turn, along;

        *to = move (*from, sense * STEP, 0);
        speed = find_way (sea, to, 0);
        turn = remainder (to->heading - from->heading, 2 * G_PI);
        along = speed * cos (turn);
        if (!(along > 0))
          return NAN;
        to->heading = from->heading + CLAMP (turn, -MOST_TURN, MOST_TURN);
        sum += along;
      }

  for (int side = -1; side <= 1; side += 2)
    if (isnan (find_way (sea, (Point[]){ move (line[NECK], 0, side * HALF_HEAD) }, 0)))
      return NAN;
  return sum / (N_POINTS - 1);
}

static void
line_near (cairo_t *cr, Point point, double ahead, double aside)
{
  point = move (point, ahead, aside);
  cairo_line_to (cr, point.x, point.y);
}

/* The shaft widens from nothing. It is @grown on all sides, which is far quicker than a stroke. */
static void
fill_arrow (cairo_t *cr, const Point *line, double grown, QdColor color)
{
  for (int i = -NECK; i <= NECK; i++)
    line_near (cr, line[abs (i)], i % NECK == 0 ? -grown : 0,
               i == 0 ? 0 : copysign (HALF_SHAFT * sqrt ((double) abs (i) / NECK) + grown, i));
  line_near (cr, line[NECK], -grown, HALF_HEAD + 1.6 * grown);
  line_near (cr, line[N_POINTS - 1], 1.6 * grown, 0);
  line_near (cr, line[NECK], -grown, -HALF_HEAD - 1.6 * grown);
  qd_paint_set_color (cr, color);
  cairo_fill (cr);
}

static void
draw_arrow (cairo_t *cr, const Point *line)
{
  int green = 0;

  for (int k = 0; k < N_POINTS; k++)
    green += line[k].green;

  cairo_set_antialias (cr, CAIRO_ANTIALIAS_FAST);
  fill_arrow (cr, line, HALO, qd_color_fade (green > PALE * N_POINTS ? LIGHT : DARK, 0.65));
  cairo_set_antialias (cr, CAIRO_ANTIALIAS_DEFAULT);
  fill_arrow (cr, line, 0, green > PALE * N_POINTS ? DARK : LIGHT);
}

/* As one whole mark, so that its pixels are rounded alike in any band and on a clear layer. */
static void
blend_arrow (cairo_t *cr, const Point *line, double reach)
{
  cairo_pattern_t *mark;

  cairo_save (cr);
  cairo_reset_clip (cr);
  qd_paint_clip (cr, &(QdRect){ floor (line[REACH].x - reach), floor (line[REACH].y - reach),
                                2 * reach, 2 * reach });
  cairo_push_group (cr);
  draw_arrow (cr, line);
  mark = cairo_pop_group (cr);
  cairo_restore (cr);
  cairo_set_source (cr, mark);
  cairo_paint (cr);
  cairo_pattern_destroy (mark);
}

static void
draw_arrows (cairo_t *cr, double top, double bottom, gconstpointer data)
{
  const GArray *arrows = data;
  const double reach = ceil ((REACH + 1) * STEP);

  for (guint i = 0; i < arrows->len; i++)
    {
      const Point *line = g_array_index (arrows, Arrow, i);

      if (line[REACH].y + reach < top || line[REACH].y - reach > bottom)
        continue;

      if (cairo_surface_get_type (cairo_get_target (cr)) == CAIRO_SURFACE_TYPE_IMAGE)
        blend_arrow (cr, line, reach);
      else
        draw_arrow (cr, line);
    }
}

/* Where no arrow fits, it lies below every band. */
static void
place_near (Arrow best, const Sea *sea, double x, double y, double spacing)
{
  double fastest = 0;

  best[REACH].y = INFINITY;
  for (int i = 0; i < TRIALS * TRIALS; i++)
    {
      const div_t trial = div (i, TRIALS);
      Arrow line = { [REACH] = { x + spacing * 0.45 * (trial.rem / (TRIALS - 1.0) - 0.5),
                                 y + spacing * 0.45 * (trial.quot / (TRIALS - 1.0) - 0.5) } };
      const double speed = find_way (sea, &line[REACH], fastest) > 0 ? follow (sea, line) : 0;

      if (speed > fastest)
        {
          fastest = speed;
          memcpy (best, line, sizeof line);
        }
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
  g_autoptr (GArray) arrows = g_array_new (FALSE, FALSE, sizeof (Arrow));

  g_array_set_size (arrows, rows * columns);
#pragma omp parallel for num_threads(MAX(qd_paint_get_threads(cr), 1)) schedule(dynamic)
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < columns; column++)
      place_near (g_array_index (arrows, Arrow, row * columns + column), &sea,
                  frame->x + (column + 0.25 + row % 2 * 0.5) * frame->width / columns,
                  frame->y + (row + 0.5) * frame->height / rows, spacing);
  qd_paint_in_bands (cr, draw_arrows, arrows);
}
