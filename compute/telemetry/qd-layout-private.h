/* What the walk through a dictionary shares with the cache of its results. */

#pragma once

#include "qd-layout.h"
#include "qd-reassembler.h"

#define QD_HEADER_BITS (8 * QD_PACKET_HEADER_BYTES)

/* Something that a walk had to ask of a packet: whether a comparison holds, what an amount comes
 * to, or with neither how many bits the text at the offset has before its terminator. */
typedef struct
{
  QdColumnOp op;
  const QdCondition *comparison;
  const QdAmount *amount;
  guint8 terminator;
  int answer;
} QdQuestion;

int qd_question_answer (const QdQuestion *question,
                        const guint8 *packet,
                        const QdDictionary *dictionary);

/* Appends to @questions those that the APID and the length of a packet do not settle. */
QdLayout *qd_layout_build (const QdDictionary *dictionary, const guint8 *packet, GArray *questions);

void qd_layout_find_time (QdLayout *layout);
