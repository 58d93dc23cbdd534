#include "qd-flow.h"

#include "qd-file.h"
#include "qd-flow-dates.h"
#include "qd-flow-lic.h"
#include "qd-flow-numbers.h"
#include "qd-store.h"

/* The classic formats, HDF5 or GRIB. */
static QdMatch
sniff (const guint8 *head, gsize size)
{
  return size >= 8
                 && ((memcmp (head, "CDF", 3) == 0 && head[3] <= 5)
                     || memcmp (head, "\x89HDF\r\n\x1A\n", 8) == 0 || qd_grib_sniff (head, size))
             ? QD_MATCH_CERTAIN
             : QD_MATCH_NONE;
}

static gpointer
load (const char *const *paths, gconstpointer params, QdJob *job, GError **error)
{
  const QdFlowReadParams reading = qd_flow_choose_reading (params);
  g_autoptr (QdFlowReader) reader = qd_flow_reader_open (paths, &reading, job, error);

  if (reader != NULL && ((const QdFlowParams *) params)->read.is_flat
      && !qd_flow_reader_get_series (reader)->grid->ground.is_flat)
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("The grid has no x and y in metres, so it makes no flat map."));
  return g_steal_pointer (&reader);
}

/* Of many steps, the first is on show. */
static gpointer
fetch (gpointer reader, gconstpointer values, QdJob *job, GError **error)
{
  const QdFlowParams *params = values;
  const QdFlowSeries *series = qd_flow_reader_get_series (reader);
  QdFlowSliceParams which;
  QdRange steps;

  if (!qd_flow_choose_slice (params, series, &which, error)
      || !qd_flow_series_find_steps (series, params->film.times, &steps, error))
    return NULL;
  which.time = params->film.times != NULL ? (int) steps.first : which.time;
  return qd_flow_slice_read (reader, &which, 0, job, error);
}

static gpointer
run (gpointer input, gconstpointer values, QdJob *job, GError **error)
{
  const QdFlowParams *params = values;
  QdFlowSlice *slice = input;
  QdFlowViewParams framed = params->view;
  g_autoptr (GPtrArray) sections =
      qd_flow_sections_measure (slice, params->figure.sections, job, error);
  QdFlowPicture *picture;
  QdFlowView view;

  if (sections == NULL || !qd_flow_fit_frame (slice, &params->figure, &framed, job, error)
      || !qd_flow_choose_view (&view, slice, &framed, job, error)
      || !qd_flow_check_places (params->figure.probes, slice->series->grid, job, error))
    return NULL;

  picture = qd_flow_render (slice, &view, job, error);
  if (picture != NULL)
    picture->sections = g_steal_pointer (&sections);
  return picture;
}

static gboolean
agree (gconstpointer a, gconstpointer b)
{
  const QdFlowPicture *picture = a, *other = b;
  const QdSize size = picture->view.size;

  return size.width == other->view.size.width && size.height == other->view.size.height
         && memcmp (picture->texels, other->texels, sizeof (guint32) * size.width * size.height)
                == 0;
}

/* The settings name the projection that is really used, so that frames resume whether it was given
 * or chosen. */
gboolean
qd_flow_save_film (QdFlowReader *reader,
                   const QdFlowParams *given,
                   const char *path,
                   QdBatch *batch,
                   QdFlowFilmReport *report,
                   GError **error)
{
  QdFlowParams params = *given;
  g_autofree char *settings = NULL, *step = NULL;

  if (!qd_flow_choose_slice (given, qd_flow_reader_get_series (reader), &params.slice, error))
    return FALSE;

  /* A film of a time alone is of that one step. */
  if (params.time != NULL && params.film.times == NULL)
    params.film.times = step = g_strdup_printf ("%d", params.slice.time);
  params.view.projection =
      qd_flow_choose_projection (qd_flow_reader_get_series (reader)->grid, &given->view);
  settings = qd_flow_params_describe_frames (&qd_flow_params, &params);
  return qd_flow_film_write (&(QdFlowFilm){ reader, &params.slice, &params.view, &params.figure,
                                            &params.film, settings, path, batch },
                             report, error);
}

/* The times choose the rows of a table and, unless they are averaged, the maps of a NetCDF file. */
static gboolean
save_numbers (const QdFlowPicture *picture,
              const QdFlowParams *params,
              const char *path,
              QdJob *job,
              GError **error)
{
  const QdFlowSlice *slice = picture->slice;
  g_autoptr (GArray) probes =
      qd_flow_parse_places (params->figure.probes, &slice->series->grid->ground, error);
  g_autofree char *title = qd_flow_describe_subtitle (slice, &params->figure);
  QdFlowNumbers numbers = { slice,
                            title,
                            probes,
                            picture->sections,
                            .has_every_step = params->film.times != NULL && !params->film.is_mean,
                            .ftle_days = picture->view.ftle_days };

  return probes != NULL
         && qd_flow_series_find_steps (slice->series, params->film.times, &numbers.steps, error)
         && (qd_file_has_extension (path, ".nc") ? qd_flow_save_netcdf
                                                 : qd_flow_save_table) (&numbers, path, job, error);
}

static gboolean
write_result (gpointer result, gconstpointer values, const char *path, QdJob *job, GError **error)
{
  const QdFlowParams *params = values;
  const QdFlowPicture *picture = result;

  if (qd_flow_is_film (path, &params->film))
    {
      g_autoptr (QdBatch) batch = qd_batch_new (job);
      g_auto (QdFlowFilmReport) report = { 0 };

      return qd_flow_save_film (picture->slice->reader, params, path, batch, &report, error);
    }

  if (!qd_file_check_not_input (path, (const char *const *) picture->slice->series->paths, error))
    return FALSE;
  if (qd_file_has_extension (path, ".csv .nc"))
    return save_numbers (picture, params, path, job, error);
  return qd_flow_save_picture (picture, &params->figure, path, job, error);
}

const QdWorkload qd_flow_workload = {
  .name = "flow",
  .command = "flow",
  .title = N_ ("Flow"),
  .params = &qd_flow_params,
  .program = &qd_flow_program,
  .output_formats = QD_FLOW_PICTURE_FORMATS " " QD_FLOW_VIDEO_FORMATS " .csv .nc",
  .sniff = sniff,
  .load = load,
  .source_unref = (GDestroyNotify) qd_flow_reader_unref,
  .fetch = fetch,
  .fetched_unref = (GDestroyNotify) qd_flow_slice_unref,
  .run = run,
  .result_unref = (GDestroyNotify) qd_flow_picture_unref,
  .agree = agree,
  .write = write_result,
};
