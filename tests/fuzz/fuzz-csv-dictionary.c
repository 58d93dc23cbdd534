/* A CSV dictionary with its formulas, and the packets that it then describes. */

#include "qd-fuzz-telemetry.h"

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  qd_fuzz_dictionary (data, size);
  return 0;
}
