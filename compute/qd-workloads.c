#include "qd-workloads.h"

#include "qd-file.h"
#include "qd-store.h"

#define HEAD_BYTES (64 << 10)

#define DECLARE(name) extern const QdWorkload qd_##name##_workload;
#define ROW(name) &qd_##name##_workload,

QD_FOR_EACH_WORKLOAD (DECLARE)

const QdWorkload *const qd_workloads[] = { QD_FOR_EACH_WORKLOAD (ROW) NULL };

const QdWorkload *
qd_workloads_find (const char *name)
{
  const QdWorkload *const *row = qd_workloads;

  while (*row != NULL && !g_str_equal ((*row)->name, name))
    row++;
  return *row;
}

const QdWorkload *
qd_workloads_sniff (const char *path, const QdWorkload *preferred, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;
  g_autofree char *name = g_filename_display_basename (path);
  const QdWorkload *best = preferred;
  QdMatch best_match = QD_MATCH_NONE;
  const char *unread;

  if (qd_is_zarr (path))
    return qd_workloads_find ("flow");
  if ((bytes = qd_file_read_head (path, HEAD_BYTES, error)) == NULL)
    return NULL;

  for (guint i = 0; qd_workloads[i] != NULL; i++)
    {
      const QdMatch match =
          qd_workloads[i]->sniff (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));

      if (match > best_match || (match == best_match && qd_workloads[i] == preferred))
        {
          best = qd_workloads[i];
          best_match = match;
        }
    }

  /* A format that no pane reads could pass for a table or a capture. */
  if (best_match != QD_MATCH_CERTAIN && (unread = qd_file_name_unread_format (bytes)) != NULL)
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("“%s” is in the %s format, which Quadrant does not read."), name,
                         unread);
  if (best == NULL)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("“%s” is not a table of samples, a PNG, JPEG or TIFF image, a telemetry capture or dictionary, or currents in NetCDF, GRIB or Zarr."),
        name);
  return best;
}
