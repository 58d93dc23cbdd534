/* Reading tables on many threads gives what one thread, strtod () and qsort () give. */

#include "qd-chunks.h"
#include "qd-number.h"
#include "qd-sort.h"
#include "qd-table.h"

#define TABLE_BYTES (700 << 10)

static const int thread_counts[] = { 2, 3, 16 };

#define PICK(items) ((items)[g_test_rand_int_range (0, G_N_ELEMENTS (items))])

static void
assert_reads_as_strtod (const char *text)
{
  const double expected = g_ascii_strtod (text, NULL);
  g_autofree char *with_comma = g_strdelimit (g_strdup (text), ".", ',');
  double value;

  g_assert_true (qd_number_parse (text, '.', &value));
  g_assert_cmpmem (&value, sizeof value, &expected, sizeof expected);
  g_assert_true (qd_number_parse (with_comma, ',', &value));
  g_assert_cmpmem (&value, sizeof value, &expected, sizeof expected);
}

static void
test_numbers (void)
{
  static const char *const numbers[] = { "0",
                                         "-0.0",
                                         "+5.",
                                         ".5",
                                         "1e27",
                                         "1e28",
                                         "1e-27",
                                         "9007199254740993",
                                         "1E+3",
                                         "1e005",
                                         "5e-324",
                                         "9999999999999999999",
                                         "18446744073709551617" };
  static const char *const others[] = { "",   "-",   ".",     "e5",    "1e",   "1e+",
                                        "1x", "--1", "1.2.3", "1e999", "0x10", "inf" };
  double value;

  for (guint i = 0; i < G_N_ELEMENTS (numbers); i++)
    assert_reads_as_strtod (numbers[i]);
  for (guint i = 0; i < G_N_ELEMENTS (others); i++)
    g_assert_false (qd_number_parse (others[i], '.', &value));

  /* Half way between two doubles, rounding twice would go wrong. */
  for (int i = 0; i < 50000; i++)
    {
      const double number = g_test_rand_double_range (-1, 1) * pow (10, i % 40 - 15);
      const long double half_way = ((long double) number + nextafter (number, 0)) / 2;
      char text[64];

      g_snprintf (text, sizeof text, "%.18Le", half_way);
      assert_reads_as_strtod (text);
      g_snprintf (text, sizeof text, "%.*g", 1 + i % 19, number);
      assert_reads_as_strtod (text);
    }
}

/* Every row with its line, or the error. */
static char *
describe (GString *text, const char *encoding, int threads)
{
  g_autoptr (GBytes) bytes = g_bytes_new (text->str, text->len);
  g_autoptr (GError) error = NULL;
  g_autoptr (QdTable) table = qd_table_parse (bytes, encoding, threads, &error);
  GString *rows = g_string_new (error != NULL ? error->message : "");

  for (guint column = 0; table != NULL && column < qd_table_get_n_columns (table); column++)
    g_string_append_printf (
        rows, "[%s]", qd_table_get_name (table, column) ? qd_table_get_name (table, column) : "");
  for (guint row = 0; table != NULL && row < qd_table_get_n_rows (table); row++)
    {
      g_string_append_printf (rows, "\n%u", qd_table_get_line (table, row));
      for (guint column = 0; column < qd_table_get_width (table, row); column++)
        g_string_append (g_string_append_c (rows, '|'), qd_table_get_text (table, row, column));
    }
  return g_string_free (rows, FALSE);
}

static void
assert_threads_give (GString *text, const char *encoding, const char *expected)
{
  for (guint i = 0; i < G_N_ELEMENTS (thread_counts); i++)
    {
      g_autofree char *found = describe (text, encoding, thread_counts[i]);

      g_assert_true (g_str_equal (found, expected));
    }
}

/* Most line breaks lie inside quotes, and one cell is longer than a thread's piece. */
static void
test_quoted_line_breaks (void)
{
  g_autoptr (GString) text = g_string_new ("Title\r\n\r\nx;note;y\r\n");
  g_autoptr (GString) expected = g_string_new ("[x][note][y]");

  for (guint row = 0, line = 4; text->len < TABLE_BYTES; row++, line++)
    {
      g_string_append_printf (text, "%u,5; \"a", row);
      g_string_append_printf (expected, "\n%u|%u,5|a", line, row);
      for (guint i = 0; i < (row == 2000 ? 25000 : row % 5); i++, line++)
        {
          g_string_append (text, "\r\n#1;\"\"2\"\";3");
          g_string_append (expected, "\n#1;\"2\";3");
        }
      g_string_append (text, "\";7\r\n");
      g_string_append (expected, "|7");
    }
  assert_threads_give (text, NULL, expected->str);
}

/* Quotes, comments and line ends anywhere, so that pieces start in every state. */
static void
test_noise (void)
{
  static const char *const starts[] = { "sep=,\n", "sep=;\n", "sep= \n", "sep=\t\n", "sep=\"\n" };
  static const char *const words[] = { "1",      "2.5",  "3,5", "a",    ",",   ",",     ";",
                                       " ",      "\t",   "\n",  "\n",   "\r",  "\r\n",  "\u00A0",
                                       "\uFEFF", "\x1A", "\"",  "\"\"", "\n#", "\n#N/A" };

  for (guint round = 0; round < 2 * G_N_ELEMENTS (starts); round++)
    {
      g_autoptr (GString) text = g_string_new (starts[round / 2]);
      g_autofree char *expected = NULL;

      while (text->len < TABLE_BYTES)
        {
          const char *word = PICK (words);

          if (*word != '"' || round % 2 == 0 || g_test_rand_int_range (0, 2000) == 0)
            g_string_append (text, word);
        }
      expected = describe (text, NULL, 1);
      assert_threads_give (text, NULL, expected);
    }
}

