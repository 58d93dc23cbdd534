#include "qd-in-use.h"

#include <glib/gstdio.h>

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

gboolean
qd_in_use_check (const char *path, GError **error)
{
  g_auto (GStrv) paths = list_marked ();
  GStatBuf output, input;

  if (paths[0] == NULL || g_stat (path, &output) != 0 || !S_ISREG (output.st_mode))
    return TRUE;

  for (guint i = 0; paths[i] != NULL; i++)
    if (g_stat (paths[i], &input) == 0 && input.st_dev == output.st_dev
        && input.st_ino == output.st_ino)
      {
        g_autofree char *name = g_filename_display_name (path);

        return qd_fail (error, QD_ERROR_OUTPUT,
                        _ ("“%s” is an input, and will not be overwritten. Choose another name."),
                        name);
      }
  return TRUE;
}

void
qd_in_use_exempt (const QdInUse *own)
{
  exempt = own;
}
