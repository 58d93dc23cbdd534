/* The kernel checker's cases. Values and sills are about 1, so one tolerance serves all. */

#include "qd-checker.h"
#include "qd-kriging-programs.h"
#include "qd-kriging-proof.h"
#include "qd-random.h"

#define TOLERANCE 1e-9
#define SINGLE_TOLERANCE 1e-4
/* The shortest waves feel the last digit of a map coordinate. */
#define SIMULATION_TOLERANCE 1e-7
#define SEED 1963

typedef enum
{
  CLUSTERED, /* at map-sized coordinates */
  LATTICE,   /* in step with the cells: ties everywhere, and cells on samples */
  LINE,      /* no plane can be fitted */
  RING,      /* all equally far from the middle cell */
  HOLES,     /* of eight samples each, some upright and some inclined */
  CUBES,     /* a lattice in three dimensions */
  DATE_LINE,
  GLOBE,
  GRATICULE, /* a lattice on the globe */
} Layout;

typedef struct
{
  const char *name;
  Layout layout;
  guint n_samples;
  const char
      *options; /* as NAME=VALUE; with no size or points, a variogram or a cross-validation */
  gboolean is_large;
} Case;

/* clang-format off */
static const Case cases[] = {
  { "one sample, one cell", CLUSTERED, 1, "size=1x1 range=300" },
  { "ordinary", CLUSTERED, 65, "size=17x9 range=300" },
  { "ties", LATTICE, 64, "size=15x7 extent=-0.25,0.25,7.25,3.75 range=4 nugget=0 nmax=5" },
  { "radius", CLUSTERED, 63, "size=3x65 range=200 model=exp maxdist=150 nmin=3 kind=simple" },
  { "no neighbours", CLUSTERED, 9, "size=2x3 range=200 maxdist=1e-9" },
  { "17 neighbours", CLUSTERED, 40, "size=5x4 range=90 kappa=2.5 nmax=17 kind=universal" },
  { "date line", DATE_LINE, 30, "size=7x5 range=500 model=gau" },
  { "Matérn of any order", CLUSTERED, 30, "size=5x3 range=90 kappa=0.8 no-sharing=true" },
  { "single", CLUSTERED, 40, "size=9x5 range=300 precision=single" },
  { "single, 21 neighbours", CLUSTERED, 25, "size=3x2 range=300 precision=single nmax=21" },
  { "single, ties", LATTICE, 64, "size=15x7 extent=-0.25,0.25,7.25,3.75 range=4 nmax=5 precision=single" },
  { "single, quadrants", CLUSTERED, 65, "size=5x3 range=300 per-quadrant=2 precision=single" },
  { "global", CLUSTERED, 19, "size=7x3 range=300 nmax=0 kind=universal" },
  { "quadrants", CLUSTERED, 65, "size=11x9 range=300 per-quadrant=4" },
  { "patches with fringes", CLUSTERED, 45, "size=9x9 extent=499950,4999950,500050,5000050 range=300 nmax=19" },
  { "many neighbours in quadrants", CLUSTERED, 45, "size=3x3 range=300 nmax=0 per-quadrant=5 maxdist=400 nmin=4" },
  { "validation", CLUSTERED, 35, "range=300 cross-validate=true" },
  { "validation, 17 neighbours", CLUSTERED, 20, "range=300 nmax=17 kind=universal cross-validate=true" },
  { "volume", HOLES, 43, "size=5x3x2 range=200 anisotropy=30,20,10,0.6,0.25" },
  { "octants with ties", CUBES, 48, "size=3x3x3 extent=0.25,0.25,0.25,1.75,1.75,1.75 range=4 per-quadrant=2" },
  { "points", CLUSTERED, 40, "at=21 range=300 hull=true" },
  { "points from all the samples", HOLES, 19, "at=11 range=200 nmax=0" },
  { "nested blocks with errors and a drift", CLUSTERED, 30, "size=5x3 nmax=6 structure=exp,0.4,50 structure=sph,0.6,400,60,0.5 block=40,30 block-points=2x1 error-column=e drift=a" },
  { "errors and drifts in patches", CLUSTERED, 45, "size=3x3 extent=499950,4999950,500050,5000050 range=300 nmax=19 error-column=e drift=a drift=b" },
  { "global blocks with a drift", CLUSTERED, 19, "size=3x2 range=300 nmax=0 block=40,30 block-points=2x1 error-variance=0.2 drift=a" },
  { "simulation", CLUSTERED, 5, "size=9x2 range=300 anisotropy=40,0.3 realisations=1 threshold=0" },
  { "simulation from all the samples", HOLES, 17, "at=2 range=200 nmax=0 realisations=1 threshold=0" },
  { "pairs", CLUSTERED, 65, "range=1" },
  { "no pairs", CLUSTERED, 1, "range=1" },
  { "pairs on the globe", GLOBE, 137, "range=1 cutoff=20100" },
  { "pairs with a dip", HOLES, 43, "range=1 direction=30 dip=-60 tolerance=40" },
  { "variogram map", HOLES, 37, "cutoff=900 width=200" },
  { "anisotropy", CLUSTERED, 700, "size=129x63 range=300 anisotropy=40,0.3", TRUE },
  { "universal", CLUSTERED, 300, "size=65x33 range=300 kind=universal nmax=12", TRUE },
  { "one neighbour", CLUSTERED, 300, "size=63x65 range=1e-6 model=gau nmax=1", TRUE },
  { "128 neighbours", CLUSTERED, 200, "size=9x7 range=1e5 model=exp nmax=128", TRUE },
  { "65 neighbours, fine cells", CLUSTERED, 400, "size=41x35 range=300 nmax=65 anisotropy=40,0.3", TRUE },
  { "100 neighbours and a drift", CLUSTERED, 150, "size=17x11 range=300 nmax=100 kind=universal", TRUE },
  { "many neighbours, not shared", CLUSTERED, 70, "size=9x5 range=300 nmax=57 kind=simple no-sharing=true", TRUE },
  { "many ties at the radius", LATTICE, 64, "size=65x65 extent=-4.125,-4.125,12.125,12.125 range=4 nmax=40 maxdist=4 nmin=2", TRUE },
  { "many on one line", LINE, 70, "size=33x9 range=30 nmax=57 kind=universal", TRUE },
  { "many on a ring", RING, 200, "size=3x3 extent=-1.5,-1.5,1.5,1.5 range=9 nmax=64", TRUE },
  { "many and a drift round the poles", GLOBE, 150, "size=49x25 extent=-180,-90,180,90 range=3000 model=exp nmax=57 kind=universal", TRUE },
  { "many at the antipodes", DATE_LINE, 200, "size=33x17 extent=-40,-85,40,-35 range=900 model=exp nmax=60", TRUE },
  { "single refused, 20 neighbours", CLUSTERED, 300, "size=33x9 range=900 model=exp nugget=0 nmax=20 precision=single", TRUE },
  { "validation in several ranges", CLUSTERED, 2100, "range=100 model=gau cross-validate=true", TRUE },
  { "validation with ties", LATTICE, 64, "range=4 nmax=6 maxdist=2 kind=simple cross-validate=true", TRUE },
  { "validation with too few", CLUSTERED, 300, "range=100 maxdist=60 nmin=3 nmax=24 cross-validate=true", TRUE },
  { "validation in quadrants", CLUSTERED, 300, "range=100 per-quadrant=3 kappa=0.8 cross-validate=true", TRUE },
  { "validation on the globe", DATE_LINE, 200, "range=900 kind=universal cross-validate=true", TRUE },
  { "validation in patches", CLUSTERED, 200, "range=100 nmax=64 maxdist=300 nmin=9 kind=universal cross-validate=true", TRUE },
  { "validation, 128 neighbours", GLOBE, 131, "range=900 model=exp nmax=128 cross-validate=true", TRUE },
  { "a thread for 56 neighbours", CLUSTERED, 300, "size=9x7 range=300 nmax=0 per-quadrant=14", TRUE },
  { "dense", CLUSTERED, 30000, "size=33x31 range=50 nmax=24", TRUE },
  { "ties at the radius", LATTICE, 64, "size=33x33 extent=-4.25,-4.25,12.25,12.25 range=4 maxdist=2", TRUE },
  { "one line", LINE, 50, "size=33x9 range=30 kind=universal", TRUE },
  { "ring", RING, 200, "size=3x3 extent=-1.5,-1.5,1.5,1.5 range=9", TRUE },
  { "poles", GLOBE, 500, "size=97x65 extent=-180,-90,180,90 range=3000 model=exp", TRUE },
  { "antipodes", DATE_LINE, 400, "size=65x63 extent=-40,-85,40,-35 range=900 model=exp", TRUE },
  { "drift on the globe", DATE_LINE, 90, "size=65x33 range=900 kind=universal anisotropy=70,0.4", TRUE },
  { "single on the globe", DATE_LINE, 90, "size=33x35 range=400 kappa=1.2 nmax=20 precision=single", TRUE },
  { "single, ties at the radius", LATTICE, 64, "size=33x33 extent=-4.25,-4.25,12.25,12.25 range=4 maxdist=2 kind=simple precision=single", TRUE },
  { "single, quadrants with ties", LATTICE, 64, "size=33x33 extent=-4.25,-4.25,12.25,12.25 range=4 per-quadrant=2 maxdist=3 precision=single", TRUE },
  { "single, ring", RING, 200, "size=3x3 extent=-1.5,-1.5,1.5,1.5 range=9 precision=single", TRUE },
  { "single, 128 neighbours", CLUSTERED, 200, "size=9x7 range=100 model=exp nmax=128 anisotropy=40,0.3 precision=single", TRUE },
  { "single, ties on the globe", GRATICULE, 144, "size=24x23 extent=-7.5,-86.25,352.5,86.25 range=3000 model=exp nmax=7 precision=single", TRUE },
  { "single, quadrants on the globe", GRATICULE, 144, "size=24x23 extent=-7.5,-86.25,352.5,86.25 range=900 per-quadrant=2 precision=single", TRUE },
  { "single refused", CLUSTERED, 300, "size=33x35 range=900 model=exp nugget=0 precision=single", TRUE },
  { "global in three bands", CLUSTERED, 137, "size=65x67 range=200 nmax=0 kappa=0.3", TRUE },
  { "global on the globe", GLOBE, 264, "size=33x9 range=2000 nmax=0 model=exp kind=simple", TRUE },
  { "quadrants with ties", LATTICE, 64, "size=33x33 extent=-4.25,-4.25,12.25,12.25 range=4 per-quadrant=2 maxdist=3", TRUE },
  { "full quadrants", CLUSTERED, 3000, "size=9x11 range=300 nmax=0 per-quadrant=23", TRUE },
  { "quadrants on the globe", GLOBE, 300, "size=33x17 extent=-180,-90,180,90 range=3000 model=exp per-quadrant=3", TRUE },
  { "quadrants at the date line", DATE_LINE, 400, "size=65x33 extent=178,58,182,60 range=300 per-quadrant=4", TRUE },
  { "levels across blocks", HOLES, 400, "size=35x13x6 range=200 nmax=24 anisotropy=30,20,10,0.6,0.25", TRUE },
  { "levels of one row", HOLES, 90, "size=9x1x40 range=200 maxdist=60 nmin=3", TRUE },
  { "patches in a volume", HOLES, 100, "size=33x20x3 extent=500100,5000100,850,500130,5000120,860 range=200 nmax=60", TRUE },
  { "ties in a volume", CUBES, 64, "size=11x11x11 extent=-1.25,-1.25,-1.25,4.25,4.25,4.25 range=4 nmax=9 maxdist=2", TRUE },
  { "octants", HOLES, 2000, "size=33x17x5 range=200 nmax=0 per-quadrant=3", TRUE },
  { "octants with ties at the radius", CUBES, 64, "size=11x11x11 extent=-1.25,-1.25,-1.25,4.25,4.25,4.25 range=4 per-quadrant=1 maxdist=2", TRUE },
  { "full octants", HOLES, 400, "size=5x4x3 range=200 nmax=0 per-quadrant=16", TRUE },
  { "a volume from all the samples", HOLES, 70, "size=33x7x6 range=200 nmax=0 mask=wedge", TRUE },
  { "validation in a volume", HOLES, 300, "range=200 nmax=24 cross-validate=true", TRUE },
  { "validation in octants", CUBES, 64, "range=4 per-quadrant=2 cross-validate=true", TRUE },
  { "masked blocks", CLUSTERED, 200, "size=161x130 range=300 nmax=4 mask=wedge hull=true", TRUE },
  { "masked blocks in single", CLUSTERED, 200, "size=130x97 range=300 nmax=4 mask=wedge precision=single", TRUE },
  { "a masked volume", HOLES, 200, "size=97x70x2 range=200 nmax=4 mask=wedge", TRUE },
  { "points in several ranges", CLUSTERED, 100, "at=2500 range=300 maxdist=150 nmin=2 drift=a", TRUE },
  { "points in patches", HOLES, 80, "at=1500 range=200 nmax=57 mask=wedge", TRUE },
  { "points in octants", HOLES, 300, "at=301 range=200 nmax=0 per-quadrant=3", TRUE },
  { "points in quadrants on the globe", GLOBE, 300, "at=301 range=3000 model=exp per-quadrant=3", TRUE },
  { "points on the globe", DATE_LINE, 90, "at=301 range=900 kind=universal", TRUE },
  { "many points from all the samples", CLUSTERED, 70, "at=1100 range=300 nmax=0 drift=a drift=b", TRUE },
  { "four structures", CLUSTERED, 300, "size=33x17 kappa=0.8 structure=mat,0.2,30 structure=gau,0.2,90,10,0.7 structure=exp,0.3,50 structure=sph,0.3,400,60,0.5", TRUE },
  { "nested on the globe", DATE_LINE, 200, "at=301 nmax=40 structure=exp,0.4,90 structure=sph,0.6,900,60,0.5 drift=a", TRUE },
  { "errors on samples", LATTICE, 64, "size=15x7 extent=-0.25,0.25,7.25,3.75 range=4 nugget=0 error-column=e", TRUE },
  { "block points on samples", LATTICE, 64, "size=7x7 extent=0,0,7,7 range=4 block=2,2 block-points=2x2 per-quadrant=2", TRUE },
  { "a drift with too few neighbours", CLUSTERED, 300, "size=33x17 range=300 maxdist=60 drift=a drift=b", TRUE },
  { "errors and drifts with 65 neighbours", CLUSTERED, 400, "size=41x35 range=300 nmax=65 block=9,9 block-points=1x2 error-column=e drift=a drift=b", TRUE },
  { "blocks in a volume", HOLES, 200, "size=9x7x3 nmax=24 structure=exp,0.4,50 structure=sph,0.6,200,30,20,10,0.6,0.25 block=20,20,9 drift=a", TRUE },
  { "validation with errors and a drift", CLUSTERED, 300, "range=100 error-column=e drift=a cross-validate=true", TRUE },
  { "validation with a drift in patches", HOLES, 200, "range=200 nmax=60 error-variance=0.2 drift=a drift=b cross-validate=true", TRUE },
  { "single declined", CLUSTERED, 40, "size=9x5 range=300 error-variance=0.2 precision=single", TRUE },
  { "bearings", DATE_LINE, 137, "range=1 direction=30", TRUE },
  { "pairs on bin edges", LATTICE, 64, "range=1 cutoff=5 width=1 direction=90", TRUE },
  { "pairs in 100 bins", CLUSTERED, 1001, "range=1 cutoff=1000 width=10", TRUE },
  { "the largest variogram map", DATE_LINE, 401, "cutoff=1000 width=10", TRUE },
  { "simulation in several tiles", CLUSTERED, 90, "size=347x3 range=300 model=exp kind=universal realisations=3 threshold=0.5", TRUE },
  { "simulation in several passes", CLUSTERED, 30, "size=8x67 range=90 model=gau nmax=5 maxdist=200 nmin=2 kind=simple floor=-1 realisations=17 threshold=0", TRUE },
  { "simulation on the samples", LATTICE, 64, "size=15x7 extent=-0.25,0.25,7.25,3.75 range=4 kappa=0.3 error-variance=0.2 nmax=0 kind=universal realisations=3", TRUE },
  { "simulation of a volume", HOLES, 90, "size=11x7x5 range=200 anisotropy=30,20,10,0.6,0.25 nmax=60 realisations=2 threshold=0", TRUE },
  { "simulation with drifts and errors", CLUSTERED, 50, "size=37x35 nmax=11 structure=exp,0.4,50 structure=sph,0.6,400,60,0.5 error-column=e drift=a drift=b realisations=2", TRUE },
  { "simulation at points", CLUSTERED, 40, "at=67 range=300 hull=true per-quadrant=2 realisations=67 threshold=0", TRUE },
  { "simulation on the globe", DATE_LINE, 60, "size=13x9 range=500 anisotropy=70,0.4 realisations=3", TRUE },
};
/* clang-format on */

