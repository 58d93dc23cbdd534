/* What the targets for captures and dictionaries share. */

#pragma once

#include "qd-fuzz.h"
#include "qd-link-detect.h"
#include "qd-telemetry.h"

/* Link settings that are all left to detection. */
QdLink qd_fuzz_open_link (void);

/* Opens the capture at @path, with @dictionary if that is not NULL, and turns all of it into text.
 * The tuned code, in steps of @step_bytes, must agree with the scalar reference. */
void qd_fuzz_decode (const char *path,
                     const char *dictionary,
                     int apid,
                     const QdLink *request,
                     gsize step_bytes);

/* The same for a dictionary and a few fixed packets. */
void qd_fuzz_dictionary (const guint8 *data, gsize size);
