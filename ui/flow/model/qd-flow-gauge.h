/* Measures something beside the pictures, in the background: a probe's history, or a section. */

#pragma once

#include "qd-flow-slice.h"

typedef struct _QdFlowGauge QdFlowGauge;

/* A reference-counted box, shared with its task. */
typedef struct
{
  QdFlowSlice *slice;
  char *text; /* that says where */
  QdJob *job;
  const QdFlowGauge *gauge;
  GDestroyNotify free;

  /* One of these is set when it has ended. */
  gpointer result;
  GError *error;
} QdFlowReading;

/* Part of a model, which it keeps alive while it measures. */
struct _QdFlowGauge
{
  gpointer model;
  void (*changed) (gpointer model); /* or has made progress; this should set the gauge again */
  gpointer (*measure) (const QdFlowSlice *slice, char *text, QdJob *job, GError **error);
  GDestroyNotify free;
  gboolean follows_time; /* then the last reading stays until the next is there */

  QdFlowReading *done, *running; /* either may be NULL */
  guint progress_id;
};

/* Measures at the first of @texts, unless it has. NULL clears it. */
void qd_flow_gauge_set (QdFlowGauge *self, QdFlowSlice *slice, GStrv texts);
