#include "qd-kriging-map.h"

#include "qd-weights-inset.h"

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
qd_kriging_map (const QdSamples *samples, const QdExtent *extent)
{
  return (QdMap){ *extent,
                  *extent,
                  samples->lonlat ? QD_AXIS_LONGITUDE : QD_AXIS_NUMBER,
                  samples->lonlat ? QD_AXIS_LATITUDE : QD_AXIS_NUMBER,
                  .has_title = TRUE,
                  .has_colorbar = TRUE };
}

/* Dark on the light end of the colours, and light on the dark end. */
static QdColor
contrast_with (QdColor background)
{
  return 0.3 * background.red + 0.59 * background.green + 0.11 * background.blue > 0.42
             ? (QdColor){ 0.03, 0.07, 0.1, 1 }
             : (QdColor){ 1, 1, 1, 1 };
}

/* On the prediction, the colour under a sample is about that of its value. On other layers it is
 * not known. */
static void
draw_mark (const QdKrigingFigure *figure, cairo_t *cr, QdPoint pixel, Mark mark, double value)
{
  const gboolean is_on_its_value = figure->layer == QD_KRIGING_SHOW_PREDICTION;
  const QdColor own =
      qd_kriging_figure_color (figure, qd_kriging_units_convert_sample (&figure->units, value));
  const QdColor ink = is_on_its_value ? contrast_with (own) : (QdColor){ 1, 1, 1, 1 };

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
  const QdSamples *samples = figure->surface->samples;
  const double spacing = samples->median_spacing / qd_samples_get_units_per_y (samples)
                         * view->frame.height / qd_extent_height (&view->extent);
  const double radius =
      CLAMP (0.18 * spacing, 0.8, figure->layer == QD_KRIGING_SHOW_PREDICTION ? 4 : 2);
  const guint stride = samples->n / QD_MAX_DRAWN_SAMPLES + 1;
  QdPoint pixel;
  Mark mark;
  guint n_visible = 0;

  for (guint i = 0; i < samples->n; i += stride)
    n_visible += stride * qd_kriging_place_sample (samples, i, view, &pixel);

  mark.radius = n_visible > MAX_DOTS ? 0 : radius;
  mark.opacity = figure->layer == QD_KRIGING_SHOW_DEVICES
                     ? 0.9
                     : CLAMP (0.15 * spacing, 0.05, n_visible > MAX_DOTS ? 0.55 : 0.8);
  cairo_set_line_width (cr, 1);
  for (guint i = 0; i < samples->n; i += n_visible / QD_MAX_DRAWN_SAMPLES + 1)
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
  if (contours == NULL)
    return;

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
          cr, qd_color_fade (contrast_with (level_color (figure, contours, line->level)), 0.42));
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
  const QdColor background = level_color (labeller->figure, labeller->contours, level);
  cairo_t *cr = labeller->cr;

  if (!has_room (labeller, middle))
    return FALSE;

  labeller->placed[labeller->n_placed++] = middle;
  cairo_save (cr);
  cairo_translate (cr, middle.x, middle.y);
  cairo_rotate (cr, atan ((to.y - from.y) / (to.x - from.x)));
  qd_paint_rounded_path (cr, &(QdRect){ -width / 2, -5, width, 10 }, 5);
  qd_paint_set_color (cr, background);
  cairo_fill (cr);
  qd_paint_set_color (cr, qd_color_fade (contrast_with (background), 0.9));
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
label_contours (Labeller *labeller, const QdContours *contours)
{
  labeller->contours = contours;
  for (guint i = 0; contours != NULL && i < contours->lines->len; i++)
    label_line (labeller, &g_array_index (contours->lines, QdContour, i));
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
  const QdRect cells = qd_view_to_rect (view, &figure->surface->grid.extent);
  Labeller labeller = { figure, cr, view };

  paint_cells (cr, figure->image, &cells);
  draw_contours (figure, figure->contours, cr, view);
  draw_contours (figure, figure->peaks, cr, view);
  if (figure->shows_samples)
    draw_samples (figure, cr, view);
  label_contours (&labeller, figure->peaks);
  label_contours (&labeller, figure->contours);
}

cairo_surface_t *
qd_kriging_map_render (const QdKrigingFigure *figure, QdSize size, double scale, GError **error)
{
  cairo_surface_t *picture = qd_surface_new (scale * size.width, scale * size.height, error);
  cairo_t *cr;

  if (picture == NULL)
    return NULL;

  cr = cairo_create (picture);
  cairo_scale (cr, scale, scale);
  draw_contents (figure, cr,
                 &(QdView){ { 0, 0, size.width, size.height }, figure->surface->grid.extent });
  cairo_destroy (cr);
  return picture;
}

gboolean
qd_kriging_fills_frame (const QdView *view, const QdExtent *extent)
{
  const QdRect rect = qd_view_to_rect (view, extent), *frame = &view->frame;

  return fabs (rect.x - frame->x) < 1 && fabs (rect.y - frame->y) < 1
         && fabs (rect.width - frame->width) < 1 && fabs (rect.height - frame->height) < 1;
}

void
qd_kriging_map_draw (const QdKrigingFigure *figure,
                     cairo_surface_t *picture,
                     cairo_t *cr,
                     const QdView *view,
                     const QdTheme *theme)
{
  const QdExtent *extent = &figure->surface->grid.extent;
  const QdRect cells =
      qd_kriging_fills_frame (view, extent) ? view->frame : qd_view_to_rect (view, extent);

  cairo_save (cr);
  qd_paint_clip (cr, &view->frame);
  qd_paint_fill (cr, &view->frame, theme->no_data);
  qd_draw_grid (cr, view, theme->grid);
  if (picture != NULL)
    paint_cells (cr, picture, &cells);
  else
    draw_contents (figure, cr, view);
  draw_lanes (figure, cr, view);
  if (figure->weights != NULL)
    qd_weights_inset_draw (figure, cr, view, theme);
  cairo_restore (cr);

  qd_draw_axes (cr, view, theme, QD_AXES_LABELS);
  qd_draw_title (cr, view, theme, figure->title, figure->note);
  if (figure->layer != QD_KRIGING_SHOW_DEVICES)
    qd_draw_colorbar (cr, view, theme, &figure->bar);
}
