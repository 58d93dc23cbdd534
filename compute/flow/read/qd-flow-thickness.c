#include "qd-flow-thickness.h"

#include "qd-text.h"

/* The faces of a cell, and its neighbours, lie within this many rows of it. */
#define MARGIN 2

/* As NEMO, MOM6, MITgcm, POP, ROMS, FVCOM, SCHISM and D-Flow FM name them. Those of faces are for u
 * and for v. */
static const char *const face_thicknesses[] = { "e3u e3u_0", "e3v e3v_0" };
static const char *const face_fractions[] = { "hFacW", "hFacS" };
static const char *const face_widths[] = { "e2u dyCu dyG", "e1v dxCv dxG" };
static const char *const inverse_widths[] = { "pn", "pm" };
#define THICKNESSES "thkcello e3t e3t_0 Hz drF dz"
#define FLOORS "h depth bathymetry deptho"
#define SURFACES "zeta ssh zos elevation elev"
#define SIGMAS "s_rho siglay"
#define SIGMA_EDGES "s_w siglev mesh2d_interface_sigma"
#define HEIGHTS "zcor zCoordinates"

gboolean
qd_flow_is_cell_size (const QdVariable *variable)
{
  return variable->n_dims >= 2
         && (qd_flow_matches ("^(e3[tuv](_0)?|hFac[WS]|e2u|e1v|d[xy](C[uv]|G)|p[mn])$",
                              variable->name)
             || qd_text_is_one_of (variable->name, "thkcello " FLOORS));
}

/* Some rows of a variable, or one number for all cells. */
typedef struct
{
  double *values;
  double factor; /* that number; NaN if there is no such variable */
  int columns, first_row, n_rows;
} Map;

#define NO_MAP ((Map){ .factor = NAN })

typedef struct
{
  QdFlowStrip strip;
  GPtrArray *arrays; /* of all maps */
  GError *error;     /* the first */
} Reading;

static double
get (const Map *map, int column, int row)
{
  if (map->values == NULL)
    return map->factor;
  row = CLAMP (row - map->first_row, 0, map->n_rows - 1);
  return map->factor
         * map->values[(gsize) row * map->columns + qd_flow_fold (column, map->columns, TRUE)];
}

/* NEMO gives its thicknesses dimensions of their own, which are the currents' by their lengths. */
static QdVariable
adopt_dims (const QdFlowLayout *layout, QdVariable variable)
{
  const QdVariable *current = layout->variable;

  if (g_str_has_prefix (variable.name, "e3") && variable.n_dims == current->n_dims
      && memcmp (variable.lengths, current->lengths, sizeof *current->lengths * current->n_dims)
             == 0)
    memcpy (variable.dims, current->dims, sizeof variable.dims);
  return variable;
}

/* Of the variable at @level, in metres if it is a length. */
static Map
read_map (Reading *reading, const QdFlowLayout *layout, const QdVariable *found, int level)
{
  const double metres = qd_flow_get_unit_metres (found);
  const int first = MAX (reading->strip.first_row - MARGIN, 0),
            end = MIN (reading->strip.first_row + reading->strip.n_rows + MARGIN,
                       (int) layout->lengths[QD_FLOW_Y]);
  Map map = { NULL, metres > 0 ? metres : 1, layout->lengths[QD_FLOW_X], first, end - first };
  size_t start[QD_VARIABLE_MAX_DIMS] = { 0 }, count[QD_VARIABLE_MAX_DIMS] = { 0 };
  g_autofree double *number = NULL;
  QdVariable variable;

  if (found == NULL || reading->error != NULL || level < 0
      || level >= (int) layout->lengths[QD_FLOW_LEVEL])
    return NO_MAP;

  variable = adopt_dims (layout, *found);
  if (qd_flow_layout_holds (layout, &variable))
    {
      map.values = qd_flow_layout_read (
          layout, &variable, &(QdFlowStrip){ reading->strip.time, level, first, map.n_rows },
          &reading->error);
      g_ptr_array_add (reading->arrays, map.values);
      return map;
    }

  for (int i = 0; i < variable.n_dims; i++)
    {
      if (variable.dims[i] == layout->dims[QD_FLOW_LEVEL])
        start[i] = level;
      else if (variable.lengths[i] != 1)
        return NO_MAP;
      count[i] = 1;
    }
  number = qd_variable_read (&variable, start, count, FALSE, 1, &reading->error);
  map.factor *= number != NULL ? *number : NAN;
  return map;
}

/* The first that can be read of the variables with one of @names, or else with a standard name that
 * matches @pattern, which may be NULL. */
