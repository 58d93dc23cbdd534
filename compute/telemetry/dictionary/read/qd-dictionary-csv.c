/* ccsdspy's packet definitions: one row for each field of one APID. Quadrant adds columns for what
 * the bits mean: calibrations, states and limits. */

#include "qd-dictionary-csv.h"

#include "qd-params.h"
#include "qd-question.h"
#include "qd-table.h"

#define BYTES_PER_FIELD 2600 /* with its statistics and its part of the report */

enum
{
  NAME,
  TYPE,
  LENGTH,
  OFFSET,
  BYTE_ORDER_COLUMN,
  UNIT,
  DESCRIPTION,
  DISPLAY,
  CALIBRATION,
  STATES,
  WARNING_LOW,
  WARNING_HIGH,
  CRITICAL_LOW,
  CRITICAL_HIGH,
  N_COLUMNS
};

static const char *const column_names[N_COLUMNS] = {
  "name",        "data_type",    "bit_length",   "bit_offset",          "byte_order",
  "unit units",  "description",  "display",      "calibration formula", "states",
  "warning_low", "warning_high", "critical_low", "critical_high"
};

typedef struct
{
  QdDictionary *dictionary;
  const QdTable *table;
  int columns[N_COLUMNS];        /* negative for one that the table lacks */
  int ambiguous_rows[N_COLUMNS]; /* as from qd_table_find_ambiguous () */
  guint row;
  GHashTable *parameters; /* of the rows so far, by name */
} Reader;

static const char *
get_text (const Reader *reader, int column)
{
  return reader->columns[column] >= 0
             ? qd_table_get_text (reader->table, reader->row, reader->columns[column])
             : "";
}

static const char *
keep_text (const Reader *reader, int column)
{
  return *get_text (reader, column) != '\0'
             ? qd_dictionary_keep (reader->dictionary, g_strdup (get_text (reader, column)))
             : NULL;
}

static gboolean
read_bits (const Reader *reader, int column, double *bits, GError **error)
{
  if (qd_table_get_number (reader->table, reader->row, reader->columns[column], bits)
          != QD_CELL_NUMBER
      || *bits < 0 || *bits > QD_MAX_FIELD_BITS || *bits != floor (*bits))
    return qd_fail (error, QD_ERROR_INPUT, _ ("“%s” is not a number of bits."),
                    get_text (reader, column));
  return TRUE;
}

static gboolean
set_type (QdParameterType *type, const char *name)
{
  if (qd_text_is_one_of (name, "str fill"))
    {
      type->kind = qd_text_is_one_of (name, "str") ? QD_KIND_TEXT : QD_KIND_BINARY;
      type->has_size = TRUE;
      type->size.intercept = type->bits;
      return TRUE;
    }
  if (qd_text_is_one_of (name, "float"))
    {
      type->encoding = QD_ENCODING_IEEE_754;
      return type->bits == 32 || type->bits == 64;
    }
  type->encoding =
      qd_text_is_one_of (name, "int") ? QD_ENCODING_TWOS_COMPLEMENT : QD_ENCODING_UNSIGNED;
  return qd_text_is_one_of (name, "int uint") && type->bits >= 1 && type->bits <= 64;
}

/* Makes @type an array of itself for each of the comma-separated @sizes, the last innermost. */
static gboolean
wrap_in_arrays (const Reader *reader,
                const char *sizes,
                const QdParameterType **type,
                GError **error)
{
  g_auto (GStrv) words = g_strsplit (sizes, ",", -1);

  for (guint i = g_strv_length (words); i-- > 0;)
    {
      QdParameterType *array = qd_dictionary_make (reader->dictionary, QdParameterType, 1);
      const char *word = g_strstrip (words[i]);
      guint64 count = 0;

      *array = (QdParameterType){ QD_KIND_ARRAY, .element = *type,
                                  .has_size = !g_str_equal (word, "expand") || words[1] != NULL };
      array->size = (QdDynamicValue){ .from = g_hash_table_lookup (reader->parameters, word),
                                      .uses_raw = TRUE,
                                      .slope = 1 };
      if (array->has_size && array->size.from == NULL
          && !g_ascii_string_to_unsigned (word, 10, 0, (guint64) QD_MAX_FIELD_BITS, &count, NULL))
        return qd_fail (
            error, QD_ERROR_INPUT,
            _ ("The size “%s” is not a number, the name of an earlier field or “expand”."), word);
      array->size.intercept = count;
      *type = array;
    }
  return TRUE;
}

