/* Chains of filters. Each works on every colour channel alone, repeats the border and copies alpha.
 */

#pragma once

#include "qd-pixels.h"

#define QD_MAX_FILTERS 16

typedef enum
{
  QD_FILTER_MEDIAN,
  QD_FILTER_SHARPEN,
  QD_FILTER_EDGE,
  QD_N_FILTERS,
} QdFilter;

typedef struct
{
  QdFilter filters[QD_MAX_FILTERS];
  guint length;
} QdFilterChain;

extern const QdProgram qd_image_program;

/* As on the command line: "median:3". */
const char *qd_filter_get_name (QdFilter filter);
const char *qd_filter_get_label (QdFilter filter);

gboolean qd_filter_chain_parse (QdFilterChain *chain, const char *const *names, GError **error);

/* "Median 3 × 3, Sharpen" */
char *qd_filter_chain_describe (const QdFilterChain *chain);

QdPixels *
qd_filter_chain_apply (const QdFilterChain *chain, QdPixels *source, QdJob *job, GError **error);
