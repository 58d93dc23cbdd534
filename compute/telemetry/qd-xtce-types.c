/* XTCE parameter types: encodings, calibrators, states and alarm ranges. */

#include "qd-xtce-private.h"

#include "qd-text.h"

#define MAX_EXPONENT 31

static void
append_number (QdXtce *xtce, QdCurve *curve, double number)
{
  g_array_append_val (xtce->dictionary->numbers, number);
  curve->n_numbers++;
}

static void
read_polynomial (QdXtce *xtce, xmlNode *node, QdCurve *curve)
{
  double coefficients[MAX_EXPONENT + 1] = { 0 };
  int degree = 0;

  qd_xtce_refuse_other_children (xtce, node, "Term");
  QD_FOR_EACH_CHILD (term, node)
    if (qd_xtce_is (term, "Term"))
      {
        const int exponent = qd_xtce_integer (
            xtce, term, qd_xtce_attribute (term, "exponent", NULL), 0, MAX_EXPONENT);

        coefficients[exponent] +=
            (double) qd_xtce_number (xtce, term, qd_xtce_attribute (term, "coefficient", NULL));
        degree = MAX (degree, exponent);
      }

  curve->kind = QD_CURVE_POLYNOMIAL;
  for (int i = 0; i <= degree; i++)
    append_number (xtce, curve, coefficients[i]);
}

