#include "qd-flow-figure.h"
#include "qd-flow-private.h"

/* The longer side of a picture whose size was not given. */
#define DEFAULT_SIDE 1600

#define AT(member) .offset = offsetof (QdFlowParams, member)

static const QdParamChoice methods[] = { { "exact", N_ ("Exact") }, { NULL } };

static const QdParamSpec specs[] = {
  { .name = "u",
    .label = N_ ("Eastward current"),
    .help = N_ ("The variable that holds the eastward current"),
    .type = QD_PARAM_STRING,
    AT (u_name),
    .metavar = "NAME",
    .flags = QD_PARAM_RELOADS | QD_PARAM_PER_FILE },
  { .name = "v",
    .label = N_ ("Northward current"),
    .help = N_ ("The variable that holds the northward current"),
    .type = QD_PARAM_STRING,
    AT (v_name),
    .metavar = "NAME",
    .flags = QD_PARAM_RELOADS | QD_PARAM_PER_FILE },
  { .name = "time",
    .label = N_ ("Time step"),
    .help = N_ ("The time step, counted from 0"),
    .type = QD_PARAM_INT,
    AT (time),
    .initial = "0",
    .metavar = "I",
    .max = G_MAXINT,
    .flags = QD_PARAM_PER_FILE },
  { .name = "level",
    .label = N_ ("Depth"),
    .help = N_ ("The depth level, by the file’s own index; by default the surface"),
    .type = QD_PARAM_INT,
    AT (level),
    .metavar = "I",
    .max = G_MAXINT,
    .flags = QD_PARAM_PER_FILE },
  { .name = "extent",
    .label = N_ ("Region"),
    .help = N_ ("The region, in degrees; by default the whole grid"),
    .type = QD_PARAM_EXTENT,
    AT (extent),
    .metavar = "WEST,SOUTH,EAST,NORTH",
    .flags = QD_PARAM_PER_FILE },
  { .name = "size",
    .label = N_ ("Size"),
    .help = N_ ("The map’s size in pixels; by default in the region’s true shape"),
    .type = QD_PARAM_SIZE,
    AT (size),
    .metavar = "WxH",
    .min = 1,
    .max = QD_FLOW_MAX_SIDE },
  { .name = "steps",
    .label = N_ ("Streak length"),
    .help = N_ ("How many pixels each streamline is followed, each way"),
    .type = QD_PARAM_INT,
    AT (steps),
    .initial = "30",
    .metavar = "N",
    .min = 1,
    .max = QD_FLOW_MAX_STEPS,
    .flags = QD_PARAM_SLIDER },
  { .name = "passes",
    .label = N_ ("Passes"),
    .help = N_ ("A second pass makes the streaks crisp"),
    .type = QD_PARAM_INT,
    AT (passes),
    .initial = "2",
    .metavar = "1|2",
    .min = 1,
    .max = 2 },
  { .name = "method",
    .label = N_ ("Method"),
    .help = N_ ("Exact follows the streamline of every pixel"),
    .type = QD_PARAM_CHOICE,
    AT (method),
    .initial = "exact",
    .choices = methods },
  { .name = "max-speed",
    .label = N_ ("Top of the scale (m/s)"),
    .help = N_ ("The speed in m/s at the top of the colour scale; by default the 99th percentile"),
    .type = QD_PARAM_DOUBLE,
    AT (max_speed),
    .metavar = "V",
    .min = 1e-6,
    .max = 200,
    .flags = QD_PARAM_PER_FILE | QD_PARAM_SLIDER },
  { .name = "texture-only",
    .label = N_ ("Texture only"),
    .help = N_ ("Write the grey texture alone, with no colour, axes or legend"),
    .type = QD_PARAM_FLAG,
    AT (texture_only) },
  { .name = "probe",
    .label = N_ ("Probe"),
    .help = N_ ("Report the current at this place; may be repeated"),
    .type = QD_PARAM_LIST,
    AT (probes),
    .metavar = "LON,LAT" },
  { .name = "still",
    .label = N_ ("Hold still"),
    .type = QD_PARAM_FLAG,
    AT (is_still),
    .flags = QD_PARAM_REDRAWS },
};

