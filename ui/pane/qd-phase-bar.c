#include "qd-phase-bar.h"

#include "qd-canvas.h"

#define N_PHASES 4
#define BAR_HEIGHT 7
#define HEIGHT 29
#define KEY_RADIUS 3.5

static const struct
{
  const char *label;
  gsize offset;
  int color;
} phases[N_PHASES] = {
  { N_ ("host %s"), offsetof (QdTiming, host_ms), 5 },
  { N_ ("upload %s"), offsetof (QdTiming, upload_ms), 1 },
  { N_ ("kernel %s"), offsetof (QdTiming, kernel_ms), 0 },
  { N_ ("download %s"), offsetof (QdTiming, download_ms), 2 },
};

typedef struct
{
  double ms[N_PHASES];
  double fraction;
} Split;

static void
draw_bar (const Split *split, cairo_t *cr, const QdTheme *theme, int width)
{
  const QdRect bar = { 0, 1, MAX (width * split->fraction, 3), BAR_HEIGHT };
  double sum = 0, x = 0;

  for (int i = 0; i < N_PHASES; i++)
    sum += split->ms[i];

  cairo_save (cr);
  qd_paint_rounded_path (cr, &(QdRect){ 0, bar.y, width, BAR_HEIGHT }, BAR_HEIGHT);
  cairo_clip (cr);
  qd_paint_set_color (cr, theme->grid);
  cairo_paint (cr);
  for (int i = 0; i < N_PHASES && sum > 0; i++)
    {
      const double length = bar.width * split->ms[i] / sum;

      qd_paint_fill (cr, &(QdRect){ round (x), bar.y, round (x + length) - round (x), BAR_HEIGHT },
                     theme->series[phases[i].color]);
      x += length;
    }
  cairo_restore (cr);
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const Split *split = data;
  const QdTheme *theme = qd_canvas_get_theme ();
  const double y = HEIGHT - 9;
  double x = 0;

  draw_bar (split, cr, theme, width);

  for (int i = 0; i < N_PHASES; i++)
    if (split->ms[i] > 0)
      {
        g_autofree char *text =
            g_strdup_printf (_ (phases[i].label), qd_label_duration (split->ms[i]).text);

        qd_paint_set_color (cr, theme->series[phases[i].color]);
        cairo_arc (cr, x + KEY_RADIUS, y + 0.5, KEY_RADIUS, 0, 2 * G_PI);
        cairo_fill (cr);
        qd_paint_set_color (cr, theme->dim_text);
        x += 23
             + qd_paint_text_within (cr, text, QD_TEXT_SMALL, x + 11, y, 0, 0.5,
                                     MAX (width - x - 11, 1))
                   .width;
      }
}

void
qd_phase_bar_show (GtkDrawingArea *area, const QdTiming *timing, double fraction)
{
  g_autofree char *text = qd_timing_describe (timing);
  Split *split = g_new (Split, 1);

  for (int i = 0; i < N_PHASES; i++)
    split->ms[i] = G_STRUCT_MEMBER (double, timing, phases[i].offset);
  split->fraction = fraction;

  gtk_drawing_area_set_draw_func (area, draw, split, g_free);
  g_object_set (area, "content-height", HEIGHT, "valign", GTK_ALIGN_CENTER, "tooltip-text", text,
                NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (area), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
}
