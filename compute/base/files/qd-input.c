#include "qd-input.h"

#include "qd-alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdatomic.h>
#include <unistd.h>

#define MIN_STREAM_BYTES (1 << 16)

/* What one thread reads at a time. */
#define PART_BYTES ((gsize) 2 << 20)

/* The size and the times do not tell a file that was appended to from one that was rewritten.
 * So samples are kept to compare: its first and last bytes, and others at even steps between. */
#define N_SAMPLES 16
#define SAMPLE_BYTES 4096

/* The coarsest step of a file system's clock: two writes this close can leave the same time. */
#define TIME_STEP_NS ((gint64) 2000000000)

/* An append updates the time before the size, so a new time alone is checked again for a while. */
#define APPEND_WAITS 20
#define APPEND_WAIT_US 5000

/* A positive fault is an errno code. */
enum
{
  FAULT_NONE = 0,
  FAULT_CUT_SHORT = -1,
  FAULT_REWRITTEN = -2,
  FAULT_REPLACED = -3,
  FAULT_GONE = -4,
};

struct _QdInput
{
  char *path;
  int descriptor;
  GBytes *piped;      /* or else all that a pipe gave */
  QdFileState state;  /* at the opening */
  gboolean is_recent; /* written within TIME_STEP_NS, so a change may not show in the times */
  guint8 *samples;
  atomic_int fault; /* the first */
};

gboolean
qd_input_fail (const char *path, int code, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  return qd_fail (error, QD_ERROR_INPUT, _ ("Cannot read “%s”: %s."), name,
                  code == EFBIG ? _ ("This stream does not fit in memory. Save it as a file first")
                                : g_strerror (code));
}

static gboolean
report_fault (const char *path, int fault, GError **error)
{
  g_autofree char *name = NULL;

  if (fault >= FAULT_NONE)
    return fault == FAULT_NONE || qd_input_fail (path, fault, error);

  name = g_str_equal (path, "-") ? g_strdup (_ ("Standard input"))
                                 : g_filename_display_basename (path);
  return qd_fail (
      error, QD_ERROR_INPUT, "%s: %s", name,
      fault == FAULT_CUT_SHORT   ? _ ("The file was cut short while it was in use. Open it again.")
      : fault == FAULT_REWRITTEN ? _ ("The file was rewritten while it was in use. Open it again.")
      : fault == FAULT_REPLACED  ? _ ("The file was replaced while it was in use. Open it again.")
                                 : _ ("The file was moved or deleted while it was in use."));
}

static gint64
to_ns (struct timespec time)
{
  /* A file can have any date, so this may wrap round. */
  return (gint64) ((guint64) time.tv_sec * 1000000000 + time.tv_nsec);
}

static QdFileState
make_state (const struct stat *status)
{
  return (QdFileState){ status->st_dev, status->st_ino, status->st_size, to_ns (status->st_mtim),
                        to_ns (status->st_ctim) };
}

static int
read_state (int descriptor, QdFileState *state)
{
  struct stat status;

  if (fstat (descriptor, &status) != 0)
    return errno;
  *state = make_state (&status);
  return FAULT_NONE;
}

/* Growing counts as a change here. */
static int
compare_states (const QdFileState *before, const QdFileState *now)
{
  if (now->device != before->device || now->inode != before->inode)
    return FAULT_REPLACED;
  if (now->size < before->size)
    return FAULT_CUT_SHORT;
  return now->size > before->size || now->modified_ns != before->modified_ns ? FAULT_REWRITTEN
                                                                             : FAULT_NONE;
}

gboolean
qd_file_state_note (QdFileState *state, const char *path, GError **error)
{
  struct stat status;

  if (stat (path, &status) != 0)
    return qd_input_fail (path, errno, error);
  *state = make_state (&status);
  return TRUE;
}

static int
find_path_fault (const QdFileState *before, const char *path)
{
  struct stat status;
  QdFileState now;

  if (stat (path, &status) != 0)
    return errno == ENOENT ? FAULT_GONE : errno;
  now = make_state (&status);
  return compare_states (before, &now);
}

gboolean
qd_file_state_check (const QdFileState *state, const char *path, GError **error)
{
  return report_fault (path, find_path_fault (state, path), error);
}

