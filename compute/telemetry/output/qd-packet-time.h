/* The time that an export gives a packet: its own, or else that of the last packet that had one. */

#pragma once

#include "qd-pass.h"

/* By the pass's clock; NaN if the packet has none. */
static inline double
qd_pass_get_own_time (const QdPass *pass, const QdPacketBatch *batch, guint index)
{
  const double time = pass->uses_frame_time ? qd_packet_batch_get_frame_time (batch, index)
                                            : qd_packet_batch_get_time (batch, index);

  return isfinite (time) ? time : NAN;
}

/* A packet whose own stamp is not used does not get another's. */
static inline gboolean
qd_pass_lends_time (const QdPass *pass, const QdLayout *layout)
{
  return pass->uses_frame_time || layout->n_time_parts == 0;
}
