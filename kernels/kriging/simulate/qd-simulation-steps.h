/* The steps of a pass, in their order. A realisation is
 *   kriged + (u − Σ weight · u (sample)),
 * where u is an unconditional field, so that the bracket is one draw of the kriging error.
 *
 * Each step takes an item and a layer. A layer is a realisation of the pass, or a bundle of them.
 */

#ifndef QD_SIMULATION_STEPS_H
#define QD_SIMULATION_STEPS_H

#include "qd-simulation-waves.h"

#define QD_TERM(self, bundle, term) (((bundle) * (self)->pass.n_terms + (term)) * QD_BUNDLE)

QD_FN uint32_t
qd_count_in_bundle (const QdSimulation *self, uint32_t bundle)
{
  return QD_MIN (self->pass.count - bundle * QD_BUNDLE, QD_BUNDLE);
}

QD_FN void
qd_step_draw (const QdSimulation *self, uint32_t wave, uint32_t layer)
{
  self->waves[layer * self->plan->n_waves + wave] =
      qd_wave_draw (self->plan, wave, qd_random_counter (&self->pass, layer));
}

/* What a measurement of the field would give. The noise and the error come on top of the @waves. */
QD_FN void
qd_put_observation (const QdSimulation *self, uint32_t sample, uint32_t layer, double waves)
{
  QD_GLOBAL const QdSimulationPlace *place = &self->samples[sample];
  const uint64_t counter = qd_random_counter (&self->pass, layer);
  QD_GLOBAL double *terms = self->terms + QD_TERM (self, layer / QD_BUNDLE, sample);

  terms[layer % QD_BUNDLE] =
      waves + self->plan->white * qd_random_score (place->key, counter)
      + (place->deviation > 0 ? place->deviation * qd_random_score (~place->key, counter) : 0);
  for (uint32_t spare = layer + 1; layer + 1 == self->pass.count && spare % QD_BUNDLE != 0; spare++)
    terms[spare % QD_BUNDLE] = 0;
}

QD_FN void
qd_step_observe (const QdSimulation *self, uint32_t item, uint32_t layer)
{
  const uint32_t sample = self->used[item];

  qd_put_observation (self, sample, layer, qd_sum_waves (self, &self->samples[sample], layer));
}

QD_FN void
qd_add_bundle (double *sums, double factor, QD_GLOBAL const double *terms)
{
  QD_UNROLL
  for (uint32_t i = 0; i < QD_BUNDLE; i++)
    sums[i] = qd_mul_add (factor, terms[i], sums[i]);
}

/* A global system has too many weights to keep, so it takes the dual form. In the symbols of
 * qd-global-system.c, the observations u become the terms Wᵀ(I − QQᵀ)Wu, which multiply a cell's
 * correlations, and then QᵀWu, which multiply its drift. Both steps take the rows of W and QᵀW. */
QD_FN double
qd_global_entry (const QdSimulation *self, uint32_t row, uint32_t column)
{
  const uint32_t n = self->plan->kriging.n_samples;

  if (row >= n)
    row += (QD_PANEL_ROWS - n % QD_PANEL_ROWS) % QD_PANEL_ROWS + 1;
  return self->panels[QD_PANEL_ENTRY (row, column)];
}

/* Between the two steps, a bundle lies beyond all those of the pass. */
QD_FN QD_GLOBAL double *
qd_projection_of (const QdSimulation *self, uint32_t bundle, uint32_t row)
{
  return self->terms + QD_TERM (self, bundle + (self->pass.count - 1) / QD_BUNDLE + 1, row);
}

QD_FN void
qd_step_project (const QdSimulation *self, uint32_t row, uint32_t bundle)
{
  double sums[QD_BUNDLE] = { 0 };

  for (uint32_t i = 0; i < QD_MIN (row + 1, self->plan->kriging.n_samples); i++)
    qd_add_bundle (sums, qd_global_entry (self, row, i), self->terms + QD_TERM (self, bundle, i));
  for (uint32_t i = 0; i < QD_BUNDLE; i++)
    qd_projection_of (self, bundle, row)[i] = sums[i];
}

QD_FN void
qd_step_solve (const QdSimulation *self, uint32_t term, uint32_t bundle)
{
  const uint32_t n = self->plan->kriging.n_samples;
  double sums[QD_BUNDLE] = { 0 };

  for (uint32_t row = term; row < (term < n ? self->pass.n_terms : term + 1); row++)
    qd_add_bundle (sums, term < n ? qd_global_entry (self, row, term) * (row < n ? 1 : -1) : 1,
                   qd_projection_of (self, bundle, row));
  for (uint32_t i = 0; i < QD_BUNDLE; i++)
    self->terms[QD_TERM (self, bundle, term) + i] = sums[i];
}

QD_FN void
qd_step_sum (const QdSimulation *self, uint32_t cell, uint32_t layer)
{
  self->values[layer * self->pass.stride + cell] =
      isnan (self->cells[cell].mean) ? 0 : qd_sum_waves (self, &self->cells[cell], layer);
}

