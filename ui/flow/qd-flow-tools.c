#include "qd-flow-tools.h"

#include "qd-dialogs.h"
#include "qd-flow-playback.h"
#include "qd-flow-section.h"
#include "qd-model-view.h"

/* A click's streamline runs this part of the picture's height, each way, but over no more cells
 * than can be traced within a frame. */
#define STREAMLINE_SPAN 0.6
#define STREAMLINE_CELLS 100

/* In pixels. */
#define CLOUD_RADIUS 12
#define GRIP_RADIUS 10

static const QdFlowGrid *
get_grid (QdModel *model)
{
  return qd_flow_get_series (model)->grid;
}

static double
measure_km (QdModel *model, double degrees)
{
  return degrees * QD_RADIANS_PER_DEGREE * get_grid (model)->ground.radius_m / 1000;
}

/* As an option takes it, to about a decimetre. */
static char *
format_place (QdModel *model, QdLonLat place)
{
  QD_PLAIN_LOCALE_SCOPE;
  const QdGround *ground = &get_grid (model)->ground;
  const QdLonLat given = qd_ground_get_coordinates (
      ground, (QdLonLat){ remainder (place.longitude, 360), place.latitude });

  return g_strdup_printf (ground->is_flat ? "%.3f,%.3f" : "%.6f,%.6f", given.longitude,
                          given.latitude);
}

static gboolean
is_wet (const QdFlowSlice *slice, QdLonLat place)
{
  return !isnan (qd_flow_field_probe (slice->field, place).east);
}

/* A click where there is no current takes the probe away. */
static void
probe (QdModel *model, const QdViewport *viewport, QdLonLat place)
{
  const double degrees =
      MIN (STREAMLINE_SPAN * viewport->view.frame.height / qd_viewport_get_scale (viewport),
           STREAMLINE_CELLS * get_grid (model)->spacing);
  g_autofree char *text = format_place (model, place);

  g_object_set (model, "streamline", qd_round_dragged (measure_km (model, degrees)), "probe",
                is_wet (qd_flow_get_moment (model)->slice, place) ? (char *[]){ text, NULL } : NULL,
                NULL);
}

static double
count_days (QdModel *model, int step, int sense)
{
  const QdFlowSeries *series = qd_flow_get_series (model);

  return qd_drift_count_days (
      series, qd_drift_get_time (series, MIN (step, series->n_steps - 1), 0), sense);
}

static void
play_from_release (gpointer view)
{
  QdModel *model = qd_widget_get_model (view);
  const gboolean is_last = count_days (model, qd_flow_get_settings (model)->released, 1) == 0;

  if (is_last)
    qd_show_toast (view, _ ("No currents follow this step, so the particles go back in time."));
  qd_flow_seek (model, qd_flow_get_release_position (model));
  g_object_set (model, "backwards", is_last, "playing", TRUE, NULL);
}

void
qd_flow_tools_release_again (gpointer view)
{
  QdModel *model = qd_widget_get_model (view);

  g_object_set (model, "released", qd_flow_get_settings (model)->params.slice.time, NULL);
  play_from_release (view);
}

/* All clouds start together, as those of a command do, so another takes the show back to then. */
static void
release (gpointer view, const QdViewport *viewport, QdLonLat place)
{
  QdModel *model = qd_widget_get_model (view);
  const QdFlowSettings *settings = qd_flow_get_settings (model);
  const QdFlowMoment *moment = qd_flow_get_moment (model);
  const gboolean is_first = !qd_flow_has_releases (&settings->params);
  const int step = is_first ? settings->params.slice.time : settings->released;
  const double radius_km = measure_km (model, CLOUD_RADIUS / qd_viewport_get_scale (viewport));
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *text = format_place (model, place);
  g_auto (GStrv) places = NULL;

  if (!is_wet (moment->trails != NULL ? moment->trails->release->slice : moment->slice, place))
    qd_show_toast (view, _ ("There is no current here. Click the water to release particles."));
  else if (count_days (model, step, 1) + count_days (model, step, -1) == 0)
    qd_show_toast (view, _ ("Particles need a dated step before or after this one to drift to."));
  else
    {
      if (is_first)
        g_object_set (model, "fitted-radius", qd_round_to_digits (radius_km, 2), NULL);
      if (settings->params.release.places != NULL)
        g_strv_builder_addv (builder, (const char **) settings->params.release.places);
      g_strv_builder_add (builder, text);
      places = g_strv_builder_end (builder);
      g_object_set (model, "mean", FALSE, "release", places, NULL);
      play_from_release (view);
    }
}

