/* Stands in for libFuzzer in an ordinary build: each file of a folder is a test of the target. */

#include "qd-file.h"
#include "qd-fuzz.h"

static void
replay (gconstpointer path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) bytes = qd_file_read (path, &error);
  g_autofree guint8 *copy = NULL;

  g_assert_no_error (error);
  /* On the heap, where a sanitizer sees a read past the end. */
  copy = g_memdup2 (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  LLVMFuzzerTestOneInput (copy, g_bytes_get_size (bytes));
}

int
main (int argc, char **argv)
{
  g_autoptr (GDir) folder = NULL;

  g_test_init (&argc, &argv, NULL);
  LLVMFuzzerInitialize (&argc, &argv);
  folder = g_dir_open (argv[1], 0, NULL);
  g_assert_nonnull (folder);
  for (const char *name; (name = g_dir_read_name (folder)) != NULL;)
    {
      g_autofree char *test = g_strconcat ("/", name, NULL);

      g_test_add_data_func_full (test, g_build_filename (argv[1], name, NULL), replay, g_free);
    }
  return g_test_run ();
}
