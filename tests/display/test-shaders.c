/* Each shader against the CPU, in OpenGL and OpenGL ES, on a context without a window. */

#include "qd-flow-map-gl.h"
#include "qd-gaps.h"
#include "qd-image-layer.h"
#include "qd-kriging-map-gl.h"
#include "qd-kriging.h"
#include "qd-likeness.h"

#include <epoxy/egl.h>
#include <lcms2.h>

/* In levels of 255. A value on the border of two levels may fall either way in floats, and the next
 * entry of a colour map is up to 3 away. A profile goes through a table. */
#define LEVEL_TOLERANCE 1
#define COLORMAP_TOLERANCE 3
#define PROFILE_TOLERANCE 2

#define FRAME ((QdSize){ 131, 47 })

static EGLDisplay display;
static QdShader *shader;
static GLuint target;
static QdJob *job;

static void
begin (QdSize size)
{
  qd_shader_begin (shader, target, size);
}

static cairo_surface_t *
end (QdSize size)
{
  cairo_surface_t *picture = qd_surface_new (size.width, size.height, NULL);
  guint32 *pixels = qd_surface_row (picture, 0);
  g_autoptr (GError) error = NULL;

  qd_shader_end (shader, &error);
  g_assert_no_error (error);
  glReadPixels (0, 0, size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
  for (int i = 0; i < size.width * size.height; i++)
    pixels[i] = (pixels[i] & 0xFF00FF00) | (pixels[i] >> 16 & 0xFF) | (pixels[i] & 0xFF) << 16;
  return picture;
}

static cairo_surface_t *
new_mask (QdSize size)
{
  return cairo_image_surface_create (CAIRO_FORMAT_A8, size.width, size.height);
}

static void
test_flow (void)
{
  const QdSize size = { 2561, 9 }; /* wide enough for thick hatching */
  const gsize count = (gsize) size.width * size.height;
  g_autofree guint32 *texels = g_new (guint32, count), *zeros = g_new0 (guint32, count);
  g_autofree guint8 *gaps = g_malloc (count);
  g_autoptr (QdSurface) expected = qd_surface_new (size.width, size.height, NULL);
  g_autoptr (QdSurface) land = new_mask (size), shore = new_mask (size), outside = new_mask (size);

  for (gsize i = 0; i < count; i++)
    {
      const guint32 masks = i / 7 % 2 ? qd_flow_hash (~i) : 0;

      texels[i] = (qd_flow_hash (i) | (i % 3 == 0 ? 0xFF000000 : 0)) & (i / 9 % 3 ? ~0u : 0xFFFFFF);
      gaps[i] = i / 5 % 4;
      qd_mask_row (land, i / size.width)[i % size.width] = masks;
      qd_mask_row (shore, i / size.width)[i % size.width] = masks >> 8;
      qd_mask_row (outside, i / size.width)[i % size.width] = masks >> 16;
    }
  for (guint i = 0; i < 4; i++)
    {
      QdBackdrop backdrop = { land, shore, outside, i % 2, qd_stamp_new () };
      QdFlowPicture picture = { NULL,
                                { .size = size, .scale = { i }, .lacks_land = i == 2 },
                                i >= 2 ? gaps : NULL,
                                .backdrop = &backdrop };
      const guint64 stamp = qd_stamp_new ();
      const double phases[] = { QD_FLOW_STILL, 0.1, 0.7 };

      for (guint frame = 0; frame < G_N_ELEMENTS (phases); frame++)
        {
          const QdTheme *theme = qd_theme_get (frame == 2);
          g_autoptr (QdSurface) shaded = NULL;

          picture.texels = texels;
          qd_flow_shade (&picture, phases[frame], theme, qd_surface_row (expected, 0));

          /* Later frames must not read the texels again. */
          picture.texels = frame == 0 ? texels : zeros;
          begin (size);
          qd_flow_shade_gl (shader, &picture, stamp, i % 2, phases[frame], theme);
          shaded = end (size);
          g_assert_cmpint (qd_compare_pictures (shaded, expected), ==, 0);
        }
    }
}

/* Noise from @low to @high. Any alpha takes its whole range. */
static QdPixels *
new_noise (QdSize size, int channels, QdDataType type, double low, double high)
{
  QdPixels *pixels = qd_pixels_new (size.width, size.height, channels, type, job, NULL);

  for (gsize i = 0; i < qd_pixels_count (pixels) * channels; i++)
    qd_pixels_set_sample (pixels, i,
                          (int) (i % channels) == pixels->alpha
                              ? qd_data_type_get_full (type) * g_test_rand_int_range (0, 6) / 5
                              : g_test_rand_double_range (low, high));
  qd_pixels_find_gaps (pixels, job);
  return pixels;
}

static QdView
look_at (QdExtent extent)
{
  return (QdView){ { 0, 0, FRAME.width, FRAME.height }, extent };
}

static QdExtent
get_whole (const QdPixels *pixels)
{
  return (QdExtent){ 0, -pixels->height, pixels->width, 0 };
}

static cairo_surface_t *
shade_layer (QdImageLayer *layer, const QdView *view, gboolean is_moving, gboolean is_true)
{
  begin (FRAME);
  qd_image_shader_set_profile (shader, layer->pixels, layer->options.profile ? layer->stamp : 0);
  g_assert_cmpint (qd_image_layer_shade (layer, shader, view, 0, FRAME.width, is_moving), ==,
                   is_true);
  return end (FRAME);
}

/* The colour of one pixel of the image, as the manual describes it. */
static guint32
expect_color (const QdImageLayer *layer, gsize pixel)
{
  const QdPixels *pixels = layer->pixels;
  const QdStretch stretch = layer->options.stretch;
  const QdRange shown = qd_pixels_get_shown_channels (pixels, layer->options.band);
  const GArray *palette = pixels->metadata->palette;
  const double alpha = qd_pixels_has_alpha (pixels)
                           ? qd_pixels_get_sample (pixels, pixel * pixels->channels + pixels->alpha)
                                 / qd_data_type_get_full (pixels->type)
                           : 1;
  guint32 color = lround (255 * alpha), change = 0;

  for (int i = 0; i < 3; i++)
    {
      const int channel = shown.first + i % shown.count;
      const double value = layer->base != NULL
                               ? qd_pixels_get_change (pixels, layer->base, pixel, channel)
                               : qd_pixels_get_value (pixels, pixel, channel);
      guint32 level;

      if (isnan (value))
        return 0;
      level = qd_colormap_index (value, stretch.low, stretch.high);
      change = MAX (change, level);
      if (palette != NULL)
        level = qd_palette_look_up (palette, value, i);
      color = color << 8 | lround ((pixels->metadata->is_white_zero ? 255 - level : level) * alpha);
    }
  return layer->base != NULL ? qd_colormap_get (QD_CHANGE_COLORMAP)[change] : color;
}

/* Reduced, at their own size, and enlarged. */
static void
check_image (QdPixels *pixels, QdPixels *base, QdRenderOptions options, int tolerance)
{
  const QdExtent whole = get_whole (pixels),
                 own = { pixels->width - FRAME.width, -pixels->height, pixels->width,
                         FRAME.height - pixels->height },
                 extents[] = {
                   whole, own, { 3.3, -90.1, 110.2, -7.7 }, { 20.5, -30, 30.1, -22.6 }
                 };
  QdImageLayer layer = { 1 };

  qd_image_layer_set (&layer, pixels, base, &options, &whole);
  for (guint i = 0; i < G_N_ELEMENTS (extents); i++)
    {
      const QdView view = look_at (extents[i]);
      g_autoptr (QdSurface) rendered = qd_image_layer_render (&layer, &view, 1);
      g_autoptr (QdSurface) shaded = shade_layer (&layer, &view, FALSE, TRUE);

      g_assert_cmpint (qd_compare_pictures (shaded, rendered), <=, tolerance);
      if (!qd_extent_equal (&view.extent, &own) || options.profile != NULL)
        continue;

      for (int y = 0; y < FRAME.height; y++)
        for (int x = 0; x < FRAME.width; x++)
          qd_surface_row (shaded, y)[x] =
              expect_color (&layer, (y - own.y_max) * pixels->width + x + own.x_min);
      g_assert_cmpint (qd_compare_pictures (shaded, rendered), <=, tolerance);
    }
  qd_image_layer_clear (&layer);
}

#define PLANE ((QdSize){ 283, 109 })

static void
test_image_types (void)
{
  for (QdDataType type = 0; type < QD_N_DATA_TYPES; type++)
    for (int channels = 1; channels <= 5; channels++)
      {
        /* The widest types have differences that a float alone would lose. */
        const double low = qd_data_types[type].size == 8 ? 1e15
                           : qd_data_types[type].min < 0 ? -60
                                                         : 20;
        const QdStretch stretch = { low + 10.5, low + 140 };
        g_autoptr (QdPixels) pixels = new_noise (PLANE, channels, type, low, low + 170);
        g_autoptr (QdPixels) base = new_noise (PLANE, channels, type, low, low + 170);

        check_image (pixels, NULL, (QdRenderOptions){ QD_PARAM_UNSET, stretch }, LEVEL_TOLERANCE);
        if (channels >= 3)
          check_image (pixels, NULL, (QdRenderOptions){ 2, stretch }, LEVEL_TOLERANCE);
        check_image (pixels, base, (QdRenderOptions){ QD_PARAM_UNSET, { 0, 97 } },
                     COLORMAP_TOLERANCE);
      }
}

static void
test_image_gaps (void)
{
  const QdRenderOptions options = { QD_PARAM_UNSET, { 0, 9 } };
  g_autoptr (QdPixels) floats = new_noise (PLANE, 1, QD_DATA_F64, 0, 9);
  g_autoptr (QdPixels) coded = new_noise (PLANE, 3, QD_DATA_U8, 2, 4);
  g_autoptr (QdPixels) masked = new_noise (PLANE, 1, QD_DATA_U16, 0, 9);

  for (gsize i = 0; i < qd_pixels_count (floats); i += 3)
    ((double *) floats->data)[i] = (double[]){ NAN, INFINITY, -INFINITY, 1e300 }[i % 4];
  coded->metadata->no_data = 3;
  masked->mask = new_noise (PLANE, 1, QD_DATA_U8, 0, 2);
  masked->metadata->is_white_zero = TRUE;
  for (QdPixels **pixels = (QdPixels *[]){ floats, coded, masked, NULL }; *pixels != NULL; pixels++)
    {
      qd_pixels_find_gaps (*pixels, job);
      g_assert_true ((*pixels)->has_gaps);
      check_image (*pixels, NULL, options, LEVEL_TOLERANCE);
    }
}

/* Some values lie beyond the palette. */
static void
test_image_palettes (void)
{
  for (QdDataType type = QD_DATA_U8; type <= QD_DATA_U16; type++)
    {
      const guint count = type == QD_DATA_U8 ? 200 : 512;
      g_autoptr (QdPixels) pixels = new_noise (PLANE, 1, type, 0, 1.2 * count);

      pixels->metadata->palette = g_array_new (FALSE, FALSE, sizeof (QdPaletteEntry));
      for (guint i = 0; i < count; i++)
        g_array_append_val (pixels->metadata->palette,
                            ((QdPaletteEntry){ { 7919 * i, 100 * i, 65535 - 311 * i, 65535 } }));
      check_image (pixels, NULL, (QdRenderOptions){ QD_PARAM_UNSET, { 0, 255 } }, 0);
    }
}

/* Adobe RGB, much of which lies outside sRGB, or a grey with the same curve. */
static GBytes *
new_profile (gboolean is_grey)
{
  const cmsCIExyY white = { 0.3127, 0.329, 1 };
  const cmsCIExyYTRIPLE primaries = { { 0.64, 0.33, 1 }, { 0.21, 0.71, 1 }, { 0.15, 0.06, 1 } };
  cmsToneCurve *curve = cmsBuildGamma (NULL, is_grey ? 1.8 : 2.2);
  cmsHPROFILE profile =
      is_grey ? cmsCreateGrayProfile (cmsD50_xyY (), curve)
              : cmsCreateRGBProfile (&white, &primaries, (cmsToneCurve *[]){ curve, curve, curve });
  guint8 bytes[4096];
  cmsUInt32Number size = sizeof bytes;

  g_assert_true (cmsSaveProfileToMem (profile, bytes, &size));
  cmsCloseProfile (profile);
  cmsFreeToneCurve (curve);
  return g_bytes_new (bytes, size);
}

static void
test_image_profiles (void)
{
  for (int channels = 1; channels <= 4; channels++)
    {
      g_autoptr (QdPixels) pixels = new_noise (PLANE, channels, QD_DATA_U8, 0, 255);
      QdColorProfile *profile;

      pixels->metadata->profile = new_profile (channels < 3);
      g_assert_nonnull (profile = qd_color_profile_new (pixels));
      check_image (pixels, NULL, (QdRenderOptions){ QD_PARAM_UNSET, { 0, 255 }, profile },
                   PROFILE_TOLERANCE);
      qd_color_profile_free (profile);
    }
}

/* The plane is wiped once the shader has it. */
static void
test_image_is_read_once (void)
{
  g_autoptr (QdPixels) pixels = new_noise ((QdSize){ 120, 90 }, 3, QD_DATA_F32, 0, 1);
  g_autoptr (QdPixels) copy = qd_pixels_copy (pixels, job, NULL);
  const QdExtent whole = get_whole (pixels),
                 extents[] = { whole, { 50, -40, 70, -25 }, { 0.4, -77, 100, -0.2 } };
  QdImageLayer layer = { 0 };

  for (guint i = 0; i < G_N_ELEMENTS (extents); i++)
    {
      const QdRenderOptions options = { QD_PARAM_UNSET, { 0.1 * i, 1 - 0.2 * i } };
      const QdView view = look_at (extents[i]);
      g_autoptr (QdSurface) rendered = qd_pixels_render (copy, &options, &view, 1);
      g_autoptr (QdSurface) shaded = NULL;

      g_assert_true (qd_image_layer_set (&layer, pixels, NULL, &options, &whole));
      shaded = shade_layer (&layer, &view, FALSE, TRUE);
      g_assert_cmpint (qd_compare_pictures (shaded, rendered), <=, LEVEL_TOLERANCE);
      memset (pixels->data, 0, qd_pixels_get_bytes (pixels));
    }
  qd_image_layer_clear (&layer);
}

/* On a gentle ramp, what stands in for a moving view is within a level or two of the truth. */
static void
test_image_beyond_any_texture (void)
{
  g_autoptr (QdPixels) pixels = qd_pixels_new (70000, 60, 1, QD_DATA_U16, job, NULL);
  const QdExtent whole = get_whole (pixels);
  const QdView views[] = { look_at ((QdExtent){ 69000, -50, 69050, -10 }),
                           look_at ((QdExtent){ 30000, -60, 69500, 0 }),
                           look_at ((QdExtent){ 100, -50, 150, -10 }) };
  QdImageLayer layer = { 2 };

  for (gsize i = 0; i < qd_pixels_count (pixels); i++)
    ((guint16 *) pixels->data)[i] = i % pixels->width / 2;
  qd_image_layer_set (&layer, pixels, NULL, &(QdRenderOptions){ QD_PARAM_UNSET, { 0, 35000 } },
                      &whole);
  for (guint i = 0; i < G_N_ELEMENTS (views); i++)
    {
      g_autoptr (QdSurface) rendered = qd_image_layer_render (&layer, &views[i], 1);
      g_autoptr (QdSurface) moving = shade_layer (&layer, &views[i], TRUE, i == 0);
      g_autoptr (QdSurface) still = shade_layer (&layer, &views[i], FALSE, TRUE);

      g_assert_cmpint (qd_compare_pictures (moving, rendered), <=, 2);
      g_assert_cmpint (qd_compare_pictures (still, rendered), <=, LEVEL_TOLERANCE);
    }
  qd_image_layer_clear (&layer);
}

static void
test_a_texture_that_is_too_large_fails (void)
{
  g_autofree guint32 *words = g_new0 (guint32, 1 << 20);

  begin (FRAME);
  g_assert_true (qd_shader_bind (shader, "texels", 0, qd_stamp_new ()));
  qd_shader_load_words (shader, (QdSize){ 1 << 20, 1 }, words);
  g_assert_false (qd_shader_end (shader, NULL));
}

/* Two clusters, with cells between them that fade out and others beyond their reach. */
static QdKrigingResult *
krige (QdKrigingParams *params)
{
  g_autofree char *path = g_build_filename (g_get_user_data_dir (), "samples.csv", NULL);
  g_autoptr (GString) table = g_string_new ("x,y,zinc\n");
  const char *settings[] = { "size", "151x97", "maxdist", "60", "model", "exp", NULL };
  gpointer source, result;

  for (int i = 0; i < 200; i++)
    g_string_append_printf (table, "%d,%d,%d\n", 1000 + i % 10 * 7 + i / 100 * 250,
                            1000 + i / 10 * 9, 100 + i % 10 * 30 + i * 37 % 50);
  g_mkdir_with_parents (g_get_user_data_dir (), 0700);
  g_assert_true (g_file_set_contents (path, table->str, -1, NULL));
  for (const char **pair = settings; *pair != NULL; pair += 2)
    g_assert_true (qd_param_parse (qd_params_find (qd_kriging_workload.params, pair[0]), params,
                                   pair[1], NULL));
  source =
      qd_workload_load (&qd_kriging_workload, (const char *[]){ path, NULL }, params, job, NULL);
  g_assert_nonnull (source);
  result =
      qd_workload_run (&qd_kriging_workload, source, params, job, QD_ONCE, &(QdTiming){ 0 }, NULL);
  g_assert_nonnull (result);
  qd_kriging_workload.source_unref (source);
  return result;
}

/* After the first scale, the shader has only the values that it holds. */
static void
test_kriging (void)
{
  QdKrigingParams *params = qd_params_new (qd_kriging_workload.params);
  g_autoptr (QdKrigingResult) result = krige (params);
  const QdSize size = result->surface->grid.size;

  for (int layer = 0; layer < QD_KRIGING_SHOW_DEVICES; layer++)
    {
      QdKrigingFigureParams wanted = params->figure;
      QdHeldValues held = { 0 };

      wanted.show = layer;
      wanted.log_scale = layer == QD_KRIGING_SHOW_DEVIATION;
      wanted.colours = layer == QD_KRIGING_SHOW_DEVIATION ? QD_COLORMAP_GREY : QD_PARAM_UNSET;
      for (int i = 0; i < 2; i++)
        {
          g_autoptr (QdKrigingFigure) colored = NULL, kept = NULL;
          g_autoptr (QdSurface) shaded = NULL;

          wanted.keeps_values = FALSE;
          colored = qd_kriging_figure_new (result->surface, &wanted, 1, NULL);
          wanted.keeps_values = TRUE;
          kept = qd_kriging_figure_new (result->surface, &wanted, 3, NULL);
          g_assert_cmpfloat (kept->bar.lowest, ==, colored->bar.lowest);
          g_assert_cmpfloat (kept->bar.highest, ==, colored->bar.highest);
          g_assert_cmpint (qd_held_values_suit (&held, &kept->bar), ==, i > 0);
          if (i > 0)
            memset (kept->values, 0, sizeof (float) * size.width * size.height);

          begin (size);
          qd_kriging_shade_gl (shader, kept, &held, size);
          shaded = end (size);
          g_assert_cmpint (qd_compare_pictures (shaded, colored->image), <=, COLORMAP_TOLERANCE);
          g_assert_false (qd_held_values_suit (&held, &(QdColorbar){ QD_COLORMAP_RUST,
                                                                     kept->bar.low, kept->bar.high,
                                                                     .is_log = kept->bar.is_log }));
          wanted.limits[0] = 0.8 * kept->bar.low + 0.2 * kept->bar.high;
          wanted.limits[1] = 1.1 * kept->bar.high;
        }
    }
  qd_params_free (qd_kriging_workload.params, params);
}

typedef struct
{
  const char *name, *fragment;
  void (*run) (void);
} Case;

static void
run_case (const Case *test, EGLenum api)
{
  const EGLint version[] = { EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION,
                             api == EGL_OPENGL_API ? 3 : 0, EGL_NONE };
  EGLContext context =
      eglBindAPI (api) ? eglCreateContext (display, EGL_NO_CONFIG_KHR, NULL, version) : NULL;
  g_autoptr (GError) error = NULL;

  if (context == NULL || !eglMakeCurrent (display, NULL, NULL, context))
    {
      g_test_skip ("EGL has no such context");
      return;
    }

  g_test_message ("%s, %s", glGetString (GL_RENDERER), glGetString (GL_VERSION));
  shader = qd_shader_new (test->fragment, &error);
  g_assert_no_error (error);
  glGenTextures (1, &target);
  job = qd_job_new (&QD_TARGET (QD_BACKEND_OPENMP), NULL, NULL);
  test->run ();
  qd_job_unref (job);
  qd_shader_free (shader);
  eglMakeCurrent (display, NULL, NULL, NULL);
  eglDestroyContext (display, context);
}

static void
run_on_gl (gconstpointer test)
{
  run_case (test, EGL_OPENGL_API);
}

static void
run_on_gles (gconstpointer test)
{
  run_case (test, EGL_OPENGL_ES_API);
}

int
main (int argc, char **argv)
{
  static const Case cases[] = {
    { "flow", "flow.frag", test_flow },
    { "too-large", "flow.frag", test_a_texture_that_is_too_large_fails },
    { "image/types", "image.frag", test_image_types },
    { "image/gaps", "image.frag", test_image_gaps },
    { "image/palettes", "image.frag", test_image_palettes },
    { "image/profiles", "image.frag", test_image_profiles },
    { "image/read-once", "image.frag", test_image_is_read_once },
    { "image/huge", "image.frag", test_image_beyond_any_texture },
    { "kriging", "kriging.frag", test_kriging },
  };

  g_test_init (&argc, &argv, NULL);
  if (epoxy_has_egl () && epoxy_has_egl_extension (NULL, "EGL_MESA_platform_surfaceless"))
    display = eglGetPlatformDisplayEXT (EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
  if (display == NULL || !eglInitialize (display, NULL, NULL))
    {
      g_print ("1..0 # SKIP no EGL without a window\n");
      return 77;
    }

  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++)
    {
      g_autofree char *gl = g_strconcat ("/gl/", test->name, NULL),
                      *gles = g_strconcat ("/gles/", test->name, NULL);

      g_test_add_data_func (gl, test, run_on_gl);
      g_test_add_data_func (gles, test, run_on_gles);
    }
  return g_test_run ();
}
