/* From stored values to currents: masked, in m/s, at the centres of the cells, and turned to east
 * and north. */

#include "qd-flow-file-private.h"

/* No water moves this fast, in m/s: such a value is a fill that the file did not declare. */
#define MAX_SPEED 200

/* Rows of the cells in use, in the file's order. NaN in @east is a cell with no current. */
typedef struct
{
  QdFlowStrip strip;
  double *east, *north;
  gsize wet_cells;
  double max_speed;
} Currents;

static void
currents_clear (Currents *currents)
{
  g_free (currents->east);
  g_free (currents->north);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Currents, currents_clear)

static gsize
count_values (const QdFlowLayout *layout, const QdFlowStrip *strip)
{
  return layout->lengths[QD_ROLE_X] * strip->n_rows;
}

/* Puts NaN in @values wherever one of @filters rejects them. */
static gboolean
apply_filters (const QdFlowLayout *layout,
               const GArray *filters,
               const QdFlowStrip *strip,
               double *values,
               GError **error)
{
  for (guint f = 0; f < filters->len; f++)
    {
      const QdFlowFilter *filter = &g_array_index (filters, QdFlowFilter, f);
      g_autofree double *flags = qd_flow_layout_read (layout, filter->variable, strip, error);

      if (flags == NULL)
        return FALSE;
      for (gsize i = 0; i < count_values (layout, strip); i++)
        for (int k = 0; k < filter->n_rejected; k++)
          if (fabs (flags[i] - filter->rejected[k]) < 0.5)
            values[i] = NAN;
    }
  return TRUE;
}

static double *
read_component (const QdFlowFile *file, int c, const QdFlowStrip *strip, GError **error)
{
  const QdFlowLayout *layout = &file->components[c];
  g_autofree double *values = qd_flow_layout_read (layout, layout->variable, strip, error);

  if (values == NULL || !apply_filters (layout, file->filters[c], strip, values, error))
    return NULL;
  for (gsize i = 0, n = count_values (layout, strip); i < n; i++)
    values[i] =
        fabs (values[i] * file->to_m_per_s[c]) < MAX_SPEED ? values[i] * file->to_m_per_s[c] : NAN;
  return g_steal_pointer (&values);
}

/* The faces round some rows of cells, and the cells' mask with a row to spare on either side. */
typedef struct
{
  const QdFlowFile *file;
  QdFlowStrip masked;
  double *u, *v, *mask;
} Faces;

static gboolean
is_land (const Faces *faces, int column, int row)
{
  const int columns = faces->file->geometry.centres.lengths[QD_ROLE_X];

  return isnan (
      faces->mask[(gsize) CLAMP (row - faces->masked.first_row, 0, faces->masked.n_rows - 1)
                      * columns
                  + qd_flow_fold (column, columns, faces->file->geometry.first[0] == 0)]);
}

/* No water passes a face that is missing or lies against land. */
static double
pass (double face, gboolean is_shut)
{
  return isnan (face) || is_shut ? 0 : face;
}

static gboolean
has_any (const double *values, gsize n)
{
  for (gsize i = 0; i < n; i++)
    if (!isnan (values[i]))
      return TRUE;
  return FALSE;
}

