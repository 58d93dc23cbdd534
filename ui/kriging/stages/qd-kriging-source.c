#include "qd-kriging-source.h"

#include "qd-boundary-read.h"
#include "qd-column-contents.h"

static void
clear_source (gpointer data)
{
  QdKrigingSource *source = data;

  g_strfreev (source->column_names);
  g_strfreev (source->layers);
  for (guint i = 0; i < QD_MAX_SERIES; i++)
    qd_series_clear (&source->series[i]);
  g_clear_error (&source->failure);
  g_clear_pointer (&source->site, qd_site_unref);
  g_clear_pointer (&source->index, qd_sample_index_unref);
  g_mutex_clear (&source->lock);
}

void
qd_kriging_source_unref (gpointer source)
{
  g_atomic_rc_box_release_full (source, clear_source);
}

QdSampleParams
qd_kriging_get_sample_params (const QdKrigingSettings *settings)
{
  QdSampleParams params = settings->params.samples;

  if (settings->coordinates != QD_PARAM_UNSET)
    {
      params.lonlat = settings->coordinates == QD_KRIGING_LONLAT;
      params.planar = !params.lonlat;
    }
  return params;
}

/* Whether the user might do better than the guess, by naming other columns or another sheet. */
static gboolean
may_choose_again (const QdSampleTable *table,
                  const QdKrigingSettings *settings,
                  const GError *error)
{
  const QdSampleParams *params = &settings->params.samples;

  return table->cells != NULL && g_error_matches (error, QD_ERROR, QD_ERROR_INPUT)
         && params->x == NULL && params->y == NULL && params->value == NULL && !params->log
         && settings->coordinates == QD_PARAM_UNSET && params->crs == NULL && params->to_crs == NULL
         && ((qd_table_get_n_columns (table->cells) >= QD_N_ROLES
              && qd_columns_count_numeric (table->cells) >= 2)
             || (table->gis != NULL && g_strv_length (table->gis->layers) > 1));
}

static QdExtent
add_margin (const QdSamples *samples, const QdExtent *bulk)
{
  const double share = samples->lonlat ? 0.03 : 0.01, pole = samples->lonlat ? 90 : INFINITY;
  const double dx = share * qd_extent_width (bulk), dy = share * qd_extent_height (bulk);

  return (QdExtent){ bulk->x_min - dx, MAX (bulk->y_min - dy, -pole), bulk->x_max + dx,
                     MIN (bulk->y_max + dy, pole) };
}

static gboolean
check_for_boundary (const char *const *paths, const QdKrigingSettings *settings, GError **error)
{
  const guint n = g_strv_length ((GStrv) paths);

  for (guint i = n; i-- > 0 && (n == 2 || (n == 1 && settings->replaces_samples));)
    if (qd_boundary_sniff (paths[i]))
      {
        g_set_error_literal (error, QD_BOUNDARY_FOUND, i, paths[i]);
        return FALSE;
      }
  return TRUE;
}

/* @whole has the rows that @table was selected from, or is NULL. */
static void
read_site (QdKrigingSource *source,
           QdSampleTable *table,
           const QdSampleTable *whole,
           const QdKrigingSettings *settings,
           QdJob *job)
{
  const QdSampleParams params = qd_kriging_get_sample_params (settings);
  GStrv where = settings->params.table.where;
  QdExtent bulk;

  source->site = qd_site_read (table, &params, &settings->params.site, job, &source->failure);
  if (source->site == NULL)
    return;

  source->samples = source->site->samples;
  bulk = source->samples->bulk;
  if (whole != NULL)
    {
      qd_series_find (source->series, whole, where);
      qd_series_survey (source->series, whole, where, &params, &source->span, &bulk, job);
    }
  source->overview = add_margin (
      source->samples, source->site->boundary != NULL ? &source->site->boundary->extent : &bulk);
  source->index = qd_sample_index_new (source->samples, job, &source->failure);
}

gpointer
qd_kriging_source_load (const char *const *paths,
                        gconstpointer settings,
                        QdJob *job,
                        GError **error)
{
  QdKrigingParams params = *(const QdKrigingParams *) settings;
  GStrv where = g_steal_pointer (&params.table.where);
  g_autoptr (QdSampleTable) whole = NULL, selected = NULL;
  QdSampleTable *table;
  QdKrigingSource *source;

  if (!check_for_boundary (paths, settings, error)
      || (table = whole = qd_kriging_read_table (paths, &params, job, error)) == NULL
      || (where != NULL
          && (table = selected = qd_sample_table_select (whole, where, error)) == NULL))
    return NULL;

  source = g_atomic_rc_box_new (QdKrigingSource);
  *source = (QdKrigingSource){ g_strdupv (table->column_names),
                               table->gis != NULL ? g_strdupv (table->gis->layers) : NULL,
                               table->gis != NULL ? table->gis->layer : 0 };
  g_mutex_init (&source->lock);
  read_site (source, table, selected != NULL ? whole : NULL, settings, job);
  if (source->failure == NULL || may_choose_again (table, settings, source->failure))
    return source;

  g_propagate_error (error, g_steal_pointer (&source->failure));
  qd_kriging_source_unref (source);
  return NULL;
}
