#include "qd-output.h"

#include "qd-access.h"
#include "qd-in-use.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdio.h>
#include <unistd.h>

#define DESCRIPTORS "/dev/fd/"
#define MAX_LINKS 40
#define SUFFIX_LENGTH 6

#define WRITEBACK_BYTES (8 << 20)

struct _QdOutput
{
  char *path;      /* as it was given */
  char *target;    /* where that leads */
  char *temporary; /* the unfinished file's name, while it has one */
  gboolean is_stream, replaces;
  FILE *file;
  FILE *pipe; /* while a scratch file stands in for it */
  gsize n_written;
  guint64 next_offset; /* after the last qd_output_write_at () */
  int first_errno;
};

static GMutex names_lock;
static GList *temporary_names;

gboolean
qd_output_fail (const char *path, const char *reason, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  return qd_fail (error, QD_ERROR_OUTPUT, _ ("Cannot write “%s”: %s."), name, reason);
}

/* "/dev/fd/1" for "-" or "-.csv", and so on. NULL if @path is no such name. */
static char *
resolve_stream_alias (const char *path)
{
  static const char *const aliases[][2] = { { "-", QD_STANDARD_OUTPUT },
                                            { "/dev/stdout", QD_STANDARD_OUTPUT },
                                            { "/dev/stderr", DESCRIPTORS "2" },
                                            { "/dev/null", "/dev/null" } };
  g_autofree char *stem = g_strndup (path, strcspn (path, "."));
  guint64 number;

  if (strchr (path + strlen (stem), '/') != NULL)
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS (aliases); i++)
    if (g_str_equal (stem, aliases[i][0]))
      return g_strdup (aliases[i][1]);
  if ((g_str_has_prefix (stem, DESCRIPTORS) || g_str_has_prefix (stem, "/proc/self/fd/"))
      && g_ascii_string_to_unsigned (strrchr (stem, '/') + 1, 10, 0, G_MAXINT, &number, NULL))
    return g_strdup_printf (DESCRIPTORS "%d", (int) number);
  return NULL;
}

/* Links are followed one by one, because the last may lead to a descriptor or to no file yet. */
char *
qd_output_locate (const char *path)
{
  g_autofree char *place = g_strdup (path);

  for (int i = 0; i < MAX_LINKS; i++)
    {
      g_autofree char *stream = resolve_stream_alias (place),
                      *link = g_file_read_link (place, NULL);
      g_autofree char *given = g_path_get_dirname (place), *folder = realpath (given, NULL);
      g_autofree char *name = g_path_get_basename (place);

      if (stream != NULL)
        return g_steal_pointer (&stream);
      if (folder == NULL)
        break;
      if (link == NULL)
        return g_build_filename (folder, name, NULL);

      g_free (place);
      place = g_build_filename (g_path_is_absolute (link) ? "/" : folder, link, NULL);
    }
  return g_steal_pointer (&place);
}

gboolean
qd_output_is_stream (const char *path)
{
  g_autofree char *target = qd_output_locate (path);
  GStatBuf status;

  return g_str_has_prefix (target, DESCRIPTORS)
         || (g_stat (target, &status) == 0 && !S_ISREG (status.st_mode)
             && !S_ISDIR (status.st_mode));
}

/* A descriptor is duplicated and not opened again, so that `>>` appends. One with FD_CLOEXEC was
 * opened by the program itself, and is refused. */
static int
open_stream (const char *target)
{
  int number;

  if (!g_str_has_prefix (target, DESCRIPTORS))
    return g_open (target, O_WRONLY | O_CLOEXEC | O_NOCTTY, 0);

  number = g_ascii_strtoll (target + strlen (DESCRIPTORS), NULL, 10);
  if (fcntl (number, F_GETFD) == 0 && (fcntl (number, F_GETFL) & O_ACCMODE) != O_RDONLY)
    return fcntl (number, F_DUPFD_CLOEXEC, 0);
  errno = EBADF;
  return -1;
}

static int
get_creation_mode (const QdOutput *output)
{
  return output->replaces ? 0600 : 0666;
}

/* TARGET.XXXXXX, cut short where that would be too long a name. */
static char *
make_temporary_name (const char *target)
{
  g_autofree char *folder = g_path_get_dirname (target), *name = g_path_get_basename (target);
  g_autofree char *random = g_uuid_string_random ();
  int length = MIN (strlen (name), NAME_MAX - 1 - SUFFIX_LENGTH);

  while (length > 0 && (name[length] & 0xC0) == 0x80)
    length--;
  return g_strdup_printf ("%s/%.*s.%.*s", folder, length, name, SUFFIX_LENGTH, random);
}

