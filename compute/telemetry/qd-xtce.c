/* Reads an XTCE file: the document, its parameters and its containers. An element that would move
 * bits or change a value, and is not supported, disables the type or container that holds it. */

#include "qd-xtce-private.h"

#include "qd-text.h"

#include <libxml/parser.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlDoc, xmlFreeDoc)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlParserCtxt, xmlFreeParserCtxt)

/* No option here loads a DTD, a schema or an entity. */
#define PARSE_OPTIONS                                                                              \
  (XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_BIG_LINES                 \
   | XML_PARSE_NOBLANKS | XML_PARSE_IGNORE_ENC)

static xmlDoc *
parse_document (GBytes *bytes, GError **error)
{
  static gsize is_ready;
  g_autofree char *text = qd_text_decode (bytes, error);
  g_autoptr (xmlParserCtxt) parser = NULL;
  g_autoptr (xmlDoc) document = NULL;
  const char *start = text;

  if (text == NULL)
    return NULL;
  if (g_once_init_enter (&is_ready))
    {
      xmlInitParser ();
      g_once_init_leave (&is_ready, 1);
    }

  /* Blank lines before a declaration are not well-formed, but editors leave them. */
  if (g_str_has_prefix (text + strspn (text, " \t\n"), "<?xml"))
    start += strspn (text, " \t\n");

  parser = xmlNewParserCtxt ();
  document = xmlCtxtReadMemory (parser, start, MIN (strlen (start), G_MAXINT), NULL, "UTF-8",
                                PARSE_OPTIONS);
  if (document == NULL)
    {
      const xmlError *fault = xmlCtxtGetLastError (parser);
      g_autofree char *cause =
          g_utf8_make_valid (fault != NULL && fault->message != NULL ? fault->message : "", -1);

      return qd_fail_null (error, QD_ERROR_INPUT, _ ("The XML is broken at line %d: %s."),
                           fault != NULL ? fault->line : 1, g_strchomp (cause));
    }
  if (document->intSubset != NULL && document->intSubset->entities != NULL)
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("The file declares XML entities, which are not supported."));
  return g_steal_pointer (&document);
}

/* Enters @item under its name, and under the path that references may use for it. */
static const char *
enter (QdXtce *xtce, GHashTable *table, xmlNode *node, gpointer item)
{
  char *name =
      qd_dictionary_keep (xtce->dictionary, g_strdup (qd_xtce_attribute (node, "name", "")));

  node->_private = item;
  g_hash_table_insert (table, g_strdup (name), item);
  g_hash_table_insert (table,
                       g_strjoin ("/", "",
                                  qd_xtce_attribute (xmlDocGetRootElement (node->doc), "name", ""),
                                  name, NULL),
                       item);
  return name;
}

static void
read_parameter (QdXtce *xtce, xmlNode *node)
{
  QdParameter *parameter = qd_dictionary_make (xtce->dictionary, QdParameter, 1);
  const char *type_name = qd_xtce_attribute (node, "parameterTypeRef", ""),
             *summary = qd_xtce_attribute (node, "shortDescription", "");

  parameter->name = enter (xtce, xtce->parameters, node, parameter);
  parameter->description = *summary != '\0'
                               ? qd_dictionary_keep (xtce->dictionary, g_strdup (summary))
                               : qd_xtce_text (xtce, qd_xtce_child (node, "LongDescription"));
  parameter->type = g_hash_table_lookup (xtce->types, type_name);
  if (parameter->type == NULL)
    {
      QdParameterType *missing = qd_dictionary_make (xtce->dictionary, QdParameterType, 1);

      qd_xtce_refuse (xtce, node, _ ("There is no parameter type “%s”."), type_name);
      missing->problem = g_steal_pointer (&xtce->problem);
      parameter->type = missing;
    }
  xtce->dictionary->n_parameters++;
}

