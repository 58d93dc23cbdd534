/* Decides the coordinate system: from what the file and the user say, or else from the numbers. */

#include "qd-coordinate-cells.h"
#include "qd-sample-reader.h"

#define WGS84_SRID 4326

/* Coordinates with hundredths, far from zero and spanning less than this, are degrees. A site in
 * metres is rarely so small. */
#define MAX_SURE_SPAN 10

typedef enum
{
  NOT_DEGREES,
  LIKE_A_SITE,
  LIKE_EITHER,
  LIKE_DEGREES,
} Likeness;

static gboolean
is_off_globe (const double *row)
{
  return fabs (row[QD_ROLE_Y]) > 90 || fabs (row[QD_ROLE_X]) > 360;
}

static gboolean
has_fraction (const double *row)
{
  return row[QD_ROLE_X] != floor (row[QD_ROLE_X]) || row[QD_ROLE_Y] != floor (row[QD_ROLE_Y]);
}

static gboolean
has_hundredths (const double *row)
{
  return fabs (remainder (row[QD_ROLE_X], 0.1)) + fabs (remainder (row[QD_ROLE_Y], 0.1)) > 1e-6;
}

static gboolean
is_nowhere (const double *row)
{
  return !isfinite (row[QD_ROLE_X] + row[QD_ROLE_Y]);
}

/* A local grid starts at or around zero. */
static gboolean
starts_at_origin (double low, double high)
{
  return low < 0.25 * (high - low) && high > -0.25 * (high - low);
}

static Likeness
classify_numbers (const QdSampleReader *reader, const QdExtent *box)
{
  gboolean has_fractions, is_sure;

  if (box->x_min < -180 || box->x_max > 360 || box->y_min < -90 || box->y_max > 90)
    return NOT_DEGREES;
  has_fractions = qd_sample_reader_find_row (reader, has_fraction) >= 0;

  /* Nobody lays out a site in the shape of the globe, or in the negative and far from its origin.
   */
  is_sure = (qd_extent_width (box) > 270 && (box->y_min < -10 || box->x_min < -170))
            || (box->x_max < 0 && box->x_min < -90)
            || (box->y_max < 0 && box->x_max > 90 && box->x_min > 0.25 * qd_extent_width (box));
  if (is_sure)
    return has_fractions ? LIKE_DEGREES : LIKE_EITHER;
  if (!has_fractions || MAX (MAX (-box->x_min, box->x_max), MAX (-box->y_min, box->y_max)) < 15
      || (starts_at_origin (box->x_min, box->x_max) && starts_at_origin (box->y_min, box->y_max)))
    return LIKE_A_SITE;
  if (MAX (qd_extent_width (box), qd_extent_height (box)) < MAX_SURE_SPAN
      && qd_sample_reader_find_row (reader, has_hundredths) >= 0)
    return LIKE_DEGREES;
  return LIKE_EITHER;
}

gboolean
qd_sample_reader_is_named_in_degrees (const QdSampleReader *reader)
{
  return reader->has_angles
         || (qd_column_is_named (reader->table, reader->columns[QD_ROLE_X], QD_NAME_LONGITUDE)
             && qd_column_is_named (reader->table, reader->columns[QD_ROLE_Y], QD_NAME_LATITUDE));
}

static gboolean
is_named_in_lengths (const QdSampleReader *reader)
{
  return qd_column_is_named (reader->table, reader->columns[QD_ROLE_X], QD_NAME_EASTING)
         || qd_column_is_named (reader->table, reader->columns[QD_ROLE_X], QD_NAME_LENGTH_UNIT);
}

static guint64
get_srid (const QdSampleReader *reader, guint i)
{
  return qd_cell_get_srid (qd_sample_reader_get_cell (reader, i, reader->columns[QD_ROLE_X]));
}

typedef struct
{
  const QdSampleReader *reader;
  guint64 srid; /* 0 until one is found */
} KnownSystem;

static gboolean
has_other_srid (gconstpointer data, gsize i)
{
  const KnownSystem *known = data;
  const guint64 own = get_srid (known->reader, i);

  return own != 0 && own != known->srid;
}

static gboolean
find_srid (const QdSampleReader *reader, guint64 *srid, GError **error)
{
  const guint n = reader->columns[QD_ROLE_X] == reader->columns[QD_ROLE_Y] ? reader->n : 0;

  *srid = 0;
  for (guint i = 0; (i = qd_find_first (i, n, qd_sample_reader_get_threads (reader), has_other_srid,
                                        &(KnownSystem){ reader, *srid }))
                    < n;
       *srid = get_srid (reader, i))
    if (*srid != 0)
      return qd_fail (
          error, QD_ERROR_INPUT,
          _ ("Line %u has SRID %u, but earlier lines have %u. Save all the points in one coordinate system."),
          qd_sample_reader_get_line (reader, i), (guint) get_srid (reader, i), (guint) *srid);
  return TRUE;
}

