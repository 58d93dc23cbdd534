#include "qd-flow-figure.h"

#include "qd-axes.h"

#define GRATICULE ((QdColor){ 0.62, 0.66, 0.72, 0.22 })
#define GRATICULE_SPACING 110
#define GRATICULE_POINTS 96

#define MARK ((QdColor) QD_RGB (0xFFFFFF))
#define MARK_EDGE ((QdColor){ 0.02, 0.03, 0.08, 0.75 })
#define MARK_RADIUS 4.5
#define ARROW_LENGTH 9

/* How far the air glows beyond the globe, in radii. */
#define HALO 0.018

static void
clear_mark (gpointer data)
{
  QdFlowMark *mark = data;

  g_array_unref (mark->downstream);
  g_array_unref (mark->upstream);
}

GArray *
qd_flow_marks_new (const QdFlowField *field, const QdFlowParams *params)
{
  g_autoptr (GArray) probes =
      isnan (params->streamline_km) ? NULL : qd_flow_take_probes (field, params, NULL);
  GArray *marks = g_array_new (FALSE, FALSE, sizeof (QdFlowMark));

  g_array_set_clear_func (marks, clear_mark);
  for (guint i = 0; probes != NULL && i < probes->len; i++)
    {
      const QdFlowLonLat place = g_array_index (probes, QdFlowProbe, i).place;
      const QdFlowMark mark = { place, qd_flow_trace (field, place, params->streamline_km),
                                qd_flow_trace (field, place, -params->streamline_km) };

      g_array_append_val (marks, mark);
    }
  return marks;
}

/* Fills what lies in @rect but outside the path. */
static void
fill_outside (cairo_t *cr, const QdRect *rect, QdColor color)
{
  cairo_rectangle (cr, rect->x, rect->y, rect->width, rect->height);
  cairo_set_fill_rule (cr, CAIRO_FILL_RULE_EVEN_ODD);
  qd_paint_set_color (cr, color);
  cairo_fill (cr);
}

/* Tells what lies off the grid from land. */
static void
cover_off_grid (cairo_t *cr, const QdFlowStage *stage, const QdFlowGrid *grid, const QdTheme *theme)
{
  const QdColor unknown =
      theme->is_dark ? (QdColor) QD_RGB (0x26282D) : (QdColor) QD_RGB (0xF0F2F5);
  const QdRect around = qd_rect_inset (stage->view.frame, -2, -2, -2, -2);

  qd_flow_stage_trace_grid (stage, cr, grid);
  fill_outside (cr, &around,
                qd_flow_stage_is_globe (stage) || grid->mesh != NULL ? unknown : theme->background);
}

static void
trace_between (cairo_t *cr, const QdFlowStage *stage, QdFlowLonLat from, QdFlowLonLat to)
{
  g_autoptr (GArray) line = g_array_new (FALSE, FALSE, sizeof (QdFlowLonLat));

  for (int i = 0; i <= GRATICULE_POINTS; i++)
    {
      const double along = (double) i / GRATICULE_POINTS;
      const QdFlowLonLat place = { from.longitude + along * (to.longitude - from.longitude),
                                   from.latitude + along * (to.latitude - from.latitude) };

      g_array_append_val (line, place);
    }
  qd_flow_stage_trace_line (stage, cr, line);
}

/* Over the degrees that the frame can reach. Meridians stop short of the poles, where they would
 * crowd. */
static void
draw_globe_graticule (cairo_t *cr, const QdFlowStage *stage)
{
  const QdFlowLonLat centre = stage->globe.centre;
  const double diagonal = hypot (stage->view.frame.width, stage->view.frame.height);
  const double sine = MIN (diagonal / qd_flow_stage_get_disc (stage).width, 1),
               reach = asin (sine) / QD_RADIANS_PER_DEGREE;
  const double across =
      fabs (centre.latitude) + reach >= 90
          ? 180
          : asin (sine / cos (centre.latitude * QD_RADIANS_PER_DEGREE)) / QD_RADIANS_PER_DEGREE;
  const double length = MIN (diagonal, qd_flow_stage_get_disc (stage).width);
  const QdExtent shown = { centre.longitude - across, MAX (centre.latitude - reach, -90),
                           centre.longitude + across, MIN (centre.latitude + reach, 90) };
  const QdTicks parallels =
      qd_ticks_choose (QD_AXIS_LATITUDE, shown.y_min, shown.y_max,
                       length * qd_extent_height (&shown) / (2 * reach), GRATICULE_SPACING);
  const QdTicks meridians = qd_ticks_choose (QD_AXIS_LONGITUDE, shown.x_min, shown.x_max - 1e-9,
                                             MAX (length, 7 * across), GRATICULE_SPACING);
  const double end = 90 - MIN (parallels.step, 10);

  for (int i = 0; i < parallels.count; i++)
    trace_between (cr, stage, (QdFlowLonLat){ shown.x_min, qd_ticks_get (&parallels, i) },
                   (QdFlowLonLat){ shown.x_max, qd_ticks_get (&parallels, i) });
  for (int i = 0; i < meridians.count; i++)
    trace_between (cr, stage,
                   (QdFlowLonLat){ qd_ticks_get (&meridians, i), MAX (shown.y_min, -end) },
                   (QdFlowLonLat){ qd_ticks_get (&meridians, i), MIN (shown.y_max, end) });

  qd_paint_set_color (cr, qd_color_fade (GRATICULE, 1.4));
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);
}

