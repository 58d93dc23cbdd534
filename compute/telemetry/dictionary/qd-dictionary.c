#include "qd-dictionary.h"

#include "qd-ticks.h"

typedef struct
{
  QdPartKey key;
  QdParameter parameter;
} Part;

static guint
part_hash (gconstpointer key)
{
  const QdPartKey *part = key;

  return g_direct_hash (part->whole) * 31
         + (part->member != NULL ? g_str_hash (part->member) : part->index);
}

static gboolean
part_equal (gconstpointer a, gconstpointer b)
{
  const QdPartKey *part = a, *other = b;

  return part->whole == other->whole && part->member == other->member && part->index == other->index
         && part->type == other->type;
}

static void
part_free (gpointer data)
{
  g_free ((char *) ((Part *) data)->parameter.name);
  g_free (data);
}

QdParameterParts *
qd_parameter_parts_new (void)
{
  return g_hash_table_new_full (part_hash, part_equal, part_free, NULL);
}

QdDictionary *
qd_dictionary_new (void)
{
  QdDictionary *dictionary = g_atomic_rc_box_new0 (QdDictionary);

  dictionary->memory = g_ptr_array_new_with_free_func (g_free);
  dictionary->numbers = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (double)), 1);
  dictionary->stamp = qd_stamp_new ();
  dictionary->parameters = g_ptr_array_new ();
  dictionary->algorithms = g_array_new (FALSE, FALSE, sizeof (QdAlgorithm));
  dictionary->formulas = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  dictionary->shared_curves = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  dictionary->parts = qd_parameter_parts_new ();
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
}

void
qd_dictionary_unref (QdDictionary *dictionary)
{
  g_atomic_rc_box_release_full (dictionary, dictionary_clear);
}

const QdParameter *
qd_dictionary_get_part (const QdDictionary *dictionary, QdParameterParts *parts, QdPartKey key)
{
  static GMutex lock;
  QD_LOCK_SCOPE (&lock);
  Part *part = g_hash_table_lookup (dictionary->parts, &key);

  if (part == NULL && (part = g_hash_table_lookup (parts, &key)) == NULL)
    {
      const char *name = key.member != NULL
                             ? g_strdup_printf ("%s.%s", key.whole->name, key.member)
                             : g_strdup_printf ("%s[%u]", key.whole->name, key.index);

      part = g_new (Part, 1);
      *part =
          (Part){ key,
                  { name, key.whole->description, key.type, .is_sent = TRUE, .part = &part->key } };
      g_hash_table_add (parts, part);
    }
  return &part->parameter;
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

const char *
qd_alarm_level_get_name (QdAlarmLevel level)
{
  static const char *const names[QD_N_ALARM_LEVELS] = { "none",     "watch",  "warning", "distress",
                                                        "critical", "severe", "invalid" };

  return names[level];
}
