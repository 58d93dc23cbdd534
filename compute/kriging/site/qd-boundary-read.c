#include "qd-boundary-read.h"

#include "qd-bounding-box.h"
#include "qd-coordinate-cells.h"
#include "qd-encoding.h"
#include "qd-file.h"
#include "qd-site-places.h"

#define SNIFFED_BYTES (64 << 10)
#define SPACES " \t\r\n"
#define WGS84_SRID 4326
#define MAX_COORDINATE 1e15

/* While they are read: a corner takes at least four bytes of text, and the arrays double. */
#define ROOM_PER_BYTE 12

/* Only so many edges of a table are compared with each other, and samples with the boundary. */
#define CHECKED_CORNERS 2000
#define CHECKED_SAMPLES 2000

typedef struct
{
  GArray *corners, *rings;
} Outline;

static void
outline_clear (Outline *outline)
{
  g_array_unref (outline->corners);
  g_array_unref (outline->rings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Outline, outline_clear)

static QdCoordinates *
get_corners (const Outline *outline, guint first)
{
  return &g_array_index (outline->corners, QdCoordinates, first);
}

static gboolean
are_equal (QdCoordinates a, QdCoordinates b)
{
  return a.x == b.x && a.y == b.y;
}

/* Makes a ring of the corners from @first on. FALSE if they are too few. */
static gboolean
close_ring (Outline *outline, guint first, gboolean is_hole)
{
  QdBoundaryRing ring = { first, outline->corners->len - first, is_hole };

  ring.n -= are_equal (*get_corners (outline, first), *get_corners (outline, first + ring.n - 1));
  g_array_set_size (outline->corners, first + ring.n);
  g_array_append_val (outline->rings, ring);
  return ring.n >= 3;
}

static gboolean
take (const char **text, const char *word)
{
  *text += strspn (*text, SPACES);
  if (g_ascii_strncasecmp (*text, word, strlen (word)) != 0)
    return FALSE;
  *text += strlen (word);
  return TRUE;
}

static gboolean
take_number (const char **text, double *number)
{
  const char *start = *text;

  *number = g_ascii_strtod (start, (char **) text);
  return *text > start;
}

/* A height and a measure may follow x and y. */
static gboolean
parse_ring (const char **text, Outline *outline, gboolean is_hole)
{
  const guint first = outline->corners->len;

  if (!take (text, "("))
    return FALSE;
  do
    {
      QdCoordinates corner;
      double other;

      if (!take_number (text, &corner.x) || !take_number (text, &corner.y)
          || !(fabs (corner.x) + fabs (corner.y) < MAX_COORDINATE))
        return FALSE;
      for (int i = 0; i < 2; i++)
        take_number (text, &other);
      g_array_append_val (outline->corners, corner);
    }
  while (take (text, ","));
  return take (text, ")") && close_ring (outline, first, is_hole);
}

/* A polygon is a list of rings, and a multipolygon a list of polygons. */
static gboolean
parse_list (const char **text, Outline *outline, gboolean is_multiple)
{
  gboolean is_first = TRUE;

  if (take (text, "EMPTY"))
    return TRUE;
  if (!take (text, "("))
    return FALSE;
  do
    {
      if (!(is_multiple ? parse_list (text, outline, FALSE)
                        : parse_ring (text, outline, !is_first)))
        return FALSE;
      is_first = FALSE;
    }
  while (take (text, ","));
  return take (text, ")");
}

/* The list of the next POLYGON or MULTIPOLYGON from @from on, whatever surrounds it; or NULL. Such
 * a word can also be a cell of its own, or a name. */
static const char *
find_polygon (const char *text, const char *from, gboolean *is_multiple)
{
  for (; (from = strpbrk (from, "MPmp#")) != NULL; from++)
    {
      const char *list = from, *inside;

      if (*from == '#' && (from == text || from[-1] == '\n'))
        from += strcspn (from, "\n") - 1; /* a comment */
      *is_multiple = take (&list, "MULTI");
      if ((from > text && g_ascii_isalpha (from[-1])) || !take (&list, "POLYGON"))
        continue;
      inside = list += strspn (list, SPACES "ZMzm");
      if (take (&inside, "(")
          && (take (&inside, "(") || strchr ("-+" G_CSET_DIGITS, *inside) != NULL))
        return list;
    }
  return NULL;
}

static gboolean
parse_polygons (const char *text, Outline *outline, GError **error)
{
  gboolean is_multiple;
  guint number = 1;

  if (strcasestr (text, "CURVEPOLYGON") != NULL)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("The file has curved polygons. Save them with straight edges, or as a GeoPackage."));
  if (!qd_check_room (ROOM_PER_BYTE * strlen (text), error))
    return FALSE;
  for (const char *next = text; (next = find_polygon (text, next, &is_multiple)) != NULL; number++)
    if (!parse_list (&next, outline, is_multiple))
      return qd_fail (
          error, QD_ERROR_INPUT,
          _ ("Polygon %u is cut short or malformed. Each ring needs three corners or more, as in POLYGON ((0 0, 9 0, 9 9, 0 0))."),
          number);
  return TRUE;
}

