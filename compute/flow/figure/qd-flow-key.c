#include "qd-flow-key.h"

#include "qd-flow-shade.h"

/* In pixels. */
#define KEY_TOP 31
#define SWATCH_WIDTH 16
#define SWATCH_HEIGHT 11
#define ENTRY_GAP 16
#define LINE_HEIGHT 19

/* A picture is searched at about this many pixels each way. */
#define SEARCHED 128

typedef struct
{
  gboolean dry, outside, no_value;
} Shown;

typedef struct
{
  cairo_t *cr;
  const QdTheme *theme;
  QdRect in_row, in_corner; /* the next swatch */
  double end;
} Key;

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
        const int outside = qd_mask_row (backdrop->outside, y)[x],
                  marks = picture->gaps != NULL ? picture->gaps[i] : 0;
        const gboolean is_dry =
            outside == 0 && QD_FLOW_COVER (picture->texels[i]) == 0 && (marks & QD_FLOW_GAP) == 0;

        shown.no_value |= (marks & QD_FLOW_NO_SCALAR) != 0;
        if ((is_dry ? !shown.dry : outside == 255 && !shown.outside)
            && qd_mask_row (backdrop->land, y)[x] == 0
            && qd_viewport_find_place (&viewport, x + 0.5, y + 0.5, &place))
          *(is_dry ? &shown.dry : &shown.outside) = TRUE;
      }
  return shown;
}

/* It is hatched unless @ink is @paper. */
static void
draw_entry (Key *key, guint32 paper, guint32 ink, const char *name)
{
  cairo_t *cr = key->cr;
  const double width = SWATCH_WIDTH + 6 + ceil (qd_paint_measure_text (cr, name, QD_TEXT_SMALL));
  const gboolean fits = key->in_row.x + width + ENTRY_GAP / 2.0 < key->end;
  QdRect *swatch = fits ? &key->in_row : &key->in_corner;

  if (!fits)
    qd_paint_fill (cr, &(QdRect){ swatch->x - 5, swatch->y - 4, width + 10, LINE_HEIGHT },
                   key->theme->background);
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

  qd_paint_outline (cr, swatch, key->theme->frame);
  qd_paint_set_color (cr, key->theme->dim_text);
  qd_paint_text (cr, name, QD_TEXT_SMALL, swatch->x + SWATCH_WIDTH + 6,
                 swatch->y + SWATCH_HEIGHT / 2.0, 0, 0.5);
  swatch->x += fits ? width + ENTRY_GAP : 0;
  swatch->y -= fits ? 0 : LINE_HEIGHT;
}

void
qd_flow_draw_key (cairo_t *cr,
                  const QdFlowPicture *picture,
                  const QdRect *row,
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
  Key key = { cr,
              theme,
              { row->x + 1, ceil (row->y + row->height) + KEY_TOP, SWATCH_WIDTH, SWATCH_HEIGHT },
              { frame->x + 5, frame->y + frame->height - LINE_HEIGHT + 4, SWATCH_WIDTH,
                SWATCH_HEIGHT },
              row->x + row->width };

  if (slice->field->gap_cells > 0)
    draw_entry (&key, look.paper, look.ink,
                slice->field->flagged_cells > 0 ? _ ("No data, or flagged as bad") : _ ("No data"));
  if (no_value != NULL)
    draw_entry (&key, grey, grey, no_value);
  if (shown.dry && (picture->backdrop->has_coast || picture->view.is_mesh))
    draw_entry (&key, look.dry, look.dry,
                picture->view.is_mesh       ? _ ("Outside the mesh, or dry")
                : slice->series->lacks_land ? _ ("Never has data")
                                            : _ ("Dry in the model"));
  if (shown.outside)
    draw_entry (&key, look.outside, look.outside, _ ("Outside the grid"));
}
