#include "qd-flow-series.h"

#include "qd-file.h"
#include "qd-flow-file.h"
#include "qd-sort.h"
#include "qd-text.h"

/* The colour scale comes from a few steps spread over the series, and from fewer of a large grid.
 */
#define MAX_SAMPLED_STEPS 8
#define MAX_SAMPLED_NODES 4e6
#define SAMPLES_PER_STEP 50000
#define TOP_QUANTILE 0.99

/* Keeps the last file open, and the last field: panning and zooming ask for it again and again. */
struct _QdFlowReader
{
  GStrv paths;

  GMutex lock; /* guards the rest */
  QdFlowFile *file;
  int file_index;
  QdFlowField *field;
  int field_step, field_level;
};

static void
clear_series (gpointer data)
{
  QdFlowSeries *series = data;
  QdFlowReader *reader = series->reader;

  g_clear_pointer (&reader->file, qd_flow_file_close);
  g_clear_pointer (&reader->field, qd_flow_field_unref);
  g_mutex_clear (&reader->lock);
  g_strfreev (reader->paths);
  g_free (reader);

  g_clear_pointer (&series->grid, qd_flow_grid_unref);
  g_free (series->u_name);
  g_free (series->v_name);
  g_free (series->steps);
  g_free (series->levels);
  g_free (series->level_units);
}

void
qd_flow_series_unref (QdFlowSeries *series)
{
  g_atomic_rc_box_release_full (series, clear_series);
}

static void
adopt_contents (QdFlowSeries *series, const QdFlowContents *contents)
{
  g_free (series->u_name);
  g_free (series->v_name);
  series->u_name = g_strdup (contents->u_name);
  series->v_name = g_strdup (contents->v_name);
  series->grid = g_atomic_rc_box_acquire (contents->grid);
  series->is_synthetic = contents->is_synthetic;
  series->n_levels = contents->n_levels;
  series->surface_level = contents->surface_level;
  series->levels = g_memdup2 (contents->levels, contents->n_levels * sizeof (double));
  series->level_units = g_strdup (contents->level_units);
}

/* The first file to be opened sets the grid and the variables for all. */
static const QdFlowContents *
switch_file (QdFlowSeries *series, int index, QdJob *job, GError **error)
{
  QdFlowReader *reader = series->reader;
  g_autoptr (QdFlowFile) file = NULL;
  const QdFlowContents *contents;

  if (reader->file != NULL && reader->file_index == index)
    return qd_flow_file_get_contents (reader->file);

  file = qd_flow_file_open (reader->paths[index], series->u_name, series->v_name, job, error);
  if (file == NULL)
    return NULL;

  contents = qd_flow_file_get_contents (file);
  if (series->grid == NULL)
    adopt_contents (series, contents);
  else if (!qd_flow_grid_equal (contents->grid, series->grid)
           || contents->n_levels != series->n_levels)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("Its grid differs from the first file’s, so they cannot be one series."));

  g_clear_pointer (&reader->file, qd_flow_file_close);
  reader->file = g_steal_pointer (&file);
  reader->file_index = index;
  return contents;
}

static int
compare_steps (gconstpointer a, gconstpointer b)
{
  return qd_flow_date_compare (&((const QdFlowStep *) a)->date, &((const QdFlowStep *) b)->date);
}

static gboolean
list_steps (QdFlowSeries *series, QdJob *job, GError **error)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (QdFlowStep));
  gboolean all_dated = TRUE;

  for (int file = 0; file < series->n_files; file++)
    {
      const QdFlowContents *contents =
          qd_job_check_cancelled (job, error) ? NULL : switch_file (series, file, job, error);

      if (contents == NULL)
        {
          qd_file_prefix_error (error, series->reader->paths[file]);
          return FALSE;
        }
      for (int i = 0; i < contents->n_times; i++)
        {
          g_array_append_val (steps, ((QdFlowStep){ contents->dates[i], file, i }));
          all_dated = all_dated && qd_flow_date_is_known (&contents->dates[i]);
        }
      qd_job_set_progress (job, (file + 1.0) / series->n_files);
    }

  if (series->n_files > 1 && all_dated)
    g_array_sort (steps, compare_steps);
  series->n_steps = steps->len;
  series->steps = g_array_steal (steps, NULL);
  return TRUE;
}

