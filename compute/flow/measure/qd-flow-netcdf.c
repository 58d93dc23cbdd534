#include "qd-flow-numbers.h"

#include "qd-flow-mesh.h"
#include "qd-flow-time-series.h"
#include "qd-ftle.h"
#include "qd-netcdf-writer.h"

#define OWN_NAMES "east north speed water time depth lon lat x y mesh"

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
  guint pair_dim, map_dims[3], n_map_dims;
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

/* Only the grid's own have a standard name, so that no reader takes a probe for the grid. */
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

/* Each of @n times is a step or a mean, from @which on. Undated ones are numbered. */
static guint
define_times (Export *self, const char *name, QdFlowSliceParams which, gsize n)
{
  const QdFlowMetadata *metadata = self->series->metadata;
  const QdFlowTime *origin = &self->series->steps[0].time,
                   first = qd_flow_series_get_time (self->series, which);
  const guint dims[] = { qd_netcdf_writer_add_dimension (self->file, name, n), self->pair_dim };
  g_autofree char *date = qd_flow_date_to_iso (&origin->date),
                  *units = date != NULL ? g_strconcat ("seconds since ", date, NULL) : NULL,
                  *bounds = date != NULL && first.end > first.start
                                ? g_strconcat (name, "_bounds", NULL)
                                : NULL;

  qd_netcdf_writer_define (self->file, name, QD_NETCDF_DOUBLE, dims, 1, "standard_name", "time",
                           "units", units, "calendar",
                           date != NULL ? qd_calendar_get_name (metadata->calendar) : NULL,
                           metadata->is_climatology ? "climatology" : "bounds", bounds, NULL);
  for (QdFlowSliceParams at = which; at.time < which.time + (int) n; at.time++)
    qd_netcdf_writer_append (self->file, date != NULL
                                             ? qd_flow_series_get_time (self->series, at).seconds
                                                   - origin->seconds
                                             : at.time);

  if (bounds != NULL)
    qd_netcdf_writer_define (self->file, bounds, QD_NETCDF_DOUBLE, dims, 2, NULL);
  for (QdFlowSliceParams at = which; bounds != NULL && at.time < which.time + (int) n; at.time++)
    {
      const QdFlowTime time = qd_flow_series_get_time (self->series, at);

      qd_netcdf_writer_append (self->file, (time.end > time.start ? time.start : time.seconds)
                                               - origin->seconds);
      qd_netcdf_writer_append (self->file,
                               (time.end > time.start ? time.end : time.seconds) - origin->seconds);
    }
  return dims[0];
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
define_probes (Export *self, guint time_dim, QdJob *job, GError **error)
{
  const QdFlowNumbers *numbers = self->numbers;
  const QdLonLat *places = (const QdLonLat *) numbers->probes->data;
  const guint n = numbers->probes->len,
              dims[] = { qd_netcdf_writer_add_dimension (self->file, "probe", n), time_dim };
  g_autoptr (GPtrArray) series = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < n; i++)
    {
      g_ptr_array_add (series, qd_flow_read_time_series (numbers->slice->reader,
                                                         numbers->slice->which.level, places[i],
                                                         job, error));
      if (series->pdata[i] == NULL)
        return FALSE;
    }

  for (int axis = 0; axis < 2; axis++)
    {
      define_coordinate (self, "probe_", axis, dims, 1);
      for (guint i = 0; i < n; i++)
        append_coordinate (self, places[i], axis);

      qd_netcdf_writer_define (self->file, axis == 0 ? "probe_east" : "probe_north",
                               QD_NETCDF_FLOAT, dims, 2, "units", "m s-1", NULL);
      for (gsize i = 0; i < n * numbers->steps.count; i++)
        {
          const QdFlowNode *node = (QdFlowNode *) series->pdata[i / numbers->steps.count]
                                   + numbers->steps.first + i % numbers->steps.count;

          qd_netcdf_writer_append (self->file, axis == 0 ? node->east : node->north);
        }
    }
  return TRUE;
}

