/* How to decode one capture: which channels have duplicates, which APIDs have CRCs, and so on. Only
 * the whole capture can tell, so a first pass takes every frame and packet as it comes, and the
 * rules are inferred from it. Decoding under the same rules always gives the same packets and
 * values. */

#pragma once

#include "qd-capture.h"
#include "qd-downlink.h"

typedef enum
{
  QD_RULE_FIND_DUPLICATES = 1 << 0,
  QD_RULE_JOIN_SEGMENTS = 1 << 1,
  QD_RULE_SET_COMMANDS_APART = 1 << 2,
  QD_RULE_GIVE_NO_VALUES = 1 << 3, /* the dictionary's one definition is for another APID */
} QdApidRule;

#define QD_MAX_MARKED_PACKETS 1000

/* Some kinds of packet of an APID may have a CRC and others not. Kinds are told apart by their
 * length modulo this. */
#define QD_N_LENGTH_CLASSES 64

typedef struct
{
  const QdCapture *capture; /* borrowed, like the next two */
  GPtrArray *notes;         /* the conventions that are followed, in whole sentences */
  QdParameterParts *parts;  /* sharing them makes every decoder give the same parameters */
  QdLinkRules link;

  gboolean needs_sequencer;        /* for the rules below, or for the dictionary's last values */
  guint8 apids[QD_N_APIDS];        /* QdApidRule */
  guint64 crc_lengths[QD_N_APIDS]; /* a bit for each class whose packets end in a CRC */
  guint segment_header;            /* bytes to leave out of each later segment */
  guint n_spliced;
  guint64 spliced[QD_MAX_MARKED_PACKETS]; /* hashes of packets that may be halves of two */

  guint n_strays;
  guint64 strays[QD_MAX_MARKED_PACKETS]; /* rising indices of packets whose time is wrong */
} QdDecodeRules;

static inline gboolean
qd_decode_rules_give_crc (const QdDecodeRules *rules, const guint8 *packet)
{
  return rules->crc_lengths[qd_packet_get_apid (packet)]
             >> qd_packet_get_length (packet) % QD_N_LENGTH_CLASSES
         & 1;
}
