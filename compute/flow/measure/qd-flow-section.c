#include "qd-flow-section.h"

#include "qd-flow-mean.h"
#include "qd-flow-probe.h"

#define M3_PER_SVERDRUP 1e6

/* Less of a line than this is rounding, and not off the grid. */
#define NEGLIGIBLE 1e-3

/* Reads the flow across some stretches. */
typedef struct
{
  const QdFlowSlice *slice;
  const GArray *stretches;
  QdFlowLayer layer;         /* four nodes to a stretch */
  QdFlowCrossing *crossings; /* as a section has them */
  int n_layers, shown;
  double top_m;
} Gauge;

static void
gauge_clear (Gauge *gauge)
{
  g_free (gauge->layer.indices);
  g_free (gauge->layer.nodes);
  g_free (gauge->layer.marks);
  g_free (gauge->layer.faces);
  g_free (gauge->crossings);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Gauge, gauge_clear)

static gboolean
gauge_init (Gauge *gauge, const QdFlowSlice *slice, const GArray *stretches, GError **error)
{
  const int n = 4 * stretches->len, levels = slice->series->metadata->n_levels;

  *gauge = (Gauge){ slice,
                    stretches,
                    { n, g_new (int, n), g_new (QdFlowNode, n), g_new (guint8, n),
                      g_malloc_n (n, sizeof *gauge->layer.faces) },
                    qd_try_alloc (levels, stretches->len * sizeof (QdFlowCrossing), error),
                    .n_layers = 1 };
  for (int i = 0; i < n; i++)
    gauge->layer.indices[i] = g_array_index (stretches, QdFlowStretch, i / 4).stencil.index[i % 4];
  return gauge->crossings != NULL;
}

static QdFlowCrossing
cross_faces (const QdFlowStretch *stretch, const QdFlowFace faces[4])
{
  QdFlowCrossing flow = { 1, 1 };
  double along[2] = { 0 };

  for (int f = 0; f < 4; f++)
    {
      const double width = faces[f].width_m > 0 ? faces[f].width_m : stretch->widths_m[f],
                   through = faces[f].speed * width;

      along[f / 2] += stretch->crossing[f] * width;
      flow.speed += stretch->crossing[f] * through;
      flow.m2_per_s += stretch->counted[f] * through;
      flow.m3_per_s += through != 0 ? stretch->counted[f] * through * faces[f].thickness_m : 0;
      flow.thickness_m = fmax (flow.thickness_m, faces[f].thickness_m);
    }

  /* The model's own lengths need not be those between its places. */
  flow.speed /= fmax (hypot (along[0], along[1]), 1e-9);
  return flow;
}

/* At one step. It is all zero in a gap. */
static QdFlowCrossing
cross (const Gauge *gauge, gsize i)
{
  const QdFlowStretch *stretch = &g_array_index (gauge->stretches, QdFlowStretch, i);
  const QdFlowLayer *layer = &gauge->layer;
  QdFlowStencil stencil = stretch->stencil;
  QdFlowNode node = layer->nodes[4 * i];
  QdFlowCrossing flow = { 1, 1 };
  int nearest = 0;

  for (int k = 0; k < 4; k++)
    {
      stencil.index[k] = 4 * i + k;
      nearest = stencil.weight[k] >= stencil.weight[nearest] ? k : nearest;
    }
  if (!qd_flow_is_wet (&layer->nodes[4 * i + nearest]))
    return (QdFlowCrossing){ .known = (layer->marks[4 * i + nearest] & QD_FLOW_GAP) == 0 };

  if (gauge->slice->series->metadata->is_staggered)
    flow = cross_faces (stretch, layer->faces[4 * i]);
  else
    {
      node = qd_flow_lattice_sample (&(QdFlowLattice){ .nodes = layer->nodes }, &stencil);
      flow.speed = node.east * stretch->east + node.north * stretch->north;
      flow.m2_per_s = flow.speed * (stretch->end_m - stretch->start_m);
      flow.m3_per_s = flow.m2_per_s * node.scalar;
    }
  flow.thickness_m = node.scalar > 0 ? node.scalar : flow.thickness_m;
  return layer->has_thickness && isnan (flow.m3_per_s) ? (QdFlowCrossing){ 0 } : flow;
}

