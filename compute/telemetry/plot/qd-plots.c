#include "qd-plots.h"

#define SUGGESTED_PLOTS 4

/* Bits that are not really a float give absurd sizes. */
static gboolean
has_plausible_reals (const QdStatistics *values)
{
  const double range = values->real_max - values->real_min;

  return values->n_reals > 0 && range > 1e-4 && range < 1e10;
}

static int
rank_series (const QdPass *pass, const QdSeries *series)
{
  const QdParameterType *type = series->parameter->type;
  const gboolean changes =
      qd_statistics_get_max (&series->values) > qd_statistics_get_min (&series->values);
  /* The replay opens near the start, where a series that comes later would be an empty plot. */
  const int early = series->first_packet <= pass->counts.packets / 4 ? 5 : 0;

  if (!qd_parameter_type_is_numeric (type))
    return 0;
  if (!changes || series->is_header)
    return 1 + changes;
  for (QdAlarmLevel level = QD_ALARM_WATCH; level < QD_N_ALARM_LEVELS; level++)
    if (series->alarms[level] > 0)
      return 12;
  if (type->alarm.n_limits > 0)
    return early + 6;
  if (series->values.n_reals > 0)
    return early + (has_plausible_reals (&series->values) ? 5 : 3);
  return early + 3 + (series->n_decreases > 1);
}

static int
compare_ranks (gconstpointer a, gconstpointer b, gpointer pass)
{
  const QdSeries *series = *(QdSeries *const *) a, *other = *(QdSeries *const *) b;
  const int difference = rank_series (pass, other) - rank_series (pass, series);

  return difference != 0 ? difference
                         : (other->count > series->count) - (other->count < series->count);
}

static void
suggest_series (QdPlots *plots)
{
  const QdPass *pass = plots->pass;
  g_autoptr (GPtrArray) ranked = g_ptr_array_new ();

  for (guint i = 0; i < pass->series->len; i++)
    if (rank_series (pass, pass->series->pdata[i]) > 0)
      g_ptr_array_add (ranked, pass->series->pdata[i]);
  g_ptr_array_sort_with_data (ranked, compare_ranks, (gpointer) pass);
  for (; plots->count < MIN (ranked->len, SUGGESTED_PLOTS); plots->count++)
    plots->series[plots->count] = ranked->pdata[plots->count];
  qsort (plots->series, plots->count, sizeof (gpointer), qd_series_compare_places);
}

/* A name may itself hold a plus or a comma, so the longest that fits is taken. */
static const QdSeries *
take_name (const QdPass *pass, const char **text, GError **error)
{
  const char *first_end = *text + strcspn (*text, "+,");

  for (const char *end = *text + strlen (*text); end >= first_end; end--)
    if (strchr ("+,", *end) != NULL)
      {
        g_autofree char *name = g_strstrip (g_strndup (*text, end - *text));
        const QdSeries *series = qd_pass_find_series (pass, name, end == first_end ? error : NULL);

        if (series != NULL)
          {
            *text = end;
            return series;
          }
      }
  return NULL;
}

gboolean
qd_plots_parse (QdPlots *plots, const QdPass *pass, const char *text, GError **error)
{
  *plots = (QdPlots){ pass };
  if (text == NULL)
    suggest_series (plots);
  for (gboolean is_overlaid = FALSE; text != NULL && *text != '\0'; text += *text != '\0')
    {
      const QdSeries *series = take_name (pass, &text, error);

      if (series == NULL)
        return FALSE;
      if (plots->count == QD_MAX_PLOTS)
        return qd_fail (error, QD_ERROR_USAGE, _ ("At most %d parameters can be plotted together."),
                        QD_MAX_PLOTS);
      plots->is_overlaid[plots->count] = is_overlaid;
      plots->series[plots->count++] = series;
      is_overlaid = *text == '+';
    }
  return TRUE;
}

char *
qd_plots_format (const QdPlots *plots)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < plots->count; i++)
    g_string_append_printf (text, "%s%u/%s",
                            i == 0                  ? ""
                            : plots->is_overlaid[i] ? "+"
                                                    : ",",
                            plots->series[i]->apid, plots->series[i]->parameter->name);
  return g_string_free (text, FALSE);
}

guint
qd_plots_find (const QdPlots *plots, const QdSeries *series)
{
  guint index = 0;

  while (index < plots->count && plots->series[index] != series)
    index++;
  return index;
}

void
qd_plots_remove (QdPlots *plots, const QdSeries *series)
{
  guint index = qd_plots_find (plots, series);

  if (index == plots->count)
    return;
  if (index + 1 < plots->count)
    plots->is_overlaid[index + 1] &= plots->is_overlaid[index];
  for (plots->count--; index < plots->count; index++)
    {
      plots->series[index] = plots->series[index + 1];
      plots->is_overlaid[index] = plots->is_overlaid[index + 1];
    }
}

void
qd_plots_add (QdPlots *plots, const QdSeries *series, const QdSeries *over)
{
  guint index;

  qd_plots_remove (plots, series);
  if (plots->count == QD_MAX_PLOTS)
    qd_plots_remove (plots, plots->series[plots->series[0] == over]);
  index = MIN (qd_plots_find (plots, over) + 1, plots->count);
  while (index < plots->count && plots->is_overlaid[index])
    index++;
  for (guint i = plots->count++; i > index; i--)
    {
      plots->series[i] = plots->series[i - 1];
      plots->is_overlaid[i] = plots->is_overlaid[i - 1];
    }
  plots->series[index] = series;
  plots->is_overlaid[index] = over != NULL && index > 0;
}

gboolean
qd_plots_check_not_empty (const QdPlots *plots, GError **error)
{
  return plots->count > 0
         || qd_fail (error, QD_ERROR_INPUT, _ ("%s has no values to plot."),
                     plots->pass->capture->name);
}
