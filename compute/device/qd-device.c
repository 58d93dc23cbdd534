#include "qd-driver.h"

#include "qd-kernel-resources.h"
#include "qd-memory.h"

#include <gmodule.h>

#define PROBE_VALUES 100

const QdProgram qd_probe_program = { "probe" };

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

gboolean
qd_driver_load_library (const char *name, const QdSymbol *symbols, guint n_symbols)
{
  /* Symbols are looked up in the whole process, so that a preloaded tool such as Oclgrind gets the
   * calls. */
  GModule *process = g_module_open (name, 0) != NULL ? g_module_open (NULL, 0) : NULL;

  for (guint i = 0; process != NULL && i < n_symbols; i++)
    if (!g_module_symbol (process, symbols[i].name, symbols[i].address))
      return FALSE;
  return process != NULL;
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

static gboolean
build (QdDevice *device, const QdProgram *program, GError **error)
{
  gpointer built;

  if (qd_device_get_program (device, program) != NULL)
    return TRUE;
  if (!qd_device_suits (device, program))
    return qd_fail (error, QD_ERROR_UNSUITED, _ ("%s cannot compute in double precision."),
                    device->label);

  built = device->driver->build (device, program->name, error);
  if (built == NULL)
    return FALSE;

  g_mutex_lock (&device->lock);
  g_hash_table_insert (device->programs, (gpointer) program, built);
  g_mutex_unlock (&device->lock);
  return TRUE;
}

static gboolean
probe (QdDevice *device, GError **error)
{
  g_autoptr (QdQueue) queue = qd_queue_acquire (device, &qd_probe_program, 0, NULL);
  guint32 values[PROBE_VALUES];
  QdBuffer *buffer;

  for (guint i = 0; i < PROBE_VALUES; i++)
    values[i] = 3 * i;

  buffer = qd_queue_send (queue, 0, 0, values, sizeof values);
  qd_queue_launch (queue, "qd_probe", QD_LAUNCH_1D (PROBE_VALUES, 64),
                   QD_ARGS (QD_BUF (buffer), QD_U32 (PROBE_VALUES)));
  qd_queue_download (queue, buffer, 0, values, sizeof values);
  if (!qd_queue_wait (queue, error))
    return FALSE;

  for (guint i = 0; i < PROBE_VALUES; i++)
    if (values[i] != 9 * i * i + i)
      return qd_fail (error, QD_ERROR_DEVICE, _ ("%s gave a wrong answer to a test run."),
                      device->label);
  return TRUE;
}

gboolean
qd_device_prepare (QdDevice *device, const QdProgram *program, GError **error)
{
  if (device->info.problem != NULL)
    return qd_fail (error, QD_ERROR_DEVICE, "%s", device->info.problem);
  if (!qd_device_check_switched_on (device, error))
    return FALSE;

  /* A pane whose program is ready need not wait while another pane's is built. */
  if (program != NULL && qd_device_get_program (device, program) != NULL)
    return TRUE;

  QD_LOCK_SCOPE (&device->prepare_lock);
  if (!device->is_open && device->open_error == NULL)
    device->is_open = device->driver->open (device, &device->open_error)
                      && build (device, &qd_probe_program, &device->open_error)
                      && probe (device, &device->open_error);
  if (!device->is_open)
    return qd_fail (error, QD_ERROR_DEVICE, "%s", device->open_error->message);

  return program == NULL || build (device, program, error);
}
