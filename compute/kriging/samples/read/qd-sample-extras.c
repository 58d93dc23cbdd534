/* The columns of heights, error variances and drift. */

#include "qd-coordinate-cells.h"
#include "qd-file.h"
#include "qd-sample-reader.h"
#include "qd-text.h"

/* Squares of larger numbers lose their meaning, and programs fill gaps with them. */
#define MAX_EXTRA 1e15
#define MAX_ERROR 1e100

#define UTM_ZONE_DEGREES 6
#define UTM_NORTH_EPSG 32600
#define UTM_SOUTH_EPSG 32700

/* A column that the table lacks stays -1, if a raster can fill it. */
gboolean
qd_sample_reader_choose_drift (QdSampleReader *reader, GError **error)
{
  GStrv items = reader->params->drift;

  for (guint i = 0; items != NULL && items[i] != NULL; i++)
    {
      const char *raster = qd_drift_get_raster (items[i]);
      g_autofree char *name = g_strndup (items[i], strcspn (items[i], "="));

      if (i == QD_MAX_DRIFT_VARIABLES)
        return qd_fail (error, QD_ERROR_USAGE, _ ("A drift can have at most %d variables."),
                        QD_MAX_DRIFT_VARIABLES);
      if (*name == '\0' || !g_utf8_validate (name, -1, NULL) || g_strcmp0 (raster, "") == 0
          || qd_file_has_extension (name, ".asc .nc .tif .tiff"))
        return qd_fail (
            error, QD_ERROR_USAGE,
            _ ("A drift is COLUMN=RASTER, such as elevation=dem.tif, or a column alone."));
      reader->extra_columns[QD_EXTRA_DRIFT + i] =
          qd_column_find (reader->table, name, raster == NULL ? error : NULL);
      if (reader->extra_columns[QD_EXTRA_DRIFT + i] < 0 && raster == NULL)
        return FALSE;
    }
  return TRUE;
}

/* A code for values, such as 0 or -99, can be a real height, and 0 a real drift. */
static gboolean
is_code (const QdSampleReader *reader, gboolean is_height, double number)
{
  const gboolean is_plausible = is_height ? fabs (number) < 999 : number == 0;
  double code;

  for (char **text = reader->params->nodata; text != NULL && *text != NULL && !is_plausible; text++)
    if (qd_text_to_double (*text, &code) && number == code)
      return TRUE;
  return fabs (number) > MAX_EXTRA
         || (!reader->params->keep_codes
             && (number == -9999 || number == -99999 || number == -32768
                 || (!is_height && (number == -999 || number == -999.25))));
}

/* Returns the worst of the cells that the row cannot do without. Errors are checked later, and a
 * raster fills the gaps in its column. */
QdCellKind
qd_sample_reader_read_extras (const QdSampleReader *reader, guint row)
{
  QdCellKind worst = QD_CELL_NUMBER;

  for (QdExtraColumn extra = 0; extra < QD_N_EXTRAS; extra++)
    if (reader->extras[extra] != NULL)
      {
        double *number = &reader->extras[extra][row];
        QdCellKind kind =
            qd_cell_read_height (reader->table, row, reader->extra_columns[extra], number);

        if (extra != QD_EXTRA_ERROR
            && is_code (reader, reader->extra_columns[extra] == reader->extra_columns[QD_EXTRA_Z],
                        *number))
          {
            *number = NAN;
            kind = QD_CELL_MISSING;
          }
        if (extra == QD_EXTRA_Z
            || (extra >= QD_EXTRA_DRIFT
                && qd_drift_get_raster (reader->params->drift[extra - QD_EXTRA_DRIFT]) == NULL))
          worst = MAX (worst, kind);
      }
  return worst;
}

/* Depths that are negative are heights already. */
void
qd_sample_reader_turn_depths (QdSampleReader *reader)
{
  const int column = reader->extra_columns[QD_EXTRA_Z];
  double sum = 0;

  if (column < 0 || !qd_column_counts_downwards (reader->table, column))
    return;

  for (guint i = 0; i < reader->n; i++)
    sum += reader->extras[QD_EXTRA_Z][i];
  reader->record.has_depths = sum > 0;
  for (QdExtraColumn extra = 0; extra < QD_N_EXTRAS && reader->record.has_depths; extra++)
    for (guint i = 0; i < reader->n && reader->extra_columns[extra] == column; i++)
      reader->extras[extra][i] = 0 - reader->extras[extra][i]; /* never −0 */
}

static gboolean
ask_for_plane (const QdSampleReader *reader, GError **error)
{
  const double *first = reader->rows[0];
  double east = 0, north = 0;
  g_autofree char *code = NULL, *label = NULL;
  int zone;

  for (guint i = 0; i < reader->n; i++)
    {
      east += qd_longitude_from (reader->rows[i][QD_ROLE_X], first[QD_ROLE_X] - 180) / reader->n;
      north += reader->rows[i][QD_ROLE_Y] / reader->n;
    }
  zone = (qd_longitude_from (east, -180) + 180) / UTM_ZONE_DEGREES + 1;
  code = g_strdup_printf ("EPSG:%d", zone + (north < 0 ? UTM_SOUTH_EPSG : UTM_NORTH_EPSG));
  label =
      g_strdup_printf (_ ("Convert them to metres in UTM zone %d%s"), zone, north < 0 ? "S" : "N");

  (void) qd_ask (
      error,
      _ ("The places are in degrees, but kriging in three dimensions needs x, y and z in one unit of length."));
  qd_offer (error, label, "to-crs", code, NULL);
  qd_offer_typed (error, _ ("Convert them to another system"), "to-crs", "CRS");
  return FALSE;
}

static gboolean
finish_errors (QdSampleReader *reader, GError **error)
{
  const int column = reader->extra_columns[QD_EXTRA_ERROR];
  double *errors = reader->extras[QD_EXTRA_ERROR];

  reader->record.has_deviations = qd_column_is_named (reader->table, column, QD_NAME_DEVIATION)
                                  && !qd_column_is_named (reader->table, column, QD_NAME_SQUARE);
  for (guint i = 0; i < reader->n; i++)
    {
      if (!(errors[i] >= 0 && errors[i] <= MAX_ERROR))
        {
          g_autofree char *cell = qd_cell_shorten (qd_sample_reader_get_cell (reader, i, column));

          return qd_fail (
              error, QD_ERROR_INPUT,
              _ ("Line %u has “%s” for its error, which cannot be missing or negative. An exact sample has 0."),
              qd_sample_reader_get_line (reader, i), cell);
        }
      errors[i] *= reader->record.has_deviations ? errors[i] : 1;
    }
  return TRUE;
}

gboolean
qd_sample_reader_finish_extras (QdSampleReader *reader, GError **error)
{
  return (reader->extras[QD_EXTRA_ERROR] == NULL || finish_errors (reader, error))
         && (reader->extras[QD_EXTRA_Z] == NULL || !reader->lonlat
             || ask_for_plane (reader, error));
}
