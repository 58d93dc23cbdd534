/* Draws a figure as a map. */

#include "qd-kriging-figure-private.h"

#define MAX_DOTS 3000

/* In pixels. */
#define MIN_LABELLED_LENGTH 110
#define LABEL_SPACING 420
#define LABEL_CLEARANCE 56
#define DIGIT_WIDTH 6.8
#define MAX_LABELS 60

typedef struct
{
  double radius; /* 0 for a single pixel */
  double opacity;
} Mark;

QdMap
qd_kriging_map (const QdSamples *samples)
{
  const double middle = (samples->home.x_min + samples->home.x_max) / 2;
  const QdExtent globe = { middle - 180, -90, middle + 180, 90 }, *home = &samples->home;
  const QdExtent *all = samples->lonlat ? &globe : &samples->extent;

  return (QdMap){ *home,
                  { MIN (all->x_min, home->x_min), MIN (all->y_min, home->y_min),
                    MAX (all->x_max, home->x_max), MAX (all->y_max, home->y_max) },
                  samples->lonlat ? QD_AXIS_LONGITUDE : QD_AXIS_NUMBER,
                  samples->lonlat ? QD_AXIS_LATITUDE : QD_AXIS_NUMBER,
                  .has_title = TRUE,
                  .has_colorbar = TRUE };
}

gboolean
qd_kriging_place_sample (const QdSamples *samples, guint i, const QdView *view, QdPoint *pixel)
{
  const QdCoordinates place = samples->coordinates[i];
  const QdRect reach = qd_rect_inset (view->frame, -1, -1, -1, -1);

  pixel->x = qd_view_to_x (
      view, samples->lonlat ? qd_longitude_from (place.x, view->extent.x_min - 1e-9) : place.x);
  pixel->y = qd_view_to_y (view, place.y);
  return qd_rect_contains (&reach, pixel->x, pixel->y);
}

/* Dark on the light end of the colours, and light on the dark end. */
static QdColor
ink_on (QdColor ground)
{
  return 0.3 * ground.red + 0.59 * ground.green + 0.11 * ground.blue > 0.42
             ? (QdColor){ 0.03, 0.07, 0.1, 1 }
             : (QdColor){ 1, 1, 1, 1 };
}

/* Only on the prediction is the colour under a sample known: it is about that of its value. */
static void
draw_mark (const QdKrigingFigure *figure, cairo_t *cr, QdPoint pixel, Mark mark, double value)
{
  const gboolean is_on_its_value = figure->layer == QD_KRIGING_SHOW_PREDICTION;
  const QdColor own =
      qd_kriging_figure_color (figure, qd_kriging_units_convert_sample (&figure->units, value));
  const QdColor ink = is_on_its_value ? ink_on (own) : (QdColor){ 1, 1, 1, 1 };

  if (mark.radius > 0)
    cairo_arc (cr, pixel.x, pixel.y, mark.radius, 0, 2 * G_PI);
  else
    cairo_rectangle (cr, floor (pixel.x), floor (pixel.y), 1, 1);

  /* A dot large enough to have an inside shows its own value there, so that a misfit stands out. */
  if (is_on_its_value && mark.radius >= 2.5)
    {
      qd_paint_set_color (cr, own);
      cairo_fill_preserve (cr);
      qd_paint_set_color (cr, qd_color_fade (ink, 0.85));
      cairo_stroke (cr);
      return;
    }
  qd_paint_set_color (cr, qd_color_fade (ink, mark.opacity));
  cairo_fill (cr);
}

