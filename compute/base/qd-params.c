#include "qd-params.h"

#include "qd-text.h"

#define FIELD(Type, spec, values) G_STRUCT_MEMBER (Type, values, (spec)->offset)

/* What follows the field of a size or an extent that has a depth. */
#define DEPTH(spec, values) G_STRUCT_MEMBER (int, values, (spec)->offset + sizeof (QdSize))
#define HEIGHTS(spec, values)                                                                      \
  (&G_STRUCT_MEMBER (double, values, (spec)->offset + sizeof (QdExtent)))

static const gsize value_sizes[] = {
  [QD_PARAM_FLAG] = sizeof (gboolean),     [QD_PARAM_INT] = sizeof (int),
  [QD_PARAM_DOUBLE] = sizeof (double),     [QD_PARAM_CHOICE] = sizeof (int),
  [QD_PARAM_STRING] = sizeof (char *),     [QD_PARAM_PATH] = sizeof (char *),
  [QD_PARAM_LIST] = sizeof (GStrv),        [QD_PARAM_SIZE] = sizeof (QdSize),
  [QD_PARAM_EXTENT] = sizeof (QdExtent),   [QD_PARAM_PAIR] = 2 * sizeof (double),
  [QD_PARAM_NUMBERS] = sizeof (QdNumbers),
};

static gboolean
has_depth (const QdParamSpec *spec)
{
  return (spec->flags & QD_PARAM_HAS_DEPTH) != 0;
}

static gsize
get_size (const QdParamSpec *spec)
{
  return value_sizes[spec->type] / 2 * (has_depth (spec) ? 3 : 2);
}

void
qd_param_unset (const QdParamSpec *spec, gpointer values)
{
  switch (spec->type)
    {
    case QD_PARAM_FLAG:
      FIELD (gboolean, spec, values) = FALSE;
      break;
    case QD_PARAM_INT:
    case QD_PARAM_CHOICE:
      FIELD (int, spec, values) = QD_PARAM_UNSET;
      break;
    case QD_PARAM_DOUBLE:
      FIELD (double, spec, values) = NAN;
      break;
    case QD_PARAM_STRING:
    case QD_PARAM_PATH:
      g_clear_pointer (&FIELD (char *, spec, values), g_free);
      break;
    case QD_PARAM_LIST:
      g_clear_pointer (&FIELD (GStrv, spec, values), g_strfreev);
      break;
    case QD_PARAM_PAIR:
      (&FIELD (double, spec, values))[1] = FIELD (double, spec, values) = NAN;
      break;
    case QD_PARAM_NUMBERS:
    case QD_PARAM_SIZE:
      memset (&FIELD (char, spec, values), 0, get_size (spec));
      break;
    case QD_PARAM_EXTENT:
      FIELD (QdExtent, spec, values) = QD_EXTENT_UNSET;
      if (has_depth (spec))
        HEIGHTS (spec, values)[0] = HEIGHTS (spec, values)[1] = NAN;
      break;
    }
}

void
qd_param_reset (const QdParamSpec *spec, gpointer values)
{
  qd_param_unset (spec, values);
  if (spec->initial != NULL && !qd_param_parse (spec, values, spec->initial, NULL))
    g_critical ("Parameter %s rejects its own initial value", spec->name);
}

gpointer
qd_params_new (const QdParamTable *table)
{
  gpointer values = g_malloc0 (table->size);

  for (guint i = 0; i < table->n_specs; i++)
    qd_param_reset (&table->specs[i], values);
  return values;
}

static gboolean
are_equal (const double *a, const double *b, gsize n)
{
  for (gsize i = 0; i < n; i++)
    if (a[i] != b[i] && !(isnan (a[i]) && isnan (b[i])))
      return FALSE;
  return TRUE;
}

