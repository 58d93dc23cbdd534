/* XTCE alarms and valid ranges. */

#include "qd-xtce-private.h"

/* A few words can give limits to every state, or inherit them all, and do so again and again. */
#define MAX_LIMITS 1000000

static double
read_limit (QdXtce *xtce,
            const xmlNode *range,
            const char *inclusive,
            const char *exclusive,
            double open_end)
{
  if (qd_xtce_attribute (range, inclusive, NULL) != NULL)
    return qd_xtce_number (xtce, range, qd_xtce_attribute (range, inclusive, NULL));
  if (qd_xtce_attribute (range, exclusive, NULL) != NULL)
    return nextafter (qd_xtce_number (xtce, range, qd_xtce_attribute (range, exclusive, NULL)),
                      -open_end);
  return open_end;
}

static void
add_limits (QdXtce *xtce, const xmlNode *node, QdAlarm *alarm, QdLimits limits)
{
  if (xtce->n_limits++ < MAX_LIMITS)
    qd_dictionary_add_limits (xtce->dictionary, alarm, limits);
  else
    qd_xtce_refuse (xtce, node, _ ("A dictionary can have at most %s alarm ranges."),
                    qd_label_count (MAX_LIMITS).text);
}

static void
add_range (QdXtce *xtce,
           const xmlNode *range,
           QdAlarmLevel level,
           gboolean alarms_inside,
           QdAlarm *alarm)
{
  if (range != NULL && level != QD_ALARM_NONE)
    add_limits (xtce, range, alarm,
                (QdLimits){ level,
                            read_limit (xtce, range, "minInclusive", "minExclusive", -INFINITY),
                            read_limit (xtce, range, "maxInclusive", "maxExclusive", INFINITY),
                            alarms_inside });
}

static gboolean
is_inside_form (const xmlNode *node)
{
  return g_str_equal (qd_xtce_attribute (node, "rangeForm", "outside"), "inside");
}

static QdAlarmLevel
read_level (QdXtce *xtce, const xmlNode *node, const char *attribute)
{
  const char *name = qd_xtce_attribute (node, attribute, "normal");

  for (QdAlarmLevel level = QD_ALARM_WATCH; level <= QD_ALARM_SEVERE; level++)
    if (qd_text_is_one_of (name, qd_alarm_level_get_name (level)))
      return level;
  if (!qd_text_is_one_of (name, "normal"))
    qd_xtce_pass_over (xtce, node);
  return QD_ALARM_NONE;
}

static void
read_state_alarms (QdXtce *xtce, xmlNode *list, const QdParameterType *type, QdAlarm *alarm)
{
  const QdAlarmLevel usual = read_level (xtce, list->parent, "defaultAlarmLevel");
  g_autoptr (GHashTable) items = g_hash_table_new (g_str_hash, g_str_equal);

  QD_FOR_EACH_CHILD (item, list)
    g_hash_table_insert (
        items,
        (gpointer) qd_xtce_attribute (item, "enumerationLabel",
                                      qd_xtce_attribute (item, "enumerationValue", "")),
        item);
  for (guint i = 0; i < type->n_states && xtce->problem == NULL; i++)
    {
      const QdState *state = &type->states[i];
      const xmlNode *item = g_hash_table_lookup (items, state->label);
      const QdAlarmLevel level = item != NULL ? read_level (xtce, item, "alarmLevel") : usual;

      if (level != QD_ALARM_NONE)
        add_limits (xtce, list, alarm, (QdLimits){ level, state->first, state->last, TRUE });
    }
}

static void
read_alarm (QdXtce *xtce, xmlNode *node, const QdParameterType *type, QdAlarm *alarm)
{
  static const char *const ranges[] = {
    NULL, "WatchRange", "WarningRange", "DistressRange", "CriticalRange", "SevereRange"
  };

  alarm->min_violations =
      qd_xtce_integer (xtce, node, qd_xtce_attribute (node, "minViolations", "1"), 0, G_MAXINT32);
  QD_FOR_EACH_CHILD (child, node)
    if (qd_xtce_is (child, "StaticAlarmRanges"))
      for (QdAlarmLevel level = QD_ALARM_WATCH; level <= QD_ALARM_SEVERE; level++)
        add_range (xtce, qd_xtce_child (child, ranges[level]), level, is_inside_form (child),
                   alarm);
    else if (qd_xtce_is (child, "AlarmMultiRanges"))
      QD_FOR_EACH_CHILD (range, child)
        add_range (xtce, range, read_level (xtce, range, "level"), is_inside_form (range), alarm);
    else if (qd_xtce_is (child, "EnumerationAlarmList"))
      read_state_alarms (xtce, child, type, alarm);
    else if (!qd_xtce_is (child, "ContextMatch AncillaryDataSet"))
      qd_xtce_pass_over (xtce, child);
}

/* A valid range holds in every context. */
static void
add_valid_range (QdXtce *xtce, xmlNode *type_node, QdAlarm *alarm, const QdParameterType *type)
{
  xmlNode *range = qd_xtce_child (type_node, "ValidRange");
  const gboolean is_of_calibrated =
      qd_xtce_flag (range, "validRangeAppliesToCalibrated",
                    qd_xtce_flag (type_node, "validRangeAppliesToCalibrated", TRUE));

  if (is_of_calibrated || (type->curve.kind == QD_CURVE_NONE && type->n_contexts == 0))
    add_range (xtce, range, QD_ALARM_INVALID, FALSE, alarm);
  else if (range != NULL && alarm == &type->alarm)
    qd_xtce_pass_over (xtce, range);
}

void
qd_xtce_read_alarms (QdXtce *xtce, xmlNode *node, QdParameterType *type)
{
  xmlNode *usual = qd_xtce_child (node, "DefaultAlarm"),
          *list = qd_xtce_child (node, "ContextAlarmList BinaryContextAlarmList");
  const QdAlarm inherited = type->alarm;

  if (!qd_parameter_type_is_numeric (type))
    {
      if (usual != NULL || list != NULL)
        qd_xtce_pass_over (xtce, usual != NULL ? usual : list);
      return;
    }
  type->alarm = (QdAlarm){ .min_violations = inherited.min_violations };
  if (usual != NULL)
    read_alarm (xtce, usual, type, &type->alarm);
  for (guint i = 0; usual == NULL && i < inherited.n_limits && xtce->problem == NULL; i++)
    add_limits (xtce, node, &type->alarm, inherited.limits[i]);
  add_valid_range (xtce, node, &type->alarm, type);
  if (list == NULL)
    return;
  type->context_alarms =
      qd_dictionary_make (xtce->dictionary, QdContextAlarm, xmlChildElementCount (list));
  type->n_context_alarms = 0;
  QD_FOR_EACH_CHILD (child, list)
    {
      QdContextAlarm *context = &type->context_alarms[type->n_context_alarms++];

      context->match = qd_xtce_read_criteria (xtce, qd_xtce_child (child, "ContextMatch"));
      read_alarm (xtce, child, type, &context->alarm);
      add_valid_range (xtce, node, &context->alarm, type);
    }
}
