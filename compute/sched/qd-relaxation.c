/* The linear program: minimise T, where each kind's shares sum to 1 and each device's load is at
 * most T.
 *
 * At a vertex nearly every kind lies whole on one device. Such a kind is only a constant in that
 * device's load, so GLPK gets the split kinds and those that the devices' prices say should move,
 * and this is repeated until none should. */

#include "qd-sched-private.h"

#include <glpk.h>

#define ENTERING_PER_ROUND 48
#define TOLERANCE 1e-10

/* How sharply a price answers to load: coarsely at first, then finely enough for near ties. */
#define FIRST_STIFFNESS 4
#define SWEEPS 130
#define COOLING 0.93

/* Where costs are a size times a speed, only their rounding tells the devices apart, and the
 * simplex method would move nearly every kind by itself. This many sweeps resolve TOLERANCE. */
#define FINE_SWEEPS 260

/* Pricing all kinds a number of times that does not grow with them keeps the time linear. After
 * that many rounds, a solution this near its bound will do. */
#define ROUNDS_PER_DEVICE 5
#define LEAST_ROUNDS 30
#define NEAR_ENOUGH 1e-7

/* In the place of a device: the kind has shares. */
#define OPEN G_MAXUINT

typedef struct
{
  QdShare share;
  double gain; /* at the present prices; 0 for a share of the basis */
} Column;

typedef struct
{
  guint n_kinds, n_devices;
  QdCosts *costs; /* of whole kinds, scaled to the size that GLPK's tolerances suit */
  guint *homes;   /* each kind's device, or OPEN */
  double *fixed;  /* each device's load from the kinds that are not open */
  GArray *columns;
  gboolean *is_tight; /* the device's slack is not in the basis */
  double *prices;
} Program;

static void
program_clear (Program *program)
{
  g_free (program->costs);
  g_free (program->homes);
  g_free (program->fixed);
  g_array_unref (program->columns);
  g_free (program->is_tight);
  g_free (program->prices);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Program, program_clear)

static Column *
get_column (const Program *program, guint index)
{
  return &g_array_index (program->columns, Column, index);
}

static void
close_kind (Program *program, guint kind, guint device)
{
  program->homes[kind] = device;
  program->fixed[device] += qd_costs_get (program->costs, kind, device);
}

static void
program_init (Program *program, const QdKinds *kinds, double limit, const QdPlan *start)
{
  const guint n = kinds->costs->n_tasks, m = kinds->costs->n_devices;

  *program = (Program){ n,
                        m,
                        qd_costs_new (n, m),
                        g_new (guint, n),
                        g_new0 (double, m),
                        g_array_new (FALSE, FALSE, sizeof (Column)),
                        g_new0 (gboolean, m),
                        g_new0 (double, m) };
  for (guint kind = 0; kind < n; kind++)
    {
      const guint home = start->devices[kinds->tasks[kinds->starts[kind]]];

      for (guint device = 0; device < m; device++)
        {
          const double seconds = qd_costs_get (kinds->costs, kind, device);

          qd_costs_set (program->costs, kind, device,
                        seconds <= limit
                            ? seconds / start->makespan * n * qd_kinds_count (kinds, kind)
                            : INFINITY);
        }
      close_kind (program, kind,
                  isfinite (qd_costs_get (program->costs, kind, home))
                      ? home
                      : qd_costs_find_fastest (program->costs, kind));
    }
}

/* The kind's best device at the present prices. Ties, as between idle devices, are spread by kind.
 */
static Column
find_cheapest (const Program *program, guint kind, double *price)
{
  Column cheapest = { { kind } };

  *price = INFINITY;
  for (guint i = 0, device = kind % MAX (program->n_devices, 1); i < program->n_devices;
       i++, device = device + 1 < program->n_devices ? device + 1 : 0)
    {
      /* Where the kind cannot go this is infinite or NaN, and never less. */
      const double offer = program->prices[device] * qd_costs_get (program->costs, kind, device);

      if (offer < *price)
        {
          *price = offer;
          cheapest.share.device = device;
        }
    }
  return cheapest;
}

static guint
find_busiest (const Program *program)
{
  guint busiest = 0;

  for (guint device = 1; device < program->n_devices; device++)
    if (program->fixed[device] > program->fixed[busiest])
      busiest = device;
  return busiest;
}

/* Each kind in turn moves to its cheapest device, whose price then rises by @stiffness times the
 * load it gains. */
static void
sweep (Program *program, double stiffness)
{
  for (guint kind = 0; kind < program->n_kinds; kind++)
    {
      double price;
      const guint from = program->homes[kind],
                  to = find_cheapest (program, kind, &price).share.device;
      const double before = qd_costs_get (program->costs, kind, from),
                   after = qd_costs_get (program->costs, kind, to);

      if (from != to
          && price * (1 + stiffness * after / 2)
                 < program->prices[from] * before / (1 + stiffness * before / 2))
        {
          program->fixed[from] -= before;
          close_kind (program, kind, to);
          program->prices[from] /= 1 + stiffness * before;
          program->prices[to] *= 1 + stiffness * after;
        }
    }
}

