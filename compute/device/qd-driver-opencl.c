/* OpenCL 1.2 through the ICD loader, which is opened at run time so that the program starts
 * anywhere. */

#include "qd-device-private.h"
#include "qd-library.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define MAX_PLATFORMS 16
#define MAX_DEVICES 64

/* clang-format off */
#define OPENCL_CALLS(X) \
  X (clGetPlatformIDs) X (clGetDeviceIDs) X (clGetDeviceInfo) X (clCreateContext) \
  X (clCreateProgramWithSource) X (clBuildProgram) X (clGetProgramBuildInfo) X (clReleaseProgram) \
  X (clCreateKernel) X (clSetKernelArg) X (clEnqueueNDRangeKernel) \
  X (clCreateCommandQueue) X (clFlush) X (clFinish) X (clCreateBuffer) X (clReleaseMemObject) \
  X (clEnqueueMapBuffer) X (clEnqueueUnmapMemObject) X (clEnqueueWriteBuffer) \
  X (clEnqueueReadBuffer) X (clGetEventInfo) X (clGetEventProfilingInfo) X (clReleaseEvent)

static struct { OPENCL_CALLS (QD_LIBRARY_POINTER) } cl;
/* clang-format on */

static QdLibrary library = { "libOpenCL.so.1", OPENCL_CALLS (QD_LIBRARY_NAME), &cl,
                             .is_global = TRUE };

typedef struct
{
  cl_context context;
  cl_command_queue mapping; /* for pinned memory */
} Context;

static cl_context
get_context (QdDevice *device)
{
  return ((Context *) device->context)->context;
}

static gboolean
check (QdDevice *device, cl_int status, GError **error)
{
  switch (status)
    {
    case CL_SUCCESS:
      return TRUE;
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
      return qd_fail (error, QD_ERROR_DEVICE, _ ("OpenCL ran out of memory on %s."), device->label);
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
      return qd_fail (error, QD_ERROR_UNSUITED,
                      _ ("This step needs larger work-groups than %s has."), device->label);
    default:
      return qd_fail (error, QD_ERROR_DEVICE, _ ("OpenCL failed on %s with error %d."),
                      device->label, status);
    }
}