static Map
find_map (Reading *reading,
          const QdFlowLayout *layout,
          const char *names,
          const char *pattern,
          gboolean has_levels)
{
  Map map = NO_MAP;

  for (guint i = 0; i < 2 * layout->variables->len && isnan (map.factor); i++)
    {
      const QdVariable *variable = layout->variables->pdata[i % layout->variables->len];
      const QdVariable adopted = adopt_dims (layout, *variable);

      if (variable->n_dims > 0
          && (qd_variable_find_dim (&adopted, layout->dims[QD_FLOW_LEVEL]) >= 0) == has_levels
          && (i < layout->variables->len
                  ? qd_text_is_one_of (variable->name, names)
                  : pattern != NULL && qd_flow_text_matches (variable, "standard_name", pattern)))
        map = read_map (reading, layout, variable, reading->strip.level);
    }
  return map;
}

/* Where a layer begins and ends on a vertical coordinate. */
typedef struct
{
  Map maps[3]; /* its two edges, or else its level between those next to it */
  gboolean has_edges;
  double down; /* the sign of the way down; 0 if all values lie on one side of the surface */
} Span;

static Span
read_span (Reading *reading,
           const QdFlowLayout *layout,
           const QdVariable *levels,
           const char *edge_names)
{
  const int level = reading->strip.level, n = layout->lengths[QD_FLOW_LEVEL];
  const double metres = qd_flow_get_unit_metres (levels);
  g_autofree char *name = levels != NULL ? qd_variable_dup_text (levels, "bounds") : NULL;
  const QdVariable *bounds =
      name != NULL ? qd_netcdf_find_variable (layout->variables, name) : NULL;
  g_autofree double *pairs = NULL;
  Span span = { .has_edges = TRUE };

  if (bounds != NULL && bounds->n_dims == 2 && bounds->lengths[0] == (gsize) n
      && bounds->lengths[1] == 2 && (pairs = qd_variable_read_coordinate (bounds, NULL)) != NULL)
    {
      for (int i = 0; i < 2; i++)
        span.maps[i].factor = pairs[2 * level + i] * (metres > 0 ? metres : 1);
      return span;
    }

  for (guint v = 0; v < layout->variables->len; v++)
    {
      const QdVariable *edges = layout->variables->pdata[v];
      QdFlowLayout own = *layout;

      if (edges->n_dims == 0 || edges->lengths[0] != (gsize) n + 1
          || !qd_text_is_one_of (edges->name, edge_names))
        continue;
      own.dims[QD_FLOW_LEVEL] = edges->dims[0];
      own.lengths[QD_FLOW_LEVEL] = n + 1;
      for (int i = 0; i < 2; i++)
        span.maps[i] = read_map (reading, &own, edges, level + i);
      return span;
    }

  for (int i = 0; i < 3; i++)
    span.maps[i] = read_map (reading, layout, levels, level - 1 + i);
  span.has_edges = FALSE;
  return span;
}

static double
get_depth (const Span *span, int i, int column, int row)
{
  const double value = get (&span->maps[i], column, row);

  return span->down != 0 ? span->down * value : fabs (value);
}

/* Without edges a layer reaches halfway to the next levels. An outer one reaches to the surface, or
 * to a @floor, if that is no further than the level next to it, and otherwise as far as on its
 * other side. Returns the edge nearer the surface in @top. */
static double
measure_span (const Span *span, int column, int row, double floor, double *top)
{
  const double a = get_depth (span, 0, column, row), b = get_depth (span, 1, column, row),
               c = get_depth (span, 2, column, row);
  const double next = isnan (a) ? c : a, gap = fabs (next - b), limit = next > b ? 0 : floor;
  const double edges[] = { (b + next) / 2, !isnan (a + c)            ? (b + c) / 2
                                           : fabs (limit - b) <= gap ? limit
                                                                     : b + (b - next) / 2 };

  *top = span->has_edges ? fmin (a, b) : fmin (edges[0], edges[1]);
  return span->has_edges ? fabs (a - b) : fabs (edges[0] - edges[1]);
}

typedef enum
{
  UNKNOWN,
  GIVEN,
  DEPTHS,
  LEVEL_HEIGHTS, /* the levels include the floor and the surface */
  WHOLE,         /* one current is the mean of the column */
  SIGMA,
  S_FORM_1, /* of CF's appendix D */
  S_FORM_2,
} Kind;

/* The vertical grid at the cells' centres. */
typedef struct
{
  Kind kind;
  Map given, floor, surface, water;
  Span span, stretching;
  double critical_m;
} Vertical;

/* The variable that the formula_terms of @levels give for a term, or else @usual. */
static char *
name_term (const QdVariable *levels, const char *term, const char *usual)
{
  g_autofree char *formula = levels != NULL ? qd_variable_dup_text (levels, "formula_terms") : NULL,
                  *pattern = g_strdup_printf ("\\b%s: *(\\S+)", term);
  g_auto (GStrv) parts = g_regex_split_simple (pattern, formula != NULL ? formula : "", 0, 0);

  return g_strdup (g_strv_length (parts) > 1 ? parts[1] : usual);
}

