#include "qd-kriging-figure.h"

#include "qd-figure.h"
#include "qd-sort.h"

#define KM_PER_DEGREE 111.2

/* Cells fade out between these distances from the nearest sample, in wide gaps between samples. */
#define FADE_START 1.7
#define FADE_END 2.2

/* A gap that nowhere gets this far from a sample is chance rather than an edge, and stays filled.
 */
#define OPEN_COUNTRY 3.2

/* That distance is measured at about this many points across the grid, and interpolated. */
#define MESH_POINTS 200

#define SCALE_CELLS 4000
#define MIN_SCALE_SAMPLES 20
#define MAX_DOTS 3000
#define MAX_SPECKS 20000

#define MAP_WIDTH 960
#define VARIOGRAM_SIZE ((QdSize){ 640, 420 })
#define PNG_SCALE 2

/* The distance to the nearest sample, in units of the wide gap, at every step-th cell. */
typedef struct
{
  int step, columns, rows;
  float *distances;
} Mesh;

static double
units_per_y (const QdSamples *samples)
{
  return samples->lonlat ? KM_PER_DEGREE : 1;
}

/* Floods outwards from open country, and pulls every far point that the flood misses back in. */
static void
fill_chance_gaps (Mesh *mesh)
{
  const int n = mesh->columns * mesh->rows;
  g_autofree gboolean *is_open = g_new (gboolean, n);
  g_autofree int *pending = g_new (int, n);
  int n_pending = 0;

  for (int i = 0; i < n; i++)
    if ((is_open[i] = mesh->distances[i] > OPEN_COUNTRY))
      pending[n_pending++] = i;

  while (n_pending > 0)
    {
      const int i = pending[--n_pending], column = i % mesh->columns;
      const int sides[] = { i - (column > 0), i + (column + 1 < mesh->columns), i - mesh->columns,
                            i + mesh->columns };

      for (const int *side = sides; side < sides + G_N_ELEMENTS (sides); side++)
        if (*side >= 0 && *side < n && !is_open[*side] && mesh->distances[*side] > FADE_START)
          {
            is_open[*side] = TRUE;
            pending[n_pending++] = *side;
          }
    }

  for (int i = 0; i < n; i++)
    if (!is_open[i])
      mesh->distances[i] = MIN (mesh->distances[i], FADE_START);
}

static Mesh
measure_mesh (const QdKrigingResult *result)
{
  const QdSize size = result->size;
  const int step = MAX (MAX (size.width, size.height) / MESH_POINTS, 1),
            rows = size.height / step + 2;
  const double spacing =
      step * qd_extent_height (&result->extent) / size.height * units_per_y (result->samples);
  /* However far the view is zoomed out, a lone sample keeps a patch that can be seen. */
  const double gap = MAX (result->samples->wide_gap, 0.6 * spacing);
  Mesh mesh = { step, size.width / step + 2, rows };

  mesh.distances = g_new (float, mesh.columns *rows);
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < rows; row++)
    for (int column = 0; column < mesh.columns; column++)
      {
        const QdKrigingSample place =
            qd_kriging_place (result->samples->lonlat,
                              qd_extent_column_centre (&result->extent, column * step, size.width),
                              qd_extent_row_centre (&result->extent, row * step, size.height));
        const double distance = qd_sample_index_find (result->index, place, 1);

        mesh.distances[row * mesh.columns + column] = MIN (distance / gap, 2 * OPEN_COUNTRY);
      }
  fill_chance_gaps (&mesh);
  return mesh;
}

static float
opacity_at (const Mesh *mesh, int column, int row)
{
  const float *corner;
  float across, down, top, bottom, nearness;

  if (mesh->distances == NULL)
    return 1;

  corner = mesh->distances + row / mesh->step * mesh->columns + column / mesh->step;

  across = (float) (column % mesh->step) / mesh->step;
  down = (float) (row % mesh->step) / mesh->step;
  top = corner[0] + across * (corner[1] - corner[0]);
  bottom = corner[mesh->columns] + across * (corner[mesh->columns + 1] - corner[mesh->columns]);
  nearness = (FADE_END - (top + down * (bottom - top))) / (FADE_END - FADE_START);
  return CLAMP (nearness, 0, 1);
}

static double
shown_value (const QdKrigingFigure *figure, gsize cell)
{
  return figure->layer == QD_KRIGING_SHOW_DEVIATION ? sqrt (figure->result->variance[cell])
                                                    : figure->result->prediction[cell];
}

