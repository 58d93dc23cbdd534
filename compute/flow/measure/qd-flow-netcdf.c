#include "qd-flow-numbers.h"

#include "qd-flow-mesh.h"
#include "qd-ftle.h"
#include "qd-netcdf-writer.h"

#define OWN_NAMES "east north speed water time depth lon lat x y mesh"

/* The places of a node, and its faces, wait for the header in strings that grow by doubling. */
#define BYTES_PER_NODE 80

/* The maps. The statistics of a mean follow. */
enum
{
  EAST,
  NORTH,
  SPEED,
  WATER,
  COLOURING,
  N_MAPS = COLOURING + 1 + QD_FLOW_N_STATISTICS,
};

typedef struct
{
  const QdFlowNumbers *numbers;
  const QdFlowSeries *series;
  QdNetcdfWriter *file;
  gsize n_times, n_nodes;
  guint map_dims[3], n_map_dims; /* the first is time */
  char coordinates[32];
  guint maps[N_MAPS]; /* 0 for one that is left out */
} Export;

static void
append_coordinate (Export *self, QdLonLat place, int axis)
{
  place = qd_ground_get_coordinates (&self->series->grid->ground, place);
  qd_netcdf_writer_append (self->file, axis == 0 ? place.longitude : place.latitude);
}

static const char *
name_axis (const Export *self, int axis)
{
  return (const char *[]){ "lon", "lat", "x", "y" }[axis + 2 * self->series->grid->ground.is_flat];
}

/* Only the grid's own have a standard name, so that no reader takes a section for the grid. */
static void
define_coordinate (Export *self, const char *prefix, int axis, const guint *dims, guint n_dims)
{
  static const char *const units[] = { "degrees_east", "degrees_north", "m", "m" },
                           *const names[] = { "longitude", "latitude", "projection_x_coordinate",
                                              "projection_y_coordinate" };
  const int kind = axis + 2 * self->series->grid->ground.is_flat;
  g_autofree char *name = g_strconcat (prefix, name_axis (self, axis), NULL);

  qd_netcdf_writer_define (
      self->file, name, QD_NETCDF_DOUBLE, dims, n_dims, "units", units[kind], "standard_name",
      *prefix == '\0' || g_str_equal (prefix, "node_") ? names[kind] : NULL, NULL);
}

/* Undated steps are numbered. */
static void
define_times (Export *self)
{
  const QdFlowMetadata *metadata = self->series->metadata;
  const QdFlowSliceParams first = self->numbers->slice->which;
  const QdFlowTime *origin = &self->series->steps[0].time,
                   period = qd_flow_series_get_time (self->series, first);
  const guint dims[] = { qd_netcdf_writer_add_dimension (self->file, "time", self->n_times),
                         qd_netcdf_writer_add_dimension (self->file, "bound", 2) };
  g_autofree char *date = qd_flow_date_to_iso (&origin->date),
                  *units = date != NULL ? g_strconcat ("seconds since ", date, NULL) : NULL;
  const char *bounds = date != NULL && period.end > period.start ? "time_bounds" : NULL;
  const int end = first.time + self->n_times;

  self->map_dims[self->n_map_dims++] = dims[0];
  qd_netcdf_writer_define (self->file, "time", QD_NETCDF_DOUBLE, dims, 1, "standard_name", "time",
                           "units", units, "calendar",
                           date != NULL ? qd_calendar_get_name (metadata->calendar) : NULL,
                           metadata->is_climatology ? "climatology" : "bounds", bounds, NULL);
  for (QdFlowSliceParams at = first; at.time < end; at.time++)
    qd_netcdf_writer_append (self->file, date != NULL
                                             ? qd_flow_series_get_time (self->series, at).seconds
                                                   - origin->seconds
                                             : at.time);
  if (bounds == NULL)
    return;

  qd_netcdf_writer_define (self->file, bounds, QD_NETCDF_DOUBLE, dims, 2, NULL);
  for (QdFlowSliceParams at = first; at.time < end; at.time++)
    {
      const QdFlowTime time = qd_flow_series_get_time (self->series, at);
      const gboolean is_period = time.end > time.start;

      qd_netcdf_writer_append (self->file,
                               (is_period ? time.start : time.seconds) - origin->seconds);
      qd_netcdf_writer_append (self->file, (is_period ? time.end : time.seconds) - origin->seconds);
    }
}

