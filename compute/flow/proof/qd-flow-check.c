/* The kernel checker's cases. Every backend must give the scalar reference's bits. */

#include "qd-checker.h"
#include "qd-flow-proof.h"

#define COLUMNS 24
#define ROWS 13

typedef enum
{
  SEA_EDDIES, /* smooth, with an island and a patch of still water */
  SEA_ROUGH,  /* random in direction, in magnitude and in where it is dry */
} Sea;

typedef struct
{
  const char *name;
  Sea sea;
  gboolean is_global;
  QdFlowView view;
  gboolean is_large;
  QdFlowFixture kind;
} Case;

static const Case cases[] = {
  { "one pixel", SEA_EDDIES, FALSE, { { 2, -50, 3, -49 }, { 1, 1 }, 30, 2, 1 } },
  { "one pass", SEA_EDDIES, FALSE, { { 0, -90, 46, 90 }, { 63, 17 }, 8, 1, 1 } },
  { "two passes", SEA_EDDIES, FALSE, { { -9, -100, 60, 100 }, { 65, 19 }, 6, 2, 0.5 } },
  { "round the globe", SEA_EDDIES, TRUE, { { -180, -90, 180, 90 }, { 33, 9 }, 5, 2, 1 } },
  { "several bands", SEA_ROUGH, FALSE, { { 10, -80, 14, 80 }, { 5, 300 }, 3, 2, 1e-3 } },
  { "extreme speeds", SEA_ROUGH, TRUE, { { 300, -90, 420, 90 }, { 31, 15 }, 1, 2, 100 } },
  { "fast", SEA_EDDIES, FALSE, { { -2, -70, 48, 70 }, { 35, 21 }, 13, 2, 1, QD_FLOW_FAST } },
  { "fast in bands", SEA_ROUGH, TRUE, { { 0, -80, 360, 80 }, { 3, 260 }, 12, 1, 1, QD_FLOW_FAST } },
  { "globe",
    SEA_EDDIES,
    TRUE,
    { .size = { 33, 27 }, 4, 2, 1, .projection = { QD_PROJECTION_GLOBE, { 170, 60 }, 0.9 } } },
  { "globe in bands",
    SEA_ROUGH,
    FALSE,
    { .size = { 5, 270 }, 2, 1, 1, .projection = { QD_PROJECTION_GLOBE, { 44, -90 }, 60 } } },
  { "Mercator",
    SEA_EDDIES,
    TRUE,
    { { 100, -200, 460, 170 }, { 31, 21 }, 4, 2, 1, .projection = { QD_PROJECTION_MERCATOR } } },
  { "polar",
    SEA_EDDIES,
    TRUE,
    { .size = { 33, 27 }, 4, 2, 1, .projection = { QD_PROJECTION_POLAR, { 0, 90 }, 0.3, 170 } } },
  { "polar in bands",
    SEA_ROUGH,
    FALSE,
    { .size = { 5, 270 }, 2, 1, 1, .projection = { QD_PROJECTION_POLAR, { 30, -60 }, 60, 10 } } },
  { "vorticity, shaded",
    SEA_EDDIES,
    FALSE,
    { { 0, -60, 50, 60 },
      { 131, 7 },
      3,
      2,
      1,
      .shows_scalar = TRUE,
      { QD_COLORMAP_SWIRL, -0.2, 0.2 },
      .is_shaded = TRUE } },
  { "uneven mesh",
    SEA_ROUGH,
    FALSE,
    { { -5, -70, 50, 70 }, { 37, 21 }, 2, 1, 1 },
    .kind = QD_FLOW_UNEVEN_MESH },
  { "faces, polar",
    SEA_ROUGH,
    TRUE,
    { .size = { 29, 19 }, 2, 1, 1, .projection = { QD_PROJECTION_POLAR, { 20, 80 }, 3 } },
    .kind = QD_FLOW_UNEVEN_FACES },
  { "curvilinear, round the globe",
    SEA_EDDIES,
    TRUE,
    { { -180, -90, 180, 90 }, { 41, 11 }, 2, 1, 1, .projection = { QD_PROJECTION_MERCATOR } },
    .kind = QD_FLOW_CURVILINEAR },
  { "middle of a mesh",
    SEA_EDDIES,
    FALSE,
    { { 21, -3, 25, 3 }, { 301, 283 }, 4, 1, 1 },
    TRUE,
    QD_FLOW_UNEVEN_FACES },
  { "curvilinear globe",
    SEA_EDDIES,
    FALSE,
    { .size = { 301, 283 }, 4, 1, 1, .projection = { QD_PROJECTION_GLOBE, { 0, 30 }, 1 } },
    TRUE,
    QD_FLOW_CURVILINEAR },
  { "mesh, polar",
    SEA_EDDIES,
    FALSE,
    { .size = { 301, 283 }, 1, 1, 1, .projection = { QD_PROJECTION_POLAR, { 25, 40 }, 20, 70 } },
    TRUE,
    QD_FLOW_UNEVEN_MESH },
  { "whole globe",
    SEA_EDDIES,
    TRUE,
    { .size = { 401, 397 }, 30, 2, 1, QD_FLOW_FAST, { QD_PROJECTION_GLOBE, { -30, -20 }, 1 } },
    TRUE },
  { "still in strips",
    SEA_EDDIES,
    TRUE,
    { { 90, -70, 300, 70 }, { 8009, 127 }, 2, 2, 1, .is_shaded = TRUE },
    TRUE },
  { "longest streaks",
    SEA_EDDIES,
    FALSE,
    { { 0, -60, 46, 60 }, { 97, 61 }, QD_FLOW_MAX_STEPS, 2, 1 },
    TRUE },
  { "widest row",
    SEA_EDDIES,
    TRUE,
    { { 0, -40, 360, -39 }, { QD_FLOW_MAX_SIDE, 2 }, 30, 2, 1 },
    TRUE },
  { "whole picture", SEA_EDDIES, TRUE, { { 20, -90, 380, 90 }, { 641, 401 }, 30, 2, 1 }, TRUE },
};

