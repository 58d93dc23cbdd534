#include "qd-mapping.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static _Thread_local sigjmp_buf *volatile recovery;

static void
handle_sigbus (int number)
{
  if (recovery != NULL)
    siglongjmp (*recovery, 1);
  signal (number, SIG_DFL);
  raise (number);
}

void
qd_mapping_prepare (void)
{
  sigaction (SIGBUS, &(struct sigaction){ .sa_handler = handle_sigbus, .sa_flags = SA_NODEFER },
             NULL);
}

/* The compiler in an OpenCL driver may have installed a handler of its own since. */
static gboolean
has_our_handler (void)
{
  struct sigaction action;

  return sigaction (SIGBUS, NULL, &action) == 0 && action.sa_handler == handle_sigbus;
}

QdMapping
qd_mapping_open (int descriptor, guint64 offset, gsize size)
{
  const gsize before = offset % sysconf (_SC_PAGESIZE);
  guint8 *bytes = has_our_handler () ? mmap (NULL, before + size, PROT_READ, MAP_PRIVATE,
                                             descriptor, (off_t) (offset - before))
                                     : MAP_FAILED;

  return (QdMapping){ bytes != MAP_FAILED ? bytes : NULL, offset - before, before + size };
}

void
qd_mapping_clear (QdMapping *mapping)
{
  if (mapping->bytes != NULL)
    munmap (g_steal_pointer (&mapping->bytes), mapping->size);
}

gboolean
qd_mapping_visit (const QdMapping *mapping, guint64 offset, QdVisitor visitor, gpointer data)
{
  sigjmp_buf here;

  if (mapping->bytes == NULL)
    return FALSE;
  if (sigsetjmp (here, 0) != 0)
    {
      recovery = NULL;
      return FALSE;
    }
  recovery = &here;
  visitor (mapping->bytes + (offset - mapping->offset), data);
  recovery = NULL;
  return TRUE;
}
