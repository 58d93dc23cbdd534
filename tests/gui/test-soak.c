/* Random actions on the real window while its jobs run, with a GPU that fails every job. A GTK
 * warning is fatal. QUADRANT_SOAK_SEED and QUADRANT_SOAK_ACTIONS choose another run. */

#include "qd-fake-driver.h"
#include "qd-memory.h"
#include "qd-monkey.h"
#include "qd-proofs.h"
#include "qd-tasks.h"
#include "qd-workloads.h"

#include <malloc.h>

#define N_ROUNDS 4

/* From the end of the first round, which fills GTK's caches, to the end of the last. One picture
 * of a pane is 3 MB. */
#define MAX_GROWTH_MB 16

typedef struct
{
  QdWindow *window;
  GRand *random;
  char *folder;
  GPtrArray *files; /* each a GStrv that opens together */
} Soak;

#define ONE_OF(soak, ...)                                                                          \
  ((const char *[]){ __VA_ARGS__ })[g_rand_int_range (                                             \
      (soak)->random, 0, G_N_ELEMENTS (((const char *[]){ __VA_ARGS__ })))]

static guint
read_setting (const char *name, guint usual)
{
  return g_getenv (name) != NULL ? g_ascii_strtoull (g_getenv (name), NULL, 10) : usual;
}

static void
activate_on_file (Soak *soak, const char *action, const char *name)
{
  g_autofree char *path = g_build_filename (soak->folder, name, NULL);

  gtk_widget_activate_action (GTK_WIDGET (soak->window), action, "s", path);
}

static void
open_file (Soak *soak, const char *name)
{
  g_autofree char *path = g_build_filename (soak->folder, name, NULL);

  qd_window_open (soak->window, (const char *[]){ path, NULL });
}

static void
use_the_window (Soak *soak)
{
  switch (g_rand_int_range (soak->random, 0, 10))
    {
    case 0:
    case 1:
      qd_window_open (soak->window,
                      soak->files->pdata[g_rand_int_range (soak->random, 0, soak->files->len)]);
      break;
    case 2:
      open_file (soak,
                 ONE_OF (soak, "missing", "saved.quadrant", "out.png", "out.csv", "out.json"));
      break;
    case 3:
      activate_on_file (soak, "win.export-to",
                        ONE_OF (soak, "out.png", "out.svg", "out.csv", "out.json", "none/out.png"));
      break;
    case 4:
      activate_on_file (soak, "win.save-workspace-to", "saved.quadrant");
      break;
    case 5:
      gtk_window_set_default_size (GTK_WINDOW (soak->window),
                                   g_rand_int_range (soak->random, 960, 1400),
                                   g_rand_int_range (soak->random, 540, 900));
      break;
    case 6:
      adw_style_manager_set_color_scheme (adw_style_manager_get_default (),
                                          g_rand_boolean (soak->random)
                                              ? ADW_COLOR_SCHEME_FORCE_DARK
                                              : ADW_COLOR_SCHEME_FORCE_LIGHT);
      break;
    default:
      qd_activate (
          soak->window,
          ONE_OF (soak, "cancel", "cancel", "open-example", "copy", "paste", "copy-command"), NULL);
    }
}

static void
act (Soak *soak)
{
  GtkWidget *page =
      adw_view_stack_get_visible_child (qd_find_widget (soak->window, NULL, ADW_TYPE_VIEW_STACK));
  const double chance = g_rand_double (soak->random);

  if (chance < 0.12)
    use_the_window (soak);
  else if (chance < 0.16
           || !(chance < 0.4 ? qd_monkey_work_a_canvas : qd_monkey_work_a_control) (page,
                                                                                    soak->random))
    qd_window_show_pane (
        soak->window, ONE_OF (soak, "kriging", "image", "telemetry", "flow", "search", "ladder"));

  /* Most actions fall into a running job, and some wait for a result. */
  qd_run_main_loop (g_rand_double (soak->random) < 0.05 ? 150 : 2);
}

/* Returns whether all show their examples. */
static gboolean
visit_every_pane (Soak *soak)
{
  gboolean are_examples = TRUE;
  for (guint i = 0; qd_workloads[i] != NULL; i++)
    {
      QdModel *model;

      qd_window_show_pane (soak->window, qd_workloads[i]->name);
      model = qd_pane_get_model (qd_window_get_pane (soak->window));
      qd_run_main_loop (200);
      qd_wait_until (qd_model_get_scene (model) != NULL && !qd_model_is_busy (model));
      g_free (qd_hash_picture (GTK_WIDGET (soak->window)));
      are_examples &= qd_model_get_scene (model)->is_example && qd_model_get_error (model) == NULL;
    }
  return are_examples;
}

