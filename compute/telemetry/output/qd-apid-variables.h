/* How the series of a pass become NetCDF variables. Each APID has a dimension of its own, with a
 * row for each packet that gave values. All is worked out from the pass, before any value is
 * decoded. */

#pragma once

#include "qd-netcdf-writer.h"
#include "qd-plots.h"

typedef struct
{
  guint id; /* in the file */
  QdNetcdfType type;
  gsize n_per_row;
  gsize row_start; /* the bytes that the variables before it have in a row */
  gboolean has_gaps;
  guint8 fill[8]; /* what a gap holds */
} QdPacketVariable;

/* Where the values of a series go. Their raw form is apart only if they are calibrated. */
typedef struct
{
  const QdPacketVariable *values, *raw;
  const QdPacketVariable *presence; /* of integers whose gaps cannot have a _FillValue, or NULL */
  gsize first_sample;               /* among those in a row of each */
  guint n_samples;
  gsize width; /* the characters of a text or a binary; otherwise 1 */
} QdSeriesPlace;

typedef struct
{
  guint apid;
  guint64 n_rows;
  gsize row_bytes;
  GPtrArray *variables;                 /* QdPacketVariable, which include the next two */
  const QdPacketVariable *index, *time; /* the time is NULL if the pass has no clock */
  GHashTable *places;                   /* QdSeriesPlace, by QdParameter */
} QdApidVariables;

/* Defines all series in @file, or only @plots if that is not NULL. Returns QdApidVariables. */
GPtrArray *qd_apid_variables_define (const QdPass *pass,
                                     const QdPlots *plots,
                                     QdNetcdfWriter *file,
                                     GError **error);
