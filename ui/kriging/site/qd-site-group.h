/* The part of the sidebar with the site's files, and what follows from them: the mean over the
 * boundary, and the errors at the points. It unfolds when it gets something to say. */

#pragma once

#include "qd-model-view.h"

#define QD_TYPE_SITE_GROUP (qd_site_group_get_type ())
G_DECLARE_FINAL_TYPE (QdSiteGroup, qd_site_group, QD, SITE_GROUP, QdModelView)
