#pragma once

#include "qd-proof.h"

GStrv qd_telemetry_write_example (const char *folder, int scale, GError **error);
void qd_telemetry_check (QdChecker *checker);
gboolean qd_telemetry_bench (QdBench *bench, GError **error);
