/* Which stages a change runs, and drafts. The panes' runs are counted, and can be held up. Drafts
 * are provoked by giving the picture on show the pace of a slow machine. */

#include "qd-window-driver.h"

#include "qd-file.h"
#include "qd-filter-apply.h"
#include "qd-filter-sample.h"
#include "qd-flow-stages.h"
#include "qd-image-model.h"
#include "qd-kriging-model.h"
#include "qd-tasks.h"

typedef struct
{
  const char *pane;
  const char *setting, *values[3];  /* that needs a run */
  const char *const *without_a_run; /* pairs of a setting and its value */
} Case;

typedef struct
{
  QdWindow *window;
  QdModel *model;
  GPtrArray *shown; /* every scene that the picture has shown since the set-up */
} Fixture;

static gpointer (*real_run) (gpointer input, gconstpointer params, QdJob *job, GError **error);
static int n_runs, is_holding; /* atomic */

static gpointer
run_counted (gpointer input, gconstpointer params, QdJob *job, GError **error)
{
  g_atomic_int_inc (&n_runs);
  while (g_atomic_int_get (&is_holding))
    {
      if (qd_job_check_cancelled (job, error))
        return NULL;
      g_usleep (1000);
    }
  return real_run (input, params, job, error);
}

static int
take_run_count (void)
{
  return g_atomic_int_exchange (&n_runs, 0);
}

static void
on_shown (Fixture *fixture)
{
  g_ptr_array_add (fixture->shown, qd_scene_ref (qd_model_get_shown (fixture->model)));
}

static void
set_up (Fixture *fixture, gconstpointer data)
{
  QdWorkload *workload;

  fixture->window = qd_open_window (((const Case *) data)->pane);
  fixture->model = qd_wait_for_pane (fixture->window);
  fixture->shown = g_ptr_array_new_with_free_func ((GDestroyNotify) qd_scene_unref);
  g_signal_connect_swapped (fixture->model, "notify::shown", G_CALLBACK (on_shown), fixture);

  workload = &QD_MODEL_GET_CLASS (fixture->model)->workload;
  real_run = workload->run;
  workload->run = run_counted;
  take_run_count ();
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  QdWorkload *workload = &QD_MODEL_GET_CLASS (fixture->model)->workload;

  g_ptr_array_unref (fixture->shown);
  qd_close_window (fixture->window);
  workload->run = real_run;
}

static QdScene *
set (Fixture *fixture, const char *name, const char *value)
{
  g_assert_true (qd_model_set_param (fixture->model, name, value, NULL));
  qd_wait_until (!qd_model_is_busy (fixture->model));
  g_assert_cmpstr (qd_model_get_error (fixture->model), ==, NULL);
  return qd_model_get_scene (fixture->model);
}

/* Returns the draft, once its whole picture is being held up. */
static QdScene *
set_slowly (Fixture *fixture, const char *name, const char *value)
{
  QdScene *last = qd_model_get_shown (fixture->model);
  const guint n_shown = fixture->shown->len;

  last->pace = (QdPace){ .run_ms = 1000 / last->work };
  g_atomic_int_set (&is_holding, TRUE);
  take_run_count ();
  g_assert_true (qd_model_set_param (fixture->model, name, value, NULL));
  qd_wait_until (g_atomic_int_get (&n_runs) > 0);
  g_assert_cmpuint (fixture->shown->len, ==, n_shown + 1);
  g_assert_true (qd_scene_is_draft (qd_model_get_shown (fixture->model)));
  return qd_model_get_shown (fixture->model);
}

static QdScene *
let_finish (Fixture *fixture)
{
  g_atomic_int_set (&is_holding, FALSE);
  qd_wait_until (!qd_model_is_busy (fixture->model));
  g_assert_true (qd_model_get_shown (fixture->model) == qd_model_get_scene (fixture->model));
  g_assert_false (qd_scene_is_draft (qd_model_get_scene (fixture->model)));
  return qd_model_get_scene (fixture->model);
}

static gboolean
has_value (const Fixture *fixture, gconstpointer params, const char *name, const char *value)
{
  g_autofree char *text = qd_param_format (qd_model_find_param (fixture->model, name), params);

  return g_strcmp0 (text, value) == 0;
}

