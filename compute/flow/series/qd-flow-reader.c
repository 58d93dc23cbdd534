#include "qd-flow-reader.h"

#include "qd-file.h"
#include "qd-flow-beside.h"
#include "qd-flow-coast.h"
#include "qd-flow-mean.h"
#include "qd-flow-series-list.h"
#include "qd-question.h"
#include "qd-text.h"

/* Land and colour scales come from a few steps, and from fewer on a large grid. */
#define MAX_SAMPLED_STEPS 8
#define MAX_SAMPLED_TIDAL_STEPS 20
#define MAX_SAMPLED_NODES 4e6

#define DAY_S 86400

/* In m/s. Few currents are faster than the first, and nothing is faster than the others: larger
 * numbers are in smaller units. */
#define PLAUSIBLE_WATER 4
#define POSSIBLE_WATER 12
#define POSSIBLE_UNNAMED 60
#define POSSIBLE_AIR 160

typedef struct
{
  QdFlowField *field;      /* may be NULL */
  QdFlowSliceParams which; /* resolved */
} CachedField;

struct _QdFlowReader
{
  QdFlowSeries *series;
  int *is_damaged; /* for each step; atomic */

  GMutex lock; /* guards the rest */
  QdFlowFileCache *files;
  CachedField recent[2]; /* the latest first: panning asks for one again, and playing for a pair */
  QdFlowMean *mean;      /* the last that was asked for, or NULL */
  QdFlowSliceParams averaged;
  GHashTable *scales;     /* by level and colouring */
  GHashTable *land_masks; /* by level; the surface's is there from the start */
};

static void
clear_reader (gpointer data)
{
  QdFlowReader *self = data;

  g_clear_pointer (&self->recent[0].field, qd_flow_field_unref);
  g_clear_pointer (&self->recent[1].field, qd_flow_field_unref);
  g_clear_pointer (&self->mean, qd_flow_mean_free);
  g_hash_table_unref (self->scales);
  g_hash_table_unref (self->land_masks);
  qd_flow_file_cache_free (self->files);
  g_mutex_clear (&self->lock);
  g_free (self->is_damaged);
  qd_flow_series_free (self->series);
}

void
qd_flow_reader_unref (QdFlowReader *self)
{
  g_atomic_rc_box_release_full (self, clear_reader);
}

const QdFlowSeries *
qd_flow_reader_get_series (const QdFlowReader *self)
{
  return self->series;
}

gboolean
qd_flow_reader_is_damaged (const QdFlowReader *self, int step)
{
  return g_atomic_int_get (&self->is_damaged[step]);
}

gboolean
qd_flow_skip_damage (QdJob *job, const GError *problem, GError **error)
{
  const gboolean is_damage = g_error_matches (problem, QD_ERROR, QD_ERROR_INPUT);

  if (!is_damage)
    g_propagate_error (error, g_error_copy (problem));
  else if (job != NULL)
    qd_job_warn (job, _ ("%s The step is skipped."), problem->message);
  return is_damage;
}

/* Errors name the file and the step. */
static gboolean
fetch (QdFlowReader *self, int step, QdFlowRequest *request, QdJob *job, GError **error)
{
  const QdFlowSeries *series = self->series;
  g_autofree char *when = NULL;
  GError *problem = NULL;
  gboolean done;

  if (qd_job_check_cancelled (job, error))
    return FALSE;

  /* A layer is too little of a step to show that it is sound. */
  done = qd_flow_file_cache_read (self->files, step, request, job, &problem);
  if (!done || request->layer == NULL)
    g_atomic_int_set (&self->is_damaged[step], g_error_matches (problem, QD_ERROR, QD_ERROR_INPUT));
  if (done)
    return TRUE;

  if (!g_error_matches (problem, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG))
    {
      when = qd_flow_series_describe_step (series, step);
      g_prefix_error (&problem, "%s: ", when);
      qd_file_prefix_error (&problem, series->steps[step].part->paths[0]);
    }
  g_propagate_error (error, problem);
  return FALSE;
}

/* Hourly steps get more samples, which must catch every phase of the tide. */
static int
count_samples (const QdFlowSeries *series)
{
  const double nodes = (double) series->grid->columns * series->grid->rows;
  const int most = series->interval_s >= DAY_S ? MAX_SAMPLED_STEPS : MAX_SAMPLED_TIDAL_STEPS;

  return CLAMP (MAX_SAMPLED_NODES / nodes, 1, MIN (series->n_steps, most));
}

