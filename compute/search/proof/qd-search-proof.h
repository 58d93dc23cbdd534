#pragma once

#include "qd-proof.h"

GStrv qd_search_write_example (const char *folder, int scale, GError **error);
void qd_search_check (QdChecker *checker);
gboolean qd_search_bench (QdBench *bench, GError **error);
