#include "qd-flow-coast.h"

#include "qd-coast.h"
#include "qd-flow-mesh.h"

/* The model is compared with the Earth at this many places each way. */
#define SIDE 96

/* Further south, models have water under the ice shelves, which GSHHG counts as land. */
#define ICE_SHELVES (-60)

/* The most of its water that a real model has inland, with land of its own and without. */
#define MAX_INLAND 0.08
#define MAX_INLAND_IF_ALL_WET 0.5

/* The most land that it has at sea, beside its water, if it floods true land and if it meets none.
 */
#define MAX_WALLS 0.03
#define MAX_WALLS_IN_MID_OCEAN 0.15

/* Areas of the grid. */
typedef struct
{
  double wet[2], dry[2]; /* at sea, and on land */
  double inland;         /* of the wet */
} Overlap;

/* Further from the shore than a cell, each way. */
static gboolean
is_inland (cairo_surface_t *land, int x, int y, int reach_x, int reach_y)
{
  for (int row = y - reach_y; row <= y + reach_y; row += reach_y)
    for (int column = x - reach_x; column <= x + reach_x; column += reach_x)
      if (qd_mask_row (land, CLAMP (row, 0, SIDE - 1))[CLAMP (column, 0, SIDE - 1)] < 128)
        return FALSE;
  return TRUE;
}

static Overlap
measure_overlap (const QdFlowField *surface, cairo_surface_t *land)
{
  const QdExtent *extent = &surface->grid->extent;
  const double reach = SIDE * (surface->grid->spacing + QD_COAST_ERROR);
  Overlap overlap = { 0 };

  for (int y = 0; y < SIDE; y += 2)
    for (int x = 0; x < SIDE; x += 2)
      {
        const QdLonLat place = { qd_extent_column_centre (extent, x, SIDE),
                                 qd_extent_row_centre (extent, y, SIDE) };
        const double area = MAX (cos (place.latitude * QD_RADIANS_PER_DEGREE), 0.01);
        const gboolean is_land = qd_mask_row (land, y)[x] >= 128 && place.latitude > ICE_SHELVES,
                       is_wet = !isnan (qd_flow_field_probe (surface, place).east);

        if (is_wet || qd_flow_grid_locate (surface->grid, place, &(QdFlowStencil){ 0 }))
          (is_wet ? overlap.wet : overlap.dry)[is_land] += area;
        if (is_wet && is_land
            && is_inland (land, x, y, MIN (reach / qd_extent_width (extent) / area, SIDE) + 1,
                          MIN (reach / qd_extent_height (extent), SIDE) + 1))
          overlap.inland += area;
      }
  return overlap;
}

/* An ocean of the past has much water far inland. An idealised basin has that too, or else land
 * that is nearly all at sea. */
static gboolean
check_fits_earth (QdFlowSeries *series, const QdFlowField *surface, GError **error)
{
  const QdBackdropRequest request = { { { { 0, 0, SIDE, SIDE }, surface->grid->extent } }, TRUE };
  g_autoptr (QdBackdrop) earth = qd_backdrop_get (&request, 1, error);
  const Overlap areas = earth != NULL ? measure_overlap (surface, earth->land) : (Overlap){ 0 };
  const double wet = areas.wet[0] + areas.wet[1], dry = areas.dry[0] + areas.dry[1];
  const gboolean has_false_land =
      !series->lacks_land && surface->gap_cells == 0 && areas.dry[0] > 0.8 * dry
      && areas.wet[1] >= areas.dry[1]
      && areas.dry[0] > wet * (areas.wet[1] > 0 ? MAX_WALLS : MAX_WALLS_IN_MID_OCEAN);

  if (has_false_land || areas.inland > wet * (dry > 0 ? MAX_INLAND : MAX_INLAND_IF_ALL_WET))
    {
      series->has_coast = FALSE;
      qd_flow_notes_add (series->metadata->notes,
                         N_ ("The coast is the grid’s own, since it does not fit today’s land."),
                         NULL, NULL);
    }
  return earth != NULL;
}

static GArray *
list_open_sides (const QdFlowField *field)
{
  const QdFlowFaces *faces = qd_flow_mesh_get_faces (field->grid);
  const GArray *boundary = qd_flow_mesh_get_boundary (field->grid);
  GArray *places = g_array_new (FALSE, FALSE, sizeof (QdLonLat));

  for (guint i = 0; i < boundary->len; i++)
    {
      const QdFlowSide side = g_array_index (boundary, QdFlowSide, i);
      const QdLonLat ends[] = { { faces->longitudes[side.from], faces->latitudes[side.from] },
                                { faces->longitudes[side.to], faces->latitudes[side.to] } };

      if (field->triangle_marks[side.triangle] & QD_FLOW_OPEN)
        g_array_append_vals (places, ends, 2);
    }
  return places;
}

gboolean
qd_flow_series_choose_coast (QdFlowSeries *series, const QdFlowField *surface, GError **error)
{
  const gboolean is_flat = series->grid->ground.is_flat,
                 is_wanted = series->params.coast != QD_FLOW_COAST_GRID && !is_flat;

  series->has_coast = is_wanted && qd_gshhg_is_installed ();
  if (surface != NULL && qd_flow_grid_is_mesh (series->grid))
    series->open_sides = list_open_sides (surface);
  if (series->params.coast == QD_FLOW_COAST_GSHHG && is_flat)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("A flat grid lies nowhere on the Earth, so it has no true coast."));
  if (series->params.coast == QD_FLOW_COAST_GSHHG)
    return series->has_coast
           || qd_fail (error, QD_ERROR_INPUT, _ ("The true coast needs the package %s."),
                       QD_GSHHG_PACKAGE);

  if (is_wanted && !series->has_coast)
    qd_flow_notes_add (series->metadata->notes,
                       N_ ("The coast is the grid’s own. Install the package %s for the true one."),
                       QD_GSHHG_PACKAGE, NULL);
  return !series->has_coast || surface == NULL || !series->metadata->is_water
         || check_fits_earth (series, surface, error);
}
