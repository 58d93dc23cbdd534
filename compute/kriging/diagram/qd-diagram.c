#include "qd-diagram.h"

#include "qd-drill-holes.h"
#include "qd-grade-shell.h"
#include "qd-kriging-map.h"

/* In diagonals of the floor. */
#define RELIEF_HEIGHT 0.2
#define MIN_HOLE_RADIUS 0.0007
#define MAX_HOLE_RADIUS 0.004

/* The pixels of a texture along such a diagonal, and how many of them make a unit of drawing. */
#define TEXTURE_PIXELS 1600
#define TEXTURE_SCALE 1.4

#define HOLE_SIDES 5
#define MAX_HOLE_SAMPLES 50000

#define WHITE 0xFFFFFFFF
#define GREY 0xFFB0B0B0
#define TRANSLUCENT 0x99FFFFFF /* a slice that would hide the blocks */

static QdVertex
make_vertex (const QdDiagram *self, QdKrigingSample place, guint32 color)
{
  const QdExtent *floor = &self->extent;

  return (QdVertex){ { self->box[0] * ((place.x - floor->x_min) / qd_extent_width (floor) - 0.5),
                       self->box[1] * ((place.y - floor->y_min) / qd_extent_height (floor) - 0.5),
                       self->box[2] * (place.z - self->low) / (self->high - self->low) },
                     .color = color };
}

static void
set_direction (float direction[3], double x, double y, double z)
{
  const double length = sqrt (x * x + y * y + z * z);

  direction[0] = x / length;
  direction[1] = y / length;
  direction[2] = z / length;
}

/* The map of @figure, for a rectangle of these sides. */
static cairo_surface_t *
make_texture (const QdKrigingFigure *figure, double width, double height, GError **error)
{
  const double units = TEXTURE_PIXELS / TEXTURE_SCALE / MAX (height, 1);
  QdKrigingFigure draped = *figure;

  draped.is_draped = TRUE;
  draped.shows_samples = FALSE;
  return qd_kriging_map_render (&draped, QD_KRIGING_CONTENTS, &figure->surface->grid.extent,
                                (QdSize){ ceil (units * width), ceil (units * height) },
                                TEXTURE_SCALE, error);
}

/* A logarithmic colour bar makes logarithmic heights. */
static double
get_height (const QdKrigingFigure *figure, double value)
{
  return figure->bar.is_log ? log10 (value < figure->bar.low ? figure->bar.low : value) : value;
}

/* A missing neighbour counts as level ground. */
static double
get_rise (const QdKrigingFigure *figure, int column, int row, int dx, int dy)
{
  const QdContourField *field = &figure->field;
  const double here = field->values[row * field->size.width + column],
               there = field->values[CLAMP (row + dy, 0, field->size.height - 1) * field->size.width
                                     + CLAMP (column + dx, 0, field->size.width - 1)];

  return isnan (there) ? 0 : get_height (figure, there) - get_height (figure, here);
}

static QdVertex
make_relief_vertex (const QdDiagram *self, int column, int row)
{
  const QdContourField *field = &self->figure->field;
  const QdSize size = field->size;
  const double gain = self->box[2] / (self->high - self->low) / 2;
  const QdKrigingSample place = { .x = qd_extent_column_centre (&field->extent, column, size.width),
                                  .y = qd_extent_row_centre (&field->extent, row, size.height),
                                  .z = get_height (self->figure,
                                                   field->values[row * size.width + column]) };
  QdVertex vertex = make_vertex (self, place, WHITE);

  vertex.texel[0] = (column + 0.5) / size.width;
  vertex.texel[1] = (row + 0.5) / size.height;
  set_direction (vertex.normal,
                 gain * size.width / self->box[0]
                     * (get_rise (self->figure, column, row, -1, 0)
                        - get_rise (self->figure, column, row, 1, 0)),
                 gain * size.height / self->box[1]
                     * (get_rise (self->figure, column, row, 0, 1)
                        - get_rise (self->figure, column, row, 0, -1)),
                 1);
  return vertex;
}

