#include "qd-downlink.h"

#include "qd-telemetry-work.h"
#include "qd-text.h"

#define FRAMES_PER_TILE 16

struct _QdDownlink
{
  QdLink link;
  QdJob *job;
  QdPacketFunc take_packet;
  gpointer data;
  gsize step_bytes;

  QdSync sync; /* its position serves files of packets too */
  QdReassembler reassembler;
  QdLinkCounts counts;
  QdApidCounts apids[QD_N_APIDS];
  guint16 last_sequences[QD_N_APIDS];

  /* One batch of frames. */
  QdFrameFormat format;
  gsize max_frames;
  QdFrameSpot *spots;
  int *corrections;
  guint8 *frames;
  QdFrameHeader *headers;
};

static void
count_packet (gpointer data, const guint8 *packet, gsize length)
{
  QdDownlink *downlink = data;
  const guint apid = qd_packet_get_apid (packet), sequence = qd_packet_get_sequence (packet);
  QdApidCounts *counts = &downlink->apids[apid];
  const gboolean jumps =
      counts->packets > 0 && ((sequence - downlink->last_sequences[apid]) & QD_SEQUENCE_MASK) != 1;

  if (apid == QD_IDLE_APID)
    {
      downlink->counts.idle_packets++;
      return;
    }

  downlink->last_sequences[apid] = sequence;
  downlink->counts.packets++;
  downlink->counts.packet_bytes += length;
  downlink->counts.sequence_jumps += jumps;
  counts->packets++;
  counts->sequence_jumps += jumps;

  /* Some missions do not count in ones; where jumps are the rule they mean nothing. */
  downlink->take_packet (downlink->data, packet, length,
                         jumps && counts->sequence_jumps * 2 < counts->packets);
}

QdDownlink *
qd_downlink_new (GBytes *capture,
                 const QdLink *link,
                 gsize step_bytes,
                 QdPacketFunc take_packet,
                 gpointer data,
                 QdJob *job,
                 GError **error)
{
  g_autoptr (QdDownlink) downlink = g_new0 (QdDownlink, 1);

  downlink->link = *link;
  downlink->job = job;
  downlink->take_packet = take_packet;
  downlink->data = data;
  downlink->step_bytes = step_bytes;
  downlink->sync = (QdSync){ g_bytes_get_data (capture, NULL), g_bytes_get_size (capture) * 8 };
  downlink->reassembler = (QdReassembler){ link->frame_type, count_packet, downlink };
  if (link->input == QD_INPUT_PACKETS)
    return g_steal_pointer (&downlink);

  downlink->format = qd_link_get_format (link);
  downlink->max_frames = qd_div_up (step_bytes, qd_link_get_coded_length (link));
  downlink->spots = g_new (QdFrameSpot, downlink->max_frames);
  downlink->corrections = g_new (int, downlink->max_frames);
  if ((downlink->frames = qd_job_alloc (job, downlink->max_frames, downlink->format.stride, error))
          == NULL
      || (downlink->headers =
              qd_job_alloc (job, downlink->max_frames, sizeof (QdFrameHeader), error))
             == NULL)
    return NULL;
  return g_steal_pointer (&downlink);
}

void
qd_downlink_free (QdDownlink *downlink)
{
  qd_reassembler_clear (&downlink->reassembler);
  g_free (downlink->spots);
  g_free (downlink->corrections);
  qd_memory_free (downlink->frames);
  qd_memory_free (downlink->headers);
  g_free (downlink);
}

static gboolean
is_all_zero (const guint8 *bytes, gsize size)
{
  return bytes[0] == 0 && memcmp (bytes, bytes + 1, size - 1) == 0;
}

/* Nothing marks where a packet starts, so a file of packets ends at the first one that is wrong. */
static void
read_packets (QdDownlink *downlink, guint64 limit)
{
  QdSync *sync = &downlink->sync;
  const gsize size = sync->n_bits / 8;

  while (sync->position < MIN (limit, sync->n_bits))
    {
      const gsize offset = MIN (sync->position / 8 + downlink->link.packet_prefix, size),
                  left = size - offset;
      const guint8 *packet = sync->bytes + offset;

      if (left <= QD_PACKET_HEADER_BYTES || !qd_packet_has_version_one (packet)
          || qd_packet_get_length (packet) > left
          || is_all_zero (packet, MIN (left, QD_MAX_FRAME_BYTES)))
        {
          sync->position = sync->n_bits;
          return;
        }
      count_packet (downlink, packet, qd_packet_get_length (packet));
      sync->end_of_last = sync->position = (offset + qd_packet_get_length (packet)) * 8;
    }
}

static void
unpack_tile (gpointer data, QdCpuLevel level, QdRange tile, gpointer scratch)
{
  QdDownlink *downlink = data;

  for (gsize i = tile.first; i < tile.first + tile.count; i++)
    downlink->corrections[i] =
        qd_link_unpack_frame (&downlink->link, downlink->sync.bytes, downlink->spots[i],
                              downlink->frames + i * downlink->format.stride);
}

static gboolean
unpack_on_cpu (gpointer data, QdCpuLane *lane, QdRange range, GError **error)
{
  return qd_cpu_lane_loop (lane, &(QdLoop){ unpack_tile, FRAMES_PER_TILE, .weight = 1 }, data,
                           range, error);
}

