#include "qd-dictionary-builder.h"

/* A formula on a field this narrow is worked out once for every raw value, while there is room. */
#define MAX_TABLE_BITS 16
#define MAX_TABLE_NUMBERS (1 << 21)

gpointer
qd_dictionary_keep (QdDictionary *dictionary, gpointer memory)
{
  g_ptr_array_add (dictionary->memory, memory);
  return memory;
}

static QdCurve
tabulate (QdDictionary *dictionary, const QdFormula *formula, const QdParameterType *type)
{
  const QdCurve curve = { QD_CURVE_TABLE, .first_number = dictionary->numbers->len,
                          .n_numbers = 1u << type->bits };

  for (guint64 i = 0; i < curve.n_numbers; i++)
    {
      const double raw = type->encoding == QD_ENCODING_UNSIGNED
                             ? (double) i
                             : (double) qd_field_extend_sign (i, type->bits);
      const guint64 value = qd_value_from_double (qd_formula_evaluate (formula, raw, NULL));

      g_array_append_vals (dictionary->numbers, &value, 1);
    }
  return curve;
}

QdCurve
qd_dictionary_add_formula (QdDictionary *dictionary,
                           QdFormula *formula,
                           const QdParameterType *type)
{
  g_autofree char *steps = qd_formula_to_key (formula);
  g_autofree char *key = g_strdup_printf ("%u %u %s", type->bits, type->encoding, steps);
  const QdCurve *shared = g_hash_table_lookup (dictionary->shared_curves, key);
  QdCurve curve = { QD_CURVE_FORMULA, .first_number = dictionary->formulas->len };

  if (shared != NULL)
    return *shared;
  if (type->bits <= MAX_TABLE_BITS && type->encoding <= QD_ENCODING_SIGN_MAGNITUDE
      && qd_formula_count_operands (formula) == 0 && dictionary->numbers->len < MAX_TABLE_NUMBERS)
    curve = tabulate (dictionary, formula, type);
  else
    g_ptr_array_add (dictionary->formulas, g_array_ref (formula));
  g_hash_table_insert (dictionary->shared_curves, g_steal_pointer (&key),
                       g_memdup2 (&curve, sizeof curve));
  return curve;
}

QdCurve
qd_dictionary_add_numbers (QdDictionary *dictionary, guint kind, const double *numbers, guint count)
{
  const QdCurve curve = { kind, .first_number = dictionary->numbers->len, .n_numbers = count };

  g_array_append_vals (dictionary->numbers, numbers, count);
  return curve;
}

static int
compare_doubles (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

const char *
qd_spline_sort (double *points, guint n_numbers)
{
  if (n_numbers < 4 || n_numbers % 2 != 0)
    return _ ("A spline needs at least two points.");
  qsort (points, n_numbers / 2, 2 * sizeof (double), compare_doubles);
  for (guint i = 2; i < n_numbers; i += 2)
    if (points[i] == points[i - 2])
      return _ ("Two points of the spline have the same raw value.");
  return NULL;
}

void
qd_dictionary_add_limits (QdDictionary *dictionary, QdAlarm *alarm, QdLimits limits)
{
  const guint n = alarm->n_limits++;

  /* The room is always the next power of two. */
  if ((n & (n - 1)) == 0)
    {
      QdLimits *all = qd_dictionary_make (dictionary, QdLimits, MAX (2 * n, 1));

      for (guint i = 0; i < n; i++)
        all[i] = alarm->limits[i];
      alarm->limits = all;
    }
  alarm->limits[n] = limits;
}
