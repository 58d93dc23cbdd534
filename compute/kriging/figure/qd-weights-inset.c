/* The neighbours of one place and their weights: marked on the map, and magnified in a corner. */

#include "qd-kriging-figure-private.h"

#define MAX_SHOWN 32
#define INSET_SIDE 290
#define SMALLEST_SIDE 200
#define INSET_MARGIN 10
#define CLEARANCE 40
#define READOUT_ROOM 34
#define HEADING 30
#define FOOTING 24
#define LABEL_HEIGHT 13

typedef struct
{
  const QdKrigingFigure *figure;
  cairo_t *cr;
  const QdTheme *theme;
  guint n;
  QdPoint centre, points[MAX_SHOWN];
  QdRect room, taken[2 * MAX_SHOWN + 1];
  guint n_taken;
} Star;

static QdPoint
to_pixel (const QdSamples *samples, const QdView *view, QdCoordinates place, double near_x)
{
  return (QdPoint){ qd_view_to_x (view, samples->lonlat ? qd_longitude_from (place.x, near_x - 180)
                                                        : place.x),
                    qd_view_to_y (view, place.y) };
}

static QdPoint
find_centre (const QdKrigingFigure *figure, const QdView *view)
{
  return to_pixel (figure->result->samples, view, figure->weights->at,
                   (view->extent.x_min + view->extent.x_max) / 2);
}

/* On the side away from the place, and clear of the read-out at the lower left. Where the map is
 * too narrow for that, it is above or below the place, and as large as fits there. */
QdRect
qd_kriging_figure_get_inset (const QdKrigingFigure *figure, const QdView *view)
{
  const QdRect room =
      qd_rect_inset (view->frame, INSET_MARGIN, INSET_MARGIN, INSET_MARGIN, INSET_MARGIN);
  const QdPoint centre = find_centre (figure, view);
  const double left = centre.x - room.x, above = centre.y - room.y,
               below = room.height - READOUT_ROOM - above;
  const double across = MAX (left, room.width - left) - CLEARANCE,
               upright = MAX (above, below) - CLEARANCE - HEADING;
  const double side = MIN (CLAMP (MAX (across, upright), SMALLEST_SIDE, INSET_SIDE),
                           MIN (room.width, room.height - HEADING));
  const gboolean is_low = across < side && below > above;

  return (QdRect){ left > room.width / 2 ? room.x : room.x + room.width - side,
                   is_low ? room.y + MAX (room.height - READOUT_ROOM - HEADING - side, 0) : room.y,
                   side, side + HEADING };
}

static double
weight_of (const Star *star, guint i)
{
  return star->figure->weights->weights[i].weight;
}

static double
radius_of (const Star *star, guint i)
{
  return 2.5 + 12 * sqrt (MIN (fabs (weight_of (star, i)), 1));
}

static void
trace_rays (const Star *star)
{
  for (guint i = 0; i < star->n; i++)
    {
      cairo_move_to (star->cr, star->centre.x, star->centre.y);
      cairo_line_to (star->cr, star->points[i].x, star->points[i].y);
    }
}

static void
stroke_with_halo (cairo_t *cr, double width)
{
  cairo_set_source_rgba (cr, 0, 0, 0, 0.45);
  cairo_set_line_width (cr, width + 1.5);
  cairo_stroke_preserve (cr);
  cairo_set_source_rgb (cr, 1, 1, 1);
  cairo_set_line_width (cr, width);
  cairo_stroke (cr);
}

static void
mark_on_map (const Star *star)
{
  trace_rays (star);
  stroke_with_halo (star->cr, 0.8);
  for (guint i = 0; i <= star->n; i++)
    {
      const QdPoint point = i < star->n ? star->points[i] : star->centre;

      cairo_new_sub_path (star->cr);
      cairo_arc (star->cr, point.x, point.y, i < star->n ? 1.8 : 4, 0, 2 * G_PI);
    }
  stroke_with_halo (star->cr, 1.5);
}

static void
magnify (Star *star)
{
  const QdRect room = qd_rect_inset (star->room, 20, 16, 20, 16);
  QdExtent box = { star->centre.x, star->centre.y, star->centre.x, star->centre.y };
  double scale;

  for (const QdPoint *point = star->points; point < star->points + star->n; point++)
    box = (QdExtent){ MIN (box.x_min, point->x), MIN (box.y_min, point->y),
                      MAX (box.x_max, point->x), MAX (box.y_max, point->y) };
  scale = 1
          / MAX (MAX (qd_extent_width (&box) / room.width, qd_extent_height (&box) / room.height),
                 1e-12);

  for (guint i = 0; i <= star->n; i++)
    {
      QdPoint *point = i < star->n ? &star->points[i] : &star->centre;
      const double radius = i < star->n ? radius_of (star, i) : 5;

      point->x = room.x + room.width / 2 + scale * (point->x - (box.x_min + box.x_max) / 2);
      point->y = room.y + room.height / 2 + scale * (point->y - (box.y_min + box.y_max) / 2);
      star->taken[star->n_taken++] = qd_rect_inset ((QdRect){ point->x, point->y }, 1 - radius,
                                                    1 - radius, 1 - radius, 1 - radius);
    }
}

