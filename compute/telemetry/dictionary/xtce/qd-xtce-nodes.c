/* The small parts of XTCE: attributes, numbers, references and conditions. */

#include "qd-xtce-private.h"

gboolean
qd_xtce_is (const xmlNode *node, const char *names)
{
  const char *name = (const char *) node->name;
  const gsize length = strlen (name);

  for (const char *hit = strstr (names, name); hit != NULL; hit = strstr (hit + 1, name))
    if ((hit == names || hit[-1] == ' ') && (hit[length] == ' ' || hit[length] == '\0'))
      return TRUE;
  return FALSE;
}

xmlNode *
qd_xtce_child (xmlNode *node, const char *name)
{
  QD_FOR_EACH_CHILD (child, node)
    if (qd_xtce_is (child, name))
      return child;
  return NULL;
}

const char *
qd_xtce_attribute (const xmlNode *node, const char *name, const char *fallback)
{
  for (const xmlAttr *attribute = node != NULL ? node->properties : NULL; attribute != NULL;
       attribute = attribute->next)
    if (g_str_equal (attribute->name, name))
      return attribute->children != NULL && attribute->children->content != NULL
                 ? (const char *) attribute->children->content
                 : "";
  return fallback;
}

gboolean
qd_xtce_flag (const xmlNode *node, const char *name, gboolean fallback)
{
  return qd_text_is_one_of (qd_xtce_attribute (node, name, fallback ? "true" : "false"), "true 1");
}

const char *
qd_xtce_text (QdXtce *xtce, xmlNode *node)
{
  GString *text;

  if (node == NULL)
    return NULL;

  text = g_string_new (NULL);
  for (const xmlNode *part = node->children; part != NULL; part = part->next)
    if (part->type == XML_TEXT_NODE || part->type == XML_CDATA_SECTION_NODE)
      g_string_append (text, (const char *) part->content);
  return g_strstrip (qd_dictionary_keep (xtce->dictionary, g_string_free (text, FALSE)));
}

void
qd_xtce_refuse (QdXtce *xtce, const xmlNode *node, const char *format, ...)
{
  g_autofree char *cause = NULL;
  va_list arguments;

  if (xtce->problem != NULL)
    return;

  va_start (arguments, format);
  cause = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  xtce->problem = qd_dictionary_keep (
      xtce->dictionary,
      g_strdup_printf (_ ("%s, line %ld: %s"),
                       node != NULL ? qd_xtce_get_file (node)->name : xtce->dictionary->name,
                       xmlGetLineNo (node), cause));
  if (!xtce->is_quiet && xtce->n_warnings++ < QD_XTCE_MAX_WARNINGS)
    qd_job_warn (xtce->job, "%s", xtce->problem);
}

void
qd_xtce_refuse_element (QdXtce *xtce, const xmlNode *node)
{
  qd_xtce_refuse (xtce, node, _ ("%s is not supported."), (const char *) node->name);
}

void
qd_xtce_refuse_attribute (QdXtce *xtce, const xmlNode *node, const char *name)
{
  qd_xtce_refuse (xtce, node, _ ("%s with %s=“%s” is not supported."), (const char *) node->name,
                  name, qd_xtce_attribute (node, name, ""));
}

void
qd_xtce_refuse_other_children (QdXtce *xtce, xmlNode *node, const char *known)
{
  QD_FOR_EACH_CHILD (child, node)
    if (!qd_xtce_is (child, known)
        && !qd_xtce_is (child, "LongDescription AliasSet AncillaryDataSet"))
      qd_xtce_refuse_element (xtce, child);
}

void
qd_xtce_ignore (QdXtce *xtce, const xmlNode *node)
{
  if (xtce->n_warnings++ < QD_XTCE_MAX_WARNINGS)
    qd_job_warn (xtce->job, _ ("%s, line %ld: %s is not supported in this form and has no effect."),
                 qd_xtce_get_file (node)->name, xmlGetLineNo (node), (const char *) node->name);
}

long double
qd_xtce_parse_number (QdXtce *xtce, const xmlNode *node, const char *text)
{
  g_autofree char *word = g_strstrip (g_strdup (text != NULL ? text : ""));
  guint64 magnitude;
  double value = 0;

  if (g_ascii_string_to_unsigned (word + (*word == '-'), 10, 0, G_MAXUINT64, &magnitude, NULL))
    return *word == '-' ? -(long double) magnitude : magnitude;
  if (!qd_text_to_double (word, &value))
    qd_xtce_refuse (xtce, node, _ ("%s needs a number, not “%s”."), (const char *) node->name,
                    word);
  return value;
}

gint32
qd_xtce_integer (QdXtce *xtce, const xmlNode *node, const char *text, gint32 min, gint32 max)
{
  const double value = qd_xtce_parse_number (xtce, node, text);

  if (value >= min && value <= max && value == floor (value))
    return value;
  qd_xtce_refuse (xtce, node, _ ("%s needs a whole number from %d to %d, not “%s”."),
                  (const char *) node->name, min, max, text != NULL ? text : "");
  return min;
}

