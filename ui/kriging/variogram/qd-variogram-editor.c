#include "qd-variogram-editor.h"

#include "qd-kriging-curve.h"
#include "qd-model-view.h"
#include "qd-variogram-plots.h"

#define HANDLE_RADIUS 5
#define GRAB_RADIUS 13
#define MAX_HANDLES (1 + QD_VARIOGRAM_MAX_SERIES * QD_KRIGING_MAX_STRUCTURES)
#define NUGGET (-1)

/* A ratio of 1 would take the handle's own curve away. */
#define MAX_RATIO 0.99

/* That of a structure stands at its practical range, and as high as its partial sill on top of the
 * nugget and the shorter structures. */
typedef struct
{
  int structure; /* or NUGGET */
  guint series;
  QdPoint at; /* in the units of the plot */
} Handle;

typedef struct
{
  const QdVariogramFit *fit;
  QdVariogramModel curve;
  QdRect area;
  QdVariogramSeries series[QD_VARIOGRAM_MAX_SERIES];
  Handle handles[MAX_HANDLES];
  guint n_series, n_handles;
} Plot;

typedef struct
{
  QdCanvas *canvas;
  guint grabbed;
} Editor;

static double
get_reach (const QdVariogramModel *model, guint index)
{
  const QdStructure *structure = &model->structures[index];

  return structure->range * qd_shape_get_practical_range (structure->shape, model->kappa);
}

static void
add_handles (Plot *plot, guint series, const QdVariogram *variogram)
{
  const QdVariogramModel along =
      qd_variogram_model_along (&plot->curve, variogram->azimuth, variogram->dip);
  double reaches[QD_KRIGING_MAX_STRUCTURES];

  for (guint i = 0; i < along.n_structures; i++)
    reaches[i] = get_reach (&along, i);
  for (guint i = 0; i < along.n_structures; i++)
    {
      double height = plot->handles->at.y;

      for (guint j = 0; j < along.n_structures; j++)
        if (reaches[j] < reaches[i] || (reaches[j] == reaches[i] && j <= i))
          height += along.structures[j].psill;
      if (variogram != &plot->fit->axes->across || plot->curve.structures[i].anisotropy.ratio < 1)
        plot->handles[plot->n_handles++] = (Handle){ i, series, { reaches[i], height } };
    }
}

/* It has no series unless the scene has samples. */
static Plot
lay_out (Editor *self)
{
  QdModel *model = qd_widget_get_model (self->canvas);
  Plot plot = { qd_kriging_model_get_fit (model),
                .area = qd_rect_inset (qd_canvas_get_area (self->canvas), 6, 8, 0, 6) };
  QdVariogramSeries series[QD_VARIOGRAM_MAX_SERIES];

  if (plot.fit == NULL)
    return plot;

  plot.curve = qd_kriging_model_get_curve (model);
  plot.n_series = qd_variogram_lay_out (&plot.area, plot.fit, series);
  memcpy (plot.series, series, plot.n_series * sizeof *series);
  plot.handles[plot.n_handles++] =
      (Handle){ NUGGET, 0, { 0, plot.fit->error_variance + plot.curve.nugget } };
  for (guint i = 0; i < plot.n_series; i++)
    add_handles (&plot, i, series[i].variogram);
  return plot;
}

/* What is off the plot stays at its edge. */
static QdPoint
place (const QdVariogramSeries *series, QdPoint at)
{
  const QdView *view = &series->view;

  return (QdPoint){ qd_view_to_x (view, MIN (at.x, view->extent.x_max)),
                    qd_view_to_y (view, MIN (at.y, view->extent.y_max)) };
}

static void
draw (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer self)
{
  const Plot plot = lay_out (self);

  if (plot.fit != NULL)
    qd_variogram_draw (cr, &plot.area, theme, plot.fit, &plot.curve);
  for (guint i = plot.n_handles; i-- > 0;)
    {
      const QdVariogramSeries *series = &plot.series[plot.handles[i].series];
      const QdPoint at = place (series, plot.handles[i].at);

      cairo_new_path (cr);
      cairo_arc (cr, at.x, at.y, HANDLE_RADIUS, 0, 2 * G_PI);
      qd_paint_set_color (cr, theme->background);
      cairo_fill_preserve (cr);
      qd_paint_set_color (cr, theme->series[series->color]);
      cairo_set_line_width (cr, 2);
      cairo_stroke (cr);
    }
}

