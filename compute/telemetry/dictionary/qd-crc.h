/* A cyclic redundancy check that a dictionary declares. */

#pragma once

#include "qd-base.h"

typedef struct
{
  guint width; /* 8 to 64 bits */
  guint64 polynomial, start, final_xor;
  gboolean has_start; /* otherwise zeros and ones are both accepted */
  gboolean reflects_data, reflects_remainder;
  guint first_byte; /* of the packet, where what it covers begins */
  guint64 table[16];
} QdCrc;

/* Once the width and the polynomial are set. */
void qd_crc_prepare (QdCrc *crc);

gboolean qd_crc_matches (const QdCrc *crc, const guint8 *bytes, gsize size, guint64 stated);
