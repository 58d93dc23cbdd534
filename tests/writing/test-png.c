/* The PNG encoder against libpng's reader, which checks every CRC and the stream's checksum. */

#include "qd-png-encoder.h"

#include <png.h>

#define N_PATTERNS 5

/* Bands of noise, flat areas and ramps in each direction, so that every filter has its turn. */
static guint8 *
make_rows (QdPngImage *image)
{
  const int sample_bytes = image->bits == 16 ? 2 : 1, mask = (1 << MIN (image->bits, 8)) - 1;
  guint32 noise = 1;
  guint8 *rows;

  image->stride = (gsize) image->width * image->channels * sample_bytes + 2;
  rows = g_malloc (image->stride * image->height);
  for (gsize y = 0; y < (gsize) image->height; y++)
    for (gsize x = 0; x < image->stride; x++)
      {
        const guint32 patterns[N_PATTERNS] = { noise >> 24, 7, y * y * 37, x * x / 50 + y * y * 9,
                                               noise >> 29 == 0 ? noise >> 20 : 0 };

        rows[y * image->stride + x] = patterns[y * N_PATTERNS / image->height] & mask;
        noise = noise * 1664525 + 1013904223;
      }
  image->rows = rows;
  return rows;
}

static GByteArray *
encode (const QdPngImage *image, int threads)
{
  g_autoptr (GError) error = NULL;
  GByteArray *file = g_byte_array_new ();

  g_assert_true (qd_png_write (image, (QdPngSink){ .bytes = file }, threads, NULL, &error));
  g_assert_no_error (error);
  return file;
}

static void
fail (png_structp png, const char *message)
{
  g_error ("libpng: %s", message);
}

static void
assert_decodes_to (const GByteArray *file, const QdPngImage *image)
{
  png_structp png = png_create_read_struct (PNG_LIBPNG_VER_STRING, NULL, fail, fail);
  png_infop info = png_create_info_struct (png);
  FILE *stream = fmemopen (file->data, file->len, "rb");

  png_init_io (png, stream);
  png_read_png (png, info, PNG_TRANSFORM_PACKING | PNG_TRANSFORM_SWAP_ENDIAN, NULL);
  g_assert_cmpint (ftell (stream), ==, file->len);
  g_assert_cmpuint (png_get_image_height (png, info), ==, image->height);
  for (int y = 0; y < image->height; y++)
    g_assert_cmpmem (png_get_rows (png, info)[y], png_get_rowbytes (png, info),
                     image->rows + y * image->stride, image->stride - 2);
  png_destroy_read_struct (&png, &info, NULL);
  g_assert_cmpint (fclose (stream), ==, 0);
}

static void
test_every_layout (void)
{
  static const int layouts[][2] = { { 1, 1 }, { 1, 2 },  { 1, 4 },  { 1, 8 },  { 2, 8 }, { 3, 8 },
                                    { 4, 8 }, { 1, 16 }, { 2, 16 }, { 3, 16 }, { 4, 16 } };
  static const int sizes[][2] = { { 1, 1 }, { 1, 70 }, { 1001, 1 }, { 37, 23 }, { 40001, 17 } };

  for (guint i = 0; i < G_N_ELEMENTS (layouts); i++)
    for (guint k = 0; k < G_N_ELEMENTS (sizes); k++)
      for (QdPngContent content = QD_PNG_DRAWING; content <= QD_PNG_PHOTO; content++)
        {
          QdPngImage image = { sizes[k][0], sizes[k][1], layouts[i][0], layouts[i][1], content };
          g_autofree guint8 *rows = make_rows (&image);
          g_autoptr (GByteArray) file = encode (&image, 2);

          assert_decodes_to (file, &image);
        }
}

static const guint8 *
copy_rows (gpointer data, int first, int n_rows, guint8 *scratch, GError **error)
{
  const QdPngImage *image = data;

  g_assert_cmpint (first + n_rows, <=, image->height);
  return memcpy (scratch, image->rows + first * image->stride, n_rows * image->stride);
}

/* A band has 64 of these rows. Among so many bands, the streams end on every bit of a byte. */
static void
test_bands (void)
{
  static const int heights[] = { 63, 64, 65, 128, 129, 3000 }, threads[] = { 2, 3, 16 };

  for (guint i = 0; i < G_N_ELEMENTS (heights); i++)
    for (QdPngContent content = QD_PNG_DRAWING; content <= QD_PNG_PHOTO; content++)
      {
        QdPngImage image = { 1024, heights[i], 4, 8, content };
        g_autofree guint8 *rows = make_rows (&image);
        g_autoptr (GByteArray) file = encode (&image, 1);
        QdPngImage fetched = image;

        assert_decodes_to (file, &image);
        fetched.rows = NULL;
        fetched.fetch = copy_rows;
        fetched.fetch_data = &image;
        for (guint k = 0; k < G_N_ELEMENTS (threads); k++)
          {
            g_autoptr (GByteArray) other = encode (&fetched, threads[k]);

            g_assert_cmpmem (other->data, other->len, file->data, file->len);
          }
      }
}

/* Past the first band it cancels, or fails if it has no cancellable. */
static const guint8 *
stop_early (gpointer cancellable, int first, int n_rows, guint8 *scratch, GError **error)
{
  if (first > 0 && cancellable == NULL)
    return qd_fail_null (error, QD_ERROR_INPUT, "row %d", first);
  if (first > 0)
    g_cancellable_cancel (cancellable);
  return memset (scratch, 0, (gsize) n_rows * 4096);
}

static void
test_stopping (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GByteArray) file = g_byte_array_new ();
  g_autoptr (GError) failure = NULL;
  g_autoptr (GError) cancellation = NULL;
  QdPngImage image = { 4096, 10000, 1, 8, QD_PNG_PHOTO, .stride = 4096, .fetch = stop_early };

  g_assert_false (qd_png_write (&image, (QdPngSink){ .bytes = file }, 3, NULL, &failure));
  g_assert_cmpstr (failure->message, ==, "row 63");

  image.fetch_data = cancellable;
  g_assert_false (
      qd_png_write (&image, (QdPngSink){ .bytes = file }, 3, cancellable, &cancellation));
  g_assert_error (cancellation, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/png/every-layout", test_every_layout);
  g_test_add_func ("/png/bands", test_bands);
  g_test_add_func ("/png/stopping", test_stopping);
  return g_test_run ();
}
