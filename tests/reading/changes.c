/* Preloaded into the command line, to change an input at a chosen moment. A moment is the one
 * before each read of the file, and before each opening of it after the first.
 *
 *   CHANGE_FILE=PATH      the file
 *   CHANGE_LOG=PATH       gets a letter for each moment: r or o; and m if the file is mapped
 *   CHANGE_MOMENT=N       counted from 0
 *   CHANGE_COMMAND=TEXT   for the shell, at that moment */

#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/fcntl.h>

#define EXPORT __attribute__ ((visibility ("default")))
#define NEXT(function) ((__typeof__ (&(function))) dlsym (RTLD_NEXT, #function))

/* The mode, which <fcntl.h> makes optional, is ignored where it was not given. */
int open (const char *path, int flags, int mode);
int open64 (const char *path, int flags, int mode);

static struct stat watched;

__attribute__ ((constructor)) static void
find_file (void)
{
  const char *path = getenv ("CHANGE_FILE");

  if (path != NULL)
    stat (path, &watched);
}

static void
run_shell (char *command)
{
  pid_t child;
  int status;

  if (posix_spawn (&child, "/bin/sh", NULL, NULL, (char *[]){ "sh", "-ec", command, NULL },
                   (char *[]){ "PATH=/usr/bin:/bin", NULL })
          != 0
      || waitpid (child, &status, 0) != child || status != 0)
    abort ();
}

static void
pass_moment (char letter)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static long n_moments, n_openings;
  const char *log = getenv ("CHANGE_LOG"), *chosen = getenv ("CHANGE_MOMENT");

  pthread_mutex_lock (&lock);
  if (letter != 'o' || n_openings++ > 0)
    {
      if (log != NULL)
        {
          const int descriptor =
              (int) syscall (SYS_openat, AT_FDCWD, log, O_WRONLY | O_APPEND | O_CREAT, 0600);

          if (write (descriptor, &letter, 1) != 1)
            abort ();
          close (descriptor);
        }
      if (chosen != NULL && n_moments++ == strtol (chosen, NULL, 10))
        run_shell (getenv ("CHANGE_COMMAND"));
    }
  pthread_mutex_unlock (&lock);
}

/* Of @path, or without one of @descriptor. */
static void
note_use (char letter, const char *path, int descriptor)
{
  const int code = errno;
  struct stat status;

  if (watched.st_ino != 0 && (path != NULL || descriptor >= 0)
      && (path != NULL ? stat (path, &status) : fstat (descriptor, &status)) == 0
      && status.st_dev == watched.st_dev && status.st_ino == watched.st_ino)
    pass_moment (letter);
  errno = code;
}

/* The C library's parameters have reserved names.
 * NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORT ssize_t
read (int descriptor, void *target, size_t size)
{
  note_use ('r', NULL, descriptor);
  return syscall (SYS_read, descriptor, target, size);
}

EXPORT ssize_t
pread64 (int descriptor, void *target, size_t size, off64_t offset)
{
  note_use ('r', NULL, descriptor);
  return syscall (SYS_pread64, descriptor, target, size, offset);
}

EXPORT ssize_t
pread (int descriptor, void *target, size_t size, off_t offset)
{
  return pread64 (descriptor, target, size, offset);
}

EXPORT size_t
fread (void *target, size_t size, size_t count, FILE *file)
{
  note_use ('r', NULL, fileno (file));
  return NEXT (fread) (target, size, count, file);
}

EXPORT void *
mmap64 (void *address, size_t size, int protection, int flags, int descriptor, off64_t offset)
{
  note_use ('m', NULL, descriptor);
  return (void *) syscall (SYS_mmap, address, size, protection, flags, descriptor,
                           offset); /* NOLINT(performance-no-int-to-ptr) */
}

EXPORT FILE *
fopen64 (const char *path, const char *mode)
{
  note_use ('o', path, -1);
  return NEXT (fopen64) (path, mode);
}

EXPORT FILE *
fopen (const char *path, const char *mode)
{
  return fopen64 (path, mode);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

EXPORT int
open64 (const char *path, int flags, int mode)
{
  note_use ('o', path, -1);
  return (int) syscall (SYS_openat, AT_FDCWD, path, flags, mode);
}

EXPORT int
open (const char *path, int flags, int mode)
{
  return open64 (path, flags, mode);
}
