/* A layout is the dictionary flattened for one kind of packet: its containers walked, its dynamic
 * sizes worked out and its context calibrators chosen. What is left needs no decisions, and so
 * suits a kernel. */

#pragma once

#include "qd-dictionary.h"

#define QD_SECONDS_PER_DAY 86400
#define QD_MAX_TIME_PARTS 3

typedef struct
{
  const QdParameter *parameter;
  guint32 bit_offset, bits;
  guint32 raw_column, column; /* the same unless it is calibrated; neither for text or binary */
  gboolean is_time;
} QdField;

/* An atomic reference-counted box. */
typedef struct
{
  guint apid;
  const QdContainer *container; /* NULL if none describes the packet */
  const char *problem;          /* why the container cannot be used; then there are no fields */
  const QdParameter *absent;    /* a condition needs it, but it is not in this packet */
  gint64 spare_bits; /* negative if the packet is too short for some fields, which are left out */

  GArray *fields; /* QdField */
  GArray *ops;    /* QdColumnOp, one for each column */
  GHashTable *fields_by_parameter;

  /* Spacecraft time in seconds is the sum of these columns, each times its scale. */
  guint n_time_parts;
  guint32 time_columns[QD_MAX_TIME_PARTS];
  double time_scales[QD_MAX_TIME_PARTS];
  gboolean has_calendar_time; /* counted from 1958 */
} QdLayout;

void qd_layout_unref (QdLayout *layout);

static inline const QdField *
qd_layout_find_field (const QdLayout *layout, const QdParameter *parameter)
{
  return g_hash_table_lookup (layout->fields_by_parameter, parameter);
}

static inline const QdColumnOp *
qd_layout_get_op (const QdLayout *layout, guint column)
{
  return &g_array_index (layout->ops, QdColumnOp, column);
}

/* The encoding that the values of a column are to be read in. */
static inline guint
qd_column_get_encoding (const QdColumnOp *op)
{
  return op->curve.kind != QD_CURVE_NONE || op->encoding >= QD_ENCODING_IEEE_754
             ? QD_ENCODING_IEEE_754
             : op->encoding;
}

static inline QdInteger
qd_value_to_integer (guint64 value, guint encoding)
{
  return encoding == QD_ENCODING_UNSIGNED ? (QdInteger) value : (QdInteger) (gint64) value;
}

/* Finds the layouts of packets, and remembers which tests led to each. For one thread. */
typedef struct _QdResolver QdResolver;

QdResolver *qd_resolver_new (const QdDictionary *dictionary);
void qd_resolver_free (QdResolver *resolver);

/* The layout is the resolver's until the next call. */
QdLayout *qd_resolver_find_layout (QdResolver *resolver, const guint8 *packet);
