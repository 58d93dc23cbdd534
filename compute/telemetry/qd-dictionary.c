#include "qd-dictionary-private.h"

#include "qd-file.h"
#include "qd-text.h"

#define SNIFFED_BYTES 8192

static QdDictionary *
dictionary_new (void)
{
  QdDictionary *dictionary = g_atomic_rc_box_new0 (QdDictionary);

  dictionary->memory = g_ptr_array_new_with_free_func (g_free);
  dictionary->numbers = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (double)), 1);
  dictionary->stamp = qd_stamp_new ();
  return dictionary;
}

static void
dictionary_clear (gpointer data)
{
  QdDictionary *dictionary = data;

  g_ptr_array_unref (dictionary->memory);
  g_array_unref (dictionary->numbers);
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
                        : strstr (text, "data_type") != NULL && strstr (text, "bit_length") != NULL;
}

QdDictionary *
qd_dictionary_read (const char *path, GBytes *bytes, int apid, QdJob *job, GError **error)
{
  g_autoptr (QdDictionary) dictionary = dictionary_new ();
  g_autofree char *text = skim (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));

  dictionary->name = qd_dictionary_keep (dictionary, g_filename_display_basename (path));
  if (text[0] == '<' ? qd_dictionary_parse_xtce (dictionary, bytes, job, error)
                     : qd_dictionary_parse_csv (dictionary, bytes, apid, job, error))
    return g_steal_pointer (&dictionary);

  qd_file_prefix_error (error, path);
  return NULL;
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
  entries[0] = (QdEntry){ &parameters[0], .bit_offset = 18 };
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
  return NULL;
}

QdAlarmLevel
qd_parameter_type_check_limits (const QdParameterType *type, double value)
{
  QdAlarmLevel level = type->has_limits ? QD_ALARM_SEVERE : QD_ALARM_NONE;

  while (level > QD_ALARM_NONE
         && !(value < type->limits[level].low || value > type->limits[level].high))
    level--;
  return level;
}

const char *
qd_alarm_level_get_name (QdAlarmLevel level)
{
  static const char *const names[QD_N_ALARM_LEVELS] = { "none",     "watch",    "warning",
                                                        "distress", "critical", "severe" };

  return names[level];
}
