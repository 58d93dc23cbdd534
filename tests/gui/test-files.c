/* Which file a name means, which files no export may replace, and files that cannot be used. */

#include "qd-tasks.h"

#include "qd-own-files.h"
#include "qd-proofs.h"
#include "qd-window-driver.h"
#include "qd-workloads.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define TABLE "x,y,v\n0,0,1\n1,0,2\n0,1,4\n1,1,3\n2,1,5\n2,2,7\n"
#define WORLD "1\n0\n0\n-1\n0\n0\n"

static QdWindow *window;

static void
set_up (void)
{
  qd_enter_test_folder ();
  window = qd_open_window ("image");
  qd_window_keep_state (window);
  qd_window_show_pane (window, "image");
}

static void
write_image (const char *path)
{
  g_autoptr (GBytes) png = qd_make_test_image ();

  qd_write_test_file (path, g_bytes_get_data (png, NULL), g_bytes_get_size (png));
}

static char *
read_text (const char *path)
{
  char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  return text;
}

static GStatBuf
get_status (const char *path)
{
  GStatBuf status;

  g_assert_cmpint (g_stat (path, &status), ==, 0);
  return status;
}

static const QdScene *
get_scene (void)
{
  return qd_model_get_scene (qd_pane_get_model (qd_window_get_pane (window)));
}

static void
assert_opens (const char *name, const char *meant)
{
  qd_activate (window, "open-example", NULL);
  qd_open_file (window, name);
  g_assert_cmpstr (qd_window_get_error (window), ==, NULL);
  g_assert_cmpuint (get_status (get_scene ()->paths[0]).st_ino, ==, get_status (meant).st_ino);
}

static void
save_workspace (const char *path, const char *expected_name)
{
  g_autofree char *quoted = g_strconcat ("\"", expected_name, "\"", NULL), *text = NULL;

  qd_activate (window, "save-workspace-to", path);
  qd_tasks_drain ();
  text = read_text (path);
  g_assert_nonnull (strstr (text, quoted));
}

static GStrv
get_most_recent (void)
{
  GMenuModel *menu =
      adw_split_button_get_menu_model (qd_find_widget (window, NULL, ADW_TYPE_SPLIT_BUTTON));
  g_autoptr (GMenuModel) recent = g_menu_model_get_item_link (menu, 0, G_MENU_LINK_SECTION);
  GStrv paths = NULL;

  g_assert_true (
      g_menu_model_get_item_attribute (recent, 0, G_MENU_ATTRIBUTE_TARGET, "^as", &paths));
  return paths;
}

static void
test_a_step_up_follows_the_link (void)
{
  g_autofree char *command = NULL;
  g_auto (GStrv) recent = NULL;

  set_up ();
  write_image ("a.png");
  write_image ("disk/a.png");
  g_mkdir ("disk/work", 0700);
  g_assert_cmpint (symlink ("disk/work", "link"), ==, 0);
  g_assert_cmpint (symlink ("link/w.quadrant", "shortcut.quadrant"), ==, 0);

  assert_opens ("link/../a.png", "disk/a.png");
  command = qd_scene_dup_command (get_scene ());
  g_assert_true (g_str_has_suffix (command, "/disk/a.png"));
  recent = get_most_recent ();
  assert_opens (recent[0], "disk/a.png");

  save_workspace ("link/w.quadrant", "../a.png");
  assert_opens ("link/w.quadrant", "disk/a.png");
  assert_opens ("disk/work/w.quadrant", "disk/a.png");
  assert_opens ("shortcut.quadrant", "disk/a.png");

  /* The other file of that name does not stand in for a missing one. */
  g_unlink ("disk/a.png");
  qd_open_file (window, "link/w.quadrant");
  g_assert_nonnull (qd_window_get_error (window));

  /* Unless the workspace was written with the step taken as text. */
  qd_write_test_file ("link/old.quadrant",
                      "{\"format\": \"quadrant-workspace\", \"version\": 1,"
                      " \"panes\": {\"image\": {\"files\": [\"../a.png\"]}}}",
                      -1);
  assert_opens ("link/old.quadrant", "a.png");

  /* A link inside the workspace's folder moves with it. */
  write_image ("disk/work/b.png");
  assert_opens ("link/b.png", "disk/work/b.png");
  save_workspace ("w.quadrant", "link/b.png");
  save_workspace ("disk/work/w.quadrant", "b.png");
  qd_close_window (window);
}

