#include "qd-flow-section.h"

#include "qd-flow-mean.h"
#include "qd-flow-probe.h"

#define M3_PER_SVERDRUP 1e6

/* Less of a line than this is rounding, and not off the grid. */
#define NEGLIGIBLE 1e-3

/* Of one stretch at one level, each times the weight of its step. */
typedef struct
{
  double known, wet; /* the weights of the steps without a gap there, and with a current */
  double speed, thickness_m, m2_per_s, m3_per_s;
} Sums;

typedef struct
{
  QdFlowReader *reader;
  const QdFlowMetadata *metadata;
  const GArray *stretches;
  QdFlowLayer layer; /* four nodes to a stretch */
  Sums *sums;        /* level by level */
  double top_m;
} Gauge;

static void
gauge_clear (Gauge *gauge)
{
  g_free (gauge->layer.indices);
  g_free (gauge->layer.nodes);
  g_free (gauge->layer.marks);
  g_free (gauge->layer.faces);
  g_free (gauge->sums);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Gauge, gauge_clear)

static gboolean
gauge_init (Gauge *gauge, const QdFlowSlice *slice, const GArray *stretches, GError **error)
{
  const int n = 4 * stretches->len, levels = slice->series->metadata->n_levels;

  *gauge = (Gauge){ slice->reader,
                    slice->series->metadata,
                    stretches,
                    { n, g_new (int, n), g_new (QdFlowNode, n), g_new (guint8, n),
                      g_malloc_n (n, sizeof *gauge->layer.faces) } };
  for (int i = 0; i < n; i++)
    gauge->layer.indices[i] = g_array_index (stretches, QdFlowStretch, i / 4).stencil.index[i % 4];
  return (gauge->sums = qd_try_alloc (levels, stretches->len * sizeof (Sums), error)) != NULL;
}

