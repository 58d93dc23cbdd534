#include "qd-decoder.h"

#include "qd-telemetry-work.h"
#include "qd-text.h"

/* A step's frames, packets and values should stay in the processor's last cache. */
#define FASTEST_STEP_BYTES (2 << 20)
#define VALUES_PER_BYTE 1

#define MIN_PACKET_BYTES (QD_PACKET_HEADER_BYTES + 1)

/* A layout that the batch uses. */
typedef struct
{
  QdLayout *layout;
  guint first_op;
  guint block; /* the one being filled */
} Use;

struct _QdDecoder
{
  const QdDictionary *dictionary;
  QdJob *job;
  QdBatchFunc take_batch;
  gpointer data;
  QdDownlink *downlink;
  QdResolver *resolver;
  GError *error; /* of an extraction in the middle of a step */

  QdBatch batch;
  gsize max_bytes, max_values;
  guint32 *offsets;
  GArray *ops;
  GHashTable *uses; /* by layout */
  Use *last_use;
};

static void
use_free (gpointer data)
{
  qd_layout_unref (((Use *) data)->layout);
  g_free (data);
}

/* Now that the blocks are complete, gives each its place among the offsets and the values. */
static void
arrange_blocks (QdDecoder *decoder)
{
  QdBatch *batch = &decoder->batch;
  guint32 n_packets = 0, n_values = 0;

  for (QdPacketBlock *block = batch->blocks; block < batch->blocks + batch->n_blocks; block++)
    {
      block->first_packet = n_packets;
      block->first_value = n_values;
      n_packets += block->n_packets;
      n_values += block->n_packets * block->n_ops;
    }
  for (const QdPacketRecord *record = batch->packets; record < batch->packets + batch->n_packets;
       record++)
    decoder->offsets[batch->blocks[record->block].first_packet + record->row] = record->offset;
}

static gboolean
extract_values (QdDecoder *decoder, GError **error)
{
  const QdBatch *batch = &decoder->batch;
  const GArray *numbers = decoder->dictionary->numbers;
  QdExtractionWork work = {
    .arrays = { batch->bytes, decoder->offsets, (const QdColumnOp *) decoder->ops->data,
                (const double *) numbers->data, batch->values },
    .blocks = batch->blocks,
    .n_bytes = batch->n_bytes,
    .n_offsets = batch->n_packets,
    .n_ops = decoder->ops->len,
    .n_numbers = numbers->len,
    .n_values = batch->n_values,
    .n_blocks = batch->n_blocks,
    .stamp = qd_stamp_new (),
    .numbers_stamp = decoder->dictionary->stamp,
  };

  arrange_blocks (decoder);
  memset (batch->bytes + batch->n_bytes, 0, QD_PACKET_SLACK);
  return batch->n_values == 0 || qd_extraction_work_run (&work, decoder->job, error);
}

static void
flush (QdDecoder *decoder)
{
  QdBatch *batch = &decoder->batch;

  if (decoder->error == NULL && batch->n_packets > 0 && extract_values (decoder, &decoder->error))
    decoder->take_batch (decoder->data, batch);

  batch->first_index += batch->n_packets;
  batch->n_packets = batch->n_blocks = batch->n_bytes = batch->n_values = 0;
  decoder->last_use = NULL;
  g_array_set_size (decoder->ops, 0);
  g_hash_table_remove_all (decoder->uses);
}

static void
open_block (QdDecoder *decoder, Use *use)
{
  QdBatch *batch = &decoder->batch;

  use->block = batch->n_blocks++;
  batch->blocks[use->block] =
      (QdPacketBlock){ .first_op = use->first_op, .n_ops = use->layout->ops->len };
  batch->layouts[use->block] = use->layout;
}

static guint
find_block (QdDecoder *decoder, QdLayout *layout)
{
  Use *use = decoder->last_use;

  if (use == NULL || use->layout != layout)
    use = g_hash_table_lookup (decoder->uses, layout);

  if (use == NULL)
    {
      use = g_new (Use, 1);
      *use = (Use){ g_atomic_rc_box_acquire (layout), decoder->ops->len };
      g_hash_table_insert (decoder->uses, layout, use);
      g_array_append_vals (decoder->ops, layout->ops->data, layout->ops->len);
      open_block (decoder, use);
    }
  else if (decoder->batch.blocks[use->block].n_packets == QD_BLOCK_PACKETS)
    open_block (decoder, use);

  decoder->last_use = use;
  return use->block;
}

static gboolean
reserve_values (QdDecoder *decoder, gsize count, GError **error)
{
  qd_memory_free (decoder->batch.values);
  decoder->batch.values = qd_job_alloc (decoder->job, count, sizeof (guint64), error);
  decoder->max_values = count;
  return decoder->batch.values != NULL;
}

static void
add_packet (gpointer data, const guint8 *packet, gsize length, gboolean follows_gap)
{
  QdDecoder *decoder = data;
  QdBatch *batch = &decoder->batch;
  QdLayout *layout = qd_resolver_find_layout (decoder->resolver, packet);
  const guint n_values = layout->ops->len;
  guint block;

  if (batch->n_bytes + length > decoder->max_bytes
      || batch->n_values + n_values > decoder->max_values)
    flush (decoder);
  if (decoder->error != NULL
      || (n_values > decoder->max_values && !reserve_values (decoder, n_values, &decoder->error)))
    return;

  block = find_block (decoder, layout);
  batch->packets[batch->n_packets++] =
      (QdPacketRecord){ batch->n_bytes, block, batch->blocks[block].n_packets++, follows_gap };
  memcpy (batch->bytes + batch->n_bytes, packet, length);
  batch->n_bytes += length;
  batch->n_values += n_values;
}

