/* Opens a file, and works out what it holds. */

#include "qd-flow-file-private.h"

#include "qd-flow-grid-file.h"
#include "qd-flow-time-axis.h"
#include "qd-question.h"
#include "qd-text.h"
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

/* Whether the levels rise from the sea floor. Other lengths, and pressures, start at the surface
 * whichever way they say is positive. */
static gboolean
counts_from_floor (const QdFlowMetadata *metadata, const QdVariable *level, gboolean is_roms)
{
  if (metadata->is_above_floor || metadata->level_metres > 0)
    return metadata->is_above_floor;
  return (is_roms || qd_variable_text_is (level, "positive", "up"))
         && !qd_flow_matches ("depth|height|altitude", level->name)
         && !qd_variable_text_is (level, "standard_name", "depth height altitude")
         && (metadata->level_units == NULL
             || !qd_text_is_one_of (metadata->level_units, QD_FLOW_PRESSURE_UNITS));
}

/* Whether the levels are only numbered, with nothing to say from which end. */
static gboolean
is_bare_index (const QdFlowMetadata *metadata, const QdVariable *level)
{
  for (int i = 0; i < metadata->n_levels; i++)
    if (fabs (metadata->levels[i] - 0.5 - i) != 0.5)
      return FALSE;
  return metadata->n_levels > 1 && !(metadata->level_metres > 0) && !metadata->is_sigma
         && !qd_variable_text_is (level, "positive", "up down");
}

/* Depths are counted from the surface, but models count their layers from either end. */
static void
note_numbered_levels (QdFlowMetadata *metadata, const char *name)
{
  metadata->lacks_surface = qd_flow_matches ("sig|lay|^s(_|$)|height", name);
  if (metadata->n_levels > 1 && !metadata->lacks_surface)
    qd_flow_notes_add (metadata->notes,
                       N_ ("“%s” gives no depths, and is counted from the surface."), name, NULL);
}

/* The surface is the highest of levels that rise from the floor, and otherwise the nearest to zero,
 * whether depths or heights are counted. */
static gboolean
read_levels (const QdFlowLayout *layout, QdFlowMetadata *metadata, GError **error)
{
  const QdVariable *level = layout->coordinates[QD_FLOW_LEVEL];
  const int position = qd_variable_find_dim (layout->variable, layout->dims[QD_FLOW_LEVEL]);
  const char *name = position >= 0 ? layout->variable->dim_names[position] : "";
  const gboolean is_roms = g_str_equal (name, QD_FLOW_ROMS_LEVELS);
  gboolean rises;

  metadata->n_levels = layout->lengths[QD_FLOW_LEVEL];
  if (level == NULL)
    {
      metadata->surface_level = is_roms ? metadata->n_levels - 1 : 0;
      if (!is_roms)
        note_numbered_levels (metadata, name);
      return TRUE;
    }

  if ((metadata->levels = qd_variable_read_coordinate (level, error)) == NULL)
    return FALSE;
  metadata->level_units = qd_variable_dup_units (level);
  metadata->level_metres = qd_flow_get_unit_metres (level);
  metadata->is_sigma = qd_flow_is_sigma (level);
  metadata->is_above_floor = qd_variable_text_is (level, "standard_name", "height_above_sea_floor");

  rises = counts_from_floor (metadata, level, is_roms);
  if (!rises && is_bare_index (metadata, level))
    note_numbered_levels (metadata, name);
  for (int i = 0; i < metadata->n_levels; i++)
    {
      const double value = metadata->levels[i], top = metadata->levels[metadata->surface_level];

      if (rises ? value > top : fabs (value) < fabs (top))
        metadata->surface_level = i;
    }
  return TRUE;
}

