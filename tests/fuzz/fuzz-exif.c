/* The EXIF block of a JPEG or a PNG. */

#include "qd-fuzz.h"
#include "qd-image-formats.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  QdImageMetadata metadata = { 0 };
  const int orientation = qd_exif_read (data, size, &metadata);

  g_assert_true (orientation >= 1 && orientation <= 8);
  g_assert_cmpint (metadata.unit, <=, QD_RESOLUTION_CENTIMETRE);
  for (guint i = 0; i < G_N_ELEMENTS (metadata.resolution); i++)
    g_assert_true (isfinite (metadata.resolution[i]) && metadata.resolution[i] >= 0);
  return 0;
}
