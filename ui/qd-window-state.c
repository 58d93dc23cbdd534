/* What outlasts a window: its size and its recent files by themselves, and a workspace on request.
 */

#include "qd-window-private.h"

#include "qd-background.h"
#include "qd-file.h"
#include "qd-path.h"

#define MAX_RECENT 8
#define MAX_LABEL_CHARS 48
#define GROUP "Window"

static char *
get_state_path (void)
{
  return g_build_filename (g_get_user_state_dir (), "quadrant", "window.ini", NULL);
}

/* A menu is as wide as its longest label, so that loses its middle. */
static GString *
make_label (const char *entry)
{
  g_autofree char *path = g_filename_from_uri (entry, NULL, NULL);
  g_autofree char *name = g_filename_display_basename (path != NULL ? path : entry);
  const glong length = g_utf8_strlen (name, -1);
  GString *label = g_string_new (name);

  if (length > MAX_LABEL_CHARS)
    g_string_append_printf (
        g_string_truncate (label, g_utf8_offset_to_pointer (name, MAX_LABEL_CHARS / 2) - name),
        "…%s", g_utf8_offset_to_pointer (name, length - MAX_LABEL_CHARS / 2));
  g_string_replace (label, "_", "__", 0);
  return label;
}

/* An entry is a set of files that were opened together, one to a line. A name that would not be one
 * line of UTF-8 is a URI. */
static void
fill_recent_menu (QdWindow *self)
{
  g_menu_remove_all (self->recent_menu);
  for (guint i = 0; i < self->recent->len; i++)
    {
      g_auto (GStrv) paths = g_strsplit (self->recent->pdata[i], "\n", -1);
      g_autoptr (GString) label = make_label (paths[0]);
      g_autoptr (GMenuItem) item = NULL;

      if (paths[1] != NULL)
        g_string_append (label, " …");
      item = g_menu_item_new (label->str, NULL);
      g_menu_item_set_action_and_target_value (
          item, "win.open-files", g_variant_new_strv ((const char *const *) paths, -1));
      g_menu_append_item (self->recent_menu, item);
    }
}

void
qd_window_add_recent (QdWindow *self, const char *const *paths)
{
  g_autoptr (GString) entry = g_string_new (NULL);
  guint index;

  for (guint i = 0; paths[i] != NULL; i++)
    {
      g_autofree char *absolute = qd_path_make_absolute (paths[i], NULL);
      g_autofree char *uri =
          strchr (absolute, '\n') != NULL || !g_utf8_validate (absolute, -1, NULL)
              ? g_filename_to_uri (absolute, NULL, NULL)
              : NULL;

      g_string_append_printf (entry, "%s%s", i > 0 ? "\n" : "", uri != NULL ? uri : absolute);
    }

  if (g_ptr_array_find_with_equal_func (self->recent, entry->str, g_str_equal, &index))
    g_ptr_array_remove_index (self->recent, index);
  g_ptr_array_insert (self->recent, 0, g_strdup (entry->str));
  g_ptr_array_set_size (self->recent, MIN (self->recent->len, MAX_RECENT));
  fill_recent_menu (self);
}

void
qd_window_remember_workspace (QdWindow *self, const char *path)
{
  g_free (self->workspace_path);
  self->workspace_path = qd_path_make_absolute (path, NULL);
  if (self->panes != NULL)
    qd_window_add_recent (self, (const char *[]){ path, NULL });
}

static void
write_state (gpointer file)
{
  g_autofree char *path = get_state_path ();
  g_autofree char *folder = g_path_get_dirname (path);

  if (qd_file_make_folder (folder, NULL))
    g_key_file_save_to_file (file, path, NULL);
}

static void
state_written (gpointer owner, gpointer file)
{
}

static void
save_state (QdWindow *self)
{
  GKeyFile *file = g_key_file_new ();
  int size[2];

  gtk_window_get_default_size (GTK_WINDOW (self), &size[0], &size[1]);
  g_key_file_set_integer_list (file, GROUP, "size", size, 2);
  g_key_file_set_boolean (file, GROUP, "maximized", gtk_window_is_maximized (GTK_WINDOW (self)));
  g_key_file_set_string (file, GROUP, "pane", qd_window_get_shown (self));
  g_key_file_set_string_list (file, GROUP, "recent", (const char *const *) self->recent->pdata,
                              self->recent->len);
  qd_background_run (self, write_state, state_written, file, (GDestroyNotify) g_key_file_unref);
}

void
qd_window_keep_state (QdWindow *self)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autofree char *path = get_state_path ();
  g_autofree char *pane = NULL;
  g_autofree int *size = NULL;
  g_auto (GStrv) recent = NULL;
  gsize n = 0;

  g_signal_connect (self, "unmap", G_CALLBACK (save_state), NULL);
  if (!g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL))
    return;

  size = g_key_file_get_integer_list (file, GROUP, "size", &n, NULL);
  if (n == 2)
    gtk_window_set_default_size (GTK_WINDOW (self), CLAMP (size[0], 1, 8192),
                                 CLAMP (size[1], 1, 8192));
  if (g_key_file_get_boolean (file, GROUP, "maximized", NULL))
    gtk_window_maximize (GTK_WINDOW (self));
  if ((pane = g_key_file_get_string (file, GROUP, "pane", NULL)) != NULL)
    qd_window_show_pane (self, pane);

  recent = g_key_file_get_string_list (file, GROUP, "recent", NULL, NULL);
  for (guint i = 0; recent != NULL && recent[i] != NULL && i < MAX_RECENT; i++)
    if (*recent[i] != '\0')
      g_ptr_array_add (self->recent, g_strdup (recent[i]));
  fill_recent_menu (self);
}

QdWorkspace *
qd_window_capture_workspace (QdWindow *self)
{
  QdWorkspace *workspace = qd_workspace_new ();

  workspace->shown = g_strdup (qd_window_get_shown (self));
  qd_lab_save (self->lab, workspace);
  for (guint i = 0; i < self->panes->len; i++)
    {
      QdPaneState *state = qd_pane_save (self->panes->pdata[i]);

      if (state != NULL)
        g_ptr_array_add (workspace->panes, state);
    }
  return workspace;
}

void
qd_window_restore_workspace (QdWindow *self, const QdWorkspace *workspace, QdReport *run)
{
  for (guint i = 0; i < self->panes->len; i++)
    for (guint k = 0; k < workspace->panes->len; k++)
      if (g_str_equal (((QdPaneState *) workspace->panes->pdata[k])->workload->name,
                       qd_pane_get_name (self->panes->pdata[i])))
        qd_pane_restore (self->panes->pdata[i], workspace->panes->pdata[k]);
  qd_lab_restore (self->lab, workspace, run);
  qd_window_show_pane (self, workspace->shown);
  for (guint i = 0; i < MIN (workspace->warnings->len, 5); i++)
    qd_show_toast (self, "%s", (char *) workspace->warnings->pdata[i]);
}
