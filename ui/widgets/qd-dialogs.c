#include "qd-dialogs.h"

#include "qd-base.h"

#define LINGER_MS 30000
#define MAX_POPOVER_HEIGHT 420

typedef struct
{
  gpointer widget;
  GtkNativeDialog *dialog;
  QdChosenFunc chosen;
  gconstpointer data;
} Request;

/* GTK 4.18's chooser crashes if it is destroyed while it is still asking about a folder. */
static void
request_free (gpointer data)
{
  g_autofree Request *request = data;

  g_signal_handlers_disconnect_by_data (request->dialog, request);
  gtk_native_dialog_hide (request->dialog);
  gtk_native_dialog_set_transient_for (request->dialog, NULL);
  g_timeout_add_once (LINGER_MS, g_object_unref, request->dialog);
}

void
qd_use_files (gpointer widget, GListModel *files, QdChosenFunc use, gconstpointer data)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  for (guint i = 0; i < g_list_model_get_n_items (files); i++)
    {
      g_autoptr (GFile) file = g_list_model_get_item (files, i);

      if (g_file_peek_path (file) == NULL)
        {
          qd_show_toast (widget, _ ("Only files on this computer can be used."));
          return;
        }
      g_ptr_array_add (paths, g_file_get_path (file));
    }
  if (paths->len > 0)
    use (widget, (const char *const *) paths->pdata, data);
}

static void
on_response (GtkFileChooser *chooser, int response, const Request *pending)
{
  const Request request = *pending;
  g_autoptr (GListModel) files =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_files (chooser) : NULL;

  g_object_set_data (request.widget, "request", NULL);
  if (files != NULL)
    qd_use_files (request.widget, files, request.chosen, request.data);
}

void
qd_choose_files (gpointer widget,
                 const char *title,
                 QdChoice choice,
                 const char *name,
                 QdChosenFunc chosen,
                 gconstpointer data)
{
  const GtkFileChooserAction action = choice == QD_CHOOSE_NEW_FILE ? GTK_FILE_CHOOSER_ACTION_SAVE
                                      : choice == QD_CHOOSE_FOLDER
                                          ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                          : GTK_FILE_CHOOSER_ACTION_OPEN;
  gpointer dialog = gtk_file_chooser_native_new (title, GTK_WINDOW (gtk_widget_get_root (widget)),
                                                 action, NULL, NULL);
  g_autoptr (GFile) file =
      name != NULL && g_path_is_absolute (name) ? g_file_new_for_path (name) : NULL;
  Request *request = g_memdup2 (&(Request){ widget, dialog, chosen, data }, sizeof *request);

  if (file != NULL)
    gtk_file_chooser_set_file (dialog, file, NULL);
  else if (name != NULL)
    gtk_file_chooser_set_current_name (dialog, name);
  if (choice == QD_CHOOSE_FILES)
    gtk_file_chooser_set_select_multiple (dialog, TRUE);

  g_object_set_data_full (widget, "request", request, request_free);
  g_signal_connect (dialog, "response", G_CALLBACK (on_response), request);
  g_signal_connect_object (widget, "unrealize", G_CALLBACK (gtk_native_dialog_hide), dialog,
                           G_CONNECT_SWAPPED);
  gtk_native_dialog_set_modal (dialog, TRUE);
  gtk_native_dialog_show (dialog);
}

static void
forget_toast (AdwToast *toast, GHashTable *waiting)
{
  g_hash_table_remove (waiting, adw_toast_get_title (toast));
}

/* Toasts wait their turn for seconds each, so one that is already in the queue is not added. */
static void
add_toast (AdwToastOverlay *overlay, const char *markup)
{
  GHashTable *waiting = g_object_get_data (G_OBJECT (overlay), "waiting");
  AdwToast *toast;

  if (waiting == NULL)
    {
      waiting = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
      g_object_set_data_full (G_OBJECT (overlay), "waiting", waiting,
                              (GDestroyNotify) g_hash_table_unref);
    }
  if (!g_hash_table_add (waiting, g_strdup (markup)))
    return;

  toast = adw_toast_new (markup);
  g_signal_connect (toast, "dismissed", G_CALLBACK (forget_toast), waiting);
  adw_toast_overlay_add_toast (overlay, toast);
}

void
qd_show_toast (gpointer widget, const char *format, ...)
{
  GtkRoot *root = gtk_widget_get_root (widget);
  g_autofree char *text = NULL;
  g_autofree char *valid = NULL;
  g_autofree char *markup = NULL;
  va_list arguments;

  if (!ADW_IS_APPLICATION_WINDOW (root) || !gtk_widget_get_realized (GTK_WIDGET (root)))
    return;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  valid = g_utf8_make_valid (text, -1);
  markup = g_markup_escape_text (valid, -1);
  add_toast (ADW_TOAST_OVERLAY (adw_application_window_get_content (ADW_APPLICATION_WINDOW (root))),
             markup);
}

void
qd_popover_fit_height (GtkPopover *popover)
{
  GtkScrolledWindow *scroller = GTK_SCROLLED_WINDOW (gtk_popover_get_child (popover));
  GtkWidget *content = gtk_scrolled_window_get_child (scroller);
  int width, height;

  gtk_widget_measure (content, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
  gtk_widget_measure (content, GTK_ORIENTATION_VERTICAL, width, NULL, &height, NULL, NULL);
  gtk_scrolled_window_set_min_content_height (scroller, MIN (height, MAX_POPOVER_HEIGHT));
}