static int
read_range (int descriptor, guint64 offset, guint8 *target, gsize size)
{
  for (gsize done = 0; done < size;)
    {
      const gssize count = pread (descriptor, target + done, size - done, offset + done);

      if (count == 0)
        return FAULT_CUT_SHORT;
      if (count < 0 && errno != EINTR)
        return errno;
      done += MAX (count, 0);
    }
  return FAULT_NONE;
}

static gsize
count_sample_bytes (const QdInput *input)
{
  return MIN (input->state.size, N_SAMPLES * SAMPLE_BYTES);
}

static int
read_samples (const QdInput *input, guint8 *samples)
{
  const guint64 size = input->state.size;
  int fault = FAULT_NONE;

  if (size == count_sample_bytes (input))
    return read_range (input->descriptor, 0, samples, size);
  for (gsize i = 0; i < N_SAMPLES && fault == FAULT_NONE; i++)
    fault = read_range (input->descriptor,
                        i < N_SAMPLES - 1 ? size / (N_SAMPLES - 1) * i : size - SAMPLE_BYTES,
                        samples + i * SAMPLE_BYTES, SAMPLE_BYTES);
  return fault;
}

static int
find_fault (const QdInput *input)
{
  const QdFileState *before = &input->state;
  g_autofree guint8 *samples = NULL;
  QdFileState now = *before;
  int fault;

  for (int waits = 0; (fault = read_state (input->descriptor, &now)) == FAULT_NONE
                      && now.size == before->size && now.modified_ns != before->modified_ns;
       waits++)
    {
      if (waits == APPEND_WAITS)
        return FAULT_REWRITTEN;
      g_usleep (APPEND_WAIT_US);
    }
  if (fault != FAULT_NONE)
    return fault;
  if (now.size < before->size)
    return FAULT_CUT_SHORT;
  if (now.size == before->size && now.changed_ns == before->changed_ns && !input->is_recent)
    return FAULT_NONE;

  samples = g_malloc (count_sample_bytes (input));
  fault = read_samples (input, samples);
  return fault == FAULT_NONE && memcmp (samples, input->samples, count_sample_bytes (input)) != 0
             ? FAULT_REWRITTEN
             : fault;
}

/* FALSE if the file does not have the size that it claims, as those in /proc and /sys. */
static gboolean
take_samples (QdInput *input)
{
  QdFileState after = input->state;

  input->samples = g_malloc ((gsize) N_SAMPLES * SAMPLE_BYTES);
  input->is_recent = input->state.changed_ns > g_get_real_time () * 1000 - TIME_STEP_NS;
  input->fault = read_samples (input, input->samples);
  if (read_state (input->descriptor, &after) != FAULT_NONE
      || compare_states (&input->state, &after) == FAULT_NONE)
    return input->state.size > 0 && input->fault == FAULT_NONE;

  /* If it was rewritten before the first sample, the size was that of its old content. */
  if (input->fault == FAULT_NONE && (input->fault = find_fault (input)) == FAULT_NONE)
    {
      input->state = after;
      input->fault = read_samples (input, input->samples);
    }
  return TRUE;
}

/* A stream may have no end. Returns an errno code. */
static int
read_stream (QdInput *input)
{
  const gsize machine = qd_machine_bytes ();
  g_autofree char *contents = NULL;
  gsize size = 0, capacity = 0;
  gssize count;

  do
    {
      if (size == capacity)
        {
          char *larger;

          capacity += capacity / 4 + MIN_STREAM_BYTES;
          larger = capacity <= machine / 2 ? g_try_realloc (contents, capacity) : NULL;
          if (larger == NULL)
            return EFBIG;
          contents = larger;
        }
      count = read (input->descriptor, contents + size, capacity - size);
      size += MAX (count, 0);
    }
  while (count > 0 || (count < 0 && errno == EINTR));
  if (count < 0)
    return errno;

  input->piped = g_bytes_new_take (g_steal_pointer (&contents), size);
  input->state.size = size;
  close (input->descriptor);
  input->descriptor = -1;
  return FAULT_NONE;
}

