#include "qd-site-places.h"

#include "qd-alloc.h"
#include "qd-bounding-box.h"

/* Places more than this many of the samples' diagonals from them are in other coordinates. */
#define FAR 2

/* As a share of the samples' width. */
#define MAX_SPECK 0.005

static const char *const misses[] = {
  [QD_SITE_BOUNDARY] = N_ ("The boundary’s polygon misses the samples."),
  [QD_SITE_POINTS] = N_ ("The points lie far from the samples."),
  [QD_SITE_RASTER] = N_ ("The drift’s raster does not overlap the samples."),
};

/* Whether @box meets the samples' extent, grown by so many of its @diagonals. */
static gboolean
is_near (const QdSamples *samples, const QdExtent *box, double diagonals)
{
  const QdExtent *own = &samples->extent;
  const double reach = diagonals * hypot (qd_extent_width (own), qd_extent_height (own));
  /* On the globe, the first turn in which the box ends east of where the samples start. */
  const double shift =
      samples->lonlat ? qd_longitude_from (box->x_max, own->x_min - reach) - box->x_max : 0;

  return isfinite (qd_extent_width (box) + qd_extent_height (box))
         && box->x_min + shift <= own->x_max + reach && box->x_max + shift >= own->x_min - reach
         && box->y_min <= own->y_max + reach && box->y_max >= own->y_min - reach;
}

/* A raster's edge may lie half a cell beyond a pole. */
static gboolean
fits_globe (const QdExtent *box)
{
  return MAX (-box->x_min, box->x_max) <= 361 && MAX (-box->y_min, box->y_max) <= 91;
}

static gboolean
is_near_if_swapped (const QdSamples *samples, const QdExtent *box)
{
  return is_near (samples, &(QdExtent){ box->y_min, box->x_min, box->y_max, box->x_max }, 0);
}

static gboolean
ask_for_system (GError **error)
{
  (void) qd_ask (
      error,
      _ ("The file’s coordinates look like degrees, but the samples’ are lengths. They can be converted once the samples’ coordinate system is known."));
  qd_offer_typed (error, _ ("Name that system"), "crs", "CRS");
  return FALSE;
}

static const char *
guess_cause (const QdSamples *samples, const QdExtent *box)
{
  if (fits_globe (box) && !fits_globe (&samples->extent))
    return _ ("Its numbers look like degrees, in another coordinate system than the samples’.");
  if (is_near_if_swapped (samples, box))
    return _ ("Its x and y seem to be swapped.");
  if (samples->lonlat && !fits_globe (box))
    return _ ("Its numbers are lengths, in another coordinate system than the samples’ degrees.");
  return _ ("It may belong to another site, or be in another coordinate system.");
}

static gboolean
fail_to_meet (const QdSamples *samples, QdSiteFile file, const QdExtent *box, GError **error)
{
  const QdExtent *own = &samples->extent;

  return qd_fail (
      error, QD_ERROR_INPUT,
      _ ("%s The file runs over %.9g,%.9g,%.9g,%.9g, and the samples over %.9g,%.9g,%.9g,%.9g. %s"),
      _ (misses[file]), box->x_min, box->y_min, box->x_max, box->y_max, own->x_min, own->y_min,
      own->x_max, own->y_max, guess_cause (samples, box));
}

/* Where the samples lie round their origin, a file in degrees is a speck among them. */
gboolean
qd_site_check_overlap (const QdSamples *samples,
                       QdSiteFile file,
                       const QdExtent *box,
                       GError **error)
{
  const gboolean is_speck =
      fits_globe (box) && !fits_globe (&samples->extent)
      && qd_extent_width (box) < MAX_SPECK * qd_extent_width (&samples->extent);

  return (is_near (samples, box, 0) && !is_speck) || fail_to_meet (samples, file, box, error);
}

static gboolean
convert (const QdSamples *samples,
         const QdCrs *own,
         QdCoordinates *places,
         guint n,
         char **from,
         GError **error)
{
  g_autoptr (QdCrs) target = qd_crs_new (qd_samples_get_crs (samples), error);
  QdExtent box;

  if (target == NULL || qd_crs_agree (own, target, places->x, places->y))
    return target != NULL;
  if (!qd_crs_convert (own, target, (double *) places, 2, n, error))
    return FALSE;

  box = qd_bounding_box_find (places, n);
  if (!isfinite (box.x_max + box.y_max))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("Not all the places can be converted from “%s” to “%s”."), own->name,
                    target->name);
  *from = g_strdup (own->name);
  return TRUE;
}

