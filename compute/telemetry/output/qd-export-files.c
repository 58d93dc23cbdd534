#include "qd-export-files.h"

#include "qd-file.h"
#include "qd-memory-guard.h"

#include <errno.h>
#include <glib/gstdio.h>

#define N_INDICES (QD_N_APIDS + 1)

struct _QdExportFiles
{
  const QdPass *pass;
  QdExportKind kind;
  char *folder; /* NULL for one file, which is then the first */
  QdOutput *outputs[N_INDICES];
};

static gboolean
has_packets (const QdPass *pass, guint index)
{
  return (index == QD_FILE_ENCAPSULATED   ? pass->counts.link.encapsulation_packets
          : index == QD_FILE_TELECOMMANDS ? pass->counts.telecommand_packets
                                          : pass->apids[index].packets)
         > 0;
}

static char *
name_file (QdExportKind kind, const char *folder, guint index)
{
  g_autofree char *name = kind == QD_EXPORT_VALUES        ? g_strdup_printf ("apid%u.csv", index)
                          : index == QD_FILE_ENCAPSULATED ? g_strdup ("encapsulated.pkts")
                          : index == QD_FILE_TELECOMMANDS ? g_strdup ("telecommands.pkts")
                                                          : g_strdup_printf ("apid%u.pkts", index);

  return g_build_filename (folder, name, NULL);
}

GPtrArray *
qd_pass_name_files (const QdPass *pass, QdExportKind kind, const char *folder)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  gboolean has_values[N_INDICES] = { 0 };

  for (guint i = 0; i < pass->series->len; i++)
    has_values[qd_pass_get_series (pass, i)->apid] = TRUE;
  for (guint i = 0; i < N_INDICES; i++)
    g_ptr_array_add (paths, (kind == QD_EXPORT_VALUES ? has_values[i] : has_packets (pass, i))
                                ? name_file (kind, folder, i)
                                : NULL);
  return paths;
}

/* A file of that name may be the user's own, such as a dictionary. */
static gboolean
looks_like_export (const char *path, QdExportKind kind, guint index)
{
  g_autoptr (GBytes) bytes = g_file_test (path, G_FILE_TEST_IS_REGULAR)
                                 ? qd_file_read_head (path, sizeof QD_INDEX_HEADING, NULL)
                                 : NULL;
  gsize size = 0;
  const guint8 *head = bytes != NULL ? g_bytes_get_data (bytes, &size) : NULL;

  if (kind == QD_EXPORT_VALUES)
    return size > strlen (QD_INDEX_HEADING)
           && memcmp (head, QD_INDEX_HEADING ",", sizeof QD_INDEX_HEADING) == 0;
  return size > 1 && (index >= QD_FILE_ENCAPSULATED || qd_packet_get_apid (head) == index);
}

void
qd_export_files_free (QdExportFiles *files)
{
  for (guint i = 0; i < N_INDICES; i++)
    g_clear_pointer (&files->outputs[i], qd_output_free);
  g_free (files->folder);
  g_free (files);
}

static gboolean
open_output (QdExportFiles *files, guint index, const char *path, GError **error)
{
  return qd_capture_check_overwrite (files->pass->capture, path, error)
         && qd_memory_guard_charge (BUFSIZ, error)
         && (files->outputs[index] = qd_output_new (path, error)) != NULL;
}

QdExportFiles *
qd_export_files_open_one (const QdPass *pass, const char *path, GError **error)
{
  g_autoptr (QdExportFiles) files = g_new0 (QdExportFiles, 1);

  files->pass = pass;
  return open_output (files, 0, path, error) ? g_steal_pointer (&files) : NULL;
}

QdExportFiles *
qd_export_files_open_folder (const QdPass *pass,
                             QdExportKind kind,
                             const char *folder,
                             GError **error)
{
  g_autoptr (QdExportFiles) files = g_new0 (QdExportFiles, 1);
  g_autoptr (GPtrArray) paths = qd_pass_name_files (pass, kind, folder);

  files->pass = pass;
  files->kind = kind;
  files->folder = g_strdup (folder);
  if (!qd_file_make_folder (folder, error))
    return NULL;
  for (guint i = 0; i < N_INDICES; i++)
    if (paths->pdata[i] != NULL && !open_output (files, i, paths->pdata[i], error))
      return NULL;
  return g_steal_pointer (&files);
}

void
qd_export_files_write (QdExportFiles *files, guint index, gconstpointer data, gsize size)
{
  QdOutput *output = files->outputs[files->folder != NULL ? index : 0];

  /* A capture that changed since the pass may have other APIDs. */
  if (output != NULL)
    qd_output_write (output, data, size);
}

gboolean
qd_export_files_check (QdExportFiles *files, GError **error)
{
  for (guint i = 0; i < N_INDICES; i++)
    if (files->outputs[i] != NULL && !qd_output_check (files->outputs[i], error))
      return FALSE;
  return TRUE;
}

/* What an earlier run left in the folder would look like part of this one. */
static gboolean
remove_stale_files (const QdExportFiles *files, GError **error)
{
  for (guint i = 0; i < N_INDICES; i++)
    {
      g_autofree char *path = name_file (files->kind, files->folder, i);

      if (files->outputs[i] == NULL && looks_like_export (path, files->kind, i)
          && qd_capture_check_overwrite (files->pass->capture, path, NULL) && g_unlink (path) != 0)
        {
          g_set_error (error, QD_ERROR, QD_ERROR_OUTPUT,
                       _ ("This file is from an earlier run, and cannot be removed: %s."),
                       g_strerror (errno));
          qd_file_prefix_error (error, path);
          return FALSE;
        }
    }
  return TRUE;
}

gboolean
qd_export_files_commit (QdExportFiles *files, GError **error)
{
  return qd_output_commit_all (files->outputs, N_INDICES, error)
         && (files->folder == NULL || remove_stale_files (files, error));
}
