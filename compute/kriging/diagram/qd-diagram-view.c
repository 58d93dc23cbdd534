#include "qd-diagram-view.h"

#include "qd-kriging-map.h"
#include "qd-mesh-render.h"
#include "qd-paint-bands.h"

#define USUAL_ORBIT ((QdOrbit){ -0.42, 0.62, 1 })

#define PAGE_SCALE 2 /* the pixels of its image to a unit */

/* In pixels. */
#define TICK_SPACING 90
#define UPRIGHT_TICK_SPACING 30
#define MIN_AXIS_LENGTH 30
#define LABEL_GAP 7
#define LABEL_ROOM 45

QdOrbit
qd_orbit_from_numbers (const QdNumbers *numbers)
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
QdMeshProjection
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
  QdMeshProjection projection = { .frame = frame };

  for (int i = 0; i < 3; i++)
    {
      projection.rows[0][i] = scale * right[i];
      projection.rows[1][i] = -scale * up[i];
      projection.rows[2][i] = -eye[i] / (1 + height);
      projection.light[i] = -0.48 * right[i] + 0.5 * up[i] + 0.72 * eye[i];
    }
  projection.rows[0][3] = frame.width / 2;
  projection.rows[1][3] = (frame.height - LABEL_ROOM / 2.0 + scale * height * level) / 2;
  return projection;
}

typedef struct
{
  const QdDiagram *diagram;
  const QdMeshProjection *projection;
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

  return (QdPoint){
    box->projection->frame.x + qd_mesh_projection_apply (box->projection, 0, position),
    box->projection->frame.y + qd_mesh_projection_apply (box->projection, 1, position)
  };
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

/* One axis of the box. Its labels stand at the near end of the axis @across. */
typedef struct
{
  int axis, across;
  QdAxisKind kind;
  double low, high; /* logarithms, for decades */
} Scale;

static QdTicks
choose_ticks (const Scale *scale, double length)
{
  const double spacing = scale->axis == 2 ? UPRIGHT_TICK_SPACING : TICK_SPACING;

  if (scale->kind == QD_AXIS_DECADES)
    return qd_ticks_choose_log (pow (10, scale->low), pow (10, scale->high), 1 + length / spacing);
  return qd_ticks_choose (scale->kind, scale->low, scale->high, length, spacing);
}

/* Where a label stands for this @share of the axis. Traces its line across two walls. */
static QdPoint
trace_rule (const Box *box, const Scale *scale, double share, QdPoint *bend)
{
  const int third = 3 - scale->axis - scale->across;
  double at[3];
  QdPoint start;

  at[third] = box->far[third];
  at[scale->across] = !box->far[scale->across];
  cairo_new_path (box->cr);
  start = trace_to (box, at, scale->axis, share);
  *bend = trace_to (box, at, scale->across, box->far[scale->across]);
  trace_to (box, at, third, !box->far[third]);
  return start;
}

/* The text lies @distance from @point in the direction @out. Returns its width. */
static double
draw_label (const Box *box,
            const char *text,
            QdTextStyle style,
            QdPoint point,
            QdPoint out,
            double distance)
{
  cairo_new_path (box->cr);
  qd_paint_set_color (box->cr, style == QD_TEXT_SMALL ? box->theme->dim_text : box->theme->text);
  return qd_paint_text (box->cr, text, style, point.x + distance * out.x,
                        point.y + distance * out.y, (1 - out.x) / 2, (1 - out.y) / 2)
      .width;
}

static void
draw_scale (const Box *box, const Scale *scale)
{
  QdPoint bend;
  const QdPoint end = trace_rule (box, scale, 1, &bend), start = trace_rule (box, scale, 0, &bend);
  const double length = hypot (end.x - start.x, end.y - start.y),
               reach = hypot (start.x - bend.x, start.y - bend.y);
  const QdPoint out = scale->axis == 2 || reach < 1
                          ? (QdPoint){ -(scale->axis == 2), scale->axis < 2 }
                          : (QdPoint){ (start.x - bend.x) / reach, (start.y - bend.y) / reach };
  const QdTicks ticks = choose_ticks (scale, length);
  double widest = 0;

  for (int i = 0; i < ticks.count && length > MIN_AXIS_LENGTH; i++)
    {
      const double value = scale->kind == QD_AXIS_DECADES ? log10 (qd_ticks_get (&ticks, i))
                                                          : qd_ticks_get (&ticks, i);
      const QdPoint point =
          trace_rule (box, scale, (value - scale->low) / (scale->high - scale->low), &bend);

      qd_paint_set_color (box->cr, qd_color_fade (box->theme->frame, 0.5));
      cairo_stroke (box->cr);

      /* The lowest height would run into the labels of the floor. */
      if (scale->axis < 2 || start.y - point.y > LABEL_GAP)
        widest = fmax (widest, draw_label (box, qd_ticks_label (&ticks, i).text, QD_TEXT_SMALL,
                                           point, out, LABEL_GAP));
    }
  if (widest > 0 && box->diagram->figure->surface->slice != NULL)
    draw_label (box, (char[]){ 'x' + scale->axis, '\0' }, QD_TEXT_BODY,
                (QdPoint){ (start.x + end.x) / 2, (start.y + end.y) / 2 }, out,
                2 * LABEL_GAP + hypot (widest * out.x, 2 * LABEL_GAP * out.y));
  cairo_new_path (box->cr);
}

void
qd_diagram_draw_frame (const QdDiagram *diagram,
                       const QdMeshProjection *projection,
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
  draw_scale (&box, &(Scale){ 0, 1, map.x_kind, floor->x_min, floor->x_max });
  draw_scale (&box, &(Scale){ 1, 0, map.y_kind, floor->y_min, floor->y_max });
  draw_scale (&box, &(Scale){ 2, leftwards,
                              figure->bar.is_log && !is_volume ? QD_AXIS_DECADES : QD_AXIS_NUMBER,
                              diagram->low, diagram->high });
  cairo_restore (cr);

  qd_draw_title (cr, &view, theme, figure->title, figure->note);
  qd_paint_set_color (cr, theme->text);
  if (diagram->key != NULL)
    qd_paint_text (cr, diagram->key, QD_TEXT_BODY, view.frame.x, view.frame.y - 4, 0, 0);
  if (figure->layer != QD_KRIGING_SHOW_DEVICES)
    qd_draw_colorbar (cr, &view, theme, &diagram->bar);
}

void
qd_diagram_draw_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdDiagram *diagram = data;
  const QdMeshProjection projection =
      qd_diagram_project (diagram, qd_orbit_from_numbers (&diagram->camera), area);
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
