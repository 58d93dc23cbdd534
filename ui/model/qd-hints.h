/* What the data says about a model's settings, for their controls to show: the value in use while
 * one is automatic, the span of a slider, the options of a list, and whether it applies at all. */

#pragma once

#include "qd-model.h"

typedef struct
{
  const QdParamTable *table;
  gpointer automatic; /* settings in which only this row counts, or NULL */
  double min, max;
  GStrv options; /* NULL unless the row is chosen from a list */
  int *numbers;  /* the value of each option, for a whole number */
  gboolean is_hidden;
  gboolean is_optional; /* without a value it is not automatic: there is none */
} QdHint;

/* The setters below change it, and emit "hint-changed" with the row's name as the detail. */
QdHint *qd_model_get_hint (QdModel *model, const char *name);

/* Takes names and values as g_object_set () does: a fitted sill, a guessed column. */
void qd_model_set_automatic (QdModel *model, const char *name, ...) G_GNUC_NULL_TERMINATED;

/* The same for one row, whose value is that in @params. NULL means that none is in use. */
void qd_model_copy_automatic (QdModel *model, const char *name, gconstpointer params);

void qd_model_set_range (QdModel *model, const char *name, double min, double max);

/* Turns an entry into a drop-down of plain texts. For a string these are its values. For a whole
 * number they are the labels of @numbers or, without those, of 0, 1, 2 and so on. */
void qd_model_set_options (QdModel *model,
                           const char *name,
                           const char *const *options,
                           const int *numbers);

/* For a drop-down, such as that of a column which need not be there. */
void qd_model_set_optional (QdModel *model, const char *name);

/* Hides the row's controls unless it @applies. */
void qd_model_set_applies (QdModel *model, const char *name, gboolean applies);
