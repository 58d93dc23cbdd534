/* The telemetry workload. Its source is a QdCapture and its result a QdPass. */

#pragma once

#include "qd-link-options.h"
#include "qd-pass-export.h"
#include "qd-pass-run.h"
#include "qd-workload.h"

/* The options of each stage. The link's come first, as qd-link-options.h needs. */
typedef struct
{
  QdLinkOptions link;
  QdDictionaryOptions dictionary;
  QdPassOptions pass;
  struct
  {
    char *plot;                              /* as for qd_plots_parse () */
    char *packets, *split, *values, *preset; /* paths */
  } output;
} QdTelemetryParams;

extern const QdWorkload qd_telemetry_workload;

/* Saves the link settings that @capture was opened with. */
gboolean qd_telemetry_write_preset (const QdCapture *capture, const char *path, GError **error);