/* Sample @i of @n: the first and the last step, and others at uneven distances between them, so
 * that they do not all fall in one phase of a tide or a season. */
static int
choose_sample (const QdFlowSeries *series, int i, int n)
{
  const double spacing = (series->n_steps - 1.0) / MAX (n - 1, 1);
  const double jitter = i > 0 && i < n - 1 ? fmod (i * i * 0.618034, 1) - 0.5 : 0;

  return lround (i * spacing + jitter * (spacing - 1));
}

/* Replaces @field by a step that is not yet finished, or by NULL if that is damaged: the damage is
 * reported when the step itself is asked for. */
static gboolean
read_sample (QdFlowReader *self,
             int step,
             int level,
             QdFlowField **field,
             GArray *speeds,
             QdJob *job,
             GError **error)
{
  g_autoptr (GError) problem = NULL;
  QdFlowRequest request = { level };

  g_clear_pointer (field, qd_flow_field_unref);
  if (!fetch (self, step, &request, job, &problem))
    return qd_flow_skip_damage (NULL, problem, error);
  *field = request.field;
  if (speeds != NULL)
    qd_flow_scale_sample (*field, NULL, speeds);
  return TRUE;
}

static const QdFlowLandMask *
look_up_land (const QdFlowReader *self, int level)
{
  return g_hash_table_lookup (self->land_masks, GINT_TO_POINTER (level));
}

/* Makes the land mask of @level, and adds to @speeds, which may be NULL. The @first step is read
 * last and handed on, because it is the likeliest to be asked for next. */
static gboolean
sample_level (QdFlowReader *self,
              int level,
              QdFlowField **first,
              GArray *speeds,
              QdJob *job,
              GError **error)
{
  const QdFlowSeries *series = self->series;
  const QdFlowLandMask *surface = look_up_land (self, series->metadata->surface_level);
  const gboolean is_known = surface != NULL && surface->has_zero_land,
                 is_staggered = series->metadata->is_staggered;
  const int n = count_samples (series);
  g_autoptr (QdFlowLandMask) land = g_new0 (QdFlowLandMask, 1);
  g_autoptr (QdFlowField) last = NULL;

  for (int i = n - 1; i >= 0; i--)
    {
      if (!read_sample (self, choose_sample (series, i, n), level, first, speeds, job, error))
        return FALSE;
      if (*first != NULL
          && (n > 1 || is_staggered || is_known || qd_flow_field_may_have_zero_land (*first)))
        qd_flow_land_mask_add (land, *first);
    }

  /* One step cannot tell land from a sea that starts at rest. */
  if (n == 1 && series->n_steps > 1 && *first != NULL && qd_flow_field_may_have_zero_land (*first)
      && !read_sample (self, series->n_steps - 1, level, &last, speeds, job, error))
    return FALSE;
  if (last != NULL)
    qd_flow_land_mask_add (land, last);

  if (series->metadata->is_water)
    qd_flow_land_mask_finish (land, is_staggered, is_known);
  g_hash_table_insert (self->land_masks, GINT_TO_POINTER (level), g_steal_pointer (&land));
  return TRUE;
}

static const QdFlowLandMask *
find_land (QdFlowReader *self, int level, QdJob *job, GError **error)
{
  g_autoptr (QdFlowField) first = NULL;

  if (look_up_land (self, level) == NULL)
    sample_level (self, level, &first, NULL, job, error);
  return look_up_land (self, level);
}

/* Below the surface, what is missing is the sea floor. So a deeper level needs its land mask only
 * if land may be stored as zero, or if the step has no currents at all. */
static gboolean
apply_land (QdFlowReader *self, int level, QdFlowField *field, QdJob *job, GError **error)
{
  const int surface = self->series->metadata->surface_level;

  if (level == surface || look_up_land (self, surface)->has_zero_land || field->wet_cells == 0
      || qd_flow_field_may_have_zero_land (field))
    {
      const QdFlowLandMask *land = find_land (self, level, job, error);

      if (land == NULL)
        return FALSE;
      if (self->series->n_steps > 1 || land->has_zero_land)
        qd_flow_land_mask_apply (land, field);
    }
  return !qd_job_check_cancelled (job, error);
}

