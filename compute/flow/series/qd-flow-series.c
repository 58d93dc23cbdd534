#include "qd-flow-file-cache.h"

#include "qd-file.h"
#include "qd-question.h"
#include "qd-text.h"

/* In m/s. Few currents are faster than the first, and nothing is faster than the others: larger
 * numbers are in smaller units. */
#define PLAUSIBLE_WATER 4
#define POSSIBLE_WATER 12
#define POSSIBLE_UNNAMED 60
#define POSSIBLE_AIR 160

/* A file that gives no depth is of the surface, as is one at most this many metres down. */
#define NEAR_SURFACE 15

/* The highest of a few terrain-following levels is the surface only within this part of the depth.
 */
#define TOP_SIGMA 0.25

static void
forget (QdFlowKept *kept)
{
  g_clear_pointer (&kept->field, qd_flow_field_unref);
  g_clear_pointer (&kept->colouring, g_free);
}

static void
clear_reading (QdFlowReading *reading)
{
  g_free (reading->u_name);
  g_free (reading->v_name);
  g_free (reading->lon_name);
  g_free (reading->lat_name);
  g_free (reading->speed_units);
  g_free (reading->calendar);
}

void
qd_flow_series_start_again (QdFlowSeries *series, const QdFlowReading *reading)
{
  QdFlowReader *reader = series->reader;

  g_clear_pointer (&reader->file, qd_flow_file_close);
  g_clear_pointer (&series->contents, qd_flow_contents_unref);
  series->grid = NULL;
  g_array_set_size (reader->parts, 0);

  clear_reading (&reader->reading);
  reader->reading = *reading;
  reader->reading.u_name = g_strdup (reading->u_name);
  reader->reading.v_name = g_strdup (reading->v_name);
  reader->reading.lon_name = g_strdup (reading->lon_name);
  reader->reading.lat_name = g_strdup (reading->lat_name);
  reader->reading.speed_units = g_strdup (reading->speed_units);
  reader->reading.calendar = g_strdup (reading->calendar);
}

static void
clear_series (gpointer data)
{
  QdFlowSeries *series = data;
  QdFlowReader *reader = series->reader;

  g_clear_pointer (&reader->file, qd_flow_file_close);
  forget (&reader->kept[0]);
  forget (&reader->kept[1]);
  g_hash_table_unref (reader->scales);
  g_hash_table_unref (reader->coverages);
  g_hash_table_unref (reader->listed);
  g_hash_table_unref (reader->appended);
  g_clear_error (&reader->unheard);
  g_mutex_clear (&reader->lock);
  g_array_unref (reader->parts);
  g_ptr_array_unref (reader->grid_paths);
  clear_reading (&reader->reading);
  g_free (reader);

  g_clear_pointer (&series->contents, qd_flow_contents_unref);
  g_ptr_array_unref (series->notes);
  g_strfreev (series->paths);
  g_free (series->steps);
}

void
qd_flow_series_unref (QdFlowSeries *series)
{
  g_atomic_rc_box_release_full (series, clear_series);
}

/* The first file to be opened sets the grid and the variables for all. */
static void
adopt_contents (QdFlowSeries *series, QdFlowContents *contents)
{
  QdFlowReading *reading = &series->reader->reading;

  series->contents = g_atomic_rc_box_acquire (contents);
  series->grid = contents->grid;
  g_free (reading->u_name);
  g_free (reading->v_name);
  reading->u_name = g_strdup (contents->u_name);
  reading->v_name = g_strdup (contents->v_name);
}

/* @contents give depths, and another file of the series does not. */
static gboolean
check_lone_depth (const QdFlowContents *contents, QdJob *job, GError **error)
{
  g_autofree char *depth = qd_flow_contents_describe_depth (contents, 0);

  if (contents->n_levels == 1 && fabs (contents->levels[0]) * contents->level_metres > NEAR_SURFACE)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("Some of the files are at %s and others give no depth, so they cannot be one series."),
        depth);
  qd_job_warn (job, _ ("Only some of the files give a depth. All are taken to be at the same."));
  return TRUE;
}

