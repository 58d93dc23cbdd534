#include "qd-map-places.h"

#include "qd-map-layer.h"

/* Of the longer side. */
#define MARGIN 0.03

const QdParamChoice qd_length_units[] = {
  { "m", N_ ("Metres") },
  { "km", N_ ("Kilometres") },
  { "ft", N_ ("Feet") },
  { 0 },
};

gboolean
qd_name_has_unit (const char *name, const char *unit)
{
  static const char *const forms[] = { "(%s)", "[%s]", "_%s" };

  for (guint i = 0; i < G_N_ELEMENTS (forms); i++)
    {
      g_autofree char *ending = g_strdup_printf (forms[i], unit);

      if (g_str_has_suffix (name, ending))
        return TRUE;
    }
  return FALSE;
}

static const char *
find_unit_in_names (const QdSamples *samples)
{
  for (const QdParamChoice *unit = qd_length_units;
       unit->name != NULL && samples->column_names != NULL; unit++)
    if (qd_name_has_unit (samples->column_names[samples->columns[QD_ROLE_X]], unit->name)
        && qd_name_has_unit (samples->column_names[samples->columns[QD_ROLE_Y]], unit->name))
      return unit->name;
  return NULL;
}

const char *
qd_kriging_find_length_unit (const QdSamples *samples, const QdKrigingFigureParams *params)
{
  const QdCrs *crs = samples->crs;

  if (samples->lonlat)
    return "km";
  if (crs == NULL || crs->unit == NULL || g_str_equal (crs->unit, "unknown"))
    return params->length_unit != QD_PARAM_UNSET ? qd_length_units[params->length_unit].name
                                                 : find_unit_in_names (samples);

  /* Mercator's metres are true only on the equator. */
  if (strstr (crs->wkt, "Pseudo Mercator") != NULL
      || strstr (crs->wkt, "METHOD[\"Mercator") != NULL)
    return NULL;
  return qd_text_is_one_of (crs->unit, "metre meter")                                   ? "m"
         : g_str_equal (crs->unit, "kilometre")                                         ? "km"
         : g_str_equal (crs->unit, "foot") || g_str_equal (crs->unit, "US survey foot") ? "ft"
                                                                                        : crs->unit;
}

static QdExtent
join (QdExtent a, QdExtent b)
{
  return (QdExtent){ MIN (a.x_min, b.x_min), MIN (a.y_min, b.y_min), MAX (a.x_max, b.x_max),
                     MAX (a.y_max, b.y_max) };
}

static QdExtent
widen (QdExtent box, double share)
{
  const double margin = share * MAX (qd_extent_width (&box), qd_extent_height (&box));

  return (QdExtent){ box.x_min - margin, box.y_min - margin, box.x_max + margin,
                     box.y_max + margin };
}

QdExtent
qd_kriging_find_map_extent (const QdKrigingSurface *surface)
{
  const QdSitePoints *points = surface->targets->points;
  const QdBoundary *boundary = surface->targets->site->boundary;
  QdExtent extent = points != NULL ? surface->samples->bulk : surface->grid.extent;
  const QdExtent reach = widen (extent, 1e-6);
  const double west = (extent.x_min + extent.x_max) / 2 - 180;

  for (guint i = 0; points != NULL && i < points->n; i++)
    {
      const QdCoordinates place = points->coordinates[i];
      const double x = surface->samples->lonlat ? qd_longitude_from (place.x, west) : place.x;

      extent = join (extent, (QdExtent){ x, place.y, x, place.y });
    }
  if (points != NULL)
    return widen (boundary != NULL ? join (extent, boundary->extent) : extent, MARGIN);

  if (boundary != NULL && !qd_kriging_surface_is_section (surface))
    {
      const QdExtent both = join (reach, boundary->extent);

      if (qd_extent_equal (&both, &reach))
        return join (extent, widen (boundary->extent, MARGIN));
    }
  return extent;
}

gboolean
qd_kriging_place_on_map (const QdKrigingSurface *surface,
                         QdCoordinates place,
                         double z,
                         const QdView *view,
                         QdPoint *pixel)
{
  const QdRect reach = qd_rect_inset (view->frame, -1, -1, -1, -1);

  if (surface->slice != NULL
      && !qd_slice_project (surface->slice, (QdKrigingSample){ place.x, place.y, z }, &place))
    return FALSE;
  pixel->x = qd_view_to_x (view, surface->samples->lonlat
                                     ? qd_longitude_from (place.x, view->extent.x_min - 1e-9)
                                     : place.x);
  pixel->y = qd_view_to_y (view, place.y);
  return qd_rect_contains (&reach, pixel->x, pixel->y);
}

void
qd_boundary_trace (const QdBoundary *boundary, cairo_t *cr, const QdView *view)
{
  for (const QdBoundaryRing *ring = boundary->rings; ring < boundary->rings + boundary->n_rings;
       ring++)
    qd_map_trace_ring (cr, view, &boundary->corners[ring->first].x, ring->n, ring->is_hole);
}
