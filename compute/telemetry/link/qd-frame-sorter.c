#include "qd-frame-sorter.h"

/* A frame is held while at most this many others are read, and only behind a gap this short. */
#define MAX_WAIT_FRAMES 64
/* The first frames wait too, in case they come out of order. */
#define FIRST_FRAMES 4

static void
deliver (QdFrameSorter *sorter, const QdSorting *sorting, const QdFrame *frame)
{
  QdCountHistory *history = &sorter->history;

  sorter->position_before_jump = frame->position != history->furthest + 1 ? history->furthest : 0;
  sorter->is_periodic |= qd_count_history_has (history, frame->position - QD_TM_WRAP, frame->hash);
  qd_count_history_advance (history, frame->position, frame->hash);
  sorting->take_frame (sorting->data, frame, QD_ARRIVAL_IN_TURN);
}

static void
release_first (QdFrameSorter *sorter, const QdSorting *sorting)
{
  QdHeldFrame *held = sorter->held;

  held->frame.bytes = held->bytes;
  deliver (sorter, sorting, &held->frame);
  memmove (held, held + 1, --sorter->n_held * sizeof *held);
}

void
qd_frame_sorter_release (QdFrameSorter *sorter, const QdSorting *sorting, gboolean all)
{
  while (sorter->n_held > 0
         && (all || sorter->n_held == (sorter->history.first != 0 ? sorter->max_held : FIRST_FRAMES)
             || sorter->held->frame.position == sorter->history.furthest + 1
             || sorting->now - sorter->held->arrival >= MAX_WAIT_FRAMES))
    release_first (sorter, sorting);
}

/* A TM count wraps so soon that a copy can be several wraps behind. Such a run of copies never
 * starts with the frame that is due, nor with an idle one, which may well equal another. */
static gint64
find_original (const QdFrameSorter *sorter, const QdSorting *sorting, const QdFrame *frame)
{
  const QdCountHistory *history = &sorter->history;
  const gboolean may_start_run =
      frame->position != history->furthest + 1 && frame->header.first_header != QD_POINTER_IDLE;

  for (guint i = 0; i < sorter->n_held; i++)
    if (sorter->held[i].frame.position == frame->position
        && sorter->held[i].frame.hash == frame->hash)
      return frame->position;
  if (qd_count_history_has (history, frame->position, frame->hash))
    return frame->position;
  if (sorting->link->frame_type != QD_FRAME_TM || sorter->is_periodic)
    return 0;
  for (gint64 earlier = frame->position - QD_TM_WRAP; earlier > frame->position - QD_HISTORY_LENGTH;
       earlier -= QD_TM_WRAP)
    if ((may_start_run || earlier == sorter->last_duplicate + 1)
        && qd_count_history_has (history, earlier, frame->hash))
      return earlier;
  return 0;
}

/* Returns whether the frame went in front of others that were held. */
static gboolean
hold (QdFrameSorter *sorter, const QdSorting *sorting, const QdFrame *frame)
{
  QdHeldFrame *end = sorter->held + sorter->n_held++, *place = end;

  while (place > sorter->held && place[-1].frame.position > frame->position)
    place--;
  memmove (place + 1, place, (end - place) * sizeof *place);
  place->frame = *frame;
  place->arrival = sorting->now;
  memcpy (place->bytes, frame->bytes, sorting->link->frame_length);
  qd_frame_sorter_release (sorter, sorting, FALSE);
  return place < end;
}

/* Unwraps a count. Until a frame has been delivered, it counts from the first that is held. */
static gint64
unwrap_count (const QdFrameSorter *sorter, guint32 count, guint32 mask)
{
  gint64 start;

  if (sorter->history.first != 0 || sorter->n_held == 0)
    return qd_count_history_unwrap (&sorter->history, count, mask);
  start = sorter->held->frame.position - mask / 2;
  return start + ((count - start) & mask);
}

static gboolean
can_wait (const QdFrameSorter *sorter, gint64 position)
{
  const gint64 gap = position - sorter->history.furthest - 1;

  if (sorter->history.first == 0)
    return sorter->n_held == 0 || ABS (position - sorter->held->frame.position) <= MAX_WAIT_FRAMES;
  return gap <= MAX_WAIT_FRAMES && gap >= (sorter->n_held == 0);
}

gboolean
qd_frame_sorter_add (QdFrameSorter *sorter, const QdSorting *sorting, QdFrame *frame)
{
  QdCountHistory *history = &sorter->history;
  const guint32 mask = qd_frame_type_get_count_mask (sorting->link->frame_type);

  frame->hash = qd_hash_bytes (frame->bytes, sorting->link->frame_length);
  frame->position = unwrap_count (sorter, frame->header.count, mask);

  sorter->last_duplicate = find_original (sorter, sorting, frame);
  if (sorter->last_duplicate != 0)
    {
      const gboolean is_ahead = frame->position > history->furthest
                                && qd_count_history_has (history, frame->position, frame->hash);

      if (is_ahead)
        {
          qd_frame_sorter_release (sorter, sorting, TRUE);
          history->furthest = frame->position;
        }
      sorting->take_frame (sorting->data, frame,
                           is_ahead ? QD_ARRIVAL_DUPLICATE_AHEAD : QD_ARRIVAL_DUPLICATE);
      return FALSE;
    }
  /* A lone wrong count leaves no gap to be filled. */
  if (qd_count_history_has_gap_at (history, frame->position)
      && frame->position != sorter->position_before_jump + 2)
    {
      qd_count_history_fill (history, frame->position, frame->hash);
      sorting->take_frame (sorting->data, frame, QD_ARRIVAL_LATE);
      return TRUE;
    }
  if (sorter->max_held > 0 && can_wait (sorter, frame->position))
    return hold (sorter, sorting, frame);

  qd_frame_sorter_release (sorter, sorting, TRUE);
  if (sorting->link->frame_type == QD_FRAME_TM && history->first != 0)
    frame->position =
        history->furthest + 1 + ((frame->header.count - history->furthest - 1) & mask);
  deliver (sorter, sorting, frame);
  return FALSE;
}
