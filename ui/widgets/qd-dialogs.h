/* What comes up over the window: file choosers, toasts and popovers. */

#pragma once

#include <adwaita.h>

typedef enum
{
  QD_CHOOSE_FILES,
  QD_CHOOSE_FILE,
  QD_CHOOSE_NEW_FILE,
  QD_CHOOSE_FOLDER,
} QdChoice;

typedef void (*QdChosenFunc) (gpointer widget, const char *const *paths, gconstpointer data);

/* A new file takes a @name or a path to suggest. @chosen gets at least one path and @data, and is
 * not called if the user cancels or the window closes. */
void qd_choose_files (gpointer widget,
                      const char *title,
                      QdChoice choice,
                      const char *name,
                      QdChosenFunc chosen,
                      gconstpointer data);

/* Hands @files to @use, unless there are none or one is not on this computer. */
void qd_use_files (gpointer widget, GListModel *files, QdChosenFunc use, gconstpointer data);

/* Plain text. Does nothing for a widget whose window is closed. */
void qd_show_toast (gpointer widget, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* For the "show" signal of a popover whose child is a scrolled window. By itself that would ask for
 * the height of its content as if no line wrapped. */
void qd_popover_fit_height (GtkPopover *popover);
