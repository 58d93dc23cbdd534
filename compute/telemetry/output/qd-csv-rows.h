/* The rows that a batch of packets has in CSV files of values. A packet has a row for each sample.
 */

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
  GArray *pieces; /* QdCsvPiece */

  /* The last time that a packet has had. At first it is not known, as it lies in earlier batches.
   */
  gboolean knows_time;
  double time;

  /*< private >*/
  const QdCsvColumns *columns;
  GArray *order;      /* of the packets */
  guint packet, cell; /* the next in that order, and in its plan */
  gsize granted;      /* by the memory guard */
  GString *scratch;
  double day; /* of the date */
  QdLabel date;
} QdCsvRows;

QdCsvRows *qd_csv_rows_new (const QdCsvColumns *columns);
void qd_csv_rows_free (QdCsvRows *rows);

void qd_csv_rows_begin (QdCsvRows *rows, QdPacketBatch *batch);

/* Replaces the text with the next rows, and returns whether those are the last. It stops when the
 * text has grown long, and before a row that needs a time that is not known. */
gboolean qd_csv_rows_format (QdCsvRows *rows);
