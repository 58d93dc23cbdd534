#pragma once

#include "qd-cpu.h"
#include "qd-image-rules.h"

typedef enum
{
  QD_SAMPLE_U8,
  QD_SAMPLE_U16,
  QD_SAMPLE_F32,
  QD_N_SAMPLE_TYPES,
} QdSampleType;

/* One row to filter. */
typedef struct
{
  void *target;
  const void *source[3]; /* the rows above, at and below it */
  uint32_t samples, channels;
  int centre;
} QdFilterRow;

typedef void (*QdFilterRowFunc) (const QdFilterRow *row);

typedef struct
{
  QdFilterRowFunc median[QD_N_SAMPLE_TYPES];
  QdFilterRowFunc laplacian[QD_N_SAMPLE_TYPES];
} QdImageDsp;

const QdImageDsp *qd_image_dsp (QdCpuLevel level);

/* The initialiser of a window from three rows and the columns @left, @i and @right. */
#define QD_WINDOW(above, at, below, left, i, right)                                                \
  {                                                                                                \
    (above)[left], (above)[i], (above)[right], (at)[left], (at)[i], (at)[right], (below)[left],    \
        (below)[i], (below)[right]                                                                 \
  }