gboolean
qd_param_equal (const QdParamSpec *spec, gconstpointer a, gconstpointer b)
{
  switch (spec->type)
    {
    case QD_PARAM_DOUBLE:
    case QD_PARAM_EXTENT:
      return are_equal (&FIELD (double, spec, a), &FIELD (double, spec, b),
                        get_size (spec) / sizeof (double));
    case QD_PARAM_STRING:
    case QD_PARAM_PATH:
      return g_strcmp0 (FIELD (char *, spec, a), FIELD (char *, spec, b)) == 0;
    case QD_PARAM_LIST:
      if (FIELD (gpointer, spec, a) == NULL || FIELD (gpointer, spec, b) == NULL)
        return FIELD (gpointer, spec, a) == FIELD (gpointer, spec, b);
      return g_strv_equal (FIELD (gpointer, spec, a), FIELD (gpointer, spec, b));
    default:
      return memcmp (&FIELD (char, spec, a), &FIELD (char, spec, b), get_size (spec)) == 0;
    }
}

gboolean
qd_params_differ (const QdParamTable *table, gconstpointer a, gconstpointer b, QdParamFlags flags)
{
  QD_FOR_EACH_PARAM (spec, table)
    if ((spec->flags & flags) && !qd_param_equal (spec, a, b))
      return TRUE;
  return FALSE;
}

/* Follows a shallow copy. */
static void
duplicate_strings (const QdParamSpec *spec, gpointer values)
{
  if (spec->type == QD_PARAM_STRING || spec->type == QD_PARAM_PATH)
    FIELD (char *, spec, values) = g_strdup (FIELD (char *, spec, values));
  else if (spec->type == QD_PARAM_LIST)
    FIELD (GStrv, spec, values) = g_strdupv (FIELD (GStrv, spec, values));
}

void
qd_param_copy (const QdParamSpec *spec, gpointer to, gconstpointer from)
{
  qd_param_unset (spec, to);
  memmove (&FIELD (char, spec, to), &FIELD (char, spec, from), get_size (spec));
  duplicate_strings (spec, to);
}

gpointer
qd_params_copy (const QdParamTable *table, gconstpointer values)
{
  gpointer copy = g_memdup2 (values, table->size);

  QD_FOR_EACH_PARAM (spec, table)
    duplicate_strings (spec, copy);
  return copy;
}

void
qd_params_free (const QdParamTable *table, gpointer values)
{
  for (guint i = 0; values != NULL && i < table->n_specs; i++)
    qd_param_unset (&table->specs[i], values);
  g_free (values);
}

const QdParamSpec *
qd_params_find (const QdParamTable *table, const char *name)
{
  for (guint i = 0; i < table->n_specs; i++)
    if (g_str_equal (table->specs[i].name, name))
      return &table->specs[i];
  return NULL;
}

gboolean
qd_parse_numbers (const char *text, const char *separators, double *numbers, guint count)
{
  g_auto (GStrv) parts = g_strsplit_set (text, separators, -1);

  if (g_strv_length (parts) != count)
    return FALSE;
  for (guint i = 0; i < count; i++)
    if (!qd_text_to_double (parts[i], &numbers[i]))
      return FALSE;
  return TRUE;
}

static gboolean
in_range (const QdParamSpec *spec, double value, gboolean whole)
{
  return value >= spec->min && value <= spec->max && (!whole || value == floor (value));
}

static gboolean
parse_number (const QdParamSpec *spec, gpointer values, const char *text, GError **error)
{
  const gboolean whole = spec->type == QD_PARAM_INT;
  double number;

  if (qd_text_to_double (text, &number) && in_range (spec, number, whole))
    {
      if (whole)
        FIELD (int, spec, values) = (int) number;
      else
        FIELD (double, spec, values) = number;
      return TRUE;
    }

  if (whole)
    return qd_fail (error, QD_ERROR_USAGE, _ ("“%s” is not a whole number from %.0f to %.0f."),
                    text, spec->min, spec->max);
  if (isfinite (spec->max))
    return qd_fail (error, QD_ERROR_USAGE, _ ("“%s” is not a number from %g to %g."), text,
                    spec->min, spec->max);
  if (spec->min == G_MINDOUBLE)
    return qd_fail (error, QD_ERROR_USAGE, _ ("“%s” is not a number above 0."), text);
  if (isfinite (spec->min))
    return qd_fail (error, QD_ERROR_USAGE, _ ("“%s” is not a number of %g or more."), text,
                    spec->min);
  return qd_fail (error, QD_ERROR_USAGE, _ ("“%s” is not a number."), text);
}

