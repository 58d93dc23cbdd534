#include "qd-flow-marks.h"

#include "qd-flow-mesh.h"

#define BAND_ROWS 16

/* Sides fade in as they come to lie from the first of these pixels apart to the second. */
#define UNSEEN_SIZE 3.0f
#define CLEAR_SIZE 12.0f

typedef struct
{
  const QdFlowField *field;
  const QdFlowView *view;
  QdFlowLens lens;
  const QdFlowDsp *dsp;
  double *columns; /* of a regular grid, under each column of a cylinder */
} Marker;

/* A side lies @distance away, in a measure by which its cell is 1 across and that changes by
 * @slope from this pixel to the next ones. NaN gives none. */
static inline int
mark_side (float distance, QdFlowVector slope)
{
  const float size = qd_flow_rsqrt (qd_flow_dot (slope, slope) + 1e-12f),
              cover = 1 - fabsf (distance) * size,
              strength = (size - UNSEEN_SIZE) / (CLEAR_SIZE - UNSEEN_SIZE);

  return cover > 0 && strength > 0
             ? (int) (cover * MIN (strength, 1) * (0xFF >> QD_FLOW_SIDE_SHIFT))
                   << QD_FLOW_SIDE_SHIFT
             : 0;
}

/* @beside and @below are the points of the next pixels. The cuts within a face are no sides. */
static int
mark_mesh_sides (const QdFlowRun *run, QdFlowPoint beside, QdFlowPoint below)
{
  const QdFlowHit *hit = &run->hit;
  const QdFlowVector across = qd_flow_flatten (&run->frame, beside),
                     down = qd_flow_flatten (&run->frame, below);
  const float scale = 1 / (hit->shares[0] + hit->shares[1] + hit->shares[2]);
  int most = 0;

  if (fabsf (qd_flow_cross (across, down)) * scale * UNSEEN_SIZE * UNSEEN_SIZE > 1)
    return 0;
  for (int k = 0; k < 3; k++)
    {
      const QdFlowVector side =
          qd_flow_along (hit->corners[(k + 1) % 3], -1, hit->corners[(k + 2) % 3]);
      const int mark =
          mark_side (hit->shares[k] * scale, (QdFlowVector){ qd_flow_cross (side, across) * scale,
                                                             qd_flow_cross (side, down) * scale });
      const int other = qd_flow_get_across (run->cells, run->tables, hit->triangle, k);

      if (mark > most
          && (other < 0
              || qd_flow_get_face (run->cells, run->tables, other)
                     != qd_flow_get_face (run->cells, run->tables, hit->triangle)))
        most = mark;
    }
  return most;
}

/* Returns @mark if the face has it, or nodes with half the weight. */
static int
find_mesh_mark (const QdFlowRun *run, const guint8 *marks, int mark)
{
  float balance = 0;

  if (run->cells.has_face_values)
    return marks[qd_flow_get_face (run->cells, run->tables, run->hit.triangle)] & mark;
  for (int k = 0; k < 3; k++)
    balance += marks[run->hit.nodes[k]] & mark ? run->hit.shares[k] : -run->hit.shares[k];
  return balance >= 0 ? mark : 0;
}

static void
mark_mesh_row (const Marker *self, int y, guint8 *row)
{
  const QdFlowCellIndex *cells = self->field->grid->cells;
  const guint8 *marks = self->field->native.marks;
  QdFlowRun run = { cells->layout, cells->tables, .hit.triangle = -1 };
  QdFlowSpots spots, below;

  for (int x = 0, i = 0; x < self->view->size.width; x++, i = x % QD_FLOW_BLOCK)
    {
      if (i == 0)
        {
          self->dsp->find_spots (&self->lens, x, y, &spots);
          self->dsp->find_spots (&self->lens, x, y + 1, &below);
          qd_flow_start_spots (&run, self->lens, &spots);
        }
      if (!qd_flow_move_run (&run, qd_flow_point_of (&spots, i)))
        continue;

      if (marks != NULL)
        row[x] = find_mesh_mark (&run, marks, QD_FLOW_GAP)
                 | find_mesh_mark (&run, marks, QD_FLOW_NO_SCALAR);
      if (self->view->shows_mesh && run.hit.gap == 0)
        row[x] |=
            mark_mesh_sides (&run, qd_flow_point_of (&spots, i ^ 1), qd_flow_point_of (&below, i));
    }
}

