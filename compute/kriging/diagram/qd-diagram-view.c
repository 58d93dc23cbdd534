#include "qd-diagram-view.h"

#include "qd-kriging-map.h"
#include "qd-mesh-render.h"
#include "qd-paint-bands.h"

#define USUAL_ORBIT ((QdOrbit){ -0.42, 0.62, 1 })

#define PAGE_SCALE 2 /* the pixels of its image to a unit */

/* In pixels. */
#define TICK_SPACING 90
#define LABEL_ROOM 45

static QdOrbit
get_orbit (const QdNumbers *numbers)
{
  const double *values = numbers->values;

  if (numbers->n == 0)
    return USUAL_ORBIT;
  return (QdOrbit){ values[0] * QD_RADIANS_PER_DEGREE, values[1] * QD_RADIANS_PER_DEGREE,
                    numbers->n > 2 ? values[2] : 1 };
}

QdNumbers
qd_orbit_to_numbers (QdOrbit orbit)
{
  return (QdNumbers){ { round (10 * orbit.turn / QD_RADIANS_PER_DEGREE) / 10,
                        round (10 * orbit.tilt / QD_RADIANS_PER_DEGREE) / 10,
                        round (100 * orbit.zoom) / 100 },
                      3 };
}

/* The scale holds still as the camera turns, and the light stands over its left shoulder. */
QdProjection
qd_diagram_project (const QdDiagram *diagram, QdOrbit orbit, const QdRect *area)
{
  const QdRect frame = qd_rect_inset (*area, QD_DIAGRAM_MARGIN, QD_DIAGRAM_TITLE_ROOM,
                                      QD_DIAGRAM_BAR_ROOM, QD_DIAGRAM_MARGIN);
  const double c = cos (orbit.turn), s = sin (orbit.turn), level = cos (orbit.tilt),
               steep = sin (orbit.tilt), height = diagram->box[2];
  const double right[] = { c, -s, 0 }, up[] = { s * steep, c * steep, level },
               eye[] = { -s * level, -c * level, steep };
  const double scale = orbit.zoom
                       * MAX (MIN (frame.width - 2 * LABEL_ROOM,
                                   (frame.height - LABEL_ROOM) / (steep + height * level)),
                              1);
  QdProjection projection = { .frame = frame };

  for (int i = 0; i < 3; i++)
    {
      projection.rows[0][i] = scale * right[i];
      projection.rows[1][i] = -scale * up[i];
      projection.rows[2][i] = -eye[i] / (1 + height);
      projection.light[i] = -0.6 * right[i] + 0.64 * up[i] + 0.48 * eye[i];
    }
  projection.rows[0][3] = frame.width / 2;
  projection.rows[1][3] = (frame.height - LABEL_ROOM / 2.0 + scale * height * level) / 2;
  return projection;
}

typedef struct
{
  const QdDiagram *diagram;
  const QdProjection *projection;
  cairo_t *cr;
  const QdTheme *theme;
  int far[3]; /* which end of each axis is the farther: 0 or 1 */
} Box;

/* The coordinates of @at run from 0 to 1 along the sides of the box. */
static QdPoint
locate (const Box *box, const double at[3])
{
  const double *sides = box->diagram->box;
  const float position[] = { (at[0] - 0.5) * sides[0], (at[1] - 0.5) * sides[1], at[2] * sides[2] };

  return (QdPoint){ box->projection->frame.x + qd_projection_apply (box->projection, 0, position),
                    box->projection->frame.y + qd_projection_apply (box->projection, 1, position) };
}

/* Continues the path to where @at is after its @axis has been set to @value. */
static QdPoint
trace_to (const Box *box, double at[3], int axis, double value)
{
  QdPoint point;

  at[axis] = value;
  point = locate (box, at);
  cairo_line_to (box->cr, point.x, point.y);
  return point;
}

/* The far side across @axis, which for the upright one is the floor. */
static void
draw_wall (const Box *box, int axis)
{
  double at[3] = { 0 };

  at[axis] = box->far[axis];
  for (int corner = 0; corner < 4; corner++)
    trace_to (box, at, (axis + 1 + corner % 2) % 3, corner < 2);
  cairo_close_path (box->cr);
  qd_paint_set_color (box->cr, qd_color_fade (box->theme->no_data, axis == 2 ? 1 : 0.5));
  cairo_fill_preserve (box->cr);
  qd_paint_set_color (box->cr, box->theme->frame);
  cairo_stroke (box->cr);
}

/* Rules the walls at the ticks of @axis. Each line starts where it is labelled, at the near end of
 * the axis @across. */
