#include "qd-site-report.h"

#include "qd-kriging-histograms.h"
#include "qd-kriging-notes.h"
#include "qd-kriging-plots.h"
#include "qd-kriging-predict.h"
#include "qd-label-digits.h"
#include "qd-point-validation.h"
#include "qd-site-findings.h"
#include "qd-site-maps.h"
#include "qd-sort.h"
#include "qd-variogram-axes.h"
#include "qd-variogram-plots.h"

#define PLOT_SIZE ((QdSize){ 500, 330 })
#define TWO_PLOTS_SIZE ((QdSize){ 500, 600 })
#define SCATTER_SIZE ((QdSize){ 440, 400 })
#define PLOT_SCALE 2
#define MAX_VALIDATED 20000
#define N_REALISATIONS 2

/* Beyond these mean squares of the standardised errors, the variance misleads. */
#define LEAST_HONEST_Z2 0.7
#define MOST_HONEST_Z2 1.4

typedef struct
{
  const QdSiteReport *report;
  QdHistogram histogram;
} Data;

static void
draw_histogram (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer pointer)
{
  const Data *data = pointer;

  qd_samples_draw_histogram (cr, area, theme, data->report->surface->samples, &data->histogram,
                             data->report->params, NAN);
}

static void
add_statistic (QdHtml *html, const char *name, double value, double deviation)
{
  QD_HTML_ADD_ROW (html, name, qd_label_number (value, qd_count_digits (value, deviation, 4)).text);
}

/* It shuffles the @n measurements. The median of an even number is the mean of two. */
static void
add_statistics (QdHtml *html, double *values, guint n, double limit)
{
  g_autofree char *above = g_strdup_printf (_ ("Above %s"), qd_label_number (limit, 6).text);
  g_autofree char *count = NULL;
  double mean = 0, squares = 0, deviation;
  guint n_above = 0;

  for (guint i = 0; i < n; i++)
    {
      mean += values[i] / n;
      n_above += values[i] > limit;
    }
  for (guint i = 0; i < n; i++)
    squares += pow (values[i] - mean, 2);
  deviation = sqrt (squares / (n - 1));
  count = g_strdup_printf ("%s (%.0f%%)", qd_label_count (n_above).text, 100.0 * n_above / n);

  QD_HTML_ADD_ROW (html, _ ("Samples"), qd_label_count (n).text);
  if (!isnan (limit))
    QD_HTML_ADD_ROW (html, above, count);
  add_statistic (html, _ ("Minimum"), qd_quantile (values, n, 0), deviation);
  add_statistic (html, _ ("Median"),
                 (qd_quantile (values, n, 0.5) + qd_quantile (values, n, 0.5 - 0.25 / n)) / 2,
                 deviation);
  add_statistic (html, _ ("Mean"), mean, deviation);
  add_statistic (html, _ ("Maximum"), qd_quantile (values, n, 1), deviation);
  add_statistic (html, _ ("Standard deviation"), deviation, deviation);
}

static gboolean
add_data (QdHtml *html, const QdSiteReport *report, QdJob *job, GError **error)
{
  const QdSamples *samples = report->surface->samples;
  g_autofree double *values = qd_samples_dup_measurements (samples, error);
  g_autofree char *name = qd_kriging_add_unit (qd_samples_name_values (samples),
                                               qd_kriging_find_unit (samples, report->params));
  g_autofree char *spacing =
      qd_kriging_add_unit (_ ("Median distance to the next sample"),
                           qd_kriging_find_length_unit (samples, report->params));

  if (values == NULL)
    return FALSE;

  qd_html_add (html, "h2", _ ("The samples"));
  qd_html_begin (html, QD_HTML_ROW);
  qd_html_begin_table (html, "lr", QD_HTML_CELLS (name, NULL));
  add_statistics (html, values, samples->n, qd_kriging_find_limit (samples, report->params));
  if (samples->holes != NULL)
    QD_HTML_ADD_ROW (html, _ ("Holes"), qd_label_count (samples->n_holes).text);
  QD_HTML_ADD_ROW (html, spacing, qd_label_number (samples->median_spacing, 3).text);
  qd_html_end (html);
  if (!qd_html_add_figure (html, _ ("Histogram of the samples"), PLOT_SIZE, PLOT_SCALE,
                           draw_histogram,
                           &(Data){ report, qd_histogram_count (values, samples->n) }, job, error))
    return FALSE;
  qd_html_end (html);
  return TRUE;
}