/* Where a sample lies in pixels. Returns FALSE if that is off the frame. */
static gboolean
place_sample (const QdSamples *samples, guint i, const QdView *view, QdCoordinates *pixel)
{
  const QdCoordinates place = samples->coordinates[i];
  const QdRect reach = qd_rect_inset (view->frame, -1, -1, -1, -1);

  pixel->x = qd_view_to_x (
      view, samples->lonlat ? qd_longitude_from (place.x, view->extent.x_min - 1e-9) : place.x);
  pixel->y = qd_view_to_y (view, place.y);
  return qd_rect_contains (&reach, pixel->x, pixel->y);
}

/* Predictions take the scale of the samples in view, which holds still while the model changes. */
static QdColorbar
scale_of_samples (const QdKrigingResult *result)
{
  const QdSamples *samples = result->samples;
  const QdView view = { { 0, 0, result->size.width, result->size.height }, result->extent };
  g_autofree double *values = g_new (double, MAX_SPECKS);
  QdCoordinates pixel;
  gsize n = 0;

  for (guint i = 0; i < samples->n; i += samples->n / MAX_SPECKS + 1)
    if (place_sample (samples, i, &view, &pixel))
      values[n++] = samples->samples[i].value;
  qd_sort_doubles (values, n);

  if (n < MIN_SCALE_SAMPLES
      || qd_sorted_quantile (values, n, 0.01) == qd_sorted_quantile (values, n, 0.99))
    return (QdColorbar){ QD_COLORMAP_MEADOW, samples->low, samples->high };
  return (QdColorbar){ QD_COLORMAP_MEADOW, qd_sorted_quantile (values, n, 0.01),
                       qd_sorted_quantile (values, n, 0.99) };
}

static void
choose_scale (QdKrigingFigure *figure, const Mesh *mesh)
{
  const QdKrigingResult *result = figure->result;
  const gsize n_cells = qd_kriging_result_count_cells (result);
  QdColorbar *bar = &figure->bar;
  double values[SCALE_CELLS];
  gsize n = 0;

  for (gsize i = 0; i < SCALE_CELLS; i++)
    {
      const gsize cell = fmod (i * (sqrt (5) - 1) / 2, 1) * n_cells;

      values[n] = shown_value (figure, cell);
      n += !isnan (values[n])
           && opacity_at (mesh, cell % result->size.width, cell / result->size.width) > 0.5;
    }
  qd_sort_doubles (values, n);

  if (figure->layer == QD_KRIGING_SHOW_PREDICTION)
    *bar = scale_of_samples (result);
  else if (n > 0)
    *bar = (QdColorbar){ QD_COLORMAP_EMBER, qd_sorted_quantile (values, n, 0.005),
                         qd_sorted_quantile (values, n, 0.995) };
  else
    *bar = (QdColorbar){ QD_COLORMAP_EMBER, 0, sqrt (result->model.nugget + result->model.psill) };

  /* Differences that are only rounding deserve no colours. */
  if (bar->high - bar->low < 1e-9 * fabs (bar->high))
    bar->low = bar->high;
  bar->clips_low = bar->low < bar->high && n > 0 && values[0] < bar->low;
  bar->clips_high = bar->low < bar->high && n > 0 && values[n - 1] > bar->high;
  bar->label = figure->label;
}

static guint32
premultiply (guint32 color, float opacity)
{
  const guint32 factor = opacity * 256;

  return ((color & 0x00FF00FF) * factor >> 8 & 0x00FF00FF)
         | ((color >> 8 & 0x00FF00FF) * factor & 0xFF00FF00);
}

static void
color_cells (QdKrigingFigure *figure, const Mesh *mesh)
{
  const guint32 *colors = qd_colormap_get (figure->bar.map);
  const QdSize size = figure->result->size;

#pragma omp parallel for
  for (int row = 0; row < size.height; row++)
    {
      guint32 *pixels = qd_surface_row (figure->image, row);

      for (int column = 0; column < size.width; column++)
        {
          const double value = shown_value (figure, (gsize) row * size.width + column);

          pixels[column] =
              isnan (value)
                  ? 0
                  : premultiply (
                      colors[qd_colormap_index (value, figure->bar.low, figure->bar.high)],
                      opacity_at (mesh, column, row));
        }
    }
  cairo_surface_mark_dirty (figure->image);
}

