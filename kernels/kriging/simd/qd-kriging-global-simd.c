/* Global kriging: multiplies the triangle L⁻¹ by the correlations of a strip of cells, a few rows
 * at a time with the sums in registers, and keeps only their squares. */

#include "qd-kriging-solver.h"

#define VECTORS 3 /* in a strip */
#define ROWS (QD_LANES == 8 ? 8 : 4)
#define STRIP_CELLS (VECTORS * QD_LANES)

/* A strip stays in the cache while it meets this many panels, and they while they meet all strips.
 */
#define CHUNK_PANELS 8

#define CORRELATED_AT_ONCE 64

typedef QdReal StripRow[VECTORS];

typedef struct
{
  const QdKrigingProblem *problem;
  QdKrigingBlock block;
  uint32_t n_panels;
} Task;

/* Cells are numbered along the block's rows. Those beyond the last repeat it. */
static QdKrigingBlock
find_cell (const Task *task, uint32_t number)
{
  const QdKrigingBlock *block = &task->block;

  number = QD_MIN (number, block->width * block->height - 1);
  return (QdKrigingBlock){ block->column + number % block->width,
                           block->row + number / block->width };
}

static void
correlate (const Task *task, uint32_t first_cell, StripRow *strip)
{
  const QdKrigingProblem *problem = task->problem;
  const QdCovariance model = qd_covariance (&problem->plan, problem->tables);
  const uint32_t n_samples = problem->plan.n_samples;
  QdKrigingPlace places[VECTORS] = { 0 };

  for (uint32_t i = 0; i < STRIP_CELLS; i++)
    {
      const QdKrigingBlock cell = find_cell (task, first_cell + i);
      const QdKrigingSample place = qd_kriging_get_target (problem, cell.column, cell.row).place;

      qd_place_set_lane (&places[i / QD_LANES], i % QD_LANES, &place);
    }
  for (uint32_t first = 0; first < n_samples; first += CORRELATED_AT_ONCE)
    {
      const uint32_t n = QD_MIN (CORRELATED_AT_ONCE, n_samples - first);
      QdKrigingPlace samples[CORRELATED_AT_ONCE];
      QdReal correlations[CORRELATED_AT_ONCE];

      for (uint32_t i = 0; i < n; i++)
        samples[i] = qd_place_of (problem->samples[first + i]);
      for (uint32_t v = 0; v < VECTORS; v++)
        {
          QD_AT_LEVEL (qd_kriging_correlate) (&model, &places[v], true, samples, n, correlations);
          for (uint32_t i = 0; i < n; i++)
            strip[first + i][v] = correlations[i];
        }
    }
  memset (strip + n_samples, 0, (task->n_panels * QD_PANEL_ROWS - n_samples) * sizeof *strip);
}

QD_FN void
multiply (const double *rows, uint32_t length, const StripRow *strip, StripRow sums[ROWS])
{
  QD_UNROLL
  for (uint32_t row = 0; row < ROWS; row++)
    sums[row][0] = sums[row][1] = sums[row][2] = qd_real (0);

  for (size_t i = 0; i < length; i++)
    {
      QD_UNROLL
      for (uint32_t row = 0; row < ROWS; row++)
        {
          QD_UNROLL
          for (uint32_t v = 0; v < VECTORS; v++)
            sums[row][v] += rows[i * QD_PANEL_ROWS + row] * strip[i][v];
        }
    }
}

static void
add_squares (const Task *task,
             uint32_t first_row,
             uint32_t end_row,
             const StripRow *strip,
             StripRow squares)
{
  for (uint32_t row = first_row; row < end_row; row += ROWS)
    {
      StripRow sums[ROWS];

      multiply (task->problem->panels + QD_PANEL_ENTRY (row, 0), row + ROWS, strip, sums);
      QD_UNROLL
      for (uint32_t i = 0; i < ROWS; i++)
        {
          QD_UNROLL
          for (uint32_t v = 0; v < VECTORS; v++)
            squares[v] += sums[i][v] * sums[i][v];
        }
    }
}

static void
finish (const Task *task,
        uint32_t first_cell,
        const StripRow *strip,
        const StripRow squares,
        QdKrigingOutput output)
{
  const QdKrigingProblem *problem = task->problem;
  StripRow sums[ROWS];

  multiply (problem->panels + QD_PANEL_START (task->n_panels), problem->plan.n_samples, strip,
            sums);
  for (uint32_t v = 0; v < VECTORS; v++)
    {
      size_t targets[QD_LANES];
      QdReal x = { 0 }, y = { 0 };
      QdEstimate estimate;

      for (uint32_t lane = 0; lane < QD_LANES; lane++)
        {
          const QdKrigingBlock cell = find_cell (task, first_cell + v * QD_LANES + lane);
          const QdKrigingTarget target = qd_kriging_get_target (problem, cell.column, cell.row);

          x[lane] = target.drift.x;
          y[lane] = target.drift.y;
          targets[lane] =
              (cell.row - task->block.row) * output.stride + cell.column - task->block.column;
        }
      estimate = qd_kriging_finish_global (
          &problem->plan, &problem->trend,
          (QdReal[]){ sums[0][v], sums[1][v], sums[2][v], sums[3][v] }, squares[v], x, y);
      for (uint32_t lane = 0; lane < QD_LANES; lane++)
        {
          output.prediction[targets[lane]] = estimate.prediction[lane];
          output.variance[targets[lane]] = estimate.variance[lane];
        }
    }
}

void
QD_AT_LEVEL (qd_kriging_solve_global) (const QdKrigingProblem *problem,
                                       QdKrigingBlock block,
                                       QdKrigingOutput output,
                                       void *scratch)
{
  const Task task = { problem, block, qd_kriging_count_panels (&problem->plan) };
  const uint32_t n_rows = task.n_panels * QD_PANEL_ROWS, n_cells = block.width * block.height,
                 chunk = CHUNK_PANELS * QD_PANEL_ROWS;
  StripRow *strips = scratch;

  for (uint32_t first = 0; first < n_cells; first += QD_GLOBAL_PASS_CELLS)
    {
      const uint32_t n_strips =
          (QD_MIN (n_cells - first, QD_GLOBAL_PASS_CELLS) + STRIP_CELLS - 1) / STRIP_CELLS;
      StripRow squares[QD_GLOBAL_PASS_CELLS / STRIP_CELLS] = { 0 };

      for (size_t i = 0; i < n_strips; i++)
        correlate (&task, first + i * STRIP_CELLS, strips + i * n_rows);
      for (uint32_t row = 0; row < n_rows; row += chunk)
        for (size_t i = 0; i < n_strips; i++)
          add_squares (&task, row, QD_MIN (row + chunk, n_rows), strips + i * n_rows, squares[i]);
      for (size_t i = 0; i < n_strips; i++)
        finish (&task, first + i * STRIP_CELLS, strips + i * n_rows, squares[i], output);
    }
}