/* The row that ends the choices may have other spellings as its label: those of each choice in
 * turn, between commas. */
static gboolean
parse_choice (const QdParamSpec *spec, gpointer values, const char *text, GError **error)
{
  g_autofree char *choices = qd_param_describe_argument (spec);
  g_auto (GStrv) others = NULL;
  int n = 0;

  while (spec->choices[n].name != NULL)
    n++;
  if (spec->choices[n].label != NULL)
    others = g_strsplit (spec->choices[n].label, ",", -1);

  for (int i = 0; i < n; i++)
    if (g_ascii_strcasecmp (spec->choices[i].name, text) == 0
        || (others != NULL && qd_text_is_one_of (text, others[i])))
      {
        FIELD (int, spec, values) = i;
        return TRUE;
      }
  return qd_fail (error, QD_ERROR_USAGE, _ ("“%s” is not one of %s."), text, choices);
}

static void
append_item (GStrv *list, const char *text)
{
  const guint length = *list != NULL ? g_strv_length (*list) : 0;

  *list = g_renew (char *, *list, length + 2);
  (*list)[length] = g_strdup (text);
  (*list)[length + 1] = NULL;
}

/* 0 if @text is not a list of up to @most numbers. */
static guint
parse_some_numbers (const char *text, const char *separators, double *numbers, guint most)
{
  guint count = 1;

  for (const char *c = text; *c != '\0'; c++)
    count += strchr (separators, *c) != NULL;
  return count <= most && qd_parse_numbers (text, separators, numbers, count) ? count : 0;
}

static const char *
get_separators (const QdParamSpec *spec)
{
  return strchr (spec->metavar, ',') != NULL ? "," : "xX";
}

static gboolean
parse_numbers (const QdParamSpec *spec, gpointer values, const char *text, GError **error)
{
  double n[QD_PARAM_MAX_NUMBERS + 1];
  QdNumbers numbers = { .n = parse_some_numbers (text, get_separators (spec), n,
                                                 QD_PARAM_MAX_NUMBERS) };

  for (guint i = numbers.n; i < G_N_ELEMENTS (n); i++)
    n[i] = NAN;
  if (spec->check != NULL && !spec->check (n, text, error))
    return FALSE;
  if (numbers.n == 0)
    return qd_fail (error, QD_ERROR_USAGE, _ ("“%s” is not a list of up to %d numbers, as in %s."),
                    text, QD_PARAM_MAX_NUMBERS, spec->metavar);

  for (guint i = 0; i < numbers.n; i++)
    if (!in_range (spec, numbers.values[i] = n[i], FALSE))
      return qd_fail (error, QD_ERROR_USAGE, _ ("“%s” has a number that is not from %g to %g."),
                      text, spec->min, spec->max);
  FIELD (QdNumbers, spec, values) = numbers;
  return TRUE;
}

static gboolean
parse_size (const QdParamSpec *spec, gpointer values, const char *text, GError **error)
{
  double n[3] = { 0 };
  const guint count = parse_some_numbers (text, "xX", n, has_depth (spec) ? 3 : 2);

  if (count < 2 || !in_range (spec, n[0], TRUE) || !in_range (spec, n[1], TRUE)
      || !in_range (spec, n[count - 1], TRUE))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("“%s” is not a size such as 1280x800, with sides from %.0f to %.0f."), text,
                    spec->min, spec->max);
  FIELD (QdSize, spec, values) = (QdSize){ (int) n[0], (int) n[1] };
  if (has_depth (spec))
    DEPTH (spec, values) = (int) n[2];
  return TRUE;
}

