#include "qd-flow-coordinates.h"

#include "qd-flow-grid-mapping.h"
#include "qd-question.h"

/* North of this the tripolar grids of MOM leave the meridians. */
#define TRIPOLAR_LATITUDE 65

/* Models that skip blocks of land leave one number, 0 or -1, as both coordinates of all their
 * points. */
static void
forget_placeholders (QdFlowCoordinates *places)
{
  double *x = places->longitudes, *y = places->latitudes, placeholder = NAN;
  const gsize n = (gsize) places->columns * places->rows;

  for (gsize i = 1; i < n && isnan (placeholder); i++)
    if (x[i] == y[i] && x[i] == x[i - 1] && y[i] == y[i - 1])
      placeholder = x[i];
  for (gsize i = 0; i < n; i++)
    if (!(fabs (x[i]) <= 1080 && fabs (y[i]) <= 90.001)
        || (x[i] == placeholder && y[i] == placeholder))
      x[i] = y[i] = NAN;
}

/* Maps that only repeat two axes become those axes. */
static void
collapse (QdFlowCoordinates *places)
{
  const gsize columns = places->columns, rows = places->rows;
  double *x = places->longitudes, *y = places->latitudes;

  if (columns < 2 || rows < 2)
    return;
  for (gsize j = 0, at = 0; j < rows; j++)
    for (gsize i = 0; i < columns; i++, at++)
      if (!(fabs (x[at] - x[i]) <= fabs (remainder (x[1] - x[0], 360)) / 1000
            && fabs (y[at] - y[j * columns]) <= fabs (y[columns] - y[0]) / 1000))
        return;

  for (gsize j = 0; j < rows; j++)
    y[j] = y[j * columns];
  places->is_rectilinear = TRUE;
}

static double *
read_degrees (const QdFlowLayout *layout, QdFlowRole role, GError **error)
{
  const QdVariable *coordinate = layout->coordinates[role];
  const gboolean is_axis = coordinate->n_dims == 1;
  const gsize rows = layout->lengths[QD_FLOW_Y],
              n = is_axis ? layout->lengths[role] : rows * layout->lengths[QD_FLOW_X];
  double *values =
      is_axis ? qd_variable_read_coordinate (coordinate, error)
              : qd_flow_layout_read (layout, coordinate, &(QdFlowStrip){ .n_rows = rows }, error);

  if (values != NULL && qd_flow_is_in_radians (coordinate))
    for (gsize i = 0; i < n; i++)
      values[i] /= QD_RADIANS_PER_DEGREE;
  return values;
}

gboolean
qd_flow_coordinates_read (const QdFlowLayout *layout, QdFlowCoordinates *places, GError **error)
{
  const QdVariable *longitude = layout->coordinates[QD_FLOW_X];
  const QdVariable *axes[] = { qd_flow_layout_find_axis (layout, QD_FLOW_X),
                               qd_flow_layout_find_axis (layout, QD_FLOW_Y) };

  *places = (QdFlowCoordinates){ layout->lengths[QD_FLOW_X], layout->lengths[QD_FLOW_Y] };
  if (longitude == NULL)
    return qd_flow_unproject_axes (layout->variable, axes, places, error);

  places->is_rectilinear = longitude->n_dims == 1;
  if ((places->longitudes = read_degrees (layout, QD_FLOW_X, error)) == NULL
      || (places->latitudes = read_degrees (layout, QD_FLOW_Y, error)) == NULL)
    return FALSE;
  if (!places->is_rectilinear)
    {
      forget_placeholders (places);
      collapse (places);
    }
  return TRUE;
}

void
qd_flow_coordinates_clear (QdFlowCoordinates *places)
{
  g_clear_pointer (&places->longitudes, g_free);
  g_clear_pointer (&places->latitudes, g_free);
}

static void
offer_coordinates (GError **error, const char *format, const QdVariable *x, const QdVariable *y)
{
  g_autofree char *label = g_strdup_printf (format, x->name, y->name);

  qd_offer (error, label, "lon", x->name, "lat", y->name, NULL);
}

static gboolean
is_nominal (const QdFlowLayout *layout, const QdFlowCoordinates *places)
{
  const QdVariable *longitude = layout->coordinates[QD_FLOW_X];

  return longitude != NULL && longitude->n_dims == 1 && layout->params->lon_name == NULL
         && (qd_flow_text_matches (longitude, "long_name", "nominal")
             || (qd_flow_text_matches (layout->variable, "coordinates", "geolon")
                 && MAX (places->latitudes[0], places->latitudes[places->rows - 1])
                        > TRIPOLAR_LATITUDE));
}

/* Two maps that the variable lists as its coordinates, but that do not say which is which. */
static gboolean
find_unlabelled (const QdFlowLayout *layout, const QdVariable *maps[2])
{
  int n = 0;

  for (guint i = 0; i < layout->variables->len && n < 2; i++)
    {
      const QdVariable *map = layout->variables->pdata[i];
      g_autofree char *units = qd_variable_dup_units (map);

      if (qd_variable_lists (layout->variable, "coordinates", map->name)
          && qd_flow_layout_holds (layout, map)
          && (units == NULL || qd_flow_matches ("deg", units)))
        maps[n++] = map;
    }
  return n == 2;
}

gboolean
qd_flow_coordinates_check (const QdFlowLayout *layout,
                           const QdFlowCoordinates *places,
                           GError **error)
{
  const QdVariable *axis = qd_flow_layout_find_axis (layout, QD_FLOW_X), *maps[2];
  g_autofree char *units = NULL, *mapping = NULL;
  const char *name = layout->variable->name;

  if (places->longitudes != NULL && !is_nominal (layout, places))
    return TRUE;
  if (places->longitudes != NULL)
    {
      (void) qd_ask (
          error,
          _ ("The axes of “%s” are only nominal: the true places are in the model’s grid file, such as ocean_static.nc. Open that together with this one."),
          name);
      offer_coordinates (error, _ ("The grid is regular, so %s and %s are its true coordinates"),
                         layout->coordinates[QD_FLOW_X], layout->coordinates[QD_FLOW_Y]);
      return FALSE;
    }

  if (find_unlabelled (layout, maps))
    {
      (void) qd_ask (
          error, _ ("The file does not say which are the longitudes and latitudes of “%s”."), name);
      for (int i = 0; i < 2; i++)
        offer_coordinates (error, _ ("%s is the longitude and %s the latitude"), maps[i], maps[!i]);
      return FALSE;
    }

  mapping = qd_flow_dup_grid_mapping_name (layout->variable);
  if (mapping != NULL && axis != NULL)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("“%s” has no longitudes and latitudes, and its projection “%s” cannot be read. Those that can are polar stereographic, transverse Mercator and a rotated pole, with units on their axes."),
        name, mapping);

  units = axis != NULL ? qd_variable_dup_units (axis) : NULL;
  if (!isnan (qd_flow_get_unit_metres (axis)))
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("The axes of “%s” are in %s, with no longitudes and latitudes and no projection. A flat grid cannot be drawn."),
        name, units);
  return qd_fail (
      error, QD_ERROR_INPUT,
      _ ("The file does not say where “%s” lies: it has no longitudes and latitudes. Open the model’s grid file together with it."),
      name);
}
