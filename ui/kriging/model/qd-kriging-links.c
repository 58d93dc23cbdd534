#include "qd-kriging-links.h"

#include "qd-text.h"

/* Settings, and those that go back to automatic when one of them changes. */
#define PLACES "x y z layer coordinates lonlat planar crs to-crs"
#define OF_PLACES                                                                                  \
  "range anisotropy structure dip cutoff width maxdist grid-extent cell-size cell-height block weights-at level section northing easting"
#define FRAMING PLACES " mask mask-layer grid-extent"
#define OF_FRAMING "window extent"
#define TRANSFORMS "log log-offset indicator normal-scores decluster"
#define DRIFT_CONTROLS "drift-column drift-raster second-drift-column second-drift-raster"
#define OF_KRIGED_VALUES "nugget psill range structure mean error-variance"
#define OF_SHOWN_VALUES "limits interval contours floor log-scale"
#define OF_QUANTITY                                                                                \
  OF_KRIGED_VALUES " " OF_SHOWN_VALUES " threshold indicator title units error-column leave-out"

/* These carry over to a quantity that is new, but each quantity has its own from then on. */
#define REMEMBERED                                                                                 \
  OF_QUANTITY " " TRANSFORMS " implies-scores back-transform model kappa anisotropy"

/* From @from, or without that from their initial values. */
static void
copy_rows (const QdParamTable *table, const char *names, gpointer to, gconstpointer from)
{
  QD_FOR_EACH_PARAM (spec, table)
    if (from != NULL && qd_text_is_one_of (spec->name, names))
      qd_param_copy (spec, to, from);
    else if (qd_text_is_one_of (spec->name, names))
      qd_param_reset (spec, to);
}

typedef struct
{
  const QdParamTable *table;
  gpointer settings;
} Remembered;

static void
forget (gpointer data)
{
  g_autofree Remembered *remembered = data;

  qd_params_free (remembered->table, remembered->settings);
}

GHashTable *
qd_kriging_memory_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, forget);
}

static char *
name_quantity (const QdKrigingSource *source, const QdKrigingParams *params)
{
  g_autofree char *rows = qd_series_name_quantity (source->series, params->table.where);

  return g_strconcat (rows, params->table.layer != NULL ? params->table.layer : "", "\n",
                      params->samples.value, NULL);
}

/* Returns whether another column or another analyte is wanted. */
static gboolean
change_quantity (QdModel *model, GHashTable *memory, QdKrigingSettings *wanted)
{
  const QdScene *scene = qd_model_get_scene (model);
  const QdParamTable *table = scene->workload->params;
  g_autofree char *old = name_quantity (scene->source, qd_model_get_params (model));
  g_autofree char *new = name_quantity (scene->source, &wanted->params);
  const Remembered *known = g_hash_table_lookup (memory, new);

  if (g_str_equal (old, new))
    return FALSE;

  copy_rows (table, known != NULL ? REMEMBERED : OF_QUANTITY, wanted,
             known != NULL ? known->settings : NULL);
  g_hash_table_insert (
      memory, g_steal_pointer (&old),
      g_memdup2 (&(Remembered){ table, qd_model_dup_params (model) }, sizeof *known));
  return TRUE;
}

/* An indicator's limit takes the place of the threshold, and gives it back. */
static void
set_transform (QdKrigingParams *params, QdTransformKind kind, double usual_limit)
{
  QdKrigingFigureParams *figure = &params->figure;

  params->samples.log = kind == QD_TRANSFORM_LOG;
  params->samples.normal_scores = kind == QD_TRANSFORM_NORMAL_SCORES;
  if (kind == QD_TRANSFORM_INDICATOR && isnan (params->samples.indicator))
    params->samples.indicator =
        isnan (figure->units.threshold) ? usual_limit : figure->units.threshold;
  else if (kind != QD_TRANSFORM_INDICATOR && !isnan (params->samples.indicator))
    {
      figure->units.threshold = params->samples.indicator;
      params->samples.indicator = NAN;
    }
}

/* As the command does, a simulation takes normal scores unless told otherwise. They go with it. */
static void
link_transform (const QdKrigingFigure *figure,
                const QdKrigingSettings *before,
                QdKrigingSettings *wanted,
                gboolean is_new_quantity)
{
  QdKrigingParams *params = &wanted->params;
  QdSampleParams *samples = &params->samples;

  if (wanted->transform != before->transform)
    {
      set_transform (params, wanted->transform, figure != NULL ? figure->units.threshold : 0);
      wanted->implies_scores = FALSE;
    }
  if (wanted->simulates && (!before->simulates || is_new_quantity))
    {
      if (!isnan (samples->indicator))
        set_transform (params, QD_TRANSFORM_NONE, NAN);
      wanted->implies_scores |= qd_kriging_params_take_scores (params);
    }
  wanted->simulates &= isnan (samples->indicator);
  if (!wanted->simulates && wanted->implies_scores)
    samples->normal_scores = wanted->implies_scores = FALSE;
  samples->decluster &= samples->normal_scores;

  wanted->transform = samples->log                  ? QD_TRANSFORM_LOG
                      : !isnan (samples->indicator) ? QD_TRANSFORM_INDICATOR
                      : samples->normal_scores      ? QD_TRANSFORM_NORMAL_SCORES
                                                    : QD_TRANSFORM_NONE;
  if (!samples->log)
    samples->log_offset = 0;
  if (samples->log != before->params.samples.log || (samples->log && wanted->simulates))
    params->figure.units.back_transform = samples->log;
  if (wanted->transform != QD_TRANSFORM_INDICATOR)
    return;

  params->figure.units.threshold = NAN;
  params->figure.units.quantiles = (QdNumbers){ 0 };
  if (params->figure.show == QD_KRIGING_SHOW_EXCEEDANCE
      || params->figure.show == QD_KRIGING_SHOW_QUANTILE)
    params->figure.show = QD_KRIGING_SHOW_PREDICTION;
}

