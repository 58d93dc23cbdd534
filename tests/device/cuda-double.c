/* Stands in for NVIDIA's libcuda.so.1, with one card. It passes the known-answer run, and every
 * other kernel runs into the display's watchdog. $POSE_CUDA_VERSION is what the driver is for. */

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LAUNCH_TIMEOUT 702

#define CALL(name, ...)                                                                            \
  int name (__VA_ARGS__);                                                                          \
  int name (__VA_ARGS__)

#define IDLE_CALL(name)                                                                            \
  CALL (name, void) { return state; }

#define GIVING_CALL(name, Type, value)                                                             \
  CALL (name, Type (*given))                                                                       \
  {                                                                                                \
    *given = (value);                                                                              \
    return state;                                                                                  \
  }

static _Atomic int state;
static char handle;
static uint32_t memory[1 << 10]; /* for the known-answer run */

/* clang-format off */
IDLE_CALL (cuInit) IDLE_CALL (cuCtxSetCurrent) IDLE_CALL (cuStreamSynchronize)
IDLE_CALL (cuMemFree_v2) IDLE_CALL (cuMemFreeHost) IDLE_CALL (cuEventCreate)
IDLE_CALL (cuEventRecord) IDLE_CALL (cuEventSynchronize) IDLE_CALL (cuEventElapsedTime)
GIVING_CALL (cuDeviceGetCount, int, 1)
GIVING_CALL (cuDeviceGet, int, 0)
GIVING_CALL (cuDeviceGetAttribute, int, 8)
GIVING_CALL (cuDeviceTotalMem_v2, size_t, 1U << 31)
GIVING_CALL (cuDevicePrimaryCtxRetain, void *, &handle)
GIVING_CALL (cuModuleLoadData, void *, &handle)
GIVING_CALL (cuStreamCreate, void *, &handle)
GIVING_CALL (cuMemAlloc_v2, void *, memory)
GIVING_CALL (cuMemHostAlloc, void *, NULL)
    /* clang-format on */

    CALL (cuDriverGetVersion, int *version)
{
  const char *text = getenv ("POSE_CUDA_VERSION");

  *version = text != NULL ? (int) strtol (text, NULL, 10) : 0;
  return 0;
}

CALL (cuGetErrorString, int result, const char **text)
{
  *text = "the launch timed out and was terminated";
  return 0;
}

CALL (cuDeviceGetName, char *name, int room)
{
  snprintf (name, room, "Posed card");
  return 0;
}

CALL (cuModuleGetFunction, void **function, void *module, const char *name)
{
  *function = strcmp (name, "qd_probe") == 0 ? (void *) memory : &handle;
  return state;
}

CALL (cuMemcpyHtoDAsync_v2, void *buffer, const void *source, size_t size)
{
  if (buffer == memory && size <= sizeof memory)
    memcpy (memory, source, size);
  return state;
}

CALL (cuMemcpyDtoHAsync_v2, void *target, const void *buffer, size_t size)
{
  if (state == 0)
    memcpy (target, memory, size);
  return state;
}

CALL (cuLaunchKernel, void *function)
{
  for (uint32_t i = 0; i < sizeof memory / sizeof *memory; i++)
    memory[i] = memory[i] * memory[i] + i;
  if (function != memory)
    state = LAUNCH_TIMEOUT;
  return 0;
}
