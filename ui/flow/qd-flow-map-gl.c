#include "qd-flow-map-gl.h"

enum
{
  TEXELS,
  GAPS,
  PALETTE,
  SLOTS_PER_PICTURE
};

static void
set_hatching (QdShader *shader, QdFlowHatching hatching)
{
  qd_shader_set_int (shader, "paper", hatching.paper);
  qd_shader_set_int (shader, "ink", hatching.ink);
  qd_shader_set_int (shader, "hatch_scale", hatching.scale);
  qd_shader_set_int (shader, "hatch_period", QD_FLOW_HATCH_PERIOD);
  qd_shader_set_int (shader, "darkest_grey", QD_FLOW_DARKEST_GREY);
  qd_shader_set_int (shader, "lightest_grey", QD_FLOW_LIGHTEST_GREY);
}

void
qd_flow_shade_gl (QdShader *shader,
                  const QdFlowPicture *picture,
                  guint64 stamp,
                  guint place,
                  double phase,
                  const QdTheme *theme)
{
  const QdFlowView *view = &picture->view;
  const QdFlowShading shading = qd_flow_get_shading (view, phase, theme);
  const QdFlowPalette *palette = qd_flow_get_palette (view->scale.colormap);
  const gboolean has_gaps = picture->gaps != NULL;
  const guint first = place * SLOTS_PER_PICTURE;

  if (qd_shader_bind (shader, "texels", first + TEXELS, stamp))
    qd_shader_load_words (shader, view->size, picture->texels);
  if (qd_shader_bind (shader, "gaps", first + GAPS, has_gaps ? stamp : 0))
    qd_shader_load (shader, (QdTextureFormat){ view->size, 1, 1 }, picture->gaps);
  if (qd_shader_bind (shader, "palette", first + PALETTE, palette->stamp))
    qd_shader_load_words (shader, (QdSize){ QD_FLOW_SHADES, QD_COLORMAP_SIZE }, palette->colors);

  glUniform3i (qd_shader_find (shader, "weights"), shading.texture, shading.cosine, shading.sine);
  qd_shader_set_int (shader, "land", shading.land);
  qd_shader_set_int (shader, "coast", shading.coast);
  qd_shader_set_int (shader, "gap_mark", has_gaps ? QD_FLOW_GAP : 0);
  qd_shader_set_int (shader, "no_scalar_mark", has_gaps ? QD_FLOW_NO_SCALAR : 0);
  set_hatching (shader, qd_flow_get_hatching (view, theme));
  qd_shader_draw (shader, &(QdRect){ 0, 0, view->size.width, view->size.height });
}
