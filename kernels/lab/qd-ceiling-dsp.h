/* Loops that do nothing but arithmetic, as fast as a core can. */

#pragma once

#include "qd-cpu.h"

typedef enum
{
  QD_ARITHMETIC_FLOAT,  /* multiplications and additions, fused */
  QD_ARITHMETIC_DOUBLE, /* the same */
  QD_ARITHMETIC_BYTE,   /* minima and maxima, of as many at once as the hardware takes */
  QD_N_ARITHMETICS,
} QdArithmetic;

typedef struct
{
  /* Does @operations, a multiple of 3 << 9. Returns 1 if @one is, which the compiler cannot know.
   */
  int (*compute[QD_N_ARITHMETICS]) (size_t operations, int one);
} QdCeilingDsp;

const QdCeilingDsp *qd_ceiling_dsp (QdCpuLevel level);
