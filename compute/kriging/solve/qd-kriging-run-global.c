/* Kriging from all the samples on a device. The cells of a batch go through in passes. */

#include "qd-kriging-run.h"

#include "qd-kriging-formulas.h"

#define MAX_CORRELATIONS (32 << 20)
#define BAND_PANELS (QD_GLOBAL_TILE / QD_PANEL_ROWS)

static gsize
count_panel_bytes (guint first, guint end)
{
  return (QD_PANEL_START (end) - QD_PANEL_START (first)) * sizeof (double);
}

void
qd_kriging_run_send_panels (QdKrigingRun *run)
{
  const guint n_panels = qd_kriging_count_panels (&run->problem->plan);
  const guint64 stamp = run->predictor->stamp;
  const gsize bytes = count_panel_bytes (0, n_panels);

  run->last_panel = qd_queue_send (run->queue, QD_SLOT_LAST_PANEL, stamp,
                                   run->problem->panels + QD_PANEL_START (n_panels),
                                   count_panel_bytes (n_panels, n_panels + 1));
  if (bytes < MIN (run->device->max_buffer_bytes, run->device->memory_bytes / 2))
    run->panels = qd_queue_send (run->queue, QD_SLOT_PANELS, stamp, run->problem->panels, bytes);
}

/* Where the device cannot hold the whole triangle, every pass sends it again, some bands at a time.
 */
static void
project (const QdKrigingRun *run, QdBuffer *correlations, guint n_cells, QdBuffer *squares)
{
  const guint n_panels = qd_kriging_count_panels (&run->problem->plan);

  for (guint first = 0, end; first < n_panels; first = end)
    {
      QdBuffer *panels = run->panels;

      end = panels != NULL ? n_panels : MIN (first + BAND_PANELS, n_panels);
      while (end < n_panels && count_panel_bytes (first, end + BAND_PANELS) <= run->working_bytes)
        end = MIN (end + BAND_PANELS, n_panels);
      if (panels == NULL)
        panels = qd_queue_send (run->queue, QD_SLOT_PANELS, 0,
                                run->problem->panels + QD_PANEL_START (first),
                                count_panel_bytes (first, end));

      qd_queue_launch (run->queue, "qd_kriging_project",
                       &(QdLaunch){ { n_cells / QD_GLOBAL_TILE * QD_GLOBAL_GROUP,
                                      qd_div_up (end - first, BAND_PANELS) },
                                    { QD_GLOBAL_GROUP, 1 },
                                    &qd_kriging_global_program },
                       QD_ARGS (QD_BUF (panels), QD_U32 (first), QD_U32 (end),
                                QD_BUF (correlations), QD_U32 (n_cells), QD_BUF (squares)));
    }
}

/* A longer range was sized by the device's measured speed, but no range is shorter than a block,
 * whatever that costs. */
static guint
count_pass_cells (const QdKrigingRun *run, guint n_rows, double lone_block_ns)
{
  double cells = MIN (MAX_CORRELATIONS, run->working_bytes / sizeof (double)) / (double) n_rows;

  if (lone_block_ns > 0)
    cells = MIN (cells, QD_KRIGING_BLOCK_CELLS * QD_MAX_GRAIN_NS / lone_block_ns);
  return CLAMP ((guint) cells / QD_CELL_GROUP * QD_CELL_GROUP, QD_CELL_GROUP, run->n_cells);
}

gboolean
qd_kriging_run_globally (const QdKrigingRun *run, double lone_block_ns, GError **error)
{
  const QdProgram *program = &qd_kriging_global_program;
  const guint n_panels = qd_kriging_count_panels (&run->problem->plan),
              n_rows = n_panels * QD_PANEL_ROWS, n_bands = qd_div_up (n_rows, QD_GLOBAL_TILE);
  const guint room = count_pass_cells (run, n_rows, lone_block_ns);
  QdBuffer *correlations =
      qd_queue_buffer (run->queue, QD_SLOT_SYSTEMS, sizeof (double) * room * n_rows);
  QdBuffer *squares =
      qd_queue_buffer (run->queue, QD_SLOT_SQUARES, sizeof (double) * room * n_bands);

  for (guint first = 0; first < run->n_cells; first += room)
    {
      const guint count = MIN (room, run->n_cells - first);

      /* The wait lets the job be cancelled within a slow block. */
      if (first > 0 && lone_block_ns > 0 && !qd_queue_wait (run->queue, error))
        return FALSE;

      qd_queue_launch (run->queue,
                       qd_kriging_is_plain (&run->problem->plan) ? "qd_kriging_correlate_plain"
                                                                 : "qd_kriging_correlate_any",
                       &(QdLaunch){ { count, n_panels }, { QD_CELL_GROUP, 1 }, program },
                       QD_ARGS (QD_CELL_ARGS (run), QD_BUF (run->tables), QD_BUF (run->samples),
                                QD_U32 (first), QD_U32 (count), QD_BUF (correlations)));
      project (run, correlations, count, squares);
      qd_queue_launch (run->queue, "qd_kriging_finish",
                       &(QdLaunch){ { count, 1 }, { QD_CELL_GROUP, 1 }, program },
                       QD_ARGS (QD_CELL_ARGS (run), QD_DRIFT_ARGS (run),
                                QD_STRUCT (run->problem->trend), QD_BUF (run->last_panel),
                                QD_U32 (n_panels), QD_BUF (correlations), QD_BUF (squares),
                                QD_U32 (first), QD_U32 (count), QD_BUF (run->results)));
    }
  return TRUE;
}
