/* The two stages of a run: getting a plane ready, which is not timed, and filtering it. Both give
 * an immutable, atomically reference-counted box. */

#pragma once

#include "qd-filter.h"
#include "qd-image-noise.h"
#include "qd-image-reader.h"

typedef struct
{
  QdImageReader *reader;
  const QdStack *stack; /* of the reader's file */
  guint index;
  QdNoise noise;
  QdPixels *clean; /* as it is in the file */
  QdPixels *noisy; /* the same pointer, unless noise was added */
} QdImagePlane;

QdImagePlane *
qd_image_plane_new (QdImageReader *reader, guint index, QdNoise noise, QdJob *job, GError **error);
void qd_image_plane_unref (QdImagePlane *plane);

typedef struct
{
  QdImagePlane *input;
  QdFilterChain chain;
  QdPixels *filtered;
} QdImageResult;

QdImageResult *
qd_image_result_new (QdImagePlane *input, const QdFilterChain *chain, QdJob *job, GError **error);
void qd_image_result_unref (QdImageResult *result);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdImagePlane, qd_image_plane_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdImageResult, qd_image_result_unref)
