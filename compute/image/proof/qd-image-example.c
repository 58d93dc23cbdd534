/* The example: a landscape at dusk with smooth shades, hard edges and hairlines, under impulse
 * noise. A median removes the noise and keeps the edges, and the hairlines show what it costs. */

#include "qd-image-proof.h"
#include "qd-image-writer.h"
#include "qd-paint.h"

#define WIDTH 960
#define HEIGHT 640
#define HORIZON 420
#define SUN_X 610
#define NOISE_FRACTION 0.08
#define SEED 2010

static void
set_gradient (cairo_t *cr, double top, double bottom, const QdColor *colors, int n_colors)
{
  cairo_pattern_t *gradient = cairo_pattern_create_linear (0, top, 0, bottom);

  for (int i = 0; i < n_colors; i++)
    cairo_pattern_add_color_stop_rgb (gradient, i / (n_colors - 1.0), colors[i].red,
                                      colors[i].green, colors[i].blue);
  cairo_set_source (cr, gradient);
  cairo_pattern_destroy (gradient);
}

static void
draw_sky (cairo_t *cr)
{
  set_gradient (
      cr, 0, HORIZON,
      (QdColor[]){ QD_RGB (0x1D2F63), QD_RGB (0x5F5A9B), QD_RGB (0xE38B7C), QD_RGB (0xFFD98E) }, 4);
  cairo_paint (cr);

  for (int ring = 12; ring >= 0; ring--)
    {
      cairo_set_source_rgba (cr, 1, 0.96, 0.82, ring > 0 ? 0.035 : 1);
      cairo_arc (cr, SUN_X, 232, 42 + ring * ring, 0, 2 * G_PI);
      cairo_fill (cr);
    }
}

static void
draw_ridge (cairo_t *cr, GRand *rand, double base, double height, const QdColor colors[2])
{
  double phases[7];

  for (guint i = 0; i < G_N_ELEMENTS (phases); i++)
    phases[i] = g_rand_double_range (rand, 0, G_PI);

  cairo_move_to (cr, 0, HORIZON);
  for (int x = 0; x <= WIDTH; x += 2)
    {
      double rise = 0;

      for (guint i = 0; i < G_N_ELEMENTS (phases); i++)
        rise += (1 - fabs (sin (x * 0.005 * pow (2.1, i) + phases[i]))) * pow (0.5, i);
      cairo_line_to (cr, x, base - height * rise);
    }
  cairo_line_to (cr, WIDTH, HORIZON);
  set_gradient (cr, base - 1.5 * height, HORIZON, colors, 2);
  cairo_fill (cr);
}

static void
draw_lake (cairo_t *cr, GRand *rand)
{
  set_gradient (cr, HORIZON, HEIGHT,
                (QdColor[]){ QD_RGB (0xE9A884), QD_RGB (0x66598F), QD_RGB (0x182548) }, 3);
  cairo_rectangle (cr, 0, HORIZON, WIDTH, HEIGHT - HORIZON);
  cairo_fill (cr);

  for (int i = 0; i < 900; i++)
    {
      const double depth = pow (g_rand_double (rand), 1.6),
                   length = 6 + 50 * depth * g_rand_double (rand);
      const gboolean is_glint = i % 3 == 0;
      const double draw = g_rand_double (rand);
      const double x =
          is_glint ? SUN_X + (30 + 90 * depth) * (draw - g_rand_double (rand)) : draw * WIDTH;

      qd_paint_fill (cr,
                     &(QdRect){ x - length / 2, HORIZON + 2 + depth * (HEIGHT - HORIZON), length,
                                0.8 + 1.8 * depth },
                     is_glint ? (QdColor){ 1, 0.93, 0.72, 0.7 }
                              : (QdColor){ 0.1, 0.12, 0.3, 0.22 });
    }
}

static void
draw_bridge (cairo_t *cr)
{
  const double deck = HORIZON - 22, top = 190;

  qd_paint_set_color (cr, (QdColor) QD_RGB (0x171A33));
  cairo_rectangle (cr, 0, deck, WIDTH, 7);
  for (int pylon = 250; pylon < WIDTH; pylon += 520)
    cairo_rectangle (cr, pylon - 5, top, 10, HORIZON + 8 - top);
  cairo_fill (cr);

  for (int pylon = 250; pylon < WIDTH; pylon += 520)
    for (int cable = -10; cable <= 10; cable++)
      {
        cairo_set_line_width (cr, 0.7 + 0.17 * ABS (cable));
        cairo_move_to (cr, pylon, top + 88 - 8 * ABS (cable));
        cairo_line_to (cr, pylon + 24 * cable, deck);
        cairo_stroke (cr);
      }
}

