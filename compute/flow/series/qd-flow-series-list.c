#include "qd-flow-series-list.h"

#include "qd-file.h"
#include "qd-question.h"
#include "qd-sort.h"

#define DAY_S 86400

/* An interval this many times the usual one has lost a step. */
#define GAP_FACTOR 1.5

/* This many like intervals in a row are no gaps: a forecast has longer ones towards its end. */
#define MIN_RUN 3

/* A file with one of the two components. */
typedef struct
{
  const char *path;
  QdFlowDate start;
  GError *failure; /* why it does not open alone */
} Half;

typedef struct
{
  QdFlowSeries *series;
  QdFlowFileCache *files;
  QdJob *job;
  GArray *steps, *halves[2];
  GPtrArray *errors;      /* owns every one that the others point to */
  GPtrArray *failures;    /* those of the files that are left out */
  const GError *question; /* the first that a file with currents asked */
} Listing;

static int
compare_halves (gconstpointer a, gconstpointer b)
{
  const Half *p = a, *q = b;
  const int order = qd_flow_date_compare (&p->start, &q->start);

  return order != 0 ? order : strcmp (p->path, q->path);
}

static int
compare_steps_by_start (gconstpointer a, gconstpointer b)
{
  const QdFlowStep *p = a, *q = b;

  return (p->part->start > q->part->start) - (p->part->start < q->part->start);
}

/* Of steps at one time, that of the part that starts last comes last. */
static int
compare_steps (gconstpointer a, gconstpointer b)
{
  const QdFlowStep *p = a, *q = b;
  const int order = qd_flow_date_compare (&p->time.date, &q->time.date);

  return order != 0 ? order : compare_steps_by_start (a, b);
}

/* Where forecasts overlap, the newest is the best. */
static void
drop_overlaps (GArray *sorted, GPtrArray *notes, QdJob *job)
{
  QdFlowStep *steps = (QdFlowStep *) sorted->data;
  g_autofree char *first = NULL;
  guint n_kept = 0;

  for (guint i = 0, last = 0; i < sorted->len; i++)
    {
      last = MAX (last, i);
      while (last + 1 < sorted->len
             && qd_flow_date_compare (&steps[last + 1].time.date, &steps[i].time.date) == 0)
        last++;
      if (steps[i].part == steps[last].part)
        steps[n_kept++] = steps[i];
      else if (first == NULL)
        first = qd_flow_date_to_iso (&steps[i].time.date);
    }

  if (first == NULL)
    return;

  qd_job_warn (
      job,
      _ ("The files overlap in time, first at %s. Each such time is taken from the file that starts last; steps left out: %u."),
      first, sorted->len - n_kept);
  qd_flow_notes_add (notes, N_ ("Where files overlap in time, the one that starts last is used."),
                     NULL, NULL);
  g_array_set_size (sorted, n_kept);
}

/* A file that did not open may be a half, or a grid file. */
static void
classify_failure (Listing *listing, const QdFlowPart *part, GError *problem)
{
  QdFlowFileSummary summary = { { TRUE, TRUE } };

  if (part->paths[1] == NULL)
    qd_flow_file_summarise (part->paths[0], &listing->series->params, &summary);

  if (summary.has[0] != summary.has[1])
    g_array_append_val (listing->halves[summary.has[1]],
                        ((Half){ part->paths[0], summary.start, problem }));
  else if (summary.has[0] && problem->domain == QD_QUESTION && listing->question == NULL)
    listing->question = problem;
  else
    g_ptr_array_add (listing->failures, problem);

  if (summary.is_grid && listing->series->paths[1] != NULL)
    g_ptr_array_add (listing->series->grid_paths, (gpointer) part->paths[0]);
}

/* The first part sets the grid and the variables for all. */
static void
add_steps (Listing *listing, QdFlowPart *part, QdFlowMetadata *metadata)
{
  QdFlowSeries *series = listing->series;

  if (series->metadata == NULL)
    {
      series->metadata = g_atomic_rc_box_acquire (metadata);
      series->grid = metadata->grid;
      series->params.u_name = metadata->u_name;
      series->params.v_name = metadata->v_name;
    }

  part->number = series->parts->len;
  part->n_times = metadata->n_times;
  part->start = metadata->times[0].seconds;
  part->end = metadata->times[metadata->n_times - 1].seconds;
  for (int i = 0; i < metadata->n_times; i++)
    g_array_append_val (listing->steps,
                        ((QdFlowStep){ metadata->times[i], .part = part, .index = i }));
  g_ptr_array_add (series->parts, part);
}

static gboolean
fail_with (const GError *problem, GError **error)
{
  g_propagate_error (error, g_error_copy (problem));
  return FALSE;
}

