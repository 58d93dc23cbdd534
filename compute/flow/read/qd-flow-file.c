/* Opens a file, and works out what it holds. */

#include "qd-flow-file-private.h"

#include "qd-flow-faces.h"
#include "qd-flow-grid-file.h"
#include "qd-flow-levels.h"
#include "qd-flow-mesh-file.h"
#include "qd-flow-time-axis.h"
#include "qd-question.h"
#include "qd-udunits.h"

static gboolean
read_times (QdFlowFile *file, QdJob *job, GError **error)
{
  const QdFlowLayout *u = &file->geometry.components[0], *v = &file->geometry.components[1];
  g_autoptr (QdFlowMetadata) of_v = qd_flow_metadata_new ();
  gboolean agrees = u->lengths[QD_FLOW_TIME] == v->lengths[QD_FLOW_TIME]
                    && u->lengths[QD_FLOW_LEVEL] == v->lengths[QD_FLOW_LEVEL];

  if (!qd_flow_read_times (u, file->metadata, job, error))
    return FALSE;

  if (agrees && (u->variables != v->variables || u->dims[QD_FLOW_TIME] != v->dims[QD_FLOW_TIME]))
    {
      if (!qd_flow_read_times (v, of_v, job, error))
        return FALSE;
      for (int i = 0; i < of_v->n_times; i++)
        agrees &= !islessgreater (file->metadata->times[i].seconds, of_v->times[i].seconds);
    }
  return agrees
         || qd_fail (error, QD_ERROR_INPUT,
                     _ ("“%s” and “%s” are not given at the same times and depths."),
                     u->variable->name, v->variable->name);
}

static gboolean
check_v_levels (const QdFlowFile *file, GError **error)
{
  g_autoptr (QdFlowMetadata) v = qd_flow_metadata_new ();
  g_autofree char *u_depth = NULL, *v_depth = NULL;

  if (!qd_flow_read_levels (&file->geometry.components[1], v, error))
    return FALSE;
  return !qd_flow_metadata_differ_in_depth (file->metadata, v, &u_depth, &v_depth)
         || qd_fail (error, QD_ERROR_INPUT,
                     _ ("“%s” is at %s but “%s” is at %s. Give both at the same depths."),
                     file->pair.components[0]->name, u_depth, file->pair.components[1]->name,
                     v_depth);
}

/* A component without units has those of the other. */
static gboolean
read_speed_units (QdFlowFile *file, const char *given, GError **error)
{
  const gboolean is_polar = file->pair.heading != 0;

  for (int c = 0; c < 2 - is_polar; c++)
    {
      const QdVariable *variable = file->pair.components[c];
      g_autofree char *units =
          given != NULL ? g_strdup (given) : qd_flow_find_speed_units (variable);

      if (units == NULL && !is_polar)
        units = qd_flow_find_speed_units (file->pair.components[!c]);
      /* SCHISM marks its variables so, and always works in m/s. */
      if (units == NULL && qd_variable_get_number (variable, "i23d", 0) > 0)
        units = g_strdup ("m/s");
      file->metadata->lacks_units = units == NULL;
      file->to_m_per_s[c] = units != NULL ? qd_flow_parse_speed_units (units) : 1;
      if (!isnan (file->to_m_per_s[c]))
        continue;

      if (!qd_udunits_load (error))
        return FALSE;
      if (given != NULL)
        return qd_fail (error, QD_ERROR_USAGE,
                        _ ("“%s” is not a unit of speed, such as m/s, cm/s, km/day or knots."),
                        given);
      (void) qd_ask (error,
                     _ ("“%s” is in “%s”, which is not a known unit of speed. What is it in?"),
                     variable->name, units);
      return qd_flow_offer_speed_units (error);
    }

  if (is_polar)
    file->to_m_per_s[1] =
        qd_flow_is_in_radians (file->pair.components[1]) ? 1 : QD_RADIANS_PER_DEGREE;
  return TRUE;
}

/* Integers that are packed with an offset cannot hold zero itself, only a speed just beside it. */
static float
find_still_speed (const QdFlowFile *file)
{
  double nearest[2] = { 0, 0 };

  for (int c = 0; c < 2 && file->pair.heading == 0; c++)
    {
      const QdVariable *variable = file->pair.components[c];
      const double scale = qd_variable_get_number (variable, "scale_factor", 0),
                   offset = qd_variable_get_number (variable, "add_offset", 0);

      if (variable->type != NC_FLOAT && variable->type != NC_DOUBLE && scale != 0 && offset != 0)
        nearest[c] = (fabs (remainder (offset, scale)) + fabs (scale) / 100) * file->to_m_per_s[c];
    }
  return hypot (nearest[0], nearest[1]);
}

