#include "qd-flow-figure.h"

#include "qd-axes.h"
#include "qd-flow-key.h"
#include "qd-flow-section-plot.h"
#include "qd-graticule.h"
#include "qd-map-layer.h"
#include "qd-paint-bands.h"

#define GRATICULE ((QdColor){ 0.62, 0.66, 0.72, 0.22 })

/* The axes of a flat map that is wider than this are in kilometres. */
#define MOST_METRES 20000

#define LINE ((QdColor) QD_RGB (0xFFFFFF))
#define LINE_EDGE ((QdColor){ 0.02, 0.03, 0.08, 0.75 })
#define PROBE_RADIUS 4.5
#define ARROW_LENGTH 9

/* How far the air glows beyond the globe, in radii. */
#define HALO 0.018

/* Fills what lies in @rect but outside the path. */
static void
fill_outside (cairo_t *cr, const QdRect *rect, QdColor color)
{
  cairo_rectangle (cr, rect->x, rect->y, rect->width, rect->height);
  cairo_set_fill_rule (cr, CAIRO_FILL_RULE_EVEN_ODD);
  qd_paint_set_color (cr, color);
  qd_paint_fill_large_path (cr);
}

/* A flat map's own coordinates in place of its degrees, and their @unit; NULL on the Earth. */
static QdViewport
get_axes (const QdFlowFigure *figure, const char **unit)
{
  const QdGround *ground = &figure->picture->slice->series->grid->ground;
  const QdExtent m = qd_flow_get_coordinates (ground, figure->viewport.view.extent);
  const double size = qd_extent_width (&m) > MOST_METRES ? 1000 : 1;

  *unit = !ground->is_flat ? NULL : size > 1 ? "km" : "m";
  if (!ground->is_flat)
    return figure->viewport;
  return (QdViewport){ { figure->viewport.view.frame,
                         { m.x_min / size, m.y_min / size, m.x_max / size, m.y_max / size } } };
}

/* Only the outermost ring is shaded, so that the colours elsewhere stay those of the legend. */
static void
draw_limb (cairo_t *cr, const QdViewport *viewport, const QdTheme *theme)
{
  const QdRect disc = qd_viewport_get_disc (viewport),
               around = qd_rect_inset (viewport->view.frame, -2, -2, -2, -2);
  const double x = disc.x + disc.width / 2, y = disc.y + disc.height / 2, radius = disc.width / 2,
               inner = 0.86 * radius, outer = (1 + HALO) * radius;
  const double edge = (radius - 1 - inner) / (outer - inner);
  cairo_pattern_t *shade;

  if (inner > hypot (around.width, around.height) / 2)
    return;

  qd_viewport_trace_disc (viewport, cr, -1);
  fill_outside (cr, &around, theme->background);

  shade = cairo_pattern_create_radial (x, y, inner, x, y, outer);
  for (int i = 0; i <= 6; i++)
    cairo_pattern_add_color_stop_rgba (shade, edge * i / 6, 0.01, 0.03, 0.1,
                                       0.34 * pow (i / 6.0, 2.5));
  cairo_pattern_add_color_stop_rgba (shade, edge + 1 / (outer - inner), 0.35, 0.6, 0.95, 0.3);
  cairo_pattern_add_color_stop_rgba (shade, 1, 0.35, 0.6, 0.95, 0);
  cairo_set_source (cr, shade);
  qd_viewport_trace_disc (viewport, cr, outer - radius);
  qd_viewport_trace_disc (viewport, cr, inner - radius);
  qd_paint_fill_large_path (cr);
  cairo_pattern_destroy (shade);
}

/* Light on a dark edge, to show on every colour. */
static void
stroke_outlined (cairo_t *cr, double width, double alpha)
{
  qd_paint_set_color (cr, qd_color_fade (LINE_EDGE, alpha));
  cairo_set_line_width (cr, width + 2.5);
  cairo_stroke_preserve (cr);
  qd_paint_set_color (cr, qd_color_fade (LINE, alpha));
  cairo_set_line_width (cr, width);
  cairo_stroke (cr);
}

/* At the end of a @line of two places or more. */
static void
trace_arrowhead (cairo_t *cr, const QdViewport *viewport, const GArray *line)
{
  const QdLonLat *end = &g_array_index (line, QdLonLat, line->len - 1);
  const QdVector3 tip = qd_viewport_project (viewport, end[0]),
                  from = qd_viewport_project (viewport, end[-1]);
  const double angle = atan2 (from.y - tip.y, from.x - tip.x);

  if (tip.z >= 0 && from.z >= 0)
    {
      cairo_move_to (cr, tip.x + ARROW_LENGTH * cos (angle - 0.5),
                     tip.y + ARROW_LENGTH * sin (angle - 0.5));
      cairo_line_to (cr, tip.x, tip.y);
      cairo_line_to (cr, tip.x + ARROW_LENGTH * cos (angle + 0.5),
                     tip.y + ARROW_LENGTH * sin (angle + 0.5));
    }
}