/* Fails only for a fault of the whole series. */
static gboolean
add_part (Listing *listing, const char *path, const char *v_path, GError **error)
{
  g_autofree QdFlowPart *part = g_memdup2 (&(QdFlowPart){ { path, v_path } }, sizeof *part);
  GError *problem = NULL;
  gboolean is_incompatible = FALSE;
  QdFlowMetadata *metadata;

  if (qd_job_check_cancelled (listing->job, error))
    return FALSE;

  if (qd_flow_part_check_unlocked (part, &problem)
      && (metadata = qd_flow_file_cache_open (listing->files, part, &is_incompatible, listing->job,
                                              &problem))
             != NULL)
    {
      add_steps (listing, g_steal_pointer (&part), metadata);
      return TRUE;
    }

  qd_file_prefix_error (&problem, path);
  g_ptr_array_add (listing->errors, problem);
  if (!qd_flow_part_check_unchanged (part, listing->series, error))
    return FALSE;
  if (is_incompatible
      || (!g_error_matches (problem, QD_ERROR, QD_ERROR_INPUT) && problem->domain != QD_QUESTION)
      || !g_file_test (path, G_FILE_TEST_EXISTS))
    return fail_with (problem, error);
  classify_failure (listing, part, problem);
  return TRUE;
}

/* Takes the v half that starts with @u out of the list. The last two are tried together whatever
 * their times, to learn why they do not fit. */
static const char *
take_partner (GArray *v_halves, const Half *u, gboolean is_last)
{
  for (guint i = 0; i < v_halves->len; i++)
    {
      const Half v = g_array_index (v_halves, Half, i);

      if (qd_flow_date_compare (&u->start, &v.start) == 0 || (is_last && v_halves->len == 1))
        {
          g_array_remove_index (v_halves, i);
          return v.path;
        }
    }
  return NULL;
}

static gboolean
pair_halves (Listing *listing, GError **error)
{
  GArray *u_halves = listing->halves[0], *v_halves = listing->halves[1];

  g_array_sort (u_halves, compare_halves);
  g_array_sort (v_halves, compare_halves);
  for (guint i = 0; i < u_halves->len; i++)
    {
      const Half *u = &g_array_index (u_halves, Half, i);
      const char *partner = take_partner (v_halves, u, i + 1 == u_halves->len);

      if (partner == NULL)
        g_ptr_array_add (listing->failures, u->failure);
      else if (!add_part (listing, u->path, partner, error))
        return FALSE;
    }

  for (guint i = 0; i < v_halves->len; i++)
    g_ptr_array_add (listing->failures, g_array_index (v_halves, Half, i).failure);
  return TRUE;
}

static gboolean
add_files (Listing *listing, GError **error)
{
  GStrv paths = listing->series->paths;

  for (guint i = 0, n = g_strv_length (paths); i < n; i++)
    {
      if (!g_ptr_array_find (listing->series->grid_paths, paths[i], NULL)
          && !add_part (listing, paths[i], NULL, error))
        return FALSE;
      qd_job_set_progress (listing->job, (i + 1.0) / n);
    }
  return TRUE;
}

/* Those files would also open by themselves, with their depth means. */
static void
add_schism_meshes (QdFlowSeries *series)
{
  for (GStrv path = series->paths; *path != NULL; path++)
    {
      g_autofree char *mesh = qd_flow_dup_schism_mesh_path (*path);

      for (GStrv other = series->paths; mesh != NULL && *other != NULL; other++)
        if (g_str_equal (*other, mesh))
          g_ptr_array_add (series->grid_paths, *other);
    }
}

/* A grid file shows itself only by not opening, and the others are then read again with it. */
static gboolean
add_parts (Listing *listing, GError **error)
{
  QdFlowSeries *series = listing->series;
  const QdFlowReadParams given = series->params;

  if (given.u_name == NULL || g_str_has_prefix (given.u_name, "horizontalVel"))
    add_schism_meshes (series);
  if (!add_files (listing, error))
    return FALSE;

  if (series->grid_paths->len > 0 && series->grid_paths->len < g_strv_length (series->paths))
    {
      qd_flow_file_cache_close (listing->files);
      g_clear_pointer (&series->metadata, qd_flow_metadata_unref);
      series->grid = NULL;
      series->params = given;
      g_ptr_array_set_size (series->parts, 0);
      g_array_set_size (listing->steps, 0);
      g_array_set_size (listing->halves[0], 0);
      g_array_set_size (listing->halves[1], 0);
      g_ptr_array_set_size (listing->failures, 0);
      listing->question = NULL;
      if (!add_files (listing, error))
        return FALSE;
    }
  if (!pair_halves (listing, error))
    return FALSE;

  if (listing->question != NULL || listing->steps->len == 0)
    return fail_with (listing->question != NULL ? listing->question : listing->failures->pdata[0],
                      error);
  for (guint i = 0; i < listing->failures->len; i++)
    qd_job_warn (listing->job, _ ("%s It is left out."),
                 ((GError *) listing->failures->pdata[i])->message);
  qd_job_set_progress (listing->job, 0);
  return TRUE;
}

