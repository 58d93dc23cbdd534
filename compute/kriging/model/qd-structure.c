#include "qd-structure.h"

#include "qd-kriging-search.h"
#include "qd-matern.h"
#include "qd-text.h"

#define OPEN "auto"

const QdParamChoice qd_kriging_shapes[] = {
  { "sph", N_ ("Spherical") },
  { "exp", N_ ("Exponential") },
  { "gau", N_ ("Gaussian") },
  { "mat", N_ ("Matérn") },
  { 0 },
};

QdAnisotropy
qd_anisotropy_from_numbers (const double *numbers, guint n)
{
  if (n == 5)
    return (QdAnisotropy){ numbers[0], numbers[3], numbers[1], numbers[2], numbers[4] };
  return n == 2 ? (QdAnisotropy){ numbers[0], numbers[1], 0, 0, 1 } : QD_ISOTROPY;
}

QdNumbers
qd_anisotropy_to_numbers (const QdAnisotropy *anisotropy)
{
  const QdAnisotropy a = *anisotropy;

  if (a.vertical_ratio < 1 || (a.ratio < 1 && (a.dip != 0 || a.tilt != 0)))
    return (QdNumbers){ { a.angle, a.dip, a.tilt, a.ratio, a.vertical_ratio }, 5 };
  return a.ratio < 1 ? (QdNumbers){ { a.angle, a.ratio }, 2 } : (QdNumbers){ 0 };
}

gboolean
qd_anisotropy_check (const double *numbers, const char *text, GError **error)
{
  QdAnisotropy anisotropy;
  guint n = 0;

  while (!isnan (numbers[n]))
    n++;
  anisotropy = qd_anisotropy_from_numbers (numbers, n);
  return ((n == 2 || n == 5) && MIN (anisotropy.ratio, anisotropy.vertical_ratio) >= 1e-6
          && MAX (anisotropy.ratio, anisotropy.vertical_ratio) <= 1)
         || qd_fail (
             error, QD_ERROR_USAGE,
             n > 2 ? _ (
                 "The anisotropy “%s” is not ANGLE,DIP,TILT,RATIO,RATIO with ratios above 0 and at most 1.")
                   : _ (
                       "The anisotropy “%s” is not ANGLE,RATIO with a ratio above 0 and at most 1."),
             text);
}

static void
make_direction (double azimuth, double dip, double direction[3])
{
  direction[0] = sin (azimuth * QD_RADIANS_PER_DEGREE) * cos (dip * QD_RADIANS_PER_DEGREE);
  direction[1] = cos (azimuth * QD_RADIANS_PER_DEGREE) * cos (dip * QD_RADIANS_PER_DEGREE);
  direction[2] = sin (dip * QD_RADIANS_PER_DEGREE);
}

void
qd_anisotropy_get_axes (const QdAnisotropy *anisotropy, double axes[3][3])
{
  const double sine = sin (anisotropy->tilt * QD_RADIANS_PER_DEGREE),
               cosine = cos (anisotropy->tilt * QD_RADIANS_PER_DEGREE);
  double left[3], up[3];

  make_direction (anisotropy->angle, anisotropy->dip, axes[0]);
  make_direction (anisotropy->angle - 90, 0, left);
  make_direction (anisotropy->angle, anisotropy->dip + 90, up);
  for (int i = 0; i < 3; i++)
    {
      axes[1][i] = (left[i] * cosine + up[i] * sine) / anisotropy->ratio;
      axes[2][i] = (up[i] * cosine - left[i] * sine) / anisotropy->vertical_ratio;
    }
}

double
qd_anisotropy_get_ratio_along (const QdAnisotropy *anisotropy, double azimuth, double dip)
{
  double axes[3][3], lag[3], squares = 0;

  if (anisotropy->ratio == 1 && anisotropy->vertical_ratio == 1)
    return 1;

  qd_anisotropy_get_axes (anisotropy, axes);
  make_direction (azimuth, dip, lag);
  for (int i = 0; i < 3; i++)
    squares += pow (axes[i][0] * lag[0] + axes[i][1] * lag[1] + axes[i][2] * lag[2], 2);
  return 1 / sqrt (squares);
}

