#include "qd-flow-masks.h"

#include "qd-text.h"

#define BAD_FLAGS                                                                                  \
  "(^|(?<!no|not|non)_)(bad|fail(ed|ure)?|suspect|missing|(in|not_)valid|rejected)(_|$)"
#define LAND_FLAGS "(^|_)land(_|$)"

/* The points that a mask is of. */
typedef enum
{
  ON_U,
  ON_V,
  ON_CENTRES,
  ON_OTHERS,
  ON_ANY,
} Points;

/* Where a mesh is dry, SCHISM's flags are 1, D-Flow FM has at most this many metres of water, and
 * ADCIRC has no elevation. */
#define DRY_FLAGS "wetdry_node wetdry_elem dryFlagNode dryFlagElement"
#define DRY_DEPTH 1e-4
#define DRY_ELEVATION (-99999)

/* The masks of ROMS, NEMO, MOM6, MITgcm, POM and FVCOM, which are all 0 on land. */
static const char *const model_masks[] = {
  [ON_U] = "mask_u wetdry_mask_u umask umaskutil wet_u maskw dum",
  [ON_V] = "mask_v wetdry_mask_v vmask vmaskutil wet_v masks dvm",
  [ON_CENTRES] = "mask_rho wetdry_mask_rho tmask tmaskutil wet maskc fsm wet_cells wet_nodes",
  [ON_OTHERS] = "mask_psi wetdry_mask_psi fmask fmaskutil wmask wet_c",
};

static Points
find_points (const QdVariable *mask)
{
  Points points = 0;

  while (points < ON_ANY && !qd_text_is_one_of (mask->name, model_masks[points]))
    points++;
  return points;
}

static gboolean
rejects (const QdFlowMask *mask, double value)
{
  if (isnan (value))
    return mask->rejects_missing;
  if (mask->is_depth)
    return value <= DRY_DEPTH;

  for (int k = 0; k < mask->n_rejected; k++)
    {
      const double kept = mask->bits[k] != 0 && fabs (value) <= G_MAXUINT32
                              ? (guint32) (gint64) value & mask->bits[k]
                              : value;

      if (fabs (kept - mask->rejected[k]) < (mask->is_averaged ? 1e-3 : 0.5))
        return TRUE;
    }
  return FALSE;
}

/* A fill value may be one of the variable's own, as when a mask declares its zeros missing. */
static double
get_fill (const QdVariable *variable)
{
  return qd_variable_get_number (variable, "_FillValue",
                                 qd_variable_get_number (variable, "missing_value", NAN));
}

/* Rejects the flags whose meaning matches @pattern (CF 3.5). */
static QdFlowMask
read_flags (const QdVariable *variable, const char *pattern, guint8 reason)
{
  g_autofree char *text = qd_variable_dup_text (variable, "flag_meanings");
  g_auto (GStrv) meanings = g_strsplit_set (text != NULL ? text : "", " \t\n,", -1);
  double values[QD_FLOW_MAX_FLAG_VALUES], masks[QD_FLOW_MAX_FLAG_VALUES];
  const gsize n_values =
                  qd_variable_get_numbers (variable, "flag_values", values, G_N_ELEMENTS (values)),
              n_masks =
                  qd_variable_get_numbers (variable, "flag_masks", masks, G_N_ELEMENTS (masks));
  QdFlowMask mask = { variable, reason };

  for (gsize i = 0, word = 0; i < MAX (n_values, n_masks) && meanings[word] != NULL; word++)
    {
      if (qd_flow_matches (pattern, meanings[word]))
        {
          const guint32 bits =
              i < n_masks && fabs (masks[i]) <= G_MAXUINT32 ? (gint64) masks[i] : 0;

          mask.bits[mask.n_rejected] = bits;
          mask.rejected[mask.n_rejected++] = i < n_values ? values[i] : bits;
        }
      i += *meanings[word] != '\0';
    }
  mask.rejects_missing =
      mask.n_rejected > 0 && mask.bits[0] == 0 && rejects (&mask, get_fill (variable));
  return mask;
}

/* Where a mask has no value, the model has no sea. */
static QdFlowMask
make_mask (const QdVariable *variable, int land)
{
  const double fill = get_fill (variable);

  return (QdFlowMask){ variable,
                       QD_FLOW_BY_MASK,
                       { land },
                       .n_rejected = 1,
                       .rejects_missing = land == 0 ? fill != 1 : fill == 1 };
}

