#include "qd-netcdf-variable.h"

#include "qd-alloc.h"
#include <errno.h>

#include "qd-text.h"

#define MAX_GROUP_DEPTH 8

static void
free_variable (gpointer data)
{
  QdVariable *variable = data;

  for (int i = 0; i < variable->n_dims; i++)
    g_free (variable->dim_names[i]);
  g_free (variable->name);
  g_free (variable);
}

void
qd_netcdf_add_copy (GPtrArray *variables, const QdVariable *variable)
{
  QdVariable *copy = g_memdup2 (variable, sizeof *variable);

  copy->name = g_strdup (variable->name);
  for (int i = 0; i < variable->n_dims; i++)
    copy->dim_names[i] = g_strdup (variable->dim_names[i]);
  g_ptr_array_add (variables, copy);
}

static void
add_variables (GPtrArray *variables, int file)
{
  QdVariable found = { .file = file };
  char name[NC_MAX_NAME + 1];

  for (; netcdf.nc_inq_varndims (file, found.id, &found.n_dims) == NC_NOERR; found.id++)
    {
      if (found.n_dims > QD_VARIABLE_MAX_DIMS
          || netcdf.nc_inq_var (file, found.id, name, &found.type, NULL, found.dims, NULL)
                 != NC_NOERR
          || found.type == NC_CHAR || found.type >= NC_STRING)
        continue;
      found.name = g_utf8_make_valid (name, -1);
      for (int i = 0; i < found.n_dims; i++)
        {
          netcdf.nc_inq_dimlen (file, found.dims[i], &found.lengths[i]);
          netcdf.nc_inq_dimname (file, found.dims[i], name);
          found.dim_names[i] = g_utf8_make_valid (name, -1);
        }
      g_ptr_array_add (variables, g_memdup2 (&found, sizeof found));
    }
}

static void
add_group (GPtrArray *variables, int group, int depth)
{
  g_autofree int *children = NULL;
  int n = 0;

  add_variables (variables, group);
  if (depth == MAX_GROUP_DEPTH || netcdf.nc_inq_grps (group, &n, NULL) != NC_NOERR || n == 0)
    return;

  children = g_new0 (int, n);
  netcdf.nc_inq_grps (group, NULL, children);
  for (int i = 0; i < n; i++)
    add_group (variables, children[i], depth + 1);
}

/* A store has dimensions only by name. */
static void
add_arrays (GPtrArray *variables, int file, const QdStore *store)
{
  for (guint id = 0; id < store->arrays->len; id++)
    {
      const QdStoreArray *array = store->arrays->pdata[id];
      QdVariable found = { file, id, array->name,
                           array->is_integer ? NC_INT64
                           : array->is_float ? NC_FLOAT
                                             : NC_DOUBLE,
                           array->n_dims };

      for (int i = 0; i < array->n_dims; i++)
        {
          g_autofree char *key = g_strdup_printf ("%s %zu", array->dim_names[i], array->lengths[i]);

          found.dims[i] = g_quark_from_string (key);
          found.lengths[i] = array->lengths[i];
          found.dim_names[i] = array->dim_names[i];
        }
      qd_netcdf_add_copy (variables, &found);
    }
}

GPtrArray *
qd_netcdf_list_variables (int file)
{
  GPtrArray *variables = g_ptr_array_new_with_free_func (free_variable);

  if (qd_netcdf_find_store (file) != NULL)
    add_arrays (variables, file, qd_netcdf_find_store (file));
  else
    add_group (variables, file, 0);
  return variables;
}

const QdVariable *
qd_netcdf_find_variable (const GPtrArray *variables, const char *name)
{
  const QdVariable *alike = NULL;

  for (guint i = 0; i < variables->len; i++)
    {
      const QdVariable *variable = variables->pdata[i];

      if (g_str_equal (variable->name, name))
        return variable;
      if (alike == NULL && g_ascii_strcasecmp (variable->name, name) == 0)
        alike = variable;
    }
  return alike;
}

gboolean
qd_netcdf_find_holder (int file, const char *name, QdVariable *holder)
{
  const QdStore *store = qd_netcdf_find_store (file);

  for (*holder = (QdVariable){ file }; store != NULL && holder->id < (int) store->arrays->len;
       holder->id++)
    if (g_str_equal (((const QdStoreArray *) store->arrays->pdata[holder->id])->name, name))
      return TRUE;
  return netcdf.nc_inq_varid (file, name, &holder->id) == NC_NOERR;
}

