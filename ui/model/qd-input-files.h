/* The files that the panes have open, which nothing that the window writes may replace. */

#pragma once

#include "qd-in-use.h"
#include "qd-params.h"

/* Whether a setting names one more file to read, as a preset does. */
static inline gboolean
qd_param_names_input (const QdParamSpec *spec)
{
  return spec->type == QD_PARAM_PATH && (spec->flags & QD_PARAM_RELOADS);
}

/* Marks as in use @paths, which may be NULL, their companions and the files that @params name. */
QdInUse *
qd_input_files_mark (const char *const *paths, const QdParamTable *table, gconstpointer params);

/* Fails if @path is in use, or is an example or a pasted image. */
gboolean qd_input_files_protect (const char *path, GError **error);