/* A file that names no system is in @guess if that puts its @box near the samples. */
static gboolean
is_in_system (const QdSamples *samples, const QdCrs *guess, QdExtent box)
{
  QdCoordinates corners[] = { { box.x_min, box.y_min },
                              { box.x_min, box.y_max },
                              { box.x_max, box.y_min },
                              { box.x_max, box.y_max } };

  if (guess == NULL || samples->crs == NULL
      || !qd_crs_convert (guess, samples->crs, (double *) corners, 2, G_N_ELEMENTS (corners), NULL))
    return FALSE;
  box = qd_bounding_box_find (corners, G_N_ELEMENTS (corners));
  return is_near (samples, &box, FAR);
}

gboolean
qd_site_convert_places (QdSamples *samples,
                        QdSiteFile file,
                        const QdCrs *own,
                        QdCoordinates *places,
                        guint n,
                        GError **error)
{
  char **from =
      file == QD_SITE_POINTS ? &samples->record.points_crs : &samples->record.boundary_crs;
  QdExtent box = qd_bounding_box_find (places, n);
  g_autoptr (QdCrs) degrees = NULL;

  /* GeoJSON claims degrees whatever it holds. */
  if (own != NULL && own->is_lonlat && !own->has_other_angles && !fits_globe (&box))
    own = NULL;
  if (own == NULL && is_in_system (samples, samples->record.converted_from, box))
    own = samples->record.converted_from;
  else if (own == NULL && samples->crs != NULL && !samples->crs->is_lonlat && fits_globe (&box)
           && is_in_system (samples, degrees = qd_crs_new (QD_GIS_LONLAT, NULL), box))
    own = degrees;

  if (own != NULL && qd_samples_get_crs (samples) != NULL)
    {
      if (!convert (samples, own, places, n, from, error))
        return FALSE;
      box = qd_bounding_box_find (places, n);
    }
  else if (own != NULL && own->is_lonlat && !is_near (samples, &box, 0))
    return ask_for_system (error);

  if (samples->lonlat && !fits_globe (&box))
    return fail_to_meet (samples, file, &box, error);
  /* No place on the globe is too far to predict at, and one or two samples give no scale. */
  return is_near (samples, &box, FAR)
         || ((samples->lonlat || samples->n < 3) && !is_near_if_swapped (samples, &box))
         || fail_to_meet (samples, file, &box, error);
}

int
qd_site_find_same_column (const QdTable *table, const QdSamples *samples, int column)
{
  return column >= 0 && samples->has_header == (qd_table_get_name (table, 0) != NULL)
             ? qd_table_find_column (table, samples->column_names[column])
             : -1;
}

QdCoordinates *
qd_site_read_places (QdSamples *samples, QdSiteFile file, QdSampleReader *reader, GError **error)
{
  const int x = qd_site_find_same_column (reader->table, samples, samples->columns[QD_ROLE_X]),
            y = qd_site_find_same_column (reader->table, samples, samples->columns[QD_ROLE_Y]);
  const gboolean is_alike = x >= 0 && y >= 0 && (reader->gis == NULL || !reader->gis->has_geometry);
  /* The answer to a question about these columns would apply to the samples, so none is asked. */
  const QdSampleParams axes = {
    is_alike ? samples->column_names[samples->columns[QD_ROLE_X]] : NULL,
    is_alike ? samples->column_names[samples->columns[QD_ROLE_Y]] : NULL, .lonlat = samples->lonlat,
    .planar = TRUE
  };
  QdSampleReader chooser = *reader;
  g_autoptr (QdCrs) own = NULL;
  g_autofree QdCoordinates *places = NULL;

  chooser.params = &axes;
  if (!qd_sample_reader_choose_axes (&chooser, NULL))
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("The table has no columns that are plainly x and y."));
  memcpy (reader->columns, chooser.columns, sizeof reader->columns);
  if (!qd_sample_reader_read_rows (reader, error)
      || !qd_sample_reader_find_own_crs (reader, &own, error)
      || (places = qd_try_alloc_unfilled (reader->n, sizeof *places, error)) == NULL)
    return NULL;
  if (!is_alike && qd_samples_get_crs (samples) == NULL
      && qd_sample_reader_is_named_in_degrees (reader))
    {
      ask_for_system (error);
      return NULL;
    }

  for (guint i = 0; i < reader->n; i++)
    places[i] = (QdCoordinates){ reader->rows[i][QD_ROLE_X], reader->rows[i][QD_ROLE_Y] };
  return qd_site_convert_places (samples, file, own, places, reader->n, error)
             ? g_steal_pointer (&places)
             : NULL;
}
