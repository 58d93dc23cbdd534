/* A running model adds steps, which in NetCDF-4 also rewrites bytes all over the file. So a changed
 * file is recognised by what it holds: the same grid, the same times, and the same currents in
 * steps that were read before. */

#include "qd-flow-file-cache.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#define HDF5_SIGNATURE "\x89HDF"
#define CHECKSUMMED_NODES 1024

/* A model may be halfway through a step. */
#define ATTEMPTS 5
#define PAUSE_US 50000

/* Of a step that has been read. */
typedef struct
{
  gboolean is_set;
  int index, level;
  guint64 checksum;
} Fingerprint;

struct _QdFlowFileCache
{
  const QdFlowSeries *series;
  QdFlowFile *file;         /* may be NULL */
  QdFlowMetadata *metadata; /* its own */
  const QdFlowPart *part;
  GHashTable *projections;
  GHashTable *appended;           /* the state in which a path was last found to have only grown */
  Fingerprint (*fingerprints)[2]; /* of each part's earliest step read, and of its latest */
};

QdFlowFileCache *
qd_flow_file_cache_new (const QdFlowSeries *series)
{
  QdFlowFileCache *self = g_new0 (QdFlowFileCache, 1);

  self->series = series;
  self->projections = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->appended = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->fingerprints = g_malloc0_n (g_strv_length (series->paths), sizeof *self->fingerprints);
  return self;
}

void
qd_flow_file_cache_close (QdFlowFileCache *self)
{
  g_clear_pointer (&self->file, qd_flow_file_close);
}

void
qd_flow_file_cache_free (QdFlowFileCache *self)
{
  qd_flow_file_cache_close (self);
  g_hash_table_unref (self->projections);
  g_hash_table_unref (self->appended);
  g_free (self->fingerprints);
  g_free (self);
}

QdFlowMetadata *
qd_flow_file_cache_open (QdFlowFileCache *self,
                         const QdFlowPart *part,
                         gboolean *is_incompatible,
                         QdJob *job,
                         GError **error)
{
  const QdFlowSeries *series = self->series;
  g_autoptr (QdFlowFile) file = NULL;
  QdFlowMetadata *metadata;

  if (self->file != NULL && self->part == part)
    return self->metadata;

  file = qd_flow_file_open (part->paths, series->grid_paths, &series->params, series->grid,
                            series->paths[1] != NULL ? self->projections : NULL, &metadata, job,
                            error);
  if (file == NULL)
    return NULL;
  if (series->metadata != NULL && !qd_flow_series_check_compatible (series, metadata, job, error))
    {
      if (is_incompatible != NULL)
        *is_incompatible = TRUE;
      return NULL;
    }

  qd_flow_file_cache_close (self);
  self->file = g_steal_pointer (&file);
  self->part = part;
  return self->metadata = metadata;
}

static const QdFileState *
get_listed_state (const QdFlowSeries *series, const char *path)
{
  return g_hash_table_lookup (series->states, path);
}

/* HDF5's own locking is off (see qd_init), because a reader's lock would stop the model. */
static gboolean
is_locked (const char *path)
{
  const int descriptor = g_file_test (path, G_FILE_TEST_IS_REGULAR)
                             ? g_open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK, 0)
                             : -1;
  char head[sizeof HDF5_SIGNATURE] = "";
  gboolean found;

  if (descriptor < 0)
    return FALSE;

  /* A file that has just been made may not have its signature yet. */
  found = read (descriptor, head, strlen (HDF5_SIGNATURE)) >= 0
          && (*head == '\0' || g_str_equal (head, HDF5_SIGNATURE))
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
  const QdFileState *listed = get_listed_state (series, path);

  return qd_file_state_note (now, path, NULL) && now->device == listed->device
         && now->inode == listed->inode && now->size >= listed->size;
}

gboolean
qd_flow_part_check_unchanged (const QdFlowPart *part, const QdFlowSeries *series, GError **error)
{
  for (int c = 0; c < 2 && part->paths[c] != NULL; c++)
    {
      const QdFileState *listed = get_listed_state (series, part->paths[c]);
      QdFileState now;

      if (listed->size > 0
          && !(may_have_grown (series, part->paths[c], &now) && now.size > listed->size)
          && !qd_file_state_check (listed, part->paths[c], error))
        return FALSE;
    }
  return TRUE;
}

/* @path may be NULL. */
static gboolean
check_file (const QdFlowFileCache *self, const char *path, GError **error)
{
  const QdFileState *appended = g_hash_table_lookup (self->appended, path);

  return path == NULL
         || qd_file_state_check (
             appended != NULL ? appended : get_listed_state (self->series, path), path, error);
}

static gboolean
check_grid_files (const QdFlowFileCache *self, GError **error)
{
  for (guint i = 0; i < self->series->grid_paths->len; i++)
    if (!check_file (self, self->series->grid_paths->pdata[i], error))
      return FALSE;
  return TRUE;
}

static gboolean
check_files (const QdFlowFileCache *self, const QdFlowPart *part, GError **error)
{
  return check_grid_files (self, error) && check_file (self, part->paths[0], error)
         && check_file (self, part->paths[1], error);
}

static guint64
checksum_node (guint64 checksum, const QdFlowNode *node)
{
  const float components[] = { node->east, node->north };
  guint64 bits;

  memcpy (&bits, components, sizeof bits);
  return (checksum ^ checksum >> 29 ^ bits) * 0x9E3779B97F4A7C15u;
}

