#include "qd-question-card.h"

/* More would take long to lay out, and longer to read. */
#define MAX_ROWS 300

struct _QdQuestionCard
{
  QdModelView parent_instance;

  GtkLabel *cause, *problem;
  GtkListBox *list;
};

G_DEFINE_FINAL_TYPE (QdQuestionCard, qd_question_card, QD_TYPE_MODEL_VIEW)

static void
give_answer (QdQuestionCard *self, gpointer row, const char *typed)
{
  const guint index = GPOINTER_TO_UINT (g_object_get_data (row, "answer"));
  g_autoptr (GError) error = NULL;

  if (qd_model_answer (qd_widget_get_model (self), index, typed, &error))
    return;
  gtk_label_set_text (self->problem, error->message);
  gtk_widget_show (GTK_WIDGET (self->problem));
}

static void
on_chosen (QdQuestionCard *self, AdwActionRow *row)
{
  give_answer (self, row, NULL);
}

static void
on_typed (QdQuestionCard *self, GtkEditable *entry)
{
  g_autofree char *text = g_strstrip (g_strdup (gtk_editable_get_text (entry)));

  if (*text != '\0')
    give_answer (self, gtk_widget_get_ancestor (GTK_WIDGET (entry), ADW_TYPE_ACTION_ROW), text);
}

static void
add_row (QdQuestionCard *self, guint index, const QdAnswer *answer)
{
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title-lines", 2,
                                    "activatable", !answer->is_typed, NULL);
  GtkWidget *suffix;

  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), answer->label);
  g_object_set_data (G_OBJECT (row), "answer", GUINT_TO_POINTER (index));
  if (answer->is_typed)
    {
      suffix = g_object_new (GTK_TYPE_ENTRY, "valign", GTK_ALIGN_CENTER, "placeholder-text",
                             _ ("Type, then press Enter"), "width-chars", 18, NULL);
      gtk_accessible_update_property (GTK_ACCESSIBLE (suffix), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                      answer->label, -1);
      gtk_widget_set_focusable (GTK_WIDGET (row), FALSE);
      g_signal_connect_swapped (suffix, "activate", G_CALLBACK (on_typed), self);
    }
  else
    {
      suffix = g_object_new (GTK_TYPE_IMAGE, "icon-name", "go-next-symbolic", "accessible-role",
                             GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
      g_signal_connect_swapped (row, "activated", G_CALLBACK (on_chosen), self);
    }
  adw_action_row_add_suffix (row, suffix);
  gtk_list_box_append (self->list, GTK_WIDGET (row));
}

void
qd_question_card_focus (QdQuestionCard *self)
{
  if (gtk_widget_get_focus_child (GTK_WIDGET (self->list)) == NULL)
    gtk_widget_child_focus (GTK_WIDGET (self->list), GTK_DIR_TAB_FORWARD);
}

/* The old rows stay until the next question, since one of them may be sending a signal now. */
static void
show_question (QdQuestionCard *self)
{
  GPtrArray *answers = qd_model_get_answers (qd_widget_get_model (self));
  GtkListBoxRow *row;

  gtk_widget_set_visible (GTK_WIDGET (self), answers != NULL);
  if (answers == NULL)
    return;

  while ((row = gtk_list_box_get_row_at_index (self->list, 0)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (row));
  for (guint i = 0; i < answers->len; i++)
    if (i < MAX_ROWS || ((const QdAnswer *) answers->pdata[i])->is_typed)
      add_row (self, i, answers->pdata[i]);

  gtk_label_set_text (self->cause, qd_model_get_error (qd_widget_get_model (self)));
  gtk_widget_hide (GTK_WIDGET (self->problem));
  qd_question_card_focus (self);
}

static void
qd_question_card_class_init (QdQuestionCardClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class, QD_TEMPLATES "qd-question-card.ui");
  gtk_widget_class_bind_template_child (widget_class, QdQuestionCard, cause);
  gtk_widget_class_bind_template_child (widget_class, QdQuestionCard, problem);
  gtk_widget_class_bind_template_child (widget_class, QdQuestionCard, list);
}

static void
qd_question_card_init (QdQuestionCard *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  qd_model_view_watch (self, "error", G_CALLBACK (show_question));
}
