#include "qd-kriging-marks.h"

#include "qd-drill-holes.h"
#include "qd-specks.h"

#define FEW_DOTS 600
#define MAX_DOTS 3000

/* In pixels. */
#define MIN_FILLED_RADIUS 2.5
#define STRIP_WIDTH 3
#define CROSS_RADIUS 4

/* It shows on the ground of either theme. */
#define GREY ((QdColor){ 0.5, 0.52, 0.56, 1 })
#define CLEAR ((QdColor){ 0 })
#define WHITE ((QdColor){ 1, 1, 1, 1 })
#define INK ((QdColor){ 0.03, 0.07, 0.1, 1 })

typedef enum
{
  DOT,
  DIAMOND,
  CROSS,
} Shape;

typedef struct
{
  QdPoint pixel;
  Shape shape;
  float radius; /* 0 for a single pixel */
  QdColor fill, line;
} Mark;

typedef struct
{
  QdPoint from, to;
  QdColor color;
} Stretch;

struct _QdKrigingMarks
{
  const QdKrigingFigure *figure;
  const QdView *view;
  GArray *marks;
  GArray *traces;      /* of drill holes, as Stretch */
  gboolean has_strips; /* they show the values, where dots would be too small for that */
};

QdColor
qd_kriging_contrast_with (QdColor background)
{
  return 0.3 * background.red + 0.59 * background.green + 0.11 * background.blue > 0.42 ? INK
                                                                                        : WHITE;
}

/* NaN where no cell is drawn. */
static double
find_value_under (const QdKrigingMarks *self, QdPoint pixel)
{
  const QdContourField *field = &self->figure->field;
  int column, row;

  if (field->values == NULL
      || !qd_kriging_grid_find_cell (&(QdKrigingGrid){ field->extent, field->size },
                                     qd_view_from_x (self->view, pixel.x),
                                     qd_view_from_y (self->view, pixel.y), &column, &row))
    return NAN;
  return field->values[row * field->size.width + column];
}

static QdColor
contrast_with_cells (const QdKrigingMarks *self, QdPoint pixel)
{
  const double value = find_value_under (self, pixel);

  if (self->figure->layer == QD_KRIGING_SHOW_DEVICES)
    return WHITE;
  return isnan (value)
             ? GREY
             : qd_kriging_contrast_with (qd_colorbar_get_color (&self->figure->bar, value));
}

/* A dot large enough to have an inside shows its own value there, so that a misfit stands out. */
static void
colour_sample (const QdKrigingMarks *self, Mark *mark, double value, double opacity)
{
  const QdKrigingFigure *figure = self->figure;
  const QdColor ink = contrast_with_cells (self, mark->pixel);

  mark->fill = qd_color_fade (ink, opacity);
  if (mark->radius < MIN_FILLED_RADIUS)
    return;
  mark->fill =
      qd_colorbar_get_color (&figure->bar, qd_kriging_units_convert_sample (&figure->units, value));
  mark->line = qd_color_fade (ink, 0.85);
}

/* A level meets each drill hole about once. Down a hole, the marks may nearly touch. */
static double
get_spacing (const QdKrigingSurface *surface)
{
  if (surface->slice == NULL)
    return surface->samples->median_spacing;
  return surface->slice->is_upright ? 2 * surface->samples->median_spacing
                                    : surface->samples->wide_spacing;
}

/* Each sample gets the stretch of its hole that leads up to it. */
static void
add_traces (QdKrigingMarks *self)
{
  const QdKrigingFigure *figure = self->figure;
  const QdSamples *samples = figure->surface->samples;
  g_autofree guint *order = qd_drill_holes_sort (samples);
  Stretch stretch;

  for (guint i = 0; i < samples->n; i++)
    if (qd_kriging_place_sample (figure->surface, order[i], self->view, &stretch.to))
      {
        if (i == 0 || !qd_drill_holes_join (samples, order[i - 1], order[i])
            || !qd_kriging_place_sample (figure->surface, order[i - 1], self->view, &stretch.from))
          stretch.from = stretch.to;
        stretch.color = qd_colorbar_get_color (
            &figure->bar,
            qd_kriging_units_convert_sample (&figure->units, samples->samples[order[i]].value));
        g_array_append_val (self->traces, stretch);
      }
}

