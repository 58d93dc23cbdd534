/* Cancelling while a file is decoded or encoded on many threads. */

#include "qd-file.h"
#include "qd-image-reader.h"
#include "qd-image-writer.h"

#include <glib/gstdio.h>

#define SIDE 2000
#define THREADS 3

typedef struct
{
  GCancellable *cancellable;
  QdJob *job;
  QdPixels *plane;
  char *folder, *path;
  GBytes *before; /* what the path holds */
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer name)
{
  QdTarget target = QD_TARGET (QD_BACKEND_OPENMP);

  target.threads = THREADS;
  fixture->cancellable = g_cancellable_new ();
  fixture->job = qd_job_new (&target, NULL, fixture->cancellable);
  fixture->plane = qd_pixels_new (SIDE, SIDE, 1, QD_DATA_U8, fixture->job, NULL);
  memset (fixture->plane->data, 100, qd_pixels_get_bytes (fixture->plane));
  fixture->folder = g_dir_make_tmp ("quadrant-XXXXXX", NULL);
  fixture->path = g_build_filename (fixture->folder, name, NULL);
  g_assert_true (qd_pixels_write (fixture->plane, fixture->path, fixture->job, NULL));
  fixture->before = qd_file_read (fixture->path, NULL);
}

static void
tear_down (Fixture *fixture, gconstpointer name)
{
  g_autoptr (GBytes) after = qd_file_read (fixture->path, NULL);

  g_assert_true (g_bytes_equal (after, fixture->before));
  g_bytes_unref (fixture->before);
  g_assert_no_errno (g_unlink (fixture->path));
  g_assert_no_errno (g_rmdir (fixture->folder));
  g_free (fixture->path);
  g_free (fixture->folder);
  qd_pixels_unref (fixture->plane);
  qd_job_unref (fixture->job);
  g_object_unref (fixture->cancellable);
}

static const guint8 *
cancel_in_the_first_band (gpointer data, int first, int n_rows, guint8 *scratch, GError **error)
{
  const Fixture *fixture = data;

  if (first == 0)
    g_cancellable_cancel (fixture->cancellable);
  return memset (scratch, 0, (gsize) n_rows * SIDE);
}

static void
test_writing (Fixture *fixture, gconstpointer name)
{
  const QdImageFile source = { .stack.n_planes = 1 };
  g_autoptr (QdImageWriter) writer =
      qd_image_writer_new (fixture->path, &source, fixture->job, NULL);
  g_autoptr (GError) error = NULL;

  writer->fetch = cancel_in_the_first_band;
  writer->fetch_data = fixture;
  g_assert_false (qd_image_writer_add (writer, fixture->plane, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_reading (Fixture *fixture, gconstpointer name)
{
  const QdImageReadOptions options = { QD_PARAM_UNSET, .max_lazy_row_bytes = G_MAXSIZE };
  g_autoptr (QdImageReader) reader =
      qd_image_reader_open (fixture->path, options, fixture->job, NULL);
  g_autoptr (GError) error = NULL;

  g_assert_true (qd_row_decoder_reach (qd_image_reader_get_decoder (reader), SIDE / 4, SIDE / 8,
                                       fixture->job, NULL));
  g_cancellable_cancel (fixture->cancellable);
  g_assert_null (qd_image_reader_read (reader, 0, fixture->job, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/image/cancel/writing-jpeg", Fixture, "a.jpg", set_up, test_writing, tear_down);
  g_test_add ("/image/cancel/writing-png", Fixture, "a.png", set_up, test_writing, tear_down);
  g_test_add ("/image/cancel/writing-tiff", Fixture, "a.tif", set_up, test_writing, tear_down);
  g_test_add ("/image/cancel/reading-jpeg", Fixture, "a.jpg", set_up, test_reading, tear_down);
  g_test_add ("/image/cancel/reading-png", Fixture, "a.png", set_up, test_reading, tear_down);
  return g_test_run ();
}
