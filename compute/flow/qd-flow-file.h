/* Currents in NetCDF: one file, or one for each component. Any thread may call these. */

#pragma once

#include "qd-flow-calendar.h"
#include "qd-flow-field.h"
#include "qd-flow-reading.h"

#define QD_FLOW_PRESSURE_UNITS "dbar decibar Pa hPa mbar millibar millibars"

/* Another variable on the same grid, by which a map can be coloured. */
typedef struct
{
  char *name, *title;
  char *units; /* may be NULL */
} QdFlowTint;

/* An atomic reference-counted box. */
typedef struct
{
  QdFlowGrid *grid;
  char *u_name, *v_name;
  const char *subject; /* for a title */
  gboolean is_staggered, is_turned;
  GArray *tints;

  int n_times;
  QdFlowDate *dates;

  int n_levels;
  int surface_level;
  double *levels; /* NULL when the file gives no values for them */
  char *level_units;
  double level_metres;     /* in one of those units; NaN or 0 unless they are a length */
  gboolean is_above_floor; /* the levels are heights over the sea floor */
} QdFlowContents;

void qd_flow_contents_unref (QdFlowContents *contents);

/* A level's value with its units; NULL unless it is a length or a pressure. */
char *qd_flow_contents_describe_depth (const QdFlowContents *contents, int level);

/* Whether two with as many levels put one at different depths. If so, describes both. Levels
 * without values differ from none. */
gboolean qd_flow_contents_differ_in_depth (const QdFlowContents *contents,
                                           const QdFlowContents *other,
                                           char **depth,
                                           char **other_depth);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowContents, qd_flow_contents_unref)

/* What a file offers, even if it does not open. */
typedef struct
{
  gboolean has[2]; /* each of the components */
  QdFlowDate start;
  GStrv maps; /* the variables that could be a component */
} QdFlowSurvey;

gboolean qd_flow_file_survey (const char *path,
                              const QdFlowReading *reading,
                              QdFlowSurvey *survey,
                              GError **error);
void qd_flow_survey_clear (QdFlowSurvey *survey);

typedef struct _QdFlowFile QdFlowFile;

/* The second path is NULL unless v has a file of its own. @known, which may be NULL, is the grid
 * that is expected. What had to be assumed goes to @job as warnings. */
QdFlowFile *qd_flow_file_open (const char *const paths[2],
                               const QdFlowReading *reading,
                               QdFlowGrid *known,
                               QdJob *job,
                               GError **error);
void qd_flow_file_close (QdFlowFile *file);

QdFlowContents *qd_flow_file_get_contents (const QdFlowFile *file);

/* The field is not yet finished. @tint names a variable, or is NULL. */
QdFlowField *qd_flow_file_read (const QdFlowFile *file,
                                int time,
                                int level,
                                const char *tint,
                                QdJob *job,
                                GError **error);

/* Reads only the rows round @place. NaN where there is no current. */
gboolean qd_flow_file_probe (const QdFlowFile *file,
                             int time,
                             int level,
                             QdFlowLonLat place,
                             QdFlowNode *current,
                             GError **error);

/* Daily surface currents on an even grid. */
typedef struct
{
  const char *title;
  QdExtent nodes; /* the outermost ones */
  int columns, rows, days;

  /* Rows from the south, in m/s; NaN on land. */
  void (*fill_day) (gpointer data, int day, double *east, double *north);
  gpointer data;
} QdFlowSynthesis;

/* Writes a CF file that says of itself that it is synthetic. */
gboolean qd_flow_file_write (const char *path, const QdFlowSynthesis *synthesis, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowFile, qd_flow_file_close)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdFlowSurvey, qd_flow_survey_clear)
