/* Putting files together: pairing components, passing over what is damaged, and sorting by time. */

#include "qd-flow-file-cache.h"

#include "qd-file.h"
#include "qd-question.h"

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
  GError *question;    /* the first that a file with currents asked */
  gboolean has_new_grid;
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

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  const QdFlowPart *p = a, *q = b;

  return (p->start > q->start) - (p->start < q->start);
}

/* Of steps at one time, that of the part that starts last comes last. */
static int
compare_steps (gconstpointer a, gconstpointer b, gpointer data)
{
  const QdFlowStep *p = a, *q = b;
  const QdFlowPart *parts = data;
  const int order = qd_flow_date_compare (&p->time.date, &q->time.date);

  return order != 0 ? order : compare_starts (&parts[p->part], &parts[q->part]);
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
  qd_flow_add_note (notes, N_ ("Where files overlap in time, the one that starts last is used."),
                    NULL, NULL);
  g_array_set_size (sorted, n_kept);
}

/* Takes the @problem of a file that did not open: it may be a half, or a grid file. */
static void
sort_out (Listing *listing, const QdFlowPart *part, GError *problem)
{
  QdFlowReader *reader = listing->series->reader;
  QdFlowSurvey survey = { { TRUE, TRUE } };

  if (part->paths[1] == NULL)
    qd_flow_file_survey (part->paths[0], &reader->reading, &survey, NULL);

  if (survey.has[0] != survey.has[1])
    g_array_append_val (listing->halves[survey.has[1]],
                        ((Half){ part->paths[0], survey.start, problem }));
  else if (survey.has[0] && problem->domain == QD_QUESTION && listing->question == NULL)
    listing->question = problem;
  else
    g_ptr_array_add (listing->failures, problem);

  if (survey.is_grid && listing->series->paths[1] != NULL)
    {
      g_ptr_array_add (reader->grid_paths, (gpointer) part->paths[0]);
      listing->has_new_grid = TRUE;
    }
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
  contents = qd_flow_part_check_unlocked (&part, &problem) ? qd_flow_series_switch (
                 listing->series, parts->len - 1, &is_foreign, listing->job, &problem)
                                                           : NULL;
  for (int i = 0; contents != NULL && i < contents->n_times; i++)
    g_array_append_val (listing->steps,
                        ((QdFlowStep){ contents->times[i], .part = parts->len - 1, .index = i }));
  if (contents != NULL)
    {
      g_array_index (parts, QdFlowPart, parts->len - 1).n_times = contents->n_times;
      g_array_index (parts, QdFlowPart, parts->len - 1).start = contents->times[0].seconds;
      g_array_index (parts, QdFlowPart, parts->len - 1).end =
          contents->times[contents->n_times - 1].seconds;
      return TRUE;
    }

  g_array_set_size (parts, parts->len - 1);
  if (!qd_flow_series_check_listed (listing->series, &part, error))
    {
      g_error_free (problem);
      return FALSE;
    }
  qd_file_prefix_error (&problem, part.paths[0]);
  if (is_foreign
      || (!g_error_matches (problem, QD_ERROR, QD_ERROR_INPUT) && problem->domain != QD_QUESTION)
      || !g_file_test (part.paths[0], G_FILE_TEST_EXISTS))
    {
      g_propagate_error (error, problem);
      return FALSE;
    }
  sort_out (listing, &part, problem);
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
add_files (Listing *listing, GError **error)
{
  GStrv paths = listing->series->paths;

  for (guint i = 0, n = g_strv_length (paths); i < n; i++)
    {
      if (!g_ptr_array_find (listing->series->reader->grid_paths, paths[i], NULL)
          && !add_part (listing, (QdFlowPart){ { paths[i] } }, error))
        return FALSE;
      qd_job_set_progress (listing->job, (i + 1.0) / n);
    }
  return TRUE;
}

/* A grid file shows itself only by not opening, and the others are then read again with it. */
static gboolean
add_parts (Listing *listing, const QdFlowReading *reading, GError **error)
{
  QdFlowSeries *series = listing->series;

  qd_flow_series_start_again (series, reading);
  if (!add_files (listing, error))
    return FALSE;

  if (listing->has_new_grid && series->reader->grid_paths->len < g_strv_length (series->paths))
    {
      qd_flow_series_start_again (series, reading);
      g_array_set_size (listing->steps, 0);
      g_array_set_size (listing->halves[0], 0);
      g_array_set_size (listing->halves[1], 0);
      g_ptr_array_set_size (listing->failures, 0);
      g_clear_error (&listing->question);
      if (!add_files (listing, error))
        return FALSE;
    }
  if (!pair_halves (listing, error))
    return FALSE;

  if (listing->question != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&listing->question));
      return FALSE;
    }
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

