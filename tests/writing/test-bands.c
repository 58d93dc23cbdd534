/* Bands reach the writer in order, and nothing is written after a failure. */

#include "qd-bands.h"

#define N_BANDS 200
#define NEVER G_MAXSIZE

typedef struct
{
  gsize first_bad_encode, bad_write, cancelling_write;
  GCancellable *cancellable;
  gsize n_written;
} Script;

static gboolean
encode (gpointer data, gsize band, GString *bytes, GError **error)
{
  const Script *script = data;

  g_usleep (band * 7919 % 50);
  g_string_append_printf (bytes, "%" G_GSIZE_FORMAT, band);
  return band < script->first_bad_encode || qd_fail (error, QD_ERROR_INPUT, "%s", bytes->str);
}

static gboolean
write_band (gpointer data, gsize band, const GString *bytes, GError **error)
{
  Script *script = data;

  g_assert_cmpuint (band, ==, script->n_written);
  g_assert_cmpuint (g_ascii_strtoull (bytes->str, NULL, 10), ==, band);
  if (band == script->bad_write)
    return qd_fail (error, QD_ERROR_OUTPUT, "%s", bytes->str);
  if (band == script->cancelling_write)
    g_cancellable_cancel (script->cancellable);
  script->n_written++;
  return TRUE;
}

static GError *
play (Script *script, int threads)
{
  const QdBands bands = { N_BANDS, threads, script->cancellable, encode, write_band };
  GError *error = NULL;
  const gboolean done = qd_bands_run (&bands, script, &error);

  g_assert_cmpint (done, ==, error == NULL);
  return error;
}

static void
test_threads (gconstpointer data)
{
  const int threads = GPOINTER_TO_INT (data);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Script whole = { NEVER, NEVER, NEVER }, damaged = { 90, NEVER, NEVER }, full = { 61, 60, NEVER },
         stopped = { NEVER, NEVER, 30, cancellable };
  g_autoptr (GError) no_error = play (&whole, threads), encode_error = play (&damaged, threads),
                     write_error = play (&full, threads), cancel_error = play (&stopped, threads);

  g_assert_no_error (no_error);
  g_assert_cmpuint (whole.n_written, ==, N_BANDS);

  g_assert_error (encode_error, QD_ERROR, QD_ERROR_INPUT);
  g_assert_cmpstr (encode_error->message, ==, "90");
  g_assert_cmpuint (damaged.n_written, ==, 90);

  g_assert_error (write_error, QD_ERROR, QD_ERROR_OUTPUT);
  g_assert_cmpuint (full.n_written, ==, 60);

  g_assert_error (cancel_error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpuint (stopped.n_written, <=, 30 + threads);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/bands/one-thread", GINT_TO_POINTER (1), test_threads);
  g_test_add_data_func ("/bands/three-threads", GINT_TO_POINTER (3), test_threads);
  g_test_add_data_func ("/bands/sixteen-threads", GINT_TO_POINTER (16), test_threads);
  return g_test_run ();
}
