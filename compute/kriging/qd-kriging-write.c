#include "qd-figure.h"
#include "qd-file.h"
#include "qd-kriging-figure.h"
#include "qd-kriging-private.h"
#include "qd-text.h"

static void
append_row (GString *text, const double *numbers, guint n)
{
  for (guint i = 0; i < n; i++)
    {
      qd_text_append_double (text, numbers[i]);
      g_string_append_c (text, i + 1 < n ? ',' : '\n');
    }
}

static void
append_bins (GString *text, const QdVariogram *variogram)
{
  g_string_append (text, "np,dist,gamma\n");
  for (const QdVariogramBin *bin = variogram->bins; bin < variogram->bins + variogram->n_bins;
       bin++)
    append_row (text, (double[]){ bin->pairs, bin->distance, bin->gamma }, 3);
}

static void
append_csv_row (GString *text, const QdKrigingResult *result, int row)
{
  const double y = qd_extent_row_centre (&result->extent, row, result->size.height);

  if (row == 0)
    g_string_append (text, "x,y,prediction,variance\n");
  for (int column = 0; column < result->size.width; column++)
    {
      const gsize cell = (gsize) row * result->size.width + column;

      append_row (text,
                  (double[]){ qd_extent_column_centre (&result->extent, column, result->size.width),
                              y, result->prediction[cell], result->variance[cell] },
                  4);
    }
}

/* The customary −9999, with more nines if the surface itself goes that low. */
static double
choose_nodata (const QdKrigingResult *result)
{
  double code = -9999;

  for (gsize cell = 0; cell < qd_kriging_result_count_cells (result); cell++)
    while (result->prediction[cell] <= code + 1 && isfinite (code))
      code = code * 10 - 9;
  return code;
}

static void
append_field (GString *text, const char *name, double value)
{
  g_string_append_printf (text, "%s ", name);
  append_row (text, &value, 1);
}

static void
append_esri_header (GString *text, const QdKrigingResult *result, double nodata)
{
  const double dx = qd_extent_width (&result->extent) / result->size.width,
               dy = qd_extent_height (&result->extent) / result->size.height;

  append_field (text, "ncols", result->size.width);
  append_field (text, "nrows", result->size.height);
  append_field (text, "xllcorner", result->extent.x_min);
  append_field (text, "yllcorner", result->extent.y_min);
  if (fabs (dx - dy) <= 1e-10 * dx)
    append_field (text, "cellsize", dx);
  else
    {
      append_field (text, "dx", dx);
      append_field (text, "dy", dy);
    }
  append_field (text, "NODATA_value", nodata);
}

static void
append_esri_row (GString *text, const QdKrigingResult *result, int row, double nodata)
{
  const double *values = result->prediction + (gsize) row * result->size.width;

  if (row == 0)
    append_esri_header (text, result, nodata);
  for (int column = 0; column < result->size.width; column++)
    {
      qd_text_append_double (text, isnan (values[column]) ? nodata : values[column]);
      g_string_append_c (text, column + 1 < result->size.width ? ' ' : '\n');
    }
}

static gboolean
write_grid (const QdKrigingResult *result, const char *path, QdJob *job, GError **error)
{
  const gboolean is_esri = qd_file_has_extension (path, ".asc");
  const double nodata = is_esri ? choose_nodata (result) : NAN;
  g_autoptr (QdOutput) output = qd_output_new (path, error);
  g_autoptr (GString) text = g_string_new (NULL);

  if (output == NULL)
    return FALSE;

  for (int row = 0; row < result->size.height; row++)
    {
      if (qd_job_check_cancelled (job, error))
        return FALSE;

      g_string_truncate (text, 0);
      if (is_esri)
        append_esri_row (text, result, row, nodata);
      else
        append_csv_row (text, result, row);
      qd_output_write (output, text->str, text->len);
    }
  return qd_output_commit (output, error);
}

gboolean
qd_kriging_write (gpointer data, gconstpointer params, const char *path, QdJob *job, GError **error)
{
  QdKrigingResult *result = data;
  g_autoptr (GString) text = g_string_new (NULL);

  if (qd_file_has_extension (path, QD_FIGURE_FORMATS))
    return qd_kriging_save_figure (result, params, path, error);
  if (result->prediction != NULL)
    return write_grid (result, path, job, error);

  append_bins (text, result->variogram);
  return qd_file_write (path, text->str, text->len, error);
}