/* Beside its quantities a mesh has its coordinates, and numbers without units for its own use. */
static gboolean
is_quantity (const QdFlowLayout *centres, const QdVariable *variable)
{
  if (centres->topology == NULL)
    return variable->n_dims >= 2 && !variable->is_borrowed
           && variable != centres->coordinates[QD_FLOW_X]
           && variable != centres->coordinates[QD_FLOW_Y];
  return (variable->n_dims >= 2 || qd_flow_text_matches (variable, "units", "."))
         && !qd_flow_matches ("(^|_)([xy]c{0,2}|sigl(ay|ev).*)$", variable->name);
}

static void
list_scalars (const QdFlowLayout *centres, GArray *scalars)
{
  for (guint i = 0; i < centres->variables->len; i++)
    {
      const QdVariable *variable = centres->variables->pdata[i];

      if (qd_flow_layout_holds (centres, variable) && is_quantity (centres, variable)
          && !qd_flow_is_lon_or_lat (variable) && !qd_flow_is_mask (variable))
        {
          char *title = qd_variable_dup_text (variable, "long_name");
          const QdFlowScalar scalar = { g_strdup (variable->name),
                                        title != NULL ? title : g_strdup (variable->name),
                                        qd_variable_dup_units (variable) };

          g_array_append_val (scalars, scalar);
        }
    }
}

/* The file stays open as long as @file does. */
static GPtrArray *
open_variables (QdFlowFile *file, const char *path, GError **error)
{
  QdNetcdfFile *source = qd_netcdf_open (path, error);

  if (source == NULL)
    return NULL;
  g_ptr_array_add (file->sources, source);
  return qd_netcdf_list_variables (source->id);
}

static QdFlowFile *
file_new (const char *const paths[2], GError **error)
{
  g_autoptr (QdFlowFile) file = g_new (QdFlowFile, 1);

  *file = (QdFlowFile){ qd_flow_metadata_new (),
                        g_ptr_array_new_with_free_func ((GDestroyNotify) qd_netcdf_close) };
  for (int c = 0; c < 2; c++)
    if ((file->variables[c] = paths[c] != NULL ? open_variables (file, paths[c], error)
                                               : g_ptr_array_ref (file->variables[0]))
        == NULL)
      return NULL;
  return g_steal_pointer (&file);
}

static gboolean
borrow_grid (QdFlowFile *file, const char *path, int number, GError **error)
{
  g_autoptr (GPtrArray) grid = open_variables (file, path, error);
  g_autofree char *name = g_filename_display_basename (path);
  const gboolean is_mesh = grid != NULL && qd_flow_has_mesh (grid);

  for (int c = 0; c < 2 && grid != NULL; c++)
    if (is_mesh)
      {
        if (!qd_flow_borrow_mesh (file->variables[c], file->pair.components[c], grid, number,
                                  error))
          {
            g_prefix_error (error, _ ("The mesh file “%s” does not match. "), name);
            return FALSE;
          }
      }
    else if (!qd_flow_borrow_grid (file->variables[c], file->pair.components[c], grid, number))
      return qd_fail (error, QD_ERROR_INPUT,
                      _ ("The grid file “%s” is of another size or region than “%s”."), name,
                      file->pair.components[c]->name);
  return grid != NULL;
}

/* The "_12.nc" of a name that ends in a number; or NULL. */
static const char *
find_numbering (const char *path)
{
  const char *end = strrchr (path, '_');

  return qd_flow_matches ("^_\\d+\\.nc$", end) ? end : NULL;
}

/* SCHISM writes a mesh file beside each numbered file of currents, with what is dry then. */
static gboolean
borrow_grids (QdFlowFile *file, const char *own_path, const GPtrArray *paths, GError **error)
{
  const char *numbering = find_numbering (own_path);
  gboolean has_own = FALSE;

  for (guint i = 0; numbering != NULL && i < paths->len; i++)
    has_own |= g_str_has_suffix (paths->pdata[i], numbering);
  for (guint i = 0; i < paths->len; i++)
    if ((!has_own || find_numbering (paths->pdata[i]) == NULL
         || g_str_has_suffix (paths->pdata[i], numbering))
        && !borrow_grid (file, paths->pdata[i], i + 1, error))
      return FALSE;
  return TRUE;
}

