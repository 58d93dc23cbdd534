#include "qd-weights-inset.h"

#define MAX_SHOWN 32
#define INSET_SIDE 290
#define SMALLEST_SIDE 200
#define INSET_MARGIN 10
#define CLEARANCE 40
#define READOUT_ROOM 34
#define HEADING 30
#define FOOTER 24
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
} Inset;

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
  return to_pixel (figure->surface->samples, view, figure->weights->at,
                   (view->extent.x_min + view->extent.x_max) / 2);
}

/* On the side away from the place, and clear of the read-out at the lower left. Where the map is
 * too narrow for that, it is above or below the place, and as large as fits there. */
QdRect
qd_weights_inset_locate (const QdKrigingFigure *figure, const QdView *view)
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
weight_of (const Inset *inset, guint i)
{
  return inset->figure->weights->weights[i].weight;
}

static double
radius_of (const Inset *inset, guint i)
{
  return 2.5 + 12 * sqrt (MIN (fabs (weight_of (inset, i)), 1));
}

static void
trace_rays (const Inset *inset)
{
  for (guint i = 0; i < inset->n; i++)
    {
      cairo_move_to (inset->cr, inset->centre.x, inset->centre.y);
      cairo_line_to (inset->cr, inset->points[i].x, inset->points[i].y);
    }
}

static void
mark_on_map (const Inset *inset)
{
  const QdColor white = { 1, 1, 1, 1 }, halo = { 0, 0, 0, 0.45 };

  trace_rays (inset);
  qd_paint_stroke_with_halo (inset->cr, 0.8, white, halo);
  for (guint i = 0; i <= inset->n; i++)
    {
      const QdPoint point = i < inset->n ? inset->points[i] : inset->centre;

      cairo_new_sub_path (inset->cr);
      cairo_arc (inset->cr, point.x, point.y, i < inset->n ? 1.8 : 4, 0, 2 * G_PI);
    }
  qd_paint_stroke_with_halo (inset->cr, 1.5, white, halo);
}

static void
magnify (Inset *inset)
{
  const QdRect room = qd_rect_inset (inset->room, 20, 16, 20, 16);
  QdExtent box = { inset->centre.x, inset->centre.y, inset->centre.x, inset->centre.y };
  double scale;

  for (const QdPoint *point = inset->points; point < inset->points + inset->n; point++)
    box = (QdExtent){ MIN (box.x_min, point->x), MIN (box.y_min, point->y),
                      MAX (box.x_max, point->x), MAX (box.y_max, point->y) };
  scale = 1
          / MAX (MAX (qd_extent_width (&box) / room.width, qd_extent_height (&box) / room.height),
                 1e-12);

  for (guint i = 0; i <= inset->n; i++)
    {
      QdPoint *point = i < inset->n ? &inset->points[i] : &inset->centre;
      const double radius = i < inset->n ? radius_of (inset, i) : 5;

      point->x = room.x + room.width / 2 + scale * (point->x - (box.x_min + box.x_max) / 2);
      point->y = room.y + room.height / 2 + scale * (point->y - (box.y_min + box.y_max) / 2);
      inset->taken[inset->n_taken++] = qd_rect_inset ((QdRect){ point->x, point->y }, 1 - radius,
                                                      1 - radius, 1 - radius, 1 - radius);
    }
}

static gboolean
is_free (const Inset *inset, const QdRect *box)
{
  for (const QdRect *other = inset->taken; other < inset->taken + inset->n_taken; other++)
    if (box->x < other->x + other->width && other->x < box->x + box->width
        && box->y < other->y + other->height && other->y < box->y + box->height)
      return FALSE;
  return qd_rect_contains (&inset->room, box->x, box->y)
         && qd_rect_contains (&inset->room, box->x + box->width, box->y + box->height);
}

