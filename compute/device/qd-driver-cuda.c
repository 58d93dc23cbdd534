/* CUDA through the driver API, which is opened at run time so that the program starts anywhere. */

#include "qd-device-private.h"
#include "qd-library.h"

#include <cuda.h>

#define MAX_ARGUMENTS 32

/* The first release of NVIDIA's driver for the major version of CUDA that builds this. */
#define FIRST_DRIVER (CUDA_VERSION >= 13000 ? 580 : CUDA_VERSION >= 12000 ? 525 : 450)

/* The newest header asks for a version of this call that older drivers lack. */
#undef cuEventElapsedTime
CUresult cuEventElapsedTime (float *ms, CUevent start, CUevent end);

/* clang-format off */
#define CUDA_CALLS(X) \
  X (cuInit) X (cuGetErrorString) X (cuDeviceGetCount) X (cuDeviceGet) X (cuDeviceGetName) \
  X (cuDeviceTotalMem) X (cuDeviceGetAttribute) X (cuDevicePrimaryCtxRetain) X (cuCtxSetCurrent) \
  X (cuModuleLoadData) X (cuModuleGetFunction) X (cuLaunchKernel) \
  X (cuStreamCreate) X (cuStreamSynchronize) \
  X (cuMemAlloc) X (cuMemFree) X (cuMemHostAlloc) X (cuMemFreeHost) \
  X (cuMemcpyHtoDAsync) X (cuMemcpyDtoHAsync) \
  X (cuEventCreate) X (cuEventRecord) X (cuEventSynchronize) X (cuEventElapsedTime) \
  X (cuDriverGetVersion)

static struct { CUDA_CALLS (QD_LIBRARY_POINTER) } cuda;
/* clang-format on */

static QdLibrary library = { "libcuda.so.1", CUDA_CALLS (QD_LIBRARY_NAME), &cuda,
                             .is_global = TRUE };

typedef struct
{
  CUcontext context;
  GAsyncQueue *spare_timers;
} Context;

typedef struct
{
  CUevent start, end;
} Timer;

static const char *
describe (CUresult result)
{
  const char *text = NULL;

  cuda.cuGetErrorString (result, &text);
  return text != NULL ? text : _ ("unknown error");
}

/* After these the driver refuses all further work until the process ends. */
static gboolean
is_lasting (CUresult result)
{
  switch (result)
    {
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_UNKNOWN: /* as after a laptop's suspend */
      return TRUE;
    default:
      return FALSE;
    }
}

static char *
describe_old_driver (const QdDeviceInfo *info)
{
  return g_strdup_printf (
      _ ("This build is for CUDA %d.%d, but the NVIDIA driver is for CUDA %s. Install driver version %d or later, or use the card through OpenCL."),
      CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10, info->driver, FIRST_DRIVER);
}

static gboolean
check (QdDevice *device, CUresult result, GError **error)
{
  g_autofree char *cause = NULL;

  if (result == CUDA_SUCCESS)
    return TRUE;

  cause = g_strdup_printf (_ ("CUDA failed on %s: %s."), device->label, describe (result));
  if (is_lasting (result))
    return qd_device_switch_off (device, cause, error);

  /* A card that the build has no machine code for needs a driver as new as the compiler. */
  if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
    return qd_fail (
        error, QD_ERROR_DEVICE,
        _ ("%s needs an NVIDIA driver for CUDA %d.%d, and the installed one is for CUDA %s."),
        device->label, CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10, device->info.driver);
  return qd_fail (error, QD_ERROR_DEVICE, "%s", cause);
}

/* The driver keeps the current context per thread, and lanes change threads. */
static Context *
enter (QdDevice *device)
{
  Context *context = device->context;

  cuda.cuCtxSetCurrent (context->context);
  return context;
}

static gboolean
enumerate (GPtrArray *devices, GError **error)
{
  CUresult result;
  int count = 0;

  if (!qd_library_load (&library, NULL))
    return qd_fail (error, QD_ERROR_DEVICE,
                    _ ("No NVIDIA driver was found: libcuda.so.1 is missing or too old."));
  if ((result = cuda.cuInit (0)) != CUDA_SUCCESS
      || (result = cuda.cuDeviceGetCount (&count)) != CUDA_SUCCESS)
    return qd_fail (error, QD_ERROR_DEVICE, _ ("The NVIDIA driver did not start: %s."),
                    describe (result));

  for (int i = 0; i < count; i++)
    {
      char name[256] = "";
      QdDeviceInfo info = { .name = name, .is_gpu = TRUE, .has_double = TRUE };
      int major = 0, minor = 0, version = 0;
      g_autofree char *too_old = NULL;
      size_t memory = 0;
      CUdevice handle;

      cuda.cuDeviceGet (&handle, i);
      cuda.cuDeviceGetName (name, sizeof name, handle);
      cuda.cuDeviceTotalMem (&memory, handle);
      cuda.cuDeviceGetAttribute (&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle);
      cuda.cuDeviceGetAttribute (&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle);
      cuda.cuDriverGetVersion (&version);
      g_snprintf (info.driver, sizeof info.driver, "%d.%d", version / 1000, version % 1000 / 10);
      info.memory_bytes = info.max_buffer_bytes = memory;
      if (major * 10 + minor < 75)
        info.problem = _ ("This card is older than compute capability 7.5. Use it through OpenCL.");
      else if (version / 1000 < CUDA_VERSION / 1000)
        info.problem = too_old = describe_old_driver (&info);
      g_ptr_array_add (devices, qd_device_new (&qd_cuda_driver, GINT_TO_POINTER (handle), &info));
    }
  return count > 0 || qd_fail (error, QD_ERROR_DEVICE, _ ("The NVIDIA driver found no GPU."));
}

