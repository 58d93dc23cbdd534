/* Statistics and histograms of a result, from a sample of the pixels where the image is large. */

#pragma once

#include "qd-clipping.h"
#include "qd-image-render.h"
#include "qd-image-result.h"

typedef struct
{
  GArray *before, *after;         /* sorted samples of what is shown */
  QdStretch stretch;              /* chosen from the file's image */
  QdStretch span;                 /* from the least sample to the greatest */
  double changed;                 /* the part of the samples that the filters changed */
  double large_change;            /* the 99th percentile of those changes */
  QdPsnr psnr_before, psnr_after; /* of no samples, unless noise was added */
  int band;                       /* that is shown alone, or QD_PARAM_UNSET */
  QdColorProfile *profile;        /* or NULL */
  QdClipping clipping;
} QdImageStatistics;

/* @band counts from 0, or is QD_PARAM_UNSET. */
QdImageStatistics *
qd_image_statistics_new (const QdImageResult *result, int band, int threads, GError **error);
void qd_image_statistics_free (QdImageStatistics *statistics);

/* The histograms before and after, over @stretch. */
void qd_image_statistics_draw_histogram (cairo_t *cr,
                                         const QdRect *area,
                                         const QdTheme *theme,
                                         const QdImageStatistics *statistics,
                                         QdStretch stretch);