static void
define_mesh (Export *self, const QdFlowFaces *faces)
{
  const guint node = qd_netcdf_writer_add_dimension (self->file, "node", faces->n_nodes),
              dims[] = { qd_netcdf_writer_add_dimension (self->file, "face", faces->n_faces),
                         qd_netcdf_writer_add_dimension (self->file, "corner",
                                                         faces->max_corners) };
  g_autofree char *nodes =
      g_strdup_printf ("node_%s node_%s", name_axis (self, 0), name_axis (self, 1));

  self->map_dims[self->n_map_dims++] = faces->has_face_values ? dims[0] : node;
  qd_netcdf_writer_define (self->file, "mesh", QD_NETCDF_INT, NULL, 0, "cf_role", "mesh_topology",
                           "node_coordinates", nodes, "face_node_connectivity", "face_nodes",
                           "face_dimension", "face", NULL);
  qd_netcdf_writer_add_numbers (self->file, "topology_dimension", QD_NETCDF_INT,
                                &(long double){ 2 }, 1);
  qd_netcdf_writer_append (self->file, 0);

  qd_netcdf_writer_define (self->file, "face_nodes", QD_NETCDF_INT, dims, 2, "cf_role",
                           "face_node_connectivity", NULL);
  qd_netcdf_writer_add_numbers (self->file, "start_index", QD_NETCDF_INT, &(long double){ 0 }, 1);
  qd_netcdf_writer_add_numbers (self->file, "_FillValue", QD_NETCDF_INT, &(long double){ -1 }, 1);
  for (gsize i = 0; i < (gsize) faces->n_faces * faces->max_corners; i++)
    qd_netcdf_writer_append (self->file, faces->corners[i]);

  for (int axis = 0; axis < 2; axis++)
    {
      define_coordinate (self, "node_", axis, &node, 1);
      for (int i = 0; i < faces->n_nodes; i++)
        append_coordinate (self, (QdLonLat){ faces->longitudes[i], faces->latitudes[i] }, axis);
    }
}

static void
define_grid (Export *self)
{
  const QdFlowGrid *grid = self->series->grid;
  const QdFlowMetadata *metadata = self->series->metadata;
  const QdFlowFaces *faces = qd_flow_mesh_get_faces (grid);
  const gboolean is_regular = qd_flow_grid_is_regular (grid),
                 has_depth = metadata->level_metres > 0 && !metadata->is_above_floor;
  const char *prefix = faces != NULL && !faces->has_face_values ? "node_" : "";

  if (faces != NULL)
    define_mesh (self, faces);
  for (int axis = 1; faces == NULL && axis >= 0; axis--)
    self->map_dims[self->n_map_dims++] =
        qd_netcdf_writer_add_dimension (self->file,
                                        is_regular  ? name_axis (self, axis)
                                        : axis == 0 ? "column"
                                                    : "row",
                                        axis == 0 ? grid->columns : grid->rows);

  for (int axis = 0; axis < 2 && *prefix == '\0'; axis++)
    {
      const int end = is_regular && axis == 0 ? grid->columns : grid->columns * grid->rows;

      define_coordinate (self, "", axis, self->map_dims + (is_regular ? 2 - axis : 1),
                         is_regular ? 1 : self->n_map_dims - 1);
      for (int i = 0; i < end; i += is_regular && axis == 1 ? grid->columns : 1)
        append_coordinate (self, qd_flow_grid_get_place (grid, i), axis);
    }

  g_snprintf (self->coordinates, sizeof self->coordinates, "%s%s%s %s%s", has_depth ? "depth " : "",
              prefix, name_axis (self, 1), prefix, name_axis (self, 0));
  if (has_depth)
    {
      qd_netcdf_writer_define (self->file, "depth", QD_NETCDF_DOUBLE, NULL, 0, "standard_name",
                               "depth", "units", "m", "positive", "down", NULL);
      qd_netcdf_writer_append (self->file,
                               fabs (metadata->levels[self->numbers->slice->which.level])
                                   * metadata->level_metres);
    }
}