/* The closer the samples stand, the smaller their marks, so that they never hide the surface. */
static void
draw_samples (const QdKrigingFigure *figure, cairo_t *cr, const QdView *view)
{
  const QdSamples *samples = figure->result->samples;
  const double gap = samples->usual_gap / qd_samples_get_units_per_y (samples) * view->frame.height
                     / qd_extent_height (&view->extent);
  const double radius =
      CLAMP (0.18 * gap, 0.8, figure->layer == QD_KRIGING_SHOW_PREDICTION ? 4 : 2);
  const guint stride = samples->n / QD_MAX_SPECKS + 1;
  QdPoint pixel;
  Mark mark;
  guint n_visible = 0;

  for (guint i = 0; i < samples->n; i += stride)
    n_visible += stride * qd_kriging_place_sample (samples, i, view, &pixel);

  mark.radius = n_visible > MAX_DOTS ? 0 : radius;
  mark.opacity = figure->layer == QD_KRIGING_SHOW_DEVICES
                     ? 0.9
                     : CLAMP (0.15 * gap, 0.05, n_visible > MAX_DOTS ? 0.55 : 0.8);
  cairo_set_line_width (cr, 1);
  for (guint i = 0; i < samples->n; i += n_visible / QD_MAX_SPECKS + 1)
    if (qd_kriging_place_sample (samples, i, view, &pixel))
      draw_mark (figure, cr, pixel, mark, samples->samples[i].value);
}

static QdPoint
contour_pixel (const QdContours *contours, const QdView *view, guint i)
{
  const QdPoint point = g_array_index (contours->points, QdPoint, i);

  return (QdPoint){ qd_view_to_x (view, point.x), qd_view_to_y (view, point.y) };
}

static QdColor
level_color (const QdKrigingFigure *figure, const QdContours *contours, int level)
{
  return qd_kriging_figure_color (figure, qd_ticks_get (&contours->levels, level));
}

static void
draw_contours (const QdKrigingFigure *figure,
               const QdContours *contours,
               cairo_t *cr,
               const QdView *view)
{
  cairo_set_line_width (cr, 0.8);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_BEVEL);
  for (guint number = 0; number < contours->lines->len; number++)
    {
      const QdContour *line = &g_array_index (contours->lines, QdContour, number);

      for (guint i = line->first; i < line->first + line->n_points; i++)
        {
          const QdPoint pixel = contour_pixel (contours, view, i);

          cairo_line_to (cr, pixel.x, pixel.y);
        }
      qd_paint_set_color (
          cr, qd_color_fade (ink_on (level_color (figure, contours, line->level)), 0.42));
      cairo_stroke (cr);
    }
}

typedef struct
{
  const QdKrigingFigure *figure;
  cairo_t *cr;
  const QdView *view;
  const QdContours *contours;
  QdPoint placed[MAX_LABELS];
  guint n_placed;
} Labeller;

static gboolean
has_room (const Labeller *labeller, QdPoint middle)
{
  const QdRect inside = qd_rect_inset (labeller->view->frame, 22, 16, 22, 16);

  for (guint i = 0; i < labeller->n_placed; i++)
    if (hypot (labeller->placed[i].x - middle.x, labeller->placed[i].y - middle.y)
        < LABEL_CLEARANCE)
      return FALSE;
  return labeller->n_placed < MAX_LABELS && qd_rect_contains (&inside, middle.x, middle.y);
}

/* The label lies on a strip of its own level's colour, which reads as a gap in the line. */
static gboolean
place_label (Labeller *labeller,
             int level,
             const char *text,
             double width,
             QdPoint from,
             QdPoint to)
{
  const QdPoint middle = { (from.x + to.x) / 2, (from.y + to.y) / 2 };
  const QdColor ground = level_color (labeller->figure, labeller->contours, level);
  cairo_t *cr = labeller->cr;

  if (!has_room (labeller, middle))
    return FALSE;

  labeller->placed[labeller->n_placed++] = middle;
  cairo_save (cr);
  cairo_translate (cr, middle.x, middle.y);
  cairo_rotate (cr, atan ((to.y - from.y) / (to.x - from.x)));
  qd_paint_rounded_path (cr, &(QdRect){ -width / 2, -5, width, 10 }, 5);
  qd_paint_set_color (cr, ground);
  cairo_fill (cr);
  qd_paint_set_color (cr, qd_color_fade (ink_on (ground), 0.9));
  qd_paint_text (cr, text, QD_TEXT_SMALL, 0, 0, 0.5, 0.5);
  cairo_restore (cr);
  return TRUE;
}

