#include "qd-mapping.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static _Thread_local sigjmp_buf *volatile way_out;

static void
leave_visitor (int number)
{
  if (way_out != NULL)
    siglongjmp (*way_out, 1);
  signal (number, SIG_DFL);
  raise (number);
}

void
qd_mapping_prepare (void)
{
  sigaction (SIGBUS, &(struct sigaction){ .sa_handler = leave_visitor, .sa_flags = SA_NODEFER },
             NULL);
}

/* The compiler in an OpenCL driver may have installed a handler of its own since. */
static gboolean
is_caught (void)
{
  struct sigaction action;

  return sigaction (SIGBUS, NULL, &action) == 0 && action.sa_handler == leave_visitor;
}

QdMapping
qd_mapping_open (int descriptor, guint64 offset, gsize size)
{
  const gsize before = offset % sysconf (_SC_PAGESIZE);
  guint8 *bytes = is_caught () ? mmap (NULL, before + size, PROT_READ, MAP_PRIVATE, descriptor,
                                       (off_t) (offset - before))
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
      way_out = NULL;
      return FALSE;
    }
  way_out = &here;
  visitor (mapping->bytes + (offset - mapping->offset), data);
  way_out = NULL;
  return TRUE;
}