static QdCoordinates
place_sample (const Case *test, guint i, GRand *rand)
{
  const guint hole = i / 8;
  const double u = g_rand_double (rand), v = g_rand_double (rand), spread = i % 2 ? 1000 : 60;

  switch (test->layout)
    {
    case CLUSTERED:
      return (QdCoordinates){ 5e5 + spread * (u - 0.4), 5e6 + spread * (v - 0.6) };
    case HOLES:
      return (QdCoordinates){ 5e5 + 300 * fmod (hole * G_SQRT2, 1) + hole % 3 * (i % 8) * 4,
                              5e6 + 300 * fmod (hole * G_PI, 1) };
    case CUBES:
      return (QdCoordinates){ i * 3 % 4, (i >> 2) % 4 };
    case LATTICE:
      return (QdCoordinates){ i * 3 % 8, (i >> 3) * 5 % 8 };
    case LINE:
      return (QdCoordinates){ 2.0 * i, i };
    case RING:
      return (QdCoordinates){ 20 * cos (i), 20 * sin (i) };
    case DATE_LINE:
      return (QdCoordinates){ qd_longitude_from (165 + 30 * u, -180), 50 + 20 * v };
    case GRATICULE:
      return (QdCoordinates){ i % 12 * 30, (i - i % 12) * 1.25 - 82.5 };
    default:
      return (QdCoordinates){ 360 * u, i < 2 ? 180.0 * i - 90 : 180 * v - 90 };
    }
}

