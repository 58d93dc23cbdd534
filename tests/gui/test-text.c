/* Text from files and from their names is shown as it is, in every pane. Markup that Pango cannot
 * parse would be a fatal warning, and markup that it can would not be found again. */

#include "qd-proofs.h"
#include "qd-window-driver.h"
#include "qd-workloads.h"

#include <glib/gstdio.h>

#define TEXT "<i>&amp;%s_a"

typedef struct
{
  const char *pane;
  const char *word;       /* in the example's last file */
  gboolean is_in_a_label; /* and not only drawn */
} Case;

static void
replace_in_file (const char *path, const char *word)
{
  g_autofree char *text = NULL;
  g_autofree char *escaped = g_markup_escape_text ("word" TEXT, -1);
  g_autoptr (GString) contents = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  contents = g_string_new (text);
  g_assert_cmpuint (
      g_string_replace (contents, word, g_str_has_suffix (path, ".xml") ? escaped : "word" TEXT, 0),
      >, 0);
  g_assert_true (g_file_set_contents (path, contents->str, contents->len, NULL));
}

static void
test_text_stays_text (gconstpointer data)
{
  const Case *test = data;
  g_autofree char *folder = g_build_filename (g_get_user_data_dir (), test->pane, NULL);
  g_autofree char *exported = NULL;
  g_autofree char *refused = g_build_filename (folder, "out" TEXT ".unknown", NULL);
  QdWindow *window = qd_open_window (test->pane);
  QdPane *pane = qd_window_get_pane (window);
  QdModel *model = qd_pane_get_model (pane);
  g_auto (GStrv) paths = NULL;
  char *renamed;

  g_mkdir_with_parents (folder, 0700);
  paths = qd_proofs_find (test->pane)->write_example (folder, 1, NULL);
  if (test->word != NULL)
    replace_in_file (paths[g_strv_length (paths) - 1], test->word);
  renamed = g_build_filename (folder, "in" TEXT "\xFF", NULL);
  g_assert_no_errno (g_rename (paths[0], renamed));
  g_free (paths[0]);
  paths[0] = renamed;

  qd_window_open (window, (const char *const *) paths);
  qd_wait_until (qd_shows_text (pane, "in" TEXT));
  if (g_str_equal (test->pane, "search"))
    qd_model_set_param (model, "pattern", TEXT, NULL);
  if (test->is_in_a_label)
    qd_wait_until (qd_shows_text (pane, "word" TEXT));

  qd_activate (window, "export-to", refused);
  qd_wait_until (qd_window_get_error (window) != NULL);
  g_assert_true (qd_shows_text (pane, "out" TEXT ".unknown"));

  exported = g_strconcat (folder, "/out" TEXT,
                          qd_scene_get_usual_format (qd_model_get_scene (model)), NULL);
  qd_activate (window, "export-to", exported);
  qd_wait_until (qd_shows_text (window, "Saved “out" TEXT));
  qd_close_window (window);
}

int
main (int argc, char **argv)
{
  static const Case cases[] = {
    { "kriging", "Rainfall", TRUE }, { "image" }, { "telemetry", "BATTERY_VOLTAGE" }, { "flow" },
    { "search", "watchdog", TRUE },
  };

  qd_window_test_init (&argc, &argv);
  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++)
    {
      g_autofree char *path = g_strconcat ("/text/", test->pane, NULL);

      g_test_add_data_func (path, test, test_text_stays_text);
    }
  return g_test_run ();
}
