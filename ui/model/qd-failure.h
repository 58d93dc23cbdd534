/* The error that a pane shows, and its answers if it is a question. */

#pragma once

#include "qd-params.h"
#include "qd-question.h"

typedef struct
{
  const QdParamTable *table;
  GError *error;          /* its message is valid UTF-8 */
  GPtrArray *answers;     /* the QdAnswer that the window can give, or NULL */
  gboolean outlasts_runs; /* it is about a file, so a new view of the old one keeps it */

  /* If it came up while files were being opened: their paths and settings. */
  GStrv paths;
  gpointer params;
} QdFailure;

QdFailure *qd_failure_new (const QdParamTable *table, const GError *error, gboolean outlasts_runs);
void qd_failure_free (QdFailure *failure);

/* A copy of the failure's settings, or else of @params, with those of an answer. @typed is the
 * value of an answer that needs one. */
gpointer qd_failure_answer (const QdFailure *failure,
                            guint index,
                            const char *typed,
                            gconstpointer params,
                            GError **error);
