#include "qd-realisation-film.h"

#include "qd-kriging-layers.h"
#include "qd-kriging-simulation.h"
#include "qd-tasks.h"

/* Realisations have nothing to do with each other, so a quicker film would only flicker. */
#define FRAME_MS 350

struct _QdRealisationFilm
{
  QdModelView parent_instance;

  QdCanvas *canvas, *map;
  QdKrigingLayers layers;
  guint index;          /* of the realisation that is wanted, from 0 */
  gboolean is_outdated; /* the one on show, or on its way */
  gboolean is_drawing, is_following;
  guint timer_id;
};

G_DEFINE_FINAL_TYPE (QdRealisationFilm, qd_realisation_film, QD_TYPE_MODEL_VIEW)

static const QdKrigingSettings *
get_settings (QdRealisationFilm *self)
{
  return qd_model_get_params (qd_widget_get_model (self));
}

int
qd_realisation_film_get_number (QdRealisationFilm *self)
{
  return self->index % get_settings (self)->params.simulation.realisations + 1;
}

static void
draw_frame (GTask *task, gpointer source, gpointer scene, GCancellable *cancellable)
{
  GError *error = NULL;

  qd_kriging_present_realisation (scene, &error);
  qd_task_return (task, NULL, error);
}

static void catch_up (QdRealisationFilm *self);

static void
on_drawn (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (QdRealisationFilm) self = data;
  g_autoptr (QdScene) frame = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;

  self->is_drawing = FALSE;
  g_task_propagate_pointer (G_TASK (result), &error);
  if (!gtk_widget_get_mapped (data))
    return;

  if (error != NULL)
    qd_model_set_error (qd_widget_get_model (self), error->message);
  else
    {
      qd_kriging_layers_set_scene (&self->layers, frame);
      qd_canvas_redraw (self->canvas);
    }
  catch_up (self);
}

/* A frame is too small a task to call off the measuring of a speedup, so it is not counted. It
 * leaves cores free for the scalar baseline. */
static void
catch_up (QdRealisationFilm *self)
{
  const QdScene *shown = qd_model_get_shown (qd_widget_get_model (self));
  const QdView *view = qd_canvas_get_view (self->canvas);
  g_autoptr (GTask) task = NULL;
  QdKrigingSettings *settings;
  QdScene *frame;

  if (!self->is_outdated || self->is_drawing || !gtk_widget_get_mapped (GTK_WIDGET (self))
      || view == NULL || ((const QdKrigingResult *) shown->result)->simulator == NULL)
    return;

  frame = qd_kriging_prepare_realisation (shown, qd_kriging_get_figure (shown),
                                          qd_realisation_film_get_number (self));
  frame->target.threads = MAX (qd_target_get_threads (&shown->target) / 2, 1);
  settings = frame->params;
  settings->window = view->extent;
  settings->frame = (QdSize){ rint (view->frame.width), rint (view->frame.height) };
  settings->scale = qd_get_pixel_density (GTK_WIDGET (self));

  self->is_outdated = FALSE;
  self->is_drawing = TRUE;
  task = g_task_new (NULL, NULL, on_drawn, g_object_ref (self));
  g_task_set_task_data (task, frame, NULL);
  g_task_run_in_thread (task, draw_frame);
}

static void
request_frame (QdRealisationFilm *self)
{
  self->is_outdated = TRUE;
  catch_up (self);
}

static void
advance (QdRealisationFilm *self, int distance)
{
  const guint n = get_settings (self)->params.simulation.realisations;

  self->index = (self->index % n + n + distance) % n;
  g_object_notify (G_OBJECT (self), "position");
  request_frame (self);
}

void
qd_realisation_film_step (QdRealisationFilm *self, int distance)
{
  g_object_set (qd_widget_get_model (self), "playing", FALSE, NULL);
  advance (self, distance);
}

