/* The calls that panes without a model of their own still make. */

#pragma once

#include "qd-input-files.h"
#include "qd-measure.h"
#include "qd-tasks.h"

static inline void
qd_model_set_number (QdModel *self, const char *name, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  qd_model_set_param (self, name, g_ascii_dtostr (text, sizeof text, value), NULL);
}

static inline void
qd_model_set_region (QdModel *self, const QdExtent *extent, const QdSize *size)
{
  g_object_set (self, "extent", extent, size != NULL ? "size" : NULL, size, NULL);
}
