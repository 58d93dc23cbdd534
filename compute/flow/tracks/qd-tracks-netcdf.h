/* Writes tracks as CF trajectories, and beaching as CF points (CF 1.8, chapter 9). */

#pragma once

#include "qd-netcdf-writer.h"
#include "qd-tracks.h"

gboolean
qd_tracks_save_netcdf (const QdTracks *tracks, const char *path, QdJob *job, GError **error);
gboolean qd_tracks_save_beaching_netcdf (const QdTracks *tracks, const char *path, GError **error);

/* A file with the attributes of the whole. @feature_type may be NULL. */
QdNetcdfWriter *
qd_tracks_begin_netcdf (const QdTracks *tracks, const char *title, const char *feature_type);

/* Each returns the variable that it adds, of doubles. */
guint qd_tracks_define_time (const QdTracks *tracks,
                             QdNetcdfWriter *file,
                             const guint *dimensions,
                             guint n);
guint qd_tracks_define_axis (const QdTracks *tracks,
                             QdNetcdfWriter *file,
                             int axis,
                             const guint *dimensions,
                             guint n);

/* Writes a whole variable, and leaves @values in the file's byte order. */
gboolean qd_netcdf_put_doubles (QdNetcdfWriter *file,
                                guint variable,
                                double *values,
                                gsize n,
                                GError **error);
