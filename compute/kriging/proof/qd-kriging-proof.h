#pragma once

#include "qd-proof.h"

GStrv qd_kriging_write_example (const char *folder, int scale, GError **error);
void qd_kriging_check (QdChecker *checker);
gboolean qd_kriging_bench (QdBench *bench, GError **error);
