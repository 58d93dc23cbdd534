/* Colours the values of a figure with the shader kriging.frag. */

#pragma once

#include "qd-kriging-figure.h"
#include "qd-shader.h"

/* The values that the shader holds, and the ends of the colour bar that they came with. */
typedef struct
{
  guint64 stamp; /* 0 for none */
  double low, high;
  QdColormap map;
  gboolean is_log; /* the ends are then logarithms */
} QdHeldValues;

/* Whether they have the digits for @bar as well. */
gboolean qd_held_values_suit (const QdHeldValues *held, const QdColorbar *bar);

/* Fills a target of @size. Any values that are @held stand for those of @figure. */
void qd_kriging_shade_gl (QdShader *shader,
                          const QdKrigingFigure *figure,
                          QdHeldValues *held,
                          QdSize size);
