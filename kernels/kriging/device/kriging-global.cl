/* Global kriging on a device. The variance needs |L⁻¹c₀|² for every cell, which for many cells is
 * one triangular matrix product. Cells go through in passes of @n_cells, from @first_cell on. */

#include "qd-kriging-cell.h"

#define STEP 16 /* columns of the matrix that a group holds at a time */
#define TILE_PANELS (QD_GLOBAL_TILE / QD_PANEL_ROWS)
#define ACROSS (QD_GLOBAL_GROUP / TILE_PANELS) /* the threads that share a panel */
#define THREAD_CELLS (QD_GLOBAL_TILE / ACROSS)

/* Each thread correlates one cell with the samples of one panel. */
#define DEFINE_CORRELATE(variant, is_plain)                                                        \
  QD_KERNEL void qd_kriging_correlate_##variant (                                                  \
      QdKrigingPlan plan, QdKrigingBatch batch, QD_GLOBAL const uint32_t *blocks,                  \
      QD_GLOBAL const QdKrigingLine *lines, QD_GLOBAL const QdKrigingTables *tables,               \
      QD_GLOBAL const QdKrigingSample *samples, uint32_t first_cell, uint32_t n_cells,             \
      QD_GLOBAL double *correlations)                                                              \
  {                                                                                                \
    const QdCovariance model = qd_covariance_for (&plan, tables, is_plain);                        \
    const QdKrigingPlace place = qd_cell_place (                                                   \
        &plan, qd_batch_cell (&plan, &batch, blocks, lines, first_cell + qd_gid ()));              \
                                                                                                   \
    for (uint32_t i = qd_gid_y () * QD_PANEL_ROWS; i < (qd_gid_y () + 1) * QD_PANEL_ROWS; i++)     \
      correlations[i * n_cells + qd_gid ()] =                                                      \
          i < plan.n_samples                                                                       \
              ? qd_kriging_target_correlation (&model, place, qd_place_of (samples[i]))            \
              : 0;                                                                                 \
  }

/* clang-format off */
DEFINE_CORRELATE (plain, 1)
DEFINE_CORRELATE (any, 0)
/* clang-format on */

typedef struct
{
  double rows[TILE_PANELS][STEP][QD_PANEL_ROWS];
  double cells[STEP][QD_GLOBAL_TILE];
} Tile;

/* Whatever lies beyond the triangle or the samples is zero. */
QD_FN void
load_tile (QD_LOCAL_PTR Tile *tile,
           QD_GLOBAL const double *panels,
           uint64_t first_entry,
           uint32_t first_panel,
           uint32_t n_panels,
           QD_GLOBAL const double *correlations,
           uint32_t n_cells,
           uint32_t first_column)
{
  const uint32_t self = qd_lid (), column = first_column + self / QD_PANEL_ROWS;

  QD_UNROLL
  for (uint32_t i = 0; i < TILE_PANELS; i++)
    {
      const uint32_t panel = first_panel + i, step = 2 * i + self / QD_GLOBAL_TILE;

      tile->rows[i][self / QD_PANEL_ROWS][self % QD_PANEL_ROWS] =
          panel < n_panels && column < (panel + 1) * QD_PANEL_ROWS
              ? panels[QD_PANEL_START (panel) - first_entry + first_column * QD_PANEL_ROWS + self]
              : 0;
      tile->cells[step][self % QD_GLOBAL_TILE] =
          first_column + step < n_panels * QD_PANEL_ROWS
              ? correlations[(first_column + step) * n_cells + self % QD_GLOBAL_TILE]
              : 0;
    }
}

QD_FN void
multiply_tile (QD_LOCAL_PTR const Tile *tile, double sums[QD_PANEL_ROWS][THREAD_CELLS])
{
  const uint32_t panel = qd_lid () / ACROSS, first = qd_lid () % ACROSS;

  for (uint32_t step = 0; step < STEP; step++)
    {
      QD_UNROLL
      for (uint32_t i = 0; i < QD_PANEL_ROWS * THREAD_CELLS; i++)
        sums[i / THREAD_CELLS][i % THREAD_CELLS] =
            qd_mul_add (tile->rows[panel][step][i / THREAD_CELLS],
                        tile->cells[step][first + i % THREAD_CELLS * ACROSS],
                        sums[i / THREAD_CELLS][i % THREAD_CELLS]);
    }
}