/* The level on show comes first, and tells whether the others are of any use. */
static gboolean
add_step (Gauge *gauge, int step, double weight, QdJob *job, GError **error)
{
  const QdFlowMetadata *metadata = gauge->slice->series->metadata;
  const gsize n = gauge->stretches->len;

  for (int k = 0; k < gauge->n_layers; k++)
    {
      const QdFlowSliceParams which = { step,
                                        (gauge->slice->which.level + k) % metadata->n_levels };
      int layer;

      if (!qd_flow_reader_read_layer (gauge->slice->reader, which, &gauge->layer, job, error))
        return FALSE;
      gauge->n_layers = gauge->layer.has_thickness ? metadata->n_levels : 1;
      layer = gauge->n_layers == 1          ? 0
              : metadata->surface_level > 0 ? gauge->n_layers - 1 - which.level
                                            : which.level;
      gauge->shown = k == 0 ? layer : gauge->shown;
      gauge->top_m = layer == 0 ? gauge->layer.top_m : gauge->top_m;

      for (gsize i = 0; i < n; i++)
        {
          const QdFlowCrossing flow = cross (gauge, i);
          QdFlowCrossing *sum = &gauge->crossings[layer * n + i];

          sum->known += weight * flow.known;
          sum->wet += weight * flow.wet;
          sum->speed += weight * flow.speed;
          sum->thickness_m += weight * flow.thickness_m;
          sum->m2_per_s += weight * flow.m2_per_s;
          sum->m3_per_s += weight * flow.m3_per_s;
        }
    }
  return TRUE;
}

/* Turns the sums of the crossings into means, and adds those up. */
static QdFlowTransport
add_up (Gauge *gauge)
{
  const gsize n = gauge->stretches->len;
  QdFlowTransport total = { 0 };
  gboolean has_water = FALSE, shows_water = FALSE, shows_gap = FALSE;

  for (gsize i = 0; i < n; i++)
    {
      const QdFlowStretch *stretch = &g_array_index (gauge->stretches, QdFlowStretch, i);
      const QdFlowCrossing *shown = &gauge->crossings[gauge->shown * n + i];
      gboolean is_gap = FALSE;

      for (int k = 0; k < gauge->n_layers; k++)
        {
          QdFlowCrossing *flow = &gauge->crossings[k * n + i];

          flow->speed /= flow->wet;
          flow->thickness_m /= flow->wet;
          flow->m2_per_s /= fmax (flow->known, G_MINDOUBLE);
          flow->m3_per_s /= fmax (flow->known, G_MINDOUBLE);
          total.sverdrups += flow->m3_per_s / M3_PER_SVERDRUP;
          has_water |= flow->wet > 0;
          is_gap |= flow->known == 0;
        }
      total.m2_per_s += shown->m2_per_s;
      total.land_m += (shown->known > 0 && shown->wet == 0) * (stretch->end_m - stretch->start_m);
      total.gap_m += is_gap * (stretch->end_m - stretch->start_m);
      shows_water |= shown->wet > 0;
      shows_gap |= shown->known == 0;
    }

  if (shows_gap && !shows_water)
    total.m2_per_s = NAN;
  if (!gauge->layer.has_thickness || (total.gap_m > 0 && !has_water))
    total.sverdrups = NAN;
  return total;
}

/* Of a step, a blend of two, or a mean. What is damaged counts as a gap. */
static gboolean
read_transport (Gauge *gauge,
                const char *name,
                QdFlowSliceParams which,
                double blend,
                QdFlowTransport *transport,
                QdJob *job,
                GError **error)
{
  const QdFlowSeries *series = gauge->slice->series;

  memset (gauge->crossings, 0,
          sizeof *gauge->crossings * gauge->stretches->len * series->metadata->n_levels);
  for (int i = 0; i < MAX (which.n_averaged, 1 + (blend > 0)); i++)
    {
      const double weight =
          blend > 0 ? fabs (1 - i - blend) : qd_flow_weigh_step (series, which, which.time + i);
      g_autoptr (GError) problem = NULL;

      if (!add_step (gauge, which.time + i, weight, job, &problem)
          && !qd_flow_skip_damage (job, problem, error))
        return FALSE;
    }

  *transport = add_up (gauge);
  if (transport->gap_m > 0)
    qd_job_warn (job, _ ("A part of section %s has no data, and is not counted."), name);
  return TRUE;
}

