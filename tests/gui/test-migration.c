/* What earlier versions left behind: workspaces of version 1, and window.ini. */

#include "qd-window-driver.h"
#include "qd-workloads.h"

/* These only told the library about the window, or follow the canvas. */
#define NOT_RESTORED "interactive live draft blend frame scale extent size"

static const QdParamSpec *
find_row (QdModel *model, const char *old_name)
{
  for (const char *const *pair = QD_MODEL_GET_CLASS (model)->former_names;
       pair != NULL && *pair != NULL; pair += 2)
    if (g_str_equal (pair[1], old_name))
      return qd_model_find_param (model, pair[0]);
  return qd_model_find_param (model, old_name);
}

static void
assert_settings (QdModel *model, JsonNode *pane)
{
  JsonNode *settings = qd_json_get (pane, "settings");
  g_autoptr (GList) names = json_object_get_members (json_node_get_object (settings));

  for (const GList *name = names; name != NULL; name = name->next)
    if (!qd_text_is_one_of (name->data, NOT_RESTORED))
      {
        g_autofree char *value = NULL;

        g_test_message ("%s", (char *) name->data);
        g_assert_nonnull (find_row (model, name->data));
        value = qd_param_format (find_row (model, name->data), qd_model_get_params (model));
        g_assert_cmpstr (value, ==, qd_json_get_string (qd_json_get (settings, name->data), NULL));
      }
}

static void
assert_opens_whole (const char *path, JsonNode *expected, const char *saved_again)
{
  g_autoptr (QdWorkspace) workspace = qd_workspace_read (path, qd_workloads, NULL);
  QdWindow *window = qd_open_window ("search");

  g_assert_cmpuint (workspace->warnings->len, ==, 0);
  qd_open_file (window, path);
  for (guint i = 0; qd_workloads[i] != NULL; i++)
    {
      qd_window_show_pane (window, qd_workloads[i]->name);
      assert_settings (qd_wait_for_pane (window), qd_json_get (expected, qd_workloads[i]->name));
      g_assert_cmpstr (qd_window_get_error (window), ==, NULL);
    }
  qd_activate (window, "save-workspace-to", saved_again);
  qd_close_window (window);
}

/* The last window that wrote version 1 saved this file, with every pane away from its defaults. */
static void
test_a_version_1_workspace (void)
{
  const char *path =
      g_test_get_filename (G_TEST_DIST, "formats", "version-1-every-pane.quadrant", NULL);
  g_autoptr (JsonNode) old = qd_json_read (path, QD_WORKSPACE_FORMAT, 1, NULL), new = NULL;
  JsonNode *image;

  qd_enter_test_folder ();
  assert_opens_whole (path, qd_json_get (old, "panes"), "new.quadrant");
  assert_opens_whole ("new.quadrant", qd_json_get (old, "panes"), "again.quadrant");

  new = qd_json_read ("new.quadrant", QD_WORKSPACE_FORMAT, 2, NULL);
  image = qd_json_get (qd_json_get (new, "panes"), "image");
  g_assert_cmpfloat (qd_json_get_number (qd_json_get (new, "version"), 0), ==, 2);
  g_assert_null (qd_json_get (qd_json_get (image, "settings"), "divider"));
  g_assert_cmpfloat (qd_json_get_number (qd_json_get (qd_json_get (image, "view"), "divider"), 0),
                     ==, 30);

  for (guint i = 0; qd_workloads[i] != NULL; i++)
    {
      JsonNode *before = qd_json_get (qd_json_get (old, "panes"), qd_workloads[i]->name);
      JsonNode *after = qd_json_get (qd_json_get (new, "panes"), qd_workloads[i]->name);

      g_assert_true (json_node_equal (qd_json_get (qd_json_get (before, "view"), "unfolded"),
                                      qd_json_get (qd_json_get (after, "view"), "unfolded")));
      g_assert_true (
          json_node_equal (qd_json_get (before, "camera"), qd_json_get (after, "camera")));
    }
}

static void
assert_recent (QdWindow *window, int index, const char *expected)
{
  GMenuModel *menu =
      adw_split_button_get_menu_model (qd_find_widget (window, NULL, ADW_TYPE_SPLIT_BUTTON));
  g_autoptr (GMenuModel) recent = g_menu_model_get_item_link (menu, 0, G_MENU_LINK_SECTION);
  g_auto (GStrv) uris = NULL;
  g_autofree char *joined = NULL;

  g_assert_true (
      g_menu_model_get_item_attribute (recent, index, G_MENU_ATTRIBUTE_TARGET, "^as", &uris));
  joined = g_strjoinv (" ", uris);
  g_assert_cmpstr (joined, ==, expected);
}

static QdWindow *
open_keeping_state (const char *pane, int width)
{
  QdWindow *window = qd_open_window ("kriging");
  int size[2];

  qd_window_keep_state (window);
  gtk_window_get_default_size (GTK_WINDOW (window), &size[0], &size[1]);
  g_assert_cmpint (size[0], ==, width);
  g_assert_cmpstr (qd_pane_get_name (qd_window_get_pane (window)), ==, pane);
  assert_recent (window, 0, "file:///data/my%20pass.cadu file:///data/words.xml");
  assert_recent (window, 1, "file:///data/caf%E9.png");
  assert_recent (window, 2, "file:///data/old.quadrant");
  assert_recent (window, 3, "file:///data/my%20pass.cadu file:///data/other.xml");
  assert_recent (window, 4, "file:///data/my%20pass.cadu");
  return window;
}

static void
test_window_ini (void)
{
  g_autofree char *path =
      g_build_filename (g_get_user_state_dir (), "quadrant", "window.ini", NULL);
  QdWindow *window;

  qd_write_test_file (
      path,
      "[Window]\nsize=1100;700;\nmaximized=false\npane=image\n"
      "recent=/data/my pass.cadu\\n/data/words.xml;file:///data/caf%E9.png;/data/old.quadrant;"
      "/data/my pass.cadu\\n/data/other.xml;/data/my pass.cadu;\n",
      -1);
  window = open_keeping_state ("image", 1100);
  g_assert_false (g_file_test (path, G_FILE_TEST_EXISTS));

  gtk_window_set_default_size (GTK_WINDOW (window), 1200, 700);
  qd_window_show_pane (window, "search");
  qd_close_window (window);
  qd_close_window (open_keeping_state ("search", 1200));
}

int
main (int argc, char **argv)
{
  qd_window_test_init_quiet (&argc, &argv);
  g_test_add_func ("/migration/workspace", test_a_version_1_workspace);
  g_test_add_func ("/migration/window-ini", test_window_ini);
  return g_test_run ();
}