/* The value that a mask's description gives to land, as in "1 = sea" or "land: 1"; or -1. */
static int
find_described_land (const QdVariable *variable)
{
  static const char *const attributes[] = { "long_name", "comment", "description" };
  static const char *const patterns[] = {
    "^\\D*(\\b(0 ?(=|:|is|for|if|over|on) ?land|1 ?(=|:|is|for|if|over|on) ?(sea|ocean|water|wet))"
    "|\\b(land ?[=:(] ?0|(sea|ocean|water|wet) ?[=:] ?1))\\b",
    "^\\D*(\\b(1 ?(=|:|is|for|if|over|on) ?land|0 ?(=|:|is|for|if|over|on) ?(sea|ocean|water|wet))"
    "|\\b(land ?[=:] ?1|(sea|ocean|water|wet) ?[=:] ?0))\\b",
  };

  for (guint i = 0; i < G_N_ELEMENTS (attributes); i++)
    for (int land = 0; land < 2; land++)
      if (qd_flow_text_matches (variable, attributes[i], patterns[land]))
        return land;
  return -1;
}

/* Rejects nothing unless @variable tells land from water. */
static QdFlowMask
read_mask (const QdVariable *variable)
{
  QdFlowMask mask = { variable };
  int land;

  if (qd_variable_text_is (variable, "standard_name", "sea_binary_mask")
      || qd_variable_text_is (variable, "option_0", "land"))
    return make_mask (variable, 0);
  if (qd_variable_text_is (variable, "standard_name", "land_binary_mask")
      || qd_variable_text_is (variable, "option_1", "land")
      || qd_text_is_one_of (variable->name, DRY_FLAGS))
    return make_mask (variable, 1);
  if (find_points (variable) == ON_ANY && !qd_flow_matches ("mask|^lsm$", variable->name))
    return mask;

  mask = read_flags (variable, LAND_FLAGS, QD_FLOW_BY_MASK);
  if (mask.n_rejected > 0)
    return mask;
  land = find_described_land (variable);
  if (land >= 0 || find_points (variable) != ON_ANY)
    return make_mask (variable, MAX (land, 0));

  mask.is_unlabelled =
      qd_flow_matches ("^(lsm|((land|sea|ocean|water|ls)_?)*mask)$", variable->name);
  return mask;
}

gboolean
qd_flow_is_mask (const QdVariable *variable)
{
  const QdFlowMask mask = read_mask (variable);

  return mask.n_rejected > 0 || mask.is_unlabelled;
}

static gboolean
flags_currents (const QdFlowLayout components[2], const QdVariable *variable)
{
  for (int c = 0; c < 2; c++)
    {
      const char *name = components[c].variable->name;

      if (qd_variable_lists (components[c].variable, "ancillary_variables", variable->name)
          || (g_str_has_prefix (variable->name, name) && variable->name[strlen (name)] == '_'))
        return TRUE;
    }
  return qd_text_is_one_of (variable->name, "flag qc qcflag qc_flag quality_flag")
         || qd_variable_text_is (variable, "standard_name", "aggregate_quality_flag");
}

static void
add_mask (GArray *masks, const QdFlowLayout *layout, QdFlowMask mask)
{
  const QdVariable *longitude = layout->coordinates[QD_FLOW_X];

  if (mask.n_rejected == 0 && !mask.is_unlabelled && !mask.is_depth)
    return;

  mask.is_averaged = qd_flow_layout_averages (layout, mask.variable);

  /* On a B grid the cells' mask has the dimensions of the currents, but other places. */
  mask.has_levels = qd_variable_find_dim (mask.variable, layout->dims[QD_FLOW_LEVEL]) >= 0;
  mask.proves_water = mask.reason == QD_FLOW_BY_MASK && !mask.is_unlabelled
                      && (longitude == NULL || layout->topology != NULL || longitude->n_dims == 1
                          || !qd_flow_text_matches (mask.variable, "coordinates", ".")
                          || qd_variable_lists (mask.variable, "coordinates", longitude->name));
  g_array_append_val (masks, mask);
}

/* @wanted has a bit for each kind of points whose masks apply. A grid file's mask that does not
 * name its points is of the centres. */
static void
add_masks (GArray *masks, const QdFlowLayout *layout, guint wanted)
{
  for (guint i = 0; i < layout->variables->len; i++)
    {
      const QdVariable *variable = layout->variables->pdata[i];
      Points points;

      if (!qd_flow_layout_holds (layout, variable))
        continue;
      points = find_points (variable);
      if (wanted & 1 << (points == ON_ANY && variable->is_borrowed ? ON_CENTRES : points))
        add_mask (masks, layout, read_mask (variable));
    }
}

