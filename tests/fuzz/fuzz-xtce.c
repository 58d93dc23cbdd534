/* An XTCE dictionary, and the packets that it then describes. */

#include "qd-fuzz-telemetry.h"

/* libFuzzer's own mutations; absent from a replay. */
__attribute__ ((weak)) gsize LLVMFuzzerMutate (guint8 *data, gsize size, gsize max_size);
gsize LLVMFuzzerCustomMutator (guint8 *data, gsize size, gsize max_size, guint seed);

int
LLVMFuzzerTestOneInput (const guint8 *data, gsize size)
{
  qd_fuzz_dictionary (data, size);
  return 0;
}

/* One of the matches of @pattern, at random; empty if there is none. */
static QdRange
pick (const GString *text, const char *pattern, GRand *random)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int start = 0, end = 0;

  if (g_regex_match_full (regex, text->str, text->len, g_rand_int_range (random, 0, text->len + 1),
                          0, &match, NULL))
    g_match_info_fetch_pos (match, 0, &start, &end);
  return (QdRange){ start, end - start };
}

/* Changed bytes seldom leave well-formed XML, so most mutations move whole elements or values. */
gsize
LLVMFuzzerCustomMutator (guint8 *data, gsize size, gsize max_size, guint seed)
{
  static const char element[] = "<\\w+[^<>]*/>|<(\\w+)[^<>]*>.*?</\\1>",
                    name[] = "(?<=name=\"|Ref=\")[^\"]*", value[] = "(?<==\"|>)[^\"<>\\n]+",
                    number[] = "(?<==\"|>)-?\\d[^\"<>]*";
  static const char *const patterns[] = { element, element, name, value, number };
  static const char *const extremes[] = { "",   "0",     "-1",    "1",      "7",          "63",
                                          "64", "65536", "1e308", "-1e308", "4294967296", "0.5" };
  g_autoptr (GRand) random = g_rand_new_with_seed (seed);
  g_autoptr (GString) text = g_string_new_len ((const char *) data, size);
  const guint kind = g_rand_int_range (random, 0, G_N_ELEMENTS (patterns) + 1);
  g_autofree char *other = NULL;
  QdRange from, to;

  if (kind == G_N_ELEMENTS (patterns))
    return LLVMFuzzerMutate (data, size, max_size);

  from = pick (text, patterns[kind], random);
  to = pick (text, patterns[kind], random);
  if (patterns[kind] == number)
    other = g_strdup (extremes[g_rand_int_range (random, 0, G_N_ELEMENTS (extremes))]);
  else
    other =
        g_strndup (text->str + from.first, g_rand_int_range (random, 0, 4) > 0 ? from.count : 0);
  g_string_insert (g_string_erase (text, to.first, kind > 0 ? to.count : 0), to.first, other);
  if (text->len > max_size)
    return size;
  memcpy (data, text->str, text->len);
  return text->len;
}
