#include "qd-dictionary-builder.h"

#include "qd-encoding.h"
#include "qd-file.h"
#include "qd-ticks.h"

#define SNIFFED_BYTES 8192
#define MAX_XTCE_MEGABYTES 256
/* A formula on a field this narrow is worked out once for every raw value, while there is room. */
#define MAX_TABLE_BITS 16
#define MAX_TABLE_NUMBERS (1 << 21)

/* A part of an array, an aggregate or a repeated entry. */
typedef struct
{
  QdParameter parameter;
  const QdParameter *whole;
  const char *member;
  guint index;
} Part;

static guint
part_hash (gconstpointer key)
{
  const Part *part = key;

  return g_direct_hash (part->whole) * 31
         + (part->member != NULL ? g_str_hash (part->member) : part->index);
}

static gboolean
part_equal (gconstpointer a, gconstpointer b)
{
  const Part *part = a, *other = b;

  return part->whole == other->whole && part->member == other->member && part->index == other->index
         && part->parameter.type == other->parameter.type;
}

static void
part_free (gpointer data)
{
  g_free ((char *) ((Part *) data)->parameter.name);
  g_free (data);
}

static QdDictionary *
dictionary_new (void)
{
  QdDictionary *dictionary = g_atomic_rc_box_new0 (QdDictionary);

  dictionary->memory = g_ptr_array_new_with_free_func (g_free);
  dictionary->numbers = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (double)), 1);
  dictionary->stamp = qd_stamp_new ();
  dictionary->parameters = g_ptr_array_new ();
  dictionary->algorithms = g_array_new (FALSE, FALSE, sizeof (QdAlgorithm));
  dictionary->formulas = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  dictionary->shared_curves = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  dictionary->parts = g_hash_table_new_full (part_hash, part_equal, part_free, NULL);
  g_mutex_init (&dictionary->lock);
  return dictionary;
}

static void
dictionary_clear (gpointer data)
{
  QdDictionary *dictionary = data;

  g_ptr_array_unref (dictionary->memory);
  g_array_unref (dictionary->numbers);
  g_ptr_array_unref (dictionary->parameters);
  g_array_unref (dictionary->algorithms);
  g_ptr_array_unref (dictionary->formulas);
  g_hash_table_unref (dictionary->shared_curves);
  g_hash_table_unref (dictionary->parts);
  g_mutex_clear (&dictionary->lock);
}

void
qd_dictionary_unref (QdDictionary *dictionary)
{
  g_atomic_rc_box_release_full (dictionary, dictionary_clear);
}

gpointer
qd_dictionary_keep (QdDictionary *dictionary, gpointer memory)
{
  g_ptr_array_add (dictionary->memory, memory);
  return memory;
}

const QdParameter *
qd_dictionary_get_part (const QdDictionary *dictionary,
                        const QdParameter *whole,
                        const char *member,
                        guint index,
                        const QdParameterType *type)
{
  QD_LOCK_SCOPE ((GMutex *) &dictionary->lock);
  const Part wanted = { { NULL, whole->description, type, .is_sent = TRUE }, whole, member, index };
  Part *part = g_hash_table_lookup (dictionary->parts, &wanted);

  if (part == NULL)
    {
      part = g_memdup2 (&wanted, sizeof wanted);
      part->parameter.name = member != NULL ? g_strdup_printf ("%s.%s", whole->name, member)
                                            : g_strdup_printf ("%s[%u]", whole->name, index);
      g_hash_table_add (dictionary->parts, part);
    }
  return &part->parameter;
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

/* The start of a text in lower case, with only its ASCII left, whatever its encoding. */
static char *
skim (const guint8 *head, gsize size)
{
  GString *text = g_string_new (NULL);

  size = MIN (size, SNIFFED_BYTES);
  if (qd_text_sniff (head, size))
    for (gsize i = 0; i < size; i++)
      if (g_ascii_isgraph (head[i]))
        g_string_append_c (text, g_ascii_tolower (head[i]));
  return g_string_free (text, FALSE);
}

gboolean
qd_dictionary_sniff (const guint8 *head, gsize size)
{
  g_autofree char *text = skim (head, size);

  return text[0] == '<' ? strstr (text, "spacesystem") != NULL
                        : g_regex_match_simple ("(?=.*data[-_]?type)(?=.*bit[-_]?length)", text,
                                                G_REGEX_ANCHORED, 0);
}

static gboolean
is_xml (GBytes *bytes)
{
  g_autofree char *text = skim (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));

  return text[0] == '<';
}

guint
qd_dictionary_get_max_megabytes (GBytes *head)
{
  return is_xml (head) ? MAX_XTCE_MEGABYTES : QD_MAX_FILE_MEGABYTES;
}