static void
read_parameters (QdXtce *xtce, xmlNode *types, xmlNode *parameters)
{
  QD_FOR_EACH_CHILD (node, types)
    {
      QdParameterType *type = qd_dictionary_make (xtce->dictionary, QdParameterType, 1);

      enter (xtce, xtce->types, node, type);
      qd_xtce_read_states (xtce, node, type);
      type->problem = g_steal_pointer (&xtce->problem);
    }

  QD_FOR_EACH_CHILD (node, parameters)
    if (qd_xtce_is (node, "Parameter"))
      read_parameter (xtce, node);

  QD_FOR_EACH_CHILD (node, types)
    {
      QdParameterType *type = node->_private;

      xtce->problem = type->problem;
      qd_xtce_read_type (xtce, node, type);
      type->problem = g_steal_pointer (&xtce->problem);
    }
}

/* A container, with what only the reader needs to know about it. */
typedef struct
{
  QdContainer container;
  gboolean has_base, is_included;
} Draft;

static Draft *
find_container (QdXtce *xtce, const xmlNode *node)
{
  const char *name = qd_xtce_attribute (node, "containerRef", "");
  Draft *draft = g_hash_table_lookup (xtce->containers, name);

  if (draft == NULL)
    qd_xtce_refuse (xtce, node, _ ("There is no container “%s”."), name);
  return draft;
}

static void
read_location (QdXtce *xtce, xmlNode *node, QdEntry *entry)
{
  const char *reference = qd_xtce_attribute (node, "referenceLocation", "previousEntry");
  xmlNode *fixed = qd_xtce_child (node, "FixedValue");

  entry->is_from_start = g_str_equal (reference, "containerStart");
  if (fixed == NULL || (!entry->is_from_start && !g_str_equal (reference, "previousEntry")))
    qd_xtce_refuse (
        xtce, node,
        _ ("Only fixed locations from the container’s start or the previous entry are supported."));
  else
    entry->bit_offset = qd_xtce_integer (xtce, fixed, qd_xtce_text (xtce, fixed),
                                         -QD_MAX_FIELD_BITS, QD_MAX_FIELD_BITS);
}

static QdEntry
read_entry (QdXtce *xtce, xmlNode *node)
{
  xmlNode *location = qd_xtce_child (node, "LocationInContainerInBits");
  QdEntry entry = { 0 };
  Draft *included;

  if (qd_xtce_is (node, "ParameterRefEntry"))
    entry.parameter = qd_xtce_find_parameter (xtce, node);
  else if (!qd_xtce_is (node, "ContainerRefEntry"))
    qd_xtce_refuse_element (xtce, node);
  else if ((included = find_container (xtce, node)) != NULL)
    {
      included->is_included = TRUE;
      entry.container = &included->container;
      if (included->has_base)
        qd_xtce_refuse (xtce, node,
                        _ ("Including a container that has a base container is not supported."));
    }

  qd_xtce_refuse_other_children (xtce, node, "LocationInContainerInBits");
  if (location != NULL)
    read_location (xtce, location, &entry);
  return entry;
}

static void
append_sibling (QdContainer **link, QdContainer *container)
{
  while (*link != NULL)
    link = &(*link)->next_sibling;
  *link = container;
}

static void
read_container (QdXtce *xtce, xmlNode *node, QdContainer *container)
{
  xmlNode *list = qd_xtce_child (node, "EntryList"),
          *base_node = qd_xtce_child (node, "BaseContainer");
  Draft *base = base_node != NULL ? find_container (xtce, base_node) : NULL;

  /* With criteria that cannot be read there is no telling which packets are this container's. */
  container->criteria =
      qd_xtce_read_criteria (xtce, qd_xtce_child (base_node, "RestrictionCriteria"));
  if (base != NULL && xtce->problem == NULL)
    append_sibling (&base->container.first_child, container);

  qd_xtce_refuse_other_children (
      xtce, node, "EntryList BaseContainer DefaultRateInStream RateInStreamSet BinaryEncoding");
  container->is_abstract = qd_xtce_flag (node, "abstract", FALSE);
  container->entries = qd_dictionary_make (xtce->dictionary, QdEntry, xmlChildElementCount (list));
  QD_FOR_EACH_CHILD (entry, list)
    container->entries[container->n_entries++] = read_entry (xtce, entry);
  container->problem = g_steal_pointer (&xtce->problem);
}

