/* The example and the checker cases of the search workload. */

#pragma once

#include "qd-proof.h"

/* Lines like a ground station's log, cut off at @size. */
void qd_search_fill_log (guint8 *text, gsize size);

GStrv qd_search_write_example (const char *folder, int scale, GError **error);
void qd_search_check (QdChecker *checker);
