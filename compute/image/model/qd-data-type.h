/* The types that a sample can have, and loading and storing samples of any of them. The kernels
 * take the first three. */

#pragma once

#include "qd-image-dsp.h"
#include "qd-params.h"

typedef enum
{
  QD_DATA_U8 = QD_SAMPLE_U8,
  QD_DATA_U16 = QD_SAMPLE_U16,
  QD_DATA_F32 = QD_SAMPLE_F32,
  QD_DATA_I8,
  QD_DATA_I16,
  QD_DATA_U32,
  QD_DATA_I32,
  QD_DATA_U64,
  QD_DATA_I64,
  QD_DATA_F64,
} QdDataType;

#define QD_N_DATA_TYPES (QD_DATA_F64 + 1)

/* clang-format off */
#define QD_FOR_EACH_DATA_TYPE(X)                                                                   \
  X (QD_DATA_U8, guint8) X (QD_DATA_U16, guint16) X (QD_DATA_F32, float) X (QD_DATA_I8, gint8)     \
  X (QD_DATA_I16, gint16) X (QD_DATA_U32, guint32) X (QD_DATA_I32, gint32)                         \
  X (QD_DATA_U64, guint64) X (QD_DATA_I64, gint64) X (QD_DATA_F64, double)
/* clang-format on */

/* Holds a sample of any type without rounding. */
typedef long double QdExact;

G_STATIC_ASSERT (LDBL_MANT_DIG >= 64);

typedef struct
{
  gsize size;
  gboolean is_float;
  QdExact min, max;
} QdDataTypeInfo;

extern const QdDataTypeInfo qd_data_types[QD_N_DATA_TYPES];
extern const QdParamChoice qd_data_type_names[];

static inline gboolean
qd_data_type_has_kernels (QdDataType type)
{
  return type <= QD_DATA_F32;
}

/* Whether a double would round some of its values. */
static inline gboolean
qd_data_type_exceeds_double (QdDataType type)
{
  return type == QD_DATA_U64 || type == QD_DATA_I64;
}

/* The value of white, and of opaque. */
static inline double
qd_data_type_get_full (QdDataType type)
{
  return qd_data_types[type].is_float ? 1 : (double) qd_data_types[type].max;
}

/* Whether every value of @other is one of @type. */
gboolean qd_data_type_includes (QdDataType type, QdDataType other);

/* Whether a sample can equal @value. */
gboolean qd_data_type_holds (QdDataType type, QdExact value);

/* NOLINTBEGIN(bugprone-macro-parentheses): T is a type. */
#define QD_RETURN_SAMPLE(type, T)                                                                  \
  case type:                                                                                       \
    return ((const T *) samples)[index];
/* NOLINTEND(bugprone-macro-parentheses) */

static inline double
qd_sample_get (gconstpointer samples, QdDataType type, gsize index)
{
  switch (type)
    {
      QD_FOR_EACH_DATA_TYPE (QD_RETURN_SAMPLE)
    }
  return NAN;
}

static inline QdExact
qd_sample_get_exact (gconstpointer samples, QdDataType type, gsize index)
{
  return type == QD_DATA_U64   ? (QdExact) ((const guint64 *) samples)[index]
         : type == QD_DATA_I64 ? (QdExact) ((const gint64 *) samples)[index]
                               : qd_sample_get (samples, type, index);
}

/* Integers round half up and saturate. Returns whether it saturated. */
gboolean qd_sample_set (gpointer samples, QdDataType type, gsize index, QdExact value);

/* The same for @count samples that lie @step apart. Storing returns how many saturated. */
void
qd_samples_load (gconstpointer samples, QdDataType type, gsize step, gsize count, double *values);
gsize
qd_samples_store (const double *values, gsize count, gpointer samples, QdDataType type, gsize step);

void qd_samples_copy (gconstpointer from,
                      gsize from_step,
                      gpointer to,
                      gsize to_step,
                      QdDataType type,
                      gsize count);