GStrv
qd_netcdf_read_texts (int file, const char *name, gsize n_rows)
{
  g_autofree char *table = NULL;
  size_t count[2] = { 0 };
  QdVariable found;
  GStrv rows;

  if (!qd_netcdf_find_holder (file, name, &found)
      || netcdf.nc_inq_varndims (file, found.id, &found.n_dims) != NC_NOERR || found.n_dims != 2
      || netcdf.nc_inq_var (file, found.id, NULL, &found.type, NULL, found.dims, NULL) != NC_NOERR)
    return NULL;
  for (int i = 0; i < 2; i++)
    netcdf.nc_inq_dimlen (file, found.dims[i], &count[i]);
  if (found.type != NC_CHAR || count[0] != n_rows || count[1] > NC_MAX_NAME
      || (table = g_try_malloc_n (n_rows, count[1])) == NULL
      || netcdf.nc_get_vara (file, found.id, (size_t[2]){ 0 }, count, table) != NC_NOERR)
    return NULL;

  rows = g_new0 (char *, n_rows + 1);
  for (gsize i = 0; i < n_rows; i++)
    rows[i] = g_strndup (table + i * count[1], count[1]);
  return rows;
}

int
qd_variable_find_dim (const QdVariable *variable, int dim)
{
  for (int i = 0; i < variable->n_dims; i++)
    if (variable->dims[i] == dim)
      return i;
  return -1;
}

typedef struct
{
  char name[NC_MAX_NAME + 1];
  nc_type type;
  size_t length;
} Attribute;

static gboolean
find_attribute (const QdVariable *variable, const char *name, Attribute *found)
{
  for (int i = 0; netcdf.nc_inq_attname (variable->file, variable->id, i, found->name) == NC_NOERR;
       i++)
    if (g_ascii_strcasecmp (found->name, name) == 0)
      return netcdf.nc_inq_att (variable->file, variable->id, found->name, &found->type,
                                &found->length)
             == NC_NOERR;
  return FALSE;
}

char *
qd_variable_dup_text (const QdVariable *variable, const char *attribute)
{
  const QdStore *store = qd_netcdf_find_store (variable->file);
  g_autofree char *text = NULL;
  char *string = NULL;
  Attribute found;

  if (store != NULL)
    text = g_strdup (
        qd_store_get_text (variable->id == NC_GLOBAL
                               ? store->attributes
                               : ((QdStoreArray *) store->arrays->pdata[variable->id])->attributes,
                           attribute));
  else if (!find_attribute (variable, attribute, &found))
    return NULL;
  else if (found.type == NC_CHAR && (text = g_try_malloc0 (found.length + 1)) != NULL)
    netcdf.nc_get_att_text (variable->file, variable->id, found.name, text);
  else if (found.type == NC_STRING && found.length == 1
           && netcdf.nc_get_att_string (variable->file, variable->id, found.name, &string)
                  == NC_NOERR)
    {
      text = g_strdup (string);
      netcdf.nc_free_string (1, &string);
    }
  return text != NULL && *g_strstrip (text) != '\0' ? g_utf8_make_valid (text, -1) : NULL;
}

char *
qd_variable_dup_units (const QdVariable *variable)
{
  char *units = qd_variable_dup_text (variable, "units");

  return units != NULL ? units : qd_variable_dup_text (variable, "unit");
}

gboolean
qd_variable_text_is (const QdVariable *variable, const char *attribute, const char *words)
{
  g_autofree char *text = qd_variable_dup_text (variable, attribute);

  return text != NULL && qd_text_is_one_of (text, words);
}

gboolean
qd_variable_lists (const QdVariable *variable, const char *attribute, const char *name)
{
  g_autofree char *names = qd_variable_dup_text (variable, attribute);

  return names != NULL && qd_text_is_one_of (name, g_strdelimit (names, ",", ' '));
}

/* Some producers write a list as text, such as "1b, 2b, 4b". */
static gsize
parse_numbers (const char *text, double *numbers, gsize room)
{
  gsize n = 0;

  for (char *end; *text != '\0' && n < room; text = end + strspn (end, "bf, "))
    {
      const double number = g_ascii_strtod (text, &end);

      if (end == text)
        break;
      numbers[n++] = number;
    }
  return n;
}