static void
test_a_name_that_is_not_utf8_moves_with_its_workspace (void)
{
  g_auto (GStrv) recent = NULL;

  set_up ();
  write_image ("first/caf\xE9 1%.png");
  qd_open_file (window, "first/caf\xE9 1%.png");
  recent = get_most_recent ();
  assert_opens (recent[0], "first/caf\xE9 1%.png");

  save_workspace ("first/w.quadrant", "./caf%E9%201%25.png");
  g_rename ("first", "moved");
  assert_opens ("moved/w.quadrant", "moved/caf\xE9 1%.png");
  qd_close_window (window);
}

static void
test_private_files_are_copied_beside_the_workspace (void)
{
  g_autoptr (GBytes) png = qd_make_test_image ();
  g_autoptr (GdkContentProvider) content = gdk_content_provider_new_for_bytes ("image/png", png);
  g_autofree char *example = NULL, *name = NULL, *kept = NULL;

  set_up ();
  example = g_strdup (qd_model_get_scene (qd_wait_for_pane (window))->paths[0]);
  gdk_clipboard_set_content (gtk_widget_get_clipboard (GTK_WIDGET (window)), content);
  qd_activate (window, "paste", NULL);
  qd_wait_until (!get_scene ()->is_example);
  g_assert_cmpuint (get_status (get_scene ()->paths[0]).st_mode & 0777, ==, 0600);

  name = g_path_get_basename (get_scene ()->paths[0]);
  save_workspace ("w.quadrant", name);
  save_workspace ("w.quadrant", name);
  assert_opens ("w.quadrant", name);

  qd_write_test_file ("synthetic-landscape.png", "another file", -1);
  qd_open_file (window, example);
  save_workspace ("w.quadrant", "synthetic-landscape-2.png");
  kept = read_text ("synthetic-landscape.png");
  g_assert_cmpstr (kept, ==, "another file");
  qd_close_window (window);
}

/* @action writes to @path, which would replace @input. */
static void
assert_refused (const char *pane, const char *action, const char *path, const char *input)
{
  const GStatBuf before = get_status (input);
  GtkWidget *film;

  qd_window_show_pane (window, pane);
  if (qd_window_get_pane (window) != NULL)
    qd_wait_for_pane (window);
  qd_activate (window, "cancel", NULL);

  film = g_str_equal (pane, "flow") ? qd_find_widget (window, "film", 0) : NULL;
  if (g_str_has_prefix (action, "win."))
    qd_activate (window, action + strlen ("win."), path);
  else
    gtk_widget_activate_action (film != NULL ? film : GTK_WIDGET (qd_window_get_pane (window)),
                                action, "s", path);
  qd_tasks_drain ();

  g_test_message ("%s to %s: %s", action, path, qd_window_get_error (window));
  g_assert_nonnull (strstr (qd_window_get_error (window), "is an input"));
  g_assert_cmpuint (get_status (input).st_ino, ==, before.st_ino);
}

