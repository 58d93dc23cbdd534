#include "qd-parameter-attributes.h"

#include "qd-ticks.h"

/* CF has no ranges of flag values, so a state that is a range is listed value by value. */
#define MAX_FLAGS_OF_STATE 256

/* Texts are copied several times, into buffers that double. */
#define BYTES_PER_CHARACTER 8
#define BYTES_PER_NUMBER 96

char *
qd_netcdf_make_word (const char *text, const char *others)
{
  /* netCDF-C looks names up in this form. */
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autofree char *normal = g_utf8_normalize (valid, -1, G_NORMALIZE_NFC);
  GString *word = g_string_new (*text == '\0' ? "_" : "");

  for (const char *next = normal; *next != '\0'; next = g_utf8_next_char (next))
    {
      const gunichar character = g_utf8_get_char (next);

      g_string_append_unichar (
          word, g_unichar_isalnum (character) || strchr (others, *next) != NULL ? character : '_');
    }
  return g_string_free (word, FALSE);
}

/* Not valid_range, because readers would hide the very values that are out of limits. */
static void
add_limits (const QdAlarm *alarm, QdNetcdfWriter *file)
{
  g_autofree long double *ends = NULL;

  if (alarm == NULL || alarm->n_limits == 0)
    return;

  ends = g_new (long double, 2 * (gsize) alarm->n_limits);
  for (QdAlarmLevel level = QD_ALARM_WATCH; level < QD_N_ALARM_LEVELS; level++)
    for (gboolean is_band = FALSE; is_band <= TRUE; is_band++)
      {
        g_autofree char *name = g_strconcat (is_band ? "alarm_band_" : "limits_",
                                             qd_alarm_level_get_name (level), NULL);
        gsize n_ends = 0;

        for (const QdLimits *each = alarm->limits; each < alarm->limits + alarm->n_limits; each++)
          if (each->level == level && !each->alarms_inside == !is_band)
            {
              ends[n_ends++] = each->low;
              ends[n_ends++] = each->high;
            }
        qd_netcdf_writer_add_numbers (file, name, QD_NETCDF_DOUBLE, ends, n_ends);
      }
}

/* Readers turn whatever has "since" in its units into dates. Some refuse the whole file if that
 * fails, as it does for "ms since boot" or a damaged stamp. */
void
qd_parameter_add_value_attributes (const QdParameterType *type, QdNetcdfWriter *file)
{
  if (type->unit != NULL && *type->unit != '\0')
    qd_netcdf_writer_add_text (
        file, strstr (type->unit, "since") == NULL ? "units" : "dictionary_units", type->unit);
  if (type->is_time && *qd_label_date (type->epoch).text != '\0')
    {
      QD_PLAIN_LOCALE_SCOPE;
      g_autofree char *epoch =
          g_strjoin (" ", qd_label_date (type->epoch).text,
                     qd_label_clock (type->epoch, type->epoch == floor (type->epoch) ? 0 : 3).text,
                     type->time_scale, NULL);

      qd_netcdf_writer_add_text (file, "epoch", epoch);
    }
  add_limits (&type->alarm, file);
}

static const QdState *
get_states (const QdParameterType *type, guint *n_states)
{
  *n_states = type->n_states > 0 ? type->n_states : type->n_codes;
  return type->n_states > 0 ? type->states : type->codes;
}

QdIntegerSpan
qd_parameter_cover_states (const QdParameterType *type, QdIntegerSpan span)
{
  guint n_states;
  const QdState *states = get_states (type, &n_states);

  for (guint i = 0; i < n_states && span.max <= G_MAXINT64; i++)
    if (states[i].first >= G_MININT32 && states[i].first <= G_MAXUINT32)
      span = (QdIntegerSpan){ MIN (span.min, states[i].first), MAX (span.max, states[i].first) };
  return span;
}

/* Of a range, the first value and those that the capture may have. */
static void
add_flags (const QdParameterType *type,
           QdIntegerSpan span,
           QdNetcdfType stored,
           QdNetcdfWriter *file)
{
  const QdIntegerSpan listed = qd_parameter_cover_states (type, span);
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (long double));
  g_autoptr (GString) meanings = g_string_new (NULL);
  guint n_states;
  const QdState *states = get_states (type, &n_states);

  for (guint i = 0; i < n_states; i++)
    {
      g_autofree char *word = qd_netcdf_make_word (states[i].label, "-.+@");
      const QdInteger last = MIN (states[i].last, MAX (states[i].first, span.max));
      QdInteger value = states[i].first;

      for (guint n = 0; n < MAX_FLAGS_OF_STATE && value <= last;
           n++, value = MAX (value + 1, span.min))
        if (value >= listed.min && value <= listed.max
            && qd_parameter_type_get_label (type, value) == states[i].label)
          {
            g_array_append_val (values, (long double){ value });
            g_string_append (g_string_append (meanings, values->len > 1 ? " " : ""), word);
          }
    }
  qd_netcdf_writer_add_numbers (file, "flag_values", stored, (long double *) values->data,
                                values->len);
  qd_netcdf_writer_add_text (file, "flag_meanings", values->len > 0 ? meanings->str : NULL);
}

/* The states as the dictionary has them, a line each: "0: Safe mode" or "1..5: Science". */
static void
add_labels (const QdParameterType *type, QdNetcdfWriter *file)
{
  g_autoptr (GString) lines = g_string_new (NULL);
  guint n_states;
  const QdState *states = get_states (type, &n_states);

  for (guint i = 0; i < n_states; i++)
    {
      g_string_append_printf (lines, "%s%.0Lf", i > 0 ? "\n" : "", (long double) states[i].first);
      if (states[i].last > states[i].first)
        g_string_append_printf (lines, "..%.0Lf", (long double) states[i].last);
      g_string_append_printf (lines, ": %s", states[i].label);
    }
  qd_netcdf_writer_add_text (file, "labels", n_states > 0 ? lines->str : NULL);
}

void
qd_parameter_add_raw_attributes (const QdParameterType *type,
                                 QdIntegerSpan span,
                                 QdNetcdfType stored,
                                 QdNetcdfWriter *file)
{
  add_flags (type, span, stored, file);
  add_labels (type, file);
  add_limits (type->alarm.of_raw, file);
}

gsize
qd_parameter_measure_attributes (const QdParameter *parameter)
{
  const QdParameterType *type = parameter->type;
  gsize size = 2 * (gsize) type->alarm.n_limits * BYTES_PER_NUMBER;
  guint n_states;
  const QdState *states = get_states (type, &n_states);

  if (parameter->description != NULL)
    size += 2 * strlen (parameter->description) * BYTES_PER_CHARACTER;
  for (guint i = 0; i < n_states; i++)
    size += (CLAMP (states[i].last - states[i].first, 0, MAX_FLAGS_OF_STATE) + 2)
            * (strlen (states[i].label) * BYTES_PER_CHARACTER + BYTES_PER_NUMBER);
  return size;
}
