#include "qd-flow-mesh-file.h"

#include "qd-flow-grid-file.h"

#define COMPARED_VALUES 10000

/* Whether two lists begin alike, as far as floats can tell. Those that cannot be read do. */
static gboolean
begin_alike (const QdVariable *a, const QdVariable *b, double period)
{
  const size_t n = MIN (MIN (a->lengths[0], b->lengths[0]), COMPARED_VALUES);
  g_autofree double *p = qd_variable_read (a, &(size_t){ 0 }, &n, FALSE, 1, NULL),
                    *q = qd_variable_read (b, &(size_t){ 0 }, &n, FALSE, 1, NULL);

  for (size_t i = 0; p != NULL && q != NULL && i < n; i++)
    if (fabs (remainder (p[i] - q[i], period)) > FLT_EPSILON * (fabs (p[i]) + fabs (q[i])))
      return FALSE;
  return TRUE;
}

/* What changes with time is of use only at the currents' own times. */
static gboolean
has_same_times (const GPtrArray *variables, const GPtrArray *mesh)
{
  const QdVariable *ours = qd_netcdf_find_variable (variables, "time"),
                   *theirs = qd_netcdf_find_variable (mesh, "time");

  return ours != NULL && theirs != NULL && ours->n_dims == 1 && theirs->n_dims == 1
         && ours->lengths[0] == theirs->lengths[0] && begin_alike (ours, theirs, INFINITY);
}

/* Dimensions match by name. Returns FALSE if one has another length, as the levels may. */
static gboolean
match_dims (const GPtrArray *variables, int number, gboolean shares_times, QdVariable *variable)
{
  for (int i = 0, at; i < variable->n_dims; i++)
    {
      const QdVariable *host = qd_flow_find_dim_named (variables, variable->dim_names[i], &at);

      if ((host != NULL && host->lengths[at] != variable->lengths[i])
          || (!shares_times && qd_flow_guess_role (variable->dim_names[i]) == QD_FLOW_TIME))
        return FALSE;
      variable->dims[i] =
          host != NULL ? host->dims[at] : variable->dims[i] + number * QD_FLOW_DIMS_PER_FILE;
    }
  return TRUE;
}

gboolean
qd_flow_borrow_mesh (GPtrArray *variables,
                     const QdVariable *component,
                     const GPtrArray *mesh,
                     int number,
                     GError **error)
{
  const gboolean shares_times = has_same_times (variables, mesh);
  QdVariable stranger = *component;
  QdFlowTopology topology;

  /* The dimensions of two files are numbered apart, so only their lengths can be compared. */
  for (int i = 0; i < stranger.n_dims; i++)
    stranger.dims[i] = -2;
  if (!qd_flow_find_topology (mesh, &stranger, &(QdFlowReadParams){ 0 }, &topology))
    {
      qd_flow_explain_mesh (mesh, &stranger, error);
      return FALSE;
    }

  for (guint i = 0; i < mesh->len; i++)
    {
      QdVariable variable = *(const QdVariable *) mesh->pdata[i];
      const QdVariable *own = qd_netcdf_find_variable (variables, variable.name);

      if (own != NULL && own->n_dims == 1 && variable.n_dims == 1
          && (qd_flow_is_lon_or_lat (own) || qd_flow_matches ("(^|_)[xy]c?$", own->name))
          && (own->lengths[0] != variable.lengths[0] || !begin_alike (own, &variable, 360)))
        return qd_fail (error, QD_ERROR_INPUT, _ ("Its “%s” differs from that of the currents."),
                        own->name);

      variable.is_borrowed = TRUE;
      if (own == NULL && match_dims (variables, number, shares_times, &variable))
        qd_netcdf_add_copy (variables, &variable);
    }
  return TRUE;
}
