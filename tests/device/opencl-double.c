/* Preloaded into a program, this makes the machine's first OpenCL device pose as others.
 * $POSE describes each device in words, with “;” between devices:
 *
 *   gpu            it says that it is a GPU
 *   integrated     it says that it shares the host's memory
 *   units=N        its compute units
 *   no-doubles     it offers no doubles, and builds no program that uses one
 *   memory=MIB     all its buffers together may take no more
 *   buffer=MIB     one buffer may take no more
 *   group=N        a work-group may be no larger
 *   slow=NS        a kernel takes this much longer for each work-item
 *   fail=NAME      kernels with NAME in their name are accepted and then fail, and so do downloads
 *                  with fail=download. clFinish still reports success, as AMD's and PoCL's does
 *   after=N        so many of those commands work first
 *
 * At exit, what the program asked of the devices goes to the file $POSE_REPORT as JSON. */

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

#define MAX_POSES 4
#define MIB 1048576.0

#define REAL(name) ((__typeof__ (name) *) dlsym (RTLD_NEXT, #name))

typedef struct
{
  char name[64], failing[64];
  gboolean is_gpu, is_integrated, has_no_doubles;
  double units, memory_bytes, buffer_bytes, group, slow_ns, after;
  double held_bytes;
} Pose;

typedef struct
{
  Pose *pose;
  gsize size;
  gboolean is_pinned;
} Buffer;

static Pose poses[MAX_POSES];
static guint n_poses;
static cl_device_id real_device;

G_LOCK_DEFINE_STATIC (state);
static GHashTable *owners; /* the pose of each context and command queue */
static GHashTable *buffers, *failed_events;
static double pinned_bytes;
static struct
{
  double largest_buffer, most_held, most_pinned, launches, first_launch_ms, longest_launch_ms;
} seen;

static double
read_number (char **words, const char *prefix)
{
  for (; *words != NULL; words++)
    if (g_str_has_prefix (*words, prefix))
      return g_ascii_strtod (*words + strlen (prefix), NULL);
  return 0;
}

static void
read_pose (Pose *pose, const char *text)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);

  *pose = (Pose){
    .is_gpu = g_strv_contains ((const char *const *) words, "gpu"),
    .is_integrated = g_strv_contains ((const char *const *) words, "integrated"),
    .has_no_doubles = g_strv_contains ((const char *const *) words, "no-doubles"),
    .units = read_number (words, "units="),
    .memory_bytes = read_number (words, "memory=") * MIB,
    .buffer_bytes = read_number (words, "buffer=") * MIB,
    .group = read_number (words, "group="),
    .slow_ns = read_number (words, "slow="),
    .after = read_number (words, "after="),
  };
  g_snprintf (pose->name, sizeof pose->name, "Posed device %d", (int) (pose - poses));
  for (char **word = words; *word != NULL; word++)
    if (g_str_has_prefix (*word, "fail="))
      g_strlcpy (pose->failing, *word + strlen ("fail="), sizeof pose->failing);
}

__attribute__ ((constructor)) static void
start (void)
{
  g_auto (GStrv) texts = g_strsplit (g_getenv ("POSE") != NULL ? g_getenv ("POSE") : "", ";", -1);

  for (; texts[n_poses] != NULL && n_poses < MAX_POSES; n_poses++)
    read_pose (&poses[n_poses], texts[n_poses]);
  owners = g_hash_table_new (NULL, NULL);
  buffers = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  failed_events = g_hash_table_new (NULL, NULL);
}

__attribute__ ((destructor)) static void
report (void)
{
  g_autofree char *text = g_strdup_printf (
      "{\"largest_buffer\": %.0f, \"most_held\": %.0f, \"most_pinned\": %.0f, \"launches\": %.0f, "
      "\"first_launch_ms\": %.0f, \"longest_launch_ms\": %.0f}\n",
      seen.largest_buffer, seen.most_held, seen.most_pinned, seen.launches, seen.first_launch_ms,
      seen.longest_launch_ms);

  /* A driver may start a linker, which has this library preloaded too. */
  if (g_getenv ("POSE_REPORT") != NULL && real_device != NULL)
    g_file_set_contents_full (g_getenv ("POSE_REPORT"), text, -1, G_FILE_SET_CONTENTS_NONE, 0600,
                              NULL);
}

static Pose *
get_owner (gpointer object)
{
  Pose *pose;

  G_LOCK (state);
  pose = g_hash_table_lookup (owners, object);
  G_UNLOCK (state);
  return pose;
}

