/* A layout is the dictionary flattened for one kind of packet: its containers walked, its dynamic
 * sizes worked out and its context calibrators chosen. What is left needs no decisions, and so
 * suits a kernel. */

#pragma once

#include "qd-dictionary.h"

#define QD_MAX_TIME_PARTS 3

typedef struct
{
  const QdParameter *parameter;
  guint32 bit_offset, bits;
  guint32 raw_column, column; /* the same unless it is calibrated; neither for text or binary */
  gboolean is_time;
  const QdAlarm *alarm; /* NULL without limits */
} QdField;

/* A column that the host finishes after the kernels. */
typedef struct
{
  const QdFormula *formula;
  guint32 column;
  gint32 operands[QD_MAX_OPERANDS]; /* columns; negative for one that the packet lacks */
} QdColumnFormula;

/* An atomic reference-counted box. */
typedef struct
{
  guint64 id; /* unlike its address, never used again */
  guint apid;
  const QdContainer *container; /* NULL if none describes the packet */
  const char *problem;          /* why the container cannot be used; then there are no fields */
  const QdParameter *absent;    /* a condition needs it, but it is not in this packet */
  gint64 spare_bits; /* negative if the packet is too short for some fields, which are left out */

  GArray *fields;   /* QdField */
  GArray *ops;      /* QdColumnOp, one for each column */
  GArray *formulas; /* QdColumnFormula */
  GHashTable *fields_by_parameter;

  /* Spacecraft time in seconds is the epoch plus these columns, each times its scale. */
  double epoch;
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

static inline double
qd_layout_read_number (const QdLayout *layout, guint column, guint64 value)
{
  return qd_value_to_double (value, qd_column_get_encoding (qd_layout_get_op (layout, column)));
}

/* @values holds a column after another for @n_packets. */
void qd_layout_apply_formulas (const QdLayout *layout, guint64 *values, gsize n_packets);

/* Finds the layouts of packets, and remembers which tests led to each. For one thread. */
typedef struct _QdResolver QdResolver;

/* @n_sharing resolvers together keep to one bound on memory. */
QdResolver *qd_resolver_new (const QdDictionary *dictionary, guint n_sharing);
void qd_resolver_free (QdResolver *resolver);

/* Forgets every layout if there are too many. */
void qd_resolver_trim (QdResolver *resolver);

/* The layout is the resolver's until it is trimmed. */
QdLayout *qd_resolver_find_layout (QdResolver *resolver, const guint8 *packet);
