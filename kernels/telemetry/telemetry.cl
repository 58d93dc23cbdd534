/* The device kernels of the telemetry workload. */

#include "qd-telemetry-rules.h"

/* Frames are aligned, so they are read by words; devices are little endian. */
QD_FN uint32_t
compute_crc (QD_GLOBAL const uint8_t *frame, uint32_t length)
{
  QD_GLOBAL const uint64_t *words = (QD_GLOBAL const uint64_t *) frame;
  uint32_t crc = QD_CRC_START;

  for (uint32_t i = 0; i < length / 8; i++)
    {
      const uint64_t word = words[i];

      QD_UNROLL
      for (uint32_t shift = 0; shift < 64; shift += 8)
        crc = qd_crc_step (crc, (uint32_t) (word >> shift));
    }
  for (uint32_t i = length / 8 * 8; i < length; i++)
    crc = qd_crc_step (crc, frame[i]);
  return crc;
}

/* A thread for each frame. */
QD_KERNEL void
qd_telemetry_check_frames (QD_GLOBAL const uint8_t *frames,
                           QD_GLOBAL QdFrameHeader *headers,
                           QdFrameFormat format,
                           uint32_t n_frames)
{
  const uint32_t i = qd_gid ();

  if (i < n_frames)
    {
      QD_GLOBAL const uint8_t *frame = frames + (uint64_t) i * format.stride;

      headers[i] =
          qd_frame_parse (frame, format, format.has_fecf ? compute_crc (frame, format.length) : 0);
    }
}

/* A group of QD_BLOCK_PACKETS threads for each block. They walk its values in storage order: in a
 * full block a thread keeps to one packet, and in a block of one packet the threads share out its
 * parameters. */
QD_KERNEL void
qd_telemetry_extract (QD_GLOBAL const uint8_t *bytes,
                      QD_GLOBAL const uint32_t *offsets,
                      QD_GLOBAL const QdPacketBlock *blocks,
                      QD_GLOBAL const QdColumnOp *ops,
                      QD_GLOBAL const double *numbers,
                      QD_GLOBAL uint64_t *values,
                      uint32_t first_block)
{
  const QdPacketBlock block = blocks[first_block + qd_group ()];

  for (uint32_t i = qd_lid (); i < block.n_ops * block.n_packets; i += QD_BLOCK_PACKETS)
    {
      const uint32_t column = i / block.n_packets, row = i - column * block.n_packets;

      values[block.first_value + i] = qd_field_extract (bytes + offsets[block.first_packet + row],
                                                        ops[block.first_op + column], numbers);
    }
}
