/* Rows at one place would make the kriging system singular, so one stands for them all. Where a
 * column shows that they are different things, such as dates, analytes or depths, the user decides.
 */

#include "qd-column-contents.h"
#include "qd-date-cells.h"
#include "qd-row-selection.h"
#include "qd-sample-reader.h"
#include "qd-text.h"

#define MAX_OFFERED_VALUES 100
#define MAX_OFFERED_LEVELS 24

/* A column of no known name sorts the rows into kinds if it tells this share of them apart, and has
 * several rows for each of its values. */
#define MIN_SORTED_SHARE 0.25
#define MIN_ROWS_PER_KIND 4

/* In a list of stations a few share their rounded coordinates, though not their elevation. */
#define MAX_COINCIDENT_SHARE 0.05

/* Visits to one station lie closer together than this share of the samples' diagonal. */
#define MAX_VISIT_SPREAD 0.01
#define METRES_PER_DEGREE 1e5

/* What tells the rows at one place apart, from the least serious to the most. */
typedef enum
{
  DIFFER_IN_NOTHING,
  DIFFER_IN_KIND,
  DIFFER_IN_LEVEL,
  DIFFER_IN_TIME,
  DIFFER_IN_UNIT,
  DIFFER_IN_ANALYTE,
} Difference;

/* Drops the last few bits, which tell 0.3 from 0.1 + 0.2, and the sign of zero. */
static double
drop_last_bits (double coordinate)
{
  return qd_bits_to_double ((qd_double_to_bits (coordinate + 0.0) + 0x80) & ~(guint64) 0xFF);
}

/* The same coordinates for each way of writing a place: on the globe a meridian has several
 * longitudes, and a pole has all. */
static QdCoordinates
normalise_place (const QdSampleRow row, gboolean lonlat)
{
  if (!lonlat)
    return (QdCoordinates){ drop_last_bits (row[QD_ROLE_X]), drop_last_bits (row[QD_ROLE_Y]) };
  return (QdCoordinates){ fabs (row[QD_ROLE_Y]) == 90
                              ? 0
                              : fmod (round (row[QD_ROLE_X] * 1e10) + 720e10, 360e10),
                          drop_last_bits (row[QD_ROLE_Y]) };
}

static double
get_height (const QdSampleReader *reader, guint i)
{
  return reader->extras[QD_EXTRA_Z] != NULL ? drop_last_bits (reader->extras[QD_EXTRA_Z][i]) : 0;
}

static guint64
hash_place (gconstpointer data, guint i)
{
  const QdSampleReader *reader = data;
  const QdCoordinates place = normalise_place (reader->rows[i], reader->lonlat);
  const guint64 x = qd_double_to_bits (place.x);

  return (x ^ x >> 32) * 0x9E3779B97F4A7C15U + qd_double_to_bits (place.y)
         + qd_double_to_bits (get_height (reader, i)) / 3;
}

static gboolean
places_equal (gconstpointer data, guint i, guint other)
{
  const QdSampleReader *reader = data;
  const QdCoordinates a = normalise_place (reader->rows[i], reader->lonlat),
                      b = normalise_place (reader->rows[other], reader->lonlat);

  return a.x == b.x && a.y == b.y && get_height (reader, i) == get_height (reader, other);
}

static gboolean
is_date (const char *text)
{
  g_autofree char *day_first = qd_date_to_iso (text, FALSE),
                  *month_first = qd_date_to_iso (text, TRUE);

  return day_first != NULL || month_first != NULL;
}

/* The same for each spelling of a unit. NULL for what is none, such as a geological unit. */
static char *
normalise_unit (const char *text)
{
  GString *unit;

  if (strpbrk (text, "/%") == NULL && !qd_text_is_one_of (text, "ppm ppb ppt mm cm m ft in"))
    return NULL;
  unit = g_string_ascii_down (g_string_new (text));
  g_string_replace (unit, "µ", "u", 0);
  g_string_replace (unit, "μ", "u", 0);
  g_string_replace (unit, " ", "", 0);
  return g_string_free (unit, FALSE);
}

