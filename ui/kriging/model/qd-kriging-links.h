/* Keeps the settings of the Kriging pane consistent: a control that stands for several options, and
 * a number that loses its meaning with other values or other places. */

#pragma once

#include "qd-kriging-stages.h"

/* What was set for each quantity that the table has shown, for when the user comes back to it. */
GHashTable *qd_kriging_memory_new (void);

/* Part of the model's adjust. */
void qd_kriging_link_settings (QdModel *model, GHashTable *memory, QdKrigingSettings *wanted);