/* @transports has @n for each section. */
static void
define_transports (Export *self,
                   const char *prefix,
                   const guint dims[2],
                   const GPtrArray *transports,
                   gsize n)
{
  static const char *const columns[][3] = {
    { "m2_per_s", "m2 s-1", "Transport at this level, positive to the right" },
    { "sverdrups", "1e6 m3 s-1", "Transport over all depths, positive to the right" },
    { "gap_km", "km", "Length without data, which is not counted" },
  };

  for (guint c = 0; c < G_N_ELEMENTS (columns); c++)
    {
      g_autofree char *name = g_strconcat (prefix, columns[c][0], NULL);

      qd_netcdf_writer_define (self->file, name, QD_NETCDF_FLOAT, dims, 2, "units", columns[c][1],
                               "long_name", columns[c][2], NULL);
      for (gsize i = 0; i < transports->len * n; i++)
        {
          const QdFlowTransport *transport = (QdFlowTransport *) transports->pdata[i / n] + i % n;

          qd_netcdf_writer_append (
              self->file,
              (double[]){ transport->m2_per_s, transport->sverdrups, transport->gap_m / 1000 }[c]);
        }
    }
}

static gboolean
define_sections (Export *self, guint time_dim, QdJob *job, GError **error)
{
  const QdFlowNumbers *numbers = self->numbers;
  QdFlowSection *const *sections = (QdFlowSection *const *) numbers->sections->pdata;
  const guint n = numbers->sections->len,
              dim = qd_netcdf_writer_add_dimension (self->file, "section", n);
  g_autoptr (GPtrArray) shown = g_ptr_array_new (),
                        series = g_ptr_array_new_with_free_func (g_free);

  for (int k = 0; k < 4; k++)
    {
      define_coordinate (self, k < 2 ? "section_from_" : "section_to_", k % 2, &dim, 1);
      for (guint i = 0; i < n; i++)
        append_coordinate (self, sections[i]->ends[k / 2], k % 2);
    }
  for (int k = 0; k < 2; k++)
    {
      qd_netcdf_writer_define (self->file, k == 0 ? "section_length_km" : "section_outside_km",
                               QD_NETCDF_DOUBLE, &dim, 1, "units", "km", NULL);
      for (guint i = 0; i < n; i++)
        qd_netcdf_writer_append (self->file,
                                 (k == 0 ? sections[i]->length_m : sections[i]->outside_m) / 1000);
    }

  for (guint i = 0; i < n; i++)
    {
      g_ptr_array_add (shown, &sections[i]->transport);
      if (!numbers->has_every_step && !numbers->has_section_series)
        continue;
      g_ptr_array_add (series, qd_flow_section_read_series (sections[i], numbers->slice,
                                                            numbers->steps, job, error));
      if (series->pdata[i] == NULL)
        return FALSE;
    }
  if (!numbers->has_every_step)
    define_transports (self, "section_", (guint[]){ dim, self->map_dims[0] }, shown, 1);
  if (series->len > 0)
    define_transports (self, numbers->has_every_step ? "section_" : "section_series_",
                       (guint[]){ dim, time_dim }, series, numbers->steps.count);
  return TRUE;
}

