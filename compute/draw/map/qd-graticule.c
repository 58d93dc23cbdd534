#include "qd-graticule.h"

#include "qd-axes.h"

#define SEGMENTS 180

/* In pixels. */
#define SPACING 100
#define TICK_LENGTH 4
#define LABEL_HEIGHT 16
#define LABEL_GAP 8

enum
{
  MERIDIANS,
  PARALLELS,
};

typedef struct
{
  int family;
  QdLabel label;
  gboolean is_labelled;
  int best; /* the point at which it would rather be labelled on the map */
  QdVector3 points[SEGMENTS + 1];
} Line;

typedef struct
{
  cairo_t *cr;
  const QdRect *frame;
  const QdTheme *theme;
  GArray *taken; /* of QdRect */
} Labels;

static void
add_line (GArray *lines, const QdViewport *viewport, Line line, QdLonLat from, QdLonLat to)
{
  const QdView plane = qd_viewport_get_plane (viewport);

  for (int i = 0; i <= SEGMENTS; i++)
    {
      const double t = (double) i / SEGMENTS;
      const QdVector3 seen = qd_projection_project (
          &viewport->projection, (QdLonLat){ from.longitude + t * (to.longitude - from.longitude),
                                             from.latitude + t * (to.latitude - from.latitude) });

      line.points[i] =
          (QdVector3){ qd_view_to_x (&plane, seen.x), qd_view_to_y (&plane, seen.y), seen.z };
    }
  g_array_append_val (lines, line);
}

/* The lines run a little beyond the frame. Meridians stop short of a pole, where they would crowd.
 * Labels on the map keep to the equator and the middle, but stand between the lines there. */
static GArray *
find_lines (const QdViewport *viewport)
{
  const QdExtent shown = qd_viewport_get_region (viewport);
  const gboolean is_azimuthal = qd_projection_is_azimuthal (&viewport->projection);
  const double width = qd_extent_width (&shown), height = qd_extent_height (&shown),
               scale = qd_viewport_get_scale (viewport),
               arc = width * scale * cos ((shown.y_min + shown.y_max) / 2 * QD_RADIANS_PER_DEGREE);
  const gboolean circles = is_azimuthal && width > 300;
  const QdTicks meridians = qd_ticks_choose (
      QD_AXIS_LONGITUDE, shown.x_min, MIN (shown.x_max, shown.x_min + (circles ? 359.9 : width)),
      circles        ? CLAMP (360 * scale, 6 * SPACING, 12 * SPACING)
      : is_azimuthal ? arc / 1.3
                     : viewport->view.frame.width,
      SPACING);
  const QdTicks parallels =
      qd_ticks_choose (QD_AXIS_LATITUDE, shown.y_min, shown.y_max,
                       is_azimuthal ? height * scale * (qd_viewport_is_globe (viewport) ? 0.8 : 1.2)
                                    : 1.2 * viewport->view.frame.height,
                       SPACING);
  const double end = circles ? 90 - MIN (parallels.step, 10) : 90,
               south = MAX (shown.y_min - height / 100, -end),
               north = MIN (shown.y_max + height / 100, end), beyond = circles ? 0 : width / 100,
               west = shown.x_min - beyond, east = shown.x_max + beyond,
               middle = (floor ((west + east) / 2 / meridians.step) + 0.5) * meridians.step;
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (Line));

  for (int i = 0; i < meridians.count; i++)
    add_line (
        lines, viewport,
        (Line){ MERIDIANS, qd_ticks_label (&meridians, i),
                .best = SEGMENTS * CLAMP ((parallels.step / 2 - south) / (north - south), 0, 1) },
        (QdLonLat){ qd_ticks_get (&meridians, i), south },
        (QdLonLat){ qd_ticks_get (&meridians, i), north });
  for (int i = 0; i < parallels.count; i++)
    if (fabs (qd_ticks_get (&parallels, i)) < 90 - 1e-9)
      add_line (lines, viewport,
                (Line){ PARALLELS, qd_ticks_label (&parallels, i),
                        .best = SEGMENTS * CLAMP ((middle - west) / (east - west), 0, 1) },
                (QdLonLat){ west, qd_ticks_get (&parallels, i) },
                (QdLonLat){ east, qd_ticks_get (&parallels, i) });
  return lines;
}

void
qd_graticule_draw (cairo_t *cr, const QdViewport *viewport, QdColor color)
{
  g_autoptr (GArray) lines = NULL;

  if (viewport->projection.kind == QD_PROJECTION_MAP)
    {
      qd_draw_grid (cr, &viewport->view, color);
      return;
    }

  lines = find_lines (viewport);
  for (const Line *line = (Line *) lines->data; line < (Line *) lines->data + lines->len; line++)
    {
      cairo_new_sub_path (cr);
      for (const QdVector3 *point = line->points; point <= line->points + SEGMENTS; point++)
        if (point->z >= 0 && fabs (point->x) + fabs (point->y) < 1e5)
          cairo_line_to (cr, point->x, point->y);
        else
          cairo_new_sub_path (cr);
    }
  qd_paint_set_color (cr, qd_color_fade (color, 1.7));
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);
}