static const char *
name_method (const QdKrigingPredictor *predictor)
{
  return predictor->samples->n_drift_variables > 0
             ? _ ("Kriging with an external drift is applied to %s.")
         : predictor->trend.kind == QD_KRIGING_SIMPLE    ? _ ("Simple kriging is applied to %s.")
         : predictor->trend.kind == QD_KRIGING_UNIVERSAL ? _ ("Universal kriging is applied to %s.")
                                                         : _ ("Ordinary kriging is applied to %s.");
}

static void
add_grid (QdHtml *html, const QdSiteReport *report)
{
  const QdSamples *samples = report->surface->samples;
  const QdKrigingGrid *grid = &report->surface->grid;
  const gboolean is_3d = grid->depth > 0;
  g_autofree char *counts = g_strjoin (" × ", qd_label_count (grid->size.width).text,
                                       qd_label_count (grid->size.height).text,
                                       is_3d ? qd_label_count (grid->depth).text : NULL, NULL);
  g_autofree char *sides = g_strjoin (
      " × ", qd_label_number (qd_extent_width (&grid->extent) / grid->size.width, 3).text,
      qd_label_number (qd_extent_height (&grid->extent) / grid->size.height, 3).text,
      is_3d ? qd_label_number ((grid->z_max - grid->z_min) / grid->depth, 3).text : NULL, NULL);
  g_autofree char *cell = g_strjoin (
      " ", sides,
      samples->lonlat ? _ ("degrees") : qd_kriging_find_length_unit (samples, report->params),
      NULL);

  qd_html_add_printf (html, "li", _ ("The grid has %s cells of %s."), counts, cell);
  if (report->surface->params.hull)
    qd_html_add (html, "li", _ ("Cells outside the samples’ convex hull are left empty."));
}

static void
add_assumptions (QdHtml *html, const QdSiteReport *report, QdJob *job)
{
  const QdKrigingSurface *surface = report->surface;
  g_auto (GStrv) notes =
      qd_kriging_list_notes (surface->samples, surface->predictor, surface, report->params);
  g_auto (GStrv) warnings = qd_job_dup_warnings (job);
  g_autofree char *values = qd_samples_describe_values (surface->samples);

  qd_html_add (html, "h2", _ ("What was assumed"));
  qd_html_begin (html, "ul");
  qd_html_add_printf (html, "li", name_method (surface->predictor), values);
  if (surface->targets->points == NULL)
    add_grid (html, report);
  for (char **note = notes; *note != NULL; note++)
    qd_html_add (html, "li", *note);
  qd_html_end (html);
  if (warnings[0] == NULL)
    return;

  qd_html_add (html, "h3", _ ("Warnings"));
  qd_html_begin (html, "ul");
  for (char **warning = warnings; *warning != NULL; warning++)
    qd_html_add (html, "li", *warning);
  qd_html_end (html);
}

static void
draw_variogram (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdSiteReport *report = data;

  qd_variogram_draw (cr, area, theme, report->fit, &report->surface->predictor->model);
}

static void
add_structure (QdHtml *html,
               const QdVariogramModel *model,
               const QdStructure *structure,
               gboolean is_3d)
{
  const QdAnisotropy *axes = &structure->anisotropy;
  const QdVariogramModel alone = qd_variogram_model_make (structure->shape, 0, structure->psill,
                                                          structure->range, model->kappa);
  g_autofree char *name = qd_variogram_model_name (&alone);
  g_autofree char *ranges = g_strjoin (
      " × ", qd_label_number (structure->range, 3).text,
      axes->ratio < 1 || (is_3d && axes->vertical_ratio < 1)
          ? qd_label_number (structure->range * axes->ratio, 3).text
          : NULL,
      is_3d ? qd_label_number (structure->range * axes->vertical_ratio, 3).text : NULL, NULL);
  g_autofree char *angles =
      is_3d && (axes->dip != 0 || axes->tilt != 0)
          ? g_strdup_printf (_ ("%.0f°, dip %.0f°, tilt %.0f°"), axes->angle, axes->dip, axes->tilt)
      : axes->ratio < 1 ? g_strdup_printf ("%.0f°", axes->angle)
                        : g_strdup ("–");

  QD_HTML_ADD_ROW (html, name, qd_label_number (structure->psill, 3).text, ranges, angles);
}

