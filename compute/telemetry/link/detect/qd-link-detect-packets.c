/* Finds out whether a capture is a file of packets, and what comes before them. */

#include "qd-link-detect-private.h"

#define MAX_FILE_HEADER_BYTES 4096
#define MAX_PREFIX_BYTES 64
/* The packets inside one frame follow one another too, so a chain must be far longer than that. */
#define LONG_CHAIN_BYTES (8 * QD_MAX_FRAME_BYTES)

typedef struct
{
  gsize start, prefix;
  guint version;
} Wrapping;

typedef struct
{
  QdPacketTally tally;
  gsize end; /* where the packets stop following one another, which may be beyond the capture */
  gsize likely_end; /* where the last one starts that looks real */
  gboolean is_broken;
} Chain;

static void
follow_packets (Sample sample, Wrapping wrapping, Chain *chain)
{
  chain->end = chain->likely_end = wrapping.start;
  while (chain->end < SAMPLE_BYTES
         && chain->end + wrapping.prefix + QD_PACKET_HEADER_BYTES < sample.size)
    {
      const guint8 *packet = sample.bytes + chain->end + wrapping.prefix;
      const guint n_likely = chain->tally.n_likely;

      chain->is_broken =
          packet[0] >> 5 != wrapping.version || !qd_packet_tally_add (&chain->tally, packet);
      if (chain->is_broken)
        return;
      if (chain->tally.n_likely > n_likely)
        chain->likely_end = chain->end;
      chain->end += wrapping.prefix + qd_packet_get_length (packet);
    }
}

static gboolean
is_in_sequence (const QdPacketTally *tally)
{
  return tally->n_in_sequence >= 3 && tally->n_in_sequence * 4 >= tally->count;
}

Confidence
qd_detect_packets (Sample sample)
{
  Chain chain = { 0 };
  const QdPacketTally *tally = &chain.tally;

  follow_packets (sample, (Wrapping){ 0 }, &chain);
  if (chain.is_broken)
    return tally->n_in_sequence >= 3 ? CONFIDENCE_WEAK : CONFIDENCE_NONE;
  if (chain.end == sample.size || is_in_sequence (tally))
    return CONFIDENCE_STRONG;
  return tally->n_in_sequence > 0 || tally->n_repeated >= 3 ? CONFIDENCE_WEAK : CONFIDENCE_NONE;
}

static gboolean
has_packets (Sample sample, Wrapping wrapping)
{
  const guint8 *first = sample.bytes + wrapping.start + wrapping.prefix;
  Chain chain = { 0 };
  const QdPacketTally *tally = &chain.tally;

  follow_packets (sample, wrapping, &chain);
  if (tally->count < 4
      || chain.likely_end - wrapping.start
             < MIN (LONG_CHAIN_BYTES, (sample.size - wrapping.start) / 3 * 2))
    return FALSE;
  /* A prefix can swallow other packets, so with one the counts must follow on. */
  if (!is_in_sequence (tally)
      && (wrapping.prefix > 0 || chain.end != sample.size || tally->n_likely * 2 <= tally->count))
    return FALSE;
  /* Stray bytes can read as a packet that ends where the real ones start. */
  return qd_packet_get_grouping (first) == QD_GROUPING_WHOLE
         || tally->next_sequence[qd_packet_get_apid (first)] != qd_packet_get_sequence (first) + 2;
}

gboolean
qd_detect_wrapped_packets (Sample sample, QdLink *link)
{
  for (gsize size = 1; size <= MIN (MAX_FILE_HEADER_BYTES, sample.size / 2); size++)
    {
      if (!qd_packet_has_version_one (sample.bytes + size))
        continue;
      if (has_packets (sample, (Wrapping){ .start = size }))
        *link = (QdLink){ QD_INPUT_PACKETS, .file_header = size };
      else if (size <= MAX_PREFIX_BYTES && has_packets (sample, (Wrapping){ .prefix = size }))
        *link = (QdLink){ QD_INPUT_PACKETS, .packet_prefix = size };
      else
        continue;
      return TRUE;
    }
  return FALSE;
}

guint
qd_detect_packet_version (Sample sample)
{
  const guint version = sample.size > 0 ? sample.bytes[0] >> 5 : 0;

  return version != 0 && has_packets (sample, (Wrapping){ .version = version }) ? version : 0;
}
