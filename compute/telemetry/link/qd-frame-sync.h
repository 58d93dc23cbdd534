/* Frame synchronization: finds the frames of a capture by their attached sync markers, or else by
 * their fixed length. */

#pragma once

#include "qd-link.h"

/* Where a frame lies in a capture. */
typedef struct
{
  guint64 bit_offset;
  gboolean is_inverted;
} QdFramePosition;

typedef struct
{
  const guint8 *bytes; /* of the capture, from the byte @origin on */
  guint64 n_bits;      /* of the whole capture */
  guint64 origin;
  guint64 position; /* where the next marker is expected, or where the search goes on */
  gboolean is_locked;
  QdFramePosition last;
  guint64 end_of_last; /* the first bit after the last whole frame */
  guint64 n_losses;    /* of lock, after which it was found again */
} QdSync;

/* Looks at every bit offset from the position up to @limit for an exact marker of either polarity,
 * and leaves the position there. */
gboolean qd_sync_search (QdSync *sync, guint64 limit, gboolean *is_inverted);

/* Finds the next whole frame whose marker starts before the bit @limit. */
gboolean qd_sync_next (QdSync *sync, const QdLink *link, guint64 limit, QdFramePosition *position);