/* Only the outermost ring is shaded, so that the colours elsewhere stay those of the legend. */
static void
draw_limb (cairo_t *cr, const QdFlowStage *stage, const QdTheme *theme)
{
  const QdRect disc = qd_flow_stage_get_disc (stage),
               around = qd_rect_inset (stage->view.frame, -2, -2, -2, -2);
  const double x = disc.x + disc.width / 2, y = disc.y + disc.height / 2, radius = disc.width / 2,
               inner = 0.86 * radius, outer = (1 + HALO) * radius;
  const double edge = (radius - 1 - inner) / (outer - inner);
  cairo_pattern_t *shade;

  if (inner > hypot (around.width, around.height) / 2)
    return;

  qd_flow_stage_trace_disc (stage, cr, -1);
  fill_outside (cr, &around, theme->background);

  shade = cairo_pattern_create_radial (x, y, inner, x, y, outer);
  for (int i = 0; i <= 6; i++)
    cairo_pattern_add_color_stop_rgba (shade, edge * i / 6, 0.01, 0.03, 0.1,
                                       0.34 * pow (i / 6.0, 2.5));
  cairo_pattern_add_color_stop_rgba (shade, edge + 1 / (outer - inner), 0.35, 0.6, 0.95, 0.3);
  cairo_pattern_add_color_stop_rgba (shade, 1, 0.35, 0.6, 0.95, 0);
  cairo_set_source (cr, shade);
  qd_flow_stage_trace_disc (stage, cr, outer - radius);
  qd_flow_stage_trace_disc (stage, cr, inner - radius);
  cairo_fill (cr);
  cairo_pattern_destroy (shade);
}

/* Light on a dark edge, to show on every colour. */
static void
stroke_mark (cairo_t *cr, double width, double alpha)
{
  qd_paint_set_color (cr, qd_color_fade (MARK_EDGE, alpha));
  cairo_set_line_width (cr, width + 2.5);
  cairo_stroke_preserve (cr);
  qd_paint_set_color (cr, qd_color_fade (MARK, alpha));
  cairo_set_line_width (cr, width);
  cairo_stroke (cr);
}

static void
trace_arrowhead (cairo_t *cr, const QdFlowStage *stage, const GArray *line)
{
  double x, y, from_x, from_y, angle;

  if (line->len < 2
      || !qd_flow_stage_find_pixel (stage, g_array_index (line, QdFlowLonLat, line->len - 1), &x,
                                    &y)
      || !qd_flow_stage_find_pixel (stage, g_array_index (line, QdFlowLonLat, line->len - 2),
                                    &from_x, &from_y))
    return;

  angle = atan2 (from_y - y, from_x - x);
  cairo_move_to (cr, x + ARROW_LENGTH * cos (angle - 0.5), y + ARROW_LENGTH * sin (angle - 0.5));
  cairo_line_to (cr, x, y);
  cairo_line_to (cr, x + ARROW_LENGTH * cos (angle + 0.5), y + ARROW_LENGTH * sin (angle + 0.5));
}

static void
draw_mark (cairo_t *cr, const QdFlowStage *stage, const QdFlowMark *mark)
{
  double x, y;

  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  qd_flow_stage_trace_line (stage, cr, mark->upstream);
  stroke_mark (cr, 1.2, 0.6);
  qd_flow_stage_trace_line (stage, cr, mark->downstream);
  trace_arrowhead (cr, stage, mark->downstream);
  stroke_mark (cr, 2, 1);

  if (qd_flow_stage_find_pixel (stage, mark->place, &x, &y))
    {
      cairo_arc (cr, x, y, MARK_RADIUS, 0, 2 * G_PI);
      qd_paint_set_color (cr, (QdColor) QD_RGB (0xE8542C));
      cairo_fill_preserve (cr);
      stroke_mark (cr, 1.5, 1);
    }
}

char *
qd_flow_describe_colouring (const QdFlowSlice *slice, QdFlowUnits units)
{
  const QdFlowTint *tint = qd_flow_series_find_tint (slice->series, slice->colouring);

  if (slice->colouring == NULL)
    return g_strdup_printf (_ ("Speed (%s)"), qd_flow_units_get_symbol (units));
  if (tint == NULL)
    return g_strdup (_ ("Relative vorticity (10⁻⁵/s, anticlockwise)"));
  return tint->units != NULL ? g_strdup_printf ("%s (%s)", tint->title, tint->units)
                             : g_strdup (tint->title);
}