/* The box takes in the colour bar's range, so that it holds still while a slider moves. */
static gboolean
build_relief (QdDiagram *self, GError **error)
{
  const QdKrigingFigure *figure = self->figure;
  const double *values = figure->field.values;
  const guint width = figure->field.size.width, n = width * figure->field.size.height;
  QdMesh *mesh = &self->meshes[QD_DIAGRAM_SOLID];

  self->box[2] = RELIEF_HEIGHT;
  self->low = get_height (figure, figure->bar.low);
  self->high = get_height (figure, figure->bar.high);
  for (guint i = 0; i < n; i++)
    {
      self->low = fmin (self->low, get_height (figure, values[i]));
      self->high = fmax (self->high, get_height (figure, values[i]));
    }
  if (!(self->high - self->low > 1e-9 * fabs (self->high)))
    qd_plot_pad_range (&self->low, &self->high);
  if (!qd_mesh_reserve (mesh, n, n, error))
    return FALSE;

  for (guint i = 0; i < n; i++)
    {
      mesh->vertices[mesh->n_vertices++] = make_relief_vertex (self, i % width, i / width);
      if (i % width > 0 && i > width
          && !isnan (values[i] + values[i - 1] + values[i - width] + values[i - width - 1]))
        qd_mesh_add_quad (mesh, i, i - 1, i - width - 1, i - width);
    }
  return (mesh->texture = make_texture (figure, self->box[0], self->box[1], error)) != NULL;
}

/* The band of the slice of @figure that lies between these shares of its way from the top down. */
static gboolean
add_slice (QdDiagram *self,
           QdDiagramPart part,
           const QdKrigingFigure *figure,
           double top,
           double bottom,
           GError **error)
{
  const QdExtent *extent = &figure->surface->grid.extent;
  QdMesh *mesh = &self->meshes[part];

  if (!qd_mesh_reserve (mesh, 4, 1, error))
    return FALSE;

  for (int corner = 0; corner < 4; corner++)
    {
      const double across = corner == 1 || corner == 2, down = corner < 2 ? top : bottom;
      const QdKrigingSample place = qd_kriging_surface_get_place (
          figure->surface, extent->x_min + across * qd_extent_width (extent),
          extent->y_max - down * qd_extent_height (extent));
      QdVertex *vertex = &mesh->vertices[mesh->n_vertices++];

      *vertex = make_vertex (self, place, isnan (self->cutoff) ? WHITE : TRANSLUCENT);
      vertex->texel[0] = across;
      vertex->texel[1] = down;
    }
  qd_mesh_add_quad (mesh, 0, 1, 2, 3);
  return TRUE;
}

static gboolean
add_level (QdDiagram *self, const QdKrigingFigure *figure, GError **error)
{
  self->meshes[QD_DIAGRAM_LEVEL].texture = make_texture (figure, self->box[0], self->box[1], error);
  return self->meshes[QD_DIAGRAM_LEVEL].texture != NULL
         && add_slice (self, QD_DIAGRAM_LEVEL, figure, 0, 1, error);
}

/* The level divides the section in two. */
static gboolean
add_level_and_section (QdDiagram *self, const QdKrigingFigureParams *params, GError **error)
{
  const QdKrigingSurface *section = self->figure->surface;
  const double length =
      self->box[0] * qd_extent_width (&section->grid.extent) / qd_extent_width (&self->extent);
  QdKrigingFigureParams flat = *params;
  g_autoptr (QdKrigingFigure) level = NULL;
  g_autoptr (QdSurface) texture = NULL;
  double depth;

  flat.cut.section.n = 0;
  if ((level = qd_kriging_figure_new (section->slice->volume, &flat, self->figure->threads, error))
          == NULL
      || (texture = make_texture (self->figure, length, self->box[2], error)) == NULL)
    return FALSE;

  self->bar.lowest = fmin (self->bar.lowest, level->bar.lowest);
  self->bar.highest = fmax (self->bar.highest, level->bar.highest);
  depth = (self->high - level->surface->slice->z) / (self->high - self->low);
  self->meshes[QD_DIAGRAM_LOWER_SECTION].texture = cairo_surface_reference (texture);
  self->meshes[QD_DIAGRAM_UPPER_SECTION].texture = cairo_surface_reference (texture);
  return add_level (self, level, error)
         && add_slice (self, QD_DIAGRAM_LOWER_SECTION, self->figure, depth, 1, error)
         && add_slice (self, QD_DIAGRAM_UPPER_SECTION, self->figure, 0, depth, error);
}

