/* What a surface says about its site, in plain words and numbers. */

#pragma once

#include "qd-figure-params.h"
#include "qd-html.h"

gboolean qd_site_findings_add (QdHtml *html,
                               const QdKrigingSurface *surface,
                               const QdKrigingFigureParams *params,
                               QdJob *job,
                               GError **error);
