#include "qd-kriging-model.h"

#include "qd-kriging-cut-hints.h"
#include "qd-kriging-cut.h"
#include "qd-kriging-export.h"
#include "qd-kriging-hints.h"
#include "qd-kriging-links.h"
#include "qd-kriging-notes.h"
#include "qd-text.h"

/* Cells times samples squared: a few seconds of one core. */
#define GLOBAL_BUDGET 1e11
#define MIN_GLOBAL_SCALE 0.1

#define PROP_USE_ALL 1

struct _QdKrigingModel
{
  QdModel parent_instance;

  GHashTable *memory;
};

G_DEFINE_FINAL_TYPE (QdKrigingModel, qd_kriging_model, QD_TYPE_MODEL)

#define AT(field) offsetof (QdKrigingSettings, field)
#define MIRROR (QD_PARAM_PRESENTS | QD_PARAM_PER_FILE)

static const QdParamChoice coordinates[] = {
  { "planar", N_ ("Planar") },
  { "lonlat", N_ ("Degrees") },
  { 0 },
};

static const QdParamChoice transforms[] = {
  { "none", N_ ("None") },
  { "log", N_ ("Logarithm") },
  { "indicator", N_ ("Indicator") },
  { "normal-scores", N_ ("Normal scores") },
  { 0 },
};

static const QdParamChoice summaries[] = {
  { "kriging", N_ ("Kriged surface") },
  { "mean", N_ ("Mean of realisations") },
  { "deviation", N_ ("Standard deviation") },
  { "exceedance", N_ ("Exceedance") },
  { "quantile", N_ ("Quantile") },
  { 0 },
};

static const QdParamChoice views[] = {
  { "map", N_ ("Map") },
  { "relief", N_ ("3-D") },
  { 0 },
};

static const QdParamChoice cuts[] = {
  { "level", N_ ("Level") },
  { "west-east", N_ ("West–east section") },
  { "south-north", N_ ("South–north section") },
  { "drawn", N_ ("Drawn section") },
  { 0 },
};

static const QdParamSpec view_rows[] = {
  { "coordinates", N_ ("Coordinates"), NULL, QD_PARAM_CHOICE, AT (coordinates),
    .choices = coordinates, .flags = QD_PARAM_RELOADS | QD_PARAM_PER_FILE },
  { "transform", N_ ("Transform"), NULL, QD_PARAM_CHOICE, AT (transform), "none",
    .choices = transforms, .flags = MIRROR },
  { "drift-column", N_ ("Drift column"), NULL, QD_PARAM_STRING, AT (drift_columns[0]),
    .flags = MIRROR },
  { "drift-raster", N_ ("Drift raster"), NULL, QD_PARAM_PATH, AT (drift_rasters[0]),
    .flags = MIRROR },
  { "second-drift-column", N_ ("Second column"), NULL, QD_PARAM_STRING, AT (drift_columns[1]),
    .flags = MIRROR },
  { "second-drift-raster", N_ ("Second raster"), NULL, QD_PARAM_PATH, AT (drift_rasters[1]),
    .flags = MIRROR },
  { "simulated", N_ ("Show"), NULL, QD_PARAM_CHOICE, AT (summary), "kriging", .choices = summaries,
    .flags = QD_PARAM_PRESENTS },
  { "simulate", .type = QD_PARAM_FLAG, AT (simulates), .flags = QD_PARAM_PER_FILE },
  { "implies-scores", .type = QD_PARAM_FLAG, AT (implies_scores), .flags = MIRROR },
  { "playing", .type = QD_PARAM_FLAG, AT (is_playing), .flags = QD_PARAM_REDRAWS },
  { "lists-samples", .type = QD_PARAM_FLAG, AT (lists_samples), .flags = QD_PARAM_PRESENTS },
  { "replaces-samples", .type = QD_PARAM_FLAG, AT (replaces_samples), .flags = QD_PARAM_PER_FILE },
  { "variogram-map", N_ ("Variogram map"), NULL, QD_PARAM_FLAG, AT (params.is_map),
    .flags = QD_PARAM_PRESENTS },
  { "view", N_ ("View"), NULL, QD_PARAM_CHOICE, AT (view), "map", .choices = views,
    .flags = QD_PARAM_PRESENTS },
  { "turn", .type = QD_PARAM_DOUBLE, AT (orbit.turn), "-0.42", NULL, -4, 4,
    .flags = QD_PARAM_REDRAWS },
  { "tilt", .type = QD_PARAM_DOUBLE, AT (orbit.tilt), "0.62", NULL, 0.1, G_PI_2,
    .flags = QD_PARAM_REDRAWS },
  { "zoom", .type = QD_PARAM_DOUBLE, AT (orbit.zoom), "1", NULL, 0.4, 6,
    .flags = QD_PARAM_REDRAWS },
  { "cut", N_ ("Cut"), NULL, QD_PARAM_CHOICE, AT (cut), "level", .choices = cuts,
    .flags = QD_PARAM_PRESENTS | QD_PARAM_PER_FILE },
  { "northing", N_ ("Section at y"), NULL, QD_PARAM_DOUBLE, AT (northing), NULL, NULL, -1e16, 1e16,
    .flags = QD_PARAM_PRESENTS | QD_PARAM_PER_FILE | QD_PARAM_SLIDER },
  { "easting", N_ ("Section at x"), NULL, QD_PARAM_DOUBLE, AT (easting), NULL, NULL, -1e16, 1e16,
    .flags = QD_PARAM_PRESENTS | QD_PARAM_PER_FILE | QD_PARAM_SLIDER },
  { "grid-extent", N_ ("Extent"), NULL, QD_PARAM_EXTENT, AT (grid_extent),
    .metavar = "XMIN,YMIN,XMAX,YMAX", .flags = QD_PARAM_PER_FILE | QD_PARAM_HAS_DEPTH },
  { "window", .type = QD_PARAM_EXTENT, AT (window),
    .flags = QD_PARAM_PRESENTS | QD_PARAM_PER_FILE },
  { "frame", .type = QD_PARAM_SIZE, AT (frame), NULL, NULL, 1, 16384, .flags = QD_PARAM_PRESENTS },
  { "scale", .type = QD_PARAM_DOUBLE, AT (scale), "1", NULL, 1, 16, .flags = QD_PARAM_PRESENTS },
  { "shader", .type = QD_PARAM_FLAG, AT (has_shader), .flags = QD_PARAM_PRESENTS },
};

