/* Extracts the few columns of a reduced batch that the host needs, a block at a time. */

#pragma once

#include "qd-packet-batch.h"

/* Set the first three members. */
typedef struct
{
  QdPacketBatch *batch;
  const QdTelemetryDsp *dsp;
  guint64 *values; /* room for all the columns of any block; those not read are undefined */

  const QdPacketBlock *block;
  const QdLayout *layout;
} QdBlockReader;

/* Also works out the block's formulas. */
void qd_block_reader_open (QdBlockReader *reader, guint block);

const guint64 *qd_block_reader_read (const QdBlockReader *reader, guint column);
