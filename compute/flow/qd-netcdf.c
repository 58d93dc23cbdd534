#include "qd-netcdf.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>

#include "qd-text.h"

#define MAX_GROUP_DEPTH 8

/* netCDF-C stops HDF5 from printing its errors, but only on the first thread that calls it. HDF5 is
 * looked up, not linked, because netCDF-C can be built without it. */
static void
silence_hdf5 (void)
{
  int (*set_reporter) (gint64 stack, gpointer function, gpointer data) =
      qd_netcdf_find_function ("H5Eset_auto2");

  set_reporter (0, NULL, NULL);
}

GRecMutexLocker *
qd_netcdf_lock (void)
{
  GRecMutexLocker *locker = g_rec_mutex_locker_new (&qd_netcdf_mutex);

  silence_hdf5 ();
  return locker;
}

gboolean
qd_netcdf_check (int status, GError **error)
{
  if (status == NC_ENOTNC)
    return qd_fail (error, QD_ERROR_INPUT, _ ("This is not a NetCDF file."));
  return status == NC_NOERR
         || qd_fail (error, QD_ERROR_INPUT, _ ("The file is damaged or cut short (%s)."),
                     nc_strerror (status));
}

static double
pad (double bytes)
{
  return 4 * ceil (bytes / 4);
}

static double
measure_attributes (int file, int id)
{
  double bytes = 8;
  char name[NC_MAX_NAME + 1];

  for (int i = 0; nc_inq_attname (file, id, i, name) == NC_NOERR; i++)
    {
      nc_type type = NC_BYTE;
      size_t length = 0, size = 0;

      nc_inq_att (file, id, name, &type, &length);
      nc_inq_type (file, type, NULL, &size);
      bytes += 12 + pad (strlen (name)) + pad ((double) length * size);
    }
  return bytes;
}

/* The least size of a file in the classic format with this header. */
static double
measure_classic (int file)
{
  double bytes = 24 + measure_attributes (file, NC_GLOBAL);
  char name[NC_MAX_NAME + 1];
  int n_dims, dims[NC_MAX_VAR_DIMS];
  nc_type type;

  for (int i = 0; nc_inq_dimname (file, i, name) == NC_NOERR; i++)
    bytes += 8 + pad (strlen (name));

  for (int id = 0; nc_inq_varndims (file, id, &n_dims) == NC_NOERR && n_dims <= NC_MAX_VAR_DIMS;
       id++)
    {
      size_t length = 0;
      double data;

      nc_inq_var (file, id, name, &type, NULL, dims, NULL);
      nc_inq_type (file, type, NULL, &length);
      data = length;
      for (int i = 0; i < n_dims && nc_inq_dimlen (file, dims[i], &length) == NC_NOERR; i++)
        data *= length;
      bytes += 20 + pad (strlen (name)) + 4 * n_dims + measure_attributes (file, id) + data;
    }
  return bytes;
}

/* The library reads zeros past the end of a classic file, which would look like still water. */
static gboolean
is_cut_short (int file, goffset size)
{
  int format = 0;

  nc_inq_format (file, &format);
  return format != NC_FORMAT_NETCDF4 && format != NC_FORMAT_NETCDF4_CLASSIC
         && size < measure_classic (file);
}

gboolean
qd_netcdf_open (const char *path, int *file, GError **error)
{
  /* The library takes "scheme://…" and "[option]…" for URLs. A resolved path is neither. */
  g_autofree char *resolved = realpath (path, NULL);
  GStatBuf info;
  int status;

  if (resolved == NULL || g_stat (resolved, &info) != 0 || g_access (resolved, R_OK) != 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("The file cannot be read: %s."), g_strerror (errno));
  if (!S_ISREG (info.st_mode))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("This is a stream, or a folder with no NetCDF files in it."));
  if (info.st_size == 0)
    return qd_fail (error, QD_ERROR_INPUT, _ ("The file is empty."));

  status = nc_open (resolved, NC_NOWRITE, file);
  if (status == NC_NOERR && is_cut_short (*file, info.st_size))
    {
      nc_close (*file);
      *file = -1;
      return qd_fail (error, QD_ERROR_INPUT,
                      _ ("The file is cut short: it ends at byte %s, before its data do."),
                      qd_label_count (info.st_size).text);
    }
  return qd_netcdf_check (status, error);
}

static void
free_variable (gpointer data)
{
  g_free (((QdVariable *) data)->name);
  g_free (data);
}

