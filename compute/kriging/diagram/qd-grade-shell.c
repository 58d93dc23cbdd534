#include "qd-grade-shell.h"

#include "qd-kriging-fade.h"
#include "qd-sort.h"

#define RICHEST_SHARE 0.12
#define PROBES 2000

/* A larger volume is shown by every second or third of its blocks. */
#define MAX_BLOCKS 1e6

/* A corner loses this much of its light for each block that stands over it, so that steps and
 * hollows can be told apart. */
#define OCCLUSION 0.09

/* Which blocks are solid, with a border of empty ones. Here y runs to the north. */
typedef struct
{
  const QdKrigingFigure *figure;
  const QdKrigingSurface *volume;
  QdColorbar *bar;
  QdKrigingUnits units;
  int counts[3];
  gssize strides[3];
  guint8 *is_solid;
} Shell;

/* A cut-off is in the units of the table, whatever the figure shows. */
static QdKrigingUnits
get_table_units (const QdKrigingSurface *volume, const QdKrigingFigureParams *params)
{
  QdKrigingUnitsParams measured = params->units;

  measured.back_transform = TRUE;
  return qd_kriging_surface_get_units (volume, &measured, TRUE);
}

double
qd_grade_shell_choose_cutoff (const QdKrigingSurface *volume, const QdKrigingFigureParams *params)
{
  const QdKrigingUnits units = get_table_units (volume, params);
  const gsize n_cells = qd_kriging_grid_count_cells (&volume->grid);
  double grades[PROBES], rich, unit;
  gsize n = 0;

  if (volume->samples->transform.kind == QD_TRANSFORM_INDICATOR)
    return 0.5;
  if (qd_kriging_wants_exceedance (params))
    return units.threshold;

  for (guint i = 0; i < PROBES; i++)
    {
      grades[n] = qd_kriging_surface_get (volume, &units, QD_QUANTITY_PREDICTION,
                                          fmod (i * (sqrt (5) - 1) / 2, 1) * n_cells);
      n += isfinite (grades[n]);
    }
  if (n == 0)
    return units.threshold;

  rich = qd_quantile (grades, n, 1 - RICHEST_SHARE);
  unit = pow (10, floor (log10 ((rich - qd_quantile (grades, n, 0.5)) / 2)));
  return unit > 0 ? round (rich / unit) * unit : rich;
}

static gsize
find_cell (const Shell *shell, const int at[3])
{
  const QdKrigingGrid *grid = &shell->volume->grid;
  const gsize column = (at[0] + 0.5) * grid->size.width / shell->counts[0],
              row = (shell->counts[1] - at[1] - 0.5) * grid->size.height / shell->counts[1],
              level = (at[2] + 0.5) * grid->depth / shell->counts[2];

  return (level * grid->size.height + row) * grid->size.width + column;
}

static guint8 *
find_block (const Shell *shell, const int at[3])
{
  return shell->is_solid + (at[0] + 1) + (at[1] + 1) * shell->strides[1]
         + (at[2] + 1) * shell->strides[2];
}

/* One search tells of all the blocks further along the row that must be as near, or as far. */
static void
mark_row (const Shell *shell, int y, int z, double cutoff, gboolean fades)
{
  const double side = qd_extent_width (&shell->volume->grid.extent) / shell->counts[0];
  double margin = fades ? 0 : INFINITY;

  for (int x = 0, known = 0; x < shell->counts[0]; x++)
    {
      const int at[] = { x, y, z };
      const gsize cell = find_cell (shell, at);

      if (!(qd_kriging_surface_get (shell->volume, &shell->units, QD_QUANTITY_PREDICTION, cell)
            > cutoff))
        continue;
      if ((x - known) * side >= fabs (margin))
        {
          margin = qd_fade_measure_margin (shell->volume, cell);
          known = x;
        }
      *find_block (shell, at) = margin > 0;
    }
}

