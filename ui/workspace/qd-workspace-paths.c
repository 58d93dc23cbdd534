#include "qd-workspace-paths.h"

#include "qd-output.h"
#include "qd-path.h"

#include <stdlib.h>

#define URI_PREFIX "file:///"

/* JSON holds only UTF-8, so any other name follows this, escaped as in a URI. */
#define ESCAPED_PREFIX "./"

char *
qd_workspace_find_folder (const char *workspace_path)
{
  g_autofree char *absolute = qd_path_make_absolute (workspace_path, NULL);
  g_autofree char *target = qd_output_locate (absolute);

  return g_path_get_dirname (target);
}

/* The way from one real folder to another, which is empty or ends in a slash. */
static GString *
find_way (const char *from, const char *to, guint *n_steps_up)
{
  g_auto (GStrv) start = g_strsplit (from + 1, "/", -1);
  g_auto (GStrv) end = g_strsplit (to + 1, "/", -1);
  GString *way = g_string_new (NULL);
  guint shared = 0;

  while (start[shared] != NULL && g_strcmp0 (start[shared], end[shared]) == 0)
    shared++;
  *n_steps_up = g_strv_length (start) - shared;

  for (guint i = 0; i < *n_steps_up; i++)
    g_string_append (way, "../");
  for (guint i = shared; end[i] != NULL; i++)
    g_string_append_printf (way, "%s/", end[i]);
  return way;
}

/* Of the ways through each folder of @path, the one that climbs least, since it survives the most
 * moves. Among equals, the one that keeps the most of the user's links. */
static char *
make_relative (const char *path, const char *folder)
{
  g_autofree char *best = g_strdup (path);
  guint least = G_MAXUINT;

  for (const char *slash = strchr (path, '/'); slash != NULL; slash = strchr (slash + 1, '/'))
    {
      g_autofree char *through = g_strndup (path, slash + 1 - path);
      g_autofree char *real = realpath (through, NULL);
      guint n_steps_up = G_MAXUINT;
      g_autoptr (GString) way = real != NULL ? find_way (folder, real, &n_steps_up) : NULL;

      if (way != NULL && n_steps_up < least)
        {
          least = n_steps_up;
          g_free (best);
          best = g_strconcat (way->str, slash + 1, NULL);
        }
    }
  return g_steal_pointer (&best);
}

char *
qd_workspace_name_file (const char *path, const char *folder)
{
  g_autofree char *relative = make_relative (path, folder);
  g_autofree char *escaped = g_uri_escape_string (relative, "/", FALSE);

  return g_utf8_validate (relative, -1, NULL) ? g_steal_pointer (&relative)
                                              : g_strconcat (ESCAPED_PREFIX, escaped, NULL);
}

static char *
unescape (const char *name)
{
  g_autofree char *bytes =
      g_str_has_prefix (name, ESCAPED_PREFIX) ? g_uri_unescape_string (name, NULL) : NULL;
  char *from_uri =
      g_str_has_prefix (name, URI_PREFIX) ? g_filename_from_uri (name, NULL, NULL) : NULL;

  if (from_uri != NULL)
    return from_uri;
  return bytes != NULL && !g_utf8_validate (bytes, -1, NULL) ? g_steal_pointer (&bytes)
                                                             : g_strdup (name);
}

char *
qd_workspace_find_file (const char *name, const char *folder, const char *named_folder)
{
  g_autofree char *plain = unescape (name);
  g_autofree char *path = qd_path_make_absolute (plain, folder);
  g_autofree char *as_text =
      named_folder != NULL ? g_canonicalize_filename (plain, named_folder) : NULL;

  return as_text != NULL && !g_file_test (path, G_FILE_TEST_EXISTS)
                 && g_file_test (as_text, G_FILE_TEST_EXISTS)
             ? g_steal_pointer (&as_text)
             : g_steal_pointer (&path);
}