static void
draw_streamline (cairo_t *cr, const QdFlowFigure *figure, QdLonLat place)
{
  const QdViewport *viewport = &figure->viewport;
  const QdFlowField *field = figure->picture->slice->field;
  const double km = figure->params->streamline_km;
  g_autoptr (GArray) downstream = qd_flow_trace_streamline (field, place, km),
                     upstream = qd_flow_trace_streamline (field, place, -km);
  const QdVector3 dot = qd_viewport_project (viewport, place);

  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  qd_viewport_trace_line (viewport, cr, upstream);
  stroke_outlined (cr, 1.2, 0.6);
  qd_viewport_trace_line (viewport, cr, downstream);
  if (downstream->len >= 2)
    trace_arrowhead (cr, viewport, downstream);
  stroke_outlined (cr, 2, 1);

  if (dot.z >= 0)
    {
      cairo_arc (cr, dot.x, dot.y, PROBE_RADIUS, 0, 2 * G_PI);
      qd_paint_set_color (cr, (QdColor) QD_RGB (0xE8542C));
      cairo_fill_preserve (cr);
      stroke_outlined (cr, 1.5, 1);
    }
}

/* The quantity that the colours show, with its unit. */
static char *
describe_colouring (const QdFlowPicture *picture, QdFlowUnits units)
{
  const QdFlowSlice *slice = picture->slice;
  const QdFlowScalar *scalar = qd_flow_slice_get_scalar (slice);

  if (slice->which.colouring == NULL)
    return g_strdup_printf (_ ("Speed (%s)"), _ (qd_flow_units[units].symbol));
  if (picture->view.ftle_days != 0)
    return qd_flow_describe_ftle (slice, picture->view.ftle_days);
  if (scalar == NULL)
    return g_strdup (_ ("Relative vorticity (10⁻⁵/s, anticlockwise)"));
  return scalar->units != NULL ? g_strdup_printf ("%s (%s)", _ (scalar->title), scalar->units)
                               : g_strdup (_ (scalar->title));
}

static gboolean
has_time (const QdFlowSeries *series)
{
  return series->n_steps > 1 || qd_flow_date_is_known (&series->steps[0].time.date);
}

char *
qd_flow_describe_title (const QdFlowSlice *slice, const QdFlowFigureParams *params)
{
  if (params->title != NULL)
    return g_strdup (params->title);
  return has_time (slice->series) ? qd_flow_slice_describe_time (slice)
                                  : g_strdup (_ (slice->series->metadata->subject));
}

static void
add_part (GString *text, const char *part)
{
  if (part != NULL)
    g_string_append_printf (text, "%s%s", text->len > 0 ? " · " : "", part);
}

char *
qd_flow_describe_subtitle (const QdFlowSlice *slice, const QdFlowFigureParams *params)
{
  const QdFlowSeries *series = slice->series;
  const QdFlowMetadata *metadata = series->metadata;
  g_autofree char *level = metadata->n_levels > 1 || metadata->is_sigma
                               ? qd_flow_metadata_describe_level (metadata, slice->which.level)
                               : qd_flow_metadata_describe_depth (metadata, 0);
  g_autofree char *date =
      params->title != NULL && has_time (series) ? qd_flow_slice_describe_time (slice) : NULL;
  GString *text = g_string_new (date);

  if (params->title != NULL || has_time (series))
    add_part (text, _ (metadata->subject));
  add_part (text, level);
  add_part (text, metadata->member);
  if (slice->which.n_averaged > 0)
    g_string_append_printf (
        g_string_append (text, text->len > 0 ? " · " : ""),
        qd_ngettext ("mean of %d step", "mean of %d steps", slice->which.n_averaged),
        slice->which.n_averaged);
  else if (metadata->is_climatology || metadata->is_mean)
    add_part (text, metadata->is_climatology ? _ ("climatology") : _ ("time mean"));
  if (slice->blend > 0)
    add_part (text, _ ("blended"));
  return g_string_free (text, FALSE);
}

/* @frame, or else a space of @least size round it, as far as @area has room for that. */
static QdRect
widen (const QdRect *frame, QdSize least, const QdRect *area)
{
  const QdRect room = qd_viewport_get_room (area);

  return qd_rect_centre (frame, MAX (frame->width, MIN (least.width, room.width)),
                         MAX (frame->height, MIN (least.height, room.height)));
}

/* The subtitle may hold the date and the depth, so it gets a line of its own rather than be cut. */
static void
draw_titles (cairo_t *cr, const QdFlowFigure *figure, const QdView *around, const QdTheme *theme)
{
  const QdRect *frame = &around->frame;
  g_autofree char *title = qd_flow_describe_title (figure->picture->slice, figure->params),
                  *subtitle = qd_flow_describe_subtitle (figure->picture->slice, figure->params);

  if (qd_paint_measure_text (cr, title, QD_TEXT_TITLE)
          + qd_paint_measure_text (cr, subtitle, QD_TEXT_BODY)
      < frame->width - 26)
    {
      qd_draw_title (cr, around, theme, title, subtitle);
      return;
    }

  qd_paint_set_color (cr, theme->text);
  qd_paint_text_within (cr, title, QD_TEXT_TITLE, frame->x, frame->y - 20, 0, 1,
                        frame->width + 100);
  qd_paint_set_color (cr, theme->dim_text);
  qd_paint_text_within (cr, subtitle, QD_TEXT_BODY, frame->x, frame->y - 3, 0, 1,
                        frame->width + 10);
}

