#include "qd-kriging-write.h"

#include "qd-figure.h"
#include "qd-file.h"
#include "qd-kriging-map.h"
#include "qd-kriging-notes.h"
#include "qd-kriging-raster.h"
#include "qd-text-table.h"

#define MAP_WIDTH 960
#define VARIOGRAM_SIZE ((QdSize){ 640, 420 })
#define VALIDATION_SIZE ((QdSize){ 560, 560 })
#define PNG_SCALE 2
#define PLOT_INDENT 20
#define CAPTION_MARGIN 16

/* A picture with a caption beneath it. */
typedef struct
{
  QdDrawFunc draw;
  gpointer data;
  QdSize size; /* of the picture */
  double indent;
  const char *caption;
} Page;

static void
draw_map_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdKrigingFigure *figure = data;
  const QdMap map = qd_kriging_map (figure->surface->samples, &figure->surface->grid.extent);
  const QdView view = qd_map_lay_out (&map, area);

  qd_kriging_map_draw (figure, cr, &view, theme);
}

/* @format takes the name of the values. Returns the area that is left for the plot. */
static QdRect
draw_plot_title (cairo_t *cr,
                 const QdRect *area,
                 const QdTheme *theme,
                 const char *format,
                 const QdSamples *samples)
{
  const QdRect plot = qd_rect_inset (*area, 12, 42, 12, 8);
  g_autofree char *values = qd_samples_describe_values (samples);
  g_autofree char *title = g_strdup_printf (format, values);
  g_autofree char *note = qd_kriging_note_samples (samples);

  qd_draw_title (cr, &(QdView){ .frame = qd_rect_inset (plot, 8, 0, 8, 0) }, theme, title, note);
  return plot;
}

static void
draw_variogram_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdVariogramFit *fit = data;
  const QdRect plot = draw_plot_title (cr, area, theme, _ ("Variogram of %s"), fit->samples);

  qd_variogram_draw (cr, &plot, theme, fit, &fit->model);
}

static void
draw_validation_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdCrossValidation *validation = data;
  const QdRect plot = draw_plot_title (cr, area, theme, _ ("Cross-validation of %s"),
                                       validation->predictor->samples);

  qd_cross_validation_draw (cr, &plot, theme, validation);
}

static QdRect
draw_caption (cairo_t *cr, const Page *page)
{
  return qd_paint_paragraph (cr, page->caption, QD_TEXT_SMALL, page->indent, page->size.height,
                             page->size.width - page->indent - CAPTION_MARGIN);
}

static void
draw_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const Page *page = data;

  page->draw (cr, &(QdRect){ 0, 0, page->size.width, page->size.height }, theme, page->data);
  qd_paint_set_color (cr, theme->dim_text);
  draw_caption (cr, page);
}

static gboolean
save_page (Page *page, const char *path, QdJob *job, GError **error)
{
  g_autoptr (QdSurface) scratch = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, 1, 1);
  cairo_t *cr = cairo_create (scratch);
  QdSize size = page->size;

  if (*page->caption != '\0')
    size.height += ceil (draw_caption (cr, page).height) + CAPTION_MARGIN;
  return qd_paint_finish (cr, error)
         && qd_figure_save (path, size, PNG_SCALE, draw_page, page, job, error);
}

static gboolean
save_map (QdKrigingSurface *surface,
          const QdKrigingFigureParams *params,
          const char *path,
          QdJob *job,
          GError **error)
{
  const QdMap map = qd_kriging_map (surface->samples, &surface->grid.extent);
  g_autoptr (QdKrigingFigure) figure =
      qd_kriging_figure_new (surface, params, qd_job_get_threads (job), error);
  g_autofree char *caption = qd_kriging_join_notes (surface->samples, surface->predictor, params);
  QdSize size = qd_map_get_figure_size (&map, MAP_WIDTH);
  QdView view;

  if (size.height > MAP_WIDTH)
    size = qd_map_get_figure_size (&map, MAP_WIDTH * 2 / 3);
  view = qd_map_lay_out (&map, &(QdRect){ 0, 0, size.width, size.height });
  return figure != NULL
         && save_page (&(Page){ draw_map_page, figure, size, view.frame.x, caption }, path, job,
                       error);
}

