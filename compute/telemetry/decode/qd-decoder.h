/* The whole chain as a stream: a capture goes in, and batches of packets with their values come
 * out, in order and in bounded memory.
 *
 *   while (qd_decoder_step (decoder) != NULL)
 *     while ((batch = qd_decoder_next_batch (decoder)) != NULL)
 *       use (batch);
 *   return qd_decoder_check (decoder, error); */

#pragma once

#include "qd-decode-counts.h"
#include "qd-extractor.h"

typedef struct _QdDecoder QdDecoder;

/* All that a decoder needs to go on from the end of a step. */
typedef struct _QdDecoderState QdDecoderState;

/* Each step reads @step_bytes; 0 asks for the usual size. The rules and the job are borrowed. */
QdDecoder *
qd_decoder_new (const QdDecodeRules *rules, gsize step_bytes, QdBatchVisitor visitor, QdJob *job);
void qd_decoder_free (QdDecoder *decoder);

/* For a caller that makes no values: after the start of a capture, steps and batches get longer,
 * which leaves less serial work. Where batches are cut depends on the capture alone. */
void qd_decoder_allow_long_steps (QdDecoder *decoder);

/* Reads the bytes of the next step now, and leaves the batches of this one as they are. */
void qd_decoder_read_ahead (QdDecoder *decoder);

/* Reads on, and reports the progress to the job. NULL at the end, or after a failure. */
const QdDownlinkStep *qd_decoder_step (QdDecoder *decoder);

/* The step's next batch that has packets, which lasts until the next call. NULL after the last, or
 * after a failure. */
const QdPacketBatch *qd_decoder_next_batch (QdDecoder *decoder);

/* Reports the first failure of those two, or of setting up the job. */
gboolean qd_decoder_check (const QdDecoder *decoder, GError **error);

/* All the step's batches, planned but still without values. */
QdPacketBatch *qd_decoder_peek_batches (QdDecoder *decoder, guint *n_batches);

/* These are as at the end of the last step. The progress is exactly 1 after the whole capture. */
double qd_decoder_get_progress (const QdDecoder *decoder);
const QdDownlinkState *qd_decoder_get_link_state (const QdDecoder *decoder);
QdDecodeCounts qd_decoder_get_counts (const QdDecoder *decoder);
const QdApidCounts *qd_decoder_get_apids (const QdDecoder *decoder);

/* The memory that saving would take. Restoring NULL goes back to the start. */
gsize qd_decoder_measure_state (const QdDecoder *decoder);
QdDecoderState *qd_decoder_save (const QdDecoder *decoder);
void qd_decoder_restore (QdDecoder *decoder, const QdDecoderState *state);
void qd_decoder_state_free (QdDecoderState *state);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDecoder, qd_decoder_free)
