#include "qd-flow-series-private.h"

#include "qd-file.h"
#include "qd-sort.h"
#include "qd-text.h"

/* A legend comes from a few steps spread over the series, and from fewer of a large grid. */
#define MAX_SAMPLED_STEPS 8
#define MAX_SAMPLED_NODES 4e6
#define SAMPLES_PER_STEP 50000
#define CLIPPED 0.01

static void
forget (QdFlowKept *kept)
{
  g_clear_pointer (&kept->field, qd_flow_field_unref);
  g_clear_pointer (&kept->colouring, g_free);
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
  g_mutex_clear (&reader->lock);
  g_array_unref (reader->parts);
  g_free (reader->reading.u_name);
  g_free (reader->reading.v_name);
  g_free (reader->reading.speed_units);
  g_free (reader->reading.calendar);
  g_free (reader);

  g_clear_pointer (&series->contents, qd_flow_contents_unref);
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
  if ((contents->levels == NULL) != (first->levels == NULL))
    qd_job_warn (job, _ ("Only some of the files give a depth. All are taken to be at the same."));
  return TRUE;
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

  file = qd_flow_file_open (g_array_index (reader->parts, QdFlowPart, part).paths, &reader->reading,
                            series->grid, job, error);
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

static gboolean
is_vorticity (const char *colouring)
{
  return g_strcmp0 (colouring, QD_FLOW_VORTICITY) == 0;
}

const QdFlowTint *
qd_flow_series_find_tint (const QdFlowSeries *series, const char *colouring)
{
  const GArray *tints = series->contents->tints;

  if (qd_flow_is_speed (colouring) || is_vorticity (colouring))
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

  if (qd_flow_is_speed (colouring) || is_vorticity (colouring)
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

static gboolean
open_step (QdFlowSeries *series, int step, QdJob *job, GError **error)
{
  return qd_flow_series_switch (series, series->steps[step].part, &(gboolean){ FALSE }, job, error)
         != NULL;
}

/* Names the step in @problem, and passes that on. */
static void
blame_step (QdFlowSeries *series, int step, GError *problem, GError **error)
{
  g_autofree char *when = qd_flow_series_describe_step (series, step);

  g_atomic_int_set (&series->steps[step].is_damaged,
                    g_error_matches (problem, QD_ERROR, QD_ERROR_INPUT));
  g_prefix_error (&problem, "%s: ", when);
  qd_file_prefix_error (
      &problem,
      g_array_index (series->reader->parts, QdFlowPart, series->steps[step].part).paths[0]);
  g_propagate_error (error, problem);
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
  GError *problem = NULL;
  QdFlowField *field = open_step (series, step, job, &problem)
                           ? qd_flow_file_read (series->reader->file, series->steps[step].index,
                                                level, tint, job, &problem)
                           : NULL;

  if (field == NULL)
    {
      blame_step (series, step, problem, error);
      return NULL;
    }
  g_atomic_int_set (&series->steps[step].is_damaged, FALSE);
  qd_flow_field_finish (field, is_vorticity (colouring));
  return field;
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
      || !check_colouring (series, colouring, error))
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
  GError *problem = NULL;

  if (!check_request (series, step, level, job, error))
    return FALSE;
  if (open_step (series, step, job, &problem)
      && qd_flow_file_probe (series->reader->file, series->steps[step].index, level, place, current,
                             &problem))
    return TRUE;

  blame_step (series, step, problem, error);
  return FALSE;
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

/* Vorticity is only on the map; the rest is sampled from the file's own nodes. */
static void
sample_field (const QdFlowField *field, const char *colouring, GArray *values)
{
  const QdFlowLattice *lattice = is_vorticity (colouring) ? &field->map : &field->data;
  const gsize n = (gsize) lattice->columns * lattice->rows;

  for (gsize i = 0; i < n; i += field->wet_cells / SAMPLES_PER_STEP | 1)
    {
      const QdFlowNode node = lattice->nodes[i];
      const double value = qd_flow_is_speed (colouring) ? hypotf (node.east, node.north)
                           : is_vorticity (colouring)   ? fabsf (node.tint)
                                                        : node.tint;

      if (node.shore > 0.5f)
        g_array_append_val (values, value);
    }
}

/* Ends on the first step, which is the likeliest to be asked for next. A damaged step is reported
 * when it is asked for. */
static void
find_percentiles (QdFlowSeries *series,
                  int level,
                  const char *colouring,
                  QdJob *job,
                  double *low,
                  double *high)
{
  const double nodes = (double) series->grid->x.count * series->grid->y.count;
  const int n = CLAMP (MAX_SAMPLED_NODES / nodes, 1, MIN (series->n_steps, MAX_SAMPLED_STEPS));
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (double));

  for (gint64 i = n - 1; i >= 0; i--)
    {
      g_autoptr (QdFlowField) field = qd_flow_series_read (
          series, i * (series->n_steps - 1) / MAX (n - 1, 1), level, colouring, job, NULL);

      if (field != NULL)
        sample_field (field, colouring, values);
    }

  *low = *high = 0;
  if (values->len > 0)
    {
      qd_sort_doubles ((double *) values->data, values->len);
      *low = qd_sorted_quantile ((double *) values->data, values->len, CLIPPED);
      *high = qd_sorted_quantile ((double *) values->data, values->len, 1 - CLIPPED);
    }
}

static double
round_up (double value)
{
  static const double marks[] = { 1, 1.2, 1.6, 2, 2.5, 3, 4, 5, 6, 8, 10 };
  const double decade = pow (10, floor (log10 (value)));
  guint i = 0;

  if (!(value > 1e-6))
    return 1;
  while (i + 1 < G_N_ELEMENTS (marks) && marks[i] * decade < value)
    i++;
  return marks[i] * decade;
}

static QdFlowScale
choose_scale (QdFlowSeries *series, int level, const char *colouring, QdJob *job)
{
  double low, high, unit;

  find_percentiles (series, level, colouring, job, &low, &high);
  if (is_vorticity (colouring))
    return (QdFlowScale){ QD_COLORMAP_SWIRL, -round_up (high), round_up (high) };
  if (high - low <= 1e-6 * fabs (high))
    return (QdFlowScale){ QD_COLORMAP_EMBER, low - MAX (fabs (low) / 100, 1),
                          high + MAX (fabs (high) / 100, 1) };

  unit = pow (10, floor (log10 ((high - low) / 4)));
  return (QdFlowScale){ QD_COLORMAP_EMBER, floor (low / unit) * unit, ceil (high / unit) * unit };
}

/* Speeds keep the surface's scale at every depth, so that they can be compared. */
QdFlowScale
qd_flow_series_get_scale (QdFlowSeries *series, int level, const char *colouring, QdJob *job)
{
  QdFlowReader *reader = series->reader;
  g_autofree char *key = NULL;
  const QdFlowScale *known;
  QdFlowScale scale;

  if (qd_flow_is_speed (colouring))
    return (QdFlowScale){ QD_COLORMAP_TIDE, 0, series->top_speed };

  key = g_strdup_printf ("%d %s", level, colouring);
  g_mutex_lock (&reader->lock);
  known = g_hash_table_lookup (reader->scales, key);
  g_mutex_unlock (&reader->lock);
  if (known != NULL)
    return *known;

  scale = choose_scale (series, level, colouring, job);
  g_mutex_lock (&reader->lock);
  if (!qd_job_check_cancelled (job, NULL) && !g_hash_table_contains (reader->scales, key))
    g_hash_table_insert (reader->scales, g_steal_pointer (&key), g_memdup2 (&scale, sizeof scale));
  g_mutex_unlock (&reader->lock);
  return scale;
}

QdFlowSeries *
qd_flow_series_open (const char *const *paths,
                     const QdFlowReading *reading,
                     QdJob *job,
                     GError **error)
{
  g_autoptr (QdFlowSeries) series = g_atomic_rc_box_new0 (QdFlowSeries);
  double low, high;

  series->paths = qd_flow_expand_folders (paths);
  series->reader = g_new (QdFlowReader, 1);
  *series->reader = (QdFlowReader){
    { g_strdup (reading->u_name), g_strdup (reading->v_name), reading->axes,
      g_strdup (reading->speed_units), g_strdup (reading->calendar), reading->keeps_flagged },
    g_array_new (FALSE, FALSE, sizeof (QdFlowPart)),
    .scales = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
  };
  g_mutex_init (&series->reader->lock);
  g_return_val_if_fail (paths[0] != NULL, NULL);

  if (!qd_flow_series_list_steps (series, job, error))
    return NULL;

  find_percentiles (series, series->contents->surface_level, NULL, job, &low, &high);
  series->top_speed = round_up (high);
  return qd_job_check_cancelled (job, error) ? NULL : g_steal_pointer (&series);
}

char *
qd_flow_series_describe_step (const QdFlowSeries *series, int step)
{
  const QdFlowDate *date = &series->steps[step].date;

  if (!qd_flow_date_is_known (date))
    return g_strdup_printf (_ ("Time step %d of %d"), step + 1, series->n_steps);
  if (series->has_clock)
    return g_strdup_printf ("%04d-%02d-%02d %02d:%02d UTC", date->year, date->month, date->day,
                            date->second / 3600, date->second / 60 % 60);
  return g_strdup_printf ("%04d-%02d-%02d", date->year, date->month, date->day);
}

char *
qd_flow_series_describe_level (const QdFlowSeries *series, int level)
{
  const QdFlowContents *contents = series->contents;
  char *depth = qd_flow_contents_describe_depth (contents, level);

  if (depth != NULL)
    return depth;
  return g_strdup_printf (
      level == contents->surface_level ? _ ("Level %d (surface)") : _ ("Level %d"), level);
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