static gboolean
define_all (Export *self, QdFlowSliceParams first, gsize n_times, QdJob *job, GError **error)
{
  QD_PLAIN_LOCALE_SCOPE;
  const QdFlowNumbers *numbers = self->numbers;
  g_auto (GStrv) notes = qd_flow_list_conventions (self->series, numbers->sections);
  g_autofree char *comment = g_strjoinv (" ", notes);
  guint time_dim;

  qd_netcdf_writer_add_text (self->file, "Conventions",
                             qd_flow_grid_is_mesh (self->series->grid) ? "CF-1.8 UGRID-1.0"
                                                                       : "CF-1.8");
  qd_netcdf_writer_add_text (self->file, "title", numbers->title);
  qd_netcdf_writer_add_text (self->file, "source", "Quadrant " QD_VERSION);
  qd_netcdf_writer_add_text (self->file, "comment", *comment != '\0' ? comment : NULL);

  self->pair_dim = qd_netcdf_writer_add_dimension (self->file, "bound", 2);
  time_dim = self->map_dims[self->n_map_dims++] = define_times (self, "time", first, n_times);
  define_grid (self);
  define_maps (self);
  if (!numbers->has_every_step
      && (numbers->probes->len > 0 || (numbers->sections->len > 0 && numbers->has_section_series)))
    time_dim = define_times (self, "series_time", (QdFlowSliceParams){ numbers->steps.first },
                             numbers->steps.count);
  return (numbers->probes->len == 0 || define_probes (self, time_dim, job, error))
         && (numbers->sections->len == 0 || define_sections (self, time_dim, job, error));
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
measure_ftle (const QdFlowNumbers *numbers,
              QdFlowSliceParams which,
              gsize n,
              QdJob *job,
              GError **error)
{
  g_autoptr (QdFlowSlice) slice =
      qd_flow_slice_read (numbers->slice->reader, &which, 0, job, error);
  g_autofree QdLonLat *places = slice != NULL ? qd_try_alloc (n, sizeof *places, error) : NULL;
  QdFtle plan;

  if (places == NULL)
    return NULL;
  for (gsize i = 0; i < n; i++)
    places[i] = qd_flow_grid_get_place (slice->series->grid, i);
  plan = qd_ftle_plan (slice, numbers->ftle_days);
  return qd_ftle_measure (&plan, places, n, job, error);
}

/* A damaged step is missing. */
static gboolean
put_map (Export *self,
         int map,
         QdFlowSliceParams which,
         gsize time,
         float *values,
         QdJob *job,
         GError **error)
{
  const gsize n = (gsize) self->series->grid->columns * self->series->grid->rows;
  g_autoptr (GError) problem = NULL;
  g_autoptr (QdFlowField) field = NULL;
  qd_automemory float *ftle = NULL;

  if (map > COLOURING)
    which.colouring = qd_flow_statistics[map - COLOURING - 1].name;
  else if (self->numbers->ftle_days != 0)
    which.colouring = NULL;
  field = qd_flow_reader_read (self->numbers->slice->reader, which, job, &problem);
  if (field == NULL && !qd_flow_skip_damage (job, problem, error))
    return FALSE;
  if (field != NULL && map == COLOURING && self->numbers->ftle_days != 0
      && (ftle = measure_ftle (self->numbers, which, n, job, error)) == NULL)
    return FALSE;

#pragma omp parallel for num_threads(qd_flow_limit_threads(qd_job_get_threads(job), n))
  for (gsize i = 0; i < n; i++)
    qd_netcdf_store_float (&values[i], ftle != NULL    ? ftle[i]
                                       : field != NULL ? get_value (field, map, i)
                                                       : NAN);
  return qd_netcdf_writer_put (self->file, self->maps[map], time * n, n, values, error);
}

gboolean
qd_flow_save_netcdf (const QdFlowNumbers *numbers, const char *path, QdJob *job, GError **error)
{
  const QdFlowSeries *series = numbers->slice->series;
  const gsize n_times = numbers->has_every_step ? numbers->steps.count : 1;
  g_autoptr (QdNetcdfWriter) writer = qd_netcdf_writer_new ();
  Export self = { numbers, series, writer };
  g_autofree float *values =
      qd_try_alloc (series->grid->rows, series->grid->columns * sizeof (float), error);
  QdFlowSliceParams which = numbers->slice->which;

  if (values == NULL || !define_all (&self, which, n_times, job, error)
      || !qd_netcdf_writer_open (writer, path, error))
    return FALSE;

  for (gsize time = 0; time < n_times; time++, which.time++)
    {
      for (int map = 0; map < N_MAPS; map++)
        if (self.maps[map] != 0 && !put_map (&self, map, which, time, values, job, error))
          return FALSE;
      qd_job_set_progress (job, (time + 1.0) / n_times);
    }
  return qd_netcdf_writer_commit (writer, error);
}