char *
qd_xtce_get_path (const xmlNode *node)
{
  GString *path = g_string_new (NULL);

  for (; node != NULL && node->type == XML_ELEMENT_NODE; node = node->parent)
    if (g_str_equal (node->name, "SpaceSystem"))
      g_string_prepend_c (g_string_prepend (path, qd_xtce_attribute (node, "name", "")), '/');
  return g_string_free (path, FALSE);
}

static gpointer
find_key (GHashTable *table, const char *prefix, const char *name)
{
  g_autofree char *key = g_strconcat (prefix, name, NULL);

  return g_hash_table_lookup (table, key);
}

static gpointer
look_up_with_prefix (GHashTable *table,
                     const xmlNode *node,
                     const char *prefix,
                     const char *reference)
{
  g_autofree char *system = qd_xtce_get_path (node);
  gpointer found = NULL;

  /* A name that the SpaceSystem lacks is looked for in the enclosing ones. */
  for (char *end = system + strlen (system); end != NULL && found == NULL;
       end = strrchr (system, '/'))
    {
      g_autofree char *path = NULL;

      *end = '\0';
      path = g_canonicalize_filename (reference, *system != '\0' ? system : "/");
      found = find_key (table, prefix, path);
    }
  return found != NULL ? found : find_key (table, prefix, reference);
}

gpointer
qd_xtce_look_up (GHashTable *table, const xmlNode *node, const char *reference)
{
  const char *prefix = qd_xtce_get_file (node)->prefix;
  gpointer own = *prefix != '\0' ? look_up_with_prefix (table, node, prefix, reference) : NULL;

  return own != NULL ? own : look_up_with_prefix (table, node, "", reference);
}

/* "NAME.MEMBER" or "NAME/MEMBER", where NAME is an aggregate. */
static const QdParameter *
find_member (QdXtce *xtce, const xmlNode *node, const char *reference)
{
  const QdParameter *found = qd_xtce_look_up (xtce->parameters, node, reference), *whole;
  const char *mark = reference + strlen (reference);
  g_autofree char *start = NULL;

  while (mark > reference && *mark != '.' && *mark != '/')
    mark--;
  if (found != NULL || mark == reference)
    return found;
  whole = find_member (xtce, node, start = g_strndup (reference, mark - reference));
  for (guint i = 0; whole != NULL && i < whole->type->n_members; i++)
    if (g_str_equal (whole->type->members[i].name, mark + 1))
      return qd_dictionary_get_part (
          xtce->dictionary, xtce->dictionary->parts,
          (QdPartKey){ whole, whole->type->members[i].type, whole->type->members[i].name });
  return NULL;
}

const QdParameter *
qd_xtce_find_parameter (QdXtce *xtce, const xmlNode *node)
{
  const char *name = qd_xtce_attribute (node, "parameterRef", "");
  const QdParameter *parameter = find_member (xtce, node, name);

  if (parameter == NULL)
    qd_xtce_refuse (xtce, node, _ ("There is no parameter “%s”."), name);
  if (!g_str_equal (qd_xtce_attribute (node, "instance", "0"), "0"))
    qd_xtce_refuse (xtce, node,
                    _ ("References to earlier instances of a parameter are not supported."));
  return parameter;
}

const QdParameter *
qd_xtce_reference_parameter (QdXtce *xtce, const xmlNode *node)
{
  QdParameter *parameter = (QdParameter *) qd_xtce_find_parameter (xtce, node);

  if (parameter != NULL)
    parameter->is_referenced = TRUE;
  return parameter;
}

QdDynamicValue
qd_xtce_read_dynamic_value (QdXtce *xtce, xmlNode *node)
{
  xmlNode *fixed = qd_xtce_child (node, "FixedValue"),
          *dynamic = qd_xtce_child (node, "DynamicValue");
  xmlNode *reference = qd_xtce_child (dynamic, "ParameterInstanceRef"),
          *adjustment = qd_xtce_child (dynamic, "LinearAdjustment");

  if (fixed != NULL)
    return (QdDynamicValue){ qd_xtce_integer (xtce, fixed, qd_xtce_text (xtce, fixed),
                                              -QD_MAX_FIELD_BITS, QD_MAX_FIELD_BITS) };
  if (reference != NULL)
    return (QdDynamicValue){ qd_xtce_number (xtce, adjustment, "intercept", "0"),
                             qd_xtce_reference_parameter (xtce, reference),
                             !qd_xtce_flag (reference, "useCalibratedValue", TRUE),
                             qd_xtce_number (xtce, adjustment, "slope", "1") };
  if (xmlFirstElementChild (node) != NULL)
    qd_xtce_refuse_element (xtce, xmlFirstElementChild (node));
  qd_xtce_refuse (xtce, node, _ ("%s gives no value."), (const char *) node->name);
  return (QdDynamicValue){ 0 };
}

