#include "qd-text.h"

#include "qd-extent.h"

#include <langinfo.h>

#define SNIFF_BYTES 4096
#define THIN_SPACE "\u202F"

static const char *
find_utf16 (const guint8 *data, gsize size)
{
  gsize zeros[2] = { 0, 0 };
  const gsize n = MIN (size, SNIFF_BYTES);

  if (size >= 2 && data[0] == 0xFF && data[1] == 0xFE)
    return "UTF-16LE";
  if (size >= 2 && data[0] == 0xFE && data[1] == 0xFF)
    return "UTF-16BE";

  /* Without a BOM, mostly ASCII text has a zero in every second byte. */
  for (gsize i = 0; i < n; i++)
    zeros[i % 2] += data[i] == 0;
  if (zeros[1] > n * 2 / 5 && zeros[0] == 0)
    return "UTF-16LE";
  if (zeros[0] > n * 2 / 5 && zeros[1] == 0)
    return "UTF-16BE";
  return NULL;
}

/* Chinese text has its high bytes in pairs; accented Latin letters mostly stand alone. */
static gboolean
looks_like_gbk (const guint8 *data, gsize size)
{
  gsize pairs = 0, singles = 0;

  for (gsize i = 0; i < size; i++)
    if (data[i] >= 0x80)
      {
        if (i + 1 < size && data[i + 1] >= 0xA1)
          pairs++;
        else
          singles++;
        i++;
      }
  return pairs > 2 * singles;
}

/* The first byte from @at on that is not ASCII, or @size. */
static gsize
skip_ascii (const guint8 *data, gsize at, gsize size)
{
  for (guint64 word; at + sizeof word <= size; at += sizeof word)
    {
      memcpy (&word, data + at, sizeof word);
      if (word & G_GUINT64_CONSTANT (0x8080808080808080))
        break;
    }
  while (at < size && data[at] < 0x80)
    at++;
  return at;
}

gboolean
qd_text_is_ascii (const guint8 *data, gsize size)
{
  return skip_ascii (data, 0, size) == size;
}

const char *
qd_text_guess_encoding (const guint8 *data, gsize size)
{
  const char *utf16 = find_utf16 (data, size);
  gsize valid = 0, invalid = 0;

  if (utf16 != NULL)
    return utf16;

  for (gsize i = skip_ascii (data, 0, size); i < size; i = skip_ascii (data, i + 1, size))
    if (g_utf8_get_char_validated ((const char *) data + i, size - i) > 0x10FFFF)
      invalid++;
    else
      {
        valid++;
        i += g_utf8_skip[data[i]] - 1;
      }
  return invalid <= valid / 2 ? "UTF-8" : looks_like_gbk (data, size) ? "GB18030" : "WINDOWS-1252";
}

gboolean
qd_text_sniff (const guint8 *head, gsize size)
{
  if (find_utf16 (head, size) != NULL)
    return TRUE;

  for (gsize i = 0; i < MIN (size, SNIFF_BYTES); i++)
    if (head[i] < '\t' || (head[i] > '\r' && head[i] < 0x1A))
      return FALSE;
  return TRUE;
}

gboolean
qd_text_check_kind (GBytes *bytes, GError **error)
{
  gsize size;
  const char *head = g_bytes_get_data (bytes, &size);

  if (size < 4)
    return TRUE;
  if (memcmp (head, "\xFF\xFE\0\0", 4) == 0 || memcmp (head, "\0\0\xFE\xFF", 4) == 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("This text is in UTF-32. Save it as UTF-8 first."));
  /* gzip, zip, xz and Zstandard */
  if (memcmp (head, "\x1F\x8B\x08", 3) == 0 || memcmp (head, "PK\x03\x04", 4) == 0
      || memcmp (head, "\xFD\x37zX", 4) == 0 || memcmp (head, "\x28\xB5\x2F\xFD", 4) == 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("This file is compressed. Unpack it first."));
  return TRUE;
}

