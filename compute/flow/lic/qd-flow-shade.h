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
QdFlowShading qd_flow_get_shading (double phase);

/* Water without a current is hatched: one diagonal in a period is ink. Water without a scalar is
 * grey. */
#define QD_FLOW_HATCH_PERIOD 8
#define QD_FLOW_DARKEST_GREY 0x4A4E55
#define QD_FLOW_LIGHTEST_GREY 0xC4C8CE

/* Over the currents, which are mostly dark, the shore is a light line of this strength in 256. */
#define QD_FLOW_WET_SHORE 0xF2EEE2
#define QD_FLOW_WET_SHORE_STRENGTH 160

/* The colours of what is not a current. The shader takes them as an array. */
typedef struct
{
  guint32 dry, edge; /* the grid's dry cells, and the line along them */
  guint32 outside, land, shore;
  guint32 paper, ink; /* of the hatching */
  guint32 hatch_width;
} QdFlowLook;

QdFlowLook qd_flow_get_look (const QdFlowPicture *picture, const QdTheme *theme);

/* An ARGB32 surface whose pixels are not yet set. It takes the memory that a convolution has left.
 */
cairo_surface_t *qd_flow_image_new (QdSize size, GError **error);

/* Makes cairo's pixels of a picture, with its backdrop if it has one. */
void qd_flow_shade_on_threads (const QdFlowPicture *picture,
                               double phase,
                               const QdTheme *theme,
                               int threads,
                               guint32 *pixels);

/* The same on as few threads as keep up with an animation. */
void
qd_flow_shade (const QdFlowPicture *picture, double phase, const QdTheme *theme, guint32 *pixels);