/* The field is not yet finished. */
static QdFlowField *
read_step (QdFlowReader *self, QdFlowSliceParams which, QdJob *job, GError **error)
{
  QdFlowRequest request = { which.level, which.colouring };

  if (fetch (self, which.time, &request, job, error)
      && !apply_land (self, which.level, request.field, job, error))
    g_clear_pointer (&request.field, qd_flow_field_unref);
  return request.field;
}

static gboolean
sum_steps (QdFlowReader *self, QdFlowSliceParams which, QdJob *job, GError **error)
{
  g_autoptr (QdFlowMean) mean = NULL;
  gboolean has_step = FALSE;

  g_clear_pointer (&self->mean, qd_flow_mean_free);
  if ((mean = qd_flow_mean_new (self->series->grid, error)) == NULL)
    return FALSE;

  for (QdFlowSliceParams step = which; step.time < which.time + which.n_averaged; step.time++)
    {
      g_autoptr (GError) problem = NULL;
      g_autoptr (QdFlowField) field = read_step (self, step, job, &problem);

      if (field != NULL)
        qd_flow_mean_add (mean, field, qd_flow_weigh_step (self->series, which, step.time));
      else if (!qd_flow_skip_damage (job, problem, error))
        return FALSE;
      has_step |= field != NULL;
      qd_job_set_progress (job, (step.time + 1.0 - which.time) / which.n_averaged);
    }
  if (!has_step)
    return qd_fail (error, QD_ERROR_INPUT, _ ("None of the time steps can be read."));

  self->mean = g_steal_pointer (&mean);
  self->averaged = which;
  return TRUE;
}

/* The same for a mean. Its sums serve every statistic. */
static QdFlowField *
read_mean (QdFlowReader *self, QdFlowSliceParams which, QdJob *job, GError **error)
{
  const QdFlowSliceParams *had = &self->averaged;
  const char *colouring = which.colouring;

  if (qd_flow_find_statistic (colouring) != QD_FLOW_N_STATISTICS)
    which.colouring = NULL;
  return (self->mean != NULL && had->time == which.time && had->n_averaged == which.n_averaged
          && had->level == which.level
          && (which.colouring == NULL || had->colouring == which.colouring))
                 || sum_steps (self, which, job, error)
             ? qd_flow_mean_make_field (self->mean, colouring, job, error)
             : NULL;
}

static gboolean
holds (const CachedField *cached, QdFlowSliceParams which)
{
  return cached->field != NULL && cached->which.time == which.time
         && cached->which.n_averaged == which.n_averaged && cached->which.level == which.level
         && g_strcmp0 (cached->which.colouring, which.colouring) == 0;
}

/* The field stays the cache's. */
static QdFlowField *
read_cached (QdFlowReader *self, QdFlowSliceParams which, QdJob *job, GError **error)
{
  const gboolean is_vorticity = qd_flow_is_vorticity (which.colouring);
  CachedField wanted = self->recent[1];

  if (holds (&self->recent[0], which))
    return self->recent[0].field;

  if (!holds (&wanted, which))
    {
      g_clear_pointer (&wanted.field, qd_flow_field_unref);
      wanted.which = which;
      which.colouring = is_vorticity ? NULL : which.colouring;
      wanted.field = (which.n_averaged > 0 ? read_mean : read_step) (self, which, job, error);
      if (wanted.field != NULL)
        qd_flow_field_finish (wanted.field, is_vorticity);
    }
  self->recent[1] = self->recent[0];
  self->recent[0] = wanted;
  return wanted.field;
}

QdFlowField *
qd_flow_reader_read (QdFlowReader *self, QdFlowSliceParams which, QdJob *job, GError **error)
{
  QD_LOCK_SCOPE (&self->lock);
  QdFlowField *field = qd_flow_series_resolve (self->series, &which, error)
                           ? read_cached (self, which, job, error)
                           : NULL;

  return field != NULL ? g_atomic_rc_box_acquire (field) : NULL;
}

gboolean
qd_flow_reader_read_layer (QdFlowReader *self,
                           QdFlowSliceParams which,
                           QdFlowLayer *layer,
                           QdJob *job,
                           GError **error)
{
  QD_LOCK_SCOPE (&self->lock);
  const int surface = self->series->metadata->surface_level;
  QdFlowRequest request = { .layer = layer };

  if (!qd_flow_series_resolve (self->series, &which, error))
    return FALSE;

  /* A section would otherwise sample the land of every level. */
  request.level = which.level;
  if ((layer->faces == NULL || which.level == surface
       || look_up_land (self, surface)->has_zero_land)
      && (request.land = find_land (self, which.level, job, error)) == NULL)
    return FALSE;
  return fetch (self, which.time, &request, job, error);
}