/* Walks along @line, and labels it now and then where it runs straight for a label's width. */
static void
label_line (Labeller *labeller, const QdContour *line)
{
  const QdContours *contours = labeller->contours;
  const QdLabel label = qd_ticks_label (&contours->levels, line->level);
  const double width = DIGIT_WIDTH * g_utf8_strlen (label.text, -1) + 6;
  QdPoint from = contour_pixel (contours, labeller->view, line->first), last = from;
  double walked = 0, stretch = 0, next_label = MIN_LABELLED_LENGTH;

  for (guint i = line->first + 1; i < line->first + line->n_points; i++)
    {
      const QdPoint to = contour_pixel (contours, labeller->view, i);

      stretch += hypot (to.x - last.x, to.y - last.y);
      last = to;
      if (stretch < width)
        continue;

      walked += stretch;
      if (walked >= next_label && hypot (to.x - from.x, to.y - from.y) > 0.96 * stretch
          && place_label (labeller, line->level, label.text, width, from, to))
        next_label = walked + LABEL_SPACING;
      from = to;
      stretch = 0;
    }
}

static void
label_contours (const QdKrigingFigure *figure, cairo_t *cr, const QdView *view)
{
  Labeller labeller = { figure, cr, view };
  const QdContours *sets[] = { figure->peaks, figure->contours };

  for (guint set = 0; set < G_N_ELEMENTS (sets); set++)
    {
      labeller.contours = sets[set];
      for (guint i = 0; sets[set] != NULL && i < sets[set]->lines->len; i++)
        label_line (&labeller, &g_array_index (sets[set]->lines, QdContour, i));
    }
}

static void
draw_lanes (const QdKrigingFigure *figure, cairo_t *cr, const QdView *view)
{
  double y = view->frame.y + 10;

  for (guint lane = 0; lane < QD_MAX_LANES; lane++)
    if (figure->lanes[lane] != NULL)
      {
        const QdRect badge = qd_paint_badge (cr, figure->lanes[lane], view->frame.x + 38, y, 0, 0);

        qd_paint_rounded_path (
            cr, &(QdRect){ view->frame.x + 10, y + 1, badge.height - 2, badge.height - 2 }, 5);
        qd_paint_set_color (cr, qd_kriging_lane_color (lane));
        cairo_fill_preserve (cr);
        cairo_set_source_rgb (cr, 1, 1, 1);
        cairo_set_line_width (cr, 2);
        cairo_stroke (cr);
        y += badge.height + 6;
      }
}

static void
paint_cells (cairo_t *cr, cairo_surface_t *image, const QdRect *rect)
{
  /* A coarse grid shows its cells rather than a blur. */
  qd_paint_image (cr, image, rect,
                  rect->width > 6 * cairo_image_surface_get_width (image) ? CAIRO_FILTER_NEAREST
                                                                          : CAIRO_FILTER_BILINEAR);
}

static void
draw_contents (const QdKrigingFigure *figure, cairo_t *cr, const QdView *view)
{
  const QdRect cells = qd_view_to_rect (view, &figure->result->extent);

  paint_cells (cr, figure->image, &cells);
  if (figure->contours != NULL)
    draw_contours (figure, figure->contours, cr, view);
  if (figure->peaks != NULL)
    draw_contours (figure, figure->peaks, cr, view);
  if (figure->shows_samples)
    draw_samples (figure, cr, view);
  if (figure->contours != NULL)
    label_contours (figure, cr, view);
}

gboolean
qd_kriging_figure_render (QdKrigingFigure *figure, QdSize size, double scale, GError **error)
{
  cairo_t *cr;

  if (figure->image == NULL || size.width <= 0)
    {
      figure->picture = cairo_surface_reference (figure->image);
      return TRUE;
    }
  if ((figure->picture = qd_surface_new (scale * size.width, scale * size.height, error)) == NULL)
    return FALSE;

  cr = cairo_create (figure->picture);
  cairo_scale (cr, scale, scale);
  draw_contents (figure, cr,
                 &(QdView){ { 0, 0, size.width, size.height }, figure->result->extent });
  cairo_destroy (cr);
  return TRUE;
}

