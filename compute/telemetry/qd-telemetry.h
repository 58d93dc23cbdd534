/* The telemetry workload. Its source is a QdCapture and its result a QdPass. */

#pragma once

#include "qd-pass.h"
#include "qd-workload.h"

typedef struct
{
  QdLink link; /* as a request */
  char *dictionary;
  int apid;
  char *plot; /* names, with commas between */
  char *packets_out, *values_out;
} QdTelemetryParams;

extern const QdWorkload qd_telemetry_workload;

GStrv qd_telemetry_write_example (const char *folder, int scale, GError **error);
void qd_telemetry_check (QdChecker *checker);

/* These decode the capture once more, so that memory stays bounded. */
gboolean qd_pass_write_packets (const QdPass *pass, const char *path, QdJob *job, GError **error);
gboolean qd_pass_write_values (const QdPass *pass, const char *folder, QdJob *job, GError **error);
gboolean qd_pass_write_figure (const QdPass *pass,
                               const GPtrArray *series,
                               const char *path,
                               QdJob *job,
                               GError **error);
