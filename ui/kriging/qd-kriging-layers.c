#include "qd-kriging-layers.h"

#include "qd-kriging-map.h"
#include "qd-text.h"

static const QdKrigingPicture *
get_picture (const QdScene *scene)
{
  return scene->presentation;
}

static void
drop_scene (QdKrigingLayers *layers)
{
  g_clear_pointer (&layers->scene, qd_scene_unref);
  g_clear_object (&layers->land);
  g_clear_object (&layers->cells);
  g_clear_object (&layers->picture);
  g_clear_object (&layers->insets);
}

void
qd_kriging_layers_clear (QdKrigingLayers *layers)
{
  drop_scene (layers);
  qd_gl_layer_clear (&layers->gl);
}

/* Whether the values that the shader holds for the last scene will do for @scene. */
static gboolean
changes_only_scale (const QdKrigingLayers *layers, const QdScene *scene)
{
  const QdKrigingFigure *last = get_picture (layers->scene)->figure,
                        *next = get_picture (scene)->figure;
  const QdKrigingFigureParams *had = &((const QdKrigingParams *) layers->scene->params)->figure,
                              *has = &((const QdKrigingParams *) scene->params)->figure;

  /* The units are compared by their bits, so that NaN equals NaN. */
  return last->surface == next->surface && last->values != NULL && last->layer == next->layer
         && had->no_fade == has->no_fade
         && memcmp ((gconstpointer) &had->units, (gconstpointer) &has->units, sizeof had->units)
                == 0
         && qd_held_values_suit (&layers->held, &next->bar);
}

static gboolean
have_same_legend (const QdKrigingFigure *a, const QdKrigingFigure *b)
{
  const QdColorbar *x = &a->bar, *y = &b->bar;

  return a->layer == b->layer && g_str_equal (a->title, b->title) && g_str_equal (a->note, b->note)
         && g_str_equal (a->label, b->label) && x->low == y->low && x->high == y->high
         && x->map == y->map && x->is_log == y->is_log && a->length_unit == b->length_unit
         && x->clips_low == y->clips_low && x->clips_high == y->clips_high
         && (!x->clips_low || x->lowest == y->lowest)
         && (!x->clips_high || x->highest == y->highest);
}

gboolean
qd_kriging_layers_set_scene (QdKrigingLayers *layers, QdScene *scene)
{
  const QdKrigingFigure *figure = get_picture (scene)->figure;
  const gboolean follows = layers->scene != NULL && figure != NULL,
                 keeps_legend =
                     follows && have_same_legend (get_picture (layers->scene)->figure, figure);

  if (!follows || !changes_only_scale (layers, scene))
    layers->held.stamp = 0;
  drop_scene (layers);
  layers->scene = figure != NULL ? qd_scene_ref (scene) : NULL;
  return !keeps_legend;
}

/* A pixel for each cell or, where cells are to stay crisp, for each pixel of the screen. */
static GdkTexture *
shade_cells (QdKrigingLayers *layers, const QdKrigingFigure *figure, QdCanvas *canvas)
{
  const QdKrigingSettings *settings = layers->scene->params;
  const QdSize cells = figure->surface->grid.size,
               size = qd_kriging_shows_cells (settings->frame.width, cells.width)
                          ? (QdSize){ settings->scale * settings->frame.width,
                                      settings->scale * settings->frame.height }
                          : cells;
  QdShader *shader = qd_gl_layer_begin (&layers->gl, GTK_WIDGET (canvas), size);

  if (shader == NULL)
    return NULL;

  qd_kriging_shade_gl (shader, figure, &layers->held, size);
  return qd_gl_layer_end (&layers->gl);
}

static GdkTexture *
draw_insets (const QdKrigingFigure *figure, QdCanvas *canvas)
{
  const QdSize size = qd_canvas_get_frame_size (canvas);
  const QdRect place = qd_canvas_place_frame (canvas);
  cairo_surface_t *surface = qd_surface_new (size.width, size.height, NULL);
  cairo_t *cr;

  if (surface == NULL)
    return NULL;

  cairo_surface_set_device_scale (surface, size.width / place.width, size.height / place.height);
  cr = cairo_create (surface);
  cairo_translate (cr, -place.x, -place.y);
  qd_kriging_map_draw_insets (figure, cr, qd_canvas_get_view (canvas), qd_canvas_get_theme ());
  cairo_destroy (cr);
  return qd_texture_new_take (surface);
}

