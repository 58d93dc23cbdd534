#include "qd-kriging-overlay.h"

#include "qd-kriging-marks.h"
#include "qd-paint-bands.h"

/* In pixels. */
#define MIN_LABELLED_LENGTH 110
#define LABEL_SPACING 420
#define LABEL_CLEARANCE 56
#define LABEL_HEIGHT 10
#define DIGIT_WIDTH 6.8
#define MAX_LABELS 60
#define CONTOUR_REACH 2 /* how far the ink goes from a point of a line */

typedef struct
{
  QdPoint middle;
  double angle, width;
  QdLabel text;
  cairo_path_t *letters; /* NULL where it stays text, as in a PDF */
  gboolean owns_letters;
  QdColor background;
} Label;

/* Laid out once, and then drawn by each band. */
typedef struct
{
  const QdKrigingFigure *figure;
  const QdView *view;
  const QdKrigingMarks *marks;
  cairo_path_t *outline; /* of the boundary, or NULL */
  Label labels[MAX_LABELS];
  guint n_labels;
} Overlay;

static QdPoint
contour_pixel (const QdContours *contours, const QdView *view, guint i)
{
  const QdPoint point = g_array_index (contours->points, QdPoint, i);

  return (QdPoint){ qd_view_to_x (view, point.x), qd_view_to_y (view, point.y) };
}

static QdColor
level_color (const QdKrigingFigure *figure, const QdContours *contours, int level)
{
  return qd_colorbar_get_color (&figure->bar, qd_ticks_get (&contours->levels, level));
}

/* Traces the pieces of @line that come between the two y's of the data. Returns whether any do. */
static gboolean
trace_between (cairo_t *cr,
               const QdContours *contours,
               const QdContour *line,
               const QdView *view,
               double south,
               double north)
{
  const QdPoint *points = (const QdPoint *) contours->points->data;
  guint pen = G_MAXUINT;

  for (guint i = line->first + 1; i < line->first + line->n_points; i++)
    if (MAX (points[i - 1].y, points[i].y) >= south && MIN (points[i - 1].y, points[i].y) <= north)
      {
        const QdPoint from = contour_pixel (contours, view, i - 1),
                      to = contour_pixel (contours, view, i);

        if (pen != i - 1)
          cairo_move_to (cr, from.x, from.y);
        cairo_line_to (cr, to.x, to.y);
        pen = i;
      }
  return pen != G_MAXUINT;
}

static void
draw_contours (const Overlay *overlay,
               const QdContours *contours,
               cairo_t *cr,
               double top,
               double bottom)
{
  const double south = qd_view_from_y (overlay->view, bottom + CONTOUR_REACH),
               north = qd_view_from_y (overlay->view, top - CONTOUR_REACH);

  cairo_set_line_width (cr, 0.8);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_BEVEL);
  for (guint i = 0; contours != NULL && i < contours->lines->len; i++)
    {
      const QdContour *line = &g_array_index (contours->lines, QdContour, i);

      if (!trace_between (cr, contours, line, overlay->view, south, north))
        continue;
      qd_paint_set_color (cr, qd_color_fade (qd_kriging_contrast_with (level_color (
                                                 overlay->figure, contours, line->level)),
                                             0.42));
      cairo_stroke (cr);
    }
}

/* Whether the corners of a label lie on cells. */
static gboolean
is_within_boundary (const Overlay *overlay, QdPoint middle)
{
  const QdKrigingSurface *surface = overlay->figure->surface;
  int column, row;

  for (int corner = 0; corner < 4 && overlay->outline != NULL; corner++)
    if (!qd_kriging_grid_find_cell (
            &surface->grid, qd_view_from_x (overlay->view, middle.x + (corner % 2 ? 14 : -14)),
            qd_view_from_y (overlay->view, middle.y + (corner / 2 ? 14 : -14)), &column, &row)
        || isnan (surface->prediction[(gsize) row * surface->grid.size.width + column]))
      return FALSE;
  return TRUE;
}

static gboolean
has_room (const Overlay *overlay, QdPoint middle)
{
  const QdRect inside = qd_rect_inset (overlay->view->frame, 22, 16, 22, 16);

  for (const Label *other = overlay->labels; other < overlay->labels + overlay->n_labels; other++)
    if (hypot (other->middle.x - middle.x, other->middle.y - middle.y) < LABEL_CLEARANCE)
      return FALSE;
  return overlay->n_labels < MAX_LABELS && qd_rect_contains (&inside, middle.x, middle.y)
         && is_within_boundary (overlay, middle);
}

