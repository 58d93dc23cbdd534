#include "qd-flow-hints.h"

#include "qd-flow-stages.h"
#include "qd-hints.h"

static void
list_colourings (QdModel *model, const QdFlowSeries *series)
{
  const GArray *scalars = series->metadata->scalars;
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) names = NULL;

  g_strv_builder_add_many (builder, QD_FLOW_SPEED, QD_FLOW_VORTICITY, QD_FLOW_FTLE, NULL);
  if (series->n_steps > 1)
    g_strv_builder_add_many (builder, "eke", "mean_of_speed", "coverage", NULL);
  for (guint i = 0; i < scalars->len; i++)
    if (qd_flow_series_find_scalar (series, g_array_index (scalars, QdFlowScalar, i).name))
      g_strv_builder_add (builder, g_array_index (scalars, QdFlowScalar, i).name);
  names = g_strv_builder_end (builder);
  qd_model_set_options (model, "colour", (const char *const *) names, NULL);
}

static void
show_series (QdModel *model, const QdFlowSeries *series)
{
  const QdFlowMetadata *metadata = series->metadata;
  const double top_speed = series->speed_scale.high;
  g_autoptr (GPtrArray) depths = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  for (int level = 0; level < metadata->n_levels; level++)
    g_ptr_array_add (depths, qd_flow_metadata_describe_level (metadata, level));

  list_colourings (model, series);
  qd_model_set_options (model, "level", (const char *const *) depths->pdata, NULL);
  qd_model_set_range (model, "max-speed", top_speed / 10, top_speed * 2.5);
  qd_model_set_automatic (model, "level",
                          metadata->lacks_surface ? QD_PARAM_UNSET : metadata->surface_level,
                          "projection", qd_flow_grid_suggest_projection (series->grid), "u",
                          metadata->u_name, "v", metadata->v_name, NULL);
  qd_model_set_applies (model, "level", metadata->n_levels > 1);
  qd_model_set_applies (model, "member", metadata->n_members > 1);
  qd_model_set_applies (model, "axes", !qd_flow_grid_is_regular (series->grid));
  qd_model_set_applies (model, "mesh",
                        !qd_flow_grid_is_regular (series->grid)
                            || qd_flow_get_settings (model)->params.view.shows_mesh);
  qd_model_set_applies (model, "projection", !series->grid->ground.is_flat);
}

static void
on_scene (QdModel *model)
{
  const QdScene *scene = qd_model_get_scene (model);

  if (scene->is_new_file || scene->is_reloaded)
    show_series (model, qd_flow_get_series (model));
}

/* The ends of a scale are round decimals, but for the error of computing them. */
static void
on_shown (QdModel *model)
{
  const QdScene *scene = qd_model_get_shown (model);
  const QdFlowMoment *moment = scene->input;
  const QdFlowPicture *picture = ((const QdFlowShow *) scene->presentation)->picture;
  const QdFlowScale *scale = &picture->view.scale;
  const double range[] = { qd_round_to_digits (scale->low, 6),
                           qd_round_to_digits (scale->high, 6) };

  qd_model_set_automatic (model, "range", range, "max-speed", picture->view.top_speed, "days",
                          picture->view.ftle_days, "step",
                          moment->trails != NULL ? moment->step_s : NAN, NULL);
}

static void
on_settings (QdModel *model)
{
  const QdFlowParams *params = qd_model_get_params (model);
  const gboolean is_speed = qd_flow_is_speed (params->slice.colouring);

  qd_model_set_applies (model, "max-speed", is_speed);
  qd_model_set_applies (model, "range", !is_speed);
  qd_model_set_applies (model, "days", qd_flow_is_ftle (params->slice.colouring));
  qd_model_set_applies (model, "meridian", !isnan (params->view.meridian));
  qd_model_set_applies (model, "encoding", params->release.path != NULL);
  qd_model_set_applies (model, "cell", params->tracks.content == QD_SAVE_DENSITY);
}

static void
on_release (QdModel *model)
{
  QdFlowSettings settings = *qd_flow_get_settings (model);
  QdReleaseParams usual;

  settings.params.release.count = QD_PARAM_UNSET;
  settings.params.release.radius_km = NAN;
  usual = qd_flow_choose_release (&settings);
  qd_model_set_automatic (model, "count", usual.count, "radius",
                          usual.radius_km > 0 ? usual.radius_km : NAN, NULL);
}

void
qd_flow_hints_attach (QdModel *model)
{
  /* Much shorter streaks leave no room for a ripple. */
  qd_model_set_range (model, "steps", 10, 100);
  qd_model_set_options (model, "passes", (const char *[]){ "1", "2", NULL }, (int[]){ 1, 2 });
  qd_model_set_options (model, "substeps", (const char *[]){ "1", "2", "4", "8", "24", NULL },
                        (int[]){ 1, 2, 4, 8, 24 });
  qd_model_set_options (model, "file-units",
                        (const char *[]){ "m/s", "cm/s", "mm/s", "km/day", "knots", NULL }, NULL);
  qd_model_set_options (model, "calendar",
                        (const char *[]){ "standard", "proleptic_gregorian", "julian", "noleap",
                                          "all_leap", "360_day", NULL },
                        NULL);
  qd_model_set_options (model, "colour", (const char *[]){ QD_FLOW_SPEED, NULL }, NULL);
  qd_model_set_applies (model, "level", FALSE);
  qd_model_set_applies (model, "member", FALSE);
  on_settings (model);
  on_release (model);

  g_signal_connect (model, "notify::scene", G_CALLBACK (on_scene), NULL);
  g_signal_connect (model, "notify::shown", G_CALLBACK (on_shown), NULL);
  g_signal_connect (model, "notify::settings", G_CALLBACK (on_settings), NULL);
  g_signal_connect (model, "notify::fitted-radius", G_CALLBACK (on_release), NULL);
  g_signal_connect (model, "notify::releases", G_CALLBACK (on_release), NULL);
}