static void
test_only_what_changed_is_run (Fixture *fixture, gconstpointer data)
{
  const Case *test = data;
  gconstpointer source = qd_model_get_scene (fixture->model)->source;

  for (const char *const *pair = test->without_a_run; *pair != NULL; pair += 2)
    set (fixture, pair[0], pair[1]);
  g_assert_cmpint (take_run_count (), ==, 0);

  g_assert_true (set (fixture, test->setting, test->values[0])->source == source);
  g_assert_cmpint (take_run_count (), ==, 1);
}

static void
test_drafts_follow_a_drag (Fixture *fixture, gconstpointer data)
{
  const Case *test = data;
  const QdScene *before = qd_model_get_scene (fixture->model);
  GtkLabel *total = qd_find_widget (qd_window_get_pane (fixture->window), "total", GTK_TYPE_LABEL);
  GtkWidget *strip = gtk_widget_get_parent (gtk_widget_get_parent (GTK_WIDGET (total)));

  for (guint i = 0; i < G_N_ELEMENTS (test->values); i++)
    g_assert_true (has_value (fixture, set_slowly (fixture, test->setting, test->values[i])->params,
                              test->setting, test->values[i]));
  g_assert_true (qd_model_get_scene (fixture->model) == before);
  g_assert_true (qd_model_is_busy (fixture->model));
  g_assert_cmpstr (gtk_label_get_text (total), ==, "Draft");
  qd_wait_until (qd_shows_text (strip, "to a draft"));

  g_assert_true (has_value (fixture, let_finish (fixture)->params, test->setting, test->values[2]));
  g_assert_cmpint (take_run_count (), ==, 1);
  g_assert_true (g_str_has_suffix (gtk_label_get_text (total), "s"));
  qd_wait_until (qd_shows_text (strip, "to the picture"));
  g_assert_true (g_str_has_suffix (gtk_label_get_text (qd_find_widget (strip, "wait", 0)), "s"));
}

static void
test_cancelling_takes_the_draft_away (Fixture *fixture, gconstpointer data)
{
  const Case *test = data;
  const QdScene *before = qd_model_get_scene (fixture->model);
  gpointer pane = qd_window_get_pane (fixture->window);

  set_slowly (fixture, test->setting, test->values[0]);
  qd_wait_until (qd_shows_text (pane, "to a draft"));
  qd_activate (fixture->window, "cancel", NULL);
  g_assert_false (qd_model_is_busy (fixture->model));
  qd_wait_until (!qd_shows_text (pane, "to a draft"));
  g_assert_true (let_finish (fixture) == before);
  g_assert_false (
      has_value (fixture, qd_model_get_params (fixture->model), test->setting, test->values[0]));
}

static GBytes *
export_scene (QdScene *scene)
{
  g_autoptr (QdJob) job = qd_job_new (&scene->target, NULL, NULL);
  g_autoptr (QdScene) copy = qd_scene_copy (scene, scene->params);

  g_assert_true (qd_scene_export (copy, "out.png", job, NULL));
  return qd_file_read ("out.png", NULL);
}

static void
test_a_draft_exports_the_whole (Fixture *fixture, gconstpointer data)
{
  const Case *test = data;
  QdScene *draft = set_slowly (fixture, test->setting, test->values[0]);
  g_autoptr (GBytes) of_whole = NULL;
  g_autoptr (GBytes) of_draft = NULL;

  qd_enter_test_folder ();
  of_whole = export_scene (let_finish (fixture));
  of_draft = export_scene (draft);
  g_assert_true (g_bytes_equal (of_draft, of_whole));
}

static char *
dup_command (QdModel *model)
{
  g_autoptr (QdScene) scene = qd_model_copy_scene (model);

  return qd_scene_dup_command (scene);
}

static void
test_a_draft_gives_the_command_of_the_whole (Fixture *fixture, gconstpointer data)
{
  const Case *test = data;
  g_autofree char *before = dup_command (fixture->model), *of_draft = NULL, *of_whole = NULL;

  set_slowly (fixture, test->setting, test->values[0]);
  of_draft = dup_command (fixture->model);
  let_finish (fixture);
  of_whole = dup_command (fixture->model);
  g_assert_cmpstr (of_draft, ==, of_whole);
  g_assert_cmpstr (of_draft, !=, before);
}

static void
store_result (GObject *source, GAsyncResult *result, gpointer agrees)
{
  *(int *) agrees = qd_measure_target_finish (result, NULL)->agrees;
}

