#include "qd-flow-params.h"

#include "qd-encoding.h"
#include "qd-flow-dates.h"
#include "qd-map-layer.h"
#include "qd-text.h"

#define AT(member) offsetof (QdFlowParams, member)
#define READING (QD_PARAM_RELOADS | QD_PARAM_PER_FILE)

/* So many rows at the start are for drift alone, and so many at the end for flow alone. */
#define N_DRIFT_SPECS 12
#define N_FLOW_SPECS 11

static const QdParamChoice contents[] = { { "tracks", N_ ("Tracks") },
                                          { "beaching", N_ ("Beaching") },
                                          { "density", N_ ("Density") },
                                          { NULL } };
static const QdParamChoice axes[] = { { "earth", N_ ("East and north") },
                                      { "grid", N_ ("Along the grid") },
                                      { NULL } };
static const QdParamChoice projections[] = {
  { "map", N_ ("Map") },
  { "mercator", N_ ("Mercator") },
  { "polar", N_ ("Polar") },
  { "globe", N_ ("Globe") },
  { NULL, "equirectangular plate-carree,merc,polar-stereographic stereographic,orthographic" },
};
static const QdParamChoice coasts[] = { { "gshhg", N_ ("True coast") },
                                        { "grid", N_ ("The grid’s own") },
                                        { NULL } };
static const QdParamChoice colourings[] = { { "speed", N_ ("Current speed") },
                                            { "vorticity", N_ ("Vorticity") },
                                            { "ftle", N_ ("Stretching (FTLE)") },
                                            { "eke", N_ ("Eddy kinetic energy") },
                                            { "mean_of_speed", N_ ("Mean of the speed") },
                                            { "coverage", N_ ("Coverage") },
                                            { NULL } };
static const QdParamChoice scales[] = { { "series", N_ ("The whole series") },
                                        { "view", N_ ("What is in view") },
                                        { NULL } };
static const QdParamChoice methods[] = { { "exact", N_ ("Exact") },
                                         { "fast", N_ ("Fast") },
                                         { NULL } };
static const QdParamChoice units[] = { { "m/s", N_ ("m/s") },
                                       { "cm/s", N_ ("cm/s") },
                                       { "knots", N_ ("knots") },
                                       { NULL } };

static gboolean
check_range (const double *ends, const char *text, GError **error)
{
  return (ends[1] - ends[0] > 1e-30 && fabs (ends[0]) + fabs (ends[1]) < 1e30)
         || qd_fail (error, QD_ERROR_USAGE,
                     _ ("The scale “%s” is not LOW,HIGH with the lower number first."), text);
}

