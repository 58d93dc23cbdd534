#include "qd-charset.h"

#include "qd-encoding.h"

#include <errno.h>

#define MAX_CHARACTER_BYTES 4
#define TRAIL_BYTE '\xB0' /* one that every multi-byte encoding allows */

/* The encodings of Unicode, each with “é” as it stores that. */
static const struct
{
  const char *name, *sample;
} unicode[] = {
  [QD_CHARSET_UTF8] = { "UTF-8", "\xC3\xA9" },
  [QD_CHARSET_UTF16LE] = { "UTF-16LE", "\xE9\0" },
  [QD_CHARSET_UTF16BE] = { "UTF-16BE", "\0\xE9" },
};

static gboolean
decodes_to (GIConv converter, const char *bytes, gsize size, const char *expected)
{
  gsize length;
  g_autofree char *text = g_convert_with_iconv (bytes, size, converter, NULL, &length, NULL);

  return g_strcmp0 (text, expected) == 0 && length == strlen (expected);
}

/* Bytes are added for as long as iconv finds the character incomplete. */
static guint
measure_character (GIConv converter, guint8 first)
{
  char bytes[MAX_CHARACTER_BYTES] = { (char) first, TRAIL_BYTE, TRAIL_BYTE, TRAIL_BYTE };
  guint length = 1;

  for (; length < MAX_CHARACTER_BYTES; length++)
    {
      char text[16], *in = bytes, *out = text;
      gsize in_left = length, out_left = sizeof text;

      g_iconv (converter, NULL, NULL, NULL, NULL);
      if (g_iconv (converter, &in, &in_left, &out, &out_left) != (gsize) -1 || errno != EINVAL)
        break;
    }
  return length;
}

/* Returns FALSE for an encoding with escape sequences, or one that does not extend ASCII. */
static gboolean
describe (QdCharset *charset, GIConv converter)
{
  for (QdCharsetKind kind = 0; kind < G_N_ELEMENTS (unicode); kind++)
    if (decodes_to (converter, unicode[kind].sample, 2, "é"))
      {
        charset->kind = kind;
        g_strlcpy (charset->label, unicode[kind].name, sizeof charset->label);
        g_strlcpy (charset->iconv_name, unicode[kind].name, sizeof charset->iconv_name);
        return TRUE;
      }

  charset->kind = QD_CHARSET_SINGLE_BYTE;
  for (guint byte = 0; byte < G_N_ELEMENTS (charset->lengths); byte++)
    if ((charset->lengths[byte] = measure_character (converter, byte)) > 1)
      charset->kind = QD_CHARSET_MULTI_BYTE;
  return charset->lengths['\x1B'] == 1 && decodes_to (converter, "+a\n", 3, "+a\n");
}

gboolean
qd_charset_init (QdCharset *charset, const char *name, GError **error)
{
  g_autofree char *capitals = g_ascii_strup (name, -1);
  const char *label = capitals;
  GIConv converter;
  gboolean can_be_searched;

  for (const QdParamChoice *choice = qd_encoding_choices; choice->name != NULL; choice++)
    if (g_ascii_strcasecmp (choice->name, name) == 0)
      label = choice->name;
  *charset = (QdCharset){ 0 };
  g_strlcpy (charset->label, label, sizeof charset->label);
  /* GB 18030 extends GBK, and files of it go by the older name. */
  g_strlcpy (charset->iconv_name, g_str_equal (capitals, "GBK") ? "GB18030" : name,
             sizeof charset->iconv_name);

  converter = g_iconv_open ("UTF-8", charset->iconv_name);
  if ((gintptr) converter == -1)
    return qd_encoding_fail_unknown (name, error);
  can_be_searched = describe (charset, converter);
  g_iconv_close (converter);
  return can_be_searched
         || qd_fail (error, QD_ERROR_INPUT,
                     _ ("Text in %s cannot be searched. Convert it to UTF-8 first."), label);
}