static void
assert_compares_equal (QdScene *scene)
{
  int agrees = -1;

  qd_measure_target_async (scene, &scene->target, NULL, store_result, &agrees);
  while (g_atomic_int_get (&agrees) < 0)
    g_main_context_iteration (NULL, TRUE);
  g_assert_true (agrees);
}

/* While the flow plays, its scene may be a draft. */
static void
test_compare_needs_no_whole_result (Fixture *fixture, gconstpointer data)
{
  QdScene *draft;

  set (fixture, "size", "200x120");
  assert_compares_equal (set (fixture, "max-speed", "0.3"));
  draft = set_slowly (fixture, "steps", "12");
  let_finish (fixture);
  assert_compares_equal (draft);
}

static void
ask_for_another (Fixture *fixture)
{
  g_signal_handlers_disconnect_by_func (fixture->model, ask_for_another, fixture);
  g_assert_true (qd_model_set_param (fixture->model, "op", "median:7", NULL));
  qd_model_flush (fixture->model);
}

/* The scene, the picture on show and the next one would be three. */
static void
test_two_images_are_held_at_most (Fixture *fixture, gconstpointer data)
{
  const QdScene *before = qd_model_get_scene (fixture->model);

  g_signal_connect_swapped (fixture->model, "notify::shown", G_CALLBACK (ask_for_another), fixture);
  g_assert_true (qd_model_set_param (fixture->model, "op", "median:5", NULL));
  while (qd_model_get_scene (fixture->model) == before)
    {
      g_assert_cmpint (g_atomic_int_get (&n_runs), <=, 1);
      g_main_context_iteration (NULL, TRUE);
    }
  g_assert_true (has_value (fixture, let_finish (fixture)->params, "op", "median:7"));
}

static const QdKrigingFigure *
get_figure (const QdScene *scene)
{
  return ((const QdKrigingPicture *) scene->presentation)->figure;
}

static void
test_kriging_keeps_its_model_and_scale (Fixture *fixture, gconstpointer data)
{
  const QdKrigingFigure *before, *draft, *whole;
  const QdCrossValidation *validation;

  before = get_figure (set (fixture, "show", "deviation"));
  draft = get_figure (set_slowly (fixture, "nugget", "900"));
  whole = get_figure (let_finish (fixture));
  g_assert_cmpint (draft->surface->grid.size.width, <, whole->surface->grid.size.width / 4);
  g_assert_cmpfloat (draft->bar.high, ==, before->bar.high);
  g_assert_cmpfloat (whole->bar.high, !=, before->bar.high);
  g_assert_true (draft->surface->predictor == whole->surface->predictor);
  g_assert_true (whole->surface->predictor->index == before->surface->predictor->index);

  validation =
      ((const QdKrigingAnalysis *) set (fixture, "cross-validate", "true")->analysis)->validation;
  g_assert_true (validation->predictor == whole->surface->predictor);
  g_assert_true (((const QdKrigingAnalysis *) set (fixture, "size", "64x40")->analysis)->validation
                 == validation);
}

static void
check_picture_comes_first (QdModel *model)
{
  g_assert_true (qd_model_get_shown (model) != qd_model_get_scene (model));
  g_assert_true (qd_model_is_busy (model));
}

static void
test_the_picture_comes_before_the_analysis (Fixture *fixture, gconstpointer data)
{
  const Case *test = data;

  g_signal_connect (fixture->model, "notify::shown", G_CALLBACK (check_picture_comes_first), NULL);
  g_assert_nonnull (set (fixture, test->setting, test->values[0])->analysis);
  g_assert_cmpuint (fixture->shown->len, >, 0);
}

static void
assert_same_pixels (const QdPixels *a, const QdPixels *b)
{
  g_assert_cmpmem (a->data, qd_pixels_get_bytes (a), b->data, qd_pixels_get_bytes (b));
}

