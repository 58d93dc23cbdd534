/* The columns that Quadrant adds to ccsdspy's: what a field's bits mean. */

#include "qd-dictionary-csv-private.h"

static gboolean
is_call (const char *text, const char *name)
{
  return g_ascii_strncasecmp (text, name, strlen (name)) == 0
         && text[strlen (name) + strspn (text + strlen (name), " ")] == '('
         && g_str_has_suffix (text, ")");
}

typedef enum
{
  COMMAS_SEPARATE,
  COMMAS_ARE_DECIMAL,
  COMMAS_AMBIGUOUS,
} Commas;

static gboolean
has (const char *text, const char *pattern)
{
  return g_regex_match_simple (pattern, text, 0, 0);
}

/* A comma between digits is a decimal mark if something else separates the numbers, except in the
 * points of a spline that has no colons. */
static Commas
classify_commas (const char *list, gboolean is_spline)
{
  if (!has (list, "\\d,\\d") || (is_spline && strchr (list, ':') == NULL))
    return COMMAS_SEPARATE;
  if (has (list, ";|\\d ++[-+]?\\d"))
    return has (list, "\\.|,\\D|,\\d++,") ? COMMAS_AMBIGUOUS : COMMAS_ARE_DECIMAL;
  return strchr (list, '.') == NULL && has (list, ", |,0\\d") ? COMMAS_AMBIGUOUS : COMMAS_SEPARATE;
}

/* The numbers of a list with commas, colons, semicolons or spaces between them, and room for one
 * more. *@count is 0 if any is not a number. */
static double *
read_arguments (const char *text, Commas commas, guint *count)
{
  g_auto (GStrv) words = g_strsplit_set (text, commas == COMMAS_ARE_DECIMAL ? ":; )" : ",:; )", -1);
  double *numbers = g_new (double, g_strv_length (words) + 1);
  gboolean ok = TRUE;
  guint n = 0;

  for (guint i = 0; words[i] != NULL && ok; i++)
    ok = *words[i] == '\0' || qd_text_to_double (g_strdelimit (words[i], ",", '.'), &numbers[n++]);
  *count = ok ? n : 0;
  return numbers;
}

static gboolean
read_formula (QdDictionary *dictionary, const char *text, QdParameterType *type, GError **error)
{
  g_autoptr (GArray) formula = qd_formula_parse (text, error);

  if (formula != NULL)
    type->curve = qd_dictionary_add_formula (dictionary, formula, type);
  return formula != NULL;
}

gboolean
qd_csv_read_calibration (QdDictionary *dictionary,
                         const char *text,
                         QdParameterType *type,
                         GError **error)
{
  const gboolean is_spline = is_call (text, "spline") || is_call (text, "steps");
  const gboolean is_named = is_spline || is_call (text, "poly") || is_call (text, "thermistor");
  const char *list = is_named ? strchr (text, '(') + 1 : text;
  const Commas commas = classify_commas (list, is_spline);
  guint count;
  g_autofree double *numbers = read_arguments (list, commas, &count);
  g_autofree char *formula = NULL;
  const char *problem;

  /* A bare list is a polynomial's coefficients. */
  if (!is_named && count < 2)
    return read_formula (dictionary, text, type, error);
  if (count == 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("“%s” needs a list of numbers between its brackets."),
                    text);
  if (commas == COMMAS_AMBIGUOUS)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("In “%s” a comma could separate numbers or begin decimals. Write decimal points, and commas between the numbers."),
        text);
  if (is_call (text, "thermistor"))
    {
      if (count != 4 && count != 5)
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("A thermistor needs the fixed resistor, the coefficients A, B and C, and perhaps the full scale."));
      numbers[4] = count == 5 ? numbers[4] : ldexp (1, type->bits);
      return read_formula (dictionary, formula = qd_thermistor_to_formula (numbers), type, error);
    }
  if (is_spline && (problem = qd_spline_sort (numbers, count)) != NULL)
    return qd_fail (error, QD_ERROR_INPUT, "%s", problem);
  type->curve = qd_dictionary_add_numbers (dictionary,
                                           !is_spline                ? QD_CURVE_POLYNOMIAL
                                           : is_call (text, "steps") ? QD_CURVE_STEPS
                                                                     : QD_CURVE_LINES,
                                           numbers, count);
  return TRUE;
}

gboolean
qd_csv_read_states (QdDictionary *dictionary,
                    const char *text,
                    QdParameterType *type,
                    GError **error)
{
  g_auto (GStrv) items = g_strsplit_set (text, strpbrk (text, ";|") != NULL ? ";|" : ",", -1);

  if (type->curve.kind != QD_CURVE_NONE || type->encoding >= QD_ENCODING_IEEE_754)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("States need an integer encoding with no calibrator."));
  type->kind = QD_KIND_STATE;
  type->states = qd_dictionary_make (dictionary, QdState, g_strv_length (items));
  for (guint i = 0; items[i] != NULL; i++)
    {
      const char *item = g_strstrip (items[i]);
      char *end;
      const gint64 value =
          g_ascii_strtoll (item, &end, g_ascii_strncasecmp (item, "0x", 2) == 0 ? 16 : 10);

      if (*item == '\0')
        continue;
      if (end == item || !g_ascii_ispunct (end[strspn (end, " ")])
          || strchr ("=:", end[strspn (end, " ")]) == NULL)
        return qd_fail (error, QD_ERROR_INPUT,
                        _ ("“%s” is not a state. Write them as 0=OFF; 1=ON."), item);
      type->states[type->n_states++] = (QdState){
        value, value,
        g_strchug (qd_dictionary_keep (dictionary, g_strdup (end + strspn (end, " ") + 1)))
      };
    }
  return TRUE;
}

/* If every state is outside the limits, the field is a measurement, and its states are codes for a
 * missing value, such as 255=NO_SENSOR. */
gboolean
qd_csv_find_codes (QdDictionary *dictionary, QdParameterType *type, GError **error)
{
  g_autoptr (GString) formula = NULL;

  if (type->n_states == 0)
    return TRUE;
  for (guint i = 0; i < type->n_states; i++)
    if (qd_alarm_check (&type->alarm, type->states[i].first) == QD_ALARM_NONE)
      return TRUE;

  formula = g_string_new ("if (0");
  for (guint i = 0; i < type->n_states; i++)
    g_string_append_printf (formula, " || x == %" G_GINT64_FORMAT, (gint64) type->states[i].first);
  type->kind = QD_KIND_NUMBER;
  type->codes = g_steal_pointer (&type->states);
  type->n_codes = type->n_states;
  type->n_states = 0;
  return read_formula (dictionary, g_string_append (formula, ", 0 / 0, x)")->str, type, error);
}
