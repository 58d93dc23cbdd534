#include "qd-pending-question.h"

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

QdPendingQuestion *
qd_pending_question_new (const QdParamTable *table, const GError *error)
{
  QdPendingQuestion question = { table, g_error_copy (error), g_ptr_array_new () };
  QdPendingQuestion *kept = g_memdup2 (&question, sizeof question);
  const GPtrArray *offered = qd_question_get_answers (question.error);

  for (guint i = 0; offered != NULL && i < offered->len; i++)
    if (can_be_given (table, offered->pdata[i]))
      g_ptr_array_add (question.answers, offered->pdata[i]);
  if (question.answers->len == 0)
    g_clear_pointer (&kept, qd_pending_question_free);
  return kept;
}

void
qd_pending_question_free (QdPendingQuestion *question)
{
  g_error_free (question->error);
  g_ptr_array_unref (question->answers);
  g_strfreev (question->paths);
  qd_params_free (question->table, question->params);
  g_free (question);
}

gboolean
qd_pending_question_apply (const QdPendingQuestion *question,
                           guint index,
                           const char *typed,
                           gpointer params,
                           GError **error)
{
  const QdAnswer *answer = question->answers->pdata[index];

  for (char **setting = answer->settings; *setting != NULL; setting += 2)
    if (!qd_param_parse (qd_params_find (question->table, setting[0]), params,
                         answer->is_typed ? typed : setting[1], error))
      return FALSE;
  return TRUE;
}
