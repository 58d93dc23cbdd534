/* What completes a pass: the choice of its time axis, and its warnings and notes. */

#pragma once

#include "qd-batch-stats.h"
#include "qd-pass.h"
#include "qd-rules-infer.h"

/* The times that a capture has. Zero it to start. */
typedef struct
{
  QdTimeStats times, frame_times;
  guint64 n_decoded, n_timed, n_calendar; /* packets */
  gboolean assumes_epoch, mixes_scales, counts_ticks;
  const char *time_scale;
} QdClocks;

void qd_clocks_add_packets (QdClocks *clocks, const QdLayout *layout, guint n_packets);

/* Sets the axis and the clock of @pass. @wanted is a QdTimeAxis or QD_PARAM_UNSET. */
void qd_pass_choose_time_base (QdPass *pass, const QdClocks *clocks, int wanted, QdJob *job);

/* Problems with the layouts. They are reported only at the end, since a pass may be made again
 * under other rules. Zero it, then make the array and the set. */
typedef struct
{
  GPtrArray *messages;
  char *conflict;    /* between two files, which is an error */
  GHashTable *given; /* a set, by format and APID */
} QdLayoutWarnings;

void qd_layout_warnings_add (QdLayoutWarnings *warnings, const QdLayout *layout);

/* Gives the job the warnings and the pass its notes, or fails if there is no usable result. */
gboolean qd_pass_conclude (QdPass *pass,
                           const QdLayoutWarnings *warnings,
                           const QdReassembler *reassembler,
                           QdJob *job,
                           GError **error);