/* Without a mask, a cell is land where all its faces are missing. */
static void
average_faces (const Faces *faces, Currents *currents)
{
  const QdFlowGeometry *geometry = &faces->file->geometry;
  const gsize u_columns = faces->file->components[0].lengths[QD_ROLE_X],
              v_columns = faces->file->components[1].lengths[QD_ROLE_X];
  const gboolean trusts_mask = faces->file->centre_filters->len > 0
                               && has_any (faces->u, u_columns * currents->strip.n_rows);

  for (gsize j = 0, i = 0; j < (gsize) currents->strip.n_rows; j++)
    for (int x = geometry->first[0], y = geometry->first[1] + currents->strip.first_row + j;
         x < geometry->first[0] + geometry->count[0]; x++, i++)
      {
        const double left =
            faces->u[j * u_columns + qd_flow_fold (x + geometry->shift[0], u_columns, TRUE)];
        const double right =
            faces->u[j * u_columns + qd_flow_fold (x + geometry->shift[0] + 1, u_columns, TRUE)];
        const double below = faces->v[j * v_columns + x], above = faces->v[(j + 1) * v_columns + x];
        const gboolean is_wet =
            !is_land (faces, x, y)
            && (trusts_mask || has_any ((double[]){ left, right, below, above }, 4));

        currents->east[i] =
            is_wet
                ? (pass (left, is_land (faces, x - 1, y)) + pass (right, is_land (faces, x + 1, y)))
                      / 2
                : NAN;
        currents->north[i] =
            (pass (below, is_land (faces, x, y - 1)) + pass (above, is_land (faces, x, y + 1))) / 2;
      }
}

static gboolean
read_staggered (const QdFlowFile *file, Currents *currents, GError **error)
{
  const QdFlowGeometry *geometry = &file->geometry;
  const gsize n = (gsize) geometry->count[0] * currents->strip.n_rows;
  QdFlowStrip u_rows = currents->strip, v_rows = u_rows, masked = u_rows;
  g_autofree double *u = NULL, *v = NULL, *mask = NULL;

  u_rows.first_row += geometry->first[1];
  v_rows.first_row = u_rows.first_row + geometry->shift[1];
  v_rows.n_rows++;
  masked.first_row = MAX (u_rows.first_row - 1, 0);
  masked.n_rows =
      MIN (u_rows.first_row + u_rows.n_rows + 1, (int) geometry->centres.lengths[QD_ROLE_Y])
      - masked.first_row;

  if ((u = read_component (file, 0, &u_rows, error)) == NULL
      || (v = read_component (file, 1, &v_rows, error)) == NULL
      || (mask = qd_try_alloc (count_values (&geometry->centres, &masked), sizeof (double), error))
             == NULL
      || !apply_filters (&geometry->centres, file->centre_filters, &masked, mask, error)
      || (currents->east = qd_try_alloc (n, sizeof (double), error)) == NULL
      || (currents->north = qd_try_alloc (n, sizeof (double), error)) == NULL)
    return FALSE;

  average_faces (&(Faces){ file, masked, u, v, mask }, currents);
  return TRUE;
}

/* Turns the currents, makes a cell dry if either component is, and counts the rest. */
static void
settle (const QdFlowGeometry *geometry, Currents *currents)
{
  const gsize first = (gsize) geometry->count[0] * currents->strip.first_row,
              n = (gsize) geometry->count[0] * currents->strip.n_rows;
  double max_square = 0;

  for (gsize i = 0; i < n; i++)
    {
      const float *turn = geometry->turns != NULL ? geometry->turns[first + i] : (float[]){ 1, 0 };
      const double u = currents->east[i], v = currents->north[i];

      currents->east[i] = u * turn[0] - v * turn[1];
      currents->north[i] = u * turn[1] + v * turn[0];
      if (!isnan (currents->east[i]))
        {
          currents->wet_cells++;
          max_square = MAX (max_square, u * u + v * v);
        }
    }
  currents->max_speed = currents->wet_cells > 0 ? sqrt (max_square) : NAN;
}

static gboolean
read_currents (const QdFlowFile *file, Currents *currents, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();
  const gboolean done =
      file->geometry.is_staggered
          ? read_staggered (file, currents, error)
          : (currents->east = read_component (file, 0, &currents->strip, error)) != NULL
                && (currents->north = read_component (file, 1, &currents->strip, error)) != NULL;

  if (done)
    settle (&file->geometry, currents);
  return done;
}

static double *
read_tint (const QdFlowFile *file, const char *name, QdFlowStrip strip, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();
  const QdFlowLayout *centres = &file->geometry.centres;
  const QdVariable *variable = qd_netcdf_find_variable (centres->variables, name);

  if (variable == NULL || !qd_flow_layout_holds (centres, variable))
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("There is no variable “%s” on the grid of the currents."), name);

  strip.first_row += file->geometry.first[1];
  return qd_flow_layout_read (centres, variable, &strip, error);
}

