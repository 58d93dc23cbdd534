/* Reads an XTCE file: its parameters and its containers. An element that would move
 * bits or change a value, and is not supported, disables the type or container that holds it. */

#include "qd-xtce-private.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlDoc, xmlFreeDoc)

/* The items of one kind of set, over all systems. */
static GPtrArray *
list_set (QdXtce *xtce, const char *name)
{
  GPtrArray *nodes = g_ptr_array_new ();

  for (guint i = 0; i < xtce->systems->len; i++)
    QD_FOR_EACH_CHILD (node, qd_xtce_child (xtce->systems->pdata[i], name))
      g_ptr_array_add (nodes, node);
  return nodes;
}

/* Enters @item under its path, and returns what to call it: its name, or its path if another system
 * has that name too. */
static const char *
enter (QdXtce *xtce, GHashTable *table, xmlNode *node, gpointer item)
{
  const char *name = qd_xtce_attribute (node, "name", "");
  g_autofree char *system = qd_xtce_get_path (node);
  g_autofree char *joined = g_strconcat (system, "/", name, NULL);
  char *path = g_canonicalize_filename (joined, "/");
  const gboolean is_taken =
      g_hash_table_contains (table, name) && !g_hash_table_contains (table, path);

  node->_private = item;
  g_hash_table_insert (table, path, item);
  if (!is_taken)
    g_hash_table_insert (table, g_strdup (name), item);
  return qd_dictionary_keep (xtce->dictionary, g_strdup (is_taken ? joined : name));
}

static void
read_parameter (QdXtce *xtce, xmlNode *node)
{
  QdParameter *parameter = qd_dictionary_make (xtce->dictionary, QdParameter, 1);
  const char *summary = qd_xtce_attribute (node, "shortDescription", "");

  parameter->name = enter (xtce, xtce->parameters, node, parameter);
  parameter->description = *summary != '\0'
                               ? qd_dictionary_keep (xtce->dictionary, g_strdup (summary))
                               : qd_xtce_text (xtce, qd_xtce_child (node, "LongDescription"));
  parameter->type = qd_xtce_find_type (xtce, node, "parameterTypeRef");
  xtce->problem = NULL;
  g_ptr_array_add (xtce->dictionary->parameters, parameter);
}

static void
read_types (QdXtce *xtce,
            const GPtrArray *nodes,
            void (*read) (QdXtce *xtce, xmlNode *node, QdParameterType *type))
{
  for (guint i = 0; i < nodes->len; i++)
    {
      QdParameterType *type = ((xmlNode *) nodes->pdata[i])->_private;

      xtce->problem = type->problem;
      read (xtce, nodes->pdata[i], type);
      type->problem = g_steal_pointer (&xtce->problem);
    }
}

static void
read_parameters (QdXtce *xtce)
{
  g_autoptr (GPtrArray) types = list_set (xtce, "ParameterTypeSet");
  g_autoptr (GPtrArray) parameters = list_set (xtce, "ParameterSet");

  for (guint i = 0; i < types->len; i++)
    enter (xtce, xtce->types, types->pdata[i],
           qd_dictionary_make (xtce->dictionary, QdParameterType, 1));
  read_types (xtce, types, qd_xtce_read_states);
  for (guint i = 0; i < parameters->len; i++)
    if (qd_xtce_is (parameters->pdata[i], "Parameter"))
      read_parameter (xtce, parameters->pdata[i]);
  read_types (xtce, types, qd_xtce_read_type);
}

/* A container, with what only the reader needs to know about it. */
typedef struct
{
  QdContainer container;
  gboolean has_base, is_included;
  xmlNode *size;
  QdContainer *last_child;
} Draft;

static Draft *
find_container (QdXtce *xtce, const xmlNode *node)
{
  const char *name = qd_xtce_attribute (node, "containerRef", "");
  Draft *draft = qd_xtce_look_up (xtce->containers, node, name);

  if (draft == NULL)
    qd_xtce_refuse (xtce, node, _ ("There is no container “%s”."), name);
  return draft;
}

