/* Drift on the CPU, a block of particles at a time. */

#pragma once

#include "qd-cpu.h"
#include "qd-drift-rules.h"

#define QD_DRIFT_BLOCK 64

typedef struct
{
  QdDriftSea sea;
  const QdDriftStep *steps;
  int n_steps;
  const QdParticle *from;
  QdParticle *to;
} QdDriftRun;

typedef struct
{
  /* @count is at most a block. */
  void (*carry) (const QdDriftRun *run, uint32_t first, int count);
} QdDriftDsp;

const QdDriftDsp *qd_drift_dsp (QdCpuLevel level);