/* The bin under the pointer, with its pairs. */
static char *
describe (double x, double y, gpointer self)
{
  const Plot plot = lay_out (self);
  const QdVariogramBin *found = NULL;
  double nearest = GRAB_RADIUS;

  for (const QdVariogramSeries *series = plot.series; series < plot.series + plot.n_series;
       series++)
    for (guint i = 0; i < series->variogram->n_bins; i++)
      {
        const QdVariogramBin *bin = &series->variogram->bins[i];
        const QdPoint at = place (series, (QdPoint){ bin->distance, bin->gamma });

        found = hypot (at.x - x, at.y - y) < nearest ? bin : found;
        nearest = MIN (nearest, hypot (at.x - x, at.y - y));
      }
  return found != NULL ? qd_variogram_describe_pairs (found->pairs, found->gamma) : NULL;
}

static const char *
find_handle (double x, double y, gpointer data)
{
  Editor *self = data;
  const Plot plot = lay_out (self);
  double nearest = GRAB_RADIUS;

  for (guint i = 0; i < plot.n_handles; i++)
    {
      const QdPoint at = place (&plot.series[plot.handles[i].series], plot.handles[i].at);

      if (hypot (at.x - x, at.y - y) < nearest)
        {
          nearest = hypot (at.x - x, at.y - y);
          self->grabbed = i;
        }
    }
  return nearest == GRAB_RADIUS                   ? NULL
         : self->grabbed == 0                     ? "ns-resize"
         : plot.handles[self->grabbed].series > 0 ? "ew-resize"
                                                  : "move";
}

/* The structure whose handle comes next above it gives way, so that this one stays where it is. */
static void
raise_handle (Plot *plot, const Handle *handle, double rise)
{
  QdStructure *structures = plot->curve.structures;
  const gboolean is_nugget = handle->structure == NUGGET;
  const double least = plot->series->view.extent.y_max / 200;
  double *own = is_nugget ? &plot->curve.nugget : &structures[handle->structure].psill;
  const Handle *next = NULL;

  for (const Handle *other = plot->handles + 1; other <= plot->handles + plot->curve.n_structures;
       other++)
    if (other->at.x > handle->at.x && (next == NULL || other->at.x < next->at.x))
      next = other;

  if (next != NULL)
    rise = MIN (rise, structures[next->structure].psill - least);
  rise = MAX (rise, (is_nugget ? 0 : least) - *own);
  *own += rise;
  if (next != NULL)
    structures[next->structure].psill -= rise;
}

static void
scale_ratio (double *ratio, double factor)
{
  *ratio = CLAMP (*ratio * factor, 1e-6, MAX_RATIO);
}

/* The main handle scales all the ranges of its structure, and each of the others one range. */
static void
stretch (Plot *plot, const Handle *handle, double factor)
{
  QdStructure *structure = &plot->curve.structures[handle->structure];
  QdAnisotropy *anisotropy = &structure->anisotropy;

  if (handle->series == 0)
    structure->range *= factor;
  else if (plot->series[handle->series].variogram == &plot->fit->axes->across)
    scale_ratio (&anisotropy->ratio, factor);
  else if (fabs (anisotropy->dip) <= 45)
    scale_ratio (&anisotropy->vertical_ratio, factor);
  else
    {
      structure->range *= factor;
      scale_ratio (&anisotropy->ratio, 1 / factor);
      scale_ratio (&anisotropy->vertical_ratio, 1 / factor);
    }
}

static void
drag_handle (double x, double y, gpointer data)
{
  Editor *self = data;
  Plot plot = lay_out (self);
  const Handle *handle = &plot.handles[self->grabbed];
  const QdView *view = &plot.series[handle->series].view;

  if (self->grabbed >= plot.n_handles)
    return;

  if (handle->series == 0)
    raise_handle (&plot, handle,
                  CLAMP (qd_view_from_y (view, y), 0, view->extent.y_max) - handle->at.y);
  if (handle->structure != NUGGET)
    stretch (&plot, handle,
             CLAMP (qd_view_from_x (view, x), view->extent.x_max / 100, view->extent.x_max)
                 / handle->at.x);
  qd_kriging_model_set_curve (qd_widget_get_model (self->canvas), &plot.curve);
}

void
qd_variogram_editor_attach (QdCanvas *canvas)
{
  static const QdCanvasDelegate delegate = { draw, describe, .find_handle = find_handle,
                                             .drag_handle = drag_handle };
  Editor *self = g_memdup2 (&(Editor){ canvas }, sizeof *self);

  g_object_set_data_full (G_OBJECT (canvas), "editor", self, g_free);
  qd_canvas_set_delegate (canvas, &delegate, self);
}