static int
find_stored (const QdFlowGrid *grid, const QdFlowAxis *axis, int index)
{
  return grid->mesh != NULL ? index : axis->stored_at[index];
}

/* Fills a row of nodes in the grid's order, and returns how many wet ones have no tint. */
static gsize
fill_row (const QdFlowFile *file,
          const Currents *currents,
          const double *tints,
          int row,
          QdFlowNode *nodes)
{
  const QdFlowGeometry *geometry = &file->geometry;
  const QdFlowGrid *grid = geometry->grid;
  const gsize y = find_stored (grid, &grid->y, row) - currents->strip.first_row;
  gsize untinted = 0;

  for (int column = 0, n = qd_flow_grid_get_size (grid).width; column < n; column++)
    {
      const int x = find_stored (grid, &grid->x, column);
      const gsize i = y * geometry->count[0] + x;
      const double tint =
          tints != NULL ? tints[y * geometry->centres.lengths[QD_ROLE_X] + geometry->first[0] + x]
                        : 0;
      const gboolean is_wet = !isnan (currents->east[i]), has_tint = fabs (tint) < 1e19;

      nodes[column] = is_wet && has_tint
                          ? (QdFlowNode){ currents->east[i], currents->north[i], 1, tint }
                          : (QdFlowNode){ 0 };
      untinted += is_wet && !has_tint;
    }
  return untinted;
}

QdFlowField *
qd_flow_file_read (const QdFlowFile *file,
                   int time,
                   int level,
                   const char *tint,
                   QdJob *job,
                   GError **error)
{
  g_auto (Currents) currents = { { time, level, 0, file->geometry.count[1] } };
  g_autofree double *tints = NULL;
  QdFlowField *field;
  gsize untinted = 0;

  if (!read_currents (file, &currents, error)
      || (tint != NULL && (tints = read_tint (file, tint, currents.strip, error)) == NULL)
      || (field = qd_flow_field_new (file->geometry.grid, job, error)) == NULL)
    return NULL;

  for (int row = 0; row < field->data.rows; row++)
    untinted += fill_row (file, &currents, tints, row,
                          field->data.nodes + (gsize) row * field->data.columns);

  field->lacks_tints = untinted > 0;
  field->wet_cells = currents.wet_cells;
  field->max_speed = currents.max_speed;
  return field;
}

gboolean
qd_flow_file_probe (const QdFlowFile *file,
                    int time,
                    int level,
                    QdFlowLonLat place,
                    QdFlowNode *current,
                    GError **error)
{
  const QdFlowGrid *grid = file->geometry.grid;
  const QdSize size = qd_flow_grid_get_size (grid);
  g_autofree QdFlowNode *nodes = g_new (QdFlowNode, 2 * size.width);
  g_auto (Currents) currents = { { time, level } };
  int rows[2], stored[2];
  double x, y;

  *current = (QdFlowNode){ NAN, NAN, NAN, NAN };
  if (!qd_flow_grid_locate (grid, place, &x, &y))
    return TRUE;

  for (int j = 0; j < 2; j++)
    {
      rows[j] = qd_flow_fold ((int) floor (y) + j, size.height, FALSE);
      stored[j] = find_stored (grid, &grid->y, rows[j]);
    }
  currents.strip.first_row = MIN (stored[0], stored[1]);
  currents.strip.n_rows = ABS (stored[0] - stored[1]) + 1;
  if (!read_currents (file, &currents, error))
    return FALSE;

  for (int j = 0; j < 2; j++)
    fill_row (file, &currents, NULL, rows[j], nodes + j * size.width);
  *current = qd_flow_lattice_sample (
      &(QdFlowLattice){ size.width, 2,
                        grid->mesh != NULL ? grid->mesh->is_periodic : grid->x.is_periodic, nodes },
      x, y - floor (y));
  return TRUE;
}