QdDecoder *
qd_decoder_new (const QdCapture *capture,
                gsize step_bytes,
                QdBatchFunc take_batch,
                gpointer data,
                QdJob *job,
                GError **error)
{
  g_autoptr (QdDecoder) decoder = g_new0 (QdDecoder, 1);
  QdBatch *batch = &decoder->batch;
  gsize max_packets;

  step_bytes =
      MIN (step_bytes > 0 ? step_bytes : FASTEST_STEP_BYTES, g_bytes_get_size (capture->bytes));
  *decoder = (QdDecoder){
    capture->dictionary,
    job,
    take_batch,
    data,
    .resolver = qd_resolver_new (capture->dictionary),
    .max_bytes = step_bytes + QD_MAX_PACKET_BYTES,
    .ops = g_array_new (FALSE, FALSE, sizeof (QdColumnOp)),
    .uses = g_hash_table_new_full (NULL, NULL, NULL, use_free),
  };

  max_packets = decoder->max_bytes / MIN_PACKET_BYTES;
  batch->packets = g_new (QdPacketRecord, max_packets);
  batch->blocks = g_new (QdPacketBlock, max_packets);
  batch->layouts = g_new (QdLayout *, max_packets);
  if (!qd_job_set_up (job, &qd_telemetry_program, error)
      || (batch->bytes = qd_job_alloc (job, decoder->max_bytes + QD_PACKET_SLACK, 1, error)) == NULL
      || (decoder->offsets = qd_job_alloc (job, max_packets, sizeof (guint32), error)) == NULL
      || !reserve_values (decoder, decoder->max_bytes * VALUES_PER_BYTE, error)
      || (decoder->downlink = qd_downlink_new (capture->bytes, &capture->link, step_bytes,
                                               add_packet, decoder, job, error))
             == NULL)
    return NULL;
  return g_steal_pointer (&decoder);
}

void
qd_decoder_free (QdDecoder *decoder)
{
  g_clear_pointer (&decoder->downlink, qd_downlink_free);
  g_clear_error (&decoder->error);
  qd_resolver_free (decoder->resolver);
  g_hash_table_unref (decoder->uses);
  g_array_unref (decoder->ops);
  qd_memory_free (decoder->offsets);
  qd_memory_free (decoder->batch.bytes);
  qd_memory_free (decoder->batch.values);
  g_free (decoder->batch.packets);
  g_free (decoder->batch.blocks);
  g_free (decoder->batch.layouts);
  g_free (decoder);
}

gboolean
qd_decoder_step (QdDecoder *decoder, GError **error)
{
  if (!qd_downlink_step (decoder->downlink, error))
    return FALSE;

  flush (decoder);
  if (decoder->error == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&decoder->error));
  return FALSE;
}

gboolean
qd_decoder_finish (QdDecoder *decoder, GError **error)
{
  while (qd_downlink_get_progress (decoder->downlink) < 1)
    {
      if (!qd_decoder_step (decoder, error))
        return FALSE;
      qd_job_set_progress (decoder->job, qd_downlink_get_progress (decoder->downlink));
    }
  return TRUE;
}

const QdDownlink *
qd_decoder_get_downlink (const QdDecoder *decoder)
{
  return decoder->downlink;
}

void
qd_integer_append (QdInteger integer, GString *text)
{
  unsigned __int128 magnitude = integer < 0 ? -integer : integer;
  char digits[48], *first = digits + sizeof digits;

  do
    *--first = '0' + magnitude % 10;
  while ((magnitude /= 10) > 0);
  if (integer < 0)
    *--first = '-';
  g_string_append_len (text, first, digits + sizeof digits - first);
}

void
qd_packet_append_number (const QdPacket *packet, guint column, GString *text)
{
  const guint encoding = qd_column_get_encoding (qd_layout_get_op (packet->layout, column));
  const guint64 value = packet->values[column * packet->stride];

  if (encoding != QD_ENCODING_IEEE_754)
    qd_integer_append (qd_value_to_integer (value, encoding), text);
  else if (!isnan (qd_bits_to_double (value)))
    qd_text_append_double (text, qd_bits_to_double (value));
}

/* Bits that do not fill a byte are aligned to the end of the first. */
static void
append_bytes (const QdPacket *packet, const QdField *field, gsize max_bytes, GString *text)
{
  const gsize n_bytes = qd_div_up (field->bits, 8);
  g_autofree char *bytes = g_malloc0 (n_bytes + 1);
  g_autofree char *valid = NULL;

  for (gsize i = 0, start = 0; i < n_bytes; i++)
    {
      const guint bits = i == 0 ? field->bits - 8 * (n_bytes - 1) : 8;

      bytes[i] = qd_field_read_bits (packet->bytes, field->bit_offset + start, bits);
      start += bits;
    }

  if (field->parameter->type->kind == QD_KIND_TEXT)
    g_string_append (text, valid = g_utf8_make_valid (bytes, -1));
  else
    for (gsize i = 0; i < MIN (n_bytes, max_bytes); i++)
      g_string_append_printf (text, "%02x", (guint8) bytes[i]);
  if (valid == NULL && n_bytes > max_bytes)
    g_string_append (text, "…");
}

void
qd_packet_append_value (const QdPacket *packet,
                        const QdField *field,
                        gsize max_bytes,
                        GString *text)
{
  const QdParameterType *type = field->parameter->type;
  const char *label;

  if (!qd_parameter_type_is_numeric (type))
    append_bytes (packet, field, max_bytes, text);
  else if ((label = qd_parameter_type_get_label (
                type, qd_value_to_integer (packet->values[field->column * packet->stride],
                                           type->encoding)))
           != NULL)
    g_string_append (text, label);
  else
    qd_packet_append_number (packet, field->column, text);
}
