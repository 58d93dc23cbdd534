/* What came lately on one channel or APID, by the count that it had. */

#pragma once

#include "qd-base.h"

/* Half the range of a packet's sequence count. */
#define QD_HISTORY_LENGTH 8192

/* A position is a count without its wraps. It starts far above 0. Zero the history to start. */
typedef struct
{
  gint64 first, furthest;
  guint32 fingerprints[QD_HISTORY_LENGTH]; /* of the bytes and the position; 0 where nothing came */
} QdCountHistory;

guint64 qd_hash_bytes (const guint8 *bytes, gsize size);

/* The position nearest to the next one at which a count with @mask has the value @count. */
gint64 qd_count_history_unwrap (const QdCountHistory *history, guint32 count, guint32 mask);

gboolean qd_count_history_has (const QdCountHistory *history, gint64 position, guint64 hash);

/* Whether the count has passed over @position, and nothing has come for it since. */
gboolean qd_count_history_has_gap_at (const QdCountHistory *history, gint64 position);

/* The count goes on from @position, even if that is a step back. */
void qd_count_history_advance (QdCountHistory *history, gint64 position, guint64 hash);

/* For a position that it misses. */
void qd_count_history_fill (QdCountHistory *history, gint64 position, guint64 hash);
