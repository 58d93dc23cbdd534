/* What the checker and the benchmark give their samples in place of files and columns. */

#include "qd-kriging-proof.h"
#include "qd-samples-measure.h"

#define SEED 1951
#define RASTER_SIDE 257

/* A smooth relief over @box, with another shape for each @variable. */
static double
get_drift (const QdExtent *box, guint variable, QdCoordinates at)
{
  const double x = (at.x - box->x_min) / qd_extent_width (box),
               y = (at.y - box->y_min) / qd_extent_height (box);

  return 900 + 400 * sin ((11 + 6 * variable) * x + variable) * cos (7 * y) + 300 * y;
}

static QdCoordinates
get_place_in (const QdExtent *box, double x, double y)
{
  return (QdCoordinates){ box->x_min + x * qd_extent_width (box),
                          box->y_min + y * qd_extent_height (box) };
}

static QdDriftRaster *
make_raster (const QdExtent *box, guint variable)
{
  double *cells = g_new (double, (gsize) RASTER_SIDE *RASTER_SIDE);

  for (int row = 0; row < RASTER_SIDE; row++)
    for (int column = 0; column < RASTER_SIDE; column++)
      cells[row * RASTER_SIDE + column] =
          get_drift (box, variable,
                     (QdCoordinates){ qd_extent_column_centre (box, column, RASTER_SIDE),
                                      qd_extent_row_centre (box, row, RASTER_SIDE) });
  return qd_drift_raster_new (*box, (QdSize){ RASTER_SIDE, RASTER_SIDE }, cells);
}

/* Every tenth lies on a sample. */
static QdSitePoints *
make_points (const QdSamples *samples, const QdExtent *box, guint n)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);
  QdSitePoints *points = g_atomic_rc_box_new (QdSitePoints);

  *points = (QdSitePoints){ g_strdup ("points"), n, .coordinates = g_new (QdCoordinates, n),
                            .z = g_new (double, samples->is_3d ? n : 0) };
  for (guint i = 0; i < n; i++)
    {
      const double x = g_rand_double (rand), y = g_rand_double (rand),
                   z = g_rand_double_range (rand, samples->z_min, samples->z_max);

      points->coordinates[i] =
          i % 10 == 9 ? samples->coordinates[i % samples->n] : get_place_in (box, x, y);
      if (samples->is_3d)
        points->z[i] = i % 10 == 9 ? samples->samples[i % samples->n].z : z;
    }
  for (guint variable = 0; variable < samples->n_drift_variables; variable++)
    {
      points->drift[variable] = g_new (double, n);
      for (guint i = 0; i < n; i++)
        points->drift[variable][i] = get_drift (box, variable, points->coordinates[i]);
    }
  return points;
}

/* A thin wedge from corner to corner, which misses many blocks. */
static QdBoundary *
make_boundary (const QdExtent *box, gboolean lonlat)
{
  const QdCoordinates corners[] = { get_place_in (box, 0, 0), get_place_in (box, 1, 0.7),
                                    get_place_in (box, 0.8, 1) };
  const QdBoundaryRing ring = { 0, G_N_ELEMENTS (corners) };
  QdBoundary boundary = { g_strdup ("wedge"),
                          lonlat,
                          *box,
                          g_memdup2 (corners, sizeof corners),
                          g_memdup2 (&ring, sizeof ring),
                          1 };

  return g_atomic_rc_box_dup (sizeof boundary, &boundary);
}

static QdExtent
find_box (const QdSampleRow *rows, guint n, const QdKrigingParams *params)
{
  QdExtent box = params->grid.extent;

  for (guint i = 0; i < n; i++)
    box = (QdExtent){ fmin (box.x_min, rows[i][QD_ROLE_X]), fmin (box.y_min, rows[i][QD_ROLE_Y]),
                      fmax (box.x_max, rows[i][QD_ROLE_X]), fmax (box.y_max, rows[i][QD_ROLE_Y]) };
  return box;
}

QdSite *
qd_kriging_make_site (const QdSampleRow *rows,
                      double *z,
                      guint n,
                      const QdKrigingParams *params,
                      QdJob *job,
                      GError **error)
{
  const QdSampleParams *columns = &params->samples;
  const guint n_variables = columns->drift != NULL ? g_strv_length (columns->drift) : 0;
  const QdExtent box = find_box (rows, n, params);
  g_autofree double *numbers = g_new (double, (gsize) QD_N_EXTRAS *n);
  double *extras[QD_N_EXTRAS] = {
    [QD_EXTRA_Z] = z, [QD_EXTRA_ERROR] = columns->error_column != NULL ? numbers : NULL
  };
  QdSite *site;

  for (guint i = 0; i < n; i++)
    numbers[i] = 0.05 * (i % 4);
  for (guint variable = 0; variable < n_variables; variable++)
    {
      double *drift = extras[QD_EXTRA_DRIFT + variable] = numbers + (gsize) (1 + variable) * n;

      for (guint i = 0; i < n; i++)
        drift[i] =
            get_drift (&box, variable, (QdCoordinates){ rows[i][QD_ROLE_X], rows[i][QD_ROLE_Y] })
            + 20 * sin (i);
    }
  if ((site = qd_site_new (qd_samples_new (rows, extras, n, columns->lonlat, job, error))) == NULL)
    return NULL;

  for (guint variable = 0; variable < n_variables; variable++)
    {
      site->samples->drift_names[variable] = g_strdup (columns->drift[variable]);
      site->rasters[variable] = make_raster (&box, variable);
    }
  if (params->site.at != NULL)
    site->points = make_points (site->samples, &box, g_ascii_strtoull (params->site.at, NULL, 10));
  if (params->site.mask != NULL)
    site->boundary = make_boundary (&box, columns->lonlat);
  return site;
}