/* Takes the masks of the currents' own places or, with @is_averaged, of the other kind. */
static void
add_mesh_masks (GArray *masks, const QdFlowLayout *layout, gboolean is_averaged)
{
  for (guint i = 0; i < layout->variables->len; i++)
    {
      const QdVariable *variable = layout->variables->pdata[i];

      if (!qd_flow_layout_holds (layout, variable)
          || qd_flow_layout_averages (layout, variable) != is_averaged)
        continue;
      if (variable->n_dims >= 2 && qd_flow_matches ("(^|_)waterdepth$", variable->name))
        add_mask (masks, layout, (QdFlowMask){ variable, QD_FLOW_BY_MASK, .is_depth = TRUE });
      else if (qd_flow_text_matches (variable, "long_name", "^cell wet/dry status$"))
        add_mask (masks, layout, make_mask (variable, 0));
      else if (g_str_equal (variable->name, "zeta") && get_fill (variable) == DRY_ELEVATION)
        add_mask (masks, layout,
                  (QdFlowMask){ variable,
                                QD_FLOW_BY_MASK,
                                { DRY_ELEVATION },
                                .n_rejected = 1,
                                .rejects_missing = TRUE });
      else
        add_mask (masks, layout, read_mask (variable));
    }
}

static void
add_flags (GArray *masks, const QdFlowLayout components[2], int c)
{
  const QdFlowLayout *layout = &components[c];

  for (guint i = 0; i < layout->variables->len && !layout->params->keeps_flagged; i++)
    {
      const QdVariable *variable = layout->variables->pdata[i];

      if (qd_flow_layout_holds (layout, variable) && flags_currents (components, variable)
          && !qd_flow_is_mask (variable))
        {
          QdFlowMask land = read_flags (variable, LAND_FLAGS, QD_FLOW_BY_MASK);

          add_mask (masks, layout, read_flags (variable, BAD_FLAGS, QD_FLOW_BY_FLAG));
          if (land.n_rejected > 0)
            g_array_append_val (masks, land);
        }
    }
}

/* Components on the same points need the masks once, since a cell without u is dry. Where faces
 * have the dimensions of the centres, only a mask's name tells which of them it is for. */
void
qd_flow_find_masks (const QdFlowGeometry *geometry, GArray *masks[3])
{
  const QdFlowLayout *components = geometry->components;
  const gboolean shares_map = qd_flow_layout_shares_map (&components[0], &components[1]);

  for (int i = 0; i < 3; i++)
    masks[i] = g_array_new (FALSE, FALSE, sizeof (QdFlowMask));
  for (int c = 0; c < (geometry->is_staggered || !shares_map ? 2 : 1); c++)
    {
      if (components[c].topology != NULL)
        for (int is_averaged = 0; is_averaged < 2 && c == 0 && masks[c]->len == 0; is_averaged++)
          add_mesh_masks (masks[c], &components[c], is_averaged);
      else if (geometry->is_staggered)
        add_masks (masks[c], &components[c], 1 << c | !shares_map << ON_ANY);
      else
        add_masks (masks[c], &components[c], 1 << ON_CENTRES | 1 << ON_ANY);
      if (!geometry->is_staggered && masks[c]->len == 0)
        add_masks (masks[c], &components[c], 1 << ON_U | 1 << ON_V);
      add_flags (masks[c], components, c);
    }

  if (geometry->is_staggered)
    add_masks (masks[QD_FLOW_CENTRES], &geometry->centres,
               1 << ON_CENTRES
                   | !qd_flow_layout_shares_map (&components[0], &geometry->centres) << ON_ANY);
}

/* Land is the side of a binary mask on which nothing moves; -1 unless there is just one. */
static int
infer_land (const double *mask, const double *values, gsize n)
{
  gboolean moves[2] = { FALSE, FALSE };

  for (gsize i = 0; i < n; i++)
    {
      if (mask[i] != 0 && mask[i] != 1 && !isnan (mask[i]))
        return -1;
      if (fabs (values[i]) > 0)
        moves[mask[i] == 1] = TRUE;
    }
  return moves[0] == moves[1] ? -1 : moves[0];
}

gboolean
qd_flow_apply_masks (const QdFlowLayout *layout,
                     const GArray *masks,
                     QdFlowRows *rows,
                     GError **error)
{
  const gsize n = layout->lengths[QD_FLOW_X] * rows->strip.n_rows;

  if ((rows->reasons = qd_try_alloc (n, 1, error)) == NULL)
    return FALSE;
  for (guint f = 0; f < masks->len; f++)
    {
      QdFlowMask mask = g_array_index (masks, QdFlowMask, f);
      g_autofree double *flags = qd_flow_layout_read (layout, mask.variable, &rows->strip, error);

      if (flags == NULL)
        return FALSE;
      if (mask.is_unlabelled)
        {
          const int land = rows->values != NULL ? infer_land (flags, rows->values, n) : -1;

          if (land < 0)
            continue;
          mask = make_mask (mask.variable, land);
          rows->shows_land = TRUE;
        }

      for (gsize i = 0; i < n; i++)
        if (rejects (&mask, flags[i]))
          rows->reasons[i] |= mask.reason;
    }
  return TRUE;
}
