/* A row of a parameter table as a GObject property.
 *
 *   flag          gboolean
 *   int, choice   int, or QD_PARAM_UNSET
 *   double        double, or NAN
 *   string, path  string, or NULL
 *   list          GStrv, or NULL
 *   pair          two doubles, by their address, or NULL
 *   numbers       QdNumbers *, or NULL
 *   size, extent  QdSize *, QdExtent *, or NULL
 *
 * A number outside the row's range is moved to its nearest end. */

#pragma once

#include "qd-params.h"

#define QD_TYPE_SIZE (qd_size_get_type ())
#define QD_TYPE_EXTENT (qd_extent_get_type ())
GType qd_numbers_get_type (void);
GType qd_pair_get_type (void);
GType qd_size_get_type (void);
GType qd_extent_get_type (void);

/* The rows of both, over the struct of @view, whose row replaces an option of the same name. It is
 * never freed. */
const QdParamTable *qd_params_join (const QdParamTable *options, const QdParamTable *view);

/* Whether any of the rows differs whose @names are given, with spaces between them. */
gboolean qd_named_params_differ (const QdParamTable *table,
                                 const char *names,
                                 gconstpointer a,
                                 gconstpointer b);

GParamSpec *qd_param_describe_property (const QdParamSpec *spec);
void qd_param_get_value (const QdParamSpec *spec, gconstpointer params, GValue *value);
void qd_param_set_value (const QdParamSpec *spec, gpointer params, const GValue *value);

/* A row that is no option and no argument of the command describes the view. */
static inline gboolean
qd_param_is_of_view (const QdParamSpec *spec)
{
  return spec->help == NULL && !(spec->flags & QD_PARAM_ARGUMENT);
}

double qd_round_to_digits (double value, int digits);

/* For a number that is set by dragging, and may later be printed. */
#define QD_DRAGGED_DIGITS 4

static inline double
qd_round_dragged (double value)
{
  return qd_round_to_digits (value, QD_DRAGGED_DIGITS);
}
