/* What a capture needs beyond plain decoding. Only the whole of it can tell, so a first pass takes
 * every frame and packet as it comes and gathers the evidence. Clean captures need no other. */

#pragma once

#include "qd-reassembler.h"

typedef enum
{
  QD_RULE_FIND_DUPLICATES = 1 << 0,
  QD_RULE_JOIN_SEGMENTS = 1 << 1,
  QD_RULE_SET_COMMANDS_APART = 1 << 2,
  QD_RULE_GIVE_NO_VALUES = 1 << 3, /* the dictionary's one definition is for another APID */
} QdApidRule;

#define QD_MAX_MARKED_PACKETS 1000

/* Packets of one APID may have a CRC or not by their kind, and their length stands for that. */
#define QD_N_LENGTH_CLASSES 64

typedef struct
{
  QdChannelSettings channels;
  guint64 sorted_channels; /* a bit for each that may have duplicate or late frames */
  guint64 held_channels;   /* those among them whose frames wait for a gap to be filled */

  gboolean needs_sequencer; /* packets are looked at one by one, in order, under the rules below */
  guint8 apids[QD_N_APIDS]; /* QdApidRule */
  guint64 crc_lengths[QD_N_APIDS]; /* a bit for each class whose packets end in a CRC */
  guint n_spliced;
  guint64 spliced[QD_MAX_MARKED_PACKETS]; /* hashes of packets that may be halves of two */

  guint n_strays;
  guint64 strays[QD_MAX_MARKED_PACKETS]; /* rising indices of packets whose time is wrong */
} QdDecodeRules;