/* A drift that only its raster gives is named after that. */
static char *
name_drift (const char *raster)
{
  g_autofree char *name = g_filename_display_basename (raster);

  name[strcspn (name, ".=")] = '\0';
  return g_strconcat (name, " raster", NULL);
}

/* A column waits for its raster, except in a volume, whose heights need none. */
static GStrv
list_drift (const QdKrigingSettings *settings)
{
  g_autoptr (GPtrArray) list = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  for (guint i = 0; i < QD_MAX_DRIFT_VARIABLES; i++)
    {
      const char *column = settings->drift_columns[i], *raster = settings->drift_rasters[i];
      g_autofree char *name =
          column == NULL && raster != NULL ? name_drift (raster) : g_strdup (column);

      if (raster != NULL)
        g_ptr_array_add (list, g_strconcat (name, "=", raster, NULL));
      else if (column != NULL && g_strcmp0 (column, settings->params.samples.z) == 0)
        g_ptr_array_add (list, g_steal_pointer (&name));
    }
  return list->len > 0 ? (GStrv) g_ptr_array_free (g_steal_pointer (&list), FALSE) : NULL;
}

/* The controls edit the option, and follow it. */
static void
link_drift (const QdParamTable *table, const QdKrigingSettings *before, QdKrigingSettings *wanted)
{
  GStrv *drift = &wanted->params.samples.drift;

  if (qd_named_params_differ (table, DRIFT_CONTROLS " z", before, wanted))
    {
      g_strfreev (*drift);
      *drift = list_drift (wanted);
    }
  if (*drift == NULL && before->params.samples.drift == NULL)
    return;

  copy_rows (table, DRIFT_CONTROLS, wanted, NULL);
  for (guint i = 0; i < QD_MAX_DRIFT_VARIABLES && *drift != NULL && (*drift)[i] != NULL; i++)
    {
      g_auto (GStrv) pair = g_strsplit ((*drift)[i], "=", 2);
      const char *raster = pair[0] != NULL ? pair[1] : NULL;
      g_autofree char *name = raster != NULL ? name_drift (raster) : NULL;

      wanted->drift_rasters[i] = g_strdup (raster);
      wanted->drift_columns[i] = g_strcmp0 (pair[0], name) != 0 ? g_strdup (pair[0]) : NULL;
    }
}

/* What a simulation shows is the same choice, but for two kinds of prediction. */
static void
link_summary (const QdKrigingSettings *before, QdKrigingSettings *wanted)
{
  static const QdKrigingLayer layers[] = {
    [QD_SIMULATED_KRIGING] = QD_KRIGING_SHOW_PREDICTION,
    [QD_SIMULATED_MEAN] = QD_KRIGING_SHOW_PREDICTION,
    [QD_SIMULATED_DEVIATION] = QD_KRIGING_SHOW_DEVIATION,
    [QD_SIMULATED_EXCEEDANCE] = QD_KRIGING_SHOW_EXCEEDANCE,
    [QD_SIMULATED_QUANTILE] = QD_KRIGING_SHOW_QUANTILE,
  };
  int *show = &wanted->params.figure.show;

  if (wanted->summary == before->summary)
    for (int i = G_N_ELEMENTS (layers) - 1; i >= 0 && (int) layers[before->summary] != *show; i--)
      wanted->summary = (int) layers[i] == *show ? i : wanted->summary;
  if (wanted->simulates)
    *show = layers[wanted->summary];
}

/* The extent follows the window, unless the grid is fixed. */
static void
link_extent (const QdKrigingSettings *before, QdKrigingSettings *wanted)
{
  if (qd_kriging_has_fixed_grid (wanted))
    wanted->params.grid.extent = QD_EXTENT_UNSET;
  else if (qd_kriging_has_fixed_grid (before))
    wanted->params.grid.extent = wanted->window;
}

void
qd_kriging_link_settings (QdModel *model, GHashTable *memory, QdKrigingSettings *wanted)
{
  const QdScene *scene = qd_model_get_scene (model);
  const QdParamTable *table = qd_model_get_workload (model)->params;
  const QdKrigingSettings *before = qd_model_get_params (model);
  const gboolean is_new_quantity = scene != NULL && change_quantity (model, memory, wanted);

  link_transform (qd_kriging_get_figure (scene), before, wanted, is_new_quantity);
  link_drift (table, before, wanted);
  link_summary (before, wanted);

  if (!is_new_quantity && qd_named_params_differ (table, TRANSFORMS " drift", before, wanted))
    copy_rows (table, OF_KRIGED_VALUES, wanted, NULL);
  if (!is_new_quantity
      && !isnan (before->params.samples.indicator) != !isnan (wanted->params.samples.indicator))
    copy_rows (table, OF_SHOWN_VALUES, wanted, NULL);
  if (qd_named_params_differ (table, PLACES, before, wanted))
    copy_rows (table, OF_PLACES, wanted, NULL);
  if (qd_named_params_differ (table, FRAMING, before, wanted))
    copy_rows (table, OF_FRAMING, wanted, NULL);
  if (qd_named_params_differ (table, "mask", before, wanted))
    copy_rows (table, "mask-layer", wanted, NULL);
  if (qd_named_params_differ (table, "at", before, wanted))
    copy_rows (table, "at-layer", wanted, NULL);
  if (wanted->params.surface.block.n == 0)
    copy_rows (table, "block-points", wanted, NULL);
  link_extent (before, wanted);
}