/* The closer the samples stand, the smaller their marks, so that they never hide the surface. A few
 * that stand in clumps hide little of it either. */
static void
add_samples (QdKrigingMarks *self)
{
  const QdKrigingFigure *figure = self->figure;
  const QdView *view = self->view;
  const QdSamples *samples = figure->surface->samples;
  const gboolean shows_values =
      figure->layer == QD_KRIGING_SHOW_PREDICTION && !figure->is_of_points;
  double spacing = get_spacing (figure->surface) / qd_samples_get_units_per_y (samples)
                   * view->frame.height / qd_extent_height (&view->extent);
  const guint stride = samples->n / QD_MAX_DRAWN_SAMPLES + 1;
  Mark mark = { .shape = DOT };
  guint n_visible = 0;
  double opacity;

  for (guint i = 0; i < samples->n; i += stride)
    n_visible += stride * qd_kriging_place_sample (figure->surface, i, view, &mark.pixel);

  if (n_visible <= FEW_DOTS && !samples->is_3d)
    spacing =
        MAX (spacing, 0.55 * sqrt (view->frame.width * view->frame.height / MAX (n_visible, 1)));
  mark.radius = n_visible > MAX_DOTS ? 0 : CLAMP (0.18 * spacing, 0.8, shows_values ? 4 : 2);
  opacity = figure->layer == QD_KRIGING_SHOW_DEVICES || figure->is_of_points
                ? 0.9
                : CLAMP (0.15 * spacing, 0.05, n_visible > MAX_DOTS ? 0.55 : 0.8);
  if (qd_kriging_surface_is_section (figure->surface) && samples->holes != NULL)
    {
      add_traces (self);
      self->has_strips = shows_values && mark.radius < MIN_FILLED_RADIUS;
    }
  for (guint i = 0; i < samples->n && !self->has_strips; i += n_visible / QD_MAX_DRAWN_SAMPLES + 1)
    if (qd_kriging_place_sample (figure->surface, i, view, &mark.pixel))
      {
        colour_sample (self, &mark, samples->samples[i].value, opacity);
        g_array_append_val (self->marks, mark);
      }
}

static void
add_left_out (QdKrigingMarks *self, const GArray *rows)
{
  Mark mark = { .shape = CROSS, .radius = CROSS_RADIUS, .line = qd_theme_get (FALSE)->danger };

  for (guint i = 0; rows != NULL && i < rows->len; i++)
    {
      const QdLeftOutRow *row = &g_array_index (rows, QdLeftOutRow, i);

      if (qd_kriging_place_on_map (self->figure->surface, row->place, row->z, self->view,
                                   &mark.pixel))
        g_array_append_val (self->marks, mark);
    }
}

/* What was predicted at a point. Over a map of predictions, it is what was observed there. */
static double
get_point_value (const QdKrigingFigure *figure, guint i)
{
  if (figure->is_of_points)
    return qd_kriging_surface_get (figure->surface, &figure->units, figure->quantity, i);
  if (figure->layer != QD_KRIGING_SHOW_PREDICTION || figure->points->observed == NULL
      || isnan (figure->points->observed[i]))
    return NAN;
  return qd_kriging_show_measurement (&figure->units, figure->quantity,
                                      figure->points->observed[i]);
}

/* Of very many, as many as the frame has pixels. */
static void
add_points (QdKrigingMarks *self, const QdSitePoints *points)
{
  const QdKrigingFigure *figure = self->figure;
  const double area = self->view->frame.width * self->view->frame.height,
               gap = sqrt (area / points->n);
  Mark mark = { .shape = DIAMOND,
                .radius = gap < 2 ? 0 : CLAMP (0.2 * gap, 2, figure->is_of_points ? 9 : 5) };

  for (guint i = 0; i < points->n; i += points->n / (guint) MAX (area, 1) + 1)
    if (qd_kriging_place_on_map (figure->surface, points->coordinates[i],
                                 points->z != NULL ? points->z[i] : 0, self->view, &mark.pixel))
      {
        const double value = get_point_value (figure, i);

        mark.fill = isnan (value) ? CLEAR : qd_colorbar_get_color (&figure->bar, value);
        mark.line = !figure->is_of_points ? contrast_with_cells (self, mark.pixel)
                    : isnan (value)       ? GREY
                    : mark.radius > 3     ? qd_color_fade (INK, 0.7)
                                          : CLEAR;
        g_array_append_val (self->marks, mark);
      }
}