gboolean
qd_flow_section_parse (const char *text, const QdGround *ground, QdLonLat ends[2], GError **error)
{
  double numbers[4] = { 0 };
  const gboolean has_four = qd_parse_numbers (text, ",", numbers, 4);

  ends[0] = qd_ground_find_place (ground, numbers[0], numbers[1]);
  ends[1] = qd_ground_find_place (ground, numbers[2], numbers[3]);
  if (!has_four || fabs (ends[0].latitude) > 90 || fabs (ends[1].latitude) > 90)
    return qd_fail (error, QD_ERROR_USAGE, _ ("The section “%s” is not %s."), text,
                    ground->is_flat ? "X,Y,X,Y" : "LON,LAT,LON,LAT");
  return !isnan (qd_flow_arc_between (ends[0], ends[1]).angle)
         || qd_fail (error, QD_ERROR_USAGE,
                     _ ("The ends of the section “%s” are the same, or opposite on the Earth."),
                     text);
}

QdLabel
qd_flow_section_name (guint number)
{
  return number < 26 ? (QdLabel){ { 'A' + number } } : qd_label_count (number + 1);
}

static QdLabel
label_km (double metres)
{
  return qd_label_number (metres / 1000, metres < 1000 ? 2 : 4);
}

/* Beyond the other sides of a mesh lies land. */
static gboolean
may_leave_water (const QdFlowArc *arc, const GArray *open_sides)
{
  for (guint i = 0; open_sides != NULL && i < open_sides->len; i += 2)
    {
      const QdLonLat *ends = &g_array_index (open_sides, QdLonLat, i);
      const double angle =
          qd_flow_arc_meet (arc, qd_vector_at (ends[0].longitude, ends[0].latitude),
                            qd_vector_at (ends[1].longitude, ends[1].latitude), &(double){ 0 });

      if (angle >= 0 && angle <= arc->angle)
        return TRUE;
    }
  return open_sides == NULL;
}

static gboolean
measure (QdFlowSection *section,
         const QdFlowSlice *slice,
         const char *text,
         QdJob *job,
         GError **error)
{
  const QdFlowGrid *grid = slice->series->grid;
  g_auto (Gauge) gauge = { 0 };
  QdFlowArc arc;

  if (!qd_flow_section_parse (text, &grid->ground, section->ends, error))
    return FALSE;

  arc = qd_flow_arc_between (section->ends[0], section->ends[1]);
  section->stretches = qd_flow_arc_cut (&arc, grid, slice->series->metadata->is_staggered);
  if (section->stretches->len == 0)
    return qd_fail (error, QD_ERROR_USAGE, _ ("The section “%s” misses the grid."), text);

  section->outside_m = section->length_m = arc.angle * grid->ground.radius_m;
  for (guint i = 0; i < section->stretches->len; i++)
    section->outside_m -= g_array_index (section->stretches, QdFlowStretch, i).end_m
                          - g_array_index (section->stretches, QdFlowStretch, i).start_m;
  if (section->outside_m < NEGLIGIBLE * section->length_m)
    section->outside_m = 0;
  else if (may_leave_water (&arc, slice->series->open_sides))
    qd_job_warn (job, _ ("%s km of section %s are off the grid, and are not counted."),
                 label_km (section->outside_m).text, section->name.text);

  if (!gauge_init (&gauge, slice, section->stretches, error)
      || !read_transport (&gauge, section->name.text, slice->which, slice->blend,
                          &section->transport, job, error))
    return FALSE;

  section->n_layers = gauge.n_layers;
  section->crossings = g_steal_pointer (&gauge.crossings);
  section->top_m = gauge.top_m;
  section->note = gauge.layer.note;
  for (gsize i = 0, n = section->stretches->len; i < n; i++)
    {
      double depth_m = section->top_m;

      for (int k = 0; k < section->n_layers; k++)
        depth_m += fmax (section->crossings[k * n + i].thickness_m, 0);
      section->deepest_m = fmax (section->deepest_m, depth_m);
    }
  return TRUE;
}

