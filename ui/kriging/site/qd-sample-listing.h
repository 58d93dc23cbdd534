/* The samples and those that were left out, as the sorted rows of a table. */

#pragma once

#include "qd-cross-validation.h"
#include "qd-histogram.h"
#include "qd-map-places.h"

typedef enum
{
  QD_LISTED_USE,
  QD_LISTED_LINE,
  QD_LISTED_LABEL,
  QD_LISTED_VALUE,
  QD_LISTED_ERROR, /* the measurement less its prediction from the others */
  QD_LISTED_X,
  QD_LISTED_Y,
  QD_LISTED_Z,
  QD_N_LISTED,
} QdListedColumn;

typedef struct
{
  QdSamples *samples;
  QdCrossValidation *validation; /* or NULL */
  QdListedColumn sorted_by;
  gboolean is_descending;

  guint n;
  guint *order; /* each row's sample; those left out follow the last */
  double *errors;
  QdHistogram histogram;
} QdSampleListing;

/* It has no rows until it is filled, which blocks. */
QdSampleListing *qd_sample_listing_new (QdSamples *samples,
                                        QdCrossValidation *validation,
                                        QdListedColumn sorted_by,
                                        gboolean is_descending);
gboolean qd_sample_listing_fill (QdSampleListing *self, GError **error);
void qd_sample_listing_free (QdSampleListing *self);

gboolean qd_sample_listing_has_column (const QdSampleListing *self, QdListedColumn column);
const char *qd_sample_listing_name_column (const QdSampleListing *self, QdListedColumn column);
char *qd_sample_listing_describe (const QdSampleListing *self, guint row, QdListedColumn column);

/* Also for a sample that is in use. */
QdLeftOutRow qd_sample_listing_get (const QdSampleListing *self, guint row);

/* The row of a line of the table, or G_MAXUINT. */
guint qd_sample_listing_find (const QdSampleListing *self, guint line);

/* The same for the sample in view that is nearest to a @pixel of the map of @surface. */
guint qd_sample_listing_pick (const QdSampleListing *self,
                              const QdKrigingSurface *surface,
                              const QdView *view,
                              QdPoint pixel);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdSampleListing, qd_sample_listing_free)
