/* What the kriging commands print, as text and as JSON. */

#pragma once

#include "qd-cli.h"

/* The first two take a QdKrigingResult, and the others a QdVariogramResult and a QdCrossValidation.
 */
void qd_cli_report_surface (QdCall *call, gconstpointer data);
void qd_cli_report_simulation (QdCall *call, gconstpointer data);
void qd_cli_report_variogram (QdCall *call, gconstpointer data);
void qd_cli_report_validation (QdCall *call, gconstpointer data);
