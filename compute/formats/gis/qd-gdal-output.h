/* Lets GDAL write straight into a QdOutput, whose file has no name that GDAL could open. */

#pragma once

#include "qd-gdal.h"

/* What to create, while this thread has a QdGdalOutput. */
#define QD_GDAL_OUTPUT_PREFIX "/vsiquadrant/"
#define QD_GDAL_OUTPUT_NAME QD_GDAL_OUTPUT_PREFIX "output"

typedef struct _QdGdalOutput QdGdalOutput;

/* GDAL must be loaded. @path is borrowed. */
QdGdalOutput *qd_gdal_output_new (const char *path, GError **error);
void qd_gdal_output_free (QdGdalOutput *self);

/* After the dataset is closed. Unless @is_complete, it fails with the system's or GDAL's reason. */
gboolean qd_gdal_output_commit (QdGdalOutput *self, gboolean is_complete, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (QdGdalOutput, qd_gdal_output_free)