static gboolean
has_time (const QdFlowSeries *series)
{
  return series->n_steps > 1 || qd_flow_date_is_known (&series->steps[0].time.date);
}

char *
qd_flow_describe_title (const QdFlowSlice *slice)
{
  return has_time (slice->series)
             ? qd_flow_series_describe_moment (slice->series, slice->time, slice->blend)
             : g_strdup (_ (slice->series->contents->subject));
}

static void
add_part (GString *text, const char *part)
{
  if (part != NULL)
    g_string_append_printf (text, "%s%s", text->len > 0 ? " · " : "", part);
}

char *
qd_flow_describe_subtitle (const QdFlowSlice *slice)
{
  const QdFlowSeries *series = slice->series;
  const QdFlowContents *contents = series->contents;
  g_autofree char *level = contents->n_levels > 1 || contents->is_sigma
                               ? qd_flow_series_describe_level (series, slice->level)
                               : qd_flow_contents_describe_depth (contents, 0);
  GString *text = g_string_new (has_time (series) ? _ (contents->subject) : NULL);

  add_part (text, level);
  add_part (text, contents->member);
  if (contents->is_climatology || contents->is_mean)
    add_part (text, contents->is_climatology ? _ ("climatology") : _ ("time mean"));
  if (slice->blend > 0)
    add_part (text, _ ("blended"));
  return g_string_free (text, FALSE);
}

void
qd_flow_get_extremes (const QdFlowSlice *slice, double *low, double *high)
{
  *low = slice->colouring != NULL ? slice->field->min_tint : NAN;
  *high = slice->colouring != NULL ? slice->field->max_tint : slice->field->max_speed;
}

static void
draw_key (cairo_t *cr, const QdFlowFigure *figure)
{
  const QdFlowSlice *slice = figure->result->slice;
  const QdRect *frame = &figure->stage.view.frame;
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *grey = slice->field->untinted_cells > 0
                              ? g_strdup_printf (_ ("Grey: no value of %s"), slice->colouring)
                              : NULL;

  if (slice->field->gap_cells > 0)
    add_part (text, slice->field->flagged_cells > 0 ? _ ("Hatched: no data, or flagged as bad")
                                                    : _ ("Hatched: no data"));
  add_part (text, grey);
  if (text->len > 0)
    qd_paint_badge (cr, text->str, frame->x + frame->width - 8, frame->y + 8, 1, 0);
}

static void
draw_legend (cairo_t *cr, const QdFlowFigure *figure, const QdTheme *theme)
{
  const QdFlowSlice *slice = figure->result->slice;
  const QdFlowScale *scale = &figure->result->view.scale;
  const QdView *view = &figure->stage.view;
  const double factor = slice->colouring == NULL ? qd_flow_units_get_factor (figure->units) : 1;
  g_autofree char *title = qd_flow_describe_title (slice),
                  *subtitle = qd_flow_describe_subtitle (slice);
  g_autofree char *label = qd_flow_describe_colouring (slice, figure->units);
  double low, high;

  qd_flow_get_extremes (slice, &low, &high);
  if (!qd_flow_stage_is_globe (&figure->stage))
    qd_draw_axes (cr, view, theme, QD_AXES_LABELS);
  else if (figure->stage.globe.zoom > 1)
    qd_paint_outline (cr, &view->frame, theme->frame);
  qd_draw_title (cr, view, theme, title, subtitle);
  qd_draw_colorbar (cr, view, theme,
                    &(QdColorbar){ scale->colormap, scale->low * factor, scale->high * factor,
                                   .clips_low = isless (low, scale->low),
                                   .clips_high = isgreater (high, scale->high),
                                   .has_extremes = TRUE, .lowest = low * factor,
                                   .highest = high * factor, .label = label });
}

void
qd_flow_draw_figure (cairo_t *cr,
                     const QdRect *area,
                     const QdTheme *theme,
                     const QdFlowFigure *figure)
{
  const QdFlowStage *stage = &figure->stage;
  const QdRect *frame = &stage->view.frame;

  cairo_save (cr);
  cairo_rectangle (cr, frame->x, frame->y, frame->width, frame->height);
  fill_outside (cr, area, theme->background);

  qd_paint_clip (cr, frame);
  cover_off_grid (cr, stage, figure->result->slice->series->grid, theme);
  if (qd_flow_stage_is_globe (stage))
    {
      draw_globe_graticule (cr, stage);
      draw_limb (cr, stage, theme);
    }
  else
    qd_draw_grid (cr, &stage->view, GRATICULE);
  for (guint i = 0; i < figure->marks->len; i++)
    draw_mark (cr, stage, &g_array_index (figure->marks, QdFlowMark, i));
  draw_key (cr, figure);
  cairo_restore (cr);

  draw_legend (cr, figure, theme);
}
