#include "qd-gdal-output.h"

#include "qd-output.h"

#include <errno.h>
#include <unistd.h>

struct _QdGdalOutput
{
  const char *path;
  QdOutput *output;
  int descriptor;
  int resize_errno;
  guint64 position;
};

static _Thread_local QdGdalOutput *current;

/* GDAL also looks for an old file and for sidecars, and finds none. */
static void *
open_file (void *data, const char *name, const char *access)
{
  return *access == 'w' ? current : NULL;
}

static vsi_l_offset
tell (void *file)
{
  return ((QdGdalOutput *) file)->position;
}

static int
seek (void *file, vsi_l_offset offset, int whence)
{
  QdGdalOutput *self = file;

  self->position = offset
                   + (whence == SEEK_CUR   ? self->position
                      : whence == SEEK_END ? (guint64) lseek (self->descriptor, 0, SEEK_END)
                                           : 0);
  return 0;
}

static size_t
read_items (void *file, void *buffer, size_t size, size_t count)
{
  QdGdalOutput *self = file;
  const gssize done = pread (self->descriptor, buffer, size * count, self->position);

  self->position += MAX (done, 0);
  return done > 0 ? done / size : 0;
}

static size_t
write_items (void *file, const void *buffer, size_t size, size_t count)
{
  QdGdalOutput *self = file;
  const guint64 offset = self->position;

  self->position += size * count;
  return qd_output_write_at (self->output, offset, buffer, size * count) ? count : 0;
}

static int
resize (void *file, vsi_l_offset size)
{
  QdGdalOutput *self = file;

  if (self->resize_errno == 0 && ftruncate (self->descriptor, size) != 0)
    self->resize_errno = errno;
  return self->resize_errno == 0 ? 0 : -1;
}

static int
do_nothing (void *file)
{
  return 0;
}

static gpointer
install (gpointer unused)
{
  VSIFilesystemPluginCallbacksStruct *calls = gdal.VSIAllocFilesystemPluginCallbacksStruct ();

  calls->open = open_file;
  calls->tell = tell;
  calls->seek = seek;
  calls->read = read_items;
  calls->write = write_items;
  calls->truncate = resize;
  calls->flush = calls->close = do_nothing;
  gdal.VSIInstallPluginHandler (QD_GDAL_OUTPUT_PREFIX, calls);
  gdal.VSIFreeFilesystemPluginCallbacksStruct (calls);
  return NULL;
}

QdGdalOutput *
qd_gdal_output_new (const char *path, GError **error)
{
  static GOnce once = G_ONCE_INIT;
  g_autoptr (QdGdalOutput) self = g_new0 (QdGdalOutput, 1);

  g_once (&once, install, NULL);
  self->path = path;
  if ((self->output = qd_output_new (path, error)) == NULL
      || (self->descriptor = qd_output_get_descriptor (self->output, error)) < 0)
    return NULL;
  gdal.CPLErrorReset ();
  return current = g_steal_pointer (&self);
}

void
qd_gdal_output_free (QdGdalOutput *self)
{
  current = NULL;
  g_clear_pointer (&self->output, qd_output_free);
  g_free (self);
}

gboolean
qd_gdal_output_commit (QdGdalOutput *self, gboolean is_complete, GError **error)
{
  const gboolean has_failed = !is_complete || gdal.CPLGetLastErrorType () >= CE_Failure;
  g_autofree char *message = qd_gdal_take_message ();

  if (self->resize_errno != 0)
    return qd_output_fail (self->path, g_strerror (self->resize_errno), error);
  if (!qd_output_check (self->output, error))
    return FALSE;
  return has_failed ? qd_output_fail (self->path, message, error)
                    : qd_output_commit (self->output, error);
}
