/* The table of the CPU's kernels. Each filters a band of rows from one buffer into another. */

#pragma once

#include "qd-cpu.h"
#include "qd-image-rules.h"

#define QD_MAX_MEDIAN_SIZE 101
#define QD_MAX_CPU_NETWORK 15

/* Enough for the tiles, rings and histograms of any median. */
#define QD_MEDIAN_SCRATCH_BYTES (5 << 18)

typedef enum
{
  QD_SAMPLE_U8,
  QD_SAMPLE_U16,
  QD_SAMPLE_F32,
  QD_N_SAMPLE_TYPES,
} QdSampleType;

typedef enum
{
  QD_KERNEL_MEDIAN,
  QD_KERNEL_LAPLACIAN,
  QD_KERNEL_GAUSSIAN,
  QD_KERNEL_SOBEL,
  QD_N_FILTER_KERNELS,
} QdFilterKernel;

typedef struct
{
  QdFilterBand band;
  QdSampleType type;
  const void *source;
  void *target;         /* its alpha samples are left undefined */
  const float *weights; /* a Gaussian's, from the centre outwards */
  void *scratch;        /* also holds a row of floats with the radius on both sides */
} QdFilterTask;

typedef void (*QdFilterFunc) (const QdFilterTask *task);

typedef struct
{
  QdFilterFunc filters[QD_N_FILTER_KERNELS][QD_N_SAMPLE_TYPES];
} QdImageDsp;

const QdImageDsp *qd_image_dsp (QdCpuLevel level);

static inline size_t
qd_task_row_samples (const QdFilterTask *task)
{
  return (size_t) task->band.width * task->band.channels;
}

static inline const void *
qd_task_source_row (const QdFilterTask *task, int32_t y)
{
  return (const char *) task->source
         + (qd_filter_row (task->band, y) * qd_task_row_samples (task) << task->type);
}

static inline void *
qd_task_target_row (const QdFilterTask *task, uint32_t y)
{
  return (char *) task->target
         + ((y - task->band.origin) * qd_task_row_samples (task) << task->type);
}

/* The initialiser of a window from three rows and the columns @left, @i and @right. */
#define QD_WINDOW(above, at, below, left, i, right)                                                \
  {                                                                                                \
    (above)[left], (above)[i], (above)[right], (at)[left], (at)[i], (at)[right], (below)[left],    \
        (below)[i], (below)[right]                                                                 \
  }

#define QD_FOR_EACH_SAMPLE_TYPE(X) X (u8, uint8_t) X (u16, uint16_t) X (f32, float)
#define QD_BY_SAMPLE_TYPE(name)                                                                    \
  {                                                                                                \
    name##_u8, name##_u16, name##_f32                                                              \
  }