static gboolean
add_variogram (QdHtml *html, const QdSiteReport *report, QdJob *job, GError **error)
{
  const QdSamples *samples = report->surface->samples;
  const QdVariogramModel *model = &report->surface->predictor->model;
  g_autofree char *values = qd_samples_describe_values (samples);
  g_autofree char *range =
      qd_kriging_add_unit (_ ("Range"), qd_kriging_find_length_unit (samples, report->params));
  gboolean ends_at_range = TRUE;

  qd_html_add (html, "h2", _ ("The variogram and its model"));
  qd_html_begin (html, QD_HTML_ROW);
  qd_html_begin (html, "div");
  qd_html_add_printf (
      html, "p",
      _ ("The variogram tells how much %s differs between two places, by their distance. The dots come from the samples, and the curve is the model that was used."),
      values);
  if (samples->n_drift_variables > 0 || report->bins.detrends)
    qd_html_add (html, "p", _ ("The drift is taken off the values first."));
  qd_html_begin_table (html, "lrrr",
                       QD_HTML_CELLS (_ ("Structure"), _ ("Partial sill"), range, _ ("Long axis")));
  QD_HTML_ADD_ROW (html, _ ("Nugget"), qd_label_number (model->nugget, 3).text, NULL, NULL);
  for (guint i = 0; i < model->n_structures; i++)
    {
      add_structure (html, model, &model->structures[i], samples->is_3d);
      ends_at_range &= model->structures[i].shape == QD_SHAPE_SPHERICAL;
    }
  if (model->error_variance > 0)
    QD_HTML_ADD_ROW (html, _ ("Error variance"), qd_label_number (model->error_variance, 3).text,
                     NULL, NULL);
  qd_html_end (html);
  if (!ends_at_range)
    qd_html_add (
        html, QD_HTML_ASIDE,
        _ ("Only a spherical structure ends at its range. The others level off beyond it, an exponential one at about three times the range."));
  qd_html_end (html);
  if (!qd_html_add_figure (html, _ ("The variogram and its model"),
                           samples->is_3d ? TWO_PLOTS_SIZE : PLOT_SIZE, PLOT_SCALE, draw_variogram,
                           (gpointer) report, job, error))
    return FALSE;
  qd_html_end (html);
  return TRUE;
}

static void
add_scores (QdHtml *html, const QdValidationScores *scores, guint n_places)
{
  g_autofree char *part = g_strdup_printf (_ ("%s of %s"), qd_label_count (scores->n).text,
                                           qd_label_count (n_places).text);

  qd_html_begin_table (html, "lr", NULL);
  QD_HTML_ADD_ROW (html, _ ("Places compared"),
                   scores->n < n_places ? part : qd_label_count (scores->n).text);
  QD_HTML_ADD_ROW (html, _ ("Mean error, observed less predicted"),
                   qd_label_number (scores->mean_error, 3).text);
  QD_HTML_ADD_ROW (html, _ ("Mean absolute error"), qd_label_number (scores->mae, 3).text);
  QD_HTML_ADD_ROW (html, _ ("Root mean square error"), qd_label_number (scores->rmse, 3).text);
  QD_HTML_ADD_ROW (html, _ ("Correlation"), qd_label_number (scores->correlation, 3).text);
  QD_HTML_ADD_ROW (html, _ ("Mean z², ideally 1"), qd_label_number (scores->mean_z2, 3).text);
  qd_html_end (html);
  if (isfinite (scores->mean_z2))
    qd_html_add (
        html, "p",
        scores->mean_z2 > MOST_HONEST_Z2 ? _ (
            "The errors are larger than the model expects, so the maps understate the uncertainty.")
        : scores->mean_z2 < LEAST_HONEST_Z2
            ? _ (
                "The errors are smaller than the model expects, so the maps overstate the uncertainty.")
            : _ ("The errors are about as large as the model expects."));
}

