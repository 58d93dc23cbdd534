/* The example and the checker cases of the image workload. */

#pragma once

#include "qd-proof.h"

GStrv qd_image_write_example (const char *folder, int scale, GError **error);
void qd_image_check (QdChecker *checker);
