/* Detects the settings of a link, by trying candidates on the data. */

#pragma once

#include "qd-downlink.h"

/* Fills in whatever @request leaves open, from the start of the capture. */
gboolean qd_link_detect (QdLink *link, const QdLink *request, QdInput *input, GError **error);

/* Whether @head begins with frames or packets that a link could be found for. */
gboolean qd_link_sniff (const guint8 *head, gsize size);

/* After a whole pass, in which @whole did the reassembly: tries again the channels whose first
 * header pointers contradicted their packets, with or without an OCF, and as carrying no packets.
 * Changes the channel settings in @rules to those that the data confirms. */
gboolean qd_link_detect_channels (QdLinkRules *rules,
                                  const QdReassembler *whole,
                                  QdJob *job,
                                  GError **error);
