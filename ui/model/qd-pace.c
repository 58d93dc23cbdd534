#include "qd-pace.h"

/* A draft aims at this part of the patience, so that one that runs over is still in time. */
#define DRAFT_AIM 0.6

/* It also delays the whole, so it takes no more than this part of that time. */
#define MAX_DELAY 0.25

/* Until one has been timed, a draft is taken to be this much less efficient than the whole. */
#define FIRST_DRAFT_SLOWNESS 2

/* A smaller draft would show nothing. */
#define MIN_SHARE (1.0 / 2048)

double
qd_pace_expect_ms (const QdPace *pace, double work)
{
  return pace->run_ms * work + pace->present_ms;
}

/* A draft shortens only the run, so it is no use where the run is short already. */
double
qd_pace_choose_share (const QdPace *pace, double work, double patience_ms)
{
  const double whole_ms = qd_pace_expect_ms (pace, work), aim_ms = DRAFT_AIM * patience_ms;
  const double draft_ms = pace->draft_ms > 0 ? pace->draft_ms : FIRST_DRAFT_SLOWNESS * pace->run_ms;

  if (whole_ms <= patience_ms || pace->run_ms * work <= aim_ms)
    return 1;
  return CLAMP (MIN (aim_ms, MAX_DELAY * whole_ms) / (draft_ms * work), MIN_SHARE, 1);
}

/* A faster run replaces the estimate. A slower one may have been disturbed, and counts half. */
static double
revise (double estimate, double measured)
{
  return estimate > 0 ? MIN (measured, (estimate + measured) / 2) : measured;
}

void
qd_pace_record_whole (QdPace *pace, double work, double run_ms, double present_ms)
{
  pace->run_ms = revise (pace->run_ms, run_ms / work);
  pace->present_ms = revise (pace->present_ms, present_ms);
}

void
qd_pace_record_draft (QdPace *pace, double work, double ms)
{
  pace->draft_ms = pace->draft_ms > 0 ? (pace->draft_ms + ms / work) / 2 : ms / work;
}