static gboolean
parse_extent (const QdParamSpec *spec, gpointer values, const char *text, GError **error)
{
  double n[6] = { 0 };
  const guint count = parse_some_numbers (text, ",", n, has_depth (spec) ? 6 : 4);
  QdExtent extent = { n[0], n[1], n[count / 2], n[count / 2 + 1] };

  /* From 170 to -170, or from 350 to 10. */
  if ((spec->flags & QD_PARAM_IN_DEGREES)
      && ((extent.x_min > 0 && extent.x_max < 0) || (extent.x_min > 180 && extent.x_max < 180)))
    extent.x_max += 360;
  if (!(count == 4 || (count == 6 && n[2] < n[5] && isfinite (n[5] - n[2])))
      || !(extent.x_min < extent.x_max && extent.y_min < extent.y_max)
      || !isfinite (qd_extent_width (&extent) * qd_extent_height (&extent)))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("“%s” is not %s with each minimum below its maximum."), text,
                    count > 4 ? "XMIN,YMIN,ZMIN,XMAX,YMAX,ZMAX" : "XMIN,YMIN,XMAX,YMAX");

  qd_param_unset (spec, values);
  FIELD (QdExtent, spec, values) = extent;
  if (count == 6)
    memcpy (HEIGHTS (spec, values), (double[]){ n[2], n[5] }, 2 * sizeof (double));
  return TRUE;
}

gboolean
qd_param_parse (const QdParamSpec *spec, gpointer values, const char *text, GError **error)
{
  double n[2];

  switch (spec->type)
    {
    case QD_PARAM_FLAG:
      FIELD (gboolean, spec, values) = g_str_equal (text, "true");
      break;
    case QD_PARAM_INT:
    case QD_PARAM_DOUBLE:
      return parse_number (spec, values, text, error);
    case QD_PARAM_CHOICE:
      return parse_choice (spec, values, text, error);
    case QD_PARAM_STRING:
    case QD_PARAM_PATH:
      qd_param_unset (spec, values);
      FIELD (char *, spec, values) = g_strdup (text);
      break;
    case QD_PARAM_LIST:
      append_item (&FIELD (GStrv, spec, values), text);
      break;
    case QD_PARAM_PAIR:
      if (!spec->check (qd_parse_numbers (text, ",", n, 2) ? n : (double[]){ NAN, NAN }, text,
                        error))
        return FALSE;
      memcpy (&FIELD (double, spec, values), n, value_sizes[QD_PARAM_PAIR]);
      break;
    case QD_PARAM_NUMBERS:
      return parse_numbers (spec, values, text, error);
    case QD_PARAM_SIZE:
      return parse_size (spec, values, text, error);
    case QD_PARAM_EXTENT:
      return parse_extent (spec, values, text, error);
    }
  return TRUE;
}

static char *
format_numbers (const double *numbers, guint count)
{
  GString *text;

  if (isnan (numbers[0]))
    return NULL;

  text = g_string_new (NULL);
  for (guint i = 0; i < count; i++)
    {
      if (i > 0)
        g_string_append_c (text, ',');
      qd_text_append_double (text, numbers[i]);
    }
  return g_string_free (text, FALSE);
}

/* An item that has a space or starts with a quotation mark is quoted, as in CSV. */
static char *
join_items (GStrv items)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; items[i] != NULL; i++)
    {
      g_autoptr (GString) item = g_string_new (items[i]);

      if (strchr (item->str, ' ') != NULL || item->str[0] == '"')
        {
          g_string_replace (item, "\"", "\"\"", 0);
          g_string_append_c (g_string_prepend_c (item, '"'), '"');
        }
      g_string_append_printf (text, "%s%s", i > 0 ? " " : "", item->str);
    }
  return g_string_free (text, FALSE);
}