const QdKrigingFigure *
qd_kriging_model_get_figure (QdModel *model)
{
  return qd_kriging_get_figure (qd_model_get_shown (model));
}

static const QdKrigingParams *
get_params (QdModel *model)
{
  return qd_model_get_params (model);
}

const QdSelectionSeries *
qd_kriging_model_get_series (QdModel *model, guint index)
{
  const QdScene *scene = qd_model_get_scene (model);

  return scene != NULL && index < QD_MAX_SERIES
             ? &((const QdKrigingSource *) scene->source)->series[index]
             : NULL;
}

guint
qd_kriging_model_find_series (QdModel *model, gboolean is_second)
{
  guint first = 0;

  for (guint i = QD_MAX_SERIES; i-- > 0 && qd_model_get_scene (model) != NULL;)
    first = qd_kriging_model_get_series (model, i)->is_ordered ? i : first;
  return is_second ? first == 0 : first;
}

void
qd_kriging_model_seek (QdModel *model, guint index, int position)
{
  const QdSelectionSeries *series = qd_kriging_model_get_series (model, index);
  QdKrigingParams *params;

  if (series == NULL || qd_series_get_position (series, get_params (model)->table.where) < 0
      || position < 0 || position >= (int) g_strv_length (series->values))
    return;

  params = qd_model_dup_params (model);
  qd_series_set_position (series, params->table.where, position);
  qd_model_take_params (model, params);
}

void
qd_kriging_model_step (QdModel *model, guint index, int distance)
{
  const QdSelectionSeries *series = qd_kriging_model_get_series (model, index);

  if (series != NULL)
    qd_kriging_model_seek (
        model, index, qd_series_get_position (series, get_params (model)->table.where) + distance);
}

void
qd_kriging_model_toggle_line (QdModel *model, guint line)
{
  const char *const *lines = (const char *const *) get_params (model)->samples.leave_out;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *text = g_strdup_printf ("%u", line);
  g_auto (GStrv) toggled = NULL;

  for (guint i = 0; lines != NULL && lines[i] != NULL; i++)
    if (!g_str_equal (lines[i], text))
      g_strv_builder_add (builder, lines[i]);
  if (lines == NULL || !g_strv_contains (lines, text))
    g_strv_builder_add (builder, text);
  toggled = g_strv_builder_end (builder);
  g_object_set (model, "leave-out", *toggled != NULL ? toggled : NULL, NULL);
}

static void
adjust (QdModel *model, gpointer wanted)
{
  const QdKrigingParams *before = qd_model_get_params (model);
  QdKrigingParams *params = wanted;

  qd_kriging_adjust_cut (qd_model_get_params (model), wanted);
  qd_kriging_link_settings (model, QD_KRIGING_MODEL (model)->memory, wanted);
  qd_kriging_adjust_curve (model, params);
  if (params->figure.contours.n > 0 && isnan (before->figure.interval)
      && !isnan (params->figure.interval))
    params->figure.contours = (QdNumbers){ 0 };
  if (params->figure.contours.n > 0)
    params->figure.interval = NAN;
  if (params->trend.kind != QD_KRIGING_SIMPLE)
    params->trend.mean = NAN;
}

