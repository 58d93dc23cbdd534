/* The recent frames of one virtual channel, or packets of one APID, by their sequence count. It
 * tells duplicates and late arrivals from new data. */

#pragma once

#include "qd-base.h"

/* Half the range of a packet's sequence count. */
#define QD_HISTORY_LENGTH 8192

/* A position is an unwrapped count, which starts far above 0. Zero the history to start. */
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

/* Records an arrival, and counts on from its @position even if that is a step back. */
void qd_count_history_advance (QdCountHistory *history, gint64 position, guint64 hash);

/* Records a late arrival, in a gap. */
void qd_count_history_fill (QdCountHistory *history, gint64 position, guint64 hash);