static gpointer
set_owner (gpointer object, Pose *pose)
{
  G_LOCK (state);
  g_hash_table_insert (owners, object, pose);
  G_UNLOCK (state);
  return object;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the header's are long. */

/* The program is given the poses as its devices. The first platform with a device has them all. */
cl_int
clGetDeviceIDs (cl_platform_id platform,
                cl_device_type type,
                cl_uint room,
                cl_device_id *devices,
                cl_uint *n)
{
  if (real_device != NULL
      || REAL (clGetDeviceIDs) (platform, type, 1, &real_device, NULL) != CL_SUCCESS)
    return CL_DEVICE_NOT_FOUND;
  for (guint i = 0; i < MIN (room, n_poses); i++)
    devices[i] = (cl_device_id) &poses[i];
  *n = n_poses;
  return CL_SUCCESS;
}

cl_int
clGetDeviceInfo (cl_device_id device, cl_device_info what, size_t room, void *value, size_t *size)
{
  const Pose *pose = (Pose *) device;
  const cl_int status = REAL (clGetDeviceInfo) (real_device, what, room, value, size);

  if (what == CL_DEVICE_NAME)
    g_strlcpy (value, pose->name, room);
  else if (what == CL_DEVICE_TYPE && pose->is_gpu)
    *(cl_device_type *) value = CL_DEVICE_TYPE_GPU;
  else if (what == CL_DEVICE_HOST_UNIFIED_MEMORY && pose->is_gpu)
    *(cl_bool *) value = pose->is_integrated;
  else if (what == CL_DEVICE_MAX_COMPUTE_UNITS && pose->units > 0)
    *(cl_uint *) value = pose->units;
  else if (what == CL_DEVICE_DOUBLE_FP_CONFIG && pose->has_no_doubles)
    *(cl_device_fp_config *) value = 0;
  else if (what == CL_DEVICE_GLOBAL_MEM_SIZE && pose->memory_bytes > 0)
    *(cl_ulong *) value = pose->memory_bytes;
  else if (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE && pose->buffer_bytes > 0)
    *(cl_ulong *) value = pose->buffer_bytes;
  else if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE && pose->group > 0)
    *(size_t *) value = pose->group;
  return status;
}

cl_context
clCreateContext (const cl_context_properties *properties,
                 cl_uint n,
                 const cl_device_id *devices,
                 void (*notify) (const char *, const void *, size_t, void *),
                 void *data,
                 cl_int *status)
{
  return set_owner (REAL (clCreateContext) (properties, 1, &real_device, notify, data, status),
                    (Pose *) devices[0]);
}

cl_command_queue
clCreateCommandQueue (cl_context context,
                      cl_device_id device,
                      cl_command_queue_properties properties,
                      cl_int *status)
{
  /* One real queue serves a context, because PoCL can abort when several share a kernel. */
  cl_command_queue queue = (cl_command_queue) get_owner ((char *) context + 1);

  *status = CL_SUCCESS;
  if (queue == NULL)
    {
      queue = REAL (clCreateCommandQueue) (context, real_device, properties, status);
      set_owner ((char *) context + 1, (Pose *) queue);
    }
  return set_owner (queue, (Pose *) device);
}

cl_program
clCreateProgramWithSource (cl_context context,
                           cl_uint n,
                           const char **texts,
                           const size_t *lengths,
                           cl_int *status)
{
  const char *both[] = { get_owner (context)->has_no_doubles
                             ? "#undef cl_khr_fp64\n#define double this_device_has_no_doubles\n"
                             : "\n",
                         texts[0] };

  return REAL (clCreateProgramWithSource) (context, G_N_ELEMENTS (both), both, NULL, status);
}

cl_int
clBuildProgram (cl_program program,
                cl_uint n,
                const cl_device_id *devices,
                const char *options,
                void (*notify) (cl_program, void *),
                void *data)
{
  g_autofree char *all = g_strconcat (
      options, ((Pose *) devices[0])->has_no_doubles ? " -cl-single-precision-constant" : "", NULL);

  return REAL (clBuildProgram) (program, 1, &real_device, all, notify, data);
}

cl_int
clGetProgramBuildInfo (cl_program program,
                       cl_device_id device,
                       cl_program_build_info what,
                       size_t room,
                       void *value,
                       size_t *size)
{
  return REAL (clGetProgramBuildInfo) (program, real_device, what, room, value, size);
}

