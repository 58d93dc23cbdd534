/* The row that edits one setting of a model: a switch, a drop-down, a slider, an entry or a file
 * chooser. The widget's name is the setting's. It is made from that row of the parameter table and
 * from the model's hints, when it joins the window. */

#pragma once

#include "qd-row.h"

#define QD_TYPE_CONTROL (qd_control_get_type ())
G_DECLARE_FINAL_TYPE (QdControl, qd_control, QD, CONTROL, QdRow)
