/* Finds by trial the time code of frames, and where in its zone it starts. */

#include "qd-link-detect-private.h"

#define MAX_FRAME_SECONDS 600
/* A preamble or an identifier may come before the code. */
#define MAX_OFFSET 2

typedef struct
{
  guint n_rising;
  double mean_step;       /* infinite unless the bytes pass for a time */
  gboolean ticks_seconds; /* every step is a whole number of them */
} Clock;

/* A time code rises a little from nearly every frame of a channel to the next. */
static Clock
measure_clock (Frames frames, const QdLink *link)
{
  double last[QD_N_CHANNELS] = { 0 };
  guint n_steps = 0, n_rising = 0, n_whole = 0;
  double total = 0;

  for (guint i = 0; i < frames.count; i++)
    {
      const QdFrameHeader header = qd_detect_parse_frame (frames, i, link);
      const double time = qd_link_read_frame_time (link, frames.bytes + i * frames.stride, &header),
                   step = time - last[header.channel];

      if (!qd_link_owns_frame (link, &header) || header.first_header == QD_POINTER_IDLE)
        continue;
      n_steps += last[header.channel] != 0;
      if (last[header.channel] != 0 && step > 0 && step < MAX_FRAME_SECONDS)
        {
          n_rising++;
          n_whole += fabs (step - round (step)) < 1e-3 && step > 0.5;
          total += step;
        }
      last[header.channel] = time;
    }
  return (Clock){ n_rising,
                  n_rising >= 3 && n_rising >= 0.8 * n_steps ? total / n_rising : INFINITY,
                  n_whole == n_rising };
}

/* Whether the byte before the code is the P-field that describes it. */
static gboolean
has_preamble (Frames frames, const QdLink *link)
{
  const guint zone = QD_FRAME_HEADER_BYTES
                     + (link->frame_type == QD_FRAME_TM ? 1 : link->has_fhec * QD_FHEC_BYTES);
  const guint8 preamble = frames.bytes[zone + link->frame_time_offset - 1];

  if (link->frame_time_offset == 0)
    return FALSE;
  return link->frame_time == QD_FRAME_TIME_CDS
             ? (preamble & 0xFC) == 0x40
             : (preamble & 0xFE) == 0x1E || (preamble & 0xFE) == 0x2E;
}

/* Few codes pass for CDS, so the first that does is taken. A CUC code that is read a byte off still
 * rises, 256 times too fast or too slowly. Only a preamble or a clock of whole seconds then tells
 * which reading is right; without them the frames have no time. */
void
qd_detect_frame_time (Frames frames, const QdLink *request, QdLink *link)
{
  QdLink trial = *link, slowest = *link, whole = *link;
  double whole_step = INFINITY, least_step = INFINITY;
  guint offsets = 0, most_rising = 0;

  for (trial.frame_time = QD_FRAME_TIME_CDS; trial.frame_time < QD_N_FRAME_TIMES;
       trial.frame_time++)
    for (trial.frame_time_offset = set_or (request->frame_time_offset, 0);
         trial.frame_time_offset <= set_or (request->frame_time_offset, MAX_OFFSET)
         && set_or (request->frame_time, trial.frame_time) == trial.frame_time;
         trial.frame_time_offset++)
      {
        const Clock clock = measure_clock (frames, &trial);

        if (!isfinite (clock.mean_step))
          continue;
        if (trial.frame_time == QD_FRAME_TIME_CDS || has_preamble (frames, &trial))
          {
            *link = trial;
            return;
          }
        /* Bytes that rise by chance do so less often than the real code. */
        if (clock.n_rising < most_rising)
          continue;
        if (clock.n_rising > most_rising)
          {
            most_rising = clock.n_rising;
            whole_step = least_step = INFINITY;
            offsets = 0;
          }
        offsets |= 1u << CLAMP (trial.frame_time_offset, 0, MAX_OFFSET);
        if (clock.ticks_seconds && clock.mean_step < whole_step)
          {
            whole = trial;
            whole_step = clock.mean_step;
          }
        /* A code of whole seconds also rises in the wrong byte order, but faster. */
        if (clock.mean_step < least_step)
          {
            slowest = trial;
            least_step = clock.mean_step;
          }
      }
  if (__builtin_popcount (offsets) == 1)
    *link = slowest;
  else if (isfinite (whole_step))
    *link = whole;
  else
    link->has_unplaced_time = offsets != 0 && !is_set (request->frame_time);
}