cl_mem
clCreateBuffer (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
  const Buffer buffer = { get_owner (context), size, (flags & CL_MEM_ALLOC_HOST_PTR) != 0 };
  Pose *pose = buffer.pose;
  cl_int refusal = CL_SUCCESS;
  cl_mem memory = NULL;

  G_LOCK (state);
  seen.largest_buffer = MAX (seen.largest_buffer, size);
  if (pose->buffer_bytes > 0 && size > pose->buffer_bytes)
    refusal = CL_INVALID_BUFFER_SIZE;
  else if (pose->memory_bytes > 0 && !buffer.is_pinned
           && pose->held_bytes + size > pose->memory_bytes)
    refusal = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  else if ((memory = REAL (clCreateBuffer) (context, flags, size, host, &refusal)) != NULL)
    {
      g_hash_table_insert (buffers, memory, g_memdup2 (&buffer, sizeof buffer));
      *(buffer.is_pinned ? &pinned_bytes : &pose->held_bytes) += size;
      seen.most_held = MAX (seen.most_held, pose->held_bytes);
      seen.most_pinned = MAX (seen.most_pinned, pinned_bytes);
    }
  G_UNLOCK (state);

  if (status != NULL)
    *status = refusal;
  return memory;
}

cl_int
clReleaseMemObject (cl_mem memory)
{
  const Buffer *buffer;

  G_LOCK (state);
  buffer = g_hash_table_lookup (buffers, memory);
  *(buffer->is_pinned ? &pinned_bytes : &buffer->pose->held_bytes) -= buffer->size;
  g_hash_table_remove (buffers, memory);
  G_UNLOCK (state);
  return REAL (clReleaseMemObject) (memory);
}

/* If the command is one that fails, a marker stands in its place. */
static gboolean
fail_later (cl_command_queue queue, const char *name, cl_event *event)
{
  Pose *pose = get_owner (queue);
  gboolean fails;

  G_LOCK (state);
  fails = *pose->failing != '\0' && strstr (name, pose->failing) != NULL && pose->after-- < 1;
  if (fails && REAL (clEnqueueMarkerWithWaitList) (queue, 0, NULL, event) == CL_SUCCESS)
    g_hash_table_add (failed_events, *event);
  G_UNLOCK (state);
  return fails;
}

cl_int
clEnqueueNDRangeKernel (cl_command_queue queue,
                        cl_kernel kernel,
                        cl_uint n_axes,
                        const size_t *offsets,
                        const size_t *items,
                        const size_t *group,
                        cl_uint n_earlier,
                        const cl_event *earlier,
                        cl_event *event)
{
  const Pose *pose = get_owner (queue);
  const double delay_ms = pose->slow_ns * items[0] * items[1] * 1e-6;
  char name[128] = "";

  REAL (clGetKernelInfo) (kernel, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
  if (pose->group > 0 && group[0] * group[1] > pose->group)
    return CL_INVALID_WORK_GROUP_SIZE;
  if (fail_later (queue, name, event))
    return CL_SUCCESS;

  if (strcmp (name, "qd_probe") != 0)
    {
      G_LOCK (state);
      if (seen.launches++ == 0)
        seen.first_launch_ms = delay_ms;
      seen.longest_launch_ms = MAX (seen.longest_launch_ms, delay_ms);
      G_UNLOCK (state);
    }
  g_usleep (delay_ms * 1000);
  return REAL (clEnqueueNDRangeKernel) (queue, kernel, n_axes, offsets, items, group, n_earlier,
                                        earlier, event);
}

cl_int
clEnqueueReadBuffer (cl_command_queue queue,
                     cl_mem buffer,
                     cl_bool is_blocking,
                     size_t offset,
                     size_t size,
                     void *target,
                     cl_uint n_earlier,
                     const cl_event *earlier,
                     cl_event *event)
{
  if (fail_later (queue, "download", event))
    return CL_SUCCESS;
  return REAL (clEnqueueReadBuffer) (queue, buffer, is_blocking, offset, size, target, n_earlier,
                                     earlier, event);
}

cl_int
clGetEventInfo (cl_event event, cl_event_info what, size_t room, void *value, size_t *size)
{
  const cl_int status = REAL (clGetEventInfo) (event, what, room, value, size);

  G_LOCK (state);
  if (what == CL_EVENT_COMMAND_EXECUTION_STATUS && g_hash_table_contains (failed_events, event))
    *(cl_int *) value = CL_OUT_OF_RESOURCES;
  G_UNLOCK (state);
  return status;
}

cl_int
clReleaseEvent (cl_event event)
{
  G_LOCK (state);
  g_hash_table_remove (failed_events, event);
  G_UNLOCK (state);
  return REAL (clReleaseEvent) (event);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
