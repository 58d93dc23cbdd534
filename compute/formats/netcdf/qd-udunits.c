#include "qd-udunits.h"

#include "qd-library.h"

#include <udunits2.h>

/* clang-format off */
#define UDUNITS_FUNCTIONS(X) \
  X (ut_read_xml) X (ut_set_error_message_handler) X (ut_ignore) X (ut_parse) X (ut_free) \
  X (ut_get_converter) X (cv_convert_double) X (cv_free)

static struct { UDUNITS_FUNCTIONS (QD_LIBRARY_POINTER) } udunits;
/* clang-format on */

/* Nearly all files keep to these, and so need not wait the 5 ms that UDUNITS takes to start. */
static const struct
{
  const char *names[7], *base;
  double size;
} usual[] = {
  { { "m", "meter", "meters", "metres" }, "m", 1 },
  { { "m/s", "m s-1", "meter second-1", "meters s-1" }, "m/s", 1 },
  { { "cm/s", "cm s-1", "centimeter/s" }, "m/s", 0.01 },
  { { "1", "degrees", "degrees_east", "degrees_north", "degree_east", "degree_north" }, "1", NAN },
};

/* What ocean models write and UDUNITS reads otherwise or not at all. To it "ms-1" is per
 * millisecond, and "nmi" a billionth of a mile. */
static const char *const spellings[][2] = {
  { "[{(]-1[})]", "-1" },
  { "⁻¹", "-1" },
  { "_per_", "/" },
  { "m_?(s(ec)?(\\^|\\*\\*)?-1)$", "m \\1" },
  { "_([a-z]+\\^?-1)$", " \\1" },
  { "\\bnmi\\b", "nautical_mile" },
  { "^kn$", "knot" },
  { "\\b(min|hr)s\\b", "\\1" },
};

static GRegex *patterns[G_N_ELEMENTS (spellings)];
static ut_system *database;

static gboolean
start (GError **error)
{
  udunits.ut_set_error_message_handler (udunits.ut_ignore);
  if ((database = udunits.ut_read_xml (NULL)) == NULL)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("UDUNITS-2 cannot read its table of units. Install that, or name it in UDUNITS2_XML_PATH."));

  for (guint i = 0; i < G_N_ELEMENTS (spellings); i++)
    patterns[i] = g_regex_new (spellings[i][0], 0, 0, NULL);
  return TRUE;
}

gboolean
qd_udunits_load (GError **error)
{
  static QdLibrary library = {
    QD_UDUNITS2_FILE,
    UDUNITS_FUNCTIONS (QD_LIBRARY_NAME),
    &udunits,
    .failure = N_ ("The file’s units need the UDUNITS-2 library, which cannot be loaded: %s"),
    .start = start,
  };

  return qd_library_load (&library, error);
}

static ut_unit *
parse (const char *units)
{
  g_autofree char *text = g_ascii_strdown (units, -1);

  for (guint i = 0; i < G_N_ELEMENTS (spellings); i++)
    {
      g_autofree char *before = g_steal_pointer (&text);

      text = g_regex_replace (patterns[i], before, -1, 0, spellings[i][1], 0, NULL);
    }
  return text != NULL ? udunits.ut_parse (database, text, UT_UTF8) : NULL;
}

/* UDUNITS also converts to reciprocals and to dates, which are no multiples. */
double
qd_udunits_measure (const char *units, const char *base)
{
  ut_unit *from, *to;
  cv_converter *converter;
  double size = NAN;

  if (units == NULL || strstr (units, " since ") != NULL)
    return NAN;
  for (guint i = 0; i < G_N_ELEMENTS (usual); i++)
    if (g_strv_contains (usual[i].names, units))
      return g_str_equal (base, usual[i].base) ? usual[i].size : NAN;
  if (!qd_udunits_load (NULL) || (from = parse (units)) == NULL)
    return NAN;

  to = udunits.ut_parse (database, base, UT_ASCII);
  converter = udunits.ut_get_converter (from, to);
  if (converter != NULL && udunits.cv_convert_double (converter, 0) == 0)
    size = udunits.cv_convert_double (converter, 1);
  udunits.cv_free (converter);
  udunits.ut_free (from);
  udunits.ut_free (to);
  return size;
}