static const QdVariable *
find_named (const QdFlowLayout *layout, const char *names)
{
  for (guint i = 0; i < layout->variables->len; i++)
    if (qd_text_is_one_of (((const QdVariable *) layout->variables->pdata[i])->name, names))
      return layout->variables->pdata[i];
  return NULL;
}

/* Returns whether the file tells how deep the water is. */
static gboolean
read_column (Reading *reading,
             const QdFlowLayout *layout,
             const QdVariable *levels,
             Vertical *vertical)
{
  g_autofree char *floor = name_term (levels, "depth", FLOORS),
                  *surface = name_term (levels, "eta", SURFACES);

  vertical->floor =
      find_map (reading, layout, floor, "^sea_floor_depth(_below_(geoid|mean|ref).*)?$", FALSE);
  if (layout->topology != NULL)
    vertical->water = find_map (reading, layout, "mesh2d_waterdepth",
                                "^sea_floor_depth_below_sea_surface$", FALSE);
  if (vertical->span.down == 0 || vertical->water.values != NULL) /* plain depths need no surface */
    vertical->surface =
        find_map (reading, layout, surface, "^sea_surface_(height|elevation)", FALSE);
  return vertical->floor.values != NULL || vertical->water.values != NULL;
}

static Kind
read_terrain_following (Reading *reading,
                        const QdFlowLayout *layout,
                        const QdVariable *levels,
                        Vertical *vertical)
{
  g_autofree char *curve = name_term (levels, "C", "Cs_r Cs_rho"),
                  *critical = name_term (levels, "depth_c", "hc");

  if (levels == NULL || qd_flow_text_matches (levels, "standard_name", "sigma_z|double_sigma")
      || !read_column (reading, layout, levels, vertical))
    return UNKNOWN;

  vertical->span = read_span (reading, layout, levels, SIGMA_EDGES);
  if (!qd_flow_text_matches (levels, "standard_name", "ocean_s_")
      && !g_str_equal (levels->name, "s_rho"))
    return SIGMA;

  vertical->stretching = read_span (reading, layout, find_named (layout, curve), "Cs_w");
  vertical->critical_m = read_map (reading, layout, find_named (layout, critical), 0).factor;
  if (isnan (vertical->critical_m + vertical->stretching.maps[1].factor))
    return UNKNOWN;
  return qd_flow_text_matches (levels, "standard_name", "g2$")
                 || read_map (reading, layout, find_named (layout, "Vtransform"), 0).factor == 2
             ? S_FORM_2
             : S_FORM_1;
}

static Kind
read_vertical (Reading *reading,
               const QdFlowLayout *layout,
               const QdFlowMetadata *metadata,
               Vertical *vertical)
{
  const QdVariable *levels = layout->coordinates[QD_FLOW_LEVEL],
                   *heights = find_named (layout, HEIGHTS);
  const int last = metadata->n_levels - 1;

  /* A model on a mesh that has no layers tells its water's depth. */
  if (last == 0)
    return levels == NULL && (metadata->is_depth_mean || layout->topology != NULL)
                   && read_column (reading, layout, NULL, vertical)
                   && (metadata->is_depth_mean || vertical->water.values != NULL)
               ? WHOLE
               : UNKNOWN;

  vertical->given = find_map (reading, layout, THICKNESSES, "^cell_thickness$", TRUE);
  if (!isnan (vertical->given.factor))
    return GIVEN;

  if (metadata->level_metres > 0 && !metadata->is_above_floor)
    {
      vertical->span = read_span (reading, layout, levels, "z_i Zp1 mesh2d_interface_z");
      vertical->span.down = copysign (1, metadata->levels[0] + metadata->levels[last]);
      read_column (reading, layout, NULL, vertical);
      return DEPTHS;
    }
  if (heights != NULL && qd_flow_layout_holds (layout, heights))
    {
      vertical->span = read_span (reading, layout, heights, "");
      return LEVEL_HEIGHTS;
    }
  return read_terrain_following (
      reading, layout,
      levels != NULL && qd_flow_is_sigma (levels) ? levels : find_named (layout, SIGMAS), vertical);
}

