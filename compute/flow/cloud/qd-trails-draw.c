#include "qd-trails-draw.h"

#include "qd-flow-probe.h"

#define WHITE ((QdColor) QD_RGB (0xFFFFFF))
#define TRAIL ((QdColor) QD_RGB (0xFF9ED1))
#define EDGE ((QdColor){ 0.02, 0.03, 0.08, 0.8 })

#define MARK_RADIUS 4.5

/* Up to this many particles are drawn large, with bold trails. */
#define BOLD_PARTICLES 20

/* A larger disc is no circle on a map. */
#define MAX_RING_KM 300

/* Points of a trail that are nearer than this many pixels add nothing to see. */
#define TRAIL_STEP 2.5

/* Pixels to the unit of the dots in an SVG or a PDF. */
#define VECTOR_SCALE 2

#define KEY_MARGIN 8
#define KEY_ROW 20
#define KEY_INDENT 28
#define KEY_ROOM ((QdSize){ 220, 120 })

/* None of these is in the colour map of speed. Their marks differ in shape too. */
static const struct
{
  const char *label;
  QdColor color;
  int corners; /* 0 for a circle */
} looks[] = {
  [QD_PARTICLE_AFLOAT] = { N_ ("Afloat: %s"), QD_RGB (0xFF5CAD), 0 },
  [QD_PARTICLE_BEACHED] = { N_ ("Beached: %s"), QD_RGB (0xFF8A00), 3 },
  [QD_PARTICLE_OUTSIDE] = { N_ ("Left the grid: %s"), QD_RGB (0xA970FF), 4 },
  [QD_PARTICLE_IN_GAP] = { N_ ("Met a gap in the data: %s"), QD_RGB (0xA39A8C), 4 },
};

static void
draw_mark (cairo_t *cr, QdParticleState state, double x, double y, double radius)
{
  const int corners = looks[state].corners;

  cairo_new_path (cr);
  if (corners == 0)
    cairo_arc (cr, x, y, radius, 0, 2 * G_PI);
  for (int i = 0; i < corners; i++)
    cairo_line_to (cr, x + 1.3 * radius * sin (2 * G_PI * i / corners),
                   y - 1.3 * radius * cos (2 * G_PI * i / corners));
  cairo_close_path (cr);
  qd_paint_set_color (cr, EDGE);
  cairo_set_line_width (cr, 2);
  cairo_stroke_preserve (cr);
  qd_paint_set_color (cr, looks[state].color);
  cairo_fill (cr);
}

static void
draw_ring (cairo_t *cr, double x, double y, double radius)
{
  cairo_new_path (cr);
  cairo_arc (cr, x, y, radius, 0, 2 * G_PI);
  qd_paint_stroke_with_halo (cr, 1.5, WHITE, EDGE);
}

/* Lays a dot of @radius over an A8 @mask, in its pixels. */
static void
add_dot (guint8 *mask, QdSize size, int stride, float x, float y, float radius, float opacity)
{
  const int right = MIN (x + radius + 1, size.width), bottom = MIN (y + radius + 1, size.height);

  for (int row = MAX (y - radius, 0); row < bottom; row++)
    for (int i = MAX (x - radius, 0); i < right; i++)
      {
        const float dx = i + 0.5f - x, dy = row + 0.5f - y;
        const float cover = (radius * radius - dx * dx - dy * dy) * (0.5f / radius) + 0.5f;
        guint8 *alpha = &mask[(gsize) row * stride + i];

        *alpha += (255 - *alpha) * opacity * CLAMP (cover, 0.f, 1.f) + 0.5f;
      }
}

/* cairo would take a hundred times as long over so many. The more there are, the finer and fainter
 * they are drawn, so that the cloud shows where it is dense. */