static char *
convert_to_utf8 (const guint8 *data, gsize size)
{
  const char *utf16 = find_utf16 (data, size);
  const char *input = (const char *) data;
  char *text = NULL;

  if (utf16 != NULL)
    return g_convert (input, size, "UTF-8", utf16, NULL, NULL, NULL);
  if (memchr (data, 0, size) != NULL)
    return NULL;
  if (g_utf8_validate_len (input, size, NULL))
    return g_strndup (input, size);

  if (looks_like_gbk (data, size))
    text = g_convert (input, size, "UTF-8", "GB18030", NULL, NULL, NULL);
  if (text == NULL)
    text = g_convert (input, size, "UTF-8", "WINDOWS-1252", NULL, NULL, NULL);
  if (text == NULL)
    text = g_convert (input, size, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
  return text;
}

char *
qd_text_decode (GBytes *bytes, guint max_megabytes, GError **error)
{
  gsize size;
  const guint8 *data = g_bytes_get_data (bytes, &size);
  char *text, *out;

  if (size > (gsize) max_megabytes << 20)
    return qd_fail_null (error, QD_ERROR_INPUT, _ ("A file of this kind can be at most %u MB."),
                         max_megabytes);
  /* A conversion to UTF-8 doubles its buffer. */
  if (!qd_text_check_kind (bytes, error)
      || !qd_check_room (qd_text_is_ascii (data, size) ? size : 2 * size, error))
    return NULL;
  out = text = qd_text_sniff (data, size) ? convert_to_utf8 (data, size) : NULL;
  if (text == NULL)
    return qd_fail_null (error, QD_ERROR_INPUT,
                         _ ("This is binary data, where a table or other text was expected."));

  for (const char *in = text; *in != '\0'; in++)
    {
      if (in[0] == '\xEF' && in[1] == '\xBB' && in[2] == '\xBF')
        in += 2;
      else if (*in == '\r')
        {
          if (in[1] != '\n')
            *out++ = '\n';
        }
      else if (*in != '\x1A') /* DOS's end-of-file mark */
        *out++ = *in;
    }
  *out = '\0';
  return text;
}

gsize
qd_text_count (const char *text, char character)
{
  gsize count = 0;

  for (; (text = strchr (text, character)) != NULL; text++)
    count++;
  return count;
}

gboolean
qd_text_to_double (const char *text, double *value)
{
  char *end;

  *value = g_ascii_strtod (text, &end);
  while (g_ascii_isspace (*end) && end != text)
    end++;
  return end != text && *end == '\0' && isfinite (*value);
}

void
qd_text_append_cell (GString *string, const char *text)
{
  const gboolean quote = strpbrk (text, ",\"\n\r") != NULL;
  double number;

  if (quote)
    g_string_append_c (string, '"');
  if (*text != '\0' && strchr ("=+-@\t\r", *text) != NULL && !qd_text_to_double (text, &number))
    g_string_append_c (string, '\'');
  for (; *text != '\0'; text++)
    {
      if (*text == '"')
        g_string_append_c (string, '"');
      g_string_append_c (string, *text);
    }
  if (quote)
    g_string_append_c (string, '"');
}

gboolean
qd_text_is_one_of (const char *word, const char *words)
{
  const gsize length = strlen (word);

  while (*words != '\0')
    {
      const gsize candidate = strcspn (words, " ");

      if (candidate == length && g_ascii_strncasecmp (word, words, length) == 0)
        return TRUE;
      words += candidate + (words[candidate] == ' ');
    }
  return FALSE;
}

QdLabel
qd_label_number (double value, int digits)
{
  const double size = fabs (value);
  const char *sign = value < 0 ? "−" : "";
  QdLabel label;

  if (isnan (value))
    g_strlcpy (label.text, "–", sizeof label.text);
  else if (size >= pow (10, digits) - 0.5 && size < 1e10)
    g_snprintf (label.text, sizeof label.text, "%s%.0f", sign, size);
  else
    g_snprintf (label.text, sizeof label.text, "%s%.*g", sign, digits, size);
  return label;
}

QdLabel
qd_label_count (guint64 count)
{
  QdLabel label;
  const int n_digits = g_snprintf (label.text, sizeof label.text, "%'" G_GUINT64_FORMAT, count);

  /* Where the locale has no mark for thousands, long numbers are still grouped, by thin spaces. */
  for (int at = n_digits - 3; count >= 10000 && *nl_langinfo (THOUSEP) == '\0' && at > 0; at -= 3)
    {
      memmove (label.text + at + strlen (THIN_SPACE), label.text + at,
               strlen (label.text + at) + 1);
      memcpy (label.text + at, THIN_SPACE, sizeof THIN_SPACE - 1);
    }
  return label;
}

QdLabel
qd_label_magnitude (double value)
{
  static const char *const prefixes[] = { "", " k", " M", " G", " T", " P" };
  const int power = value >= 995 ? MIN (log10 (value / 0.995) / 3, G_N_ELEMENTS (prefixes) - 1) : 0;
  QdLabel label = qd_label_number (value / pow (1000, power), 2);

  g_strlcat (label.text, prefixes[power], sizeof label.text);
  return label;
}

QdLabel
qd_label_duration (double ms)
{
  QdLabel label;

  if (ms >= 999.5)
    g_snprintf (label.text, sizeof label.text, _ ("%.*f s"), ms < 9995 ? 2 : 1, ms / 1000);
  else if (ms >= 0.0995)
    g_snprintf (label.text, sizeof label.text, _ ("%.*f ms"),
                ms < 0.995   ? 2
                : ms < 99.95 ? 1
                             : 0,
                ms);
  else
    g_snprintf (label.text, sizeof label.text, _ ("%.0f µs"), ms * 1000);
  return label;
}

static QdLabel
label_angle (double degrees, int decimals, const char *hemisphere)
{
  const double half_digit = 0.5 * pow (10, -decimals);
  const gboolean on_border = fabs (degrees) < half_digit || fabs (degrees) > 180 - half_digit;
  QdLabel label;

  g_snprintf (label.text, sizeof label.text, "%.*f°%s", decimals, fabs (degrees),
              on_border ? "" : hemisphere);
  return label;
}

QdLabel
qd_label_longitude (double degrees, int decimals)
{
  degrees = qd_longitude_from (degrees, -180);
  return label_angle (degrees, decimals, degrees < 0 ? C_ ("west", "W") : C_ ("east", "E"));
}

QdLabel
qd_label_latitude (double degrees, int decimals)
{
  return label_angle (degrees, decimals, degrees < 0 ? C_ ("south", "S") : C_ ("north", "N"));
}