static void
define_map (Export *self,
            int map,
            const QdFlowScalar *scalar,
            const char *standard_name,
            gboolean is_mean)
{
  const QdFlowFaces *faces = qd_flow_mesh_get_faces (self->series->grid);

  self->maps[map] = qd_netcdf_writer_define (
      self->file, scalar->name, QD_NETCDF_FLOAT, self->map_dims, self->n_map_dims, "long_name",
      scalar->title, "standard_name", standard_name, "units", scalar->units, "coordinates",
      self->coordinates, "cell_methods", is_mean ? "time: mean" : NULL, "mesh",
      faces != NULL ? "mesh" : NULL, "location",
      faces == NULL            ? NULL
      : faces->has_face_values ? "face"
                               : "node",
      NULL);
  qd_netcdf_writer_add_numbers (self->file, "_FillValue", QD_NETCDF_FLOAT, &(long double){ NAN },
                                1);
}

static void
define_maps (Export *self)
{
  static char *const units[] = {
    [QD_FLOW_MEAN_OF_SPEED] = "m s-1", [QD_FLOW_EKE] = "m2 s-2", [QD_FLOW_COVERAGE] = "1"
  };
  const QdFlowSlice *slice = self->numbers->slice;
  const QdFlowMetadata *metadata = self->series->metadata;
  const QdFlowScalar *variable = qd_flow_slice_get_scalar (slice);
  const gboolean is_averaged = slice->which.n_averaged > 0,
                 is_mean = is_averaged || metadata->is_mean;

  for (int map = EAST; map <= NORTH; map++)
    {
      char *name = map == EAST ? "east" : "north";
      g_autofree char *title = g_strdup_printf ("%s, %sward", metadata->subject, name),
                      *standard_name = g_strdup_printf ("%sward_%s", name,
                                                        metadata->is_water ? "sea_water_velocity"
                                                        : strstr (metadata->subject, "ice") != NULL
                                                            ? "sea_ice_velocity"
                                                            : "wind");

      define_map (self, map, &(QdFlowScalar){ name, title, "m s-1" }, standard_name, is_mean);
    }
  define_map (self, SPEED,
              &(QdFlowScalar){ "speed", is_mean ? "Speed of the mean" : "Speed", "m s-1" }, NULL,
              FALSE);
  if (!self->series->lacks_land && metadata->is_water)
    define_map (self, WATER, &(QdFlowScalar){ "water", "1 for water, 0 for land", "1" },
                "sea_binary_mask", FALSE);

  if (self->numbers->ftle_days != 0)
    {
      define_map (self, COLOURING,
                  &(QdFlowScalar){ "ftle", "Finite-time Lyapunov exponent", "day-1" }, NULL, FALSE);
      qd_netcdf_writer_add_numbers (self->file, "days", QD_NETCDF_DOUBLE,
                                    &(long double){ self->numbers->ftle_days }, 1);
    }
  else if (qd_flow_is_vorticity (slice->which.colouring))
    define_map (self, COLOURING, &(QdFlowScalar){ "vorticity", "Relative vorticity", "1e-5 s-1" },
                "ocean_relative_vorticity", is_mean);
  else if (variable != NULL
           && !(is_averaged && qd_flow_find_statistic (variable->name) != QD_FLOW_N_STATISTICS))
    define_map (self, COLOURING,
                &(QdFlowScalar){ qd_text_is_one_of (variable->name, OWN_NAMES) ? "colouring"
                                                                               : variable->name,
                                 variable->title, variable->units },
                NULL, is_averaged);

  for (int i = 0; i < QD_FLOW_N_STATISTICS && is_averaged; i++)
    define_map (
        self, COLOURING + 1 + i,
        &(QdFlowScalar){ qd_flow_statistics[i].name, qd_flow_statistics[i].title, units[i] }, NULL,
        TRUE);
}

