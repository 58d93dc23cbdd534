#include "qd-neighbourhood.h"

#include "qd-text.h"

/* Up to this many samples are all used for every cell, which leaves the surface without seams. */
#define SMALL_SET 199

/* This brings in at least four drill holes. */
#define USUAL_PER_OCTANT 3

#define BYTES_PER_PAIR 12        /* the square matrix of a global system, and then its triangle */
#define MAX_GLOBAL_SAMPLES 46000 /* LAPACK counts in 32 bits */

QdNeighbourhood
qd_neighbourhood_choose_local (const QdSamples *samples, const QdNeighbourhoodParams *params)
{
  const int n_quadrants = qd_count_quadrants (samples->is_3d),
            usual = samples->is_3d ? n_quadrants * USUAL_PER_OCTANT : QD_KRIGING_FEW;

  /* At the corner of a volume, one octant must supply all the neighbours that are required. */
  const int each = MAX (usual / n_quadrants, samples->is_3d ? params->nmin : 0);

  /* Beside a survey line or a drill hole the nearest samples are all on it, and the surface would
   * have a step half way to the next. */
  if ((samples->lies_on_lines || samples->is_3d) && params->nmin <= QD_KRIGING_FEW / 2)
    return (QdNeighbourhood){ n_quadrants * each, each, params->nmin, params->maxdist };
  return (QdNeighbourhood){ MAX (usual, params->nmin), 0, params->nmin, params->maxdist };
}

QdNeighbourhood
qd_neighbourhood_choose (const QdSamples *samples, const QdNeighbourhoodParams *params)
{
  const gboolean has_radius = !isnan (params->maxdist);
  QdNeighbourhood near = { MAX (params->nmax, 0), 0, params->nmin, params->maxdist };

  if (params->per_quadrant != QD_PARAM_UNSET)
    {
      near.per_quadrant = params->per_quadrant;
      near.nmax = qd_count_quadrants (samples->is_3d) * near.per_quadrant;
    }
  else if (params->nmax == QD_PARAM_UNSET
           && samples->n > (has_radius ? QD_KRIGING_MAX_NEIGHBOURS : SMALL_SET))
    near = qd_neighbourhood_choose_local (samples, params);
  near.is_global = near.nmax == 0 && !has_radius && samples->n > MAX (QD_KRIGING_FEW, near.nmin);
  return near;
}

gboolean
qd_neighbourhood_check (const QdSamples *samples,
                        const QdNeighbourhoodParams *params,
                        GError **error)
{
  const QdNeighbourhood near = qd_neighbourhood_choose (samples, params);
  const guint most = MIN (sqrt (qd_machine_bytes () / 2.0 / BYTES_PER_PAIR), MAX_GLOBAL_SAMPLES);
  const int limit = params->nmax > 0 ? params->nmax : QD_KRIGING_MAX_NEIGHBOURS;

  if (params->per_quadrant != QD_PARAM_UNSET && near.nmax > (guint) limit)
    return qd_fail (
        error, QD_ERROR_USAGE,
        samples->is_3d ? _ (
            "In three dimensions the quadrants are eight octants, and %d neighbours in each are more than %d in all.")
                       : _ ("%d neighbours in each quadrant are more than %d in all."),
        params->per_quadrant, limit);
  if (near.is_global && samples->n > most)
    return qd_fail (
        error, QD_ERROR_MEMORY,
        _ ("Kriging from all %s samples at once needs %.1f GB. This computer can take %s samples. Use the nearest %d or fewer instead."),
        qd_label_count (samples->n).text, 1e-9 * BYTES_PER_PAIR * samples->n * samples->n,
        qd_label_count (most).text, QD_KRIGING_MAX_NEIGHBOURS);
  if (near.nmax > 0 && near.nmin > near.nmax)
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("No cell can have at least %d neighbours and at most %d."), params->nmin,
                    (int) near.nmax);
  return TRUE;
}
