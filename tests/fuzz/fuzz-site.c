/* The other files of a site: each input is read as a boundary, as points and as a drift's raster.
 */

#include "qd-esri-grid.h"
#include "qd-fuzz.h"
#include "qd-kriging.h"

static const char samples[] = "east,north,z,height,zinc\n0,0,1,5,1\n90,10,2,6,4\n40,80,3,9,2\n";

/* Every cell that is to be kriged has its drift. */
static void
check_targets (QdSite *site, QdJob *job)
{
  const QdKrigingGrid grid = { { -3.37, -2.61, 97.13, 91.19 }, { 13, 11 } };
  GError *error = NULL;
  g_autoptr (QdKrigingTargets) targets = qd_kriging_targets_new (site, &grid, job, &error);

  if (!qd_fuzz_check (targets != NULL, &error))
    return;

  for (gsize i = 0; i < qd_kriging_grid_count_cells (&targets->grid); i++)
    if (targets->drift[0] != NULL && (targets->is_inside == NULL || targets->is_inside[i]))
      g_assert_true (isfinite (targets->drift[0][i]));
}

static void
read_site (const char *option, const char *value, const char *other_option, const char *other)
{
  const QdParamTable *table = qd_kriging_workload.params;
  QdKrigingParams *params = qd_params_new (table);
  g_autoptr (QdJob) job = qd_fuzz_job_new (QD_BACKEND_OPENMP, qd_kriging_workload.program);
  const char *paths[] = { qd_fuzz_store (1, samples, strlen (samples)), NULL };
  g_autoptr (QdSite) site = NULL;
  GError *error = NULL;

  g_assert_true (qd_param_parse (qd_params_find (table, "value"), params, "zinc", NULL)
                 && qd_param_parse (qd_params_find (table, option), params, value, NULL)
                 && qd_param_parse (qd_params_find (table, other_option), params, other, NULL));
  site = qd_kriging_workload.load (paths, params, job, &error);
  if (qd_fuzz_check (site != NULL, &error))
    check_targets (site, job);
  qd_fuzz_check_warnings (job);
  qd_params_free (table, params);
}

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  const char *path = qd_fuzz_store (0, data, size);
  g_autofree char *drift = g_strconcat ("height=", path, NULL);
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);

  read_site ("mask", path, "x", "east");
  read_site ("at", path, "z", "z");
  read_site ("at", path, "drift", "height");
  /* Any other raster would go to GDAL. */
  if (qd_esri_grid_sniff (bytes))
    read_site ("drift", drift, "x", "east");
  return 0;
}