/* Roots go by many names. They are the containers that others extend or, failing that, the first
 * that stands alone. */
static void
find_roots (QdXtce *xtce, xmlNode *set)
{
  QdDictionary *dictionary = xtce->dictionary;
  guint n_alone = 0;

  QD_FOR_EACH_CHILD (node, set)
    {
      Draft *draft = node->_private;

      if (!draft->has_base && draft->container.first_child != NULL)
        append_sibling (&dictionary->first_root, &draft->container);
    }
  if (dictionary->first_root != NULL)
    return;

  QD_FOR_EACH_CHILD (node, set)
    {
      Draft *draft = node->_private;

      if (!draft->has_base && !draft->is_included && n_alone++ == 0)
        dictionary->first_root = &draft->container;
    }
  if (n_alone > 1)
    qd_job_warn (
        xtce->job,
        _ ("Nothing in %s tells its containers apart, so the first, “%s”, is applied to every packet."),
        dictionary->name, dictionary->first_root->name);
}

static void
read_containers (QdXtce *xtce, xmlNode *set)
{
  QD_FOR_EACH_CHILD (node, set)
    {
      Draft *draft = qd_dictionary_make (xtce->dictionary, Draft, 1);

      draft->container.name = enter (xtce, xtce->containers, node, draft);
      draft->has_base = qd_xtce_child (node, "BaseContainer") != NULL;
    }
  QD_FOR_EACH_CHILD (node, set)
    read_container (xtce, node, &((Draft *) node->_private)->container);
  find_roots (xtce, set);
}

gboolean
qd_dictionary_parse_xtce (QdDictionary *dictionary, GBytes *bytes, QdJob *job, GError **error)
{
  g_autoptr (xmlDoc) document = parse_document (bytes, error);
  g_autoptr (GHashTable) types = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) parameters = g_hash_table_new_similar (types);
  g_autoptr (GHashTable) containers = g_hash_table_new_similar (types);
  QdXtce xtce = { dictionary, job, types, parameters, containers };
  xmlNode *root, *telemetry, *nested;

  if (document == NULL)
    return FALSE;
  root = xmlDocGetRootElement (document);
  if (!qd_xtce_is (root, "SpaceSystem"))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("This is not XTCE: it starts with %s, not SpaceSystem."),
                    (const char *) root->name);

  nested = qd_xtce_child (root, "SpaceSystem");
  if (nested != NULL)
    qd_xtce_pass_over (&xtce, nested);
  telemetry = qd_xtce_child (root, "TelemetryMetaData");
  if (qd_xtce_child (telemetry, "AlgorithmSet") != NULL)
    qd_xtce_pass_over (&xtce, qd_xtce_child (telemetry, "AlgorithmSet"));

  read_parameters (&xtce, qd_xtce_child (telemetry, "ParameterTypeSet"),
                   qd_xtce_child (telemetry, "ParameterSet"));
  read_containers (&xtce, qd_xtce_child (telemetry, "ContainerSet"));
  if (xtce.n_remarks > QD_XTCE_MAX_REMARKS)
    qd_job_warn (job, _ ("%s has more places like these: %u in all."), dictionary->name,
                 xtce.n_remarks);

  if (dictionary->first_root == NULL && nested != NULL)
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("Line %ld: a SpaceSystem inside another is not supported."),
                    xmlGetLineNo (nested));
  return dictionary->first_root != NULL
         || qd_fail (error, QD_ERROR_INPUT, _ ("The file describes no telemetry packets."));
}
