#include "qd-series.h"

#include "qd-column-names.h"
#include "qd-date-cells.h"

#define MAX_VALUES 1000

/* Of more steps, so many that are evenly spread stand for all. */
#define MAX_SURVEYED 60

static gboolean
is_about (const char *condition, const char *column)
{
  return g_str_has_prefix (condition, column) && condition[strlen (column)] == '=';
}

/* NULL if there is none. */
static char **
find_condition (GStrv where, const char *column)
{
  for (; where != NULL && *where != NULL; where++)
    if (is_about (*where, column))
      return where;
  return NULL;
}

typedef struct
{
  double number;
  char *date, *value;
} Key;

static int
compare_keys (gconstpointer first, gconstpointer second)
{
  const Key *a = first, *b = second;

  return a->number != b->number ? (a->number > b->number) - (a->number < b->number)
                                : g_strcmp0 (a->date, b->date);
}

/* Fails unless all are numbers, or all dates that can be read in this way. */
static gboolean
sort_values (GStrv values, const QdTable *table, guint column, gboolean has_month_first)
{
  g_autoptr (GPtrArray) dates = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) keys = g_array_new (FALSE, FALSE, sizeof (Key));

  for (char **value = values; *value != NULL; value++)
    {
      Key key = { 0, qd_date_to_iso (*value, has_month_first), *value };

      g_ptr_array_add (dates, key.date);
      if (key.date == NULL && !qd_table_parse_number (table, column, *value, &key.number))
        return FALSE;
      g_array_append_val (keys, key);
    }
  g_array_sort (keys, compare_keys);
  for (guint i = 0; i < keys->len; i++)
    values[i] = g_array_index (keys, Key, i).value;
  return TRUE;
}

static gboolean
read_series (QdSelectionSeries *series, const QdSampleTable *whole, GStrv where, char **condition)
{
  g_autoptr (GPtrArray) others = g_ptr_array_new_null_terminated (1, NULL, TRUE), values = NULL;
  g_autoptr (QdSampleTable) table = NULL;
  g_autofree char *name = g_strndup (*condition, strcspn (*condition, "="));
  const int column = qd_table_find_column (whole->cells, name);

  for (char **other = where; *other != NULL; other++)
    if (!is_about (*other, name))
      g_ptr_array_add (others, *other);
  if (column < 0 || others->len + 1 != g_strv_length (where)
      || (table = qd_sample_table_select (whole, (GStrv) others->pdata, NULL)) == NULL)
    return FALSE;

  values = qd_column_list_values (table->cells, column, NULL, qd_table_get_n_rows (table->cells),
                                  MAX_VALUES);
  g_ptr_array_add (values, NULL);
  *series = (QdSelectionSeries){ g_steal_pointer (&name), g_strdupv ((GStrv) values->pdata) };
  if (!sort_values (series->values, table->cells, column, FALSE))
    sort_values (series->values, table->cells, column, TRUE);
  series->is_ordered = qd_sample_table_has_steps (table, series->column, series->values);
  return qd_series_get_position (series, where) >= 0;
}

void
qd_series_find (QdSelectionSeries series[QD_MAX_SERIES], const QdSampleTable *whole, GStrv where)
{
  guint n = 0;

  for (char **condition = where; *condition != NULL && n < QD_MAX_SERIES; condition++)
    if (read_series (&series[n], whole, where, condition))
      n++;
    else
      qd_series_clear (&series[n]);
}

void
qd_series_clear (QdSelectionSeries *series)
{
  g_free (series->column);
  g_strfreev (series->values);
  *series = (QdSelectionSeries){ 0 };
}

int
qd_series_get_position (const QdSelectionSeries *series, GStrv where)
{
  char **condition = series->column != NULL ? find_condition (where, series->column) : NULL;

  for (int i = 0; condition != NULL && series->values[i] != NULL; i++)
    if (g_ascii_strcasecmp (series->values[i], *condition + strlen (series->column) + 1) == 0)
      return i;
  return -1;
}

void
qd_series_set_position (const QdSelectionSeries *series, GStrv where, guint position)
{
  char **condition = find_condition (where, series->column);

  g_free (*condition);
  *condition = g_strconcat (series->column, "=", series->values[position], NULL);
}

/* @step counts through every combination of the ordered series. NULL for one without samples. */
static QdSamples *
read_step (const QdSelectionSeries *series,
           const QdSampleTable *whole,
           GStrv where,
           gsize step,
           const QdSampleParams *params,
           QdJob *job)
{
  g_auto (GStrv) picked = g_strdupv (where);
  g_autoptr (QdSampleTable) table = NULL;

  for (guint i = 0; i < QD_MAX_SERIES; i++)
    if (series[i].is_ordered)
      {
        qd_series_set_position (&series[i], picked, step % g_strv_length (series[i].values));
        step /= g_strv_length (series[i].values);
      }
  table = qd_sample_table_select (whole, picked, NULL);
  return table != NULL ? qd_samples_read (table, params, job, NULL) : NULL;
}

/* On a job of its own, since the warnings of other steps are not about the one on show. */
void
qd_series_survey (const QdSelectionSeries series[QD_MAX_SERIES],
                  const QdSampleTable *whole,
                  GStrv where,
                  const QdSampleParams *params,
                  QdScaleSpan *span,
                  QdExtent *bulk,
                  QdJob *job)
{
  g_autoptr (QdJob) aside =
      qd_job_new (&(QdTarget){ QD_BACKEND_OPENMP, QD_PARAM_UNSET, qd_job_get_threads (job) },
                  &(QdJobOptions){ .is_unusual = TRUE }, qd_job_get_cancellable (job));
  gsize n_steps = 1, n_surveyed;

  for (guint i = 0; i < QD_MAX_SERIES; i++)
    n_steps *= series[i].is_ordered ? g_strv_length (series[i].values) : 1;
  n_surveyed = MIN (n_steps, MAX_SURVEYED);

  for (gsize i = 0; i < n_surveyed && n_steps > 1 && !qd_job_check_cancelled (job, NULL); i++)
    {
      g_autoptr (QdSamples) samples =
          read_step (series, whole, where, i * (n_steps - 1) / (n_surveyed - 1), params, aside);

      if (samples == NULL)
        continue;
      qd_scale_span_add (span, samples);
      *bulk = (QdExtent){ MIN (bulk->x_min, samples->bulk.x_min),
                          MIN (bulk->y_min, samples->bulk.y_min),
                          MAX (bulk->x_max, samples->bulk.x_max),
                          MAX (bulk->y_max, samples->bulk.y_max) };
    }
}

char *
qd_series_name_quantity (const QdSelectionSeries series[QD_MAX_SERIES], GStrv where)
{
  GString *name = g_string_new (NULL);

  for (; where != NULL && *where != NULL; where++)
    {
      gboolean is_step = FALSE;

      for (guint i = 0; i < QD_MAX_SERIES; i++)
        is_step |= series[i].is_ordered && is_about (*where, series[i].column);
      if (!is_step)
        g_string_append_printf (name, "%s\n", *where);
    }
  return g_string_free (name, FALSE);
}
