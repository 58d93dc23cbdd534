#include "qd-number.h"

#include "qd-text.h"

#include <float.h>

#define MAX_NUMBER_LENGTH 64

/* These many digits, and 10 to this power, are exact in 64 bits. */
#define MAX_EXACT_DIGITS 19
#define MAX_EXACT_POWER 27

/* The double nearest to @digits × 10^@power, if one operation on exact numbers finds it. */
static gboolean
scale_digits (guint64 digits, int power, double *value)
{
  static const long double tens[MAX_EXACT_POWER + 1] = { 1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,
                                                         1e6L,  1e7L,  1e8L,  1e9L,  1e10L, 1e11L,
                                                         1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L,
                                                         1e18L, 1e19L, 1e20L, 1e21L, 1e22L, 1e23L,
                                                         1e24L, 1e25L, 1e26L, 1e27L };
  static const double short_tens[] = { 1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15 };
  long double wide, mirrored;

  if (FLT_EVAL_METHOD == 0 && digits >> DBL_MANT_DIG == 0
      && (gsize) -power < G_N_ELEMENTS (short_tens))
    {
      *value = (double) digits / short_tens[-power];
      return TRUE;
    }
  if (LDBL_MANT_DIG < 64 || ABS (power) > MAX_EXACT_POWER)
    return FALSE;
  wide = power < 0 ? digits / tens[-power] : digits * tens[power];
  *value = (double) wide;

  /* Rounding a second time can only go wrong from half way between two doubles. */
  mirrored = wide + (wide - *value);
  return wide == *value || mirrored != (double) mirrored;
}

static const char *
take_digits (const char *text, guint64 *number)
{
  for (; *text >= '0' && *text <= '9'; text++)
    *number = 10 * *number + (*text - '0');
  return text;
}

/* Nearly every cell is as plain as -12.5 or 1.25e+03, and is read here several times faster than
 * by strtod (), with the same result. FALSE for anything else. */
static gboolean
parse_plain (const char *text, char decimal, double *value)
{
  const char *start = text + (*text == '-' || *text == '+'), *end;
  guint64 digits = 0, exponent = 0;
  gssize n_digits, n_decimals = 0;
  gboolean is_small = FALSE;

  end = take_digits (start, &digits);
  n_digits = end - start;
  if (*end == decimal)
    {
      start = end + 1;
      end = take_digits (start, &digits);
      n_decimals = end - start;
    }
  if (*end == 'e' || *end == 'E')
    {
      is_small = end[1] == '-';
      start = end + 1 + (is_small || end[1] == '+');
      end = take_digits (start, &exponent);
      if (end == start || end - start > 3)
        return FALSE;
    }

  n_digits += n_decimals;
  if (*end != '\0' || n_digits == 0 || n_digits > MAX_EXACT_DIGITS
      || !scale_digits (digits, (is_small ? -(int) exponent : (int) exponent) - n_decimals, value))
    return FALSE;
  *value = *text == '-' ? -*value : *value;
  return TRUE;
}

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
  return parse_plain (plain, '.', value) || qd_text_to_double (plain, value);
}

/* Whether @text may have full-width digits, or be a negative as accounts write it: (12) or 12-. */
static gboolean
may_be_unusual (const char *text)
{
  return strchr (text, '\xEF') != NULL
         || ((*text == '(' || g_str_has_suffix (text, "-"))
             && strpbrk (text, "0123456789") != NULL);
}

gboolean
qd_number_parse (const char *text, char decimal, double *value)
{
  g_autofree char *plain = NULL;
  gboolean is_negative;
  gsize length;

  if (parse_plain (text, decimal, value) || parse_signed (text, decimal, value))
    return TRUE;
  if (strlen (text) >= 3 * MAX_NUMBER_LENGTH || !may_be_unusual (text))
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
