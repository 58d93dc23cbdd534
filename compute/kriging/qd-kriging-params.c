#include "qd-kriging-params.h"

#include "qd-encoding.h"
#include "qd-kriging-tables.h"
#include "qd-map-layer.h"
#include "qd-matern.h"

#define AT(field) offsetof (QdKrigingParams, field)
#define READING (QD_PARAM_RELOADS | QD_PARAM_PER_FILE)
#define SWEPT (QD_PARAM_SLIDER | QD_PARAM_PER_FILE)
#define DRAWN (QD_PARAM_PRESENTS | QD_PARAM_PER_FILE)

/* The smaller commands take the first so many rows. The very first is the variogram's own. */
#define N_VARIOGRAM_SPECS 44
#define N_VALIDATION_SPECS (N_VARIOGRAM_SPECS + 4)
#define N_KRIGING_SPECS (G_N_ELEMENTS (specs) - 5)

static const QdParamChoice kinds[] = {
  { "ordinary", N_ ("Ordinary") },
  { "simple", N_ ("Simple") },
  { "universal", N_ ("Universal") },
  { 0 },
};

static const QdParamChoice layers[] = {
  { "prediction", N_ ("Prediction") }, { "deviation", N_ ("Standard deviation") },
  { "exceedance", N_ ("Exceedance") }, { "devices", N_ ("Device split") },
  { "quantile", N_ ("Quantile") },     { 0 },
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

static guint
count_numbers (const double *numbers)
{
  guint n = 0;

  while (!isnan (numbers[n]))
    n++;
  return n;
}

static gboolean
check_block (const double *sides, const char *text, GError **error)
{
  return (sides[0] > 0 && sides[1] > 0 && !(sides[2] <= 0) && isnan (sides[3]))
         || qd_fail (error, QD_ERROR_USAGE, _ ("The block “%s” is not two or three sides above 0."),
                     text);
}

static gboolean
check_block_points (const double *counts, const char *text, GError **error)
{
  const guint n = count_numbers (counts);
  gboolean are_whole = n == 2 || n == 3;

  for (guint i = 0; i < n; i++)
    are_whole &= counts[i] == floor (counts[i]);
  return are_whole
         || qd_fail (error, QD_ERROR_USAGE,
                     _ ("“%s” is not a number of points such as 4x4 or 4x4x2."), text);
}

static gboolean
check_quantiles (const double *probabilities, const char *text, GError **error)
{
  const guint n = count_numbers (probabilities);
  gboolean are_valid = n > 0 && n <= QD_KRIGING_MAX_QUANTILES;

  for (guint i = 0; i < n; i++)
    for (guint j = 0; j < i; j++)
      are_valid &= fabs (probabilities[i] - probabilities[j]) > 1e-9;
  for (guint i = 0; i < n; i++)
    are_valid &= probabilities[i] > 0 && probabilities[i] < 1;
  return are_valid
         || qd_fail (
             error, QD_ERROR_USAGE,
             _ ("“%s” is not up to %d different probabilities between 0 and 1, such as 0.05,0.5,0.95."),
             text, QD_KRIGING_MAX_QUANTILES);
}

static gboolean
check_section (const double *ends, const char *text, GError **error)
{
  return (count_numbers (ends) == 4 && (ends[0] != ends[2] || ends[1] != ends[3]))
         || qd_fail (error, QD_ERROR_USAGE,
                     _ ("The section “%s” is not X,Y,X,Y with two different ends."), text);
}

static gboolean
check_camera (const double *numbers, const char *text, GError **error)
{
  return (numbers[1] >= 0 && numbers[1] <= 90 && !(numbers[2] <= 0) && count_numbers (numbers) <= 3)
         || qd_fail (
             error, QD_ERROR_USAGE,
             _ ("The camera “%s” is not BEARING,DIP with a dip from 0 to 90, and perhaps a zoom above 0."),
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
  { "map", NULL, N_ ("Make a variogram map: the semivariance in square cells of the lag"),
    QD_PARAM_FLAG, AT (is_map) },

  { "x", N_ ("X"), N_ ("Column of eastings or longitudes, by name or number"), QD_PARAM_STRING,
    AT (samples.x), .metavar = "COLUMN", .flags = READING },
  { "y", N_ ("Y"), N_ ("Column of northings or latitudes"), QD_PARAM_STRING, AT (samples.y),
    .metavar = "COLUMN", .flags = READING },
  { "z", N_ ("Z"), N_ ("Column of heights, to krige in three dimensions"), QD_PARAM_STRING,
    AT (samples.z), .metavar = "COLUMN", .flags = READING },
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
  { "indicator", N_ ("Indicator above"),
    N_ ("Work on 1 where the value is above this limit, and 0 elsewhere"), QD_PARAM_DOUBLE,
    AT (samples.indicator), NULL, "LIMIT", -1e100, 1e100, .flags = READING },
  { "normal-scores", N_ ("Normal scores"),
    N_ ("Work on the normal scores of the values, and add quantiles"), QD_PARAM_FLAG,
    AT (samples.normal_scores), .flags = READING },
  { "decluster", N_ ("Decluster"), N_ ("Give clustered samples less weight in the normal scores"),
    QD_PARAM_FLAG, AT (samples.decluster), .flags = READING },
  { "leave-out", N_ ("Left out"), N_ ("Leave out the row on this line of the table; repeatable"),
    QD_PARAM_LIST, AT (samples.leave_out), .metavar = "LINE", .flags = READING },
  { "error-column", N_ ("Error column"), N_ ("Column of each measurement’s error variance"),
    QD_PARAM_STRING, AT (samples.error_column), .metavar = "COLUMN", .flags = READING },
  { "drift", N_ ("External drift"),
    N_ ("A column that the mean follows, and the raster that has it at the cells; repeatable"),
    QD_PARAM_LIST, AT (samples.drift), .metavar = "COLUMN=RASTER", .flags = READING },
  { "cutoff", N_ ("Cutoff"), N_ ("Longest distance in the variogram"), QD_PARAM_DOUBLE,
    AT (bins.cutoff), NULL, "D", G_MINDOUBLE, INFINITY, .flags = QD_PARAM_PER_FILE },
  { "width", N_ ("Bin width"), N_ ("Width of the variogram’s bins"), QD_PARAM_DOUBLE,
    AT (bins.width), NULL, "D", G_MINDOUBLE, INFINITY, .flags = QD_PARAM_PER_FILE },
  { "direction", N_ ("Direction"), N_ ("Use only pairs in this direction, clockwise from north"),
    QD_PARAM_DOUBLE, AT (bins.direction), NULL, "DEGREES", -360, 360, .flags = QD_PARAM_PER_FILE },
  { "dip", N_ ("Dip"), N_ ("In three dimensions, use only pairs that rise at this angle"),
    QD_PARAM_DOUBLE, AT (bins.dip), NULL, "DEGREES", -90, 90, .flags = QD_PARAM_PER_FILE },
  { "tolerance", N_ ("Tolerance"), N_ ("How far pairs may turn from that direction"),
    QD_PARAM_DOUBLE, AT (bins.tolerance), "22.5", "DEGREES", 0, 90 },
  { "kind", N_ ("Kind"),
    N_ ("The mean is unknown, given, or a plane; ordinary when absent, or simple for normal scores"),
    QD_PARAM_CHOICE, AT (trend.kind), .choices = kinds, .flags = QD_PARAM_PER_FILE },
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
    N_ ("Long axis clockwise from north, and short over long range; 0,1 for none"),
    QD_PARAM_NUMBERS, AT (model.anisotropy), NULL, "ANGLE,RATIO", -INFINITY, INFINITY,
    .flags = QD_PARAM_PER_FILE, .check = qd_anisotropy_check },
  { "structure", N_ ("Structures"), N_ ("One structure of a nested model; repeatable"),
    QD_PARAM_LIST, AT (model.structures), .metavar = "TYPE,PSILL,RANGE[,ANISOTROPY]",
    .flags = QD_PARAM_PER_FILE },
  { "error-variance", N_ ("Error variance"),
    N_ ("Variance of the error of every measurement, beside the nugget"), QD_PARAM_DOUBLE,
    AT (model.error_variance), NULL, "V", 0, 1e200, .flags = QD_PARAM_PER_FILE },
  { "mean", N_ ("Mean"), N_ ("Known mean for simple kriging; that of the samples when absent"),
    QD_PARAM_DOUBLE, AT (trend.mean), NULL, "M", -1e100, 1e100, .flags = QD_PARAM_PER_FILE },

  { "nmax", N_ ("Neighbours"),
    N_ ("Nearest samples used for each cell, or 0 for all; chosen to suit the samples when absent"),
    QD_PARAM_INT, AT (neighbourhood.nmax), NULL, "N", 0, QD_KRIGING_MAX_NEIGHBOURS,
    .flags = SWEPT },
  { "per-quadrant", N_ ("Neighbours per quadrant"),
    N_ ("Use this many of the nearest samples in each quadrant round a cell, or each octant"),
    QD_PARAM_INT, AT (neighbourhood.per_quadrant), NULL, "N", 1, QD_KRIGING_MAX_PER_QUADRANT,
    .flags = QD_PARAM_PER_FILE },
  { "nmin", N_ ("Fewest neighbours"), N_ ("Leave a cell empty if it has fewer"), QD_PARAM_INT,
    AT (neighbourhood.nmin), "0", "N", 0, QD_KRIGING_MAX_NEIGHBOURS, .flags = QD_PARAM_PER_FILE },
  { "maxdist", N_ ("Search radius"), N_ ("Use only samples within this distance"), QD_PARAM_DOUBLE,
    AT (neighbourhood.maxdist), NULL, "D", G_MINDOUBLE, INFINITY, .flags = QD_PARAM_PER_FILE },

  { "extent", N_ ("Extent"), N_ ("Outer edges of the grid; those of the samples when absent"),
    QD_PARAM_EXTENT, AT (grid.extent), .metavar = "XMIN,YMIN,XMAX,YMAX",
    .flags = QD_PARAM_PER_FILE | QD_PARAM_HAS_DEPTH },
  { "size", N_ ("Grid size"),
    N_ ("Columns and rows of the grid; square cells within 1280x800 when absent"), QD_PARAM_SIZE,
    AT (grid.size), NULL, "WxH", 1, QD_KRIGING_MAX_SIDE, .flags = QD_PARAM_HAS_DEPTH },
  { "cell-size", N_ ("Cell size"),
    N_ ("Side of square cells, in the coordinates’ units; overrides the grid size"),
    QD_PARAM_DOUBLE, AT (grid.cell_size), NULL, "D", 1e-9, 1e12, .flags = QD_PARAM_PER_FILE },
  { "cell-height", N_ ("Cell height"),
    N_ ("Height of the cells of a volume; overrides the number of levels"), QD_PARAM_DOUBLE,
    AT (grid.cell_height), NULL, "D", 1e-9, 1e12, .flags = QD_PARAM_PER_FILE },
  { "at", N_ ("Points"), N_ ("Predict at the places in this table instead of on a grid"),
    QD_PARAM_PATH, AT (site.at), .metavar = "POINTS", .flags = READING },
  { "mask", N_ ("Boundary"), N_ ("Keep the cells inside these polygons, and report their mean"),
    QD_PARAM_PATH, AT (site.mask), .metavar = "POLYGONS", .flags = READING },
  { "at-layer", N_ ("Layer of the points"), N_ ("Layer or sheet of the file of points"),
    QD_PARAM_STRING, AT (site.at_layer), .metavar = "NAME", .flags = READING },
  { "mask-layer", N_ ("Layer of the boundary"), N_ ("Layer of the file of polygons"),
    QD_PARAM_STRING, AT (site.mask_layer), .metavar = "NAME", .flags = READING },
  { "empty-gaps", NULL, N_ ("Leave cells empty where the drift’s raster has no value"),
    QD_PARAM_FLAG, AT (site.empty_gaps), .flags = READING },
  { "block", N_ ("Block"), N_ ("Predict the mean of a block with these sides round each place"),
    QD_PARAM_NUMBERS, AT (surface.block), NULL, "DX,DY[,DZ]", 0, 1e12, .flags = QD_PARAM_PER_FILE,
    .check = check_block },
  { "block-points", N_ ("Points in a block"),
    N_ ("Evenly spaced points that stand for a block; four Gauss points a side when absent"),
    QD_PARAM_NUMBERS, AT (surface.block_points), NULL, "NXxNY[xNZ]", 1, 32,
    .flags = QD_PARAM_PER_FILE, .check = check_block_points },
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
    N_ ("With logarithms or normal scores, give results in the units of the values"), QD_PARAM_FLAG,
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
  { "quantiles", N_ ("Quantiles"),
    N_ ("Add the values that are not exceeded with these probabilities"), QD_PARAM_NUMBERS,
    AT (figure.units.quantiles), NULL, "P,P,…", 0, 1, .flags = QD_PARAM_PRESENTS,
    .check = check_quantiles },
  { "level", N_ ("Level"), N_ ("The height at which a figure cuts a volume"), QD_PARAM_DOUBLE,
    AT (figure.cut.level), NULL, "Z", -1e16, 1e16, .flags = DRAWN | QD_PARAM_SLIDER },
  { "section", N_ ("Section"),
    N_ ("The ends of the upright cut that a figure makes through a volume"), QD_PARAM_NUMBERS,
    AT (figure.cut.section), NULL, "X,Y,X,Y", -1e16, 1e16, .flags = DRAWN, .check = check_section },
  { "exaggeration", N_ ("Vertical exaggeration"),
    N_ ("How much a figure stretches the heights of a volume; enough to see them when absent"),
    QD_PARAM_DOUBLE, AT (figure.cut.exaggeration), NULL, "FACTOR", 1e-6, 1e6, .flags = DRAWN },
  { "in-3d", NULL,
    N_ ("Draw a figure in three dimensions: a relief, or the holes, slices and blocks of a volume"),
    QD_PARAM_FLAG, AT (figure.in_3d), .flags = QD_PARAM_PRESENTS },
  { "camera", NULL,
    N_ ("Draw in three dimensions, looking along this bearing and this far down, in degrees"),
    QD_PARAM_NUMBERS, AT (figure.camera), NULL, "BEARING,DIP[,ZOOM]", -360, 360,
    .flags = QD_PARAM_PRESENTS, .check = check_camera },
  { "no-blocks", N_ ("Hide blocks"),
    N_ ("In three dimensions, leave out the blocks above the threshold"), QD_PARAM_FLAG,
    AT (figure.no_blocks), .flags = QD_PARAM_PRESENTS },
  { "title", N_ ("Title"), N_ ("Title of a figure or a report"), QD_PARAM_STRING, AT (figure.title),
    .metavar = "TEXT", .flags = DRAWN },
  { "units", N_ ("Units"), N_ ("What the values are measured in, for labels and metadata"),
    QD_PARAM_STRING, AT (figure.unit), .metavar = "TEXT", .flags = DRAWN },
  { "length-unit", N_ ("Unit of length"),
    N_ ("What coordinates without a system are in, for the scale bar and for areas"),
    QD_PARAM_CHOICE, AT (figure.length_unit), .choices = qd_length_units, .flags = DRAWN },
  { "colour-map", N_ ("Colour map"), N_ ("The colours of a figure"), QD_PARAM_CHOICE,
    AT (figure.colours), .choices = qd_map_colours, .flags = QD_PARAM_PRESENTS },
  { "log-scale", N_ ("Logarithmic colours"), N_ ("Give a figure a logarithmic colour scale"),
    QD_PARAM_FLAG, AT (figure.log_scale), .flags = DRAWN },
  { "contours", N_ ("Contour levels"),
    N_ ("Draw contours at these values, in place of an interval"), QD_PARAM_NUMBERS,
    AT (figure.contours), NULL, "V,V,…", -1e100, 1e100, .flags = DRAWN },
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
  { "no-scale-bar", N_ ("Hide scale bar"), N_ ("Leave the scale bar out of a figure"),
    QD_PARAM_FLAG, AT (figure.no_scale_bar), .flags = QD_PARAM_PRESENTS },
  { "no-coast", N_ ("Hide coast"), N_ ("Leave the coast out of a map in longitude and latitude"),
    QD_PARAM_FLAG, AT (figure.no_coast), .flags = QD_PARAM_PRESENTS },

  { "realisations", N_ ("Realisations"), N_ ("How many fields to draw"), QD_PARAM_INT,
    AT (simulation.realisations), "100", "N", 1, 1000000 },
  { "seed", N_ ("Seed"), N_ ("The same seed draws the same fields"), QD_PARAM_INT,
    AT (simulation.seed), "1", "N", 0, G_MAXINT },
  { "no-scores", NULL,
    N_ ("Simulate the values themselves, where a fitted model would take their normal scores"),
    QD_PARAM_FLAG, AT (no_scores) },
  { "show-realisation", NULL,
    N_ ("Write or draw this one realisation, from 1, in place of the summary of all"), QD_PARAM_INT,
    AT (simulation.shown), NULL, "K", 1, 1000000 },
};

#define TABLE(first, n)                                                                            \
  {                                                                                                \
    specs + (first), n, sizeof (QdKrigingParams)                                                   \
  }

const QdParamTable qd_simulation_params = TABLE (1, G_N_ELEMENTS (specs) - 1);
const QdParamTable qd_kriging_params = TABLE (1, N_KRIGING_SPECS);
const QdParamTable qd_variogram_params = TABLE (0, 1 + N_VARIOGRAM_SPECS);
const QdParamTable qd_validation_params = TABLE (1, N_VALIDATION_SPECS);

QdBinParams
qd_kriging_params_get_bins (const QdKrigingParams *params, gboolean is_local)
{
  QdBinParams bins = params->bins;
  QdVariogramModel model;

  bins.long_axis = qd_variogram_model_read (&model, &params->model, TRUE, NULL)
                       ? qd_variogram_model_get_long_axis (&model)
                       : NAN;
  bins.detrends = params->trend.kind == QD_KRIGING_UNIVERSAL;
  bins.allows_close_up = is_local;
  bins.seeks_anisotropy = isnan (bins.direction) && qd_variogram_model_is_open (&params->model);
  return bins;
}

/* Simple kriging of normal scores returns to 0 away from the samples, which is too soon if the
 * model is only that of short distances. */
QdTrendParams
qd_kriging_params_get_trend (const QdKrigingParams *params, const QdVariogramFit *fit)
{
  QdTrendParams trend = params->trend;

  if (trend.kind == QD_PARAM_UNSET && isnan (trend.mean)
      && !qd_variogram_model_is_given (&params->model)
      && (fit->empirical->is_close_up || fit->model.has_no_sill))
    trend.kind = QD_KRIGING_ORDINARY;
  return trend;
}

gboolean
qd_kriging_params_check_predictor (const QdKrigingParams *params,
                                   const QdSamples *samples,
                                   GError **error)
{
  return qd_neighbourhood_check (samples, &params->neighbourhood, error)
         && qd_kriging_check_trend (samples, &params->trend, error);
}

gboolean
qd_kriging_params_check (const QdKrigingParams *params, const QdSamples *samples, GError **error)
{
  if (samples->lonlat && fabs (params->figure.weights_at.y) > 90)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("The weights are asked for at latitude %g, but latitudes end at ±90°. Give the longitude first."),
        params->figure.weights_at.y);
  if (!samples->is_3d && (!isnan (params->figure.cut.level) || params->figure.cut.section.n > 0))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("Only a volume has levels and sections. Name the column of heights."));
  if (params->site.at != NULL && !isnan (params->figure.weights_at.x)
      && (samples->is_3d || samples->n_drift_variables > 0))
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("The weights take their height and their drift from a grid, so they cannot go with listed points here."));
  return qd_kriging_params_check_predictor (params, samples, error)
         && qd_kriging_units_check (samples, &params->figure.units, error)
         && qd_kriging_check_block (
             samples, &params->surface.block, &params->surface.block_points,
             params->figure.units.back_transform
                 || (params->samples.log && qd_kriging_wants_exceedance (&params->figure)),
             error);
}

gboolean
qd_kriging_params_imply_scores (const QdKrigingParams *params)
{
  const QdSampleParams *samples = &params->samples;
  const QdVariogramModelParams *model = &params->model;
  gboolean has_sill = !isnan (model->psill);

  for (char **text = model->structures; text != NULL && *text != NULL; text++)
    {
      QdStructure structure;
      guint n_anisotropy;

      has_sill |=
          qd_structure_parse (&structure, &n_anisotropy, *text, NULL) && !isnan (structure.psill);
    }
  return !params->no_scores && !has_sill && !(model->nugget > 0) && !(model->error_variance > 0)
         && isnan (params->trend.mean) && samples->error_column == NULL && !samples->log
         && isnan (samples->indicator);
}

gboolean
qd_kriging_params_take_scores (QdKrigingParams *params)
{
  if (params->samples.normal_scores || !qd_kriging_params_imply_scores (params))
    return FALSE;
  params->samples.normal_scores = params->samples.decluster = TRUE;
  return TRUE;
}
