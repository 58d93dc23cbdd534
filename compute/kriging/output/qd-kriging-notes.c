#include "qd-kriging-notes.h"

#include "qd-kriging-tables.h"
#include "qd-text.h"

#define NOTE(notes, ...) g_ptr_array_add (notes, g_strdup_printf (__VA_ARGS__))

static const char *
describe_non_detects (QdNonDetectRule rule, guint n)
{
  switch (rule)
    {
    case QD_NON_DETECTS_HALF:
      return qd_ngettext ("%u non-detect is taken as half its limit.",
                          "%u non-detects are taken as half their limit.", n);
    case QD_NON_DETECTS_LIMIT:
      return qd_ngettext ("%u non-detect is taken as its limit.",
                          "%u non-detects are taken as their limit.", n);
    case QD_NON_DETECTS_ZERO:
      return qd_ngettext ("%u non-detect is taken as zero.", "%u non-detects are taken as zero.",
                          n);
    default:
      return qd_ngettext ("%u non-detect is left out.", "%u non-detects are left out.", n);
    }
}

static const char *const repeat_notes[] = {
  [QD_REPEATS_MEAN] = N_ ("A place with several rows has their mean."),
  [QD_REPEATS_MAX] = N_ ("A place with several rows has their highest value."),
  [QD_REPEATS_FIRST] = N_ ("A place with several rows has the first of them."),
  [QD_REPEATS_LAST] = N_ ("A place with several rows has the last of them."),
};

static void
note_left_out (const GArray *rows, GPtrArray *notes)
{
  g_autoptr (GString) lines = g_string_new (NULL);

  for (guint i = 0; i < rows->len; i++)
    g_string_append_printf (lines, "%s%u", i > 0 ? ", " : "",
                            g_array_index (rows, QdLeftOutRow, i).line);
  NOTE (notes,
        qd_ngettext ("The sample on line %s is left out.", "The samples on lines %s are left out.",
                     rows->len),
        lines->str);
}

static void
note_rows (const QdSampleRecord *record, GPtrArray *notes)
{
  if (record->selection != NULL)
    NOTE (notes, _ ("Only rows with %s are used."), record->selection);
  if (record->non_detects > 0)
    NOTE (notes, describe_non_detects (record->non_detect_rule, record->non_detects),
          record->non_detects);
  if (record->above_range > 0)
    NOTE (notes,
          qd_ngettext ("%u result above the measuring range is taken as its limit.",
                       "%u results above the measuring range are taken as their limit.",
                       record->above_range),
          record->above_range);
  if (record->codes > 0)
    NOTE (notes,
          qd_ngettext ("%u row with a no-data code is left out.",
                       "%u rows with no-data codes are left out.", record->codes),
          record->codes);
  if (record->unusable > 0)
    NOTE (notes,
          qd_ngettext ("%u row without a place or a value is left out.",
                       "%u rows without a place or a value are left out.", record->unusable),
          record->unusable);
  if (record->strays > 0)
    NOTE (notes,
          qd_ngettext ("%u row at a stray place is left out.",
                       "%u rows at stray places are left out.", record->strays),
          record->strays);
  if (record->undecided > 0)
    NOTE (notes,
          qd_ngettext ("%u result that could be on either side of the limit is left out.",
                       "%u results that could be on either side of the limit are left out.",
                       record->undecided),
          record->undecided);
  if (record->duplicates_merged > 0)
    NOTE (notes, "%s", _ (repeat_notes[record->repeat_rule]));
  if (record->left_out != NULL && record->left_out->len > 0)
    note_left_out (record->left_out, notes);
}

static void
note_places (const QdSamples *samples, GPtrArray *notes)
{
  const QdSampleRecord *record = &samples->record;

  if (record->has_guessed_axes)
    NOTE (notes, _ ("Column %d is taken as x, and column %d as y."),
          samples->columns[QD_ROLE_X] + 1, samples->columns[QD_ROLE_Y] + 1);
  if (record->has_guessed_system)
    NOTE (notes, "%s",
          samples->lonlat || record->converted_from != NULL
              ? _ ("The coordinates are taken as longitude and latitude.")
              : _ ("The coordinates are taken as planar."));
  if (record->centroids > 0)
    NOTE (notes, "%s", _ ("Lines and areas stand at their centroids."));
  if (record->converted_from != NULL)
    NOTE (notes, _ ("The places are converted from %s."), record->converted_from->name);
  if (record->has_depths)
    NOTE (notes, _ ("“%s” is taken as a depth below one level, so z is its negative."),
          samples->column_names[samples->extra_columns[QD_EXTRA_Z]]);
}

