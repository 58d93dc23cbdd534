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
is_grib (const char *path)
{
  g_autoptr (GBytes) head = qd_file_read_head (path, 512, NULL);

  return head != NULL && qd_grib_sniff (g_bytes_get_data (head, NULL), g_bytes_get_size (head));
}

static gboolean
check_kind (const char *resolved, GError **error)
{
  GStatBuf info;

  if (resolved == NULL || g_stat (resolved, &info) != 0 || g_access (resolved, R_OK) != 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("The file cannot be read: %s."), g_strerror (errno));
  if (qd_is_zarr (resolved))
    return TRUE;
  if (!S_ISREG (info.st_mode))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("This is a stream, or a folder with no NetCDF files in it."));
  return info.st_size > 0 || qd_fail (error, QD_ERROR_INPUT, _ ("The file is empty."));
}

static void
release (QdNetcdfFile *file)
{
  if (file->id >= 0 && file->store == NULL)
    netcdf.nc_close (file->id);
  g_clear_pointer (&file->store, qd_store_free);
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

static gboolean
open_netcdf (QdNetcdfFile *file, const char *path, GError **error)
{
  errno = 0;
  if (!qd_netcdf_load (error)
      || !qd_netcdf_check (netcdf.nc_open (path, NC_NOWRITE, &file->id), error))
    return FALSE;
  if (!qd_netcdf_is_cut_short (path))
    return TRUE;

  release (file);
  return qd_fail (error, QD_ERROR_INPUT,
                  _ ("The file is cut short: it ends at byte %s, before its data do."),
                  qd_label_count (file->state.size).text);
}

const QdStore *
qd_netcdf_find_store (int id)
{
  for (const GList *link = open_files; link != NULL; link = link->next)
    if (((QdNetcdfFile *) link->data)->id == id)
      return ((QdNetcdfFile *) link->data)->store;
  return NULL;
}

/* The library's own numbers start at 65536, so it refuses that of a store. */
static gboolean
open_store (QdNetcdfFile *file, const char *path, GError **error)
{
  while (qd_netcdf_find_store (file->id) != NULL)
    file->id++;
  return qd_netcdf_load (error)
         && (file->store = (qd_is_zarr (path) ? qd_zarr_open : qd_grib_open) (path, error)) != NULL;
}

QdNetcdfFile *
qd_netcdf_open (const char *path, GError **error)
{
  /* The library takes "scheme://…" and "[option]…" for URLs. A resolved path is neither. */
  g_autofree char *resolved = realpath (path, NULL);
  QdNetcdfFile file = { 0 };

  if (!check_kind (resolved, error) || !qd_file_state_note (&file.state, resolved, error))
    return NULL;

  release_older_versions (&file.state, resolved);
  if (!(qd_is_zarr (resolved) || is_grib (resolved) ? open_store : open_netcdf) (&file, resolved,
                                                                                 error))
    return NULL;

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