gsize
qd_variable_get_numbers (const QdVariable *variable,
                         const char *attribute,
                         double *numbers,
                         gsize room)
{
  g_autofree char *text = qd_variable_dup_text (variable, attribute);
  Attribute found;

  if (text != NULL)
    return parse_numbers (text, numbers, room);
  if (!find_attribute (variable, attribute, &found) || found.length > room
      || netcdf.nc_get_att_double (variable->file, variable->id, found.name, numbers) != NC_NOERR)
    return 0;
  return found.length;
}

double
qd_variable_get_number (const QdVariable *variable, const char *attribute, double fallback)
{
  qd_variable_get_numbers (variable, attribute, &fallback, 1);
  return fallback;
}

typedef struct
{
  double fills[QD_VARIABLE_MAX_FILLS + 1];
  gsize n_fills;
  double valid[2];
  gboolean valid_is_unpacked;
  double modulus; /* what a negative stored value lacks, in a type that is meant to be unsigned */
  double scale, offset;
} Packing;

static double
get_default_fill (nc_type type)
{
  static const double fills[NC_STRING] = {
    [NC_SHORT] = NC_FILL_SHORT,  [NC_USHORT] = NC_FILL_USHORT,        [NC_INT] = NC_FILL_INT,
    [NC_UINT] = NC_FILL_UINT,    [NC_INT64] = (double) NC_FILL_INT64, [NC_FLOAT] = NC_FILL_FLOAT,
    [NC_DOUBLE] = NC_FILL_DOUBLE
  };

  return type < NC_STRING && fills[type] != 0 ? fills[type] : NAN;
}

/* CF wants the valid range of packed integers in their own type. Given in floats, it is unpacked.
 */
static gboolean
has_unpacked_range (const QdVariable *variable)
{
  g_autofree char *text = qd_variable_dup_text (variable, "valid_range"),
                  *top = qd_variable_dup_text (variable, "valid_max");
  Attribute range;

  if (variable->type == NC_FLOAT || variable->type == NC_DOUBLE)
    return FALSE;
  if (text != NULL || top != NULL)
    return strchr (text != NULL ? text : top, '.') != NULL;
  return find_attribute (variable, "scale_factor", &range)
         && (find_attribute (variable, "valid_range", &range)
             || find_attribute (variable, "valid_max", &range))
         && (range.type == NC_FLOAT || range.type == NC_DOUBLE);
}

static Packing
find_packing (const QdVariable *variable, gboolean has_range)
{
  Packing packing = { { get_default_fill (variable->type) },
                      .valid = { -G_MAXDOUBLE, G_MAXDOUBLE },
                      .scale = 1 };

  qd_variable_get_numbers (variable, "_FillValue", packing.fills, 1);
  packing.n_fills = 1
                    + qd_variable_get_numbers (variable, "missing_value", packing.fills + 1,
                                               QD_VARIABLE_MAX_FILLS);
  qd_variable_get_numbers (variable, "scale_factor", &packing.scale, 1);
  qd_variable_get_numbers (variable, "add_offset", &packing.offset, 1);

  if (has_range && qd_variable_get_numbers (variable, "valid_range", packing.valid, 2) == 0)
    {
      qd_variable_get_numbers (variable, "valid_min", &packing.valid[0], 1);
      qd_variable_get_numbers (variable, "valid_max", &packing.valid[1], 1);
    }
  packing.valid_is_unpacked = has_unpacked_range (variable);

  if (qd_variable_text_is (variable, "_Unsigned", "true"))
    packing.modulus = variable->type == NC_BYTE    ? 0x1p8
                      : variable->type == NC_SHORT ? 0x1p16
                      : variable->type == NC_INT   ? 0x1p32
                                                   : 0;
  if (packing.valid[1] < 0)
    packing.valid[1] += packing.modulus;

  /* A fill value written as a double must still match the float that it was stored as. */
  for (gsize i = 0; i < packing.n_fills && variable->type == NC_FLOAT; i++)
    if (fabs (packing.fills[i]) <= G_MAXFLOAT)
      packing.fills[i] = (float) packing.fills[i];
  return packing;
}

static double
unpack (const Packing *packing, double stored)
{
  const double whole = stored < 0 ? stored + packing->modulus : stored;
  const double value = whole * packing->scale + packing->offset;
  const double checked = packing->valid_is_unpacked ? value : whole;

  for (gsize i = 0; i < packing->n_fills; i++)
    if (stored == packing->fills[i])
      return NAN;
  return checked >= packing->valid[0] && checked <= packing->valid[1] ? value : NAN;
}

