/* The image pane with stacks, colour tables and profiles. */

#include "qd-window-driver.h"

#include "qd-file.h"
#include "qd-image-statistics.h"
#include "qd-image-writer.h"

#include <lcms2.h>

#define SIDE 8

typedef struct
{
  QdWindow *window;
  QdPane *pane;
  QdModel *model;
  QdJob *job;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer data)
{
  g_mkdir_with_parents (g_get_user_data_dir (), 0700);
  fixture->job = qd_job_new (&QD_TARGET (QD_BACKEND_OPENMP), NULL, NULL);
  fixture->window = qd_open_window ("image");
  fixture->pane = qd_window_get_pane (fixture->window);
  fixture->model = qd_pane_get_model (fixture->pane);
  qd_wait_until (qd_model_get_scene (fixture->model) != NULL && !qd_model_is_busy (fixture->model));
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  qd_close_window (fixture->window);
  qd_job_unref (fixture->job);
}

static QdPixels *
new_plane (const Fixture *fixture, int channels, guint8 value)
{
  QdPixels *plane = qd_pixels_new (SIDE, SIDE, channels, QD_DATA_U8, fixture->job, NULL);

  memset (plane->data, value, qd_pixels_get_bytes (plane));
  return plane;
}

static void
open_file (const Fixture *fixture, const char *path)
{
  qd_window_open (fixture->window, (const char *[]){ path, NULL });
  qd_wait_until (!qd_model_get_scene (fixture->model)->is_example);
}

static void
open_plane (const Fixture *fixture, QdPixels *plane)
{
  g_autofree char *path = g_build_filename (g_get_user_data_dir (), "plane.tif", NULL);

  g_assert_true (qd_pixels_write (plane, path, fixture->job, NULL));
  open_file (fixture, path);
}

/* As the viewer draws the result. */
static guint32
get_shown_color (const Fixture *fixture)
{
  const QdScene *scene = qd_model_get_scene (fixture->model);
  const QdImageStatistics *statistics = scene->analysis;
  g_autoptr (QdSurface) surface = qd_pixels_render (
      ((const QdImageResult *) scene->result)->filtered,
      &(QdRenderOptions){ statistics->band, statistics->stretch, statistics->profile },
      &(QdView){ { 0, 0, 1, 1 }, { 0, -SIDE, SIDE, 0 } }, 1);

  return *qd_surface_row (surface, 0);
}

static void
test_a_stack_shows_one_plane_and_exports_all (Fixture *fixture, gconstpointer data)
{
  g_autofree char *path = g_build_filename (g_get_user_data_dir (), "stack.tif", NULL);
  g_autofree char *out = g_build_filename (g_get_user_data_dir (), "stack.raw", NULL);
  const QdImageFile source = { .stack.n_planes = 3 };
  g_autoptr (QdImageWriter) writer = NULL;
  g_autoptr (GBytes) saved = NULL;
  guint8 expected[3][SIDE * SIDE];

  writer = qd_image_writer_new (path, &source, fixture->job, NULL);
  for (guint i = 0; i < source.stack.n_planes; i++)
    {
      g_autoptr (QdPixels) plane = new_plane (fixture, 1, 0x10 * (i + 1));

      memcpy (expected[i], plane->data, sizeof expected[i]);
      plane->data[SIDE + 1] = 255;
      g_assert_true (qd_image_writer_add (writer, plane, NULL));
    }
  g_assert_true (qd_image_writer_commit (writer, NULL));

  g_assert_false (gtk_widget_get_visible (qd_find_widget (fixture->pane, "plane", 0)));
  open_file (fixture, path);
  g_assert_true (qd_shows_text (fixture->pane, "Plane 1 of 3"));
  qd_change_control (fixture->pane, "plane");
  qd_wait_until (qd_shows_text (fixture->pane, "Plane 2 of 3"));
  g_assert_cmphex (get_shown_color (fixture), ==, 0xFF202020);

  qd_activate (fixture->window, "export-to", out);
  qd_wait_until (qd_shows_text (fixture->window, "Saved"));
  saved = qd_file_read (out, NULL);
  g_assert_cmpmem (g_bytes_get_data (saved, NULL), g_bytes_get_size (saved), expected,
                   sizeof expected);
}

static void
test_a_band_can_be_chosen (Fixture *fixture, gconstpointer data)
{
  g_autoptr (QdPixels) plane = new_plane (fixture, 5, 0);

  plane->colors = 1;
  for (gsize i = 0; i < qd_pixels_get_bytes (plane); i++)
    plane->data[i] = 1 + i % 5;
  open_plane (fixture, plane);
  g_assert_cmphex (get_shown_color (fixture), ==, 0xFF010101);
  qd_change_control (fixture->pane, "band");
  qd_wait_until (qd_shows_text (fixture->pane, "Band 4 is shown"));
  g_assert_cmphex (get_shown_color (fixture), ==, 0xFF040404);
}

