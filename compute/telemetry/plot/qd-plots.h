/* Which series of a pass are plotted, and which of them share a strip. */

#pragma once

#include "qd-pass.h"

#define QD_MAX_PLOTS 8

/* Series from the top down. One that is overlaid shares the strip of the one before. */
typedef struct
{
  const QdPass *pass; /* borrowed */
  const QdSeries *series[QD_MAX_PLOTS];
  gboolean is_overlaid[QD_MAX_PLOTS];
  guint count;
} QdPlots;

/* Reads "A+B,APID/C": two strips, the first with two lines. NULL gives a few series worth a first
 * look: measurements that change, and first of all those that go out of limits. */
gboolean qd_plots_parse (QdPlots *plots, const QdPass *pass, const char *text, GError **error);
char *qd_plots_format (const QdPlots *plots);
gboolean qd_plots_check_not_empty (const QdPlots *plots, GError **error);

/* The number of plots if @series is not among them. */
guint qd_plots_find (const QdPlots *plots, const QdSeries *series);
void qd_plots_remove (QdPlots *plots, const QdSeries *series);

/* Into the strip of @over, or with NULL into a new one. If there is no room, the first goes. */
void qd_plots_add (QdPlots *plots, const QdSeries *series, const QdSeries *over);