static QdOrder
read_operator (QdXtce *xtce, const xmlNode *node, const char *text)
{
  /* Indexed by the orders that each accepts. */
  static const char *const operators[] = { NULL, "<", "==", "<=", ">", "!=", ">=" };

  for (guint i = 1; i < G_N_ELEMENTS (operators); i++)
    if (g_strcmp0 (text, operators[i]) == 0)
      return i;
  qd_xtce_refuse (xtce, node, _ ("“%s” is not a comparison operator."), text != NULL ? text : "");
  return QD_ORDER_EQUAL;
}

/* A label may name several ranges of raw values. Being in any of them makes the parameter equal to
 * it. */
static QdCondition
compare_with_label (QdXtce *xtce,
                    const QdParameter *parameter,
                    gboolean wants_equal,
                    const char *label)
{
  const QdParameterType *type = parameter->type;
  g_autoptr (GArray) ranges = g_array_new (FALSE, FALSE, sizeof (QdCondition));
  QdCondition group = { .any_suffices = wants_equal };

  for (guint i = 0; i < type->n_states; i++)
    if (type->kind == QD_KIND_FLAG ? g_ascii_strcasecmp (type->states[i].label, label) == 0
                                   : g_str_equal (type->states[i].label, label))
      {
        QdCondition *ends;

        if (wants_equal && type->states[i].first == type->states[i].last)
          {
            g_array_append_val (
                ranges, ((QdCondition){ parameter, TRUE, QD_ORDER_EQUAL, type->states[i].first }));
            continue;
          }
        ends = qd_dictionary_make (xtce->dictionary, QdCondition, 2);
        ends[0] = (QdCondition){ parameter, TRUE,
                                 wants_equal ? QD_ORDER_GREATER | QD_ORDER_EQUAL : QD_ORDER_LESS,
                                 type->states[i].first };
        ends[1] = (QdCondition){ parameter, TRUE,
                                 wants_equal ? QD_ORDER_LESS | QD_ORDER_EQUAL : QD_ORDER_GREATER,
                                 type->states[i].last };
        g_array_append_val (
            ranges,
            ((QdCondition){ .any_suffices = !wants_equal, .members = ends, .n_members = 2 }));
      }
  group.n_members = ranges->len;
  group.members = qd_dictionary_keep (xtce->dictionary, g_array_steal (ranges, NULL));
  return group;
}

static QdCondition
read_comparison (QdXtce *xtce, const xmlNode *reference, const char *symbol, const char *value)
{
  QdCondition condition = { qd_xtce_reference_parameter (xtce, reference),
                            !qd_xtce_flag (reference, "useCalibratedValue", TRUE),
                            read_operator (xtce, reference, symbol) };

  if (condition.parameter == NULL)
    return condition;
  if (!qd_parameter_type_is_numeric (condition.parameter->type))
    qd_xtce_refuse (xtce, reference,
                    _ ("Comparisons with text or binary parameters are not supported."));

  if (!condition.uses_raw && value != NULL
      && (condition.accepted == QD_ORDER_EQUAL
          || condition.accepted == (QD_ORDER_LESS | QD_ORDER_GREATER)))
    {
      const QdCondition ranges = compare_with_label (xtce, condition.parameter,
                                                     condition.accepted == QD_ORDER_EQUAL, value);

      if (ranges.n_members > 0)
        return ranges;
    }
  /* XML spells a boolean so, whatever the type calls its states. */
  if (condition.parameter->type->kind == QD_KIND_FLAG && value != NULL
      && qd_text_is_one_of (value, "true false"))
    value = qd_text_is_one_of (value, "true") ? "1" : "0";
  condition.value = qd_xtce_parse_number (xtce, reference, value);
  return condition;
}

static QdCondition
read_condition (QdXtce *xtce, xmlNode *node)
{
  xmlNode *reference = qd_xtce_child (node, "ParameterInstanceRef"),
          *value = qd_xtce_child (node, "Value");

  if (qd_xtce_is (node, "Comparison"))
    return read_comparison (xtce, node, qd_xtce_attribute (node, "comparisonOperator", "=="),
                            qd_xtce_attribute (node, "value", NULL));
  if (qd_xtce_is (node, "Condition") && reference != NULL && value != NULL)
    return read_comparison (xtce, reference,
                            qd_xtce_text (xtce, qd_xtce_child (node, "ComparisonOperator")),
                            qd_xtce_text (xtce, value));
  if (qd_xtce_is (node, "ComparisonList BooleanExpression ANDedConditions ORedConditions"))
    return qd_xtce_read_criteria (xtce, node);

  qd_xtce_refuse_element (xtce, node);
  return (QdCondition){ 0 };
}

QdCondition
qd_xtce_read_criteria (QdXtce *xtce, xmlNode *node)
{
  QdCondition group = { .any_suffices = node != NULL && qd_xtce_is (node, "ORedConditions"),
                        .members = qd_dictionary_make (xtce->dictionary, QdCondition,
                                                       xmlChildElementCount (node)) };

  QD_FOR_EACH_CHILD (child, node)
    group.members[group.n_members++] = read_condition (xtce, child);
  return group;
}
