#include "qd-text.h"

#include "qd-digits.h"
#include "qd-extent.h"

#include <langinfo.h>

#define THIN_SPACE "\u202F"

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
qd_text_append_double (GString *string, double value)
{
  qd_digits_commit (string,
                    qd_digits_put_double (qd_digits_reserve (string, QD_DIGITS_ROOM), value));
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
  for (const char *mark; quote && (mark = strchr (text, '"')) != NULL; text = mark + 1)
    g_string_append_c (g_string_append_len (string, text, mark + 1 - text), '"');
  g_string_append (string, text);
  if (quote)
    g_string_append_c (string, '"');
}

char *
qd_text_quote_for_shell (const char *word)
{
  GString *text;

  if (*word != '\0'
      && word[strspn (word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,:/@=")] == '\0')
    return g_strdup (word);
  if (g_utf8_validate (word, -1, NULL))
    return g_shell_quote (word);

  text = g_string_new ("$'");
  for (const guint8 *byte = (const guint8 *) word; *byte != '\0'; byte++)
    g_string_append_printf (
        text, g_ascii_isalnum (*byte) || strchr ("/._-", *byte) != NULL ? "%c" : "\\x%02x", *byte);
  return g_string_free (g_string_append_c (text, '\''), FALSE);
}

gboolean
qd_text_is_one_of (const char *word, const char *words)
{
  const gsize length = strlen (word);
  const char initials[] = { g_ascii_tolower (*word), g_ascii_toupper (*word), '\0' };

  for (const char *at = words; (at = strpbrk (at, initials)) != NULL; at++)
    if ((at == words || at[-1] == ' ') && strcspn (at, " ") == length
        && g_ascii_strncasecmp (word, at, length) == 0)
      return TRUE;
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
