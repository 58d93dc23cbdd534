#include "qd-likeness.h"

int
qd_compare_colors (guint32 a, guint32 b)
{
  int greatest = 0;

  for (; a != b; a >>= 8, b >>= 8)
    greatest = MAX (greatest, ABS ((int) (a & 255) - (int) (b & 255)));
  return greatest;
}

int
qd_measure_difference (cairo_surface_t *a, QdRect part, cairo_surface_t *b, int x, int y)
{
  int greatest = 0;

  cairo_surface_flush (a);
  cairo_surface_flush (b);
  g_assert_cmpint (x + part.width, <=, cairo_image_surface_get_width (b));
  g_assert_cmpint (y + part.height, <=, cairo_image_surface_get_height (b));
  for (int row = 0; row < part.height; row++)
    {
      const guint32 *first = qd_surface_row (a, part.y + row) + (int) part.x,
                    *second = qd_surface_row (b, y + row) + x;

      for (int i = 0; i < part.width; i++)
        greatest = MAX (greatest, qd_compare_colors (first[i], second[i]));
    }
  return greatest;
}

int
qd_compare_pictures (cairo_surface_t *a, cairo_surface_t *b)
{
  const QdRect all = { 0, 0, cairo_image_surface_get_width (a),
                       cairo_image_surface_get_height (a) };

  g_assert_cmpint (all.width, ==, cairo_image_surface_get_width (b));
  g_assert_cmpint (all.height, ==, cairo_image_surface_get_height (b));
  return qd_measure_difference (a, all, b, 0, 0);
}
