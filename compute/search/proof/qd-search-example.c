/* A made-up log of a ground station, partly in Chinese, in which one message is rare. */

#include "qd-file.h"
#include "qd-search-proof.h"
#include "qd-search.h"

#define EXAMPLE_BYTES (16 << 20)
#define PERIOD_BYTES (4 << 20) /* a longer log repeats itself */
#define LINES_PER_RARE_MESSAGE 9000

static void
append_line (GString *log, GRand *rand, guint line)
{
  static const char *const messages[][2] = {
    { "INFO  antenna    azimuth", "deg, tracking the predicted path" },
    { "INFO  receiver   carrier locked after", "ms with a good margin" },
    { "DEBUG decoder    virtual channel delivered", "frames in order" },
    { "DEBUG archive    wrote", "packets to the daily file" },
    { "INFO  scheduler  next pass begins in", "s, weather is clear" },
    { "WARN  decoder    corrected", "symbols in the last codeword" },
    { "INFO  天线       方位角", "度，跟踪正常" },
    { "DEBUG power      battery charge", "Wh, heaters switched off" },
  };
  const char *const *message =
      line % LINES_PER_RARE_MESSAGE == LINES_PER_RARE_MESSAGE / 2
          ? (const char *const[]){ "ERROR payload    " QD_SEARCH_RARE_WORD " reset after",
                                   "s without an answer" }
          : messages[g_rand_int_range (rand, 0, G_N_ELEMENTS (messages))];

  g_string_append_printf (log, "%02u:%02u:%02u.%03d %s %d %s\n", line / 3600 % 24, line / 60 % 60,
                          line % 60, g_rand_int_range (rand, 0, 1000), message[0],
                          g_rand_int_range (rand, 1, 360), message[1]);
}

void
qd_search_fill_log (guint8 *text, gsize size)
{
  g_autoptr (GString) log = g_string_new ("# Synthetic log made by Quadrant\n");
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint line = 0; log->len < MIN (size, PERIOD_BYTES); line++)
    append_line (log, rand, line);
  for (gsize done = 0; done < size; done += log->len)
    memcpy (text + done, log->str, MIN (log->len, size - done));
}

GStrv
qd_search_write_example (const char *folder, int scale, GError **error)
{
  g_autofree char *path = g_build_filename (folder, "synthetic-station.log", NULL);
  g_autofree guint8 *text = g_malloc (EXAMPLE_BYTES);
  g_autoptr (QdOutput) output = qd_output_new (path, error);

  if (output == NULL)
    return NULL;

  qd_search_fill_log (text, EXAMPLE_BYTES);
  for (int i = 0; i < scale; i++)
    qd_output_write (output, text, (guint8 *) memrchr (text, '\n', EXAMPLE_BYTES) + 1 - text);
  return qd_output_commit (output, error) ? g_strdupv ((char *[]){ path, NULL }) : NULL;
}
