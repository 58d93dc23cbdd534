#include "qd-window-driver.h"

#include "qd-application.h"
#include "qd-tasks.h"

#include <glib/gstdio.h>
#include <locale.h>

static AdwApplication *application;

void
qd_window_test_init (int *argc, char ***argv)
{
  gtk_test_init (argc, argv, NULL);
  setlocale (LC_CTYPE, "C.UTF-8");
  application = qd_application_new ();
  g_application_register (G_APPLICATION (application), NULL, NULL);
}

void
qd_window_test_init_quiet (int *argc, char ***argv)
{
  qd_window_test_init (argc, argv);
  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", FALSE, NULL);
  qd_tasks_mark_busy ();
}

QdWindow *
qd_open_window (const char *name)
{
  QdWindow *window = qd_application_add_window (GTK_APPLICATION (application));

  qd_activate (window, "show-pane", name);
  gtk_window_present (GTK_WINDOW (window));
  return window;
}

void
qd_close_window (QdWindow *window)
{
  g_autofree gpointer *left = g_memdup2 (&window, sizeof *left);

  g_object_add_weak_pointer (*left, left);
  gtk_window_close (GTK_WINDOW (window));
  qd_tasks_drain ();

  /* An export that fails meanwhile keeps it open. */
  if (*left != NULL && gtk_widget_get_realized (*left))
    gtk_window_close (*left);
  qd_tasks_drain ();
  qd_wait_until (*left == NULL);
}

QdModel *
qd_wait_for_pane (QdWindow *window)
{
  QdModel *model = qd_pane_get_model (qd_window_get_pane (window));

  /* A first result lays the picture out, which asks for another. */
  for (int i = 0; i < 2; i++)
    {
      qd_run_main_loop (40);
      qd_wait_until (!qd_model_is_busy (model));
    }
  return model;
}

void
qd_open_file (QdWindow *window, const char *path)
{
  qd_window_open (window, (const char *[]){ path, NULL });
  qd_tasks_drain ();
  if (qd_window_get_pane (window) != NULL)
    qd_wait_for_pane (window);
}

void
qd_enter_test_folder (void)
{
  g_autofree char *folder = g_build_filename (g_get_user_data_dir (), g_test_get_path (), NULL);

  g_mkdir_with_parents (folder, 0700);
  g_assert_cmpint (g_chdir (folder), ==, 0);
}

void
qd_write_test_file (const char *path, const void *data, gssize size)
{
  g_autofree char *folder = g_path_get_dirname (path);

  g_mkdir_with_parents (folder, 0700);
  g_assert_true (g_file_set_contents (path, data, size, NULL));
}

GBytes *
qd_make_test_image (void)
{
  g_autoptr (GBytes) pixels =
      g_bytes_new_static ("A picture of 4 by 4 pixels, with 3 bytes in each", 48);
  g_autoptr (GdkTexture) texture = gdk_memory_texture_new (4, 4, GDK_MEMORY_R8G8B8, pixels, 12);

  return gdk_texture_save_to_png_bytes (texture);
}

gpointer
qd_find_toplevel (GType type)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (const GList *link = windows; link != NULL; link = link->next)
    if (G_TYPE_CHECK_INSTANCE_TYPE (link->data, type) && gtk_widget_get_mapped (link->data))
      return link->data;
  return NULL;
}

void
qd_activate (QdWindow *window, const char *action, const char *text)
{
  g_action_group_activate_action (G_ACTION_GROUP (window), action,
                                  text != NULL ? g_variant_new_string (text) : NULL);
}

void
qd_run_main_loop (double ms)
{
  for (const double end_ms = qd_now_ms () + ms; qd_now_ms () < end_ms;)
    if (!g_main_context_iteration (NULL, FALSE))
      g_usleep (500);
}

gpointer
qd_find_widget (gpointer root, const char *name, GType type)
{
  if ((name == NULL || g_str_equal (gtk_widget_get_name (root), name))
      && (type == 0 || G_TYPE_CHECK_INSTANCE_TYPE (root, type)))
    return root;

  for (GtkWidget *child = gtk_widget_get_first_child (root); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    {
      GtkWidget *found = qd_find_widget (child, name, type);

      if (found != NULL)
        return found;
    }
  return NULL;
}

gpointer
qd_find_controller (gpointer widget, GType type)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (widget);

  for (guint i = 0;; i++)
    {
      g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);

      if (G_OBJECT_TYPE (controller) == type)
        return controller;
    }
}

gboolean
qd_shows_text (gpointer root, const char *part)
{
  if (GTK_IS_LABEL (root) && strstr (gtk_label_get_text (root), part) != NULL)
    return TRUE;

  for (GtkWidget *child = gtk_widget_get_first_child (root); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    if (qd_shows_text (child, part))
      return TRUE;
  return FALSE;
}

void
qd_change_control (QdPane *pane, const char *name)
{
  GtkWidget *control = qd_find_widget (pane, name, 0);
  GtkDropDown *drop_down = qd_find_widget (control, NULL, GTK_TYPE_DROP_DOWN);
  GtkSwitch *toggle = qd_find_widget (control, NULL, GTK_TYPE_SWITCH);

  if (drop_down != NULL)
    gtk_drop_down_set_selected (drop_down, gtk_drop_down_get_selected (drop_down) + 1);
  else if (GTK_IS_BUTTON (control))
    g_signal_emit_by_name (control, "clicked");
  else if (toggle != NULL)
    gtk_switch_set_active (toggle, !gtk_switch_get_active (toggle));
  else
    {
      GtkAdjustment *slider =
          gtk_range_get_adjustment (qd_find_widget (control, NULL, GTK_TYPE_SCALE));
      const double low = gtk_adjustment_get_lower (slider),
                   span = gtk_adjustment_get_upper (slider) - low;

      gtk_adjustment_set_value (
          slider,
          low + span * (gtk_adjustment_get_value (slider) < low + 0.05 * span ? 0.7 : 0.02));
    }
}

char *
qd_hash_picture (GtkWidget *widget)
{
  g_autoptr (GdkTexture) texture = NULL;
  g_autofree guint8 *pixels = NULL;
  gsize stride;

  gtk_widget_queue_draw (widget);
  gtk_test_widget_wait_for_draw (widget);
  qd_wait_until ((texture = qd_widget_capture (widget)) != NULL);

  stride = 4 * gdk_texture_get_width (texture);
  pixels = g_malloc (stride * gdk_texture_get_height (texture));
  gdk_texture_download (texture, pixels, stride);
  return g_compute_checksum_for_data (G_CHECKSUM_MD5, pixels,
                                      stride * gdk_texture_get_height (texture));
}
