#include "qd-failure.h"

/* The window has a control for every parameter with a label, and no way to undo any other. */
static gboolean
can_be_given (const QdParamTable *table, const QdAnswer *answer)
{
  for (char **setting = answer->settings; *setting != NULL; setting += 2)
    {
      const QdParamSpec *spec = qd_params_find (table, setting[0]);

      if (spec == NULL || spec->label == NULL)
        return FALSE;
    }
  return TRUE;
}

QdFailure *
qd_failure_new (const QdParamTable *table, const GError *error, gboolean outlasts_runs)
{
  QdFailure failure = { table, g_error_copy (error), g_ptr_array_new (), outlasts_runs };
  const GPtrArray *offered = qd_question_get_answers (failure.error);

  g_free (failure.error->message);
  failure.error->message = g_utf8_make_valid (error->message, -1);
  for (guint i = 0; offered != NULL && i < offered->len; i++)
    if (can_be_given (table, offered->pdata[i]))
      g_ptr_array_add (failure.answers, offered->pdata[i]);
  if (failure.answers->len == 0)
    g_clear_pointer (&failure.answers, g_ptr_array_unref);
  return g_memdup2 (&failure, sizeof failure);
}

void
qd_failure_free (QdFailure *failure)
{
  g_error_free (failure->error);
  g_clear_pointer (&failure->answers, g_ptr_array_unref);
  g_strfreev (failure->paths);
  qd_params_free (failure->table, failure->params);
  g_free (failure);
}

gpointer
qd_failure_answer (const QdFailure *failure,
                   guint index,
                   const char *typed,
                   gconstpointer params,
                   GError **error)
{
  const QdAnswer *answer = failure->answers->pdata[index];
  gpointer answered =
      qd_params_copy (failure->table, failure->params != NULL ? failure->params : params);

  for (char **setting = answer->settings; *setting != NULL; setting += 2)
    if (!qd_param_parse (qd_params_find (failure->table, setting[0]), answered,
                         answer->is_typed ? typed : setting[1], error))
      {
        qd_params_free (failure->table, answered);
        return NULL;
      }
  return answered;
}
