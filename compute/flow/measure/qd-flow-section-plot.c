#include "qd-flow-section-plot.h"

#include "qd-plot.h"

#define LINE ((QdColor) QD_RGB (0xFFFFFF))
#define HALO ((QdColor){ 0.02, 0.03, 0.08, 0.75 })
#define LINE_STEPS 128
#define ARROW_LENGTH 26
#define ARROW_HEAD 8
#define END_RADIUS 2.5

#define LAND ((QdColor){ 0.62, 0.54, 0.38, 0.35 })
#define HATCH_SPACING 7

/* @right is a point a little to the right of @middle. */
static void
trace_arrow (cairo_t *cr, QdVector3 middle, QdVector3 right)
{
  cairo_save (cr);
  cairo_translate (cr, middle.x, middle.y);
  cairo_rotate (cr, atan2 (right.y - middle.y, right.x - middle.x));
  cairo_move_to (cr, 0, 0);
  cairo_line_to (cr, ARROW_LENGTH, 0);
  cairo_move_to (cr, ARROW_LENGTH - ARROW_HEAD, -0.6 * ARROW_HEAD);
  cairo_line_to (cr, ARROW_LENGTH, 0);
  cairo_line_to (cr, ARROW_LENGTH - ARROW_HEAD, 0.6 * ARROW_HEAD);
  cairo_restore (cr);
}

/* Far from the frame, cairo's coordinates would overflow. */
static gboolean
is_shown (const QdViewport *viewport, QdVector3 pixel)
{
  return pixel.z >= 0 && qd_rect_contains (&viewport->view.frame, pixel.x, pixel.y);
}

void
qd_flow_section_draw_line (cairo_t *cr,
                           const QdViewport *viewport,
                           QdLonLat from,
                           QdLonLat to,
                           const char *label)
{
  const QdFlowArc arc = qd_flow_arc_between (from, to);
  const QdVector3 half = qd_flow_arc_at (&arc, arc.angle / 2);
  const QdVector3 middle = qd_viewport_project (viewport, qd_vector_to_degrees (half)),
                  ends[] = { qd_viewport_project (viewport, from),
                             qd_viewport_project (viewport, to) };
  g_autoptr (GArray) line = g_array_new (FALSE, FALSE, sizeof (QdLonLat));
  QdLonLat place = from;

  if (isnan (arc.angle))
    return;

  for (int i = 0; i <= LINE_STEPS; i++)
    {
      const double last = place.longitude;

      place = qd_vector_to_degrees (qd_flow_arc_at (&arc, arc.angle * i / LINE_STEPS));
      place.longitude = last + remainder (place.longitude - last, 360);
      g_array_append_val (line, place);
    }

  cairo_save (cr);
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  qd_viewport_trace_line (viewport, cr, line);
  if (is_shown (viewport, middle))
    trace_arrow (cr, middle,
                 qd_viewport_project (viewport, qd_vector_to_degrees (qd_vector_add (
                                                    half, arc.angle / LINE_STEPS, arc.right))));
  for (int i = 0; i < 2; i++)
    if (is_shown (viewport, ends[i]))
      {
        cairo_new_sub_path (cr);
        cairo_arc (cr, ends[i].x, ends[i].y, END_RADIUS, 0, 2 * G_PI);
      }
  qd_paint_stroke_with_halo (cr, 3, LINE, HALO);

  if (label != NULL && is_shown (viewport, ends[0]))
    {
      const double away = atan2 (ends[0].y - middle.y, ends[0].x - middle.x);
      const QdRect room = qd_rect_inset (viewport->view.frame, 14, 14, 14, 14);

      qd_paint_badge (cr, label, CLAMP (ends[0].x + 18 * cos (away), room.x, room.x + room.width),
                      CLAMP (ends[0].y + 18 * sin (away), room.y, room.y + room.height), 0.5, 0.5);
    }
  cairo_restore (cr);
}

typedef struct
{
  cairo_t *cr;
  const QdFlowSection *section;
  const QdTheme *theme;
  double factor; /* of the units of speed */
  QdView view;
  QdColorbar bar;
} Plot;

/* On whole pixels, so that neighbours leave no seam. */
static void
fill_stretch (const Plot *plot, gsize i, double low, double high, QdColor color)
{
  const QdFlowStretch *stretch = &g_array_index (plot->section->stretches, QdFlowStretch, i);
  const QdRect rect = qd_view_to_rect (
      &plot->view, &(QdExtent){ stretch->start_m / 1000, low, stretch->end_m / 1000, high });
  const double x = round (rect.x), y = round (rect.y);

  qd_paint_fill (
      plot->cr,
      &(QdRect){ x, y, round (rect.x + rect.width) - x, round (rect.y + rect.height) - y }, color);
}

/* What has no data, or is off the grid, stays hatched. */
static void
hatch (cairo_t *cr, const QdRect *frame, const QdTheme *theme)
{
  qd_paint_fill (cr, frame, theme->no_data);
  for (int x = -frame->height; x < frame->width; x += HATCH_SPACING)
    {
      cairo_move_to (cr, frame->x + x, frame->y + frame->height);
      cairo_rel_line_to (cr, frame->height, -frame->height);
    }
  qd_paint_set_color (cr, theme->frame);
  cairo_set_line_width (cr, 0.7);
  cairo_stroke (cr);
}

