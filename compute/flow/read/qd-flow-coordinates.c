#include "qd-flow-coordinates.h"

#include "qd-flow-grid-mapping.h"
#include "qd-question.h"

/* North of this the tripolar grids of MOM leave the meridians. */
#define TRIPOLAR_LATITUDE 65

/* Models that skip blocks of land leave one number, 0 or -1, as both coordinates of all their
 * points. Returns whether any place is left. */
static gboolean
forget_placeholders (QdFlowCoordinates *places)
{
  double *x = places->longitudes, *y = places->latitudes, placeholder = NAN;
  const gsize n = (gsize) places->columns * places->rows;
  gboolean has_place = FALSE;

  for (gsize i = 1; i < n && isnan (placeholder); i++)
    if (x[i] == y[i] && x[i] == x[i - 1] && y[i] == y[i - 1])
      placeholder = x[i];
  for (gsize i = 0; i < n; i++)
    if (!(fabs (x[i]) <= 1080 && fabs (y[i]) <= 90.001)
        || (x[i] == placeholder && y[i] == placeholder))
      x[i] = y[i] = NAN;
    else
      has_place = TRUE;
  return has_place;
}

/* Models on a flat grid may call their metres degrees. A fill value is beyond a pole too, but does
 * not vary. */
static gboolean
are_beyond_poles (const QdFlowCoordinates *places)
{
  const gsize n = (gsize) places->rows * (places->is_rectilinear ? 1 : places->columns);
  gsize n_beyond = 0, n_changes = 0;
  double last = 0;

  for (gsize i = 0; i < n; i++)
    if (fabs (places->latitudes[i]) > 90.001)
      {
        n_beyond++;
        n_changes += places->latitudes[i] != last;
        last = places->latitudes[i];
      }
  return n_beyond > n / 2 && n_changes > 2;
}

