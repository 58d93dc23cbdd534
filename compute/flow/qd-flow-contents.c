#include "qd-flow-file.h"

static void
clear_contents (gpointer data)
{
  QdFlowContents *contents = data;

  g_clear_pointer (&contents->grid, qd_flow_grid_unref);
  g_clear_pointer (&contents->tints, g_array_unref);
  g_free (contents->u_name);
  g_free (contents->v_name);
  g_free (contents->dates);
  g_free (contents->levels);
  g_free (contents->level_units);
}

void
qd_flow_contents_unref (QdFlowContents *contents)
{
  g_atomic_rc_box_release_full (contents, clear_contents);
}

void
qd_flow_survey_clear (QdFlowSurvey *survey)
{
  g_clear_pointer (&survey->maps, g_strfreev);
}
