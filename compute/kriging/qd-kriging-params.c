#include "qd-kriging-params.h"

#include "qd-encoding.h"
#include "qd-matern.h"

#define AT(field) offsetof (QdKrigingParams, field)
#define READING (QD_PARAM_RELOADS | QD_PARAM_PER_FILE)
#define SWEPT (QD_PARAM_SLIDER | QD_PARAM_PER_FILE)
#define DRAWN (QD_PARAM_PRESENTS | QD_PARAM_PER_FILE)

/* The smaller commands take the first so many rows. */
#define N_VARIOGRAM_SPECS 34
#define N_VALIDATION_SPECS 38

static const QdParamChoice kinds[] = {
  { "ordinary", N_ ("Ordinary") },
  { "simple", N_ ("Simple") },
  { "universal", N_ ("Universal") },
  { 0 },
};

static const QdParamChoice layers[] = {
  { "prediction", N_ ("Prediction") },
  { "deviation", N_ ("Standard deviation") },
  { "exceedance", N_ ("Exceedance") },
  { "devices", N_ ("Device split") },
  { 0 },
};

static const QdParamChoice precisions[] = {
  { "double", N_ ("Double") },
  { "single", N_ ("Single") },
  { 0 },
};

static const QdParamChoice splits[] = {
  { "density", N_ ("By density") },
  { "rows", N_ ("By rows") },
  { 0 },
};

static const QdParamChoice estimates[] = {
  { "median", N_ ("Median") },
  { "mean", N_ ("Mean") },
  { 0 },
};

static const QdParamChoice non_detect_rules[] = {
  { "half", N_ ("Half the limit") },
  { "limit", N_ ("The limit") },
  { "zero", N_ ("Zero") },
  { "skip", N_ ("Skip the row") },
  { 0 },
};

static const QdParamChoice repeat_rules[] = {
  { "mean", N_ ("Mean") },
  { "max", N_ ("Highest") },
  { "first", N_ ("First row") },
  { "last", N_ ("Last row") },
  { 0 },
};

static const QdParamChoice stray_rules[] = {
  { "skip", N_ ("Skip") },
  { "keep", N_ ("Keep") },
  { 0 },
};

static const QdParamChoice decimal_marks[] = {
  { "point", N_ ("Point") },
  { "comma", N_ ("Comma") },
  { 0 },
};

static gboolean
check_anisotropy (const double *numbers, const char *text, GError **error)
{
  return (numbers[1] >= 1e-6 && numbers[1] <= 1)
         || qd_fail (
             error, QD_ERROR_USAGE,
             _ ("The anisotropy “%s” is not ANGLE,RATIO with a ratio above 0 and at most 1."),
             text);
}

static gboolean
check_place (const double *place, const char *text, GError **error)
{
  return MAX (fabs (place[0]), fabs (place[1])) <= QD_KRIGING_MAX_EDGE
         || qd_fail (error, QD_ERROR_USAGE,
                     _ ("“%s” is not a place. Give it as X,Y, with the longitude first."), text);
}

static gboolean
check_limits (const double *limits, const char *text, GError **error)
{
  return (limits[0] < limits[1] && isfinite (limits[1] - limits[0]))
         || qd_fail (error, QD_ERROR_USAGE,
                     _ ("The colour limits “%s” are not LOW,HIGH with the lower one first."), text);
}

