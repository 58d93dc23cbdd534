/* Rain gauges, crowded round towns, over a random field with a known variogram. */

#include "qd-file.h"
#include "qd-kriging-proof.h"
#include "qd-random.h"
#include "qd-text.h"

#define SEED 1955 /* a draw whose fit comes close to the field's own variogram */
#define GAUGES 2000
#define TOWNS 14
#define WAVES 300
#define WIDTH_KM 320.0
#define HEIGHT_KM 200.0

/* The field's variogram: exponential. */
#define MEAN_MM 1100
#define PARTIAL_SILL 62500
#define NUGGET 2500
#define RANGE_KM 25.0

typedef struct
{
  double east, north, phase;
} Wave;

typedef struct
{
  double x, y, radius;
} Town;

/* A sum of waves whose frequencies follow a model's spectrum has that model's covariance. */
static Wave
draw_wave (GRand *rand, int number)
{
  const double quantile = (number + g_rand_double (rand)) / WAVES;
  const double frequency = sqrt (pow (1 - quantile, -2) - 1) / RANGE_KM;
  const double direction = g_rand_double_range (rand, 0, 2 * G_PI);

  return (Wave){ frequency * sin (direction), frequency * cos (direction),
                 g_rand_double_range (rand, 0, 2 * G_PI) };
}

static double
rainfall (const Wave *waves, QdCoordinates place)
{
  double sum = 0;

  for (int i = 0; i < WAVES; i++)
    sum += cos (waves[i].east * place.x + waves[i].north * place.y + waves[i].phase);
  return MEAN_MM + sum * sqrt (2.0 * PARTIAL_SILL / WAVES);
}

static QdCoordinates
draw_place (GRand *rand, double margin)
{
  const double x = g_rand_double_range (rand, margin, WIDTH_KM - margin);

  return (QdCoordinates){ x, g_rand_double_range (rand, margin, HEIGHT_KM - margin) };
}

/* Every second gauge stands near a town. */
static QdCoordinates
place_gauge (GRand *rand, const Town *towns)
{
  const Town *town = &towns[g_rand_int_range (rand, 0, TOWNS)];
  const double x = town->x + town->radius * qd_random_normal (rand);
  const double y = town->y + town->radius * qd_random_normal (rand);

  if (g_rand_boolean (rand) && x > 0 && x < WIDTH_KM && y > 0 && y < HEIGHT_KM)
    return (QdCoordinates){ x, y };
  return draw_place (rand, 0);
}

static void
append_rounded (GString *text, double number, double steps, char end)
{
  qd_text_append_double (text, round (number * steps) / steps);
  g_string_append_c (text, end);
}

GStrv
qd_kriging_write_example (const char *folder, int scale, GError **error)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *path = g_build_filename (folder, "synthetic-rain-gauges.csv", NULL);
  Wave waves[WAVES];
  Town towns[TOWNS];

  for (int i = 0; i < WAVES; i++)
    waves[i] = draw_wave (rand, i);
  for (int i = 0; i < TOWNS; i++)
    {
      const QdCoordinates centre = draw_place (rand, 15);

      towns[i] = (Town){ centre.x, centre.y, g_rand_double_range (rand, 4, 11) };
    }

  g_string_printf (
      text,
      QD_SYNTHETIC_MARK
      " rain gauges made by Quadrant. These are not measurements.\n"
      "# The field has an exponential variogram: nugget %d; partial sill %d; range %d km.\n"
      "East (km),North (km),Rainfall (mm)\n",
      NUGGET, PARTIAL_SILL, (int) RANGE_KM);
  for (gint64 i = 0; i < (gint64) GAUGES * scale; i++)
    {
      const QdCoordinates place = place_gauge (rand, towns);

      append_rounded (text, place.x, 1e4, ',');
      append_rounded (text, place.y, 1e4, ',');
      append_rounded (text,
                      MAX (rainfall (waves, place) + sqrt (NUGGET) * qd_random_normal (rand), 1),
                      10, '\n');
    }

  return qd_file_write (path, text->str, text->len, error) ? g_strdupv ((char *[]){ path, NULL })
                                                           : NULL;
}
