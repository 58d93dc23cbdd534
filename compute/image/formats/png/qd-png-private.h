/* What a still PNG and the frames of an animated one share. */

#pragma once

#include "qd-image-formats.h"
#include "qd-png-chunks.h"

QdPixels *
qd_png_decode (const guint8 *data, gsize size, gboolean keeps_values, QdJob *job, GError **error);

/* To @output or, for an animation, to a new @frame in memory. */
gboolean
qd_png_write_plane (const QdPixels *pixels, QdOutput *output, GByteArray **frame, GError **error);

/* Leaves a still PNG as a stack of one. */
gboolean qd_apng_open (QdStack *stack, QdJob *job, GError **error);
QdPixels *qd_apng_read (QdStack *stack, guint index, QdJob *job, GError **error);
gboolean qd_apng_write (QdImageWriter *writer, const QdPixels *pixels, GError **error);
