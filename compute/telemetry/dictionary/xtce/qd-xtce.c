/* Reads XTCE files: their parameters and their containers. An element that would move
 * bits or change a value, and is not supported, disables the type or container that holds it. */

#include "qd-xtce.h"

#include "qd-file.h"
#include "qd-question.h"
#include "qd-xtce-private.h"

#define MAX_OFFERED_CONTAINERS 12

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

/* Returns whether another system has @name too. */
static gboolean
enter_keys (GHashTable *table,
            const char *prefix,
            const char *path,
            const char *name,
            gpointer item)
{
  g_autofree char *name_key = g_strconcat (prefix, name, NULL);
  char *path_key = g_strconcat (prefix, path, NULL);
  const gboolean is_taken =
      g_hash_table_contains (table, name_key) && !g_hash_table_contains (table, path_key);

  g_hash_table_insert (table, path_key, item);
  if (!is_taken)
    g_hash_table_insert (table, g_steal_pointer (&name_key), item);
  return is_taken;
}

/* Enters @item under its path, and returns what to call it: its name, or its path if another system
 * of its file has that name too. Where files share a path, each finds its own item. */
static const char *
enter (QdXtce *xtce, GHashTable *table, xmlNode *node, gpointer item)
{
  const char *name = qd_xtce_attribute (node, "name", ""),
             *prefix = qd_xtce_get_file (node)->prefix;
  g_autofree char *system = qd_xtce_get_path (node);
  g_autofree char *joined = g_strconcat (system, "/", name, NULL);
  g_autofree char *path = g_canonicalize_filename (joined, "/");
  const gboolean is_taken = enter_keys (table, prefix, path, name, item);

  node->_private = item;
  if (!g_hash_table_contains (table, path))
    enter_keys (table, "", path, name, item);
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

/* An initial value is written as a calibrated one, or as a label. */
static void
read_initial_value (QdXtce *xtce, const xmlNode *node, QdParameter *parameter)
{
  const QdParameterType *type = parameter->type;
  const char *text = qd_xtce_attribute (node, "initialValue", type->initial);
  const gboolean is_calibrated =
      type->kind == QD_KIND_NUMBER && (type->curve.kind != QD_CURVE_NONE || type->n_contexts > 0);
  long double value = NAN;
  double number;

  if (text == NULL || !qd_parameter_type_is_numeric (type))
    return;
  if (qd_text_to_double (text, &number))
    value = qd_xtce_parse_number (xtce, node, text);
  else if (type->kind == QD_KIND_FLAG && qd_text_is_one_of (text, "true false"))
    value = qd_text_is_one_of (text, "true");
  for (guint i = 0; i < type->n_states; i++)
    if (g_str_equal (type->states[i].label, text))
      value = type->states[i].first;
  if (!isnan (value))
    parameter->initial = qd_dictionary_copy (xtce->dictionary, QdValue,
                                             ((QdValue){ is_calibrated ? NAN : value, value }));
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
  g_autoptr (GPtrArray) algorithms = list_set (xtce, "AlgorithmSet");

  for (guint i = 0; i < types->len; i++)
    enter (xtce, xtce->types, types->pdata[i],
           qd_dictionary_make (xtce->dictionary, QdParameterType, 1));
  read_types (xtce, types, qd_xtce_read_states);
  for (guint i = 0; i < parameters->len; i++)
    if (qd_xtce_is (parameters->pdata[i], "Parameter"))
      read_parameter (xtce, parameters->pdata[i]);
  read_types (xtce, types, qd_xtce_read_type);
  for (guint i = 0; i < parameters->len; i++)
    if (qd_xtce_is (parameters->pdata[i], "Parameter"))
      read_initial_value (xtce, parameters->pdata[i], ((xmlNode *) parameters->pdata[i])->_private);
  for (guint i = 0; i < algorithms->len; i++)
    qd_xtce_read_algorithm (xtce, algorithms->pdata[i]);
}

/* A container, with what only the reader needs to know about it. */
typedef struct
{
  QdContainer container;
  gboolean has_base, is_included;
  xmlNode *size;
  QdContainer *last_child;
} ContainerInfo;

static ContainerInfo *
find_container (QdXtce *xtce, const xmlNode *node)
{
  const char *name = qd_xtce_attribute (node, "containerRef", "");
  ContainerInfo *info = qd_xtce_look_up (xtce->containers, node, name);

  if (info == NULL)
    qd_xtce_refuse (xtce, node, _ ("There is no container “%s”."), name);
  return info;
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
  entry->bit_offset = qd_xtce_read_dynamic_value (xtce, node);
}

static void
read_repeats (QdXtce *xtce, xmlNode *node, QdEntry *entry)
{
  xmlNode *count = qd_xtce_child (node, "Count"), *offset = qd_xtce_child (node, "Offset");

  entry->repeats = qd_dictionary_make (xtce->dictionary, QdDynamicValue, 1);
  *entry->repeats = qd_xtce_read_dynamic_value (xtce, count != NULL ? count : node);
  if (offset != NULL)
    entry->bits_between = qd_xtce_read_dynamic_value (xtce, offset);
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
  ContainerInfo *included;

  if (qd_xtce_is (node, "ParameterRefEntry ArrayParameterRefEntry"))
    entry.parameter = qd_xtce_find_parameter (xtce, node);
  else if (!qd_xtce_is (node, "ContainerRefEntry"))
    qd_xtce_refuse_element (xtce, node);
  else if ((included = find_container (xtce, node)) != NULL)
    {
      included->is_included = TRUE;
      entry.container = &included->container;
      if (included->size != NULL)
        entry.size = qd_dictionary_copy (xtce->dictionary, QdDynamicValue,
                                         qd_xtce_read_dynamic_value (xtce, included->size));
      if (included->has_base)
        qd_xtce_refuse (xtce, node,
                        _ ("Including a container that has a base container is not supported."));
    }

  qd_xtce_refuse_other_children (
      xtce, node, "LocationInContainerInBits RepeatEntry IncludeCondition  DimensionList");
  if (entry.parameter != NULL)
    {
      ((QdParameter *) entry.parameter)->is_sent = TRUE;
      entry.parameter = size_array (xtce, node, entry.parameter);
    }
  if (repeats != NULL)
    read_repeats (xtce, repeats, &entry);
  if (condition != NULL)
    entry.condition =
        qd_dictionary_copy (xtce->dictionary, QdCondition, qd_xtce_read_criteria (xtce, condition));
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
  ContainerInfo *base = base_node != NULL ? find_container (xtce, base_node) : NULL;

  /* With criteria that cannot be read there is no telling which packets are this container's. */
  container->criteria =
      qd_xtce_read_criteria (xtce, qd_xtce_child (base_node, "RestrictionCriteria"));
  if (base != NULL && xtce->problem == NULL)
    append_sibling (&base->container.first_child, &base->last_child, container);

  qd_xtce_refuse_other_children (
      xtce, node, "EntryList BaseContainer DefaultRateInStream RateInStreamSet BinaryEncoding");
  qd_xtce_refuse_other_children (xtce, qd_xtce_child (node, "BinaryEncoding"),
                                 "SizeInBits ErrorDetectCorrect ToBinaryTransformAlgorithm");
  container->crc = qd_xtce_read_crc (xtce, qd_xtce_child (node, "BinaryEncoding"));
  container->file_name = qd_xtce_get_file (node)->name;
  container->is_abstract = qd_xtce_flag (node, "abstract", FALSE);
  container->entries = qd_dictionary_make (xtce->dictionary, QdEntry, xmlChildElementCount (list));
  QD_FOR_EACH_CHILD (entry, list)
    container->entries[container->n_entries++] = read_entry (xtce, entry);
  container->problem = g_steal_pointer (&xtce->problem);
}

static gboolean
ask_for_root (const QdXtce *xtce, const GPtrArray *candidates, GError **error)
{
  (void) qd_ask (error, _ ("Nothing in %s says which of its %u containers describes the packets."),
                 xtce->dictionary->name, candidates->len);
  for (guint i = 0; i < MIN (candidates->len, MAX_OFFERED_CONTAINERS); i++)
    {
      const char *name = ((const QdContainer *) candidates->pdata[i])->name;

      qd_offer (error, name, "container", name, NULL);
    }
  if (candidates->len > MAX_OFFERED_CONTAINERS)
    qd_offer_typed (error, _ ("Another container"), "container", "NAME");
  return FALSE;
}

/* An unused container is not unusual, but a file with no other kind deserves a warning. */
static void
warn_of_unused_files (const QdXtce *xtce, const GPtrArray *nodes, const GPtrArray *alone)
{
  g_autoptr (GHashTable) used = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < nodes->len; i++)
    {
      const ContainerInfo *info = ((xmlNode *) nodes->pdata[i])->_private;

      if (info->has_base || info->is_included || info->container.first_child != NULL)
        g_hash_table_add (used, (gpointer) info->container.file_name);
    }
  for (guint i = 0; i < alone->len; i++)
    {
      const char *file_name = ((const QdContainer *) alone->pdata[i])->file_name;

      if (g_hash_table_add (used, (gpointer) file_name))
        qd_job_warn (
            xtce->job,
            _ ("Nothing says which packets the containers of %s describe, so they are not used."),
            file_name);
    }
}

