#include "qd-kriging-model.h"

#include "qd-hints.h"
#include "qd-kriging-notes.h"
#include "qd-text.h"

/* Cells times samples squared: a few seconds of one core. */
#define GLOBAL_BUDGET 1e11
#define MIN_GLOBAL_SCALE 0.1

#define PROP_USE_ALL 1

struct _QdKrigingModel
{
  QdModel parent_instance;
};

G_DEFINE_FINAL_TYPE (QdKrigingModel, qd_kriging_model, QD_TYPE_MODEL)

#define AT(field) offsetof (QdKrigingSettings, field)

static const QdParamChoice coordinates[] = {
  { "planar", N_ ("Planar") },
  { "lonlat", N_ ("Degrees") },
  { 0 },
};

static const QdParamChoice views[] = {
  { "map", N_ ("Map") },
  { "relief", N_ ("3-D surface") },
  { 0 },
};

static const QdParamSpec view_rows[] = {
  { "coordinates", N_ ("Coordinates"), NULL, QD_PARAM_CHOICE, AT (coordinates),
    .choices = coordinates, .flags = QD_PARAM_RELOADS | QD_PARAM_PER_FILE },
  { "selection", N_ ("Rows"), NULL, QD_PARAM_STRING, AT (selection),
    .flags = QD_PARAM_PRESENTS | QD_PARAM_PER_FILE },
  { "view", N_ ("View"), NULL, QD_PARAM_CHOICE, AT (view), "map", .choices = views,
    .flags = QD_PARAM_PRESENTS },
  { "turn", .type = QD_PARAM_DOUBLE, AT (turn), "-0.42", NULL, -4, 4, .flags = QD_PARAM_REDRAWS },
  { "tilt", .type = QD_PARAM_DOUBLE, AT (tilt), "0.62", NULL, 0.1, G_PI_2,
    .flags = QD_PARAM_REDRAWS },
  { "zoom", .type = QD_PARAM_DOUBLE, AT (zoom), "1", NULL, 0.4, 6, .flags = QD_PARAM_REDRAWS },
  { "frame", .type = QD_PARAM_SIZE, AT (frame), NULL, NULL, 1, 16384, .flags = QD_PARAM_PRESENTS },
  { "scale", .type = QD_PARAM_DOUBLE, AT (scale), "1", NULL, 1, 16, .flags = QD_PARAM_PRESENTS },
  { "shader", .type = QD_PARAM_FLAG, AT (has_shader), .flags = QD_PARAM_PRESENTS },
};

static const QdKrigingFigure *
get_figure_of (const QdScene *scene)
{
  return scene != NULL ? ((const QdKrigingPicture *) scene->presentation)->figure : NULL;
}

const QdKrigingFigure *
qd_kriging_model_get_figure (QdModel *model)
{
  return get_figure_of (qd_model_get_shown (model));
}

static const QdKrigingParams *
get_params (QdModel *model)
{
  return qd_model_get_params (model);
}

static gboolean
holds_numbers (const QdVariogramModelParams *given)
{
  return !isnan (given->nugget) || !isnan (given->psill) || !isnan (given->range);
}

/* The drop-down at the top of the sidebar and the list of conditions show the same thing. */
static void
link_selection (const QdKrigingSettings *before, QdKrigingSettings *wanted)
{
  GStrv *where = &wanted->params.table.where;

  if (g_strcmp0 (before->selection, wanted->selection) != 0)
    {
      g_strfreev (*where);
      *where = wanted->selection != NULL ? g_strdupv ((char *[]){ wanted->selection, NULL }) : NULL;
    }
  g_free (wanted->selection);
  wanted->selection = *where != NULL && g_strv_length (*where) == 1 ? g_strdup (**where) : NULL;
}

/* A number that was set by hand belongs to one shape of curve and to one column of values. So it
 * pins the shape, and becomes automatic again with either. */
