/* Filters a plane of any type, with any bands and gaps. */

#pragma once

#include "qd-filter.h"

QdPixels *
qd_filter_chain_apply (const QdFilterChain *chain, QdPixels *source, QdJob *job, GError **error);

/* The type that the filters work in: the result's, or else one that can hold the @source's too. */
QdDataType qd_filter_chain_get_working_type (const QdFilterChain *chain, QdDataType source);

/* One filter of the chain, on a @source of the working type. */
QdPixels *qd_filter_chain_apply_step (const QdFilterChain *chain,
                                      guint index,
                                      QdPixels *source,
                                      QdJob *job,
                                      GError **error);

/* Makes the metadata that a @result has from its source true of it. */
void qd_filter_chain_revise_metadata (const QdFilterChain *chain, QdPixels *result);