/* Other work has the cores first, so that sliders stay quick and times are true. */
static gboolean
on_due (gpointer data)
{
  QdRealisationFilm *self = data;
  const gboolean plays = get_settings (self)->is_playing && gtk_widget_get_mapped (data);

  if (plays
      && (self->is_drawing || qd_model_is_busy (qd_widget_get_model (self))
          || qd_measure_is_parallel ()))
    return G_SOURCE_CONTINUE;

  self->timer_id = 0;
  if (plays)
    advance (self, 1);
  return G_SOURCE_REMOVE;
}

/* The next frame is due only once this one is painted, which it never is out of sight. */
static void
overlay (GtkSnapshot *snapshot, gpointer data)
{
  QdRealisationFilm *self = data;

  qd_kriging_layers_append (&self->layers, snapshot, self->canvas);
  if (get_settings (self)->is_playing && self->timer_id == 0)
    self->timer_id = g_timeout_add (FRAME_MS, on_due, self);
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  QdRealisationFilm *self = data;

  qd_kriging_layers_draw (&self->layers, cr, self->canvas, theme);
}

static char *
describe (double x, double y, gpointer data)
{
  QdRealisationFilm *self = data;

  return qd_kriging_layers_describe (&self->layers, self->canvas, x, y);
}

static void
on_view_changed (gpointer data)
{
  QdRealisationFilm *self = data;

  if (!self->is_following)
    qd_canvas_set_camera (self->map, qd_canvas_get_camera (self->canvas));
  request_frame (self);
}

void
qd_realisation_film_follow (QdRealisationFilm *self, QdCanvas *map)
{
  self->map = map;
  self->is_following = TRUE;
  qd_canvas_follow (self->canvas, map);
  self->is_following = FALSE;
}

static void
show_scene (QdRealisationFilm *self)
{
  const QdScene *shown = qd_model_get_shown (qd_widget_get_model (self));

  if (!((const QdKrigingSettings *) shown->params)->simulates || shown->is_new_file)
    {
      qd_kriging_layers_clear (&self->layers);
      qd_canvas_redraw (self->canvas);
      self->index = 0;
    }
  advance (self, 0);
}

static void
show_playing (QdRealisationFilm *self)
{
  qd_canvas_refresh (self->canvas);
}

static void
qd_realisation_film_get_property (GObject *object, guint id, GValue *value, GParamSpec *property)
{
  QdRealisationFilm *self = QD_REALISATION_FILM (object);

  if (qd_widget_get_model (self) != NULL)
    g_value_take_string (value,
                         g_strdup_printf (_ ("%d of %d"), qd_realisation_film_get_number (self),
                                          get_settings (self)->params.simulation.realisations));
}

static void
qd_realisation_film_dispose (GObject *object)
{
  QdRealisationFilm *self = QD_REALISATION_FILM (object);

  g_clear_handle_id (&self->timer_id, g_source_remove);
  qd_kriging_layers_clear (&self->layers);

  G_OBJECT_CLASS (qd_realisation_film_parent_class)->dispose (object);
}

static void
qd_realisation_film_class_init (QdRealisationFilmClass *klass)
{
  G_OBJECT_CLASS (klass)->get_property = qd_realisation_film_get_property;
  G_OBJECT_CLASS (klass)->dispose = qd_realisation_film_dispose;
  g_object_class_install_property (
      G_OBJECT_CLASS (klass), 1,
      g_param_spec_string ("position", NULL, NULL, NULL, G_PARAM_READABLE));
}

static void
qd_realisation_film_init (QdRealisationFilm *self)
{
  static const QdCanvasDelegate delegate = { draw, describe, on_view_changed, .overlay = overlay };

  self->canvas = qd_canvas_new (_ ("Film of the realisations"), &delegate, self);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->canvas));
  g_signal_connect_after (self, "map", G_CALLBACK (request_frame), NULL);
  qd_model_view_watch (self, "shown", G_CALLBACK (show_scene));
  qd_model_view_watch (self, "playing", G_CALLBACK (show_playing));
}
