#include "qd-flow-frame-folder.h"

#include "qd-access.h"
#include "qd-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#define RECORD_VERSION 1
#define NS_PER_SECOND 1000000000

#define PNG_END "IEND\xAE\x42\x60\x82"

struct _QdFlowFolder
{
  char *path, *folder, *record;
  GRegex *pattern; /* a frame's name: its number, and then the ending of a half-written one */
  gboolean is_png;
  const char *const *inputs;
  char *settings, *recorded;
  GHashTable *accesses; /* by name, of the frames that were removed to be drawn again */
  int descriptor;       /* every running batch holds a shared lock on it */
};

void
qd_flow_folder_free (QdFlowFolder *self)
{
  if (self->descriptor >= 0)
    close (self->descriptor);
  g_free (self->path);
  g_free (self->folder);
  g_free (self->record);
  g_clear_pointer (&self->pattern, g_regex_unref);
  g_free (self->settings);
  g_free (self->recorded);
  g_hash_table_unref (self->accesses);
  g_free (self);
}

/* Of their sizes and times of change alone, since another machine may have other paths for them. */
static char *
checksum_inputs (const QdFlowSeries *series)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  g_autofree char *text = NULL;

  for (guint i = 0; series->paths[i] != NULL; i++)
    {
      const QdFileState *file = g_hash_table_lookup (series->states, series->paths[i]);

      g_ptr_array_add (lines, g_strdup_printf ("%llu %lld.%09lld", (unsigned long long) file->size,
                                               (long long) file->modified_ns / NS_PER_SECOND,
                                               (long long) file->modified_ns % NS_PER_SECOND));
    }
  g_ptr_array_sort (lines, qd_flow_compare_strings);
  text = g_strjoinv ("\n", (GStrv) lines->pdata);
  return g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
}

gboolean
qd_flow_names_folder (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  return strchr (name, '.') == NULL || g_str_has_suffix (path, G_DIR_SEPARATOR_S)
         || g_file_test (path, G_FILE_TEST_IS_DIR);
}

static char *
name_frame (const char *path, guint number)
{
  const char *dot = strrchr (path, '.');
  g_autofree char *name = g_strdup_printf ("frame-%05u.png", number);

  if (qd_flow_names_folder (path))
    return g_build_filename (path, name, NULL);
  return g_strdup_printf ("%.*s-%05u%s", (int) (dot - path), path, number, dot);
}

QdFlowFolder *
qd_flow_folder_open (const char *path,
                     const QdFlowSeries *series,
                     const char *settings,
                     GError **error)
{
  g_autoptr (QdFlowFolder) self = g_new (QdFlowFolder, 1);
  g_autofree char *frame = name_frame (path, 0), *name = g_path_get_basename (frame);
  const char *extension = strrchr (name, '.');
  const int stem = strrchr (name, '-') - name;
  g_autofree char *record = g_strdup_printf (".%.*s%s.settings", stem, name, extension);
  g_autofree char *inputs = checksum_inputs (series), *escaped = g_regex_escape_string (name, stem);
  g_autofree char *pattern =
      g_strdup_printf ("^%s-(\\d{5}|[1-9]\\d{5,9})\\%s(\\.[A-Za-z0-9]{6})?$", escaped, extension);

  *self =
      (QdFlowFolder){ g_strdup (path),
                      g_path_get_dirname (frame),
                      .is_png = qd_file_has_extension (name, ".png"),
                      .inputs = (const char *const *) series->paths,
                      .settings = g_strdup_printf ("format=%d\nversion=%s\ninputs=%s\n%s",
                                                   RECORD_VERSION, QD_VERSION, inputs, settings),
                      .accesses = g_hash_table_new_full (g_str_hash, g_str_equal, g_free,
                                                         (GDestroyNotify) qd_access_free),
                      .descriptor = -1 };
  self->record = g_build_filename (self->folder, record, NULL);
  self->pattern = g_regex_new (pattern, G_REGEX_RAW, 0, error);
  if (self->pattern == NULL || !qd_file_make_folder (self->folder, error))
    return NULL;

  self->descriptor = g_open (self->folder, O_RDONLY | O_CLOEXEC, 0);
  g_file_get_contents (self->record, &self->recorded, NULL, NULL);
  return g_steal_pointer (&self);
}

static gboolean
is_recorded (const QdFlowFolder *self)
{
  return g_strcmp0 (self->settings, self->recorded) == 0;
}

/* The name of the first setting that differs from the record. */
static char *
name_difference (const QdFlowFolder *self)
{
  g_auto (GStrv) ours = g_strsplit (self->settings, "\n", -1),
                 theirs = g_strsplit (self->recorded != NULL ? self->recorded : "", "\n", -1);

  for (guint i = 0; ours[i] != NULL && self->recorded != NULL; i++)
    if (!g_strv_contains ((const char *const *) theirs, ours[i]))
      return g_strndup (ours[i], strcspn (ours[i], "="));
  return g_strdup (_ ("unknown"));
}

/* A power cut can leave even a renamed file short. */
static gboolean
is_whole (const QdFlowFolder *self, const char *path)
{
  const int descriptor = g_open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK, 0);
  char end[sizeof PNG_END - 1];
  gboolean has_end;

  if (descriptor < 0)
    return FALSE;

  has_end = lseek (descriptor, -(off_t) sizeof end, SEEK_END) >= 0
            && read (descriptor, end, sizeof end) == sizeof end;
  close (descriptor);
  return has_end && (!self->is_png || memcmp (end, PNG_END, sizeof end) == 0);
}