static void
read_location (QdXtce *xtce, xmlNode *node, QdEntry *entry)
{
  const char *reference = qd_xtce_attribute (node, "referenceLocation", "previousEntry");

  entry->anchor = g_str_equal (reference, "containerStart") ? QD_ANCHOR_START
                  : g_str_equal (reference, "containerEnd") ? QD_ANCHOR_END
                                                            : QD_ANCHOR_PREVIOUS;
  if (entry->anchor == QD_ANCHOR_PREVIOUS && !g_str_equal (reference, "previousEntry"))
    qd_xtce_refuse_attribute (xtce, node, "referenceLocation");
  entry->bit_offset = qd_xtce_read_amount (xtce, node);
}

static void
read_repeats (QdXtce *xtce, xmlNode *node, QdEntry *entry)
{
  xmlNode *count = qd_xtce_child (node, "Count"), *offset = qd_xtce_child (node, "Offset");

  entry->repeats = qd_dictionary_make (xtce->dictionary, QdAmount, 1);
  *entry->repeats = qd_xtce_read_amount (xtce, count != NULL ? count : node);
  if (offset != NULL)
    entry->bits_between = qd_xtce_read_amount (xtce, offset);
}

/* An entry may give an array its dimensions, and in XTCE 1.1 has to. */
static const QdParameter *
size_array (QdXtce *xtce, xmlNode *node, const QdParameter *parameter)
{
  xmlNode *list = qd_xtce_child (node, "DimensionList");
  const QdParameterType *element = parameter->type;
  QdParameter *sized;

  if (parameter->type->kind != QD_KIND_ARRAY || parameter->type->problem != NULL)
    return parameter;
  if (xmlFirstElementChild (list) == NULL)
    {
      if (!parameter->type->has_size)
        qd_xtce_refuse (xtce, node, _ ("The array “%s” has no dimensions."), parameter->name);
      return parameter;
    }
  for (gulong i = xmlChildElementCount (list);
       i > 0 && element->kind == QD_KIND_ARRAY && element->element != NULL; i--)
    element = element->element;
  sized = qd_dictionary_make (xtce->dictionary, QdParameter, 1);
  *sized = (QdParameter){ parameter->name, parameter->description,
                          qd_dictionary_make (xtce->dictionary, QdParameterType, 1) };
  qd_xtce_read_dimensions (xtce, list, element, (QdParameterType *) sized->type);
  return sized;
}

static QdEntry
read_entry (QdXtce *xtce, xmlNode *node)
{
  xmlNode *location = qd_xtce_child (node, "LocationInContainerInBits"),
          *repeats = qd_xtce_child (node, "RepeatEntry"),
          *condition = qd_xtce_child (node, "IncludeCondition");
  QdEntry entry = { 0 };
  Draft *included;

  if (qd_xtce_is (node, "ParameterRefEntry ArrayParameterRefEntry"))
    entry.parameter = qd_xtce_find_parameter (xtce, node);
  else if (!qd_xtce_is (node, "ContainerRefEntry"))
    qd_xtce_refuse_element (xtce, node);
  else if ((included = find_container (xtce, node)) != NULL)
    {
      included->is_included = TRUE;
      entry.container = &included->container;
      if (included->size != NULL)
        {
          entry.size = qd_dictionary_make (xtce->dictionary, QdAmount, 1);
          *entry.size = qd_xtce_read_amount (xtce, included->size);
        }
      if (included->has_base)
        qd_xtce_refuse (xtce, node,
                        _ ("Including a container that has a base container is not supported."));
    }

  qd_xtce_refuse_other_children (
      xtce, node, "LocationInContainerInBits RepeatEntry IncludeCondition  DimensionList");
  if (entry.parameter != NULL)
    entry.parameter = size_array (xtce, node, entry.parameter);
  if (repeats != NULL)
    read_repeats (xtce, repeats, &entry);
  if (condition != NULL)
    {
      entry.condition = qd_dictionary_make (xtce->dictionary, QdCondition, 1);
      *entry.condition = qd_xtce_read_criteria (xtce, condition);
    }
  if (location != NULL)
    read_location (xtce, location, &entry);
  return entry;
}

