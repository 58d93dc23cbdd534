#include "qd-frame-sync.h"

#define MARKER_BITS 32
#define MAX_WRONG_MARKER_BITS 3
#define PREFETCHED_FRAMES 16

static guint32
read_marker (const QdSync *sync)
{
  return qd_field_read_bits (sync->bytes + (sync->position / 8 - sync->origin), sync->position % 8,
                             MARKER_BITS);
}

gboolean
qd_sync_search (QdSync *sync, guint64 limit, gboolean *is_inverted)
{
  guint64 next;
  guint32 window;

  if (sync->position + MARKER_BITS > sync->n_bits)
    {
      sync->position = sync->n_bits;
      return FALSE;
    }

  window = read_marker (sync);
  for (next = sync->position + MARKER_BITS; window != QD_SYNC_MARKER && window != ~QD_SYNC_MARKER;
       next++)
    {
      if (next == sync->n_bits || next - MARKER_BITS >= limit)
        {
          sync->position = next == sync->n_bits ? next : next - MARKER_BITS;
          return FALSE;
        }
      window = window << 1 | (sync->bytes[next / 8 - sync->origin] >> (7 - next % 8) & 1);
    }
  sync->position = next - MARKER_BITS;
  *is_inverted = window != QD_SYNC_MARKER;
  return TRUE;
}

static gboolean
marker_is_in_place (const QdSync *sync)
{
  const guint32 expected = sync->last.is_inverted ? ~QD_SYNC_MARKER : QD_SYNC_MARKER;
  guint32 wrong;

  if (sync->position + MARKER_BITS > sync->n_bits)
    return FALSE;
  wrong = read_marker (sync) ^ expected;
  return wrong == 0 || __builtin_popcount (wrong) <= MAX_WRONG_MARKER_BITS;
}

/* Moves the position past the next marker. */
static gboolean
skip_marker (QdSync *sync, guint64 limit)
{
  /* A slip can be backwards, so the search starts inside the last frame. */
  if (sync->is_locked && !marker_is_in_place (sync))
    {
      sync->is_locked = FALSE;
      sync->position = sync->last.bit_offset;
    }
  if (!sync->is_locked)
    {
      if (!qd_sync_search (sync, limit, &sync->last.is_inverted))
        return FALSE;
      sync->is_locked = TRUE;
      sync->n_losses += sync->end_of_last > 0;
    }
  sync->position += MARKER_BITS;
  return TRUE;
}

gboolean
qd_sync_next (QdSync *sync, const QdLink *link, guint64 limit, QdFramePosition *position)
{
  const guint64 frame_bits = qd_link_get_coded_length (link) * 8;

  if (sync->position >= MIN (limit, sync->n_bits)
      || (link->input == QD_INPUT_CADU && !skip_marker (sync, limit)))
    return FALSE;
  if (sync->position + frame_bits > sync->n_bits)
    {
      sync->position = sync->n_bits;
      return FALSE;
    }

  sync->last.bit_offset = sync->position;
  sync->end_of_last = sync->position + frame_bits;
  sync->position = sync->end_of_last + (guint64) link->frame_gap * 8;
  *position = sync->last;
  __builtin_prefetch (
      sync->bytes
      + ((sync->position + PREFETCHED_FRAMES * (frame_bits + MARKER_BITS)) / 8 - sync->origin));
  return TRUE;
}
