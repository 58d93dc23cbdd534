#include "qd-count-history.h"

/* A multiple of the range of every count, and too large for any capture to step back through. */
#define ORIGIN ((gint64) 1 << 61)

static guint64
mix (guint64 state, guint64 word)
{
  state = (state ^ word) * 0x9E3779B97F4A7C15;
  return state ^ state >> 32;
}

typedef struct
{
  guint64 a, b, c, d;
} Lanes;

/* Four lanes keep the multiplier busy. The last words may overlap those before. */
guint64
qd_hash_bytes (const guint8 *bytes, gsize size)
{
  Lanes lanes = { size, 1, 2, 3 }, words, padded = { 0 };
  const gsize end = MAX (size, sizeof words);

  if (size < end)
    bytes = memcpy (&padded, bytes, size);
  for (gsize done = 0; done < end; done += sizeof words)
    {
      memcpy (&words, bytes + MIN (done, end - sizeof words), sizeof words);
      lanes = (Lanes){ mix (lanes.a, words.a), mix (lanes.b, words.b), mix (lanes.c, words.c),
                       mix (lanes.d, words.d) };
    }
  return mix (mix (mix (mix (0, lanes.a), lanes.b), lanes.c), lanes.d);
}

static guint32
make_fingerprint (gint64 position, guint64 hash)
{
  return MAX (mix (hash, position) >> 32, 1);
}

gint64
qd_count_history_unwrap (const QdCountHistory *history, guint32 count, guint32 mask)
{
  const gint64 next = history->furthest + 1, ahead = (count - next) & mask;

  if (history->first == 0)
    return ORIGIN + (count & mask);
  return ahead <= mask / 2 ? next + ahead : next + ahead - mask - 1;
}

gboolean
qd_count_history_has (const QdCountHistory *history, gint64 position, guint64 hash)
{
  return history->fingerprints[position % QD_HISTORY_LENGTH] == make_fingerprint (position, hash);
}

gboolean
qd_count_history_has_gap_at (const QdCountHistory *history, gint64 position)
{
  return position > MAX (history->first, history->furthest - QD_HISTORY_LENGTH)
         && position < history->furthest
         && history->fingerprints[position % QD_HISTORY_LENGTH] == 0;
}

void
qd_count_history_fill (QdCountHistory *history, gint64 position, guint64 hash)
{
  history->fingerprints[position % QD_HISTORY_LENGTH] = make_fingerprint (position, hash);
}

void
qd_count_history_advance (QdCountHistory *history, gint64 position, guint64 hash)
{
  if (history->first == 0 || position < history->first)
    history->first = position;
  else if (position > history->furthest + 1)
    {
      const gsize start = (history->furthest + 1) % QD_HISTORY_LENGTH,
                  n = MIN (position - history->furthest - 1, QD_HISTORY_LENGTH),
                  n_to_end = MIN (n, QD_HISTORY_LENGTH - start);

      memset (history->fingerprints + start, 0, n_to_end * sizeof *history->fingerprints);
      memset (history->fingerprints, 0, (n - n_to_end) * sizeof *history->fingerprints);
    }
  history->furthest = position;
  qd_count_history_fill (history, position, hash);
}
