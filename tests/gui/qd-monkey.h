/* Works whatever control is on show, at random. */

#pragma once

#include "qd-window-driver.h"

/* Each returns FALSE if nothing of its kind is on show. */
gboolean qd_monkey_work_a_control (GtkWidget *root, GRand *random);
gboolean qd_monkey_work_a_canvas (GtkWidget *root, GRand *random);
