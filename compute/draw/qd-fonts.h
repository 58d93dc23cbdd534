/* Listing the fonts and loading the first takes tens of milliseconds, or seconds if fontconfig has
 * no cache. A command has that done on another thread while it computes. */

#pragma once

#include "qd-base.h"

typedef struct _QdFonts QdFonts;

/* NULL if there is no room for a thread. Fonts are then loaded when they are needed. */
QdFonts *qd_fonts_start_loading (void);

/* Waits for @fonts, and makes them those of this thread. */
void qd_fonts_finish_loading (QdFonts *fonts);
