/* The checks and benchmarks of drift, in eddies that move west, with a field for each day. */

#include "qd-bench.h"
#include "qd-checker.h"
#include "qd-flow-proof.h"

#define MAX_FIELDS 11

typedef struct
{
  const char *name;
  QdFlowFixture kind;
  QdSize nodes;
  QdExtent extent;
  QdSize particles; /* laid out like the pixels of a map */
  QdDriftParams params;
  gboolean is_large, is_uneven;
} Case;

#define SEA .extent = { 0, -10, 40, 10 }

static const Case checks[] = {
  { "one particle", QD_FLOW_REGULAR, { 9, 7 }, SEA, { 1, 1 }, { 1, 3600 } },
  { "over the poles",
    QD_FLOW_REGULAR,
    { 24, 13 },
    { 0, -90, 345, 90 },
    { 5, 13 },
    { -2, 50000, 1e4, 3 } },
  { "uneven", QD_FLOW_REGULAR, { 9, 7 }, SEA, { 9, 7 }, { 2, 50000 }, .is_uneven = TRUE },
  { "curvilinear",
    QD_FLOW_CURVILINEAR,
    { 24, 13 },
    { 0, 70, 345, 89 },
    { 9, 7 },
    { 2, 40000, 900 } },
  { "mesh", QD_FLOW_UNEVEN_MESH, { 31, 17 }, SEA, { 13, 5 }, { -1.9, 50000 } },
  { "faces", QD_FLOW_UNEVEN_FACES, { 31, 17 }, SEA, { 11, 7 }, { 2, 60000, 1e4 } },
  { "cloud", QD_FLOW_REGULAR, { 81, 41 }, SEA, { 67, 31 }, { 10, 3000, 50 }, TRUE },
  { "curvilinear cloud", QD_FLOW_CURVILINEAR, { 81, 41 }, SEA, { 47, 31 }, { -10, 20000 }, TRUE },
  { "cloud on a mesh", QD_FLOW_UNEVEN_MESH, { 81, 41 }, SEA, { 47, 31 }, { 10, 20000, 50 }, TRUE },
};

/* A name that starts with "ftle" is of that. */
static const Case benchmarks[] = {
  { "drift 2k particles", QD_FLOW_REGULAR, { 161, 81 }, SEA, { 50, 40 }, { 10, 3600 } },
  { "drift 100k particles", QD_FLOW_REGULAR, { 161, 81 }, SEA, { 400, 250 }, { 10, 3600 }, TRUE },
  { "drift 100k curvilinear",
    QD_FLOW_CURVILINEAR,
    { 161, 81 },
    SEA,
    { 400, 250 },
    { 10, 3600 },
    TRUE },
  { "drift 100k mesh", QD_FLOW_EVEN_MESH, { 161, 81 }, SEA, { 400, 250 }, { 10, 3600 }, TRUE },
  { "drift 1M particles", QD_FLOW_REGULAR, { 161, 81 }, SEA, { 1250, 800 }, { 10, 3600 }, TRUE },
  { "ftle 1920x1080", QD_FLOW_REGULAR, { 161, 81 }, SEA, { 1920, 1080 }, { 5, 3600 }, TRUE },
};

typedef struct
{
  QdFlowField *fields[MAX_FIELDS];
  QdFtle drift;
  QdViewport viewport;
  QdLonLat *places;
  gsize n;
} Input;

static void
input_clear (Input *input)
{
  for (int i = 0; i < MAX_FIELDS; i++)
    g_clear_pointer (&input->fields[i], qd_flow_field_unref);
  g_free (input->places);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Input, input_clear)

/* The particles cover @share of the grid's width and height. They are shuffled, as in a cloud that
 * has spread. */