static gboolean
check_belongs (const QdFlowSeries *series,
               const QdFlowContents *contents,
               QdJob *job,
               GError **error)
{
  const QdFlowContents *first = series->contents;
  g_autofree char *depth = NULL, *first_depth = NULL;

  if (!qd_flow_grid_equal (contents->grid, series->grid) || contents->n_levels != first->n_levels)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("Its grid differs from the first file’s, so they cannot be one series."));
  if (qd_flow_contents_differ_in_depth (contents, first, &depth, &first_depth))
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("Its currents are at %s and the first file’s at %s, so they cannot be one series."),
        depth, first_depth);
  if (contents->lacks_units != first->lacks_units)
    {
      (void) qd_ask (error, _ ("Only some of the files give units. What are they all in?"));
      return qd_flow_offer_speed_units (error);
    }
  if (!g_str_equal (contents->subject, first->subject))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("It holds “%s” and the first file “%s”, so they cannot be one series."),
                    _ (contents->subject), _ (first->subject));
  return (contents->levels == NULL) == (first->levels == NULL)
         || check_lone_depth (first->levels != NULL ? first : contents, job, error);
}

const QdFlowContents *
qd_flow_series_switch (QdFlowSeries *series,
                       int part,
                       gboolean *is_foreign,
                       QdJob *job,
                       GError **error)
{
  QdFlowReader *reader = series->reader;
  g_autoptr (QdFlowFile) file = NULL;
  QdFlowContents *contents;

  if (reader->file != NULL && reader->part == part)
    return qd_flow_file_get_contents (reader->file);

  file = qd_flow_file_open (g_array_index (reader->parts, QdFlowPart, part).paths,
                            reader->grid_paths, &reader->reading, series->grid, job, error);
  if (file == NULL)
    return NULL;

  contents = qd_flow_file_get_contents (file);
  if (series->contents == NULL)
    adopt_contents (series, contents);
  else if (!check_belongs (series, contents, job, error))
    {
      *is_foreign = TRUE;
      return NULL;
    }

  g_clear_pointer (&reader->file, qd_flow_file_close);
  reader->file = g_steal_pointer (&file);
  reader->part = part;
  return contents;
}

const QdFlowTint *
qd_flow_series_find_tint (const QdFlowSeries *series, const char *colouring)
{
  const GArray *tints = series->contents->tints;

  if (qd_flow_is_speed (colouring) || qd_flow_is_vorticity (colouring))
    return NULL;
  for (guint i = 0; i < tints->len; i++)
    if (g_strcmp0 (g_array_index (tints, QdFlowTint, i).name, colouring) == 0)
      return &g_array_index (tints, QdFlowTint, i);
  return NULL;
}

static gboolean
check_colouring (const QdFlowSeries *series, const char *colouring, GError **error)
{
  g_autoptr (GString) choices = NULL;

  if (qd_flow_is_speed (colouring) || qd_flow_is_vorticity (colouring)
      || qd_flow_series_find_tint (series, colouring) != NULL)
    return TRUE;

  choices = g_string_new (QD_FLOW_SPEED ", " QD_FLOW_VORTICITY);
  for (guint i = 0; i < series->contents->tints->len; i++)
    g_string_append_printf (choices, ", %s",
                            g_array_index (series->contents->tints, QdFlowTint, i).name);
  return qd_fail (error, QD_ERROR_USAGE, _ ("The map cannot be coloured by “%s”. Choose from: %s."),
                  colouring, choices->str);
}

static gboolean
check_request (const QdFlowSeries *series, int step, int level, QdJob *job, GError **error)
{
  if (step < 0 || step >= series->n_steps)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("There is no time step %d: they are numbered from 0 to %d."), step,
                    series->n_steps - 1);
  if (level < 0 || level >= series->contents->n_levels)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("There is no level %d: they are numbered from 0 to %d."), level,
                    series->contents->n_levels - 1);
  return !qd_job_check_cancelled (job, error);
}