/* Leaves @own NULL if the file names no system. Plain degrees need no GDAL, and count as angles. */
gboolean
qd_sample_reader_find_own_crs (QdSampleReader *reader, QdCrs **own, GError **error)
{
  g_autofree char *code = NULL;
  guint64 srid;

  /* A layer's system is that of its geometry, in the first two columns. */
  if (reader->gis != NULL && reader->gis->crs != NULL && reader->columns[QD_ROLE_X] == 0
      && reader->columns[QD_ROLE_Y] == 1)
    {
      /* GeoJSON claims degrees whatever it holds. */
      if (!reader->gis->crs->is_lonlat || reader->gis->crs->has_other_angles
          || !is_off_globe (reader->rows[0]))
        *own = qd_crs_copy (reader->gis->crs);
      return TRUE;
    }
  if (!find_srid (reader, &srid, error))
    return FALSE;
  if (srid == 0 || (srid == WGS84_SRID && reader->crs == NULL))
    {
      reader->has_angles |= srid != 0;
      return TRUE;
    }

  code = g_strdup_printf ("EPSG:%" G_GUINT64_FORMAT, srid);
  /* A database may number systems of its own, which only the user can name. */
  return (*own = qd_crs_new (code, reader->crs == NULL ? error : NULL)) != NULL
         || reader->crs != NULL;
}

static gboolean
reconcile_systems (QdSampleReader *reader, GError **error)
{
  g_autoptr (QdCrs) own = NULL;

  if (!qd_sample_reader_find_own_crs (reader, &own, error))
    return FALSE;
  if (reader->crs == NULL)
    reader->crs = g_steal_pointer (&own);
  else if (own != NULL
           && !qd_crs_agree (own, reader->crs, reader->rows[0][QD_ROLE_X],
                             reader->rows[0][QD_ROLE_Y]))
    {
      (void) qd_ask (error, _ ("The file says that its coordinates are in “%s”, not in “%s”."),
                     own->name, reader->crs->name);
      qd_offer (error, _ ("Convert them from the file’s system"), "crs",
                own->code != NULL ? own->code : own->wkt, "to-crs", reader->params->crs, NULL);
      return FALSE;
    }
  return TRUE;
}

static gboolean
ask_about_degrees (const QdSampleReader *reader, gboolean is_named, GError **error)
{
  (void) qd_ask (
      error,
      is_named
          ? _ ("The coordinates are longitudes and latitudes, but “%s” is a projected system.")
          : _ (
              "The coordinates look like longitudes and latitudes, but “%s” is a projected system."),
      reader->crs->name);
  qd_offer (error, _ ("Convert them from WGS 84 to that system"), "crs", QD_GIS_LONLAT, "to-crs",
            reader->params->crs, NULL);
  qd_offer (error, _ ("Krige them as degrees"), "crs", QD_GIS_LONLAT, NULL);
  if (!is_named)
    qd_offer (error, _ ("They are in that system already"), "planar", "true", NULL);
  return FALSE;
}

static gboolean
guess (QdSampleReader *reader, Likeness likeness, const QdExtent *box, GError **error)
{
  if (likeness == LIKE_EITHER)
    {
      (void) qd_ask (
          error,
          _ ("x runs from %g to %g and y from %g to %g, which could be degrees or lengths on a plane."),
          box->x_min, box->x_max, box->y_min, box->y_max);
      qd_offer (error, _ ("Lengths, such as metres on a site"), "planar", "true", NULL);
      qd_offer (error, _ ("Longitude and latitude"), "lonlat", "true", NULL);
      return FALSE;
    }
  reader->lonlat = likeness == LIKE_DEGREES;
  reader->record.has_guessed_system = likeness != NOT_DEGREES;
  return TRUE;
}

static gboolean
choose_geometry (QdSampleReader *reader, GError **error)
{
  const QdSampleParams *params = reader->params;
  const QdExtent box = qd_sample_reader_get_extent (reader);
  const Likeness likeness = classify_numbers (reader, &box);
  const gboolean is_given = params->lonlat || params->planar,
                 is_projected = reader->crs != NULL && !reader->crs->is_lonlat,
                 is_named = qd_sample_reader_is_named_in_degrees (reader);

  if (params->lonlat && params->planar)
    return qd_fail (error, QD_ERROR_USAGE, _ ("Coordinates cannot be both lon/lat and planar."));
  if (is_given)
    reader->lonlat = params->lonlat;
  else
    reader->lonlat = reader->crs != NULL ? reader->crs->is_lonlat : is_named;

  if (reader->lonlat && is_projected)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("“%s” is a projected system, so its coordinates are not longitude and latitude."),
        reader->crs->name);
  if (is_projected && params->crs != NULL
      && (is_named ? likeness != NOT_DEGREES : !is_given && likeness == LIKE_DEGREES))
    return ask_about_degrees (reader, is_named, error);
  return is_given || reader->crs != NULL || is_named || is_named_in_lengths (reader)
         || guess (reader, likeness, &box, error);
}

