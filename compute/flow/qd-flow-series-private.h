#pragma once

#include "qd-flow-series.h"

/* A file, or two that hold a component each. The paths are the series'. */
typedef struct
{
  const char *paths[2];
  QdFlowDate start;
} QdFlowPart;

typedef struct
{
  QdFlowField *field;
  int step, level;
  char *colouring;
} QdFlowKept;

/* Keeps the last file open, and the last two fields: panning asks for one again and again, and
 * playing for a pair. */
struct _QdFlowReader
{
  QdFlowReading reading;
  GArray *parts;

  GMutex lock; /* guards the rest */
  QdFlowFile *file;
  int part;
  QdFlowKept kept[2]; /* the latest first */
  GHashTable *scales; /* by level and colouring */
};

/* Makes @part the open file, and returns what it holds. Fails with @is_foreign set if its grid or
 * its depths are not the series'. */
const QdFlowContents *qd_flow_series_switch (QdFlowSeries *series,
                                             int part,
                                             gboolean *is_foreign,
                                             QdJob *job,
                                             GError **error);

/* @paths, with the NetCDF files of each folder in its place. A folder that has none stays. */
GStrv qd_flow_expand_folders (const char *const *paths);

/* Finds the parts and the steps in the series' paths. */
gboolean qd_flow_series_list_steps (QdFlowSeries *series, QdJob *job, GError **error);