static gboolean
fail_without_polygon (GError **error)
{
  return qd_fail (
      error, QD_ERROR_INPUT,
      _ ("The file holds no polygon. A boundary is a layer of areas, WKT polygons, or a table of corners in their order."));
}

static gboolean
convert_outline (Outline *outline, const QdCrs *own, QdSamples *samples, GError **error)
{
  return (outline->rings->len > 0 || fail_without_polygon (error))
         && qd_site_convert_places (samples, QD_SITE_BOUNDARY, own, get_corners (outline, 0),
                                    outline->corners->len, error);
}

/* Plain degrees need no GDAL. */
static gboolean
read_text (const char *text, Outline *outline, QdSamples *samples, GError **error)
{
  const char *tag = strstr (text, "SRID=");
  const guint64 srid = tag != NULL ? qd_cell_get_srid (tag) : 0;
  g_autofree char *code = g_strdup_printf ("EPSG:%" G_GUINT64_FORMAT, srid);
  g_autoptr (QdCrs) own = NULL;

  return parse_polygons (text, outline, error)
         && (srid == 0 || (samples->crs == NULL && (srid == WGS84_SRID || !samples->lonlat))
             || (own = qd_crs_new (code, error)) != NULL)
         && convert_outline (outline, own, samples, error);
}

static char *
dup_text (GBytes *bytes)
{
  return g_bytes_get_size (bytes) > 0
             ? g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes))
             : g_strdup ("");
}

static double
find_side (QdCoordinates a, QdCoordinates b, QdCoordinates place)
{
  return (b.x - a.x) * (place.y - a.y) - (b.y - a.y) * (place.x - a.x);
}

static gboolean
crosses_itself (const QdCoordinates *corners, guint n)
{
  for (guint i = 0; i < MIN (n, CHECKED_CORNERS); i++)
    for (guint j = 1; j < i; j++)
      {
        const QdCoordinates a = corners[i], b = corners[(i + 1) % n], c = corners[j - 1],
                            d = corners[j];

        if (find_side (a, b, c) * find_side (a, b, d) < 0
            && find_side (c, d, a) * find_side (c, d, b) < 0)
          return TRUE;
      }
  return FALSE;
}

/* A ring ends where it comes back to its first corner. One that starts inside the last outer ring
 * is a hole in that. */
static gboolean
join_corners (const QdCoordinates *places, guint n, Outline *outline, GError **error)
{
  guint outer = 0, n_outer = 0;

  for (guint first = 0, end = 1; end <= n; end++)
    if (end == n || (end - first > 3 && are_equal (places[end - 1], places[first])))
      {
        const gboolean is_hole = qd_boundary_ring_contains (places + outer, n_outer, places[first]);
        const guint start = outline->corners->len;

        g_array_append_vals (outline->corners, places + first, end - first);
        if (!close_ring (outline, start, is_hole) || crosses_itself (places + first, end - first))
          return fail_without_polygon (error);
        if (!is_hole)
          {
            outer = first;
            n_outer = end - first;
          }
        first = end;
      }
  return TRUE;
}

static gboolean
read_corners (const char *path,
              const QdSampleTableParams *params,
              Outline *outline,
              QdSamples *samples,
              QdJob *job,
              GError **error)
{
  static const QdSampleParams plain = { .indicator = NAN };
  g_autoptr (QdSampleTable) table =
      qd_sample_table_read (path, params, qd_job_get_threads (job), error);
  g_auto (QdSampleReader) reader = { 0 };
  g_autofree QdCoordinates *places = NULL;

  if (table == NULL)
    return FALSE;
  if (qd_table_get_n_rows (table->cells) < 3 || (table->gis != NULL && table->gis->has_geometry))
    return fail_without_polygon (error);

  reader = qd_sample_reader_start (table, &plain, job);
  places = qd_site_read_places (samples, QD_SITE_BOUNDARY, &reader, error);
  return places != NULL && join_corners (places, reader.n, outline, error);
}

static gboolean
needs_gdal (const char *path, GBytes *head)
{
  return qd_gis_sniff (g_bytes_get_data (head, NULL), g_bytes_get_size (head))
         || qd_file_has_extension (path, ".geojson .json .kml .kmz .dxf .fgb");
}

