#include "qd-specks.h"

static gboolean
is_whole (double pixels)
{
  return pixels == round (pixels);
}

QdSpecks
qd_specks_begin (cairo_t *cr)
{
  cairo_surface_t *target = cairo_get_target (cr);
  double scale, x, y, left, top, right, bottom;
  cairo_matrix_t matrix;

  cairo_get_matrix (cr, &matrix);
  cairo_surface_get_device_scale (target, &scale, NULL);
  cairo_surface_get_device_offset (target, &x, &y);
  x += scale * matrix.x0;
  y += scale * matrix.y0;
  scale *= matrix.xx;
  cairo_clip_extents (cr, &left, &top, &right, &bottom);
  if (cairo_surface_get_type (target) != CAIRO_SURFACE_TYPE_IMAGE || matrix.xx != matrix.yy
      || matrix.xy != 0 || scale < 1 || !is_whole (scale) || !is_whole (x) || !is_whole (y))
    return (QdSpecks){ cr };

  cairo_surface_flush (target);
  return (QdSpecks){ cr,
                     target,
                     scale,
                     x,
                     y,
                     { round (x + scale * left), round (y + scale * top),
                       round (scale * (right - left)), round (scale * (bottom - top)) } };
}

/* From 0–1 to 0–255, as cairo rounds. */
static guint32
to_byte (double part)
{
  return (guint32) (part * G_MAXUINT16 + 0.5) >> 8;
}

/* Two channels, 16 bits apart, times @factor / 255. */
static guint32
multiply (guint32 channels, guint32 factor)
{
  const guint32 product = (channels & 0xFF00FF) * factor + 0x800080;

  return (product + (product >> 8 & 0xFF00FF)) >> 8 & 0xFF00FF;
}

void
qd_specks_add (const QdSpecks *specks, int x, int y, QdColor color)
{
  const cairo_rectangle_int_t clip = specks->clip;
  const int left = specks->x + specks->scale * x, top = specks->y + specks->scale * y;
  const guint32 alpha = to_byte (color.alpha);
  const guint32 ink = alpha << 24 | to_byte (color.red * color.alpha) << 16
                      | to_byte (color.green * color.alpha) << 8
                      | to_byte (color.blue * color.alpha);

  if (specks->image == NULL)
    {
      qd_paint_fill (specks->cr, &(QdRect){ x, y, 1, 1 }, color);
      return;
    }

  for (int row = MAX (top, clip.y); row < MIN (top + specks->scale, clip.y + clip.height); row++)
    {
      guint32 *pixels = qd_surface_row (specks->image, row);

      for (int i = MAX (left, clip.x); i < MIN (left + specks->scale, clip.x + clip.width); i++)
        pixels[i] =
            ink + (multiply (pixels[i] >> 8, 255 - alpha) << 8 | multiply (pixels[i], 255 - alpha));
    }
}

void
qd_specks_end (const QdSpecks *specks)
{
  if (specks->image != NULL)
    cairo_surface_mark_dirty (specks->image);
}
