/* A whole pass written to files. The capture is decoded once more for each, so that memory stays
 * bounded. */

#pragma once

#include "qd-export-files.h"
#include "qd-plots.h"

/* The space packets back to back, in order of completion. */
gboolean qd_pass_write_packets (const QdPass *pass, const char *path, QdJob *job, GError **error);

/* apidN.pkts for each APID, and encapsulated.pkts and telecommands.pkts if there are such packets.
 * This and the next remove the files of an earlier run that they do not replace. */
gboolean qd_pass_split_packets (const QdPass *pass, const char *folder, QdJob *job, GError **error);

/* apidN.csv for each APID. */
gboolean qd_pass_write_values (const QdPass *pass, const char *folder, QdJob *job, GError **error);

/* One NetCDF file with the values of @plots, or for NULL with all. */
gboolean qd_pass_write_netcdf (const QdPass *pass,
                               const QdPlots *plots,
                               const char *path,
                               QdJob *job,
                               GError **error);

/* One CSV file with a row for each packet that has any of @plots. */
gboolean qd_pass_write_table (const QdPlots *plots, const char *path, QdJob *job, GError **error);

gboolean qd_pass_write_figure (const QdPlots *plots, const char *path, QdJob *job, GError **error);

/* One HTML file: settings, counts, plots, violations, the log and the statistics. */
gboolean qd_pass_write_report (const QdPlots *plots, const char *path, QdJob *job, GError **error);
