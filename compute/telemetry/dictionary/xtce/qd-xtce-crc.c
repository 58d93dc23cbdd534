/* XTCE's declaration of a CRC. */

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
