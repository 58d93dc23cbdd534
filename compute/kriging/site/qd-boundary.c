#include "qd-boundary.h"

static void
clear_boundary (gpointer data)
{
  QdBoundary *boundary = data;

  g_free (boundary->name);
  g_free (boundary->corners);
  g_free (boundary->rings);
}

void
qd_boundary_unref (QdBoundary *boundary)
{
  g_atomic_rc_box_release_full (boundary, clear_boundary);
}
