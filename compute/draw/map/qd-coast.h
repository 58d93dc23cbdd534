/* The true coast in a viewport. All of this may read files, and so belongs on a worker. */

#pragma once

#include "qd-gshhg.h"
#include "qd-viewport.h"

/* How far GSHHG's shore may lie from the true one, in degrees of arc: some 700 m. */
#define QD_COAST_ERROR 0.0063

/* What a map shows besides its data, as A8 masks. An immutable, atomic reference-counted box. */
typedef struct
{
  cairo_surface_t *land, *shore, *outside; /* the last is for a QdBackdropFunc to draw on */
  gboolean has_coast;                      /* otherwise the first two are clear */
  guint64 stamp;
} QdBackdrop;

/* Changes the masks, before the shore is drawn round the land. */
typedef gboolean (*QdBackdropFunc) (QdBackdrop *backdrop, gconstpointer data, GError **error);

typedef struct
{
  QdViewport viewport; /* its frame is whole pixels from 0, 0 */
  gboolean has_coast;
  QdBackdropFunc amend; /* may be NULL */
  gconstpointer data;
  guint64 key;           /* stands for all but the viewport */
  gboolean is_transient; /* each frame may need another, so no thread waits while it is made */
} QdBackdropRequest;

/* The last few are kept, so that a film or a slider makes one. */
QdBackdrop *qd_backdrop_get (const QdBackdropRequest *request, int threads, GError **error);
void qd_backdrop_unref (QdBackdrop *backdrop);

static inline guint8 *
qd_mask_row (cairo_surface_t *mask, int row)
{
  return (guint8 *) qd_surface_row (mask, row);
}

/* Tints the land, or draws its shore. Only an SVG or a PDF gets them as paths. A failure is kept
 * for qd_paint_finish (). */
void qd_coast_draw (cairo_t *cr, const QdViewport *viewport, QdGshhgShape shape, int threads);

/* Reads the coast of @region, for a map so many pixels in @width, while a command computes. Join
 * the thread, unless there was no room for one. */
GThread *qd_coast_start_reading (const QdExtent *region, int width);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdBackdrop, qd_backdrop_unref)
