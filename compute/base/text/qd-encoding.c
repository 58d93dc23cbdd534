#include "qd-encoding.h"

#include "qd-file.h"
#include "qd-question.h"

#define SNIFF_BYTES 4096
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define DOS_END_OF_FILE '\x1A'

const QdParamChoice qd_encoding_choices[] = {
  { "UTF-8", N_ ("Unicode (UTF-8)") },
  { "Windows-1252", N_ ("Western European (Windows-1252)") },
  { "Windows-1250", N_ ("Central European (Windows-1250)") },
  { "Windows-1251", N_ ("Cyrillic (Windows-1251)") },
  { "GB18030", N_ ("Simplified Chinese (GB18030)") },
  { "Big5", N_ ("Traditional Chinese (Big5)") },
  { "CP932", N_ ("Japanese (Shift JIS)") },
  { "CP949", N_ ("Korean (Windows-949)") },
  { "UTF-16", N_ ("Unicode (UTF-16)") },
  { 0 },
};

gboolean
qd_text_sniff (const guint8 *head, gsize size)
{
  if (size >= 2 && (memcmp (head, "\xFF\xFE", 2) == 0 || memcmp (head, "\xFE\xFF", 2) == 0))
    return TRUE;

  for (gsize i = 0; i < MIN (size, SNIFF_BYTES); i++)
    if (head[i] < '\t' || (head[i] > '\r' && head[i] < DOS_END_OF_FILE))
      return FALSE;
  return TRUE;
}

gboolean
qd_text_check_not_compressed (GBytes *bytes, GError **error)
{
  gsize size;
  const char *head = g_bytes_get_data (bytes, &size);

  /* gzip, zip, xz and Zstandard */
  if (size >= 4
      && (memcmp (head, "\x1F\x8B\x08", 3) == 0 || memcmp (head, "PK\x03\x04", 4) == 0
          || memcmp (head, "\xFD\x37zX", 4) == 0 || memcmp (head, "\x28\xB5\x2F\xFD", 4) == 0))
    return qd_fail (error, QD_ERROR_INPUT, _ ("This file is compressed. Unpack it first."));
  return TRUE;
}

gboolean
qd_encoding_fail_unknown (const char *encoding, GError **error)
{
  return qd_fail (error, QD_ERROR_USAGE,
                  _ ("“%s” is not a known encoding. Examples are UTF-8, Windows-1252 and GB18030."),
                  encoding);
}

/* The line on which the first @size bytes end. They are known to fit @encoding. */
static guint
count_lines (const char *data, gsize size, const char *encoding)
{
  g_autofree char *text = g_convert (data, size, "UTF-8", encoding, NULL, NULL, NULL);
  guint lines = 1;

  for (const char *at = text; at != NULL && *at != '\0'; at++)
    lines += *at == '\n' || (at[0] == '\r' && at[1] != '\n');
  return lines;
}

static void
ask_for_encoding (const char *encoding, guint line, GError **error)
{
  (void) qd_ask (error, _ ("Line %u is not text in %s. Which encoding was the file saved in?"),
                 line, encoding);
  for (const QdParamChoice *choice = qd_encoding_choices; choice->name != NULL; choice++)
    if (g_ascii_strcasecmp (choice->name, encoding) != 0)
      qd_offer (error, _ (choice->label), "encoding", choice->name, NULL);
  qd_offer_typed (error, _ ("Another encoding"), "encoding", "NAME");
}

/* Makes all line ends LF. Drops every byte order mark, since joined files have one in each part. */
static void
normalize_lines (char *text)
{
  char *out = text;

  for (const char *in = text; *in != '\0';)
    {
      const gsize plain = strcspn (in, "\r\x1A\xEF");

      out = (char *) memmove (out, in, plain) + plain;
      in += plain;
      if (g_str_has_prefix (in, BYTE_ORDER_MARK))
        in += strlen (BYTE_ORDER_MARK);
      else if (*in == DOS_END_OF_FILE || g_str_has_prefix (in, "\r\n"))
        in++;
      else if (*in != '\0')
        {
          *out++ = *in == '\r' ? '\n' : *in;
          in++;
        }
    }
  *out = '\0';
}

char *
qd_text_decode (GBytes *bytes, const char *encoding, guint max_megabytes, GError **error)
{
  gsize size, n_read = 0, length = 0;
  const char *data = g_bytes_get_data (bytes, &size);
  const char *from = encoding != NULL ? encoding : "UTF-8";
  g_autoptr (GError) problem = NULL;
  g_autofree char *text = NULL;

  /* A conversion that outgrows its buffer doubles it. */
  if (!qd_file_check_size (size, max_megabytes, error)
      || !qd_text_check_not_compressed (bytes, error)
      || !qd_check_room (encoding != NULL ? 4 * size : size, error))
    return NULL;

  text = g_convert (size > 0 ? data : "", size, "UTF-8", from, &n_read, &length, &problem);
  if (g_error_matches (problem, G_CONVERT_ERROR, G_CONVERT_ERROR_NO_CONVERSION))
    {
      qd_encoding_fail_unknown (from, error);
      return NULL;
    }
  if (text == NULL || n_read < size || !g_utf8_validate_len (text, length, NULL))
    {
      ask_for_encoding (from, count_lines (data, n_read, from), error);
      return NULL;
    }
  normalize_lines (text);
  return g_steal_pointer (&text);
}
