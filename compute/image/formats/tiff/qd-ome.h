/* Reads and revises the OME-XML in the description of an OME-TIFF. */

#pragma once

#include "qd-pixels.h"
#include "qd-stack.h"

/* @description may be NULL. */
gboolean qd_ome_sniff (const char *description);

/* Gives @stack its axes, if they account for its planes in their order. Returns how many planes the
 * description gives this file, or 0. @is_part is set for one file of a set. */
double qd_ome_read (const char *description, int channels, QdStack *stack, gboolean *is_part);

/* The description for a copy with planes like @plane. It has no UUID, and names no other file. */
char *qd_ome_revise (const char *description, const QdPixels *plane);
