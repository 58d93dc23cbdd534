/* Reads coordinates as tables write them: numbers, angles, or a WKT point in one cell. */

#pragma once

#include "qd-angle.h"
#include "qd-table.h"

typedef enum
{
  QD_FORM_OTHER,
  QD_FORM_LONGITUDES, /* angles east or west */
  QD_FORM_LATITUDES,
  QD_FORM_POINTS, /* WKT */
  QD_N_COORDINATE_FORMS
} QdCoordinateForm;

/* The number in “SRID=25832;POINT (…)”; 0 for any other text. */
guint64 qd_cell_get_srid (const char *text);

/* Reads x or y from a number, a WKT point or an angle. @angle tells which kind, if the last. */
QdCellKind qd_cell_read_coordinate (const QdTable *table,
                                    guint row,
                                    guint column,
                                    gboolean is_y,
                                    double *value,
                                    QdAngleKind *angle);

/* Reads a number, or the third of a WKT point. */
QdCellKind qd_cell_read_height (const QdTable *table, guint row, guint column, double *value);

/* What most cells of @column hold. */
QdCoordinateForm qd_column_get_form (const QdTable *table, guint column);

/* Whether the column after @x holds E or W, and the one after @y holds N or S. */
gboolean qd_columns_have_hemispheres (const QdTable *table, int x, int y);
