/* Files that change while a series is in use. The library would read zeros past a new end, or new
 * content by the old layout.
 *
 * A running model adds steps, which in NetCDF-4 also rewrites bytes all over the file. So a file is
 * known again by what it holds: the same grid, the same times, and the same currents in steps that
 * were read before. */

#include "qd-flow-file-cache.h"

#include "qd-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#define HDF5_MARK "\x89HDF"
#define DIGESTED_NODES 1024

/* A model may be halfway through a step. */
#define ATTEMPTS 5
#define PAUSE_US 50000

void
qd_flow_series_note_files (QdFlowSeries *series)
{
  for (guint i = 0; series->paths[i] != NULL; i++)
    {
      QdFileState *state = g_new0 (QdFileState, 1);

      /* Opening it will say what is wrong. */
      qd_file_state_note (state, series->paths[i], NULL);
      g_hash_table_insert (series->reader->listed, series->paths[i], state);
    }
}

const QdFileState *
qd_flow_series_get_state (const QdFlowSeries *series, const char *path)
{
  return g_hash_table_lookup (series->reader->listed, path);
}

/* HDF5's own locking is off (see qd_init), because a reader's lock would stop the model. */
static gboolean
is_locked (const char *path)
{
  const int descriptor = g_file_test (path, G_FILE_TEST_IS_REGULAR)
                             ? g_open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK, 0)
                             : -1;
  char head[sizeof HDF5_MARK] = "";
  gboolean found;

  if (descriptor < 0)
    return FALSE;

  /* A file that has just been made may not have its mark yet. */
  found = read (descriptor, head, strlen (HDF5_MARK)) >= 0
          && (*head == '\0' || g_str_equal (head, HDF5_MARK))
          && flock (descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close (descriptor);
  return found;
}

gboolean
qd_flow_part_check_unlocked (const QdFlowPart *part, GError **error)
{
  /* A user who has turned locking off too reads at their own risk. */
  return g_strcmp0 (g_getenv ("HDF5_USE_FILE_LOCKING"), "FALSE") == 0
         || !(is_locked (part->paths[0]) || (part->paths[1] != NULL && is_locked (part->paths[1])))
         || qd_fail (
             error, QD_ERROR_INPUT,
             _ ("Another program has locked the file while it writes to it. Try again when it is done."));
}

/* Whether @path is still the file that was listed, and no shorter. */
static gboolean
may_have_grown (const QdFlowSeries *series, const char *path, QdFileState *now)
{
  const QdFileState *listed = qd_flow_series_get_state (series, path);

  return qd_file_state_note (now, path, NULL) && now->device == listed->device
         && now->inode == listed->inode && now->size >= listed->size;
}