static double *
copy_band (const QdKrigingRaster *raster, QdQuantity quantity, QdJob *job, GError **error)
{
  const gsize n_cells = qd_kriging_grid_count_cells (&raster->surface->grid);
  double *cells = qd_try_alloc (n_cells, sizeof *cells, error);

  if (cells == NULL)
    return NULL;
#pragma omp parallel for num_threads(qd_job_get_threads(job))
  for (gsize cell = 0; cell < n_cells; cell++)
    cells[cell] = qd_kriging_surface_get (raster->surface, &raster->units, quantity, cell);
  return cells;
}

static gboolean
write_geotiff (const QdKrigingRaster *raster, const char *path, QdJob *job, GError **error)
{
  const QdKrigingSurface *surface = raster->surface;
  QdGisRaster tiff = {
    surface->grid.size, surface->grid.extent, qd_samples_get_crs (surface->samples),
    QD_GIS_DOUBLE,      raster->n_bands,      { { surface->prediction }, { surface->variance } },
    raster->notes
  };
  g_autoptr (GPtrArray) owned = g_ptr_array_new_with_free_func (g_free);

  for (QdQuantity band = 0; band < raster->n_bands; band++)
    {
      tiff.bands[band].name = raster->band_names[band];
      if (!raster->units.back_transforms && isnan (raster->units.floor)
          && band != QD_QUANTITY_EXCEEDANCE)
        continue;
      if ((tiff.bands[band].cells = copy_band (raster, band, job, error)) == NULL)
        return FALSE;
      g_ptr_array_add (owned, (gpointer) tiff.bands[band].cells);
    }
  return qd_gis_write_geotiff (&tiff, path, error);
}

/* Three steps of 0.1 are written as 0.3. */
static double
name_level (const QdTicks *levels, int level)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  return g_ascii_strtod (
      g_ascii_formatd (text, sizeof text, "%.14g",
                       round (qd_ticks_get (levels, level) / levels->step) * levels->step + 0.0),
      NULL);
}

static gboolean
write_contours (const QdKrigingRaster *raster,
                const QdKrigingFigureParams *params,
                const char *path,
                QdJob *job,
                GError **error)
{
  const QdKrigingGrid *grid = &raster->surface->grid;
  g_autofree double *values =
      copy_band (raster, qd_kriging_layer_get_quantity (params->show), job, error);
  const QdContourField field = { values, grid->size, grid->extent };
  g_autoptr (QdContours) contours = NULL;
  g_autofree QdGisLine *lines = NULL;
  double low = INFINITY, high = -INFINITY;
  QdTicks levels;

  if (values == NULL)
    return FALSE;

  for (gsize cell = 0; cell < qd_kriging_grid_count_cells (grid); cell++)
    if (isfinite (values[cell]))
      {
        low = MIN (low, values[cell]);
        high = MAX (high, values[cell]);
      }
  if (!qd_kriging_choose_levels (&levels, low, high, params->interval, error)
      || !qd_check_room (qd_contours_bound_bytes (&field, levels), error))
    return FALSE;

  contours = qd_contours_trace (&field, levels, 1);
  g_clear_pointer (&values, g_free);
  lines = g_new (QdGisLine, contours->lines->len);
  for (guint i = 0; i < contours->lines->len; i++)
    {
      const QdContour *line = &g_array_index (contours->lines, QdContour, i);

      lines[i] = (QdGisLine){ &g_array_index (contours->points, QdPoint, line->first).x,
                              line->n_points, name_level (&levels, line->level) };
    }
  return qd_gis_write_lines (&(QdGisLines){ "contours", "level",
                                            qd_samples_get_crs (raster->surface->samples), lines,
                                            contours->lines->len, raster->notes },
                             path, error);
}

static QdKrigingRaster
describe_raster (const QdKrigingSurface *surface, const QdKrigingFigureParams *params)
{
  QD_PLAIN_LOCALE_SCOPE;
  QdKrigingRaster raster = { surface, qd_kriging_units (surface->samples, &params->units),
                             2 + qd_kriging_wants_exceedance (params),
                             .notes = qd_kriging_join_notes (surface->samples, surface->predictor,
                                                             params) };

  for (QdQuantity band = 0; band < QD_KRIGING_MAX_BANDS; band++)
    raster.band_names[band] = qd_kriging_units_describe (&raster.units, band);
  return raster;
}