static QdSite *
make_site (const Case *test, QdKrigingParams *params, QdJob *job, GError **error)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);
  g_autofree QdSampleRow *rows = g_new (QdSampleRow, test->n_samples);
  g_autofree double *z =
      test->layout == HOLES || test->layout == CUBES ? g_new (double, test->n_samples) : NULL;

  for (guint i = 0; i < test->n_samples; i++)
    {
      const QdCoordinates place = place_sample (test, i, rand);

      rows[i][QD_ROLE_X] = place.x;
      rows[i][QD_ROLE_Y] = place.y;
      rows[i][QD_ROLE_VALUE] = qd_random_normal (rand);
      if (z != NULL)
        z[i] = test->layout == CUBES ? i >> 4 : 900 - 12.0 * (i % 8) - sin (i >> 3);
    }
  params->samples.lonlat = test->layout >= DATE_LINE;
  return qd_kriging_make_site (rows, z, test->n_samples, params, job, error);
}

QdKrigingParams *
qd_kriging_make_params (const char *defaults, const char *options)
{
  QdKrigingParams *params = qd_params_new (&qd_simulation_params);
  g_autofree char *all = g_strjoin (" ", defaults, options, NULL);
  g_auto (GStrv) words = g_strsplit_set (all, " =", -1);

  for (char **word = words; *word != NULL; word += 2)
    if (!qd_param_parse (qd_params_find (&qd_simulation_params, word[0]), params, word[1], NULL))
      g_critical ("A case has a bad value for %s", word[0]);
  return params;
}

