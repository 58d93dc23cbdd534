#include "qd-site-findings.h"

#include "qd-kriging-histograms.h"
#include "qd-label-digits.h"
#include "qd-site-mean.h"

#define SIZES_PLOT ((QdSize){ 500, 260 })
#define PLOT_SCALE 2

/* The error of a mean takes seconds for more samples, which only a boundary is worth. */
#define MAX_UNBOUNDED_SAMPLES 1000

#define LEAST_SHARE 0.001
#define USUAL_CUT_OFFS 8
#define MAX_CUT_OFFS (QD_MAX_LISTED_TICKS - 1)

/* By the probability of exceeding the limit, from the highest. */
static const struct
{
  double least;
  const char *name;
} classes[] = {
  { 0.9, N_ ("Very likely above (at least 90%)") },
  { 0.5, N_ ("Probably above (50 to 90%)") },
  { 0.1, N_ ("Probably below (10 to 50%)") },
  { -INFINITY, N_ ("Very likely below (under 10%)") },
};

/* The sizes are areas, volumes or numbers of points. */
typedef struct
{
  const QdKrigingSurface *surface;
  const QdKrigingFigureParams *params;
  QdKrigingUnits units; /* those of the table */
  QdSizeUnit size_unit;
  const char *name, *unit;
  double limit;      /* NaN for none */
  QdSiteMean mean;   /* its variance is NaN unless it is known */
  double near_share; /* of the cells, if those far from the samples are left out; else 1 */

  double size, sum, lowest, highest;
  double expected_above, class_sizes[G_N_ELEMENTS (classes)];
  QdTicks cut_offs;
  double sizes_above[QD_MAX_LISTED_TICKS], sums_above[QD_MAX_LISTED_TICKS];
} Findings;

static void
add_cell (Findings *self, gsize cell, double size)
{
  const double value =
      qd_kriging_surface_get (self->surface, &self->units, QD_QUANTITY_PREDICTION, cell);
  double probability;
  guint class = 0;

  self->size += size;
  self->sum += size * value;
  self->lowest = MIN (self->lowest, value);
  self->highest = MAX (self->highest, value);
  for (int i = 0; i < self->cut_offs.count && value > self->cut_offs.listed[i]; i++)
    {
      self->sizes_above[i] += size;
      self->sums_above[i] += size * value;
    }
  if (isnan (self->limit))
    return;

  probability = qd_kriging_surface_get (self->surface, &self->units, QD_QUANTITY_EXCEEDANCE, cell);
  while (probability < classes[class].least)
    class ++;
  self->class_sizes[class] += size;
  self->expected_above += size * probability;
}