static void
admit_frame (QdDownlink *downlink, gsize index)
{
  const QdFrameHeader *header = &downlink->headers[index];
  const int corrected = downlink->corrections[index];
  QdLinkCounts *counts = &downlink->counts;

  counts->frames_read++;
  counts->rs_corrected_symbols += MAX (corrected, 0);
  counts->rs_corrected_frames += corrected > 0;

  if (corrected == QD_FRAME_UNCORRECTABLE)
    counts->rs_failed_frames++;
  else if (corrected == QD_FRAME_HEADER_UNCORRECTABLE)
    counts->fhec_failed_frames++;
  else if (header->crc_remainder != 0)
    counts->crc_failed_frames++;
  else if (header->version != downlink->link.frame_type
           || header->spacecraft != downlink->link.spacecraft)
    counts->foreign_frames++;
  else
    qd_reassembler_add_frame (&downlink->reassembler,
                              downlink->frames + index * downlink->format.stride, header);
}

static gboolean
read_frames (QdDownlink *downlink, guint64 limit, GError **error)
{
  QdWork unpack = { "telemetry-unpack", .grain = FRAMES_PER_TILE, .run_cpu = unpack_on_cpu };
  gsize n = 0;

  while (n < downlink->max_frames
         && qd_sync_next (&downlink->sync, &downlink->link, limit, &downlink->spots[n]))
    n++;

  unpack.n_units = n;
  unpack.cpu_ns = n * downlink->format.stride * (downlink->link.rs_interleave > 0 ? 50 : 0.1);
  if (!qd_job_run (downlink->job, &unpack, downlink, error)
      || !qd_frame_work_run (
          &(QdFrameWork){ downlink->format, downlink->frames, n, downlink->headers }, downlink->job,
          error))
    return FALSE;

  for (gsize i = 0; i < n; i++)
    admit_frame (downlink, i);
  return TRUE;
}

gboolean
qd_downlink_step (QdDownlink *downlink, GError **error)
{
  const guint64 limit = downlink->sync.position + downlink->step_bytes * 8;

  if (qd_job_check_cancelled (downlink->job, error))
    return FALSE;
  if (downlink->link.input != QD_INPUT_PACKETS)
    return read_frames (downlink, limit, error);
  read_packets (downlink, limit);
  return TRUE;
}

double
qd_downlink_get_progress (const QdDownlink *downlink)
{
  return (double) downlink->sync.position / downlink->sync.n_bits;
}

QdLinkCounts
qd_downlink_get_counts (const QdDownlink *downlink)
{
  const QdSync *sync = &downlink->sync;
  QdLinkCounts counts = downlink->counts;

  counts.sync_losses = sync->n_losses;
  counts.discarded_packets = downlink->reassembler.discarded_packets;
  counts.trailing_bytes =
      sync->position == sync->n_bits ? (sync->n_bits - sync->end_of_last) / 8 : 0;
  for (guint i = 0; i < QD_N_CHANNELS; i++)
    {
      counts.gaps += downlink->reassembler.counts[i].gaps;
      counts.missing_frames += downlink->reassembler.counts[i].missing_frames;
    }
  return counts;
}

const QdChannelCounts *
qd_downlink_get_channels (const QdDownlink *downlink)
{
  return downlink->reassembler.counts;
}

const QdApidCounts *
qd_downlink_get_apids (const QdDownlink *downlink)
{
  return downlink->apids;
}

static const char *
find_suspect (const QdDownlink *downlink)
{
  const QdLinkCounts *counts = &downlink->counts;
  const guint64 half = counts->frames_read / 2;

  if (counts->rs_failed_frames > half)
    return _ (
        "Most frames cannot be corrected. Check the Reed-Solomon interleave and the randomizer.");
  if (counts->fhec_failed_frames > half)
    return _ ("Most frame headers cannot be corrected. The link may have no header error control.");
  if (counts->crc_failed_frames > half)
    return _ (
        "Most frames fail their CRC. Check the frame length and the randomizer, and whether the link has a CRC.");
  if (counts->foreign_frames > half)
    return _ (
        "Most frames have another version or spacecraft. Check the frame type, the spacecraft, the frame length and the randomizer.");
  if (downlink->reassembler.pointers_contradicted
      > MAX (downlink->reassembler.pointers_confirmed, half / 2))
    return _ (
        "Most packets do not end where the frames say. Check the randomizer, the insert zone, the OCF and the CRC.");
  return NULL;
}

void
qd_downlink_report (const QdDownlink *downlink)
{
  const guint64 trailing = qd_downlink_get_counts (downlink).trailing_bytes;
  const char *suspect = find_suspect (downlink);

  if (suspect != NULL)
    qd_job_warn (downlink->job, "%s", suspect);
  if (trailing > 0)
    qd_job_warn (
        downlink->job,
        downlink->link.input == QD_INPUT_PACKETS
            ? _ (
                "No whole packet starts at offset %s, so the rest of the file was left out (bytes: %s).")
            : _ (
                "No whole frame follows offset %s, so the rest of the file was left out (bytes: %s)."),
        qd_label_count (downlink->sync.end_of_last / 8).text, qd_label_count (trailing).text);
}