/* The fractional column and row under each pixel of a row; NaN off the grid. */
static void
index_regular_row (const Marker *self, int y, QdFlowVector *indices)
{
  const QdFlowGrid *grid = self->field->grid;
  const QdViewport viewport = qd_flow_view_get_viewport (self->view);
  QdLonLat place;
  const double row = qd_viewport_find_place (&viewport, 0, y + 0.5, &place)
                         ? qd_flow_grid_find_row (grid, place.latitude)
                         : NAN;

  for (int x = 0; x < self->view->size.width; x++)
    if (!qd_projection_is_azimuthal (&viewport.projection))
      indices[x] = (QdFlowVector){ self->columns[x], row };
    else if (qd_viewport_find_place (&viewport, x + 0.5, y + 0.5, &place))
      indices[x] = (QdFlowVector){ qd_flow_grid_find_column (grid, place.longitude),
                                   qd_flow_grid_find_row (grid, place.latitude) };
    else
      indices[x] = (QdFlowVector){ NAN, NAN };
}

static void
index_curvilinear_row (const Marker *self, int y, QdFlowVector *indices)
{
  QdFlowRun run = { self->field->grid->cells->layout, self->field->grid->cells->tables,
                    .hit.triangle = -1 };
  QdFlowSpots spots;

  for (int x = 0, i = 0; x < self->view->size.width; x++, i = x % QD_FLOW_BLOCK)
    {
      if (i == 0)
        {
          self->dsp->find_spots (&self->lens, x, y, &spots);
          qd_flow_start_spots (&run, self->lens, &spots);
        }
      if ((indices[x] = qd_flow_get_index (&run, i, qd_flow_point_of (&spots, i))).x
              == QD_FLOW_OFF_GRID
          || run.hit.gap > 0)
        indices[x] = (QdFlowVector){ NAN, NAN };
    }
}

/* The sides of a structured grid's cells lie half way between its nodes. */
static void
mark_structured_rows (const Marker *self, int first, int end, guint8 *marks)
{
  const int width = self->view->size.width;
  const QdFlowLattice *native = &self->field->native;
  g_autofree QdFlowVector *rows = g_new (QdFlowVector, 2 * width);
  void (*index_row) (const Marker *, int, QdFlowVector *) =
      qd_flow_grid_is_regular (self->field->grid) ? index_regular_row : index_curvilinear_row;

  if (self->view->shows_mesh)
    index_row (self, first > 0 ? first - 1 : 1, rows + width);
  for (int y = first; y < end; y++, marks += width)
    {
      QdFlowVector *here = rows + (y - first) % 2 * width,
                   *above = rows + (y - first + 1) % 2 * width;

      index_row (self, y, here);
      for (int x = 0; x < width && native->marks != NULL; x++)
        marks[x] = qd_flow_lattice_sample_marks (native, here[x].x, here[x].y);
      for (int x = 0; x < width && self->view->shows_mesh; x++)
        {
          const QdFlowVector at = here[x],
                             across = qd_flow_along (here[MIN (x ^ 1, width - 1)], -1, at),
                             up = qd_flow_along (above[x], -1, at);
          const int column =
                        mark_side (at.x - floorf (at.x) - 0.5f, (QdFlowVector){ across.x, up.x }),
                    row = mark_side (at.y - floorf (at.y) - 0.5f, (QdFlowVector){ across.y, up.y });

          marks[x] |= MAX (column, row);
        }
    }
}

guint8 *
qd_flow_find_marks (const QdFlowField *field, const QdFlowView *view, QdJob *job, GError **error)
{
  const gsize width = view->size.width;
  const int threads = qd_flow_limit_threads (qd_job_get_threads (job), width * view->size.height);
  g_autofree double *columns = g_new (double, width);
  const Marker self = { field, view, qd_flow_view_get_lens (view),
                        qd_flow_dsp (qd_cpu_best_level ()), columns };
  guint8 *marks = qd_try_alloc (view->size.height, width, error);

  if (marks == NULL)
    return NULL;
  for (gsize x = 0; x < width && qd_flow_grid_is_regular (field->grid); x++)
    columns[x] =
        qd_flow_grid_find_column (field->grid, qd_extent_column_centre (&view->extent, x, width));

#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (int first = 0; first < view->size.height; first += BAND_ROWS)
    {
      const int end = MIN (first + BAND_ROWS, view->size.height);

      if (qd_flow_grid_is_mesh (field->grid))
        for (int y = first; y < end; y++)
          mark_mesh_row (&self, y, marks + y * width);
      else
        mark_structured_rows (&self, first, end, marks + first * width);
    }
  return marks;
}