static gboolean
add_cells (Findings *self, QdJob *job, GError **error)
{
  const QdKrigingGrid *grid = &self->surface->grid;

  for (gsize row = 0; row < qd_kriging_grid_count_cells (grid) / grid->size.width; row++)
    {
      const double size = qd_kriging_targets_measure_cell (self->surface->targets, row);

      for (gsize cell = row * grid->size.width; cell < (row + 1) * grid->size.width; cell++)
        if (!isnan (self->surface->prediction[cell]))
          add_cell (self, cell, size);
      if (qd_job_check_cancelled (job, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
lists_cut_offs (const Findings *self)
{
  const QdKrigingUnits shown =
      qd_kriging_surface_get_units (self->surface, &self->params->units, TRUE);

  return self->params->contours.n > 0 && self->params->show == QD_KRIGING_SHOW_PREDICTION
         && qd_kriging_units_are_measured (&shown, QD_QUANTITY_PREDICTION);
}

/* The limit, and the listed contours or else round values within those of the samples. */
static QdTicks
choose_cut_offs (const Findings *self)
{
  QdScaleSpan span = { 0 };
  QdTicks levels;
  double values[QD_MAX_LISTED_TICKS];
  int n = 0;

  qd_scale_span_add (&span, self->surface->samples);
  levels = lists_cut_offs (self)
               ? qd_ticks_list (self->params->contours.values, self->params->contours.n)
               : qd_ticks_choose (QD_AXIS_NUMBER, span.low, span.high, USUAL_CUT_OFFS, 1);
  for (int i = 0; i < MIN (levels.count, MAX_CUT_OFFS); i++)
    if (!(fabs (qd_ticks_get (&levels, i) - self->limit) < 1e-9 * fabs (self->limit)))
      values[n++] = qd_ticks_get (&levels, i);
  if (!isnan (self->limit))
    values[n++] = self->limit;
  return qd_ticks_list (values, n);
}

/* A unit may be "0.1 mm". One that is too long is left out rather than cut. */
static QdLabel
join_unit (QdLabel number, const char *unit)
{
  QdLabel label;

  if (unit == NULL || *unit == '\0'
      || g_snprintf (label.text, sizeof label.text, "%s\u00a0%s%s", number.text,
                     g_ascii_isdigit (*unit) ? "×\u00a0" : "", unit)
             >= (int) sizeof label.text)
    return number;
  return label;
}

static QdLabel
label_value (const Findings *self, double value, int digits)
{
  return join_unit (qd_label_number (value, digits), self->unit);
}

static QdLabel
label_prediction (const Findings *self, double value, int digits)
{
  return qd_label_number (value, qd_count_digits (value, self->highest - self->lowest, digits));
}

static QdLabel
label_mean (const QdSiteMean *mean)
{
  return qd_label_number (mean->prediction,
                          qd_count_digits (mean->prediction, sqrt (mean->variance), 4));
}

/* To three digits, since no more can be known. */
static QdLabel
label_size (const Findings *self, double size)
{
  const double scaled = size * self->size_unit.factor, step = pow (10, floor (log10 (scaled)) - 2);

  return join_unit (self->surface->targets->points != NULL ? qd_label_count (round (size))
                    : scaled >= 1000 && scaled < 1e15
                        ? qd_label_count (round (scaled / step) * step)
                        : qd_label_number (scaled, 3),
                    self->size_unit.name.text);
}

/* Only none is 0%, and only all is 100%. */
static QdLabel
label_share (double share)
{
  const double shown = share > 0 && share < 1 ? CLAMP (share, LEAST_SHARE, 1 - LEAST_SHARE) : share;
  QdLabel label;

  g_snprintf (label.text, sizeof label.text, "%s%.1f%%",
              share < shown   ? "<"
              : share > shown ? ">"
                              : "",
              100 * shown);
  return label;
}

static void
add_tile (QdHtml *html, const char *name, const char *value)
{
  qd_html_begin (html, "div");
  qd_html_add (html, "dt", name);
  qd_html_add (html, "dd", value);
  qd_html_end (html);
}

static gboolean
has_mean (const Findings *self)
{
  return isfinite (self->mean.variance);
}

static const char *
name_size (const Findings *self)
{
  return self->surface->targets->points != NULL ? _ ("Points")
         : self->surface->grid.depth > 0        ? _ ("Volume")
                                                : _ ("Area");
}

static void
add_tiles (QdHtml *html, const Findings *self)
{
  g_autofree char *mean = g_strdup_printf ("%s ± %s", label_mean (&self->mean).text,
                                           label_value (self, sqrt (self->mean.variance), 2).text);
  g_autofree char *above =
      g_strdup_printf (_ ("Expected above %s"), label_value (self, self->limit, 6).text);
  g_autofree char *size = g_strdup_printf ("%s (%s)", label_size (self, self->expected_above).text,
                                           label_share (self->expected_above / self->size).text);

  qd_html_begin (html, "dl");
  if (has_mean (self))
    add_tile (html, _ ("Mean and its standard error"), mean);
  else if (self->surface->samples->transform.kind != QD_TRANSFORM_INDICATOR)
    add_tile (html, _ ("Mean of the predictions"),
              join_unit (label_prediction (self, self->sum / self->size, 4), self->unit).text);
  if (!isnan (self->limit))
    add_tile (html, above, size);
  add_tile (html, name_size (self), label_size (self, self->size).text);
  qd_html_end (html);
}

static void
add_sentences (QdHtml *html, const Findings *self)
{
  const QdBoundary *boundary = self->surface->targets->site->boundary;
  const QdLabel mean = join_unit (label_mean (&self->mean), self->unit),
                error = label_value (self, sqrt (self->mean.variance), 2);

  qd_html_begin (html, "ul");
  if (has_mean (self) && boundary != NULL)
    qd_html_add_printf (
        html, "li",
        _ ("Inside the boundary “%s”, the mean of %s is %s, with a standard error of %s."),
        boundary->name, self->name, mean.text, error.text);
  else if (has_mean (self))
    qd_html_add_printf (html, "li", _ ("The mean of %s is %s, with a standard error of %s."),
                        self->name, mean.text, error.text);
  if (self->surface->samples->transform.kind != QD_TRANSFORM_INDICATOR)
    qd_html_add_printf (html, "li", _ ("The predictions run from %s to %s."),
                        label_prediction (self, self->lowest, 3).text,
                        join_unit (label_prediction (self, self->highest, 3), self->unit).text);
  if (!isnan (self->limit))
    qd_html_add_printf (
        html, "li",
        _ ("Of %s in all, %s can be expected to exceed %s. For %s it is uncertain, with a probability from 10 to 90%%."),
        label_size (self, self->size).text, label_size (self, self->expected_above).text,
        label_value (self, self->limit, 6).text,
        label_size (self, self->class_sizes[1] + self->class_sizes[2]).text);
  if (self->surface->simulated != NULL && self->surface->simulated->sizes_above != NULL)
    {
      const QdSizeSummary sizes = qd_simulated_summarise_sizes (self->surface->simulated);

      qd_html_add_printf (
          html, "li",
          _ ("Among the realisations, what exceeds it runs from %s (P5) to %s (P95). The median (P50) is %s."),
          label_size (self, sizes.p5).text, label_size (self, sizes.p95).text,
          label_size (self, sizes.p50).text);
    }
  qd_html_end (html);
}

static void
add_caveats (QdHtml *html, const Findings *self)
{
  const QdKrigingTargets *targets = self->surface->targets;

  if (self->near_share < 1)
    qd_html_add_printf (
        html, QD_HTML_ASIDE,
        _ ("There is no boundary, so these numbers are for what the maps show: the %s of the cells that lie near the samples. The files of the grid, and its mean prediction, include the other cells."),
        label_share (self->near_share).text);
  else if (targets->site->boundary == NULL && targets->points == NULL
           && !self->surface->params.hull)
    qd_html_add (
        html, QD_HTML_ASIDE,
        _ ("There is no boundary, so these numbers are for the whole grid, including any parts far from the samples."));
  if (has_mean (self) && self->mean.is_approximate)
    qd_html_add (
        html, QD_HTML_ASIDE,
        _ ("The mean and its error are approximate, since the values were transformed for kriging."));
  if (has_mean (self) && self->surface->simulated == NULL && self->lowest <= self->units.floor)
    qd_html_add (html, QD_HTML_ASIDE,
                 _ ("The mean is that of the predictions before the lowest were raised."));
}

static void
add_classes (QdHtml *html, const Findings *self)
{
  g_autofree char *heading =
      g_strdup_printf (_ ("Against the limit of %s"), label_value (self, self->limit, 6).text);

  qd_html_begin_table (html, "lrr", QD_HTML_CELLS (heading, name_size (self), _ ("Share")));
  for (guint i = 0; i < G_N_ELEMENTS (classes); i++)
    QD_HTML_ADD_ROW (html, _ (classes[i].name), label_size (self, self->class_sizes[i]).text,
                     label_share (self->class_sizes[i] / self->size).text);
  qd_html_end (html);
}

static void
add_cut_offs (QdHtml *html, const Findings *self)
{
  qd_html_begin (html, "div");
  qd_html_begin_table (
      html, "lrrr",
      QD_HTML_CELLS (_ ("Predicted above"), name_size (self), _ ("Share"), _ ("Mean there")));
  for (int i = 0;
       i < self->cut_offs.count
       && (i == 0 || lists_cut_offs (self) || self->sizes_above[i] > LEAST_SHARE * self->size
           || self->cut_offs.listed[i] <= self->limit);
       i++)
    QD_HTML_ADD_ROW (html, label_value (self, self->cut_offs.listed[i], 6).text,
                     label_size (self, self->sizes_above[i]).text,
                     label_share (self->sizes_above[i] / self->size).text,
                     label_prediction (self, self->sums_above[i] / self->sizes_above[i], 3).text);
  qd_html_end (html);
  qd_html_add (
      html, QD_HTML_ASIDE,
      _ ("This table goes by the predictions alone. They vary less than the true values, so they understate how much is very high or very low."));
  if (self->surface->samples->transform.kind != QD_TRANSFORM_NONE
      && self->surface->simulated == NULL && self->units.estimate == QD_KRIGING_MEDIAN)
    qd_html_add (html, QD_HTML_ASIDE,
                 _ ("Each prediction is a median, which for skewed values lies below the mean."));
  qd_html_end (html);
}

static void
draw_sizes (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const Findings *self = data;

  qd_sizes_above_draw (cr, area, theme, self->surface, self->params);
}

static gboolean
add_details (QdHtml *html, Findings *self, QdJob *job, GError **error)
{
  const QdSimulated *simulated = self->surface->simulated;

  qd_html_begin (html, QD_HTML_ROW);
  if (!isnan (self->limit))
    add_classes (html, self);
  if (simulated != NULL && simulated->sizes_above != NULL
      && !qd_html_add_figure (html, _ ("How much exceeds the limit in each realisation"),
                              SIZES_PLOT, PLOT_SCALE, draw_sizes, self, job, error))
    return FALSE;
  if (self->cut_offs.count > 0)
    add_cut_offs (html, self);
  qd_html_end (html);
  return TRUE;
}

/* Empties the cells that a map fades out, in @predictions. Returns the share of the others. */
static double
empty_far_cells (const QdKrigingSurface *surface, double *predictions, int threads)
{
  const QdFade fade = qd_fade_measure (surface, threads);
  double n_near = 0, n = 0;

  for (gsize cell = 0; cell < qd_kriging_grid_count_cells (&surface->grid); cell++)
    {
      predictions[cell] = qd_fade_shows (&fade, surface, cell) ? surface->prediction[cell] : NAN;
      n_near += !isnan (predictions[cell]);
      n += !isnan (surface->prediction[cell]);
    }
  g_free (fade.distances);
  return n_near / n;
}

gboolean
qd_site_findings_add (QdHtml *html,
                      const QdKrigingSurface *surface,
                      const QdKrigingFigureParams *params,
                      QdJob *job,
                      GError **error)
{
  const QdSamples *samples = surface->samples;
  const gboolean is_indicator = samples->transform.kind == QD_TRANSFORM_INDICATOR;
  QdKrigingUnitsParams measured = params->units;
  const gboolean needs_mean =
      surface->targets->points == NULL && !is_indicator
      && (surface->targets->site->boundary != NULL || surface->simulated != NULL
          || samples->n <= MAX_UNBOUNDED_SAMPLES);
  QdKrigingSurface near = *surface;
  g_autofree double *predictions = NULL;
  Findings self = { &near,
                    params,
                    .size_unit = qd_kriging_choose_size_unit (surface, params),
                    qd_samples_name_values (samples),
                    qd_kriging_find_unit (samples, params),
                    qd_kriging_find_limit (samples, params),
                    .mean.variance = NAN,
                    .near_share = 1,
                    .lowest = INFINITY,
                    -INFINITY };

  /* A simulation has summed its cells already, and a block model is what its extent says. */
  if (!params->no_fade && qd_fade_suits (surface) && surface->simulated == NULL
      && surface->grid.depth == 0)
    {
      near.prediction = predictions =
          qd_try_alloc (qd_kriging_grid_count_cells (&surface->grid), sizeof *predictions, error);
      if (predictions == NULL)
        return FALSE;
      self.near_share = empty_far_cells (surface, predictions, qd_job_get_threads (job));
    }

  measured.back_transform = TRUE;
  self.units = qd_kriging_surface_get_units (surface, &measured, TRUE);
  if (!is_indicator
      && (surface->simulated == NULL || surface->grid.depth > 0 || isnan (self.limit)))
    self.cut_offs = choose_cut_offs (&self);
  if (!add_cells (&self, job, error)
      || (needs_mean && !qd_site_mean_compute (&self.mean, &near, &self.units, job, error)))
    return FALSE;

  qd_html_add (html, "h2", _ ("Findings"));
  if (self.size == 0)
    {
      qd_html_add (html, "p", _ ("No place has enough samples near it for a prediction."));
      return TRUE;
    }
  add_tiles (html, &self);
  add_sentences (html, &self);
  add_caveats (html, &self);
  return add_details (html, &self, job, error);
}
