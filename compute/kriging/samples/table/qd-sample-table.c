#include "qd-sample-table.h"

#include "qd-column-names.h"
#include "qd-date-cells.h"
#include "qd-file.h"
#include "qd-params.h"
#include "qd-question.h"

#define SNIFFED_BYTES (64 << 10)
#define MAX_GROUPS 1000

static GStrv
name_columns (const QdTable *table)
{
  GStrv names = g_new0 (char *, qd_table_get_n_columns (table) + 1);

  for (guint column = 0; column < qd_table_get_n_columns (table); column++)
    {
      const char *name = qd_table_get_name (table, column);

      names[column] =
          name != NULL && *name != '\0' ? g_strdup (name) : g_strdup_printf ("%u", column + 1);
    }
  return names;
}

gboolean
qd_sample_table_check_layer (const QdGisTable *gis,
                             const QdSampleTableParams *params,
                             GError **error)
{
  if (params->layer != NULL || gis->suitable->len == 1)
    return TRUE;

  (void) qd_ask (
      error,
      params->layer_param != NULL
          ? _ ("The file has %u layers or sheets that could be meant. Which one is to be read?")
          : _ (
              "The file has %u layers or sheets that could hold the samples. Which one is to be read?"),
      gis->suitable->len);
  for (guint i = 0; i < gis->suitable->len; i++)
    {
      const char *name = gis->layers[g_array_index (gis->suitable, int, i)];

      qd_offer (error, name, params->layer_param != NULL ? params->layer_param : "layer", name,
                NULL);
    }
  return FALSE;
}

/* GDAL reads its formats by itself, so of those the head is enough. */
static GBytes *
read_file (const char *path, int threads, GError **error)
{
  g_autoptr (QdInput) input = qd_input_open (path, error);
  g_autoptr (GBytes) head = NULL;

  if (input == NULL || !qd_file_check_not_empty (path, qd_input_get_size (input), error)
      || (head = qd_input_read_head (input, SNIFFED_BYTES, error)) == NULL)
    return NULL;
  if (qd_gis_sniff (g_bytes_get_data (head, NULL), g_bytes_get_size (head)))
    return g_steal_pointer (&head);
  if (qd_file_check_size (qd_input_get_size (input), QD_MAX_TABLE_MEGABYTES, error))
    return qd_input_read_whole_on_threads (input, threads, error);
  qd_file_prefix_error (error, path);
  return NULL;
}

static gboolean
parse (QdSampleTable *table,
       GBytes *bytes,
       const QdSampleTableParams *params,
       int threads,
       GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);
  const gboolean is_gis = qd_gis_sniff (data, MIN (size, SNIFFED_BYTES));

  if (!is_gis && params->layer != NULL)
    return qd_fail (error, QD_ERROR_USAGE, _ ("A table in text has no layers."));
  if (is_gis
      && ((table->gis = qd_gis_read_table (table->path, params->layer, params->encoding, error))
              == NULL
          || !qd_sample_table_check_layer (table->gis, params, error)))
    return FALSE;

  table->cells = is_gis ? qd_table_parse (table->gis->csv, NULL, threads, error)
                        : qd_table_parse (bytes, params->encoding, threads, error);
  if (table->cells == NULL)
    return FALSE;
  if (params->decimal != QD_PARAM_UNSET)
    qd_table_set_decimal_mark (table->cells, params->decimal == QD_DECIMAL_COMMA ? ',' : '.');
  table->column_names = name_columns (table->cells);
  table->is_synthetic = size > strlen (QD_SYNTHETIC_MARK)
                        && memcmp (data, QD_SYNTHETIC_MARK, strlen (QD_SYNTHETIC_MARK)) == 0;
  qd_rows_drop_summaries (table->cells);
  return qd_rows_select (table->cells, params->where, &table->selection, error);
}

QdSampleTable *
qd_sample_table_read (const char *path,
                      const QdSampleTableParams *params,
                      int threads,
                      GError **error)
{
  g_autoptr (QdSampleTable) table = g_new0 (QdSampleTable, 1);
  g_autoptr (GBytes) bytes = read_file (path, threads, error);

  table->path = g_strdup (path);
  table->params = *params;
  if (bytes == NULL)
    return NULL;
  if (parse (table, bytes, params, threads, error))
    return g_steal_pointer (&table);
  qd_file_prefix_error (error, path);
  return NULL;
}

QdSampleTable *
qd_sample_table_select (const QdSampleTable *whole, GStrv where, GError **error)
{
  g_autoptr (QdSampleTable) table = g_memdup2 (whole, sizeof *whole);

  table->is_view = TRUE;
  table->params.where = where;
  table->selection = NULL;
  if ((table->cells = qd_table_new_view (whole->cells, error)) != NULL
      && qd_rows_select (table->cells, where, &table->selection, error))
    return g_steal_pointer (&table);
  qd_file_prefix_error (error, whole->path);
  return NULL;
}

void
qd_sample_table_free (QdSampleTable *table)
{
  if (!table->is_view)
    {
      g_free (table->path);
      g_clear_pointer (&table->gis, qd_gis_table_free);
      g_strfreev (table->column_names);
    }
  g_clear_pointer (&table->cells, qd_table_free);
  g_free (table->selection);
  g_free (table);
}

GStrv
qd_sample_table_list_values (const QdSampleTable *table, const char *column, GError **error)
{
  const int number = qd_column_find (table->cells, column, error);
  g_autoptr (GPtrArray) values =
      number < 0 ? NULL
                 : qd_column_list_values (table->cells, number, NULL,
                                          qd_table_get_n_rows (table->cells), MAX_GROUPS + 1);

  if (values != NULL && values->len <= MAX_GROUPS)
    {
      g_ptr_array_add (values, NULL);
      return g_strdupv ((GStrv) values->pdata);
    }
  if (values != NULL)
    g_set_error (
        error, QD_ERROR, QD_ERROR_INPUT,
        _ ("The column “%s” has more than %d different values, which are too many for one result each."),
        column, MAX_GROUPS);
  qd_file_prefix_error (error, table->path);
  return NULL;
}

gboolean
qd_sample_table_has_steps (const QdSampleTable *table, const char *column, GStrv values)
{
  const int number = qd_table_find_column (table->cells, column);

  if (number < 0 || qd_column_is_named (table->cells, number, QD_NAME_ANALYTE))
    return FALSE;
  if (qd_column_is_named (table->cells, number, QD_NAME_TIME)
      || qd_column_is_named (table->cells, number, QD_NAME_LEVEL))
    return TRUE;

  for (char **value = values; *value != NULL; value++)
    {
      g_autofree char *day_first = qd_date_to_iso (*value, FALSE),
                      *month_first = qd_date_to_iso (*value, TRUE);

      if (day_first == NULL && month_first == NULL
          && !qd_table_parse_number (table->cells, number, *value, &(double){ 0 }))
        return FALSE;
    }
  return TRUE;
}