static void
draw_scale (const Box *box,
            int axis,
            int across,
            QdAxisKind kind,
            double low,
            double high,
            const char *name)
{
  const int third = 3 - axis - across;
  double at[3] = { 0 }, widest = 0;
  QdPoint start, end, inside, out;
  QdTicks ticks;

  at[third] = at[across] = box->far[third];
  at[across] = box->far[across];
  inside = locate (box, at);
  at[across] = !box->far[across];
  start = locate (box, at);
  at[axis] = 1;
  end = locate (box, at);
  widest = hypot (start.x - inside.x, start.y - inside.y);
  out = axis == 2 ? (QdPoint){ -1, 0 }
                  : (QdPoint){ (start.x - inside.x) / widest, (start.y - inside.y) / widest };
  widest = hypot (end.x - start.x, end.y - start.y);
  if (widest < 30)
    return;

  ticks = qd_ticks_choose (kind, low, high, widest, axis == 2 ? TICK_SPACING / 2.5 : TICK_SPACING);
  widest = 0;
  for (int i = 0; i < ticks.count; i++)
    {
      QdPoint point;

      at[third] = box->far[third];
      at[across] = !box->far[across];
      point = trace_to (box, at, axis, (qd_ticks_get (&ticks, i) - low) / (high - low));
      trace_to (box, at, across, box->far[across]);
      trace_to (box, at, third, !box->far[third]);
      qd_paint_set_color (box->cr, qd_color_fade (box->theme->frame, 0.5));
      cairo_stroke (box->cr);

      /* The lowest height would run into the labels of the floor. */
      qd_paint_set_color (box->cr, box->theme->dim_text);
      if (axis < 2 || start.y - point.y > 8)
        widest = fmax (widest, qd_paint_text (box->cr, qd_ticks_label (&ticks, i).text,
                                              QD_TEXT_SMALL, point.x + 6 * out.x,
                                              point.y + 6 * out.y, (1 - out.x) / 2, (1 - out.y) / 2)
                                   .width);
      cairo_new_path (box->cr);
    }
  qd_paint_set_color (box->cr, box->theme->text);
  if (name != NULL)
    qd_paint_text (box->cr, name, QD_TEXT_BODY, (start.x + end.x) / 2 + (widest + 14) * out.x,
                   (start.y + end.y) / 2 + 26 * out.y, (1 - out.x) / 2, (1 - out.y) / 2);
  cairo_new_path (box->cr);
}

/* What the solid is, and how far the heights are stretched. */
static void
draw_key (const QdDiagram *diagram, const QdRect *frame, cairo_t *cr, const QdTheme *theme)
{
  g_autofree char *heights = qd_describe_exaggeration (diagram->exaggeration);
  g_autofree char *blocks =
      isnan (diagram->cutoff)
          ? NULL
          : g_strdup_printf (_ ("Blocks above %s"), qd_label_number (diagram->cutoff, 6).text);
  g_autofree char *key =
      blocks != NULL ? g_strjoin (" · ", blocks, heights, NULL) : g_strdup (heights);

  qd_paint_set_color (cr, theme->text);
  if (key != NULL)
    qd_paint_text (cr, key, QD_TEXT_BODY, frame->x, frame->y - 4, 0, 0);
}

void
qd_diagram_draw_frame (const QdDiagram *diagram,
                       const QdProjection *projection,
                       cairo_t *cr,
                       const QdTheme *theme)
{
  const QdKrigingFigure *figure = diagram->figure;
  const QdExtent *floor = &diagram->extent;
  const QdMap map = qd_kriging_map (figure->surface->samples, floor);
  const QdView view = { projection->frame };
  const QdRect room = qd_rect_inset (view.frame, -QD_DIAGRAM_MARGIN, 0, -QD_DIAGRAM_MARGIN / 2.0,
                                     -QD_DIAGRAM_MARGIN);
  const Box box = {
    diagram, projection, cr, theme, { projection->rows[2][0] > 0, projection->rows[2][1] > 0 }
  };
  const gboolean is_volume = figure->surface->slice != NULL;

  /* Heights are labelled at the leftmost corner. */
  const int leftwards = (projection->rows[0][1] < 0) != box.far[1];

  cairo_save (cr);
  qd_paint_clip (cr, &room);
  cairo_new_path (cr);
  cairo_set_line_width (cr, 1);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_BEVEL);
  for (int axis = 0; axis < 3; axis++)
    draw_wall (&box, axis);
  draw_scale (&box, 0, 1, map.x_kind, floor->x_min, floor->x_max, is_volume ? "x" : NULL);
  draw_scale (&box, 1, 0, map.y_kind, floor->y_min, floor->y_max, is_volume ? "y" : NULL);
  draw_scale (&box, 2, leftwards,
              figure->bar.is_log && !is_volume ? QD_AXIS_DECADES : QD_AXIS_NUMBER, diagram->low,
              diagram->high, is_volume ? "z" : NULL);
  cairo_restore (cr);

  qd_draw_title (cr, &view, theme, figure->title, figure->note);
  if (is_volume)
    draw_key (diagram, &view.frame, cr, theme);
  if (figure->layer != QD_KRIGING_SHOW_DEVICES)
    qd_draw_colorbar (cr, &view, theme, &figure->bar);
}

void
qd_diagram_draw_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdDiagram *diagram = data;
  const QdProjection projection = qd_diagram_project (diagram, get_orbit (&diagram->camera), area);
  GError *failure = NULL;
  g_autoptr (QdSurface) picture =
      qd_meshes_render (diagram->meshes, QD_DIAGRAM_N_MESHES, &projection, PAGE_SCALE,
                        diagram->figure->threads, &failure);

  qd_diagram_draw_frame (diagram, &projection, cr, theme);
  if (picture != NULL)
    qd_paint_large_image (cr, picture, &projection.frame, CAIRO_FILTER_BILINEAR);
  else
    qd_paint_keep_failure (cr, failure);
}