/* Gives a temporary name to the open file or, if there is none, to a new one. Returns a negative
 * number on failure, and otherwise the new file's descriptor. */
static int
create_temporary (QdOutput *output)
{
  g_autofree char *unnamed =
      output->file != NULL ? g_strdup_printf (DESCRIPTORS "%d", fileno (output->file)) : NULL;
  QD_LOCK_SCOPE (&names_lock);
  int outcome;

  do
    {
      g_autofree char *name = make_temporary_name (output->target);

      outcome = unnamed != NULL ? linkat (AT_FDCWD, unnamed, AT_FDCWD, name, AT_SYMLINK_FOLLOW)
                                : g_open (name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                                          get_creation_mode (output));
      if (outcome >= 0)
        {
          output->temporary = g_steal_pointer (&name);
          temporary_names = g_list_prepend (temporary_names, output->temporary);
        }
    }
  while (outcome < 0 && errno == EEXIST);
  return outcome;
}

static void
unregister_temporary (QdOutput *output)
{
  QD_LOCK_SCOPE (&names_lock);

  temporary_names = g_list_remove (temporary_names, output->temporary);
  g_clear_pointer (&output->temporary, g_free);
}

void
qd_output_abandon_all (void)
{
  g_mutex_lock (&names_lock);
  for (const GList *name = temporary_names; name != NULL; name = name->next)
    g_unlink (name->data);
}

static int
open_file (QdOutput *output)
{
  g_autofree char *folder = g_path_get_dirname (output->target);
  int descriptor = -1;
  GStatBuf old;

  output->replaces = g_stat (output->path, &old) == 0;
  if (!output->replaces && (errno != ENOENT || *output->path == '\0'))
    return -1;
  if (output->replaces && S_ISDIR (old.st_mode))
    {
      errno = EISDIR;
      return -1;
    }
  /* Renaming would get round a file's own write protection. */
  if (output->replaces && eaccess (output->target, W_OK) != 0)
    return -1;

  if (g_access (DESCRIPTORS, X_OK) == 0)
    descriptor = g_open (folder, O_RDWR | O_TMPFILE | O_CLOEXEC, get_creation_mode (output));
  return descriptor >= 0 ? descriptor : create_temporary (output);
}

QdOutput *
qd_output_new (const char *path, GError **error)
{
  g_autoptr (QdOutput) output = g_new (QdOutput, 1);
  int descriptor, code;

  *output = (QdOutput){ g_strdup (path), qd_output_locate (path),
                        .is_stream = qd_output_is_stream (path) };
  if (!qd_in_use_check (path, error))
    return NULL;

  descriptor = output->is_stream ? open_stream (output->target) : open_file (output);
  if (descriptor >= 0 && (output->file = fdopen (descriptor, "wb")) != NULL)
    return g_steal_pointer (&output);

  code = errno;
  qd_output_fail (path,
                  code == EACCES && output->replaces && eaccess (output->target, W_OK) == 0
                      ? _ ("Its folder is read-only, so it cannot be replaced safely")
                      : g_strerror (code),
                  error);
  return NULL;
}

/* A named pipe is not tried, because its reader would see the end of the data. */
gboolean
qd_output_try (const char *path, GError **error)
{
  g_autofree char *target = qd_output_locate (path);
  g_autoptr (QdOutput) output = NULL;

  if (qd_output_is_stream (path) && !g_str_has_prefix (target, DESCRIPTORS))
    return TRUE;
  output = qd_output_new (path, error);
  return output != NULL;
}

/* Keeps errno unless @is_done. Returns whether nothing has failed yet. */
static gboolean
record_outcome (QdOutput *output, gboolean is_done)
{
  if (!is_done && output->first_errno == 0)
    output->first_errno = errno;
  return output->first_errno == 0;
}

gboolean
qd_output_check (QdOutput *output, GError **error)
{
  return output->first_errno == 0
         || qd_output_fail (output->path, g_strerror (output->first_errno), error);
}

/* A file that replaces another must be on the disk before the commit ends, so the disk is set to
 * work while the rest is still being encoded. The commit's sync reports any error. */
static void
start_writeback (QdOutput *output, gsize n_more)
{
  const gsize n_before = output->n_written;

  output->n_written += n_more;
  if (output->replaces && output->n_written / WRITEBACK_BYTES > n_before / WRITEBACK_BYTES)
    sync_file_range (fileno (output->file), 0, 0, SYNC_FILE_RANGE_WRITE);
}