static void
append_sibling (QdContainer **first, QdContainer **last, QdContainer *container)
{
  *(*last != NULL ? &(*last)->next_sibling : first) = container;
  *last = container;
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
    append_sibling (&base->container.first_child, &base->last_child, container);

  qd_xtce_refuse_other_children (
      xtce, node, "EntryList BaseContainer DefaultRateInStream RateInStreamSet BinaryEncoding");
  qd_xtce_refuse_other_children (xtce, qd_xtce_child (node, "BinaryEncoding"),
                                 "SizeInBits ErrorDetectCorrect ToBinaryTransformAlgorithm");
  container->is_abstract = qd_xtce_flag (node, "abstract", FALSE);
  container->entries = qd_dictionary_make (xtce->dictionary, QdEntry, xmlChildElementCount (list));
  QD_FOR_EACH_CHILD (entry, list)
    container->entries[container->n_entries++] = read_entry (xtce, entry);
  container->problem = g_steal_pointer (&xtce->problem);
}

/* Roots go by many names. They are the containers that others extend or, failing that, the first
 * that stands alone. */
static void
find_roots (QdXtce *xtce, const GPtrArray *nodes)
{
  QdDictionary *dictionary = xtce->dictionary;
  QdContainer *last_root = NULL;
  Draft *first_alone = NULL;
  guint n_alone = 0;

  for (guint i = 0; i < nodes->len; i++)
    {
      Draft *draft = ((xmlNode *) nodes->pdata[i])->_private;

      if (!draft->has_base && draft->container.first_child != NULL)
        append_sibling (&dictionary->first_root, &last_root, &draft->container);
      if (!draft->has_base && !draft->is_included && n_alone++ == 0)
        first_alone = draft;
    }
  if (dictionary->first_root != NULL || first_alone == NULL)
    return;
  dictionary->first_root = &first_alone->container;
  if (n_alone > 1)
    qd_job_warn (
        xtce->job,
        _ ("Nothing in %s tells its containers apart, so the first, “%s”, is applied to every packet."),
        dictionary->name, dictionary->first_root->name);
}

static void
read_containers (QdXtce *xtce)
{
  g_autoptr (GPtrArray) nodes = list_set (xtce, "ContainerSet");

  for (guint i = 0; i < nodes->len; i++)
    {
      Draft *draft = qd_dictionary_make (xtce->dictionary, Draft, 1);

      draft->container.name = enter (xtce, xtce->containers, nodes->pdata[i], draft);
      draft->has_base = qd_xtce_child (nodes->pdata[i], "BaseContainer") != NULL;
      draft->size = qd_xtce_child (qd_xtce_child (nodes->pdata[i], "BinaryEncoding"), "SizeInBits");
    }
  for (guint i = 0; i < nodes->len; i++)
    read_container (xtce, nodes->pdata[i],
                    &((Draft *) ((xmlNode *) nodes->pdata[i])->_private)->container);
  find_roots (xtce, nodes);
}

static void
find_systems (QdXtce *xtce, xmlNode *system)
{
  QD_FOR_EACH_CHILD (child, system)
    if (qd_xtce_is (child, "SpaceSystem"))
      find_systems (xtce, child);
    else if (qd_xtce_is (child, "TelemetryMetaData"))
      {
        g_ptr_array_add (xtce->systems, child);
        if (qd_xtce_child (child, "AlgorithmSet") != NULL)
          qd_xtce_pass_over (xtce, qd_xtce_child (child, "AlgorithmSet"));
      }
}

gboolean
qd_dictionary_parse_xtce (QdDictionary *dictionary, GBytes *bytes, QdJob *job, GError **error)
{
  g_autoptr (xmlDoc) document = qd_xtce_parse_document (bytes, error);
  g_autoptr (GHashTable) types = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) parameters = g_hash_table_new_similar (types);
  g_autoptr (GHashTable) containers = g_hash_table_new_similar (types);
  g_autoptr (GPtrArray) systems = g_ptr_array_new ();
  QdXtce xtce = { dictionary, job, types, parameters, containers, systems };
  xmlNode *root;

  if (document == NULL)
    return FALSE;
  root = xmlDocGetRootElement (document);
  if (!qd_xtce_is (root, "SpaceSystem"))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("This is not XTCE: it starts with %s, not SpaceSystem."),
                    (const char *) root->name);

  find_systems (&xtce, root);
  read_parameters (&xtce);
  read_containers (&xtce);

  if (xtce.n_remarks > QD_XTCE_MAX_REMARKS)
    qd_job_warn (job, _ ("%s has more places like these: %u in all."), dictionary->name,
                 xtce.n_remarks);

  return dictionary->first_root != NULL
         || qd_fail (error, QD_ERROR_INPUT, _ ("The file describes no telemetry packets."));
}
