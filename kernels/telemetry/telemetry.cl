/* The device kernels of the telemetry workload. */

#include "qd-telemetry-rules.h"

/* Whole words are read where they are aligned; devices are little endian. */
QD_FN uint32_t
compute_crc (QD_GLOBAL const uint8_t *bytes, uint64_t start, uint32_t length)
{
  const uint32_t n_odd = (8 - (uint32_t) start % 8) % 8, n_words = (length - n_odd) / 8;
  QD_GLOBAL const uint64_t *words = (QD_GLOBAL const uint64_t *) (bytes + start + n_odd);
  uint32_t crc = QD_CRC_START;

  for (uint32_t i = 0; i < n_odd; i++)
    crc = qd_crc_step (crc, bytes[start + i]);
  for (uint32_t i = 0; i < n_words; i++)
    {
      const uint64_t word = words[i];

      QD_UNROLL
      for (uint32_t shift = 0; shift < 64; shift += 8)
        crc = qd_crc_step (crc, (uint32_t) (word >> shift));
    }
  for (uint32_t i = n_odd + 8 * n_words; i < length; i++)
    crc = qd_crc_step (crc, bytes[start + i]);
  return crc;
}

/* A thread for each frame. */
QD_KERNEL void
qd_telemetry_check_frames (QD_GLOBAL const uint8_t *QD_RESTRICT frames,
                           QD_GLOBAL const QdParity *QD_RESTRICT parities,
                           QD_GLOBAL QdFrameHeader *headers,
                           QdFrameFormat format,
                           uint32_t first,
                           uint32_t end)
{
  const uint32_t i = first + qd_gid ();

  if (i < end)
    {
      const uint64_t start = (uint64_t) i * format.stride;
      QdFrameHeader header = qd_frame_parse (
          frames + start, format, format.has_fecf ? compute_crc (frames, start, format.length) : 0);

      header.dirty_codewords = qd_frame_find_dirty (frames + start, format, parities);
      headers[i] = header;
    }
}

#if QD_HAS_DOUBLE

/* A group for each block and in it a thread for each packet, which goes through the parameters. */
QD_KERNEL void
qd_telemetry_extract_packets (QD_GLOBAL const uint8_t *QD_RESTRICT bytes,
                              QD_GLOBAL const uint32_t *QD_RESTRICT offsets,
                              QD_GLOBAL const QdPacketBlock *QD_RESTRICT blocks,
                              QD_GLOBAL const QdColumnOp *QD_RESTRICT ops,
                              QD_GLOBAL const double *QD_RESTRICT numbers,
                              QD_GLOBAL uint64_t *QD_RESTRICT values,
                              uint32_t first_block,
                              uint32_t end_block)
{
  const QdPacketBlock block = blocks[first_block + qd_group ()];
  const uint32_t row = qd_lid ();

  if (row < block.n_packets)
    {
      QD_GLOBAL const uint8_t *packet = bytes + offsets[block.first_packet + row];

      for (uint32_t column = 0; column < block.n_ops; column++)
        values[block.first_value + column * block.n_packets + row] =
            qd_field_extract (packet, ops[block.first_op + column], numbers);
    }
}

/* A thread for each parameter of each packet. It has to search for its block, but even a few
 * packets fill the device. */
QD_KERNEL void
qd_telemetry_extract_parameters (QD_GLOBAL const uint8_t *QD_RESTRICT bytes,
                                 QD_GLOBAL const uint32_t *QD_RESTRICT offsets,
                                 QD_GLOBAL const QdPacketBlock *QD_RESTRICT blocks,
                                 QD_GLOBAL const QdColumnOp *QD_RESTRICT ops,
                                 QD_GLOBAL const double *QD_RESTRICT numbers,
                                 QD_GLOBAL uint64_t *QD_RESTRICT values,
                                 uint32_t first_block,
                                 uint32_t end_block)
{
  const uint32_t index = blocks[first_block].first_value + qd_gid ();

  while (end_block - first_block > 1)
    {
      const uint32_t middle = (first_block + end_block) / 2;

      if (blocks[middle].first_value <= index)
        first_block = middle;
      else
        end_block = middle;
    }

  const QdPacketBlock block = blocks[first_block];
  const uint32_t column = (index - block.first_value) / block.n_packets;
  const uint32_t row = index - block.first_value - column * block.n_packets;

  if (column < block.n_ops)
    values[index] = qd_field_extract (bytes + offsets[block.first_packet + row],
                                      ops[block.first_op + column], numbers);
}

#endif