static gboolean
make_input (Input *input, const Case *test, double share, QdJob *job, GError **error)
{
  const double x = qd_extent_width (&test->extent) * (1 - share) / 2,
               y = qd_extent_height (&test->extent) * (1 - share) / 2;
  const QdExtent region = { test->extent.x_min + x, test->extent.y_min + y, test->extent.x_max - x,
                            test->extent.y_max - y };
  const QdSize size = test->particles;
  g_autoptr (QdFlowGrid) grid = qd_flow_make_grid (test->kind, test->nodes, test->extent, 1, error);

  if (grid != NULL && test->is_uneven)
    {
      grid->x.degrees[2] += grid->spacing / 3;
      grid->y.degrees[4] -= grid->spacing / 3;
    }
  *input = (Input){
    .drift = { { .fields = input->fields, ceil (fabs (test->params.days)) + 1, QD_DAY_S },
               test->params },
    .viewport = { { { 0, 0, size.width, size.height }, region } },
    .n = (gsize) size.width * size.height
  };
  input->places = g_new (QdLonLat, input->n);
  for (gsize i = 0, k = 0; i < input->n; i++, k = (k + 1000003) % input->n)
    input->places[i] =
        (QdLonLat){ qd_extent_column_centre (&region, k % size.width, size.width),
                    CLAMP (qd_extent_row_centre (&region, k / size.width, size.height), -90, 90) };

  for (int i = 0; i < input->drift.source.n_fields; i++)
    if ((input->fields[i] = qd_flow_make_eddies_on (grid, 0.1 * i, job, error)) == NULL)
      return FALSE;
  return TRUE;
}

/* It looks on the way, and between two steps. Some nodes are land, and some dry out now and then.
 */
static GBytes *
run_check (gconstpointer data, QdJob *job, GError **error)
{
  g_auto (Input) input = { 0 };
  g_autoptr (QdDrifter) drifter = NULL;
  const QdParticle *ends;

  if (!make_input (&input, data, 1.1, job, error))
    return NULL;
  for (int i = 0; i < input.drift.source.n_fields; i++)
    for (gsize k = 0; k < qd_flow_lattice_count (&input.fields[i]->native); k++)
      input.fields[i]->native.nodes[k].wetness =
          qd_flow_hash (k) % 16 != 1 && qd_flow_hash (16 * k + i) % 128 != 1;

  drifter =
      qd_drifter_new (&input.drift.source, input.places, input.n, &input.drift.params, job, error);
  if (drifter == NULL || qd_drifter_carry (drifter, 0.8 * QD_DAY_S, job, error) == NULL
      || (ends = qd_drifter_carry (drifter, INFINITY, job, error)) == NULL)
    return NULL;
  return g_bytes_new (ends, input.n * sizeof *ends);
}

void
qd_drift_check (QdChecker *checker)
{
  for (const Case *test = checks; test < checks + G_N_ELEMENTS (checks); test++)
    qd_checker_compare (checker, &(QdCheck){ run_check, .is_large = test->is_large }, test,
                        "drift, %s", test->name);
}

static gpointer
run_drift (gpointer data, gconstpointer params, QdJob *job, GError **error)
{
  const Input *input = data;
  g_autoptr (QdDrifter) drifter =
      qd_drifter_new (&input->drift.source, input->places, input->n, params, job, error);
  QdCloud *cloud = drifter != NULL ? qd_drifter_advance (drifter, INFINITY, job, error) : NULL;

  return cloud != NULL ? g_bytes_new_with_free_func (cloud->places, cloud->n * sizeof (QdLonLat),
                                                     (GDestroyNotify) qd_cloud_unref, cloud)
                       : NULL;
}

static gpointer
run_ftle (gpointer data, gconstpointer params, QdJob *job, GError **error)
{
  const Input *input = data;
  float *values = qd_ftle_measure_pixels (&input->drift, &input->viewport, job, error);

  return values != NULL ? g_bytes_new_with_free_func (values, input->n * sizeof *values,
                                                      qd_memory_free, values)
                        : NULL;
}

/* The particles start well inside the grid, so that nearly all take every step. */
gboolean
qd_drift_bench (QdBench *bench, GError **error)
{
  for (const Case *test = benchmarks; test < benchmarks + G_N_ELEMENTS (benchmarks); test++)
    if (test->is_large != qd_bench_is_quick (bench) && qd_bench_wants (bench, test->name))
      {
        const QdWorkload workload = { .program = &qd_drift_program,
                                      .run = g_str_has_prefix (test->name, "ftle") ? run_ftle
                                                                                   : run_drift,
                                      .result_unref = (GDestroyNotify) g_bytes_unref,
                                      .agree = g_bytes_equal };
        const QdRungs rungs =
            test->particles.width > 1000 ? QD_RUNG_ALL_THREADS | QD_RUNG_DEVICES : QD_RUNGS_TUNED;
        g_auto (Input) input = { 0 };

        if (!make_input (&input, test, 0.6, qd_bench_get_job (bench), error)
            || !qd_bench_measure (bench, test->name,
                                  &(QdBenchCase){ &workload, &input, &test->params, rungs }, error))
          return FALSE;
      }
  return TRUE;
}
