/* Memory for large arrays that are about to be filled. */

#pragma once

#include "qd-base.h"

/* Huge pages are several times faster to touch for the first time and to free. */
void qd_ask_for_huge_pages (gpointer memory, gsize bytes);

/* As qd_try_alloc (), but the contents are undefined, and it asks for huge pages. */
gpointer qd_try_alloc_unfilled (gsize count, gsize size, GError **error);
