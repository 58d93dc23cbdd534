/* Draws many time steps, to numbered frames or a video, on all the lanes of a batch. */

#pragma once

#include "qd-batch.h"
#include "qd-flow-export.h"

#define QD_FLOW_VIDEO_FORMATS ".mp4 .webm"

typedef struct
{
  char *times;      /* "A:B" or "all", which NULL means too */
  gboolean is_mean; /* of those, which makes them one step */
  int substeps;
  double frame_rate;
  int policy;   /* QdPolicy */
  char *frames; /* "N,A:B,…": the part that this machine draws; NULL for all */
  gboolean only_prepares;
  const GArray *moments; /* of double, in place of the times: each frame's step plus its blend */
} QdFlowFilmParams;

typedef struct
{
  QdFlowReader *reader;
  const QdFlowSliceParams *slice; /* but for its time, unless it is a mean */
  const QdFlowViewParams *view;
  const QdFlowFigureParams *figure;
  const QdFlowFilmParams *params;
  const char *settings; /* what the frames look like, as qd_flow_folder_open () takes it */
  const char *path;     /* NULL to write nothing */
  QdBatch *batch;

} QdFlowFilm;

typedef struct
{
  guint n_frames;       /* that there now are, old and new */
  guint n_resumed;      /* found finished, from an earlier run or another machine */
  guint n_skipped;      /* damaged steps */
  GArray *pending;      /* of guint: the numbers of the frames that were still to do at the start */
  QdFlowPicture *first; /* it is not convolved */
} QdFlowFilmReport;

gboolean qd_flow_is_video (const char *path);

/* Whether @path, which may be NULL, gets many frames: a video, a folder, or a picture of times
 * that are not averaged. */
gboolean qd_flow_is_film (const char *path, const QdFlowFilmParams *params);

/* Skips a damaged step with a warning. @report starts zeroed; clear it even after a failure. */
gboolean qd_flow_film_write (const QdFlowFilm *film, QdFlowFilmReport *report, GError **error);
void qd_flow_film_report_clear (QdFlowFilmReport *report);

/* The seconds that a picture of @field takes on @job's lane, from its rate on a smaller one if the
 * whole would take long; INFINITY if it does not fit. */
gboolean qd_flow_measure_lane (const QdFlowField *field,
                               const QdFlowView *view,
                               QdJob *job,
                               double *seconds,
                               GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdFlowFilmReport, qd_flow_film_report_clear)
