/* What one run did when. A timeline is a GArray of spans. */

#pragma once

#include "qd-queue.h"

/* A run that has more keeps its first ones. */
#define QD_MAX_SPANS 5000

typedef enum
{
  QD_SPAN_UPLOAD = QD_PHASE_UPLOAD,
  QD_SPAN_KERNEL = QD_PHASE_KERNEL,
  QD_SPAN_DOWNLOAD = QD_PHASE_DOWNLOAD,
  QD_SPAN_HOST,
  QD_N_SPAN_KINDS,
} QdSpanKind;

typedef struct
{
  QdSpanKind kind;
  guint lane;  /* in the run's timing record */
  guint track; /* a device's stream, or the CPU's thread */
  double start_ms, duration_ms;
} QdSpan;

static inline const char *
qd_span_kind_get_name (QdSpanKind kind)
{
  static const char *const names[] = { "upload", "kernel", "download", "host" };

  return names[kind];
}