static guint32
color_block (const Shell *shell, const int at[3], double brightness)
{
  const QdKrigingFigure *figure = shell->figure;
  const double value = qd_kriging_surface_get (shell->volume, &figure->units, figure->quantity,
                                               find_cell (shell, at));

  return qd_vertex_color (shell->bar, value, brightness);
}

/* The face on the side of the block that lies @sign along @axis. */
static void
add_face (QdMesh *mesh,
          const Shell *shell,
          const double box[3],
          const int at[3],
          int axis,
          int sign)
{
  const guint8 *outside = find_block (shell, at) + sign * shell->strides[axis];
  const int first = (axis + 1) % 3, second = (axis + 2) % 3;
  const guint start = mesh->n_vertices;

  for (int corner = 0; corner < 4; corner++)
    {
      QdVertex *vertex = &mesh->vertices[mesh->n_vertices++];
      int way[3];
      gssize across, along;

      way[axis] = sign;
      way[first] = corner == 1 || corner == 2 ? 1 : -1;
      way[second] = corner >= 2 ? 1 : -1;
      across = way[first] * shell->strides[first];
      along = way[second] * shell->strides[second];
      *vertex = (QdVertex){
        .color = color_block (
            shell, at, 1 - OCCLUSION * (outside[across] + outside[along] + outside[across + along]))
      };
      vertex->normal[axis] = sign;
      for (int i = 0; i < 3; i++)
        vertex->position[i] =
            box[i] * ((at[i] + (way[i] + 1) / 2.0) / shell->counts[i] - (i < 2) / 2.0);
    }
  qd_mesh_add_quad (mesh, start, start + 1, start + 2, start + 3);
}

/* Only counts them if @mesh is NULL. Nothing is seen from below. */
static gsize
add_faces (QdMesh *mesh, const Shell *shell, const double box[3])
{
  gsize n = 0;
  int at[3];

  for (at[2] = 0; at[2] < shell->counts[2]; at[2]++)
    for (at[1] = 0; at[1] < shell->counts[1]; at[1]++)
      for (at[0] = 0; at[0] < shell->counts[0]; at[0]++)
        for (int side = 0; side < 5 && *find_block (shell, at); side++)
          {
            const int axis = side / 2, sign = side % 2 ? -1 : 1;

            if (find_block (shell, at)[sign * shell->strides[axis]])
              continue;
            if (mesh != NULL)
              add_face (mesh, shell, box, at, axis, sign);
            n++;
          }
  return n;
}

gboolean
qd_grade_shell_build (QdMesh *mesh,
                      QdColorbar *bar,
                      const QdKrigingFigure *figure,
                      const QdKrigingFigureParams *params,
                      double cutoff,
                      const double box[3],
                      GError **error)
{
  const QdKrigingSurface *volume = figure->surface->slice->volume;
  const QdKrigingGrid *grid = &volume->grid;
  const int step = ceil (cbrt (qd_kriging_grid_count_cells (grid) / MAX_BLOCKS)),
            columns = qd_div_up (grid->size.width, step),
            rows = qd_div_up (grid->size.height, step), levels = qd_div_up (grid->depth, step);
  const gssize level_size = (gssize) (columns + 2) * (rows + 2);
  g_autofree guint8 *is_solid = qd_try_alloc (levels + 2, level_size, error);
  const Shell shell = { figure,
                        volume,
                        bar,
                        get_table_units (volume, params),
                        { columns, rows, levels },
                        { 1, columns + 2, level_size },
                        is_solid };
  gsize n_faces;

  if (is_solid == NULL)
    return FALSE;

#pragma omp parallel for num_threads(figure->threads) schedule(dynamic, 64)
  for (int row = 0; row < rows * levels; row++)
    mark_row (&shell, row % rows, row / rows, cutoff, !params->no_fade && qd_fade_suits (volume));

  n_faces = add_faces (NULL, &shell, box);
  if (!qd_mesh_reserve (mesh, 4 * n_faces, n_faces, error))
    return FALSE;
  add_faces (mesh, &shell, box);
  return TRUE;
}
