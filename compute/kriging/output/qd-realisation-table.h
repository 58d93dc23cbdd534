/* Realisations as CSV: a line for each cell or listed point, and a column for each realisation. */

#pragma once

#include "qd-realisations.h"

/* They are drawn again, a few rows at a time. If @params show one, the table has that alone. */
gboolean qd_realisation_table_write (const QdSimulator *simulator,
                                     const QdSimulationParams *params,
                                     const QdKrigingUnitsParams *units,
                                     const char *path,
                                     QdJob *job,
                                     GError **error);
