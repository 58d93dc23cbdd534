/* The benchmark's cases: the ladder of Jiang and Zhang (2015), and the sizes beyond it. */

#include "qd-bench.h"
#include "qd-kriging-programs.h"
#include "qd-kriging-proof.h"
#include "qd-random.h"

#define SEED 2015
#define CLUSTERS 12
#define CLUSTERED_SHARE 0.7

#define HOLE_SAMPLES 50

#define PUBLISHED "nmax=16 size=1280x800"
#define PLANE "extent=500000,5000000,628000,5080000 nugget=1000 psill=20000 range=30000"
#define GLOBE "extent=-125,24,-65,49 nugget=1000 psill=20000 range=1200 lonlat=true"

#define VOLUME                                                                                     \
  "z=z extent=0,0,0,1000,1000,100 size=100x100x50 nugget=0.05 psill=0.5 range=180 anisotropy=30,20,10,0.6,0.25"

typedef struct
{
  const char *name;
  guint n_samples;
  const char *options;
  QdRungs rungs;
} Case;

/* clang-format off */
static const Case beyond_the_ladder[] = {
  { "5000 samples, 20x12 cells", 5000, PLANE " size=20x12", QD_RUNGS_TUNED },
  { "5000 samples, 80x50 cells", 5000, PLANE " size=80x50", QD_RUNGS_TUNED },
  { "5000 samples, 320x200 cells", 5000, PLANE " size=320x200", QD_RUNGS_TUNED },
  { "100000 samples", 100000, PLANE, QD_RUNG_ALL_THREADS | QD_RUNG_DEVICES | QD_RUNG_HYBRID },
  { "9300 samples, lon/lat", 9300, GLOBE, QD_RUNGS_TUNED },
  { "5000 samples, single", 5000, PLANE " precision=single", QD_RUNG_DEVICES },
  { "5000 samples, Matern 0.8", 5000, PLANE " kappa=0.8", QD_RUNG_ALL_THREADS | QD_RUNG_DEVICES },
  { "5000 samples, 64 neighbours", 5000, PLANE " nmax=64 size=640x400", QD_RUNG_ALL_THREADS | QD_RUNG_DEVICES },
  { "5000 samples, 64 neighbours, 1280x800", 5000, PLANE " nmax=64", QD_RUNG_ALL_THREADS | QD_RUNG_DEVICES },
  { "5000 samples, 128 neighbours, 1280x800", 5000, PLANE " nmax=128", QD_RUNG_ALL_THREADS | QD_RUNG_DEVICES },
  { "5000 samples, external drift", 5000, PLANE " drift=elevation", QD_RUNGS_TUNED },
  { "500 samples, global", 500, PLANE " nmax=0 size=320x200", QD_RUNG_ALL_THREADS | QD_RUNG_DEVICES },
};

static const Case long_cases[] = {
  { "400 drill holes, 24 neighbours", 20000, VOLUME " nmax=24", QD_RUNGS_TUNED },
  { "400 drill holes, octants", 20000, VOLUME " nmax=24 per-quadrant=3", QD_RUNG_ALL_THREADS | QD_RUNG_DEVICES },
  { "5000 samples, 100 realisations", 5000, PLANE " size=640x400 realisations=100", QD_RUNGS_USUAL },
};

/* These take their place in a quick run. */
static const Case short_cases[] = {
  { "400 drill holes, 40x40x20 cells", 20000, VOLUME " nmax=24 size=40x40x20", QD_RUNGS_TUNED },
  { "5000 samples, 16 realisations, 160x100", 5000, PLANE " size=160x100 realisations=16", QD_RUNGS_USUAL },
};
/* clang-format on */

/* Every second one is upright, and the others lean by up to 30°. */
static QdSite *
make_holes (guint n, const QdKrigingParams *params, QdJob *job, GError **error)
{
  const QdKrigingGridParams *grid = &params->grid;
  const double step = (grid->z_max - grid->z_min) / HOLE_SAMPLES;
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);
  g_autofree QdSampleRow *rows = g_new (QdSampleRow, n);
  g_autofree double *z = g_new (double, n);

  for (guint first = 0; first < n; first += HOLE_SAMPLES)
    {
      const double x = g_rand_double_range (rand, grid->extent.x_min, grid->extent.x_max),
                   y = g_rand_double_range (rand, grid->extent.y_min, grid->extent.y_max),
                   top = grid->z_max - step * g_rand_double (rand),
                   azimuth = g_rand_double_range (rand, 0, 2 * G_PI),
                   lean = first / HOLE_SAMPLES % 2 * g_rand_double_range (rand, 0, G_PI / 6);

      for (guint i = first; i < MIN (first + HOLE_SAMPLES, n); i++)
        {
          const double length = (i - first) * step;

          rows[i][QD_ROLE_X] = x + length * sin (lean) * sin (azimuth);
          rows[i][QD_ROLE_Y] = y + length * sin (lean) * cos (azimuth);
          z[i] = top - length * cos (lean);
          rows[i][QD_ROLE_VALUE] =
              3 + sin (rows[i][QD_ROLE_X] / 90) * cos (rows[i][QD_ROLE_Y] / 70 + z[i] / 20)
              + 0.2 * qd_random_normal (rand);
        }
    }
  return qd_kriging_make_site (rows, z, n, params, job, error);
}

