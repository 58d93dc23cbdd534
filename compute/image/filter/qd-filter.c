#include "qd-filter.h"

#include "qd-text.h"

/* A Gaussian is cut off at this many sigmas, as SciPy's is. */
#define GAUSSIAN_REACH 4

G_STATIC_ASSERT (GAUSSIAN_REACH *QD_MAX_SIGMA <= QD_MAX_GAUSSIAN_RADIUS);

const QdFilterInfo qd_filter_kinds[QD_N_FILTER_KINDS] = {
  [QD_FILTER_MEDIAN] = { "median", N_ ("Median"), QD_KERNEL_MEDIAN, .default_size = 3 },
  [QD_FILTER_SHARPEN] = { "sharpen", N_ ("Sharpen"), QD_KERNEL_LAPLACIAN, QD_SHARPEN_CENTRE,
                          .can_overshoot = TRUE },
  [QD_FILTER_EDGE] = { "edge", N_ ("Edges"), QD_KERNEL_LAPLACIAN, QD_EDGE_CENTRE,
                       .can_overshoot = TRUE, .is_derivative = TRUE },
  [QD_FILTER_GAUSSIAN] = { "gaussian", N_ ("Gaussian blur"), QD_KERNEL_GAUSSIAN,
                           .default_size = 1.5, .makes_new_levels = TRUE },
  [QD_FILTER_SOBEL] = { "sobel", N_ ("Sobel"), QD_KERNEL_SOBEL, .can_overshoot = TRUE,
                        .is_derivative = TRUE, .makes_new_levels = TRUE },
};

int
qd_filter_get_radius (const QdFilter *filter)
{
  return filter->kind == QD_FILTER_MEDIAN     ? (int) filter->size / 2
         : filter->kind == QD_FILTER_GAUSSIAN ? (int) (GAUSSIAN_REACH * filter->size + 0.5)
                                              : 1;
}

void
qd_filter_get_weights (const QdFilter *filter, double *weights)
{
  const int radius = qd_filter_get_radius (filter);
  const double sigma = filter->size;
  double sum = 0;

  for (int d = -radius; d <= radius; d++)
    sum += exp (-0.5 * d * d / (sigma * sigma));
  for (int d = 0; d <= radius; d++)
    weights[d] = exp (-0.5 * d * d / (sigma * sigma)) / sum;
}

int
qd_filter_chain_get_halo (const QdFilterChain *chain)
{
  int radius = 0;

  for (const QdFilter *filter = chain->filters; filter < chain->filters + chain->length; filter++)
    radius += qd_filter_get_radius (filter);
  return radius;
}

gboolean
qd_filter_chain_has_derivative (const QdFilterChain *chain)
{
  for (const QdFilter *filter = chain->filters; filter < chain->filters + chain->length; filter++)
    if (qd_filter_kinds[filter->kind].is_derivative)
      return TRUE;
  return FALSE;
}

static gboolean
check_size (const QdFilter *filter, const char *name, GError **error)
{
  const double size = filter->size;

  if (filter->kind == QD_FILTER_GAUSSIAN)
    return (size >= QD_MIN_SIGMA && size <= QD_MAX_SIGMA)
           || qd_fail (error, QD_ERROR_USAGE,
                       _ ("“%s” needs a sigma from %g to %d pixels, as in gaussian:1.5."), name,
                       QD_MIN_SIGMA, QD_MAX_SIGMA);

  if (!(size >= 1 && size <= QD_MAX_MEDIAN_SIZE && size == floor (size)))
    return qd_fail (error, QD_ERROR_USAGE,
                    _ ("“%s” needs an odd window from 1 to %d pixels, as in median:5."), name,
                    QD_MAX_MEDIAN_SIZE);
  return (int) size % 2 == 1
         || qd_fail (
             error, QD_ERROR_USAGE,
             _ ("“%s” has an even window, which has no middle. Use median:%d or median:%d."), name,
             (int) size - 1, (int) size + 1);
}

static gboolean
parse_filter (const char *name, QdFilter *filter, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (name, ":", 2);

  for (QdFilterKind kind = 0; kind < QD_N_FILTER_KINDS && parts[0] != NULL; kind++)
    if (g_ascii_strcasecmp (parts[0], qd_filter_kinds[kind].name) == 0)
      {
        *filter = (QdFilter){ kind };
        if (qd_filter_kinds[kind].default_size == 0)
          return parts[1] == NULL
                 || qd_fail (error, QD_ERROR_USAGE, _ ("The filter %s has no size to give."),
                             qd_filter_kinds[kind].name);
        if (parts[1] == NULL || !qd_text_to_double (parts[1], &filter->size))
          filter->size = NAN;
        return check_size (filter, name, error);
      }
  return qd_fail (
      error, QD_ERROR_USAGE,
      _ ("There is no filter “%s”. Use median:K, sharpen, edge, gaussian:SIGMA or sobel."), name);
}

gboolean
qd_filter_chain_parse (QdFilterChain *chain, const char *const *names, GError **error)
{
  *chain = (QdFilterChain){ .result_type = QD_PARAM_UNSET };
  for (; names != NULL && names[chain->length] != NULL; chain->length++)
    {
      if (chain->length == QD_MAX_FILTERS)
        return qd_fail (error, QD_ERROR_USAGE, _ ("A chain can have at most %d filters."),
                        QD_MAX_FILTERS);
      if (!parse_filter (names[chain->length], &chain->filters[chain->length], error))
        return FALSE;
    }
  return TRUE;
}

GStrv
qd_filter_chain_format (const QdFilterChain *chain)
{
  GStrv names = chain->length > 0 ? g_new0 (char *, chain->length + 1) : NULL;

  for (guint i = 0; i < chain->length; i++)
    {
      const QdFilter *filter = &chain->filters[i];
      GString *name = g_string_new (qd_filter_kinds[filter->kind].name);

      if (qd_filter_kinds[filter->kind].default_size > 0)
        qd_text_append_double (g_string_append_c (name, ':'), filter->size);
      names[i] = g_string_free (name, FALSE);
    }
  return names;
}

char *
qd_filter_chain_describe (const QdFilterChain *chain)
{
  GString *text = g_string_new (chain->length == 0 ? _ ("No filter") : NULL);

  for (const QdFilter *filter = chain->filters; filter < chain->filters + chain->length; filter++)
    {
      g_string_append_printf (text, "%s%s", text->len > 0 ? " → " : "",
                              _ (qd_filter_kinds[filter->kind].label));
      if (filter->kind == QD_FILTER_MEDIAN)
        g_string_append_printf (text, " %g × %g", filter->size, filter->size);
      else if (filter->kind == QD_FILTER_GAUSSIAN)
        g_string_append_printf (text, " σ %g", filter->size);
    }
  return g_string_free (text, FALSE);
}
