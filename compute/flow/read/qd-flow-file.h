/* Currents in NetCDF: one file, or one for each component. Any thread may call these. */

#pragma once

#include "qd-flow-calendar.h"
#include "qd-flow-land-mask.h"
#include "qd-flow-metadata.h"

#define QD_FLOW_PRESSURE_UNITS "dbar decibar Pa hPa mbar millibar millibars"

/* Another variable on the same grid, by which a map can be coloured. */
typedef struct
{
  char *name, *title;
  char *units; /* may be NULL */
} QdFlowTint;

/* The conventions that were followed, a sentence each. They are worded only when they are shown,
 * because a data file has them in English whatever the locale. */
GPtrArray *qd_flow_notes_new (void);

/* @format is marked for translation, and takes up to two names. */
void qd_flow_add_note (GPtrArray *notes, const char *format, const char *name, const char *other);
void qd_flow_word_notes (const GPtrArray *notes, GStrvBuilder *sentences);

/* When a step is. */
typedef struct
{
  QdFlowDate date;
  double seconds;    /* in its calendar or, if it is undated, the file's own number; may be NaN */
  double start, end; /* of the period that it stands for, likewise; equal for an instant */
} QdFlowTime;

/* An atomic reference-counted box. */
typedef struct
{
  QdFlowGrid *grid;
  char *u_name, *v_name;
  const char *subject; /* for a title; not yet translated */
  gboolean is_staggered, is_turned;
  gboolean is_water;    /* not wind or ice, which may be still anywhere and may be much faster */
  gboolean says_water;  /* by its standard name, so it is no unnamed wind either */
  gboolean lacks_units; /* and so is taken to be in m/s */
  GArray *tints;
  GPtrArray *notes; /* see qd_flow_notes_new () */

  char *member; /* which one is read; NULL unless there are several */
  int n_members;

  int n_times;
  QdFlowTime *times;
  QdCalendar calendar;
  gboolean is_mean, is_climatology; /* over each step's period */
  gboolean counts_months;           /* undated steps are numbered from 1 for January */

  int n_levels;
  int surface_level;
  gboolean lacks_surface; /* the file does not tell which end that is */
  gboolean is_sigma;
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

/* Adds the usual units of speed to a question, and returns FALSE. */
gboolean qd_flow_offer_speed_units (GError **error);

/* What a file offers, even if it does not open. */
typedef struct
{
  gboolean has[2]; /* each of the components */
  QdFlowDate start;
  gboolean is_grid; /* it has places, masks or angles, and nothing that changes with time */
} QdFlowSurvey;

gboolean qd_flow_file_survey (const char *path,
                              const QdFlowReading *reading,
                              QdFlowSurvey *survey,
                              GError **error);

typedef struct _QdFlowFile QdFlowFile;

/* The second path is NULL unless v has a file of its own. @grid_paths lend their places, masks and
 * angles. @known, which may be NULL, is the grid that is expected. */
QdFlowFile *qd_flow_file_open (const char *const paths[2],
                               const GPtrArray *grid_paths,
                               const QdFlowReading *reading,
                               QdFlowGrid *known,
                               QdJob *job,
                               GError **error);
void qd_flow_file_close (QdFlowFile *file);

QdFlowContents *qd_flow_file_get_contents (const QdFlowFile *file);

/* The field has its marks, and is not yet finished. @tint names a variable, or is NULL. */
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
                             const QdFlowCoverage *coverage,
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
