#pragma once

#include "qd-flow-geometry.h"

#define QD_FLOW_MAX_FLAG_VALUES 32

/* A mask or a quality flag: where it has one of these values, there is no current. */
typedef struct
{
  const QdVariable *variable;
  double rejected[QD_FLOW_MAX_FLAG_VALUES];
  int n_rejected;
} QdFlowFilter;

struct _QdFlowFile
{
  QdFlowContents *contents;
  int ids[2]; /* -1 where not open */
  GPtrArray *variables[2];
  QdFlowLayout components[2];
  double to_m_per_s[2];
  QdFlowGeometry geometry;
  GArray *filters[2], *centre_filters; /* the last only on a staggered grid */
};