static gboolean
mixes_units (QdSampleReader *reader, guint column)
{
  g_autoptr (GPtrArray) values =
      qd_column_list_values (reader->table, column, reader->sources, reader->n, MAX_OFFERED_VALUES);
  g_autofree char *first = NULL;
  const char *spelling = NULL;

  for (guint i = 0; i < values->len; i++)
    {
      g_autofree char *unit = normalise_unit (values->pdata[i]);

      if (unit != NULL && first != NULL && !g_str_equal (unit, first))
        return TRUE;
      if (unit != NULL && first == NULL)
        {
          first = g_steal_pointer (&unit);
          spelling = values->pdata[i];
        }
    }
  if (reader->record.unit == NULL)
    reader->record.unit = g_strdup (spelling);
  return FALSE;
}

/* In a table with a column for each analyte, a column of units may belong to another. */
static gboolean
holds_units_of_value (const QdSampleReader *reader, guint column)
{
  const guint value = reader->columns[QD_ROLE_VALUE];

  return qd_column_is_named (reader->table, column, QD_NAME_UNIT)
         && !qd_column_is_named (reader->table, column, QD_NAME_LEVEL)
         && !qd_column_is_named (reader->table, column, QD_NAME_LIMIT)
         && !qd_column_is_named (reader->table, column, QD_NAME_SIDE_MEASURE)
         && !qd_column_is_named (reader->table, column, QD_NAME_QUALITY)
         && (column == value + 1 || qd_column_is_named (reader->table, value, QD_NAME_VALUE));
}

static guint
count_values (const QdSampleReader *reader, guint column, guint most)
{
  g_autoptr (GPtrArray) values =
      qd_column_list_values (reader->table, column, reader->sources, reader->n, most);

  return values->len;
}

/* Analytes and units do not mix on one map, even at different places. */
static Difference
find_difference (QdSampleReader *reader, guint column, const guint *firsts, guint n_repeats)
{
  const QdTable *table = reader->table;
  guint n_differing = 0;
  double number;

  if (qd_sample_reader_uses_column (reader, column))
    return DIFFER_IN_NOTHING;
  if (holds_units_of_value (reader, column))
    return mixes_units (reader, column) ? DIFFER_IN_UNIT : DIFFER_IN_NOTHING;
  if (qd_column_is_named (table, column, QD_NAME_ANALYTE)
      && qd_table_get_number (table, reader->sources[0], column, &number) == QD_CELL_TEXT
      && count_values (reader, column, 2) > 1)
    return DIFFER_IN_ANALYTE;

  /* The other differences only lead to a question, which a rule for repeats has answered. */
  if (n_repeats == 0 || reader->params->repeats != QD_PARAM_UNSET)
    return DIFFER_IN_NOTHING;

#pragma omp parallel for num_threads(qd_sample_reader_get_threads(reader)) reduction(+ : n_differing)
  for (guint i = 0; i < reader->n; i++)
    n_differing += firsts[i] != i
                   && g_ascii_strcasecmp (qd_sample_reader_get_cell (reader, i, column),
                                          qd_sample_reader_get_cell (reader, firsts[i], column))
                          != 0;
  if (n_differing == 0)
    return DIFFER_IN_NOTHING;
  if (qd_column_is_named (table, column, QD_NAME_TIME)
      || is_date (qd_sample_reader_get_cell (reader, 0, column)))
    return DIFFER_IN_TIME;
  if (qd_column_is_named (table, column, QD_NAME_GROUND)
      && n_differing < MAX_COINCIDENT_SHARE * reader->n)
    return DIFFER_IN_NOTHING;
  if (qd_column_is_named (table, column, QD_NAME_LEVEL))
    return DIFFER_IN_LEVEL;
  return n_differing >= MIN_SORTED_SHARE * reader->n ? DIFFER_IN_KIND : DIFFER_IN_NOTHING;
}

/* A column with a value for nearly every row holds labels or measurements, not kinds. */
static gboolean
has_few_values (const QdSampleReader *reader, guint column)
{
  const guint most = reader->n / MIN_ROWS_PER_KIND;

  return count_values (reader, column, most + 1) <= most;
}

/* The columns that can show rows to be from one station; -1 for one that there is not. */
typedef struct
{
  const QdSampleReader *reader;
  int name, level, time;
  gboolean is_hole;
  double spread;
} Stations;