static char *
describe_samples (const QdSamples *samples)
{
  return g_strdup_printf (samples->is_synthetic
                              ? qd_ngettext ("Synthetic example · %s sample",
                                             "Synthetic example · %s samples", samples->n)
                              : qd_ngettext ("%s sample", "%s samples", samples->n),
                          qd_label_count (samples->n).text);
}

QdKrigingFigure *
qd_kriging_figure_new (QdKrigingResult *result, const QdKrigingParams *params, GError **error)
{
  cairo_surface_t *image = qd_surface_new (result->size.width, result->size.height, error);
  QdKrigingFigure *figure;
  Mesh mesh = { 0 };

  if (image == NULL)
    return NULL;

  figure = g_new (QdKrigingFigure, 1);
  *figure =
      (QdKrigingFigure){ qd_kriging_result_ref (result), params->show, !params->no_samples, image };
  figure->label = qd_samples_describe_values (result->samples);
  figure->title =
      g_strdup_printf (figure->layer == QD_KRIGING_SHOW_DEVIATION ? _ ("%s: standard deviation")
                                                                  : _ ("%s: prediction"),
                       figure->label);
  figure->note = describe_samples (result->samples);

  if (!params->no_fade)
    mesh = measure_mesh (result);
  choose_scale (figure, &mesh);
  color_cells (figure, &mesh);
  g_free (mesh.distances);
  return figure;
}

void
qd_kriging_figure_free (QdKrigingFigure *figure)
{
  qd_kriging_result_unref (figure->result);
  cairo_surface_destroy (figure->image);
  g_free (figure->title);
  g_free (figure->label);
  g_free (figure->note);
  g_free (figure);
}

QdMap
qd_kriging_map (const QdSamples *samples)
{
  const double middle = (samples->home.x_min + samples->home.x_max) / 2;
  const QdExtent globe = { middle - 180, -90, middle + 180, 90 }, *home = &samples->home;
  const QdExtent *all = samples->lonlat ? &globe : &samples->extent;

  return (QdMap){ *home,
                  { MIN (all->x_min, home->x_min), MIN (all->y_min, home->y_min),
                    MAX (all->x_max, home->x_max), MAX (all->y_max, home->y_max) },
                  samples->lonlat ? QD_AXIS_LONGITUDE : QD_AXIS_NUMBER,
                  samples->lonlat ? QD_AXIS_LATITUDE : QD_AXIS_NUMBER,
                  .has_title = TRUE,
                  .has_colorbar = TRUE };
}

/* A dot large enough to have an inside shows its own value there, so that a misfit stands out. */
static void
draw_dot (const QdKrigingFigure *figure,
          cairo_t *cr,
          QdCoordinates pixel,
          double radius,
          double value)
{
  const guint32 color =
      qd_colormap_get (
          figure->bar.map)[qd_colormap_index (value, figure->bar.low, figure->bar.high)]
      & 0xFFFFFF;

  cairo_arc (cr, pixel.x, pixel.y, radius, 0, 2 * G_PI);
  if (radius < 2.5 || figure->layer != QD_KRIGING_SHOW_PREDICTION)
    {
      cairo_fill (cr);
      return;
    }

  qd_paint_set_color (cr, (QdColor) QD_RGB (color));
  cairo_fill_preserve (cr);
  cairo_set_source_rgba (cr, 1, 1, 1, 0.9);
  cairo_stroke (cr);
}

/* The closer the samples stand, the smaller their marks, so that they never hide the surface. */
static void
draw_samples (const QdKrigingFigure *figure, cairo_t *cr, const QdView *view)
{
  const QdSamples *samples = figure->result->samples;
  const double gap = samples->usual_gap / units_per_y (samples) * view->frame.height
                     / qd_extent_height (&view->extent);
  const double radius =
      CLAMP (0.18 * gap, 0.8, figure->layer == QD_KRIGING_SHOW_PREDICTION ? 4 : 2);
  QdCoordinates pixel;
  guint n_visible = 0;

  for (guint i = 0; i < samples->n; i++)
    n_visible += place_sample (samples, i, view, &pixel);

  cairo_set_line_width (cr, 1);
  cairo_set_source_rgba (cr, 1, 1, 1, CLAMP (0.15 * gap, 0.05, n_visible > MAX_DOTS ? 0.55 : 0.8));
  for (guint i = 0; i < samples->n; i += n_visible / MAX_SPECKS + 1)
    {
      if (!place_sample (samples, i, view, &pixel))
        continue;

      if (n_visible <= MAX_DOTS)
        draw_dot (figure, cr, pixel, radius, samples->samples[i].value);
      else
        {
          cairo_rectangle (cr, floor (pixel.x), floor (pixel.y), 1, 1);
          cairo_fill (cr);
        }
    }
}

