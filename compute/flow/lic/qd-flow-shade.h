/* Turns texels into pixels. It is cheap enough to do for every frame of the animation. */

#pragma once

#include "qd-flow-picture.h"
#include "qd-paint.h"

/* The phase of a still picture, which has no ripple. */
#define QD_FLOW_STILL NAN

/* How fast the phase grows in an animation. */
#define QD_FLOW_TURNS_PER_SECOND 1.0

typedef struct
{
  guint32 colors[QD_COLORMAP_SIZE * QD_FLOW_SHADES];
  guint64 stamp;
} QdFlowPalette;

const QdFlowPalette *qd_flow_get_palette (QdColormap map);

/* As @phase grows, in turns, the texture moves downstream. */
QdFlowShading qd_flow_get_shading (const QdFlowView *view, double phase, const QdTheme *theme);

/* Water without a current is hatched: one diagonal in a period is ink, and each is @scale pixels
 * wide. Water without a scalar is grey. */
#define QD_FLOW_HATCH_PERIOD 8
#define QD_FLOW_DARKEST_GREY 0x4A4E55
#define QD_FLOW_LIGHTEST_GREY 0xC4C8CE

typedef struct
{
  guint32 paper, ink;
  int scale;
} QdFlowHatching;

QdFlowHatching qd_flow_get_hatching (const QdFlowView *view, const QdTheme *theme);

/* Makes cairo's pixels of a picture that is not shaded. */
void qd_flow_shade_on_threads (const QdFlowPicture *picture,
                               double phase,
                               const QdTheme *theme,
                               int threads,
                               guint32 *pixels);

/* The same on as few threads as keep up with an animation. */
void
qd_flow_shade (const QdFlowPicture *picture, double phase, const QdTheme *theme, guint32 *pixels);