QD_FN QdKrigingPlace
qd_simulation_place (QD_GLOBAL const QdSimulationPlace *place)
{
  return qd_place (place->x, place->y, place->z);
}

#ifndef QD_LEVEL
QD_FN void
qd_step_correlate (const QdSimulation *self, uint32_t cell, uint32_t bundle)
{
  const QdKrigingPlan plan = self->plan->kriging;
  const QdCovariance model = qd_covariance (&plan, self->tables);
  const QdKrigingPlace place = qd_simulation_place (&self->cells[cell]);
  double sums[QD_BUNDLE] = { 0 };

  for (uint32_t i = 0; i < plan.n_samples; i++)
    qd_add_bundle (sums,
                   qd_kriging_correlation (&model, place, qd_simulation_place (&self->samples[i])),
                   self->terms + QD_TERM (self, bundle, i));
  for (uint32_t i = 0; i < qd_count_in_bundle (self, bundle); i++)
    self->values[(bundle * QD_BUNDLE + i) * self->pass.stride + cell] -= sums[i];
}
#endif

/* Leaves the kriging error of each realisation. */
QD_FN void
qd_step_condition (const QdSimulation *self, uint32_t cell, uint32_t bundle)
{
  const QdSimulationPlace place = self->cells[cell];
  const uint32_t n = self->plan->n_weights, count = qd_count_in_bundle (self, bundle);
  const uint64_t counter = qd_random_counter (&self->pass, bundle * QD_BUNDLE);
  const double white = self->plan->white;
  QD_GLOBAL double *values = self->values + bundle * QD_BUNDLE * self->pass.stride + cell;
  double sums[QD_BUNDLE] = { 0 }, errors[QD_BUNDLE];

  if (!(place.deviation > 0))
    return;
  for (uint32_t i = cell * n; i < (cell + 1) * n; i++)
    qd_add_bundle (sums, self->weights[i],
                   self->terms + QD_TERM (self, bundle, self->neighbours[i]));
  for (uint32_t i = 0; i < count; i++)
    errors[i] = white * qd_random_score (place.key, counter + i) - sums[i];
  for (QdIndex i = 0; i < count; i++)
    values[i * self->pass.stride] += errors[i];
}

QD_FN double
qd_undo_score (const QdSimulation *self, double score)
{
  const double guide = score * QD_GUIDES_PER_SCORE + QD_GUIDES / 2.0;
  uint32_t i = self->plan->guides[(int) QD_CLAMP (guide, 0.0, QD_GUIDES - 1.0)];

  for (uint32_t n = self->plan->n_searched; n > 1; n -= n / 2)
    i += (self->knots[i + n / 2].score <= score) * (n / 2);
  return self->knots[i].measurement
         + self->knots[i].slope * QD_MAX (score - self->knots[i].score, 0.0);
}

/* A cell with this @error, in the units of the table as qd_transform_back () gives them. */
QD_FN double
qd_value_of (const QdSimulation *self, uint32_t cell, double error)
{
  const int varies = self->cells[cell].deviation > 0;
  double value = self->cells[cell].mean + (varies ? error : 0);

  if (varies && self->plan->is_log)
    value = exp (value) - self->plan->log_offset;
  else if (varies && self->plan->n_knots > 0)
    value = qd_undo_score (self, value);
  return value < self->pass.floor ? self->pass.floor : value;
}

QD_FN QD_GLOBAL double *
qd_summary_of (const QdSimulation *self, uint32_t cell, uint32_t summary)
{
  return &self->summaries[summary * self->pass.stride + cell];
}

/* Turns the errors into the realisations. */
QD_FN void
qd_step_transform (const QdSimulation *self, uint32_t cell, uint32_t layer)
{
  QD_GLOBAL double *value = &self->values[layer * self->pass.stride + cell];

  *value = qd_value_of (self, cell, *value);
}

QD_FN int
qd_has_bins (const QdSimulation *self)
{
  return self->pass.n_realisations > QD_CELL_CODES;
}

/* As qd_step_transform (), but it also notes the codes of the errors and adds up the realisations.
 * The sums are taken about the kriged value, so that the variance loses no digits. */
QD_FN void
qd_step_record (const QdSimulation *self, uint32_t cell, uint32_t layer)
{
  const double centre = qd_value_of (self, cell, 0);
  const double scale = QD_CODES_PER_DEVIATION / self->cells[cell].deviation;
  QD_GLOBAL uint16_t *codes = self->codes + cell * QD_CELL_CODES;
  double sum = 0, squares = 0;
  uint32_t n_above = 0;

  for (uint32_t i = 0; self->pass.first == 0 && qd_has_bins (self) && i < QD_CELL_CODES; i++)
    codes[i] = 0;
  for (uint32_t i = 0; self->pass.first == 0 && i < QD_SUMMARY_QUANTILE; i++)
    *qd_summary_of (self, cell, i) = 0;
  for (uint32_t i = 0; i < self->pass.count; i++)
    {
      QD_GLOBAL double *error = &self->values[i * self->pass.stride + cell];
      const double value = qd_value_of (self, cell, *error);
      const int code = (int) QD_CLAMP (*error * scale + QD_CODES / 2.0, 0.0, QD_CODES - 1.0);

      *error = value;
      if (qd_has_bins (self))
        codes[code / QD_CODES_PER_BIN]++;
      else
        codes[self->pass.first + i] = code;
      sum += value - centre;
      squares += (value - centre) * (value - centre);
      n_above += value > self->pass.threshold;
    }
  *qd_summary_of (self, cell, QD_SUMMARY_MEAN) += sum;
  *qd_summary_of (self, cell, QD_SUMMARY_VARIANCE) += squares;
  *qd_summary_of (self, cell, QD_SUMMARY_EXCEEDANCE) += n_above;
}