static void
section_free (gpointer data)
{
  QdFlowSection *section = data;

  g_clear_pointer (&section->stretches, g_array_unref);
  g_free (section->crossings);
  g_free (section);
}

GPtrArray *
qd_flow_sections_measure (const QdFlowSlice *slice, GStrv texts, QdJob *job, GError **error)
{
  g_autoptr (GPtrArray) sections = g_ptr_array_new_with_free_func (section_free);

  for (guint i = 0; texts != NULL && texts[i] != NULL; i++)
    {
      QdFlowSection *section = g_new0 (QdFlowSection, 1);

      section->name = qd_flow_section_name (i);
      g_ptr_array_add (sections, section);
      if (!measure (section, slice, texts[i], job, error))
        return NULL;
    }
  return g_steal_pointer (&sections);
}

QdFlowTransport *
qd_flow_section_read_series (const QdFlowSection *section,
                             const QdFlowSlice *slice,
                             QdRange steps,
                             QdJob *job,
                             GError **error)
{
  g_autofree QdFlowTransport *series = g_new (QdFlowTransport, steps.count);
  g_auto (Gauge) gauge = { 0 };

  if (!gauge_init (&gauge, slice, section->stretches, error))
    return NULL;
  for (gsize i = 0; i < steps.count; i++)
    {
      if (!read_transport (&gauge, section->name.text, (QdFlowSliceParams){ steps.first + i }, 0,
                           &series[i], job, error))
        return NULL;
      qd_job_set_progress (job, (i + 1.0) / steps.count);
    }
  return g_steal_pointer (&series);
}

GStrv
qd_flow_list_conventions (const QdFlowSeries *series, const GPtrArray *sections)
{
  const QdFlowSection *first = sections != NULL && sections->len > 0 ? sections->pdata[0] : NULL;
  g_autoptr (GPtrArray) notes =
      g_ptr_array_copy (series->metadata->notes, (GCopyFunc) (GCallback) g_strdupv, NULL);

  if (first != NULL && first->note != NULL)
    qd_flow_notes_add (notes, first->note, NULL, NULL);
  return qd_flow_notes_format (notes);
}

/* A river's transport is too small for sverdrups. */
char *
qd_flow_transport_describe (const QdFlowTransport *transport)
{
  const gboolean is_whole = !isnan (transport->sverdrups),
                 is_small = fabs (transport->sverdrups) < 0.1;
  const double value = !is_whole  ? transport->m2_per_s
                       : is_small ? transport->sverdrups * M3_PER_SVERDRUP
                                  : transport->sverdrups;

  return isnan (value)
             ? g_strdup (_ ("no data"))
             : g_strdup_printf (value < 0 ? _ ("%s %s to the left") : _ ("%s %s to the right"),
                                qd_label_number (fabs (value), 4).text,
                                !is_whole  ? "m²/s"
                                : is_small ? "m³/s"
                                           : "Sv");
}

char *
qd_flow_section_describe (const QdFlowSection *section)
{
  g_autofree char *transport = qd_flow_transport_describe (&section->transport);
  GString *text = g_string_new (NULL);

  g_string_printf (text, _ ("%s km"), label_km (section->length_m).text);
  if (section->outside_m > 0)
    g_string_append_printf (text, _ (", %s off the grid"), label_km (section->outside_m).text);
  if (section->transport.gap_m > 0)
    g_string_append_printf (text, _ (", %s without data"),
                            label_km (section->transport.gap_m).text);
  g_string_append_printf (text, " · %s", transport);
  return g_string_free (text, FALSE);
}
