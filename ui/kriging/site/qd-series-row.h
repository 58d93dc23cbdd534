/* The row of the sidebar that steps through one of the source's series: the one with the property
 * "index". It is there only while that series is. */

#pragma once

#include "qd-row.h"

#define QD_TYPE_SERIES_ROW (qd_series_row_get_type ())
G_DECLARE_FINAL_TYPE (QdSeriesRow, qd_series_row, QD, SERIES_ROW, QdRow)
