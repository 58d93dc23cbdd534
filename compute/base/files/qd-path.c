#include "qd-path.h"

#include <stdlib.h>

char *
qd_path_make_absolute (const char *path, const char *folder)
{
  g_autofree char *current = g_get_current_dir ();
  g_autofree char *base = folder != NULL ? qd_path_make_absolute (folder, NULL) : NULL;
  g_autofree char *whole = g_path_is_absolute (path)
                               ? g_strdup (path)
                               : g_build_filename (base != NULL ? base : current, path, NULL);
  g_autofree char *marked = g_strconcat (whole, "/", NULL);
  char *last_step_up = g_strrstr (marked, "/../");
  g_autofree char *reached = NULL, *joined = NULL;

  if (last_step_up == NULL)
    return g_canonicalize_filename (whole, NULL);

  /* The links after the last “..” keep their names. A path that cannot be resolved stays as it is,
   * so that opening it fails. */
  last_step_up[strlen ("/..")] = '\0';
  if ((reached = realpath (marked, NULL)) == NULL)
    return g_steal_pointer (&whole);
  joined = g_build_filename (reached, last_step_up + strlen ("/../"), NULL);
  return g_canonicalize_filename (joined, NULL);
}