const QdFlowScale *
qd_flow_reader_find_scale (QdFlowReader *self, QdFlowSliceParams which, QdJob *job, GError **error)
{
  QD_LOCK_SCOPE (&self->lock);
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (double));
  g_autofree char *key = NULL;
  QdFlowScale *scale;

  if (which.colouring == NULL)
    return &self->series->speed_scale;

  key = g_strdup_printf ("%d %s", which.level, which.colouring);
  if ((scale = g_hash_table_lookup (self->scales, key)) != NULL)
    return scale;

  for (int n = count_samples (self->series), i = n - 1; i >= 0; i--)
    {
      g_autoptr (GError) problem = NULL;
      const QdFlowField *field;

      which.time = choose_sample (self->series, i, n);
      if ((field = read_cached (self, which, job, &problem)) != NULL)
        qd_flow_scale_sample (field, which.colouring, values);
      else if (!qd_flow_skip_damage (NULL, problem, error))
        return NULL;
    }

  scale = g_new (QdFlowScale, 1);
  *scale = qd_flow_scale_fit (values, which.colouring);
  g_hash_table_insert (self->scales, g_steal_pointer (&key), scale);
  return scale;
}

gboolean
qd_flow_reader_recall_scale (QdFlowReader *self, const char *key, QdFlowScale *scale)
{
  QD_LOCK_SCOPE (&self->lock);
  const QdFlowScale *kept = g_hash_table_lookup (self->scales, key);

  if (kept != NULL)
    *scale = *kept;
  return kept != NULL;
}

void
qd_flow_reader_keep_scale (QdFlowReader *self, const char *key, const QdFlowScale *scale)
{
  QD_LOCK_SCOPE (&self->lock);

  g_hash_table_insert (self->scales, g_strdup (key), g_memdup2 (scale, sizeof *scale));
}

static gboolean
check_units (QdFlowSeries *series, QdJob *job, GError **error)
{
  const QdFlowMetadata *metadata = series->metadata;
  const double plausible = !metadata->is_water        ? POSSIBLE_AIR
                           : metadata->lacks_units    ? PLAUSIBLE_WATER
                           : metadata->is_named_water ? POSSIBLE_WATER
                                                      : POSSIBLE_UNNAMED;

  if (series->speed_scale.high > plausible && series->params.speed_units == NULL)
    {
      (void) qd_ask (
          error,
          metadata->lacks_units
              ? _ ("“%s” has no units, and speeds of about %s are too high for m/s. What is it in?")
              : _ (
                  "By its units “%s” reaches about %s m/s, which cannot be. What is it really in?"),
          metadata->u_name, qd_label_number (series->speed_scale.high, 3).text);
      qd_file_prefix_error (error, ((QdFlowPart *) series->parts->pdata[0])->paths[0]);
      return qd_flow_offer_speed_units (error);
    }

  if (metadata->lacks_units)
    {
      qd_job_warn (job, _ ("“%s” has no units. Its speeds suit m/s, and are taken to be in that."),
                   metadata->u_name);
      qd_flow_notes_add (series->metadata->notes,
                         N_ ("The file gives no units, and m/s are assumed."), NULL, NULL);
    }
  return TRUE;
}

/* @first is NULL if no step can be read. */
static gboolean
note_land (QdFlowSeries *series,
           const QdFlowLandMask *land,
           const QdFlowField *first,
           GError **error)
{
  GPtrArray *notes = series->metadata->notes;

  series->lacks_land =
      first != NULL && !land->has_zero_land && !first->is_masked && !first->has_land
      && first->wet_cells + first->gap_cells < qd_flow_lattice_count (&first->native);
  if (land->has_zero_land)
    qd_flow_notes_add (notes, N_ ("Blocks that are always exactly zero are drawn as land."), NULL,
                       NULL);
  if (!qd_flow_series_choose_coast (series, first, error))
    return FALSE;
  if (series->lacks_land)
    qd_flow_notes_add (notes,
                       series->has_coast
                           ? N_ ("The land is GSHHG’s: the file has no land mask.")
                           : N_ ("Plain grey is land or has no data: the file has no land mask."),
                       NULL, NULL);
  return TRUE;
}

