#include "qd-kriging-source.h"

#include "qd-boundary-read.h"
#include "qd-column-contents.h"
#include "qd-esri-grid.h"
#include "qd-file.h"
#include "qd-question.h"

#define SNIFFED_BYTES 256

/* So many polygons with values are samples, at their centroids. Fewer are a boundary. */
#define MIN_POLYGON_SAMPLES 10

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

/* Sets @is_short if the table has only a few rows. */
static QdKrigingSource *
read_source (const char *const *paths,
             gconstpointer settings,
             gboolean *is_short,
             QdJob *job,
             GError **error)
{
  QdKrigingParams params = *(const QdKrigingParams *) settings;
  GStrv where = g_steal_pointer (&params.table.where);
  g_autoptr (QdSampleTable) whole = NULL, selected = NULL;
  QdSampleTable *table;
  QdKrigingSource *source;

  if ((table = whole = qd_kriging_read_table (paths, &params, job, error)) == NULL
      || (where != NULL
          && (table = selected = qd_sample_table_select (whole, where, error)) == NULL))
    return NULL;

  *is_short = whole->cells != NULL && qd_table_get_n_rows (whole->cells) < MIN_POLYGON_SAMPLES;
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

static gboolean
is_raster (const char *path)
{
  g_autoptr (GBytes) head = qd_file_read_head (path, SNIFFED_BYTES, NULL);

  return head != NULL && qd_esri_grid_sniff (head);
}

static gpointer
redirect (GQuark found, int index, const char *message, GError **error)
{
  g_set_error_literal (error, found, index, message);
  return NULL;
}

gpointer
qd_kriging_source_load (const char *const *paths,
                        gconstpointer settings,
                        QdJob *job,
                        GError **error)
{
  const guint n = g_strv_length ((GStrv) paths);
  const gboolean may_join = n == 1 && ((const QdKrigingSettings *) settings)->replaces_samples;
  g_autoptr (GError) failure = NULL;
  gboolean is_short = FALSE, has_samples;
  QdKrigingSource *source;

  for (guint i = n; n == 2 && i-- > 0;)
    if (qd_boundary_sniff (paths[i]))
      return redirect (QD_BOUNDARY_FOUND, i, paths[i], error);
  if (may_join && is_raster (*paths))
    return redirect (QD_RASTER_FOUND, 0, *paths, error);

  source = read_source (paths, settings, &is_short, job, &failure);
  has_samples =
      source != NULL ? source->samples != NULL : qd_question_get_answers (failure) != NULL;
  if (may_join && (is_short || !has_samples) && qd_boundary_sniff (*paths))
    {
      /* Only a file that is being opened is redirected. After a change, the message is shown. */
      g_clear_pointer (&source, qd_kriging_source_unref);
      return redirect (QD_BOUNDARY_FOUND, 0, failure != NULL ? failure->message : *paths, error);
    }
  if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  return source;
}
