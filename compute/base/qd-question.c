#include "qd-question.h"

typedef struct
{
  GPtrArray *answers;
} QdQuestionPrivate;

static void
answer_free (gpointer data)
{
  QdAnswer *answer = data;

  g_free (answer->label);
  g_strfreev (answer->settings);
  g_free (answer);
}

static void
qd_question_private_init (QdQuestionPrivate *question)
{
  question->answers = g_ptr_array_new_with_free_func (answer_free);
}

static void
qd_question_private_clear (QdQuestionPrivate *question)
{
  g_ptr_array_unref (question->answers);
}

static void
qd_question_private_copy (const QdQuestionPrivate *question, QdQuestionPrivate *copy)
{
  qd_question_private_clear (copy);
  copy->answers = g_ptr_array_ref (question->answers);
}

G_DEFINE_EXTENDED_ERROR (QdQuestion, qd_question)

static void
add_answer (GError **error, const char *label, const char *const *settings, gboolean is_typed)
{
  QdAnswer *answer;

  if (error == NULL)
    return;
  g_return_if_fail (qd_question_get_answers (*error) != NULL);

  answer = g_new (QdAnswer, 1);
  *answer = (QdAnswer){ g_utf8_make_valid (label, -1), g_strdupv ((GStrv) settings), is_typed };
  g_ptr_array_add (qd_question_get_private (*error)->answers, answer);
}

void
qd_offer (GError **error, const char *label, const char *name, ...)
{
  g_autoptr (GPtrArray) settings = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  va_list words;

  va_start (words, name);
  for (const char *word = name; word != NULL; word = va_arg (words, const char *))
    g_ptr_array_add (settings, (gpointer) word);
  va_end (words);
  add_answer (error, label, (const char *const *) settings->pdata, FALSE);
}

void
qd_offer_typed (GError **error, const char *label, const char *name, const char *placeholder)
{
  add_answer (error, label, (const char *[]){ name, placeholder, NULL }, TRUE);
}

const GPtrArray *
qd_question_get_answers (const GError *error)
{
  return error != NULL && error->domain == QD_QUESTION ? qd_question_get_private (error)->answers
                                                       : NULL;
}