QdDictionary *
qd_dictionary_read (const QdDictionaryFile *files,
                    guint n_files,
                    const QdDictionaryOptions *options,
                    QdJob *job,
                    GError **error)
{
  g_autoptr (QdDictionary) dictionary = dictionary_new ();
  g_autofree QdDictionaryFile *documents = g_new (QdDictionaryFile, n_files);
  g_auto (GStrv) names = g_new0 (char *, n_files + 1);
  const QdDictionaryFile *table = NULL;
  guint n_documents = 0;

  for (guint i = 0; i < n_files; i++)
    {
      names[i] = g_filename_display_basename (files[i].path);
      if (is_xml (files[i].bytes))
        documents[n_documents++] = files[i];
      else if (table == NULL)
        table = &files[i];
      else
        return qd_fail_null (
            error, QD_ERROR_INPUT,
            _ ("%s and %s are both CSV dictionaries. Each needs an APID of its own, and only one can be given."),
            names[table - files], names[i]);
    }
  dictionary->name = qd_dictionary_keep (dictionary, g_strjoinv (", ", names));
  if (n_documents > 0
      && !qd_dictionary_parse_xtce (dictionary, documents, n_documents, options->container, job,
                                    error))
    return NULL;
  if (table != NULL && !qd_dictionary_parse_csv (dictionary, table, options, job, error))
    {
      qd_file_prefix_error (error, table->path);
      return NULL;
    }
  return g_steal_pointer (&dictionary);
}

QdDictionary *
qd_dictionary_new_built_in (void)
{
  static const QdParameterType count_type = { .bits = 14 };
  static const QdParameterType length_type = {
    .bits = 16, .unit = "B", .curve = { QD_CURVE_POLYNOMIAL, .first_number = 1, .n_numbers = 2 }
  };
  static const double length_coefficients[] = { 7, 1 };
  QdDictionary *dictionary = dictionary_new ();
  QdParameter *parameters = qd_dictionary_make (dictionary, QdParameter, 2);
  QdEntry *entries = qd_dictionary_make (dictionary, QdEntry, 2);

  g_array_append_vals (dictionary->numbers, length_coefficients,
                       G_N_ELEMENTS (length_coefficients));
  parameters[0] = (QdParameter){ "SEQUENCE_COUNT", _ ("The sequence count in the primary header"),
                                 &count_type };
  parameters[1] =
      (QdParameter){ "PACKET_LENGTH", _ ("The length of the whole packet"), &length_type };
  entries[0] = (QdEntry){ &parameters[0], .bit_offset = { 18 } };
  entries[1] = (QdEntry){ &parameters[1] };

  dictionary->first_root = qd_dictionary_make (dictionary, QdContainer, 1);
  *dictionary->first_root = (QdContainer){ "PrimaryHeader", .entries = entries, .n_entries = 2 };
  return dictionary;
}

const char *
qd_parameter_type_get_label (const QdParameterType *type, QdInteger raw)
{
  for (guint i = 0; i < type->n_states; i++)
    if (raw >= type->states[i].first && raw <= type->states[i].last)
      return type->states[i].label;
  for (guint i = 0; i < type->n_codes; i++)
    if (raw == type->codes[i].first)
      return type->codes[i].label;
  return NULL;
}

QdLabel
qd_label_date (double time)
{
  const double unix_time = floor (time) - (double) QD_DAYS_FROM_1958_TO_1970 * QD_SECONDS_PER_DAY;
  g_autoptr (GDateTime) date =
      fabs (unix_time) < 1e12 ? g_date_time_new_from_unix_utc (unix_time) : NULL;
  QdLabel label = { "" };

  if (date != NULL)
    g_snprintf (label.text, sizeof label.text, "%04d-%02d-%02d", g_date_time_get_year (date),
                g_date_time_get_month (date), g_date_time_get_day_of_month (date));
  return label;
}

char *
qd_parameter_type_describe (const QdParameterType *type, double value)
{
  const char *label = type->n_states > 0 && fabs (value) < 0x1p64
                          ? qd_parameter_type_get_label (type, value)
                          : NULL;

  if (isnan (value))
    return g_strdup (_ ("invalid"));
  if (label != NULL)
    return g_strdup (label);
  if (type->is_time && *qd_label_date (type->epoch + value).text != '\0')
    return g_strjoin (" ", qd_label_date (type->epoch + value).text,
                      qd_label_clock (floor (type->epoch + value), 0).text, type->time_scale, NULL);
  return g_strjoin (
      " ", qd_label_number (value, value == floor (value) && fabs (value) < 1e15 ? 15 : 6).text,
      type->unit, NULL);
}

QdAlarmLevel
qd_alarm_check (const QdAlarm *alarm, double value)
{
  QdAlarmLevel level = QD_ALARM_NONE;

  for (guint i = 0; i < alarm->n_limits; i++)
    {
      const QdLimits *limits = &alarm->limits[i];

      if (limits->alarms_inside ? value >= limits->low && value <= limits->high
                                : value < limits->low || value > limits->high)
        level = MAX (level, limits->level);
    }
  return level;
}

gboolean
qd_alarm_overlaps (const QdAlarm *alarm, double min, double max)
{
  for (guint i = 0; i < alarm->n_limits; i++)
    {
      const QdLimits *limits = &alarm->limits[i];

      if (limits->alarms_inside ? max >= limits->low && min <= limits->high
                                : min < limits->low || max > limits->high)
        return TRUE;
    }
  return FALSE;
}

const char *
qd_alarm_level_get_name (QdAlarmLevel level)
{
  static const char *const names[QD_N_ALARM_LEVELS] = { "none",     "watch",  "warning", "distress",
                                                        "critical", "severe", "invalid" };

  return names[level];
}
