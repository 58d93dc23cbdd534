/* The shorelines of GSHHG (Wessel and Smith, 1996), from the binned NetCDF files that GMT uses.
 * What has been read stays in memory. Any thread may call this, but it reads files. */

#pragma once

#include "qd-sphere.h"

#define QD_GSHHG_PACKAGE "gmt-gshhg-low"

/* In $QUADRANT_GSHHG_DIR or, if that is not set, in gmt-gshhg of an XDG data folder. */
gboolean qd_gshhg_is_installed (void);

typedef enum
{
  QD_GSHHG_LAND,   /* rings, to be filled together by the even-odd rule */
  QD_GSHHG_SHORES, /* lines */
} QdGshhgShape;

typedef void (*QdGshhgFunc) (const GArray *places, gconstpointer data);

/* Hands @func what lies in and round @region, in the detail that suits a @pixel of so many degrees
 * of arc. Each piece spans at most 20°, between 0° and 360°. Antarctica ends at its ice front.
 * With no @func it only reads. */
gboolean qd_gshhg_visit (QdGshhgShape shape,
                         const QdExtent *region,
                         double pixel,
                         QdGshhgFunc func,
                         gconstpointer data,
                         GError **error);