void
qd_output_write (QdOutput *output, gconstpointer data, gsize size)
{
  if (output->first_errno == 0 && size > 0
      && record_outcome (output, fwrite (data, 1, size, output->file) == size))
    start_writeback (output, size);
}

/* An unnamed file in the temporary folder, or NULL and errno. */
static FILE *
open_scratch (void)
{
  g_autofree char *path = g_build_filename (g_get_tmp_dir (), "quadrant-XXXXXX", NULL);
  const int descriptor = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);

  if (descriptor < 0)
    return NULL;
  g_unlink (path);
  return fdopen (descriptor, "w+b");
}

int
qd_output_get_descriptor (QdOutput *output, GError **error)
{
  FILE *scratch;

  if (output->is_stream && output->pipe == NULL && output->first_errno == 0
      && record_outcome (output, (scratch = open_scratch ()) != NULL))
    {
      output->pipe = output->file;
      output->file = scratch;
    }
  return qd_output_check (output, error) ? fileno (output->file) : -1;
}

gboolean
qd_output_write_at (QdOutput *output, guint64 offset, gconstpointer data, gsize size)
{
  for (gsize done = 0; done < size && output->first_errno == 0;)
    {
      const gssize count =
          pwrite (fileno (output->file), (const char *) data + done, size - done, offset + done);

      record_outcome (output, count >= 0 || errno == EINTR);
      done += MAX (count, 0);
    }

  /* Scattered pieces would each go to the disk alone, which is slower than all at the end. */
  if (offset == output->next_offset)
    start_writeback (output, size);
  output->next_offset = offset + size;
  return output->first_errno == 0;
}

static void
copy_scratch_to_pipe (QdOutput *output)
{
  FILE *scratch = output->file;
  char chunk[1 << 16];

  output->file = g_steal_pointer (&output->pipe);
  record_outcome (output, fseeko (scratch, 0, SEEK_SET) == 0);
  while (record_outcome (output, !ferror (scratch)) && !feof (scratch))
    qd_output_write (output, chunk, fread (chunk, 1, sizeof chunk, scratch));
  fclose (scratch);
}

/* Reads the old file's access only now, as it may have changed during long work. If that file is
 * gone, the new one stays private. */
static gboolean
inherit_access (const QdOutput *output)
{
  g_autoptr (QdAccess) access = qd_access_read (output->target);

  return access != NULL ? qd_access_apply (access, fileno (output->file)) : errno == ENOENT;
}

/* Does every step that a full disk can make fail. It syncs only when replacing a file, which a
 * power cut could otherwise destroy. */
static gboolean
finish (QdOutput *output)
{
  if (output->pipe != NULL)
    copy_scratch_to_pipe (output);
  if (record_outcome (output, fflush (output->file) == 0) && output->replaces)
    {
      record_outcome (output, inherit_access (output));
      record_outcome (output, fsync (fileno (output->file)) == 0 || errno == EINVAL);
    }
  /* A network's file system may complain only when a descriptor is closed. */
  return record_outcome (output, close (fcntl (fileno (output->file), F_DUPFD_CLOEXEC, 0)) == 0);
}

static gboolean
publish (QdOutput *output)
{
  if (!output->is_stream
      && record_outcome (output, (output->temporary != NULL || create_temporary (output) >= 0)
                                     && g_rename (output->temporary, output->target) == 0))
    unregister_temporary (output);
  return record_outcome (output, fclose (g_steal_pointer (&output->file)) == 0);
}

gboolean
qd_output_commit_all (QdOutput *const *outputs, guint n_outputs, GError **error)
{
  for (guint i = 0; i < n_outputs; i++)
    if (outputs[i] != NULL && !finish (outputs[i]))
      return qd_output_check (outputs[i], error);
  for (guint i = 0; i < n_outputs; i++)
    if (outputs[i] != NULL && !publish (outputs[i]))
      return qd_output_check (outputs[i], error);
  return TRUE;
}

gboolean
qd_output_commit (QdOutput *output, GError **error)
{
  return qd_output_commit_all (&output, 1, error);
}

void
qd_output_free (QdOutput *output)
{
  g_clear_pointer (&output->file, fclose);
  g_clear_pointer (&output->pipe, fclose);
  if (output->temporary != NULL)
    {
      g_unlink (output->temporary);
      unregister_temporary (output);
    }
  g_free (output->target);
  g_free (output->path);
  g_free (output);
}