/* Walks along @line, and labels it now and then where it runs straight for a label's width. */
static void
label_line (Overlay *overlay, const QdContours *contours, const QdContour *line)
{
  const QdLabel text = qd_ticks_label (&contours->levels, line->level);
  const double width = DIGIT_WIDTH * g_utf8_strlen (text.text, -1) + 6;
  QdPoint from = contour_pixel (contours, overlay->view, line->first), last = from;
  double walked = 0, stretch = 0, next_label = MIN_LABELLED_LENGTH;

  for (guint i = line->first + 1; i < line->first + line->n_points; i++)
    {
      const QdPoint to = contour_pixel (contours, overlay->view, i);
      const QdPoint middle = { (from.x + to.x) / 2, (from.y + to.y) / 2 };

      stretch += hypot (to.x - last.x, to.y - last.y);
      last = to;
      if (stretch < width)
        continue;

      walked += stretch;
      if (walked >= next_label && hypot (to.x - from.x, to.y - from.y) > 0.96 * stretch
          && has_room (overlay, middle))
        {
          overlay->labels[overlay->n_labels++] =
              (Label){ middle, atan ((to.y - from.y) / (to.x - from.x)), width, text,
                       .background = level_color (overlay->figure, contours, line->level) };
          next_label = walked + LABEL_SPACING;
        }
      from = to;
      stretch = 0;
    }
}

static void
label_contours (Overlay *overlay, const QdContours *contours)
{
  for (guint i = 0; contours != NULL && i < contours->lines->len && overlay->n_labels < MAX_LABELS;
       i++)
    label_line (overlay, contours, &g_array_index (contours->lines, QdContour, i));
}

/* The labels of one level follow each other, and share their letters. */
static void
outline_labels (Overlay *overlay, cairo_t *cr)
{
  for (Label *label = overlay->labels; label < overlay->labels + overlay->n_labels; label++)
    {
      label->owns_letters =
          label == overlay->labels || !g_str_equal (label->text.text, label[-1].text.text);
      label->letters = label->owns_letters
                           ? qd_paint_copy_text_path (cr, label->text.text, QD_TEXT_SMALL)
                           : label[-1].letters;
    }
}

/* The label lies on a strip of its own level's colour, which reads as a gap in the line. */
static void
draw_label (cairo_t *cr, const Label *label)
{
  cairo_save (cr);
  cairo_translate (cr, label->middle.x, label->middle.y);
  cairo_rotate (cr, label->angle);
  qd_paint_rounded_path (
      cr, &(QdRect){ -label->width / 2, -LABEL_HEIGHT / 2.0, label->width, LABEL_HEIGHT },
      LABEL_HEIGHT / 2.0);
  qd_paint_set_color (cr, label->background);
  cairo_fill (cr);
  qd_paint_set_color (cr, qd_color_fade (qd_kriging_contrast_with (label->background), 0.9));
  if (label->letters != NULL)
    {
      cairo_append_path (cr, label->letters);
      cairo_fill (cr);
    }
  else
    qd_paint_text (cr, label->text.text, QD_TEXT_SMALL, 0, 0, 0.5, 0.5);
  cairo_restore (cr);
}

static void
draw_band (cairo_t *cr, double top, double bottom, gconstpointer data)
{
  const Overlay *overlay = data;

  cairo_save (cr);
  if (overlay->outline != NULL)
    {
      cairo_append_path (cr, overlay->outline);
      cairo_clip (cr);
    }
  draw_contours (overlay, overlay->figure->contours, cr, top, bottom);
  draw_contours (overlay, overlay->figure->peaks, cr, top, bottom);
  cairo_restore (cr);

  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  if (overlay->outline != NULL)
    {
      cairo_append_path (cr, overlay->outline);
      qd_paint_stroke_with_halo (cr, 1.3, (QdColor){ 0.1, 0.11, 0.13, 1 },
                                 (QdColor){ 1, 1, 1, 0.55 });
    }
  qd_kriging_marks_draw (overlay->marks, cr, top, bottom);
  for (const Label *label = overlay->labels; label < overlay->labels + overlay->n_labels; label++)
    {
      const double reach = label->width * fabs (sin (label->angle)) + LABEL_HEIGHT;

      if (label->middle.y > top - reach && label->middle.y < bottom + reach)
        draw_label (cr, label);
    }
}

void
qd_kriging_overlay_draw (const QdKrigingFigure *figure, cairo_t *cr, const QdView *view)
{
  g_autoptr (QdKrigingMarks) marks = qd_kriging_marks_new (figure, view);
  Overlay overlay = { figure, view, marks };

  if (figure->boundary != NULL)
    {
      qd_boundary_trace (figure->boundary, cr, view);
      overlay.outline = cairo_copy_path (cr);
      cairo_new_path (cr);
    }
  if (!figure->is_draped)
    {
      label_contours (&overlay, figure->peaks);
      label_contours (&overlay, figure->contours);
    }
  if (qd_paint_has_bands (cr))
    outline_labels (&overlay, cr);

  qd_paint_in_bands (cr, draw_band, &overlay);
  g_clear_pointer (&overlay.outline, cairo_path_destroy);
  for (guint i = 0; i < overlay.n_labels; i++)
    if (overlay.labels[i].owns_letters)
      cairo_path_destroy (overlay.labels[i].letters);
}