/* A ring round @centre, across @axis and @shift along it. Unless it @starts a tube, it is joined to
 * the last. */
static void
add_ring (QdMesh *mesh,
          QdVertex centre,
          const float axis[3],
          double radius,
          double shift,
          gboolean starts)
{
  const guint first = mesh->n_vertices;
  float u[3], v[3];

  /* Few holes run exactly along the direction that this is crossed with. */
  set_direction (u, 0.6 * axis[2], 1e-9 - 0.8 * axis[2], 0.8 * axis[1] - 0.6 * axis[0]);
  set_direction (v, axis[1] * u[2] - axis[2] * u[1], axis[2] * u[0] - axis[0] * u[2],
                 axis[0] * u[1] - axis[1] * u[0]);
  for (guint side = 0; side < HOLE_SIDES; side++)
    {
      const double c = cos (2 * G_PI * side / HOLE_SIDES), s = sin (2 * G_PI * side / HOLE_SIDES);
      const guint next = first + (side + 1) % HOLE_SIDES;
      QdVertex *vertex = &mesh->vertices[mesh->n_vertices++];

      *vertex = centre;
      for (int i = 0; i < 3; i++)
        {
          vertex->normal[i] = c * u[i] + s * v[i];
          vertex->position[i] += radius * vertex->normal[i] + shift * axis[i];
        }
      if (!starts)
        qd_mesh_add_quad (mesh, first + side, next, next - HOLE_SIDES, first + side - HOLE_SIDES);
    }
}

/* A tube through @n vertices, with pointed ends. */
static void
add_tube (QdMesh *mesh, const QdVertex *path, guint n, double radius)
{
  const float *from = path[0].position, *to = path[n - 1].position;
  float axis[3];

  set_direction (axis, to[0] - from[0], to[1] - from[1], to[2] - from[2] - 1e-9);
  add_ring (mesh, path[0], axis, 0, -radius, TRUE);
  for (guint i = 0; i < n; i++)
    add_ring (mesh, path[i], axis, radius, 0, FALSE);
  add_ring (mesh, path[n - 1], axis, 0, radius, FALSE);
}

/* Only a colour bar of values can colour the samples. */
static guint32
color_sample (QdDiagram *self, guint i)
{
  const QdKrigingFigure *figure = self->figure;
  const double measurement = qd_samples_get_measurement (figure->surface->samples, i);

  if (figure->layer != QD_KRIGING_SHOW_PREDICTION && figure->layer != QD_KRIGING_SHOW_QUANTILE)
    return GREY;
  return qd_vertex_color (
      &self->bar, qd_kriging_show_measurement (&figure->units, figure->quantity, measurement), 1);
}

static gboolean
is_in_box (const QdDiagram *self, const QdVertex *vertex)
{
  return fabsf (vertex->position[0]) <= 0.51 * self->box[0]
         && fabsf (vertex->position[1]) <= 0.51 * self->box[1]
         && fabs (vertex->position[2] - self->box[2] / 2) <= 0.51 * self->box[2];
}

/* The closer the holes stand, the thinner they are drawn. */
static gboolean
add_holes (QdDiagram *self, GError **error)
{
  const QdSamples *samples = self->figure->surface->samples;
  const guint stride = samples->n / MAX_HOLE_SAMPLES + 1, n = qd_div_up (samples->n, stride);
  const double radius =
      CLAMP (0.025 * samples->wide_spacing * self->box[0] / qd_extent_width (&self->extent),
             MIN_HOLE_RADIUS, MAX_HOLE_RADIUS)
      * MAX (self->box[2], 1);
  const gsize n_rings = n + 2 * (gsize) (samples->holes != NULL ? MIN (samples->n_holes, n) : n);
  g_autofree guint *order = qd_drill_holes_sort (samples);
  g_autofree QdVertex *path = g_new (QdVertex, n);
  QdMesh *mesh = &self->meshes[QD_DIAGRAM_HOLES];

  if (!qd_mesh_reserve (mesh, HOLE_SIDES * n_rings, HOLE_SIDES * n_rings, error))
    return FALSE;

  for (guint i = 0, length = 0; i < samples->n; i += stride)
    {
      path[length] = make_vertex (self, samples->samples[order[i]], color_sample (self, order[i]));
      length += is_in_box (self, &path[length]);
      if (length > 0
          && (i + stride >= samples->n
              || !qd_drill_holes_join (samples, order[i], order[i + stride])))
        {
          add_tube (mesh, path, length, radius);
          length = 0;
        }
    }
  return TRUE;
}