static const QdParamSpec specs[] = {
  { "x", N_ ("X"), N_ ("Column of eastings or longitudes, by name or number"), QD_PARAM_STRING,
    AT (samples.x), .metavar = "COLUMN", .flags = READING },
  { "y", N_ ("Y"), N_ ("Column of northings or latitudes"), QD_PARAM_STRING, AT (samples.y),
    .metavar = "COLUMN", .flags = READING },
  { "value", N_ ("Value"), N_ ("Column of measured values"), QD_PARAM_STRING, AT (samples.value),
    .metavar = "COLUMN", .flags = READING },
  { "layer", N_ ("Layer"), N_ ("Layer of a GIS file, or sheet of a spreadsheet"), QD_PARAM_STRING,
    AT (table.layer), .metavar = "NAME", .flags = READING },
  QD_ENCODING_PARAM (AT (table.encoding), N_ ("Encoding of a table in text; UTF-8 when absent")),
  { "decimal", N_ ("Decimal mark"), N_ ("The table’s decimal mark, where its numbers do not tell"),
    QD_PARAM_CHOICE, AT (table.decimal), .choices = decimal_marks, .flags = READING },
  { "crs", N_ ("Coordinate system"), N_ ("What the coordinates are in, such as EPSG:32632"),
    QD_PARAM_STRING, AT (samples.crs), .metavar = "CRS", .flags = READING },
  { "to-crs", N_ ("Convert to"),
    N_ ("Convert the places to this coordinate system, and krige there"), QD_PARAM_STRING,
    AT (samples.to_crs), .metavar = "CRS", .flags = READING },
  { "lonlat", N_ ("Longitude and latitude"), N_ ("Coordinates are degrees; distances are in km"),
    QD_PARAM_FLAG, AT (samples.lonlat), .flags = READING },
  { "planar", N_ ("Planar"), N_ ("Coordinates lie on a plane"), QD_PARAM_FLAG, AT (samples.planar),
    .flags = READING },
  { "where", N_ ("Rows"),
    N_ ("Use only rows with this value, or with one in LOW..HIGH; repeatable"), QD_PARAM_LIST,
    AT (table.where), .metavar = "COLUMN=VALUE", .flags = READING },
  { "by", NULL, N_ ("One result for each value of this column, which replaces {} in -o"),
    QD_PARAM_STRING, AT (by), .metavar = "COLUMN", .flags = QD_PARAM_PER_FILE },
  { "repeats", N_ ("Repeated places"), N_ ("What stands for several rows at one place"),
    QD_PARAM_CHOICE, AT (samples.repeats), .choices = repeat_rules, .flags = READING },
  { "strays", N_ ("Stray places"), N_ ("What to do with a few rows that lie far from all others"),
    QD_PARAM_CHOICE, AT (samples.strays), .choices = stray_rules, .flags = READING },
  { "nodata", N_ ("No-data codes"), N_ ("Skip rows that have this value; repeatable"),
    QD_PARAM_LIST, AT (samples.nodata), .metavar = "V", .flags = READING },
  { "keep-codes", N_ ("Keep values like −9999"),
    N_ ("Take values that look like no-data codes as measurements"), QD_PARAM_FLAG,
    AT (samples.keep_codes), .flags = READING },
  { "skip-text", N_ ("Skip text values"), N_ ("Skip rows with text for a value, however many"),
    QD_PARAM_FLAG, AT (samples.skip_text), .flags = READING },
  { "non-detects", N_ ("Non-detects"), N_ ("What stands for a result such as <0.5"),
    QD_PARAM_CHOICE, AT (samples.non_detects), "half", .choices = non_detect_rules,
    .flags = READING },
  { "negative-limits", N_ ("Negatives are non-detects"), N_ ("Read a value such as -0.5 as <0.5"),
    QD_PARAM_FLAG, AT (samples.negative_limits), .flags = READING },
  { "detection-limit", N_ ("Detection limit"), N_ ("The limit of non-detects that state none"),
    QD_PARAM_DOUBLE, AT (samples.detection_limit), NULL, "V", 0, 1e100, .flags = READING },
  { "log", N_ ("Logarithm"), N_ ("Work on the natural logarithm of the values"), QD_PARAM_FLAG,
    AT (samples.log), .flags = READING },
  { "log-offset", N_ ("Offset"), N_ ("Add this to each value before taking its logarithm"),
    QD_PARAM_DOUBLE, AT (samples.log_offset), "0", "V", -1e100, 1e100, .flags = READING },
  { "cutoff", N_ ("Cutoff"), N_ ("Longest distance in the variogram"), QD_PARAM_DOUBLE,
    AT (bins.cutoff), NULL, "D", G_MINDOUBLE, INFINITY, .flags = QD_PARAM_PER_FILE },
  { "width", N_ ("Bin width"), N_ ("Width of the variogram’s bins"), QD_PARAM_DOUBLE,
    AT (bins.width), NULL, "D", G_MINDOUBLE, INFINITY, .flags = QD_PARAM_PER_FILE },
  { "direction", N_ ("Direction"), N_ ("Use only pairs in this direction, clockwise from north"),
    QD_PARAM_DOUBLE, AT (bins.direction), NULL, "DEGREES", -360, 360, .flags = QD_PARAM_PER_FILE },
  { "tolerance", N_ ("Tolerance"), N_ ("How far pairs may turn from that direction"),
    QD_PARAM_DOUBLE, AT (bins.tolerance), "22.5", "DEGREES", 0, 90 },
  { "kind", N_ ("Kind"), N_ ("The mean is unknown, given, or a plane"), QD_PARAM_CHOICE,
    AT (trend.kind), "ordinary", .choices = kinds, .flags = QD_PARAM_PER_FILE },
  { "model", N_ ("Shape"), N_ ("Shape of the variogram; the best fit when absent"), QD_PARAM_CHOICE,
    AT (model.shape), .choices = qd_kriging_shapes, .flags = QD_PARAM_PER_FILE },
  { "nugget", N_ ("Nugget"), N_ ("Semivariance just above distance zero; fitted when absent"),
    QD_PARAM_DOUBLE, AT (model.nugget), NULL, "V", 0, 1e200, .flags = SWEPT },
  { "psill", N_ ("Partial sill"), N_ ("The sill less the nugget; fitted when absent"),
    QD_PARAM_DOUBLE, AT (model.psill), NULL, "V", 0, 1e200, .flags = SWEPT },
  { "range", N_ ("Range"), N_ ("Range parameter, as gstat defines it; fitted when absent"),
    QD_PARAM_DOUBLE, AT (model.range), NULL, "D", 1e-30, 1e30, .flags = SWEPT },
  { "kappa", N_ ("Smoothness"), N_ ("Smoothness of the Matérn model; fitted when absent"),
    QD_PARAM_DOUBLE, AT (model.kappa), NULL, "K", QD_MATERN_MIN_KAPPA, QD_MATERN_MAX_KAPPA,
    .flags = SWEPT },
  { "anisotropy", N_ ("Anisotropy"),
    N_ ("Long axis clockwise from north, and short over long range"), QD_PARAM_PAIR,
    AT (model.anisotropy), NULL, "ANGLE,RATIO", .flags = QD_PARAM_PER_FILE,
    .check = check_anisotropy },
  { "mean", N_ ("Mean"), N_ ("Known mean for simple kriging; that of the samples when absent"),
    QD_PARAM_DOUBLE, AT (trend.mean), NULL, "M", -1e100, 1e100, .flags = QD_PARAM_PER_FILE },

  { "nmax", N_ ("Neighbours"),
    N_ ("Nearest samples used for each cell, or 0 for all; chosen to suit the samples when absent"),
    QD_PARAM_INT, AT (neighbourhood.nmax), NULL, "N", 0, QD_KRIGING_MAX_NEIGHBOURS,
    .flags = SWEPT },
  { "per-quadrant", N_ ("Neighbours per quadrant"),
    N_ ("Use this many of the nearest samples in each quadrant round a cell"), QD_PARAM_INT,
    AT (neighbourhood.per_quadrant), NULL, "N", 1, QD_KRIGING_MAX_PER_QUADRANT,
    .flags = QD_PARAM_PER_FILE },
  { "nmin", N_ ("Fewest neighbours"), N_ ("Leave a cell empty if it has fewer"), QD_PARAM_INT,
    AT (neighbourhood.nmin), "0", "N", 0, QD_KRIGING_MAX_NEIGHBOURS, .flags = QD_PARAM_PER_FILE },
  { "maxdist", N_ ("Search radius"), N_ ("Use only samples within this distance"), QD_PARAM_DOUBLE,
    AT (neighbourhood.maxdist), NULL, "D", G_MINDOUBLE, INFINITY, .flags = QD_PARAM_PER_FILE },

  { "extent", N_ ("Extent"), N_ ("Outer edges of the grid; those of the samples when absent"),
    QD_PARAM_EXTENT, AT (grid.extent), .metavar = "XMIN,YMIN,XMAX,YMAX",
    .flags = QD_PARAM_PER_FILE },
  { "size", N_ ("Grid size"),
    N_ ("Columns and rows of the grid; square cells within 1280x800 when absent"), QD_PARAM_SIZE,
    AT (grid.size), NULL, "WxH", 1, QD_KRIGING_MAX_SIDE },
  { "cell-size", N_ ("Cell size"),
    N_ ("Side of square cells, in the coordinates’ units; overrides the grid size"),
    QD_PARAM_DOUBLE, AT (grid.cell_size), NULL, "D", 1e-9, 1e12, .flags = QD_PARAM_PER_FILE },
  { "hull", N_ ("Mask to hull"), N_ ("Leave cells outside the samples’ convex hull empty"),
    QD_PARAM_FLAG, AT (surface.hull) },
  { "cross-validate", N_ ("Cross-validate"),
    N_ ("Predict each sample from the others, and report the errors"), QD_PARAM_FLAG,
    AT (cross_validate), .flags = QD_PARAM_PRESENTS },
  { "weights-at", N_ ("Weights at"), N_ ("Report the neighbours of this place and their weights"),
    QD_PARAM_PAIR, AT (figure.weights_at), NULL, "X,Y", .flags = DRAWN, .check = check_place },
  { "precision", N_ ("Precision"),
    N_ ("Single suits GPUs with slow doubles or none. Its error stays under 1e-4 of the data’s spread"),
    QD_PARAM_CHOICE, AT (surface.precision), "double", .choices = precisions },
  { "split", N_ ("Hybrid split"), N_ ("How the hybrid backend divides the blocks"), QD_PARAM_CHOICE,
    AT (surface.split), "density", .choices = splits },
  { "no-sharing", N_ ("Share no systems"), N_ ("On a device, solve a system for every cell"),
    QD_PARAM_FLAG, AT (surface.no_sharing) },
  { "back-transform", N_ ("Back-transform"),
    N_ ("With logarithms, give results in the units of the values"), QD_PARAM_FLAG,
    AT (figure.units.back_transform), .flags = QD_PARAM_PER_FILE },
  { "estimate", N_ ("Estimate"), N_ ("What a back-transformed prediction is"), QD_PARAM_CHOICE,
    AT (figure.units.estimate), "median", .choices = estimates },
  { "floor", N_ ("Floor"), N_ ("Raise lower predictions to this value, such as 0"), QD_PARAM_DOUBLE,
    AT (figure.units.floor), NULL, "V", -1e100, 1e100, .flags = DRAWN },
  { "show", N_ ("Show"), N_ ("What a figure or a file of contours shows"), QD_PARAM_CHOICE,
    AT (figure.show), "prediction", .choices = layers, .flags = QD_PARAM_PRESENTS },
  { "threshold", N_ ("Threshold"), N_ ("Add the probability of exceeding this value"),
    QD_PARAM_DOUBLE, AT (figure.units.threshold), NULL, "V", -1e100, 1e100,
    .flags = DRAWN | QD_PARAM_SLIDER },
  { "interval", N_ ("Contour interval"), N_ ("Step between contours; a round one when absent"),
    QD_PARAM_DOUBLE, AT (figure.interval), NULL, "V", G_MINDOUBLE, INFINITY, .flags = DRAWN },
  { "limits", N_ ("Colour limits"), N_ ("The ends of a figure’s colour scale"), QD_PARAM_PAIR,
    AT (figure.limits), NULL, "LOW,HIGH", .flags = DRAWN, .check = check_limits },
  { "no-contours", N_ ("Hide contours"), N_ ("Leave the contours out of a figure"), QD_PARAM_FLAG,
    AT (figure.no_contours), .flags = QD_PARAM_PRESENTS },
  { "no-fade", N_ ("Show far cells"), N_ ("In a figure, do not fade cells far from any sample"),
    QD_PARAM_FLAG, AT (figure.no_fade), .flags = QD_PARAM_PRESENTS },
  { "no-samples", N_ ("Hide samples"), N_ ("Leave the samples out of a figure"), QD_PARAM_FLAG,
    AT (figure.no_samples), .flags = QD_PARAM_PRESENTS },
};