QdInput *
qd_input_adopt (int descriptor, const char *path, GError **error)
{
  g_autoptr (QdInput) input = NULL;
  struct stat status = { 0 };

  if (descriptor < 0)
    {
      qd_input_fail (path, errno, error);
      return NULL;
    }

  input = g_new0 (QdInput, 1);
  input->path = g_strdup (path);
  input->descriptor = descriptor;
  input->fault = fstat (descriptor, &status) == 0 ? FAULT_NONE : errno;
  input->state = make_state (&status);
  if (input->fault == FAULT_NONE && !(S_ISREG (status.st_mode) && take_samples (input)))
    input->fault = read_stream (input);
  return report_fault (path, input->fault, error) ? g_steal_pointer (&input) : NULL;
}

QdInput *
qd_input_open (const char *path, GError **error)
{
  return qd_input_adopt (g_str_equal (path, "-") ? dup (STDIN_FILENO)
                                                 : g_open (path, O_RDONLY | O_CLOEXEC, 0),
                         path, error);
}

void
qd_input_free (QdInput *input)
{
  if (input->descriptor >= 0)
    close (input->descriptor);
  g_clear_pointer (&input->piped, g_bytes_unref);
  g_free (input->samples);
  g_free (input->path);
  g_free (input);
}

guint64
qd_input_get_size (const QdInput *input)
{
  return input->state.size;
}

int
qd_input_get_descriptor (const QdInput *input)
{
  return input->descriptor;
}

static gboolean
record_fault (QdInput *input, int fault)
{
  if (fault != FAULT_NONE)
    atomic_compare_exchange_strong (&input->fault, &(int){ FAULT_NONE }, fault);
  return fault == FAULT_NONE;
}

gboolean
qd_input_read (QdInput *input, guint64 offset, gpointer target, gsize size)
{
  g_return_val_if_fail (offset + size <= input->state.size, FALSE);

  if (input->piped == NULL)
    return record_fault (input, read_range (input->descriptor, offset, target, size));
  if (size > 0)
    memcpy (target, (const guint8 *) g_bytes_get_data (input->piped, NULL) + offset, size);
  return TRUE;
}

gboolean
qd_input_check (QdInput *input, GError **error)
{
  if (input->piped == NULL && input->fault == FAULT_NONE)
    record_fault (input, find_fault (input));
  return report_fault (input->path, input->fault, error);
}

gboolean
qd_input_check_path (const QdInput *input, GError **error)
{
  const gboolean has_path = input->piped == NULL && !g_str_equal (input->path, "-");
  const int fault = has_path ? find_path_fault (&input->state, input->path) : FAULT_NONE;

  return fault == FAULT_CUT_SHORT || fault == FAULT_REWRITTEN
         || report_fault (input->path, fault, error);
}

static GBytes *
read_head (QdInput *input, gsize size, int threads, GError **error)
{
  g_autofree guint8 *contents = NULL;

  size = MIN (size, input->state.size);
  if (input->piped != NULL)
    return g_bytes_new_from_bytes (input->piped, 0, size);

  contents = size <= qd_machine_bytes () / 2 ? qd_try_alloc_unfilled (size, 1, NULL) : NULL;
  if (contents == NULL)
    {
      g_autofree char *name = g_filename_display_basename (input->path);

      qd_fail_for_memory (size, error);
      g_prefix_error (error, "%s: ", name);
      return NULL;
    }

#pragma omp parallel for num_threads(size > PART_BYTES ? threads : 1)
  for (gsize offset = 0; offset < size; offset += PART_BYTES)
    qd_input_read (input, offset, contents + offset, MIN (PART_BYTES, size - offset));
  return qd_input_check (input, error) ? g_bytes_new_take (g_steal_pointer (&contents), size)
                                       : NULL;
}

GBytes *
qd_input_read_head (QdInput *input, gsize size, GError **error)
{
  return read_head (input, size, 1, error);
}

GBytes *
qd_input_read_whole (QdInput *input, GError **error)
{
  return qd_input_read_whole_on_threads (input, 1, error);
}

GBytes *
qd_input_read_whole_on_threads (QdInput *input, int threads, GError **error)
{
  g_autoptr (GBytes) bytes = read_head (input, input->state.size, threads, error);
  QdFileState now = input->state;

  if (bytes != NULL && input->piped == NULL
      && record_fault (input, read_state (input->descriptor, &now)))
    record_fault (input, compare_states (&input->state, &now));
  return bytes != NULL && report_fault (input->path, input->fault, error) ? g_steal_pointer (&bytes)
                                                                          : NULL;
}
