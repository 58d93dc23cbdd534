/* What a pane says about a result, from a sample of the pixels where the image is large. */

#pragma once

#include "qd-image-render.h"
#include "qd-image.h"

typedef struct
{
  GArray *before, *after;         /* sorted samples of what is shown */
  QdStretch stretch;              /* chosen from the file's image */
  QdStretch span;                 /* worth offering for black and white */
  double changed;                 /* the part of the samples that the filters changed */
  double large_change;            /* what all but a hundredth of those changes stay below */
  double psnr_before, psnr_after; /* NaN unless noise was added */
  int band;                       /* that is shown alone, or QD_PARAM_UNSET */
  QdColorProfile *profile;        /* or NULL */
  QdClipping clipping;
} QdImageSurvey;

QdImageSurvey *
qd_image_survey_new (const QdImageResult *result, const QdImageParams *params, GError **error);
void qd_image_survey_free (QdImageSurvey *survey);

/* The histograms before and after, over @stretch. */
void qd_image_survey_draw (cairo_t *cr,
                           const QdRect *area,
                           const QdTheme *theme,
                           const QdImageSurvey *survey,
                           QdStretch stretch);