static gboolean
read_outline (const char *path,
              const QdSampleTableParams *params,
              Outline *outline,
              QdSamples *samples,
              QdJob *job,
              GError **error)
{
  g_autoptr (GBytes) head = qd_file_read_head (path, SNIFFED_BYTES, error), bytes = NULL;
  g_autoptr (QdGisTable) layer = NULL;
  g_autofree char *text = NULL;
  gboolean is_multiple;
  gsize length;

  if (head == NULL)
    return FALSE;
  if (!needs_gdal (path, head))
    {
      if (params->encoding == NULL
          && !qd_text_sniff (g_bytes_get_data (head, NULL), g_bytes_get_size (head)))
        return fail_without_polygon (error);
      if ((bytes = qd_file_read (path, error)) == NULL
          || (text = qd_text_decode (bytes, params->encoding, 1, &length, error)) == NULL)
        return FALSE;
      return find_polygon (text, text, &is_multiple) != NULL
                 ? read_text (text, outline, samples, error)
                 : read_corners (path, params, outline, samples, job, error);
    }

  if ((layer = qd_gis_read_polygons (path, params->layer, error)) == NULL)
    return FALSE;
  if (layer->csv == NULL)
    return qd_file_has_extension (path, ".xlsx .ods")
               ? read_corners (path, params, outline, samples, job, error)
               : fail_without_polygon (error);
  return qd_sample_table_check_layer (layer, params, error)
         && parse_polygons (text = dup_text (layer->csv), outline, error)
         && convert_outline (outline, layer->crs, samples, error);
}

/* An edge takes the shorter way round, unless it spans the globe. Each ring is then turned to lie
 * nearest the meridian @middle. */
static void
unwrap_ring (QdCoordinates *corners, guint n, double middle)
{
  double west = corners->x, east = corners->x, given = corners->x, shift = 0;

  for (guint i = 1; i < n; i++)
    {
      const double step = corners[i].x - given;

      given = corners[i].x;
      shift -= fabs (step) > 180 && fabs (step) < 360 ? copysign (360, step) : 0;
      corners[i].x += shift;
      west = MIN (west, corners[i].x);
      east = MAX (east, corners[i].x);
    }
  shift = 360 * round ((middle - (west + east) / 2) / 360);
  for (guint i = 0; i < n; i++)
    corners[i].x += shift;
}

static gboolean
check_extent (const QdExtent *extent, const QdSamples *samples, GError **error)
{
  if (qd_extent_width (extent) == 0 || qd_extent_height (extent) == 0)
    return fail_without_polygon (error);
  return qd_site_check_overlap (samples, QD_SITE_BOUNDARY, extent, error);
}

/* Where many samples lie in its box, it is taken to have some. */
static gboolean
holds_samples (const QdBoundary *boundary, const QdSamples *samples)
{
  const QdExtent *box = &boundary->extent;

  for (guint i = 0, n_tried = 0; i < samples->n; i++)
    {
      const QdCoordinates place = samples->coordinates[i];

      if (place.x >= box->x_min && place.x <= box->x_max && place.y >= box->y_min
          && place.y <= box->y_max
          && (++n_tried > CHECKED_SAMPLES || qd_boundary_contains (boundary, place)))
        return TRUE;
    }
  return FALSE;
}

QdBoundary *
qd_boundary_read (const char *path,
                  const QdSampleTableParams *params,
                  QdSamples *samples,
                  QdJob *job,
                  GError **error)
{
  g_auto (Outline) outline = { g_array_new (FALSE, FALSE, sizeof (QdCoordinates)),
                               g_array_new (FALSE, FALSE, sizeof (QdBoundaryRing)) };
  g_autoptr (QdBoundary) boundary = g_atomic_rc_box_new0 (QdBoundary);
  gsize n_corners;

  if (!read_outline (path, params, &outline, samples, job, error))
    return NULL;

  *boundary = (QdBoundary){ g_filename_display_basename (path), samples->lonlat,
                            .n_rings = outline.rings->len };
  boundary->corners = g_array_steal (outline.corners, &n_corners);
  boundary->rings = g_array_steal (outline.rings, NULL);
  for (guint i = 0; i < boundary->n_rings && samples->lonlat; i++)
    unwrap_ring (boundary->corners + boundary->rings[i].first, boundary->rings[i].n,
                 (samples->extent.x_min + samples->extent.x_max) / 2);
  boundary->extent = qd_bounding_box_find (boundary->corners, n_corners);
  if (!check_extent (&boundary->extent, samples, error))
    return NULL;

  if (!holds_samples (boundary, samples))
    qd_job_warn (job, _ ("No sample lies inside the boundary in “%s”."), boundary->name);
  samples->record.boundary = g_strdup (boundary->name);
  return g_steal_pointer (&boundary);
}

gboolean
qd_boundary_sniff (const char *path)
{
  g_autoptr (GBytes) head = qd_file_read_head (path, SNIFFED_BYTES, NULL);
  g_autoptr (QdGisTable) layer =
      head != NULL && needs_gdal (path, head) ? qd_gis_read_polygons (path, NULL, NULL) : NULL;
  GBytes *bytes = layer != NULL ? layer->csv : head;
  g_autofree char *text = bytes != NULL ? dup_text (bytes) : NULL;
  gboolean is_multiple;

  return text != NULL && find_polygon (text, text, &is_multiple) != NULL;
}
