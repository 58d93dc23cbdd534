/* Writing a JSON object, and reading saved ones. JSON-GLib parses. It cannot write an integer
 * beyond 63 bits, which telemetry has, so the text is put together here. */

#pragma once

#include <json-glib/json-glib.h>

#include "qd-base.h"

typedef struct _QdJson QdJson;

QdJson *qd_json_new (void);
void qd_json_free (QdJson *json);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdJson, qd_json_free)

/* A NULL @name adds an array element. */
void qd_json_begin_object (QdJson *json, const char *name);
void qd_json_begin_array (QdJson *json, const char *name);
void qd_json_end_object (QdJson *json);
void qd_json_end_array (QdJson *json);
void qd_json_add_null (QdJson *json, const char *name);
void qd_json_add_boolean (QdJson *json, const char *name, gboolean value);

/* Every digit is kept, also beyond 64 bits. */
void qd_json_add_int (QdJson *json, const char *name, __int128 value);

/* null unless finite. */
void qd_json_add_double (QdJson *json, const char *name, double value);

/* null for NULL. */
void qd_json_add_string (QdJson *json, const char *name, const char *value);

void qd_json_add_strings (QdJson *json, const char *name, const char *const *values);
void qd_json_add_node (QdJson *json, const char *name, JsonNode *node);

/* On one line, or indented. */
char *qd_json_to_text (QdJson *json, gboolean is_pretty);
JsonNode *qd_json_to_node (QdJson *json);

/* A saved file starts with the name and the version of its format. */
void qd_json_add_format (QdJson *json, const char *format, int version);
gboolean qd_json_write (QdJson *json, gboolean is_pretty, const char *path, GError **error);
gboolean qd_json_sniff (const char *path, const char *format);
JsonNode *qd_json_read (const char *path, const char *format, int newest, GError **error);

/* These take NULL and nodes of the wrong kind, and then return NULL, 0 or @otherwise. */
JsonNode *qd_json_get (JsonNode *node, const char *name);
guint qd_json_get_length (JsonNode *node);
JsonNode *qd_json_get_item (JsonNode *node, guint index);
const char *qd_json_get_string (JsonNode *node, const char *otherwise);
double qd_json_get_number (JsonNode *node, double otherwise); /* true is 1, false 0 */