static void
note_errors (const QdSamples *samples, GPtrArray *notes)
{
  g_autofree char *values = qd_samples_describe_values (samples);

  NOTE (notes,
        samples->record.has_deviations
            ? _ ("“%s” is taken as the standard deviation of the error in %s.")
            : _ ("“%s” is taken as the variance of the error in %s."),
        samples->column_names[samples->extra_columns[QD_EXTRA_ERROR]], values);
  if (samples->record.duplicates_merged > 0 && samples->record.repeat_rule == QD_REPEATS_MEAN)
    NOTE (notes, "%s", _ ("Rows at one place are weighted by their inverse variance."));
}

static void
note_site (const QdSamples *samples, GPtrArray *notes)
{
  const QdSampleRecord *record = &samples->record;

  if (samples->extra_columns[QD_EXTRA_ERROR] >= 0)
    note_errors (samples, notes);
  for (guint i = 0; i < samples->n_drift_variables; i++)
    if (record->rasters[i] == NULL)
      NOTE (notes, _ ("The mean follows “%s”."), samples->drift_names[i]);
    else if (record->from_raster[i] == 0)
      NOTE (notes, _ ("The mean follows “%s”, mapped in %s."), samples->drift_names[i],
            record->rasters[i]);
    else
      NOTE (notes,
            qd_ngettext ("The mean follows “%s”, mapped in %s, which also gives it at %u sample.",
                         "The mean follows “%s”, mapped in %s, which also gives it at %u samples.",
                         record->from_raster[i]),
            samples->drift_names[i], record->rasters[i], record->from_raster[i]);
  if (record->boundary != NULL)
    NOTE (notes, _ ("Cells are kept if their centre is inside %s."), record->boundary);
  if (record->boundary_crs != NULL)
    NOTE (notes, _ ("The boundary is converted from %s."), record->boundary_crs);
  if (record->points_crs != NULL)
    NOTE (notes, _ ("The points are converted from %s."), record->points_crs);
}

static void
note_neighbourhood (const QdNeighbourhood *near, gboolean is_3d, GPtrArray *notes)
{
  if (near->per_quadrant > 0 && is_3d)
    NOTE (notes,
          qd_ngettext ("Kriged from the %u nearest sample in each octant.",
                       "Kriged from the %u nearest samples in each octant.", near->per_quadrant),
          near->per_quadrant);
  else if (near->per_quadrant > 0)
    NOTE (notes,
          qd_ngettext ("Kriged from the %u nearest sample in each quadrant.",
                       "Kriged from the %u nearest samples in each quadrant.", near->per_quadrant),
          near->per_quadrant);
  else if (near->nmax > 0)
    NOTE (notes,
          qd_ngettext ("Kriged from the %u nearest sample.", "Kriged from the %u nearest samples.",
                       near->nmax),
          near->nmax);
  else
    NOTE (notes, "%s",
          isnan (near->radius) ? _ ("Kriged from all the samples.")
                               : _ ("Kriged from the samples within the search radius."));
}

static void
note_system (const QdKrigingPredictor *predictor, GPtrArray *notes)
{
  const QdKrigingPlan *plan = &predictor->problem.plan;

  if (predictor->samples->transform.kind == QD_TRANSFORM_NORMAL_SCORES)
    NOTE (notes, "%s", _ ("The variogram and the kriging are those of normal scores."));
  if (predictor->samples->transform.is_declustered)
    NOTE (notes, "%s", _ ("Clustered samples count less in the scores, by cell declustering."));
  if (predictor->samples->transform.kind == QD_TRANSFORM_NORMAL_SCORES && plan->n_drift == 1)
    NOTE (notes, "%s", _ ("The mean of the scores is estimated by ordinary kriging."));
  if (predictor->trend.kind == QD_KRIGING_SIMPLE)
    NOTE (notes, _ ("The mean is taken as known, at %s."), qd_label_number (plan->mean, 6).text);
  else if (predictor->trend.kind == QD_KRIGING_UNIVERSAL)
    NOTE (notes, "%s", _ ("The mean follows a plane."));
  if (plan->drift_is_external && !predictor->neighbourhood.is_global)
    NOTE (notes, "%s", _ ("The drift is left out where it is the same at all the neighbours."));
  if (plan->has_errors)
    NOTE (notes, "%s",
          _ ("Predictions and variances are those of the true values, without measurement error."));
}

