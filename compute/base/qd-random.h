/* Seeded random numbers for the examples and the kernel checker. */

#pragma once

#include "qd-base.h"

static inline double
qd_random_normal (GRand *rand)
{
  const double radius = sqrt (-2 * log (1 - g_rand_double (rand)));

  return radius * cos (2 * G_PI * g_rand_double (rand));
}

static inline void
qd_random_fill (GRand *rand, gpointer bytes, gsize size)
{
  for (gsize i = 0; i < size; i++)
    ((guint8 *) bytes)[i] = g_rand_int (rand);
}
