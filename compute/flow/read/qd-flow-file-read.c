/* From stored values to currents: masked, in m/s, at the centres of the cells, and turned to east
 * and north. */

#include "qd-flow-file-private.h"

/* Speeds in m/s that expose fill values which the file does not declare. Above the usual one, a
 * value is a fill if it looks like one. Above the possible one, any value is. */
typedef struct
{
  double usual, possible;
} Limits;

static const Limits water_limits = { 9, 90 }, air_limits = { 90, 200 };

/* Numbers without units may yet turn out to be mm/s. */
static const Limits unitless_limits = { 9, 9000 };

/* A mask without levels is of the surface, which reaches this many metres down. */
#define SURFACE_DEPTH 5

static guint8
get_reasons (const QdFlowRows *component, gsize i)
{
  return component->reasons != NULL ? component->reasons[i] : 0;
}

/* Whether @value is a row of nines or an end of a short integer's range, at any power of ten. */
static gboolean
looks_like_fill (double value)
{
  static const double fills[] = { 9.9, 9.99, 9.999, 9.9999, 9.99999, 3.2767, 3.2768 };
  const double digits = fabs (value) / pow (10, floor (log10 (fabs (value))));

  for (guint i = 0; i < G_N_ELEMENTS (fills); i++)
    if (fabs (digits - fills[i]) < 2e-6)
      return TRUE;
  return FALSE;
}

static gboolean
is_at_surface (const QdFlowMetadata *metadata, int level)
{
  return level == metadata->surface_level
         && !(metadata->level_metres > 0
              && fabs (metadata->levels[level]) * metadata->level_metres > SURFACE_DEPTH);
}

static gboolean
proves_water (const QdFlowFile *file, const GArray *masks, int level)
{
  for (guint f = 0; f < masks->len; f++)
    {
      const QdFlowMask *mask = &g_array_index (masks, QdFlowMask, f);

      if (mask->proves_water && (mask->has_levels || is_at_surface (file->metadata, level)))
        return TRUE;
    }
  return FALSE;
}

/* Reads the strip of component @c. Its values are NaN wherever they have a reason, and it has no
 * reasons if the file has no masks for it. */
static gboolean
read_component (const QdFlowFile *file, int c, QdFlowRows *component, GError **error)
{
  const QdFlowLayout *layout = &file->geometry.components[c];
  const gsize n = layout->lengths[QD_FLOW_X] * component->strip.n_rows;
  const double factor = file->to_m_per_s[c];
  const Limits limits = file->pair.medium == QD_FLOW_OF_AIR ? air_limits
                        : file->metadata->lacks_units       ? unitless_limits
                                                            : water_limits;
  double *values = component->values =
      qd_flow_layout_read (layout, layout->variable, &component->strip, error);

  if (values == NULL)
    return FALSE;
#pragma omp parallel for num_threads(component->strip.threads)
  for (gsize i = 0; i < n; i++)
    {
      const double speed = values[i] * factor;

      values[i] = G_UNLIKELY (fabs (speed) > limits.usual)
                          && (fabs (speed) >= limits.possible || looks_like_fill (values[i]))
                      ? NAN
                      : speed;
    }
  if (file->masks[c]->len == 0)
    return TRUE;

  if (!qd_flow_apply_masks (layout, file->masks[c], component, error))
    return FALSE;
  for (gsize i = 0; i < n; i++)
    if (component->reasons[i] != 0)
      values[i] = NAN;
  return TRUE;
}

/* The faces round some rows of cells, and the cells' mask with a row to spare on either side. */
typedef struct
{
  const QdFlowFile *file;
  const QdFlowRows *u, *v, *mask;
  gboolean is_masked;
} Faces;

static gboolean
is_land (const Faces *faces, int column, int row)
{
  const int columns = faces->file->geometry.centres.lengths[QD_FLOW_X];
  const QdFlowStrip *strip = &faces->mask->strip;

  row = CLAMP (row - strip->first_row, 0, strip->n_rows - 1);
  column = qd_flow_fold (column, columns, faces->file->geometry.first[0] == 0);
  return faces->mask->reasons[(gsize) row * columns + column] != 0;
}

