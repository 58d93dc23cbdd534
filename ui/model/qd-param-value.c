#include "qd-param-value.h"

#include "qd-text.h"

#define FIELD(Type) G_STRUCT_MEMBER (Type, params, spec->offset)

static QdSize *
size_copy (QdSize *size)
{
  return g_memdup2 (size, sizeof *size);
}

static QdExtent *
extent_copy (QdExtent *extent)
{
  return g_memdup2 (extent, sizeof *extent);
}

typedef struct
{
  double first, second;
} QdPair;

static QdPair *
pair_copy (QdPair *pair)
{
  return g_memdup2 (pair, sizeof *pair);
}

static QdNumbers *
numbers_copy (QdNumbers *numbers)
{
  return g_memdup2 (numbers, sizeof *numbers);
}

G_DEFINE_BOXED_TYPE (QdNumbers, qd_numbers, numbers_copy, g_free)
G_DEFINE_BOXED_TYPE (QdPair, qd_pair, pair_copy, g_free)
G_DEFINE_BOXED_TYPE (QdSize, qd_size, size_copy, g_free)
G_DEFINE_BOXED_TYPE (QdExtent, qd_extent, extent_copy, g_free)

const QdParamTable *
qd_params_join (const QdParamTable *options, const QdParamTable *view)
{
  QdParamSpec *rows = g_new (QdParamSpec, options->n_specs + view->n_specs);
  QdParamTable table = { rows, options->n_specs, view->size };

  memcpy (rows, options->specs, options->n_specs * sizeof *rows);
  QD_FOR_EACH_PARAM (spec, view)
    {
      const QdParamSpec *replaced = qd_params_find (options, spec->name);

      rows[replaced != NULL ? replaced - options->specs : table.n_specs++] = *spec;
    }
  return g_memdup2 (&table, sizeof table);
}

gboolean
qd_named_params_differ (const QdParamTable *table,
                        const char *names,
                        gconstpointer a,
                        gconstpointer b)
{
  QD_FOR_EACH_PARAM (spec, table)
    if (!qd_param_equal (spec, a, b) && qd_text_is_one_of (spec->name, names))
      return TRUE;
  return FALSE;
}

/* Lax validation lets NaN through. */
GParamSpec *
qd_param_describe_property (const QdParamSpec *spec)
{
  const GParamFlags flags = G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_LAX_VALIDATION;

  switch (spec->type)
    {
    case QD_PARAM_FLAG:
      return g_param_spec_boolean (spec->name, NULL, NULL, FALSE, flags);
    case QD_PARAM_INT:
    case QD_PARAM_CHOICE:
      return g_param_spec_int (spec->name, NULL, NULL, G_MININT, G_MAXINT, QD_PARAM_UNSET, flags);
    case QD_PARAM_DOUBLE:
      return g_param_spec_double (spec->name, NULL, NULL, spec->min, spec->max, spec->min, flags);
    case QD_PARAM_STRING:
    case QD_PARAM_PATH:
      return g_param_spec_string (spec->name, NULL, NULL, NULL, flags);
    case QD_PARAM_NUMBERS:
      return g_param_spec_boxed (spec->name, NULL, NULL, qd_numbers_get_type (), flags);
    case QD_PARAM_PAIR:
      return g_param_spec_boxed (spec->name, NULL, NULL, qd_pair_get_type (), flags);
    default:
      return g_param_spec_boxed (spec->name, NULL, NULL,
                                 spec->type == QD_PARAM_LIST   ? G_TYPE_STRV
                                 : spec->type == QD_PARAM_SIZE ? QD_TYPE_SIZE
                                                               : QD_TYPE_EXTENT,
                                 flags);
    }
}

void
qd_param_get_value (const QdParamSpec *spec, gconstpointer params, GValue *value)
{
  if (spec->type == QD_PARAM_FLAG)
    g_value_set_boolean (value, FIELD (gboolean));
  else if (spec->type == QD_PARAM_DOUBLE)
    g_value_set_double (value, FIELD (double));
  else if (spec->type == QD_PARAM_LIST)
    g_value_set_boxed (value, FIELD (GStrv));
  else if (spec->type == QD_PARAM_PAIR)
    g_value_set_boxed (value, isnan (FIELD (double)) ? NULL : &FIELD (double));
  else if (spec->type == QD_PARAM_NUMBERS)
    g_value_set_boxed (value, FIELD (QdNumbers).n > 0 ? &FIELD (QdNumbers) : NULL);
  else if (spec->type == QD_PARAM_SIZE)
    g_value_set_boxed (value, FIELD (QdSize).width > 0 ? &FIELD (QdSize) : NULL);
  else if (spec->type == QD_PARAM_EXTENT)
    g_value_set_boxed (value, qd_extent_is_set (&FIELD (QdExtent)) ? &FIELD (QdExtent) : NULL);
  else if (G_VALUE_HOLDS_STRING (value))
    g_value_set_string (value, FIELD (char *));
  else
    g_value_set_int (value, FIELD (int));
}

static int
clamp (const QdParamSpec *spec, int number)
{
  return CLAMP (number, spec->min, spec->max);
}

void
qd_param_set_value (const QdParamSpec *spec, gpointer params, const GValue *value)
{
  const gconstpointer box = G_VALUE_HOLDS_BOXED (value) ? g_value_get_boxed (value) : NULL;
  const QdSize *size = box;

  /* A size or an extent keeps its third dimension, which the box does not hold. */
  if (box == NULL || !(spec->flags & QD_PARAM_HAS_DEPTH))
    qd_param_unset (spec, params);
  if (spec->type == QD_PARAM_FLAG)
    FIELD (gboolean) = g_value_get_boolean (value);
  else if (spec->type == QD_PARAM_DOUBLE)
    FIELD (double) = g_value_get_double (value);
  else if (spec->type == QD_PARAM_CHOICE)
    FIELD (int) = g_value_get_int (value);
  else if (spec->type == QD_PARAM_INT
           && (spec->initial != NULL || g_value_get_int (value) != QD_PARAM_UNSET))
    FIELD (int) = clamp (spec, g_value_get_int (value));
  else if (G_VALUE_HOLDS_STRING (value))
    FIELD (char *) = g_value_dup_string (value);
  else if (spec->type == QD_PARAM_LIST)
    FIELD (GStrv) = g_value_dup_boxed (value);
  else if (spec->type == QD_PARAM_PAIR && box != NULL)
    memcpy (&FIELD (double), box, sizeof (QdPair));
  else if (spec->type == QD_PARAM_NUMBERS && box != NULL)
    FIELD (QdNumbers) = *(const QdNumbers *) box;
  else if (spec->type == QD_PARAM_SIZE && box != NULL)
    FIELD (QdSize) = (QdSize){ clamp (spec, size->width), clamp (spec, size->height) };
  else if (box != NULL)
    FIELD (QdExtent) = *(const QdExtent *) box;
}

/* One operation on exact powers of ten gives the double that the four digits would parse to. */
double
qd_round_to_digits (double value, int digits)
{
  const int exponent = value != 0 ? digits - 1 - floor (log10 (fabs (value))) : 0;
  const double power = pow (10, abs (exponent));

  return exponent >= 0 ? round (value * power) / power : round (value / power) * power;
}