/* What lies under the water of a stretch is the sea floor, unless a layer there is a gap. */
static void
draw_layers (const Plot *plot)
{
  const QdFlowSection *section = plot->section;
  const gsize n = section->stretches->len;

  for (gsize i = 0; i < n; i++)
    {
      double y = plot->view.extent.y_max;
      gboolean is_gap = FALSE;

      for (int k = 0; k < section->n_layers; k++)
        {
          const QdFlowCrossing *flow = &section->crossings[k * n + i];

          is_gap |= flow->known == 0;
          if (section->n_layers > 1 && flow->wet > 0)
            {
              fill_stretch (plot, i, y - flow->thickness_m, y,
                            qd_colorbar_get_color (&plot->bar, plot->factor * flow->speed));
              y -= flow->thickness_m;
            }
        }
      if (!is_gap)
        fill_stretch (plot, i, plot->view.extent.y_min, y, plot->theme->background);
      if (!is_gap && (section->n_layers > 1 || section->crossings[i].wet == 0))
        fill_stretch (plot, i, plot->view.extent.y_min, y, LAND);
    }
}

/* It reaches both ends of each run of water. The area under it has the colours of the two sides. */
static void
draw_curve (const Plot *plot)
{
  const QdFlowStretch *stretches = (const QdFlowStretch *) plot->section->stretches->data;
  const QdFlowCrossing *flows = plot->section->crossings;
  const guint n = plot->section->stretches->len;
  g_autofree QdPoint *points = g_new (QdPoint, 5 * (gsize) n);
  QdPoint *next = points;

  for (guint i = 0; i < n; i++)
    {
      const double start = stretches[i].start_m / 1000, end = stretches[i].end_m / 1000,
                   y = plot->factor * flows[i].speed;

      if (next == points || isnan (next[-1].y))
        {
          *next++ = (QdPoint){ start, NAN };
          *next++ = (QdPoint){ start, y };
        }
      *next++ = (QdPoint){ (start + end) / 2, y };
      if (i + 1 == n || isnan (flows[i + 1].speed)
          || stretches[i + 1].start_m > 1.0001 * stretches[i].end_m)
        {
          *next++ = (QdPoint){ end, y };
          *next++ = (QdPoint){ end, NAN };
        }
    }

  for (int side = -1; side <= 1; side += 2)
    {
      for (const QdPoint *point = points; point < next; point++)
        cairo_line_to (plot->cr, qd_view_to_x (&plot->view, point->x),
                       qd_view_to_y (&plot->view, side * point->y > 0 ? point->y : 0));
      qd_paint_set_color (
          plot->cr,
          qd_color_fade (qd_colorbar_get_color (&plot->bar, side * 0.7 * plot->bar.high), 0.4));
      cairo_fill (plot->cr);
    }
  qd_plot_level (plot->cr, &plot->view, 0, plot->theme->dim_text);
  qd_plot_series (plot->cr, &plot->view, points, next - points, QD_PLOT_LINE, plot->theme->text);
}

void
qd_flow_section_draw_plot (const QdFlowSection *section,
                           QdFlowUnits units,
                           gboolean is_bare,
                           cairo_t *cr,
                           const QdRect *area,
                           const QdTheme *theme)
{
  const double factor = qd_flow_units[units].factor;
  const gboolean has_depth = section->n_layers > 1;
  g_autofree char *summary = qd_flow_section_describe (section),
                  *title = g_strdup_printf (_ ("Section %s"), section->name.text),
                  *label =
                      g_strdup_printf (_ ("To the right (%s)"), _ (qd_flow_units[units].symbol)),
                  *distance = g_strdup_printf (_ ("Distance from %s (km)"), section->name.text);
  QdView view = { qd_viewport_get_room (area), { .x_max = section->length_m / 1000 } };
  QdExtent *extent = &view.extent;
  QdColorbar bar = { QD_COLORMAP_DIVERGING, .label = label };

  for (gsize i = 0; i < (gsize) section->n_layers * section->stretches->len; i++)
    {
      extent->y_min = fmin (extent->y_min, factor * section->crossings[i].speed);
      extent->y_max = fmax (extent->y_max, factor * section->crossings[i].speed);
    }
  bar.high = fmax (fmax (-extent->y_min, extent->y_max), 1e-6);
  bar.low = -bar.high;
  qd_plot_pad_range (&extent->y_min, &extent->y_max);
  if (has_depth)
    {
      extent->y_max = -section->top_m;
      extent->y_min = extent->y_max - 1.03 * fmax (section->deepest_m - section->top_m, 1);
    }

  view.frame.height -= section->note != NULL ? 26 : 10;
  if (is_bare)
    view.frame = (QdRect){ view.frame.x, area->y + 12, view.frame.width, area->height - 52 };
  cairo_save (cr);
  qd_paint_clip (cr, &view.frame);
  hatch (cr, &view.frame, theme);
  cairo_set_antialias (cr, CAIRO_ANTIALIAS_NONE); /* a scaled figure would have seams */
  draw_layers (&(Plot){ cr, section, theme, factor, view, bar });
  cairo_set_antialias (cr, CAIRO_ANTIALIAS_DEFAULT);
  if (!has_depth)
    draw_curve (&(Plot){ cr, section, theme, factor, view, bar });
  cairo_restore (cr);

  if (has_depth)
    qd_draw_colorbar (cr, &view, theme, &bar);
  qd_draw_axes (cr, &view, theme, QD_AXES_LABELS);
  if (!is_bare)
    qd_draw_title (cr, &view, theme, title, summary);
  qd_paint_set_color (cr, theme->dim_text);
  qd_paint_text (cr, distance, QD_TEXT_SMALL, view.frame.x + view.frame.width / 2,
                 view.frame.y + view.frame.height + 23, 0.5, 0);
  if (!is_bare && section->note != NULL)
    qd_paint_text_within (cr, _ (section->note), QD_TEXT_SMALL, view.frame.x,
                          view.frame.y + view.frame.height + 41, 0, 0, view.frame.width);
  qd_paint_text_upright (cr, has_depth ? _ ("Depth (m)") : label, QD_TEXT_SMALL, area->x + 12,
                         view.frame.y + view.frame.height / 2, area->height);
}
