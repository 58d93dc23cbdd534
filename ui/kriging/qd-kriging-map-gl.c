#include "qd-kriging-map-gl.h"

/* In lengths of the colour bar. */
#define MAX_OFFSET 1000

enum
{
  VALUES,
  OPACITIES,
  COLORS,
};

gboolean
qd_held_values_suit (const QdHeldValues *held, const QdColorbar *bar)
{
  const double low = qd_colorbar_stretch (bar, bar->low),
               span = qd_colorbar_stretch (bar, bar->high) - low;

  return held->map == bar->map && held->is_log == bar->is_log && held->high > held->low
         && fabs (held->low - low) < MAX_OFFSET * span;
}

void
qd_kriging_shade_gl (QdShader *shader,
                     const QdKrigingFigure *figure,
                     QdHeldValues *held,
                     QdSize size)
{
  const QdColorbar *bar = &figure->bar;
  const QdSize cells = figure->surface->grid.size;
  const QdRect all = { 0, 0, size.width, size.height };
  const double low = qd_colorbar_stretch (bar, bar->low),
               high = qd_colorbar_stretch (bar, bar->high), span = high - low;

  if (held->stamp == 0)
    *held = (QdHeldValues){ qd_stamp_new (), low, high, bar->map, bar->is_log };
  if (qd_shader_bind (shader, "values", VALUES, held->stamp))
    qd_shader_load_words (shader, cells, figure->values);
  if (qd_shader_bind (shader, "opacities", OPACITIES, held->stamp))
    qd_shader_load (shader, (QdTextureFormat){ cells, 1, 1 }, figure->opacities);
  if (qd_shader_bind (shader, "colors", COLORS, held->stamp))
    qd_shader_load_words (shader, (QdSize){ QD_COLORMAP_SIZE, 1 }, qd_colormap_get (bar->map));

  glUniform2f (qd_shader_find (shader, "scale"), span > 0 ? (held->high - held->low) / span : 0,
               span > 0 ? (held->low - low) / span : 0.5);
  qd_shader_set_place (shader, "place", &all, cells);
  qd_shader_draw (shader, &all);
}
