/* The packets of a step, with all that can be known of each without the packets before it. The
 * threads list them, so that the sequencer need not read their bodies. */

#pragma once

#include "qd-decode-rules.h"
#include "qd-layout.h"

typedef struct
{
  const guint8 *bytes;
  const QdPacketRun *run;
  guint64 hash;   /* only where duplicates are looked for */
  guint32 offset; /* of its prefix in the run */
  guint32 length : 24;
  guint32 withheld : 8; /* a QdWithholding */
} QdPacketArrival;

#define QD_N_ARRIVAL_LISTS 32

typedef struct _QdArrivals QdArrivals;

QdArrivals *qd_arrivals_new (const QdDecodeRules *rules);
void qd_arrivals_free (QdArrivals *arrivals);

gboolean qd_arrivals_list (QdArrivals *arrivals, const GArray *runs, QdJob *job, GError **error);

/* An array of QdPacketArrival. The lists follow one another, and last until the next listing. */
const GArray *qd_arrivals_get_list (const QdArrivals *arrivals, guint index);