static gboolean
check_named_coordinates (const QdFlowFile *file, const QdFlowReadParams *params, GError **error)
{
  const char *names[] = { params->lon_name, params->lat_name };
  const QdFlowLayout *layouts[] = { &file->geometry.components[0], &file->geometry.components[1],
                                    &file->geometry.centres };

  for (QdFlowRole role = QD_FLOW_X; role <= QD_FLOW_Y; role++)
    {
      gboolean is_used = names[role] == NULL;

      for (guint i = 0; i < G_N_ELEMENTS (layouts) && !is_used; i++)
        is_used = layouts[i]->coordinates[role] != NULL
                  && g_ascii_strcasecmp (layouts[i]->coordinates[role]->name, names[role]) == 0;
      if (!is_used)
        {
          g_clear_error (error);
          return qd_fail (error, QD_ERROR_INPUT,
                          _ ("There is no coordinate “%s” on the grid of “%s”."), names[role],
                          file->pair.components[0]->name);
        }
    }
  return TRUE;
}

static gboolean
find_geometry (QdFlowFile *file,
               const QdFlowReadParams *params,
               QdFlowGrid *known,
               GHashTable *projections,
               GError **error)
{
  QdFlowGeometry *geometry = &file->geometry;
  GPtrArray *notes = file->metadata->notes;
  gboolean is_mesh = FALSE, done;

  for (int c = 0; c < 2; c++)
    {
      QdFlowLayout *layout = &geometry->components[c];

      *layout = (QdFlowLayout){ file->variables[c], file->pair.components[c], c, params, NULL,
                                projections };
      if (qd_flow_find_topology (layout->variables, layout->variable, params, &file->topologies[c]))
        {
          layout->topology = &file->topologies[c];
          is_mesh = TRUE;
        }
      if (!qd_flow_layout_assign_dims (layout, error))
        return FALSE;
    }

  /* A mistyped name explains any other failure here, so its error replaces theirs. */
  done = is_mesh ? qd_flow_read_mesh (geometry, &file->rotation, known, notes, error)
                 : qd_flow_find_geometry (geometry, known, error)
                       && qd_flow_rotation_init (&file->rotation, geometry, notes, error);
  return check_named_coordinates (file, params, error) && done;
}

/* Replaces @error with its underlying cause, if that can be told. */
static void
explain_failure (const QdFlowFile *file, GError **error)
{
  const GPtrArray *variables = file->variables[0];
  const QdFlowLayout *u = &file->geometry.components[0];
  gboolean has_mask_or_angle = FALSE;

  if (u->variable != NULL && u->topology == NULL)
    qd_flow_explain_mesh (variables, u->variable, error);

  /* Coordinates alone make no grid file: they could belong to currents with unknown names. */
  for (guint i = 0; i < variables->len; i++)
    has_mask_or_angle |=
        qd_flow_is_mask (variables->pdata[i]) || qd_flow_is_grid_angle (variables->pdata[i]);
  if (file->pair.components[0] == NULL && has_mask_or_angle && qd_flow_is_grid_file (variables))
    {
      g_clear_error (error);
      g_set_error_literal (
          error, QD_ERROR, QD_ERROR_INPUT,
          _ ("This is a grid file, with no currents. Open it together with the model’s output."));
    }
}

static gboolean
is_from_radar (const QdVariable *globals)
{
  static const char *const attributes[] = { "source", "title", "instrument", "platform" };

  for (guint i = 0; i < G_N_ELEMENTS (attributes); i++)
    if (qd_flow_text_matches (
            globals, attributes[i],
            "^(?!.*(model|assimil|altimet)).*(radar|codar|seasonde|\\bwera\\b|\\bhfr)"))
      return TRUE;
  return FALSE;
}