static gboolean
check_v_levels (const QdFlowFile *file, GError **error)
{
  g_autoptr (QdFlowMetadata) v = qd_flow_metadata_new ();
  g_autofree char *u_depth = NULL, *v_depth = NULL;

  if (!read_levels (&file->geometry.components[1], v, error))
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

static void
list_scalars (const QdFlowLayout *centres, GArray *scalars)
{
  for (guint i = 0; i < centres->variables->len; i++)
    {
      const QdVariable *variable = centres->variables->pdata[i];

      if (qd_flow_layout_holds (centres, variable) && variable->n_dims >= 2
          && !variable->is_borrowed && !qd_flow_is_lon_or_lat (variable)
          && !qd_flow_is_mask (variable))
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
borrow_grids (QdFlowFile *file, const GPtrArray *paths, GError **error)
{
  for (guint i = 0; i < paths->len; i++)
    {
      g_autoptr (GPtrArray) grid = open_variables (file, paths->pdata[i], error);
      g_autofree char *name = g_filename_display_basename (paths->pdata[i]);

      if (grid == NULL)
        return FALSE;
      for (int c = 0; c < 2; c++)
        if (!qd_flow_borrow_grid (file->variables[c], file->pair.components[c], grid, i + 1))
          return qd_fail (error, QD_ERROR_INPUT,
                          _ ("The grid file “%s” is of another size or region than “%s”."), name,
                          file->pair.components[c]->name);
    }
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
               const GPtrArray *grid_paths,
               const QdFlowReadParams *params,
               QdFlowGrid *known,
               GError **error)
{
  gboolean done;

  if (!qd_flow_find_pair (file->variables, params, &file->pair, error)
      || !borrow_grids (file, grid_paths, error))
    return FALSE;
  for (int c = 0; c < 2; c++)
    {
      QdFlowLayout *layout = &file->geometry.components[c];

      *layout = (QdFlowLayout){ file->variables[c], file->pair.components[c], c, params };
      if (!qd_flow_layout_assign_dims (layout, error))
        return FALSE;
    }

  /* A mistyped name explains any other failure here, so its error replaces theirs. */
  done = qd_flow_find_geometry (&file->geometry, known, error)
         && qd_flow_rotation_init (&file->rotation, &file->geometry, file->metadata->notes, error);
  return check_named_coordinates (file, params, error) && done;
}

/* Replaces @error with its underlying cause, if that can be told. */
static void
explain_failure (const QdFlowFile *file, GError **error)
{
  const GPtrArray *variables = file->variables[0];
  gboolean is_unstructured = FALSE, has_mask_or_angle = FALSE;
  const char *cause = NULL;

  for (guint i = 0; i < variables->len; i++)
    {
      const QdVariable *variable = variables->pdata[i];

      /* UGRID, or the tables of corners that FVCOM, ADCIRC and SCHISM write without it. */
      is_unstructured |=
          qd_variable_text_is (variable, "cf_role", "mesh_topology face_node_connectivity")
          || (variable->n_dims == 2
              && qd_text_is_one_of (variable->name,
                                    "nv element ele SCHISM_hgrid_face_nodes verticesOnCell"));
      has_mask_or_angle |= qd_flow_is_mask (variable) || qd_flow_is_grid_angle (variable);
    }

  /* Coordinates alone make no grid file: they could belong to currents with unknown names. */
  if (is_unstructured)
    cause =
        _ ("The currents are on an unstructured mesh, which cannot be drawn. Regrid them first.");
  else if (file->pair.components[0] == NULL && has_mask_or_angle
           && qd_flow_is_grid_file (variables))
    cause = _ ("This is a grid file, with no currents. Open it together with the model’s output.");

  if (cause != NULL)
    {
      g_clear_error (error);
      g_set_error_literal (error, QD_ERROR, QD_ERROR_INPUT, cause);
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
                   QdFlowMetadata **metadata,
                   QdJob *job,
                   GError **error)
{
  G_GNUC_UNUSED g_autoptr (GRecMutexLocker) locker = qd_netcdf_lock ();
  g_autoptr (QdFlowFile) file = file_new (paths, error);

  if (file == NULL)
    return NULL;
  file->geometry.threads = qd_job_get_threads (job);
  if (!find_geometry (file, grid_paths, params, known, error))
    {
      explain_failure (file, error);
      return NULL;
    }
  if (file->pair.heading != 0 && file->geometry.is_staggered)
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("The speed and the direction lie on different points."));
  if (!read_times (file, job, error)
      || !read_levels (&file->geometry.components[0], file->metadata, error)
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

      summary->has[c] = component != NULL;
      if (component != NULL && qd_flow_layout_assign_dims (&layout, NULL)
          && qd_flow_read_times (&layout, metadata, NULL, NULL))
        summary->start = metadata->times[0].date;
    }

  summary->is_grid =
      !summary->has[0] && !summary->has[1] && qd_flow_is_grid_file (file->variables[0]);
}
