/* How long a pane's pictures take, and from that whether a draft should come first, and how small
 * it must be. Work is counted in whatever unit the pane estimates it in. */

#pragma once

#include <glib.h>

/* All zero until a picture has been timed. */
typedef struct
{
  double run_ms;     /* of a whole picture, for each unit of work */
  double present_ms; /* what follows the run, whatever the work */
  double draft_ms;   /* of a draft from start to end, for each unit of work that it does */
} QdPace;

double qd_pace_expect_ms (const QdPace *pace, double work);

/* The part of @work that a draft should do, or 1 if the whole is ready within @patience_ms. */
double qd_pace_choose_share (const QdPace *pace, double work, double patience_ms);

void qd_pace_record_whole (QdPace *pace, double work, double run_ms, double present_ms);
void qd_pace_record_draft (QdPace *pace, double work, double ms);
