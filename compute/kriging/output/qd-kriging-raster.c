#include "qd-kriging-raster.h"

#include "qd-bands.h"
#include "qd-kriging-notes.h"
#include "qd-memory-cap.h"
#include "qd-netcdf-writer.h"
#include "qd-text.h"

/* A strip is the rows of one band that a thread encodes at once. */
#define STRIP_BYTES (500 << 10)

static void
add_band (QdKrigingRaster *raster, QdQuantity quantity, const char *name, const char *unit)
{
  QdKrigingBand *band = &raster->bands[raster->n_bands++];

  *band = (QdKrigingBand){ quantity, g_strdup (name),
                           qd_kriging_units_describe (&raster->units, quantity) };
  if (unit != NULL && qd_kriging_units_are_measured (&raster->units, quantity))
    band->unit = g_strdup_printf (quantity == QD_QUANTITY_VARIANCE ? "(%s)^2" : "%s", unit);
}

static void
add_quantiles (QdKrigingRaster *raster, const char *unit)
{
  for (guint i = 0; i < raster->units.n_quantiles; i++)
    {
      char name[G_ASCII_DTOSTR_BUF_SIZE] = "q";

      g_ascii_formatd (name + 1, sizeof name - 1, "%.12g", 100 * raster->units.probabilities[i]);
      add_band (raster, QD_QUANTITY_QUANTILE + i, name, unit);
    }
}

QdKrigingRaster
qd_kriging_raster_describe (const QdKrigingSurface *surface,
                            const QdKrigingFigureParams *params,
                            gboolean is_for_display)
{
  QD_PLAIN_LOCALE_SCOPE;
  const QdSamples *samples = surface->samples;
  const QdSimulated *simulated = surface->simulated;
  const char *unit = params->unit != NULL ? params->unit : samples->record.unit;
  QdKrigingRaster raster = {
    surface, qd_kriging_surface_get_units (surface, &params->units, is_for_display),
    .title = params->title, .model = qd_variogram_model_format (&surface->predictor->model),
    .notes = qd_kriging_join_notes (samples, surface->predictor, surface, params)
  };

  if (raster.units.realisation > 0)
    {
      add_band (&raster, QD_QUANTITY_PREDICTION, "realisation", unit);
      return raster;
    }

  add_band (&raster, QD_QUANTITY_PREDICTION, simulated != NULL ? "mean" : "prediction", unit);
  add_band (&raster, QD_QUANTITY_VARIANCE, "variance", unit);
  if (simulated != NULL ? simulated->exceedance != NULL : qd_kriging_wants_exceedance (params))
    add_band (&raster, QD_QUANTITY_EXCEEDANCE, "exceedance", unit);
  if (simulated != NULL || samples->transform.kind == QD_TRANSFORM_NORMAL_SCORES
      || params->units.quantiles.n > 0)
    add_quantiles (&raster, unit);
  return raster;
}

void
qd_kriging_raster_clear (QdKrigingRaster *raster)
{
  for (QdKrigingBand *band = raster->bands; band < raster->bands + raster->n_bands; band++)
    {
      g_free (band->name);
      g_free (band->description);
      g_free (band->unit);
    }
  g_free (raster->model);
  g_free (raster->notes);
}

/* The rows of all levels are counted together. */
typedef struct
{
  const QdKrigingRaster *raster;
  QdStripFunc *write;
  gpointer data;
  gsize n_rows, strip_rows, n_strips; /* of each band */
} Encoder;

static gboolean
encode_strip (gpointer data, gsize strip, GString *bytes, GError **error)
{
  const Encoder *encoder = data;
  const QdKrigingSurface surface = *encoder->raster->surface;
  const QdKrigingUnits units = encoder->raster->units;
  const QdQuantity quantity = encoder->raster->bands[strip / encoder->n_strips].quantity;
  const gsize width = surface.grid.size.width, height = surface.grid.size.height;
  const gsize first = strip % encoder->n_strips * encoder->strip_rows,
              n_rows = MIN (encoder->strip_rows, encoder->n_rows - first);
  char *out = g_string_set_size (bytes, n_rows * width * sizeof (double))->str;

  for (gsize row = first; row < first + n_rows; row++)
    {
      const gsize start = (row / height * height + height - 1 - row % height) * width;

      for (gsize cell = start; cell < start + width; cell++, out += sizeof (double))
        qd_netcdf_store_double (out, qd_kriging_surface_get (&surface, &units, quantity, cell));
    }
  return TRUE;
}

static gboolean
write_strip (gpointer data, gsize strip, const GString *bytes, GError **error)
{
  const Encoder *encoder = data;
  const gsize first_row = strip % encoder->n_strips * encoder->strip_rows;

  return encoder->write (encoder->data, strip / encoder->n_strips,
                         first_row * encoder->raster->surface->grid.size.width, bytes, error);
}

gboolean
qd_kriging_raster_encode (const QdKrigingRaster *raster,
                          QdStripFunc *write,
                          gpointer data,
                          QdJob *job,
                          GError **error)
{
  const QdKrigingGrid *grid = &raster->surface->grid;
  const gsize row_bytes = grid->size.width * sizeof (double),
              n_rows = qd_kriging_grid_count_cells (grid) / grid->size.width,
              strip_rows = CLAMP (STRIP_BYTES / row_bytes, 1, n_rows);
  Encoder encoder = { raster, write, data, n_rows, strip_rows, qd_div_up (n_rows, strip_rows) };
  const QdBands strips = { raster->n_bands * encoder.n_strips, qd_job_get_threads (job),
                           qd_job_get_cancellable (job), encode_strip, write_strip };

  return qd_memory_cap_check (2 * strip_rows * row_bytes * strips.threads, 0, error)
         && qd_bands_run (&strips, &encoder, error);
}