static const char *
get_station (const Stations *stations, guint i)
{
  return qd_sample_reader_get_cell (stations->reader, i, stations->name);
}

/* Rows without a name are each a station of their own. */
static guint64
hash_station (gconstpointer stations, guint i)
{
  const char *name = get_station (stations, i);

  return *name != '\0' ? g_str_hash (name) : i;
}

static gboolean
stations_equal (gconstpointer stations, guint i, guint other)
{
  const char *name = get_station (stations, i);

  return *name != '\0' && g_str_equal (name, get_station (stations, other));
}

/* Whether two rows of one station are at one place although their coordinates differ: a hole goes
 * down more than sideways, and a satellite fix wanders from visit to visit. */
static gboolean
is_same_spot (const Stations *stations, guint i, guint first)
{
  const QdSampleReader *reader = stations->reader;
  const double apart = hypot (reader->rows[i][QD_ROLE_X] - reader->rows[first][QD_ROLE_X],
                              reader->rows[i][QD_ROLE_Y] - reader->rows[first][QD_ROLE_Y]);
  double height = NAN, other = NAN;

  if (stations->level >= 0 && (stations->is_hole || apart < stations->spread))
    {
      qd_table_get_number (reader->table, reader->sources[i], stations->level, &height);
      qd_table_get_number (reader->table, reader->sources[first], stations->level, &other);
    }
  return fabs (height - other) > apart * (reader->lonlat ? METRES_PER_DEGREE : 1) / 2
         || (stations->time >= 0 && apart < stations->spread
             && !g_str_equal (qd_sample_reader_get_cell (reader, i, stations->time),
                              qd_sample_reader_get_cell (reader, first, stations->time)));
}

/* Joins the rows of each station, if most of those that repeat one are at its spot. Returns the
 * number of rows that it joined. */
static guint
group_by_station (const QdSampleReader *reader, guint *firsts)
{
  const int hole = qd_sample_reader_find_named (reader, QD_NAME_HOLE);
  Stations stations = { reader,
                        hole >= 0 ? hole : qd_sample_reader_find_named (reader, QD_NAME_STATION),
                        qd_sample_reader_find_named (reader, QD_NAME_LEVEL),
                        qd_sample_reader_find_named (reader, QD_NAME_TIME), hole >= 0 };
  const int threads = qd_sample_reader_get_threads (reader);
  g_autofree guint *joined = NULL;
  g_autofree guint8 *is_at_first = NULL;
  guint n_joined = 0, n_apart = 0;
  QdExtent box;

  if (reader->extras[QD_EXTRA_Z] != NULL || stations.name < 0
      || (stations.level < 0 && stations.time < 0))
    return 0;

  joined = g_new (guint, reader->n);
  if (qd_find_repeats (reader->n, threads, (QdEquality){ hash_station, stations_equal }, &stations,
                       joined)
      == 0)
    return 0;

  box = qd_sample_reader_get_extent (reader);
  stations.spread = MAX_VISIT_SPREAD * hypot (qd_extent_width (&box), qd_extent_height (&box));
  is_at_first = g_new (guint8, reader->n);
#pragma omp parallel for num_threads(threads)
  for (guint i = 0; i < reader->n; i++)
    is_at_first[i] = joined[i] != i && firsts[i] == i && is_same_spot (&stations, i, joined[i]);

  /* In turn, since a station's first row may itself have joined an earlier one. */
  for (guint i = 0; i < reader->n; i++)
    {
      const guint first = joined[i], spot = joined[first];

      if (firsts[i] != i)
        joined[i] = joined[firsts[i]];
      else if (first != i)
        {
          const gboolean joins = spot == first ? is_at_first[i] : is_same_spot (&stations, i, spot);

          joined[i] = joins ? spot : i;
          n_joined += joins;
          n_apart += !joins;
        }
    }
  if (n_joined <= 4 * n_apart)
    return 0;
  memcpy (firsts, joined, reader->n * sizeof *firsts);
  return n_joined;
}

