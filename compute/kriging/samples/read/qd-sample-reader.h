/* The steps of qd_samples_read (), and the rows that they work on. */

#pragma once

#include "qd-chunks.h"
#include "qd-column-names.h"
#include "qd-question.h"
#include "qd-sample-params.h"
#include "qd-sample-table.h"
#include "qd-samples.h"

/* Each step drops some of the rows, or changes them. */
typedef struct
{
  const QdSampleParams *params;
  QdJob *job;
  const QdTable *table;
  const QdGisTable *gis; /* the layer that the table came from, or NULL */
  QdCrs *crs;            /* the one that the user named, and then the one in use; or NULL */
  int columns[QD_N_ROLES], extra_columns[QD_N_EXTRAS]; /* -1 for one that there is not */
  QdSampleRow *rows;
  double *extras[QD_N_EXTRAS]; /* for each row, of those that have a column */
  guint *sources;              /* for each row, its number in the table */
  guint *n_repeats;            /* for each row, the later ones in its mean; or NULL */
  guint n;
  gboolean has_angles, lonlat;
  gboolean is_quiet; /* about the rows that it skips */
  QdSampleRecord record;
  QdTransform transform;
  double *measurements; /* for each row, once its value is transformed */
} QdSampleReader;

/* A reader with no columns yet. */
QdSampleReader
qd_sample_reader_start (const QdSampleTable *table, const QdSampleParams *params, QdJob *job);
void qd_sample_reader_clear (QdSampleReader *reader);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdSampleReader, qd_sample_reader_clear)

/* The lines that some rows are on, for a message. */
typedef struct
{
  guint count;
  guint first;    /* the number of the first of those rows */
  char text[112]; /* the first few: "3, 17, 40, …" */
} QdLineList;

/* The rows whose item of @marks is @mark. */
QdLineList
qd_sample_reader_list_lines (const QdSampleReader *reader, const guint8 *marks, guint8 mark);

static inline QdChunks
qd_sample_reader_cut_rows (const QdSampleReader *reader)
{
  return qd_chunks_cut (reader->n, qd_job_get_threads (reader->job));
}

static inline int
qd_sample_reader_get_threads (const QdSampleReader *reader)
{
  return qd_sample_reader_cut_rows (reader).threads;
}

/* The first row that passes @test, or -1. */
int qd_sample_reader_find_row (const QdSampleReader *reader, gboolean (*test) (const double *row));

static inline gboolean
qd_sample_reader_uses_column (const QdSampleReader *reader, int column)
{
  for (QdExtraColumn extra = 0; extra < QD_N_EXTRAS; extra++)
    if (reader->extra_columns[extra] == column)
      return TRUE;
  return reader->columns[QD_ROLE_X] == column || reader->columns[QD_ROLE_Y] == column
         || reader->columns[QD_ROLE_VALUE] == column;
}

/* The first free column with a name of @kind, or -1. */
int qd_sample_reader_find_named (const QdSampleReader *reader, QdNameKind kind);

static inline const char *
qd_sample_reader_get_cell (const QdSampleReader *reader, guint i, guint column)
{
  return qd_table_get_text (reader->table, reader->sources[i], column);
}

static inline guint
qd_sample_reader_get_line (const QdSampleReader *reader, guint i)
{
  return qd_table_get_line (reader->table, reader->sources[i]);
}

/* The box round the rows. */
QdExtent qd_sample_reader_get_extent (const QdSampleReader *reader);

/* Takes out the rows for which @is_dropped is set. */
void qd_sample_reader_drop (QdSampleReader *reader, const guint8 *is_dropped);

/* The steps, in their order. */
gboolean qd_sample_reader_choose_columns (QdSampleReader *reader, GError **error);
gboolean qd_sample_reader_read_rows (QdSampleReader *reader, GError **error);
gboolean qd_sample_reader_drop_nodata (QdSampleReader *reader, GError **error);
gboolean qd_sample_reader_drop_strays (QdSampleReader *reader, GError **error);
gboolean qd_sample_reader_choose_crs (QdSampleReader *reader, GError **error);
gboolean qd_sample_reader_finish_extras (QdSampleReader *reader, GError **error);
gboolean qd_sample_reader_merge_repeats (QdSampleReader *reader, GError **error);
gboolean qd_sample_reader_leave_out (QdSampleReader *reader, GError **error);
gboolean qd_sample_reader_transform (QdSampleReader *reader, GError **error);

/* Parts of those steps. Without a column of values, rows are read for their places alone. */
gboolean qd_sample_reader_choose_axes (QdSampleReader *reader, GError **error);
gboolean qd_sample_reader_choose_drift (QdSampleReader *reader, GError **error);
QdCellKind qd_sample_reader_read_extras (const QdSampleReader *reader, guint row);
void qd_sample_reader_turn_depths (QdSampleReader *reader);
gboolean qd_sample_reader_find_own_crs (QdSampleReader *reader, QdCrs **own, GError **error);
gboolean qd_sample_reader_is_named_in_degrees (const QdSampleReader *reader);

/* A weight for each row, which is less where the rows are closer together. */
double *qd_sample_reader_decluster (const QdSampleReader *reader, GError **error);

/* What the other columns tell of the rows. Each gives NULL if they tell nothing. */
GStrv qd_sample_reader_list_labels (const QdSampleReader *reader, char **name);
guint *qd_sample_reader_number_holes (const QdSampleReader *reader, guint *n_holes);
