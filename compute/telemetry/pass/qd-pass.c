#include "qd-pass.h"

#include "qd-ticks.h"

#define MAX_SUGGESTIONS 8

static void
pass_clear (gpointer data)
{
  QdPass *pass = data;

  g_ptr_array_unref (pass->rules.notes);
  g_ptr_array_unref (pass->series);
  g_ptr_array_unref (pass->checkpoints);
  g_clear_pointer (&pass->events, g_array_unref);
  g_hash_table_unref (pass->rules.parts);
  qd_capture_unref (pass->capture);
}

void
qd_pass_unref (QdPass *pass)
{
  g_atomic_rc_box_release_full (pass, pass_clear);
}

int
qd_series_compare_places (gconstpointer a, gconstpointer b)
{
  const QdSeries *series = *(QdSeries *const *) a, *other = *(QdSeries *const *) b;

  return series->apid != other->apid ? (int) series->apid - (int) other->apid
                                     : (int) series->order - (int) other->order;
}

double
qd_statistics_get_min (const QdStatistics *statistics)
{
  return fmin (statistics->n_integers > 0 ? (double) statistics->integer_min : NAN,
               statistics->n_reals > 0 ? statistics->real_min : NAN);
}

double
qd_statistics_get_max (const QdStatistics *statistics)
{
  return fmax (statistics->n_integers > 0 ? (double) statistics->integer_max : NAN,
               statistics->n_reals > 0 ? statistics->real_max : NAN);
}

double
qd_statistics_get_sum (const QdStatistics *statistics)
{
  return (double) statistics->integer_sum + statistics->real_sum;
}

static gboolean
statistics_equal (const QdStatistics *a, const QdStatistics *b)
{
  return a->n_integers == b->n_integers && a->integer_min == b->integer_min
         && a->integer_max == b->integer_max && a->integer_sum == b->integer_sum
         && a->n_reals == b->n_reals && a->real_min == b->real_min && a->real_max == b->real_max
         && qd_value_from_double (a->real_sum) == qd_value_from_double (b->real_sum);
}

gboolean
qd_pass_equal (gconstpointer one, gconstpointer another)
{
  const QdPass *pass = one, *other = another;

  if (memcmp (&pass->counts, &other->counts, sizeof pass->counts) != 0
      || pass->series->len != other->series->len)
    return FALSE;

  for (guint i = 0; i < pass->series->len; i++)
    {
      const QdSeries *a = pass->series->pdata[i], *b = other->series->pdata[i];

      if (a->count != b->count || memcmp (a->alarms, b->alarms, sizeof a->alarms) != 0
          || !statistics_equal (&a->values, &b->values) || !statistics_equal (&a->raw, &b->raw))
        return FALSE;
    }
  return TRUE;
}

/* The first few numeric parameters whose names hold @part, in any case. */
static char *
list_names (const QdPass *pass, const char *part)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0, n = 0; i < pass->series->len && n <= MAX_SUGGESTIONS; i++)
    {
      const QdParameter *parameter = qd_pass_get_series (pass, i)->parameter;

      if (qd_parameter_type_is_numeric (parameter->type)
          && strcasestr (parameter->name, part) != NULL)
        {
          g_string_append (names, n > 0 ? ", " : "");
          g_string_append (names, n++ < MAX_SUGGESTIONS ? parameter->name : "…");
        }
    }
  return g_string_free (names, FALSE);
}

const QdSeries *
qd_pass_find_series (const QdPass *pass, const char *name, GError **error)
{
  g_autofree char *similar = NULL;
  char *slash;
  const guint64 apid = g_ascii_strtoull (name, &slash, 10);

  for (guint i = 0; i < pass->series->len; i++)
    {
      const QdSeries *series = pass->series->pdata[i];

      if (qd_parameter_type_is_numeric (series->parameter->type)
          && (g_str_equal (name, series->parameter->name)
              || (slash > name && *slash == '/' && apid == series->apid
                  && g_str_equal (slash + 1, series->parameter->name))))
        return series;
    }

  similar = list_names (pass, name);
  if (*similar != '\0')
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("%s has no numeric parameter called “%s”, but it has %s."),
                         pass->capture->name, name, similar);
  return qd_fail_null (error, QD_ERROR_INPUT, _ ("%s has no numeric parameter called “%s”."),
                       pass->capture->name, name);
}

const QdCheckpoint *
qd_pass_find_checkpoint (const QdPass *pass, double position)
{
  for (guint i = pass->checkpoints->len; i-- > 0;)
    if (qd_pass_get_position (pass, ((const QdCheckpoint *) pass->checkpoints->pdata[i])->furthest)
        < position)
      return pass->checkpoints->pdata[i];
  return NULL;
}

QdLabel
qd_pass_label_time (const QdPass *pass, double time, gboolean with_date)
{
  const double elapsed = floor (time - qd_pass_get_origin (pass));
  QdLabel label = qd_label_clock (elapsed, 0);

  if (pass->time_base == QD_TIME_PACKETS)
    g_snprintf (label.text, sizeof label.text, _ ("packet %s"),
                qd_label_count (MAX (time, 0)).text);
  else if (pass->time_base == QD_TIME_CALENDAR && with_date)
    g_snprintf (label.text, sizeof label.text, "%s %s%s%s", qd_label_date (time).text,
                qd_label_clock (elapsed, 0).text, pass->time_scale != NULL ? " " : "",
                pass->time_scale != NULL ? pass->time_scale : "");
  else if (pass->time_base == QD_TIME_SECONDS && pass->end - pass->start >= QD_SECONDS_PER_DAY)
    g_snprintf (label.text, sizeof label.text, _ ("%s s"), qd_label_count (MAX (elapsed, 0)).text);
  return label;
}

gsize
qd_pass_measure_listing (const QdPass *pass, gsize entry_bytes)
{
  gsize size = (QD_N_APIDS + pass->events->len) * entry_bytes;

  for (guint i = 0; i < pass->series->len && qd_capture_has_dictionary (pass->capture); i++)
    {
      const QdSeries *series = pass->series->pdata[i];
      guint n_entries = 1 + series->is_calibrated;

      /* Each level of alarm has one, and an event that names the parameter. */
      for (guint level = QD_ALARM_WATCH; level < QD_N_ALARM_LEVELS; level++)
        n_entries += series->alarms[level] > 0;
      size += n_entries * (entry_bytes + 3 * strlen (series->parameter->name));
    }
  return size;
}
