/* What the packets mean: parameters, their types, and the tree of containers that places them. */

#pragma once

#include "qd-job.h"
#include "qd-telemetry-rules.h"

/* Holds any 64-bit integer, signed or not, and sums of them. */
typedef __int128 QdInteger;

typedef struct _QdParameter QdParameter;
typedef struct _QdCondition QdCondition;
typedef struct _QdContainer QdContainer;

typedef enum
{
  QD_KIND_NUMBER,
  QD_KIND_STATE,
  QD_KIND_FLAG, /* two states, exported as 0 and 1 */
  QD_KIND_TEXT,
  QD_KIND_BINARY,
} QdParameterKind;

typedef enum
{
  QD_ALARM_NONE,
  QD_ALARM_WATCH,
  QD_ALARM_WARNING,
  QD_ALARM_DISTRESS,
  QD_ALARM_CRITICAL,
  QD_ALARM_SEVERE,
  QD_N_ALARM_LEVELS
} QdAlarmLevel;

/* Both ends are allowed values. An open end is infinite. */
typedef struct
{
  double low, high;
} QdLimits;

typedef struct
{
  QdInteger first, last;
  const char *label;
} QdState;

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
  QdParameterKind kind;
  const char *unit;
  const char *problem; /* why values of this type cannot be decoded, or NULL */

  guint8 encoding;
  gboolean is_little_endian;
  guint32 bits;
  const QdParameter *size_from; /* if set, bits = slope · its value + intercept */
  gboolean size_uses_raw;
  double size_slope, size_intercept;

  QdCurve curve;
  QdContextCurve *contexts;
  guint n_contexts;
  QdState *states;
  guint n_states;
  gboolean has_limits;
  QdLimits limits[QD_N_ALARM_LEVELS];
} QdParameterType;

struct _QdParameter
{
  const char *name;
  const char *description;
  const QdParameterType *type;
};

/* A parameter, an included container, or with neither only a move. */
typedef struct
{
  const QdParameter *parameter;
  const QdContainer *container;
  gboolean
      is_from_start; /* of the packet; otherwise the offset counts from the previous entry's end */
  gint32 bit_offset;
} QdEntry;

struct _QdContainer
{
  const char *name;
  const char *problem;
  gboolean is_abstract;
  QdEntry *entries;
  guint n_entries;
  QdCondition criteria; /* for coming here from the base container */
  QdContainer *first_child, *next_sibling;
};

/* An atomic reference-counted box. It owns everything that it points to. */
typedef struct
{
  const char *name; /* of its file; NULL for the built-in one */
  QdContainer *first_root;
  guint n_parameters;
  GArray *numbers; /* of the curves; never empty */
  guint64 stamp;
  GPtrArray *memory;
} QdDictionary;

/* Reads XTCE, or a ccsdspy CSV file that describes @apid. What it cannot use is reported to @job.
 */
QdDictionary *
qd_dictionary_read (const char *path, GBytes *bytes, int apid, QdJob *job, GError **error);
gboolean qd_dictionary_sniff (const guint8 *head, gsize size);

/* Knows only the primary header, and so fits every packet. */
QdDictionary *qd_dictionary_new_built_in (void);

void qd_dictionary_unref (QdDictionary *dictionary);

/* The label of a state or a flag; NULL if the dictionary lists none. */
const char *qd_parameter_type_get_label (const QdParameterType *type, QdInteger raw);

QdAlarmLevel qd_parameter_type_check_limits (const QdParameterType *type, double value);

static inline gboolean
qd_parameter_type_is_numeric (const QdParameterType *type)
{
  return type->kind != QD_KIND_TEXT && type->kind != QD_KIND_BINARY;
}

/* "watch", "warning" and so on. */
const char *qd_alarm_level_get_name (QdAlarmLevel level);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdDictionary, qd_dictionary_unref)
