/* A file of packets, under a dictionary in which what they hold decides their layout. */

#include "qd-fuzz-telemetry.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  QdLink link = qd_fuzz_open_link ();

  link.input = QD_INPUT_PACKETS;
  link.packet_prefix = size % 2 ? QD_PARAM_UNSET : 0;
  qd_fuzz_decode (qd_fuzz_store (0, data, size), QD_FUZZ_INPUTS "/xtce/layouts.xml", QD_PARAM_UNSET,
                  &link, size % 3 * 100);
  return 0;
}
