/* Memory for large arrays that are about to be filled. */

#pragma once

#include "qd-base.h"

/* As qd_try_alloc (), but the contents are undefined. It asks for huge pages, which are several
 * times faster to touch for the first time and to free. */
gpointer qd_try_alloc_unfilled (gsize count, gsize size, GError **error);
