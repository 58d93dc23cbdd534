/* Finds by trial how frames are coded between their markers. */

#include "qd-link-detect-private.h"

#define MAX_MARKERS 64
/* A codeword still decodes when it is taken to be this many symbols too long. */
#define CODEWORD_STEP 8
#define FRAMES_FOR_CODING 12
#define USLP_VERSION 0xC

gsize
qd_detect_coded_length (Sample sample)
{
  QdSync sync = { sample.bytes, sample.size * 8 };
  guint64 spacings[MAX_MARKERS], previous = G_MAXUINT64, spacing = 0;
  gboolean is_inverted;
  guint n = 0;

  for (; n < MAX_MARKERS && qd_sync_search (&sync, (guint64) MAX_SEARCH_BYTES * 8, &is_inverted);
       previous = sync.position++)
    if (previous != G_MAXUINT64)
      spacings[n++] = sync.position - previous;

  if (qd_detect_mode (spacings, n, &spacing) * 3 < n || spacing % 8 != 0
      || spacing / 8 < QD_SYNC_MARKER_BYTES + QD_MIN_FRAME_BYTES
      || spacing / 8 > QD_SYNC_MARKER_BYTES + QD_MAX_CODED_BYTES + MAX_GAP_BYTES)
    return 0;
  return spacing / 8 - QD_SYNC_MARKER_BYTES;
}

/* A frame that is nearly all one value is corrected to that value, and so proves nothing. */
static gboolean
has_codewords (Frames frames, const QdLink *link)
{
  for (const guint8 *frame = frames.bytes; frame < frames.bytes + frames.count * frames.stride;
       frame += frames.stride)
    if (memcmp (frame, frame + link->rs_interleave, link->frame_length - link->rs_interleave) != 0)
      return TRUE;
  return FALSE;
}

/* How many symbols the first frames need corrected; G_MAXUINT if they hold no codewords. */
static guint
count_errors (Sample sample, const QdLink *link)
{
  g_auto (Frames) frames = { 0 };

  if (link->frame_gap < 0 || link->frame_length < QD_MIN_FRAME_BYTES || !qd_link_check (link, NULL))
    return G_MAXUINT;
  frames = qd_detect_unpack (sample, link, FRAMES_FOR_CODING);
  return has_codewords (frames, link) ? frames.n_errors : G_MAXUINT;
}

/* The code is cyclic, so a length that is a few symbols off only adds errors, or none where zeros
 * follow the parity. Takes the shortest length with the fewest errors, if there is one. */
static gboolean
fit_codewords (Sample sample, QdLink *link)
{
  guint fewest = count_errors (sample, link);

  if (fewest == G_MAXUINT)
    return FALSE;
  for (int direction = 1; direction >= -1; direction -= 2)
    for (QdLink trial = *link;; *link = trial)
      {
        guint n_errors;

        lengthen (&trial, direction * link->rs_interleave);
        n_errors = count_errors (sample, &trial);
        if (n_errors > fewest || (n_errors == fewest && direction > 0))
          break;
        fewest = n_errors;
      }
  return TRUE;
}

/* Takes the parity off the frame length if some interleave makes codewords of the frames, which may
 * end about @max_gap bytes before the next marker. */
static void
find_interleave (Sample sample, const QdLink *request, int max_gap, QdLink *link)
{
  const QdLink plain = *link;

  for (int i = 0; i < QD_N_RS_BASES * QD_MAX_RS_INTERLEAVE; i++)
    {
      const int depth = 1 + i % QD_MAX_RS_INTERLEAVE;
      QdLink trial = plain;

      trial.rs_interleave = depth;
      trial.rs_basis = i / QD_MAX_RS_INTERLEAVE;
      trial.frame_length -= depth * QD_RS_PARITY_BYTES;
      if (set_or (request->rs_interleave, depth) != depth
          || set_or (request->rs_basis, trial.rs_basis) != trial.rs_basis)
        continue;
      lengthen (&trial,
                MIN (trial.frame_length / depth, QD_RS_DATA_BYTES) * depth - trial.frame_length);
      for (; trial.frame_gap <= max_gap && trial.frame_length >= QD_MIN_FRAME_BYTES;
           lengthen (&trial, -CODEWORD_STEP * depth))
        {
          if (fit_codewords (sample, &trial))
            {
              *link = trial;
              return;
            }
          if (depth == request->rs_interleave && link->rs_interleave == 0 && trial.frame_gap == 0)
            *link = trial;
        }
    }
}

/* Reed-Solomon can succeed with the wrong randomizer, so the frames' content decides. */
static gboolean
find_coding (Sample sample, int spacing, const QdLink *request, int max_gap, QdLink *link)
{
  const int length = MIN (spacing, QD_MAX_CODED_BYTES);
  int best = 0;

  for (int randomizer = 0; randomizer < QD_N_RANDOMIZERS; randomizer++)
    {
      QdLink trial = { QD_INPUT_CADU, .frame_length = length, .randomizer = randomizer,
                       .frame_gap = spacing - length };
      int score;

      if (set_or (request->randomizer, randomizer) != randomizer)
        continue;
      find_interleave (sample, request, max_gap, &trial);
      score = qd_detect_frame_settings (sample, request, &trial);
      if (score > best)
        {
          best = score;
          *link = trial;
        }
    }
  return best > 0;
}