QD_FN void
qd_step_tally (const QdSimulation *self, uint32_t row, uint32_t layer)
{
  const uint32_t width = self->plan->width, end = QD_MIN ((row + 1) * width, self->pass.n_cells);
  QD_GLOBAL const double *values = self->values + layer * self->pass.stride;
  QD_GLOBAL QdTally *tally = &self->tallies[row * self->pass.count + layer];
  uint32_t n = 0, n_above = 0;
  double sum = 0;

  for (uint32_t cell = row * width; cell < end; cell++)
    if (!isnan (values[cell]))
      {
        n++;
        n_above += values[cell] > self->pass.threshold;
        sum += values[cell];
      }
  tally->size = n;
  tally->size_above = n_above;
  tally->sum = sum;
}

/* Each code's rank is the number of those below it: counting vectorises, and sorting does not. The
 * spare codes up to a whole vector are below none. */
QD_FN void
qd_sort_codes (QD_GLOBAL uint16_t *codes, uint32_t n)
{
  const uint32_t padded = (n + 15) / 16 * 16;
  uint16_t unsorted[QD_CELL_CODES] = { 0 };

  for (uint32_t i = 0; i < padded; i++)
    {
      unsorted[i] = i < n ? codes[i] : QD_CODES - 1;
      codes[i] = 0;
    }
  for (uint32_t i = 0; i < n; i++)
    {
      uint16_t rank = 0;

      for (uint32_t other = 0; other < padded; other++)
        rank += unsorted[other] < unsorted[i];
      codes[rank] = unsorted[i];
    }
}

/* The value of a @rank, from 0. The codes in a bin are taken to be evenly spread. In a sorted list,
 * equal codes have left 0 in all their places but the first. */
QD_FN double
qd_find_ranked (const QdSimulation *self, uint32_t cell, uint32_t rank)
{
  QD_GLOBAL const uint16_t *codes = self->codes + cell * QD_CELL_CODES;
  double code;

  if (qd_has_bins (self))
    {
      uint32_t bin = 0;

      for (; bin < QD_CELL_CODES - 1 && rank >= codes[bin]; bin++)
        rank -= codes[bin];
      code = (bin + QD_MIN ((rank + 0.5) / codes[bin], 1.0)) * QD_CODES / QD_CELL_CODES;
    }
  else
    {
      while (rank > 0 && codes[rank] == 0)
        rank--;
      code = codes[rank] + 0.5;
    }
  return qd_value_of (
      self, cell, (code - QD_CODES / 2.0) / QD_CODES_PER_DEVIATION * self->cells[cell].deviation);
}

/* After the last pass. A quantile lies between two ranks, as in R and NumPy. */
QD_FN void
qd_step_finish (const QdSimulation *self, uint32_t cell, uint32_t layer)
{
  const uint32_t n = self->pass.n_realisations;
  const double centre = qd_value_of (self, cell, 0),
               sum = *qd_summary_of (self, cell, QD_SUMMARY_MEAN),
               squares = *qd_summary_of (self, cell, QD_SUMMARY_VARIANCE) - sum * sum / n,
               above = *qd_summary_of (self, cell, QD_SUMMARY_EXCEEDANCE);

  if (!qd_has_bins (self))
    qd_sort_codes (self->codes + cell * QD_CELL_CODES, n);
  *qd_summary_of (self, cell, QD_SUMMARY_MEAN) = centre + sum / n;
  *qd_summary_of (self, cell, QD_SUMMARY_VARIANCE) = squares < 0 ? 0 : squares / QD_MAX (n - 1, 1u);
  *qd_summary_of (self, cell, QD_SUMMARY_EXCEEDANCE) = isnan (centre) ? centre : above / n;
  for (uint32_t i = 0; i < self->pass.n_quantiles; i++)
    {
      const double position = self->pass.probabilities[i] * (n - 1);
      const uint32_t rank = (uint32_t) position;
      const double low = qd_find_ranked (self, cell, rank),
                   high = qd_find_ranked (self, cell, QD_MIN (rank + 1, n - 1));

      *qd_summary_of (self, cell, QD_SUMMARY_QUANTILE + i) = low + (position - rank) * (high - low);
    }
}

#endif
