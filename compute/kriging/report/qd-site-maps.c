#include "qd-site-maps.h"

#include "qd-diagram-view.h"
#include "qd-kriging-histograms.h"
#include "qd-kriging-map.h"

/* The most that a frame takes. A page is sharp on paper, and small enough for e-mail. */
#define LARGE_FRAME ((QdSize){ 800, 600 })
#define SMALL_FRAME ((QdSize){ 350, 380 })
#define DIAGRAM_SIZE ((QdSize){ 984, 660 })
#define PICTURE_SCALE 1.5

#define MAX_MAPS 16

typedef struct
{
  QdKrigingSurface *surface;
  QdKrigingFigureParams params;
  gboolean is_large;
} Map;

typedef struct
{
  QdKrigingSurface *surface;
  const QdKrigingFigureParams *params;
  Map maps[MAX_MAPS];
  guint n;
} Plan;

static Map *
plan_map (Plan *plan, QdKrigingLayer layer, gboolean is_large)
{
  Map *map = &plan->maps[plan->n++];
  QdKrigingFigureParams *params = &map->params;

  *map = (Map){ plan->surface, *plan->params, is_large };
  if (params->show != (int) layer)
    {
      params->colours = QD_PARAM_UNSET;
      params->log_scale = FALSE;
      params->limits[0] = params->limits[1] = params->interval = NAN;
      params->contours.n = 0;
    }
  params->show = layer;
  params->title = NULL;
  params->weights_at.x = NAN;
  params->no_contours |= (!is_large || plan->surface->simulated != NULL) && params->contours.n == 0;
  return map;
}

/* The highest and the lowest. A figure shows the last of those that are listed. */
static void
plan_quantiles (Plan *plan)
{
  const QdKrigingUnits units = qd_kriging_units (plan->surface->samples, &plan->params->units);

  for (guint i = 0; i < units.n_quantiles; i += MAX (units.n_quantiles - 1, 1))
    {
      QdNumbers *listed = &plan_map (plan, QD_KRIGING_SHOW_QUANTILE, FALSE)->params.units.quantiles;

      memcpy (listed->values, units.probabilities, sizeof units.probabilities);
      listed->n = i + 1;
    }
}

/* After a level comes a section along the longer side, and after a section a level. Then there is
 * one level near the top, and one near the bottom. */
static void
plan_slices (Plan *plan)
{
  const QdKrigingGrid *grid = &plan->surface->grid;
  const QdExtent *box = &grid->extent;
  const double x = (box->x_min + box->x_max) / 2, y = (box->y_min + box->y_max) / 2;
  QdCutParams *cut = &plan_map (plan, QD_KRIGING_SHOW_PREDICTION, TRUE)->params.cut;

  cut->section = cut->section.n > 0 ? (QdNumbers){ 0 }
                 : qd_extent_width (box) >= qd_extent_height (box)
                     ? (QdNumbers){ { box->x_min, y, box->x_max, y }, 4 }
                     : (QdNumbers){ { x, box->y_min, x, box->y_max }, 4 };
  for (int i = 0; i < 2 && grid->depth > 2; i++)
    {
      cut = &plan_map (plan, QD_KRIGING_SHOW_PREDICTION, FALSE)->params.cut;
      cut->section.n = 0;
      cut->level = qd_kriging_grid_get_z (grid, i == 0 ? grid->depth - 1 - grid->depth / 6
                                                       : grid->depth / 6);
    }
}

static void
plan_maps (Plan *plan, QdKrigingSurface *const *others)
{
  const QdKrigingSurface *surface = plan->surface;
  const QdKrigingFigureParams *params = plan->params;
  const QdTransformKind transform = surface->samples->transform.kind;

  plan_map (plan, QD_KRIGING_SHOW_PREDICTION, TRUE);
  if (surface->grid.depth > 0)
    plan_slices (plan);
  if (transform != QD_TRANSFORM_INDICATOR && qd_kriging_wants_exceedance (params))
    plan_map (plan, QD_KRIGING_SHOW_EXCEEDANCE, surface->grid.depth == 0);
  plan_map (plan, QD_KRIGING_SHOW_DEVIATION, surface->grid.depth == 0);
  if (transform == QD_TRANSFORM_NORMAL_SCORES || surface->simulated != NULL
      || params->units.quantiles.n > 0 || params->show == QD_KRIGING_SHOW_QUANTILE)
    plan_quantiles (plan);
  for (guint i = 0; others[i] != NULL; i++)
    plan_map (plan, QD_KRIGING_SHOW_PREDICTION, FALSE)->surface = others[i];
}