static gboolean
check_globe (const QdSampleReader *reader, GError **error)
{
  const int i = reader->lonlat ? qd_sample_reader_find_row (reader, is_off_globe) : -1;

  if (i >= 0)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("Line %u has longitude %g and latitude %g, which is no place on Earth. The columns may be swapped, or the coordinates planar."),
        qd_sample_reader_get_line (reader, i), reader->rows[i][QD_ROLE_X],
        reader->rows[i][QD_ROLE_Y]);
  return TRUE;
}

/* Calling the coordinates planar is the answer that keeps the system. */
static gboolean
ask_about_area (const QdSampleReader *reader, GError **error)
{
  g_autofree char *message = g_strdup_printf (
      _ ("The samples lie far outside the area that “%s” is meant for."), reader->crs->name);

  if (reader->params->planar)
    {
      qd_job_warn (reader->job, "%s", message);
      return TRUE;
    }
  (void) qd_ask (error, "%s", message);
  qd_offer_typed (error, _ ("Name another coordinate system"), "crs", "CRS");
  qd_offer (error, _ ("Keep this coordinate system"), "planar", "true", NULL);
  return FALSE;
}

/* A projected system is meant for one part of the Earth. */
static gboolean
check_area (const QdSampleReader *reader, GError **error)
{
  const double x = reader->rows[0][QD_ROLE_X], y = reader->rows[0][QD_ROLE_Y];
  g_autofree char *x_key = NULL, *y_key = NULL;

  if (reader->params->crs == NULL || reader->crs->is_lonlat || qd_crs_covers (reader->crs, x, y))
    return TRUE;
  if (reader->columns[QD_ROLE_X] == reader->columns[QD_ROLE_Y]
      || !qd_crs_covers (reader->crs, y, x))
    return ask_about_area (reader, error);

  x_key = qd_column_get_key (reader->table, reader->columns[QD_ROLE_X]);
  y_key = qd_column_get_key (reader->table, reader->columns[QD_ROLE_Y]);
  (void) qd_ask (
      error,
      _ ("The samples lie in the area of “%s” only if “%s” is the northing and “%s” the easting."),
      reader->crs->name, x_key, y_key);
  qd_offer (error, _ ("Swap the two columns"), "x", y_key, "y", x_key, NULL);
  return FALSE;
}

static gboolean
convert (QdSampleReader *reader, const char *system, GError **error)
{
  g_autoptr (QdCrs) target = NULL;
  int lost;

  if (reader->crs == NULL && !reader->lonlat)
    {
      (void) qd_ask (
          error, _ ("The places cannot be converted until their own coordinate system is known."));
      qd_offer_typed (error, _ ("Name that system"), "crs", "CRS");
      return FALSE;
    }
  if ((reader->crs == NULL && (reader->crs = qd_crs_new (QD_GIS_LONLAT, error)) == NULL)
      || (target = qd_crs_new (system, error)) == NULL)
    return FALSE;
  if (target->has_other_angles)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("“%s” is not in degrees from Greenwich, so no grid can be made in it."),
                    target->name);
  if (!qd_crs_convert (reader->crs, target, reader->rows[0], QD_N_ROLES, reader->n, error))
    return FALSE;

  if ((lost = qd_sample_reader_find_row (reader, is_nowhere)) >= 0)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("The place on line %u cannot be converted from “%s” to “%s”."),
                    qd_sample_reader_get_line (reader, lost), reader->crs->name, target->name);

  reader->record.converted_from = reader->crs;
  reader->lonlat = target->is_lonlat;
  reader->crs = g_steal_pointer (&target);
  return TRUE;
}

gboolean
qd_sample_reader_choose_crs (QdSampleReader *reader, GError **error)
{
  const char *target = reader->params->to_crs;

  if (!reconcile_systems (reader, error) || !choose_geometry (reader, error))
    return FALSE;
  if (reader->crs != NULL && reader->crs->has_other_angles)
    return convert (reader, target != NULL ? target : QD_GIS_LONLAT, error);
  return check_globe (reader, error) && check_area (reader, error)
         && (target == NULL || convert (reader, target, error));
}
