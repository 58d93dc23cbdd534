#include "qd-angle.h"

#include "qd-number.h"

#define DIGITS "0123456789"
#define N_PARTS 3

/* Moves past one of the space-separated @words, and the spaces after it. */
static gboolean
take (const char **cursor, const char *words)
{
  if (strchr (words, **cursor) == NULL)
    return FALSE;

  for (gsize length; *words != '\0'; words += length + (words[length] == ' '))
    {
      length = strcspn (words, " ");
      if (strncmp (*cursor, words, length) == 0)
        {
          *cursor += length + strspn (*cursor + length, " ");
          return TRUE;
        }
    }
  return FALSE;
}

/* Capitals only, as “s” may mean seconds. “O” is east in German and west in French. */
static QdAngleKind
take_hemisphere (const char **cursor, gboolean *is_negative)
{
  static const char *const names[] = { "E 东经", "N 北纬", "W 西经", "S 南纬" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (take (cursor, names[i]))
      {
        *is_negative |= i >= 2;
        return i % 2 == 0 ? QD_ANGLE_LONGITUDE : QD_ANGLE_LATITUDE;
      }
  return QD_ANGLE_NONE;
}

static gboolean
take_number (const char **cursor, double *value, gboolean *has_fraction)
{
  const char *text = *cursor;
  const gsize whole = strspn (text, DIGITS);
  gsize length = whole;
  char plain[32];

  *has_fraction = text[whole] == '.' || text[whole] == ',';
  if (*has_fraction)
    length += 1 + strspn (text + whole + 1, DIGITS);
  /* Padding to four digits or more is degrees and minutes run together, as in 0042.5N. */
  if (whole == 0 || length >= sizeof plain || (whole > 3 && *text == '0'))
    return FALSE;

  g_strlcpy (plain, text, length + 1);
  *cursor += length + strspn (text + length, " ");
  return qd_number_parse (plain, text[whole] == ',' ? ',' : '.', value);
}

/* Degrees, and perhaps minutes and seconds. Rounding can leave a 60 in those. */
static gboolean
take_parts (const char **cursor, double *degrees, gboolean *has_degree_sign)
{
  static const char *const marks[N_PARTS] = { "° º ˚ d 度", "' ′ ’ ´ 分", "\" '' ″ ′′ ” ’’ 秒" };
  static const double per_degree[N_PARTS] = { 1, 60, 3600 };

  *degrees = 0;
  for (int i = 0; i < N_PARTS; i++)
    {
      gboolean has_fraction, is_marked;
      double part;

      if (!take_number (cursor, &part, &has_fraction) || (i > 0 && part > 60))
        return FALSE;
      *degrees += part / per_degree[i];
      is_marked = take (cursor, marks[i]);
      *has_degree_sign |= is_marked && i == 0;
      if (has_fraction || ((is_marked || !take (cursor, ": -")) && !g_ascii_isdigit (**cursor)))
        break;
    }
  return TRUE;
}

static QdAngleKind
parse (const char *text, double *degrees)
{
  gboolean is_negative = take (&text, "- −"), has_degree_sign = FALSE;
  const gboolean has_sign = is_negative || take (&text, "+");
  QdAngleKind kind = take_hemisphere (&text, &is_negative);

  if (!take_parts (&text, degrees, &has_degree_sign))
    return QD_ANGLE_NONE;
  if (kind == QD_ANGLE_NONE)
    kind = take_hemisphere (&text, &is_negative);
  if (*text != '\0' || (has_sign && kind != QD_ANGLE_NONE))
    return QD_ANGLE_NONE;

  if (is_negative)
    *degrees = -*degrees;
  return kind == QD_ANGLE_NONE && has_degree_sign ? QD_ANGLE_SIGNED : kind;
}

/* Most cells that are asked about are plain numbers. */
QdAngleKind
qd_angle_parse (const char *text, double *degrees)
{
  return text[strspn (text, DIGITS ".,+-")] == '\0' ? QD_ANGLE_NONE : parse (text, degrees);
}
