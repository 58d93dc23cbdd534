/* A predictor's run on a device, a batch of cells at a time. They are those of a grid, or listed
 * places. Half of the device's room is for the systems, and a quarter for a batch's sets
 * and results. */

#pragma once

#include "qd-kriging-predictor.h"
#include "qd-kriging-programs.h"

/* A device gets no less than a grain at a time, so that is kept below this cost on one core. */
#define QD_MAX_GRAIN_NS 1e8

/* What a device copies for each sample of the table. */
#define QD_INDEX_BYTES 80.0

#define QD_CELL_GROUP 128
#define QD_FACTOR_GROUP 64

typedef struct
{
  const QdKrigingPredictor *predictor;
  const QdKrigingProblem *problem; /* the predictor's, with the targets */
  const QdProgram *program;        /* for neighbours in double precision */
  QdQueue *queue;
  const QdDeviceInfo *device;
  gsize working_bytes; /* for the systems, or the correlations of global kriging */
  guint max_blocks;    /* in a batch */

  QdKrigingBatch batch;
  guint n_cells; /* in the batch, rounded up to whole blocks */
  gsize n_systems;
  QdBuffer *list, *lines, *samples, *tables, *drift[2], *results;

  /* From neighbours. */
  QdBuffer *extras, *nodes, *points, *single_nodes, *single_points;
  QdBuffer *tally, *sets, *cell_systems, *doubts;

  /* From all the samples. @panels is NULL if the device cannot hold them all at once. */
  QdBuffer *panels, *last_panel;
} QdKrigingRun;

#define QD_CELL_ARGS(run)                                                                          \
  QD_STRUCT ((run)->problem->plan), QD_STRUCT ((run)->batch), QD_BUF ((run)->list),                \
      QD_BUF ((run)->lines)

#define QD_DRIFT_ARGS(run) QD_BUF ((run)->drift[0]), QD_BUF ((run)->drift[1])

/* Patches, or a thread for each system. */
const QdProgram *qd_kriging_choose_program (const QdKrigingProblem *problem);

QdKrigingRun qd_kriging_run_start (const QdKrigingPredictor *predictor,
                                   const QdKrigingProblem *problem,
                                   const QdProgram *program,
                                   QdQueue *queue);

/* With the model, and the targets' drift. */
void qd_kriging_run_send_samples (QdKrigingRun *run);

/* Fails with QD_ERROR_UNSUITED unless the device has room for @n_copies of the index. */
gboolean qd_kriging_run_send_index (QdKrigingRun *run, guint n_copies, GError **error);

void qd_kriging_run_send_panels (QdKrigingRun *run);

/* Makes a batch of the places in @range of the problem's list. The samples must have been sent. */
void qd_kriging_run_set_list (QdKrigingRun *run, QdRange range);

/* Numbers the distinct sets of neighbours in the batch, for up to QD_KRIGING_MAX_PER_THREAD. */
void qd_kriging_run_search (QdKrigingRun *run);

/* Kriges the batch from all the samples. A @lone_block_ns other than 0 is the cost on one core of
 * a block that is all of its range. */
gboolean qd_kriging_run_globally (const QdKrigingRun *run, double lone_block_ns, GError **error);

/* Kriges the batch from neighbours, in double precision, into the buffer of results. */
gboolean qd_kriging_run_locally (QdKrigingRun *run, GError **error);

/* What follows is shared with single precision. */

/* The end of the names of the kernels for that many neighbours. */
const char *qd_kriging_name_size (const QdKrigingPlan *plan);

/* The neighbours that a set has room for. */
guint qd_kriging_get_capacity (const QdKrigingProblem *problem);

/* Makes room for the batch's sets, and for @cell_bytes more for each cell. Clears the tally. */
void qd_kriging_run_begin_search (QdKrigingRun *run, gsize cell_bytes);
gboolean qd_kriging_run_read_tally (const QdKrigingRun *run, QdKrigingTally *tally, GError **error);

/* Factors the systems in @range, and predicts their cells. */
typedef void
QdKrigingRound (const QdKrigingRun *run, QdBuffer *systems, QdRange range, gconstpointer data);

/* The first half of a round in double precision. */
void qd_kriging_run_factor (const QdKrigingRun *run, QdBuffer *systems, QdRange range);

/* After a search, solves its systems in as many rounds as they need to fit. */
gboolean qd_kriging_run_rounds (QdKrigingRun *run,
                                gsize system_bytes,
                                QdKrigingRound *solve,
                                gconstpointer data,
                                GError **error);