static const QdParamSpec specs[] = {
  { "days", NULL,
    N_ ("How long the particles drift, negative for backwards; by default 10, or to the last step if that is sooner"),
    QD_PARAM_DOUBLE, AT (drift.days), .metavar = "D", .min = -1e5, .max = 1e5 },
  { "release", N_ ("Release at"), N_ ("Release particles at this place; may be repeated"),
    QD_PARAM_LIST, AT (release.places), .metavar = "LON,LAT", .flags = QD_PARAM_PER_FILE },
  { "releases", N_ ("Table of releases"),
    N_ ("Release them at the places of a table with columns lon and lat, or of a GIS file of points"),
    QD_PARAM_PATH, AT (release.path), .metavar = "FILE", .flags = READING },
  { "encoding", N_ ("Text encoding"), N_ ("The encoding of that table; by default UTF-8"),
    QD_PARAM_STRING, AT (release.encoding), .metavar = "NAME", .choices = qd_encoding_choices,
    .flags = QD_PARAM_PER_FILE },
  { "count", N_ ("Particles"), N_ ("The number of particles at each place"), QD_PARAM_INT,
    AT (release.count), "1", .metavar = "N", .min = 1, .max = 1e8 },
  { "radius", N_ ("Radius (km)"),
    N_ ("Spread them evenly over the water within this distance of the place"), QD_PARAM_DOUBLE,
    AT (release.radius_km), "0", .metavar = "KM", .max = 20015, .flags = QD_PARAM_PER_FILE },
  { "step", N_ ("Integration step (s)"),
    N_ ("The time step of RK4; by default one that suits the grid and its currents"),
    QD_PARAM_DOUBLE, AT (drift.step_s), .metavar = "SECONDS", .min = 0.001, .max = 1e7,
    .flags = QD_PARAM_PER_FILE },
  { "diffusivity", N_ ("Diffusivity (m²/s)"),
    N_ ("Add a random walk with this horizontal diffusivity"), QD_PARAM_DOUBLE,
    AT (drift.diffusivity), "0", .metavar = "M2_S", .max = 1e6 },
  { "seed", N_ ("Seed"), N_ ("Chooses the random places and walks; the same seed gives the same"),
    QD_PARAM_INT, AT (drift.seed), "1", .metavar = "N", .max = G_MAXINT },
  { "save", N_ ("Export"),
    N_ ("What a .csv, .nc or .geojson holds: the tracks, where and when particles beached, or the density of those afloat at the end"),
    QD_PARAM_CHOICE, AT (tracks.content), "tracks", .choices = contents,
    .flags = QD_PARAM_REDRAWS },
  { "interval", N_ ("Save every (s)"),
    N_ ("The time between saved positions, or between a film’s frames; by default a round one that suits the drift"),
    QD_PARAM_DOUBLE, AT (tracks.interval_s), .metavar = "SECONDS", .min = 1, .max = 1e10,
    .flags = QD_PARAM_REDRAWS },
  { "cell", N_ ("Cell of the density"),
    N_ ("The size of the density’s cells, in metres on a flat grid; by default it suits the cloud"),
    QD_PARAM_DOUBLE, AT (tracks.cell), .metavar = "DEGREES", .min = 1e-6, .max = 1e6,
    .flags = QD_PARAM_PER_FILE | QD_PARAM_REDRAWS },

  { "u", N_ ("Eastward current"), N_ ("The variable that holds the eastward current"),
    QD_PARAM_STRING, AT (read.u_name), .metavar = "NAME", .flags = READING },
  { "v", N_ ("Northward current"), N_ ("The variable that holds the northward current"),
    QD_PARAM_STRING, AT (read.v_name), .metavar = "NAME", .flags = READING },
  { "lon", N_ ("Longitude"), N_ ("The variable that holds the true longitudes"), QD_PARAM_STRING,
    AT (read.lon_name), .metavar = "NAME", .flags = READING },
  { "lat", N_ ("Latitude"), N_ ("The variable that holds the true latitudes"), QD_PARAM_STRING,
    AT (read.lat_name), .metavar = "NAME", .flags = READING },
  { "flat", N_ ("Flat, in metres"),
    N_ ("Keep a projected grid in its own metres; places are then X,Y"), QD_PARAM_FLAG,
    AT (read.is_flat), .flags = READING },
  { "member", N_ ("Member"),
    N_ ("The member of an ensemble, or the index along any other extra dimension, from 0"),
    QD_PARAM_INT, AT (read.member), .metavar = "I", .max = G_MAXINT, .flags = READING },
  { "axes", N_ ("They point"),
    N_ ("Whether the components on a curvilinear grid point east and north, or along the grid"),
    QD_PARAM_CHOICE, AT (read.axes), .choices = axes, .flags = READING },
  { "file-units", N_ ("Their units"), N_ ("The units of the components, in place of the file’s"),
    QD_PARAM_STRING, AT (read.speed_units), .metavar = "UNITS", .flags = READING },
  { "calendar", N_ ("Calendar"), N_ ("The CF calendar, in place of the file’s"), QD_PARAM_STRING,
    AT (read.calendar), .metavar = "NAME", .flags = READING },
  { "keep-flagged", N_ ("Keep flagged currents"),
    N_ ("Show currents that the file’s quality flags mark as bad"), QD_PARAM_FLAG,
    AT (read.keeps_flagged), .flags = READING },
  { "coast", N_ ("Coast"),
    N_ ("GSHHG’s true coast, or only the grid’s own land; by default the first, if the grid fits it"),
    QD_PARAM_CHOICE, AT (read.coast), .choices = coasts, .flags = READING },
  { "time", N_ ("Time step"),
    N_ ("The time step, counted from 0, or a date such as 2002-07-15 or 2002-07-15T06:00; by default the first"),
    QD_PARAM_STRING, AT (time), .metavar = "I|DATE", .flags = QD_PARAM_PER_FILE },
  { "level", N_ ("Depth"), N_ ("The depth level, by the file’s own index; by default the surface"),
    QD_PARAM_INT, AT (slice.level), .metavar = "I", .max = G_MAXINT, .flags = QD_PARAM_PER_FILE },
  { "projection", N_ ("Projection"),
    N_ ("Plain longitude and latitude, Mercator, polar stereographic or a globe; by default a map, unless the grid lies round a pole"),
    QD_PARAM_CHOICE, AT (view.projection), .choices = projections, .flags = QD_PARAM_PER_FILE },
  { "view", NULL, N_ ("Another name for the projection"), QD_PARAM_CHOICE, AT (view.projection),
    .choices = projections, .flags = QD_PARAM_PER_FILE },
  { "meridian", N_ ("Central meridian"),
    N_ ("The longitude that is upright on a polar map; by default the centre’s"), QD_PARAM_DOUBLE,
    AT (view.meridian), .metavar = "LON", .min = -360, .max = 360, .flags = QD_PARAM_PER_FILE },
  { "extent", N_ ("Region"),
    N_ ("The region, in degrees or in the metres of a flat grid; by default the whole grid"),
    QD_PARAM_EXTENT, AT (view.extent), .metavar = "WEST,SOUTH,EAST,NORTH",
    .flags = QD_PARAM_PER_FILE | QD_PARAM_IN_DEGREES },
  { "centre", N_ ("Centre"),
    N_ ("The place in the middle of a globe or a polar map; by default the region’s"),
    QD_PARAM_PAIR, AT (view.centre), .metavar = "LON,LAT", .flags = QD_PARAM_PER_FILE,
    .check = qd_flow_check_degrees },
  { "zoom", N_ ("Zoom"),
    N_ ("The scale of a globe or a polar map, where at 1 the globe just fits; by default the region fits"),
    QD_PARAM_DOUBLE, AT (view.zoom), .metavar = "Z", .min = 0.1, .max = QD_FLOW_MAX_ZOOM,
    .flags = QD_PARAM_PER_FILE },
  { "size", N_ ("Size"),
    N_ ("The map’s size in pixels, which the region grows to fill; by default in the region’s shape"),
    QD_PARAM_SIZE, AT (view.size), .metavar = "WxH", .min = 1, .max = QD_FLOW_MAX_SIDE },
  { "frame-size", N_ ("Frame size"),
    N_ ("The exact size of a whole figure or of a film’s frames, with legend and caption"),
    QD_PARAM_SIZE, AT (figure.frame_size), .metavar = "WxH", .min = 160, .max = QD_FLOW_MAX_SIDE,
    .flags = QD_PARAM_REDRAWS },
  { "steps", N_ ("Streak length"), N_ ("How many pixels each streamline is followed, each way"),
    QD_PARAM_INT, AT (view.steps), "30", .metavar = "N", .min = 1, .max = QD_FLOW_MAX_STEPS,
    .flags = QD_PARAM_SLIDER },
  { "passes", N_ ("Passes"), N_ ("A second pass makes the streaks crisp"), QD_PARAM_INT,
    AT (view.passes), "2", .metavar = "1|2", .min = 1, .max = 2 },
  { "method", N_ ("Method"),
    N_ ("Exact follows the streamline of every pixel; fast shares sums between them"),
    QD_PARAM_CHOICE, AT (view.method), "exact", .choices = methods },
  { "colour", N_ ("Colour by"),
    N_ ("What the colours show: speed, vorticity, ftle or a variable of the file; of a mean also eke, mean_of_speed or coverage"),
    QD_PARAM_STRING, AT (slice.colouring), "speed", .metavar = "NAME", .choices = colourings,
    .flags = QD_PARAM_PER_FILE },
  { "scale", N_ ("Colours fit"),
    N_ ("What the colour scale fits: the whole series, or it follows the view and the depth"),
    QD_PARAM_CHOICE, AT (view.scale_fit), "series", .choices = scales, .flags = QD_PARAM_PRESENTS },
  { "colour-map", N_ ("Colour map"), N_ ("The colours of a figure"), QD_PARAM_CHOICE,
    AT (view.colormap), .choices = qd_map_colours, .flags = QD_PARAM_PRESENTS },
  { "max-speed", N_ ("Top of the scale (m/s)"),
    N_ ("The speed in m/s at the top of the colour scale; by default the 99th percentile"),
    QD_PARAM_DOUBLE, AT (view.max_speed), .metavar = "V", .min = 1e-06, .max = 200,
    .flags = QD_PARAM_PER_FILE | QD_PARAM_SLIDER | QD_PARAM_PRESENTS },
  { "range", N_ ("Scale"),
    N_ ("The ends of the colour scale of vorticity, FTLE or a variable; by default its outer percentiles"),
    QD_PARAM_PAIR, AT (view.range), .metavar = "LOW,HIGH",
    .flags = QD_PARAM_PER_FILE | QD_PARAM_PRESENTS, .check = check_range },
  { "units", N_ ("Units"), N_ ("The units in which speeds are shown; JSON and tables keep to m/s"),
    QD_PARAM_CHOICE, AT (figure.units), "m/s", .choices = units, .flags = QD_PARAM_REDRAWS },
  { "title", N_ ("Title"), N_ ("The title of a figure; by default the date"), QD_PARAM_STRING,
    AT (figure.title), .metavar = "TEXT", .flags = QD_PARAM_PER_FILE | QD_PARAM_REDRAWS },
  { "mesh", N_ ("Draw the mesh"),
    N_ ("Draw the sides of the grid’s cells, where they are large enough to see"), QD_PARAM_FLAG,
    AT (view.shows_mesh) },
  { "no-arrows", N_ ("Hide arrows"),
    N_ ("Leave out the arrows that show a still’s direction of flow"), QD_PARAM_FLAG,
    AT (figure.no_arrows), .flags = QD_PARAM_PRESENTS },
  { "no-scale-bar", N_ ("Hide scale bar"), N_ ("Leave the scale bar out of a figure"),
    QD_PARAM_FLAG, AT (figure.no_scale_bar), .flags = QD_PARAM_REDRAWS },
  { "fps", N_ ("Frames a second"), N_ ("The frame rate of a video"), QD_PARAM_DOUBLE,
    AT (film.frame_rate), "24", .metavar = "N", .min = 1, .max = 120, .flags = QD_PARAM_REDRAWS },
  { "policy", N_ ("Share out by"), N_ ("How the frames are shared among the CPU and the GPUs"),
    QD_PARAM_CHOICE, AT (film.policy), "lst", .choices = qd_policies, .flags = QD_PARAM_REDRAWS },

  /* The last N_FLOW_SPECS. */
  { "texture-only", N_ ("Texture only"),
    N_ ("Write the grey texture alone, with no colour, axes or legend"), QD_PARAM_FLAG,
    AT (view.texture_only) },
  { "probe", N_ ("Probe"), N_ ("Report the current at this place; may be repeated"), QD_PARAM_LIST,
    AT (figure.probes), .metavar = "LON,LAT", .flags = QD_PARAM_PER_FILE | QD_PARAM_REDRAWS },
  { "streamline", N_ ("Streamline (km)"),
    N_ ("Follow the current this far from each probe, and draw the line"), QD_PARAM_DOUBLE,
    AT (figure.streamline_km), .metavar = "KM", .min = 0.001, .max = 100000.0,
    .flags = QD_PARAM_PER_FILE | QD_PARAM_REDRAWS },
  { "series", N_ ("Time series"), N_ ("Report each probe and section at every time step"),
    QD_PARAM_FLAG, AT (lists_time_series) },
  { "times", N_ ("Time steps"),
    N_ ("The steps of a film, a mean, a table or NetCDF: from number A up to but not including B, from date A to date B inclusive, a month such as 2002-01, or all"),
    QD_PARAM_STRING, AT (film.times), .metavar = "A:B|all", .flags = QD_PARAM_PER_FILE },
  { "mean", N_ ("Mean"), N_ ("Average the currents over --times, or over all steps"), QD_PARAM_FLAG,
    AT (film.is_mean), .flags = QD_PARAM_PER_FILE },
  { "section", N_ ("Section"),
    N_ ("Measure the transport across this great circle, positive to its right; may be repeated"),
    QD_PARAM_LIST, AT (figure.sections), .metavar = "LON,LAT,LON,LAT",
    .flags = QD_PARAM_PER_FILE | QD_PARAM_REDRAWS },
  { "substeps", N_ ("Frames to a step"),
    N_ ("Frames to the shortest time step; longer ones get more, and those between blend the currents"),
    QD_PARAM_INT, AT (film.substeps), "1", .metavar = "N", .min = 1, .max = 100,
    .flags = QD_PARAM_REDRAWS },
  { "days", N_ ("Over days"),
    N_ ("The days of drift over which FTLE is taken, negative for backwards; by default up to 5, to suit the grid"),
    QD_PARAM_DOUBLE, AT (view.ftle_days), .metavar = "D", .min = -1e4, .max = 1e4,
    .flags = QD_PARAM_PER_FILE },
  { "frames", NULL,
    N_ ("Draw only these of the numbered frames, in this order, as one of several machines"),
    QD_PARAM_STRING, AT (film.frames), .metavar = "N,A:B,…" },
  { "prepare", NULL,
    N_ ("Ready the folder, measure the lanes and list the frames to do, but draw none"),
    QD_PARAM_FLAG, AT (film.only_prepares) },
};