static QdFlowNode
make_node (Sea sea, int column, int row, GRand *rand)
{
  const double x = column * 4 * G_PI / COLUMNS, y = row * 0.6;

  if (sea == SEA_ROUGH)
    {
      const double speed = pow (10, g_rand_double_range (rand, -30, 3)),
                   angle = g_rand_double_range (rand, 0, 2 * G_PI);

      return (QdFlowNode){ speed * cos (angle), speed * sin (angle),
                           .wetness = g_rand_double (rand) < 0.8 };
    }
  if (hypot (column - 15, row - 7) < 2.5)
    return (QdFlowNode){ 0 };
  if (column < 5 && row > 7)
    return (QdFlowNode){ .wetness = 1 };
  return (QdFlowNode){ sin (x) * cos (y) + 0.2, -cos (x) * sin (y), .wetness = 1 };
}

static QdFlowField *
make_field (const Case *test, QdJob *job, GError **error)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (5);
  g_autoptr (QdFlowGrid) grid = NULL;
  double longitudes[COLUMNS], latitudes[ROWS];
  QdFlowField *field;

  for (int i = 0; i < COLUMNS; i++)
    longitudes[i] = i * (test->is_global ? 360.0 / COLUMNS : 2);
  for (int j = 0; j < ROWS; j++)
    latitudes[j] = -90 * cos (j * G_PI / (ROWS - 1));

  grid = test->kind == QD_FLOW_REGULAR
             ? qd_flow_grid_new (&(QdFlowCoordinates){ COLUMNS, ROWS, TRUE, longitudes, latitudes },
                                 error)
             : qd_flow_make_grid (test->kind, (QdSize){ COLUMNS, ROWS },
                                  (QdExtent){ 0, -88, longitudes[COLUMNS - 1], 88 }, 1, error);
  field = grid != NULL ? qd_flow_field_new (grid, job, error) : NULL;
  if (field == NULL)
    return NULL;

  for (int i = 0; i < grid->columns * grid->rows; i++)
    field->native.nodes[i] = make_node (test->sea, i % COLUMNS, i / COLUMNS, rand);
  qd_flow_field_finish (field, test->view.shows_scalar);
  return field;
}

static GBytes *
run_case (gconstpointer data, QdJob *job, GError **error)
{
  const Case *test = data;
  g_autoptr (QdFlowField) field = make_field (test, job, error);

  return field != NULL ? qd_flow_convolve_bytes (field, &test->view, job, error) : NULL;
}

void
qd_flow_check (QdChecker *checker)
{
  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++)
    qd_checker_compare (checker, &(QdCheck){ run_case, .is_large = test->is_large }, test,
                        "%s, %dx%d", test->name, test->view.size.width, test->view.size.height);
  qd_drift_check (checker);
}
