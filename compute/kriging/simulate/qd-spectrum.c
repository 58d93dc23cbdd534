/* A structure's spectrum is cut into bands, and each gives one wave that has the band's share of
 * the variance. It is the spectrum in three dimensions, since a plane is a cut through those. */

#include "qd-spectrum.h"

#include "qd-kriging-formulas.h"

/* The spectrum is summed over these octaves, in radians for each range. */
#define FIRST_OCTAVE (-7)
#define OCTAVES 28
#define STEPS_PER_OCTAVE 128
#define STEPS (OCTAVES * STEPS_PER_OCTAVE)

/* Above this frequency the steps are too long for the ripple in a spherical model's spectrum. */
#define LAST_RIPPLE 200

/* An octave gets bands in proportion to this power of its variance. With bands of equal variance,
 * the few waves that make all the detail of a rough field would show as stripes. */
#define EVENNESS (1.0 / 6)

#define RANGE_BITS 13

static double
get_frequency (double step)
{
  return exp2 (FIRST_OCTAVE + step / STEPS_PER_OCTAVE);
}

/* The variance in an octave round @frequency, but for a constant factor. An exponential model is
 * the Matérn one with a @kappa of ½. */
static double
get_density (QdKrigingShape shape, double kappa, double frequency)
{
  const double cube = frequency * frequency * frequency, half = frequency / 2;

  if (shape == QD_SHAPE_GAUSSIAN)
    return cube * exp (-half * half);
  if (shape != QD_SHAPE_SPHERICAL)
    return cube * pow (1 + frequency * frequency, -kappa - 1.5);
  if (frequency > LAST_RIPPLE)
    return (1 + half * half) / 2 / cube;
  return pow (sin (half) - half * cos (half), 2) / cube;
}

/* Returns the variance of the waves that are shorter than the last band's. */
static double
cut_bands (const QdStructure *structure, double kappa, QdSpectralBand *bands)
{
  double densities[STEPS], claims[STEPS], variance = 0, all_claims = 0, tail;
  double position = 0; /* in steps */

  for (guint i = 0; i < STEPS; i++)
    {
      variance += densities[i] = get_density (structure->shape, kappa, get_frequency (i + 0.5));
      all_claims += claims[i] = pow (densities[i], EVENNESS);
    }
  /* The density ends as the power −2κ of the frequency. */
  tail = get_density (structure->shape, kappa, get_frequency (STEPS)) * STEPS_PER_OCTAVE
         / (2 * kappa * G_LN2);
  variance += tail;

  for (QdSpectralBand *band = bands; band < bands + QD_SIMULATION_WAVES; band++)
    {
      double wanted = all_claims / QD_SIMULATION_WAVES, share = 0;

      band->low = get_frequency (position) / (2 * G_PI);
      for (guint i = position; i < STEPS && wanted > 0; i++)
        {
          const double part = MIN (i + 1 - position, wanted / claims[i]);

          wanted = part < i + 1 - position ? 0 : wanted - part * claims[i];
          share += part * densities[i] / variance;
          position += part;
        }
      band->width = get_frequency (position) / (2 * G_PI) - band->low;
      /* A product of two cosines has a mean square of ¼. */
      band->amplitude = 2 * sqrt (share * structure->psill);
    }
  return structure->psill * tail / variance;
}

/* The squared lag of a step is the sum of its squared products with the @rows. On the globe, the
 * step is a chord in km. */
static void
list_axes (const QdKrigingPredictor *predictor,
           const QdKrigingStructure *structure,
           double rows[4][3])
{
  if (!predictor->samples->lonlat)
    memcpy (rows, structure->axes, sizeof structure->axes);
  for (guint i = 0; i < 3 && predictor->samples->lonlat; i++)
    {
      rows[i][i] = structure->inverse_range;
      rows[3][i] = structure->stretch[i] * structure->inverse_range / QD_WGS84_RADIUS_KM;
    }
}

/* A fitted range differs between backends in its eighth digit, which would shift the short waves by
 * much of their length. So the waves take the range along each @axis to about four digits. */
static void
round_length (double axis[3])
{
  const double length = hypot (hypot (axis[0], axis[1]), axis[2]);
  int exponent;
  const double digits = ldexp (frexp (length, &exponent), RANGE_BITS);

  for (guint i = 0; i < 3 && length > 0; i++)
    axis[i] *= round (digits) / digits;
}

/* Turns the @rows, which measure a lag, into an upper triangle that measures it alike. Only the
 * first axis then has a part along x, which the tiles of a grid rely on. */
static void
triangulate (double rows[][3], guint n_rows)
{
  for (guint top = 0; top < 3; top++)
    for (guint other = top + 1; other < n_rows; other++)
      {
        const double angle = atan2 (rows[other][top], rows[top][top]);

        for (guint i = top; i < 3; i++)
          {
            const double upper = rows[top][i], lower = rows[other][i];

            rows[top][i] = cos (angle) * upper + sin (angle) * lower;
            rows[other][i] = i > top ? cos (angle) * lower - sin (angle) * upper : 0;
          }
      }
}

void
qd_spectrum_apply (const QdKrigingPredictor *predictor, QdSimulationPlan *plan)
{
  const QdVariogramModel *model = &predictor->model;
  double white = model->nugget;

  for (gsize i = 0; i < model->n_structures; i++)
    {
      const QdStructure *structure = &model->structures[i];
      double rows[4][3] = { 0 };

      list_axes (predictor, &predictor->problem.tables->structures[i], rows);
      for (guint row = 0; row < G_N_ELEMENTS (rows); row++)
        round_length (rows[row]);
      triangulate (rows, G_N_ELEMENTS (rows));
      memcpy (plan->axes[i], rows, sizeof plan->axes[i]);
      white += cut_bands (structure, structure->shape == QD_SHAPE_MATERN ? model->kappa : 0.5,
                          plan->bands + i * QD_SIMULATION_WAVES);
    }
  plan->n_waves = model->n_structures * QD_SIMULATION_WAVES;
  plan->white = sqrt (white);
}