/* Quantiles and realisations take the colours of the first map, so that they can be compared with
 * it. */
static void
share_scale (Plan *plan, const QdKrigingFigure *first)
{
  const gboolean suits_quantiles =
      plan->params->show != QD_KRIGING_SHOW_QUANTILE
      && qd_kriging_units_are_measured (&first->units, first->quantity);

  for (Map *map = plan->maps + 1; map < plan->maps + plan->n && first->bar.low < first->bar.high;
       map++)
    if (map->params.show == QD_KRIGING_SHOW_PREDICTION
        || (map->params.show == QD_KRIGING_SHOW_QUANTILE && suits_quantiles))
      {
        map->params.limits[0] = first->bar.low;
        map->params.limits[1] = first->bar.high;
        map->params.colours = first->bar.map;
        map->params.log_scale = first->bar.is_log;
      }
}

static gboolean
add_diagram (QdHtml *html,
             const QdKrigingFigure *figure,
             const Map *map,
             QdJob *job,
             GError **error)
{
  g_autoptr (QdDiagram) diagram = qd_diagram_new (figure, &map->params, error);

  return diagram != NULL
         && qd_html_add_figure (html, _ ("The model in three dimensions"), DIAGRAM_SIZE,
                                PICTURE_SCALE, qd_diagram_draw_page, diagram, job, error);
}

static gboolean
add_map (QdHtml *html, Plan *plan, const Map *map, QdJob *job, GError **error)
{
  g_autoptr (QdKrigingFigure) figure =
      qd_kriging_figure_new (map->surface, &map->params, qd_job_get_threads (job), error);
  QdSize size;

  if (figure == NULL)
    return FALSE;
  if (map == plan->maps)
    share_scale (plan, figure);
  if (map == plan->maps
      && (figure->surface->slice != NULL || qd_kriging_wants_diagram (&map->params))
      && !add_diagram (html, figure, map, job, error))
    return FALSE;

  size = qd_kriging_map_measure_page (figure, map->is_large ? LARGE_FRAME : SMALL_FRAME);
  /* The head of the page says the same. */
  if (!qd_kriging_map_fits_title (figure, size, TRUE))
    g_clear_pointer (&figure->note, g_free);
  qd_html_begin (html, "figure");
  if (!qd_html_add_figure (html, figure->title, size, PICTURE_SCALE, qd_kriging_map_draw_page,
                           figure, job, error))
    return FALSE;
  if (!qd_kriging_map_fits_title (figure, size, FALSE))
    qd_html_add (html, "figcaption", figure->title);
  qd_html_end (html);
  return TRUE;
}

gboolean
qd_site_maps_add (QdHtml *html,
                  QdKrigingSurface *surface,
                  QdKrigingSurface *const *others,
                  const QdKrigingFigureParams *params,
                  QdJob *job,
                  GError **error)
{
  Plan plan = { surface, params };

  plan_maps (&plan, others);
  for (const Map *map = plan.maps; map < plan.maps + plan.n; map++)
    {
      const gboolean is_paired = !map->is_large && map + 1 < plan.maps + plan.n && !map[1].is_large;

      if (is_paired)
        qd_html_begin (html, QD_HTML_ROW);
      if (!add_map (html, &plan, map, job, error))
        return FALSE;
      if (!is_paired)
        continue;

      map++;
      if (!add_map (html, &plan, map, job, error))
        return FALSE;
      qd_html_end (html);
    }
  return TRUE;
}