const QdWorkload *
qd_kriging_choose_workload (const char *options)
{
  return strstr (options, "realisations") != NULL ? &qd_simulation_workload : &qd_kriging_workload;
}

static GBytes *
copy_cells (const QdKrigingSurface *surface)
{
  const gsize size = qd_kriging_grid_count_cells (&surface->grid) * sizeof (double);
  GByteArray *output = g_byte_array_new ();

  g_byte_array_append (output, (guint8 *) surface->prediction, size);
  g_byte_array_append (output, (guint8 *) surface->variance, size);
  return g_byte_array_free_to_bytes (output);
}

/* The summaries, and the last realisation. */
static GBytes *
copy_simulated (const QdKrigingResult *result,
                const QdKrigingParams *params,
                QdJob *job,
                GError **error)
{
  const QdSimulated *simulated = result->surface->simulated;
  const gsize size = result->simulator->n_cells * sizeof (double),
              each = simulated->n_realisations * sizeof (double);
  g_autoptr (QdKrigingSurface) last =
      qd_simulator_draw (result->simulator, &params->simulation, simulated->n_realisations,
                         &params->figure.units, job, error);
  GByteArray *output;

  if (last == NULL)
    return NULL;
  output = g_bytes_unref_to_array (copy_cells (result->surface));
  g_byte_array_append (output, (guint8 *) last->prediction, size);
  g_byte_array_append (output, (guint8 *) simulated->exceedance, size);
  g_byte_array_append (output, (guint8 *) simulated->quantiles[0], size);
  g_byte_array_append (output, (guint8 *) simulated->means, each);
  if (simulated->sizes_above != NULL)
    g_byte_array_append (output, (guint8 *) simulated->sizes_above, each);
  return g_byte_array_free_to_bytes (output);
}

