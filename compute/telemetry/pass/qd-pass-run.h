/* Makes a pass: decodes a whole capture, again if that changes the rules, and adds up results. */

#pragma once

#include "qd-capture-profile.h"
#include "qd-pass.h"

typedef struct
{
  QdPacketOptions packets;
  int time_axis;  /* a QdTimeAxis, or QD_PARAM_UNSET for the best there is */
  int step_bytes; /* of the capture to decode at a time; the usual size unless above 0 */
} QdPassOptions;

QdPass *qd_pass_run (QdCapture *capture, const QdPassOptions *options, QdJob *job, GError **error);