QdFlowField *
qd_flow_series_read (QdFlowSeries *series, int step, int level, QdJob *job, GError **error)
{
  QdFlowReader *reader = series->reader;
  QD_LOCK_SCOPE (&reader->lock);
  const QdFlowStep *where;

  if (step < 0 || step >= series->n_steps)
    return qd_fail_null (error, QD_ERROR_USAGE,
                         _ ("There is no time step %d: they are numbered from 0 to %d."), step,
                         series->n_steps - 1);
  if (level < 0 || level >= series->n_levels)
    return qd_fail_null (error, QD_ERROR_USAGE,
                         _ ("There is no level %d: they are numbered from 0 to %d."), level,
                         series->n_levels - 1);
  if (qd_job_check_cancelled (job, error))
    return NULL;

  where = &series->steps[step];
  if (reader->field == NULL || reader->field_step != step || reader->field_level != level)
    {
      g_clear_pointer (&reader->field, qd_flow_field_unref);
      if (switch_file (series, where->file, job, error) == NULL
          || (reader->field = qd_flow_file_read (reader->file, where->index, level, error)) == NULL)
        {
          g_autofree char *when = qd_flow_series_describe_step (series, step);

          g_prefix_error (error, "%s: ", when);
          qd_file_prefix_error (error, reader->paths[where->file]);
          return NULL;
        }
      reader->field_step = step;
      reader->field_level = level;
    }
  return g_atomic_rc_box_acquire (reader->field);
}

static void
sample_speeds (const QdFlowField *field, GArray *speeds)
{
  const gsize n = (gsize) field->grid->x.count * field->grid->y.count;

  for (gsize i = 0; i < n; i += field->wet_cells / SAMPLES_PER_STEP | 1)
    if (field->nodes[i].wet)
      g_array_append_val (speeds, (double){ hypotf (field->nodes[i].east, field->nodes[i].north) });
}

static double
round_up (double speed)
{
  static const double marks[] = { 1, 1.2, 1.6, 2, 2.5, 3, 4, 5, 6, 8, 10 };
  const double decade = pow (10, floor (log10 (speed)));
  guint i = 0;

  while (i + 1 < G_N_ELEMENTS (marks) && marks[i] * decade < speed)
    i++;
  return marks[i] * decade;
}

/* Ends on the first step, which is the likeliest to be asked for next. A damaged step is reported
 * when it is asked for. */
static double
choose_top_speed (QdFlowSeries *series, QdJob *job)
{
  const double nodes = (double) series->grid->x.count * series->grid->y.count;
  const int n = CLAMP (MAX_SAMPLED_NODES / nodes, 1, MIN (series->n_steps, MAX_SAMPLED_STEPS));
  g_autoptr (GArray) speeds = g_array_new (FALSE, FALSE, sizeof (double));
  double top = 0;

  for (gint64 i = n - 1; i >= 0; i--)
    {
      g_autoptr (QdFlowField) field = qd_flow_series_read (
          series, i * (series->n_steps - 1) / MAX (n - 1, 1), series->surface_level, job, NULL);

      if (field != NULL)
        sample_speeds (field, speeds);
    }

  if (speeds->len > 0)
    {
      qd_sort_doubles ((double *) speeds->data, speeds->len);
      top = qd_sorted_quantile ((double *) speeds->data, speeds->len, TOP_QUANTILE);
    }
  return top > 1e-6 ? round_up (top) : 1;
}

QdFlowSeries *
qd_flow_series_open (const char *const *paths,
                     const char *u_name,
                     const char *v_name,
                     QdJob *job,
                     GError **error)
{
  g_autoptr (QdFlowSeries) series = g_atomic_rc_box_new0 (QdFlowSeries);

  series->u_name = g_strdup (u_name);
  series->v_name = g_strdup (v_name);
  series->n_files = g_strv_length ((GStrv) paths);
  series->reader = g_new0 (QdFlowReader, 1);
  series->reader->paths = g_strdupv ((GStrv) paths);
  g_mutex_init (&series->reader->lock);
  g_return_val_if_fail (series->n_files > 0, NULL);

  if (!list_steps (series, job, error))
    return NULL;

  series->top_speed = choose_top_speed (series, job);
  return qd_job_check_cancelled (job, error) ? NULL : g_steal_pointer (&series);
}

char *
qd_flow_series_describe_step (const QdFlowSeries *series, int step)
{
  const QdFlowDate *date = &series->steps[step].date;

  if (!qd_flow_date_is_known (date))
    return g_strdup_printf (_ ("Time step %d of %d"), step + 1, series->n_steps);

  for (int i = 0; i < series->n_steps; i++)
    if (series->steps[i].date.second != 0)
      return g_strdup_printf ("%04d-%02d-%02d %02d:%02d UTC", date->year, date->month, date->day,
                              date->second / 3600, date->second / 60 % 60);
  return g_strdup_printf ("%04d-%02d-%02d", date->year, date->month, date->day);
}

char *
qd_flow_series_describe_level (const QdFlowSeries *series, int level)
{
  if (series->levels == NULL || series->level_units == NULL)
    return g_strdup_printf (_ ("Level %d"), level);
  return g_strdup_printf ("%s %s", qd_label_number (fabs (series->levels[level]), 4).text,
                          series->level_units);
}
