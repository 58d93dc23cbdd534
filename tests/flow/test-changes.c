/* A series whose files change after it was opened, as the window keeps one. */

#include "qd-flow-reader.h"
#include "qd-flow-time-series.h"
#include "qd-init.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>
#include <utime.h>

#define SIDE 40

static const char *const formats[] = { "nc3", "nc4" };

typedef struct
{
  const char *format;
  char *folder, *paths[3];
  QdJob *job;
  QdFlowReader *reader;
} Fixture;

static void
append_row (GString *text, const char *name, int n, int repeats, double first, double step)
{
  g_string_append_printf (text, "%s = ", name);
  for (int i = 0; i < n; i++)
    for (int k = 0; k < repeats; k++)
      g_string_append_printf (text, "%s%g", i + k > 0 ? "," : "", first + i * step);
  g_string_append (text, ";\n");
}

/* Writes into the file that is there, as a model does. On day d the current is @base + d / 100. */
static void
write_days (const Fixture *self, const char *path, int first, int n, double base)
{
  g_autofree char *source = g_build_filename (self->folder, "source", NULL),
                  *made = g_build_filename (self->folder, "made", NULL), *bytes = NULL;
  g_autoptr (GString) text = g_string_new (NULL);
  const char *command[] = { "ncgen", "-k", self->format, "-o", made, source, NULL };
  const int descriptor = g_open (path, O_WRONLY | O_CREAT, 0600);
  gsize size;

  g_string_printf (text,
                   "netcdf a { dimensions: time = UNLIMITED; lat = %d; lon = %d; variables: "
                   "double time(time), lat(lat), lon(lon); float u(time, lat, lon), "
                   "v(time, lat, lon); time:units = \"days since 2000-01-01\"; "
                   "lat:units = \"degrees_north\"; lon:units = \"degrees_east\"; "
                   "u:units = \"m/s\"; v:units = \"m/s\"; data:\n",
                   SIDE, SIDE);
  append_row (text, "time", n, 1, first, 1);
  append_row (text, "lat", SIDE, 1, 0, 0.25);
  append_row (text, "lon", SIDE, 1, 0, 0.25);
  append_row (text, "u", n, SIDE * SIDE, base + first / 100.0, 0.01);
  append_row (text, "v", n, SIDE * SIDE, 0, 0);
  g_assert_true (g_file_set_contents (source, g_string_append (text, "}")->str, -1, NULL));
  g_assert_true (g_spawn_sync (NULL, (char **) command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                               NULL, NULL, NULL));
  g_assert_true (g_file_get_contents (made, &bytes, &size, NULL));
  g_assert_cmpint (write (descriptor, bytes, size), ==, size);
  close (descriptor);
  g_unlink (source);
  g_unlink (made);
}

static QdFlowReader *
open_reader (const Fixture *self, GError **error)
{
  return qd_flow_reader_open (
      (const char *const *) self->paths,
      &(QdFlowReadParams){ .member = QD_PARAM_UNSET, .coast = QD_FLOW_COAST_GRID }, self->job,
      error);
}

/* Days 0 to 5 and 6 to 11. The first file is left open. */
static void
set_up (Fixture *self, gconstpointer format)
{
  *self = (Fixture){ format, g_dir_make_tmp (NULL, NULL),
                     .job = qd_job_new (&QD_TARGET (QD_BACKEND_SCALAR), NULL, NULL) };
  for (int i = 0; i < 2; i++)
    {
      self->paths[i] = g_strdup_printf ("%s/%d.nc", self->folder, i);
      write_days (self, self->paths[i], 6 * i, 6, 0.5);
    }
  self->reader = open_reader (self, NULL);
  g_assert_nonnull (self->reader);
}

static void
tear_down (Fixture *self, gconstpointer format)
{
  g_autoptr (QdJob) job = self->job;

  qd_flow_reader_unref (self->reader);
  for (int i = 0; i < 2; i++)
    {
      g_unlink (self->paths[i]);
      g_free (self->paths[i]);
    }
  g_rmdir (self->folder);
  g_free (self->folder);
}

