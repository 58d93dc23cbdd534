/* XTCE parameter types: encodings, CRCs, states, times, arrays and aggregates. */

#include "qd-xtce-private.h"

/* XTCE 1.2 writes these numbers as elements, and other versions as attributes. */
static gboolean
read_hexadecimal (QdXtce *xtce,
                  xmlNode *node,
                  const char *element,
                  const char *attribute,
                  guint64 *value)
{
  const char *text =
      qd_xtce_attribute (node, attribute, qd_xtce_text (xtce, qd_xtce_child (node, element)));

  if (text != NULL && g_ascii_strncasecmp (text, "0x", 2) == 0)
    text += 2;
  return text != NULL && g_ascii_string_to_unsigned (text, 16, 0, G_MAXUINT64, value, NULL);
}

const QdCrc *
qd_xtce_read_crc (QdXtce *xtce, xmlNode *encoding)
{
  xmlNode *declaration = qd_xtce_child (encoding, "ErrorDetectCorrect"),
          *node = qd_xtce_child (declaration, "CRC");
  QdCrc *crc;
  int first_bit;

  if (declaration == NULL)
    return NULL;
  crc = qd_dictionary_make (xtce->dictionary, QdCrc, 1);
  QD_FOR_EACH_CHILD (term, qd_xtce_child (node, "Polynomial"))
    {
      const guint exponent =
          qd_xtce_integer (xtce, term, qd_xtce_attribute (term, "exponent", NULL), 0, 64);

      crc->width = MAX (crc->width, exponent);
      if (exponent < 64 && qd_xtce_number (xtce, term, "coefficient", "1") != 0)
        crc->polynomial |= (guint64) 1 << exponent;
    }
  if (crc->width == 0
      && read_hexadecimal (xtce, node, "Polynomial", "polynomial", &crc->polynomial))
    crc->width = qd_xtce_integer (xtce, node, qd_xtce_attribute (node, "width", "16"), 1, 64);
  first_bit =
      qd_xtce_integer (xtce, declaration, qd_xtce_attribute (node, "bitsFromReference", "0"),
                       -QD_MAX_FIELD_BITS, QD_MAX_FIELD_BITS);
  if (crc->width == 0 || crc->width % 8 != 0)
    {
      qd_xtce_ignore (xtce, declaration);
      return NULL;
    }

  crc->has_start = read_hexadecimal (xtce, node, "InitRemainder", "initRemainder", &crc->start);
  read_hexadecimal (xtce, node, "FinalXOR", "finalXOR", &crc->final_xor);
  crc->reflects_data = qd_xtce_flag (node, "reflectData", FALSE);
  crc->reflects_remainder = qd_xtce_flag (node, "reflectRemainder", FALSE);
  if (g_str_equal (qd_xtce_attribute (node, "reference", "start"), "start"))
    crc->first_byte = MAX (first_bit, 0) / 8;
  qd_crc_prepare (crc);
  return crc;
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
    qd_xtce_refuse_attribute (xtce, node, "byteOrder");
  if (!g_str_equal (qd_xtce_attribute (node, "bitOrder", "mostSignificantBitFirst"),
                    "mostSignificantBitFirst"))
    qd_xtce_refuse_attribute (xtce, node, "bitOrder");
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
    [QD_ENCODING_BCD] = "BCD",
    [QD_ENCODING_PACKED_BCD] = "packedBCD",
    [QD_ENCODING_IEEE_754] = "IEEE754_1985 IEEE754 IEEE-754",
    [QD_ENCODING_1750A] = "MILSTD_1750A MIL-1750A",
  };
  const gboolean is_float = qd_xtce_is (node, "FloatDataEncoding");
  const char *name = qd_xtce_attribute (node, "encoding", is_float ? "IEEE754" : "unsigned");

  type->encoding = 0;
  while (type->encoding < G_N_ELEMENTS (names) && !qd_text_is_one_of (name, names[type->encoding]))
    type->encoding++;
  if (type->encoding == G_N_ELEMENTS (names)
      || is_float != (type->encoding >= QD_ENCODING_IEEE_754))
    qd_xtce_refuse_attribute (xtce, node, "encoding");

  type->bits = qd_xtce_integer (
      xtce, node, qd_xtce_attribute (node, "sizeInBits", is_float ? "32" : "8"), 1, 64);
  if (is_float && type->bits != 32 && (type->bits != 64 || type->encoding == QD_ENCODING_1750A))
    qd_xtce_refuse_attribute (xtce, node, "sizeInBits");

  qd_xtce_refuse_other_children (
      xtce, node, "DefaultCalibrator ContextCalibratorList ByteOrderList ErrorDetectCorrect");
  read_byte_order (xtce, node, type);
  type->crc = qd_xtce_read_crc (xtce, node);
  qd_xtce_read_calibrators (xtce, node, type);
}

