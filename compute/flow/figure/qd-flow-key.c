#include "qd-flow-key.h"

#include "qd-flow-shade.h"

/* In pixels. */
#define KEY_TOP 31
#define SWATCH_WIDTH 16
#define SWATCH_HEIGHT 11
#define ENTRY_GAP 16

/* A picture is searched at about this many pixels each way. */
#define SEARCHED 128

typedef struct
{
  gboolean dry, outside, no_value;
} Shown;

static Shown
find_shown (const QdFlowPicture *picture)
{
  const QdBackdrop *backdrop = picture->backdrop;
  const QdViewport viewport = qd_flow_view_get_viewport (&picture->view);
  const QdSize size = picture->view.size;
  Shown shown = { 0 };
  QdLonLat place;

  for (int y = 0; y < size.height; y += qd_div_up (size.height, SEARCHED))
    for (int x = 0; x < size.width; x += qd_div_up (size.width, SEARCHED))
      {
        const gsize i = (gsize) y * size.width + x;
        const gboolean is_outside = qd_mask_row (backdrop->outside, y)[x] == 255;
        gboolean *seen = is_outside ? &shown.outside : &shown.dry;

        shown.no_value |= picture->gaps != NULL && (picture->gaps[i] & QD_FLOW_NO_SCALAR) != 0;
        *seen = *seen
                || (qd_mask_row (backdrop->land, y)[x] == 0
                    && (is_outside
                        || (QD_FLOW_COVER (picture->texels[i]) == 0
                            && (picture->gaps == NULL || (picture->gaps[i] & QD_FLOW_GAP) == 0)))
                    && qd_viewport_find_place (&viewport, x, y, &place));
      }
  return shown;
}

/* Moves @swatch on to the next. It is hatched unless @ink is @paper. */
static void
draw_entry (cairo_t *cr,
            QdRect *swatch,
            guint32 paper,
            guint32 ink,
            const char *name,
            const QdTheme *theme)
{
  QdRect text;

  cairo_save (cr);
  qd_paint_clip (cr, swatch);
  qd_paint_fill (cr, swatch, (QdColor) QD_RGB (paper & 0xFFFFFF));
  for (int x = 0; ink != paper && x < SWATCH_WIDTH + SWATCH_HEIGHT; x += 5)
    {
      cairo_move_to (cr, swatch->x + x, swatch->y);
      cairo_rel_line_to (cr, -SWATCH_HEIGHT, SWATCH_HEIGHT);
    }
  qd_paint_set_color (cr, (QdColor) QD_RGB (ink & 0xFFFFFF));
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);
  cairo_restore (cr);

  qd_paint_outline (cr, swatch, theme->frame);
  qd_paint_set_color (cr, theme->dim_text);
  text = qd_paint_text (cr, name, QD_TEXT_SMALL, swatch->x + SWATCH_WIDTH + 6,
                        swatch->y + SWATCH_HEIGHT / 2.0, 0, 0.5);
  swatch->x = ceil (text.x + text.width) + ENTRY_GAP;
}

void
qd_flow_draw_key (cairo_t *cr,
                  const QdFlowPicture *picture,
                  const QdRect *frame,
                  const QdTheme *theme)
{
  const QdFlowSlice *slice = picture->slice;
  const QdFlowLook look = qd_flow_get_look (picture, theme);
  const Shown shown = find_shown (picture);
  const guint32 grey = qd_flow_mix (QD_FLOW_DARKEST_GREY, QD_FLOW_LIGHTEST_GREY, 128);
  g_autofree char *no_value = picture->ftle != NULL && shown.no_value
                                  ? g_strdup (_ ("No FTLE: the drift beaches or leaves the data"))
                              : slice->field->no_scalar_cells > 0
                                  ? g_strdup_printf (_ ("No value of %s"), slice->which.colouring)
                                  : NULL;
  QdRect swatch = { frame->x + 1, ceil (frame->y + frame->height) + KEY_TOP, SWATCH_WIDTH,
                    SWATCH_HEIGHT };

  if (slice->field->gap_cells > 0)
    draw_entry (cr, &swatch, look.paper, look.ink,
                slice->field->flagged_cells > 0 ? _ ("No data, or flagged as bad") : _ ("No data"),
                theme);
  if (no_value != NULL)
    draw_entry (cr, &swatch, grey, grey, no_value, theme);
  if (shown.dry && (picture->backdrop->has_coast || picture->view.is_mesh))
    draw_entry (cr, &swatch, look.dry, look.dry,
                picture->view.is_mesh       ? _ ("Outside the mesh, or dry")
                : slice->series->lacks_land ? _ ("Never has data")
                                            : _ ("Dry in the model"),
                theme);
  if (shown.outside)
    draw_entry (cr, &swatch, look.outside, look.outside, _ ("Outside the grid"), theme);
}