static Sums
cross_faces (const QdFlowStretch *stretch, const QdFlowFace faces[4])
{
  Sums flow = { 1, 1 };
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
static Sums
cross (const Gauge *gauge, guint i)
{
  const QdFlowStretch *stretch = &g_array_index (gauge->stretches, QdFlowStretch, i);
  const QdFlowLayer *layer = &gauge->layer;
  QdFlowStencil stencil = stretch->stencil;
  QdFlowNode node = layer->nodes[4 * (gsize) i];
  int nearest = 0;
  Sums flow = { 1, 1 };

  for (int k = 0; k < 4; k++)
    {
      stencil.index[k] = 4 * i + k;
      nearest = stencil.weight[k] >= stencil.weight[nearest] ? k : nearest;
    }
  if (!qd_flow_is_wet (&layer->nodes[4 * i + nearest]))
    return (Sums){ .known = (layer->marks[4 * i + nearest] & QD_FLOW_GAP) == 0 };

  if (gauge->metadata->is_staggered)
    flow = cross_faces (stretch, layer->faces[4 * (gsize) i]);
  else
    {
      node = qd_flow_lattice_sample (&(QdFlowLattice){ .nodes = layer->nodes }, &stencil);
      flow.speed = node.east * stretch->east + node.north * stretch->north;
      flow.m2_per_s = flow.speed * (stretch->end_m - stretch->start_m);
      flow.m3_per_s = flow.m2_per_s * node.scalar;
    }
  flow.thickness_m = node.scalar > 0 ? node.scalar : flow.thickness_m;
  return layer->has_thickness && isnan (flow.m3_per_s) ? (Sums){ 0 } : flow;
}

/* The level on show comes first, and tells whether the others are of any use. */
static gboolean
add_step (Gauge *gauge, QdFlowSliceParams which, double weight, QdJob *job, GError **error)
{
  const gsize n = gauge->stretches->len, levels = gauge->metadata->n_levels;

  for (gsize k = 0; k == 0 || (k < levels && gauge->layer.has_thickness); k++)
    {
      if (!qd_flow_reader_read_layer (gauge->reader, which, &gauge->layer, job, error))
        return FALSE;
      for (gsize i = 0; i < n; i++)
        {
          const Sums step = cross (gauge, i);
          Sums *sums = &gauge->sums[which.level * n + i];

          sums->known += weight * step.known;
          sums->wet += weight * step.wet;
          sums->speed += weight * step.speed;
          sums->thickness_m += weight * step.thickness_m;
          sums->m2_per_s += weight * step.m2_per_s;
          sums->m3_per_s += weight * step.m3_per_s;
        }
      if (which.level == gauge->metadata->surface_level)
        gauge->top_m = gauge->layer.top_m;
      which.level = (which.level + 1) % levels;
    }
  return TRUE;
}

/* What is damaged counts as a gap. */
static gboolean
add_steps (Gauge *gauge, QdFlowSliceParams which, double blend, QdJob *job, GError **error)
{
  const QdFlowSeries *series = qd_flow_reader_get_series (gauge->reader);

  memset (gauge->sums, 0, sizeof (Sums) * gauge->stretches->len * gauge->metadata->n_levels);
  for (int step = which.time; step < which.time + MAX (which.n_averaged, 1 + (blend > 0)); step++)
    {
      g_autoptr (GError) problem = NULL;

      if (!add_step (gauge, (QdFlowSliceParams){ step, which.level },
                     blend > 0 ? fabs (which.time + 1 - step - blend)
                               : qd_flow_weigh_step (series, which, step),
                     job, &problem)
          && !qd_flow_skip_damage (job, problem, error))
        return FALSE;
    }
  return TRUE;
}

static QdFlowTransport
add_up (const Gauge *gauge, int shown)
{
  const gsize n = gauge->stretches->len;
  QdFlowTransport total = { 0 };
  gboolean has_water[2] = { FALSE }, has_gap[2] = { FALSE }; /* at any level, and at that shown */

  for (gsize i = 0; i < n; i++)
    {
      const QdFlowStretch *stretch = &g_array_index (gauge->stretches, QdFlowStretch, i);
      gboolean is_gap = FALSE;

      for (int level = 0; level < gauge->metadata->n_levels; level++)
        {
          const Sums *sums = &gauge->sums[level * n + i];

          if (level != shown && !gauge->layer.has_thickness)
            continue;
          has_water[level == shown] |= sums->wet > 0;
          has_gap[level == shown] |= sums->known == 0;
          is_gap |= sums->known == 0;
          total.sverdrups += sums->wet > 0 ? sums->m3_per_s / sums->known / M3_PER_SVERDRUP : 0;
          if (level == shown && sums->wet > 0)
            total.m2_per_s += sums->m2_per_s / sums->known;
          else if (level == shown && sums->known > 0)
            total.land_m += stretch->end_m - stretch->start_m;
        }
      total.gap_m += is_gap * (stretch->end_m - stretch->start_m);
    }

  if (has_gap[1] && !has_water[1])
    total.m2_per_s = NAN;
  if (!gauge->layer.has_thickness || (total.gap_m > 0 && !has_water[0] && !has_water[1]))
    total.sverdrups = NAN;
  return total;
}

static gboolean
keep_crossings (QdFlowSection *section, const Gauge *gauge, int shown, GError **error)
{
  const gsize n = section->stretches->len;
  const int layers = section->n_layers = gauge->layer.has_thickness ? gauge->metadata->n_levels : 1;

  section->top_m = gauge->top_m;
  section->note = gauge->layer.note;
  section->crossings = qd_try_alloc (layers, n * sizeof (QdFlowCrossing), error);
  for (gsize i = 0; section->crossings != NULL && i < n; i++)
    {
      double depth_m = section->top_m;

      for (int k = 0; k < layers; k++)
        {
          const int level = layers == 1                          ? shown
                            : gauge->metadata->surface_level > 0 ? layers - 1 - k
                                                                 : k;
          const Sums *sums = &gauge->sums[level * n + i];
          const double thickness_m = sums->wet > 0 ? sums->thickness_m / sums->wet : 0;

          section->crossings[k * n + i] =
              (QdFlowCrossing){ sums->wet > 0 ? sums->speed / sums->wet : NAN, thickness_m,
                                sums->known == 0 };
          depth_m += thickness_m;
        }
      section->deepest_m = fmax (section->deepest_m, depth_m);
    }
  return section->crossings != NULL;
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
  return qd_label_number (metres / 1000, 4);
}

static void
warn_of_gap (const QdFlowSection *section, QdJob *job)
{
  qd_job_warn (job, _ ("A part of section %s has no data, and is not counted."),
               section->name.text);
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
  else
    qd_job_warn (job, _ ("%s km of section %s are off the grid, and are not counted."),
                 label_km (section->outside_m).text, section->name.text);

  if (!gauge_init (&gauge, slice, section->stretches, error)
      || !add_steps (&gauge, slice->which, slice->blend, job, error))
    return FALSE;
  section->transport = add_up (&gauge, slice->which.level);
  if (section->transport.gap_m > 0)
    warn_of_gap (section, job);
  return keep_crossings (section, &gauge, slice->which.level, error);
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
      const QdFlowSliceParams which = { steps.first + i, slice->which.level };

      if (!add_steps (&gauge, which, 0, job, error))
        return NULL;
      series[i] = add_up (&gauge, which.level);
      if (series[i].gap_m > 0)
        warn_of_gap (section, job);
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
