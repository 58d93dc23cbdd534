/* The model of Text Search. It is also the list of its matches, whose items are blanks: a row finds
 * its match by its position, so only the rows in view cost anything. */

#pragma once

#include "qd-model.h"

#define QD_TYPE_SEARCH_MODEL (qd_search_model_get_type ())
G_DECLARE_FINAL_TYPE (QdSearchModel, qd_search_model, QD, SEARCH_MODEL, QdModel)
