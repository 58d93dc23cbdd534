#include "qd-flow-metadata.h"

#include "qd-question.h"
#include "qd-text.h"

/* Producers round the same depths differently. */
#define DEPTH_TOLERANCE 1e-3
#define DEPTH_TOLERANCE_M 0.01

/* The top terrain-following level counts as the surface only within this part of the depth. */
#define TOP_SIGMA 0.25

void
qd_flow_notes_add (GPtrArray *notes, const char *format, const char *name, const char *other)
{
  const char *words[] = { format, name != NULL ? name : "", other != NULL ? other : "", NULL };

  g_ptr_array_add (notes, g_strdupv ((GStrv) words));
}

GStrv
qd_flow_notes_format (const GPtrArray *notes)
{
  GStrv sentences = g_new0 (char *, notes->len + 1);

  for (guint i = 0; i < notes->len; i++)
    {
      GStrv words = notes->pdata[i];

      sentences[i] = g_strdup_printf (_ (words[0]), words[1], words[2]);
    }
  return sentences;
}

static void
clear_scalar (gpointer data)
{
  QdFlowScalar *scalar = data;

  g_free (scalar->name);
  g_free (scalar->title);
  g_free (scalar->units);
}

QdFlowMetadata *
qd_flow_metadata_new (void)
{
  QdFlowMetadata *metadata = g_atomic_rc_box_new0 (QdFlowMetadata);

  metadata->notes = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  metadata->scalars = g_array_new (FALSE, FALSE, sizeof (QdFlowScalar));
  g_array_set_clear_func (metadata->scalars, clear_scalar);
  return metadata;
}

static void
clear_metadata (gpointer data)
{
  QdFlowMetadata *metadata = data;

  g_clear_pointer (&metadata->grid, qd_flow_grid_unref);
  g_array_unref (metadata->scalars);
  g_ptr_array_unref (metadata->notes);
  g_free (metadata->u_name);
  g_free (metadata->v_name);
  g_free (metadata->member);
  g_free (metadata->times);
  g_free (metadata->levels);
  g_free (metadata->level_units);
}

void
qd_flow_metadata_unref (QdFlowMetadata *metadata)
{
  g_atomic_rc_box_release_full (metadata, clear_metadata);
}

gboolean
qd_flow_offer_speed_units (GError **error)
{
  static const char *const usual[] = { "m/s", "cm/s", "mm/s", "knots" };

  for (guint i = 0; i < G_N_ELEMENTS (usual); i++)
    qd_offer (error, usual[i], "file-units", usual[i], NULL);
  return FALSE;
}

char *
qd_flow_metadata_describe_depth (const QdFlowMetadata *metadata, int level)
{
  const double value = metadata->levels != NULL ? fabs (metadata->levels[level]) : NAN;

  if (isnan (value))
    return NULL;
  if (metadata->level_metres > 0)
    return g_strdup_printf (metadata->is_above_floor ? _ ("%s m above the sea floor") : _ ("%s m"),
                            qd_label_number (value * metadata->level_metres, 4).text);
  if (metadata->level_units != NULL
      && qd_text_is_one_of (metadata->level_units, QD_FLOW_PRESSURE_UNITS))
    return g_strdup_printf ("%s %s", qd_label_number (value, 4).text, metadata->level_units);
  return NULL;
}

char *
qd_flow_metadata_describe_level (const QdFlowMetadata *metadata, int level)
{
  char *depth = qd_flow_metadata_describe_depth (metadata, level);

  if (depth != NULL)
    return depth;
  if (metadata->is_sigma && metadata->levels[level] >= -1 && metadata->levels[level] < -TOP_SIGMA)
    return g_strdup_printf (_ ("Level %d (σ = %s)"), level,
                            qd_label_number (metadata->levels[level], 3).text);
  return g_strdup_printf (level == metadata->surface_level && !metadata->lacks_surface
                              ? _ ("Level %d (surface)")
                              : _ ("Level %d"),
                          level);
}

char *
qd_flow_metadata_describe_grid (const QdFlowMetadata *metadata)
{
  g_autofree char *cells = metadata->grid->kind->describe (metadata->grid);
  GString *text = g_string_new (cells);

  if (metadata->is_staggered)
    g_string_append_printf (text, "\n%s", _ ("Staggered currents brought to the cells’ centres"));
  if (!qd_flow_grid_is_regular (metadata->grid))
    g_string_append_printf (text, "\n%s",
                            metadata->is_rotated
                                ? _ ("Turned from the grid’s axes to east and north")
                                : _ ("Already east and north, so not turned"));
  return g_string_free (text, FALSE);
}

static char *
describe_value (const QdFlowMetadata *metadata, int level)
{
  char *depth = qd_flow_metadata_describe_depth (metadata, level);

  return depth != NULL ? depth : g_strdup (qd_label_number (metadata->levels[level], 4).text);
}

gboolean
qd_flow_metadata_differ_in_depth (const QdFlowMetadata *metadata,
                                  const QdFlowMetadata *other,
                                  char **depth,
                                  char **other_depth)
{
  const gboolean are_lengths = metadata->level_metres > 0 && other->level_metres > 0;

  for (int i = 0; metadata->levels != NULL && other->levels != NULL && i < metadata->n_levels; i++)
    {
      const double a = fabs (metadata->levels[i]) * (are_lengths ? metadata->level_metres : 1),
                   b = fabs (other->levels[i]) * (are_lengths ? other->level_metres : 1);

      if (fabs (a - b) > DEPTH_TOLERANCE * a + (are_lengths ? DEPTH_TOLERANCE_M : 0)
          || metadata->is_above_floor != other->is_above_floor)
        {
          *depth = describe_value (metadata, i);
          *other_depth = describe_value (other, i);
          return TRUE;
        }
    }
  return FALSE;
}