/* Why the four faces of a cell lack values. */
typedef struct
{
  int n_missing, n_masked;
  gboolean is_flagged;
} FaceCounts;

/* The current through a face, which is zero against land. A missing face is taken to be against
 * land, unless a mask says otherwise: then its current is unknown. */
static inline double
read_face (const Faces *faces,
           const QdFlowRows *component,
           gsize i,
           gboolean is_against_land,
           FaceCounts *counts)
{
  const double value = component->values[i];
  guint8 reasons;

  if (!isnan (value))
    return is_against_land ? 0 : value;

  reasons = get_reasons (component, i);
  counts->n_missing++;
  counts->n_masked += (reasons & QD_FLOW_BY_MASK) != 0;
  if (is_against_land || (reasons & QD_FLOW_BY_MASK) != 0)
    return 0;
  counts->is_flagged |= reasons != 0;
  return faces->is_masked || reasons != 0 ? NAN : 0;
}

static void
average_faces (const Faces *faces, QdFlowCurrents *currents)
{
  const QdFlowGeometry *geometry = &faces->file->geometry;
  const gsize u_columns = faces->file->geometry.components[0].lengths[QD_FLOW_X],
              v_columns = faces->file->geometry.components[1].lengths[QD_FLOW_X];

#pragma omp parallel for num_threads(currents->strip.threads)
  for (gsize j = 0; j < (gsize) currents->strip.n_rows; j++)
    for (int x = geometry->first[0], y = geometry->first[1] + currents->strip.first_row + j;
         x < geometry->first[0] + geometry->count[0]; x++)
      {
        const gsize i = j * geometry->count[0] + x - geometry->first[0];
        const gsize left = j * u_columns + qd_flow_fold (x + geometry->shift[0], u_columns, TRUE),
                    right =
                        j * u_columns + qd_flow_fold (x + geometry->shift[0] + 1, u_columns, TRUE);
        const gsize below = j * v_columns + x, above = below + v_columns;
        FaceCounts counts = { 0 };
        double speeds[4];
        gboolean is_on_land;

        speeds[0] = read_face (faces, faces->u, left, is_land (faces, x - 1, y), &counts);
        speeds[1] = read_face (faces, faces->u, right, is_land (faces, x + 1, y), &counts);
        speeds[2] = read_face (faces, faces->v, below, is_land (faces, x, y - 1), &counts);
        speeds[3] = read_face (faces, faces->v, above, is_land (faces, x, y + 1), &counts);
        is_on_land = is_land (faces, x, y) || (!faces->is_masked && counts.n_masked == 4);

        for (int f = 0; f < 4 && currents->keeps_faces; f++)
          currents->faces[i][f] = speeds[f];
        currents->east.values[i] = is_on_land || (!faces->is_masked && counts.n_missing == 4)
                                       ? NAN
                                       : (speeds[0] + speeds[1]) / 2;
        currents->north.values[i] = (speeds[2] + speeds[3]) / 2;
        currents->east.reasons[i] =
            is_on_land ? QD_FLOW_BY_MASK : counts.is_flagged * QD_FLOW_BY_FLAG;
      }
}

static gboolean
read_staggered (const QdFlowFile *file, QdFlowCurrents *currents, GError **error)
{
  const QdFlowGeometry *geometry = &file->geometry;
  const gsize n = (gsize) geometry->count[0] * currents->strip.n_rows;
  const int first_row = geometry->first[1] + currents->strip.first_row;
  g_auto (QdFlowRows) u = { currents->strip }, v = { currents->strip }, mask = { currents->strip };

  u.strip.first_row = first_row;
  v.strip.first_row = first_row + geometry->shift[1];
  v.strip.n_rows++;
  mask.strip.first_row = MAX (first_row - 1, 0);
  mask.strip.n_rows =
      MIN (first_row + u.strip.n_rows + 1, (int) geometry->centres.lengths[QD_FLOW_Y])
      - mask.strip.first_row;

  if (!read_component (file, 0, &u, error) || !read_component (file, 1, &v, error)
      || !qd_flow_apply_masks (&geometry->centres, file->masks[QD_FLOW_CENTRES], &mask, error)
      || (currents->east.values = qd_try_alloc (n, sizeof (double), error)) == NULL
      || (currents->east.reasons = qd_try_alloc (n, 1, error)) == NULL
      || (currents->north.values = qd_try_alloc (n, sizeof (double), error)) == NULL
      || (currents->keeps_faces
          && (currents->faces = qd_try_alloc (n, sizeof *currents->faces, error)) == NULL))
    return FALSE;

  currents->is_masked = proves_water (file, file->masks[QD_FLOW_CENTRES], currents->strip.level);
  average_faces (&(Faces){ file, &u, &v, &mask, currents->is_masked }, currents);
  return TRUE;
}