static int
compare_doubles (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static void
read_spline (QdXtce *xtce, xmlNode *node, QdCurve *curve)
{
  double *points;

  curve->kind = qd_xtce_integer (xtce, node, qd_xtce_attribute (node, "order", "1"), 0, 1) == 0
                    ? QD_CURVE_STEPS
                    : QD_CURVE_LINES;
  curve->extrapolates = qd_xtce_flag (node, "extrapolate", FALSE);
  qd_xtce_refuse_other_children (xtce, node, "SplinePoint");
  QD_FOR_EACH_CHILD (point, node)
    if (qd_xtce_is (point, "SplinePoint"))
      {
        append_number (xtce, curve,
                       qd_xtce_number (xtce, point, qd_xtce_attribute (point, "raw", NULL)));
        append_number (xtce, curve,
                       qd_xtce_number (xtce, point, qd_xtce_attribute (point, "calibrated", NULL)));
      }

  points = &g_array_index (xtce->dictionary->numbers, double, curve->first_number);
  qsort (points, curve->n_numbers / 2, 2 * sizeof (double), compare_doubles);
  if (curve->n_numbers < 4)
    qd_xtce_refuse (xtce, node, _ ("A spline needs at least two points."));
  for (guint i = 2; i < curve->n_numbers; i += 2)
    if (points[i] == points[i - 2])
      qd_xtce_refuse (xtce, node, _ ("Two points of the spline have the same raw value."));
}

static QdCurve
read_calibrator (QdXtce *xtce, xmlNode *node)
{
  xmlNode *polynomial = qd_xtce_child (node, "PolynomialCalibrator"),
          *spline = qd_xtce_child (node, "SplineCalibrator");
  QdCurve curve = { .first_number = xtce->dictionary->numbers->len };

  qd_xtce_refuse_other_children (xtce, node, "PolynomialCalibrator SplineCalibrator");
  if (polynomial != NULL)
    read_polynomial (xtce, polynomial, &curve);
  else if (spline != NULL)
    read_spline (xtce, spline, &curve);
  return curve;
}

static void
read_calibrators (QdXtce *xtce, xmlNode *encoding, QdParameterType *type)
{
  xmlNode *list = qd_xtce_child (encoding, "ContextCalibratorList");

  type->curve = read_calibrator (xtce, qd_xtce_child (encoding, "DefaultCalibrator"));
  type->contexts =
      qd_dictionary_make (xtce->dictionary, QdContextCurve, xmlChildElementCount (list));
  QD_FOR_EACH_CHILD (context, list)
    type->contexts[type->n_contexts++] =
        (QdContextCurve){ qd_xtce_read_criteria (xtce, qd_xtce_child (context, "ContextMatch")),
                          read_calibrator (xtce, qd_xtce_child (context, "Calibrator")) };

  if (type->kind != QD_KIND_NUMBER
      && (type->curve.kind != QD_CURVE_NONE || type->n_contexts > 0
          || type->encoding >= QD_ENCODING_IEEE_754))
    qd_xtce_refuse (xtce, encoding, _ ("States need an integer encoding with no calibrator."));
}

static void
refuse_attribute (QdXtce *xtce, const xmlNode *node, const char *name)
{
  qd_xtce_refuse (xtce, node, _ ("%s with %s=“%s” is not supported."), (const char *) node->name,
                  name, qd_xtce_attribute (node, name, ""));
}

/* XTCE 1.1 lists the significance of each byte. */
static void
read_byte_list (QdXtce *xtce, xmlNode *list, QdParameterType *type)
{
  const int n = type->bits / 8;
  int index = 0, n_rising = 0, n_falling = 0;

  QD_FOR_EACH_CHILD (byte, list)
    {
      const int significance =
          qd_xtce_integer (xtce, byte, qd_xtce_attribute (byte, "byteSignificance", NULL), 0, 7);

      n_rising += significance == index;
      n_falling += significance == n - 1 - index;
      index++;
    }
  type->is_little_endian = n_rising == n;
  if (n_rising != n && n_falling != n)
    qd_xtce_refuse_element (xtce, list);
}

static void
read_byte_order (QdXtce *xtce, xmlNode *node, QdParameterType *type)
{
  const char *order = qd_xtce_attribute (node, "byteOrder", "mostSignificantByteFirst");
  xmlNode *list = qd_xtce_child (node, "ByteOrderList");

  type->is_little_endian = g_str_equal (order, "leastSignificantByteFirst");
  if (!type->is_little_endian && !g_str_equal (order, "mostSignificantByteFirst"))
    refuse_attribute (xtce, node, "byteOrder");
  if (!g_str_equal (qd_xtce_attribute (node, "bitOrder", "mostSignificantBitFirst"),
                    "mostSignificantBitFirst"))
    refuse_attribute (xtce, node, "bitOrder");
  if (list != NULL)
    read_byte_list (xtce, list, type);

  type->is_little_endian &= type->bits > 8;
  if (type->is_little_endian && type->bits % 8 != 0)
    qd_xtce_refuse (xtce, node, _ ("A little-endian field must be a whole number of bytes."));
}

static void
read_number_encoding (QdXtce *xtce, xmlNode *node, QdParameterType *type)
{
  static const char *const names[] = {
    [QD_ENCODING_UNSIGNED] = "unsigned",
    [QD_ENCODING_TWOS_COMPLEMENT] = "twosComplement twosCompliment signed",
    [QD_ENCODING_ONES_COMPLEMENT] = "onesComplement onesCompliment",
    [QD_ENCODING_SIGN_MAGNITUDE] = "signMagnitude",
    [QD_ENCODING_IEEE_754] = "IEEE754_1985 IEEE754 IEEE-754",
    [QD_ENCODING_1750A] = "MILSTD_1750A MIL-1750A",
  };
  const gboolean is_float = qd_xtce_is (node, "FloatDataEncoding");
  const char *name = qd_xtce_attribute (node, "encoding", is_float ? "IEEE754" : "unsigned");

  while (type->encoding < G_N_ELEMENTS (names) && !qd_text_is_one_of (name, names[type->encoding]))
    type->encoding++;
  if (type->encoding == G_N_ELEMENTS (names)
      || is_float != (type->encoding >= QD_ENCODING_IEEE_754))
    refuse_attribute (xtce, node, "encoding");

  type->bits = qd_xtce_integer (
      xtce, node, qd_xtce_attribute (node, "sizeInBits", is_float ? "32" : "8"), 1, 64);
  if (is_float && type->bits != 32 && (type->bits != 64 || type->encoding == QD_ENCODING_1750A))
    refuse_attribute (xtce, node, "sizeInBits");

  qd_xtce_refuse_other_children (xtce, node,
                                 "DefaultCalibrator ContextCalibratorList ByteOrderList");
  read_byte_order (xtce, node, type);
  read_calibrators (xtce, node, type);
}

static void
read_size (QdXtce *xtce, xmlNode *node, QdParameterType *type)
{
  xmlNode *size = qd_xtce_child (node, "SizeInBits"), *wrapper = qd_xtce_child (size, "Fixed");
  xmlNode *holder = wrapper != NULL ? wrapper : size;
  xmlNode *fixed = qd_xtce_child (holder, "FixedValue"),
          *dynamic = qd_xtce_child (holder, "DynamicValue");
  xmlNode *reference = qd_xtce_child (dynamic, "ParameterInstanceRef"),
          *adjustment = qd_xtce_child (dynamic, "LinearAdjustment");

  qd_xtce_refuse_other_children (xtce, node, "SizeInBits");
  qd_xtce_refuse_other_children (xtce, size, "Fixed FixedValue DynamicValue");
  if (fixed != NULL)
    type->bits = qd_xtce_integer (xtce, fixed, qd_xtce_text (xtce, fixed), 0, QD_MAX_FIELD_BITS);
  else if (reference != NULL)
    {
      type->size_from = qd_xtce_find_parameter (xtce, reference);
      type->size_uses_raw = !qd_xtce_flag (reference, "useCalibratedValue", TRUE);
      type->size_slope =
          qd_xtce_number (xtce, adjustment, qd_xtce_attribute (adjustment, "slope", "1"));
      type->size_intercept =
          qd_xtce_number (xtce, adjustment, qd_xtce_attribute (adjustment, "intercept", "0"));
    }
  else
    qd_xtce_refuse (xtce, node, _ ("%s gives no size."), (const char *) node->name);

  if (type->kind == QD_KIND_TEXT
      && !qd_text_is_one_of (qd_xtce_attribute (node, "encoding", "UTF-8"), "UTF-8 US-ASCII"))
    refuse_attribute (xtce, node, "encoding");
}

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
read_alarm (QdXtce *xtce, xmlNode *alarm, QdParameterType *type)
{
  static const char *const names[QD_N_ALARM_LEVELS] = {
    NULL, "WatchRange", "WarningRange", "DistressRange", "CriticalRange", "SevereRange"
  };

  QD_FOR_EACH_CHILD (ranges, alarm)
    {
      if (!qd_xtce_is (ranges, "StaticAlarmRanges") || type->kind != QD_KIND_NUMBER
          || !g_str_equal (qd_xtce_attribute (ranges, "rangeForm", "outside"), "outside")
          || !g_str_equal (qd_xtce_attribute (alarm, "minViolations", "1"), "1"))
        {
          qd_xtce_pass_over (xtce, ranges);
          continue;
        }

      type->has_limits = TRUE;
      for (guint level = QD_ALARM_WATCH; level < QD_N_ALARM_LEVELS; level++)
        {
          const xmlNode *range = qd_xtce_child (ranges, names[level]);

          type->limits[level] =
              (QdLimits){ read_limit (xtce, range, "minInclusive", "minExclusive", -INFINITY),
                          read_limit (xtce, range, "maxInclusive", "maxExclusive", INFINITY) };
        }
    }
}

static const char *
keep_attribute (QdXtce *xtce, const xmlNode *node, const char *name, const char *fallback)
{
  return qd_dictionary_keep (xtce->dictionary, g_strdup (qd_xtce_attribute (node, name, fallback)));
}

static QdInteger
read_state_value (QdXtce *xtce, const xmlNode *node, const char *text)
{
  const long double value = qd_xtce_number (xtce, node, text);

  return CLAMP (value, G_MININT64, G_MAXUINT64);
}

void
qd_xtce_read_states (QdXtce *xtce, xmlNode *node, QdParameterType *type)
{
  xmlNode *list = qd_xtce_child (node, "EnumerationList");

  if (qd_xtce_is (node, "EnumeratedParameterType"))
    {
      type->kind = QD_KIND_STATE;
      type->states = qd_dictionary_make (xtce->dictionary, QdState, xmlChildElementCount (list));
      QD_FOR_EACH_CHILD (item, list)
        {
          const char *value = qd_xtce_attribute (item, "value", NULL);

          type->states[type->n_states++] =
              (QdState){ read_state_value (xtce, item, value),
                         read_state_value (xtce, item, qd_xtce_attribute (item, "maxValue", value)),
                         keep_attribute (xtce, item, "label", "") };
        }
    }
  else if (qd_xtce_is (node, "BooleanParameterType"))
    {
      type->kind = QD_KIND_FLAG;
      type->n_states = 2;
      type->states = qd_dictionary_make (xtce->dictionary, QdState, 2);
      type->states[0] = (QdState){ 0, 0, keep_attribute (xtce, node, "zeroStringValue", "False") };
      type->states[1] =
          (QdState){ 1, G_MAXUINT64, keep_attribute (xtce, node, "oneStringValue", "True") };
    }
  else if (qd_xtce_is (node, "StringParameterType"))
    type->kind = QD_KIND_TEXT;
  else if (qd_xtce_is (node, "BinaryParameterType"))
    type->kind = QD_KIND_BINARY;
  else if (!qd_xtce_is (node, "IntegerParameterType FloatParameterType"))
    qd_xtce_refuse_element (xtce, node);
}

void
qd_xtce_read_type (QdXtce *xtce, xmlNode *node, QdParameterType *type)
{
  const gboolean is_numeric = qd_parameter_type_is_numeric (type);
  const char *encodings = is_numeric ? "IntegerDataEncoding FloatDataEncoding"
                                     : "StringDataEncoding BinaryDataEncoding";
  xmlNode *encoding = qd_xtce_child (node, encodings);

  if (qd_xtce_attribute (node, "baseType", NULL) != NULL)
    refuse_attribute (xtce, node, "baseType");

  QD_FOR_EACH_CHILD (child, node)
    if (qd_xtce_is (child, "DefaultAlarm"))
      read_alarm (xtce, child, type);
    else if (qd_xtce_is (child, "ContextAlarmList BinaryContextAlarmList ValidRange"))
      qd_xtce_pass_over (xtce, child);
    else if (child != encoding
             && !qd_xtce_is (
                 child,
                 "UnitSet EnumerationList ToString LongDescription AliasSet AncillaryDataSet"))
      qd_xtce_refuse_element (xtce, child);

  type->unit = qd_xtce_text (xtce, qd_xtce_child (qd_xtce_child (node, "UnitSet"), "Unit"));
  if (encoding == NULL)
    qd_xtce_refuse (xtce, node, _ ("The type “%s” has no data encoding."),
                    qd_xtce_attribute (node, "name", ""));
  else if (is_numeric)
    read_number_encoding (xtce, encoding, type);
  else
    read_size (xtce, encoding, type);
}
