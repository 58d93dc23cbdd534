/* The registry: the only place that knows which drivers exist. */

#include "qd-devices.h"

#include "qd-device-private.h"
#include "qd-memory.h"

#define MAX_DRIVERS 4

#if !QD_HAVE_CUDA
static gboolean
no_cuda (GPtrArray *devices, GError **error)
{
  return qd_fail (
      error, QD_ERROR_DEVICE,
      _ ("This build has no CUDA: nvcc was missing or switched off. Install the CUDA toolkit and build again."));
}

const QdDriver qd_cuda_driver = { "cuda", no_cuda };
#endif

#if !QD_HAVE_OPENCL
static gboolean
no_opencl (GPtrArray *devices, GError **error)
{
  return qd_fail (error, QD_ERROR_DEVICE,
                  _ ("This build has no OpenCL: its headers were missing or switched off."));
}

const QdDriver qd_opencl_driver = { "opencl", no_opencl };
#endif

typedef struct
{
  const QdDriver *driver;
  GMutex lock;
  GPtrArray *devices;
} Backend;

/* In order of preference. */
static Backend backends[MAX_DRIVERS + 1] = { { &qd_cuda_driver }, { &qd_opencl_driver } };
static atomic_bool started;

void
qd_devices_set_drivers (const QdDriver *const *drivers, guint n_drivers)
{
  g_return_if_fail (n_drivers <= MAX_DRIVERS);

  for (guint i = 0; i < MAX_DRIVERS; i++)
    backends[i].driver = i < n_drivers ? drivers[i] : NULL;
}

static int
gpus_first (gconstpointer a, gconstpointer b)
{
  return (*(QdDevice **) b)->info.is_gpu - (*(QdDevice **) a)->info.is_gpu;
}

static int
best_first (gconstpointer a, gconstpointer b)
{
  const QdDeviceInfo *one = &(*(QdDevice **) a)->info, *other = &(*(QdDevice **) b)->info;

  if (one->is_gpu != other->is_gpu)
    return gpus_first (a, b);
  if (one->is_integrated != other->is_integrated)
    return one->is_integrated - other->is_integrated;
  return (one->strength < other->strength) - (one->strength > other->strength);
}

void
qd_devices_sort_best_first (GPtrArray *devices)
{
  g_ptr_array_sort (devices, best_first);
}

static GPtrArray *
get_devices (Backend *backend)
{
  QD_LOCK_SCOPE (&backend->lock);
  g_autoptr (GError) error = NULL;

  if (backend->devices != NULL)
    return backend->devices;

  backend->devices = g_ptr_array_new ();
  if (!backend->driver->enumerate (backend->devices, &error))
    g_ptr_array_add (
        backend->devices,
        qd_device_new (backend->driver, NULL,
                       &(QdDeviceInfo){ .name = _ ("No device"), .problem = error->message }));

  g_ptr_array_sort (backend->devices, gpus_first);
  for (guint i = 0; i < backend->devices->len; i++)
    ((QdDevice *) backend->devices->pdata[i])->info.index = i;
  return backend->devices;
}

GPtrArray *
qd_devices_list (const char *backend_name)
{
  GPtrArray *list = g_ptr_array_new ();

  for (Backend *backend = backends; backend->driver != NULL; backend++)
    if (backend_name == NULL || g_str_equal (backend_name, backend->driver->backend))
      g_ptr_array_extend (list, get_devices (backend), NULL, NULL);
  return list;
}

GPtrArray *
qd_devices_list_gpus (void)
{
  GPtrArray *gpus = g_ptr_array_new ();
  gboolean is_found = FALSE;

  for (Backend *backend = backends; backend->driver != NULL && !is_found; backend++)
    {
      GPtrArray *devices = get_devices (backend);

      for (guint i = 0; i < devices->len; i++)
        {
          QdDevice *device = devices->pdata[i];

          if (device->info.is_gpu && qd_device_prepare (device, NULL, NULL))
            g_ptr_array_add (gpus, device);

          /* A card that was switched off does not come back through the next backend. */
          is_found |= gpus->len > 0 || !qd_device_check_switched_on (device, NULL);
        }
    }
  started = TRUE;
  return gpus;
}

void
qd_devices_release_memory (void)
{
  for (Backend *backend = backends; backend->driver != NULL; backend++)
    {
      QD_LOCK_SCOPE (&backend->lock);

      for (guint i = 0; backend->devices != NULL && i < backend->devices->len; i++)
        qd_device_trim_idle_queues (backend->devices->pdata[i], 0);
    }
  qd_memory_release_spares ();
}

gboolean
qd_devices_are_started (void)
{
  return started;
}