static double
find_thickness (const Vertical *vertical, int column, int row)
{
  const Map *levels = vertical->span.maps;
  const double surface = get (&vertical->surface, column, row),
               zeta = isnan (surface) ? 0 : surface,
               h = vertical->water.values != NULL   ? get (&vertical->water, column, row) - zeta
                   : vertical->floor.values != NULL ? get (&vertical->floor, column, row)
                                                    : NAN,
               whole = h + zeta, hc = vertical->critical_m;
  double top, unused;
  const double ds = measure_span (&vertical->span, column, row,
                                  vertical->kind == DEPTHS ? INFINITY : 1, &top),
               dc = measure_span (&vertical->stretching, column, row, 1, &unused);

  switch (vertical->kind)
    {
    case GIVEN:
      return get (&vertical->given, column, row);
    case DEPTHS: /* the floor cuts a layer short; so does the surface, in a model's own output */
      return fmax ((h > top ? fmin (top + ds, h) : top + ds)
                       - (vertical->water.values != NULL ? fmax (top, -zeta) : top),
                   0);
    case LEVEL_HEIGHTS:
      return (fmax (fabs (get (&levels[0], column, row) - get (&levels[1], column, row)), 0)
              + fmax (fabs (get (&levels[2], column, row) - get (&levels[1], column, row)), 0))
             / 2;
    case WHOLE:
      return whole;
    case SIGMA:
      return whole * ds;
    case S_FORM_1:
      return whole * (hc * ds + (h - hc) * dc) / h;
    case S_FORM_2:
      return whole * (hc * ds + h * dc) / (hc + h);
    default:
      return NAN;
    }
}

/* One that is missing does not count. */
static double
average (double a, double b)
{
  return (fmin (a, b) + fmax (a, b)) / 2;
}

/* What the file does not give for the faces of component @c is the mean of the cells on either
 * side. Returns whether it gave their thickness. */
static gboolean
measure_faces (Reading *reading,
               const QdFlowGeometry *geometry,
               const Vertical *vertical,
               int c,
               int (*cells)[2],
               QdFlowLayer *layer)
{
  const QdFlowLayout *own = &geometry->components[c];
  const Map thickness = find_map (reading, own, face_thicknesses[c], NULL, TRUE),
            fraction = find_map (reading, own, face_fractions[c], NULL, TRUE),
            width = find_map (reading, own, face_widths[c], NULL, FALSE),
            inverse = find_map (reading, &geometry->centres, inverse_widths[c], NULL, FALSE);

  for (int i = 0; i < 2 * layer->n; i++)
    {
      const int side = i % 2, x = geometry->first[0] + cells[i / 2][0],
                y = geometry->first[1] + cells[i / 2][1];
      const int face_x = x + !c * (geometry->shift[0] + side),
                face_y = y + c * (geometry->shift[1] + side);
      const int next_x = x + !c * (2 * side - 1), next_y = y + c * (2 * side - 1);
      QdFlowFace *face = &layer->faces[i / 2][2 * c + side];

      face->thickness_m =
          thickness.values != NULL
              ? get (&thickness, face_x, face_y)
              : average (find_thickness (vertical, x, y), find_thickness (vertical, next_x, next_y))
                    * fmin (get (&fraction, face_x, face_y), 1);
      face->width_m = width.values != NULL
                          ? get (&width, face_x, face_y)
                          : 1 / average (get (&inverse, x, y), get (&inverse, next_x, next_y));
    }
  return thickness.values != NULL && own->lengths[QD_FLOW_LEVEL] > 1;
}

gboolean
qd_flow_read_thickness (const QdFlowGeometry *geometry,
                        const QdFlowMetadata *metadata,
                        QdFlowStrip strip,
                        int (*cells)[2],
                        QdFlowLayer *layer,
                        GError **error)
{
  g_autoptr (GPtrArray) arrays = g_ptr_array_new_with_free_func (g_free);
  Reading reading = {
    { strip.time, strip.level, geometry->first[1] + strip.first_row, strip.n_rows }, arrays
  };
  Vertical vertical = { .span.has_edges = TRUE };
  int n_given = 0;

  vertical.kind = read_vertical (&reading, &geometry->centres, metadata, &vertical);
  for (int c = 0; c < 2 && geometry->is_staggered; c++)
    n_given += measure_faces (&reading, geometry, &vertical, c, cells, layer);
  for (int i = 0; i < layer->n; i++)
    layer->nodes[i].scalar = find_thickness (&vertical, geometry->first[0] + cells[i][0],
                                             geometry->first[1] + cells[i][1]);

  layer->top_m = 0;
  if (vertical.kind == DEPTHS)
    measure_span (&vertical.span, 0, 0, INFINITY, &layer->top_m);
  layer->has_thickness = n_given == 2 || vertical.kind != UNKNOWN;
  layer->note = NULL;
  if (!layer->has_thickness && metadata->n_levels > 1)
    layer->note =
        N_ ("The file does not tell how thick its layers are, so a section is of one level.");
  else if (layer->has_thickness && n_given < 2 && !vertical.span.has_edges)
    layer->note = N_ ("For a section, the layers are taken to end halfway between their levels.");
  else if (geometry->is_staggered && isnan (layer->faces[0][0].width_m))
    layer->note =
        N_ ("For a section, faces are as wide as their places say: no file gives their widths.");

  if (reading.error != NULL)
    g_propagate_error (error, reading.error);
  return reading.error == NULL;
}
