#include "qd-block-reader.h"

static void
extract (const QdBlockReader *reader, guint column)
{
  const QdPacketBlock *block = reader->block;
  const QdLayout *layout = reader->layout;

  reader->dsp->extract_block (&(QdExtraction){ reader->batch->bytes, reader->batch->offsets,
                                               (const QdColumnOp *) layout->ops->data,
                                               (const double *) layout->dictionary->numbers->data,
                                               reader->values },
                              &(QdPacketBlock){ block->first_packet, block->n_packets, column, 1,
                                                column * block->n_packets });
}

void
qd_block_reader_open (QdBlockReader *reader, guint block)
{
  const QdPacketBatch *batch = reader->batch;

  reader->block = &batch->blocks[block];
  reader->layout = batch->uses[batch->block_uses[block]].layout;
  for (guint i = 0; i < reader->layout->formulas->len; i++)
    {
      const QdColumnFormula *step = &g_array_index (reader->layout->formulas, QdColumnFormula, i);

      extract (reader, step->column);
      for (guint k = qd_formula_count_operands (step->formula); k-- > 0;)
        if (step->operands[k] >= 0)
          extract (reader, step->operands[k]);
    }
  qd_layout_apply_formulas (reader->layout, reader->values, reader->block->n_packets);
}

const guint64 *
qd_block_reader_read (const QdBlockReader *reader, guint column)
{
  if (qd_layout_get_op (reader->layout, column)->curve.kind != QD_CURVE_FORMULA)
    extract (reader, column);
  return reader->values + (gsize) column * reader->block->n_packets;
}
