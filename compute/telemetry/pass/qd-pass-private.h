/* The parts of a pass: the choice of its time axis, and what it has to tell the user. */

#pragma once

#include "qd-batch-stats.h"
#include "qd-pass.h"

/* The times that a capture has. Zero it to start. */
typedef struct
{
  QdTimeStats times, frame_times;
  guint64 n_decoded, n_timed, n_calendar; /* packets */
  gboolean assumes_epoch, mixes_scales, counts_ticks;
  const char *time_scale;
} QdClocks;

void qd_clocks_add_packets (QdClocks *clocks, const QdLayout *layout, guint n_packets);

/* Sets the axis and the clock of @pass. */
void qd_pass_choose_time_base (QdPass *pass, const QdClocks *clocks, QdJob *job);

/* What is amiss with the layouts. It is told only at the end, since a pass may be made again under
 * other rules. */
typedef struct _QdRemarks QdRemarks;

QdRemarks *qd_remarks_new (void);
void qd_remarks_free (QdRemarks *remarks);
void qd_remarks_add_layout (QdRemarks *remarks, const QdLayout *layout);

/* Gives the job the warnings and the pass its notes, or fails if there is no sound result. */
gboolean qd_pass_conclude (QdPass *pass,
                           const QdRemarks *remarks,
                           const QdReassembler *reassembler,
                           QdJob *job,
                           GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdRemarks, qd_remarks_free)
