#pragma once

#include "qd-flow-series.h"

/* A step that has been read, by which to know its file again. */
typedef struct
{
  gboolean is_set;
  int index, level;
  guint64 digest;
} QdFlowSample;

/* A file, or two that hold a component each. The paths are the series'. */
typedef struct
{
  const char *paths[2];
  double start, end;       /* the seconds of its first and its last step */
  int n_times;             /* when it was listed */
  QdFlowSample samples[2]; /* the earliest, and the latest but for the last step */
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
  GPtrArray *grid_paths;
  GHashTable *listed; /* each path's QdFileState from before it was first opened */

  GMutex lock;          /* guards the rest */
  GHashTable *appended; /* the state in which a path was last found to have only grown */
  GError *unheard;      /* met by a survey, and not yet reported */
  QdFlowFile *file;
  int part;
  QdFlowKept kept[2];    /* the latest first */
  GHashTable *scales;    /* by level and colouring */
  GHashTable *coverages; /* by level, once they are needed */
};

/* Makes @part the open file, and returns what it holds. Fails with @is_foreign set if its grid or
 * its depths are not the series'. */
const QdFlowContents *qd_flow_series_switch (QdFlowSeries *series,
                                             int part,
                                             gboolean *is_foreign,
                                             QdJob *job,
                                             GError **error);

/* Notes the states of the series' paths. */
void qd_flow_series_note_files (QdFlowSeries *series);

/* Fails if a program has locked one of @part's files to write it. */
gboolean qd_flow_part_check_unlocked (const QdFlowPart *part, GError **error);

/* Fails if one of @part's files has changed since it was noted, other than by growing. */
gboolean
qd_flow_series_check_listed (const QdFlowSeries *series, const QdFlowPart *part, GError **error);

/* A field that is not yet finished or, where @place is given, only the current there. */
typedef struct
{
  int step, level;
  const char *tint;
  const QdFlowLonLat *place;
  const QdFlowCoverage *coverage; /* for a place */
  QdFlowField *field;
  QdFlowNode current;
} QdFlowRequest;

/* Reads from the files as they were listed. One that has only had steps added is opened again. Any
 * other change fails with G_IO_ERROR_WRONG_ETAG, which unlike damage is no reason to skip a step
 * and go on. Hold the reader's lock. */
gboolean
qd_flow_series_fetch (QdFlowSeries *series, QdFlowRequest *request, QdJob *job, GError **error);

/* @paths, with the NetCDF files of each folder in its place. A folder that has none stays. */
GStrv qd_flow_expand_folders (const char *const *paths);

/* Finds the parts and the steps in the series' paths. */
gboolean qd_flow_series_list_steps (QdFlowSeries *series,
                                    const QdFlowReading *reading,
                                    QdJob *job,
                                    GError **error);

/* Forgets the parts, and what the first of them settled. */
void qd_flow_series_start_again (QdFlowSeries *series, const QdFlowReading *reading);

/* Finds the usual interval between the steps, and the gaps. */
void qd_flow_series_find_gaps (QdFlowSeries *series);

/* A field that is not yet finished. Hold the reader's lock. */
QdFlowField *qd_flow_series_read_raw (QdFlowSeries *series,
                                      int step,
                                      int level,
                                      const char *tint,
                                      QdJob *job,
                                      GError **error);

/* Finds the top speed and the surface's coverage. Returns the first step, not yet finished; NULL if
 * that is damaged. */
QdFlowField *qd_flow_series_survey (QdFlowSeries *series, QdJob *job);

/* The coverage of @level, from a few steps that are read the first time. NULL if @job was
 * cancelled. Hold the reader's lock. */
const QdFlowCoverage *qd_flow_series_get_coverage (QdFlowSeries *series, int level, QdJob *job);

static inline gboolean
qd_flow_is_vorticity (const char *colouring)
{
  return g_strcmp0 (colouring, QD_FLOW_VORTICITY) == 0;
}
