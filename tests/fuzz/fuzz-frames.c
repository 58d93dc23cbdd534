/* A capture of frames: under the link that is detected, and under one that its last bytes choose,
 * since few changed frames would pass their checks. */

#include "qd-fuzz-telemetry.h"

#define CHOICE_BYTES 4

static QdLink
choose_link (const guint8 *choice)
{
  QdLink link = qd_fuzz_open_link ();

  link.frame_length = QD_MIN_FRAME_BYTES + choice[0];
  link.input = choice[1] & 1;
  link.frame_type = choice[1] >> 1 & 1;
  link.has_fhec = choice[1] >> 2 & 1;
  link.has_ocf = choice[1] >> 3 & 1;
  link.has_fecf = choice[1] >> 4 & 1;
  link.rs_basis = choice[1] >> 5 & 1;
  link.frame_time = choice[1] >> 6;
  link.insert_zone = choice[2] & 31;
  link.rs_interleave = choice[2] >> 5;
  link.randomizer = choice[3] % QD_N_RANDOMIZERS;
  return link;
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  const char *path = qd_fuzz_store (0, data, size);
  QdLink link = qd_fuzz_open_link ();

  if (size < CHOICE_BYTES)
    return 0;
  qd_link_sniff (data, size);
  qd_fuzz_decode (path, NULL, QD_PARAM_UNSET, &link, 0);
  link = choose_link (data + size - CHOICE_BYTES);
  qd_fuzz_decode (path, NULL, QD_PARAM_UNSET, &link, 64 + 4 * data[size - 1]);
  return 0;
}