/* Sorts what the folder holds into frames and half-written ones. Returns how many frames are
 * outside @numbers. */
static guint
list_files (const QdFlowFolder *self, QdRange numbers, GPtrArray *frames, GPtrArray *partial)
{
  g_autoptr (GDir) listing = g_dir_open (self->folder, 0, NULL);
  guint n_others = 0;
  const char *name;

  while (listing != NULL && (name = g_dir_read_name (listing)) != NULL)
    {
      g_autoptr (GMatchInfo) match = NULL;
      g_autofree char *path = g_build_filename (self->folder, name, NULL), *digits = NULL;

      if (!g_regex_match (self->pattern, name, 0, &match))
        continue;

      digits = g_match_info_fetch (match, 1);
      if (g_match_info_get_match_count (match) == 2)
        {
          n_others += g_ascii_strtoull (digits, NULL, 10) - numbers.first >= numbers.count;
          g_ptr_array_add (frames, g_steal_pointer (&path));
        }
      else if (!is_whole (self, path)) /* A whole one may be a user's copy. */
        g_ptr_array_add (partial, g_steal_pointer (&path));
    }
  return n_others;
}

static gboolean
remove_files (const QdFlowFolder *self, const GPtrArray *paths, GError **error)
{
  for (guint i = 0; i < paths->len; i++)
    if (!qd_file_check_not_input (paths->pdata[i], self->inputs, error))
      return FALSE;

  for (guint i = 0; i < paths->len; i++)
    if (g_unlink (paths->pdata[i]) != 0 && errno != ENOENT)
      return qd_output_fail (paths->pdata[i], g_strerror (errno), error);
  return TRUE;
}

static gboolean
replace (QdFlowFolder *self, const GPtrArray *frames, GError **error)
{
  for (guint i = 0; i < frames->len; i++)
    {
      QdAccess *access = qd_access_read (frames->pdata[i]);

      if (access != NULL)
        g_hash_table_insert (self->accesses, g_path_get_basename (frames->pdata[i]), access);
    }
  if (!remove_files (self, frames, error)
      || !qd_file_write (self->record, self->settings, strlen (self->settings), error))
    return FALSE;

  g_free (self->recorded);
  self->recorded = g_strdup (self->settings);
  return TRUE;
}

gboolean
qd_flow_folder_claim (QdFlowFolder *self, const QdRange *numbers, QdJob *job, GError **error)
{
  g_autoptr (GPtrArray) frames = g_ptr_array_new_with_free_func (g_free),
                        partial = g_ptr_array_new_with_free_func (g_free);
  const gboolean is_alone =
      numbers != NULL && (flock (self->descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK);
  const guint n_others =
      list_files (self, numbers != NULL ? *numbers : (QdRange){ 0 }, frames, partial);

  /* Another part of this batch may have begun meanwhile. */
  if (self->recorded == NULL)
    g_file_get_contents (self->record, &self->recorded, NULL, NULL);

  if (!is_recorded (self))
    {
      g_autofree char *name = g_filename_display_name (self->folder),
                      *difference = name_difference (self);

      if (n_others > 0 || (self->recorded != NULL && !is_alone))
        return qd_fail (
            error, QD_ERROR_OUTPUT,
            _ ("“%s” holds frames made with other settings (%s), and these would be mixed with them. Choose another folder, or remove those frames."),
            name, difference);
      if (!replace (self, frames, error))
        return FALSE;
      if (frames->len > 0)
        qd_job_warn (job,
                     _ ("The frames that were there had other settings (%s), and are replaced."),
                     difference);
    }
  if (numbers != NULL && n_others > 0)
    qd_job_warn (
        job,
        qd_ngettext ("%u frame of other steps of the same film is there already, and stays.",
                     "%u frames of other steps of the same film are there already, and stay.",
                     n_others),
        n_others);
  if (is_alone && !remove_files (self, partial, error))
    return FALSE;

  flock (self->descriptor, LOCK_SH);
  return TRUE;
}

static gboolean
restore_access (const QdFlowFolder *self, const char *path, GError **error)
{
  g_autofree char *name = g_path_get_basename (path);
  const QdAccess *access = g_hash_table_lookup (self->accesses, name);
  const int descriptor = access != NULL ? g_open (path, O_RDONLY | O_CLOEXEC, 0) : -1;
  const gboolean done = access == NULL || (descriptor >= 0 && qd_access_apply (access, descriptor))
                        || qd_output_fail (path, g_strerror (errno), error);

  if (descriptor >= 0)
    close (descriptor);
  return done;
}

gboolean
qd_flow_folder_save_frame (const QdFlowFolder *self,
                           guint number,
                           const QdFlowPicture *picture,
                           const QdFlowFigureParams *params,
                           GError **error)
{
  g_autofree char *path = name_frame (self->path, number);

  return qd_file_check_not_input (path, self->inputs, error)
         && qd_flow_save_picture (picture, params, path, NULL, error)
         && restore_access (self, path, error);
}

gboolean
qd_flow_folder_has_frame (const QdFlowFolder *self, guint number)
{
  g_autofree char *path = name_frame (self->path, number);

  return is_recorded (self) && is_whole (self, path);
}