static guint64
checksum_answer (const QdFlowRequest *request)
{
  const QdFlowField *field = request->field;
  const gsize n = field != NULL ? qd_flow_lattice_count (&field->native) : 0;
  guint64 checksum =
      field != NULL ? checksum_node (field->wet_cells, &(QdFlowNode){ field->max_speed }) : 0;

  for (int i = 0; request->layer != NULL && i < request->layer->n; i++)
    checksum = checksum_node (checksum, &request->layer->nodes[i]);
  for (gsize i = 0; i < n; i += n / CHECKSUMMED_NODES | 1)
    checksum = checksum_node (checksum, &field->native.nodes[i]);
  return checksum;
}

/* The last step may still be being written, so it serves only where there is no other. */
static void
keep_fingerprint (QdFlowFileCache *self, const QdFlowPart *part, Fingerprint print)
{
  Fingerprint *kept = self->fingerprints[part->number];

  if (!kept[0].is_set || print.index < kept[0].index)
    kept[0] = print;
  if (print.index < part->n_times - 1 && print.index >= kept[1].index)
    kept[1] = print;
}

static gboolean
has_fingerprint (const QdFlowFile *file, const Fingerprint *print, QdJob *job)
{
  QdFlowRequest request = { print->level };
  const gboolean has_it = !print->is_set
                          || (qd_flow_file_read (file, print->index, &request, job, NULL)
                              && checksum_answer (&request) == print->checksum);

  g_clear_pointer (&request.field, qd_flow_field_unref);
  return has_it;
}

/* Opens the part again, to see whether it holds what it did and more. */
static gboolean
was_appended_to (QdFlowFileCache *self, const QdFlowPart *part, gboolean is_growing, QdJob *job)
{
  const QdFlowSeries *series = self->series;
  const Fingerprint *kept = self->fingerprints[part->number];
  const QdFlowMetadata *metadata = qd_flow_file_cache_open (self, part, NULL, job, NULL);

  if (metadata == NULL || metadata->n_times < part->n_times + !is_growing)
    return FALSE;
  for (const QdFlowStep *step = series->steps; step < series->steps + series->n_steps; step++)
    if (step->part == part
        && islessgreater (step->time.seconds, metadata->times[step->index].seconds))
      return FALSE;
  return has_fingerprint (self->file, &kept[0], job) && has_fingerprint (self->file, &kept[1], job);
}

/* Accepts the part's files as they are now, if they have only grown. A part that has never been
 * read has no fingerprint, and is accepted only if it is the series' last. */
static gboolean
accept_growth (QdFlowFileCache *self, const QdFlowPart *part, QdJob *job)
{
  const QdFlowSeries *series = self->series;
  const char *const *paths = part->paths;

  if (!check_grid_files (self, NULL)
      || !(self->fingerprints[part->number][0].is_set
           || part == series->steps[series->n_steps - 1].part))
    return FALSE;

  for (int attempt = 0; attempt < ATTEMPTS; attempt++)
    {
      gboolean is_growing = FALSE;
      QdFileState now[2];

      qd_flow_file_cache_close (self);
      g_usleep (attempt > 0 ? PAUSE_US : 0);
      for (int c = 0; c < 2 && paths[c] != NULL; c++)
        {
          if (!may_have_grown (series, paths[c], &now[c]))
            return FALSE;
          /* HDF5 writes to a file as soon as a model opens it, long before the next step. */
          is_growing |=
              now[c].size > get_listed_state (series, paths[c])->size || is_locked (paths[c]);
        }
      if (was_appended_to (self, part, is_growing, job))
        {
          for (int c = 0; c < 2 && paths[c] != NULL; c++)
            g_hash_table_insert (self->appended, (gpointer) paths[c],
                                 g_memdup2 (&now[c], sizeof now[c]));
          return TRUE;
        }
    }
  return FALSE;
}

/* A read counts if the files did not change meanwhile. A file that is written to all the time
 * changes during every read, and then two reads in a row must agree. */
gboolean
qd_flow_file_cache_read (QdFlowFileCache *self,
                         int step,
                         QdFlowRequest *request,
                         QdJob *job,
                         GError **error)
{
  const QdFlowPart *part = self->series->steps[step].part;
  const int index = self->series->steps[step].index;
  g_autoptr (GError) change = NULL;
  gboolean is_usable = check_files (self, part, &change) || accept_growth (self, part, job);
  gboolean had_result = FALSE;
  guint64 checksum = 0;

  for (int attempt = 0; is_usable && attempt < ATTEMPTS; attempt++)
    {
      g_autoptr (GError) problem = NULL;
      const guint64 earlier = checksum;
      const gboolean has_result = qd_flow_file_cache_open (self, part, NULL, job, &problem) != NULL
                                  && qd_flow_file_read (self->file, index, request, job, &problem);

      checksum = checksum_answer (request);
      g_clear_error (&change);
      if (check_files (self, part, &change)
          || ((is_usable = accept_growth (self, part, job)) && had_result && has_result
              && checksum == earlier))
        {
          if (!has_result)
            g_propagate_error (error, g_steal_pointer (&problem));
          if (request->field != NULL)
            keep_fingerprint (self, part, (Fingerprint){ TRUE, index, request->level, checksum });
          return has_result;
        }
      had_result = has_result;
      g_clear_pointer (&request->field, qd_flow_field_unref);
    }

  qd_flow_file_cache_close (self);
  if (!qd_job_check_cancelled (job, error))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG, change->message);
  return FALSE;
}