/* Fails if the label, aligned as for qd_paint_text (), would touch another. */
static gboolean
claim_room (Labels *labels, Line *line, double x, double y, double x_align, double y_align)
{
  const double width = qd_paint_measure_text (labels->cr, line->label.text, QD_TEXT_SMALL);
  const QdRect box = { x - x_align * width, y - y_align * LABEL_HEIGHT, width + LABEL_GAP,
                       LABEL_HEIGHT };

  for (guint i = 0; i < labels->taken->len; i++)
    {
      const QdRect *other = &g_array_index (labels->taken, QdRect, i);

      if (box.x < other->x + other->width && other->x < box.x + box.width
          && box.y < other->y + other->height && other->y < box.y + box.height)
        return FALSE;
    }
  g_array_append_val (labels->taken, box);
  return line->is_labelled = TRUE;
}

/* Wherever the line crosses the frame's bottom or left side, unless it only grazes it. A label that
 * is too long for the margin reads upwards. */
static void
label_beside (Labels *labels, Line *line, gboolean is_below)
{
  const QdRect *frame = labels->frame;
  const double bottom = frame->y + frame->height;

  for (const QdVector3 *from = line->points, *to = from + 1; to <= line->points + SEGMENTS;
       from++, to++)
    {
      const double dx = to->x - from->x, dy = to->y - from->y,
                   t = is_below ? (bottom - from->y) / dy : (frame->x - from->x) / dx;
      const double x = is_below ? from->x + t * dx : frame->x - 1,
                   y = is_below ? bottom + 1 : from->y + t * dy;
      const double tip_x = x - !is_below * TICK_LENGTH, tip_y = y + is_below * TICK_LENGTH;
      const double text_x = tip_x - !is_below * 4, text_y = tip_y + is_below * 2;

      if (t >= 0 && t < 1 && MIN (from->z, to->z) >= 0
          && fabs (is_below ? dy : dx) > 0.3 * hypot (dx, dy)
          && qd_rect_contains (frame, is_below ? x : frame->x, is_below ? frame->y : y)
          && claim_room (labels, line, text_x, text_y, is_below ? 0.5 : 1, is_below ? 0 : 0.5))
        {
          qd_paint_hairline (labels->cr, x, y, tip_x, tip_y, labels->theme->frame);
          qd_paint_set_color (labels->cr, labels->theme->dim_text);
          if (!is_below
              && qd_paint_measure_text (labels->cr, line->label.text, QD_TEXT_SMALL) > text_x)
            qd_paint_text_upright (labels->cr, line->label.text, QD_TEXT_SMALL, text_x - 7, text_y,
                                   0);
          else
            qd_paint_text (labels->cr, line->label.text, QD_TEXT_SMALL, text_x, text_y,
                           is_below ? 0.5 : 1, is_below ? 0 : 0.5);
        }
    }
}

/* On a plate, at the nearest point to the best that is well in view. */
static void
label_within (Labels *labels, Line *line, double least_z)
{
  const QdRect room = qd_rect_inset (*labels->frame, 28, 14, 28, 14);

  for (int k = 0; k <= 2 * SEGMENTS; k++)
    {
      const QdVector3 at =
          line->points[CLAMP (line->best + (k % 2 == 0 ? k : -k) / 2, 0, SEGMENTS)];

      if (at.z < least_z || !qd_rect_contains (&room, at.x, at.y))
        continue;
      if (claim_room (labels, line, at.x, at.y, 0.5, 0.5))
        {
          const QdRect *box = &g_array_index (labels->taken, QdRect, labels->taken->len - 1);

          qd_paint_rounded_path (
              labels->cr, &(QdRect){ box->x - LABEL_GAP / 2.0, box->y, box->width, box->height },
              4);
          qd_paint_set_color (labels->cr, qd_color_fade (labels->theme->background, 0.72));
          cairo_fill (labels->cr);
          qd_paint_set_color (labels->cr, labels->theme->text);
          qd_paint_text (labels->cr, line->label.text, QD_TEXT_SMALL, at.x, at.y, 0.5, 0.5);
        }
      return;
    }
}

void
qd_graticule_draw_labels (cairo_t *cr, const QdViewport *viewport, const QdTheme *theme)
{
  g_autoptr (GArray) lines = NULL, taken = g_array_new (FALSE, FALSE, sizeof (QdRect));
  Labels labels = { cr, &viewport->view.frame, theme, taken };

  if (viewport->projection.kind == QD_PROJECTION_MAP)
    {
      qd_draw_axes (cr, &viewport->view, theme, QD_AXES_LABELS);
      return;
    }

  if (!qd_viewport_is_globe (viewport) || viewport->projection.zoom > 1)
    qd_paint_outline (cr, labels.frame, theme->frame);

  /* Each family has first claim to its usual side. */
  lines = find_lines (viewport);
  for (int pass = 0; pass < (qd_projection_is_azimuthal (&viewport->projection) ? 3 : 1); pass++)
    for (Line *line = (Line *) lines->data; line < (Line *) lines->data + lines->len; line++)
      if (!line->is_labelled && pass < 2)
        label_beside (&labels, line, (line->family == MERIDIANS) == (pass == 0));
      else if (!line->is_labelled)
        label_within (&labels, line, qd_viewport_is_globe (viewport) ? 0.35 : 0);
}