static const QdParamTable param_table = QD_PARAM_TABLE (QdFlowParams, specs);

/* The classic formats, or HDF5. */
static QdMatch
sniff (const guint8 *head, gsize size)
{
  return size >= 8
                 && ((memcmp (head, "CDF", 3) == 0 && head[3] <= 5)
                     || memcmp (head, "\x89HDF\r\n\x1A\n", 8) == 0)
             ? QD_MATCH_CERTAIN
             : QD_MATCH_NONE;
}

static gpointer
load (const char *const *paths, gconstpointer values, QdJob *job, GError **error)
{
  const QdFlowParams *params = values;

  return qd_flow_series_open (paths, params->u_name, params->v_name, job, error);
}

int
qd_flow_choose_level (const QdFlowSeries *series, const QdFlowParams *params)
{
  return params->level != QD_PARAM_UNSET ? params->level : series->surface_level;
}

static gpointer
fetch (gpointer source, gconstpointer values, QdJob *job, GError **error)
{
  const QdFlowParams *params = values;
  QdFlowSeries *series = source;
  const int level = qd_flow_choose_level (series, params);
  QdFlowField *field = qd_flow_series_read (series, params->time, level, job, error);
  QdFlowSlice *slice;

  if (field == NULL)
    return NULL;
  if (field->wet_cells == 0)
    qd_job_warn (job, _ ("There are no currents at this time and depth."));

  slice = g_atomic_rc_box_new (QdFlowSlice);
  *slice = (QdFlowSlice){ g_atomic_rc_box_acquire (series), field, params->time, level };
  return slice;
}

static void
clear_slice (gpointer data)
{
  QdFlowSlice *slice = data;

  qd_flow_series_unref (slice->series);
  qd_flow_field_unref (slice->field);
}

static void
unref_slice (gpointer slice)
{
  g_atomic_rc_box_release_full (slice, clear_slice);
}

static void
clear_result (gpointer data)
{
  QdFlowResult *result = data;

  unref_slice (result->slice);
  qd_memory_free (result->texels);
  g_array_unref (result->probes);
}

void
qd_flow_result_unref (QdFlowResult *result)
{
  g_atomic_rc_box_release_full (result, clear_result);
}

static QdSize
choose_size (const QdExtent *extent)
{
  const double shortening =
      MAX (cos ((extent->y_min + extent->y_max) / 2 * QD_RADIANS_PER_DEGREE), 0.15);
  const double shape =
      CLAMP (qd_extent_height (extent) / (qd_extent_width (extent) * shortening), 0.1, 4);

  return (QdSize){ lround (DEFAULT_SIDE / MAX (shape, 1)), lround (DEFAULT_SIDE * MIN (shape, 1)) };
}

static gboolean
overlaps (const QdExtent *region, const QdExtent *grid)
{
  return region->y_min < grid->y_max && region->y_max > grid->y_min
         && qd_longitude_from (grid->x_max, region->x_min) - qd_extent_width (grid) < region->x_max;
}

static gboolean
choose_view (QdFlowView *view,
             const QdFlowSeries *series,
             const QdFlowParams *params,
             QdJob *job,
             GError **error)
{
  const QdExtent *grid = &series->grid->extent,
                 *extent = qd_extent_is_set (&params->extent) ? &params->extent : grid;

  if (MAX (-extent->x_min, extent->x_max) > 1e6 || MAX (-extent->y_min, extent->y_max) > 180)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The extent is not in degrees. Give it as WEST,SOUTH,EAST,NORTH."));
  if (!overlaps (extent, grid))
    qd_job_warn (job, _ ("The extent misses the grid, which covers %g,%g,%g,%g."), grid->x_min,
                 grid->y_min, grid->x_max, grid->y_max);

  *view = (QdFlowView){ *extent, params->size.width > 0 ? params->size : choose_size (extent),
                        params->steps, params->passes,
                        isnan (params->max_speed) ? series->top_speed : params->max_speed };
  return TRUE;
}