static const char *const questions[] = {
  [DIFFER_IN_KIND] = N_ (
      "Places have several rows, which the column “%s” tells apart with “%s” and “%s”. Which are to be mapped?"),
  [DIFFER_IN_LEVEL] = N_ (
      "Places were sampled at several levels: the column “%s” has “%s” and “%s”. Which are to be mapped?"),
  [DIFFER_IN_TIME] = N_ (
      "Places were sampled more than once: the column “%s” has “%s” and “%s”. Which are to be mapped?"),
  [DIFFER_IN_UNIT] = N_ (
      "The values are in different units: the column “%s” has “%s” and “%s”. Convert them, or choose one."),
  [DIFFER_IN_ANALYTE] = N_ (
      "The rows measure different things: the column “%s” has “%s” and “%s”. Which are to be mapped?"),
};

/* A height is a better z than a depth, which is measured from the top of each hole. */
static void
offer_heights (const QdSampleReader *reader, const Difference *differences, GError **error)
{
  const QdTable *table = reader->table;
  g_autofree char *key = NULL;
  int z = -1;

  for (guint column = 0; column < qd_table_get_n_columns (table); column++)
    if (differences[column] == DIFFER_IN_LEVEL && qd_column_holds_numbers (table, column)
        && (z < 0
            || (qd_column_counts_downwards (table, z)
                && !qd_column_counts_downwards (table, column))))
      z = column;
  if (z >= 0 && reader->extras[QD_EXTRA_Z] == NULL)
    qd_offer (error, _ ("Krige in 3-D"), "z", key = qd_column_get_key (table, z), NULL);
}

static gboolean
ask_about (const QdSampleReader *reader,
           guint column,
           const Difference *differences,
           GError **error)
{
  const Difference difference = differences[column];
  g_autoptr (GPtrArray) values = qd_column_list_values (reader->table, column, reader->sources,
                                                        reader->n, MAX_OFFERED_VALUES + 1);
  g_autofree char *key = qd_column_get_key (reader->table, column);
  g_autofree char *range = g_strconcat (key, "=LOW..HIGH", NULL);
  g_autofree char *first = qd_cell_shorten (values->pdata[0]);
  g_autofree char *second = qd_cell_shorten (values->pdata[values->len > 1]);
  const gboolean is_ordered = difference == DIFFER_IN_LEVEL || difference == DIFFER_IN_TIME;

  (void) qd_ask (error, _ (questions[difference]), key, first, second);
  if (difference == DIFFER_IN_LEVEL)
    offer_heights (reader, differences, error);
  /* One of very many levels or times would leave next to no samples. */
  if (!is_ordered || values->len <= MAX_OFFERED_LEVELS
      || (values->len <= MAX_OFFERED_VALUES && values->len * MIN_ROWS_PER_KIND <= reader->n))
    {
      qd_column_offer_values (reader->table, column, values, error);
      qd_offer (error, _ ("One result for each"), "by", key, NULL);
    }
  if (is_ordered && values->len > 2)
    qd_offer_typed (error, _ ("Only those in a range"), "where", range);
  if (difference >= DIFFER_IN_UNIT)
    qd_offer (error, _ ("They are all the same: use them together"), "repeats", "mean", NULL);
  else
    {
      qd_offer (error, _ ("The mean at each place"), "repeats", "mean", NULL);
      qd_offer (error, _ ("The highest at each place"), "repeats", "max", NULL);
      qd_offer (error, _ ("The first row at each place"), "repeats", "first", NULL);
      qd_offer (error, _ ("The last row at each place"), "repeats", "last", NULL);
    }
  return FALSE;
}

static gboolean
check_columns (QdSampleReader *reader, const guint *firsts, guint n_repeats, GError **error)
{
  const guint n_columns = qd_table_get_n_columns (reader->table);
  g_autofree Difference *differences = g_new (Difference, n_columns);
  Difference worst = DIFFER_IN_NOTHING;
  guint worst_column = 0;

  for (guint column = 0; column < n_columns; column++)
    {
      differences[column] = find_difference (reader, column, firsts, n_repeats);
      if (differences[column] > MAX (worst, DIFFER_IN_KIND))
        {
          worst = differences[column];
          worst_column = column;
        }
    }
  /* Counting values is slow, so kinds are confirmed only if nothing worse was found. */
  for (guint column = 0; column < n_columns && worst == DIFFER_IN_NOTHING; column++)
    if (differences[column] == DIFFER_IN_KIND && has_few_values (reader, column))
      {
        worst = DIFFER_IN_KIND;
        worst_column = column;
      }

  if (worst >= DIFFER_IN_UNIT && reader->params->repeats != QD_PARAM_UNSET)
    {
      g_clear_pointer (&reader->record.unit, g_free);
      qd_job_warn (
          reader->job,
          _ ("Rows are used together although the column “%s” says that they measure different things, or in different units."),
          qd_table_get_name (reader->table, worst_column));
    }
  return worst == DIFFER_IN_NOTHING || reader->params->repeats != QD_PARAM_UNSET
         || ask_about (reader, worst_column, differences, error);
}