static QdSite *
make_clusters (guint n, const QdKrigingParams *params, QdJob *job, GError **error)
{
  const QdExtent *box = &params->grid.extent;
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);
  g_autofree QdSampleRow *rows = g_new (QdSampleRow, n);
  QdCoordinates centres[CLUSTERS];

  for (int i = 0; i < CLUSTERS; i++)
    {
      centres[i].x = g_rand_double_range (rand, 0.1, 0.9);
      centres[i].y = g_rand_double_range (rand, 0.1, 0.9);
    }
  for (guint i = 0; i < n; i++)
    {
      const gboolean is_clustered = i < CLUSTERED_SHARE * n;
      const double x = is_clustered ? centres[i % CLUSTERS].x + 0.03 * qd_random_normal (rand)
                                    : g_rand_double (rand);
      const double y = is_clustered ? centres[i % CLUSTERS].y + 0.048 * qd_random_normal (rand)
                                    : g_rand_double (rand);

      rows[i][QD_ROLE_X] = box->x_min + x * qd_extent_width (box);
      rows[i][QD_ROLE_Y] = box->y_min + y * qd_extent_height (box);
      rows[i][QD_ROLE_VALUE] =
          800 + 250 * sin (14 * x) * cos (9 * y) + 30 * qd_random_normal (rand);
    }
  return qd_kriging_make_site (rows, NULL, n, params, job, error);
}

static gboolean
measure (QdBench *bench, const Case *test, GError **error)
{
  QdKrigingParams *params = qd_kriging_make_params (PUBLISHED, test->options);
  const double bytes = 2.0 * sizeof (double) * params->grid.size.width * params->grid.size.height
                       * MAX (params->grid.depth, 1);
  g_autoptr (QdSite) site = NULL;
  const gboolean is_done =
      !qd_bench_wants (bench, test->name)
      || ((site = (params->samples.z != NULL ? make_holes : make_clusters) (
               test->n_samples, params, qd_bench_get_job (bench), error))
              != NULL
          && qd_bench_measure (bench, test->name,
                               &(QdBenchCase){ qd_kriging_choose_workload (test->options), site,
                                               params, test->rungs, bytes },
                               error));

  qd_params_free (&qd_kriging_params, params);
  return is_done;
}

static gboolean
measure_all (QdBench *bench, const Case *cases, guint n, GError **error)
{
  for (const Case *test = cases; test < cases + n; test++)
    if (!measure (bench, test, error))
      return FALSE;
  return TRUE;
}

static gboolean
climb_ladder (QdBench *bench, guint n, GError **error)
{
  g_autofree char *plain = g_strdup_printf ("%u samples", n);
  g_autofree char *unshared = g_strconcat (plain, ", no sharing", NULL);
  g_autofree char *by_rows = g_strconcat (plain, ", split by rows", NULL);

  return measure (bench, &(Case){ plain, n, PLANE, QD_RUNGS_USUAL | QD_RUNG_SOME_THREADS }, error)
         && measure (bench, &(Case){ unshared, n, PLANE " no-sharing=true", QD_RUNG_DEVICES },
                     error)
         && measure (bench, &(Case){ by_rows, n, PLANE " split=rows", QD_RUNG_HYBRID }, error);
}

static gboolean
run_bench (QdBench *bench, GError **error)
{
  for (guint n = 1000; n <= 5000; n += qd_bench_is_quick (bench) ? 4000 : 1000)
    if (!climb_ladder (bench, n, error))
      return FALSE;
  return measure_all (bench, beyond_the_ladder, G_N_ELEMENTS (beyond_the_ladder), error)
         && (qd_bench_is_quick (bench)
                 ? measure_all (bench, short_cases, G_N_ELEMENTS (short_cases), error)
                 : measure_all (bench, long_cases, G_N_ELEMENTS (long_cases), error));
}

const QdProof qd_kriging_proof = { "kriging", &qd_kriging_program, qd_kriging_write_example,
                                   qd_kriging_check, run_bench };