static void
draw_dots (cairo_t *cr, const QdCloud *cloud, QdParticleState state, const QdViewport *viewport)
{
  const QdRect *frame = &viewport->view.frame;
  const double radius = state == QD_PARTICLE_AFLOAT
                            ? CLAMP (13 / pow (cloud->counts[state], 0.25), 0.7, 2.5)
                            : 2.5,
               opacity = CLAMP (110 / sqrt (cloud->counts[state]), 0.25, 1);
  double scale = VECTOR_SCALE, left = INFINITY, top = INFINITY, right = 0, bottom = 0;
  g_autoptr (QdSurface) mask = NULL;
  QdSize size;
  guint8 *alphas;
  int stride;

  if (cairo_surface_get_type (cairo_get_target (cr)) == CAIRO_SURFACE_TYPE_IMAGE)
    cairo_surface_get_device_scale (cairo_get_target (cr), &scale, NULL);
  cairo_user_to_device_distance (cr, &scale, &(double){ 0 });
  size = (QdSize){ ceil (frame->width * scale), ceil (frame->height * scale) };
  mask = cairo_image_surface_create (CAIRO_FORMAT_A8, size.width, size.height);
  alphas = cairo_image_surface_get_data (mask);
  stride = cairo_image_surface_get_stride (mask);
  for (gsize i = 0; i < cloud->n && alphas != NULL; i++)
    if (cloud->states[i] == state)
      {
        const QdVector3 seen = qd_viewport_project (viewport, cloud->places[i]);

        if (seen.z < 0 || !qd_rect_contains (frame, seen.x, seen.y))
          continue;
        add_dot (alphas, size, stride, (seen.x - frame->x) * scale, (seen.y - frame->y) * scale,
                 radius * scale, opacity);
        left = MIN (left, seen.x), right = MAX (right, seen.x);
        top = MIN (top, seen.y), bottom = MAX (bottom, seen.y);
      }
  cairo_surface_mark_dirty (mask);
  cairo_surface_set_device_scale (mask, scale, scale);

  cairo_save (cr);
  if (left <= right)
    qd_paint_clip (cr, &(QdRect){ floor (left) - 4, floor (top) - 4, ceil (right - left) + 10,
                                  ceil (bottom - top) + 10 });
  qd_paint_set_color (cr, qd_color_fade (EDGE, 0.7));
  cairo_mask_surface (cr, mask, frame->x + 1, frame->y + 1);
  qd_paint_set_color (cr, looks[state].color);
  cairo_mask_surface (cr, mask, frame->x, frame->y);
  cairo_restore (cr);
}

static void
draw_trail (cairo_t *cr, const QdTrails *trails, gsize trail, const QdViewport *viewport)
{
  g_autoptr (GArray) line = g_array_new (FALSE, FALSE, sizeof (QdLonLat));
  double longitude = trails->release->middle;
  QdVector3 last = { INFINITY };

  for (gsize moment = 0; moment <= trails->n_moments; moment++)
    {
      const gboolean is_end = moment == trails->n_moments;
      const QdLonLat place = is_end ? trails->cloud->places[trail * trails->stride]
                                    : trails->past[moment * trails->n_trails + trail];
      const QdVector3 seen = qd_viewport_project (viewport, place);

      longitude = qd_longitude_from (place.longitude, longitude - 180);
      if (qd_vector_distance (seen, last) > TRAIL_STEP || is_end)
        {
          g_array_append_val (line, ((QdLonLat){ longitude, place.latitude }));
          last = seen;
        }
    }
  qd_viewport_trace_line (viewport, cr, line);
  if (trails->cloud->n <= BOLD_PARTICLES)
    qd_paint_stroke_with_halo (cr, 2, TRAIL, EDGE);
  else
    {
      qd_paint_set_color (cr, qd_color_fade (TRAIL, trails->stride == 1 ? 0.6 : 0.3));
      cairo_set_line_width (cr, 0.9);
      cairo_stroke (cr);
    }
}

