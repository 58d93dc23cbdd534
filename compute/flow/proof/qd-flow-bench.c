/* The convolution alone, on a sea of eddies with no land. */

#include "qd-bench.h"
#include "qd-flow-proof.h"

typedef struct
{
  const char *name;
  QdSize grid;
  QdFlowView view; /* but for its extent and its colours */
  QdRungs rungs;
  gboolean is_quick, is_resident;
  QdFlowFixture kind;
} Case;

#define WIDE (QD_RUNG_ALL_THREADS | QD_RUNG_DEVICES)

/* The same picture from grids of every kind. A mesh on these nodes has a million triangles. */
#define ON_GRID(name, layout)                                                                      \
  {                                                                                                \
    name, { 944, 532 }, { .size = { 1920, 1080 }, 30, 2, .is_shaded = TRUE }, QD_RUNGS_TUNED,      \
        .kind = (layout)                                                                           \
  }

static const Case cases[] = {
  { "exact 1920x1080 one pass",
    { 240, 135 },
    { .size = { 1920, 1080 }, 30, 1 },
    QD_RUNGS_USUAL | QD_RUNG_SOME_THREADS,
    TRUE,
    TRUE },
  { "fast 1920x1080 one pass",
    { 240, 135 },
    { .size = { 1920, 1080 }, 30, 1, .method = QD_FLOW_FAST },
    QD_RUNGS_TUNED,
    TRUE,
    TRUE },
  { "exact 3840x2160 one pass",
    { 240, 135 },
    { .size = { 3840, 2160 }, 30, 1 },
    WIDE,
    FALSE,
    TRUE },
  { "exact 3840x2160 still",
    { 240, 135 },
    { .size = { 3840, 2160 }, 30, 2, .is_shaded = TRUE },
    WIDE | QD_RUNG_HYBRID },
  { "fast 3840x2160 still",
    { 240, 135 },
    { .size = { 3840, 2160 }, 30, 2, .method = QD_FLOW_FAST, .is_shaded = TRUE },
    WIDE },
  { "exact 1080x1080 globe",
    { 240, 135 },
    { .size = { 1080, 1080 }, 30, 2, .projection = { QD_PROJECTION_GLOBE, { 20, 0 }, 6 } },
    WIDE },
  { "exact 450x550 500 steps", { 45, 55 }, { .size = { 450, 550 }, 500, 1 }, WIDE, TRUE },
  { "exact 60x34 still", { 240, 135 }, { .size = { 60, 34 }, 30, 2, .is_shaded = TRUE }, WIDE },
  { "exact 240x135 still", { 240, 135 }, { .size = { 240, 135 }, 30, 2, .is_shaded = TRUE }, WIDE },
  { "exact 960x540 still", { 240, 135 }, { .size = { 960, 540 }, 30, 2, .is_shaded = TRUE }, WIDE },
  ON_GRID ("regular 944x532", QD_FLOW_REGULAR),
  ON_GRID ("curvilinear 944x532", QD_FLOW_CURVILINEAR),
  ON_GRID ("mesh 1M even", QD_FLOW_EVEN_MESH),
  ON_GRID ("mesh 1M uneven", QD_FLOW_UNEVEN_MESH),
  { "mesh 2k uneven",
    { 43, 25 },
    { .size = { 240, 135 }, 30, 2 },
    WIDE,
    TRUE,
    .kind = QD_FLOW_UNEVEN_MESH },
};

static gpointer
run (gpointer field, gconstpointer view, QdJob *job, GError **error)
{
  return qd_flow_convolve_bytes (field, view, job, error);
}

static gboolean
measure (QdBench *bench, const Case *test, GError **error)
{
  const QdWorkload convolution = { .program = &qd_flow_program,
                                   .run = run,
                                   .result_unref = (GDestroyNotify) g_bytes_unref,
                                   .agree = g_bytes_equal };
  QdJob *job = qd_bench_get_job (bench);
  const double width = MIN (test->grid.width, 240) / 6.0,
               height = width * test->grid.height / test->grid.width;
  g_autoptr (QdFlowGrid) grid = qd_flow_make_grid (
      test->kind, test->grid, (QdExtent){ 0, -height / 2, width - 1 / 6.0, height / 2 - 1 / 6.0 },
      qd_job_get_threads (job), error);
  g_autoptr (QdFlowField) field = qd_flow_make_eddies_on (grid, 0, job, error);
  QdFlowView view = test->view;

  if (field == NULL)
    return FALSE;

  view.extent = field->grid->extent;
  view.top_speed = 1.2;
  view.scale.colormap = QD_COLORMAP_TIDE;
  return qd_bench_measure (bench, test->name,
                           &(QdBenchCase){ &convolution, field, &view, test->rungs,
                                           4.0 * view.size.width * view.size.height,
                                           .is_resident = test->is_resident },
                           error);
}

static gboolean
run_benchmarks (QdBench *bench, GError **error)
{
  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++)
    if ((test->is_quick || !qd_bench_is_quick (bench)) && qd_bench_wants (bench, test->name)
        && !measure (bench, test, error))
      return FALSE;
  return qd_drift_bench (bench, error) && qd_flow_bench_batch (bench, error);
}

const QdProof qd_flow_proof = { "flow", &qd_flow_program, qd_flow_write_example, qd_flow_check,
                                run_benchmarks };
