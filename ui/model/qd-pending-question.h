/* A question that a job raised, kept until the user answers or dismisses it. */

#pragma once

#include "qd-params.h"
#include "qd-question.h"

typedef struct
{
  const QdParamTable *table;
  GError *error;
  GPtrArray *answers; /* the QdAnswer that the window can give */

  /* If it came up while files were being opened: their paths and settings. */
  GStrv paths;
  gpointer params;
} QdPendingQuestion;

/* NULL unless @error is a question that the window can answer. */
QdPendingQuestion *qd_pending_question_new (const QdParamTable *table, const GError *error);
void qd_pending_question_free (QdPendingQuestion *question);

/* Puts the settings of an answer into @params. @typed is the value of an answer that needs one. */
gboolean qd_pending_question_apply (const QdPendingQuestion *question,
                                    guint index,
                                    const char *typed,
                                    gpointer params,
                                    GError **error);