static char *
make_key (const QdDiagram *self, const QdKrigingFigureParams *params)
{
  const QdSamples *samples = self->figure->surface->samples;
  const gboolean is_probability = samples->transform.kind == QD_TRANSFORM_INDICATOR;
  g_autofree char *heights = qd_describe_exaggeration (self->exaggeration);
  g_autofree char *cutoff =
      g_strjoin (" ", qd_label_number (self->cutoff, 6).text,
                 is_probability ? NULL : qd_kriging_find_unit (samples, params), NULL);
  g_autofree char *blocks = g_strdup_printf (
      is_probability ? _ ("Blocks with a probability above %s") : _ ("Blocks above %s"), cutoff);

  return isnan (self->cutoff) ? g_strdup (heights) : g_strjoin (" · ", blocks, heights, NULL);
}

static gboolean
build_volume (QdDiagram *self, const QdKrigingFigureParams *params, GError **error)
{
  const QdKrigingFigure *figure = self->figure;
  const QdKrigingSurface *volume = figure->surface->slice->volume;
  const double length = qd_extent_width (&self->extent) / self->box[0];

  self->low = volume->grid.z_min;
  self->high = volume->grid.z_max;
  self->exaggeration = qd_choose_exaggeration (&params->cut, length, self->high - self->low);
  self->box[2] = self->exaggeration * (self->high - self->low) / length;
  if (!params->no_blocks && figure->layer != QD_KRIGING_SHOW_DEVICES)
    self->cutoff = qd_grade_shell_choose_cutoff (volume, params);
  self->key = make_key (self, params);

  return (isnan (self->cutoff)
          || qd_grade_shell_build (&self->meshes[QD_DIAGRAM_SOLID], &self->bar, figure, params,
                                   self->cutoff, self->box, error))
         && (!figure->shows_samples || add_holes (self, error))
         && (figure->surface->slice->is_upright ? add_level_and_section (self, params, error)
                                                : add_level (self, figure, error));
}

QdDiagram *
qd_diagram_new (const QdKrigingFigure *figure, const QdKrigingFigureParams *params, GError **error)
{
  const QdKrigingSurface *whole = qd_kriging_surface_get_whole (figure->surface);
  const QdMap map = qd_kriging_map (whole->samples, &whole->grid.extent);
  const double width = qd_map_get_aspect (&map) * qd_extent_width (&map.extent),
               depth = qd_extent_height (&map.extent), diagonal = hypot (width, depth);
  g_autoptr (QdDiagram) self = NULL;

  if (figure->is_of_points)
    return qd_fail_null (error, QD_ERROR_USAGE,
                         _ ("Only a grid can be drawn in three dimensions."));

  self = g_new (QdDiagram, 1);
  *self = (QdDiagram){ figure,
                       { width / diagonal, depth / diagonal },
                       map.extent,
                       .bar = figure->bar,
                       .cutoff = NAN,
                       .exaggeration = 1,
                       .camera = params->camera };
  if (!(figure->surface->slice != NULL ? build_volume (self, params, error)
                                       : build_relief (self, error)))
    return NULL;
  qd_colorbar_point_ends (&self->bar);
  return g_steal_pointer (&self);
}

void
qd_diagram_free (QdDiagram *diagram)
{
  for (guint i = 0; i < QD_DIAGRAM_N_MESHES; i++)
    qd_mesh_clear (&diagram->meshes[i]);
  g_free (diagram->key);
  g_free (diagram);
}
