#pragma once

#include <adwaita.h>

/* The application, with its resources, style and shortcuts. It makes no window by itself. */
AdwApplication *qd_application_new (void);
