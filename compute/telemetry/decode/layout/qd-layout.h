/* A layout is the dictionary flattened for one kind of packet: its containers walked, its dynamic
 * sizes evaluated and its context calibrators chosen. What is left is a table of columns that needs
 * no decisions, and so suits a kernel. */

#pragma once

#include "qd-dictionary.h"

#define QD_MAX_TIME_PARTS 3

/* A parameter at its place in the packet. */
typedef struct
{
  const QdParameter *parameter;
  guint32 bit_offset, bits;
  guint32 raw_column, column; /* the same unless it is calibrated; neither for text or binary */
  gboolean is_time;
  gboolean is_derived;       /* by an algorithm: it has no bits */
  gboolean keeps_last_value; /* later packets may need its value */
  guint32 sample;            /* how many times the packet has had the parameter before */
  guint32 earlier;           /* how many fields back the packet has the parameter too, or 0 */

  const QdAlarm *alarm;   /* NULL if no value can be in alarm */
  QdAlarmLevel condition; /* the level that the alarm's conditions raise */
  guint32 change_column;  /* 0 unless the change from the last value is checked */
} QdPacketField;

/* A number that comes from earlier packets. The sequencer puts it after the packet's
 * bytes, as a big-endian double, where the kernels read it like any field. */
typedef struct
{
  const QdParameter *parameter;
  gboolean uses_raw;
  gboolean is_change; /* of a field of this packet */
} QdLayoutInput;

#define QD_INPUT_BYTES 8

/* A column that the host finishes after the kernels. */
typedef struct
{
  const QdFormula *formula;
  guint32 column;
  gint32 operands[QD_MAX_OPERANDS]; /* columns; negative for one that the packet lacks */
} QdColumnFormula;

/* Why a packet gives no values, whatever the dictionary says. The last two are logged as faults. */
typedef enum
{
  QD_WITHHELD_NOT,
  QD_WITHHELD_QUIETLY,
  QD_WITHHELD_FOR_CRC,
  QD_WITHHELD_AS_SPLICED,
  QD_N_WITHHOLDINGS
} QdWithholding;

/* An atomic reference-counted box. */
typedef struct
{
  guint64 id; /* unlike its address, never used again */
  guint apid;
  QdWithholding withheld;
  const QdDictionary *dictionary;      /* borrowed */
  const QdContainer *root, *container; /* the latter is NULL if none describes the packet */
  gboolean uses_earlier_packets, keeps_last_values;
  gboolean tests_grouping; /* the dictionary itself tells segments apart */

  /* What went wrong; mostly NULL. */
  const char *problem;         /* why the container cannot be used; then there are no fields */
  const char *partial_problem; /* why one of several containers that match cannot be used */
  const QdContainer *conflicting_root; /* in another file, and describes the packet too */
  const QdParameter *missing_input;    /* a condition needs it, but it has had no value yet */
  const QdParameter *unchecked;        /* one of its alarms cannot be evaluated */
  gboolean lacks_memory;               /* it was left unfinished, and decoding cannot go on */
  gint64 spare_bits; /* negative if the packet is too short for some fields, which are left out */

  GArray *fields;                  /* QdPacketField */
  GArray *ops;                     /* QdColumnOp, one for each column */
  GArray *formulas;                /* QdColumnFormula */
  GArray *inputs;                  /* QdLayoutInput */
  GHashTable *fields_by_parameter; /* the last field of each */

  /* Spacecraft time in seconds is the epoch plus these columns, each times its scale. */
  double epoch;
  guint n_time_parts;
  guint32 time_columns[QD_MAX_TIME_PARTS];
  double time_scales[QD_MAX_TIME_PARTS];
  gboolean has_calendar_time; /* counted from 1958 */
  gboolean assumes_epoch;     /* the dictionary does not say so, but CDS codes usually are */
  gboolean counts_ticks;      /* whose length the dictionary does not state */
  const char *time_scale;     /* or NULL */
} QdLayout;

/* An empty one. */
QdLayout *qd_layout_new (guint apid, QdWithholding withheld);
void qd_layout_unref (QdLayout *layout);

static inline QdPacketField *
qd_layout_get_field (const QdLayout *layout, guint index)
{
  return &g_array_index (layout->fields, QdPacketField, index);
}

static inline const QdPacketField *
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
  return qd_column_is_real (*op) ? QD_ENCODING_IEEE_754 : op->encoding;
}

static inline QdInteger
qd_value_to_integer (guint64 value, guint encoding)
{
  return encoding == QD_ENCODING_UNSIGNED ? (QdInteger) value : (QdInteger) (gint64) value;
}

/* A long double holds every 64-bit integer, which a double does not. */
static inline long double
qd_column_read_exactly (const QdColumnOp *op, guint64 value)
{
  const guint encoding = qd_column_get_encoding (op);

  return encoding == QD_ENCODING_IEEE_754   ? qd_bits_to_double (value)
         : encoding == QD_ENCODING_UNSIGNED ? (long double) value
                                            : (long double) (gint64) value;
}

static inline double
qd_layout_read_number (const QdLayout *layout, guint column, guint64 value)
{
  return qd_value_to_double (value, qd_column_get_encoding (qd_layout_get_op (layout, column)));
}

/* @values holds a column after another for @n_packets. */
void qd_layout_apply_formulas (const QdLayout *layout, guint64 *values, gsize n_packets);