static gboolean
is_free (const Star *star, const QdRect *box)
{
  for (const QdRect *other = star->taken; other < star->taken + star->n_taken; other++)
    if (box->x < other->x + other->width && other->x < box->x + box->width
        && box->y < other->y + other->height && other->y < box->y + box->height)
      return FALSE;
  return qd_rect_contains (&star->room, box->x, box->y)
         && qd_rect_contains (&star->room, box->x + box->width, box->y + box->height);
}

/* Tries round the disc, starting away from the centre. A label with no room is left out. */
static void
label_weight (Star *star, guint i)
{
  const QdPoint point = star->points[i];
  const double outwards = atan2 (point.y - star->centre.y, point.x - star->centre.x),
               percent = round (100 * weight_of (star, i));
  g_autofree char *text = g_strdup_printf ("%s%.0f%%", percent < 0 ? "−" : "", fabs (percent));
  const double width = 7.0 * g_utf8_strlen (text, -1) + 4, gap = radius_of (star, i) + 2;

  for (int turn = 0; turn < 8; turn++)
    {
      const double angle = outwards + (turn % 2 ? turn + 1 : -turn) * G_PI / 8;
      const QdRect box = { point.x + cos (angle) * (gap + 0.6 * width) - width / 2,
                           point.y + sin (angle) * (gap + 0.6 * LABEL_HEIGHT) - LABEL_HEIGHT / 2.0,
                           width, LABEL_HEIGHT };

      if (is_free (star, &box))
        {
          star->taken[star->n_taken++] = box;
          qd_paint_text (star->cr, text, QD_TEXT_SMALL, box.x + width / 2,
                         box.y + LABEL_HEIGHT / 2.0, 0.5, 0.5);
          return;
        }
    }
}

static void
draw_magnified (Star *star)
{
  cairo_t *cr = star->cr;

  magnify (star);
  trace_rays (star);
  qd_paint_set_color (cr, qd_color_fade (star->theme->frame, 0.7));
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);

  for (guint i = 0; i < star->n; i++)
    {
      cairo_arc (cr, star->points[i].x, star->points[i].y, radius_of (star, i), 0, 2 * G_PI);
      qd_paint_set_color (cr, qd_color_fade (star->theme->series[weight_of (star, i) < 0], 0.85));
      cairo_fill (cr);
    }

  qd_paint_set_color (cr, star->theme->text);
  qd_paint_hairline (cr, star->centre.x - 5, star->centre.y, star->centre.x + 6, star->centre.y,
                     star->theme->text);
  qd_paint_hairline (cr, star->centre.x, star->centre.y - 5, star->centre.x, star->centre.y + 6,
                     star->theme->text);
  for (guint i = 0; i < star->n; i++)
    label_weight (star, i);
}

static char *
head_inset (const Star *star)
{
  const guint n = star->figure->weights->n;

  if (n == 0)
    return g_strdup (_ ("Too few neighbours here"));
  if (n > star->n)
    return g_strdup_printf (_ ("The %u largest of %s weights"), star->n, qd_label_count (n).text);
  return g_strdup_printf (
      qd_ngettext ("The weight of %u neighbour", "The weights of %u neighbours", n), n);
}

static void
draw_card (const Star *star, const QdRect *card)
{
  const QdCoordinates at = star->figure->weights->at;
  g_autofree char *heading = head_inset (star);
  g_autofree char *footing = qd_kriging_figure_describe_cell (star->figure, at.x, at.y);
  cairo_t *cr = star->cr;

  qd_paint_rounded_path (cr, card, 10);
  qd_paint_set_color (cr, star->theme->background);
  cairo_fill_preserve (cr);
  qd_paint_set_color (cr, star->theme->frame);
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);

  qd_paint_set_color (cr, star->theme->text);
  qd_paint_text_within (cr, heading, QD_TEXT_STRONG, card->x + 12, card->y + 9, 0, 0,
                        card->width - 24);
  qd_paint_set_color (cr, star->theme->dim_text);
  if (footing != NULL)
    qd_paint_text_within (cr, footing, QD_TEXT_BODY, card->x + 12, card->y + card->height - 7, 0, 1,
                          card->width - 24);
}

void
qd_kriging_draw_weights (const QdKrigingFigure *figure,
                         cairo_t *cr,
                         const QdView *view,
                         const QdTheme *theme)
{
  const QdSamples *samples = figure->result->samples;
  const QdRect card = qd_kriging_figure_get_inset (figure, view);
  Star star = { figure,
                cr,
                theme,
                MIN (figure->weights->n, MAX_SHOWN),
                find_centre (figure, view),
                .room = qd_rect_inset (card, 4, HEADING, 4, FOOTING) };

  for (guint i = 0; i < star.n; i++)
    star.points[i] =
        to_pixel (samples, view, samples->coordinates[figure->weights->weights[i].sample],
                  qd_view_from_x (view, star.centre.x));

  mark_on_map (&star);
  draw_card (&star, &card);
  draw_magnified (&star);
}