static void
read_text_end (QdXtce *xtce, xmlNode *size, QdParameterType *type)
{
  xmlNode *terminator = qd_xtce_child (size, "TerminationChar"),
          *leading = qd_xtce_child (size, "LeadingSize");
  guint64 byte = 0;

  if (terminator != NULL
      && !g_ascii_string_to_unsigned (qd_xtce_text (xtce, terminator), 16, 0, G_MAXUINT8, &byte,
                                      NULL))
    qd_xtce_refuse_element (xtce, terminator);
  type->has_terminator = terminator != NULL;
  type->terminator = byte;
  if (leading != NULL)
    type->length_bits = qd_xtce_integer (
        xtce, leading, qd_xtce_attribute (leading, "sizeInBitsOfSizeTag", "16"), 8, 32);
  if (type->length_bits % 8 != 0)
    qd_xtce_refuse_attribute (xtce, leading, "sizeInBitsOfSizeTag");
}

static void
read_size (QdXtce *xtce, xmlNode *node, QdParameterType *type)
{
  xmlNode *size = qd_xtce_child (node, "SizeInBits Variable"),
          *wrapper = qd_xtce_child (size, "Fixed");

  qd_xtce_refuse_other_children (xtce, node, "SizeInBits Variable");
  qd_xtce_refuse_other_children (xtce, size,
                                 "Fixed FixedValue DynamicValue TerminationChar LeadingSize");
  read_text_end (xtce, size, type);
  type->has_size = qd_xtce_child (size, "Fixed FixedValue DynamicValue") != NULL;
  if (type->has_size)
    type->size = qd_xtce_read_dynamic_value (xtce, wrapper != NULL ? wrapper : size);
  else if (!type->has_terminator && type->length_bits == 0)
    qd_xtce_refuse (xtce, node, _ ("%s gives no size."), (const char *) node->name);
  if (type->kind == QD_KIND_TEXT
      && !qd_text_is_one_of (qd_xtce_attribute (node, "encoding", "UTF-8"), "UTF-8 US-ASCII"))
    qd_xtce_refuse_attribute (xtce, node, "encoding");
}

static const char *
keep_attribute (QdXtce *xtce, const xmlNode *node, const char *name, const char *fallback)
{
  return qd_dictionary_keep (xtce->dictionary, g_strdup (qd_xtce_attribute (node, name, fallback)));
}

static QdInteger
read_state_value (QdXtce *xtce, const xmlNode *node, const char *text)
{
  const long double value = qd_xtce_parse_number (xtce, node, text);

  return CLAMP (value, G_MININT64, G_MAXUINT64);
}

const QdParameterType *
qd_xtce_find_type (QdXtce *xtce, const xmlNode *node, const char *attribute)
{
  const char *name = qd_xtce_attribute (node, attribute, "");
  QdParameterType *type = qd_xtce_look_up (xtce->types, node, name);

  if (type != NULL)
    return type;
  qd_xtce_refuse (xtce, node, _ ("There is no parameter type “%s”."), name);
  type = qd_dictionary_make (xtce->dictionary, QdParameterType, 1);
  type->problem = xtce->problem;
  return type;
}

static void
read_members (QdXtce *xtce, xmlNode *list, QdParameterType *type)
{
  type->kind = QD_KIND_AGGREGATE;
  type->members = qd_dictionary_make (xtce->dictionary, QdParameter, xmlChildElementCount (list));
  QD_FOR_EACH_CHILD (member, list)
    type->members[type->n_members++] =
        (QdParameter){ keep_attribute (xtce, member, "name", ""),
                       .type = qd_xtce_find_type (xtce, member, "typeRef") };
}

