#include "qd-flow-levels.h"

#include "qd-text.h"

/* Whether the levels rise from the sea floor. Other lengths, and pressures, start at the surface
 * whichever way they say is positive. */
static gboolean
counts_from_floor (const QdFlowMetadata *metadata,
                   const QdVariable *level,
                   gboolean is_bottom_first)
{
  if (metadata->is_above_floor || metadata->level_metres > 0)
    return metadata->is_above_floor;
  return (is_bottom_first || qd_variable_text_is (level, "positive", "up"))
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

/* FVCOM gives each node its own sigmas, which only tell the order. It starts at the surface. */
static gboolean
find_top_sigma (const QdFlowLayout *layout,
                const char *name,
                QdFlowMetadata *metadata,
                GError **error)
{
  const QdVariable *sigma = qd_netcdf_find_variable (layout->variables, name);
  const int last = metadata->n_levels - 1;
  size_t count[QD_VARIABLE_MAX_DIMS];
  g_autofree double *column = NULL;

  if (sigma == NULL || qd_variable_find_dim (sigma, layout->dims[QD_FLOW_LEVEL]) < 0)
    return TRUE;
  for (int i = 0; i < sigma->n_dims; i++)
    count[i] = sigma->dims[i] == layout->dims[QD_FLOW_LEVEL] ? sigma->lengths[i] : 1;
  column = qd_variable_read (sigma, (size_t[QD_VARIABLE_MAX_DIMS]){ 0 }, count, FALSE, 1, error);
  if (column != NULL && fabs (column[last]) < fabs (column[0]))
    metadata->surface_level = last;
  return column != NULL;
}

/* The surface is the highest of levels that rise from the floor, and otherwise the nearest to zero,
 * whether depths or heights are counted. */
gboolean
qd_flow_read_levels (const QdFlowLayout *layout, QdFlowMetadata *metadata, GError **error)
{
  const QdVariable *level = layout->coordinates[QD_FLOW_LEVEL];
  const int position = qd_variable_find_dim (layout->variable, layout->dims[QD_FLOW_LEVEL]);
  const char *name = position >= 0 ? layout->variable->dim_names[position] : "";
  const gboolean is_bottom_first = qd_flow_layout_is_bottom_first (layout, name);
  gboolean rises;

  metadata->n_levels = layout->lengths[QD_FLOW_LEVEL];
  metadata->surface_level = is_bottom_first ? metadata->n_levels - 1 : 0;
  if (level == NULL && layout->topology != NULL && qd_flow_matches ("^sig(lay|lev)$", name))
    return find_top_sigma (layout, name, metadata, error);
  if (level == NULL)
    {
      if (!is_bottom_first)
        note_numbered_levels (metadata, name);
      return TRUE;
    }

  if ((metadata->levels = qd_variable_read_coordinate (level, error)) == NULL)
    return FALSE;
  metadata->level_units = qd_variable_dup_units (level);
  metadata->level_metres = qd_flow_get_unit_metres (level);
  metadata->is_sigma = qd_flow_is_sigma (level);
  metadata->is_above_floor = qd_variable_text_is (level, "standard_name", "height_above_sea_floor");

  rises = counts_from_floor (metadata, level, is_bottom_first);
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