/* Each of two measurements weighs as the inverse of its error variance, and so does their mean. */
static void
weigh_by_errors (QdSampleReader *reader, guint first, guint i)
{
  double *variances = reader->extras[QD_EXTRA_ERROR], *merged = &reader->rows[first][QD_ROLE_VALUE];
  const double share = variances[first] / (variances[first] + variances[i]);

  *merged += share * (reader->rows[i][QD_ROLE_VALUE] - *merged);
  variances[first] = share * variances[i];
}

static void
replace_row (QdSampleReader *reader, guint first, guint i)
{
  reader->rows[first][QD_ROLE_VALUE] = reader->rows[i][QD_ROLE_VALUE];
  for (QdExtraColumn extra = QD_EXTRA_ERROR; extra < QD_N_EXTRAS; extra++)
    if (reader->extras[extra] != NULL)
      reader->extras[extra][first] = reader->extras[extra][i];
}

static void
merge (QdSampleReader *reader, const guint *firsts, QdRepeatRule rule)
{
  const double *variances = reader->extras[QD_EXTRA_ERROR];
  g_autofree guint *n_added = g_new0 (guint, reader->n);
  g_autofree guint8 *is_repeat = g_new (guint8, reader->n);

  reader->n_repeats = g_new0 (guint, reader->n);
  for (guint i = 0; i < reader->n; i++)
    if ((is_repeat[i] = firsts[i] != i) && rule != QD_REPEATS_FIRST)
      {
        const double value = reader->rows[i][QD_ROLE_VALUE];
        double *merged = &reader->rows[firsts[i]][QD_ROLE_VALUE];

        reader->n_repeats[firsts[i]] += rule == QD_REPEATS_MEAN;
        if (rule == QD_REPEATS_MEAN && variances != NULL && variances[firsts[i]] + variances[i] > 0)
          weigh_by_errors (reader, firsts[i], i);
        else if (rule == QD_REPEATS_MEAN)
          {
            *merged += value;
            n_added[firsts[i]]++;
          }
        else if (rule == QD_REPEATS_LAST || value > *merged)
          replace_row (reader, firsts[i], i);
      }
#pragma omp parallel for num_threads(qd_sample_reader_get_threads(reader))
  for (guint i = 0; i < reader->n; i++)
    if (n_added[i] > 0)
      reader->rows[i][QD_ROLE_VALUE] /= n_added[i] + 1;
  qd_sample_reader_drop (reader, is_repeat);
}

gboolean
qd_sample_reader_merge_repeats (QdSampleReader *reader, GError **error)
{
  const gboolean is_given = reader->params->repeats != QD_PARAM_UNSET;
  g_autofree guint *firsts = g_new (guint, reader->n); /* the first row at each row's place */
  guint n_repeats = qd_find_repeats (reader->n, qd_sample_reader_get_threads (reader),
                                     (QdEquality){ hash_place, places_equal }, reader, firsts);

  n_repeats += group_by_station (reader, firsts);
  if (!check_columns (reader, firsts, n_repeats, error))
    return FALSE;
  if (n_repeats == 0)
    return TRUE;

  reader->record.duplicates_merged = n_repeats;
  reader->record.repeat_rule = is_given ? reader->params->repeats : QD_REPEATS_MEAN;
  merge (reader, firsts, reader->record.repeat_rule);
  if (!is_given)
    qd_job_warn (reader->job,
                 qd_ngettext ("%u row repeats a location, where the values were averaged.",
                              "%u rows repeat a location, where the values were averaged.",
                              n_repeats),
                 n_repeats);
  return TRUE;
}