void
qd_kriging_figure_draw (const QdKrigingFigure *figure,
                        cairo_t *cr,
                        const QdView *view,
                        const QdTheme *theme)
{
  const QdKrigingResult *result = figure->result;
  const QdRect cells = qd_view_to_rect (view, &result->extent);

  cairo_save (cr);
  qd_paint_clip (cr, &view->frame);
  qd_paint_fill (cr, &view->frame, theme->no_data);
  qd_draw_grid (cr, view, theme->grid);
  /* A coarse grid shows its cells rather than a blur. */
  qd_paint_image (cr, figure->image, &cells,
                  cells.width > 4 * result->size.width ? CAIRO_FILTER_NEAREST
                                                       : CAIRO_FILTER_BILINEAR);
  if (figure->shows_samples)
    draw_samples (figure, cr, view);
  cairo_restore (cr);

  qd_draw_axes (cr, view, theme, QD_AXES_LABELS);
  qd_draw_title (cr, view, theme, figure->title, figure->note);
  qd_draw_colorbar (cr, view, theme, &figure->bar);
}

char *
qd_kriging_figure_describe (const QdKrigingFigure *figure, double x, double y)
{
  const QdKrigingResult *result = figure->result;
  const double cell_height = qd_extent_height (&result->extent) / result->size.height;
  const double column =
      floor ((x - result->extent.x_min) / qd_extent_width (&result->extent) * result->size.width);
  const double row = floor ((result->extent.y_max - y) / cell_height);
  const int decimals = CLAMP (ceil (-log10 (cell_height)), 0, 9);
  g_autofree char *place = NULL;
  gsize cell;

  if (!(column >= 0 && column < result->size.width && row >= 0 && row < result->size.height))
    return NULL;

  cell = row * result->size.width + column;
  place = result->samples->lonlat ? g_strdup_printf ("%s  %s", qd_label_latitude (y, decimals).text,
                                                     qd_label_longitude (x, decimals).text)
                                  : g_strdup_printf ("x %.*f  y %.*f", decimals, x, decimals, y);
  if (isnan (result->prediction[cell]))
    return g_strdup_printf (_ ("%s · too few neighbours"), place);
  return g_strdup_printf ("%s · %s: %s ± %s", place, figure->label,
                          qd_label_number (result->prediction[cell], 4).text,
                          qd_label_number (sqrt (result->variance[cell]), 3).text);
}

static QdMap
map_of_grid (const QdKrigingResult *result)
{
  QdMap map = qd_kriging_map (result->samples);

  map.bounds = map.home = result->extent;
  return map;
}

static void
draw_map_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdKrigingFigure *figure = data;
  const QdMap map = map_of_grid (figure->result);
  const QdView view = qd_map_lay_out (&map, &QD_CAMERA_HOME, area);

  qd_kriging_figure_draw (figure, cr, &view, theme);
}

static void
draw_variogram_page (cairo_t *cr, const QdRect *area, const QdTheme *theme, gpointer data)
{
  const QdKrigingResult *result = data;
  const QdRect plot = qd_rect_inset (*area, 12, 42, 12, 8);
  g_autofree char *values = qd_samples_describe_values (result->samples);
  g_autofree char *title = g_strdup_printf (_ ("Variogram of %s"), values);
  g_autofree char *note = describe_samples (result->samples);

  qd_draw_title (cr, &(QdView){ .frame = qd_rect_inset (plot, 8, 0, 8, 0) }, theme, title, note);
  qd_variogram_draw (cr, &plot, theme, result);
}

gboolean
qd_kriging_save_figure (QdKrigingResult *result,
                        const QdKrigingParams *params,
                        const char *path,
                        GError **error)
{
  g_autoptr (QdKrigingFigure) figure = NULL;
  QdMap map;
  QdSize size;

  if (result->prediction == NULL)
    return qd_figure_save (path, VARIOGRAM_SIZE, PNG_SCALE, draw_variogram_page, result, error);

  map = map_of_grid (result);
  size = qd_map_get_figure_size (&map, MAP_WIDTH);
  if (size.height > MAP_WIDTH)
    size = qd_map_get_figure_size (&map, MAP_WIDTH * 2 / 3);
  figure = qd_kriging_figure_new (result, params, error);
  return figure != NULL && qd_figure_save (path, size, PNG_SCALE, draw_map_page, figure, error);
}
