#include "qd-flow-gaps.h"

#include "qd-flow-shade.h"

/* As far as the interpolation of a picture reaches, in nodes. */
#define REACH 2

/* In pixels, for a picture up to twice this wide. */
#define HATCH_PERIOD 8
#define HATCH_WIDTH 1280

#define MIN_PARALLEL_PIXELS 100000

static void
count_marks (QdFlowField *field)
{
  const QdFlowLattice *data = &field->data;
  const gsize n = (gsize) data->columns * data->rows;
  guint8 any = 0;

#pragma omp simd reduction(| : any)
  for (gsize i = 0; i < n; i++)
    any |= data->marks[i];

  field->has_land = (any & QD_FLOW_LAND) != 0;
  for (gsize i = 0; (any & ~QD_FLOW_LAND) != 0 && i < n; i++)
    {
      field->gap_cells += (data->marks[i] & QD_FLOW_GAP) != 0;
      field->flagged_cells += (data->marks[i] & QD_FLOW_FLAGGED) != 0;
      field->untinted_cells += (data->marks[i] & QD_FLOW_UNTINTED) != 0;
    }
}

/* Lends a node the tint of those near it, so that no false colour bleeds into theirs. */
static void
lend_tint (const QdFlowField *field, int column, int row)
{
  const QdFlowLattice *data = &field->data;
  const double middle = isnan (field->min_tint) ? 0 : (field->min_tint + field->max_tint) / 2;
  double sum = 0, total = 0;

  for (int j = -REACH; j <= REACH; j++)
    for (int i = -REACH; i <= REACH; i++)
      {
        const gsize at = qd_flow_lattice_index (data, column + i, row + j);
        const double square = i * i + j * j;

        if (data->nodes[at].shore != 0 && (data->marks[at] & QD_FLOW_UNTINTED) == 0)
          {
            sum += data->nodes[at].tint / (square * square);
            total += 1 / (square * square);
          }
      }
  data->nodes[qd_flow_lattice_index (data, column, row)].tint = total > 0 ? sum / total : middle;
}

/* The edge of the water is drawn a little way into it, and beside a gap it must be no coastline. */
static gboolean
borders_only_gaps (const QdFlowLattice *data, int column, int row)
{
  gboolean has_gap = FALSE;

  for (int j = -1; j <= 1; j++)
    for (int i = -1; i <= 1; i++)
      {
        const gsize at = qd_flow_lattice_index (data, column + i, row + j);

        if (data->nodes[at].shore != 0)
          continue;
        if ((data->marks[at] & QD_FLOW_GAP) == 0)
          return FALSE;
        has_gap = TRUE;
      }
  return has_gap;
}

/* The marks that have the greater weight at a fractional index. */
static guint8
sample_marks (const QdFlowLattice *lattice, double x, double y)
{
  double gap = 0, untinted = 0;
  int left, bottom;

  if (isnan (x + y))
    return 0;

  left = floor (x);
  bottom = floor (y);
  for (int row = bottom; row <= bottom + 1; row++)
    for (int column = left; column <= left + 1; column++)
      {
        const guint8 mark = lattice->marks[qd_flow_lattice_index (lattice, column, row)];
        const double weight = (1 - fabs (x - column)) * (1 - fabs (y - row));

        gap += (mark & QD_FLOW_GAP) != 0 ? weight : 0;
        untinted += (mark & QD_FLOW_UNTINTED) != 0 ? weight : 0;
      }
  return (gap >= 0.5) * QD_FLOW_GAP | (untinted >= 0.5) * QD_FLOW_UNTINTED;
}

/* The water is drawn a little way over a dry node too, in the look of the water beside it. */
static gboolean
borders_untinted (const QdFlowLattice *data, int column, int row)
{
  for (int j = -1; j <= 1; j++)
    for (int i = -1; i <= 1; i++)
      {
        const gsize at = qd_flow_lattice_index (data, column + i, row + j);

        if (data->nodes[at].shore != 0 && (data->marks[at] & QD_FLOW_UNTINTED) != 0)
          return TRUE;
      }
  return FALSE;
}