/* Whether the parts' own numbers put them one after another. Some models start again from 0. */
static gboolean
follow_each_other (const GArray *parts)
{
  g_autoptr (GArray) sorted = g_array_copy ((GArray *) parts);
  const QdFlowPart *part = (const QdFlowPart *) sorted->data;

  for (guint i = 0; i < sorted->len; i++)
    if (isnan (part[i].start))
      return FALSE;
  g_array_sort (sorted, compare_starts);
  for (guint i = 1; i < sorted->len; i++)
    if (!(part[i].start > part[i - 1].start && part[i].start >= part[i - 1].end))
      return FALSE;
  return TRUE;
}

static int
compare_steps_by_start (gconstpointer a, gconstpointer b, gpointer parts)
{
  return compare_starts ((QdFlowPart *) parts + ((const QdFlowStep *) a)->part,
                         (QdFlowPart *) parts + ((const QdFlowStep *) b)->part);
}

static int
compare_steps_by_name (gconstpointer a, gconstpointer b, gpointer parts)
{
  return strverscmp (((QdFlowPart *) parts)[((const QdFlowStep *) a)->part].paths[0],
                     ((QdFlowPart *) parts)[((const QdFlowStep *) b)->part].paths[0]);
}

/* Files in the order of the alphabet came from a pattern or a folder, in which 10 precedes 2. Any
 * other order is the user's own. */
static void
sort_undated (GArray *steps, GArray *parts)
{
  const QdFlowPart *part = (const QdFlowPart *) parts->data;
  gboolean by_bytes = TRUE, by_locale = TRUE;

  for (guint i = 1; i < parts->len; i++)
    {
      by_bytes &= strcmp (part[i - 1].paths[0], part[i].paths[0]) <= 0;
      by_locale &= strcoll (part[i - 1].paths[0], part[i].paths[0]) <= 0;
    }

  if (follow_each_other (parts))
    g_array_sort_with_data (steps, compare_steps_by_start, parts->data);
  else if (by_bytes || by_locale)
    g_array_sort_with_data (steps, compare_steps_by_name, parts->data);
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
qd_flow_series_list_steps (QdFlowSeries *series,
                           const QdFlowReading *reading,
                           QdJob *job,
                           GError **error)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (QdFlowStep));
  g_autoptr (GArray) u_halves = g_array_new (FALSE, FALSE, sizeof (Half));
  g_autoptr (GArray) v_halves = g_array_new (FALSE, FALSE, sizeof (Half));
  g_autoptr (GPtrArray) failures = g_ptr_array_new_with_free_func ((GDestroyNotify) g_error_free);
  Listing listing = { series, job, steps, { u_halves, v_halves }, failures };
  gboolean all_dated = TRUE;

  g_array_set_clear_func (u_halves, clear_half);
  g_array_set_clear_func (v_halves, clear_half);
  if (!add_parts (&listing, reading, error))
    {
      g_clear_error (&listing.question);
      return FALSE;
    }

  for (guint i = 0; i < steps->len; i++)
    all_dated &= qd_flow_date_is_known (&g_array_index (steps, QdFlowStep, i).time.date);
  if (series->reader->parts->len > 1 && all_dated)
    {
      g_array_sort_with_data (steps, compare_steps, series->reader->parts->data);
      drop_overlaps (steps, series->notes, job);
    }
  else if (series->reader->parts->len > 1)
    sort_undated (steps, series->reader->parts);
  series->n_steps = steps->len;
  series->steps = g_array_steal (steps, NULL);
  return TRUE;
}