/* Whether all the samples are used by default. A scene that fell back on the nearest says no. */
static gboolean
is_small_set (QdModel *model)
{
  const QdKrigingFigure *figure = qd_kriging_get_figure (qd_model_get_scene (model));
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
  const QdKrigingFigure *figure = qd_kriging_get_figure (qd_model_get_scene (model));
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
  const QdScene *scene = qd_model_get_scene (model);
  QdKrigingSettings *settings;

  if (get_params (model)->neighbourhood.nmax == 0)
    set_use_all (model, FALSE);
  settings = qd_model_dup_params_for_files (model);
  if (settings->params.grid.depth > 0)
    qd_param_reset (qd_model_find_param (model, "size"), settings);
  settings->replaces_samples = qd_kriging_get_figure (scene) != NULL && !scene->is_example;
  qd_model_open_with (model, paths, settings);
}

/* Polygons bound the samples that came with them, or else those on show. A grid is their drift. */
static gboolean
redirect_files (QdModel *model, const char *const *paths, const GError *error)
{
  QdKrigingParams *params;

  if (error->domain != QD_BOUNDARY_FOUND && error->domain != QD_RASTER_FOUND)
    return FALSE;

  if (paths[1] == NULL)
    g_object_set (model, error->domain == QD_BOUNDARY_FOUND ? "mask" : "drift-raster", paths[0],
                  NULL);
  else
    {
      params = qd_model_dup_params_for_files (model);
      params->site.mask = g_strdup (paths[error->code]);
      qd_model_open_with (model, (const char *[]){ paths[1 - error->code], NULL }, params);
    }
  return TRUE;
}

/* Opening files does not adjust the settings. */
static void
on_scene (QdKrigingModel *self)
{
  if (!qd_model_get_scene (QD_MODEL (self))->is_new_file)
    return;
  g_hash_table_remove_all (self->memory);
  qd_model_take_params (QD_MODEL (self), qd_model_dup_params (QD_MODEL (self)));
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
  if (surface->grid.depth > 0)
    {
      g_free (samples);
      samples =
          g_strdup_printf (qd_ngettext ("%s sample onto %d × %d × %d blocks",
                                        "%s samples onto %d × %d × %d blocks", surface->samples->n),
                           qd_label_count (surface->samples->n).text, surface->grid.size.width,
                           surface->grid.size.height, surface->grid.depth);
    }
  systems =
      surface->simulated != NULL
          ? g_strdup_printf (
              qd_ngettext ("%s realisation", "%s realisations", surface->simulated->n_realisations),
              qd_label_count (surface->simulated->n_realisations).text)
          : g_strdup_printf (qd_ngettext ("%s system solved for %s cells",
                                          "%s systems solved for %s cells", surface->n_systems),
                             qd_label_count (surface->n_systems).text,
                             qd_label_count (qd_kriging_grid_count_cells (&surface->grid)).text);
  notes = qd_kriging_join_notes (surface->samples, NULL, NULL, NULL);
  return g_strjoin ("\n", samples, systems, *notes != '\0' ? notes : NULL, NULL);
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
qd_kriging_model_finalize (GObject *object)
{
  g_hash_table_unref (QD_KRIGING_MODEL (object)->memory);

  G_OBJECT_CLASS (qd_kriging_model_parent_class)->finalize (object);
}

static void
qd_kriging_model_class_init (QdKrigingModelClass *klass)
{
  static const QdParamTable view = QD_PARAM_TABLE (QdKrigingSettings, view_rows);
  static const char *const former_names[] = { "zoom", "nearness", NULL };
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  QdModelClass *model_class = QD_MODEL_CLASS (klass);
  QdWorkload workload = qd_kriging_workload;

  workload.params = &qd_simulation_params;
  qd_model_class_set_workload (model_class, &workload, &view);
  qd_kriging_stages_install (model_class);
  qd_kriging_export_install (model_class);
  model_class->describe = describe;
  model_class->adjust = adjust;
  model_class->add_files = add_files;
  model_class->redirect_files = redirect_files;
  model_class->camera_settings = "extent window frame scale shader";
  model_class->former_names = former_names;

  object_class->finalize = qd_kriging_model_finalize;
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
  self->memory = qd_kriging_memory_new ();
  g_signal_connect (self, "notify::scene", G_CALLBACK (on_scene), NULL);
  qd_kriging_hints_attach (QD_MODEL (self));
  qd_kriging_cut_hints_attach (QD_MODEL (self));
}