static void
test_an_image_draft_is_of_the_true_result (Fixture *fixture, gconstpointer data)
{
  QdCanvas *canvas = qd_find_widget (qd_window_get_pane (fixture->window), "picture", 0);
  g_autoptr (QdJob) job = qd_job_new (&QD_TARGET (QD_BACKEND_OPENMP), NULL, NULL);

  for (int is_zoomed = 0; is_zoomed < 2; is_zoomed++)
    {
      const QdImagePicture *draft =
          set_slowly (fixture, "op", is_zoomed ? "median:7" : "median:5 sharpen")->presentation;
      const QdExtent *part = &draft->extent, *view = &qd_canvas_get_view (canvas)->extent;
      const int step = qd_extent_width (part) / draft->after->width, middle = step / 2;
      const QdPixelGrid grid = { (int) part->x_min + middle,
                                 (int) -part->y_max + middle,
                                 step,
                                 { draft->after->width, draft->after->height } };
      g_autoptr (QdPixels) expected = NULL;

      g_assert_null (qd_image_model_describe_pixel (fixture->model, 1, 1));
      g_assert_cmpint (step == 1, ==, is_zoomed);
      g_assert_cmpfloat_with_epsilon (part->x_min, (view->x_min + view->x_max) / 2, 1.01);
      g_assert_cmpfloat_with_epsilon (part->x_max, view->x_max, step + 0.01);
      g_assert_cmpfloat_with_epsilon (part->y_min, view->y_min, step + 0.01);

      expected = qd_pixels_pick (((const QdImageResult *) let_finish (fixture)->result)->filtered,
                                 &grid, job, NULL);
      assert_same_pixels (draft->after, expected);
      for (int i = 0; i < 8; i++)
        qd_canvas_zoom_by_key (canvas, GDK_KEY_plus);
    }
}

/* Each chain's result is that of the whole chain. Where only the last filter has changed, the input
 * with the others' result is the same, and so is the noise throughout. */
static void
test_the_last_filter_reuses_the_rest (Fixture *fixture, gconstpointer data)
{
  static const struct
  {
    const char *chain;
    gboolean keeps_input;
  } steps[] = {
    { "median:3 gaussian:1" },    { "median:3 gaussian:2", TRUE },
    { "median:5 gaussian:2" },    { "median:5 sobel" },
    { "median:5 sharpen", TRUE }, { "median:5 sharpen edge" },
    { "median:5 sharpen" },       { "median:5", TRUE },
  };
  g_autoptr (QdJob) job = qd_job_new (&QD_TARGET (QD_BACKEND_OPENMP), NULL, NULL);
  const QdScene *last = set (fixture, "noise", "5");
  QdPixels *noisy = ((const QdImageResult *) last->result)->input->noisy;

  g_assert_true (qd_workload_set_up (last->workload, last->params, job, NULL));
  for (guint i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      const QdScene *scene = set (fixture, "op", steps[i].chain);
      const QdImageResult *result = scene->result;
      const QdFilterChain chain = ((const QdImagePicture *) scene->presentation)->chain;
      g_autoptr (QdPixels) expected = qd_filter_chain_apply (&chain, noisy, job, NULL);

      g_assert_true (result->input->noisy == noisy);
      g_assert_cmpint (scene->input == last->input, ==, steps[i].keeps_input);
      g_assert_cmpuint (result->chain.length, ==, chain.length);
      assert_same_pixels (result->filtered, expected);
      last = scene;
    }
}

/* All but the ripple is as if the picture had been convolved on that scale. */
static void
test_a_new_scale_recolours_the_flow (Fixture *fixture, gconstpointer data)
{
  const QdScene *scene = set (fixture, "max-speed", "0.3");
  const QdFlowPicture *old = scene->result,
                      *shown = ((const QdFlowShow *) scene->presentation)->picture;
  g_autoptr (QdJob) job = qd_job_new (&scene->target, NULL, NULL);
  g_autoptr (QdFlowPicture) fresh = qd_workload_run (scene->workload, scene->source, scene->params,
                                                     job, QD_ONCE, &(QdTiming){ 0 }, NULL);
  gsize n_changed = 0, n_wrong = 0;

  g_assert_cmpfloat (shown->view.scale.high, ==, 0.3);
  for (gsize i = 0; i < (gsize) shown->view.size.width * shown->view.size.height; i++)
    {
      n_changed += shown->texels[i] != old->texels[i];
      n_wrong += ((shown->texels[i] ^ fresh->texels[i]) & 0xFFFF00FF) != 0;
    }
  g_assert_cmpuint (n_changed, >, 0);
  g_assert_cmpuint (n_wrong, ==, 0);
}

static gboolean
set_up_slowly (gconstpointer params, QdJob *job, GError **error)
{
  if (qd_job_get_backend (job) == QD_BACKEND_AUTO)
    g_atomic_int_inc (&n_runs);
  while (qd_job_get_backend (job) == QD_BACKEND_AUTO && g_atomic_int_get (&is_holding))
    g_usleep (1000);
  return qd_job_set_up (job, qd_image_workload.program, error);
}

