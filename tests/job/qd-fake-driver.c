#include "qd-fake-driver.h"

#include <malloc.h>
#include <stdatomic.h>

static QdFault planned;
static guint n_spared, n_uploads;
static atomic_size_t n_bytes;
static const QdDriver driver;

static gboolean
survives (QdFault chance, GError **error)
{
  if (chance != planned)
    return TRUE;
  if (n_spared == 0)
    return qd_fail (error, QD_ERROR_DEVICE, "The fake GPU failed.");
  n_spared--;
  return TRUE;
}

static gboolean
enumerate (GPtrArray *devices, GError **error)
{
  g_ptr_array_add (devices, qd_device_new (&driver, NULL,
                                           &(QdDeviceInfo){ .name = "Fake GPU",
                                                            .is_gpu = TRUE,
                                                            .has_double = TRUE,
                                                            .memory_bytes = G_MAXUINT32,
                                                            .max_buffer_bytes = G_MAXUINT32 }));
  return TRUE;
}

static gboolean
open_device (QdDevice *device, GError **error)
{
  return TRUE;
}

static gpointer
build (QdDevice *device, const char *program, GError **error)
{
  return survives (QD_FAULT_BUILD, error) ? device : NULL;
}

static gpointer
kernel_new (QdDevice *device, gpointer program, const char *name, GError **error)
{
  return (gpointer) g_intern_string (name);
}

static gpointer
stream_new (QdDevice *device, GError **error)
{
  return device;
}

static gpointer
buffer_new (QdDevice *device, gsize size, GError **error)
{
  gpointer buffer = survives (QD_FAULT_ALLOCATE, error) ? g_malloc0 (size) : NULL;

  n_bytes += malloc_usable_size (buffer);
  return buffer;
}

static void
buffer_free (QdDevice *device, gpointer buffer)
{
  n_bytes -= malloc_usable_size (buffer);
  g_free (buffer);
}

static gpointer
pinned_new (QdDevice *device, gsize size, gpointer *handle)
{
  return NULL;
}

static gboolean
upload (QdDevice *device,
        QdStreamCommand command,
        gpointer buffer,
        gsize offset,
        gconstpointer source,
        gsize size,
        GError **error)
{
  memcpy ((guint8 *) buffer + offset, source, size);
  n_uploads++;
  return survives (QD_FAULT_UPLOAD, error);
}

/* A download that fails leaves rubbish behind, as a real one may. */
static gboolean
download (QdDevice *device,
          QdStreamCommand command,
          gpointer buffer,
          gsize offset,
          gpointer target,
          gsize size,
          GError **error)
{
  const gboolean works = survives (QD_FAULT_DOWNLOAD, error);

  if (works)
    memcpy (target, (guint8 *) buffer + offset, size);
  else
    memset (target, 0xEE, size);
  return works;
}

static gboolean
launch (QdDevice *device,
        QdStreamCommand command,
        gpointer kernel,
        const QdLaunch *shape,
        const QdArgument *arguments,
        guint n_arguments,
        GError **error)
{
  const gboolean is_probe = g_str_equal (kernel, "qd_probe");
  guint32 *values, count;

  if (!is_probe && !g_str_equal (kernel, "fake_triple"))
    return qd_fail (error, QD_ERROR_DEVICE, "The fake GPU failed.");

  values = *(guint32 *const *) arguments[0].value;
  count = survives (QD_FAULT_WRONG_ANSWER, NULL)
              ? *(const guint32 *) arguments[1].value + !survives (QD_FAULT_OVERRUN, NULL)
              : 0;
  for (guint32 i = 0; i < count; i++)
    values[i] = is_probe ? values[i] * values[i] + i : 3 * values[i];
  return survives (QD_FAULT_LAUNCH, error);
}

static gboolean
wait_for_stream (QdDevice *device, gpointer stream, GError **error)
{
  if (!survives (QD_FAULT_LASTING, NULL))
    return qd_device_switch_off (device, "The fake GPU failed.", error);
  return survives (QD_FAULT_WAIT, error);
}

static const QdDriver driver = {
  .backend = "cuda",
  .enumerate = enumerate,
  .open = open_device,
  .build = build,
  .kernel_new = kernel_new,
  .stream_new = stream_new,
  .buffer_new = buffer_new,
  .buffer_free = buffer_free,
  .pinned_new = pinned_new,
  .upload = upload,
  .download = download,
  .launch = launch,
  .wait = wait_for_stream,
};

void
qd_fake_driver_install (void)
{
  qd_devices_set_drivers ((const QdDriver *[]){ &driver }, 1);
}

void
qd_fake_driver_fail (QdFault fault, guint spared)
{
  planned = fault;
  n_spared = spared;
}

guint
qd_fake_driver_count_uploads (void)
{
  return n_uploads;
}

gsize
qd_fake_driver_count_bytes (void)
{
  return n_bytes;
}