static void
draw_validation (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer validation)
{
  qd_cross_validation_draw (cr, area, theme, validation);
}

/* @validation may be NULL. It is that of @points, or without those a cross-validation. */
static gboolean
add_validation (QdHtml *html,
                QdCrossValidation *validation,
                const QdSitePoints *points,
                QdJob *job,
                GError **error)
{
  g_autofree char *values = NULL;

  if (validation == NULL || validation->scores.n == 0)
    return TRUE;

  values = qd_samples_describe_values (validation->predictor->samples);
  qd_html_add (html, "h2", points != NULL ? _ ("Validation at points") : _ ("Cross-validation"));
  qd_html_begin (html, QD_HTML_ROW);
  qd_html_begin (html, "div");
  if (points != NULL)
    qd_html_add_printf (
        html, "p",
        _ ("The predictions of %s are compared with what was measured at the points of “%s”."),
        values, points->name);
  else
    qd_html_add_printf (
        html, "p",
        _ ("One sample at a time was left out, and %s was predicted there from the others."),
        values);
  add_scores (html, &validation->scores,
              points != NULL ? points->n : validation->predictor->samples->n);
  qd_html_end (html);
  if (!qd_html_add_figure (html, _ ("Predicted against observed values"), SCATTER_SIZE, PLOT_SCALE,
                           draw_validation, validation, job, error))
    return FALSE;
  qd_html_end (html);
  return TRUE;
}

static QdKrigingSurface *
predict_too (const QdSiteReport *report,
             QdKrigingTargets *owned_targets,
             QdJob *job,
             GError **error)
{
  g_autoptr (QdKrigingTargets) targets = owned_targets;
  const QdKrigingSurface *known = report->surface;

  if (targets == NULL)
    return NULL;
  return qd_kriging_predict (known->predictor, targets, &known->params, known->log_means != NULL,
                             job, error);
}

static gboolean
add_validations (QdHtml *html,
                 const QdSiteReport *report,
                 QdKrigingSurface *given,
                 QdJob *job,
                 GError **error)
{
  QdSite *site = given->targets->site;
  QdKrigingSurface *kriged = report->simulator != NULL ? report->simulator->kriged : given;
  g_autoptr (QdCrossValidation) left_out =
      report->validation != NULL
          ? g_atomic_rc_box_acquire (report->validation)
          : qd_cross_validate (given->predictor, MAX_VALIDATED, TRUE, job, error);
  g_autoptr (QdCrossValidation) at_points = NULL;
  g_autoptr (QdKrigingSurface) points = NULL;

  if (left_out == NULL || !add_validation (html, left_out, NULL, job, error))
    return FALSE;
  if (site->points == NULL || site->points->observed == NULL)
    return TRUE;

  points = kriged->targets->points != NULL
               ? g_atomic_rc_box_acquire (kriged)
               : predict_too (report, qd_kriging_targets_new (site, &given->grid, job, error), job,
                              error);
  if (points == NULL)
    return FALSE;
  at_points = qd_point_validation_new (points, job);
  return add_validation (html, at_points, site->points, job, error);
}

static gboolean
add_maps (QdHtml *html,
          const QdSiteReport *report,
          QdKrigingSurface *given,
          QdJob *job,
          GError **error)
{
  g_autoptr (GPtrArray) others =
      g_ptr_array_new_null_terminated (1, (GDestroyNotify) qd_kriging_surface_unref, TRUE);

  if (given->targets->points != NULL && report->surface != given)
    g_ptr_array_add (others, g_atomic_rc_box_acquire (given));
  for (int number = 1; report->simulator != NULL
                       && number <= MIN (N_REALISATIONS, report->simulation->realisations);
       number++)
    {
      QdKrigingSurface *one = qd_simulator_draw (report->simulator, report->simulation, number,
                                                 &report->params->units, job, error);

      if (one == NULL)
        return FALSE;
      g_ptr_array_add (others, one);
    }
  qd_html_add (html, "h2", _ ("Maps"));
  return qd_site_maps_add (html, report->surface, (QdKrigingSurface **) others->pdata,
                           report->params, job, error);
}