/* A ring is as large as its disc, where that can be seen. */
static void
draw_releases (cairo_t *cr, const QdRelease *release, const QdViewport *viewport)
{
  const double radius = 1000 * release->radius_km / release->ground->radius_m
                        / QD_RADIANS_PER_DEGREE * qd_viewport_get_scale (viewport);

  for (guint i = 0; i < release->points->len && release->points->len <= QD_FEW_PARTICLES; i++)
    {
      const QdVector3 seen = qd_viewport_project (viewport, qd_release_get_centre (release, i));

      if (seen.z >= 0)
        draw_ring (cr, seen.x, seen.y,
                   release->radius_km < MAX_RING_KM ? MAX (radius, MARK_RADIUS) : MARK_RADIUS);
    }
}

void
qd_trails_draw (const QdTrails *trails, cairo_t *cr, const QdViewport *viewport)
{
  const QdCloud *cloud = trails->cloud;

  cairo_save (cr);
  qd_paint_clip (cr, &viewport->view.frame);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_BEVEL);
  for (gsize i = 0; i < trails->n_trails; i++)
    draw_trail (cr, trails, i, viewport);
  for (QdParticleState state = 0; state < QD_N_PARTICLE_STATES; state++)
    if (cloud->n > QD_FEW_PARTICLES && cloud->counts[state] > 0)
      draw_dots (cr, cloud, state, viewport);
  draw_releases (cr, trails->release, viewport);
  for (gsize i = 0; i < cloud->n && cloud->n <= QD_FEW_PARTICLES; i++)
    {
      const QdVector3 seen = qd_viewport_project (viewport, cloud->places[i]);

      if (seen.z >= 0)
        draw_mark (cr, cloud->states[i], seen.x, seen.y,
                   cloud->n <= BOLD_PARTICLES ? MARK_RADIUS : 3);
    }
  cairo_restore (cr);
}

static char *
describe_count (const QdCloud *cloud, QdParticleState state)
{
  return state == QD_PARTICLE_AFLOAT || cloud->counts[state] > 0
             ? g_strdup_printf (_ (looks[state].label), qd_label_count (cloud->counts[state]).text)
             : NULL;
}

char *
qd_cloud_describe (const QdCloud *cloud)
{
  GString *text = g_string_new (NULL);

  for (QdParticleState state = 0; state < QD_N_PARTICLE_STATES; state++)
    {
      g_autofree char *count = describe_count (cloud, state);

      if (count != NULL)
        g_string_append_printf (text, "%s%s", text->len > 0 ? " · " : "", count);
    }
  return g_string_free (text, FALSE);
}

static char *
describe_period (const QdTrails *trails)
{
  return g_strdup_printf (trails->is_backward ? _ ("Traced back for %s") : _ ("Adrift for %s"),
                          qd_label_period (trails->cloud->elapsed_s).text);
}

char *
qd_trails_describe (const QdTrails *trails, const char *remark, PangoAttrList *colors)
{
  static const char *const signs[] = { [0] = "●", [3] = "▲", [4] = "◆" };
  g_autofree char *period = describe_period (trails);
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%s · %s\n", period, remark);
  for (QdParticleState state = 0; state < QD_N_PARTICLE_STATES; state++)
    {
      g_autofree char *count = describe_count (trails->cloud, state);
      const QdColor color = looks[state].color;
      PangoAttribute *ink;

      if (count == NULL)
        continue;

      ink = pango_attr_foreground_new (65535 * color.red, 65535 * color.green, 65535 * color.blue);
      ink->start_index = text->len;
      ink->end_index = g_string_append (text, signs[looks[state].corners])->len;
      pango_attr_list_insert (colors, ink);
      g_string_append_printf (text, " %s  ", count);
    }
  return g_string_free (text, FALSE);
}

/* A corner is 1 for the right, plus 2 for the bottom. */
static QdRect
put_in_corner (const QdViewport *viewport, int corner, QdSize size)
{
  const QdRect *frame = &viewport->view.frame;

  return (QdRect){ frame->x + (corner & 1 ? frame->width - size.width - KEY_MARGIN : KEY_MARGIN),
                   frame->y + (corner & 2 ? frame->height - size.height - KEY_MARGIN : KEY_MARGIN),
                   size.width, size.height };
}

