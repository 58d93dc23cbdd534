/* A dictionary says what packets mean: it has the parameters, their types, and the tree of
 * containers that places them. The model is that of XTCE, whichever format it was read from. */

#pragma once

#include "qd-ccsds.h"
#include "qd-crc.h"
#include "qd-formula.h"
#include "qd-telemetry-summary.h"
#include "qd-text.h"

/* Of a name with its path, its indices and its members. */
#define QD_MAX_NAME_BYTES 512

/* Holds any 64-bit integer, signed or not, and sums of them. */
typedef __int128 QdInteger;

typedef struct _QdParameterType QdParameterType;
typedef struct _QdCondition QdCondition;
typedef struct _QdContainer QdContainer;
typedef struct _QdAlarm QdAlarm;
typedef struct _QdPartKey QdPartKey;

typedef enum
{
  QD_KIND_NUMBER,
  QD_KIND_STATE,
  QD_KIND_FLAG, /* two states, exported as 0 and 1 */
  QD_KIND_TEXT,
  QD_KIND_BINARY,
  QD_KIND_ARRAY, /* these two have no values of their own: their parts are parameters */
  QD_KIND_AGGREGATE,
} QdParameterKind;

typedef enum
{
  QD_RADIX_DECIMAL,
  QD_RADIX_HEX,
  QD_RADIX_BINARY
} QdRadix;

struct _QdAlarm
{
  QdLimits *limits;
  guint n_limits;
  guint min_violations; /* so many values in a row must be out of limits before any counts */

  QdAlarm *of_raw;                       /* limits on the value before calibration, or NULL */
  QdAlarm *of_change;                    /* limits on the difference from the last value, or NULL */
  gboolean is_per_second, is_percentage; /* of such a difference */
  QdCondition **conditions; /* NULL, or for each level what raises it, if anything does */
};

typedef struct
{
  QdInteger first, last;
  const char *label;
} QdState;

/* The outcomes of a comparison. An operator is the set of those that it accepts. */
typedef enum
{
  QD_ORDER_LESS = 1 << 0,
  QD_ORDER_EQUAL = 1 << 1,
  QD_ORDER_GREATER = 1 << 2
} QdOrder;

/* A comparison if it has a parameter, otherwise a group of conditions. */
struct _QdCondition
{
  const QdParameter *parameter;
  gboolean uses_raw;
  QdOrder accepted;
  long double value;

  gboolean any_suffices;
  QdCondition *members;
  guint n_members;
};

typedef struct
{
  QdCondition match;
  QdCurve curve;
} QdContextCurve;

typedef struct
{
  QdCondition match;
  QdAlarm alarm;
} QdContextAlarm;

/* A size, a count or an offset: intercept + slope · the value of an earlier parameter, if any. */
typedef struct
{
  double intercept;
  const QdParameter *from;
  gboolean uses_raw;
  double slope;
} QdDynamicValue;

struct _QdParameterType
{
  QdParameterKind kind;
  const char *unit;
  QdRadix radix;       /* for showing the raw value */
  const char *problem; /* why values of this type cannot be decoded, or NULL */

  guint8 encoding;
  gboolean is_little_endian;
  guint32 bits; /* of a number or a state; what an array with no size leaves of the packet */

  /* Bits of a text or a binary; elements of an array. A text without it has a terminator or a
   * length. */
  QdDynamicValue size;
  gboolean has_size;
  gboolean has_terminator;
  guint8 terminator;
  guint length_bits; /* if not 0, a text starts with its length in bytes */

  const QdParameterType *element; /* of an array, which without a size fills the packet */
  QdParameter *members;
  guint n_members;

  QdCurve curve;
  QdContextCurve *contexts;
  guint n_contexts;
  QdState *states;
  guint n_states;
  QdState *codes; /* raw values of a measurement that stand for there being none */
  guint n_codes;
  const char *initial;     /* as the dictionary writes it, or NULL */
  const QdCrc *crc;        /* if the value is a CRC of the bytes before it */
  gboolean lacks_encoding; /* its only problem, which does not matter to an algorithm's output */

  QdAlarm alarm;
  QdContextAlarm *context_alarms;
  guint n_context_alarms;

  gboolean is_time;       /* the value is seconds from the epoch, or from another parameter */
  double epoch;           /* in seconds from 1958; NaN if it is not known */
  const char *time_scale; /* such as "GPS"; NULL if the epoch names none */
  const QdParameter *time_from;
};

typedef struct
{
  long double raw, calibrated; /* a double cannot hold every 64-bit integer */
} QdValue;