/* Listed points get a grid as well, unless they are simulated or a drift has no raster. */
static QdKrigingSurface *
cover_site (const QdSiteReport *report, QdJob *job, GError **error)
{
  QdSite *site = report->surface->targets->site, without_points = *site;
  gboolean needs_grid = report->surface->targets->points != NULL && report->simulator == NULL;
  QdKrigingGrid grid;

  for (guint i = 0; i < site->samples->n_drift_variables; i++)
    needs_grid &= site->rasters[i] != NULL;
  if (!needs_grid)
    return g_atomic_rc_box_acquire (report->surface);

  without_points.points = NULL;
  if (!qd_kriging_grid_choose (&grid, &without_points, report->grid, &report->surface->params.block,
                               error))
    return NULL;
  return predict_too (report, qd_kriging_targets_new_for_view (site, &grid, job, error), job,
                      error);
}

static QdHtml *
begin_page (const QdSiteReport *report)
{
  const QdSamples *samples = report->surface->samples;
  const char *title = report->params->title;
  g_autofree char *usual =
      g_strdup_printf (_ ("Site report: %s"), qd_samples_name_values (samples));
  g_autofree char *count = qd_kriging_note_samples (samples);
  const char *const parts[] = { samples->name, samples->record.selection, count,
                                samples->crs != NULL ? samples->crs->name : NULL };
  g_autoptr (GString) source = g_string_new (NULL);
  QdHtml *html = qd_html_new (title != NULL && *title != '\0' ? title : usual);

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i] != NULL)
      g_string_append_printf (source, "%s%s", source->len > 0 ? " · " : "", parts[i]);
  qd_html_add (html, QD_HTML_ASIDE, source->str);
  return html;
}

/* In pieces, so that no line ends within an option. */
static void
add_command (QdHtml *html, const char *command)
{
  g_auto (GStrv) pieces = g_regex_split_simple (" (?=-)", command, G_REGEX_RAW, 0);

  qd_html_add (html, "h2", _ ("To make this report again"));
  qd_html_begin (html, QD_HTML_COMMAND);
  for (char **piece = pieces; *piece != NULL; piece++)
    qd_html_add (html, "code", *piece);
  qd_html_end (html);
  qd_html_add_printf (html, QD_HTML_ASIDE, _ ("Made with Quadrant %s."), QD_VERSION);
}

/* A report stands alone, so it shares no colour scale. Its maps are in the table's units, as its
 * findings are, unless levels were given for the logarithms. */
static QdKrigingFigureParams
choose_params (const QdSiteReport *report)
{
  QdKrigingFigureParams params = *report->params;

  params.shared = (QdScaleSpan){ 0 };
  if (!params.units.back_transform && report->simulator == NULL
      && report->surface->samples->transform.kind == QD_TRANSFORM_LOG)
    {
      params.units.estimate = QD_KRIGING_MEDIAN;
      params.units.back_transform =
          isnan (params.limits[0]) && isnan (params.interval) && params.contours.n == 0;
    }
  return params;
}

gboolean
qd_site_report_write (const QdSiteReport *given, const char *path, QdJob *job, GError **error)
{
  g_autoptr (QdHtml) html = begin_page (given);
  g_autoptr (QdKrigingSurface) whole = cover_site (given, job, error);
  const QdKrigingFigureParams params = choose_params (given);
  QdSiteReport report = *given;
  QdVariogramFit fit = *given->fit;
  QdVariogramAxes axes;

  report.bins.long_axis = qd_variogram_model_get_long_axis (&fit.model);
  report.bins.allows_close_up = fit.empirical != NULL && fit.empirical->is_close_up;
  report.bins.has_short_axis = TRUE;
  fit.axes = &axes;
  if (whole == NULL || !qd_variogram_axes_compute (&axes, fit.samples, &report.bins, job, error))
    return FALSE;

  report.surface = whole;
  report.fit = &fit;
  report.params = &params;
  if (!qd_site_findings_add (html, whole, report.params, job, error)
      || !add_maps (html, &report, given->surface, job, error)
      || !add_data (html, &report, job, error))
    return FALSE;
  add_assumptions (html, &report, job);
  if (!add_variogram (html, &report, job, error)
      || !add_validations (html, &report, given->surface, job, error))
    return FALSE;

  add_command (html, report.command);
  return qd_html_write (html, path, error);
}