/* How many of a sample of @places lie in @room. */
static int
count_within (const QdViewport *viewport, const QdRect *room, const QdLonLat *places, gsize n)
{
  int count = 0;

  for (gsize i = 0; i < n; i += 1 + n / 1000)
    {
      const QdVector3 seen = qd_viewport_project (viewport, places[i]);

      count += qd_rect_contains (room, seen.x, seen.y);
    }
  return count;
}

/* What the key would hide there. Particles weigh most, then a coast, then open water. */
static int
weigh_corner (const QdTrails *trails, const QdViewport *viewport, int corner)
{
  const QdRect room = put_in_corner (viewport, corner, KEY_ROOM);
  const QdFlowField *field = trails->release->slice->field;
  const int side = 6, n = side * side;
  int n_wet = 0, n_dry = 0;
  QdLonLat at;

  for (int row = 0; row < side; row++)
    for (int column = 0; column < side; column++)
      if (qd_viewport_find_place (viewport, room.x + room.width * column / (side - 1),
                                  room.y + room.height * row / (side - 1), &at)
          && qd_flow_grid_overlaps (
              field->grid, &(QdExtent){ at.longitude, at.latitude, at.longitude, at.latitude }))
        ++*(isnan (qd_flow_field_probe (field, at).east) ? &n_dry : &n_wet);
  return n_wet + n * (n_wet > 0 && n_dry > 0)
         + 2 * n
               * (count_within (viewport, &room, trails->cloud->places, trails->cloud->n)
                  + count_within (viewport, &room, trails->past,
                                  trails->n_moments * trails->n_trails));
}

void
qd_trails_draw_key (const QdTrails *trails, cairo_t *cr, const QdViewport *viewport)
{
  g_autofree char *when = qd_flow_slice_describe_time (trails->release->slice);
  int corner = 0, weights[4];
  QdSize size = { 0, KEY_MARGIN };
  char *rows[2 + QD_N_PARTICLE_STATES] = {
    describe_period (trails),
    qd_flow_date_is_known (&trails->release->slice->series->steps[0].time.date)
        ? g_strdup_printf (_ ("Start: %s"), when)
        : g_strdup (_ ("Start")),
  };
  QdRect plate;
  double y;

  for (int i = 0; i < 4; i++)
    {
      weights[i] = weigh_corner (trails->whole != NULL ? trails->whole : trails, viewport, i);
      corner = weights[i] < weights[corner] ? i : corner;
    }
  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    if (i < 2 || (rows[i] = describe_count (trails->cloud, i - 2)) != NULL)
      {
        size.width = fmax (size.width, qd_paint_measure_text (cr, rows[i], QD_TEXT_BODY)
                                           + KEY_INDENT + 1.5 * KEY_MARGIN);
        size.height += KEY_ROW;
      }
  plate = put_in_corner (viewport, corner, size);
  y = plate.y + (KEY_MARGIN + KEY_ROW) / 2.0;
  qd_paint_rounded_path (cr, &plate, 8);
  cairo_set_source_rgba (cr, 0.07, 0.08, 0.1, 0.9);
  cairo_fill (cr);

  for (guint i = 0; i < G_N_ELEMENTS (rows); i++)
    if (rows[i] != NULL)
      {
        if (i == 1)
          draw_ring (cr, plate.x + KEY_INDENT / 2.0 + 1, y, MARK_RADIUS);
        else if (i > 1)
          draw_mark (cr, i - 2, plate.x + KEY_INDENT / 2.0 + 1, y, MARK_RADIUS);
        qd_paint_set_color (cr, WHITE);
        qd_paint_text (cr, rows[i], i == 0 ? QD_TEXT_STRONG : QD_TEXT_BODY,
                       plate.x + (i == 0 ? KEY_MARGIN + 1 : KEY_INDENT), y, 0, 0.5);
        y += KEY_ROW;
        g_free (rows[i]);
      }
}
