/* Finds the duplicates among the frames of one virtual channel, and puts back in order those that
 * have changed places. */

#pragma once

#include "qd-count-history.h"
#include "qd-reassembler.h"

#define QD_MAX_HELD_FRAMES 32

typedef struct
{
  QdFrame frame;
  guint64 arrival;
  guint8 bytes[QD_MAX_FRAME_BYTES];
} QdHeldFrame;

/* Zero it, then set the first member. A copy of its bytes is a sorter of its own. */
typedef struct
{
  guint max_held; /* frames that may wait for a gap before them to be filled */
  QdCountHistory history;
  gint64 last_duplicate;       /* the position of the last frame, if it was one */
  gint64 position_before_jump; /* if the last frame broke the count */
  gboolean is_periodic;        /* its frames come again with each wrap of the count */
  guint n_held;
  QdHeldFrame held[]; /* in order */
} QdFrameSorter;

typedef struct
{
  const QdLink *link;
  guint64 now; /* frames read so far, of any channel */
  void (*take_frame) (gpointer data, const QdFrame *frame, QdArrival arrival);
  gpointer data;
} QdSorting;

static inline gsize
qd_frame_sorter_get_size (const QdFrameSorter *sorter)
{
  return sorter != NULL ? sizeof *sorter + sorter->max_held * sizeof (QdHeldFrame) : 0;
}

/* Returns whether @frame came after frames that should have followed it. */
gboolean qd_frame_sorter_add (QdFrameSorter *sorter, const QdSorting *sorting, QdFrame *frame);

/* Delivers the held frames that have waited long enough, or all of them. */
void qd_frame_sorter_release (QdFrameSorter *sorter, const QdSorting *sorting, gboolean all);