static gboolean
check_not_input (const QdSamples *samples, const char *path, GError **error)
{
  return qd_file_check_not_input (path, (const char *const *) samples->files, error);
}

gboolean
qd_kriging_write (QdKrigingSurface *surface,
                  const QdKrigingFigureParams *params,
                  const char *path,
                  QdJob *job,
                  GError **error)
{
  QdKrigingRaster raster;
  gboolean is_written;

  if (!check_not_input (surface->samples, path, error))
    return FALSE;
  if (qd_file_has_extension (path, QD_FIGURE_FORMATS))
    return save_map (surface, params, path, job, error);

  raster = describe_raster (surface, params);
  if (qd_file_has_extension (path, ".tif .tiff"))
    is_written = write_geotiff (&raster, path, job, error);
  else if (qd_file_has_extension (path, ".nc"))
    is_written = qd_kriging_write_netcdf (&raster, path, job, error);
  else if (qd_file_has_extension (path, QD_GIS_LINE_FORMATS))
    is_written = write_contours (&raster, params, path, job, error);
  else
    is_written = qd_kriging_write_text (&raster, path, job, error);
  for (QdQuantity band = 0; band < QD_KRIGING_MAX_BANDS; band++)
    g_free (raster.band_names[band]);
  g_free (raster.notes);
  return is_written;
}

static gboolean
save_table (const QdTextTable *table, const char *path, QdJob *job, GError **error)
{
  g_autoptr (QdOutput) output = qd_output_new (path, error);

  return output != NULL && qd_text_table_write (table, output, job, error)
         && qd_output_commit (output, error);
}

static char *
put_bins (gconstpointer data, QdRange range, char *out)
{
  const QdVariogramBin *bins = (const QdVariogramBin *) data + range.first;

  for (const QdVariogramBin *bin = bins; bin < bins + range.count; bin++)
    out = qd_text_table_put_line (out, (double[]){ bin->pairs, bin->distance, bin->gamma }, 3);
  return out;
}

gboolean
qd_variogram_write (QdVariogramFit *fit, const char *path, QdJob *job, GError **error)
{
  g_autofree char *caption = qd_kriging_join_notes (fit->samples, NULL, NULL);

  if (!check_not_input (fit->samples, path, error))
    return FALSE;
  if (qd_file_has_extension (path, QD_FIGURE_FORMATS))
    return save_page (&(Page){ draw_variogram_page, fit, VARIOGRAM_SIZE, PLOT_INDENT, caption },
                      path, job, error);
  return save_table (&(QdTextTable){ "np,dist,gamma\n", fit->empirical->n_bins, 3, put_bins,
                                     fit->empirical->bins },
                     path, job, error);
}

static char *
put_validation_points (gconstpointer data, QdRange range, char *out)
{
  const QdCrossValidation *validation = data;
  const QdSamples *samples = validation->predictor->samples;

  for (gsize i = range.first; i < range.first + range.count; i++)
    {
      const QdValidationPoint point = validation->points[i];
      const QdCoordinates place = samples->coordinates[point.sample];
      const double observed = samples->samples[point.sample].value;

      out = qd_text_table_put_line (
          out, (double[]){ place.x, place.y, observed, point.prediction, point.variance }, 5);
    }
  return out;
}

gboolean
qd_cross_validation_write (QdCrossValidation *validation,
                           const char *path,
                           QdJob *job,
                           GError **error)
{
  const QdSamples *samples = validation->predictor->samples;
  g_autofree char *caption = qd_kriging_join_notes (samples, validation->predictor, NULL);

  if (!check_not_input (samples, path, error))
    return FALSE;
  if (qd_file_has_extension (path, QD_FIGURE_FORMATS))
    return save_page (
        &(Page){ draw_validation_page, validation, VALIDATION_SIZE, PLOT_INDENT, caption }, path,
        job, error);
  return save_table (&(QdTextTable){ "x,y,observed,prediction,variance\n", validation->scores.n, 5,
                                     put_validation_points, validation },
                     path, job, error);
}
