/* The CSV rows of a batch of packets. A packet has a row for each sample. */

#pragma once

#include "qd-plots.h"

/* Which columns the files have. */
typedef struct _QdCsvColumns QdCsvColumns;

/* With @plots, of one table with times. Without, of a file for each APID with all its series. */
QdCsvColumns *qd_csv_columns_new (const QdPass *pass, const QdPlots *plots, int threads);
void qd_csv_columns_free (QdCsvColumns *columns);

/* The first line of the file that @apid goes to; NULL if it has no series. */
char *qd_csv_columns_make_header (const QdCsvColumns *columns, guint apid);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdCsvColumns, qd_csv_columns_free)

/* Consecutive rows of one APID. */
typedef struct
{
  guint apid;
  gsize end; /* in the text */
} QdCsvPiece;

/* One thread at a time uses it, for one batch after another. */
typedef struct
{
  QdPacketBatch *batch;
  GString *text;
  GArray *pieces;   /* QdCsvPiece */
  gboolean is_done; /* the text has the batch's last rows */

  /* The last time that a packet had. It is unknown while that packet is in an earlier batch. */
  gboolean knows_time;
  double time;

  /*< private >*/
  const QdCsvColumns *columns;
  GArray *order;      /* of the packets */
  guint packet, cell; /* the next in that order, and in its plan */
  gsize granted;      /* by the memory guard */
  guint64 *values;    /* a copy of the batch's, while rows are left */
  GString *scratch;
  double day; /* of the date */
  QdLabel date;
} QdCsvRows;

QdCsvRows *qd_csv_rows_new (const QdCsvColumns *columns);
void qd_csv_rows_free (QdCsvRows *rows);

/* Formats the first rows of a batch that is being visited. That stops when the text has grown long,
 * and before a row that needs an unknown time. */
void qd_csv_rows_begin (QdCsvRows *rows, QdPacketBatch *batch);

/* Replaces the text with the next rows. The visit may be over by then. */
void qd_csv_rows_continue (QdCsvRows *rows);
