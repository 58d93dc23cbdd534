/* The tables of the CRC-16, which the scalar and the SIMD code share. */

#include "qd-telemetry-dsp.h"

uint16_t qd_crc_tables[QD_CRC_SLICES][256];

__attribute__ ((constructor)) static void
fill_crc_tables (void)
{
  for (uint32_t byte = 0; byte < 256; byte++)
    {
      qd_crc_tables[0][byte] = qd_crc_step (0, byte);
      for (int k = 1; k < QD_CRC_SLICES; k++)
        qd_crc_tables[k][byte] = qd_crc_step (qd_crc_tables[k - 1][byte], 0);
    }
}