/* XTCE does not mark root containers. They are those that others extend or, failing that, the only
 * one that nothing extends or includes. */
static gboolean
find_roots (QdXtce *xtce, const GPtrArray *nodes, const char *root_name, GError **error)
{
  QdDictionary *dictionary = xtce->dictionary;
  g_autoptr (GPtrArray) alone = g_ptr_array_new ();
  ContainerInfo *named =
      root_name != NULL ? g_hash_table_lookup (xtce->containers, root_name) : NULL;
  QdContainer *last_root = NULL;

  if (root_name != NULL && (named == NULL || named->has_base))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("%s has no container called “%s” that packets could start with."),
                    dictionary->name, root_name);
  for (guint i = 0; i < nodes->len; i++)
    {
      ContainerInfo *info = ((xmlNode *) nodes->pdata[i])->_private;

      if (info->has_base || (named != NULL && info != named))
        continue;
      if (info->container.first_child != NULL)
        append_sibling (&dictionary->first_root, &last_root, &info->container);
      else if (info == named || !(info->is_included || info->container.is_abstract))
        g_ptr_array_add (alone, &info->container);
    }
  if (dictionary->first_root != NULL)
    {
      warn_of_unused_files (xtce, nodes, alone);
      return TRUE;
    }
  if (alone->len > 1)
    return ask_for_root (xtce, alone, error);
  if (alone->len == 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("%s describes no telemetry packets."),
                    dictionary->name);
  dictionary->first_root = alone->pdata[0];
  dictionary->names_no_apid = TRUE;
  return TRUE;
}