static gboolean
read_limit (const Reader *reader, int column, double *limit, GError **error)
{
  double value;
  const QdCellKind kind =
      reader->columns[column] >= 0
          ? qd_table_get_number (reader->table, reader->row, reader->columns[column], &value)
          : QD_CELL_MISSING;

  if (kind == QD_CELL_NUMBER && reader->ambiguous_rows[column] == (int) reader->row)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("In the limit “%s” the mark could group digits or begin the decimals. Write it without groups, or with another number of decimals."),
        get_text (reader, column));
  if (kind == QD_CELL_NUMBER)
    *limit = value;
  /* A spreadsheet's error, such as #REF!, stands for a limit that was meant to be there. */
  return (kind != QD_CELL_TEXT && *get_text (reader, column) != '#')
         || qd_fail (error, QD_ERROR_INPUT, _ ("The limit “%s” is not a number."),
                     get_text (reader, column));
}

static gboolean
read_limits (const Reader *reader,
             int low_column,
             QdAlarmLevel level,
             QdParameterType *type,
             GError **error)
{
  QdLimits limits = { level, -INFINITY, INFINITY };

  if (!read_limit (reader, low_column, &limits.low, error)
      || !read_limit (reader, low_column + 1, &limits.high, error))
    return FALSE;
  if (limits.low > limits.high)
    return qd_fail (error, QD_ERROR_INPUT, _ ("The low limit is above the high one."));
  if (isfinite (limits.low) || isfinite (limits.high))
    qd_dictionary_add_limits (reader->dictionary, &type->alarm, limits);
  return TRUE;
}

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

static gboolean
read_calibration (const Reader *reader, QdParameterType *type, GError **error)
{
  QdDictionary *dictionary = reader->dictionary;
  const char *text = get_text (reader, CALIBRATION);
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

static gboolean
read_states (QdDictionary *dictionary, const char *text, QdParameterType *type, GError **error)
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
static gboolean
find_codes (QdDictionary *dictionary, QdParameterType *type, GError **error)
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

static gboolean
read_meaning (const Reader *reader, QdParameterType *type, GError **error)
{
  const char *order = get_text (reader, BYTE_ORDER_COLUMN), *display = get_text (reader, DISPLAY);
  const char *calibration = get_text (reader, CALIBRATION), *states = get_text (reader, STATES);

  type->unit = keep_text (reader, UNIT);
  type->is_little_endian = qd_text_is_one_of (order, "little") && type->bits > 8;
  type->radix = qd_text_is_one_of (display, "hex hexadecimal") ? QD_RADIX_HEX
                : qd_text_is_one_of (display, "bin binary")    ? QD_RADIX_BINARY
                                                               : QD_RADIX_DECIMAL;
  if (*order != '\0' && !qd_text_is_one_of (order, "big little"))
    return qd_fail (error, QD_ERROR_INPUT, _ ("The byte order “%s” is neither big nor little."),
                    order);
  if (type->is_little_endian && type->bits % 8 != 0)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("A little-endian field must be a whole number of bytes."));
  if (*display != '\0' && type->radix == QD_RADIX_DECIMAL
      && !qd_text_is_one_of (display, "dec decimal raw"))
    return qd_fail (error, QD_ERROR_INPUT, _ ("The display “%s” is not decimal, hex or binary."),
                    display);
  if (!qd_parameter_type_is_numeric (type))
    return (*calibration == '\0' && *states == '\0')
           || qd_fail (error, QD_ERROR_INPUT,
                       _ ("Only a number can have a calibration or states."));
  return (*calibration == '\0' || read_calibration (reader, type, error))
         && (*states == '\0' || read_states (reader->dictionary, states, type, error))
         && read_limits (reader, WARNING_LOW, QD_ALARM_WARNING, type, error)
         && read_limits (reader, CRITICAL_LOW, QD_ALARM_CRITICAL, type, error)
         && find_codes (reader->dictionary, type, error);
}

