/* Reads and revises ImageJ's description of a TIFF: lines of "name=value". */

#pragma once

#include "qd-file-view.h"
#include "qd-image-metadata.h"
#include "qd-stack.h"

/* @description may be NULL. */
gboolean qd_imagej_sniff (const char *description);

/* Gives @stack its axes, if they account for its planes. Returns how many planes the description
 * says there are, or 0. */
double qd_imagej_read_axes (const char *description, QdStack *stack);

/* Removes the counts and the planes' labels, for a file that has other planes. */
void qd_imagej_forget_planes (QdImageMetadata *metadata);

/* Removes the display range, and what is no longer valid of the calibration. */
void qd_imagej_limit_calibration (QdImageMetadata *metadata);