static gboolean
read_containers (QdXtce *xtce, const char *root_name, GError **error)
{
  g_autoptr (GPtrArray) nodes = list_set (xtce, "ContainerSet");

  for (guint i = 0; i < nodes->len; i++)
    {
      ContainerInfo *info = qd_dictionary_make (xtce->dictionary, ContainerInfo, 1);

      info->container.name = enter (xtce, xtce->containers, nodes->pdata[i], info);
      info->has_base = qd_xtce_child (nodes->pdata[i], "BaseContainer") != NULL;
      info->size = qd_xtce_child (qd_xtce_child (nodes->pdata[i], "BinaryEncoding"), "SizeInBits");
    }
  for (guint i = 0; i < nodes->len; i++)
    read_container (xtce, nodes->pdata[i],
                    &((ContainerInfo *) ((xmlNode *) nodes->pdata[i])->_private)->container);
  return find_roots (xtce, nodes, root_name, error);
}

static void
find_systems (QdXtce *xtce, xmlNode *system)
{
  QD_FOR_EACH_CHILD (child, system)
    if (qd_xtce_is (child, "SpaceSystem"))
      find_systems (xtce, child);
    else if (qd_xtce_is (child, "TelemetryMetaData"))
      g_ptr_array_add (xtce->systems, child);
}

static gboolean
add_document (QdXtce *xtce, const QdDictionaryFile *source, GPtrArray *documents, GError **error)
{
  xmlDoc *document = qd_xtce_parse_document (source->bytes, error);
  QdXtceFile *file = qd_dictionary_make (xtce->dictionary, QdXtceFile, 1);
  xmlNode *root;

  if (document == NULL)
    return FALSE;
  file->name = qd_dictionary_keep (xtce->dictionary, g_filename_display_basename (source->path));
  if (documents->len > 0)
    g_snprintf (file->prefix, sizeof file->prefix, "%u\n", documents->len);
  document->_private = file;
  g_ptr_array_add (documents, document);

  root = xmlDocGetRootElement (document);
  if (!qd_xtce_is (root, "SpaceSystem"))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("This is not XTCE: it starts with %s, not SpaceSystem."),
                    (const char *) root->name);
  find_systems (xtce, root);
  return TRUE;
}

gboolean
qd_xtce_read (const QdDictionaryBuilder *builder, const GArray *files, GError **error)
{
  g_autoptr (GPtrArray) documents = g_ptr_array_new_with_free_func ((GDestroyNotify) xmlFreeDoc);
  g_autoptr (GHashTable) types = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) parameters = g_hash_table_new_similar (types);
  g_autoptr (GHashTable) containers = g_hash_table_new_similar (types);
  g_autoptr (GPtrArray) systems = g_ptr_array_new ();
  QdXtce xtce = { builder->dictionary, builder->job, types, parameters, containers, systems };
  gboolean has_roots;

  for (guint i = 0; i < files->len; i++)
    if (!add_document (&xtce, &g_array_index (files, QdDictionaryFile, i), documents, error))
      {
        qd_file_prefix_error (error, g_array_index (files, QdDictionaryFile, i).path);
        return FALSE;
      }
  read_parameters (&xtce);
  has_roots = read_containers (&xtce, builder->options->container, error);

  if (xtce.n_warnings > QD_XTCE_MAX_WARNINGS)
    qd_job_warn (xtce.job, _ ("%s has more places like these: %u in all."), xtce.dictionary->name,
                 xtce.n_warnings);
  return has_roots;
}
