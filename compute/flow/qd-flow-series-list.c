/* Putting files together: pairing components, passing over what is damaged, and sorting by time. */

#include "qd-flow-series-private.h"

#include "qd-file.h"

/* A file with one of the two components. */
typedef struct
{
  const char *path;
  QdFlowDate start;
  GError *lack; /* why it does not open alone */
} Half;

typedef struct
{
  QdFlowSeries *series;
  QdJob *job;
  GArray *steps, *halves[2];
  GPtrArray *failures; /* GError, of the files that are left out */
} Listing;

static void
clear_half (gpointer data)
{
  g_clear_error (&((Half *) data)->lack);
}

static int
compare_halves (gconstpointer a, gconstpointer b)
{
  const Half *p = a, *q = b;
  const int order = qd_flow_date_compare (&p->start, &q->start);

  return order != 0 ? order : strcmp (p->path, q->path);
}

/* Of steps at one time, that of the part that starts last comes last. */
static int
compare_steps (gconstpointer a, gconstpointer b, gpointer data)
{
  const QdFlowStep *p = a, *q = b;
  const QdFlowPart *parts = data;
  const int order = qd_flow_date_compare (&p->date, &q->date);

  return order != 0 ? order : qd_flow_date_compare (&parts[p->part].start, &parts[q->part].start);
}

/* Where forecasts overlap, the newest is the best. */
static void
drop_overlaps (GArray *sorted, QdJob *job)
{
  QdFlowStep *steps = (QdFlowStep *) sorted->data;
  g_autofree char *first = NULL;
  guint n_kept = 0;

  for (guint i = 0, last = 0; i < sorted->len; i++)
    {
      last = MAX (last, i);
      while (last + 1 < sorted->len
             && qd_flow_date_compare (&steps[last + 1].date, &steps[i].date) == 0)
        last++;
      if (steps[i].part == steps[last].part)
        steps[n_kept++] = steps[i];
      else if (first == NULL)
        first = qd_flow_date_to_iso (&steps[i].date);
    }

  if (first != NULL)
    qd_job_warn (
        job,
        _ ("The files overlap in time, first at %s. Each such time is taken from the file that starts last; steps left out: %u."),
        first, sorted->len - n_kept);
  g_array_set_size (sorted, n_kept);
}

/* Takes @problem if the file is a half. */
static gboolean
keep_half (Listing *listing, const char *path, GError **problem)
{
  g_auto (QdFlowSurvey) survey = { 0 };
  Half half = { path };

  if (!qd_flow_file_survey (path, &listing->series->reader->reading, &survey, NULL)
      || survey.has[0] == survey.has[1])
    return FALSE;

  half.start = survey.start;
  half.lack = g_steal_pointer (problem);
  g_array_append_val (listing->halves[survey.has[1]], half);
  return TRUE;
}

/* Fails only for what would spoil the whole series. */
static gboolean
add_part (Listing *listing, QdFlowPart part, GError **error)
{
  GArray *parts = listing->series->reader->parts;
  GError *problem = NULL;
  gboolean is_foreign = FALSE;
  const QdFlowContents *contents;

  if (qd_job_check_cancelled (listing->job, error))
    return FALSE;

  g_array_append_val (parts, part);
  contents =
      qd_flow_series_switch (listing->series, parts->len - 1, &is_foreign, listing->job, &problem);
  for (int i = 0; contents != NULL && i < contents->n_times; i++)
    g_array_append_val (listing->steps, ((QdFlowStep){ contents->dates[i], parts->len - 1, i }));
  if (contents != NULL)
    {
      g_array_index (parts, QdFlowPart, parts->len - 1).start = contents->dates[0];
      return TRUE;
    }

  g_array_set_size (parts, parts->len - 1);
  qd_file_prefix_error (&problem, part.paths[0]);
  if (is_foreign || !g_error_matches (problem, QD_ERROR, QD_ERROR_INPUT)
      || !g_file_test (part.paths[0], G_FILE_TEST_EXISTS))
    {
      g_propagate_error (error, problem);
      return FALSE;
    }
  if (part.paths[1] != NULL || !keep_half (listing, part.paths[0], &problem))
    g_ptr_array_add (listing->failures, problem);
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
        g_ptr_array_add (listing->failures, g_error_copy (u->lack));
      else if (!add_part (listing, (QdFlowPart){ { u->path, partner } }, error))
        return FALSE;
    }

  for (guint i = 0; i < v_halves->len; i++)
    g_ptr_array_add (listing->failures, g_error_copy (g_array_index (v_halves, Half, i).lack));
  return TRUE;
}

static gboolean
add_parts (Listing *listing, GError **error)
{
  GStrv paths = listing->series->paths;

  for (guint i = 0, n = g_strv_length (paths); i < n; i++)
    {
      if (!add_part (listing, (QdFlowPart){ { paths[i] } }, error))
        return FALSE;
      qd_job_set_progress (listing->job, (i + 1.0) / n);
    }
  if (!pair_halves (listing, error))
    return FALSE;

  if (listing->steps->len == 0)
    {
      g_propagate_error (error, g_ptr_array_steal_index (listing->failures, 0));
      return FALSE;
    }
  for (guint i = 0; i < listing->failures->len; i++)
    qd_job_warn (listing->job, _ ("%s It is left out."),
                 ((GError *) listing->failures->pdata[i])->message);
  qd_job_set_progress (listing->job, 0);
  return TRUE;
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

GStrv
qd_flow_expand_folders (const char *const *paths)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (; *paths != NULL; paths++)
    {
      g_autoptr (GDir) folder = g_dir_open (*paths, 0, NULL);
      g_autoptr (GPtrArray) files = g_ptr_array_new_null_terminated (1, g_free, TRUE);

      for (const char *name; folder != NULL && (name = g_dir_read_name (folder)) != NULL;)
        if (name[0] != '.' && qd_file_has_extension (name, ".nc .nc4 .cdf"))
          g_ptr_array_add (files, g_build_filename (*paths, name, NULL));
      if (files->len == 0)
        g_ptr_array_add (files, g_strdup (*paths));
      g_ptr_array_sort (files, compare_paths);
      g_strv_builder_addv (builder, (const char **) files->pdata);
    }
  return g_strv_builder_end (builder);
}

gboolean
qd_flow_series_list_steps (QdFlowSeries *series, QdJob *job, GError **error)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (QdFlowStep));
  g_autoptr (GArray) u_halves = g_array_new (FALSE, FALSE, sizeof (Half));
  g_autoptr (GArray) v_halves = g_array_new (FALSE, FALSE, sizeof (Half));
  g_autoptr (GPtrArray) failures = g_ptr_array_new_with_free_func ((GDestroyNotify) g_error_free);
  gboolean all_dated = TRUE;

  g_array_set_clear_func (u_halves, clear_half);
  g_array_set_clear_func (v_halves, clear_half);
  if (!add_parts (&(Listing){ series, job, steps, { u_halves, v_halves }, failures }, error))
    return FALSE;

  for (guint i = 0; i < steps->len; i++)
    {
      const QdFlowDate *date = &g_array_index (steps, QdFlowStep, i).date;

      all_dated = all_dated && qd_flow_date_is_known (date);
      series->has_clock = series->has_clock || date->second != 0;
    }
  if (series->reader->parts->len > 1 && all_dated)
    {
      g_array_sort_with_data (steps, compare_steps, series->reader->parts->data);
      drop_overlaps (steps, job);
    }
  series->n_steps = steps->len;
  series->steps = g_array_steal (steps, NULL);
  return TRUE;
}
