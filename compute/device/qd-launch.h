/* A program of kernels, and the size and arguments with which one is launched. */

#pragma once

#include "qd-base.h"

/* A device source in kernels/, by its name without the extension. */
typedef struct
{
  const char *name;
  gboolean needs_double;
} QdProgram;

typedef struct
{
  gsize items[2]; /* rounded up to whole groups */
  gsize group[2];
  const QdProgram *program; /* NULL for the queue's own */
} QdLaunch;

#define QD_LAUNCH_1D(n, group) (&(QdLaunch){ { (n), 1 }, { (group), 1 } })
#define QD_LAUNCH_2D(nx, ny, group_x, group_y)                                                     \
  (&(QdLaunch){ { (nx), (ny) }, { (group_x), (group_y) } })

typedef struct
{
  gconstpointer value;
  gsize size;
} QdArgument;
