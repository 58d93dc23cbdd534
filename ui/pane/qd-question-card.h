/* Shows the question of a model with its answers as choices, and is hidden while there is none. */

#pragma once

#include "qd-model-view.h"

#define QD_TYPE_QUESTION_CARD (qd_question_card_get_type ())
G_DECLARE_FINAL_TYPE (QdQuestionCard, qd_question_card, QD, QUESTION_CARD, QdModelView)

/* Puts the focus on the answers. */
void qd_question_card_focus (QdQuestionCard *self);
