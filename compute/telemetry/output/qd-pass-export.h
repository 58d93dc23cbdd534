/* A whole pass written to files. The capture is decoded once more for each, so that memory stays
 * bounded. */

#pragma once

#include "qd-plots.h"

/* The space packets back to back, in order of completion. */
gboolean qd_pass_write_packets (const QdPass *pass, const char *path, QdJob *job, GError **error);

/* apidN.pkts for each APID, and encapsulated.pkts and telecommands.pkts if there are such packets.
 * This and the next remove the files of an earlier run that they do not replace. */
gboolean qd_pass_split_packets (const QdPass *pass, const char *folder, QdJob *job, GError **error);

/* apidN.csv for each APID. */
gboolean qd_pass_write_values (const QdPass *pass, const char *folder, QdJob *job, GError **error);

typedef enum
{
  QD_EXPORT_PACKETS,
  QD_EXPORT_VALUES,
} QdExportKind;

/* The path that one of those two writes for each APID, or NULL. */
GPtrArray *qd_pass_name_files (const QdPass *pass, QdExportKind kind, const char *folder);

/* One CSV file with a row for each packet that has any of @plots. */
gboolean qd_pass_write_table (const QdPlots *plots, const char *path, QdJob *job, GError **error);

gboolean qd_pass_write_figure (const QdPlots *plots, const char *path, QdJob *job, GError **error);

/* One HTML file: settings, counts, plots, violations, the log and the statistics. */
gboolean qd_pass_write_report (const QdPlots *plots, const char *path, QdJob *job, GError **error);