static void
add_variables (GPtrArray *variables, int file)
{
  QdVariable found = { .file = file };
  char name[NC_MAX_NAME + 1];

  for (; nc_inq_varndims (file, found.id, &found.n_dims) == NC_NOERR; found.id++)
    {
      if (found.n_dims > QD_VARIABLE_MAX_DIMS
          || nc_inq_var (file, found.id, name, &found.type, NULL, found.dims, NULL) != NC_NOERR
          || found.type == NC_CHAR || found.type >= NC_STRING)
        continue;
      for (int i = 0; i < found.n_dims; i++)
        nc_inq_dimlen (file, found.dims[i], &found.lengths[i]);
      found.name = g_utf8_make_valid (name, -1);
      g_ptr_array_add (variables, g_memdup2 (&found, sizeof found));
    }
}

static void
add_group (GPtrArray *variables, int group, int depth)
{
  g_autofree int *children = NULL;
  int n = 0;

  add_variables (variables, group);
  if (depth == MAX_GROUP_DEPTH || nc_inq_grps (group, &n, NULL) != NC_NOERR || n == 0)
    return;

  children = g_new0 (int, n);
  nc_inq_grps (group, NULL, children);
  for (int i = 0; i < n; i++)
    add_group (variables, children[i], depth + 1);
}

GPtrArray *
qd_netcdf_list_variables (int file)
{
  GPtrArray *variables = g_ptr_array_new_with_free_func (free_variable);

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

char *
qd_variable_dup_dim_name (const QdVariable *variable, int dim)
{
  char name[NC_MAX_NAME + 1] = "";

  if (dim >= 0)
    nc_inq_dimname (variable->file, dim, name);
  return g_utf8_make_valid (name, -1);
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
  for (int i = 0; nc_inq_attname (variable->file, variable->id, i, found->name) == NC_NOERR; i++)
    if (g_ascii_strcasecmp (found->name, name) == 0)
      return nc_inq_att (variable->file, variable->id, found->name, &found->type, &found->length)
             == NC_NOERR;
  return FALSE;
}

char *
qd_variable_dup_text (const QdVariable *variable, const char *attribute)
{
  g_autofree char *text = NULL;
  char *string = NULL;
  Attribute found;

  if (!find_attribute (variable, attribute, &found))
    return NULL;

  if (found.type == NC_CHAR && (text = g_try_malloc0 (found.length + 1)) != NULL)
    nc_get_att_text (variable->file, variable->id, found.name, text);
  else if (found.type == NC_STRING && found.length == 1
           && nc_get_att_string (variable->file, variable->id, found.name, &string) == NC_NOERR)
    {
      text = g_strdup (string);
      nc_free_string (1, &string);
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

gsize
qd_variable_get_numbers (const QdVariable *variable,
                         const char *attribute,
                         double *numbers,
                         gsize room)
{
  g_autofree char *text = qd_variable_dup_text (variable, attribute);
  Attribute found;

  if (text != NULL)
    return qd_text_to_double (text, numbers);
  if (!find_attribute (variable, attribute, &found) || found.length > room
      || nc_get_att_double (variable->file, variable->id, found.name, numbers) != NC_NOERR)
    return 0;
  return found.length;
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
  switch (type)
    {
    case NC_SHORT:
      return NC_FILL_SHORT;
    case NC_USHORT:
      return NC_FILL_USHORT;
    case NC_INT:
      return NC_FILL_INT;
    case NC_UINT:
      return NC_FILL_UINT;
    case NC_INT64:
      return (double) NC_FILL_INT64;
    case NC_FLOAT:
      return NC_FILL_FLOAT;
    case NC_DOUBLE:
      return NC_FILL_DOUBLE;
    default:
      return NAN;
    }
}

/* CF wants the valid range of packed integers in their own type. Given in floats, it is unpacked.
 */
static gboolean
has_unpacked_range (const QdVariable *variable)
{
  Attribute range;

  return variable->type != NC_FLOAT && variable->type != NC_DOUBLE
         && find_attribute (variable, "scale_factor", &range)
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

double *
qd_variable_read (const QdVariable *variable,
                  const size_t *start,
                  const size_t *count,
                  gboolean has_range,
                  GError **error)
{
  const Packing packing = find_packing (variable, has_range);
  g_autofree double *values = NULL;
  gsize n = 1;

  for (int i = 0; i < variable->n_dims; i++)
    if (!g_size_checked_mul (&n, n, count[i]))
      n = G_MAXSIZE;

  values = qd_try_alloc (MAX (n, 1), sizeof *values, error);
  if (values == NULL
      || (n > 0
          && !qd_netcdf_check (
              nc_get_vara_double (variable->file, variable->id, start, count, values), error)))
    return NULL;

  for (gsize i = 0; i < n; i++)
    values[i] = unpack (&packing, values[i]);
  return g_steal_pointer (&values);
}

double *
qd_variable_read_coordinate (const QdVariable *variable, GError **error)
{
  return qd_variable_read (variable, (size_t[QD_VARIABLE_MAX_DIMS]){ 0 }, variable->lengths, FALSE,
                           error);
}
