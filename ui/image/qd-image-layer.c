#include "qd-image-layer.h"

/* A stretch whose offset is larger lies where float texels have too few digits left. */
#define MAX_FLOAT_OFFSET 1e5

enum
{
  OVERVIEW,
  DETAIL,
  COLORS,
  SLOTS_PER_LAYER,
  PROFILE = QD_MAX_IMAGE_LAYERS * SLOTS_PER_LAYER,
};

G_STATIC_ASSERT (PROFILE < QD_SHADER_SLOTS);

void
qd_image_layer_clear (QdImageLayer *layer)
{
  g_clear_pointer (&layer->pixels, qd_pixels_unref);
  g_clear_pointer (&layer->base, qd_pixels_unref);
  layer->overview.stamp = layer->detail.stamp = 0;
}

gboolean
qd_image_layer_set (QdImageLayer *layer,
                    QdPixels *pixels,
                    QdPixels *base,
                    const QdRenderOptions *options,
                    const QdExtent *extent)
{
  const QdRenderOptions old = layer->options;
  const gboolean is_new =
      pixels != layer->pixels || base != layer->base || options->band != old.band;

  if (is_new)
    {
      QdImageLayer replaced = *layer;

      *layer =
          (QdImageLayer){ layer->number, qd_pixels_ref (pixels),
                          base != NULL ? qd_pixels_ref (base) : NULL, .stamp = qd_stamp_new () };
      qd_image_layer_clear (&replaced);
    }
  layer->options = *options;
  layer->options.base = base;
  layer->extent = *extent;
  return is_new || options->stretch.low != old.stretch.low
         || options->stretch.high != old.stretch.high
         || (options->profile == NULL) != (old.profile == NULL);
}

/* Where @extent lies among the layer's pixels. */
static QdRect
find_area (const QdImageLayer *layer, const QdExtent *extent)
{
  const QdRect all = { 0, 0, layer->pixels->width, layer->pixels->height };

  return qd_view_to_rect (&(QdView){ all, layer->extent }, extent);
}

cairo_surface_t *
qd_image_layer_render (const QdImageLayer *layer, const QdView *view, double scale)
{
  const QdRect area = find_area (layer, &view->extent);
  const QdExtent extent = { area.x, -area.y - area.height, area.x + area.width, -area.y };

  return qd_pixels_render (layer->pixels, &layer->options, &(QdView){ view->frame, extent }, scale);
}

/* Along one axis: the taps of so many @pixels of the screen or, where those would miss nothing, as
 * many of the image's own pixels round the view. */
static int
choose_texels (double *start, double *length, int pixels, int limit)
{
  const int count = MIN (2 * pixels + 2, limit);

  if (MIN (*length, limit) > 2 * pixels)
    return 2 * pixels;

  *start = CLAMP (round (*start + (*length - count) / 2), 0, limit - count);
  *length = count;
  return count;
}

static QdTexelGrid
choose_grid (const QdImageLayer *layer, QdRect area, double width, double height)
{
  QdSize size;

  size.width = choose_texels (&area.x, &area.width, ceil (width), layer->pixels->width);
  size.height = choose_texels (&area.y, &area.height, ceil (height), layer->pixels->height);
  return (QdTexelGrid){ area, size };
}

static gboolean
is_close (double a, double b)
{
  return fabs (a - b) < 1e-6;
}

static gboolean
rect_equal (const QdRect *a, const QdRect *b)
{
  return is_close (a->x, b->x) && is_close (a->y, b->y) && is_close (a->width, b->width)
         && is_close (a->height, b->height);
}

static QdRect
intersect (QdRect a, QdRect b)
{
  const double x = MAX (a.x, b.x), y = MAX (a.y, b.y);

  return (QdRect){ x, y, MAX (MIN (a.x + a.width, b.x + b.width) - x, 0),
                   MAX (MIN (a.y + a.height, b.y + b.height) - y, 0) };
}

static gboolean
covers (const QdImagePatch *patch, const QdRect *area)
{
  const QdRect covered = intersect (patch->grid.area, *area);

  return patch->stamp != 0 && rect_equal (&covered, area);
}

/* Whether @patch gives the true picture of @visible, for which @wanted would be chosen. */
static gboolean
suits (const QdImagePatch *patch,
       const QdRect *visible,
       const QdTexelGrid *wanted,
       QdStretch stretch)
{
  const QdTexelGrid *grid = &patch->grid;

  if (!covers (patch, visible)
      || (patch->reader.type == QD_DATA_F32
          && fabsf (qd_texel_reader_get_stretch (&patch->reader, stretch).offset)
                 > MAX_FLOAT_OFFSET))
    return FALSE;
  return (grid->size.width == grid->area.width && grid->size.height == grid->area.height
          && grid->area.x == floor (grid->area.x) && grid->area.y == floor (grid->area.y))
         || (rect_equal (&grid->area, &wanted->area) && grid->size.width == wanted->size.width
             && grid->size.height == wanted->size.height);
}

static void
renew (const QdImageLayer *layer, QdImagePatch *patch, QdTexelGrid grid)
{
  *patch = (QdImagePatch){
    qd_stamp_new (),
    qd_texel_reader (layer->pixels, layer->base, layer->options.band, layer->options.stretch),
    grid,
  };
}