gboolean
qd_flow_series_check_listed (const QdFlowSeries *series, const QdFlowPart *part, GError **error)
{
  for (int c = 0; c < 2 && part->paths[c] != NULL; c++)
    {
      const QdFileState *listed = qd_flow_series_get_state (series, part->paths[c]);
      QdFileState now;

      if (listed->size > 0
          && !(may_have_grown (series, part->paths[c], &now) && now.size > listed->size)
          && !qd_file_state_check (listed, part->paths[c], error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
check_file (const QdFlowSeries *series, const char *path, GError **error)
{
  const QdFileState *appended = g_hash_table_lookup (series->reader->appended, path);

  return path == NULL
         || qd_file_state_check (
             appended != NULL ? appended : qd_flow_series_get_state (series, path), path, error);
}

static gboolean
check_grid_files (const QdFlowSeries *series, GError **error)
{
  for (guint i = 0; i < series->reader->grid_paths->len; i++)
    if (!check_file (series, series->reader->grid_paths->pdata[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
check_files (const QdFlowSeries *series, const QdFlowPart *part, GError **error)
{
  return check_grid_files (series, error) && check_file (series, part->paths[0], error)
         && check_file (series, part->paths[1], error);
}

static guint64
digest_node (guint64 digest, const QdFlowNode *node)
{
  const float components[] = { node->east, node->north };
  guint64 bits;

  memcpy (&bits, components, sizeof bits);
  return (digest ^ digest >> 29 ^ bits) * 0x9E3779B97F4A7C15u;
}

static guint64
digest_field (const QdFlowField *field)
{
  const gsize n = (gsize) field->data.columns * field->data.rows;
  guint64 digest = digest_node (field->wet_cells, &(QdFlowNode){ field->max_speed });

  for (gsize i = 0; i < n; i += n / DIGESTED_NODES | 1)
    digest = digest_node (digest, &field->data.nodes[i]);
  return digest;
}

/* The last step may still be being written, so it serves only where there is no other. */
static void
keep_sample (QdFlowPart *part, const QdFlowSample *sample)
{
  if (!part->samples[0].is_set || sample->index < part->samples[0].index)
    part->samples[0] = *sample;
  if (sample->index < part->n_times - 1 && sample->index >= part->samples[1].index)
    part->samples[1] = *sample;
}

static gboolean
has_sample (const QdFlowSeries *series, const QdFlowSample *sample, QdJob *job)
{
  g_autoptr (QdFlowField) field =
      sample->is_set
          ? qd_flow_file_read (series->reader->file, sample->index, sample->level, NULL, job, NULL)
          : NULL;

  return !sample->is_set || (field != NULL && digest_field (field) == sample->digest);
}

/* Opens the part again, to see whether it holds what it did and more. */
static gboolean
was_appended_to (QdFlowSeries *series, int number, gboolean is_growing, QdJob *job)
{
  const QdFlowPart *part = &g_array_index (series->reader->parts, QdFlowPart, number);
  const QdFlowContents *contents =
      qd_flow_series_switch (series, number, &(gboolean){ FALSE }, job, NULL);

  if (contents == NULL || contents->n_times < part->n_times + !is_growing)
    return FALSE;
  for (const QdFlowStep *step = series->steps; step < series->steps + series->n_steps; step++)
    if (step->part == number
        && islessgreater (step->time.seconds, contents->times[step->index].seconds))
      return FALSE;
  return has_sample (series, &part->samples[0], job) && has_sample (series, &part->samples[1], job);
}

/* Accepts the part's files as they are now, if they have only grown. Of a part that has never been
 * read that is believed only if it is the series' last. */
static gboolean
follow (QdFlowSeries *series, int number, QdJob *job)
{
  QdFlowReader *reader = series->reader;
  const QdFlowPart *part = &g_array_index (reader->parts, QdFlowPart, number);

  if (!check_grid_files (series, NULL)
      || !(part->samples[0].is_set || number == series->steps[series->n_steps - 1].part))
    return FALSE;

  for (int attempt = 0; attempt < ATTEMPTS; attempt++)
    {
      gboolean is_growing = FALSE;
      QdFileState now[2];

      g_clear_pointer (&reader->file, qd_flow_file_close);
      g_usleep (attempt > 0 ? PAUSE_US : 0);
      for (int c = 0; c < 2 && part->paths[c] != NULL; c++)
        {
          if (!may_have_grown (series, part->paths[c], &now[c]))
            return FALSE;
          /* HDF5 marks a file as soon as a model opens it, long before the next step. */
          is_growing |= now[c].size > qd_flow_series_get_state (series, part->paths[c])->size
                        || is_locked (part->paths[c]);
        }
      if (was_appended_to (series, number, is_growing, job))
        {
          for (int c = 0; c < 2 && part->paths[c] != NULL; c++)
            g_hash_table_insert (reader->appended, (gpointer) part->paths[c],
                                 g_memdup2 (&now[c], sizeof now[c]));
          return TRUE;
        }
    }
  return FALSE;
}

static gboolean
read_once (QdFlowSeries *series,
           QdFlowRequest *request,
           guint64 *digest,
           QdJob *job,
           GError **error)
{
  const QdFlowStep *step = &series->steps[request->step];

  if (qd_flow_series_switch (series, step->part, &(gboolean){ FALSE }, job, error) == NULL)
    return FALSE;

  if (request->place != NULL)
    {
      if (!qd_flow_file_probe (series->reader->file, step->index, request->level, request->coverage,
                               *request->place, &request->current, error))
        return FALSE;
      *digest = digest_node (0, &request->current);
      return TRUE;
    }

  request->field = qd_flow_file_read (series->reader->file, step->index, request->level,
                                      request->tint, job, error);
  if (request->field != NULL)
    *digest = digest_field (request->field);
  return request->field != NULL;
}

/* A file that is written to all the time changes during every read. Then two that agree will do. */
gboolean
qd_flow_series_fetch (QdFlowSeries *series, QdFlowRequest *request, QdJob *job, GError **error)
{
  const QdFlowStep *step = &series->steps[request->step];
  QdFlowPart *part = &g_array_index (series->reader->parts, QdFlowPart, step->part);
  g_autoptr (GError) change = NULL;
  gboolean is_usable = check_files (series, part, &change) || follow (series, step->part, job);
  gboolean had_result = FALSE;
  guint64 digest = 0;

  for (int attempt = 0; is_usable && attempt < ATTEMPTS; attempt++)
    {
      g_autoptr (GError) problem = NULL;
      const guint64 earlier = digest;
      const gboolean has_result = read_once (series, request, &digest, job, &problem);

      g_clear_error (&change);
      if (check_files (series, part, &change)
          || ((is_usable = follow (series, step->part, job)) && had_result && has_result
              && digest == earlier))
        {
          if (!has_result)
            g_propagate_error (error, g_steal_pointer (&problem));
          if (request->field != NULL)
            keep_sample (part, &(QdFlowSample){ TRUE, step->index, request->level, digest });
          return has_result;
        }
      had_result = has_result;
      g_clear_pointer (&request->field, qd_flow_field_unref);
    }

  g_clear_pointer (&series->reader->file, qd_flow_file_close);
  if (!qd_job_check_cancelled (job, error))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG, change->message);
  return FALSE;
}
