/* Finds the layout of each packet. Layouts are kept in a decision tree of the tests that led to
 * them, so most packets need no walk. A cache is for one thread. */

#pragma once

#include "qd-layout-walk.h"

typedef struct _QdLayoutCache QdLayoutCache;

/* @n_sharing caches together keep to one bound on memory. */
QdLayoutCache *qd_layout_cache_new (QdLayoutContext context, guint n_sharing);
void qd_layout_cache_free (QdLayoutCache *cache);

/* The layout is the cache's until it is trimmed. */
QdLayout *qd_layout_cache_find (QdLayoutCache *cache, const guint8 *packet);

/* Drops every layout if there are too many. */
void qd_layout_cache_trim (QdLayoutCache *cache);

/* Whether memory ran short for a layout. Those that were found since mean nothing. */
gboolean qd_layout_cache_lacks_memory (const QdLayoutCache *cache);
