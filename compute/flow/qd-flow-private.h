#pragma once

#include "qd-flow.h"

void qd_flow_check (QdChecker *checker);
GStrv qd_flow_write_example (const char *folder, int scale, GError **error);
gboolean qd_flow_bench (QdBench *bench, GError **error);