const QdParamTable qd_kriging_params = QD_PARAM_TABLE (QdKrigingParams, specs);
const QdParamTable qd_variogram_params = { specs, N_VARIOGRAM_SPECS, sizeof (QdKrigingParams) };
const QdParamTable qd_validation_params = { specs, N_VALIDATION_SPECS, sizeof (QdKrigingParams) };

QdBinParams
qd_kriging_params_get_bins (const QdKrigingParams *params, gboolean is_local)
{
  QdBinParams bins = params->bins;

  bins.detrends = params->trend.kind == QD_KRIGING_UNIVERSAL;
  bins.allows_close_up = is_local;
  /* The range of an anisotropic model is the one along its long axis. */
  if (isnan (bins.direction) && params->model.anisotropy.ratio < 1)
    bins.direction = params->model.anisotropy.angle;
  return bins;
}

gboolean
qd_kriging_params_check (const QdKrigingParams *params, const QdSamples *samples, GError **error)
{
  if (samples->lonlat && fabs (params->figure.weights_at.y) > 90)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("The weights are asked for at latitude %g, but latitudes end at ±90°. Give the longitude first."),
        params->figure.weights_at.y);
  return qd_neighbourhood_check (samples, &params->neighbourhood, error)
         && (isnan (params->trend.mean) || params->trend.kind == QD_KRIGING_SIMPLE
             || qd_fail (error, QD_ERROR_USAGE, _ ("Only simple kriging takes a mean.")));
}
