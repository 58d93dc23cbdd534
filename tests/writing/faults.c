/* Preloaded into the command line, to make things happen at a chosen moment.
 *
 *   FAULT_SIGNAL=N     sends the signal in the middle of the first write to a file
 *   FAULT_NO_TMPFILE=1 refuses nameless files, as NFS does */

#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/fcntl.h>

#define EXPORT __attribute__ ((visibility ("default")))
#define NEXT(function) ((__typeof__ (&(function))) dlsym (RTLD_NEXT, #function))

/* The mode, which <fcntl.h> makes optional, is ignored where it was not given. */
int open64 (const char *path, int flags, int mode);

static void
send_signal (void)
{
  const char *number = getenv ("FAULT_SIGNAL");

  if (number != NULL)
    for (kill (getpid (), (int) strtol (number, NULL, 10));;)
      pause ();
}

/* The C library's parameters have reserved names.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORT size_t
fwrite (const void *data, size_t size, size_t count, FILE *file)
{
  if (fileno (file) > STDERR_FILENO && getenv ("FAULT_SIGNAL") != NULL)
    {
      NEXT (fwrite) (data, 1, size * count / 2, file);
      fflush (file);
      send_signal ();
    }
  return NEXT (fwrite) (data, size, count, file);
}

/* For a file that another program writes. */
EXPORT int
fsync (int descriptor)
{
  send_signal ();
  return NEXT (fsync) (descriptor);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

EXPORT int
open64 (const char *path, int flags, int mode)
{
  if (flags & __O_TMPFILE && getenv ("FAULT_NO_TMPFILE") != NULL)
    {
      errno = EOPNOTSUPP;
      return -1;
    }
  return (int) syscall (SYS_openat, AT_FDCWD, path, flags, mode);
}
