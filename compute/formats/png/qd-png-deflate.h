/* Deflates the bands of one stream, each by itself. Every band but the last ends on a byte and
 * has no final block, so the bands only need to be put end to end. */

#pragma once

#include "qd-base.h"

/* What a deflater allocates, at most. */
#define QD_PNG_DEFLATER_BYTES ((gsize) 1 << 20)

/* The working memory of one thread. */
typedef struct _QdPngDeflater QdPngDeflater;

/* One that @searches for repeats takes several times as long. That makes a drawing a sixth
 * smaller, and a photograph hardly at all. Returns NULL if there is no memory. */
QdPngDeflater *qd_png_deflater_new (gboolean searches);
void qd_png_deflater_free (QdPngDeflater *self);

/* Appends to @out, and overwrites @band. Fails only for want of memory. */
gboolean
qd_png_deflate (QdPngDeflater *self, guint8 *band, gsize size, gboolean is_last, GString *out);
