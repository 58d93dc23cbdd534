#pragma once

#include "qd-angle.h"
#include "qd-question.h"
#include "qd-sample-index.h"
#include "qd-table.h"

/* A column is judged by about this many of its rows. */
#define QD_SAMPLED_ROWS 200

/* From here down, a negative value among positive ones is no detection limit. */
#define QD_HIGHEST_SURE_CODE (-99)

typedef enum
{
  QD_PLACE_OTHER,
  QD_PLACE_LONGITUDES, /* angles east or west */
  QD_PLACE_LATITUDES,
  QD_PLACE_POINTS, /* WKT */
  QD_N_PLACE_FORMS
} QdPlaceForm;

/* What a column's name says that it holds. A name can say several things. */
typedef enum
{
  QD_NAME_X,
  QD_NAME_Y,
  QD_NAME_LONGITUDE,
  QD_NAME_LATITUDE,
  QD_NAME_EASTING,
  QD_NAME_NORTHING,
  QD_NAME_Z,
  QD_NAME_LENGTH_UNIT,
  QD_NAME_VALUE,
  QD_NAME_LABEL,
  QD_NAME_STATION,
  QD_NAME_HOLE,
  QD_NAME_TIME,
  QD_NAME_LEVEL,  /* a depth or a height */
  QD_NAME_GROUND, /* the level that is the ground's */
  QD_NAME_DEPTH,
  QD_NAME_AMOUNT, /* what makes a rate of a period */
  QD_NAME_ANALYTE,
  QD_NAME_UNIT,
  QD_NAME_QUALIFIER,
  QD_NAME_DETECTED,
  QD_NAME_LIMIT,
  QD_NAME_SIDE_MEASURE, /* often goes with another measurement, as the pH does */
  QD_NAME_QUALITY,      /* of a measurement, such as its error */
} QdNameKind;

typedef enum
{
  QD_MEASURED,
  QD_BELOW_LIMIT,
  QD_ABOVE_LIMIT,
} QdCensoring;

typedef double QdSampleRow[QD_N_ROLES];

/* A table on its way to being samples. Each step leaves fewer rows, or changes them. */
typedef struct
{
  const QdKrigingParams *params;
  QdJob *job;
  QdTable *table;
  QdGisTable *gis; /* the layer that the table came from, or NULL */
  QdCrs *crs;      /* the one that the user named, and then the one in use; or NULL */
  int columns[QD_N_ROLES];
  QdSampleRow *rows;
  guint *sources; /* for each row, its number in the table */
  guint n;
  gboolean has_angles, lonlat;
  QdSampleRecord record;
} QdSampleReader;

/* Some lines of a table, for a message. */
#define QD_LISTED_LINES 8

typedef struct
{
  guint count;
  guint lines[QD_LISTED_LINES];
} QdLineList;

void qd_line_list_add (QdLineList *list, guint line);
char *qd_line_list_format (const QdLineList *list);

static inline guint
qd_sample_reader_get_line (const QdSampleReader *reader, guint i)
{
  return qd_table_get_line (reader->table, reader->sources[i]);
}

/* Counts the rows for which @is_dropped is set as skipped, and takes them out. */
void qd_sample_reader_drop (QdSampleReader *reader, const guint8 *is_dropped);

/* The steps, in their order. */
gboolean qd_sample_reader_select (QdSampleReader *reader, GError **error);
gboolean qd_sample_reader_choose_columns (QdSampleReader *reader, GError **error);
gboolean qd_sample_reader_read_rows (QdSampleReader *reader, GError **error);
gboolean qd_sample_reader_drop_codes (QdSampleReader *reader, GError **error);
gboolean qd_sample_reader_drop_strays (QdSampleReader *reader, GError **error);
gboolean qd_sample_reader_choose_system (QdSampleReader *reader, GError **error);
gboolean qd_sample_reader_merge_repeats (QdSampleReader *reader, GError **error);

QdSamples *qd_samples_new_empty (void);
void qd_sample_record_clear (QdSampleRecord *record);

/* Whether any word of its name is of @kind; whether the first is; and whether each is of one of
 * @kinds, which has a bit for each. */
gboolean qd_column_is_named (const QdTable *table, guint column, QdNameKind kind);
gboolean qd_column_is_first_named (const QdTable *table, guint column, QdNameKind kind);
gboolean qd_column_is_wholly_named (const QdTable *table, guint column, guint kinds);

/* Its name, or else its number: what an option takes. */
char *qd_column_get_key (const QdTable *table, guint column);

/* The start of @text, short enough for a message. */
char *qd_cell_shorten (const char *text);

/* As qd_table_find_column (), with an error that lists the columns. */
int qd_column_find (const QdTable *table, const char *name, GError **error);

/* The different cells of @column, in the table's order and whatever their case; at most @most.
 * They belong to the table. @rows, unless it is NULL, names the @n rows to look at. */
GPtrArray *
qd_column_list_values (const QdTable *table, guint column, const guint *rows, guint n, guint most);

/* Adds an answer for each of @values, which selects the rows that have it in @column. */
void qd_column_offer_values (const QdTable *table,
                             guint column,
                             const GPtrArray *values,
                             GError **error);

/* Reads a number or a laboratory's result, such as <0.5. That gives its limit, or NaN for none. */
QdCellKind qd_samples_get_value (const QdTable *table,
                                 guint row,
                                 guint column,
                                 double *value,
                                 QdCensoring *censoring);

/* The columns that go with a column of results; -1 for one that there is not. */
typedef struct
{
  int value, qualifier, limit;
  gboolean says_detected;       /* the qualifier is yes or no */
  gboolean has_negative_limits; /* −0.5 stands for <0.5 */
} QdResultColumns;

QdResultColumns qd_samples_find_result_columns (const QdTable *table, guint value);

/* As qd_samples_get_value (), with what the other columns add. */
QdCellKind qd_samples_get_result (const QdTable *table,
                                  guint row,
                                  const QdResultColumns *columns,
                                  double *value,
                                  QdCensoring *censoring);

/* 2024-06-01 for 1.6.2024, 01/06/24, June 1, 2024 and so on, followed by whatever follows the date.
 * @has_month_first decides for numbers between slashes or dashes. NULL for any other text. */
char *qd_date_to_iso (const char *text, gboolean has_month_first);

/* The same for a spreadsheet's count of days. */
char *qd_serial_day_to_iso (double day);

/* The number in “SRID=25832;POINT (…)”; 0 for any other text. */
guint64 qd_samples_get_srid (const char *text);

/* Reads x or y from a number, a WKT point or an angle. @angle tells which kind, if the last. */
QdCellKind qd_samples_get_coordinate (const QdTable *table,
                                      guint row,
                                      guint column,
                                      QdRole role,
                                      double *value,
                                      QdAngleKind *angle);

/* What most cells of @column hold. */
QdPlaceForm qd_samples_get_place_form (const QdTable *table, guint column);

/* Whether the column after @x holds E or W, and the one after @y holds N or S. */
gboolean qd_samples_have_hemisphere_columns (const QdTable *table, int x, int y);

guint qd_samples_count_numeric_columns (const QdTable *table);

/* Sets the extent, the bulk, the hull, the statistics of the values and the gaps. */
gboolean qd_samples_measure (QdSamples *samples, QdJob *job, GError **error);

/* Sets the open gap, whether they lie on lines, and their grain. */
void qd_samples_survey (QdSamples *samples, const QdSampleIndex *index);

GArray *qd_samples_find_hull (const QdSamples *samples);
