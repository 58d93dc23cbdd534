/* What a search must know of an encoding: how to convert, and where its characters start. */

#pragma once

#include "qd-base.h"

typedef enum
{
  QD_CHARSET_UTF8,
  QD_CHARSET_UTF16LE,
  QD_CHARSET_UTF16BE,
  QD_CHARSET_MULTI_BYTE, /* GB 18030, Shift JIS, Big5, EUC: a later byte can look like a first */
  QD_CHARSET_SINGLE_BYTE,
} QdCharsetKind;

typedef struct
{
  QdCharsetKind kind;
  char label[48];
  char iconv_name[48];
  guint8 lengths[256]; /* of a multi-byte character, by its first byte */
} QdCharset;

/* From any name that iconv knows. Fails where a character's bytes depend on those before it. */
gboolean qd_charset_init (QdCharset *charset, const char *name, GError **error);
