/* What a file of currents holds besides their values, and what a user can say in its place. */

#pragma once

#include "qd-flow-calendar.h"
#include "qd-flow-grid.h"
#include "qd-params.h"

#define QD_FLOW_PRESSURE_UNITS "dbar decibar Pa hPa mbar millibar millibars"

/* Which way the components point. */
typedef enum
{
  QD_FLOW_AXES_AUTO = QD_PARAM_UNSET,
  QD_FLOW_AXES_EARTH,
  QD_FLOW_AXES_GRID,
} QdFlowAxes;

typedef enum
{
  QD_FLOW_COAST_GSHHG,
  QD_FLOW_COAST_GRID,
} QdFlowCoast;

/* The parameters of reading. Any of the strings may be NULL. */
typedef struct
{
  char *u_name, *v_name, *lon_name, *lat_name;
  int member; /* the index along a dimension that is neither space nor time, or unset */
  int axes;   /* QdFlowAxes */
  char *speed_units, *calendar;
  gboolean keeps_flagged;
  gboolean is_flat; /* a projected grid keeps its own metres */
  int coast;        /* QdFlowCoast, or unset */
} QdFlowReadParams;

/* Another variable on the same grid, by which a map can be coloured. */
typedef struct
{
  char *name, *title;
  char *units; /* may be NULL */
} QdFlowScalar;

/* The time of a step. */
typedef struct
{
  QdFlowDate date;
  double seconds;    /* in its calendar or, if it is undated, the file's own number; may be NaN */
  double start, end; /* of the period that it stands for, likewise; equal for an instant */
} QdFlowTime;

/* Immutable once its series is open, and an atomic reference-counted box. */
typedef struct
{
  QdFlowGrid *grid;
  char *u_name, *v_name;
  const char *subject; /* for a title; not yet translated */
  gboolean is_staggered, is_rotated;
  gboolean is_water;       /* not wind or ice, which may be still anywhere, and much faster */
  gboolean is_named_water; /* by its standard name, so it cannot be a wind that does not say so */
  gboolean is_depth_mean;
  gboolean lacks_units; /* and so is taken to be in m/s */
  GArray *scalars;      /* of QdFlowScalar */
  GPtrArray *notes;     /* the conventions that were followed: see qd_flow_notes_add () */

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
} QdFlowMetadata;

QdFlowMetadata *qd_flow_metadata_new (void);
void qd_flow_metadata_unref (QdFlowMetadata *metadata);

/* A level's value with its units; NULL unless it is a length or a pressure. */
char *qd_flow_metadata_describe_depth (const QdFlowMetadata *metadata, int level);

/* The same or, failing that, its number. */
char *qd_flow_metadata_describe_level (const QdFlowMetadata *metadata, int level);

/* The kind and size of the grid, and what was done to the components, a line each. */
char *qd_flow_metadata_describe_grid (const QdFlowMetadata *metadata);

/* Whether two files with as many levels put one at different depths. If so, describes both. Levels
 * without values are taken to agree. */
gboolean qd_flow_metadata_differ_in_depth (const QdFlowMetadata *metadata,
                                           const QdFlowMetadata *other,
                                           char **depth,
                                           char **other_depth);

/* Adds a sentence to an array of GStrv. Its @format is marked for translation, and takes up to two
 * names. It is translated only when it is shown, because a data file has it in English. */
void qd_flow_notes_add (GPtrArray *notes, const char *format, const char *name, const char *other);
GStrv qd_flow_notes_format (const GPtrArray *notes);

/* Adds the usual units of speed to a question, and returns FALSE. */
gboolean qd_flow_offer_speed_units (GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdFlowMetadata, qd_flow_metadata_unref)
