#include "qd-flow-file.h"

#include "qd-question.h"
#include "qd-text.h"

/* Producers round the same depths differently. */
#define DEPTH_TOLERANCE 1e-3
#define DEPTH_TOLERANCE_M 0.01

GPtrArray *
qd_flow_notes_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
}

void
qd_flow_add_note (GPtrArray *notes, const char *format, const char *name, const char *other)
{
  const char *words[] = { format, name != NULL ? name : "", other != NULL ? other : "", NULL };

  g_ptr_array_add (notes, g_strdupv ((GStrv) words));
}

void
qd_flow_word_notes (const GPtrArray *notes, GStrvBuilder *sentences)
{
  for (guint i = 0; i < notes->len; i++)
    {
      GStrv words = notes->pdata[i];
      g_autofree char *sentence = g_strdup_printf (_ (words[0]), words[1], words[2]);

      g_strv_builder_add (sentences, sentence);
    }
}

static void
clear_contents (gpointer data)
{
  QdFlowContents *contents = data;

  g_clear_pointer (&contents->grid, qd_flow_grid_unref);
  g_clear_pointer (&contents->tints, g_array_unref);
  g_clear_pointer (&contents->notes, g_ptr_array_unref);
  g_free (contents->u_name);
  g_free (contents->v_name);
  g_free (contents->member);
  g_free (contents->times);
  g_free (contents->levels);
  g_free (contents->level_units);
}

void
qd_flow_contents_unref (QdFlowContents *contents)
{
  g_atomic_rc_box_release_full (contents, clear_contents);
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
qd_flow_contents_describe_depth (const QdFlowContents *contents, int level)
{
  const double value = contents->levels != NULL ? fabs (contents->levels[level]) : NAN;

  if (isnan (value))
    return NULL;
  if (contents->level_metres > 0)
    return g_strdup_printf (contents->is_above_floor ? _ ("%s m above the sea floor") : _ ("%s m"),
                            qd_label_number (value * contents->level_metres, 4).text);
  if (contents->level_units != NULL
      && qd_text_is_one_of (contents->level_units, QD_FLOW_PRESSURE_UNITS))
    return g_strdup_printf ("%s %s", qd_label_number (value, 4).text, contents->level_units);
  return NULL;
}

static char *
describe_value (const QdFlowContents *contents, int level)
{
  char *depth = qd_flow_contents_describe_depth (contents, level);

  return depth != NULL ? depth : g_strdup (qd_label_number (contents->levels[level], 4).text);
}

gboolean
qd_flow_contents_differ_in_depth (const QdFlowContents *contents,
                                  const QdFlowContents *other,
                                  char **depth,
                                  char **other_depth)
{
  const gboolean are_lengths = contents->level_metres > 0 && other->level_metres > 0;

  for (int i = 0; contents->levels != NULL && other->levels != NULL && i < contents->n_levels; i++)
    {
      const double a = fabs (contents->levels[i]) * (are_lengths ? contents->level_metres : 1),
                   b = fabs (other->levels[i]) * (are_lengths ? other->level_metres : 1);

      if (fabs (a - b) > DEPTH_TOLERANCE * a + (are_lengths ? DEPTH_TOLERANCE_M : 0)
          || contents->is_above_floor != other->is_above_floor)
        {
          *depth = describe_value (contents, i);
          *other_depth = describe_value (other, i);
          return TRUE;
        }
    }
  return FALSE;
}
