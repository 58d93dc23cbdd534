#pragma once

#include "qd-params.h"

/* If @error is a question, lists its answers on standard error as options of @table. */
void qd_print_answers (const GError *error, const QdParamTable *table);
