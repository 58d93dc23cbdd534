#include "qd-ceiling-dsp.h"

/* A ceiling has no textbook version. */
#define qd_ceiling_dsp_scalar qd_ceiling_dsp_portable

QD_DEFINE_DSP (QdCeilingDsp, qd_ceiling_dsp)