struct _QdParameter
{
  const char *name;
  const char *description;
  const QdParameterType *type;
  const QdValue *initial; /* its value before any packet gives one, or NULL */
  gboolean is_sent;       /* some container or algorithm gives it values */
  gboolean is_referenced; /* by a condition, a size or a formula */
  const QdPartKey *part;  /* NULL unless it is a member or an element of another */
};

/* Works out a parameter from others, whenever one of its triggers comes. */
typedef struct
{
  const QdParameter *output;
  QdCurve formula;
  const QdParameter **triggers;
  guint n_triggers;
} QdAlgorithm;

/* What an entry's offset counts from. From the end it counts backwards. */
typedef enum
{
  QD_ANCHOR_PREVIOUS,
  QD_ANCHOR_START,
  QD_ANCHOR_END
} QdAnchor;

/* A parameter or an included container. */
typedef struct
{
  const QdParameter *parameter;
  const QdContainer *container;
  QdAnchor anchor;
  QdDynamicValue bit_offset;
  QdCondition *condition;  /* NULL if it is always there */
  QdDynamicValue *repeats; /* NULL for once */
  QdDynamicValue bits_between;
  QdDynamicValue *size; /* of an included container, if it is stated */
} QdEntry;

struct _QdContainer
{
  const char *name;
  const char *problem;
  const char *file_name;
  const QdCrc *crc; /* if it ends in a CRC of itself */
  gboolean is_abstract;
  QdEntry *entries;
  guint n_entries;
  QdCondition criteria; /* XTCE's restriction criteria, for extending the base container */
  QdContainer *first_child, *next_sibling;
};

/* The members of aggregates and the elements of arrays, which are parameters too. Only the packets
 * tell how many there are, so each is made when it is first needed. */
typedef GHashTable QdParameterParts;

/* An atomic reference-counted box, which does not change once it has been read. */
typedef struct
{
  const char *name; /* of its files; NULL for the built-in one */
  QdContainer *first_root;
  GPtrArray *parameters;   /* all that it defines */
  QdParameterParts *parts; /* those that it refers to itself */
  GArray *algorithms;      /* QdAlgorithm */
  GArray *numbers;         /* of the curves; never empty */
  GPtrArray *formulas;     /* QdFormula, by the first_number of a curve */
  guint64 stamp;           /* for keeping the numbers on a device */

  gboolean names_no_apid;   /* it has one definition, and nothing says which packets that is for */
  int given_apid;           /* the user's answer to that, or QD_PARAM_UNSET */
  gboolean fits_every_apid; /* the user's other possible answer */

  GPtrArray *memory;         /* owns all that the members above point to */
  GHashTable *shared_curves; /* while it is read: by formula and encoding */
} QdDictionary;

/* An empty one, for a reader to fill. */
QdDictionary *qd_dictionary_new (void);
void qd_dictionary_unref (QdDictionary *dictionary);

/* The label of a state, a flag or a code; NULL if the dictionary lists none. */
const char *qd_parameter_type_get_label (const QdParameterType *type, QdInteger raw);

/* An engineering value for people: a label, a date, or a number with its unit. */
char *qd_parameter_type_describe (const QdParameterType *type, double value);

QdParameterParts *qd_parameter_parts_new (void);

/* Which part of a parameter is meant: NAME.member, or without a member NAME[index]. */
struct _QdPartKey
{
  const QdParameter *whole;
  const QdParameterType *type;
  const char *member;
  guint index;
};

/* Finds the part in the dictionary or in @parts, or else adds it to @parts. Safe on any thread. */
const QdParameter *
qd_dictionary_get_part (const QdDictionary *dictionary, QdParameterParts *parts, QdPartKey key);

static inline QdAlarmLevel
qd_alarm_check (const QdAlarm *alarm, double value)
{
  return qd_limits_check (alarm->limits, alarm->n_limits, value, value);
}

/* How many values at the start of a streak in alarm do not count. */
static inline guint
qd_alarm_count_excused (const QdAlarm *alarm)
{
  return MAX (alarm->min_violations, 1) - 1;
}

/* "2021-04-09" for seconds from 1958. */
QdLabel qd_label_date (double time);

static inline gboolean
qd_parameter_type_is_numeric (const QdParameterType *type)
{
  return type->kind <= QD_KIND_FLAG;
}

/* "watch", "warning" and so on. */
const char *qd_alarm_level_get_name (QdAlarmLevel level);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDictionary, qd_dictionary_unref)
