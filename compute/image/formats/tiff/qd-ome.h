/* Reads and revises the OME-XML in the description of an OME-TIFF. */

#pragma once

#include "qd-pixels.h"
#include "qd-stack.h"

/* @description may be NULL. */
gboolean qd_ome_sniff (const char *description);

typedef struct
{
  double n_planes;  /* that it says this file has; 0 if it does not say */
  gboolean is_part; /* of a set of files */
} QdOmeLayout;

/* Gives @stack its axes too, if they account for its planes in their order. @channels is the
 * samples of a pixel. */
QdOmeLayout qd_ome_read (const char *description, int channels, QdStack *stack);

/* The description for a copy with planes like @plane. It has no UUID, and names no other file. */
char *qd_ome_revise (const char *description, const QdPixels *plane);