/* Every kind that must move costs the simplex method a pivot or more. A few milliseconds of
 * bargaining by the method of multipliers put most of them right. */
static void
bargain (Program *program, int n_sweeps)
{
  for (guint device = 0; device < program->n_devices; device++)
    program->prices[device] = 1;

  for (int i = 0; i < n_sweeps; i++)
    {
      const double stiffness = FIRST_STIFFNESS * pow (COOLING, i);
      const double longest = program->fixed[find_busiest (program)];

      for (guint device = 0; device < program->n_devices; device++)
        program->prices[device] *= exp (stiffness * (program->fixed[device] / longest - 1) / 2);
      sweep (program, stiffness / longest);
    }
}

/* Any assignment is a vertex, at which only the busiest device is tight. */
static void
choose_first_basis (Program *program)
{
  const guint busiest = find_busiest (program);

  for (guint device = 0; device < program->n_devices; device++)
    program->prices[device] = program->is_tight[device] = device == busiest;
}

/* Keeps the best few, the best first. */
static void
offer_column (GArray *entering, const Column *column, guint most)
{
  guint place = entering->len;

  while (place > 0 && g_array_index (entering, Column, place - 1).gain < column->gain)
    place--;
  if (place < most)
    g_array_insert_vals (entering, place, column, 1);
  g_array_set_size (entering, MIN (entering->len, most));
}

/* Lists the shares worth bringing in. Returns what all kinds cost at their cheapest: prices sum to
 * 1, so by weak duality that is a lower bound, however roughly they were found. */
static double
price_kinds (const Program *program, GArray *entering)
{
  double bound = 0;

  g_array_set_size (entering, 0);
  for (guint kind = 0, index = 0; kind < program->n_kinds; kind++)
    {
      double price;
      Column column = find_cheapest (program, kind, &price);
      guint home = program->homes[kind];
      gboolean is_held = FALSE;

      for (; index < program->columns->len && get_column (program, index)->share.kind == kind;
           index++)
        {
          home = get_column (program, index)->share.device;
          is_held |= home == column.share.device;
        }
      column.gain = program->prices[home] * qd_costs_get (program->costs, kind, home) - price;
      if (column.gain > TOLERANCE && !is_held)
        offer_column (entering, &column, ENTERING_PER_ROUND + program->n_devices);
      bound += price;
    }
  return bound;
}

static int
compare_columns (gconstpointer a, gconstpointer b)
{
  const guint one = ((const Column *) a)->share.kind, other = ((const Column *) b)->share.kind;

  return (one > other) - (one < other);
}

static void
open_kind (Program *program, guint kind)
{
  const guint home = program->homes[kind];

  if (home == OPEN)
    return;
  g_array_append_val (program->columns, ((Column){ { kind, home, 1 } }));
  program->fixed[home] -= qd_costs_get (program->costs, kind, home);
  program->homes[kind] = OPEN;
}

/* Rows: the devices, then the open kinds. Columns: the shares, then T. */
static glp_prob *
build_problem (const Program *program)
{
  const int m = program->n_devices, t = program->columns->len + 1;
  glp_prob *problem = glp_create_prob ();
  int row = 0;

  glp_add_rows (problem, m);
  glp_add_cols (problem, t);
  glp_set_col_bnds (problem, t, GLP_FR, 0, 0);
  glp_set_obj_coef (problem, t, 1);
  glp_set_col_stat (problem, t, GLP_BS);
  for (int i = 0; i < m; i++)
    {
      glp_set_mat_row (problem, i + 1, 1, (int[]){ 0, t }, (double[]){ 0, -1 });
      glp_set_row_bnds (problem, i + 1, GLP_UP, 0, -program->fixed[i]);
      glp_set_row_stat (problem, i + 1, program->is_tight[i] ? GLP_NU : GLP_BS);
    }

  for (int j = 1; j < t; j++)
    {
      const Column *column = get_column (program, j - 1);
      const QdShare *share = &column->share;

      if (j == 1 || column[-1].share.kind != share->kind)
        {
          row = glp_add_rows (problem, 1);
          glp_set_row_bnds (problem, row, GLP_FX, 1, 1);
          glp_set_row_stat (problem, row, GLP_NS);
        }
      glp_set_mat_col (
          problem, j, 2, (int[]){ 0, share->device + 1, row },
          (double[]){ 0, qd_costs_get (program->costs, share->kind, share->device), 1 });
      glp_set_col_bnds (problem, j, GLP_LO, 0, 0);
      glp_set_col_stat (problem, j, column->gain > 0 ? GLP_NL : GLP_BS);
    }
  return problem;
}

