/* The linear program: minimise T, where each group's shares sum to 1 and each device's load is at
 * most T.
 *
 * It is solved by column generation. At a vertex nearly every group lies whole on one device, where
 * it is only a constant in the load. So GLPK gets just the split groups and those that should move,
 * by the devices' prices (the dual values of their rows). This is repeated until none should. */

#include "qd-relaxation.h"

#include <glpk.h>

#define ENTERING_PER_ROUND 48
#define TOLERANCE 1e-10

/* How strongly a price rises with load. It falls with each sweep, so as to resolve near ties. */
#define FIRST_PENALTY 4
#define SWEEPS 130
#define PENALTY_DECAY 0.93

/* Where costs are a size times a speed, only their rounding tells the devices apart, and the
 * simplex method would move nearly every group by itself. This many sweeps resolve TOLERANCE. */
#define FINE_SWEEPS 260

/* Pricing all groups a number of times that does not grow with them keeps the time linear. After
 * that many rounds, a solution this near its bound will do. */
#define ROUNDS_PER_DEVICE 5
#define LEAST_ROUNDS 30
#define NEAR_ENOUGH 1e-7

/* In place of a device: the group has columns in the restricted program. */
#define SPLIT G_MAXUINT

typedef struct
{
  QdShare share;
  double gain; /* at the present prices; 0 for a share of the basis */
} Column;

typedef struct
{
  guint n_groups, n_devices;
  QdCosts *costs; /* of whole groups, scaled to the size that GLPK's tolerances suit */
  guint *devices; /* each group's device, or SPLIT */
  double *fixed;  /* each device's load from the groups that are not split */
  GArray *columns;
  gboolean *is_tight; /* the device's slack is not in the basis */
  double *prices;
} Program;

