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

/* Whether the items of a list are NAME=FILE, with a file to read. */
static inline gboolean
qd_param_pairs_with_inputs (const QdParamSpec *spec)
{
  return spec->type == QD_PARAM_LIST && g_strcmp0 (spec->metavar, "COLUMN=RASTER") == 0;
}

/* Whether the settings @a and @b name the same files to read. */
gboolean qd_input_files_equal (const QdParamTable *table, gconstpointer a, gconstpointer b);

/* Marks as in use @paths, which may be NULL, their companions and the files that @params name. */
QdInUse *
qd_input_files_mark (const char *const *paths, const QdParamTable *table, gconstpointer params);

/* Fails if @path is in use, or is an example or a pasted image. */
gboolean qd_input_files_protect (const char *path, GError **error);
