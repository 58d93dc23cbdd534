/* Sets up the process: locale, translations, resource limits and signals. */

#pragma once

/* Sets up the locale, the translations and the process's limits. Call it first in main (). */
void qd_init (void);
