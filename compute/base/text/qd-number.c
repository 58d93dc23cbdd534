#include "qd-number.h"

#include "qd-text.h"

#define MAX_NUMBER_LENGTH 64

/* The length of the digit-grouping mark at @text, if three digits and no more follow it. */
static gsize
group_mark_length (const char *text, char decimal)
{
  const char *const marks[] = {
    decimal == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F", "\u2009", "’"
  };

  if (*text == decimal || *text == '\0')
    return 0;
  for (guint i = 0; i < G_N_ELEMENTS (marks); i++)
    if (g_str_has_prefix (text, marks[i]) && strspn (text + strlen (marks[i]), "0123456789") == 3)
      return strlen (marks[i]);
  return 0;
}

static gboolean
parse_signed (const char *text, char decimal, double *value)
{
  char plain[MAX_NUMBER_LENGTH];
  gsize length = 0, leading, mark;

  if (strlen (text) >= sizeof plain)
    return FALSE;
  if (g_str_has_prefix (text, "−"))
    {
      plain[length++] = '-';
      text += strlen ("−");
    }
  else if (*text == '-' || *text == '+')
    plain[length++] = *text++;

  leading = strspn (text, "0123456789");
  memcpy (plain + length, text, leading);
  length += leading;
  for (const gboolean may_group = leading >= 1 && leading <= 3 && *text != '0';
       may_group && (mark = group_mark_length (text + leading, decimal)) > 0;
       leading += mark + 3, length += 3)
    memcpy (plain + length, text + leading + mark, 3);

  for (text += leading; *text != '\0'; text++)
    {
      if (*text == decimal)
        plain[length++] = '.';
      else if (*text == 'D' || *text == 'd') /* Fortran's exponent */
        plain[length++] = 'e';
      else if (strchr ("0123456789eE+-", *text) != NULL)
        plain[length++] = *text;
      else
        return FALSE;
    }
  plain[length] = '\0';
  return qd_text_to_double (plain, value);
}

gboolean
qd_number_parse (const char *text, char decimal, double *value)
{
  g_autofree char *plain = NULL;
  gboolean is_negative;
  gsize length;

  if (parse_signed (text, decimal, value))
    return TRUE;
  if (strlen (text) >= 3 * MAX_NUMBER_LENGTH || strpbrk (text, "(-\xEF") == NULL
      || strpbrk (text, "0123456789\xEF") == NULL)
    return FALSE;

  plain = g_utf8_normalize (text, -1,
                            strchr (text, '\xEF') != NULL ? G_NORMALIZE_NFKC : G_NORMALIZE_NFC);
  if (plain == NULL)
    return FALSE;

  length = strlen (plain);
  is_negative = plain[0] == '(' ? plain[length - 1] == ')' : plain[length - 1] == '-';
  if (!is_negative)
    return parse_signed (plain, decimal, value);

  plain[length - 1] = '\0';
  if (!parse_signed (plain + (plain[0] == '('), decimal, value) || *value < 0)
    return FALSE;
  *value = -*value;
  return TRUE;
}