static void
read_texels (gpointer texels, gconstpointer data)
{
  const QdImagePatch *patch = data;
  const QdSize size = patch->grid.size;
  const gsize stride = size.width * qd_texel_reader_get_size (&patch->reader);
  g_autofree int *columns = qd_texel_grid_list_columns (&patch->grid, patch->reader.pixels);

#pragma omp parallel for schedule(dynamic, 32)
  for (int y = 0; y < size.height; y++)
    qd_texels_read_row (&patch->reader,
                        qd_texel_grid_find_row (&patch->grid, patch->reader.pixels, y), columns,
                        size.width, (guint8 *) texels + y * stride);
}

void
qd_image_shader_set_profile (QdShader *shader, const QdPixels *plane, guint64 stamp)
{
  g_autofree float *cube = NULL;

  if (qd_shader_bind (shader, "profile", PROFILE, stamp)
      && (cube = qd_color_cube_new (plane)) != NULL)
    qd_shader_load_cube (shader, QD_COLOR_CUBE_SIDE, cube);
}

static void
set_coloring (const QdImageLayer *layer, QdShader *shader, const QdTexelReader *reader)
{
  const QdTexelStretch stretch = qd_texel_reader_get_stretch (reader, layer->options.stretch);
  const gboolean has_colors = reader->base != NULL || reader->palette != NULL;

  if (qd_shader_bind (shader, "colors", layer->number * SLOTS_PER_LAYER + COLORS,
                      has_colors ? layer->stamp : 0))
    {
      g_autoptr (GArray) colors = qd_texel_reader_list_colors (reader);

      qd_shader_load_words (shader, (QdSize){ QD_COLORMAP_SIZE, colors->len / QD_COLORMAP_SIZE },
                            colors->data);
    }
  glUniform2f (qd_shader_find (shader, "stretch"), stretch.gain, stretch.offset);
  glUniform1f (qd_shader_find (shader, "top_level"), qd_texel_reader_get_top_level (reader));
  qd_shader_set_int (shader, "is_float", reader->type == QD_DATA_F32);
  qd_shader_set_int (shader, "is_grey", reader->n_values == 1);
  qd_shader_set_int (shader, "has_alpha", reader->has_alpha);
  qd_shader_set_int (shader, "is_inverted", qd_texel_reader_is_inverted (reader));
  qd_shader_set_int (shader, "has_colors", has_colors);
  qd_shader_set_int (shader, "has_profile", qd_render_options_use_profile (&layer->options));
}

/* The target's @frame shows @area of the layer's pixels. */
static void
draw_patch (const QdImageLayer *layer,
            const QdImagePatch *patch,
            QdShader *shader,
            const QdRect *frame,
            const QdRect *area,
            QdRect clip)
{
  const QdTexelGrid *grid = &patch->grid;
  const double across = area->width / frame->width, down = area->height / frame->height;
  const QdRect place = { (grid->area.x - area->x) / across, (grid->area.y - area->y) / down,
                         grid->area.width / across, grid->area.height / down };
  const guint slot =
      layer->number * SLOTS_PER_LAYER + (patch == &layer->detail ? DETAIL : OVERVIEW);

  if (qd_shader_bind (shader, "texels", slot, patch->stamp))
    qd_shader_load_with (shader,
                         (QdTextureFormat){ grid->size, patch->reader.channels,
                                            qd_data_types[patch->reader.type].size },
                         read_texels, patch);
  set_coloring (layer, shader, &patch->reader);
  qd_shader_set_place (shader, "place", &place, grid->size);
  glUniform2f (qd_shader_find (shader, "spread"), (qd_count_taps (across) - 1) / 4.0,
               (qd_count_taps (down) - 1) / 4.0);
  glUniform1f (qd_shader_find (shader, "bias"), QD_TEXEL_BIAS);
  clip = intersect (clip, place);
  qd_shader_draw (shader, &clip);
}

gboolean
qd_image_layer_shade (QdImageLayer *layer,
                      QdShader *shader,
                      const QdView *view,
                      double left,
                      double right,
                      gboolean is_moving)
{
  const QdRect *frame = &view->frame, all = { 0, 0, layer->pixels->width, layer->pixels->height },
               area = find_area (layer, &view->extent), visible = intersect (area, all),
               clip = { left, 0, right - left, frame->height };
  const QdTexelGrid wanted = choose_grid (layer, area, frame->width, frame->height);
  QdImagePatch *patch = NULL;

  if (visible.width == 0 || visible.height == 0)
    return TRUE;

  if (suits (&layer->overview, &visible, &wanted, layer->options.stretch))
    patch = &layer->overview;
  else if (suits (&layer->detail, &visible, &wanted, layer->options.stretch))
    patch = &layer->detail;
  else if (!is_moving || (layer->overview.stamp == 0 && layer->detail.stamp == 0))
    {
      patch = rect_equal (&wanted.area, &all) ? &layer->overview : &layer->detail;
      renew (layer, patch, wanted);
    }
  if (patch != NULL)
    {
      draw_patch (layer, patch, shader, frame, &area, clip);
      return TRUE;
    }

  if (!covers (&layer->detail, &visible))
    {
      if (layer->overview.stamp == 0)
        renew (layer, &layer->overview, choose_grid (layer, all, frame->width, frame->height));
      draw_patch (layer, &layer->overview, shader, frame, &area, clip);
    }
  if (layer->detail.stamp != 0)
    draw_patch (layer, &layer->detail, shader, frame, &area, clip);
  return FALSE;
}
