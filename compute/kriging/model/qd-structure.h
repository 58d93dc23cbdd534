/* One structure of a variogram model: a curve of a known shape, with its partial sill, range and
 * anisotropy. Angles are in degrees. An azimuth runs clockwise from north, and a dip upwards. */

#pragma once

#include "qd-kriging-types.h"
#include "qd-params.h"

/* The ratios are those of a range to the long one. */
typedef struct
{
  double angle; /* the azimuth of the long axis */
  double ratio; /* of the second axis; 1 for an isotropic model */

  /* In three dimensions: the dip of the long axis, how far the other two are turned round it, and
   * the ratio of the third. */
  double dip, tilt, vertical_ratio;
} QdAnisotropy;

#define QD_ISOTROPY ((QdAnisotropy){ 0, 1, 0, 0, 1 })

typedef struct
{
  QdKrigingShape shape;
  double psill, range;
  QdAnisotropy anisotropy;
} QdStructure;

extern const QdParamChoice qd_kriging_shapes[];

/* From none, from ANGLE,RATIO or from ANGLE,DIP,TILT,RATIO,RATIO. */
QdAnisotropy qd_anisotropy_from_numbers (const double *numbers, guint n);

/* The fewest numbers that give @anisotropy back. */
QdNumbers qd_anisotropy_to_numbers (const QdAnisotropy *anisotropy);

/* Refuses @numbers, which end with NaN and were typed as @text, if they are no anisotropy. */
gboolean qd_anisotropy_check (const double *numbers, const char *text, GError **error);

/* The three axes in x, y and z, each a unit vector divided by its ratio. A lag's products with them
 * are the same lag in a space where the long range holds in every direction. */
void qd_anisotropy_get_axes (const QdAnisotropy *anisotropy, double axes[3][3]);

/* The range in a direction, as a share of the long one. */
double qd_anisotropy_get_ratio_along (const QdAnisotropy *anisotropy, double azimuth, double dip);

/* Reads TYPE,PSILL,RANGE[,ANISOTROPY]. A partial sill or range that is absent, empty or "auto" is
 * NaN. @n_anisotropy is how many numbers followed them. */
gboolean
qd_structure_parse (QdStructure *structure, guint *n_anisotropy, const char *text, GError **error);
char *qd_structure_format (const QdStructure *structure);

/* The share of the partial sill that is reached at @distance along the long axis. */
double qd_structure_get_share (const QdStructure *structure, double kappa, double distance);

/* The distance at which a curve reaches 95% of its partial sill, as a multiple of its range. */
double qd_shape_get_practical_range (QdKrigingShape shape, double kappa);
