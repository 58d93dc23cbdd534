/* A layout is built by a walk through the dictionary's containers for one packet. This is the state
 * of that walk, which the files of this folder share. */

#pragma once

#include "qd-last-values.h"

#define QD_HEADER_BITS (8 * QD_PACKET_HEADER_BYTES)

/* Containers that include one another without end are stopped by this. */
#define QD_MAX_NESTING 64
/* A dynamic value that is not known, or makes no sense, counts as too long for any packet. */
#define QD_UNKNOWN_SIZE (1 << 30)

/* All that a layout depends on besides its packet. The members are borrowed. */
typedef struct
{
  const QdDictionary *dictionary;
  QdParameterParts *parts;
  QdLastValues *last_values; /* if NULL, a layout that needs them only says so */
} QdLayoutContext;

/* A test whose result a layout depends on: whether a comparison holds, what a dynamic value comes
 * to, or whether a CRC is right. With none of those, it is whether the earlier parameter has a
 * value, or else how many bits the text at the offset has before its terminator. */
typedef struct
{
  QdColumnOp op;
  const QdParameter *earlier_parameter; /* its last value is tested, and not the packet's bits */
  gboolean uses_raw;
  const QdCondition *comparison;
  const QdDynamicValue *dynamic;
  const QdCrc *crc;
  guint first_byte; /* that the CRC covers */
  guint8 terminator;
  int result;
} QdPacketTest;

int qd_packet_test_evaluate (const QdPacketTest *test,
                             const guint8 *packet,
                             const QdLayoutContext *context);

/* Appends to @tests those that it made, unless the APID and the length decide them. */
QdLayout *qd_layout_build (const QdLayoutContext *context, const guint8 *packet, GArray *tests);

/* Sets the layout's time parts. */
void qd_layout_find_time (QdLayout *layout);

/* A numeric parameter that the walk has passed. */
typedef struct _QdPlacement QdPlacement;
struct _QdPlacement
{
  const QdParameter *parameter;
  QdColumnOp op; /* without bits if a condition left it out of this packet */
  gint32 raw_column, column;
  gboolean is_derived;
  gboolean is_known;   /* a test found it equal to a value, which decides all further tests */
  QdPlacement *hidden; /* its place before this one, or NULL */
};

typedef struct
{
  const QdLayoutContext *context;
  const guint8 *packet;
  gint64 n_bits, position, end;
  guint n_steps, depth, n_bases;
  guint repeats[QD_MAX_NESTING + 1], n_repeats; /* the index in each enclosing repeated entry */
  QdLayout *layout;
  GArray *tests;
  GHashTable *placed;                /* the last QdPlacement of each parameter */
  GPtrArray *placements;             /* owns them, in order */
  guint n_unknown, n_grouping_tests; /* of the tests so far */
} QdLayoutWalk;

/* Counts a step, and returns whether to go on. Every loop and recursion calls it, so that no
 * dictionary can make the walk endless. */
gboolean qd_layout_walk_step (QdLayoutWalk *walk);

/* These record the tests that they make. */
int qd_layout_walk_test (QdLayoutWalk *walk, QdPacketTest test);
gboolean qd_layout_walk_holds (QdLayoutWalk *walk, const QdCondition *condition);
int qd_layout_walk_evaluate (QdLayoutWalk *walk, const QdDynamicValue *dynamic);

/* Whether this packet or an earlier one, or the dictionary, has given @parameter a value. */
gboolean qd_layout_walk_has_value (QdLayoutWalk *walk, const QdParameter *parameter);

/* @stated is where the packet holds the CRC of its bytes from @first_byte up to there. */
void qd_layout_walk_check_crc (QdLayoutWalk *walk,
                               const QdCrc *crc,
                               guint first_byte,
                               QdColumnOp stated);

/* Records where @parameter is, for the conditions that follow. */
QdPlacement *qd_layout_walk_place (QdLayoutWalk *walk, const QdParameter *parameter, QdColumnOp op);

/* @parameter is what conditions call the field, whose own name may have an index. */
void
qd_layout_walk_add_columns (QdLayoutWalk *walk, const QdParameter *parameter, QdPacketField *field);

/* Once all of the packet is placed: runs the algorithms and completes the alarms. */
void qd_layout_walk_finish_values (QdLayoutWalk *walk);
