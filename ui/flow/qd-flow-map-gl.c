#include "qd-flow-map-gl.h"

#include "qd-flow-marks.h"

enum
{
  TEXELS,
  GAPS,
  PALETTE,
  LAND,
  SHORE,
  OUTSIDE,
  SLOTS_PER_PICTURE
};

/* The texture takes in the padding of the rows. */
static void
bind_mask (QdShader *shader, const char *name, guint slot, guint64 stamp, cairo_surface_t *mask)
{
  const QdSize size = { cairo_image_surface_get_stride (mask),
                        cairo_image_surface_get_height (mask) };

  if (qd_shader_bind (shader, name, slot, stamp))
    qd_shader_load (shader, (QdTextureFormat){ size, 1, 1 }, qd_mask_row (mask, 0));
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
  const QdFlowShading shading = qd_flow_get_shading (phase);
  const QdFlowLook look = qd_flow_get_look (picture, theme);
  const QdBackdrop *backdrop = picture->backdrop;
  const QdFlowPalette *palette = qd_flow_get_palette (view->scale.colormap);
  const gboolean has_gaps = picture->gaps != NULL;
  const guint first = place * SLOTS_PER_PICTURE;

  if (qd_shader_bind (shader, "texels", first + TEXELS, stamp))
    qd_shader_load_words (shader, view->size, picture->texels);
  if (qd_shader_bind (shader, "gaps", first + GAPS, has_gaps ? stamp : 0))
    qd_shader_load (shader, (QdTextureFormat){ view->size, 1, 1 }, picture->gaps);
  if (qd_shader_bind (shader, "palette", first + PALETTE, palette->stamp))
    qd_shader_load_words (shader, (QdSize){ QD_FLOW_SHADES, QD_COLORMAP_SIZE }, palette->colors);
  bind_mask (shader, "lands", first + LAND, backdrop->stamp, backdrop->land);
  bind_mask (shader, "shores", first + SHORE, backdrop->stamp, backdrop->shore);
  bind_mask (shader, "outsides", first + OUTSIDE, backdrop->stamp, backdrop->outside);

  glUniform3i (qd_shader_find (shader, "weights"), shading.texture, shading.cosine, shading.sine);
  glUniform1iv (qd_shader_find (shader, "look"), sizeof look / sizeof (GLint),
                (const GLint *) &look);
  qd_shader_set_int (shader, "gap_mark", has_gaps ? QD_FLOW_GAP : 0);
  qd_shader_set_int (shader, "side_shift", QD_FLOW_SIDE_SHIFT);
  qd_shader_set_int (shader, "no_scalar_mark", has_gaps ? QD_FLOW_NO_SCALAR : 0);
  qd_shader_set_int (shader, "hatch_period", QD_FLOW_HATCH_PERIOD);
  qd_shader_set_int (shader, "darkest_grey", QD_FLOW_DARKEST_GREY);
  qd_shader_set_int (shader, "lightest_grey", QD_FLOW_LIGHTEST_GREY);
  qd_shader_set_int (shader, "wet_shore", QD_FLOW_WET_SHORE);
  qd_shader_set_int (shader, "wet_shore_strength", QD_FLOW_WET_SHORE_STRENGTH);
  qd_shader_set_int (shader, "min_cover", QD_FLOW_MIN_COVER);
  qd_shader_draw (shader, &(QdRect){ 0, 0, view->size.width, view->size.height });
}
