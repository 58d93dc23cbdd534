/* A surface as CSV: a line for each cell or listed point. */

#include "qd-digits.h"
#include "qd-kriging-formats.h"
#include "qd-text-table.h"

/* An x, a y or a z with its comma. They repeat, so each is made once and then copied whole. */
typedef struct
{
  char text[QD_DIGITS_ROOM];
  gsize length;
} Coordinate;

static Coordinate
format_coordinate (double value)
{
  Coordinate coordinate = { 0 };

  coordinate.length = qd_digits_put_double (coordinate.text, value) - coordinate.text;
  coordinate.text[coordinate.length++] = ',';
  return coordinate;
}

static char *
put_coordinate (char *out, const Coordinate *coordinate)
{
  memcpy (out, coordinate->text, sizeof coordinate->text);
  return out + coordinate->length;
}

typedef struct
{
  const QdKrigingRaster *raster;
  const Coordinate *xs;
} Cells;

static char *
put_values (const QdKrigingRaster *raster, gsize cell, char *out)
{
  double values[QD_KRIGING_MAX_BANDS];

  for (guint band = 0; band < raster->n_bands; band++)
    values[band] = qd_kriging_surface_get (raster->surface, &raster->units,
                                           raster->bands[band].quantity, cell);
  return qd_text_table_put_line (out, values, raster->n_bands);
}

static char *
put_cells (gconstpointer data, QdRange range, char *out)
{
  const Cells *cells = data;
  const QdKrigingGrid *grid = &cells->raster->surface->grid;
  const gsize width = grid->size.width, height = grid->size.height, end = range.first + range.count;

  for (gsize cell = range.first; cell < end;)
    {
      const Coordinate y =
          format_coordinate (qd_kriging_grid_get_centre (grid, 0, cell / width % height).y);
      const Coordinate z =
          grid->depth > 0 ? format_coordinate (qd_kriging_grid_get_z (grid, cell / width / height))
                          : (Coordinate){ 0 };

      for (gsize column = cell % width; column < width && cell < end; column++, cell++)
        {
          out = put_coordinate (put_coordinate (out, &cells->xs[column]), &y);
          out = put_values (cells->raster, cell, z.length > 0 ? put_coordinate (out, &z) : out);
        }
    }
  return out;
}

static char *
put_points (gconstpointer data, QdRange range, char *out)
{
  const QdKrigingRaster *raster = ((const Cells *) data)->raster;

  for (gsize i = range.first; i < range.first + range.count; i++)
    {
      double place[3];

      qd_kriging_targets_locate (raster->surface->targets, i, place);
      out = qd_text_table_put_fields (out, place, 2 + raster->surface->samples->is_3d);
      out = put_values (raster, i, out);
    }
  return out;
}

static char *
make_heading (const QdKrigingRaster *raster)
{
  GString *heading = g_string_new (raster->surface->samples->is_3d ? "x,y,z" : "x,y");

  for (guint band = 0; band < raster->n_bands; band++)
    g_string_append_printf (heading, ",%s", raster->bands[band].name);
  return g_string_free (g_string_append_c (heading, '\n'), FALSE);
}

gboolean
qd_kriging_write_csv (const QdKrigingRaster *raster, const char *path, QdJob *job, GError **error)
{
  const QdKrigingGrid *grid = &raster->surface->grid;
  const int n_columns = raster->surface->targets->points != NULL ? 0 : grid->size.width;
  g_autofree Coordinate *xs = g_new (Coordinate, n_columns);
  g_autofree char *heading = make_heading (raster);

  for (int column = 0; column < n_columns; column++)
    xs[column] = format_coordinate (qd_kriging_grid_get_centre (grid, column, 0).x);
  return qd_text_table_save (&(QdTextTable){ heading, qd_kriging_grid_count_cells (grid),
                                             2 + raster->surface->samples->is_3d + raster->n_bands,
                                             n_columns > 0 ? put_cells : put_points,
                                             &(Cells){ raster, xs } },
                             path, job, error);
}