static void
test_no_pane_writes_over_the_files_of_another (void)
{
  g_autofree char *run =
      read_text (g_test_get_filename (G_TEST_DIST, "formats", "version-1.json", NULL));

  set_up ();
  write_image ("frames/frame-00000.png");
  qd_write_test_file ("frames/frame-00000.pgw", WORLD, -1);
  qd_write_test_file ("values/apid100.csv", TABLE, -1);
  qd_write_test_file ("run.json", run, -1);
  g_assert_cmpint (symlink ("frames/frame-00000.png", "link.png"), ==, 0);
  g_assert_cmpint (link ("values/apid100.csv", "film.mp4"), ==, 0);
  qd_open_file (window, "frames/frame-00000.png");
  qd_open_file (window, "values/apid100.csv");
  qd_open_file (window, "run.json");

  assert_refused ("ladder", "win.export-to", "run.json", "run.json");
  assert_refused ("ladder", "win.export-to", "values/apid100.csv", "values/apid100.csv");
  assert_refused ("kriging", "win.export-to", "link.png", "frames/frame-00000.png");
  assert_refused ("kriging", "win.save-workspace-to", "frames/frame-00000.pgw",
                  "frames/frame-00000.pgw");
  assert_refused ("telemetry", "telemetry.save-preset", "run.json", "run.json");
  assert_refused ("telemetry", "telemetry.report", "run.json", "run.json");
  assert_refused ("telemetry", "telemetry.netcdf", "run.json", "run.json");
  assert_refused ("telemetry", "telemetry.values", "values", "values/apid100.csv");
  assert_refused ("flow", "flow.film-to", "film.mp4", "values/apid100.csv");
  assert_refused ("flow", "flow.film-to", "frames", "frames/frame-00000.png");

  /* A file that has been closed is free again. */
  qd_window_show_pane (window, "image");
  qd_activate (window, "open-example", NULL);
  qd_wait_for_pane (window);
  qd_tasks_drain ();
  qd_activate (window, "export-to", "link.png");
  qd_tasks_drain ();
  g_assert_null (qd_window_get_error (window));
  g_assert_cmpint (get_status ("link.png").st_size, >, 1000);
  qd_close_window (window);
}

static void
open_by_command_line (const char *path)
{
  qd_window_open_with (window, (const char *[]){ path, NULL }, "telemetry", NULL);
}

static void
open_by_action (const char *path)
{
  g_action_group_activate_action (G_ACTION_GROUP (window), "open-files",
                                  g_variant_new_strv (&path, 1));
}

static void
open_by_pasting (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);

  gdk_clipboard_set (gtk_widget_get_clipboard (GTK_WIDGET (window)), GDK_TYPE_FILE_LIST,
                     &(GSList){ file });
  qd_activate (window, "paste", NULL);
}

static void
open_by_dropping (const char *path)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_auto (GValue) value = G_VALUE_INIT;
  gboolean is_taken;

  g_value_set_boxed (g_value_init (&value, GDK_TYPE_FILE_LIST), &(GSList){ file });
  g_signal_emit_by_name (qd_find_controller (window, GTK_TYPE_DROP_TARGET), "drop", &value, 0.0,
                         0.0, &is_taken);
}

static void
open_by_workspace (const char *path)
{
  g_autofree char *text = g_strdup_printf ("{\"format\": \"quadrant-workspace\", \"version\": 1,"
                                           " \"panes\": {\"telemetry\": {\"files\": [\"%s\"]}}}",
                                           path);

  qd_write_test_file ("w.quadrant", text, -1);
  open_by_action ("w.quadrant");
}

static void
test_other_formats_are_refused_by_name (void)
{
  static const char *const formats[][2] = { { "FITS", "SIMPLE  =                    T" },
                                            { "WebP", "RIFF\x10\x10\x01\x01WEBPVP8 " },
                                            { "GIF", "GIF89a" } };
  void (*const ways[]) (const char *) = { open_by_command_line, open_by_action, open_by_pasting,
                                          open_by_dropping, open_by_workspace };

  set_up ();
  for (guint i = 0; i < G_N_ELEMENTS (formats) * G_N_ELEMENTS (ways); i++)
    {
      const char *const *format = formats[i % G_N_ELEMENTS (formats)];
      char content[2880] = { 0 };

      g_strlcpy (content, format[1], sizeof content);
      qd_write_test_file ("data", content, sizeof content);
      ways[i / G_N_ELEMENTS (formats)]("data");
      qd_wait_until (qd_window_get_error (window) != NULL);
      g_assert_nonnull (strstr (qd_window_get_error (window), format[0]));
      g_assert_true (qd_model_get_scene (qd_wait_for_pane (window))->is_example);
      qd_activate (window, "cancel", NULL);
    }
  qd_close_window (window);
}