static void
describe_metadata (QdFlowFile *file, QdJob *job)
{
  const QdVariable globals = { ((QdNetcdfFile *) file->sources->pdata[0])->id, NC_GLOBAL };
  const QdFlowLayout *u = &file->geometry.components[0];
  QdFlowMetadata *metadata = file->metadata;

  metadata->grid = g_atomic_rc_box_acquire (file->geometry.grid);
  metadata->u_name = g_strdup (u->variable->name);
  metadata->v_name = g_strdup (file->pair.components[1]->name);
  metadata->subject =
      qd_variable_text_is (&globals, "source", "synthetic") && file->pair.quantity == 0
          ? N_ ("Synthetic currents")
          : file->pair.title;
  metadata->is_water = file->pair.medium == QD_FLOW_OF_WATER;
  metadata->is_named_water = qd_flow_text_matches (u->variable, "standard_name", "sea_water");
  metadata->is_depth_mean = g_str_has_prefix (file->pair.title, "Depth mean");
  metadata->is_staggered = file->geometry.is_staggered;
  metadata->is_rotated = file->rotation.x_axes != NULL;
  list_scalars (&file->geometry.centres, metadata->scalars);
  metadata->n_members = u->n_members;
  if (u->member_dim >= 0)
    metadata->member = qd_flow_layout_describe_member (u, u->params->member);
  file->is_observed = is_from_radar (&globals);

  if (file->pair.runner_up != NULL)
    {
      const char *note = N_ ("“%s” was chosen over “%s”, which has the same standard name.");

      qd_job_warn (job, _ (note), metadata->u_name, file->pair.runner_up->name);
      qd_flow_notes_add (metadata->notes, note, metadata->u_name, file->pair.runner_up->name);
    }
}

QdFlowFile *
qd_flow_file_open (const char *const paths[2],
                   const GPtrArray *grid_paths,
                   const QdFlowReadParams *params,
                   QdFlowGrid *known,
                   GHashTable *projections,
                   QdFlowMetadata **metadata,
                   QdJob *job,
                   GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();
  g_autoptr (QdFlowFile) file = file_new (paths, error);

  if (file == NULL)
    return NULL;
  file->geometry.threads = qd_job_get_threads (job);
  if (!qd_flow_find_pair (file->variables, params, &file->pair, error)
      || !borrow_grids (file, paths[0], grid_paths, error)
      || !find_geometry (file, params, known, projections, error))
    {
      explain_failure (file, error);
      return NULL;
    }
  if (file->pair.heading != 0 && file->geometry.is_staggered)
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("The speed and the direction lie on different points."));
  if (!read_times (file, job, error)
      || !qd_flow_read_levels (&file->geometry.components[0], file->metadata, error)
      || !check_v_levels (file, error) || !read_speed_units (file, params->speed_units, error))
    return NULL;

  file->still_speed = find_still_speed (file);
  qd_flow_find_masks (&file->geometry, file->masks);
  describe_metadata (file, job);
  *metadata = file->metadata;
  return g_steal_pointer (&file);
}

void
qd_flow_file_close (QdFlowFile *file)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();

  g_ptr_array_unref (file->sources);
  for (int c = 0; c < 2; c++)
    g_clear_pointer (&file->variables[c], g_ptr_array_unref);
  for (int i = 0; i < 3; i++)
    g_clear_pointer (&file->masks[i], g_array_unref);
  g_clear_pointer (&file->geometry.grid, qd_flow_grid_unref);
  g_free (file->rotation.x_axes);
  qd_flow_metadata_unref (file->metadata);
  g_free (file);
}

void
qd_flow_file_summarise (const char *path,
                        const QdFlowReadParams *params,
                        QdFlowFileSummary *summary)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();
  g_autoptr (QdFlowFile) file = file_new ((const char *[]){ path, NULL }, NULL);
  QdFlowReadParams any_member = *params;

  if (file == NULL)
    return;

  *summary = (QdFlowFileSummary){ 0 };
  any_member.member = 0;
  for (int c = 0; c < 2; c++)
    {
      const QdVariable *component =
          qd_flow_find_component (file->variables[0], c, c == 0 ? params->u_name : params->v_name);
      g_autoptr (QdFlowMetadata) metadata = qd_flow_metadata_new ();
      QdFlowLayout layout = { file->variables[0], component, c, &any_member };
      QdFlowTopology topology;

      summary->has[c] = component != NULL;
      if (component != NULL
          && qd_flow_find_topology (file->variables[0], component, params, &topology))
        layout.topology = &topology;
      if (component != NULL && qd_flow_layout_assign_dims (&layout, NULL)
          && qd_flow_read_times (&layout, metadata, NULL, NULL))
        summary->start = metadata->times[0].date;
    }

  summary->is_grid =
      !summary->has[0] && !summary->has[1]
      && (qd_flow_has_mesh (file->variables[0]) || qd_flow_is_grid_file (file->variables[0]));
}