static void
note_simulation (const QdSamples *samples, const QdSimulated *simulated, GPtrArray *notes)
{
  NOTE (notes,
        qd_ngettext ("%u realisation of a Gaussian field is drawn, with the seed %u.",
                     "%u realisations of a Gaussian field are drawn, with the seed %u.",
                     simulated->n_realisations),
        simulated->n_realisations, simulated->seed);
  if (samples->transform.kind == QD_TRANSFORM_NORMAL_SCORES)
    NOTE (
        notes, "%s",
        _ ("The field is one of normal scores, turned back into values within the samples’ range."));
  else if (samples->transform.kind == QD_TRANSFORM_LOG)
    NOTE (notes, "%s", _ ("The field is one of logarithms, turned back into values."));
}

static void
note_block (const QdKrigingSurfaceParams *params, GPtrArray *notes)
{
  g_autoptr (GString) sides = g_string_new (NULL);
  g_autoptr (GString) counts = g_string_new (NULL);

  for (guint i = 0; i < params->block.n; i++)
    {
      g_string_append_printf (sides, "%s%s", i > 0 ? "×" : "",
                              qd_label_number (params->block.values[i], 6).text);
      g_string_append_printf (counts, "%s%.0f", i > 0 ? "×" : "",
                              params->block_points.n > 0 ? params->block_points.values[i]
                                                         : QD_GAUSS_POINTS);
    }
  NOTE (notes,
        params->block_points.n > 0
            ? _ ("Each value is the mean over a block of %s, from %s evenly spaced points.")
            : _ ("Each value is the mean over a block of %s, from %s Gauss points."),
        sides->str, counts->str);
}

GStrv
qd_kriging_list_notes (const QdSamples *samples,
                       const QdKrigingPredictor *predictor,
                       const QdKrigingSurface *surface,
                       const QdKrigingFigureParams *params)
{
  const QdSimulated *simulated = surface != NULL ? surface->simulated : NULL;
  GPtrArray *notes = g_ptr_array_new ();

  note_rows (&samples->record, notes);
  note_places (samples, notes);
  note_site (samples, notes);
  if (predictor != NULL)
    {
      note_neighbourhood (&predictor->neighbourhood, predictor->samples->is_3d, notes);
      note_system (predictor, notes);
    }
  if (predictor != NULL && predictor->model.anisotropy_gain > 0)
    NOTE (
        notes,
        _ ("An anisotropy along %g° with a ratio of %g is fitted, as it cuts the leave-one-out error by %.0f%%."),
        predictor->model.structures->anisotropy.angle,
        predictor->model.structures->anisotropy.ratio, 100 * predictor->model.anisotropy_gain);
  if (predictor != NULL && predictor->model.has_no_sill)
    NOTE (notes, "%s", _ ("The variogram reaches no sill within the cutoff."));
  if (surface != NULL && surface->params.block.n > 0)
    note_block (&surface->params, notes);
  if (simulated != NULL)
    note_simulation (samples, simulated, notes);
  else if (params != NULL && qd_kriging_wants_exceedance (params)
           && samples->transform.kind != QD_TRANSFORM_INDICATOR)
    NOTE (notes, "%s", _ ("Probabilities assume normally distributed errors."));
  else if (params != NULL && params->units.quantiles.n > 0)
    NOTE (notes, "%s", _ ("Quantiles assume normally distributed errors."));
  if (params != NULL && !isnan (params->units.floor))
    NOTE (notes,
          simulated != NULL ? _ ("Simulated values below %s are raised to it.")
                            : _ ("Predictions below %s are raised to it."),
          qd_label_number (params->units.floor, 6).text);
  g_ptr_array_add (notes, NULL);
  return (GStrv) g_ptr_array_free (notes, FALSE);
}

char *
qd_kriging_join_notes (const QdSamples *samples,
                       const QdKrigingPredictor *predictor,
                       const QdKrigingSurface *surface,
                       const QdKrigingFigureParams *params)
{
  g_auto (GStrv) notes = qd_kriging_list_notes (samples, predictor, surface, params);
  g_autofree char *text = g_strjoinv (" ", notes), *model = NULL;

  if (predictor == NULL)
    return g_steal_pointer (&text);
  model = qd_variogram_model_describe (&predictor->model, 4, "; ");
  return g_strdup_printf ("%s %s.", text, model);
}
