/* The events of a pass that an operator has not acknowledged. Only violations can be acknowledged,
 * and the property "violations" counts those that are left.
 *
 * It is a GListModel whose items are blanks. A row finds its event by its position, so only the
 * rows in view cost anything. */

#pragma once

#include "qd-json.h"
#include "qd-pass.h"

#define QD_TYPE_EVENT_MODEL (qd_event_model_get_type ())
G_DECLARE_FINAL_TYPE (QdEventModel, qd_event_model, QD, EVENT_MODEL, GObject)

/* The acknowledgements stay if @pass has the same result as the last. */
void qd_event_model_set_pass (QdEventModel *self, QdPass *pass);

/* NULL beyond the end. */
const QdEvent *qd_event_model_get_event (QdEventModel *self, guint position);

/* acknowledge (u), with an index among all the events of the pass; and acknowledge-all. */
void qd_event_model_add_actions (QdEventModel *self, GActionMap *map);

/* As a member of a workspace's view. Both need a pass. */
void qd_event_model_save (QdEventModel *self, QdJson *json);
void qd_event_model_restore (QdEventModel *self, JsonNode *view);
