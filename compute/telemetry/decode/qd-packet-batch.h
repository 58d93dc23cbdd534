/* A batch is a stretch of consecutive packets that one thread takes through the rest of the chain,
 * while they stay in its cache. Planning it finds each packet's layout, and sorts the packets into
 * blocks of one layout for the kernels. */

#pragma once

#include "qd-decode-rules.h"
#include "qd-layout-cache.h"

typedef struct
{
  guint32 offset; /* in the batch's bytes */
  guint32 run;
  guint32 block;
  guint16 row;
  guint16 follows_gap; /* packets of its APID were lost just before it */
} QdPacketRecord;

/* The packets of one layout in the batch. */
typedef struct
{
  QdLayout *layout;
  guint32 n_packets, last_packet, last_block;
  guint32 tally;
  guint32 first_offset;                  /* its offsets follow one another */
  guint32 first_column;                  /* among those of all the batch's layouts */
  guint32 n_segments[QD_GROUPING_WHOLE]; /* by QdGrouping */
  guint32 n_good_crcs;                   /* counted only for the capture's profile */
} QdLayoutUse;

/* The packets of one APID in the batch. */
typedef struct
{
  guint32 apid, n_packets, first_packet;
  guint16 first_sequence, last_sequence;
} QdApidTally;

/* A packet whose count is not one more than the last of its APID. */
typedef struct
{
  guint32 packet, apid;
  guint32 ordinal; /* among the batch's packets of that APID, from 1 */
  guint32 skipped; /* modulo the counter's range */
} QdSequenceJump;

/* What the sequencer says of a run, which is then one packet, without a prefix and with the inputs
 * of its layout. */
typedef struct
{
  QdLayout *layout; /* borrowed */
  guint32 length;   /* as it came, which for a joined group is that of its last segment */
  guint16 sequence; /* corrected for late packets and duplicates, which are no jumps */
} QdSequencedPacket;

typedef struct
{
  QdPacketRun *runs;
  const QdSequencedPacket *sequenced; /* one for each run, or NULL without a sequencer */
  guint n_runs;
  guint8 *bytes; /* the runs, with their idle packets and prefixes, and perhaps gaps between them */
  gsize n_bytes;

  const QdDecodeRules *rules;
  guint64 first_index; /* of its first packet, among all of the capture */
  guint n_packets, n_idle_packets, n_blocks, n_uses, n_tallies;
  gsize packet_bytes, n_values, n_columns;
  QdPacketRecord *packets; /* in order of arrival */
  QdPacketBlock *blocks;   /* each has the ops of its layout, from 0 */
  guint32 *block_uses;
  QdLayoutUse *uses;
  QdApidTally *tallies;
  GArray *jumps;
  guint32 *offsets;                           /* these two are in the order of the blocks */
  double *times;                              /* spacecraft time, or NaN */
  gsize max_packets, max_blocks, max_ordered; /* the capacities of the arrays */
  gboolean lacks_memory;                      /* so that its plan or its result is unfinished */

  guint64 *values; /* borrowed; NULL until they are extracted */
  gpointer result; /* of the decoder's QdBatchVisitor */
} QdPacketBatch;

/* What a thread needs for planning batches. */
typedef struct _QdBatchPlanner QdBatchPlanner;

QdBatchPlanner *qd_batch_planner_new (QdLayoutContext context, guint n_threads);
void qd_batch_planner_free (QdBatchPlanner *planner);

/* Copies the batch's runs to its bytes unless they lie there, and fills in everything up to the
 * offsets, apart from the first index and the gaps. */
void qd_packet_batch_plan (QdPacketBatch *batch, QdBatchPlanner *planner);

/* After the kernels: applies the formulas and works out the times. */
void qd_packet_batch_finish_values (QdPacketBatch *batch);

/* The times alone: first those of each block, from its @values, and then the last touch. */
void qd_packet_batch_set_times (QdPacketBatch *batch, guint block, const guint64 *values);
void qd_packet_batch_drop_stray_times (QdPacketBatch *batch);

void qd_packet_batch_clear (QdPacketBatch *batch);

static inline guint
qd_layout_use_count (const QdLayoutUse *use, QdGrouping grouping)
{
  const guint32 *n = use->n_segments;

  return grouping != QD_GROUPING_WHOLE ? n[grouping] : use->n_packets - n[0] - n[1] - n[2];
}

/* The layout and the bytes of packet @index. */
static inline QdLayout *
qd_packet_batch_get_layout (const QdPacketBatch *batch, guint index)
{
  return batch->uses[batch->block_uses[batch->packets[index].block]].layout;
}

static inline const guint8 *
qd_packet_batch_get_bytes (const QdPacketBatch *batch, guint index)
{
  return batch->bytes + batch->packets[index].offset;
}

static inline QdPacket
qd_packet_batch_get_packet (const QdPacketBatch *batch, guint index)
{
  const QdPacketRecord *record = &batch->packets[index];
  const QdPacketBlock *block = &batch->blocks[record->block];

  return (QdPacket){ qd_packet_batch_get_layout (batch, index), batch->bytes + record->offset,
                     batch->values + block->first_value + record->row, block->n_packets,
                     record->follows_gap };
}

/* One of the two functions below. */
typedef double (*QdTimeFunc) (const QdPacketBatch *batch, guint index);

static inline double
qd_packet_batch_get_time (const QdPacketBatch *batch, guint index)
{
  return batch
      ->times[batch->blocks[batch->packets[index].block].first_packet + batch->packets[index].row];
}

static inline double
qd_packet_batch_get_frame_time (const QdPacketBatch *batch, guint index)
{
  return batch->runs[batch->packets[index].run].frame_time;
}
