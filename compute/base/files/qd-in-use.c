#include "qd-in-use.h"

#include <glib/gstdio.h>
#include <unistd.h>

struct _QdInUse
{
  GStrv paths;
};

static GMutex lock;
static GList *marked;
static _Thread_local const QdInUse *exempt;

QdInUse *
qd_in_use_new (const char *const *paths)
{
  QdInUse *files = g_atomic_rc_box_new (QdInUse);
  QD_LOCK_SCOPE (&lock);

  files->paths = g_strdupv ((GStrv) paths);
  marked = g_list_prepend (marked, files);
  return files;
}

static void
in_use_clear (gpointer data)
{
  QdInUse *files = data;
  QD_LOCK_SCOPE (&lock);

  marked = g_list_remove (marked, files);
  g_strfreev (files->paths);
}

void
qd_in_use_unref (QdInUse *files)
{
  g_atomic_rc_box_release_full (files, in_use_clear);
}

/* A copy, so that no thread waits for the lock while a slow disk is asked. */
static GStrv
list_marked (void)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  QD_LOCK_SCOPE (&lock);

  for (const GList *link = marked; link != NULL; link = link->next)
    if (link->data != exempt)
      g_strv_builder_addv (paths, (const char **) ((const QdInUse *) link->data)->paths);
  return g_strv_builder_end (paths);
}

static gboolean
is_among (const GStatBuf *file, const char *const *paths)
{
  GStatBuf other;

  for (; *paths != NULL; paths++)
    if ((g_str_equal (*paths, "-") ? fstat (STDIN_FILENO, &other) : g_stat (*paths, &other)) == 0
        && other.st_dev == file->st_dev && other.st_ino == file->st_ino)
      return TRUE;
  return FALSE;
}

gboolean
qd_file_check_not_input (const char *path, const char *const *inputs, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_auto (GStrv) in_use = list_marked ();
  GStatBuf file;

  return g_stat (path, &file) != 0 || !S_ISREG (file.st_mode)
         || !(is_among (&file, inputs) || is_among (&file, (const char *const *) in_use))
         || qd_fail (error, QD_ERROR_OUTPUT,
                     _ ("“%s” is an input, and will not be overwritten. Choose another name."),
                     name);
}

gboolean
qd_in_use_check (const char *path, GError **error)
{
  return qd_file_check_not_input (path, (const char *[]){ NULL }, error);
}

void
qd_in_use_exempt (const QdInUse *own)
{
  exempt = own;
}