void
qd_flow_field_settle_marks (QdFlowField *field)
{
  QdFlowLattice *data = &field->data, *map = &field->map;
  const QdFlowMesh *mesh = field->grid->mesh;

  if (data->marks == NULL)
    return;

  count_marks (field);
  if (field->gap_cells + field->untinted_cells == 0)
    {
      g_clear_pointer (&data->marks, g_free);
      return;
    }

  for (int row = 0; row < data->rows; row++)
    for (int column = 0; column < data->columns; column++)
      {
        const gsize at = (gsize) row * data->columns + column;
        const gboolean is_wet = data->nodes[at].shore != 0;

        if (is_wet && (data->marks[at] & QD_FLOW_UNTINTED) != 0)
          lend_tint (field, column, row);
        if (is_wet && field->gap_cells > 0 && borders_only_gaps (data, column, row))
          data->marks[at] |= QD_FLOW_GAP;
        if (!is_wet && field->untinted_cells > 0 && borders_untinted (data, column, row))
          data->marks[at] |= QD_FLOW_UNTINTED;
      }

  map->marks = mesh != NULL ? g_malloc_n (map->rows, map->columns) : data->marks;
  for (gsize i = 0; mesh != NULL && i < (gsize) map->rows * map->columns; i++)
    map->marks[i] = sample_marks (data, mesh->atlas[i].x, mesh->atlas[i].y);
}

static void
find_row_on_globe (const QdFlowField *field, const QdFlowView *view, int y, guint8 *gaps)
{
  const double radius = view->globe.zoom * MIN (view->size.width, view->size.height) / 2;
  QdFlowLonLat place;

  for (int x = 0; x < view->size.width; x++)
    if (qd_flow_globe_unproject (&view->globe, (x + 0.5 - view->size.width / 2.0) / radius,
                                 (view->size.height / 2.0 - y - 0.5) / radius, &place))
      gaps[x] = sample_marks (&field->map, qd_flow_grid_find_column (field->grid, place.longitude),
                              qd_flow_grid_find_row (field->grid, place.latitude));
}

guint8 *
qd_flow_find_gaps (const QdFlowField *field, const QdFlowView *view, GError **error)
{
  const gsize width = view->size.width;
  guint8 *gaps = qd_try_alloc (view->size.height, width, error);
  g_autofree double *columns = g_new (double, width);

  if (gaps == NULL)
    return NULL;
  for (gsize x = 0; x < width; x++)
    columns[x] =
        qd_flow_grid_find_column (field->grid, qd_extent_column_centre (&view->extent, x, width));

#pragma omp parallel for if (width * view->size.height > MIN_PARALLEL_PIXELS)
  for (int y = 0; y < view->size.height; y++)
    {
      const double row = qd_flow_grid_find_row (
          field->grid, qd_extent_row_centre (&view->extent, y, view->size.height));

      if (qd_flow_view_is_globe (view))
        find_row_on_globe (field, view, y, gaps + y * width);
      else
        for (gsize x = 0; x < width; x++)
          gaps[y * width + x] = sample_marks (&field->map, columns[x], row);
    }
  return gaps;
}

void
qd_flow_shade_gaps (const QdFlowView *view,
                    const guint32 *texels,
                    const guint8 *gaps,
                    double phase,
                    const QdTheme *theme,
                    guint32 *pixels)
{
  const QdFlowShading shading = qd_flow_get_shading (view, phase, theme);
  const guint32 *palette = qd_flow_get_palette (view->scale.colormap)->colors;
  const guint32 paper = theme->is_dark ? 0xFF1F2329 : 0xFFF4F6F9,
                ink = theme->is_dark ? 0xFF3C434E : 0xFFC9D0DA;
  const int scale = MAX (view->size.width / HATCH_WIDTH, 1);

  for (gsize y = 0, i = 0; gaps != NULL && y < (gsize) view->size.height; y++)
    for (int x = 0; x < view->size.width; x++, i++)
      {
        const int cover = QD_FLOW_COVER (texels[i]);
        guint32 water;
        int shade;

        if (gaps[i] == 0)
          continue;

        shade = qd_flow_find_shade (shading, texels[i]);
        water =
            gaps[i] & QD_FLOW_UNTINTED
                ? qd_flow_mix (0x4A4E55, 0xC4C8CE, shade % QD_FLOW_SHADES * 256 / QD_FLOW_SHADES)
                : palette[shade];
        pixels[i] = gaps[i] & QD_FLOW_GAP
                        ? qd_flow_mix ((x + y) / scale % HATCH_PERIOD == 0 ? ink : paper, water,
                                       cover == 255 ? 256 : MAX (2 * (cover - 128), 0))
                        : qd_flow_add_land (shading, texels[i], water);
      }
}