static void
program_clear (Program *program)
{
  g_free (program->costs);
  g_free (program->devices);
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
fix_group (Program *program, guint group, guint device)
{
  program->devices[group] = device;
  program->fixed[device] += qd_costs_get (program->costs, group, device);
}

static void
program_init (Program *program, const QdTaskGroups *groups, double limit, const QdPlan *start)
{
  const guint n = groups->costs->n_tasks, m = groups->costs->n_devices;

  *program = (Program){ n,
                        m,
                        qd_costs_new (n, m),
                        g_new (guint, n),
                        g_new0 (double, m),
                        g_array_new (FALSE, FALSE, sizeof (Column)),
                        g_new0 (gboolean, m),
                        g_new0 (double, m) };
  for (guint group = 0; group < n; group++)
    {
      const guint current = start->devices[groups->tasks[groups->starts[group]]];

      for (guint device = 0; device < m; device++)
        {
          const double seconds = qd_costs_get (groups->costs, group, device);

          qd_costs_set (program->costs, group, device,
                        seconds <= limit ? seconds / start->makespan * n
                                               * qd_task_groups_get_size (groups, group)
                                         : INFINITY);
        }
      fix_group (program, group,
                 isfinite (qd_costs_get (program->costs, group, current))
                     ? current
                     : qd_costs_find_fastest (program->costs, group));
    }
}

/* The group's best device at the present prices. Ties, as between idle devices, are spread by
 * group.
 */
static Column
find_cheapest (const Program *program, guint group, double *price)
{
  Column cheapest = { { group } };

  *price = INFINITY;
  for (guint i = 0, device = group % MAX (program->n_devices, 1); i < program->n_devices;
       i++, device = device + 1 < program->n_devices ? device + 1 : 0)
    {
      /* Where the group cannot go this is infinite or NaN, and never less. */
      const double priced_cost =
          program->prices[device] * qd_costs_get (program->costs, group, device);

      if (priced_cost < *price)
        {
          *price = priced_cost;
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

/* Each group in turn moves to its cheapest device, whose price then rises by @penalty times the
 * load it gains. */
static void
sweep (Program *program, double penalty)
{
  for (guint group = 0; group < program->n_groups; group++)
    {
      double price;
      const guint from = program->devices[group],
                  to = find_cheapest (program, group, &price).share.device;
      const double before = qd_costs_get (program->costs, group, from),
                   after = qd_costs_get (program->costs, group, to);

      if (from != to
          && price * (1 + penalty * after / 2)
                 < program->prices[from] * before / (1 + penalty * before / 2))
        {
          program->fixed[from] -= before;
          fix_group (program, group, to);
          program->prices[from] /= 1 + penalty * before;
          program->prices[to] *= 1 + penalty * after;
        }
    }
}

/* Every group that must move costs the simplex method a pivot or more. A few milliseconds of
 * the method of multipliers put most of them on the right device first. */
static void
estimate_prices (Program *program, int n_sweeps)
{
  for (guint device = 0; device < program->n_devices; device++)
    program->prices[device] = 1;

  for (int i = 0; i < n_sweeps; i++)
    {
      const double penalty = FIRST_PENALTY * pow (PENALTY_DECAY, i);
      const double longest = program->fixed[find_busiest (program)];

      for (guint device = 0; device < program->n_devices; device++)
        program->prices[device] *= exp (penalty * (program->fixed[device] / longest - 1) / 2);
      sweep (program, penalty / longest);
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

/* Keeps the @most columns of greatest gain, in falling order. */
static void
add_if_among_best (GArray *entering, const Column *column, guint most)
{
  guint place = entering->len;

  while (place > 0 && g_array_index (entering, Column, place - 1).gain < column->gain)
    place--;
  if (place < most)
    g_array_insert_vals (entering, place, column, 1);
  g_array_set_size (entering, MIN (entering->len, most));
}

/* Lists the shares worth bringing in. Returns what all groups cost at their cheapest: prices sum to
 * 1, so by weak duality that is a lower bound, however roughly they were found. */
static double
price_groups (const Program *program, GArray *entering)
{
  double bound = 0;

  g_array_set_size (entering, 0);
  for (guint group = 0, index = 0; group < program->n_groups; group++)
    {
      double price;
      Column column = find_cheapest (program, group, &price);
      guint current = program->devices[group];
      gboolean is_held = FALSE;

      for (; index < program->columns->len && get_column (program, index)->share.group == group;
           index++)
        {
          current = get_column (program, index)->share.device;
          is_held |= current == column.share.device;
        }
      column.gain =
          program->prices[current] * qd_costs_get (program->costs, group, current) - price;
      if (column.gain > TOLERANCE && !is_held)
        add_if_among_best (entering, &column, ENTERING_PER_ROUND + program->n_devices);
      bound += price;
    }
  return bound;
}

static int
compare_columns (gconstpointer a, gconstpointer b)
{
  const guint one = ((const Column *) a)->share.group, other = ((const Column *) b)->share.group;

  return (one > other) - (one < other);
}

static void
release_group (Program *program, guint group)
{
  const guint current = program->devices[group];

  if (current == SPLIT)
    return;
  g_array_append_val (program->columns, ((Column){ { group, current, 1 } }));
  program->fixed[current] -= qd_costs_get (program->costs, group, current);
  program->devices[group] = SPLIT;
}

/* Rows: the devices, then the split groups. Columns: the shares, then T. */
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

      if (j == 1 || column[-1].share.group != share->group)
        {
          row = glp_add_rows (problem, 1);
          glp_set_row_bnds (problem, row, GLP_FX, 1, 1);
          glp_set_row_stat (problem, row, GLP_NS);
        }
      glp_set_mat_col (
          problem, j, 2, (int[]){ 0, share->device + 1, row },
          (double[]){ 0, qd_costs_get (program->costs, share->group, share->device), 1 });
      glp_set_col_bnds (problem, j, GLP_LO, 0, 0);
      glp_set_col_stat (problem, j, column->gain > 0 ? GLP_NL : GLP_BS);
    }
  return problem;
}

/* Keeps the basis: a group with one share in it is fixed on that device. */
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
            (Column){ { share.group, share.device, glp_get_col_prim (problem, j + 1) } };
      if (j + 1 < n && get_column (program, j + 1)->share.group == share.group)
        continue;
      if (kept == first + 1)
        fix_group (program, share.group, get_column (program, --kept)->share.device);
      first = kept;
    }
  g_array_set_size (program->columns, kept);
}

/* Returns whether the basis changed. */
static gboolean
solve_restricted (Program *program, const GArray *entering)
{
  glp_prob *problem;
  glp_smcp settings;
  gboolean has_moved;

  for (guint i = 0; i < entering->len; i++)
    release_group (program, g_array_index (entering, Column, i).share.group);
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
          share->part * qd_costs_get (program->costs, share->group, share->device);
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
      *bound = fmax (*bound, price_groups (program, entering));
      if (entering->len == 0 || !solve_restricted (program, entering))
        return TRUE;
    }
  return FALSE;
}

static void
fix_all (Program *program)
{
  for (guint j = 0; j < program->columns->len; j++)
    if (program->devices[get_column (program, j)->share.group] == SPLIT)
      fix_group (program, get_column (program, j)->share.group,
                 get_column (program, j)->share.device);
  g_array_set_size (program->columns, 0);
}

/* Returns the bound. */
static double
solve (Program *program)
{
  const guint n_rounds = LEAST_ROUNDS + ROUNDS_PER_DEVICE * program->n_devices;
  const gboolean is_large = program->n_groups > 10 * program->n_devices;
  double bound = 0;

  if (is_large)
    estimate_prices (program, SWEEPS);
  choose_first_basis (program);
  if (run_simplex (program, n_rounds, &bound))
    return bound;

  /* Estimating again pays only if more groups could be out of place than a few rounds would move.
   */
  if (program->n_groups > n_rounds * ENTERING_PER_ROUND / 4)
    {
      fix_all (program);
      estimate_prices (program, FINE_SWEEPS);
      choose_first_basis (program);
    }

  /* The count only guards against cycling. */
  for (guint i = 0; i < 20 + program->n_groups / n_rounds; i++)
    if (run_simplex (program, n_rounds, &bound)
        || measure_makespan (program) <= bound * (1 + NEAR_ENOUGH))
      break;
  return bound;
}

GArray *
qd_relaxation_solve (const QdTaskGroups *groups, double limit, const QdPlan *start, double *bound)
{
  GArray *shares = g_array_new (FALSE, FALSE, sizeof (QdShare));
  g_auto (Program) program = { 0 };

  program_init (&program, groups, limit, start);
  *bound = solve (&program) / program.n_groups * start->makespan;
  glp_free_env ();

  for (guint group = 0; group < program.n_groups; group++)
    release_group (&program, group);
  g_array_sort (program.columns, compare_columns);
  for (guint j = 0; j < program.columns->len; j++)
    if (get_column (&program, j)->share.part > 0)
      g_array_append_val (shares, get_column (&program, j)->share);
  return shares;
}