static gboolean
stop_everything (gpointer widget)
{
  if (GTK_IS_TOGGLE_BUTTON (widget) && g_str_equal (gtk_widget_get_name (widget), "play"))
    gtk_toggle_button_set_active (widget, FALSE);
  else if (GTK_IS_POPOVER (widget))
    gtk_popover_popdown (widget);
  else if (QD_IS_PANE (widget))
    qd_model_cancel (qd_pane_get_model (widget));
  else if (QD_IS_LAB (widget))
    qd_lab_model_cancel (qd_lab_get_model (widget));

  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    stop_everything (child);
  return G_SOURCE_CONTINUE;
}

/* Every pane must still work, and is weighed with the same example and settings on show. */
static double
weigh_at_rest_mb (Soak *soak)
{
  /* Again and again, since a file on its way to a pane starts another job, which may be a long one.
   */
  const guint stopper = g_timeout_add (20, stop_everything, soak->window);
  struct mallinfo2 heap;

  stop_everything (soak->window);
  gtk_window_set_default_size (GTK_WINDOW (soak->window), 1100, 700);
  qd_run_main_loop (300);
  qd_tasks_drain ();
  g_source_remove (stopper);
  /* These two hold pictures of whatever size the window last had. */
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (soak->window)), "");
  qd_window_show_pane (soak->window, "ladder");
  qd_run_main_loop (200);
  /* A paste that was under way can still arrive after the workspace. */
  for (int attempt = 0;; attempt++)
    {
      open_file (soak, "start.quadrant");
      qd_tasks_drain ();
      if (visit_every_pane (soak))
        break;
      g_assert_cmpint (attempt, <, 2);
    }
  qd_tasks_drain ();

  qd_memory_release_spares ();
  heap = mallinfo2 ();

  return ((double) heap.uordblks + heap.hblkhd - qd_fake_driver_count_bytes ()) / 1e6;
}

/* The film and the table of samples build their widgets and pictures when they are first shown. */
static void
show_once (Soak *soak, const char *part)
{
  QdModel *model = qd_pane_get_model (qd_window_get_pane (soak->window));

  g_object_set (model, part, TRUE, NULL);
  qd_run_main_loop (200);
  qd_wait_until (qd_model_get_scene (model) != NULL && !qd_model_is_busy (model));
  qd_run_main_loop (300);
  g_object_set (model, part, FALSE, NULL);
}

static void
test_soak (void)
{
  const guint n_actions = read_setting ("QUADRANT_SOAK_ACTIONS", 2000);
  g_autoptr (GRand) random = g_rand_new_with_seed (read_setting ("QUADRANT_SOAK_SEED", 1));
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  g_autofree char *folder = g_build_filename (g_get_user_data_dir (), "soak", NULL);
  Soak soak = { qd_open_window ("kriging"), random, folder, files };
  double weights[N_ROUNDS];

  g_mkdir_with_parents (folder, 0700);
  for (guint i = 0; qd_workloads[i] != NULL; i++)
    g_ptr_array_add (files, qd_proofs[i]->write_example (folder, 1, NULL));

  show_once (&soak, "lists-samples");
  show_once (&soak, "simulate");
  /* The 3-D surface keeps its meshes while it is hidden, so it is on show at every weighing. */
  qd_model_set_param (qd_pane_get_model (qd_window_get_pane (soak.window)), "view", "relief", NULL);
  visit_every_pane (&soak);
  /* So that every round starts with clicks that release particles. */
  qd_window_show_pane (soak.window, "flow");
  qd_model_set_param (qd_pane_get_model (qd_window_get_pane (soak.window)), "tool", "drift", NULL);
  activate_on_file (&soak, "win.save-workspace-to", "start.quadrant");
  for (guint round = 0; round < N_ROUNDS; round++)
    {
      for (guint i = 0; i < n_actions / N_ROUNDS; i++)
        act (&soak);
      weights[round] = weigh_at_rest_mb (&soak);
      g_test_message ("%.1f MB after %u actions, and %.1f MB on the GPU", weights[round],
                      (round + 1) * n_actions / N_ROUNDS, qd_fake_driver_count_bytes () / 1e6);
    }
  /* A sanitizer has a heap of its own. */
  if (mallinfo2 ().uordblks > 0)
    g_assert_cmpfloat (weights[N_ROUNDS - 1] - weights[0], <, MAX_GROWTH_MB);
  qd_close_window (soak.window);
}

int
main (int argc, char **argv)
{
  qd_window_test_init (&argc, &argv);
  qd_fake_driver_install ();
  g_test_add_func ("/window/soak", test_soak);
  return g_test_run ();
}