/* The key and the scale bar share a row that is wider than a narrow map. If it is still too short,
 * the key goes under it. */
static void
draw_key_and_bar (cairo_t *cr, const QdFlowFigure *figure, const QdRect *area, const QdTheme *theme)
{
  const char *unit;
  const QdViewport axes = get_axes (figure, &unit);
  const QdRect *frame = &axes.view.frame;
  QdRect row = widen (frame, (QdSize){ QD_FLOW_KEY_ROW.width, 0 }, area);
  const double overhang = frame->x - row.x;
  const gboolean has_own_row =
      row.width < QD_FLOW_KEY_ROW.width && area->height - row.y - row.height > 60;

  cairo_save (cr);
  cairo_translate (cr, overhang, 0);
  if (!figure->params->no_scale_bar)
    row.width = qd_map_draw_scale_bar (cr, &axes, theme, unit) + overhang - row.x;
  cairo_restore (cr);
  if (has_own_row)
    row = (QdRect){ row.x, row.y, area->width - row.x, row.height + QD_FLOW_KEY_ROW.height };
  qd_flow_draw_key (cr, figure->picture, &row, frame, theme);
}

static void
draw_legend (cairo_t *cr, const QdFlowFigure *figure, const QdRect *area, const QdTheme *theme)
{
  const char *unit;
  const QdViewport axes = get_axes (figure, &unit);
  const QdRect *frame = &axes.view.frame;
  const QdView around = { widen (frame, QD_FLOW_LEAST_ROOM, area) };
  const QdFlowSlice *slice = figure->picture->slice;
  const QdFlowScale *scale = &figure->picture->view.scale;
  const QdFlowUnits units = figure->params->units;
  const double factor = slice->which.colouring == NULL ? qd_flow_units[units].factor : 1;
  g_autofree char *label = describe_colouring (figure->picture, units);

  qd_graticule_draw_labels (cr, &axes, theme);
  qd_paint_set_color (cr, theme->dim_text);
  if (unit != NULL)
    qd_paint_text (cr, *unit == 'k' ? "x, y (km)" : "x, y (m)", QD_TEXT_SMALL,
                   frame->x + frame->width + 30, frame->y + frame->height + 7, 0, 0);

  draw_key_and_bar (cr, figure, area, theme);
  draw_titles (cr, figure, &around, theme);
  qd_draw_colorbar (cr, &around, theme,
                    &(QdColorbar){ scale->colormap, scale->low * factor, scale->high * factor,
                                   .clips_low = isless (figure->picture->lowest, scale->low),
                                   .clips_high = isgreater (figure->picture->highest, scale->high),
                                   .has_extremes = TRUE, .lowest = figure->picture->lowest * factor,
                                   .highest = figure->picture->highest * factor, .label = label });
}

static void
draw_sections (cairo_t *cr, const QdFlowFigure *figure)
{
  GStrv texts = figure->params->sections;
  QdLonLat ends[2];

  for (guint i = 0; texts != NULL && texts[i] != NULL; i++)
    if (qd_flow_section_parse (texts[i], &figure->picture->slice->series->grid->ground, ends, NULL))
      qd_flow_section_draw_line (cr, &figure->viewport, ends[0], ends[1],
                                 qd_flow_section_name (i).text);
}

void
qd_flow_figure_draw (const QdFlowFigure *figure,
                     cairo_t *cr,
                     const QdRect *area,
                     const QdTheme *theme)
{
  const QdFlowFigureParams *params = figure->params;
  const QdViewport *viewport = &figure->viewport;
  g_autoptr (GArray) probes =
      qd_flow_parse_places (isnan (params->streamline_km) ? NULL : params->probes,
                            &figure->picture->slice->series->grid->ground, NULL);
  const QdRect *frame = &viewport->view.frame;
  const char *unit;
  const QdViewport axes = get_axes (figure, &unit);

  cairo_save (cr);
  cairo_rectangle (cr, frame->x, frame->y, frame->width, frame->height);
  fill_outside (cr, area, theme->background);

  qd_paint_clip (cr, frame);
  qd_graticule_draw (cr, &axes, GRATICULE);
  if (qd_viewport_is_globe (viewport))
    draw_limb (cr, viewport, theme);
  draw_sections (cr, figure);
  for (guint i = 0; probes != NULL && i < probes->len; i++)
    draw_streamline (cr, figure, g_array_index (probes, QdLonLat, i));
  cairo_restore (cr);

  draw_legend (cr, figure, area, theme);
  if (params->overlay.draw != NULL)
    params->overlay.draw (cr, viewport, params->overlay.frame, params->overlay.data);
}
