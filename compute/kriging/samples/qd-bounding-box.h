/* The box round many places, found on many threads. */

#pragma once

#include "qd-extent.h"
#include "qd-kriging-types.h"

/* Sets @place to that of number @i, or returns FALSE to leave it out. */
typedef gboolean (*QdPlaceGetter) (gconstpointer data, guint i, QdCoordinates *place);

/* Widens @box to hold @n places. */
QdExtent
qd_bounding_box_widen (QdExtent box, guint n, int threads, QdPlaceGetter get, gconstpointer data);

/* The box round listed places, on one thread. */
QdExtent qd_bounding_box_find (const QdCoordinates *places, guint n);

#define QD_EMPTY_BOX ((QdExtent){ INFINITY, INFINITY, -INFINITY, -INFINITY })
