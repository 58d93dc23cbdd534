/* Keeps one part of a series open, and reads from it only while its files hold what was listed.
 * Otherwise netCDF-C would read zeros past a new end, or new content by the old layout.
 * It serves one thread at a time. */

#pragma once

#include "qd-flow-file.h"
#include "qd-flow-series.h"

typedef struct _QdFlowFileCache QdFlowFileCache;

/* @series must outlive it. */
QdFlowFileCache *qd_flow_file_cache_new (const QdFlowSeries *series);
void qd_flow_file_cache_free (QdFlowFileCache *self);

/* Makes @part the open one. If it opens but cannot join the series, it fails and sets
 * @is_incompatible, which may be NULL. */
QdFlowMetadata *qd_flow_file_cache_open (QdFlowFileCache *self,
                                         const QdFlowPart *part,
                                         gboolean *is_incompatible,
                                         QdJob *job,
                                         GError **error);
void qd_flow_file_cache_close (QdFlowFileCache *self);

/* A file that has only had steps added is opened again. Any other change fails with
 * G_IO_ERROR_WRONG_ETAG, which unlike damage is no reason to skip a step and go on. */
gboolean qd_flow_file_cache_read (QdFlowFileCache *self,
                                  int step,
                                  QdFlowRequest *request,
                                  QdJob *job,
                                  GError **error);

/* Fails if a program has locked one of @part's files to write it. */
gboolean qd_flow_part_check_unlocked (const QdFlowPart *part, GError **error);

/* Fails if one of @part's files has changed since @series was made, other than by growing. */
gboolean
qd_flow_part_check_unchanged (const QdFlowPart *part, const QdFlowSeries *series, GError **error);
