/* The shape of an image file: its planes, and the axes along which they lie. A plain picture is a
 * stack of one plane. */

#pragma once

#include "qd-base.h"

#define QD_MAX_AXES 8

typedef struct
{
  char name; /* T for time, Z for slices, C for channels, I for pages of no known meaning */
  guint length;
} QdAxis;

typedef struct
{
  guint n_planes;
  QdAxis axes[QD_MAX_AXES]; /* along which the planes lie, the slowest first; none for one plane */
  guint n_axes;
  gboolean is_mixed;        /* its planes differ in size or type */
  gboolean is_microscopy;   /* it has ImageJ's or OME's description, so it holds intensities */
  gboolean has_lone_strips; /* each plane is compressed in one piece, which takes one thread */
  double n_samples;         /* of all planes; 0 if there is one */
  guint n_overviews;        /* smaller copies, which are not planes */

  /* Of an animated PNG. */
  GArray *delays;     /* guint32: each frame's numerator and denominator; otherwise NULL */
  guint32 n_plays;    /* 0 for ever */
  gboolean has_still; /* the first plane is for viewers that do not animate */
} QdStack;

/* The one to show first: the middle slice, as the first is often empty. */
guint qd_stack_get_default_plane (const QdStack *stack);

/* For a format's reader. An axis of length 1 is left out. */
void qd_stack_add_axis (QdStack *stack, char name, guint length);

/* "12 time points × 41 slices", "Time point 3 of 12 · Slice 7 of 41"; empty for one plane. */
char *qd_stack_describe (const QdStack *stack);
char *qd_stack_describe_plane (const QdStack *stack, guint index);