/* Whether the parts' own numbers put them one after another. Some models start again from 0. */
static gboolean
follow_each_other (const GArray *sorted)
{
  const QdFlowStep *steps = (const QdFlowStep *) sorted->data;

  for (guint i = 1; i < sorted->len; i++)
    {
      const QdFlowPart *earlier = steps[i - 1].part, *part = steps[i].part;

      if (part != earlier && !(part->start > earlier->start && part->start >= earlier->end))
        return FALSE;
    }
  return TRUE;
}

static int
compare_steps_by_name (gconstpointer a, gconstpointer b)
{
  return strverscmp (((const QdFlowStep *) a)->part->paths[0],
                     ((const QdFlowStep *) b)->part->paths[0]);
}

/* Files in alphabetical order came from a pattern or a folder, which put 10 before 2, so they are
 * sorted by their numbers. Any other order is the user's own, and stays. */
static void
sort_undated (GArray *steps, const GPtrArray *parts)
{
  QdFlowPart *const *part = (QdFlowPart *const *) parts->pdata;
  g_autoptr (GArray) by_start = g_array_copy (steps);
  gboolean by_bytes = TRUE, by_locale = TRUE;

  for (guint i = 1; i < parts->len; i++)
    {
      by_bytes &= strcmp (part[i - 1]->paths[0], part[i]->paths[0]) <= 0;
      by_locale &= strcoll (part[i - 1]->paths[0], part[i]->paths[0]) <= 0;
    }

  g_array_sort (by_start, compare_steps_by_start);
  if (follow_each_other (by_start))
    g_array_sort (steps, compare_steps_by_start);
  else if (by_bytes || by_locale)
    g_array_sort (steps, compare_steps_by_name);
}

/* To the next step; NaN if there is none. */
static double
get_interval (const QdFlowSeries *series, int step)
{
  return step >= 0 && step + 1 < series->n_steps
             ? series->steps[step + 1].time.seconds - series->steps[step].time.seconds
             : NAN;
}

static gboolean
is_regular_run (const QdFlowSeries *series, int step)
{
  const double interval = get_interval (series, step);
  int n = 1;

  for (int side = -1; side <= 1; side += 2)
    for (int i = step + side; n < MIN_RUN && fabs (get_interval (series, i) / interval - 1) < 0.15;
         i += side)
      n++;
  return n >= MIN_RUN;
}

/* Means of a day or more must adjoin: one January does not lead into the next. */
static gboolean
precedes_gap (const QdFlowSeries *series, int step)
{
  const QdFlowTime *time = &series->steps[step].time, *next = &series->steps[step + 1].time;
  const double interval = get_interval (series, step), length = time->end - time->start;

  if (length >= DAY_S && next->end > next->start && !series->metadata->is_climatology)
    return interval <= 0 || next->start - time->end > length / 2;
  return (interval <= 0 && series->interval_s > 0)
         || (interval > GAP_FACTOR * series->interval_s && !is_regular_run (series, step));
}

/* Finds the usual interval between the steps, and the gaps. */
static void
find_gaps (QdFlowSeries *series)
{
  g_autofree double *intervals = g_new (double, series->n_steps);
  gsize n = 0;

  for (int step = 0; step < series->n_steps; step++)
    {
      series->has_time_of_day |= series->steps[step].time.date.second != 0;
      if (get_interval (series, step) > 0)
        intervals[n++] = get_interval (series, step);
    }

  qd_sort_doubles (intervals, n);
  series->interval_s = n > 0 ? intervals[(n - 1) / 2] : NAN;
  for (int step = 0; step + 1 < series->n_steps; step++)
    series->steps[step].precedes_gap = precedes_gap (series, step);
  if (!qd_flow_date_is_known (&series->steps[0].time.date))
    series->interval_s = NAN;
}

gboolean
qd_flow_series_list (QdFlowSeries *series, QdFlowFileCache *files, QdJob *job, GError **error)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (QdFlowStep));
  g_autoptr (GArray) u_halves = g_array_new (FALSE, FALSE, sizeof (Half));
  g_autoptr (GArray) v_halves = g_array_new (FALSE, FALSE, sizeof (Half));
  g_autoptr (GPtrArray) errors = g_ptr_array_new_with_free_func ((GDestroyNotify) g_error_free),
                        failures = g_ptr_array_new ();
  Listing listing = { series, files, job, steps, { u_halves, v_halves }, errors, failures };
  gboolean all_dated = TRUE;

  if (!add_parts (&listing, error))
    return FALSE;

  for (guint i = 0; i < steps->len; i++)
    all_dated &= qd_flow_date_is_known (&g_array_index (steps, QdFlowStep, i).time.date);
  if (series->parts->len > 1 && all_dated)
    {
      g_array_sort (steps, compare_steps);
      drop_overlaps (steps, series->metadata->notes, job);
    }
  else if (series->parts->len > 1)
    sort_undated (steps, series->parts);
  series->n_steps = steps->len;
  series->steps = g_array_steal (steps, NULL);
  find_gaps (series);
  return TRUE;
}
