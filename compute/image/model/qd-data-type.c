#include "qd-data-type.h"

const QdParamChoice qd_data_type_names[] = {
  [QD_DATA_U8] = { "u8", N_ ("8-bit") },
  [QD_DATA_U16] = { "u16", N_ ("16-bit") },
  [QD_DATA_F32] = { "f32", N_ ("32-bit float") },
  [QD_DATA_I8] = { "i8", N_ ("8-bit signed") },
  [QD_DATA_I16] = { "i16", N_ ("16-bit signed") },
  [QD_DATA_U32] = { "u32", N_ ("32-bit") },
  [QD_DATA_I32] = { "i32", N_ ("32-bit signed") },
  [QD_DATA_U64] = { "u64", N_ ("64-bit") },
  [QD_DATA_I64] = { "i64", N_ ("64-bit signed") },
  [QD_DATA_F64] = { "f64", N_ ("64-bit float") },
  { NULL },
};

const QdDataTypeInfo qd_data_types[QD_N_DATA_TYPES] = {
  [QD_DATA_U8] = { 1, FALSE, 0, G_MAXUINT8 },
  [QD_DATA_U16] = { 2, FALSE, 0, G_MAXUINT16 },
  [QD_DATA_F32] = { 4, TRUE, -G_MAXFLOAT, G_MAXFLOAT },
  [QD_DATA_I8] = { 1, FALSE, G_MININT8, G_MAXINT8 },
  [QD_DATA_I16] = { 2, FALSE, G_MININT16, G_MAXINT16 },
  [QD_DATA_U32] = { 4, FALSE, 0, G_MAXUINT32 },
  [QD_DATA_I32] = { 4, FALSE, G_MININT32, G_MAXINT32 },
  [QD_DATA_U64] = { 8, FALSE, 0, G_MAXUINT64 },
  [QD_DATA_I64] = { 8, FALSE, G_MININT64, G_MAXINT64 },
  [QD_DATA_F64] = { 8, TRUE, -G_MAXDOUBLE, G_MAXDOUBLE },
};

gboolean
qd_data_type_includes (QdDataType type, QdDataType other)
{
  const QdDataTypeInfo *outer = &qd_data_types[type], *inner = &qd_data_types[other];

  if (outer->is_float)
    return type == other || outer->size > inner->size;
  return outer->min <= inner->min && outer->max >= inner->max;
}

gboolean
qd_data_type_holds (QdDataType type, QdExact value)
{
  if (qd_data_types[type].is_float)
    return value == (type == QD_DATA_F32 ? (float) value : (double) value);
  return value >= qd_data_types[type].min && value <= qd_data_types[type].max
         && value == floorl (value);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

#define SET(type, T)                                                                               \
  case type:                                                                                       \
    ((T *) samples)[index] = (T) kept;                                                             \
    break;

/* With a step that is known to be 1, the compiler loads and stores whole vectors. */
#define FOR_EACH_SAMPLE(pragma, step, statement)                                                   \
  if ((step) == 1)                                                                                 \
    {                                                                                              \
      _Pragma (pragma) for (gsize i = 0; i < count; i++)                                           \
      {                                                                                            \
        const gsize at = i;                                                                        \
        statement                                                                                  \
      }                                                                                            \
    }                                                                                              \
  else                                                                                             \
    for (gsize i = 0, at = 0; i < count; i++, at += (step))                                        \
      {                                                                                            \
        statement                                                                                  \
      }

#define LOAD(type, T)                                                                              \
  case type:                                                                                       \
    FOR_EACH_SAMPLE ("omp simd", step, values[i] = ((const T *) samples)[at];)                     \
    break;

/* Counted from the least value, cutting off the fraction rounds down. */
#define STORE_INTEGERS(T, Wide)                                                                    \
  FOR_EACH_SAMPLE ("omp simd reduction(+ : clipped)", step, {                                      \
    const double raised = values[i] - min + 0.5;                                                   \
    const double kept = QD_MIN (QD_MAX (raised, 0), span + 0.5);                                   \
    clipped += ((raised < 0) | (raised >= span + 1)) ? 1.0 : 0.0;                                  \
    ((T *) samples)[at] = (T) ((Wide) kept + (Wide) min);                                          \
  })

#define COPY(T)                                                                                    \
  for (gsize i = 0; i < count; i++)                                                                \
    memcpy ((T *) to + i * to_step, (const T *) from + i * from_step, sizeof (T));

/* NOLINTEND(bugprone-macro-parentheses) */

gboolean
qd_sample_set (gpointer samples, QdDataType type, gsize index, QdExact value)
{
  const QdDataTypeInfo *info = &qd_data_types[type];
  const QdExact whole = info->is_float ? value : floorl (value);
  const QdExact rounded = whole + (value - whole >= 0.5L);
  const QdExact kept = info->is_float ? value : QD_CLAMP (rounded, info->min, info->max);

  switch (type)
    {
      QD_FOR_EACH_DATA_TYPE (SET)
    }
  return !info->is_float && kept != rounded;
}

void
qd_samples_load (gconstpointer samples, QdDataType type, gsize step, gsize count, double *values)
{
  switch (type)
    {
      QD_FOR_EACH_DATA_TYPE (LOAD)
    }
}

gsize
qd_samples_store (const double *values, gsize count, gpointer samples, QdDataType type, gsize step)
{
  const double min = qd_data_types[type].min, span = (double) qd_data_types[type].max - min;
  double clipped = 0;

  switch (type)
    {
    case QD_DATA_U8:
    case QD_DATA_I8:
      STORE_INTEGERS (guint8, gint32)
      break;
    case QD_DATA_U16:
    case QD_DATA_I16:
      STORE_INTEGERS (guint16, gint32)
      break;
    case QD_DATA_U32:
    case QD_DATA_I32:
      STORE_INTEGERS (guint32, gint64)
      break;
    case QD_DATA_F32:
      FOR_EACH_SAMPLE ("omp simd", step, ((float *) samples)[at] = qd_filter_tidy (values[i]);)
      break;
    case QD_DATA_F64:
      FOR_EACH_SAMPLE ("omp simd", step, ((double *) samples)[at] = values[i];)
      break;
    default:
      for (gsize i = 0; i < count; i++)
        clipped += qd_sample_set (samples, type, i * step, values[i]);
    }
  return clipped;
}

void
qd_samples_copy (gconstpointer from,
                 gsize from_step,
                 gpointer to,
                 gsize to_step,
                 QdDataType type,
                 gsize count)
{
  const gsize size = qd_data_types[type].size;

  if (from_step == 1 && to_step == 1)
    memcpy (to, from, count * size);
  else if (size == 1)
    COPY (guint8)
  else if (size == 2)
    COPY (guint16)
  else if (size == 4)
    COPY (guint32)
  else
    COPY (guint64)
}
