#include "qd-netcdf-file.h"

#include "qd-file.h"
#include "qd-netcdf-classic.h"
#include "qd-text.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>

/* Under the library's lock. */
static GList *open_files;

static gboolean
is_zarr (const char *folder)
{
  static const char *const markers[] = { ".zgroup", ".zarray", "zarr.json" };

  for (guint i = 0; i < G_N_ELEMENTS (markers); i++)
    {
      g_autofree char *path = g_build_filename (folder, markers[i], NULL);

      if (g_file_test (path, G_FILE_TEST_EXISTS))
        return TRUE;
    }
  return FALSE;
}

static gboolean
is_grib (const char *path)
{
  g_autoptr (GBytes) head = qd_file_read_head (path, 4, NULL);

  return head != NULL && g_strcmp0 (qd_file_name_unread_format (head), "GRIB") == 0;
}

static gboolean
check_kind (const char *resolved, GError **error)
{
  GStatBuf info;

  if (resolved == NULL || g_stat (resolved, &info) != 0 || g_access (resolved, R_OK) != 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("The file cannot be read: %s."), g_strerror (errno));
  if (S_ISDIR (info.st_mode) && is_zarr (resolved))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("This is a Zarr store, which cannot be read. Convert it to NetCDF first."));
  if (!S_ISREG (info.st_mode))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("This is a stream, or a folder with no NetCDF files in it."));
  return info.st_size > 0 || qd_fail (error, QD_ERROR_INPUT, _ ("The file is empty."));
}

static void
release (QdNetcdfFile *file)
{
  if (file->id >= 0)
    netcdf.nc_close (file->id);
  file->id = -1;
}

/* HDF5 opens a file once for the whole process, and would serve its new content through what it
 * remembers of the old. */
static void
release_older_versions (const QdFileState *state, const char *path)
{
  for (const GList *link = open_files; link != NULL; link = link->next)
    {
      QdNetcdfFile *other = link->data;

      if (other->state.device == state->device && other->state.inode == state->inode
          && !qd_file_state_check (&other->state, path, NULL))
        release (other);
    }
}

QdNetcdfFile *
qd_netcdf_open (const char *path, GError **error)
{
  /* The library takes "scheme://…" and "[option]…" for URLs. A resolved path is neither. */
  g_autofree char *resolved = realpath (path, NULL);
  QdNetcdfFile file;

  if (!check_kind (resolved, error) || !qd_file_state_note (&file.state, resolved, error))
    return NULL;

  release_older_versions (&file.state, resolved);
  errno = 0;
  if (!qd_netcdf_load (error)
      || !qd_netcdf_check (netcdf.nc_open (resolved, NC_NOWRITE, &file.id), error))
    {
      if (!is_grib (resolved))
        return NULL;
      g_clear_error (error);
      return qd_fail_null (
          error, QD_ERROR_INPUT,
          _ ("This is a GRIB file, which cannot be read. Convert it to NetCDF first."));
    }

  if (qd_netcdf_is_cut_short (resolved))
    {
      release (&file);
      return qd_fail_null (error, QD_ERROR_INPUT,
                           _ ("The file is cut short: it ends at byte %s, before its data do."),
                           qd_label_count (file.state.size).text);
    }

  open_files = g_list_prepend (open_files, g_memdup2 (&file, sizeof file));
  return open_files->data;
}

void
qd_netcdf_close (QdNetcdfFile *file)
{
  release (file);
  open_files = g_list_remove (open_files, file);
  g_free (file);
}