/* A row of units or of totals has no type, and no name that a field could have. */
static gboolean
is_field (const Reader *reader)
{
  const char *name = get_text (reader, NAME);
  double bits;

  if (*get_text (reader, TYPE) != '\0')
    return TRUE;
  if (*name == '\0')
    return qd_table_get_number (reader->table, reader->row, reader->columns[LENGTH], &bits)
           == QD_CELL_NUMBER;
  return !g_regex_match_simple ("^(grand |sub-?)?(totals?|sum)\\b", name, G_REGEX_CASELESS, 0);
}

static gboolean
read_field (const Reader *reader, gboolean is_first, QdEntry *entry, GError **error)
{
  QdParameter *parameter = qd_dictionary_make (reader->dictionary, QdParameter, 1);
  QdParameterType *type = qd_dictionary_make (reader->dictionary, QdParameterType, 1);
  const char *type_text = get_text (reader, TYPE);
  g_auto (GStrv) type_parts = g_strsplit_set (type_text, "()", 3);
  const gboolean has_offset = *get_text (reader, OFFSET) != '\0',
                 is_array = strchr (type_text, '(') != NULL;
  double bits, offset = is_first ? 8 * QD_PACKET_HEADER_BYTES : 0;

  *parameter = (QdParameter){ keep_text (reader, NAME), keep_text (reader, DESCRIPTION), type };
  if (parameter->name == NULL || qd_table_row_overflows (reader->table, reader->row))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("The field has no name, or the row has too many cells."));
  if (strlen (parameter->name) > QD_MAX_NAME_BYTES)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("A name can have at most %d bytes, with its path and its indices."),
                    QD_MAX_NAME_BYTES);
  if (!read_bits (reader, LENGTH, &bits, error)
      || (has_offset && !read_bits (reader, OFFSET, &offset, error)))
    return FALSE;
  type->bits = bits;
  if (*type_text == '\0' || !set_type (type, is_array ? g_strstrip (type_parts[0]) : type_text)
      || (is_array && (type_parts[2] == NULL || *type_parts[1] == '\0' || *type_parts[2] != '\0')))
    return qd_fail (error, QD_ERROR_INPUT, _ ("The type “%s” with %u bits is not supported."),
                    type_text, type->bits);
  if (!read_meaning (reader, type, error)
      || (is_array && !wrap_in_arrays (reader, type_parts[1], &parameter->type, error)))
    return FALSE;

  *entry =
      (QdEntry){ parameter, .anchor = has_offset || is_first ? QD_ANCHOR_START : QD_ANCHOR_PREVIOUS,
                 .bit_offset = { offset } };
  g_ptr_array_add (reader->dictionary->parameters, parameter);
  g_hash_table_insert (reader->parameters, (gpointer) parameter->name, parameter);
  return TRUE;
}

/* An array that expands leaves room for the fields after it. */
static void
leave_room (QdContainer *packet)
{
  double after = 0;

  for (guint i = packet->n_entries; i-- > 0;)
    {
      QdParameterType *type = (QdParameterType *) packet->entries[i].parameter->type;
      double count = 1;

      if (type->kind == QD_KIND_ARRAY && !type->has_size)
        type->bits = after;
      for (; type->kind == QD_KIND_ARRAY; type = (QdParameterType *) type->element)
        count *= type->size.intercept;
      after = MIN (after + count * type->bits, QD_MAX_FIELD_BITS);
    }
}

