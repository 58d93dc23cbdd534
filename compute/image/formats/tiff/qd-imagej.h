/* Reads and revises ImageJ's description of a TIFF: lines of "name=value". */

#pragma once

#include "qd-file-view.h"
#include "qd-image-metadata.h"
#include "qd-stack.h"

/* @description may be NULL. */
gboolean qd_imagej_sniff (const char *description);

/* How many planes it says there are; 0 if it does not say. */
double qd_imagej_count_planes (const char *description);

/* Gives @stack its axes, if they account for its planes. */
void qd_imagej_read_axes (const char *description, QdStack *stack);

/* Removes the counts and the planes' labels, for a file that has other planes. */
void qd_imagej_forget_planes (QdImageMetadata *metadata);

/* Removes the display range, and what is no longer valid of the calibration. */
void qd_imagej_limit_calibration (QdImageMetadata *metadata);