void
qd_flow_tools_click (gpointer view, const QdViewport *viewport, double x, double y)
{
  QdModel *model = qd_widget_get_model (view);
  QdLonLat place;

  if (!qd_viewport_find_place (viewport, x, y, &place))
    return;
  if (qd_flow_get_settings (model)->tool == QD_FLOW_TOOL_PROBE)
    probe (model, viewport, place);
  else if (qd_flow_get_settings (model)->tool == QD_FLOW_TOOL_DRIFT)
    release (view, viewport, place);
}

void
qd_flow_tools_use_middle (gpointer view, const QdViewport *viewport)
{
  const QdRect *frame = &viewport->view.frame;
  const double x = frame->x + frame->width / 2, y = frame->y + frame->height / 2;
  QdFlowGrip grip = { .moving = 1 };

  if (qd_flow_get_settings (qd_widget_get_model (view))->tool != QD_FLOW_TOOL_SECTION)
    qd_flow_tools_click (view, viewport, x, y);
  else if (qd_viewport_find_place (viewport, x, y + frame->height / 5, &grip.ends[0]))
    qd_flow_tools_drag (view, viewport, x, y - frame->height / 5, &grip);
}

void
qd_flow_tools_clear (gpointer view)
{
  QdModel *model = qd_widget_get_model (view);
  const QdFlowTool tool = qd_flow_get_settings (model)->tool;

  if (tool == QD_FLOW_TOOL_DRIFT)
    g_object_set (model, "playing", FALSE, "release", NULL, "releases", NULL, NULL);
  else
    g_object_set (model, tool == QD_FLOW_TOOL_PROBE ? "probe" : "section", NULL, NULL);
}

static gboolean
is_near (const QdViewport *viewport, QdLonLat place, double x, double y)
{
  const QdVector3 seen = qd_viewport_project (viewport, place);

  return seen.z >= 0 && hypot (seen.x - x, seen.y - y) < GRIP_RADIUS;
}

const char *
qd_flow_tools_grip (gpointer view, const QdViewport *viewport, double x, double y, QdFlowGrip *grip)
{
  QdModel *model = qd_widget_get_model (view);
  const QdFlowSettings *settings = qd_flow_get_settings (model);
  GStrv sections = settings->params.figure.sections;

  if (sections != NULL
      && qd_flow_section_parse (sections[0], &get_grid (model)->ground, grip->ends, NULL))
    for (grip->moving = 0; grip->moving < 2; grip->moving++)
      if (is_near (viewport, grip->ends[grip->moving], x, y))
        return "move";

  grip->moving = 1;
  return settings->tool == QD_FLOW_TOOL_SECTION
                 && qd_viewport_find_place (viewport, x, y, &grip->ends[0])
             ? "crosshair"
             : NULL;
}

void
qd_flow_tools_drag (gpointer view, const QdViewport *viewport, double x, double y, QdFlowGrip *grip)
{
  QdModel *model = qd_widget_get_model (view);
  g_autofree char *from = NULL, *to = NULL, *text = NULL;

  if (is_near (viewport, grip->ends[!grip->moving], x, y)
      || !qd_viewport_find_place (viewport, x, y, &grip->ends[grip->moving]))
    return;

  from = format_place (model, grip->ends[0]);
  to = format_place (model, grip->ends[1]);
  text = g_strjoin (",", from, to, NULL);
  g_object_set (model, "section", (char *[]){ text, NULL }, NULL);
}
