/* XTCE alarms and valid ranges. */

#include "qd-xtce-private.h"

/* A short file can give limits to every state, or inherit them all, any number of times. */
#define MAX_LIMITS 1000000

/* @open_end is what a range without this limit has, and tells which limit is meant. */
static double
read_limit (QdXtce *xtce, const xmlNode *range, double open_end)
{
  const char *inclusive = open_end < 0 ? "minInclusive" : "maxInclusive";
  const char *exclusive = open_end < 0 ? "minExclusive" : "maxExclusive";

  if (qd_xtce_attribute (range, inclusive, NULL) != NULL)
    return qd_xtce_number (xtce, range, inclusive, NULL);
  if (qd_xtce_attribute (range, exclusive, NULL) != NULL)
    return nextafter (qd_xtce_number (xtce, range, exclusive, NULL), -open_end);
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
add_range (QdXtce *xtce, xmlNode *range, QdAlarmLevel level, gboolean is_inside, QdAlarm *alarm)
{
  if (range != NULL && level != QD_ALARM_NONE)
    add_limits (xtce, range, alarm,
                (QdLimits){ level, read_limit (xtce, range, -INFINITY),
                            read_limit (xtce, range, INFINITY), is_inside });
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
    qd_xtce_ignore (xtce, node);
  return QD_ALARM_NONE;
}

static int
compare_states (const void *a, const void *b)
{
  const QdState *x = a, *y = b;

  return (x->first > y->first) - (x->first < y->first);
}

/* Gives @level to the values that have no label. */
static void
add_unlisted_values (QdXtce *xtce,
                     const xmlNode *node,
                     const QdParameterType *type,
                     QdAlarmLevel level,
                     QdAlarm *alarm)
{
  g_autofree QdState *states = g_memdup2 (type->states, type->n_states * sizeof (QdState));
  double low = type->encoding == QD_ENCODING_UNSIGNED ? 0 : -INFINITY;

  qsort (states, type->n_states, sizeof (QdState), compare_states);
  for (guint i = 0; i < type->n_states && xtce->problem == NULL; i++)
    {
      if (states[i].first > low)
        add_limits (xtce, node, alarm, (QdLimits){ level, low, states[i].first - 1, TRUE });
      low = MAX (low, (double) (states[i].last + 1));
    }
  add_limits (xtce, node, alarm, (QdLimits){ level, low, INFINITY, TRUE });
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
  if (usual != QD_ALARM_NONE && type->kind == QD_KIND_STATE && type->n_states > 0)
    add_unlisted_values (xtce, list, type, usual, alarm);
}

static void
read_ranges (QdXtce *xtce, xmlNode *node, QdAlarm *alarm)
{
  static const char *const names[] = {
    NULL, "WatchRange", "WarningRange", "DistressRange", "CriticalRange", "SevereRange"
  };

  for (QdAlarmLevel level = QD_ALARM_WATCH; level <= QD_ALARM_SEVERE; level++)
    add_range (xtce, qd_xtce_child (node, names[level]), level, is_inside_form (node), alarm);
}

static void
read_change (QdXtce *xtce, xmlNode *node, QdAlarm *alarm)
{
  if (!g_str_equal (qd_xtce_attribute (node, "spanOfInterestInSamples", "1"), "1"))
    {
      qd_xtce_ignore (xtce, node);
      return;
    }
  alarm->of_change = qd_dictionary_make (xtce->dictionary, QdAlarm, 1);
  alarm->is_per_second =
      g_str_equal (qd_xtce_attribute (node, "changeType", "changePerSecond"), "changePerSecond");
  alarm->is_percentage =
      g_str_equal (qd_xtce_attribute (node, "changeBasis", ""), "percentageChange");
  read_ranges (xtce, node, alarm->of_change);
}

/* A condition that cannot be read is left out, with a warning. The values are still right. */
static void
read_conditions (QdXtce *xtce, xmlNode *node, QdAlarm *alarm)
{
  static const char *const names[] = {
    NULL, "WatchAlarm", "WarningAlarm", "DistressAlarm", "CriticalAlarm", "SevereAlarm"
  };

  alarm->conditions = qd_dictionary_make (xtce->dictionary, QdCondition *, QD_N_ALARM_LEVELS);
  for (QdAlarmLevel level = QD_ALARM_WATCH; level <= QD_ALARM_SEVERE && xtce->problem == NULL;
       level++)
    if (xmlFirstElementChild (qd_xtce_child (node, names[level])) != NULL)
      {
        const QdCondition condition =
            qd_xtce_read_criteria (xtce, qd_xtce_child (node, names[level]));

        if (g_steal_pointer (&xtce->problem) == NULL)
          alarm->conditions[level] = qd_dictionary_copy (xtce->dictionary, QdCondition, condition);
      }
}

static void
read_alarm (QdXtce *xtce, xmlNode *node, const QdParameterType *type, QdAlarm *alarm)
{
  alarm->min_violations =
      qd_xtce_integer (xtce, node, qd_xtce_attribute (node, "minViolations", "1"), 0, G_MAXINT32);
  QD_FOR_EACH_CHILD (child, node)
    if (qd_xtce_is (child, "StaticAlarmRanges"))
      read_ranges (xtce, child, alarm);
    else if (qd_xtce_is (child, "ChangeAlarmRanges"))
      read_change (xtce, child, alarm);
    else if (qd_xtce_is (child, "AlarmConditions"))
      read_conditions (xtce, child, alarm);
    else if (qd_xtce_is (child, "AlarmMultiRanges"))
      QD_FOR_EACH_CHILD (range, child)
        add_range (xtce, range, read_level (xtce, range, "level"), is_inside_form (range), alarm);
    else if (qd_xtce_is (child, "EnumerationAlarmList"))
      read_state_alarms (xtce, child, type, alarm);
    else if (!qd_xtce_is (child, "ContextMatch AncillaryDataSet"))
      qd_xtce_ignore (xtce, child);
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
  else if (range != NULL)
    {
      alarm->of_raw = qd_dictionary_make (xtce->dictionary, QdAlarm, 1);
      add_range (xtce, range, QD_ALARM_INVALID, FALSE, alarm->of_raw);
    }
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
        qd_xtce_ignore (xtce, usual != NULL ? usual : list);
      return;
    }
  /* The inherited limits are copied, because a valid range may be added to them. */
  type->alarm = usual != NULL ? (QdAlarm){ .of_raw = inherited.of_raw } : inherited;
  type->alarm.n_limits = 0;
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
