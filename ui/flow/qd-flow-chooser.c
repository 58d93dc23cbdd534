#include "qd-flow-chooser.h"

#include "qd-background.h"
#include "qd-flow.h"

/* A series may have thousands of files; the first and the last stand for all. */
typedef struct
{
  GStrv paths;
  GPtrArray *names;
  gboolean has[2];
} Inquiry;

typedef struct
{
  QdModel *model;
  GStrv paths;
  GtkDropDown *choices[2];
} Question;

static void
inquiry_free (gpointer data)
{
  Inquiry *inquiry = data;

  g_strfreev (inquiry->paths);
  g_ptr_array_unref (inquiry->names);
  g_free (inquiry);
}

static void
question_free (gpointer data, GClosure *closure)
{
  Question *question = data;

  g_object_unref (question->model);
  g_strfreev (question->paths);
  g_free (question);
}

static void
inquire (gpointer data)
{
  Inquiry *inquiry = data;

  for (guint end = 0; end < 2; end++)
    {
      g_auto (QdFlowSurvey) survey = { 0 };

      if (!qd_flow_file_survey (inquiry->paths[end * (g_strv_length (inquiry->paths) - 1)],
                                &(QdFlowReading){ 0 }, &survey, NULL))
        continue;
      for (guint i = 0; survey.maps[i] != NULL; i++)
        if (!g_ptr_array_find_with_equal_func (inquiry->names, survey.maps[i], g_str_equal, NULL))
          g_ptr_array_add (inquiry->names, g_strdup (survey.maps[i]));
      inquiry->has[0] |= survey.has[0];
      inquiry->has[1] |= survey.has[1];
    }
}

static const char *
get_choice (const Question *question, int component)
{
  return gtk_string_object_get_string (
      gtk_drop_down_get_selected_item (question->choices[component]));
}

static void
on_answer (AdwMessageDialog *dialog, const char *response, const Question *question)
{
  qd_model_open_with (
      question->model, (const char *const *) question->paths,
      (const char *[]){ "u", get_choice (question, 0), "v", get_choice (question, 1), NULL });
}

static void
ask (gpointer pane, gpointer data)
{
  const Inquiry *inquiry = data;
  const char *labels[2] = { _ ("Eastward current"), _ ("Northward current") };
  GtkRoot *window = gtk_widget_get_root (pane);
  GtkWidget *dialog, *list;
  Question *question;

  if (window == NULL || (inquiry->has[0] && inquiry->has[1]) || inquiry->names->len < 2)
    return;

  question = g_new (Question, 1);
  *question = (Question){ g_object_ref (qd_pane_get_model (pane)), g_strdupv (inquiry->paths) };
  list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "css-classes",
                       (const char *[]){ "boxed-list", NULL }, NULL);
  for (int c = 0; c < 2; c++)
    {
      question->choices[c] =
          GTK_DROP_DOWN (qd_drop_down_new ((const char *const *) inquiry->names->pdata));
      gtk_drop_down_set_selected (question->choices[c], c);
      gtk_list_box_append (GTK_LIST_BOX (list),
                           qd_row_new (labels[c], GTK_WIDGET (question->choices[c])));
    }

  dialog = adw_message_dialog_new (GTK_WINDOW (window), _ ("Which Variables Are the Currents?"),
                                   _ ("No pair of components was recognised by its names."));
  g_object_set (dialog, "name", "choose-variables", "extra-child", list, "destroy-with-parent",
                TRUE, "default-response", "open", NULL);
  adw_message_dialog_add_responses (ADW_MESSAGE_DIALOG (dialog), "close", _ ("_Cancel"), "open",
                                    _ ("_Open"), NULL);
  adw_message_dialog_set_response_appearance (ADW_MESSAGE_DIALOG (dialog), "open",
                                              ADW_RESPONSE_SUGGESTED);
  g_signal_connect_data (dialog, "response::open", G_CALLBACK (on_answer), question, question_free,
                         0);
  gtk_window_present (GTK_WINDOW (dialog));
}

void
qd_flow_offer_variables (QdPane *pane, const char *const *paths)
{
  Inquiry *inquiry = g_new (Inquiry, 1);

  *inquiry =
      (Inquiry){ g_strdupv ((GStrv) paths), g_ptr_array_new_null_terminated (2, g_free, TRUE) };
  qd_background_run (pane, inquire, ask, inquiry, inquiry_free);
}
