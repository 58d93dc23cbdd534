/* The telemetry workload. Its source is a QdCapture and its result a QdPass. */

#pragma once

#include "qd-pass-export.h"
#include "qd-workload.h"

#define QD_PRESET_EXTENSION ".link"

typedef struct
{
  QdLink link;                          /* as a request */
  gboolean fhec, ocf, fecf;             /* the command line's way to switch these on */
  char *ocf_channels, *packet_channels; /* for the link, as they were typed */
  QdCaptureOptions options;
  char *preset;
  GStrv dictionaries;
  int batch_bytes;
  char *plot; /* as for qd_plots_parse () */
  char *packets_out, *split_out, *values_out, *preset_out;
} QdTelemetryParams;

extern const QdWorkload qd_telemetry_workload;

/* Whether a preset holds this setting. */
gboolean qd_param_is_of_link (const QdParamSpec *spec);

/* Fills in what @request leaves open from the preset at @path. */
gboolean qd_preset_apply (const char *path, QdLink *request, GError **error);
gboolean qd_preset_write (const QdCapture *capture, const char *path, GError **error);
gboolean qd_preset_sniff (const guint8 *head, gsize size);
