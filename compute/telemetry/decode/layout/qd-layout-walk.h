/* What the parts of the walk through a dictionary share, with one another and with the cache of
 * its results. */

#pragma once

#include "qd-layout.h"
#include "qd-reassembler.h"

#define QD_HEADER_BITS (8 * QD_PACKET_HEADER_BYTES)

/* Containers that include one another without end are stopped by this. */
#define QD_MAX_NESTING 64
/* An amount that is not known, or makes no sense, counts as too long for any packet. */
#define QD_UNKNOWN_AMOUNT (1 << 30)

/* Something that a walk had to ask of a packet: whether a comparison holds, what an amount comes
 * to, or whether a CRC is right. With none of them, it is whether the recalled parameter has a
 * value, or else how many bits the text at the offset has before its terminator. */
typedef struct
{
  QdColumnOp op;
  const QdParameter *recalled; /* asked about in place of the packet's bits */
  gboolean uses_raw;
  const QdCondition *comparison;
  const QdAmount *amount;
  const QdCrc *crc;
  guint first_byte; /* that the CRC covers */
  guint8 terminator;
  int answer;
} QdQuestion;

int qd_question_answer (const QdQuestion *question,
                        const guint8 *packet,
                        const QdDictionary *dictionary,
                        QdLastValues *memory);

/* Appends to @questions those that the APID and the length of a packet do not settle. */
QdLayout *qd_layout_build (const QdDictionary *dictionary,
                           QdLastValues *memory,
                           const guint8 *packet,
                           GArray *questions);

void qd_layout_find_time (QdLayout *layout);

/* A numeric parameter that the walk has passed. */
typedef struct _QdPlaced QdPlaced;
struct _QdPlaced
{
  const QdParameter *parameter;
  QdColumnOp op; /* without bits if a condition left it out of this packet */
  gint32 raw_column, column;
  gboolean is_derived;
  gboolean is_settled; /* an answer has given away its value, and so all further answers */
  QdPlaced *hidden;    /* its place before this one, or NULL */
};

typedef struct
{
  const QdDictionary *dictionary;
  QdLastValues *memory;
  const guint8 *packet;
  gint64 n_bits, position, end;
  guint n_steps, depth, n_bases;
  guint repeats[QD_MAX_NESTING + 1],
      n_repeats; /* the turn of each repeated entry that the walk is in */
  QdLayout *layout;
  GArray *questions;
  GHashTable *placed;                /* the last QdPlaced of each parameter */
  GPtrArray *trail;                  /* owns them, in order */
  guint n_unknown, n_grouping_tests; /* of the questions so far */
} QdWalk;

/* Every way down or round passes here, so that no dictionary can make the walk endless. */
gboolean qd_walk_may_go_on (QdWalk *walk);

int qd_walk_ask (QdWalk *walk, QdQuestion question);
gboolean qd_walk_holds (QdWalk *walk, const QdCondition *condition);
int qd_walk_work_out (QdWalk *walk, const QdAmount *amount);

/* Whether this packet or an earlier one, or the dictionary, has given @parameter a value. */
gboolean qd_walk_knows (QdWalk *walk, const QdParameter *parameter);

/* @stated is where the packet holds the CRC of its bytes from @first_byte up to there. */
void qd_walk_check_crc (QdWalk *walk, const QdCrc *crc, guint first_byte, QdColumnOp stated);

QdPlaced *qd_walk_note_place (QdWalk *walk, const QdParameter *parameter, QdColumnOp op);

/* @parameter is what conditions call the field, whose own name may have an index. */
void qd_walk_add_columns (QdWalk *walk, const QdParameter *parameter, QdField *field);

/* Once all of the packet is placed: runs the algorithms and completes the alarms. */
void qd_walk_finish_values (QdWalk *walk);