static gboolean
define_sections (Export *self, QdJob *job, GError **error)
{
  static const char *const columns[][3] = {
    { "section_m2_per_s", "m2 s-1", "Transport at this level, positive to the right" },
    { "section_sverdrups", "1e6 m3 s-1", "Transport over all depths, positive to the right" },
    { "section_gap_km", "km", "Length without data, which is not counted" },
    { "section_outside_km", "km", "Length off the grid, which is not counted" },
    { "section_length_km", "km", "Length of the line" },
  };
  const QdFlowNumbers *numbers = self->numbers;
  QdFlowSection *const *sections = (QdFlowSection *const *) numbers->sections->pdata;
  const guint n = numbers->sections->len,
              dims[] = { qd_netcdf_writer_add_dimension (self->file, "section", n),
                         self->map_dims[0] };
  g_autoptr (GPtrArray) series = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < n; i++)
    {
      g_ptr_array_add (series, numbers->has_every_step
                                   ? qd_flow_section_read_series (sections[i], numbers->slice,
                                                                  numbers->steps, job, error)
                                   : g_memdup2 (&sections[i]->transport, sizeof (QdFlowTransport)));
      if (series->pdata[i] == NULL)
        return FALSE;
    }

  for (int k = 0; k < 4; k++)
    {
      define_coordinate (self, k < 2 ? "section_from_" : "section_to_", k % 2, dims, 1);
      for (guint i = 0; i < n; i++)
        append_coordinate (self, sections[i]->ends[k / 2], k % 2);
    }
  for (guint c = 0; c < G_N_ELEMENTS (columns); c++)
    {
      qd_netcdf_writer_define (self->file, columns[c][0], QD_NETCDF_FLOAT, dims, 2, "units",
                               columns[c][1], "long_name", columns[c][2], NULL);
      for (gsize i = 0; i < n * self->n_times; i++)
        {
          const QdFlowSection *section = sections[i / self->n_times];
          const QdFlowTransport *flow =
              (QdFlowTransport *) series->pdata[i / self->n_times] + i % self->n_times;
          const double values[] = { flow->m2_per_s, flow->sverdrups, flow->gap_m / 1000,
                                    section->outside_m / 1000, section->length_m / 1000 };

          qd_netcdf_writer_append (self->file, values[c]);
        }
    }
  return TRUE;
}

static gboolean
define_all (Export *self, QdJob *job, GError **error)
{
  QD_PLAIN_LOCALE_SCOPE;
  const QdFlowGrid *grid = self->series->grid;
  g_auto (GStrv) notes = qd_flow_list_conventions (self->series, self->numbers->sections);
  g_autofree char *comment = g_strjoinv (" ", notes);

  if (!qd_flow_grid_is_regular (grid) && !qd_check_room (BYTES_PER_NODE * self->n_nodes, error))
    return FALSE;

  qd_netcdf_writer_add_text (self->file, "Conventions",
                             qd_flow_grid_is_mesh (grid) ? "CF-1.8 UGRID-1.0" : "CF-1.8");
  qd_netcdf_writer_add_text (self->file, "title", self->numbers->title);
  qd_netcdf_writer_add_text (self->file, "source", "Quadrant " QD_VERSION);
  qd_netcdf_writer_add_text (self->file, "comment", *comment != '\0' ? comment : NULL);
  define_times (self);
  define_grid (self);
  define_maps (self);
  return self->numbers->sections->len == 0 || define_sections (self, job, error);
}

