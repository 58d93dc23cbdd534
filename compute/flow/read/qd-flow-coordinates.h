/* Reads the longitudes and latitudes of a variable's points. Hold qd_netcdf_lock () round every
 * call. */

#pragma once

#include "qd-flow-layout.h"

/* @places starts zeroed, but for a flat ground that it is to share. The longitudes and latitudes
 * stay NULL if the file does not tell. */
gboolean qd_flow_coordinates_read (const QdFlowLayout *layout,
                                   int threads,
                                   QdFlowCoordinates *places,
                                   GError **error);
void qd_flow_coordinates_clear (QdFlowCoordinates *places);

/* Fails, or asks, if @places are missing or only nominal. */
gboolean qd_flow_coordinates_check (const QdFlowLayout *layout,
                                    const QdFlowCoordinates *places,
                                    GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (QdFlowCoordinates, qd_flow_coordinates_clear)