/* Puts @packet under a root that reads the APID, so that it applies to @apid alone. */
static QdContainer *
restrict_to_apid (QdDictionary *dictionary, QdContainer *packet, int apid)
{
  static const QdParameterType type = { .bits = 11 };
  static const QdParameter hidden_apid = { NULL, .type = &type };
  const QdEntry entry = { &hidden_apid, .bit_offset = { 5 } };
  const QdContainer root = { "PrimaryHeader", .is_abstract = TRUE,
                             .entries = qd_dictionary_copy (dictionary, QdEntry, entry),
                             .n_entries = 1, .first_child = packet };

  packet->criteria = (QdCondition){ &hidden_apid, .accepted = QD_ORDER_EQUAL, .value = apid };
  return qd_dictionary_copy (dictionary, QdContainer, root);
}

static void
find_columns (Reader *reader, const char *file_name, QdJob *job)
{
  g_autoptr (GPtrArray) unknown = g_ptr_array_new ();

  for (guint i = 0; i < qd_table_get_n_columns (reader->table); i++)
    {
      const char *heading = qd_table_get_name (reader->table, i);
      g_autofree char *name = NULL;
      int column = 0;

      if (heading == NULL || *heading == '\0')
        continue;
      name = g_strdelimit (g_strdup (heading), " -", '_');
      while (column < N_COLUMNS
             && (reader->columns[column] >= 0 || !qd_text_is_one_of (name, column_names[column])))
        column++;
      if (column == N_COLUMNS)
        g_ptr_array_add (unknown, (gpointer) heading);
      else
        {
          reader->columns[column] = i;
          reader->ambiguous_rows[column] = qd_table_find_ambiguous (reader->table, i);
        }
    }
  for (guint i = 0; i < unknown->len && reader->columns[LENGTH] >= 0; i++)
    qd_job_warn (job, _ ("%s: the column “%s” is not known and has no effect."), file_name,
                 (const char *) unknown->pdata[i]);
}

gboolean
qd_csv_read (const QdDictionaryBuilder *builder, QdDictionaryFile file, GError **error)
{
  QdDictionary *dictionary = builder->dictionary;
  const int apid = builder->options->apid;
  g_autoptr (QdTable) table = qd_table_parse (file.bytes, builder->options->encoding, 1, error);
  g_autoptr (GHashTable) parameters = g_hash_table_new (g_str_hash, g_str_equal);
  QdContainer *packet = qd_dictionary_make (dictionary, QdContainer, 1), *root;
  Reader reader = { dictionary, table, .parameters = parameters };

  if (table == NULL)
    return FALSE;
  memset (reader.columns, -1, sizeof reader.columns);
  packet->name = qd_dictionary_keep (dictionary, g_filename_display_basename (file.path));
  find_columns (&reader, packet->name, builder->job);
  if (reader.columns[NAME] < 0 || reader.columns[TYPE] < 0 || reader.columns[LENGTH] < 0)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("This is not a dictionary: neither XTCE nor a table of fields with the columns name, data_type and bit_length."));
  if (!qd_check_room ((gsize) qd_table_get_n_rows (table) * BYTES_PER_FIELD, error))
    return FALSE;

  packet->entries = qd_dictionary_make (dictionary, QdEntry, qd_table_get_n_rows (table));
  for (; reader.row < qd_table_get_n_rows (table); reader.row++)
    if (!is_field (&reader))
      continue;
    else if (read_field (&reader, packet->n_entries == 0, &packet->entries[packet->n_entries],
                         error))
      packet->n_entries++;
    else
      {
        g_prefix_error (error, _ ("Line %u: "), qd_table_get_line (table, reader.row));
        return FALSE;
      }
  leave_room (packet);

  if (apid == QD_PARAM_UNSET && dictionary->first_root != NULL)
    {
      (void) qd_ask (error, _ ("A CSV dictionary does not say which packets it describes."));
      qd_offer_typed (error, _ ("The packets of this APID"), "apid", "N");
      return FALSE;
    }
  root = apid == QD_PARAM_UNSET ? packet : restrict_to_apid (dictionary, packet, apid);
  root->file_name = packet->name;
  root->next_sibling = dictionary->first_root;
  dictionary->first_root = root;
  dictionary->names_no_apid = root == packet;
  return TRUE;
}
