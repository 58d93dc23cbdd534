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

/* On one line, or laid out for people. */
char *qd_json_to_text (JsonBuilder *json, gboolean is_pretty);

/* A saved file starts with the name and the version of its format. */
void qd_json_add_format (JsonBuilder *json, const char *format, int version);
gboolean qd_json_write (JsonBuilder *json, gboolean is_pretty, const char *path, GError **error);
gboolean qd_json_sniff (const char *path, const char *format);
JsonNode *qd_json_read (const char *path, const char *format, int newest, GError **error);

/* These take NULL and nodes of the wrong kind, and then return NULL, 0 or @otherwise. */
JsonNode *qd_json_get (JsonNode *node, const char *name);
guint qd_json_get_length (JsonNode *node);
JsonNode *qd_json_get_item (JsonNode *node, guint index);
const char *qd_json_get_string (JsonNode *node, const char *otherwise);
double qd_json_get_number (JsonNode *node, double otherwise); /* true is 1, false 0 */
