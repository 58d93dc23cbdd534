#include "qd-device-private.h"

#include "qd-kernel-resources.h"

QdDevice *
qd_device_new (const QdDriver *driver, gpointer handle, const QdDeviceInfo *info)
{
  QdDevice *device = g_new0 (QdDevice, 1);

  device->driver = driver;
  device->handle = handle;
  device->info = *info;
  device->info.backend = driver->backend;
  device->info.name = g_strstrip (g_utf8_make_valid (info->name, -1));
  device->info.problem = g_strdup (info->problem);
  device->label = info->is_gpu || info->problem != NULL
                      ? g_strdup (device->info.name)
                      : g_strdup_printf ("%s (CPU)", device->info.name);
  device->programs = g_hash_table_new (NULL, NULL);
  device->idle_queues = g_ptr_array_new ();
  return device;
}

const QdDeviceInfo *
qd_device_get_info (const QdDevice *device)
{
  return &device->info;
}

gsize
qd_device_get_room (const QdDevice *device)
{
  return MIN (device->info.memory_bytes / 4, device->info.max_buffer_bytes - QD_GUARD_BYTES);
}

const char *
qd_device_get_label (const QdDevice *device)
{
  return device->label;
}

GBytes *
qd_device_lookup_embedded (const char *name, GError **error)
{
  g_autofree char *path = g_strconcat ("/app/quadrant/kernels/", name, NULL);

  return g_resource_lookup_data (qd_kernels_get_resource (), path, 0, error);
}

gpointer
qd_device_get_program (QdDevice *device, const QdProgram *program)
{
  QD_LOCK_SCOPE (&device->lock);

  return g_hash_table_lookup (device->programs, program);
}

gboolean
qd_device_check_switched_on (QdDevice *device, GError **error)
{
  QD_LOCK_SCOPE (&device->lock);

  return device->fatal_problem == NULL
         || qd_fail (error, QD_ERROR_DEVICE, "%s", device->fatal_problem);
}

gboolean
qd_device_switch_off (QdDevice *device, const char *cause, GError **error)
{
  g_mutex_lock (&device->lock);
  if (device->fatal_problem == NULL)
    device->fatal_problem = g_strdup_printf (
        _ ("%s The device is switched off until Quadrant is started again."), cause);
  g_mutex_unlock (&device->lock);
  return qd_device_check_switched_on (device, error);
}

gboolean
qd_device_suits (const QdDevice *device, const QdProgram *program)
{
  return !program->needs_double || device->info.has_double;
}