/* Tries round the disc, starting away from the centre. A label with no room is left out. */
static void
label_weight (Inset *inset, guint i)
{
  const QdPoint point = inset->points[i];
  const double outwards = atan2 (point.y - inset->centre.y, point.x - inset->centre.x),
               percent = round (100 * weight_of (inset, i));
  g_autofree char *text = g_strdup_printf ("%s%.0f%%", percent < 0 ? "−" : "", fabs (percent));
  const double width = 7.0 * g_utf8_strlen (text, -1) + 4, gap = radius_of (inset, i) + 2;

  for (int turn = 0; turn < 8; turn++)
    {
      const double angle = outwards + (turn % 2 ? turn + 1 : -turn) * G_PI / 8;
      const QdRect box = { point.x + cos (angle) * (gap + 0.6 * width) - width / 2,
                           point.y + sin (angle) * (gap + 0.6 * LABEL_HEIGHT) - LABEL_HEIGHT / 2.0,
                           width, LABEL_HEIGHT };

      if (is_free (inset, &box))
        {
          inset->taken[inset->n_taken++] = box;
          qd_paint_text (inset->cr, text, QD_TEXT_SMALL, box.x + width / 2,
                         box.y + LABEL_HEIGHT / 2.0, 0.5, 0.5);
          return;
        }
    }
}

static void
draw_magnified (Inset *inset)
{
  cairo_t *cr = inset->cr;

  magnify (inset);
  trace_rays (inset);
  qd_paint_set_color (cr, qd_color_fade (inset->theme->frame, 0.7));
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);

  for (guint i = 0; i < inset->n; i++)
    {
      cairo_arc (cr, inset->points[i].x, inset->points[i].y, radius_of (inset, i), 0, 2 * G_PI);
      qd_paint_set_color (cr, qd_color_fade (inset->theme->series[weight_of (inset, i) < 0], 0.85));
      cairo_fill (cr);
    }

  qd_paint_set_color (cr, inset->theme->text);
  qd_paint_hairline (cr, inset->centre.x - 5, inset->centre.y, inset->centre.x + 6, inset->centre.y,
                     inset->theme->text);
  qd_paint_hairline (cr, inset->centre.x, inset->centre.y - 5, inset->centre.x, inset->centre.y + 6,
                     inset->theme->text);
  for (guint i = 0; i < inset->n; i++)
    label_weight (inset, i);
}

static char *
make_heading (const Inset *inset)
{
  const guint n = inset->figure->weights->n;

  if (n == 0)
    return g_strdup (_ ("Too few neighbours here"));
  if (n > inset->n)
    return g_strdup_printf (_ ("The %u largest of %s weights"), inset->n, qd_label_count (n).text);
  return g_strdup_printf (
      qd_ngettext ("The weight of %u neighbour", "The weights of %u neighbours", n), n);
}

static void
draw_card (const Inset *inset, const QdRect *card)
{
  const QdCoordinates at = inset->figure->weights->at;
  g_autofree char *heading = make_heading (inset);
  g_autofree char *footer = qd_kriging_figure_describe (inset->figure, at.x, at.y);
  cairo_t *cr = inset->cr;

  qd_paint_rounded_path (cr, card, 10);
  qd_paint_set_color (cr, inset->theme->background);
  cairo_fill_preserve (cr);
  qd_paint_set_color (cr, inset->theme->frame);
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);

  qd_paint_set_color (cr, inset->theme->text);
  qd_paint_text_within (cr, heading, QD_TEXT_STRONG, card->x + 12, card->y + 9, 0, 0,
                        card->width - 24);
  qd_paint_set_color (cr, inset->theme->dim_text);
  if (footer != NULL)
    qd_paint_text_within (cr, footer, QD_TEXT_BODY, card->x + 12, card->y + card->height - 7, 0, 1,
                          card->width - 24);
}

void
qd_weights_inset_draw (const QdKrigingFigure *figure,
                       cairo_t *cr,
                       const QdView *view,
                       const QdTheme *theme)
{
  const QdSamples *samples = figure->surface->samples;
  const QdRect card = qd_weights_inset_locate (figure, view);
  Inset inset = { figure,
                  cr,
                  theme,
                  MIN (figure->weights->n, MAX_SHOWN),
                  find_centre (figure, view),
                  .room = qd_rect_inset (card, 4, HEADING, 4, FOOTER) };

  for (guint i = 0; i < inset.n; i++)
    {
      const guint sample = figure->weights->weights[i].sample;
      QdCoordinates place = samples->coordinates[sample];

      if (figure->surface->slice != NULL)
        qd_slice_project (figure->surface->slice, samples->samples[sample], &place);
      inset.points[i] = to_pixel (samples, view, place, qd_view_from_x (view, inset.centre.x));
    }

  mark_on_map (&inset);
  draw_card (&inset, &card);
  draw_magnified (&inset);
}