static void
adjust (QdModel *model, gpointer wanted)
{
  static const char *const in_units[] = { "nugget", "psill",  "range",     "cutoff",    "maxdist",
                                          "mean",   "extent", "cell-size", "threshold", "interval",
                                          "limits", "floor",  "weights-at" };
  const QdScene *scene = qd_model_get_scene (model);
  const QdKrigingFigure *figure = get_figure_of (qd_model_get_scene (model));
  const QdKrigingParams *before = qd_model_get_params (model);
  QdKrigingParams *params = wanted;
  QdVariogramModelParams *given = &params->model;

  link_selection (qd_model_get_params (model), wanted);
  if (scene != NULL
      && qd_params_differ (scene->workload->params, scene->params, wanted, QD_PARAM_RELOADS))
    for (guint i = 0; i < G_N_ELEMENTS (in_units); i++)
      qd_param_reset (qd_model_find_param (model, in_units[i]), wanted);
  if (before->model.shape != QD_PARAM_UNSET && given->shape == QD_PARAM_UNSET)
    given->nugget = given->psill = given->range = NAN;
  if (before->samples.log != params->samples.log)
    params->figure.units.back_transform = params->samples.log;

  if (given->shape == QD_PARAM_UNSET && figure != NULL && holds_numbers (given))
    {
      given->shape = figure->surface->predictor->model.structures[0].shape;
      given->kappa = figure->surface->predictor->model.kappa;
    }
  if (given->shape != QD_SHAPE_MATERN)
    given->kappa = NAN;
  if (params->trend.kind != QD_KRIGING_SIMPLE)
    params->trend.mean = NAN;
}

QdVariogramModel
qd_kriging_model_get_curve (QdModel *model)
{
  const QdVariogramModelParams *given = &get_params (model)->model;

  if (given->shape == QD_PARAM_UNSET || !qd_variogram_model_is_given (given))
    return qd_kriging_model_get_figure (model)->surface->predictor->model;
  return qd_variogram_model_make (given->shape, given->nugget, given->psill, given->range,
                                  given->kappa);
}

void
qd_kriging_model_set_curve (QdModel *model, const QdVariogramModel *curve)
{
  QdKrigingParams *params = qd_model_dup_params (model);

  params->model.shape = curve->structures[0].shape;
  params->model.kappa = curve->kappa;
  params->model.nugget = qd_round_dragged (curve->nugget);
  params->model.psill = qd_round_dragged (curve->structures[0].psill);
  params->model.range = qd_round_dragged (curve->structures[0].range);
  qd_model_take_params (model, params);
}

/* Whether all the samples are used by default. A scene that fell back on the nearest says no. */
static gboolean
is_small_set (QdModel *model)
{
  const QdKrigingFigure *figure = get_figure_of (qd_model_get_scene (model));
  QdNeighbourhoodParams near = get_params (model)->neighbourhood;
  const QdKrigingParams *shown;

  if (figure == NULL)
    return FALSE;

  shown = qd_model_get_scene (model)->params;
  near.nmax = QD_PARAM_UNSET;
  return qd_neighbourhood_choose (figure->surface->samples, &near).nmax == 0
         && qd_neighbourhood_choose (figure->surface->samples, &shown->neighbourhood).nmax
                == figure->surface->predictor->neighbourhood.nmax;
}

static gboolean
get_use_all (QdModel *model)
{
  const int nmax = get_params (model)->neighbourhood.nmax;

  return nmax == QD_PARAM_UNSET ? is_small_set (model) : nmax == 0;
}

/* A large set costs so much more for each cell that it also takes a coarser grid. */
static void
set_use_all (QdModel *model, gboolean use_all)
{
  const QdKrigingFigure *figure = get_figure_of (qd_model_get_scene (model));
  const QdSize size = figure != NULL ? figure->surface->grid.size : (QdSize){ 0 };
  const double scale =
      figure != NULL
          ? MAX (sqrt (GLOBAL_BUDGET / size.width / size.height) / figure->surface->samples->n,
                 MIN_GLOBAL_SCALE)
          : 1;

  if (use_all == get_use_all (model))
    return;

  qd_model_reset_param (model, "per-quadrant");
  if (is_small_set (model))
    g_object_set (model, "nmax", use_all ? QD_PARAM_UNSET : QD_KRIGING_FEW, NULL);
  else if (!use_all)
    g_object_set (model, "nmax", QD_PARAM_UNSET, "size", NULL, NULL);
  else
    g_object_set (model, "nmax", 0, scale < 1 ? "size" : NULL,
                  &(QdSize){ ceil (size.width * scale), ceil (size.height * scale) }, NULL);
}

/* The next table may be far too large to krige globally. */
static void
add_files (QdModel *model, const char *const *paths)
{
  if (get_params (model)->neighbourhood.nmax == 0)
    set_use_all (model, FALSE);
  qd_model_open (model, paths);
}

