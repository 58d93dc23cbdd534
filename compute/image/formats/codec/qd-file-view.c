#include "qd-file-view.h"

#include <unistd.h>

void
qd_swap_bytes (gpointer data, gsize size, gsize width)
{
  guint8 *bytes = data;

  for (gsize start = 0; width > 1 && start + width <= size; start += width)
    for (gsize low = start, high = start + width - 1; low < high; low++, high--)
      {
        const guint8 byte = bytes[low];

        bytes[low] = bytes[high];
        bytes[high] = byte;
      }
}

gsize
qd_file_view_read (const QdFileView *view, guint64 offset, gpointer target, gsize size)
{
  gsize done = 0;

  if (offset >= view->size)
    return 0;
  size = MIN (size, view->size - offset);
  if (view->data != NULL)
    {
      memcpy (target, view->data + offset, size);
      return size;
    }

  while (done < size)
    {
      const gssize count =
          pread (view->descriptor, (guint8 *) target + done, size - done, offset + done);

      if (count <= 0)
        break;
      done += count;
    }
  return done;
}

guint64
qd_file_view_get_uint (const QdFileView *view, guint64 offset, gsize size)
{
  guint64 number = 0;

  if (qd_file_view_read (view, offset, &number, size) < size)
    return 0;
  qd_swap_bytes (&number, size, view->is_big_endian ? size : 1);
  return number;
}