static gboolean
read_collocated (const QdFlowFile *file, QdFlowCurrents *currents, GError **error)
{
  const QdFlowStrip strip = currents->east.strip = currents->north.strip = currents->strip;
  const gsize n = (gsize) file->geometry.count[0] * strip.n_rows;

  if (!read_component (file, 0, &currents->east, error)
      || !read_component (file, 1, &currents->north, error))
    return FALSE;

  currents->is_masked = proves_water (file, file->masks[0], strip.level)
                        || ((currents->east.shows_land || currents->north.shows_land)
                            && is_at_surface (file->metadata, strip.level));

  /* Still water has no direction. */
  for (gsize i = 0; file->pair.heading != 0 && i < n; i++)
    {
      const double speed = file->pair.heading * currents->east.values[i],
                   bearing = speed != 0 ? currents->north.values[i] : 0;

      currents->east.values[i] = speed * sin (bearing);
      currents->north.values[i] = speed * cos (bearing);
    }
  return TRUE;
}

/* Turns the currents, makes a cell dry if either component is, and counts the rest. */
static void
rotate_and_count (const QdFlowFile *file, QdFlowCurrents *currents)
{
  const QdFlowGeometry *geometry = &file->geometry;
  const double still_square = (double) file->still_speed * file->still_speed;
  const gsize first = (gsize) geometry->count[0] * currents->strip.first_row,
              n = (gsize) geometry->count[0] * currents->strip.n_rows;
  const double side = file->rotation.is_mirrored ? -1 : 1;
  double *east = currents->east.values, *north = currents->north.values, max_square = 0;
  gsize wet_cells = 0, still_cells = 0;

#pragma omp parallel for num_threads(currents->strip.threads) reduction(+ : wet_cells, still_cells) reduction(max : max_square)
  for (gsize i = 0; i < n; i++)
    {
      const double u = east[i], v = side * north[i], square = u * u + v * v;

      if (isnan (square))
        {
          east[i] = NAN;
          continue;
        }
      if (file->rotation.x_axes != NULL)
        {
          const float *x_axis = file->rotation.x_axes[first + i];

          east[i] = u * x_axis[0] - v * x_axis[1];
          north[i] = u * x_axis[1] + v * x_axis[0];
        }
      wet_cells++;
      still_cells += square <= still_square;
      max_square = MAX (max_square, square);
    }
  currents->wet_cells = wet_cells;
  currents->still_cells = still_cells;
  currents->max_speed = wet_cells > 0 ? sqrt (max_square) : NAN;
}

/* Keep the library's lock between this and the reading. */
static gboolean
check_open (const QdFlowFile *file, GError **error)
{
  for (guint i = 0; i < file->sources->len; i++)
    if (((QdNetcdfFile *) file->sources->pdata[i])->id < 0)
      return qd_fail (error, QD_ERROR_INPUT,
                      _ ("The file was rewritten while it was in use. Open it again."));
  return TRUE;
}

gboolean
qd_flow_file_read_currents (const QdFlowFile *file, QdFlowCurrents *currents, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();
  if (!check_open (file, error)
      || !(file->geometry.is_staggered ? read_staggered : read_collocated) (file, currents, error))
    return FALSE;
  rotate_and_count (file, currents);
  return TRUE;
}

