/* Opens a device, proves it with a known answer, and builds programs for it. */

#include "qd-device-private.h"
#include "qd-devices.h"
#include "qd-queue.h"

#define PROBE_VALUES 100

const QdProgram qd_probe_program = { "probe" };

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