GStrv
qd_param_split_list (const char *text)
{
  g_autoptr (GStrvBuilder) items = g_strv_builder_new ();

  while (*(text += strspn (text, " ")) != '\0')
    {
      g_autoptr (GString) item = g_string_new (NULL);
      gboolean is_quoted = *text == '"';

      for (text += is_quoted; *text != '\0' && (is_quoted || *text != ' '); text++)
        if (is_quoted && text[0] == '"' && text[1] != '"')
          is_quoted = FALSE;
        else
          {
            g_string_append_c (item, *text);
            text += is_quoted && *text == '"';
          }
      g_strv_builder_add (items, item->str);
    }
  return g_strv_builder_end (items);
}

char *
qd_param_format (const QdParamSpec *spec, gconstpointer values)
{
  switch (spec->type)
    {
    case QD_PARAM_FLAG:
      return g_strdup (FIELD (gboolean, spec, values) ? "true" : "false");
    case QD_PARAM_INT:
    case QD_PARAM_CHOICE:
      {
        const int value = FIELD (int, spec, values);

        if (value == QD_PARAM_UNSET)
          return NULL;
        return spec->type == QD_PARAM_INT ? g_strdup_printf ("%d", value)
                                          : g_strdup (spec->choices[value].name);
      }
    case QD_PARAM_DOUBLE:
      return format_numbers (&FIELD (double, spec, values), 1);
    case QD_PARAM_PAIR:
      return format_numbers (&FIELD (double, spec, values), 2);
    case QD_PARAM_NUMBERS:
      {
        const QdNumbers *numbers = &FIELD (QdNumbers, spec, values);

        return numbers->n > 0 ? g_strdelimit (format_numbers (numbers->values, numbers->n), ",",
                                              get_separators (spec)[0])
                              : NULL;
      }
    case QD_PARAM_STRING:
    case QD_PARAM_PATH:
      return g_strdup (FIELD (char *, spec, values));
    case QD_PARAM_LIST:
      return FIELD (GStrv, spec, values) != NULL ? join_items (FIELD (GStrv, spec, values)) : NULL;
    case QD_PARAM_SIZE:
      {
        const QdSize size = FIELD (QdSize, spec, values);

        if (has_depth (spec) && DEPTH (spec, values) > 0)
          return g_strdup_printf ("%dx%dx%d", size.width, size.height, DEPTH (spec, values));
        return size.width > 0 ? g_strdup_printf ("%dx%d", size.width, size.height) : NULL;
      }
    case QD_PARAM_EXTENT:
      {
        const QdExtent e = FIELD (QdExtent, spec, values);

        if (has_depth (spec) && !isnan (HEIGHTS (spec, values)[0]))
          return format_numbers ((double[]){ e.x_min, e.y_min, HEIGHTS (spec, values)[0], e.x_max,
                                             e.y_max, HEIGHTS (spec, values)[1] },
                                 6);
        return format_numbers ((double[]){ e.x_min, e.y_min, e.x_max, e.y_max }, 4);
      }
    }
  g_return_val_if_reached (NULL);
}

char *
qd_param_describe_argument (const QdParamSpec *spec)
{
  GString *text = g_string_new (spec->metavar);

  for (guint i = 0; spec->type == QD_PARAM_CHOICE && spec->choices[i].name != NULL; i++)
    g_string_append_printf (text, "%s%s", i > 0 ? "|" : "", spec->choices[i].name);
  return g_string_free (text, FALSE);
}

gboolean
qd_param_replace (const QdParamSpec *spec, gpointer values, const char *text, GError **error)
{
  if (text != NULL && spec->type != QD_PARAM_LIST)
    return qd_param_parse (spec, values, text, error);

  qd_param_reset (spec, values);
  if (text != NULL)
    {
      qd_param_unset (spec, values);
      FIELD (GStrv, spec, values) = qd_param_split_list (text);
    }
  return TRUE;
}