QdKrigingMarks *
qd_kriging_marks_new (const QdKrigingFigure *figure, const QdView *view)
{
  QdKrigingMarks *self = g_new (QdKrigingMarks, 1);

  *self = (QdKrigingMarks){ figure, view, g_array_new (FALSE, FALSE, sizeof (Mark)),
                            g_array_new (FALSE, FALSE, sizeof (Stretch)) };
  if (figure->shows_samples)
    {
      add_samples (self);
      add_left_out (self, figure->surface->samples->record.left_out);
    }
  if (figure->points != NULL)
    add_points (self, figure->points);
  return self;
}

void
qd_kriging_marks_free (QdKrigingMarks *marks)
{
  g_array_unref (marks->marks);
  g_array_unref (marks->traces);
  g_free (marks);
}

static void
draw_cross (cairo_t *cr, const Mark *mark)
{
  for (int side = -1; side <= 1; side += 2)
    {
      cairo_move_to (cr, mark->pixel.x - mark->radius, mark->pixel.y - side * mark->radius);
      cairo_line_to (cr, mark->pixel.x + mark->radius, mark->pixel.y + side * mark->radius);
    }
  qd_paint_stroke_with_halo (cr, 1.8, mark->line, WHITE);
}

static void
draw_shape (cairo_t *cr, const Mark *mark)
{
  if (mark->shape == DOT)
    cairo_arc (cr, mark->pixel.x, mark->pixel.y, mark->radius, 0, 2 * G_PI);
  else
    {
      for (int corner = 0; corner < 4; corner++)
        cairo_line_to (cr, mark->pixel.x + mark->radius * cos (corner * G_PI_2),
                       mark->pixel.y + mark->radius * sin (corner * G_PI_2));
      cairo_close_path (cr);
    }

  qd_paint_set_color (cr, mark->fill);
  cairo_fill_preserve (cr);
  if (mark->line.alpha > 0)
    {
      qd_paint_set_color (cr, mark->line);
      cairo_stroke_preserve (cr);
    }
  cairo_new_path (cr);
}

/* In @color, or without one in the colours of their values. */
static void
draw_traces (const GArray *traces,
             cairo_t *cr,
             double top,
             double bottom,
             double width,
             const QdColor *color)
{
  cairo_save (cr);
  cairo_set_line_width (cr, width);
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  for (guint i = 0; i < traces->len; i++)
    {
      const Stretch *stretch = &g_array_index (traces, Stretch, i);

      if (MAX (stretch->from.y, stretch->to.y) < top - width
          || MIN (stretch->from.y, stretch->to.y) > bottom + width)
        continue;
      cairo_move_to (cr, stretch->from.x, stretch->from.y);
      cairo_line_to (cr, stretch->to.x, stretch->to.y);
      qd_paint_set_color (cr, color != NULL ? *color : stretch->color);
      cairo_stroke (cr);
    }
  cairo_restore (cr);
}

void
qd_kriging_marks_draw (const QdKrigingMarks *marks, cairo_t *cr, double top, double bottom)
{
  QdSpecks specks;

  cairo_set_line_width (cr, 1);
  draw_traces (marks->traces, cr, top, bottom, marks->has_strips ? STRIP_WIDTH + 1.5 : 1,
               marks->has_strips ? &WHITE : &GREY);
  if (marks->has_strips)
    draw_traces (marks->traces, cr, top, bottom, STRIP_WIDTH, NULL);
  specks = qd_specks_begin (cr);
  for (guint i = 0; i < marks->marks->len; i++)
    {
      const Mark *mark = &g_array_index (marks->marks, Mark, i);

      if (mark->pixel.y < top - mark->radius - 3 || mark->pixel.y > bottom + mark->radius + 3)
        continue;
      if (mark->radius == 0)
        qd_specks_add (&specks, floor (mark->pixel.x), floor (mark->pixel.y), mark->fill);
      else
        (mark->shape == CROSS ? draw_cross : draw_shape) (cr, mark);
    }
  qd_specks_end (&specks);
}
