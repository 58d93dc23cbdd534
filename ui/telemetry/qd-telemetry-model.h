/* The model of the telemetry pane: its files, its settings and its pass. Besides the workload's
 * options it has the properties search, radix and shows-events. */

#pragma once

#include "qd-model.h"
#include "qd-telemetry.h"

typedef struct
{
  QdTelemetryParams params;
  char *search;
  int radix; /* a QdRadix */
  gboolean shows_events;
} QdTelemetryView;

#define QD_TYPE_TELEMETRY_MODEL (qd_telemetry_model_get_type ())
G_DECLARE_FINAL_TYPE (QdTelemetryModel, qd_telemetry_model, QD, TELEMETRY_MODEL, QdModel)

/* In place of any link settings made by hand. */
void qd_telemetry_model_apply_preset (QdModel *model, const char *path);
