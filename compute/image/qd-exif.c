#include "qd-image-formats.h"

#define ENTRY_BYTES 12

enum
{
  TAG_ORIENTATION = 0x0112,
  TAG_X_RESOLUTION = 0x011A,
  TAG_Y_RESOLUTION,
  TAG_RESOLUTION_UNIT = 0x0128,
};

typedef struct
{
  const guint8 *data;
  gsize size;
} Block;

/* 0 beyond the end. */
static guint32
read_number (Block block, gsize offset, int bytes)
{
  guint32 number = 0;

  for (int i = 0; i < bytes && offset + bytes <= block.size; i++)
    number = number << 8 | block.data[offset + (block.data[0] == 'M' ? i : bytes - 1 - i)];
  return number;
}

int
qd_exif_read (const guint8 *data, gsize size, QdImageMetadata *metadata)
{
  const Block block = { data, size };
  const gsize directory = read_number (block, 4, 4);
  double resolution[2] = { 0, 0 };
  int orientation = 1, unit = QD_RESOLUTION_INCH;

  for (guint i = 0; i < read_number (block, directory, 2); i++)
    {
      const gsize entry = directory + 2 + i * ENTRY_BYTES,
                  fraction = read_number (block, entry + 8, 4);
      const guint tag = read_number (block, entry, 2);

      if (tag == TAG_ORIENTATION)
        orientation = read_number (block, entry + 8, 2);
      else if (tag == TAG_RESOLUTION_UNIT)
        unit = (int) read_number (block, entry + 8, 2) - 1;
      else if (tag == TAG_X_RESOLUTION || tag == TAG_Y_RESOLUTION)
        resolution[tag - TAG_X_RESOLUTION] = (double) read_number (block, fraction, 4)
                                             / MAX (read_number (block, fraction + 4, 4), 1);
    }

  if (metadata->resolution[0] == 0)
    {
      metadata->unit = CLAMP (unit, QD_RESOLUTION_NONE, QD_RESOLUTION_CENTIMETRE);
      memcpy (metadata->resolution, resolution, sizeof resolution);
    }
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}
