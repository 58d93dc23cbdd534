/* The published batch: fields of 45 × 55 at density 10, with 500 steps each way. Each is made,
 * sent, convolved and fetched; none is encoded. */

#include "qd-bench.h"
#include "qd-flow-film.h"
#include "qd-flow-proof.h"

#define GRID ((QdSize){ 45, 55 })
#define DENSITY 10

/* The pictures of so many tasks are compared with the CPU's. */
#define N_CHECKED 4

typedef struct
{
  QdFlowField *from, *to;
  QdFlowView view;
  guint n_tasks;
  GBytes *checked[N_CHECKED];
} Sea;

typedef struct
{
  guint task;
  QdFlowField *field;
} Item;

static void
sea_clear (Sea *sea)
{
  g_clear_pointer (&sea->from, qd_flow_field_unref);
  g_clear_pointer (&sea->to, qd_flow_field_unref);
  for (guint i = 0; i < N_CHECKED; i++)
    g_clear_pointer (&sea->checked[i], g_bytes_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Sea, sea_clear)

static gboolean
measure (gpointer data, QdJob *job, double *seconds, GError **error)
{
  const Sea *sea = data;

  return qd_flow_measure_lane (sea->from, &sea->view, job, seconds, error);
}

static QdFlowField *
make_field (const Sea *sea, guint task, QdJob *job, GError **error)
{
  return qd_flow_field_blend (sea->from, sea->to, (double) task / sea->n_tasks, job, error);
}

static gboolean
read_item (gpointer data, guint task, QdJob *job, gpointer *item, GError **error)
{
  const Item made = { task, make_field (data, task, job, error) };

  *item = made.field != NULL ? g_memdup2 (&made, sizeof made) : NULL;
  return made.field != NULL;
}

static gboolean
convolve_item (gpointer data, gpointer task, QdJob *job, GError **error)
{
  Sea *sea = data;
  const Item *item = task;
  const guint stride = sea->n_tasks / N_CHECKED;
  g_autoptr (GBytes) picture = qd_flow_convolve_bytes (item->field, &sea->view, job, error);

  if (picture == NULL)
    return FALSE;
  if (item->task % stride == 0)
    sea->checked[item->task / stride] = g_steal_pointer (&picture);
  return TRUE;
}

static void
free_item (gpointer item)
{
  qd_flow_field_unref (((Item *) item)->field);
  g_free (item);
}

static gboolean
agrees (const Sea *sea)
{
  g_autoptr (QdJob) job = qd_job_new (&QD_TARGET (QD_BACKEND_OPENMP), NULL, NULL);
  gboolean is_equal = qd_job_set_up (job, &qd_flow_program, NULL);

  for (guint i = 0; i < N_CHECKED && is_equal; i++)
    {
      g_autoptr (QdFlowField) field = make_field (sea, i * sea->n_tasks / N_CHECKED, job, NULL);
      g_autoptr (GBytes) picture =
          field != NULL ? qd_flow_convolve_bytes (field, &sea->view, job, NULL) : NULL;

      is_equal = picture != NULL && g_bytes_equal (picture, sea->checked[i]);
    }
  return is_equal;
}

typedef struct
{
  guint n_tasks; /* a multiple of N_CHECKED */
  QdBackend backend;
  QdPolicy policy;
  gboolean is_quick;
} Case;

static const Case cases[] = {
  { 12, QD_BACKEND_OPENMP, QD_POLICY_LST, TRUE }, { 2000, QD_BACKEND_OPENCL, QD_POLICY_LST },
  { 2000, QD_BACKEND_CUDA, QD_POLICY_LST },       { 2000, QD_BACKEND_HYBRID, QD_POLICY_LST, TRUE },
  { 200, QD_BACKEND_HYBRID, QD_POLICY_EVEN },     { 200, QD_BACKEND_HYBRID, QD_POLICY_FIFO },
  { 200, QD_BACKEND_HYBRID, QD_POLICY_LPT },      { 200, QD_BACKEND_HYBRID, QD_POLICY_LST },
};

static gboolean
run_case (QdBench *bench, const Case *test, const char *name, GError **error)
{
  QdJob *maker = qd_bench_get_job (bench);
  const QdTarget *only = qd_job_get_target (maker);
  g_autoptr (QdJob) job = qd_job_new (&(QdTarget){ test->backend, only->device, only->threads },
                                      NULL, qd_job_get_cancellable (maker));
  g_autoptr (QdBatch) batch = qd_batch_new (job);
  g_auto (Sea) sea = { .n_tasks = test->n_tasks,
                       .view = { .size = { DENSITY * GRID.width, DENSITY * GRID.height },
                                 .steps = 500,
                                 .passes = 1,
                                 .top_speed = 1.2 } };
  const gsize bytes = sizeof (guint32) * sea.view.size.width * sea.view.size.height;
  const QdBatchWork work = {
    &qd_flow_program, test->n_tasks, test->policy,  bytes,
    measure,          read_item,     convolve_item, .free_item = free_item
  };
  QdBenchRow row = { .backend = test->backend, .threads = qd_job_get_threads (job) };

  if ((sea.from = qd_flow_make_eddies (GRID, 0, maker, error)) == NULL
      || (sea.to = qd_flow_make_eddies (GRID, 1, maker, error)) == NULL)
    return FALSE;
  sea.view.extent = sea.from->grid->extent;
  if (!qd_batch_measure (batch, &work, &sea, error) || !qd_batch_run (batch, &work, &sea, error))
    return FALSE;

  qd_batch_get_timing (batch, &row.timing);
  row.agrees = agrees (&sea) ? QD_AGREEMENT_YES : QD_AGREEMENT_NO;
  row.figures[0] =
      (QdBenchFigure){ "occupancy", row.timing.lanes[0].busy_ms / row.timing.total_ms };
  row.figures[1] = (QdBenchFigure){ "share", row.timing.lanes[0].share };
  qd_bench_add_row (bench, name, &row);
  return TRUE;
}

gboolean
qd_flow_bench_batch (QdBench *bench, GError **error)
{
  QdDevice *device = qd_job_get_device (qd_bench_get_job (bench), 0);
  const gboolean has_gpu = device != NULL && qd_device_get_info (device)->is_gpu;

  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++)
    {
      g_autofree char *name =
          g_strdup_printf ("batch of %u fields %s", test->n_tasks, qd_policies[test->policy].name);

      if ((has_gpu || test->backend == QD_BACKEND_OPENMP)
          && (test->is_quick || !qd_bench_is_quick (bench))
          && qd_bench_has_backend (bench, test->backend) && qd_bench_wants (bench, name)
          && !run_case (bench, test, name, error))
        return FALSE;
    }
  return TRUE;
}
