/* A z-buffer with several samples in a pixel, which is shaded once. Each thread draws a band of
 * rows at a time. */

#include "qd-mesh-render.h"

#define BAND_ROWS 32
#define N_SAMPLES 4

/* Rounding must open no cracks between triangles. */
#define OVERLAP 1e-6f

/* One number for each sample of a pixel; or its blue, green, red and alpha, from 0 to 1. */
typedef float Floats __attribute__ ((vector_size (16), aligned (4)));
typedef gint32 Words __attribute__ ((vector_size (16), aligned (4)));
typedef Floats Color;

/* From the top left corner of the pixel: the usual rotated grid. */
static const Floats sample_x = { 0.375f, 0.875f, 0.125f, 0.625f },
                    sample_y = { 0.125f, 0.375f, 0.625f, 0.875f };

/* A vertex in the picture. */
typedef struct
{
  float x, y, depth, shade;
} Spot;

typedef struct
{
  guint32 colors[N_SAMPLES]; /* premultiplied */
  Floats nearness;           /* 1 less the depth, so that a band starts as zeros */
} Pixel;

typedef struct
{
  int width, top, bottom;
  Pixel *pixels;
} Band;

static inline Color
unpack (guint32 color)
{
  const Words bytes = { color & 255, color >> 8 & 255, color >> 16 & 255, color >> 24 };

  return __builtin_convertvector(bytes, Color) * (1 / 255.0f);
}

static inline guint32
pack (Color color)
{
  const Words wide = __builtin_convertvector(color * 255 + 0.5f, Words),
              bytes = (wide | (wide > 255)) & 255;

  return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (guint32) bytes[3] << 24;
}

static Color
read_texture (cairo_surface_t *texture, float u, float v)
{
  const int width = cairo_image_surface_get_width (texture),
            height = cairo_image_surface_get_height (texture);
  const float x = CLAMP (u * width - 0.5f, 0, width - 1),
              y = CLAMP (v * height - 0.5f, 0, height - 1);
  const int left = x, right = MIN (left + 1, width - 1), top = y;
  const guint32 *upper = qd_surface_row (texture, top),
                *lower = upper + (top + 1 < height ? width : 0);
  const float across = x - left, down = y - top;

  return (unpack (upper[left]) * (1 - across) + unpack (upper[right]) * across) * (1 - down)
         + (unpack (lower[left]) * (1 - across) + unpack (lower[right]) * across) * down;
}

/* As mesh.frag does it. Returns a premultiplied colour, which is clear if nothing is drawn. */
static Color
shade_pixel (const QdMesh *mesh, const Spot *spots, const guint corners[3], const float weights[3])
{
  Color color = { 0 };
  float u = 0, v = 0, shade = 0;

  for (int i = 0; i < 3; i++)
    {
      const QdVertex *vertex = &mesh->vertices[corners[i]];
      const float weight = weights[i];

      color += weight * unpack (vertex->color);
      u += weight * vertex->texel[0];
      v += weight * vertex->texel[1];
      shade += weight * spots[corners[i]].shade;
    }
  if (mesh->texture != NULL)
    {
      const Color texel = read_texture (mesh->texture, u, v);

      if (texel[3] < 0.5f)
        return (Color){ 0 };
      color *= texel / texel[3];
    }
  shade *= color[3];
  return color * (Color){ shade, shade, shade, 1 };
}

/* Paints the samples of @pixel that are @shown. */
static inline void
paint_pixel (Pixel *pixel, Words shown, Floats nearness, Color color)
{
  const guint32 packed = pack (color);

  for (int i = 0; i < N_SAMPLES && color[3] > 0; i++)
    if (shown[i])
      {
        pixel->colors[i] = packed >> 24 == 255
                               ? packed
                               : pack (color + unpack (pixel->colors[i]) * (1 - color[3]));
        pixel->nearness[i] = nearness[i];
      }
}

