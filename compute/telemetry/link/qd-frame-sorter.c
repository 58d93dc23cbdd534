#include "qd-frame-sorter.h"

/* A frame waits while at most so many others are read, and only behind a gap of at most so many. */
#define MAX_WAIT_FRAMES 64
/* The first frames wait too, in case one of them is not the first. */
#define FIRST_FRAMES 4

static void
deliver (QdFrameSorter *sorter,
         const QdSorting *sorting,
         const QdFrame *frame,
         gint64 position,
         guint64 hash)
{
  QdCountHistory *history = &sorter->history;

  sorter->position_before_jump = position != history->furthest + 1 ? history->furthest : 0;
  sorter->is_periodic |= qd_count_history_has (history, position - QD_TM_WRAP, hash);
  qd_count_history_advance (history, position, hash);
  sorting->take_frame (sorting->data, frame, QD_ARRIVAL_IN_TURN);
}

static void
release_first (QdFrameSorter *sorter, const QdSorting *sorting)
{
  QdHeldFrame *held = sorter->held;

  held->frame.bytes = held->bytes;
  deliver (sorter, sorting, &held->frame, held->position, held->hash);
  memmove (held, held + 1, --sorter->n_held * sizeof *held);
}

void
qd_frame_sorter_release (QdFrameSorter *sorter, const QdSorting *sorting, gboolean all)
{
  while (sorter->n_held > 0
         && (all
             || sorter->n_held == (sorter->history.first != 0 ? sorting->max_held : FIRST_FRAMES)
             || sorter->held->position == sorter->history.furthest + 1
             || sorting->now - sorter->held->arrival >= MAX_WAIT_FRAMES))
    release_first (sorter, sorting);
}

/* A TM count wraps so soon that a copy can be several wraps behind. Such a run of copies never
 * starts with the frame that is due, nor with an idle one, which may well equal another. */
static gint64
find_original (const QdFrameSorter *sorter,
               const QdSorting *sorting,
               const QdFrame *frame,
               gint64 position,
               guint64 hash)
{
  const QdCountHistory *history = &sorter->history;
  const gboolean may_start_run =
      position != history->furthest + 1 && frame->header.first_header != QD_POINTER_IDLE;

  for (guint i = 0; i < sorter->n_held; i++)
    if (sorter->held[i].position == position && sorter->held[i].hash == hash)
      return position;
  if (qd_count_history_has (history, position, hash))
    return position;
  if (sorting->link->frame_type != QD_FRAME_TM || sorter->is_periodic)
    return 0;
  for (gint64 earlier = position - QD_TM_WRAP; earlier > position - QD_HISTORY_LENGTH;
       earlier -= QD_TM_WRAP)
    if ((may_start_run || earlier == sorter->last_duplicate + 1)
        && qd_count_history_has (history, earlier, hash))
      return earlier;
  return 0;
}

/* Returns whether the frame went in front of others that were held. */
static gboolean
hold (QdFrameSorter *sorter,
      const QdSorting *sorting,
      const QdFrame *frame,
      gint64 position,
      guint64 hash)
{
  QdHeldFrame *end = sorter->held + sorter->n_held++, *place = end;

  while (place > sorter->held && place[-1].position > position)
    place--;
  memmove (place + 1, place, (end - place) * sizeof *place);
  place->frame = *frame;
  place->position = position;
  place->hash = hash;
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
  start = sorter->held->position - mask / 2;
  return start + ((count - start) & mask);
}

static gboolean
can_wait (const QdFrameSorter *sorter, gint64 position)
{
  const gint64 gap = position - sorter->history.furthest - 1;

  if (sorter->history.first == 0)
    return sorter->n_held == 0 || ABS (position - sorter->held->position) <= MAX_WAIT_FRAMES;
  return gap <= MAX_WAIT_FRAMES && gap >= (sorter->n_held == 0);
}

gboolean
qd_frame_sorter_add (QdFrameSorter *sorter, const QdSorting *sorting, const QdFrame *frame)
{
  QdCountHistory *history = &sorter->history;
  const guint32 mask = qd_frame_type_get_count_mask (sorting->link->frame_type);
  const guint64 hash = qd_hash_bytes (frame->bytes, sorting->link->frame_length);
  gint64 position = unwrap_count (sorter, frame->header.count, mask);

  sorter->last_duplicate = find_original (sorter, sorting, frame, position, hash);
  if (sorter->last_duplicate != 0)
    {
      const gboolean is_ahead =
          position > history->furthest && qd_count_history_has (history, position, hash);

      if (is_ahead)
        {
          qd_frame_sorter_release (sorter, sorting, TRUE);
          history->furthest = position;
        }
      sorting->take_frame (sorting->data, frame,
                           is_ahead ? QD_ARRIVAL_DUPLICATE_AHEAD : QD_ARRIVAL_DUPLICATE);
      return FALSE;
    }
  /* A lone wrong count leaves no gap to be filled. */
  if (qd_count_history_has_gap_at (history, position)
      && position != sorter->position_before_jump + 2)
    {
      qd_count_history_fill (history, position, hash);
      sorting->take_frame (sorting->data, frame, QD_ARRIVAL_LATE);
      return TRUE;
    }
  if (sorting->max_held > 0 && can_wait (sorter, position))
    return hold (sorter, sorting, frame, position, hash);

  qd_frame_sorter_release (sorter, sorting, TRUE);
  if (sorting->link->frame_type == QD_FRAME_TM && history->first != 0)
    position = history->furthest + 1 + ((frame->header.count - history->furthest - 1) & mask);
  deliver (sorter, sorting, frame, position, hash);
  return FALSE;
}