void
qd_xtce_read_states (QdXtce *xtce, xmlNode *node, QdParameterType *type)
{
  xmlNode *list = qd_xtce_child (node, "EnumerationList");

  if (qd_xtce_attribute (node, "initialValue", NULL) != NULL)
    type->initial = keep_attribute (xtce, node, "initialValue", NULL);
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
  else if (qd_xtce_is (node, "ArrayParameterType"))
    type->kind = QD_KIND_ARRAY;
  else if (qd_xtce_is (node, "AggregateParameterType"))
    read_members (xtce, qd_xtce_child (node, "MemberList"), type);
  else if (
      !qd_xtce_is (
          node,
          "IntegerParameterType FloatParameterType AbsoluteTimeParameterType RelativeTimeParameterType"))
    qd_xtce_refuse_element (xtce, node);
}

void
qd_xtce_read_dimensions (QdXtce *xtce,
                         xmlNode *list,
                         const QdParameterType *element,
                         QdParameterType *type)
{
  QD_FOR_EACH_CHILD (dimension, list)
    {
      xmlNode *first = qd_xtce_child (dimension, "StartingIndex"),
              *last = qd_xtce_child (dimension, "EndingIndex");
      const QdDynamicValue start =
          first != NULL ? qd_xtce_read_dynamic_value (xtce, first) : (QdDynamicValue){ 0 };
      QdParameterType *inner = xmlNextElementSibling (dimension) != NULL
                                   ? qd_dictionary_make (xtce->dictionary, QdParameterType, 1)
                                   : NULL;

      if (last == NULL || start.from != NULL || start.intercept != 0)
        {
          qd_xtce_refuse (xtce, dimension,
                          _ ("A dimension must start at 0 and have an EndingIndex."));
          return;
        }
      *type = (QdParameterType){ QD_KIND_ARRAY, .size = qd_xtce_read_dynamic_value (xtce, last),
                                 .has_size = TRUE, .element = inner != NULL ? inner : element };
      type->size.intercept++;
      if (inner == NULL)
        return;
      type = inner;
    }
}

static void
read_epoch (QdXtce *xtce, xmlNode *node, QdParameterType *type)
{
  static const struct
  {
    const char *names;
    double days; /* from 1958 */
    const char *scale;
  } epochs[] = {
    { "UNIX POSIX", QD_DAYS_FROM_1958_TO_1970, "UTC" },
    { "GPS", 8040, "GPS" },
    { "J2000", 15340.5, "TT" },
    { "TAI", 0, "TAI" },
  };
  const char *text = qd_xtce_text (xtce, node);
  g_autofree char *midnight = g_strdup_printf ("%.10sT00:00:00", text);
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();
  g_autoptr (GDateTime) date =
      g_date_time_new_from_iso8601 (strchr (text, 'T') != NULL ? text : midnight, utc);

  if (date != NULL)
    type->epoch = g_date_time_to_unix (date) + g_date_time_get_microsecond (date) * 1e-6
                  + (double) QD_DAYS_FROM_1958_TO_1970 * QD_SECONDS_PER_DAY;
  for (gsize i = 0; i < G_N_ELEMENTS (epochs); i++)
    if (qd_text_is_one_of (text, epochs[i].names))
      {
        type->epoch = epochs[i].days * QD_SECONDS_PER_DAY;
        type->time_scale = epochs[i].scale;
      }
  if (isnan (type->epoch))
    qd_xtce_ignore (xtce, node);
}