/* Whether what was taken for packets or for a gap may hold the parity of shorter frames. */
static gboolean
may_hide_parity (Sample sample, const QdLink *link)
{
  g_auto (Frames) frames = { 0 };

  if (link->rs_interleave > 0 || link->has_fecf)
    return link->rs_interleave == 0 && link->frame_gap >= QD_RS_PARITY_BYTES;
  frames = qd_detect_unpack (sample, link, FRAMES_FOR_ZONE);
  return qd_detect_score_pointers (frames, link) < (int) frames.count;
}

/* Codewords that end before the next marker take long to find, so they are looked for last. */
gboolean
qd_detect_cadu_settings (Sample sample, int spacing, const QdLink *request, QdLink *link)
{
  const gboolean found = find_coding (sample, spacing, request, 0, link);

  if (found && !may_hide_parity (sample, link))
    return TRUE;
  return find_coding (sample, spacing, request, MAX_GAP_BYTES, link) || found;
}

/* Gives frames of a known length the parity that makes codewords of them. In a file of bare frames
 * the parity moves every frame, so there it has to be named. */
static void
find_parity (Sample sample, int spacing, const QdLink *request, QdLink *link)
{
  const QdLink plain = *link;

  for (int i = 0; i < QD_N_RS_BASES * QD_MAX_RS_INTERLEAVE; i++)
    {
      QdLink trial = plain;

      trial.rs_interleave = 1 + i % QD_MAX_RS_INTERLEAVE;
      trial.rs_basis = i / QD_MAX_RS_INTERLEAVE;
      trial.frame_gap = spacing > 0 ? spacing - (int) qd_link_get_coded_length (&trial) : 0;
      if (set_or (request->rs_interleave, plain.input == QD_INPUT_CADU ? trial.rs_interleave : 0)
              == trial.rs_interleave
          && set_or (request->rs_basis, trial.rs_basis) == trial.rs_basis
          && trial.frame_gap <= MAX_GAP_BYTES && count_errors (sample, &trial) != G_MAXUINT)
        {
          *link = trial;
          return;
        }
    }
}

gboolean
qd_detect_settings_for_length (Sample sample, int spacing, const QdLink *request, QdLink *link)
{
  const int gap = spacing - (int) qd_link_get_coded_length (link);
  QdLink plain;
  int best = 0;

  link->frame_gap = gap > 0 && gap <= MAX_GAP_BYTES ? gap : 0;
  plain = *link;
  for (int randomizer = 0; randomizer < QD_N_RANDOMIZERS; randomizer++)
    {
      QdLink trial = plain;
      int score;

      if (set_or (request->randomizer, randomizer) != randomizer)
        continue;
      trial.randomizer = randomizer;
      find_parity (sample, spacing, request, &trial);
      score = qd_detect_frame_settings (sample, request, &trial);
      /* Any randomizer gives some frames a version that exists. */
      if (score > MAX (best, randomizer != plain.randomizer ? 2 : 0))
        {
          best = score;
          *link = trial;
        }
    }
  return best > 0;
}

/* The length that a USLP header states, or 0. */
static gsize
measure_uslp_frame (const guint8 *frame, const guint8 *first)
{
  return frame[0] >> 4 == USLP_VERSION && memcmp (frame, first, 2) == 0
             ? qd_read_be16 (frame + 4) + 1
             : 0;
}

gboolean
qd_detect_uslp (Sample sample, int spacing)
{
  guint n_frames = 0;

  for (gsize offset = 0, length; offset + QD_FRAME_HEADER_BYTES <= sample.size; offset += length)
    {
      length = measure_uslp_frame (sample.bytes + offset, sample.bytes);
      if (length <= QD_FRAME_HEADER_BYTES)
        break;
      if (++n_frames == 3)
        return TRUE;
    }
  for (int randomizer = 0; randomizer < QD_N_RANDOMIZERS && spacing > 0; randomizer++)
    {
      const QdLink link = { QD_INPUT_CADU, .frame_length = QD_MIN_FRAME_BYTES,
                            .randomizer = randomizer, .frame_gap = spacing - QD_MIN_FRAME_BYTES };
      g_auto (Frames) frames = qd_detect_unpack (sample, &link, FRAMES_FOR_CODING);

      n_frames = 0;
      for (guint i = 1; i < frames.count; i++)
        {
          const guint8 *frame = frames.bytes + i * frames.stride, *before = frame - frames.stride;
          const int length = measure_uslp_frame (frame, before);

          n_frames += length > 0 && length <= spacing && length * 2 > spacing
                      && qd_read_be16 (frame + 4) == qd_read_be16 (before + 4);
        }
      if (n_frames * 2 >= MAX (frames.count, 2))
        return TRUE;
    }
  return FALSE;
}