/* Errors name the file and the step. Surveys pass over what they cannot read, but a changed
 * file or a lack of memory must not go on to alter the colours: see check_surveys (). */
static gboolean
fetch (QdFlowSeries *series, QdFlowRequest *request, QdJob *job, GError **error)
{
  QdFlowReader *reader = series->reader;
  QdFlowStep *step = &series->steps[request->step];
  g_autofree char *when = NULL;
  GError *problem = NULL;
  const gboolean done = qd_flow_series_fetch (series, request, job, &problem);

  if (!done || request->place == NULL)
    g_atomic_int_set (&step->is_damaged, g_error_matches (problem, QD_ERROR, QD_ERROR_INPUT));
  if (done)
    return TRUE;

  if (!g_error_matches (problem, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG))
    {
      when = qd_flow_series_describe_step (series, request->step);
      g_prefix_error (&problem, "%s: ", when);
      qd_file_prefix_error (&problem,
                            g_array_index (reader->parts, QdFlowPart, step->part).paths[0]);
    }
  if (problem->domain == G_IO_ERROR ? problem->code == G_IO_ERROR_WRONG_ETAG
                                    : g_error_matches (problem, QD_ERROR, QD_ERROR_MEMORY))
    {
      g_clear_error (&reader->unheard);
      reader->unheard = error == NULL ? g_error_copy (problem) : NULL;
    }
  g_propagate_error (error, problem);
  return FALSE;
}

/* Reports what a survey met, to the first who listens. */
static gboolean
check_surveys (QdFlowSeries *series, GError **error)
{
  if (series->reader->unheard == NULL || error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&series->reader->unheard));
  return FALSE;
}

QdFlowField *
qd_flow_series_read_raw (QdFlowSeries *series,
                         int step,
                         int level,
                         const char *tint,
                         QdJob *job,
                         GError **error)
{
  QdFlowRequest request = { step, level, tint };

  return fetch (series, &request, job, error) ? request.field : NULL;
}

/* Below the surface, what is missing is the sea floor, so other steps are read only to judge zeros,
 * or a step that has nothing at all.
 */
static gboolean
finish_field (QdFlowSeries *series,
              QdFlowField *field,
              int level,
              const char *colouring,
              QdJob *job,
              GError **error)
{
  const int top = series->contents->surface_level;
  const QdFlowCoverage *coverage = qd_flow_series_get_coverage (series, top, job);

  if (coverage != NULL && level != top)
    coverage =
        coverage->has_zero_land || field->wet_cells == 0 || qd_flow_field_may_have_zero_land (field)
            ? qd_flow_series_get_coverage (series, level, job)
            : NULL;
  if (qd_job_check_cancelled (job, error) || !check_surveys (series, error))
    return FALSE;

  if (coverage != NULL && (series->n_steps > 1 || coverage->has_zero_land))
    qd_flow_coverage_apply (coverage, field);
  qd_flow_field_finish (field, qd_flow_is_vorticity (colouring));
  return TRUE;
}

static QdFlowField *
read_field (QdFlowSeries *series,
            int step,
            int level,
            const char *colouring,
            QdJob *job,
            GError **error)
{
  const char *tint = qd_flow_series_find_tint (series, colouring) != NULL ? colouring : NULL;
  g_autoptr (QdFlowField) field = qd_flow_series_read_raw (series, step, level, tint, job, error);

  return field != NULL && finish_field (series, field, level, colouring, job, error)
             ? g_steal_pointer (&field)
             : NULL;
}

static gboolean
holds (const QdFlowKept *kept, int step, int level, const char *colouring)
{
  return kept->field != NULL && kept->step == step && kept->level == level
         && g_strcmp0 (kept->colouring, colouring) == 0;
}

