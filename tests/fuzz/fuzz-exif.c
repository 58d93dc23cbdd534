/* The EXIF block of a JPEG or a PNG. */

#include "qd-exif.h"
#include "qd-fuzz.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  g_autoptr (QdImageMetadata) metadata = qd_image_metadata_new ();
  g_autoptr (GBytes) rebuilt = NULL;

  qd_exif_read (data, size, metadata);
  g_assert_true (metadata->orientation >= 1 && metadata->orientation <= 8);
  g_assert_cmpint (metadata->unit, <=, QD_RESOLUTION_CENTIMETRE);
  for (guint i = 0; i < G_N_ELEMENTS (metadata->resolution); i++)
    g_assert_true (isfinite (metadata->resolution[i]) && metadata->resolution[i] >= 0);

  qd_exif_set_upright (metadata);
  g_clear_pointer (&metadata->exif, g_bytes_unref);
  rebuilt = qd_exif_write (metadata);
  g_assert_true (rebuilt != NULL || metadata->gps_tags->len == 0);
  return 0;
}
