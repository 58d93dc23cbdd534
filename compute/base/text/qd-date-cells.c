#include "qd-date-cells.h"

#define MONTHS "janfebmaraprmayjunjulaugsepoctnovdec"
#define SEPARATORS "-/., "

/* Two digits name a year from this one on. */
#define FIRST_SHORT_YEAR 1950

/* Spreadsheets count days from 30 December 1899, which has this number in GDate. */
#define SPREADSHEET_EPOCH 693594
#define LEAST_SERIAL_DAY 10000
#define MOST_SERIAL_DAY 80000

typedef struct
{
  int number;
  gsize n_digits; /* 0 for the name of a month */
} Part;

static gboolean
take_part (const char **cursor, Part *part)
{
  const char *text = *cursor;

  part->n_digits = strspn (text, G_CSET_DIGITS);
  *cursor += part->n_digits > 0 ? part->n_digits : strspn (text, G_CSET_a_2_z G_CSET_A_2_Z);
  if (part->n_digits > 0)
    {
      part->number = (int) g_ascii_strtoll (text, NULL, 10);
      return part->n_digits <= 4;
    }
  for (part->number = 1; part->number <= 12; part->number++)
    if (g_ascii_strncasecmp (text, &MONTHS[3 * (gsize) (part->number - 1)], 3) == 0)
      return TRUE;
  return FALSE;
}

static char *
format_date (int year, int month, int day, const char *rest)
{
  return day <= 31 && g_date_valid_dmy (day, month, year)
             ? g_strdup_printf ("%04d-%02d-%02d%s", year, month, day, rest)
             : NULL;
}

char *
qd_date_to_iso (const char *text, gboolean has_month_first)
{
  const gboolean has_dots = text[strspn (text, G_CSET_DIGITS)] == '.';
  Part parts[3];
  int year;

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      const gsize gap = i > 0 ? strspn (text, SEPARATORS) : 0;

      text += gap;
      if ((i > 0 && gap == 0) || !take_part (&text, &parts[i]))
        return NULL;
    }
  if (parts[0].n_digits == 4)
    return format_date (parts[0].number, parts[1].number, parts[2].number, text);
  if (parts[2].n_digits != 2 && parts[2].n_digits != 4)
    return NULL;

  year = parts[2].number;
  if (parts[2].n_digits == 2)
    year = FIRST_SHORT_YEAR + (year + 100 - FIRST_SHORT_YEAR % 100) % 100;
  if (parts[0].n_digits == 0 || (has_month_first && !has_dots && parts[1].n_digits > 0))
    return format_date (year, parts[0].number, parts[1].number, text);
  return format_date (year, parts[1].number, parts[0].number, text);
}

char *
qd_serial_day_to_iso (double day)
{
  GDate date;

  if (!(day >= LEAST_SERIAL_DAY && day <= MOST_SERIAL_DAY))
    return NULL;
  g_date_clear (&date, 1);
  g_date_set_julian (&date, SPREADSHEET_EPOCH + (guint32) day);
  return format_date (g_date_get_year (&date), g_date_get_month (&date), g_date_get_day (&date),
                      "");
}