static void
draw_triangle (const Band *band, const QdMesh *mesh, const Spot *spots, const guint corners[3])
{
  const Spot a = spots[corners[0]], b = spots[corners[1]], c = spots[corners[2]];
  const float area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
  const int top = MAX (MIN (a.y, MIN (b.y, c.y)), band->top),
            bottom = MIN (MAX (a.y, MAX (b.y, c.y)) + 1, band->bottom),
            left = MAX (MIN (a.x, MIN (b.x, c.x)), 0),
            right = MIN (MAX (a.x, MAX (b.x, c.x)) + 1, band->width);

  /* How the weights of b and c grow with x and y. */
  const float b_x = (c.y - a.y) / area, b_y = (a.x - c.x) / area, c_x = (a.y - b.y) / area,
              c_y = (b.x - a.x) / area;

  for (int y = top; y < bottom && area != 0; y++)
    for (int x = left; x < right; x++)
      {
        Pixel *pixel = band->pixels + (gsize) (y - band->top) * band->width + x;
        const Floats dx = sample_x + (x - a.x), dy = sample_y + (y - a.y),
                     at_b = b_x * dx + b_y * dy, at_c = c_x * dx + c_y * dy, at_a = 1 - at_b - at_c,
                     nearness = 1 - (at_a * a.depth + at_b * b.depth + at_c * c.depth);
        const Words shown = (at_a > -OVERLAP) & (at_b > -OVERLAP) & (at_c > -OVERLAP)
                            & (nearness > pixel->nearness);
        int first = 0;

        if (!(shown[0] | shown[1] | shown[2] | shown[3]))
          continue;
        while (!shown[first])
          first++;
        paint_pixel (
            pixel, shown, nearness,
            shade_pixel (mesh, spots, corners, (float[]){ at_a[first], at_b[first], at_c[first] }));
      }
}

static void
draw_mesh (const Band *band, const QdMesh *mesh, const Spot *spots)
{
  for (const guint *at = mesh->corners; at < mesh->corners + mesh->n_corners; at += 3)
    if (MAX (spots[at[0]].y, MAX (spots[at[1]].y, spots[at[2]].y)) >= band->top
        && MIN (spots[at[0]].y, MIN (spots[at[1]].y, spots[at[2]].y)) < band->bottom)
      draw_triangle (band, mesh, spots, at);
}

static void
average_samples (const Band *band, cairo_surface_t *picture)
{
  const Pixel *pixel = band->pixels;

  for (int y = band->top; y < band->bottom; y++)
    for (guint32 *out = qd_surface_row (picture, y), *end = out + band->width; out < end; pixel++)
      {
        guint32 even = 0, odd = 0;

        for (int i = 0; i < N_SAMPLES; i++)
          {
            even += pixel->colors[i] & 0x00FF00FF;
            odd += pixel->colors[i] >> 8 & 0x00FF00FF;
          }
        *out++ = (even / N_SAMPLES & 0x00FF00FF) | (odd / N_SAMPLES & 0x00FF00FF) << 8;
      }
}

/* As mesh.vert does it. */
static Spot
place_vertex (const QdVertex *vertex, const QdMeshProjection *projection, float scale)
{
  const float *normal = vertex->normal, *light = projection->light;
  const float facing = normal[0] * light[0] + normal[1] * light[1] + normal[2] * light[2];
  const gboolean is_shaded = normal[0] != 0 || normal[1] != 0 || normal[2] != 0;

  return (Spot){ scale * qd_mesh_projection_apply (projection, 0, vertex->position),
                 scale * qd_mesh_projection_apply (projection, 1, vertex->position),
                 qd_mesh_projection_apply (projection, 2, vertex->position),
                 is_shaded ? QD_AMBIENT_LIGHT + QD_DIRECT_LIGHT * MAX (facing, 0) : 1 };
}

cairo_surface_t *
qd_meshes_render (const QdMesh *meshes,
                  guint n_meshes,
                  const QdMeshProjection *projection,
                  double scale,
                  int threads,
                  GError **error)
{
  const int width = scale * projection->frame.width, height = scale * projection->frame.height;
  const gsize band_pixels = (gsize) BAND_ROWS * width;
  g_autoptr (QdSurface) picture = qd_surface_new (width, height, error);
  g_autofree Pixel *pixels = NULL;
  g_autofree Spot *spots = NULL;
  gsize n_spots = 0;

  for (guint i = 0; i < n_meshes; i++)
    n_spots += meshes[i].n_vertices;
  if (picture == NULL || (spots = qd_try_alloc_unfilled (n_spots + 1, sizeof *spots, error)) == NULL
      || (pixels = qd_try_alloc_unfilled (threads * band_pixels, sizeof *pixels, error)) == NULL)
    return NULL;

  for (gsize i = 0, n = 0; i < n_meshes; i++)
    for (guint j = 0; j < meshes[i].n_vertices; j++)
      spots[n++] = place_vertex (&meshes[i].vertices[j], projection, scale);

#pragma omp parallel for num_threads(threads)
  for (int thread = 0; thread < threads; thread++)
    for (int top = thread * BAND_ROWS; top < height; top += threads * BAND_ROWS)
      {
        const Band band = { width, top, MIN (top + BAND_ROWS, height),
                            memset (pixels + thread * band_pixels, 0,
                                    band_pixels * sizeof *pixels) };

        for (gsize i = 0, first = 0; i < n_meshes; first += meshes[i++].n_vertices)
          draw_mesh (&band, &meshes[i], spots + first);
        average_samples (&band, picture);
      }
  cairo_surface_mark_dirty (picture);
  return g_steal_pointer (&picture);
}
