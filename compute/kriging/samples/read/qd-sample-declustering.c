/* Cell declustering: the samples in a square or a cube share one weight. Where high values were
 * sampled more densely, that keeps them from counting for more ground than they have. */

#include "qd-sample-reader.h"

/* On average, in a cell that has any. The weights change little from three to five. */
#define SAMPLES_PER_CELL 3

/* The cells' side is sought among this many halvings of the site, to within a tenth. */
#define OCTAVES 16.0
#define SEARCH_STEPS 7

/* The weights are averaged over this many shifts of the cells. */
#define SHIFTS 4

typedef struct
{
  const QdSampleReader *reader;
  double origin[3], side, shift;
  GHashTable *counts; /* of the samples in each cell */
} Cells;

/* On the globe, in a projection that keeps areas. */
static double
get_coordinate (const QdSampleReader *reader, guint i, guint axis)
{
  const double *row = reader->rows[i], *z = reader->extras[QD_EXTRA_Z];

  if (axis == 0 && reader->lonlat)
    return remainder (row[QD_ROLE_X] - reader->rows[0][QD_ROLE_X], 360)
           * cos (row[QD_ROLE_Y] * QD_RADIANS_PER_DEGREE);
  return axis < 2 ? row[QD_ROLE_X + axis] : z != NULL ? z[i] : 0;
}

static gpointer
find_cell (const Cells *cells, guint i)
{
  gsize key = 0;

  for (guint axis = 0; axis < 3; axis++)
    key = key * 1000003
          + (gsize) ((get_coordinate (cells->reader, i, axis) - cells->origin[axis]) / cells->side
                     + cells->shift);
  return GSIZE_TO_POINTER (key);
}

static guint
get_count (const Cells *cells, gpointer cell)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (cells->counts, cell));
}

/* Returns the number of cells that have samples. */
static guint
count_samples (Cells *cells, double side, double shift)
{
  cells->side = side;
  cells->shift = shift;
  g_hash_table_remove_all (cells->counts);
  for (guint i = 0; i < cells->reader->n; i++)
    {
      gpointer cell = find_cell (cells, i);

      g_hash_table_insert (cells->counts, cell, GUINT_TO_POINTER (get_count (cells, cell) + 1));
    }
  return g_hash_table_size (cells->counts);
}

/* Sets the origin, and returns the longest side of the box round the samples. */
static double
measure_site (Cells *cells)
{
  double longest = 0;

  for (guint axis = 0; axis < 3; axis++)
    {
      double low = INFINITY, high = -INFINITY;

      for (guint i = 0; i < cells->reader->n; i++)
        {
          low = fmin (low, get_coordinate (cells->reader, i, axis));
          high = fmax (high, get_coordinate (cells->reader, i, axis));
        }
      cells->origin[axis] = low;
      longest = MAX (longest, high - low);
    }
  return longest > 0 ? longest : 1;
}

double *
qd_sample_reader_decluster (const QdSampleReader *reader, GError **error)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (NULL, NULL);
  Cells cells = { reader, .counts = counts };
  double side = measure_site (&cells);
  g_autofree double *weights = qd_try_alloc (reader->n, sizeof *weights, error);

  if (weights == NULL)
    return NULL;

  for (int step = 1; step <= SEARCH_STEPS; step++)
    {
      const double smaller = side / exp2 (ldexp (OCTAVES, -step));

      if (qd_job_check_cancelled (reader->job, error))
        return NULL;
      if (count_samples (&cells, smaller, 0.5) <= reader->n / SAMPLES_PER_CELL)
        side = smaller;
    }
  for (guint shift = 0; shift < SHIFTS; shift++)
    {
      const double n_cells = count_samples (&cells, side, (shift + 0.5) / SHIFTS);

      for (guint i = 0; i < reader->n; i++)
        weights[i] += 1 / (n_cells * get_count (&cells, find_cell (&cells, i)));
    }
  return g_steal_pointer (&weights);
}
