/* Lets the user say which variables are the currents, in files where none were recognised. */

#pragma once

#include "qd-pane.h"

/* For @paths that failed to open. If that was for want of components, and they have maps to offer,
 * asks in a dialog and opens them again. */
void qd_flow_offer_variables (QdPane *pane, const char *const *paths);