QdFlowProbe
qd_flow_probe_take (const QdFlowField *field, double longitude, double latitude)
{
  QdFlowProbe probe = { longitude, latitude };

  qd_flow_field_probe (field, longitude, latitude, &probe.east, &probe.north);
  return probe;
}

/* Adding zero turns -0 into 0. */
static double
round_to_centimetres (double m_per_s)
{
  return round (100 * m_per_s) / 100 + 0.0;
}

char *
qd_flow_probe_describe (const QdFlowProbe *probe)
{
  const QdLabel longitude = qd_label_longitude (probe->longitude, 2),
                latitude = qd_label_latitude (probe->latitude, 2);
  const double bearing =
      qd_longitude_from (round (atan2 (probe->east, probe->north) / QD_RADIANS_PER_DEGREE), 0);

  if (isnan (probe->east))
    return g_strdup_printf (_ ("%s %s · no current"), latitude.text, longitude.text);
  return g_strdup_printf (_ ("%s %s · %.2f m/s towards %03.0f° · east %.2f, north %.2f"),
                          latitude.text, longitude.text, hypot (probe->east, probe->north),
                          fabs (bearing), round_to_centimetres (probe->east),
                          round_to_centimetres (probe->north));
}

static gboolean
take_probes (QdFlowResult *result, GStrv places, GError **error)
{
  for (guint i = 0; places != NULL && places[i] != NULL; i++)
    {
      QdFlowProbe probe;
      double place[2];

      if (!qd_parse_numbers (places[i], ",", place, 2) || fabs (place[1]) > 90)
        return qd_fail (error, QD_ERROR_USAGE, _ ("The probe “%s” is not LON,LAT in degrees."),
                        places[i]);

      probe = qd_flow_probe_take (result->slice->field, place[0], place[1]);
      g_array_append_val (result->probes, probe);
    }
  return TRUE;
}

static gpointer
run (gpointer input, gconstpointer values, QdJob *job, GError **error)
{
  const QdFlowParams *params = values;
  g_autoptr (QdFlowResult) result = g_atomic_rc_box_new0 (QdFlowResult);

  result->slice = g_atomic_rc_box_acquire (input);
  result->probes = g_array_new (FALSE, FALSE, sizeof (QdFlowProbe));
  if (!choose_view (&result->view, result->slice->series, params, job, error)
      || !take_probes (result, params->probes, error))
    return NULL;

  result->texels = qd_flow_convolve (result->slice->field, &result->view, job, error);
  return result->texels != NULL ? g_steal_pointer (&result) : NULL;
}

static gboolean
agree (gconstpointer a, gconstpointer b)
{
  const QdFlowResult *result = a, *other = b;
  const QdSize size = result->view.size;

  return size.width == other->view.size.width && size.height == other->view.size.height
         && memcmp (result->texels, other->texels, sizeof (guint32) * size.width * size.height)
                == 0;
}

static gboolean
write_result (gpointer result, gconstpointer values, const char *path, QdJob *job, GError **error)
{
  const QdFlowParams *params = values;

  return params->texture_only ? qd_flow_save_texture (result, path, error)
                              : qd_flow_save_figure (result, path, error);
}

const QdWorkload qd_flow_workload = {
  .name = "flow",
  .title = N_ ("Flow"),
  .params = &param_table,
  .program = &(QdProgram){ "flow" },
  .output_formats = QD_FIGURE_FORMATS,
  .sniff = sniff,
  .load = load,
  .source_unref = (GDestroyNotify) qd_flow_series_unref,
  .fetch = fetch,
  .fetched_unref = unref_slice,
  .run = run,
  .result_unref = (GDestroyNotify) qd_flow_result_unref,
  .agree = agree,
  .write = write_result,
  .write_example = qd_flow_write_example,
  .check = qd_flow_check,
};