static gboolean
open_device (QdDevice *device, GError **error)
{
  Context *context = device->context = g_new0 (Context, 1);

  context->spare_timers = g_async_queue_new ();
  return check (device,
                cuda.cuDevicePrimaryCtxRetain (&context->context, GPOINTER_TO_INT (device->handle)),
                error);
}

static gpointer
build (QdDevice *device, const char *program, GError **error)
{
  g_autofree char *name = g_strconcat (program, ".fatbin", NULL);
  g_autoptr (GBytes) image = qd_device_lookup_embedded (name, error);
  CUmodule module;

  enter (device);
  return image != NULL
                 && check (device, cuda.cuModuleLoadData (&module, g_bytes_get_data (image, NULL)),
                           error)
             ? module
             : NULL;
}

static gpointer
kernel_new (QdDevice *device, gpointer program, const char *name, GError **error)
{
  CUfunction function;

  enter (device);
  return check (device, cuda.cuModuleGetFunction (&function, program, name), error) ? function
                                                                                    : NULL;
}

static gpointer
stream_new (QdDevice *device, GError **error)
{
  CUstream stream;

  enter (device);
  return check (device, cuda.cuStreamCreate (&stream, CU_STREAM_NON_BLOCKING), error) ? stream
                                                                                      : NULL;
}

static gpointer
buffer_new (QdDevice *device, gsize size, GError **error)
{
  CUdeviceptr address;

  enter (device);
  return check (device, cuda.cuMemAlloc (&address, size), error) ? (gpointer) address : NULL;
}

static void
buffer_free (QdDevice *device, gpointer buffer)
{
  enter (device);
  cuda.cuMemFree ((CUdeviceptr) buffer);
}

static gpointer
pinned_new (QdDevice *device, gsize size, gpointer *handle)
{
  gpointer memory;

  enter (device);
  return cuda.cuMemHostAlloc (&memory, size, CU_MEMHOSTALLOC_PORTABLE) == CUDA_SUCCESS ? memory
                                                                                       : NULL;
}

static void
pinned_free (QdDevice *device, gpointer memory, gpointer handle)
{
  enter (device);
  cuda.cuMemFreeHost (memory);
}

static void
start_timer (QdDevice *device, QdStreamCommand command)
{
  Timer *timer = g_async_queue_try_pop (enter (device)->spare_timers);

  if (timer == NULL)
    {
      timer = g_new0 (Timer, 1);
      cuda.cuEventCreate (&timer->start, CU_EVENT_DEFAULT);
      cuda.cuEventCreate (&timer->end, CU_EVENT_DEFAULT);
    }
  cuda.cuEventRecord (timer->start, command.stream);
  *command.timer = timer;
}

static gboolean
end_command (QdDevice *device, QdStreamCommand command, CUresult result, GError **error)
{
  cuda.cuEventRecord (((Timer *) *command.timer)->end, command.stream);
  return check (device, result, error);
}

static double
timer_offset (QdDevice *device, gpointer earlier, gpointer timer)
{
  float ms = 0;

  enter (device);
  cuda.cuEventElapsedTime (&ms, ((Timer *) earlier)->start, ((Timer *) timer)->start);
  return ms;
}

static void
timer_wait (QdDevice *device, gpointer timer)
{
  enter (device);
  cuda.cuEventSynchronize (((Timer *) timer)->end);
}

static double
timer_finish (QdDevice *device, gpointer data, GError **error)
{
  Context *context = enter (device);
  Timer *timer = data;
  float ms = 0;

  cuda.cuEventElapsedTime (&ms, timer->start, timer->end);
  g_async_queue_push (context->spare_timers, timer);
  return ms;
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
  start_timer (device, command);
  return end_command (
      device, command,
      cuda.cuMemcpyHtoDAsync ((CUdeviceptr) buffer + offset, source, size, command.stream), error);
}

static gboolean
download (QdDevice *device,
          QdStreamCommand command,
          gpointer buffer,
          gsize offset,
          gpointer target,
          gsize size,
          GError **error)
{
  start_timer (device, command);
  return end_command (
      device, command,
      cuda.cuMemcpyDtoHAsync (target, (CUdeviceptr) buffer + offset, size, command.stream), error);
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
  gpointer values[MAX_ARGUMENTS];

  g_assert (n_arguments <= MAX_ARGUMENTS);
  for (guint i = 0; i < n_arguments; i++)
    values[i] = (gpointer) arguments[i].value;

  start_timer (device, command);
  return end_command (device, command,
                      cuda.cuLaunchKernel (kernel, shape->items[0] / shape->group[0],
                                           shape->items[1] / shape->group[1], 1, shape->group[0],
                                           shape->group[1], 1, 0, command.stream, values, NULL),
                      error);
}

static gboolean
wait_for_stream (QdDevice *device, gpointer stream, GError **error)
{
  enter (device);
  return check (device, cuda.cuStreamSynchronize (stream), error);
}

const QdDriver qd_cuda_driver = {
  .backend = "cuda",
  .enumerate = enumerate,
  .open = open_device,
  .build = build,
  .kernel_new = kernel_new,
  .stream_new = stream_new,
  .buffer_new = buffer_new,
  .buffer_free = buffer_free,
  .pinned_new = pinned_new,
  .pinned_free = pinned_free,
  .upload = upload,
  .download = download,
  .launch = launch,
  .wait = wait_for_stream,
  .timer_offset = timer_offset,
  .timer_wait = timer_wait,
  .timer_finish = timer_finish,
};