#define TABLE(first, n_left_out)                                                                   \
  {                                                                                                \
    specs + (first), G_N_ELEMENTS (specs) - (first) - (n_left_out), sizeof (QdFlowParams)          \
  }

const QdParamTable qd_flow_params = TABLE (N_DRIFT_SPECS, 0);
const QdParamTable qd_drift_params = TABLE (0, N_FLOW_SPECS);
const QdParamTable qd_flow_all_params = TABLE (1, 0);

QdFlowReadParams
qd_flow_choose_reading (const QdFlowParams *params)
{
  QdFlowReadParams reading = params->read;

  reading.is_flat |= qd_flow_places_are_metres (params->release.places)
                     || qd_flow_places_are_metres (params->figure.probes)
                     || qd_flow_places_are_metres (params->figure.sections);
  return reading;
}

gboolean
qd_flow_choose_slice (const QdFlowParams *params,
                      const QdFlowSeries *series,
                      QdFlowSliceParams *which,
                      GError **error)
{
  QdRange steps;

  *which = params->slice;
  if (!params->film.is_mean)
    return qd_flow_series_find_step (series, params->time, &which->time, error);
  if (!qd_flow_series_find_steps (series, params->film.times, &steps, error))
    return FALSE;

  which->time = steps.first;
  which->n_averaged = steps.count;
  return TRUE;
}

char *
qd_flow_params_describe_frames (const QdParamTable *table, const QdFlowParams *params)
{
  GString *text = g_string_new (NULL);

  QD_FOR_EACH_PARAM (spec, table)
    {
      g_autofree char *value = qd_param_format (spec, params);

      if (!qd_text_is_one_of (spec->name, params->film.is_mean
                                              ? "time frames prepare policy fps series"
                                              : "time times frames prepare policy fps series"))
        g_string_append_printf (text, "%s=%s\n", spec->name, value != NULL ? value : "");
    }

  /* A sample of the figures' lettering. */
  if (!params->view.texture_only)
    g_string_append_printf (text, "language=%s %.1f\n", _ ("Time step"), 0.5);
  return g_string_free (text, FALSE);
}
