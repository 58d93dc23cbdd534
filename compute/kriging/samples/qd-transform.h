/* What is kriged in place of the measurements, and the way back. */

#pragma once

#include "qd-base.h"

typedef enum
{
  QD_TRANSFORM_NONE,
  QD_TRANSFORM_LOG,
  QD_TRANSFORM_INDICATOR, /* 1 above a limit, and otherwise 0 */
  QD_TRANSFORM_NORMAL_SCORES,
} QdTransformKind;

typedef struct
{
  QdTransformKind kind;
  double log_offset; /* was added before the logarithm was taken */
  double limit;      /* of an indicator */
  gboolean is_declustered;

  /* Each distinct measurement and its normal score, in rising order. */
  guint n_scores;
  double *measurements, *scores;

  /* The scores' range is cut into equal steps. Each has the number of a score that is not above
   * it, from which a search is short. */
  guint *steps;
  double steps_per_score;
} QdTransform;

/* Φ⁻¹, for a @probability between 0 and 1. */
double qd_normal_quantile (double probability);

/* Makes @transform the normal scores of @n measurements: Φ⁻¹ ((rank − 0.5) / n), where ties share
 * their mean rank. With @weights, each takes up that much of the ranks. */
gboolean qd_transform_rank (QdTransform *transform,
                            const double *measurements,
                            const double *weights,
                            guint n,
                            int threads,
                            GError **error);
void qd_transform_clear (QdTransform *transform);

/* Infinite for a measurement that nothing kriged can stand for: one without a logarithm, or beyond
 * those that were ranked. */
double qd_transform_forward (const QdTransform *transform, double measurement);

/* Linear between the scores, and constant beyond their ends. */
static inline double
qd_transform_undo_score (const QdTransform *transform, double score)
{
  const double *scores = transform->scores, *values = transform->measurements;
  const guint last = transform->n_scores - 1;
  guint i;

  if (!(score > scores[0] && score < scores[last]))
    return isnan (score) ? NAN : values[score > scores[0] ? last : 0];

  i = transform->steps[(gsize) ((score - scores[0]) * transform->steps_per_score)];
  while (scores[i + 1] <= score)
    i++;
  return values[i]
         + (values[i + 1] - values[i]) * ((score - scores[i]) / (scores[i + 1] - scores[i]));
}

/* A value that was kriged, in the units of the table. An indicator has no way back, and stays. */
static inline double
qd_transform_back (const QdTransform *transform, double value)
{
  if (transform->kind == QD_TRANSFORM_NORMAL_SCORES)
    return qd_transform_undo_score (transform, value);
  return transform->kind == QD_TRANSFORM_LOG ? exp (value) - transform->log_offset : value;
}