/* The name or the number of @variable's highest filter. HDF5's own have the lowest. */
static char *
name_filter (const QdVariable *variable)
{
  static const struct
  {
    unsigned id;
    const char *name;
  } known[] = { { 4, "szip" },      { 307, "bzip2" }, { 32000, "LZF" },
                { 32001, "Blosc" }, { 32004, "LZ4" }, { 32015, "Zstandard" } };
  g_autofree unsigned *ids = NULL;
  unsigned id = 0;
  size_t n = 0;

  netcdf.nc_inq_var_filter_ids (variable->file, variable->id, &n, NULL);
  ids = g_new0 (unsigned, n + 1);
  netcdf.nc_inq_var_filter_ids (variable->file, variable->id, NULL, ids);
  for (size_t i = 0; i < n; i++)
    id = MAX (id, ids[i]);
  for (guint i = 0; i < G_N_ELEMENTS (known); i++)
    if (known[i].id == id)
      return g_strdup (known[i].name);
  return g_strdup_printf ("%u", id);
}

/* The size of the usual types of large arrays, or 0. These are read as they are and widened here,
 * because the library would do that on one thread. */
static gsize
get_narrow_size (nc_type type)
{
  return type == NC_SHORT                     ? sizeof (gint16)
         : type == NC_INT || type == NC_FLOAT ? sizeof (gint32)
                                              : 0;
}

static inline double
widen (nc_type type, gconstpointer narrow, gsize i)
{
  if (type == NC_FLOAT)
    return ((const float *) narrow)[i];
  return type == NC_INT ? ((const gint32 *) narrow)[i] : ((const gint16 *) narrow)[i];
}

/* Into @narrow, unless that is NULL. */
static gboolean
read_stored (const QdVariable *variable,
             const size_t *start,
             const size_t *count,
             gpointer narrow,
             double *values,
             GError **error)
{
  const QdStore *store = qd_netcdf_find_store (variable->file);
  const QdStoreArray *array = store != NULL ? store->arrays->pdata[variable->id] : NULL;
  g_autofree char *filter = NULL;
  int status;

  if (array != NULL)
    return array->read (array, start, count, values, error);

  errno = 0;
  status = narrow != NULL
               ? netcdf.nc_get_vara (variable->file, variable->id, start, count, narrow)
               : netcdf.nc_get_vara_double (variable->file, variable->id, start, count, values);
  if (status != NC_ENOFILTER)
    return qd_netcdf_check (status, error);

  filter = name_filter (variable);
  return qd_fail (
      error, QD_ERROR_INPUT,
      _ ("“%s” is compressed with the HDF5 filter %s, whose plugin is not installed. Install it, and name its folder in HDF5_PLUGIN_PATH."),
      variable->name, filter);
}

double *
qd_variable_read (const QdVariable *variable,
                  const size_t *start,
                  const size_t *count,
                  gboolean has_range,
                  int threads,
                  GError **error)
{
  const Packing packing = find_packing (variable, has_range);
  const gsize narrow_size =
      qd_netcdf_find_store (variable->file) == NULL ? get_narrow_size (variable->type) : 0;
  g_autofree double *values = NULL;
  g_autofree gpointer narrow = NULL;
  gsize n = 1;

  for (int i = 0; i < variable->n_dims; i++)
    if (!g_size_checked_mul (&n, n, count[i]))
      n = G_MAXSIZE;

  values = qd_try_alloc_unfilled (n, sizeof *values, error);
  if (values == NULL
      || (narrow_size > 0 && (narrow = qd_try_alloc_unfilled (n, narrow_size, error)) == NULL)
      || (n > 0 && !read_stored (variable, start, count, narrow, values, error)))
    return NULL;

#pragma omp parallel for num_threads(threads)
  for (gsize i = 0; i < n; i++)
    values[i] = unpack (&packing, narrow != NULL ? widen (variable->type, narrow, i) : values[i]);
  return g_steal_pointer (&values);
}

double *
qd_variable_read_coordinate (const QdVariable *variable, GError **error)
{
  return qd_variable_read (variable, (size_t[QD_VARIABLE_MAX_DIMS]){ 0 }, variable->lengths, FALSE,
                           1, error);
}