static void
assert_reads (const Fixture *self, QdFlowReader *reader, int day, double base)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (QdFlowField) field =
      qd_flow_reader_read (reader, (QdFlowSliceParams){ day }, self->job, &error);

  g_assert_no_error (error);
  g_assert_cmpfloat_with_epsilon (field->max_speed, base + day / 100.0, 1e-6);
}

/* Nor is it taken for a damaged step, which a film would skip. */
static void
assert_refused (const Fixture *self, int day, const char *cause)
{
  g_autoptr (GError) error = NULL, probing = NULL;
  QdFlowNode current;

  g_assert_null (qd_flow_reader_read (self->reader, (QdFlowSliceParams){ day }, self->job, &error));
  g_assert_nonnull (strstr (error->message, cause));
  g_assert_false (qd_flow_skip_damage (self->job, error, NULL));
  g_assert_false (qd_flow_read_place (self->reader, (QdFlowSliceParams){ day }, (QdLonLat){ 5, 5 },
                                      &current, self->job, &probing));
  g_assert_cmpstr (probing->message, ==, error->message);
}

static void
test_cut (Fixture *self, gconstpointer format)
{
  g_assert_no_errno (truncate (self->paths[0], 20000));
  g_assert_no_errno (truncate (self->paths[1], 0));
  assert_refused (self, 4, "0.nc: The file was cut short");
  assert_refused (self, 9, "1.nc: The file was cut short");
}

static void
test_replaced (Fixture *self, gconstpointer format)
{
  g_assert_no_errno (g_rename (self->paths[0], self->paths[1]));
  assert_refused (self, 4, "0.nc: The file was moved or deleted");
  assert_refused (self, 9, "1.nc: The file was replaced");
}

/* With the same times and more, as by a second run of the model. */
static void
test_rewritten (Fixture *self, gconstpointer format)
{
  g_autoptr (QdFlowReader) again = NULL;

  write_days (self, self->paths[0], 0, 6, 0.9);
  write_days (self, self->paths[1], 6, 8, 0.9);
  again = open_reader (self, NULL);
  assert_reads (self, again, 4, 0.9);
  assert_refused (self, 4, "0.nc: The file was rewritten");
  assert_refused (self, 9, "1.nc: The file was rewritten");
}

static void
test_appended (Fixture *self, gconstpointer format)
{
  for (int day = 7; day < 10; day++)
    {
      assert_reads (self, self->reader, day, 0.5);
      write_days (self, self->paths[1], 6, day, 0.5);
    }
  assert_reads (self, self->reader, 11, 0.5);
  assert_reads (self, self->reader, 3, 0.5);
}

static void
test_writer_is_not_locked_out (Fixture *self, gconstpointer format)
{
  const int descriptor = g_open (self->paths[0], O_RDWR, 0);

  g_assert_no_errno (flock (descriptor, LOCK_EX | LOCK_NB));
  /* As HDF5 does when it opens a file to write. */
  if (g_str_equal (format, "nc4"))
    g_assert_no_errno (g_utime (self->paths[0], NULL));
  assert_reads (self, self->reader, 9, 0.5);
  assert_reads (self, self->reader, 3, 0.5);
  close (descriptor);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (Fixture *, gconstpointer);
  } cases[] = { { "cut", test_cut },
                { "replaced", test_replaced },
                { "rewritten", test_rewritten },
                { "appended", test_appended },
                { "writer-is-not-locked-out", test_writer_is_not_locked_out } };

  g_setenv ("LC_ALL", "C", TRUE);
  qd_init ();
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    for (guint k = 0; k < G_N_ELEMENTS (formats); k++)
      {
        g_autofree char *name = g_strdup_printf ("/changes/%s/%s", cases[i].name, formats[k]);

        g_test_add (name, Fixture, formats[k], set_up, cases[i].run, tear_down);
      }
  return g_test_run ();
}