static GBytes *
copy_points (const QdCrossValidation *validation)
{
  GByteArray *output = g_byte_array_new ();

  for (guint i = 0; i < validation->scores.n; i++)
    {
      const QdValidationPoint point = validation->points[i];
      const double numbers[] = { point.sample, point.prediction, point.variance };

      g_byte_array_append (output, (const guint8 *) numbers, sizeof numbers);
    }
  return g_byte_array_free_to_bytes (output);
}

static GBytes *
run_case (gconstpointer data, QdJob *job, GError **error)
{
  const Case *test = data;
  const gboolean is_map = g_str_has_suffix (test->name, "variogram map");
  QdKrigingParams *params = qd_kriging_make_params (is_map ? "nmax=16"
                                                    : strstr (test->options, "structure") != NULL
                                                        ? "nugget=0.1 nmax=16"
                                                        : "nugget=0.1 psill=1 nmax=16",
                                                    test->options);
  g_autoptr (QdSite) site = make_site (test, params, job, error);
  g_autoptr (QdKrigingResult) result = NULL;
  g_autoptr (QdVariogramResult) pairs = NULL;
  g_autoptr (QdCrossValidation) validation = NULL;
  GBytes *cells = NULL;

  params->is_map = is_map;
  if (site != NULL && (params->grid.size.width > 0 || site->points != NULL))
    result = qd_kriging_choose_workload (test->options)->run (site, params, job, error);
  else if (site != NULL && params->cross_validate)
    validation = qd_validation_workload.run (site, params, job, error);
  else if (site != NULL)
    pairs = qd_variogram_workload.run (site, params, job, error);
  if (result != NULL)
    cells = result->simulator != NULL ? copy_simulated (result, params, job, error)
                                      : copy_cells (result->surface);
  qd_params_free (&qd_kriging_params, params);

  if (validation != NULL)
    return copy_points (validation);
  if (pairs != NULL && pairs->map != NULL)
    return g_bytes_new (pairs->map->cells,
                        sizeof (QdLagCell) * pairs->map->side * pairs->map->side);
  if (pairs != NULL)
    return g_bytes_new (pairs->variogram.bins, sizeof pairs->variogram.bins);
  return cells;
}

void
qd_kriging_check (QdChecker *checker)
{
  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++)
    {
      const gboolean is_single = strstr (test->options, "single") != NULL;
      QdCheck check = { run_case, is_single ? SINGLE_TOLERANCE : TOLERANCE, test->is_large,
                        is_single ? &qd_kriging_single_program : NULL };

      if (qd_kriging_choose_workload (test->options) == &qd_simulation_workload)
        check.tolerance = SIMULATION_TOLERANCE;
      qd_checker_compare (checker, &check, test, "%s", test->name);
    }
}