static QdDevice *
describe_device (cl_device_id handle)
{
  char name[256] = "";
  QdDeviceInfo info = { .name = name };
  cl_device_type type = 0;
  cl_device_fp_config doubles = 0;
  cl_bool is_unified = CL_FALSE;
  cl_uint units = 0, megahertz = 0;
  cl_ulong memory = 0, largest = 0;

  cl.clGetDeviceInfo (handle, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
  cl.clGetDeviceInfo (handle, CL_DRIVER_VERSION, sizeof info.driver - 1, info.driver, NULL);
  cl.clGetDeviceInfo (handle, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  cl.clGetDeviceInfo (handle, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
  cl.clGetDeviceInfo (handle, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
  cl.clGetDeviceInfo (handle, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);
  cl.clGetDeviceInfo (handle, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified, NULL);
  cl.clGetDeviceInfo (handle, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
  cl.clGetDeviceInfo (handle, CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof megahertz, &megahertz, NULL);
  info.is_integrated = is_unified;
  info.strength = (double) units * MAX (megahertz, 1);
  info.is_gpu = (type & CL_DEVICE_TYPE_CPU) == 0;
  info.has_double = doubles != 0;
  info.memory_bytes = memory;
  info.max_buffer_bytes = MIN (largest, memory);
  return qd_device_new (&qd_opencl_driver, handle, &info);
}

static gboolean
enumerate (GPtrArray *devices, GError **error)
{
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint n_platforms = 0;

  if (!qd_library_load (&library, NULL))
    return qd_fail (error, QD_ERROR_DEVICE,
                    _ ("No OpenCL loader was found: libOpenCL.so.1 is missing."));
  if (cl.clGetPlatformIDs (MAX_PLATFORMS, platforms, &n_platforms) != CL_SUCCESS)
    n_platforms = 0;

  for (guint p = 0; p < MIN (n_platforms, MAX_PLATFORMS); p++)
    {
      cl_device_id handles[MAX_DEVICES];
      cl_uint n = 0;

      if (cl.clGetDeviceIDs (platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES, handles, &n)
          == CL_SUCCESS)
        for (guint i = 0; i < MIN (n, MAX_DEVICES); i++)
          g_ptr_array_add (devices, describe_device (handles[i]));
    }
  return devices->len > 0
         || qd_fail (
             error, QD_ERROR_DEVICE,
             _ ("No OpenCL driver offers a device. Install the one for your GPU, or PoCL for the CPU."));
}

static gpointer
stream_new (QdDevice *device, GError **error)
{
  cl_int status;
  cl_command_queue stream = cl.clCreateCommandQueue (get_context (device), device->handle,
                                                     CL_QUEUE_PROFILING_ENABLE, &status);

  return check (device, status, error) ? stream : NULL;
}

static gboolean
open_device (QdDevice *device, GError **error)
{
  Context *context = device->context = g_new0 (Context, 1);
  cl_device_id handle = device->handle;
  cl_int status;

  context->context = cl.clCreateContext (NULL, 1, &handle, NULL, NULL, &status);
  return check (device, status, error) && (context->mapping = stream_new (device, error)) != NULL;
}

/* Appends an embedded source with its #include "…" lines expanded: a driver has no include path. */
static gboolean
append_source (GString *source, const char *name, GError **error)
{
  g_autoptr (GBytes) bytes = qd_device_lookup_embedded (name, error);
  g_auto (GStrv) lines = NULL;

  if (bytes == NULL)
    return FALSE;

  lines = g_strsplit (g_bytes_get_data (bytes, NULL), "\n", -1);
  for (guint i = 0; lines[i] != NULL; i++)
    if (g_str_has_prefix (lines[i], "#include \""))
      {
        g_auto (GStrv) parts = g_strsplit (lines[i], "\"", 3);
        g_autofree char *base = g_path_get_basename (parts[1]);

        if (!append_source (source, base, error))
          return FALSE;
      }
    else
      g_string_append_printf (source, "%s\n", lines[i]);
  return TRUE;
}

static gpointer
build (QdDevice *device, const char *name, GError **error)
{
  g_autofree char *file = g_strconcat (name, ".cl", NULL);
  /* Some compilers define the extension for a device that does not have it. */
  g_autoptr (GString) source = g_string_new (device->info.has_double ? "" : "#undef cl_khr_fp64\n");
  g_autofree char *log = NULL;
  cl_device_id handle = device->handle;
  cl_device_fp_config floats = 0;
  cl_program program;
  size_t log_size = 0;
  cl_int status;

  if (!append_source (source, file, error))
    return NULL;
  program = cl.clCreateProgramWithSource (get_context (device), 1, (const char **) &source->str,
                                          NULL, &status);
  if (!check (device, status, error))
    return NULL;

  cl.clGetDeviceInfo (handle, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats, NULL);
  if (cl.clBuildProgram (program, 1, &handle,
                         floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                             ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
                             : "-cl-std=CL1.2 -w",
                         NULL, NULL)
      == CL_SUCCESS)
    return program;

  cl.clGetProgramBuildInfo (program, handle, CL_PROGRAM_BUILD_LOG, 0, NULL, &log_size);
  log = g_malloc0 (log_size + 1);
  cl.clGetProgramBuildInfo (program, handle, CL_PROGRAM_BUILD_LOG, log_size, log, NULL);
  cl.clReleaseProgram (program);
  return qd_fail_null (error, QD_ERROR_DEVICE,
                       _ ("OpenCL could not build the %s kernels for %s: %s"), name, device->label,
                       *g_strstrip (log) != '\0'
                           ? log
                           : _ ("the driver gave no reason. Is its cache folder writable?"));
}

static gpointer
kernel_new (QdDevice *device, gpointer program, const char *name, GError **error)
{
  cl_int status;
  cl_kernel kernel = cl.clCreateKernel (program, name, &status);

  return check (device, status, error) ? kernel : NULL;
}

static gpointer
buffer_new (QdDevice *device, gsize size, GError **error)
{
  cl_int status;
  cl_mem buffer = cl.clCreateBuffer (get_context (device), CL_MEM_READ_WRITE, size, NULL, &status);

  return check (device, status, error) ? buffer : NULL;
}

static void
buffer_free (QdDevice *device, gpointer buffer)
{
  cl.clReleaseMemObject (buffer);
}

/* OpenCL has no call for pinning; drivers pin a mapped buffer that was allocated on the host. */
static gpointer
pinned_new (QdDevice *device, gsize size, gpointer *handle)
{
  Context *context = device->context;
  cl_mem buffer = cl.clCreateBuffer (context->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                     size, NULL, NULL);
  gpointer memory;

  if (buffer == NULL)
    return NULL;

  memory = cl.clEnqueueMapBuffer (context->mapping, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                  size, 0, NULL, NULL, NULL);
  if (memory == NULL)
    cl.clReleaseMemObject (buffer);
  *handle = buffer;
  return memory;
}

static void
pinned_free (QdDevice *device, gpointer memory, gpointer handle)
{
  Context *context = device->context;

  cl.clEnqueueUnmapMemObject (context->mapping, handle, memory, 0, NULL, NULL);
  cl.clFinish (context->mapping);
  cl.clReleaseMemObject (handle);
}

/* Without a flush a driver may hold commands back until the wait, and streams would not overlap. */
static gboolean
end_command (QdDevice *device, QdStreamCommand command, cl_int status, GError **error)
{
  return check (device, status == CL_SUCCESS ? cl.clFlush (command.stream) : status, error);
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
  return end_command (device, command,
                      cl.clEnqueueWriteBuffer (command.stream, buffer, CL_FALSE, offset, size,
                                               source, 0, NULL, (cl_event *) command.timer),
                      error);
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
  return end_command (device, command,
                      cl.clEnqueueReadBuffer (command.stream, buffer, CL_FALSE, offset, size,
                                              target, 0, NULL, (cl_event *) command.timer),
                      error);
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
  for (guint i = 0; i < n_arguments; i++)
    if (!check (device, cl.clSetKernelArg (kernel, i, arguments[i].size, arguments[i].value),
                error))
      return FALSE;

  return end_command (device, command,
                      cl.clEnqueueNDRangeKernel (command.stream, kernel, 2, NULL, shape->items,
                                                 shape->group, 0, NULL, (cl_event *) command.timer),
                      error);
}

static gboolean
wait_for_stream (QdDevice *device, gpointer stream, GError **error)
{
  return check (device, cl.clFinish (stream), error);
}

static double
timer_offset (QdDevice *device, gpointer earlier, gpointer timer)
{
  cl_ulong earlier_ns = 0, start_ns = 0;

  cl.clGetEventProfilingInfo (earlier, CL_PROFILING_COMMAND_START, sizeof earlier_ns, &earlier_ns,
                              NULL);
  cl.clGetEventProfilingInfo (timer, CL_PROFILING_COMMAND_START, sizeof start_ns, &start_ns, NULL);
  return (gint64) (start_ns - earlier_ns) * 1e-6;
}

static double
timer_finish (QdDevice *device, gpointer timer, GError **error)
{
  cl_ulong start_ns = 0, end_ns = 0;
  cl_int outcome = CL_COMPLETE;
  const cl_int status =
      cl.clGetEventInfo (timer, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome, &outcome, NULL);

  /* Several drivers report a failed command here alone, and not from clFinish (). */
  check (device, status != CL_SUCCESS ? status : MIN (outcome, CL_COMPLETE), error);
  cl.clGetEventProfilingInfo (timer, CL_PROFILING_COMMAND_START, sizeof start_ns, &start_ns, NULL);
  cl.clGetEventProfilingInfo (timer, CL_PROFILING_COMMAND_END, sizeof end_ns, &end_ns, NULL);
  cl.clReleaseEvent (timer);
  return end_ns > start_ns ? (end_ns - start_ns) * 1e-6 : 0;
}

const QdDriver qd_opencl_driver = {
  .backend = "opencl",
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
  .timer_finish = timer_finish,
};
