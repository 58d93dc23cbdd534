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

struct _QdPhaseBar
{
  GtkDrawingArea parent_instance;

  double ms[N_PHASES];
  double fraction;
};

G_DEFINE_FINAL_TYPE (QdPhaseBar, qd_phase_bar, GTK_TYPE_DRAWING_AREA)

static void
draw_bar (QdPhaseBar *self, cairo_t *cr, const QdTheme *theme, int width)
{
  const QdRect bar = { 0, 1, MAX (width * self->fraction, 3), BAR_HEIGHT };
  double sum = 0, x = 0;

  for (int i = 0; i < N_PHASES; i++)
    sum += self->ms[i];

  cairo_save (cr);
  qd_paint_rounded_path (cr, &(QdRect){ 0, bar.y, width, BAR_HEIGHT }, BAR_HEIGHT);
  cairo_clip (cr);
  qd_paint_set_color (cr, theme->grid);
  cairo_paint (cr);
  for (int i = 0; i < N_PHASES && sum > 0; i++)
    {
      const double length = bar.width * self->ms[i] / sum;

      qd_paint_fill (cr, &(QdRect){ round (x), bar.y, round (x + length) - round (x), BAR_HEIGHT },
                     theme->series[phases[i].color]);
      x += length;
    }
  cairo_restore (cr);
}

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  QdPhaseBar *self = QD_PHASE_BAR (area);
  const QdTheme *theme = qd_canvas_get_theme ();
  const double y = HEIGHT - 9;
  double x = 0;

  draw_bar (self, cr, theme, width);

  for (int i = 0; i < N_PHASES; i++)
    if (self->ms[i] > 0)
      {
        g_autofree char *text =
            g_strdup_printf (_ (phases[i].label), qd_label_duration (self->ms[i]).text);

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
qd_phase_bar_set_timing (QdPhaseBar *self, const QdTiming *timing, double fraction)
{
  g_autofree char *text = qd_timing_describe (timing);

  for (int i = 0; i < N_PHASES; i++)
    self->ms[i] = G_STRUCT_MEMBER (double, timing, phases[i].offset);
  self->fraction = fraction;

  gtk_widget_set_tooltip_text (GTK_WIDGET (self), text);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, text, -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
qd_phase_bar_class_init (QdPhaseBarClass *klass)
{
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
qd_phase_bar_init (QdPhaseBar *self)
{
  gtk_drawing_area_set_content_height (GTK_DRAWING_AREA (self), HEIGHT);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self), draw, NULL, NULL);
  gtk_widget_set_valign (GTK_WIDGET (self), GTK_ALIGN_CENTER);
}