gboolean
qd_kriging_fills_frame (const QdView *view, const QdExtent *extent)
{
  const QdRect rect = qd_view_to_rect (view, extent), *frame = &view->frame;

  return fabs (rect.x - frame->x) < 1 && fabs (rect.y - frame->y) < 1
         && fabs (rect.width - frame->width) < 1 && fabs (rect.height - frame->height) < 1;
}

void
qd_kriging_figure_draw (const QdKrigingFigure *figure,
                        cairo_t *cr,
                        const QdView *view,
                        const QdTheme *theme)
{
  const QdExtent *extent = &figure->result->extent;
  const QdRect cells =
      qd_kriging_fills_frame (view, extent) ? view->frame : qd_view_to_rect (view, extent);

  cairo_save (cr);
  qd_paint_clip (cr, &view->frame);
  qd_paint_fill (cr, &view->frame, theme->no_data);
  qd_draw_grid (cr, view, theme->grid);
  if (figure->picture != NULL)
    paint_cells (cr, figure->picture, &cells);
  else
    draw_contents (figure, cr, view);
  draw_lanes (figure, cr, view);
  if (figure->weights != NULL)
    qd_kriging_draw_weights (figure, cr, view, theme);
  cairo_restore (cr);

  qd_draw_axes (cr, view, theme, QD_AXES_LABELS);
  qd_draw_title (cr, view, theme, figure->title, figure->note);
  if (figure->layer != QD_KRIGING_SHOW_DEVICES)
    qd_draw_colorbar (cr, view, theme, &figure->bar);
}

static char *
describe_cell (const QdKrigingFigure *figure, int column, int row)
{
  const QdKrigingResult *result = figure->result;
  const gsize cell = (gsize) row * result->size.width + column;
  const guint lane = qd_kriging_result_get_lane (result, column, row);
  g_autofree char *name = qd_kriging_units_name (&figure->units, result->samples);

  if (figure->layer == QD_KRIGING_SHOW_DEVICES)
    return g_strdup (lane > 0 ? qd_device_get_label (result->devices[lane]) : _ ("CPU"));
  if (isnan (result->prediction[cell]))
    return g_strdup (_ ("no prediction"));
  if (figure->layer == QD_KRIGING_SHOW_EXCEEDANCE)
    return g_strdup_printf (
        _ ("%.1f%% above %s"),
        100 * qd_kriging_result_get (result, &figure->units, QD_QUANTITY_EXCEEDANCE, cell),
        qd_label_number (figure->units.threshold, 6).text);
  return g_strdup_printf (
      "%s: %s ± %s", name,
      qd_label_number (qd_kriging_result_get (result, &figure->units, QD_QUANTITY_PREDICTION, cell),
                       4)
          .text,
      qd_label_number (qd_kriging_result_get (result, &figure->units, QD_QUANTITY_DEVIATION, cell),
                       3)
          .text);
}

char *
qd_kriging_figure_describe_cell (const QdKrigingFigure *figure, double x, double y)
{
  int column, row;

  return qd_kriging_result_find_cell (figure->result, x, y, &column, &row)
             ? describe_cell (figure, column, row)
             : NULL;
}

char *
qd_kriging_figure_describe (const QdKrigingFigure *figure, double x, double y)
{
  const QdKrigingResult *result = figure->result;
  const int decimals =
      CLAMP (ceil (-log10 (qd_extent_height (&result->extent) / result->size.height)), 0, 9);
  g_autofree char *cell = qd_kriging_figure_describe_cell (figure, x, y);

  if (cell == NULL)
    return NULL;
  if (result->samples->lonlat)
    return g_strdup_printf ("%s  %s · %s", qd_label_latitude (y, decimals).text,
                            qd_label_longitude (x, decimals).text, cell);
  return g_strdup_printf ("x %.*f  y %.*f · %s", decimals, x, decimals, y, cell);
}