/* Keeps the basis: a kind with one share in it is closed. */
static void
read_solution (Program *program, glp_prob *problem)
{
  const guint n = program->columns->len;
  double sum = 0;
  guint kept = 0;

  for (guint i = 0; i < program->n_devices; i++)
    {
      program->is_tight[i] = glp_get_row_stat (problem, i + 1) != GLP_BS;
      sum += program->prices[i] = fmax (-glp_get_row_dual (problem, i + 1), 0);
    }
  for (guint i = 0; i < program->n_devices; i++)
    program->prices[i] /= sum;

  for (guint j = 0, first = 0; j < n; j++)
    {
      const QdShare share = get_column (program, j)->share;

      if (glp_get_col_stat (problem, j + 1) == GLP_BS)
        *get_column (program, kept++) =
            (Column){ { share.kind, share.device, glp_get_col_prim (problem, j + 1) } };
      if (j + 1 < n && get_column (program, j + 1)->share.kind == share.kind)
        continue;
      if (kept == first + 1)
        close_kind (program, share.kind, get_column (program, --kept)->share.device);
      first = kept;
    }
  g_array_set_size (program->columns, kept);
}

/* Returns whether the basis changed. */
static gboolean
bring_in (Program *program, const GArray *entering)
{
  glp_prob *problem;
  glp_smcp settings;
  gboolean has_moved;

  for (guint i = 0; i < entering->len; i++)
    open_kind (program, g_array_index (entering, Column, i).share.kind);
  g_array_append_vals (program->columns, entering->data, entering->len);
  g_array_sort (program->columns, compare_columns);

  problem = build_problem (program);
  glp_init_smcp (&settings);
  settings.msg_lev = GLP_MSG_OFF;
  settings.pricing = GLP_PT_STD;
  settings.tol_dj = TOLERANCE;
  settings.it_lim = 100 * (program->columns->len + program->n_devices);
  has_moved = glp_simplex (problem, &settings) == 0 && glp_get_status (problem) == GLP_OPT
              && glp_get_it_cnt (problem) > 0;
  if (has_moved)
    read_solution (program, problem);
  glp_delete_prob (problem);
  return has_moved;
}

static double
measure_makespan (const Program *program)
{
  g_autofree double *loads = g_memdup2 (program->fixed, sizeof (double) * program->n_devices);
  double longest = 0;

  for (guint j = 0; j < program->columns->len; j++)
    {
      const QdShare *share = &get_column (program, j)->share;

      loads[share->device] +=
          share->part * qd_costs_get (program->costs, share->kind, share->device);
    }
  for (guint device = 0; device < program->n_devices; device++)
    longest = MAX (longest, loads[device]);
  return longest;
}

/* Raises @bound. Returns whether the method has ended within @n_rounds. */
static gboolean
run_simplex (Program *program, guint n_rounds, double *bound)
{
  g_autoptr (GArray) entering = g_array_new (FALSE, FALSE, sizeof (Column));

  for (guint round = 0; round < n_rounds; round++)
    {
      *bound = fmax (*bound, price_kinds (program, entering));
      if (entering->len == 0 || !bring_in (program, entering))
        return TRUE;
    }
  return FALSE;
}

static void
close_all (Program *program)
{
  for (guint j = 0; j < program->columns->len; j++)
    if (program->homes[get_column (program, j)->share.kind] == OPEN)
      close_kind (program, get_column (program, j)->share.kind,
                  get_column (program, j)->share.device);
  g_array_set_size (program->columns, 0);
}

/* Returns the bound. */
static double
solve (Program *program)
{
  const guint n_rounds = LEAST_ROUNDS + ROUNDS_PER_DEVICE * program->n_devices;
  const gboolean is_large = program->n_kinds > 10 * program->n_devices;
  double bound = 0;

  if (is_large)
    bargain (program, SWEEPS);
  choose_first_basis (program);
  if (run_simplex (program, n_rounds, &bound))
    return bound;

  /* Bargaining again pays only if more kinds could be out of place than a few rounds would move. */
  if (program->n_kinds > n_rounds * ENTERING_PER_ROUND / 4)
    {
      close_all (program);
      bargain (program, FINE_SWEEPS);
      choose_first_basis (program);
    }

  /* The count only guards against cycling. */
  for (guint i = 0; i < 20 + program->n_kinds / n_rounds; i++)
    if (run_simplex (program, n_rounds, &bound)
        || measure_makespan (program) <= bound * (1 + NEAR_ENOUGH))
      break;
  return bound;
}

void
qd_relaxation_solve (QdRelaxation *relaxation,
                     const QdKinds *kinds,
                     double limit,
                     const QdPlan *start)
{
  g_auto (Program) program = { 0 };
  double bound;

  program_init (&program, kinds, limit, start);
  bound = solve (&program);
  glp_free_env ();

  for (guint kind = 0; kind < program.n_kinds; kind++)
    open_kind (&program, kind);
  g_array_sort (program.columns, compare_columns);

  qd_relaxation_clear (relaxation);
  *relaxation = (QdRelaxation){ bound / program.n_kinds * start->makespan,
                                g_array_new (FALSE, FALSE, sizeof (QdShare)) };
  for (guint j = 0; j < program.columns->len; j++)
    if (get_column (&program, j)->share.part > 0)
      g_array_append_val (relaxation->shares, get_column (&program, j)->share);
}

void
qd_relaxation_clear (QdRelaxation *relaxation)
{
  g_clear_pointer (&relaxation->shares, g_array_unref);
}
