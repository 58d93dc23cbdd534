/* The scalar reference: the rules, one particle after another. */

#include "qd-drift-dsp.h"

static void
carry (const QdDriftRun *run, uint32_t first, int count)
{
  for (uint32_t i = first; i < first + count; i++)
    run->to[i] = qd_drift_carry (&run->sea, run->steps, run->n_steps, i, run->from[i]);
}

static const QdDriftDsp qd_drift_dsp_scalar = { carry };

QD_DEFINE_DSP (QdDriftDsp, qd_drift_dsp)
