#include "qd-flow-grid-file.h"

#include "qd-flow-masks.h"
#include "qd-flow-rotation.h"
#include "qd-flow-thickness.h"

static gboolean
describes_grid (const QdVariable *variable)
{
  return variable->n_dims >= 2 && !qd_flow_matches ("bnds|bounds|vert", variable->name)
         && (qd_flow_is_lon_or_lat (variable) || qd_flow_is_mask (variable)
             || qd_flow_is_grid_angle (variable) || qd_flow_is_projected_as (variable, QD_FLOW_X)
             || qd_flow_is_projected_as (variable, QD_FLOW_Y));
}

static gboolean
is_dated (const GPtrArray *variables, const QdVariable *map)
{
  for (guint i = 0; i < variables->len; i++)
    {
      const QdVariable *axis = variables->pdata[i];

      if (axis->n_dims == 1 && axis->dims[0] == map->dims[0]
          && qd_flow_text_matches (axis, "units", " since "))
        return TRUE;
    }
  return FALSE;
}

static gboolean
is_speed (const QdVariable *variable)
{
  g_autofree char *units = variable->n_dims >= 2 ? qd_flow_find_speed_units (variable) : NULL;

  return units != NULL && !isnan (qd_flow_parse_speed_units (units));
}

gboolean
qd_flow_is_grid_file (const GPtrArray *variables)
{
  gboolean has_grid = FALSE;

  for (guint i = 0; i < variables->len; i++)
    {
      const QdVariable *variable = variables->pdata[i];

      if (describes_grid (variable))
        has_grid = TRUE;
      else if ((variable->n_dims >= 3 && is_dated (variables, variable)) || is_speed (variable))
        return FALSE;
    }
  return has_grid;
}

const QdVariable *
qd_flow_find_dim_named (const GPtrArray *variables, const char *name, int *position)
{
  for (guint i = 0; i < variables->len; i++)
    {
      const QdVariable *variable = variables->pdata[i];

      for (*position = 0; *position < variable->n_dims && !variable->is_borrowed; ++*position)
        if (g_str_equal (variable->dim_names[*position], name))
          return variable;
    }
  return NULL;
}

typedef struct
{
  const GPtrArray *variables;
  const QdVariable *component;
  int number;
  gboolean shares_names; /* otherwise, as with NEMO, dimensions match by their order */
} Borrower;

/* Of a dimension beyond the map's that has no match, only the first index is kept: the surface.
 * Fails if a dimension of the map has another length under the same name. */
static gboolean
match_dims (const Borrower *borrower, QdVariable *variable)
{
  for (int i = 0; i < variable->n_dims; i++)
    {
      const int from_end = variable->n_dims - i;
      int at;
      const QdVariable *host =
          qd_flow_find_dim_named (borrower->variables, variable->dim_names[i], &at);

      if (host != NULL && from_end <= 2 && host->lengths[at] != variable->lengths[i])
        return FALSE;
      if ((from_end <= 2 ? !borrower->shares_names : host == NULL)
          && from_end <= borrower->component->n_dims)
        {
          host = borrower->component;
          at = host->n_dims - from_end;
        }

      if (host != NULL && host->lengths[at] == variable->lengths[i]
          && (from_end <= 2
              || (host->lengths[at] > 1
                  && qd_flow_guess_role (host->dim_names[at]) != QD_FLOW_TIME)))
        variable->dims[i] = host->dims[at];
      else
        {
          variable->dims[i] += borrower->number * QD_FLOW_DIMS_PER_FILE;
          variable->lengths[i] = from_end <= 2 ? variable->lengths[i] : 1;
        }
    }
  return TRUE;
}

static gboolean
has_duplicate (const GPtrArray *variables, const QdVariable *variable)
{
  for (guint i = 0; i < variables->len; i++)
    {
      const QdVariable *other = variables->pdata[i];

      if (g_str_equal (other->name, variable->name) && other->n_dims >= 2
          && other->dims[other->n_dims - 1] == variable->dims[variable->n_dims - 1])
        return TRUE;
    }
  return FALSE;
}

/* Faces are one more or one fewer than their cells. */
static gboolean
has_size_of (const QdVariable *variable, const QdVariable *component)
{
  for (int i = 1; i <= 2; i++)
    if (fabs ((double) variable->lengths[variable->n_dims - i]
              - (double) component->lengths[component->n_dims - i])
        > 1)
      return FALSE;
  return TRUE;
}

/* Whether two axes of one length begin and end within the same cells. */
static gboolean
lie_alike (const QdVariable *a, const QdVariable *b)
{
  const gsize n = a->lengths[0];
  g_autofree double *p = qd_variable_read_coordinate (a, NULL),
                    *q = qd_variable_read_coordinate (b, NULL);

  if (n < 2 || p == NULL || q == NULL)
    return TRUE;
  return !(MAX (fabs (remainder (p[0] - q[0], 360)), fabs (remainder (p[n - 1] - q[n - 1], 360)))
           > 0.75 * MAX (fabs (p[1] - p[0]), fabs (p[n - 1] - p[n - 2])));
}

/* A mask of the same size may still be of another region, or have its rows in the other order. */
static gboolean
has_same_axes (const GPtrArray *variables, const GPtrArray *grid, QdFlowRole role)
{
  gboolean is_compared = FALSE;

  for (guint g = 0; g < grid->len; g++)
    {
      const QdVariable *theirs = grid->pdata[g];

      for (guint i = 0; theirs->n_dims == 1 && i < variables->len; i++)
        {
          const QdVariable *ours = variables->pdata[i];

          if (ours->n_dims != 1 || ours->lengths[0] != theirs->lengths[0]
              || !qd_flow_is_coordinate (ours, role) || !qd_flow_is_coordinate (theirs, role))
            continue;
          if (lie_alike (ours, theirs))
            return TRUE;
          is_compared = TRUE;
        }
    }
  return !is_compared;
}

gboolean
qd_flow_borrow_grid (GPtrArray *variables,
                     const QdVariable *component,
                     const GPtrArray *grid,
                     int number)
{
  Borrower borrower = { variables, component, number };
  gboolean fits = FALSE;
  int at;

  if (component->n_dims < 2 || !has_same_axes (variables, grid, QD_FLOW_X)
      || !has_same_axes (variables, grid, QD_FLOW_Y))
    return FALSE;

  /* A grid file of ROMS may have nothing on the faces. */
  borrower.shares_names = qd_flow_find_dim_named (grid, "xi_rho", &at) != NULL
                          && qd_flow_find_dim_named (variables, "xi_rho", &at) != NULL;
  for (int i = 1; i <= 2; i++)
    borrower.shares_names |=
        qd_flow_find_dim_named (grid, component->dim_names[component->n_dims - i], &at) != NULL;

  for (guint i = 0; i < grid->len; i++)
    {
      QdVariable variable = *(const QdVariable *) grid->pdata[i];

      if (!describes_grid (&variable) && !qd_flow_is_cell_size (&variable))
        continue;
      if (!match_dims (&borrower, &variable))
        return FALSE;

      fits |= has_size_of (&variable, component);
      variable.is_borrowed = TRUE;
      if (!has_duplicate (variables, &variable))
        qd_netcdf_add_copy (variables, &variable);
    }
  return fits;
}