static double
read_time_unit (QdXtce *xtce, xmlNode *encoding)
{
  static const struct
  {
    const char *names;
    double seconds;
  } units[] = {
    { "seconds s", 1 },         { "milliseconds ms", 1e-3 },    { "microseconds us", 1e-6 },
    { "nanoseconds ns", 1e-9 }, { "picoseconds", 1e-12 },       { "minutes", 60 },
    { "hours", 3600 },          { "days", QD_SECONDS_PER_DAY },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    if (qd_text_is_one_of (qd_xtce_attribute (encoding, "units", "seconds"), units[i].names))
      return units[i].seconds;
  qd_xtce_refuse_attribute (xtce, encoding, "units");
  return 1;
}

/* The value of a time is in seconds, whatever it is sent in. */
static void
read_time (QdXtce *xtce, xmlNode *node, xmlNode *encoding, QdParameterType *type)
{
  xmlNode *reference = qd_xtce_child (node, "ReferenceTime"),
          *epoch = qd_xtce_child (reference, "Epoch"),
          *from = qd_xtce_child (reference, "OffsetFrom");
  const double unit = read_time_unit (xtce, encoding);
  const double line[] = { unit * (double) qd_xtce_number (xtce, encoding, "offset", "0"),
                          unit * (double) qd_xtce_number (xtce, encoding, "scale", "1") };

  type->unit = "s";
  type->is_time = qd_xtce_is (node, "AbsoluteTimeParameterType") || from != NULL;
  type->epoch = NAN;
  if (epoch != NULL)
    read_epoch (xtce, epoch, type);
  type->time_from = from != NULL ? qd_xtce_find_parameter (xtce, from) : NULL;
  if (line[0] == 0 && line[1] == 1)
    return;
  if (type->curve.kind != QD_CURVE_NONE || type->n_contexts > 0)
    qd_xtce_refuse (xtce, encoding, _ ("A time cannot have both a calibrator and a scale."));
  type->curve =
      qd_dictionary_add_numbers (xtce->dictionary, QD_CURVE_POLYNOMIAL, line, G_N_ELEMENTS (line));
}

/* A base type has to come earlier in the file. */
static void
inherit (QdXtce *xtce, xmlNode *node, QdParameterType *type)
{
  const QdParameterType own = *type, *base = qd_xtce_find_type (xtce, node, "baseType");

  if (base->kind != own.kind || base->problem != NULL || (base->bits == 0 && !base->has_size))
    {
      qd_xtce_refuse_attribute (xtce, node, "baseType");
      return;
    }
  *type = *base;
  type->initial = own.initial != NULL ? own.initial : base->initial;
  if (qd_xtce_child (node, "EnumerationList") != NULL)
    {
      type->states = own.states;
      type->n_states = own.n_states;
    }
}

static void
read_display (QdXtce *xtce, xmlNode *node, QdParameterType *type)
{
  xmlNode *unit = qd_xtce_child (qd_xtce_child (node, "UnitSet"), "Unit"),
          *format = qd_xtce_child (qd_xtce_child (node, "ToString"), "NumberFormat");
  const char *radix = qd_xtce_attribute (format, "numberBase", "");

  if (unit != NULL)
    type->unit = qd_xtce_text (xtce, unit);
  if (format != NULL)
    type->radix = qd_text_is_one_of (radix, "Hexadecimal") ? QD_RADIX_HEX
                  : qd_text_is_one_of (radix, "Binary")    ? QD_RADIX_BINARY
                                                           : QD_RADIX_DECIMAL;
}

static void
read_simple_type (QdXtce *xtce, xmlNode *node, QdParameterType *type)
{
  const gboolean is_numeric = qd_parameter_type_is_numeric (type),
                 has_base = qd_xtce_attribute (node, "baseType", NULL) != NULL;
  const char *encodings = is_numeric ? "IntegerDataEncoding FloatDataEncoding"
                                     : "StringDataEncoding BinaryDataEncoding";
  xmlNode *time = qd_xtce_child (node, "Encoding"),
          *encoding = qd_xtce_child (time != NULL ? time : node, encodings);
  g_autofree char *known = g_strconcat (
      encodings,
      " Encoding ReferenceTime UnitSet EnumerationList ToString SizeRangeInCharacters DefaultAlarm ContextAlarmList BinaryContextAlarmList ValidRange",
      NULL);

  qd_xtce_refuse_other_children (xtce, node, known);
  qd_xtce_refuse_other_children (xtce, time, encodings);
  if (has_base)
    inherit (xtce, node, type);
  if (encoding != NULL)
    (is_numeric ? read_number_encoding : read_size) (xtce, encoding, type);
  if (time != NULL)
    read_time (xtce, node, time, type);
  read_display (xtce, node, type);
  qd_xtce_read_alarms (xtce, node, type);

  /* Constants and the outputs of algorithms need none. */
  if (encoding == NULL && !has_base && xtce->problem == NULL)
    {
      type->lacks_encoding = xtce->is_quiet = TRUE;
      qd_xtce_refuse (xtce, node, _ ("The type “%s” has no data encoding."),
                      qd_xtce_attribute (node, "name", ""));
      xtce->is_quiet = FALSE;
    }
}

void
qd_xtce_read_type (QdXtce *xtce, xmlNode *node, QdParameterType *type)
{
  if (type->kind == QD_KIND_ARRAY)
    {
      type->element = qd_xtce_find_type (xtce, node, "arrayTypeRef");
      qd_xtce_read_dimensions (xtce, qd_xtce_child (node, "DimensionList"), type->element, type);
    }
  else if (type->kind != QD_KIND_AGGREGATE)
    read_simple_type (xtce, node, type);
}