static double *
read_scalar (const QdFlowFile *file, const char *name, QdFlowStrip strip, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();
  const QdFlowLayout *centres = &file->geometry.centres;
  const QdVariable *variable = qd_netcdf_find_variable (centres->variables, name);

  if (!check_open (file, error))
    return NULL;
  if (variable == NULL || !qd_flow_layout_holds (centres, variable))
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("There is no variable “%s” on the grid of the currents."), name);

  strip.first_row += file->geometry.first[1];
  return qd_flow_layout_read (centres, variable, &strip, error);
}

/* What a cell without a current is. Nothing is marked where this step alone cannot tell. A model on
 * a mesh leaves out only what is dry. */
guint8
qd_flow_file_mark_dry (const QdFlowFile *file, const QdFlowCurrents *currents, gsize i)
{
  const guint8 reasons = get_reasons (&currents->east, i) | get_reasons (&currents->north, i);

  if (reasons != 0)
    return reasons & QD_FLOW_BY_MASK ? QD_FLOW_LAND : QD_FLOW_GAP | QD_FLOW_FLAGGED;
  if (file->geometry.centres.topology != NULL && !currents->is_masked && file->metadata->is_water)
    return QD_FLOW_LAND;
  return currents->is_masked || file->is_observed || !file->metadata->is_water ? QD_FLOW_GAP : 0;
}

/* Fills a row of nodes and of their marks, in the grid's order. */
static void
fill_row (const QdFlowFile *file,
          const QdFlowCurrents *currents,
          const double *scalars,
          int row,
          QdFlowNode *nodes,
          guint8 *marks)
{
  const QdFlowGeometry *geometry = &file->geometry;
  const QdFlowGrid *grid = geometry->grid;
  const gsize y = qd_flow_find_stored (grid, &grid->y, row) - currents->strip.first_row;
  const double *east = currents->east.values + y * geometry->count[0],
               *north = currents->north.values + y * geometry->count[0];

  for (int column = 0; column < grid->columns; column++)
    {
      const int x = qd_flow_find_stored (grid, &grid->x, column);

      if (isnan (east[x]))
        {
          nodes[column] = (QdFlowNode){ 0 };
          marks[column] = qd_flow_file_mark_dry (file, currents, y * geometry->count[0] + x);
        }
      else
        nodes[column] = (QdFlowNode){ east[x], north[x], 1 };
    }

  for (int column = 0; scalars != NULL && column < grid->columns; column++)
    {
      const double scalar = scalars[y * geometry->centres.lengths[QD_FLOW_X] + geometry->first[0]
                                    + qd_flow_find_stored (grid, &grid->x, column)];

      if (nodes[column].wetness == 0)
        continue;
      if (fabs (scalar) < 1e19 && !(scalar <= -999 && looks_like_fill (scalar)))
        nodes[column].scalar = scalar;
      else
        marks[column] = QD_FLOW_NO_SCALAR;
    }
}

QdFlowField *
qd_flow_file_read_field (const QdFlowFile *file,
                         QdFlowStrip all,
                         const char *scalar,
                         QdJob *job,
                         GError **error)
{
  g_auto (QdFlowCurrents) currents = { all };
  g_autoptr (QdFlowField) field = NULL;
  g_autofree double *scalars = NULL;
  QdFlowLattice *native;

  if (!qd_flow_file_read_currents (file, &currents, error)
      || (scalar != NULL && (scalars = read_scalar (file, scalar, all, error)) == NULL)
      || (field = qd_flow_field_new (file->geometry.grid, job, error)) == NULL)
    return NULL;

  native = &field->native;
  if ((native->marks = qd_try_alloc (native->rows, native->columns, error)) == NULL)
    return NULL;
#pragma omp parallel for num_threads(all.threads)
  for (gsize row = 0; row < (gsize) native->rows; row++)
    fill_row (file, &currents, scalars, row, native->nodes + row * native->columns,
              native->marks + row * native->columns);

  field->is_masked = currents.is_masked || file->geometry.centres.topology != NULL;
  field->has_variable = scalar != NULL;
  field->wet_cells = currents.wet_cells;
  field->still_cells = currents.still_cells;
  field->still_speed = file->still_speed;
  field->max_speed = currents.max_speed;
  return g_steal_pointer (&field);
}