static float
get_value (const QdFlowField *field, int map, gsize i)
{
  const QdFlowLattice *native = &field->native;
  const QdFlowNode *node = &native->nodes[i];

  if (map == WATER)
    return qd_flow_is_wet (node)
           || (native->marks != NULL && (native->marks[i] & QD_FLOW_GAP) != 0);
  if (map >= COLOURING ? !qd_flow_lattice_has_scalar (native, i) : !qd_flow_is_wet (node))
    return NAN;
  return map == EAST    ? node->east
         : map == NORTH ? node->north
         : map == SPEED ? hypotf (node->east, node->north)
                        : node->scalar;
}

static float *
measure_ftle (const Export *self, const QdFlowSlice *slice, QdJob *job, GError **error)
{
  const QdFtle plan = qd_ftle_plan (slice, self->numbers->ftle_days);
  g_autofree QdLonLat *places = qd_try_alloc (self->n_nodes, sizeof *places, error);

  for (gsize i = 0; places != NULL && i < self->n_nodes; i++)
    places[i] = qd_flow_grid_get_place (slice->series->grid, i);
  return places != NULL ? qd_ftle_measure (&plan, places, self->n_nodes, job, error) : NULL;
}

/* Without a @slice the map is missing. @values is room for it. */
static gboolean
put_map (Export *self,
         int map,
         const QdFlowSlice *slice,
         gsize time,
         float *values,
         QdJob *job,
         GError **error)
{
  const gsize n = self->n_nodes;
  g_autoptr (QdFlowField) statistic = NULL;
  qd_automemory float *ftle = NULL;

  if (slice != NULL && map > COLOURING)
    {
      QdFlowSliceParams which = slice->which;

      which.colouring = qd_flow_statistics[map - COLOURING - 1].name;
      if ((statistic = qd_flow_reader_read (slice->reader, which, job, error)) == NULL)
        return FALSE;
    }
  if (slice != NULL && map == COLOURING && self->numbers->ftle_days != 0
      && (ftle = measure_ftle (self, slice, job, error)) == NULL)
    return FALSE;

#pragma omp parallel for num_threads(qd_flow_limit_threads(qd_job_get_threads(job), n))
  for (gsize i = 0; i < n; i++)
    qd_netcdf_store_float (&values[i],
                           slice == NULL ? NAN
                           : ftle != NULL
                               ? ftle[i]
                               : get_value (statistic != NULL ? statistic : slice->field, map, i));
  return qd_netcdf_writer_put (self->file, self->maps[map], time * n, n, values, error);
}

gboolean
qd_flow_save_netcdf (const QdFlowNumbers *numbers, const char *path, QdJob *job, GError **error)
{
  const QdFlowSeries *series = numbers->slice->series;
  g_autoptr (QdNetcdfWriter) writer = qd_netcdf_writer_new ();
  Export self = { numbers, series, writer, numbers->has_every_step ? numbers->steps.count : 1,
                  (gsize) series->grid->columns * series->grid->rows };
  g_autofree float *values = qd_try_alloc (self.n_nodes, sizeof *values, error);
  QdFlowSliceParams which = numbers->slice->which;

  if (values == NULL || !define_all (&self, job, error)
      || !qd_netcdf_writer_open (writer, path, error))
    return FALSE;

  for (gsize time = 0; time < self.n_times; time++, which.time++)
    {
      g_autoptr (GError) problem = NULL;
      g_autoptr (QdFlowSlice) slice =
          qd_flow_slice_read (numbers->slice->reader, &which, 0, job, &problem);

      if (slice == NULL && !qd_flow_skip_damage (job, problem, error))
        return FALSE;
      for (int map = 0; map < N_MAPS; map++)
        if (self.maps[map] != 0 && !put_map (&self, map, slice, time, values, job, error))
          return FALSE;
      qd_job_set_progress (job, (time + 1.0) / self.n_times);
    }
  return qd_netcdf_writer_commit (writer, error);
}
