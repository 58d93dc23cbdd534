#include "qd-proj.h"

#include "qd-library.h"
#include "qd-question.h"
#include "qd-sphere.h"

#include <proj.h>

/* Each thread has to look the system up for itself, which takes as long as this many points. */
#define POINTS_PER_THREAD 100000

/* clang-format off */
#define PROJ_FUNCTIONS(X) \
  X (proj_context_create) X (proj_context_destroy) X (proj_context_set_enable_network) \
  X (proj_log_level) X (proj_create) X (proj_create_crs_to_crs_from_pj) X (proj_destroy) \
  X (proj_normalize_for_visualization) X (proj_trans) X (proj_get_type) X (proj_get_source_crs) \
  X (proj_crs_get_sub_crs) X (proj_crs_get_coordinate_system) X (proj_cs_get_axis_info)

static struct { PROJ_FUNCTIONS (QD_LIBRARY_POINTER) } proj;
/* clang-format on */

static QdLibrary library = {
  QD_PROJ_FILE,
  PROJ_FUNCTIONS (QD_LIBRARY_NAME),
  &proj,
  .failure = N_ ("A projected grid needs the PROJ library, which cannot be loaded: %s"),
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PJ, proj.proj_destroy)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PJ_CONTEXT, proj.proj_context_destroy)

/* The metres in a unit of @system's axes; NaN if those are angles. */
static double
get_unit_metres (PJ_CONTEXT *context, const PJ *system)
{
  const PJ_TYPE type = proj.proj_get_type (system);
  g_autoptr (PJ) part = NULL;
  double metres = NAN;

  if (type == PJ_TYPE_PROJECTED_CRS)
    {
      part = proj.proj_crs_get_coordinate_system (context, system);
      proj.proj_cs_get_axis_info (context, part, 0, NULL, NULL, NULL, &metres, NULL, NULL, NULL);
    }
  else if (type == PJ_TYPE_BOUND_CRS)
    metres = get_unit_metres (context, part = proj.proj_get_source_crs (context, system));
  else if (type == PJ_TYPE_COMPOUND_CRS)
    metres = get_unit_metres (context, part = proj.proj_crs_get_sub_crs (context, system, 0));
  return metres;
}

static QdLonLat
transform (PJ *operation, double x, double y)
{
  const PJ_XY place = proj.proj_trans (operation, PJ_FWD, (PJ_COORD){ { x, y, 0, HUGE_VAL } }).xy;

  return isfinite (place.x + place.y) ? (QdLonLat){ place.x, place.y } : (QdLonLat){ NAN, NAN };
}

/* The direction from @place to another that is close by. */
static double
measure_angle (QdLonLat place, QdLonLat beside)
{
  const QdVector3 east = qd_vector_at (place.longitude + 90, 0),
                  north = qd_vector_cross (qd_vector_at (place.longitude, place.latitude), east),
                  to = qd_vector_at (beside.longitude, beside.latitude);

  return atan2 (qd_vector_dot (to, north), qd_vector_dot (to, east));
}

static gboolean
unproject_range (const QdProjPoints *points, gboolean is_beyond_poles, gsize first, gsize end)
{
  g_autoptr (PJ_CONTEXT) context = proj.proj_context_create ();
  g_autoptr (PJ) system = NULL, earth = NULL, official = NULL, operation = NULL;
  double unit_m, scale;

  proj.proj_log_level (context, PJ_LOG_NONE);
  proj.proj_context_set_enable_network (context, FALSE);
  if ((system = proj.proj_create (context, points->system)) == NULL
      || (earth = proj.proj_create (context, "EPSG:4326")) == NULL
      || (official = proj.proj_create_crs_to_crs_from_pj (context, system, earth, NULL, NULL))
             == NULL
      || (operation = proj.proj_normalize_for_visualization (context, official)) == NULL)
    return FALSE;

  unit_m = get_unit_metres (context, system);
  if (isnan (unit_m) && is_beyond_poles)
    return FALSE;

  scale = isnan (points->unit_m + unit_m) ? 1 : points->unit_m / unit_m;
  for (gsize i = first; i < end; i++)
    {
      const double x = points->x[i] * scale, y = points->y[i] * scale;
      const QdLonLat place = transform (operation, x, y);

      points->x[i] = place.longitude;
      points->y[i] = place.latitude;
      if (points->angles != NULL)
        points->angles[i] =
            measure_angle (place, transform (operation, x + (isnan (unit_m) ? 1e-5 : 1), y));
    }
  return TRUE;
}

gboolean
qd_proj_unproject (const QdProjPoints *points, GError **error)
{
  const gsize n_parts = MIN (points->n / POINTS_PER_THREAD + 1, (gsize) MAX (points->threads, 1));
  g_autofree char *start = g_utf8_make_valid (points->system, MIN (strlen (points->system), 80));
  gboolean done = TRUE, is_beyond_poles = FALSE;

  if (!qd_library_load (&library, error))
    return FALSE;

  for (gsize i = 0; i < points->n; i++)
    is_beyond_poles |= fabs (points->y[i]) > 90.001;
#pragma omp parallel for reduction(& : done) num_threads(n_parts)
  for (gsize i = 0; i < n_parts; i++)
    done &= unproject_range (points, is_beyond_poles, points->n * i / n_parts,
                             points->n * (i + 1) / n_parts);
  return done
         || qd_ask (error, _ ("PROJ cannot place the coordinate system “%s” on the Earth."), start);
}
