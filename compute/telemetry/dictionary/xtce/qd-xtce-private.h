/* The state of the XTCE reader, and its helpers. Elements are matched by local name, in any
 * namespace. */

#pragma once

#include "qd-dictionary-builder.h"

#include <libxml/tree.h>

#define QD_XTCE_MAX_WARNINGS 10

typedef struct
{
  QdDictionary *dictionary;
  QdJob *job;
  GHashTable *types, *parameters, *containers; /* by path; the first of a name, also by name */
  GPtrArray *systems;                          /* the TelemetryMetaData of each SpaceSystem */
  const char *problem; /* the first one met in the type or the container being read */
  gboolean is_quiet;   /* a problem is reported only if a packet needs the type */
  guint n_warnings, n_limits;
} QdXtce;

/* What a document's private pointer leads to. */
typedef struct
{
  const char *name;
  char prefix[16]; /* of the keys of its own items; empty for the first file */
} QdXtceFile;

static inline const QdXtceFile *
qd_xtce_get_file (const xmlNode *node)
{
  return node->doc->_private;
}

#define QD_FOR_EACH_CHILD(child, parent)                                                           \
  for (xmlNode * (child) = xmlFirstElementChild (parent); (child) != NULL;                         \
       (child) = xmlNextElementSibling (child))

/* Parses the file, within the limits on its size and shape, and loads nothing that it names. */
xmlDoc *qd_xtce_parse_document (GBytes *bytes, GError **error);

/* Whether @node has one of the space-separated @names. */
gboolean qd_xtce_is (const xmlNode *node, const char *names);

/* These take a NULL @node for one that is absent, so they can be nested. */
xmlNode *qd_xtce_child (xmlNode *node, const char *name);
const char *qd_xtce_attribute (const xmlNode *node, const char *name, const char *fallback);
gboolean qd_xtce_flag (const xmlNode *node, const char *name, gboolean fallback);
const char *qd_xtce_text (QdXtce *xtce, xmlNode *node);

/* These refuse a @text that is no number, or is out of range. A long double holds every 64-bit
 * integer, which a double does not. */
long double qd_xtce_parse_number (QdXtce *xtce, const xmlNode *node, const char *text);
gint32
qd_xtce_integer (QdXtce *xtce, const xmlNode *node, const char *text, gint32 min, gint32 max);

static inline long double
qd_xtce_number (QdXtce *xtce, const xmlNode *node, const char *attribute, const char *fallback)
{
  return qd_xtce_parse_number (xtce, node, qd_xtce_attribute (node, attribute, fallback));
}

/* Looks @reference up from the SpaceSystem that holds @node: a name, or a path such as /a/b or
 * ../b. */
gpointer qd_xtce_look_up (GHashTable *table, const xmlNode *node, const char *reference);

/* "/outer/inner" for the SpaceSystem that holds @node. */
char *qd_xtce_get_path (const xmlNode *node);

/* A FixedValue or a DynamicValue under @node. */
QdDynamicValue qd_xtce_read_dynamic_value (QdXtce *xtce, xmlNode *node);

/* The parameter that @node's parameterRef names; NULL, with a problem, if there is none. */
const QdParameter *qd_xtce_find_parameter (QdXtce *xtce, const xmlNode *node);

/* The same for a parameter whose value is needed, perhaps from an earlier packet. */
const QdParameter *qd_xtce_reference_parameter (QdXtce *xtce, const xmlNode *node);

/* Marks the type or container being read as unusable, with the line of @node. */
void qd_xtce_refuse (QdXtce *xtce, const xmlNode *node, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
void qd_xtce_refuse_element (QdXtce *xtce, const xmlNode *node);
void qd_xtce_refuse_attribute (QdXtce *xtce, const xmlNode *node, const char *name);
void qd_xtce_refuse_other_children (QdXtce *xtce, xmlNode *node, const char *known);

/* For an element that changes no value: tells the user that it has no effect. */
void qd_xtce_ignore (QdXtce *xtce, const xmlNode *node);

/* Reads the comparisons under @node, all of which must hold. */
QdCondition qd_xtce_read_criteria (QdXtce *xtce, xmlNode *node);

/* A type is read in two steps, since its conditions name the states of other types. */
void qd_xtce_read_states (QdXtce *xtce, xmlNode *node, QdParameterType *type);
void qd_xtce_read_type (QdXtce *xtce, xmlNode *node, QdParameterType *type);

/* Once the type has its encoding. */
void qd_xtce_read_calibrators (QdXtce *xtce, xmlNode *encoding, QdParameterType *type);

/* The CRC that an ErrorDetectCorrect under @encoding declares, or NULL. */
const QdCrc *qd_xtce_read_crc (QdXtce *xtce, xmlNode *encoding);

/* Once the parameters have their types. */
void qd_xtce_read_algorithm (QdXtce *xtce, xmlNode *node);

/* Once the type at @node has its calibrators. */
void qd_xtce_read_alarms (QdXtce *xtce, xmlNode *node, QdParameterType *type);

/* The type that @attribute names; one with a problem if there is none. */
const QdParameterType *qd_xtce_find_type (QdXtce *xtce, const xmlNode *node, const char *attribute);

/* Makes @type an array of @element with the dimensions in @list, the last innermost. */
void qd_xtce_read_dimensions (QdXtce *xtce,
                              xmlNode *list,
                              const QdParameterType *element,
                              QdParameterType *type);