/* @field is NULL beyond the last one. */
static gboolean
parse_number (const char *field, double min, double max, double *number)
{
  *number = NAN;
  return field == NULL || *field == '\0' || g_ascii_strcasecmp (field, OPEN) == 0
         || (qd_text_to_double (field, number) && *number >= min && *number <= max);
}

gboolean
qd_structure_parse (QdStructure *structure, guint *n_anisotropy, const char *text, GError **error)
{
  g_auto (GStrv) split = g_strsplit (text, ",", 4);
  const char *fields[4] = { "" };
  double numbers[] = { NAN, NAN, NAN, NAN, NAN, NAN };
  QdKrigingShape shape = 0;

  for (guint i = 0; split[i] != NULL; i++)
    fields[i] = g_strstrip (split[i]);
  while (shape < QD_N_SHAPES && g_ascii_strcasecmp (fields[0], qd_kriging_shapes[shape].name) != 0)
    shape++;
  if (shape == QD_N_SHAPES)
    return qd_fail (
        error, QD_ERROR_USAGE,
        _ ("The structure “%s” is not TYPE,PSILL,RANGE with a type of sph, exp, gau or mat. The nugget is set apart."),
        text);
  if (!parse_number (fields[1], 0, 1e200, &structure->psill))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The partial sill of the structure “%s” is not a number of 0 or more."),
                    text);
  if (!parse_number (fields[2], 1e-30, 1e30, &structure->range))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("The range of the structure “%s” is not a number above 0."), text);

  *n_anisotropy = fields[3] != NULL;
  for (const char *c = fields[3]; c != NULL && *c != '\0'; c++)
    *n_anisotropy += *c == ',';
  if (*n_anisotropy > 0
      && !qd_anisotropy_check (*n_anisotropy <= 5
                                       && qd_parse_numbers (fields[3], ",", numbers, *n_anisotropy)
                                   ? numbers
                                   : &numbers[5],
                               fields[3], error))
    return FALSE;

  structure->shape = shape;
  structure->anisotropy = qd_anisotropy_from_numbers (numbers, *n_anisotropy);
  return TRUE;
}

static void
append_number (GString *text, double number)
{
  g_string_append (text, isnan (number) ? "," OPEN : ",");
  if (!isnan (number))
    qd_text_append_double (text, number);
}

char *
qd_structure_format (const QdStructure *structure)
{
  const QdNumbers anisotropy = qd_anisotropy_to_numbers (&structure->anisotropy);
  GString *text = g_string_new (qd_kriging_shapes[structure->shape].name);

  append_number (text, structure->psill);
  append_number (text, structure->range);
  for (guint i = 0; i < anisotropy.n; i++)
    append_number (text, anisotropy.values[i]);
  return g_string_free (text, FALSE);
}

double
qd_structure_get_share (const QdStructure *structure, double kappa, double distance)
{
  const double r = distance / structure->range;

  if (structure->shape == QD_SHAPE_SPHERICAL)
    return r < 1 ? r * (1.5 - r * r / 2) : 1;
  if (structure->shape == QD_SHAPE_MATERN)
    return 1 - qd_matern (kappa, r);
  return 1 - exp (structure->shape == QD_SHAPE_GAUSSIAN ? -r * r : -r);
}

double
qd_shape_get_practical_range (QdKrigingShape shape, double kappa)
{
  double ranges = shape == QD_SHAPE_SPHERICAL ? 1 : 0.1;

  while (qd_structure_get_share (&(QdStructure){ shape, 1, 1 }, kappa, ranges) < 0.95)
    ranges *= 1.02;
  return ranges;
}
