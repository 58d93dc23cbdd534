#include "qd-workloads.h"

#include "qd-file.h"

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

/* Formats that people bring and no pane reads. Any of them could pass for text or a capture. */
static const char *
name_unread_format (GBytes *bytes)
{
  static const struct
  {
    const char *name, *signature;
    gsize offset;
  } formats[] = {
    { "FITS", "SIMPLE  =", 0 },
    { "GRIB", "GRIB", 0 },
    { "WebP", "WEBPVP8", 8 },
    { "GIF", "GIF87a", 0 },
    { "GIF", "GIF89a", 0 },
    { "JPEG 2000", "jP  \r\n\x87\n", 4 },
    { "HEIF", "ftyphei", 4 },
    { "AVIF", "ftypavi", 4 },
    { "DICOM", "DICM", 128 },
    { "PDF", "%PDF-", 0 },
    { "MP4", "ftypiso", 4 },
    { "MP4", "ftypmp4", 4 },
    { "PGM", "P5\n", 0 },
    { "PPM", "P6\n", 0 },
    { "ERDAS Imagine", "EHFA_HEADER_TAG", 0 },
    { "FlatGeobuf", "fgb\x03", 0 },
    { "HDF4", "\x0E\x03\x13\x01", 0 },
  };
  gsize size;
  const char *head = g_bytes_get_data (bytes, &size);

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (size >= formats[i].offset + strlen (formats[i].signature)
        && memcmp (head + formats[i].offset, formats[i].signature, strlen (formats[i].signature))
               == 0)
      return formats[i].name;
  return NULL;
}

const QdWorkload *
qd_workloads_sniff (const char *path, const QdWorkload *preferred, GError **error)
{
  g_autoptr (GBytes) bytes = qd_file_read_head (path, HEAD_BYTES, error);
  g_autofree char *name = g_filename_display_basename (path);
  const QdWorkload *best = preferred;
  QdMatch best_match = QD_MATCH_NONE;
  const char *unread;

  if (bytes == NULL)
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

  if (best_match != QD_MATCH_CERTAIN && (unread = name_unread_format (bytes)) != NULL)
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("“%s” is in the %s format, which Quadrant does not read."), name,
                         unread);
  if (best == NULL)
    return qd_fail_null (
        error, QD_ERROR_INPUT,
        _ ("“%s” is not a table of samples, a PNG, JPEG or TIFF image, a telemetry capture or dictionary, or a NetCDF file."),
        name);
  return best;
}
