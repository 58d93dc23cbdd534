/* The parameter table. A workload describes each setting once; the command-line option, its help,
 * the range check and the control in the window all come from that row. */

#pragma once

#include "qd-extent.h"

typedef enum
{
  QD_PARAM_FLAG,    /* gboolean */
  QD_PARAM_INT,     /* int */
  QD_PARAM_DOUBLE,  /* double */
  QD_PARAM_CHOICE,  /* int: an index into the choices */
  QD_PARAM_STRING,  /* char *, or NULL */
  QD_PARAM_PATH,    /* char * in the file system's encoding, or NULL */
  QD_PARAM_LIST,    /* GStrv, or NULL: each use of the option adds an item */
  QD_PARAM_PAIR,    /* two doubles: A,B */
  QD_PARAM_NUMBERS, /* QdNumbers: A,B,… or AxBx…, each within the range */
  QD_PARAM_SIZE,    /* QdSize: WxH */
  QD_PARAM_EXTENT,  /* QdExtent: XMIN,YMIN,XMAX,YMAX */
} QdParamType;

typedef enum
{
  QD_PARAM_RELOADS = 1 << 0,    /* changes how the files are read */
  QD_PARAM_PER_FILE = 1 << 1,   /* goes back to its initial value when another file is opened */
  QD_PARAM_SLIDER = 1 << 2,     /* worth sweeping by hand */
  QD_PARAM_REDRAWS = 1 << 3,    /* changes only how a result is drawn */
  QD_PARAM_PRESENTS = 1 << 4,   /* the same, but the presenter must work on the result again */
  QD_PARAM_IN_DEGREES = 1 << 5, /* an extent that may cross 180° or 360° */
  QD_PARAM_OF_PATHS = 1 << 6,   /* a list whose items name files */
  QD_PARAM_ARGUMENT = 1 << 7,   /* the command takes it before its files, not as an option */

  /* May have a third dimension. An int follows the field of such a size, and the lowest and highest
   * z follow that of an extent. They are 0 and NaN where there are two dimensions. */
  QD_PARAM_HAS_DEPTH = 1 << 8,
} QdParamFlags;

#define QD_PARAM_MAX_NUMBERS 32

typedef struct
{
  double values[QD_PARAM_MAX_NUMBERS]; /* those after the first @n are 0 */
  gsize n;
} QdNumbers;

/* What an int or a choice holds when it has no initial value and none was given. A double holds
 * NaN. */
#define QD_PARAM_UNSET (-1)

typedef struct
{
  const char *name;  /* on the command line */
  const char *label; /* in the window; translated when shown */
} QdParamChoice;

typedef struct
{
  const char *name;  /* the option, without its dashes */
  const char *label; /* translated when shown, like the help */
  const char *help;  /* NULL for a row that is no option */
  QdParamType type;
  gsize offset;
  const char *initial; /* as it would be typed; NULL leaves the value to be chosen from the data */
  const char *metavar;
  double min, max;
  const QdParamChoice *choices; /* ends with an empty one; for a string, only suggestions */
  QdParamFlags flags;

  /* Of a pair: refuses @numbers that do not suit, and the two NaN that a malformed @text gives. Of
   * more numbers, it is optional, and NaN follows the last. */
  gboolean (*check) (const double *numbers, const char *text, GError **error);
} QdParamSpec;

typedef struct
{
  const QdParamSpec *specs;
  guint n_specs;
  gsize size; /* of the struct that holds the values */
} QdParamTable;

#define QD_PARAM_TABLE(Type, specs)                                                                \
  {                                                                                                \
    specs, G_N_ELEMENTS (specs), sizeof (Type)                                                     \
  }

/* Walks over the rows of a table. */
#define QD_FOR_EACH_PARAM(spec, table)                                                             \
  for (const QdParamSpec *(spec) = (table)->specs; (spec) < (table)->specs + (table)->n_specs;     \
       (spec)++)

gpointer qd_params_new (const QdParamTable *table);
gpointer qd_params_copy (const QdParamTable *table, gconstpointer values);
void qd_params_free (const QdParamTable *table, gpointer values);

const QdParamSpec *qd_params_find (const QdParamTable *table, const char *name);

static inline gboolean
qd_param_names_files (const QdParamSpec *spec)
{
  return spec->type == QD_PARAM_PATH || (spec->flags & QD_PARAM_OF_PATHS);
}

/* Whether the row has one value in @a and @b. Unset values are equal. */
gboolean qd_param_equal (const QdParamSpec *spec, gconstpointer a, gconstpointer b);

/* Whether any row that has one of @flags differs. */
gboolean
qd_params_differ (const QdParamTable *table, gconstpointer a, gconstpointer b, QdParamFlags flags);

/* Gives the row in @to the value that it has in @from. */
void qd_param_copy (const QdParamSpec *spec, gpointer to, gconstpointer from);

/* To no value at all, whatever the initial one. */
void qd_param_unset (const QdParamSpec *spec, gpointer values);

/* Back to the initial value. */
void qd_param_reset (const QdParamSpec *spec, gpointer values);

/* Checks @text and stores it; on failure nothing changes. A list gains one item. */
gboolean
qd_param_parse (const QdParamSpec *spec, gpointer values, const char *text, GError **error);

/* The value as it would be typed, a list with spaces between its items; NULL when it is not set. */
char *qd_param_format (const QdParamSpec *spec, gconstpointer values);

/* The items of a list that qd_param_format () wrote. Those with spaces are in quotation marks. */
GStrv qd_param_split_list (const char *text);

/* Undoes qd_param_format (). NULL gives the initial value. */
gboolean
qd_param_replace (const QdParamSpec *spec, gpointer values, const char *text, GError **error);

/* "sph|exp|gau" for a choice, otherwise the placeholder for the option's argument. */
char *qd_param_describe_argument (const QdParamSpec *spec);

/* Parses exactly @count numbers separated by any of @separators. */
gboolean qd_parse_numbers (const char *text, const char *separators, double *numbers, guint count);
