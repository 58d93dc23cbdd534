/* A drifter that is kept, as the window keeps one, and asked for moments in any order. */

#include "qd-drifter.h"
#include "qd-flow-proof.h"
#include "qd-init.h"

#define N_FIELDS 20
#define N_PARTICLES 131

static QdJob *
make_job (QdBackend backend, GCancellable *cancellable)
{
  return qd_job_new (&QD_TARGET (backend), NULL, cancellable);
}

static QdDrifter *
release (QdFlowField *const *fields, double days, QdJob *job)
{
  QdLonLat places[N_PARTICLES];

  for (int i = 0; i < N_PARTICLES; i++)
    places[i] = (QdLonLat){ i * 0.2, sin (i) * 7 };
  return qd_drifter_new (&(QdDriftSource){ .fields = fields, N_FIELDS, QD_DAY_S / 4 }, places,
                         N_PARTICLES, &(QdDriftParams){ days, 5000, 30, 1 }, job, NULL);
}

static void
test_history (void)
{
  const double moments[] = { 0, 777, 5000, 200000, 1234, 350000 };
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();
  g_autoptr (QdJob) job = make_job (QD_BACKEND_OPENMP, NULL),
                    scalar = make_job (QD_BACKEND_SCALAR, NULL),
                    stopped = make_job (QD_BACKEND_OPENMP, cancelled);
  g_autoptr (QdDrifter) kept = NULL;
  QdFlowField *fields[N_FIELDS];

  for (int i = 0; i < N_FIELDS; i++)
    fields[i] = qd_flow_make_eddies ((QdSize){ 150, 90 }, 0.1 * i, job, NULL);
  kept = release (fields, 4.5, job);
  g_cancellable_cancel (cancelled);

  for (guint i = 0; i < G_N_ELEMENTS (moments); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (QdDrifter) fresh = release (fields, 4.1, job);
      g_autoptr (QdCloud) expected = qd_drifter_advance (fresh, moments[i], job, NULL),
                          found = NULL;

      g_assert_null (qd_drifter_advance (kept, moments[i], stopped, &error));
      g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
      found = qd_drifter_advance (kept, moments[i], i % 2 == 0 ? job : scalar, NULL);
      g_assert_cmpmem (found->places, sizeof (QdLonLat[N_PARTICLES]), expected->places,
                       sizeof (QdLonLat[N_PARTICLES]));
      g_assert_cmpmem (found->states, N_PARTICLES, expected->states, N_PARTICLES);
      g_assert_cmpuint (found->counts[QD_PARTICLE_AFLOAT], >, N_PARTICLES / 2);
      g_assert_cmpuint (found->counts[QD_PARTICLE_OUTSIDE], >, 0);
    }
  for (int i = 0; i < N_FIELDS; i++)
    qd_flow_field_unref (fields[i]);
}

int
main (int argc, char **argv)
{
  qd_init ();
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/drifter/history", test_history);
  return g_test_run ();
}