static char *
describe (const QdScene *scene)
{
  const QdKrigingSurface *surface = ((const QdKrigingResult *) scene->result)->surface;
  g_autofree char *samples = NULL, *systems = NULL, *notes = NULL;

  if (surface == NULL)
    return g_strdup (_ ("No samples yet"));

  samples = g_strdup_printf (qd_ngettext ("%s sample onto %d × %d cells",
                                          "%s samples onto %d × %d cells", surface->samples->n),
                             qd_label_count (surface->samples->n).text, surface->grid.size.width,
                             surface->grid.size.height);
  systems = g_strdup_printf (qd_ngettext ("%s system solved for %s cells",
                                          "%s systems solved for %s cells", surface->n_systems),
                             qd_label_count (surface->n_systems).text,
                             qd_label_count (qd_kriging_grid_count_cells (&surface->grid)).text);
  notes = qd_kriging_join_notes (surface->samples, NULL, NULL);
  return g_strjoin ("\n", samples, systems, *notes != '\0' ? notes : NULL, NULL);
}

static void
hint_settings (QdModel *model)
{
  const QdKrigingParams *params = qd_model_get_params (model);

  qd_model_set_applies (model, "nmax", !get_use_all (model));
  qd_model_set_applies (model, "threshold", params->figure.show == QD_KRIGING_SHOW_EXCEEDANCE);
  qd_model_set_applies (model, "split", params->figure.show == QD_KRIGING_SHOW_DEVICES);
  qd_model_set_applies (model, "kappa", params->model.shape == QD_SHAPE_MATERN);
  qd_model_set_applies (model, "mean", params->trend.kind == QD_KRIGING_SIMPLE);
  qd_model_set_applies (model, "log-offset", params->samples.log);
  qd_model_set_applies (model, "back-transform", params->samples.log);
  qd_model_set_applies (model, "estimate",
                        params->samples.log && params->figure.units.back_transform);
  g_object_notify (G_OBJECT (model), "use-all");
}

static void
hint_table (QdModel *model, const QdKrigingSource *source)
{
  static const char *const roles[QD_N_ROLES] = { "x", "y", "value" };
  const char *selection = ((const QdKrigingSettings *) qd_model_get_params (model))->selection;
  const char *const *selections = (const char *const *) source->selections;
  const QdSamples *samples = source->samples;

  qd_model_set_applies (model, "layer",
                        source->layers != NULL && g_strv_length (source->layers) > 1);
  if (source->layers != NULL)
    {
      qd_model_set_options (model, "layer", (const char *const *) source->layers, NULL);
      qd_model_set_automatic (model, "layer", source->layers[source->layer], NULL);
    }
  qd_model_set_applies (model, "selection",
                        selection != NULL && selections != NULL
                            && g_strv_contains (selections, selection));
  if (selections != NULL)
    qd_model_set_options (model, "selection", selections, NULL);

  for (QdColumnRole role = 0; role < QD_N_ROLES; role++)
    {
      qd_model_set_options (model, roles[role], (const char *const *) source->column_names, NULL);
      qd_model_set_automatic (model, roles[role],
                              samples != NULL ? source->column_names[samples->columns[role]] : NULL,
                              NULL);
    }
  qd_model_set_automatic (model, "coordinates",
                          samples == NULL   ? QD_PARAM_UNSET
                          : samples->lonlat ? QD_KRIGING_LONLAT
                                            : QD_KRIGING_PLANAR,
                          NULL);
}

static void
hint_samples (QdModel *model, const QdSamples *samples)
{
  const QdSampleRecord *record = &samples->record;
  const char *crs = samples->crs != NULL ? samples->crs->name : NULL;

  qd_model_set_applies (model, "non-detects", record->non_detects > 0);
  qd_model_set_applies (model, "detection-limit", record->non_detects > 0);
  qd_model_set_applies (model, "repeats", record->duplicates_merged > 0);
  qd_model_set_automatic (model, "repeats", QD_REPEATS_MEAN, "mean", samples->mean, "crs",
                          record->converted_from != NULL ? record->converted_from : crs, NULL);
  qd_model_set_range (model, "threshold", qd_samples_undo_log (samples, samples->low),
                      qd_samples_undo_log (samples, samples->high));
}