/* It runs before any window has started the drivers. */
static void
test_no_picture_waits_for_kernels (void)
{
  g_autoptr (QdModel) model = g_object_new (QD_TYPE_IMAGE_MODEL, NULL);
  g_autoptr (GArray) targets = g_array_new (FALSE, FALSE, sizeof (QdTargetStatus));
  Fixture fixture = { .model = model };

  qd_model_open (model, NULL);
  qd_wait_until (!qd_model_is_busy (model));
  g_assert_false (qd_devices_are_started ());

  QD_MODEL_GET_CLASS (model)->workload.set_up = set_up_slowly;
  g_atomic_int_set (&is_holding, TRUE);
  g_ptr_array_unref (qd_devices_list_gpus ());
  qd_model_set_targets (model, targets);
  qd_wait_until (g_atomic_int_get (&n_runs) == 1);
  set (&fixture, "op", "median:5");

  g_atomic_int_set (&is_holding, FALSE);
  qd_tasks_drain ();
  set (&fixture, "op", "median:3");
  g_assert_cmpint (take_run_count (), >, 1);
  QD_MODEL_GET_CLASS (model)->workload.set_up = NULL;
  g_object_run_dispose (G_OBJECT (model));
}

static void
test_a_draft_is_sized_from_measured_times (void)
{
  QdPace pace = { 0 };

  g_assert_cmpfloat (qd_pace_choose_share (&pace, 1e9, 40), ==, 1);

  qd_pace_record_whole (&pace, 100, 30, 5);
  g_assert_cmpfloat (qd_pace_choose_share (&pace, 100, 40), ==, 1);
  g_assert_cmpfloat_with_epsilon (qd_pace_choose_share (&pace, 1000, 40), 0.04, 1e-9);

  /* That draft took twice as long as it should. */
  qd_pace_record_draft (&pace, 40, 48);
  g_assert_cmpfloat_with_epsilon (qd_pace_choose_share (&pace, 1000, 40), 0.02, 1e-9);

  /* A smaller run would not shorten the presenting. */
  pace = (QdPace){ .run_ms = 0.1, .present_ms = 100 };
  g_assert_cmpfloat (qd_pace_choose_share (&pace, 100, 40), ==, 1);
}

static void
add (const Case *test, const char *name, void (*function) (Fixture *fixture, gconstpointer data))
{
  g_autofree char *path = g_strdup_printf ("/stages/%s/%s", test->pane, name);

  g_test_add (path, Fixture, test, set_up, function, tear_down);
}

int
main (int argc, char **argv)
{
  const Case kriging = { "kriging",
                         "nugget",
                         { "100", "200", "300" },
                         (const char *[]){ "limits", "0,900", "show", "exceedance", "threshold",
                                           "500", "floor", "0", "cross-validate", "true", NULL } };
  const Case image = { "image",
                       "op",
                       { "median:5", "median:9", "median:7" },
                       (const char *[]){ "black", "10", "white", "200", "divider", "20", "view",
                                         "difference", "band", "1", NULL } };
  const Case flow = { "flow",
                      "steps",
                      { "33", "44", "55" },
                      (const char *[]){ "units", "knots", "max-speed", "0.7", NULL } };
  const Case *const cases[] = { &kriging, &image, &flow };

  qd_window_test_init_quiet (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      add (cases[i], "runs", test_only_what_changed_is_run);
      add (cases[i], "drag", test_drafts_follow_a_drag);
      add (cases[i], "cancel", test_cancelling_takes_the_draft_away);
      add (cases[i], "export", test_a_draft_exports_the_whole);
      add (cases[i], "command", test_a_draft_gives_the_command_of_the_whole);
    }
  add (&kriging, "reuse", test_kriging_keeps_its_model_and_scale);
  add (&kriging, "order", test_the_picture_comes_before_the_analysis);
  add (&image, "order", test_the_picture_comes_before_the_analysis);
  add (&image, "draft", test_an_image_draft_is_of_the_true_result);
  add (&image, "reuse", test_the_last_filter_reuses_the_rest);
  add (&image, "memory", test_two_images_are_held_at_most);
  add (&flow, "compare", test_compare_needs_no_whole_result);
  add (&flow, "recolour", test_a_new_scale_recolours_the_flow);
  g_test_add_func ("/stages/kernels", test_no_picture_waits_for_kernels);
  g_test_add_func ("/stages/pace", test_a_draft_is_sized_from_measured_times);
  return g_test_run ();
}
