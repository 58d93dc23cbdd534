/* A question that a job raised, from its asking to its answer. */

#include "qd-model-private.h"

/* The window has a control for every parameter with a label, and no way to undo any other. */
static gboolean
can_be_given (QdModel *self, const QdAnswer *answer)
{
  for (char **setting = answer->settings; *setting != NULL; setting += 2)
    {
      const QdParamSpec *spec = qd_params_find (self->workload->params, setting[0]);

      if (spec == NULL || spec->label == NULL)
        return FALSE;
    }
  return TRUE;
}

void
qd_model_forget_question (QdModel *self)
{
  g_clear_error (&self->question);
  g_clear_pointer (&self->answers, g_ptr_array_unref);
  g_clear_pointer (&self->asked_paths, g_strfreev);
  qd_params_free (self->workload->params, g_steal_pointer (&self->asked_params));
}

void
qd_model_keep_question (QdModel *self, const GError *error)
{
  const GPtrArray *offered = qd_question_get_answers (error);
  g_autoptr (GPtrArray) answers = g_ptr_array_new ();

  for (guint i = 0; offered != NULL && i < offered->len; i++)
    if (can_be_given (self, offered->pdata[i]))
      g_ptr_array_add (answers, offered->pdata[i]);
  if (answers->len == 0)
    return;

  self->question = g_error_copy (error);
  self->answers = g_steal_pointer (&answers);
  if (self->is_opening)
    {
      self->asked_paths = g_strdupv (self->opening_paths);
      self->asked_params = qd_params_copy (self->workload->params, self->params);
    }
}

GPtrArray *
qd_model_get_answers (QdModel *self)
{
  return self->answers;
}

gboolean
qd_model_answer (QdModel *self, guint index, const char *typed, GError **error)
{
  const QdParamTable *table = self->workload->params;
  const gboolean was_opening = self->asked_params != NULL;
  g_auto (GStrv) paths = NULL;
  const QdAnswer *answer;
  gpointer params;

  g_return_val_if_fail (self->answers != NULL && index < self->answers->len, FALSE);

  answer = self->answers->pdata[index];
  params = qd_params_copy (table, was_opening ? self->asked_params : self->params);
  for (char **setting = answer->settings; *setting != NULL; setting += 2)
    {
      const QdParamSpec *spec = qd_params_find (table, setting[0]);

      if (!qd_param_parse (spec, params, answer->is_typed ? typed : setting[1], error))
        {
          qd_params_free (table, params);
          return FALSE;
        }
      self->must_reload |= (spec->flags & QD_PARAM_RELOADS) != 0;
    }

  qd_params_free (table, self->params);
  self->params = params;
  paths = g_steal_pointer (&self->asked_paths);
  if (was_opening)
    qd_model_begin_opening (self, (const char *const *) paths);
  qd_model_request_afresh (self);
  return TRUE;
}