static void
test_classes_have_their_colours_and_a_blur_asks (Fixture *fixture, gconstpointer data)
{
  static const QdPaletteEntry colors[] = { { { 0, 0xFFFF, 0 } }, { { 0, 0, 0xFFFF } } };
  g_autoptr (QdPixels) plane = new_plane (fixture, 1, 1);
  GtkWidget *answers;

  plane->metadata->palette =
      g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *colors), colors, 2);
  open_plane (fixture, plane);
  g_assert_cmphex (get_shown_color (fixture), ==, 0xFF0000FF);

  qd_model_set_param (fixture->model, "op", "gaussian:1", NULL);
  qd_wait_until (qd_model_get_answers (fixture->model) != NULL);
  answers = qd_find_widget (fixture->pane, "answers", 0);
  adw_action_row_activate (ADW_ACTION_ROW (gtk_widget_get_first_child (answers)));
  qd_wait_until (qd_shows_text (fixture->pane, "8 × 8, RGB"));
  g_assert_cmpint (
      ((const QdImageResult *) qd_model_get_scene (fixture->model)->result)->chain.filters[0].kind,
      ==, QD_FILTER_GAUSSIAN);
  g_assert_cmphex (get_shown_color (fixture), ==, 0xFF0000FF);
}

static void
assert_chain (const Fixture *fixture, const char *expected)
{
  g_auto (GStrv) ops = NULL;
  g_autofree char *joined = NULL;

  g_object_get (fixture->model, "op", &ops, NULL);
  joined = ops != NULL ? g_strjoinv (" ", ops) : NULL;
  g_assert_cmpstr (joined, ==, expected);
}

/* A size that lies between the slider's steps must stay as it is until the slider moves. */
static void
test_the_rows_edit_the_chain (Fixture *fixture, gconstpointer data)
{
  GtkWidget *first_row = qd_find_widget (fixture->pane, NULL, g_type_from_name ("QdFilterRow"));

  g_object_set (fixture->model, "op", (const char *[]){ "gaussian:1.25", NULL }, NULL);
  gtk_widget_activate_action (GTK_WIDGET (fixture->pane), "image.add-filter", NULL);
  assert_chain (fixture, "gaussian:1.25 sharpen");
  gtk_range_set_value (qd_find_widget (first_row, "size", 0), 1);
  assert_chain (fixture, "gaussian:25 sharpen");
  gtk_drop_down_set_selected (qd_find_widget (first_row, "op", 0), QD_FILTER_MEDIAN);
  assert_chain (fixture, "median:3 sharpen");

  gtk_widget_activate_action (first_row, "filter.remove", NULL);
  assert_chain (fixture, "sharpen");
  gtk_widget_activate_action (first_row, "filter.remove", NULL);
  assert_chain (fixture, NULL);
  g_assert_false (gtk_widget_get_visible (first_row));
}

/* sRGB with its red and green exchanged. */
static GBytes *
new_profile (void)
{
  cmsHPROFILE profile = cmsCreate_sRGBProfile ();
  const cmsCIEXYZ red = *(cmsCIEXYZ *) cmsReadTag (profile, cmsSigRedColorantTag),
                  green = *(cmsCIEXYZ *) cmsReadTag (profile, cmsSigGreenColorantTag);
  guint8 bytes[4096];
  cmsUInt32Number size = sizeof bytes;

  cmsWriteTag (profile, cmsSigRedColorantTag, &green);
  cmsWriteTag (profile, cmsSigGreenColorantTag, &red);
  g_assert_true (cmsSaveProfileToMem (profile, bytes, &size));
  cmsCloseProfile (profile);
  return g_bytes_new (bytes, size);
}

static void
test_a_profile_is_applied_on_screen (Fixture *fixture, gconstpointer data)
{
  g_autoptr (QdPixels) plane = new_plane (fixture, 3, 0);

  for (gsize i = 0; i < qd_pixels_get_bytes (plane); i += 3)
    plane->data[i] = 255;
  plane->metadata->profile = new_profile ();
  open_plane (fixture, plane);
  g_assert_cmphex (get_shown_color (fixture), ==, 0xFF00FF00);
}

int
main (int argc, char **argv)
{
  qd_window_test_init (&argc, &argv);
  g_test_add ("/image/stack", Fixture, NULL, set_up, test_a_stack_shows_one_plane_and_exports_all,
              tear_down);
  g_test_add ("/image/bands", Fixture, NULL, set_up, test_a_band_can_be_chosen, tear_down);
  g_test_add ("/image/classes", Fixture, NULL, set_up,
              test_classes_have_their_colours_and_a_blur_asks, tear_down);
  g_test_add ("/image/chain", Fixture, NULL, set_up, test_the_rows_edit_the_chain, tear_down);
  g_test_add ("/image/profile", Fixture, NULL, set_up, test_a_profile_is_applied_on_screen,
              tear_down);
  return g_test_run ();
}