/* A group multiplies a band of rows by a tile of cells, and leaves each cell's sum of squares. The
 * longest bands start first. @panels holds those from number @first_panel up to @n_panels. */
QD_KERNEL void
qd_kriging_project (QD_GLOBAL const double *panels,
                    uint32_t first_panel,
                    uint32_t n_panels,
                    QD_GLOBAL const double *correlations,
                    uint32_t n_cells,
                    QD_GLOBAL double *squares)
{
  QD_SHARED Tile tile;
  const uint32_t self = qd_lid (), band = (n_panels - 1) / TILE_PANELS - qd_gid_y (),
                 first_cell = qd_group () * QD_GLOBAL_TILE;
  double sums[QD_PANEL_ROWS][THREAD_CELLS] = { { 0 } }, total = 0;

  for (uint32_t column = 0; column < QD_MIN ((band + 1) * QD_GLOBAL_TILE, n_panels * QD_PANEL_ROWS);
       column += STEP)
    {
      load_tile (&tile, panels, QD_PANEL_START (first_panel), band * TILE_PANELS, n_panels,
                 correlations + first_cell, n_cells, column);
      qd_barrier ();
      multiply_tile (&tile, sums);
      qd_barrier ();
    }

  QD_UNROLL
  for (uint32_t cell = 0; cell < THREAD_CELLS; cell++)
    {
      double sum = 0;

      QD_UNROLL
      for (uint32_t row = 0; row < QD_PANEL_ROWS; row++)
        sum = qd_mul_add (sums[row][cell], sums[row][cell], sum);
      tile.cells[self / ACROSS][self % ACROSS + cell * ACROSS] = sum;
    }
  qd_barrier ();

  if (self < QD_GLOBAL_TILE)
    {
      for (uint32_t panel = 0; panel < TILE_PANELS; panel++)
        total += tile.cells[panel][self];
      squares[band * n_cells + first_cell + self] = total;
    }
}

QD_KERNEL void
qd_kriging_finish (QdKrigingPlan plan,
                   QdKrigingBatch batch,
                   QD_GLOBAL const uint32_t *blocks,
                   QD_GLOBAL const QdKrigingLine *lines,
                   QD_GLOBAL const double *first_drift,
                   QD_GLOBAL const double *second_drift,
                   QdKrigingTrend trend,
                   QD_GLOBAL const double *last_panel,
                   uint32_t n_panels,
                   QD_GLOBAL const double *correlations,
                   QD_GLOBAL const double *squares,
                   uint32_t first_cell,
                   uint32_t n_cells,
                   QD_GLOBAL double *results)
{
  const QdCell cell = qd_batch_cell (&plan, &batch, blocks, lines, first_cell + qd_gid ());
  const QdCoordinates drift = qd_cell_drift (&plan, cell, first_drift, second_drift);
  double products[1 + QD_KRIGING_MAX_DRIFT] = { 0 }, total = 0;
  QdEstimate estimate;

  if (!cell.is_real && !batch.is_packed)
    return;

  for (uint32_t i = 0; i < plan.n_samples; i++)
    {
      QD_UNROLL
      for (uint32_t row = 0; row <= QD_KRIGING_MAX_DRIFT; row++)
        products[row] = qd_mul_add (last_panel[i * QD_PANEL_ROWS + row],
                                    correlations[i * n_cells + qd_gid ()], products[row]);
    }
  for (uint32_t band = 0; band * TILE_PANELS < n_panels; band++)
    total += squares[band * n_cells + qd_gid ()];

  estimate = qd_kriging_finish_global (&plan, &trend, products, total, drift.x, drift.y);
  results[cell.target] = estimate.prediction;
  results[batch.n_results + cell.target] = estimate.variance;
}