/* 50,000 rows, of which those on lines 30,000 and 45,000 end in @oddity. */
static GString *
make_table (const char *oddity, gsize length)
{
  GString *text = g_string_new ("x,y,z\n");

  for (guint line = 2; line <= 50000; line++)
    {
      g_string_append_printf (text, "%u,2.5,3.5", line);
      if (line == 30000 || line == 45000)
        g_string_append_len (text, oddity, length);
      g_string_append_c (text, '\n');
    }
  return text;
}

static void
test_first_error (void)
{
  g_autofree char *commas = g_strnfill (16384, ','), *wide = g_strconcat (commas, "1", NULL);
  g_autoptr (GString) too_wide = make_table (wide, strlen (wide)), latin = make_table ("\xB5", 1),
                      nul = make_table ("", 1), undefined = make_table ("\x81", 1);

  assert_threads_give (too_wide, NULL, "Line 30000 has more than 16384 columns.");
  assert_threads_give (latin, NULL,
                       "Line 30000 is not text in UTF-8. Which encoding was the file saved in?");
  assert_threads_give (nul, NULL,
                       "Line 30000 is not text in UTF-8. Which encoding was the file saved in?");
  assert_threads_give (
      undefined, "Windows-1252",
      "Line 30000 is not text in Windows-1252. Which encoding was the file saved in?");
}

static void
test_encodings (void)
{
  static const char *const encodings[] = { "Windows-1252", "GB18030", "UTF-16" };
  g_autoptr (GString) text = make_table (",µg", strlen (",µg"));
  g_autofree char *expected = describe (text, NULL, 1);

  g_assert_nonnull (strstr (expected, "\n45000|45000|2.5|3.5|µg\n"));
  for (guint i = 0; i < G_N_ELEMENTS (encodings); i++)
    {
      gsize size;
      g_autofree char *bytes = g_convert (text->str, -1, encodings[i], "UTF-8", NULL, &size, NULL);
      g_autoptr (GString) encoded = g_string_new_len (bytes, size);

      assert_threads_give (encoded, encodings[i], expected);
    }
}

static int
compare_doubles (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static double
make_value (int kind)
{
  const double u = g_test_rand_double_range (-1, 1);

  switch (kind)
    {
    case 0:
      return u;
    case 1:
      return floor (3 * u) + 0.5;
    case 2:
      return copysign (exp (700 * u), g_test_rand_double () - 0.5);
    case 3:
      return u > 0.999 ? INFINITY : 5e6 + 1e-3 * u;
    default:
      return 7;
    }
}

static void
test_sort (void)
{
  static const gsize sizes[] = { 1, 32, 33, 1000, 40001 };

  for (int kind = 0; kind < 5; kind++)
    for (const gsize *n = sizes; n < sizes + G_N_ELEMENTS (sizes); n++)
      {
        const gsize size = *n * sizeof (double);
        g_autofree double *values = g_malloc (size), *spare = g_malloc (size), *expected = NULL;

        for (gsize i = 0; i < *n; i++)
          values[i] = make_value (kind);
        expected = g_memdup2 (values, size);
        qsort (expected, *n, sizeof *expected, compare_doubles);
        for (guint i = 0; i < G_N_ELEMENTS (thread_counts); i++)
          {
            g_autofree double *copy = g_memdup2 (values, size);

            qd_sort_many_doubles (copy, spare, *n, thread_counts[i]);
            g_assert_cmpmem (copy, size, expected, size);
          }
        qd_sort_doubles (values, *n);
        g_assert_cmpmem (values, size, expected, size);
      }
}

static gboolean
is_multiple (gconstpointer step, gsize item)
{
  return item % *(const guint *) step == 0;
}

/* Different groups share a hash. */
static guint64
hash_remainder (gconstpointer step, guint item)
{
  return item % *(const guint *) step / 3;
}

static gboolean
remainders_equal (gconstpointer step, guint item, guint other)
{
  return item % *(const guint *) step == other % *(const guint *) step;
}

static void
test_searches (void)
{
  static const guint steps[] = { 1, 512, 513, 514, 7001, 49999, 50000, 60000 };
  const guint n = 50000;
  g_autofree guint *firsts = g_new (guint, n);

  for (const guint *step = steps; step < steps + G_N_ELEMENTS (steps); step++)
    for (guint i = 0; i < G_N_ELEMENTS (thread_counts); i++)
      {
        const QdEquality equality = { hash_remainder, remainders_equal };

        g_assert_cmpuint (qd_find_first (1, n, thread_counts[i], is_multiple, step), ==,
                          MIN (*step, n));
        g_assert_cmpuint (qd_find_repeats (n, thread_counts[i], equality, step, firsts), ==,
                          n - MIN (*step, n));
        for (guint item = 0; item < n; item++)
          g_assert_cmpuint (firsts[item], ==, item % *step);
      }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/tables/numbers", test_numbers);
  g_test_add_func ("/tables/quoted-line-breaks", test_quoted_line_breaks);
  g_test_add_func ("/tables/noise", test_noise);
  g_test_add_func ("/tables/first-error", test_first_error);
  g_test_add_func ("/tables/encodings", test_encodings);
  g_test_add_func ("/tables/sort", test_sort);
  g_test_add_func ("/tables/searches", test_searches);
  return g_test_run ();
}
