/* The whole chain as a stream: a capture goes in, and batches of packets with their values come
 * out, in bounded memory. */

#pragma once

#include "qd-downlink.h"
#include "qd-layout.h"

/* The workload's source: an atomic reference-counted box. */
typedef struct
{
  char *name;
  char *path, *dictionary_path;
  GBytes *bytes;
  QdLink link;
  QdDictionary *dictionary; /* the built-in one if none was given */
} QdCapture;

void qd_capture_unref (QdCapture *capture);

static inline gboolean
qd_capture_has_dictionary (const QdCapture *capture)
{
  return capture->dictionary->name != NULL;
}

typedef struct
{
  guint32 offset; /* in the batch's bytes */
  guint32 block;
  guint16 row;
  guint16 follows_gap;
} QdPacketRecord;

typedef struct
{
  guint64 first_index; /* of its first packet, among all of the capture */
  guint n_packets, n_blocks;
  gsize n_bytes, n_values;
  guint8 *bytes;           /* the packets, back to back */
  QdPacketRecord *packets; /* in order of arrival */
  QdPacketBlock *blocks;
  QdLayout **layouts; /* of each block */
  guint64 *values;
} QdBatch;

/* One packet of a batch, for reading its values. */
typedef struct
{
  const QdLayout *layout;
  const guint8 *bytes;
  const guint64 *values;
  gsize stride; /* from one column to the next */
  gboolean follows_gap;
} QdPacket;

static inline QdPacket
qd_batch_get_packet (const QdBatch *batch, guint index)
{
  const QdPacketRecord *record = &batch->packets[index];
  const QdPacketBlock *block = &batch->blocks[record->block];

  return (QdPacket){ batch->layouts[record->block], batch->bytes + record->offset,
                     batch->values + block->first_value + record->row, block->n_packets,
                     record->follows_gap };
}

static inline double
qd_packet_get_number (const QdPacket *packet, guint column)
{
  return qd_value_to_double (packet->values[column * packet->stride],
                             qd_column_get_encoding (qd_layout_get_op (packet->layout, column)));
}

/* Spacecraft time in seconds; NaN if the packet has none. */
static inline double
qd_packet_get_time (const QdPacket *packet)
{
  const QdLayout *layout = packet->layout;
  double time = layout->n_time_parts > 0 ? 0 : NAN;

  for (guint i = 0; i < layout->n_time_parts; i++)
    time +=
        layout->time_scales[i] * (double) packet->values[layout->time_columns[i] * packet->stride];
  return time;
}

/* Appends a column's value with all its digits; nothing for an invalid one. */
void qd_packet_append_number (const QdPacket *packet, guint column, GString *text);

/* Appends a field's engineering value: a number, a label, text, or up to @max_bytes in hexadecimal.
 */
void qd_packet_append_value (const QdPacket *packet,
                             const QdField *field,
                             gsize max_bytes,
                             GString *text);

void qd_integer_append (QdInteger integer, GString *text);

/* The batch lasts only for the call. */
typedef void (*QdBatchFunc) (gpointer data, const QdBatch *batch);

typedef struct _QdDecoder QdDecoder;

/* Each step reads about @step_bytes; 0 asks for the fastest size. The capture and the job are
 * borrowed. */
QdDecoder *qd_decoder_new (const QdCapture *capture,
                           gsize step_bytes,
                           QdBatchFunc take_batch,
                           gpointer data,
                           QdJob *job,
                           GError **error);
void qd_decoder_free (QdDecoder *decoder);

/* Hands over every packet that one step completes, in any number of batches. */
gboolean qd_decoder_step (QdDecoder *decoder, GError **error);

/* Steps to the end, reporting progress to the job. */
gboolean qd_decoder_finish (QdDecoder *decoder, GError **error);

const QdDownlink *qd_decoder_get_downlink (const QdDecoder *decoder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdCapture, qd_capture_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDecoder, qd_decoder_free)