/* Maps that only repeat two axes become those axes. */
static void
collapse (QdFlowCoordinates *places)
{
  const gsize columns = places->columns, rows = places->rows;
  double *x = places->longitudes, *y = places->latitudes;

  if (places->is_rectilinear || columns < 2 || rows < 2)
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
read_values (const QdFlowLayout *layout, const QdVariable *coordinate, GError **error)
{
  const gsize rows = layout->lengths[QD_FLOW_Y], n = coordinate->n_dims == 1
                                                         ? coordinate->lengths[0]
                                                         : rows * layout->lengths[QD_FLOW_X];
  double *values =
      coordinate->n_dims == 1
          ? qd_variable_read_coordinate (coordinate, error)
          : qd_flow_layout_read (layout, coordinate, &(QdFlowStrip){ .n_rows = rows }, error);

  if (values != NULL && qd_flow_is_in_radians (coordinate))
    for (gsize i = 0; i < n; i++)
      values[i] /= QD_RADIANS_PER_DEGREE;
  return values;
}

static gboolean
read_pair (const QdFlowLayout *layout,
           const QdVariable *const pair[2],
           QdFlowCoordinates *places,
           GError **error)
{
  qd_flow_coordinates_clear (places);
  places->is_rectilinear = pair[0]->n_dims == 1;
  return (places->longitudes = read_values (layout, pair[0], error)) != NULL
         && (places->latitudes = read_values (layout, pair[1], error)) != NULL;
}

/* A map of x or of y on the layout's points, or else the axis, unless that is of times or depths.
 */
static const QdVariable *
find_projected (const QdFlowLayout *layout, QdFlowRole role)
{
  const QdVariable *found = qd_flow_layout_find_axis (layout, role);

  if (found != NULL
      && (qd_flow_guess_role (found->name) != QD_FLOW_N_ROLES
          || qd_flow_is_coordinate (found, QD_FLOW_TIME)
          || qd_flow_is_coordinate (found, QD_FLOW_LEVEL)))
    return NULL;

  for (guint i = 0; i < layout->variables->len; i++)
    {
      const QdVariable *variable = layout->variables->pdata[i];
      const gboolean is_map = variable->n_dims == 2 && qd_flow_layout_holds (layout, variable),
                     is_axis = variable->n_dims == 1 && variable->dims[0] == layout->dims[role];

      if ((is_map || (is_axis && found == NULL)) && qd_flow_is_projected_as (variable, role)
          && (found == NULL || found->n_dims == 1
              || qd_variable_lists (layout->variable, "coordinates", variable->name)))
        found = variable;
    }
  return found;
}

/* Gives every point both of its coordinates. */
static gboolean
expand (QdFlowCoordinates *places, GError **error)
{
  const gsize columns = places->columns, n = columns * places->rows;
  g_autofree double *x = g_steal_pointer (&places->longitudes),
                    *y = g_steal_pointer (&places->latitudes);

  if ((places->longitudes = qd_try_alloc (n, sizeof (double), error)) == NULL
      || (places->latitudes = qd_try_alloc (n, sizeof (double), error)) == NULL)
    return FALSE;
  for (gsize i = 0; i < n; i++)
    {
      places->longitudes[i] = x[i % columns];
      places->latitudes[i] = y[i / columns];
    }
  places->is_rectilinear = FALSE;
  return TRUE;
}

static void
offer_coordinates (GError **error, const char *format, const QdVariable *x, const QdVariable *y)
{
  g_autofree char *label = g_strdup_printf (format, x->name, y->name);

  qd_offer (error, label, "lon", x->name, "lat", y->name, NULL);
}

/* The variable may list two maps as its coordinates that do not say which is which. */
static gboolean
ask_if_unlabelled (const QdFlowLayout *layout, GError **error)
{
  const QdVariable *maps[2];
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
  if (n < 2)
    return TRUE;

  (void) qd_ask (error, _ ("The file does not say which are the longitudes and latitudes of “%s”."),
                 layout->variable->name);
  for (int i = 0; i < 2; i++)
    offer_coordinates (error, _ ("%s is the longitude and %s the latitude"), maps[i], maps[!i]);
  return FALSE;
}

static gboolean
unproject (const QdFlowLayout *layout,
           const QdVariable *const pair[2],
           int threads,
           QdFlowCoordinates *places,
           GError **error)
{
  if ((places->is_rectilinear && !expand (places, error))
      || !qd_flow_unproject (
          &(QdFlowProjected){ layout, pair[0], pair[1], (gsize) places->columns * places->rows,
                              places->longitudes, places->latitudes, .threads = threads },
          &places->ground, error))
    return FALSE;
  forget_placeholders (places);
  collapse (places);
  return TRUE;
}

/* Longitudes and latitudes come before metres, unless a flat map is wanted or they are all zero. */
gboolean
qd_flow_coordinates_read (const QdFlowLayout *layout,
                          int threads,
                          QdFlowCoordinates *places,
                          GError **error)
{
  const QdVariable *const *degrees = layout->coordinates;
  const QdVariable *projected[] = { find_projected (layout, QD_FLOW_X),
                                    find_projected (layout, QD_FLOW_Y) };
  const gboolean has_projected = projected[0] != NULL && projected[1] != NULL
                                 && projected[0]->n_dims == projected[1]->n_dims,
                 has_metres = has_projected && layout->params->lon_name == NULL
                              && qd_flow_get_unit_metres (projected[0]) > 0;

  places->columns = layout->lengths[QD_FLOW_X];
  places->rows = layout->lengths[QD_FLOW_Y];
  if (degrees[0] == NULL && !ask_if_unlabelled (layout, error))
    return FALSE;

  if (degrees[0] != NULL && !(has_metres && layout->params->is_flat))
    {
      if (!read_pair (layout, degrees, places, error))
        return FALSE;
      if (qd_flow_is_projected (degrees[0]) || are_beyond_poles (places))
        return unproject (layout, degrees, threads, places, error);
      if (places->is_rectilinear || forget_placeholders (places) || !has_metres)
        {
          collapse (places);
          return TRUE;
        }
    }
  return !has_projected
         || (read_pair (layout, projected, places, error)
             && unproject (layout, projected, threads, places, error));
}

void
qd_flow_coordinates_clear (QdFlowCoordinates *places)
{
  g_clear_pointer (&places->longitudes, g_free);
  g_clear_pointer (&places->latitudes, g_free);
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

gboolean
qd_flow_coordinates_check (const QdFlowLayout *layout,
                           const QdFlowCoordinates *places,
                           GError **error)
{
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

  return qd_fail (
      error, QD_ERROR_INPUT,
      _ ("The file does not say where “%s” lies: it has no longitudes and latitudes. Open the model’s grid file together with it."),
      name);
}
