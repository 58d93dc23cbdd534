/* The blocks of a volume that are above a cut-off, as a solid. */

#pragma once

#include "qd-kriging-figure.h"
#include "qd-mesh.h"

/* The threshold, or else a round value that only the richest blocks exceed. That of an indicator is
 * a probability. */
double qd_grade_shell_choose_cutoff (const QdKrigingSurface *volume,
                                     const QdKrigingFigureParams *params);

/* Fills @mesh with the outer faces of those whose prediction is above @cutoff, in the units of the
 * table. They show the quantity of @figure in the colours of @bar, and are left out where it fades.
 * The volume fills a
 * @box, whose origin is the middle of its floor. */
gboolean qd_grade_shell_build (QdMesh *mesh,
                               QdColorbar *bar,
                               const QdKrigingFigure *figure,
                               const QdKrigingFigureParams *params,
                               double cutoff,
                               const double box[3],
                               GError **error);