/* Completes the series with what a few steps show of its surface, and caches the first step. */
static gboolean
sample_surface (QdFlowReader *self, QdJob *job, GError **error)
{
  const int level = self->series->metadata->surface_level;
  g_autoptr (GArray) speeds = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (QdFlowField) first = NULL;
  const QdFlowLandMask *land;

  if (!sample_level (self, level, &first, speeds, job, error))
    return FALSE;

  land = look_up_land (self, level);
  for (guint i = speeds->len; land->has_zero_land && i-- > 0;)
    if (g_array_index (speeds, double, i) <= (first != NULL ? first->still_speed : 0))
      g_array_remove_index_fast (speeds, i);
  self->series->speed_scale = qd_flow_scale_fit (speeds, NULL);
  if (!check_units (self->series, job, error)
      || (first != NULL && !apply_land (self, level, first, job, error)))
    return FALSE;

  if (first != NULL)
    qd_flow_field_finish (first, FALSE);
  if (!note_land (self->series, land, first, error))
    return FALSE;

  self->recent[0] = (CachedField){ g_steal_pointer (&first), { 0, level } };
  return TRUE;
}

static gboolean
list_steps (QdFlowReader *self,
            const char *const *paths,
            const QdFlowReadParams *params,
            QdJob *job,
            GError **error)
{
  g_clear_pointer (&self->files, qd_flow_file_cache_free);
  g_clear_pointer (&self->series, qd_flow_series_free);
  self->series = qd_flow_series_new (paths, params);
  self->files = qd_flow_file_cache_new (self->series);
  return qd_flow_series_list (self->series, self->files, job, error);
}

/* NEMO keeps each component in a file of its own, and the land and the cells' sizes in a third. */
static gboolean
may_lack_mask (const QdFlowSeries *series)
{
  return series->metadata->is_staggered && series->steps[0].part->paths[1] != NULL
         && series->grid_paths->len == 0;
}

/* Files that are not whole alone are tried again with what they need from beside them. */
static gboolean
list_files (QdFlowReader *self,
            const char *const *paths,
            const QdFlowReadParams *params,
            QdJob *job,
            GError **error)
{
  g_autoptr (GError) problem = NULL;
  g_auto (GStrv) more = NULL;
  const gboolean is_listed = list_steps (self, paths, params, job, &problem);
  guint n_given;

  if (is_listed ? may_lack_mask (self->series) : self->series->metadata == NULL)
    more = qd_flow_look_beside (self->series, params, job);
  if (more == NULL)
    {
      if (!is_listed)
        g_propagate_error (error, g_steal_pointer (&problem));
      return is_listed;
    }

  n_given = g_strv_length (self->series->paths);
  if (!list_steps (self, (const char *const *) more, params, job, error))
    return FALSE;

  for (guint i = n_given; more[i] != NULL; i++)
    if (i == n_given || g_ptr_array_find (self->series->grid_paths, self->series->paths[i], NULL))
      {
        g_autofree char *name = g_filename_display_basename (more[i]);

        qd_flow_notes_add (self->series->metadata->notes,
                           N_ ("“%s” was found in the same folder, and is read too."), name, NULL);
      }
  return TRUE;
}

QdFlowReader *
qd_flow_reader_open (const char *const *paths,
                     const QdFlowReadParams *params,
                     QdJob *job,
                     GError **error)
{
  g_autoptr (QdFlowReader) self = NULL;
  g_autoptr (GError) problem = NULL;

  g_return_val_if_fail (paths[0] != NULL, NULL);

  if (!qd_flow_time_units_parse (&(QdFlowTimeUnits){ 0 }, "days since 2000-01-01", params->calendar,
                                 &problem))
    return qd_fail_null (error, QD_ERROR_USAGE, "%s", problem->message);

  self = g_atomic_rc_box_new0 (QdFlowReader);
  self->scales = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->land_masks =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) qd_flow_land_mask_free);
  g_mutex_init (&self->lock);
  if (!list_files (self, paths, params, job, error))
    return NULL;

  self->is_damaged = g_new0 (int, self->series->n_steps);
  return sample_surface (self, job, error) ? g_steal_pointer (&self) : NULL;
}
