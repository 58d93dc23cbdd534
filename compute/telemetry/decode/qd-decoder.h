/* The whole chain as a stream: a capture goes in, and batches of packets with their values come
 * out, in order and in bounded memory. */

#pragma once

#include "qd-extractor.h"

#define QD_USUAL_STEP_BYTES (4 << 20)

typedef struct
{
  guint64 packets, sequence_jumps;
  guint16 last_sequence;
} QdApidCounts;

typedef struct _QdDecoder QdDecoder;

/* All that a decoder needs to go on from the end of a step. */
typedef struct _QdDecoderState QdDecoderState;

/* Each step reads @step_bytes; 0 asks for the usual size. The capture, the rules and the job are
 * borrowed. */
QdDecoder *qd_decoder_new (const QdCapture *capture,
                           const QdDecodeRules *rules,
                           gsize step_bytes,
                           const QdBatchVisitor *visitor,
                           QdJob *job,
                           GError **error);
void qd_decoder_free (QdDecoder *decoder);

gboolean qd_decoder_is_finished (const QdDecoder *decoder);

/* Reads on, and reports the progress to the job. The counts are then those at the end of the step.
 */
const QdDownlinkStep *qd_decoder_step (QdDecoder *decoder, GError **error);

/* The step's batches, planned but still without values. */
QdPacketBatch *qd_decoder_peek_batches (QdDecoder *decoder, guint *n_batches);

/* The step's next batch that has packets, which lasts until the next call; NULL after the last, or
 * on failure. */
const QdPacketBatch *qd_decoder_next_batch (QdDecoder *decoder, GError **error);

typedef void (*QdPacketBatchFunc) (gpointer data, const QdPacketBatch *batch);

/* Hands over the rest of the step's batches. */
gboolean qd_decoder_take_batches (QdDecoder *decoder,
                                  QdPacketBatchFunc take_batch,
                                  gpointer data,
                                  GError **error);

/* Steps to the end. */
gboolean
qd_decoder_finish (QdDecoder *decoder, QdPacketBatchFunc take_batch, gpointer data, GError **error);

const QdDownlink *qd_decoder_get_downlink (const QdDecoder *decoder);
QdLinkCounts qd_decoder_get_counts (const QdDecoder *decoder);
const QdApidCounts *qd_decoder_get_apids (const QdDecoder *decoder);

QdDecoderState *qd_decoder_save (const QdDecoder *decoder);
/* NULL goes back to the start. */
void qd_decoder_restore (QdDecoder *decoder, const QdDecoderState *state);
gsize qd_decoder_state_get_size (const QdDecoderState *state);
/* The size that saving it now would give. */
gsize qd_decoder_measure_state (const QdDecoder *decoder);
void qd_decoder_state_free (QdDecoderState *state);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDecoder, qd_decoder_free)