QdFlowField *
qd_flow_series_read (QdFlowSeries *series,
                     int step,
                     int level,
                     const char *colouring,
                     QdJob *job,
                     GError **error)
{
  QD_LOCK_SCOPE (&series->reader->lock);
  QdFlowKept *kept = series->reader->kept;

  if (!check_request (series, step, level, job, error)
      || !check_colouring (series, colouring, error) || !check_surveys (series, error))
    return NULL;

  if (qd_flow_is_speed (colouring))
    colouring = NULL;
  if (!holds (&kept[0], step, level, colouring))
    {
      QdFlowKept older = kept[1];

      if (!holds (&older, step, level, colouring))
        {
          forget (&older);
          older = (QdFlowKept){ read_field (series, step, level, colouring, job, error), step,
                                level, g_strdup (colouring) };
        }
      kept[1] = kept[0];
      kept[0] = older;
    }
  return kept[0].field != NULL ? g_atomic_rc_box_acquire (kept[0].field) : NULL;
}

gboolean
qd_flow_series_probe (QdFlowSeries *series,
                      int step,
                      int level,
                      QdFlowLonLat place,
                      QdFlowNode *current,
                      QdJob *job,
                      GError **error)
{
  QD_LOCK_SCOPE (&series->reader->lock);
  QdFlowRequest request = { step, level, .place = &place };

  if (!check_request (series, step, level, job, error))
    return FALSE;

  request.coverage = qd_flow_series_get_coverage (series, level, job);
  if (!check_surveys (series, error) || !fetch (series, &request, job, error))
    return FALSE;
  *current = request.current;
  return TRUE;
}

gboolean
qd_flow_skip_damage (QdJob *job, const GError *problem, GError **error)
{
  const gboolean is_damage = g_error_matches (problem, QD_ERROR, QD_ERROR_INPUT);

  if (is_damage)
    qd_job_warn (job, _ ("%s The step is skipped."), problem->message);
  else
    g_propagate_error (error, g_error_copy (problem));
  return is_damage;
}

static gboolean
check_units (QdFlowSeries *series, QdJob *job, GError **error)
{
  const QdFlowContents *contents = series->contents;
  const double plausible = !contents->is_water     ? POSSIBLE_AIR
                           : contents->lacks_units ? PLAUSIBLE_WATER
                           : contents->says_water  ? POSSIBLE_WATER
                                                   : POSSIBLE_UNNAMED;

  if (series->top_speed > plausible && series->reader->reading.speed_units == NULL)
    {
      (void) qd_ask (
          error,
          contents->lacks_units
              ? _ ("“%s” has no units, and speeds of about %s are too high for m/s. What is it in?")
              : _ (
                  "By its units “%s” reaches about %s m/s, which cannot be. What is it really in?"),
          contents->u_name, qd_label_number (series->top_speed, 3).text);
      qd_file_prefix_error (error, g_array_index (series->reader->parts, QdFlowPart, 0).paths[0]);
      return qd_flow_offer_speed_units (error);
    }

  if (contents->lacks_units)
    {
      qd_job_warn (job, _ ("“%s” has no units. Its speeds suit m/s, and are taken to be in that."),
                   contents->u_name);
      qd_flow_add_note (series->notes, N_ ("The file gives no units, and m/s are assumed."), NULL,
                        NULL);
    }
  return TRUE;
}

static void
judge_land (QdFlowSeries *series, const QdFlowField *first, QdJob *job)
{
  const QdFlowCoverage *coverage =
      qd_flow_series_get_coverage (series, series->contents->surface_level, job);
  const gsize n = (gsize) first->data.columns * first->data.rows;

  series->lacks_land = !coverage->has_zero_land && !first->is_masked && !first->has_land
                       && first->wet_cells + first->gap_cells < n;
  if (coverage->has_zero_land)
    qd_flow_add_note (series->notes, N_ ("Blocks that are always exactly zero are drawn as land."),
                      NULL, NULL);
  else if (series->lacks_land)
    qd_flow_add_note (series->notes,
                      N_ ("Plain grey is land or has no data: the file has no land mask."), NULL,
                      NULL);
}