static void
draw_fir (cairo_t *cr, GRand *rand, double x, double foot, double height)
{
  cairo_set_line_width (cr, 1 + height / 110);
  for (int twig = 0; twig < 90; twig++)
    {
      const double down = twig / 90.0, reach = (twig % 2 == 0 ? 1 : -1) * height * 0.24 * down
                                               * g_rand_double_range (rand, 0.6, 1);

      cairo_move_to (cr, x, foot - height * (1 - 0.85 * down));
      cairo_rel_line_to (cr, reach, 0.45 * fabs (reach) + 2);
    }
  cairo_move_to (cr, x, foot);
  cairo_rel_line_to (cr, 0, -height);
  cairo_stroke (cr);
}

static void
draw_shore (cairo_t *cr, GRand *rand)
{
  qd_paint_set_color (cr, (QdColor) QD_RGB (0x0C1524));
  cairo_move_to (cr, 0, 560);
  cairo_curve_to (cr, 140, 560, 260, 600, 380, HEIGHT);
  cairo_line_to (cr, 0, HEIGHT);
  cairo_fill (cr);

  for (int i = 0; i < 8; i++)
    draw_fir (cr, rand, 14 + 36 * i + g_rand_double_range (rand, -8, 8), 572 + 6 * i,
              (215 - 19 * i) * g_rand_double_range (rand, 0.8, 1.1));
}

static void
draw_scene (cairo_t *cr, GRand *rand)
{
  draw_sky (cr);
  draw_ridge (cr, rand, 350, 95, (QdColor[]){ QD_RGB (0x8670A6), QD_RGB (0xEDA88F) });
  draw_ridge (cr, rand, 392, 66, (QdColor[]){ QD_RGB (0x5A5189), QD_RGB (0xB57F8C) });
  draw_ridge (cr, rand, 420, 34, (QdColor[]){ QD_RGB (0x353A6A), QD_RGB (0x655784) });
  draw_lake (cr, rand);
  draw_bridge (cr);
  draw_shore (cr, rand);
}

GStrv
qd_image_write_example (const char *folder, int scale, GError **error)
{
  const double zoom = sqrt (scale);
  g_autofree char *path = g_build_filename (folder, "synthetic-landscape.png", NULL);
  g_autoptr (QdJob) job = qd_job_new (&QD_TARGET (QD_BACKEND_OPENMP), NULL, NULL);
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);
  g_autoptr (QdSurface) surface = qd_surface_new (WIDTH * zoom, HEIGHT * zoom, error);
  g_autoptr (QdPixels) pixels =
      surface != NULL ? qd_pixels_new (WIDTH * zoom, HEIGHT * zoom, 3, QD_DATA_U8, job, error)
                      : NULL;
  cairo_t *cr;

  if (pixels == NULL)
    return NULL;

  cr = cairo_create (surface);
  cairo_scale (cr, zoom, zoom);
  draw_scene (cr, rand);
  cairo_destroy (cr);
  cairo_surface_flush (surface);

  for (int y = 0; y < pixels->height; y++)
    for (int x = 0; x < pixels->width; x++)
      {
        const double draw = g_rand_double (rand);
        const guint32 color = draw < NOISE_FRACTION / 2 ? 0
                              : draw < NOISE_FRACTION   ? 0xFFFFFF
                                                        : qd_surface_row (surface, y)[x];

        memcpy (qd_pixels_get_row (pixels, y) + 3 * x, (guint8[]){ color >> 16, color >> 8, color },
                3);
      }

  qd_tags_set_text (pixels->metadata->tags, QD_TAG_DESCRIPTION,
                    "Synthetic example made by Quadrant: 8% of the pixels are impulse noise.");
  if (!qd_pixels_write (pixels, path, job, error))
    return NULL;
  return g_strdupv ((char *[]){ path, NULL });
}
