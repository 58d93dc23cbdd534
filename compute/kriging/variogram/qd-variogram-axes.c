#include "qd-variogram-axes.h"

#include "qd-variogram-samples.h"

/* A close-up has a cutoff of this many median spacings. It is made if that is much shorter than the
 * default, and the default bins give a nugget well above the semivariance of nearest neighbours. */
#define CLOSE_UP_SPACINGS 14
#define MIN_MAGNIFICATION 3
#define MAX_NUGGET_EXCESS 1.5

/* How far from the vertical the pairs of upright holes may be, and those of inclined ones. */
#define UPRIGHT_DEGREES 15
#define INCLINED_DEGREES 50

/* The vertical variogram spans half a hole, but all of a short one. Its bins are a little wider
 * than the samples' spacing, so that regular lags fall inside them. */
#define SHORT_HOLE_SPACINGS 8
#define MAX_VERTICAL_BINS 25
#define VERTICAL_BIN_SPACINGS 1.02

static gboolean
try_close_up (QdVariogram *variogram, const QdSamples *samples, QdJob *job, GError **error)
{
  const QdBinParams *params = &variogram->params;
  const double cutoff = CLOSE_UP_SPACINGS * samples->median_spacing
                        * sqrt ((double) samples->n / MIN (samples->n, QD_VARIOGRAM_MAX_SAMPLES));
  QdVariogram close_up;

  if (!params->allows_close_up || !isnan (params->cutoff) || !isnan (params->width)
      || samples->is_3d || MIN_MAGNIFICATION * cutoff > variogram->cutoff
      || !(qd_variogram_fit_freely (variogram).nugget
           > MAX_NUGGET_EXCESS * samples->nearest_semivariance))
    return TRUE;
  if (!qd_variogram_compute_close_up (&close_up, samples, params, cutoff, job, error))
    return FALSE;

  /* Dense clumps far apart can leave a close-up with too little to fit. */
  if (close_up.n_bins >= QD_VARIOGRAM_DEFAULT_BINS / 2)
    *variogram = close_up;
  return TRUE;
}

/* Holes are taken as upright if that gives every other sample a pair with its neighbour. */
static gboolean
compute_vertical (QdVariogramAxes *axes, const QdSamples *samples, QdJob *job, GError **error)
{
  const double spacing = samples->median_spacing, n = MIN (samples->n, QD_VARIOGRAM_MAX_SAMPLES);
  const double length =
      MIN (samples->z_max - samples->z_min,
           samples->n_holes > 0 ? spacing * samples->n / samples->n_holes : INFINITY);
  const double cutoff = MAX (length / 2, MIN (length, SHORT_HOLE_SPACINGS * spacing));
  const double width = MAX (VERTICAL_BIN_SPACINGS * spacing, cutoff / MAX_VERTICAL_BINS);
  QdBinParams params = { width * ceil (cutoff / width),    width, NAN, 90, UPRIGHT_DEGREES,
                         .detrends = axes->params.detrends };
  const QdVariogramBin *first = axes->vertical.bins;

  if (cutoff == 0)
    return TRUE;
  if (!qd_variogram_compute (&axes->vertical, samples, &params, job, error))
    return FALSE;
  if (first->distance <= width && first->pairs >= n * n / samples->n / 2)
    return TRUE;

  params.tolerance = INCLINED_DEGREES;
  return qd_variogram_compute (&axes->vertical, samples, &params, job, error);
}

/* In layered ground a pair is horizontal only if its samples are about level, however far apart. */
gboolean
qd_variogram_axes_compute (QdVariogramAxes *axes,
                           const QdSamples *samples,
                           const QdBinParams *params,
                           QdJob *job,
                           GError **error)
{
  const gboolean follows_model = isnan (params->direction) && !isnan (params->long_axis);
  const gboolean splits_heights = samples->is_3d && isnan (params->dip);
  QdBinParams bins = *params;

  *axes = (QdVariogramAxes){ *params };
  if (!samples->is_3d && !isnan (params->dip))
    return qd_fail (error, QD_ERROR_USAGE, _ ("A dip needs samples in three dimensions."));

  if (follows_model)
    bins.direction = params->long_axis;
  if (splits_heights)
    {
      bins.dip = 0;
      bins.band = MAX (samples->median_spacing / 2, G_MINDOUBLE);
    }
  if (!qd_variogram_compute (&axes->main, samples, &bins, job, error)
      || !try_close_up (&axes->main, samples, job, error)
      || (splits_heights && !compute_vertical (axes, samples, job, error)))
    return FALSE;
  if (!follows_model || !params->has_short_axis)
    return TRUE;

  bins.direction = fmod (bins.direction + 90, 180);
  return axes->main.is_close_up ? qd_variogram_compute_close_up (&axes->across, samples, &bins,
                                                                 axes->main.cutoff, job, error)
                                : qd_variogram_compute (&axes->across, samples, &bins, job, error);
}