QdFlowSeries *
qd_flow_series_open (const char *const *paths,
                     const QdFlowReading *reading,
                     QdJob *job,
                     GError **error)
{
  g_autoptr (QdFlowSeries) series = g_atomic_rc_box_new0 (QdFlowSeries);
  g_autoptr (QdFlowField) first = NULL;
  int top;

  series->paths = qd_flow_expand_folders (paths);
  series->notes = qd_flow_notes_new ();
  series->reader = g_new (QdFlowReader, 1);
  *series->reader = (QdFlowReader){
    .parts = g_array_new (FALSE, FALSE, sizeof (QdFlowPart)),
    .grid_paths = g_ptr_array_new (),
    .listed = g_hash_table_new_full (NULL, NULL, NULL, g_free),
    .appended = g_hash_table_new_full (NULL, NULL, NULL, g_free),
    .scales = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .coverages = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) qd_flow_coverage_free),
  };
  g_mutex_init (&series->reader->lock);
  g_return_val_if_fail (paths[0] != NULL, NULL);

  qd_flow_series_note_files (series);
  if (!qd_flow_series_list_steps (series, reading, job, error))
    return NULL;
  qd_flow_series_find_gaps (series);

  top = series->contents->surface_level;
  first = qd_flow_series_survey (series, job);
  if (qd_job_check_cancelled (job, error) || !check_surveys (series, error)
      || !check_units (series, job, error)
      || (first != NULL && !finish_field (series, first, top, NULL, job, error)))
    return NULL;

  if (first != NULL)
    judge_land (series, first, job);
  series->reader->kept[0] = (QdFlowKept){ g_steal_pointer (&first), 0, top };
  return g_steal_pointer (&series);
}

GStrv
qd_flow_series_list_conventions (const QdFlowSeries *series)
{
  g_autoptr (GStrvBuilder) sentences = g_strv_builder_new ();

  qd_flow_word_notes (series->contents->notes, sentences);
  qd_flow_word_notes (series->notes, sentences);
  return g_strv_builder_end (sentences);
}

char *
qd_flow_series_describe_level (const QdFlowSeries *series, int level)
{
  const QdFlowContents *contents = series->contents;
  char *depth = qd_flow_contents_describe_depth (contents, level);

  if (depth != NULL)
    return depth;
  if (contents->is_sigma && contents->levels[level] >= -1 && contents->levels[level] < -TOP_SIGMA)
    return g_strdup_printf (_ ("Level %d (σ = %s)"), level,
                            qd_label_number (contents->levels[level], 3).text);
  return g_strdup_printf (level == contents->surface_level && !contents->lacks_surface
                              ? _ ("Level %d (surface)")
                              : _ ("Level %d"),
                          level);
}

char *
qd_flow_series_describe_grid (const QdFlowSeries *series)
{
  const QdFlowGrid *grid = series->grid;
  const QdSize size = qd_flow_grid_get_size (grid);
  GString *text = g_string_new (NULL);

  if (grid->mesh != NULL)
    g_string_printf (
        text, _ ("%d × %d curvilinear cells of about %s km"), size.width, size.height,
        qd_label_number (grid->mesh->spacing * QD_RADIANS_PER_DEGREE * QD_FLOW_EARTH_RADIUS_KM, 2)
            .text);
  else
    g_string_printf (text, _ ("%d × %d cells of about %s° × %s°"), size.width, size.height,
                     qd_label_number (qd_extent_width (&grid->extent) / size.width, 3).text,
                     qd_label_number (qd_extent_height (&grid->extent) / size.height, 3).text);

  if (series->contents->is_staggered)
    g_string_append_printf (text, "\n%s", _ ("Staggered currents brought to the cells’ centres"));
  if (grid->mesh != NULL)
    g_string_append_printf (text, "\n%s",
                            series->contents->is_turned
                                ? _ ("Turned from the grid’s axes to east and north")
                                : _ ("Already east and north, so not turned"));
  return g_string_free (text, FALSE);
}