/* Each change makes its pane go back to the file. */
static void
test_a_lost_input_leaves_the_picture (gconstpointer vanishes)
{
  static const char *const changes[][3] = { { "kriging", "log", "true" },
                                            { "image", "pages-only", "true" },
                                            { "telemetry", "every-apid", "true" },
                                            { "flow", "keep-flagged", "true" },
                                            { "search", "encoding", "ISO-8859-1" } };

  set_up ();
  for (guint i = 0; i < G_N_ELEMENTS (changes); i++)
    {
      g_auto (GStrv) paths = NULL;
      g_autoptr (QdScene) shown = NULL;
      QdModel *model;

      if (qd_text_is_one_of (changes[i][0], "kriging search"))
        qd_write_test_file (*(paths = g_strsplit ("table.csv", " ", 1)), TABLE, -1);
      else
        paths = qd_proofs_find (changes[i][0])->write_example (".", 1, NULL);
      qd_window_show_pane (window, changes[i][0]);
      qd_pane_open (qd_window_get_pane (window), (const char *const *) paths);
      model = qd_wait_for_pane (window);
      shown = qd_scene_ref (qd_model_get_scene (model));

      g_assert_cmpint (vanishes != NULL ? g_unlink (paths[0]) : truncate (paths[0], 0), ==, 0);
      if (vanishes == NULL && g_str_equal (changes[i][0], "search"))
        qd_model_set_param (model, "pattern", "x",
                            NULL); /* read afresh, an empty text is no error */
      else
        qd_model_set_param (model, changes[i][1], changes[i][2], NULL);
      qd_wait_for_pane (window);
      g_test_message ("%s: %s", changes[i][0], qd_model_get_error (model));
      g_assert_nonnull (qd_model_get_error (model));
      g_assert_true (qd_model_get_scene (model) == shown);
      g_free (qd_hash_picture (GTK_WIDGET (window)));
    }
  qd_close_window (window);
}

/* A second window must not replace the example that the first one is reading. */
static void
test_an_example_is_replaced_only_if_it_differs (void)
{
  for (const QdWorkload *const *workload = qd_workloads; *workload != NULL; workload++)
    {
      g_auto (GStrv) first = qd_own_files_write_example (*workload, NULL);
      const GStatBuf before = get_status (first[0]);
      g_auto (GStrv) second = qd_own_files_write_example (*workload, NULL), third = NULL;
      const GStatBuf after = get_status (first[0]);

      g_assert_cmpstrv (second, first);
      g_assert_cmpuint (after.st_ino, ==, before.st_ino);
      g_assert_cmpmem (&after.st_ctim, sizeof after.st_ctim, &before.st_ctim,
                       sizeof before.st_ctim);

      qd_write_test_file (first[0], "of another version", -1);
      third = qd_own_files_write_example (*workload, NULL);
      g_assert_cmpstrv (third, first);
      g_assert_cmpint (get_status (first[0]).st_size, ==, before.st_size);
    }
}

int
main (int argc, char **argv)
{
  /* The examples that are damaged here must not be those of a test that runs beside this one. */
  g_setenv ("XDG_CACHE_HOME", g_getenv ("XDG_DATA_HOME"), TRUE);
  qd_window_test_init_quiet (&argc, &argv);
  g_test_add_func ("/files/in-use", test_no_pane_writes_over_the_files_of_another);
  g_test_add_func ("/files/links", test_a_step_up_follows_the_link);
  g_test_add_func ("/files/not-utf8", test_a_name_that_is_not_utf8_moves_with_its_workspace);
  g_test_add_func ("/files/private", test_private_files_are_copied_beside_the_workspace);
  g_test_add_func ("/files/examples", test_an_example_is_replaced_only_if_it_differs);
  g_test_add_func ("/files/other-formats", test_other_formats_are_refused_by_name);
  g_test_add_data_func ("/files/emptied", NULL, test_a_lost_input_leaves_the_picture);
  g_test_add_data_func ("/files/vanished", "vanishes", test_a_lost_input_leaves_the_picture);
  return g_test_run ();
}
