/* The cells of a batch on a device. They are numbered block after block, and within a block in
 * Z order, so that any group of threads covers a compact patch. Listed places are in the order of
 * a k-d tree, to the same end. */

#ifndef QD_KRIGING_BATCH_H
#define QD_KRIGING_BATCH_H

#include "qd-kriging-types.h"

typedef struct
{
  QdKrigingLine column, row;
  uint32_t target; /* among the batch's results */
  int is_real;     /* blocks reach over the grid's edges */
  uint32_t number; /* among all the cells, points or samples; that of a real one in any case */
  uint32_t left_out;
} QdCell;

QD_FN uint32_t
qd_even_bits (uint32_t bits)
{
  return (bits & 1) | (bits >> 1 & 2) | (bits >> 2 & 4) | (bits >> 3 & 8) | (bits >> 4 & 16);
}

/* @lines holds the columns and then the rows. */
QD_FN QdCell
qd_grid_cell (const QdKrigingPlan *plan,
              const QdKrigingBatch *batch,
              QD_GLOBAL const uint32_t *blocks,
              QD_GLOBAL const QdKrigingLine *lines,
              uint32_t number)
{
  const uint32_t side = QD_KRIGING_BLOCK_SIDE, per_row = (plan->width + side - 1) / side;
  const uint32_t slot = number / QD_KRIGING_BLOCK_CELLS, block = blocks[batch->first_block + slot];
  const uint32_t x = qd_even_bits (number), y = qd_even_bits (number >> 1);
  const uint32_t column = block % per_row * side + x, row = block / per_row * side + y;
  const QdKrigingLine across = lines[QD_MIN (column, plan->width - 1)],
                      down = lines[plan->width + QD_MIN (row, plan->height - 1)];
  const QdCell cell = {
    across,
    down,
    batch->is_packed ? (slot * side + y) * side + x
                     : (row - batch->first_row) * batch->n_columns + column - batch->first_column,
    column < plan->width && row < plan->height,
    QD_MIN (row, plan->height - 1) * plan->width + QD_MIN (column, plan->width - 1),
    QD_KRIGING_NO_SAMPLE,
  };

  return cell;
}

/* Here @lines holds a column for each place of the batch, and then a row for each. */
QD_FN QdCell
qd_listed_cell (const QdKrigingBatch *batch,
                QD_GLOBAL const uint32_t *list,
                QD_GLOBAL const QdKrigingLine *lines,
                uint32_t number)
{
  const uint32_t real = QD_MIN (number, batch->n_results - 1);
  const QdCell cell = { lines[real], lines[batch->n_results + real],
                        number,      number == real,
                        list[real],  batch->leaves_out ? list[real] : QD_KRIGING_NO_SAMPLE };

  return cell;
}

QD_FN QdCell
qd_batch_cell (const QdKrigingPlan *plan,
               const QdKrigingBatch *batch,
               QD_GLOBAL const uint32_t *list,
               QD_GLOBAL const QdKrigingLine *lines,
               uint32_t number)
{
  if (batch->is_listed)
    return qd_listed_cell (batch, list, lines, number);
  return qd_grid_cell (plan, batch, list, lines, number);
}

#endif
