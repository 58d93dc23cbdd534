#include "qd-recent-files.h"

#include "qd-path.h"

#define MAX_ITEMS 8
#define MAX_LABEL_CHARS 48

void
qd_recent_files_add (const char *const *files)
{
  g_auto (GStrv) uris = g_new0 (char *, g_strv_length ((GStrv) files) + 1);
  g_autofree char *all = NULL, *key = NULL, *type = g_content_type_guess (files[0], NULL, 0, NULL);

  for (guint i = 0; files[i] != NULL; i++)
    {
      g_autofree char *path = qd_path_make_absolute (files[i], NULL);

      uris[i] = g_str_has_prefix (files[i], "file:///") ? g_strdup (files[i])
                                                        : g_filename_to_uri (path, NULL, NULL);
    }
  all = g_strjoinv (" ", uris);

  /* The list has one entry for each URI. Files that were opened together get a URI of their own,
   * which means nothing to other programs and so is private. */
  key = uris[1] != NULL ? g_strdup_printf ("%s#%x", uris[0], g_str_hash (all)) : g_strdup (uris[0]);

  /* GTK keeps the list in this folder, and does not make it. */
  g_mkdir_with_parents (g_get_user_data_dir (), 0700);
  gtk_recent_manager_add_full (gtk_recent_manager_get_default (), key,
                               &(GtkRecentData){ .description = all,
                                                 .mime_type = type,
                                                 .app_name = "Quadrant",
                                                 .app_exec = "quadrant %f",
                                                 .groups = (char *[]){ QD_APP_ID, NULL },
                                                 .is_private = uris[1] != NULL });
}

/* A menu is as wide as its longest label, so that loses its middle. */
static GString *
make_label (const char *uri)
{
  g_autofree char *path = g_filename_from_uri (uri, NULL, NULL);
  g_autofree char *name = g_filename_display_basename (path != NULL ? path : uri);
  const glong length = g_utf8_strlen (name, -1);
  GString *label = g_string_new (name);

  if (length > MAX_LABEL_CHARS)
    g_string_append_printf (
        g_string_truncate (label, g_utf8_offset_to_pointer (name, MAX_LABEL_CHARS / 2) - name),
        "…%s", g_utf8_offset_to_pointer (name, length - MAX_LABEL_CHARS / 2));
  g_string_replace (label, "_", "__", 0);
  return label;
}

static void
append_item (GMenu *menu, GtkRecentInfo *entry)
{
  const char *all = gtk_recent_info_get_description (entry), *key = gtk_recent_info_get_uri (entry);
  g_auto (GStrv) uris = g_strsplit (
      all != NULL && *all != '\0' && gtk_recent_info_get_private_hint (entry) ? all : key, " ", -1);
  g_autoptr (GString) label = make_label (uris[0]);
  g_autoptr (GMenuItem) item =
      g_menu_item_new (g_string_append (label, uris[1] != NULL ? " …" : "")->str, NULL);

  g_menu_item_set_action_and_target (item, "win.open-files", "^as", uris);
  g_menu_append_item (menu, item);
}

static int
compare_latest_first (gconstpointer a, gconstpointer b)
{
  return g_date_time_compare (gtk_recent_info_get_modified ((GtkRecentInfo *) b),
                              gtk_recent_info_get_modified ((GtkRecentInfo *) a));
}

void
qd_recent_files_list (GMenu *menu)
{
  g_autolist (GtkRecentInfo) entries = g_list_sort (
      gtk_recent_manager_get_items (gtk_recent_manager_get_default ()), compare_latest_first);

  g_menu_remove_all (menu);
  for (const GList *entry = entries; entry != NULL; entry = entry->next)
    if (gtk_recent_info_has_group (entry->data, QD_APP_ID)
        && g_menu_model_get_n_items (G_MENU_MODEL (menu)) < MAX_ITEMS)
      append_item (menu, entry->data);
}
