/* Reads dates as tables write them. */

#pragma once

#include "qd-base.h"

/* 2024-06-01 for 1.6.2024, 01/06/24, June 1, 2024 and so on, followed by whatever follows the date.
 * @has_month_first decides for numbers between slashes or dashes. NULL for any other text. */
char *qd_date_to_iso (const char *text, gboolean has_month_first);

/* The same for a spreadsheet's count of days. */
char *qd_serial_day_to_iso (double day);
