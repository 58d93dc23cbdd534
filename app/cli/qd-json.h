/* Shorthands over JsonBuilder. A NULL @name adds an array element. */

#pragma once

#include <json-glib/json-glib.h>

#include "qd-timing.h"

void qd_json_begin_object (JsonBuilder *json, const char *name);
void qd_json_begin_array (JsonBuilder *json, const char *name);
void qd_json_add_null (JsonBuilder *json, const char *name);
void qd_json_add_boolean (JsonBuilder *json, const char *name, gboolean value);

/* Every digit is kept, also beyond 64 bits. */
void qd_json_add_int (JsonBuilder *json, const char *name, __int128 value);

/* null unless finite. */
void qd_json_add_double (JsonBuilder *json, const char *name, double value);

/* null for NULL. */
void qd_json_add_string (JsonBuilder *json, const char *name, const char *value);

void qd_json_add_strings (JsonBuilder *json, const char *name, const char *const *values);
void qd_json_add_timing (JsonBuilder *json, const char *name, const QdTiming *timing);

char *qd_json_to_text (JsonBuilder *json);