static void
append_insets (QdKrigingLayers *layers, GtkSnapshot *snapshot, QdCanvas *canvas)
{
  const QdKrigingFigure *figure = get_picture (layers->scene)->figure;

  if (figure->weights == NULL && figure->layer != QD_KRIGING_SHOW_DEVICES)
    return;

  if (layers->insets == NULL || layers->insets_theme != qd_canvas_get_theme ()
      || !qd_view_equal (&layers->insets_view, qd_canvas_get_view (canvas)))
    {
      g_clear_object (&layers->insets);
      layers->insets = draw_insets (figure, canvas);
      layers->insets_view = *qd_canvas_get_view (canvas);
      layers->insets_theme = qd_canvas_get_theme ();
    }
  qd_snapshot_append_texture (snapshot, canvas, layers->insets, qd_canvas_place_frame (canvas));
}

gboolean
qd_kriging_layers_append (QdKrigingLayers *layers, GtkSnapshot *snapshot, QdCanvas *canvas)
{
  const QdView *view = qd_canvas_get_view (canvas);
  const QdKrigingPicture *shown;
  const QdExtent *extent;
  QdRect place;

  if (layers->scene == NULL || view == NULL)
    return TRUE;

  shown = get_picture (layers->scene);
  if (layers->cells == NULL && shown->figure->values != NULL)
    layers->cells = shade_cells (layers, shown->figure, canvas);
  if (layers->land == NULL && shown->land != NULL)
    layers->land = qd_texture_new_take (cairo_surface_reference (shown->land));
  if (layers->picture == NULL)
    layers->picture = qd_texture_new_take (cairo_surface_reference (shown->picture));

  extent = &shown->extent;
  place = qd_kriging_fills_frame (view, extent) ? qd_canvas_place_frame (canvas)
                                                : qd_view_to_rect (view, extent);
  qd_snapshot_push_clip (snapshot, view->frame);
  qd_snapshot_append_texture (snapshot, canvas, layers->land, place);
  qd_snapshot_append_texture (snapshot, canvas, layers->cells, place);
  qd_snapshot_append_texture (snapshot, canvas, layers->picture, place);
  append_insets (layers, snapshot, canvas);
  gtk_snapshot_pop (snapshot);
  return layers->cells != NULL || shown->figure->values == NULL;
}

void
qd_kriging_layers_draw (const QdKrigingLayers *layers,
                        cairo_t *cr,
                        QdCanvas *canvas,
                        const QdTheme *theme)
{
  const QdKrigingFigure *figure = qd_kriging_get_figure (layers->scene);
  const QdView *view = qd_canvas_get_view (canvas);

  if (figure == NULL || view == NULL)
    return;

  qd_kriging_map_draw_ground (cr, view, theme);
  qd_kriging_map_draw_legend (figure, cr, view, theme);
}

char *
qd_kriging_layers_describe (const QdKrigingLayers *layers,
                            QdCanvas *canvas,
                            double pixel_x,
                            double pixel_y)
{
  const QdKrigingFigure *figure = qd_kriging_get_figure (layers->scene);
  const QdView *view = qd_canvas_get_view (canvas);
  const QdKrigingGrid *grid;
  g_autofree char *cell = NULL;
  double x, y;
  int decimals;

  if (figure == NULL || view == NULL || qd_scene_is_draft (layers->scene))
    return NULL;

  grid = &figure->surface->grid;
  x = qd_view_from_x (view, pixel_x);
  y = qd_view_from_y (view, pixel_y);
  decimals = CLAMP (ceil (-log10 (qd_extent_height (&grid->extent) / grid->size.height)), 0, 9);
  if ((cell = qd_kriging_figure_describe (figure, x, y)) == NULL)
    return NULL;
  if (figure->surface->samples->lonlat)
    return g_strdup_printf ("%s  %s · %s", qd_label_latitude (y, decimals).text,
                            qd_label_longitude (x, decimals).text, cell);
  if (figure->surface->slice != NULL)
    {
      g_autofree char *place = qd_slice_describe_place (figure->surface, x, y);

      return g_strjoin (" · ", place, cell, NULL);
    }
  return g_strdup_printf ("x %.*f  y %.*f · %s", decimals, x, decimals, y, cell);
}