/* Each slider has room round its value. While any is set by hand, only new samples change that. */
static void
hint_fit (QdModel *model, const QdScene *scene)
{
  const QdVariogramFit *fit = ((const QdKrigingResult *) scene->result)->fit;
  const QdVariogramModelParams *given = &((const QdKrigingParams *) scene->params)->model;
  const QdVariogramModel *curve = &fit->model;
  const double highest =
                   fit->empirical->highest > 0 ? fit->empirical->highest : fit->samples->variance,
               cutoff = fit->empirical->cutoff;

  if (!holds_numbers (given) || scene->is_new_file || scene->is_reloaded)
    {
      qd_model_set_range (model, "nugget", 0, MAX (highest, curve->nugget));
      qd_model_set_range (model, "psill", highest / 100,
                          2 * MAX (highest, curve->structures[0].psill));
      qd_model_set_range (model, "range", cutoff / 200,
                          MAX (cutoff, 2 * curve->structures[0].range));
    }
  qd_model_set_automatic (
      model, "model",
      given->shape == QD_PARAM_UNSET ? (int) curve->structures[0].shape : QD_PARAM_UNSET, "nugget",
      curve->nugget, "psill", curve->structures[0].psill, "range", curve->structures[0].range,
      "kappa", curve->kappa, "cutoff", cutoff, NULL);
}

static void
hint_figure (QdModel *model, const QdKrigingFigure *figure)
{
  const QdKrigingPlan *plan = &figure->surface->predictor->problem.plan;

  qd_model_set_automatic (model, "size", &figure->surface->grid.size, "nmax", (int) plan->nmax,
                          "per-quadrant",
                          plan->per_quadrant > 0 ? (int) plan->per_quadrant : QD_PARAM_UNSET,
                          "threshold", figure->units.threshold, "interval",
                          figure->contours != NULL ? figure->contours->levels.step : NAN, NULL);
}

static void
on_scene (QdModel *model)
{
  const QdScene *scene = qd_model_get_scene (model);
  const QdKrigingFigure *figure = get_figure_of (qd_model_get_scene (model));

  /* Opening files does not adjust the settings. */
  if (scene->is_new_file)
    qd_model_take_params (model, qd_model_dup_params (model));
  if (scene->is_new_file || scene->is_reloaded)
    hint_table (model, scene->source);
  hint_settings (model);
  if (figure == NULL)
    return;

  hint_samples (model, figure->surface->samples);
  hint_fit (model, qd_model_get_shown (model));
  hint_figure (model, figure);
}

/* A draft has the true fit, so the other sliders follow the one that is dragged. */
static void
on_painted (QdModel *model)
{
  if (qd_kriging_model_get_figure (model) != NULL)
    hint_fit (model, qd_model_get_shown (model));
}

static void
qd_kriging_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *property)
{
  if (id == PROP_USE_ALL)
    g_value_set_boolean (value, get_use_all (QD_MODEL (object)));
  else
    G_OBJECT_CLASS (qd_kriging_model_parent_class)->get_property (object, id, value, property);
}

static void
qd_kriging_model_set_property (GObject *object, guint id, const GValue *value, GParamSpec *property)
{
  if (id == PROP_USE_ALL)
    set_use_all (QD_MODEL (object), g_value_get_boolean (value));
  else
    G_OBJECT_CLASS (qd_kriging_model_parent_class)->set_property (object, id, value, property);
}

static void
qd_kriging_model_class_init (QdKrigingModelClass *klass)
{
  static const QdParamTable view = QD_PARAM_TABLE (QdKrigingSettings, view_rows);
  static const char *const former_names[] = { "zoom", "nearness", NULL };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  QdModelClass *model_class = QD_MODEL_CLASS (klass);

  qd_model_class_set_workload (model_class, &qd_kriging_workload, &view);
  qd_kriging_stages_install (model_class);
  model_class->describe = describe;
  model_class->adjust = adjust;
  model_class->add_files = add_files;
  model_class->camera_settings = "extent frame scale shader";
  model_class->former_names = former_names;

  object_class->get_property = qd_kriging_model_get_property;
  object_class->set_property = qd_kriging_model_set_property;
  g_object_class_install_property (
      object_class, PROP_USE_ALL,
      g_param_spec_boolean ("use-all", NULL, NULL, FALSE,
                            G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY));
}

static void
qd_kriging_model_init (QdKrigingModel *self)
{
  QdModel *model = QD_MODEL (self);

  qd_model_set_range (model, "kappa", 0.1, 5);
  qd_model_set_range (model, "nmax", 1, QD_KRIGING_MAX_NEIGHBOURS);
  qd_model_set_applies (model, "selection", FALSE);
  hint_settings (model);
  g_signal_connect (self, "notify::settings", G_CALLBACK (hint_settings), NULL);
  g_signal_connect (self, "notify::painted", G_CALLBACK (on_painted), NULL);
  g_signal_connect (self, "notify::scene", G_CALLBACK (on_scene), NULL);
}
