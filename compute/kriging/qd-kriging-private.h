#pragma once

#include "qd-kriging.h"

/* The variogram's part of a job that needs one. */
#define QD_VARIOGRAM_PROGRESS 0.3

/* How far from the origin a grid or a place may lie. */
#define QD_KRIGING_MAX_EDGE 1e16

/* The buffers on a device. */
enum
{
  QD_SLOT_PAIR_SAMPLES,
  QD_SLOT_PAIR_SUMS,
  QD_SLOT_SAMPLES,
  QD_SLOT_NODES,
  QD_SLOT_POINTS,
  QD_SLOT_LINES,
  QD_SLOT_BLOCKS,
  QD_SLOT_COORDINATES,
  QD_SLOT_CURVE,
  QD_SLOT_PANELS,
  QD_SLOT_SQUARES,
  QD_SLOT_TALLY,
  QD_SLOT_SETS,
  QD_SLOT_CELL_SYSTEMS,
  QD_SLOT_SYSTEMS,
  QD_SLOT_RESULTS,

  /* These are never needed together with the ones whose slots they take. */
  QD_SLOT_LAST_PANEL = QD_SLOT_COORDINATES,
  QD_SLOT_SINGLE_NODES = QD_SLOT_PANELS,
  QD_SLOT_SINGLE_POINTS = QD_SLOT_SQUARES,
  QD_SLOT_DOUBTS = QD_SLOT_PAIR_SUMS,
};

extern const QdProgram qd_kriging_program, qd_kriging_global_program, qd_kriging_single_program;

/* For a job that fills in a grid, and for one whose every step needs doubles. */
gboolean qd_kriging_set_up (gconstpointer data, QdJob *job, GError **error);
gboolean qd_kriging_set_up_for_doubles (gconstpointer params, QdJob *job, GError **error);

/* The bytes that a grid or a global system may take. */
double qd_kriging_get_memory_budget (void);

/* The grid that @params ask for, if it is possible. */
gboolean qd_kriging_lay_cells (const QdSamples *samples,
                               const QdKrigingParams *params,
                               QdExtent *extent,
                               QdSize *size,
                               GError **error);

/* Completes the problem of a @result that has its samples, neighbourhood and model, but for the
 * grid. */
gboolean qd_kriging_pose_problem (QdKrigingResult *result,
                                  const QdKrigingParams *params,
                                  QdJob *job,
                                  GError **error);

/* Fails if the model gives systems without a solution in the grid of @result. */
gboolean qd_kriging_check_validity (const QdKrigingResult *result, QdJob *job, GError **error);

/* Each warns of what the user would not expect of a result, and could change. The first needs its
 * grid, the second only its problem. */
void qd_kriging_advise_on_grid (const QdKrigingResult *result,
                                const QdKrigingParams *params,
                                QdJob *job);
gboolean qd_kriging_advise_on_anisotropy (const QdKrigingResult *result,
                                          const QdKrigingParams *params,
                                          QdJob *job,
                                          GError **error);

/* Gives @plan, which has its model, the long axis at @angle and a short one @ratio as long. */
void
qd_kriging_set_anisotropy (QdKrigingPlan *plan, const QdExtent *bulk, double angle, double ratio);

gboolean qd_kriging_check_global (const QdSamples *samples, GError **error);
gboolean qd_kriging_factor_all (QdKrigingResult *result, QdJob *job, GError **error);
void qd_kriging_factor_unref (QdKrigingFactor *factor);

/* Each fills in one item for every sample. */
void qd_kriging_validate_global (const QdKrigingProblem *problem, QdValidationPoint *points);
void qd_kriging_weigh_global (const QdKrigingProblem *problem, QdCoordinates at, double *weights);

/* Fills in the grid of a @result that has its problem, extent and size. */
gboolean qd_kriging_fill_grid (QdKrigingResult *result,
                               const QdKrigingParams *params,
                               QdJob *job,
                               GError **error);

/* Plain degrees need no GDAL to be named. */
#define QD_WGS84_WKT                                                                               \
  "GEOGCS[\"GCS_WGS_1984\",DATUM[\"D_WGS_1984\",SPHEROID[\"WGS_1984\",6378137.0,298.257223563]],"  \
  "PRIMEM[\"Greenwich\",0.0],UNIT[\"Degree\",0.0174532925199433]]"

/* A grid on its way to a file. Its bands are the first few of QdQuantity. */
#define QD_KRIGING_MAX_BANDS 3

typedef struct
{
  const QdKrigingResult *result;
  QdKrigingUnits units;
  guint n_bands;
  const char *notes; /* the same in every language */
} QdKrigingExport;

/* The same in every language. */
char *qd_kriging_export_name_band (const QdKrigingExport *grid, QdQuantity band);

gboolean qd_kriging_write_netcdf (const QdKrigingExport *grid, const char *path, GError **error);

gboolean qd_kriging_write (gpointer data,
                           gconstpointer params,
                           const char *path,
                           QdJob *job,
                           GError **error);
