/* The header follows the grammar in "NetCDF File Format Specifications", with CDF-5's wider counts.
 */

#include "qd-netcdf-writer.h"

#include "qd-output.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define TAG_DIMENSIONS 10
#define TAG_VARIABLES 11
#define TAG_ATTRIBUTES 12
#define ALIGNMENT 4

typedef struct
{
  const char *name;
  guint64 length;
} Dimension;

typedef struct
{
  const char *name;
  QdNetcdfType type;
  gsize count;
  const char *values;
} Attribute;

/* Of the writer's attributes. */
typedef struct
{
  guint first, count;
} AttributeList;

typedef struct
{
  const char *name;
  QdNetcdfType type;
  guint first_dimension, n_dimensions; /* in the writer's shapes */
  AttributeList attributes;
  guint64 n_values, offset; /* from the end of the header */
  GString *appended;
} Variable;

struct _QdNetcdfWriter
{
  GStringChunk *bytes; /* of names and attributes */
  GArray *dimensions, *attributes, *variables, *shapes;
  AttributeList global;
  gboolean is_cdf5;
  double data_size; /* which can be more than any file holds */

  QdOutput *output;
  guint64 header_size;
};

QdNetcdfWriter *
qd_netcdf_writer_new (void)
{
  QdNetcdfWriter *writer = g_new (QdNetcdfWriter, 1);

  *writer =
      (QdNetcdfWriter){ g_string_chunk_new (4096), g_array_new (FALSE, FALSE, sizeof (Dimension)),
                        g_array_new (FALSE, FALSE, sizeof (Attribute)),
                        g_array_new (FALSE, FALSE, sizeof (Variable)),
                        g_array_new (FALSE, FALSE, sizeof (guint)) };
  return writer;
}

void
qd_netcdf_writer_free (QdNetcdfWriter *writer)
{
  for (guint i = 0; i < writer->variables->len; i++)
    g_string_free (g_array_index (writer->variables, Variable, i).appended, TRUE);
  g_string_chunk_free (writer->bytes);
  g_array_unref (writer->dimensions);
  g_array_unref (writer->attributes);
  g_array_unref (writer->variables);
  g_array_unref (writer->shapes);
  g_clear_pointer (&writer->output, qd_output_free);
  g_free (writer);
}

long double
qd_netcdf_type_get_default_fill (QdNetcdfType type)
{
  const long double n_values = ldexpl (1, 8 * (int) qd_netcdf_type_get_size (type));

  return type == QD_NETCDF_INT64    ? 2 - n_values / 2
         : type == QD_NETCDF_UINT64 ? n_values - 2
         : type >= QD_NETCDF_UBYTE  ? n_values - 1
                                    : 1 - n_values / 2;
}

void
qd_netcdf_store (gpointer place, long double value, QdNetcdfType type)
{
  if (type == QD_NETCDF_FLOAT)
    qd_netcdf_store_float (place, value);
  else if (type == QD_NETCDF_DOUBLE)
    qd_netcdf_store_double (place, value);
  else
    qd_netcdf_store_integer (place, value < 0 ? (guint64) (gint64) value : (guint64) value,
                             qd_netcdf_type_get_size (type));
}

guint
qd_netcdf_writer_add_dimension (QdNetcdfWriter *writer, const char *name, guint64 length)
{
  g_array_append_val (writer->dimensions,
                      ((Dimension){ g_string_chunk_insert (writer->bytes, name), length }));
  return writer->dimensions->len - 1;
}

static double
measure_variable (QdNetcdfType type, double n_values)
{
  return ALIGNMENT * ceil (n_values * qd_netcdf_type_get_size (type) / ALIGNMENT);
}

static Variable *
get_variable (const QdNetcdfWriter *writer, guint index)
{
  return &g_array_index (writer->variables, Variable, index);
}

guint
qd_netcdf_writer_add_variable (QdNetcdfWriter *writer,
                               const char *name,
                               QdNetcdfType type,
                               const guint *dimensions,
                               guint n_dimensions)
{
  double n_values = 1;

  /* A length of 0 marks the dimension of records, of which one is laid out and none counted. */
  for (guint i = 0; i < n_dimensions; i++)
    n_values *= MAX (g_array_index (writer->dimensions, Dimension, dimensions[i]).length, 1);
  g_array_append_val (writer->variables, ((Variable){ g_string_chunk_insert (writer->bytes, name),
                                                      type,
                                                      writer->shapes->len,
                                                      n_dimensions,
                                                      { writer->attributes->len },
                                                      MIN (n_values, 0x1p53),
                                                      MIN (writer->data_size, 0x1p53),
                                                      g_string_new (NULL) }));
  g_array_append_vals (writer->shapes, dimensions, n_dimensions);
  writer->data_size += measure_variable (type, n_values);
  writer->is_cdf5 |= type >= QD_NETCDF_UBYTE || measure_variable (type, n_values) >= G_MAXINT32;
  return writer->variables->len - 1;
}

static void
add_attribute (QdNetcdfWriter *writer, Attribute attribute)
{
  const guint n_variables = writer->variables->len;

  attribute.name = g_string_chunk_insert_const (writer->bytes, attribute.name);
  attribute.values = g_string_chunk_insert_len (
      writer->bytes, attribute.values, attribute.count * qd_netcdf_type_get_size (attribute.type));
  g_array_append_val (writer->attributes, attribute);
  (n_variables > 0 ? &get_variable (writer, n_variables - 1)->attributes : &writer->global)
      ->count++;
  writer->is_cdf5 |= attribute.type >= QD_NETCDF_UBYTE;
}

void
qd_netcdf_writer_add_text (QdNetcdfWriter *writer, const char *name, const char *text)
{
  if (text != NULL)
    add_attribute (writer, (Attribute){ name, QD_NETCDF_CHAR, strlen (text), text });
}

guint
qd_netcdf_writer_define (QdNetcdfWriter *writer,
                         const char *name,
                         QdNetcdfType type,
                         const guint *dimensions,
                         guint n_dimensions,
                         ...)
{
  const guint variable =
      qd_netcdf_writer_add_variable (writer, name, type, dimensions, n_dimensions);
  va_list texts;

  va_start (texts, n_dimensions);
  for (const char *attribute; (attribute = va_arg (texts, const char *)) != NULL;)
    qd_netcdf_writer_add_text (writer, attribute, va_arg (texts, const char *));
  va_end (texts);
  return variable;
}

void
qd_netcdf_writer_append (QdNetcdfWriter *writer, double value)
{
  const Variable *last = get_variable (writer, writer->variables->len - 1);
  char bytes[sizeof value];

  qd_netcdf_store (bytes, value, last->type);
  g_string_append_len (last->appended, bytes, qd_netcdf_type_get_size (last->type));
}

void
qd_netcdf_writer_add_numbers (QdNetcdfWriter *writer,
                              const char *name,
                              QdNetcdfType type,
                              const long double *numbers,
                              gsize n_numbers)
{
  const guint size = qd_netcdf_type_get_size (type);
  g_autofree char *values = g_malloc_n (n_numbers, size);

  for (gsize i = 0; i < n_numbers; i++)
    qd_netcdf_store (values + i * size, numbers[i], type);
  if (n_numbers > 0)
    add_attribute (writer, (Attribute){ name, type, n_numbers, values });
}

typedef struct
{
  const QdNetcdfWriter *writer;
  GString *bytes;
} Header;

static void
append_integer (Header *header, guint64 value, guint size)
{
  char bytes[sizeof value];

  qd_netcdf_store_integer (bytes, value, size);
  g_string_append_len (header->bytes, bytes, size);
}

static void
append_count (Header *header, guint64 count)
{
  append_integer (header, count, header->writer->is_cdf5 ? 8 : 4);
}

static void
append_items (Header *header, const char *items, gsize count, gsize size)
{
  append_count (header, count);
  g_string_append_len (header->bytes, items, count * size);
  while (header->bytes->len % ALIGNMENT != 0)
    g_string_append_c (header->bytes, '\0');
}

static void
append_name (Header *header, const char *name)
{
  append_items (header, name, strlen (name), 1);
}

static void
begin_list (Header *header, guint tag, guint count)
{
  append_integer (header, count > 0 ? tag : 0, 4);
  append_count (header, count);
}

static void
append_attributes (Header *header, AttributeList list)
{
  begin_list (header, TAG_ATTRIBUTES, list.count);
  for (guint i = list.first; i < list.first + list.count; i++)
    {
      const Attribute *attribute = &g_array_index (header->writer->attributes, Attribute, i);

      append_name (header, attribute->name);
      append_integer (header, attribute->type, 4);
      append_items (header, attribute->values, attribute->count,
                    qd_netcdf_type_get_size (attribute->type));
    }
}

static void
append_variable (Header *header, const Variable *variable)
{
  const QdNetcdfWriter *writer = header->writer;

  append_name (header, variable->name);
  append_count (header, variable->n_dimensions);
  for (guint i = 0; i < variable->n_dimensions; i++)
    append_count (header, g_array_index (writer->shapes, guint, variable->first_dimension + i));
  append_attributes (header, variable->attributes);
  append_integer (header, variable->type, 4);
  append_count (header, measure_variable (variable->type, variable->n_values));
  append_integer (header, writer->header_size + variable->offset, 8);
}

static GString *
encode_header (const QdNetcdfWriter *writer, GString *bytes)
{
  Header header = { writer, g_string_assign (bytes, writer->is_cdf5 ? "CDF\5" : "CDF\2") };

  append_count (&header, 0); /* of records */
  begin_list (&header, TAG_DIMENSIONS, writer->dimensions->len);
  for (guint i = 0; i < writer->dimensions->len; i++)
    {
      append_name (&header, g_array_index (writer->dimensions, Dimension, i).name);
      append_count (&header, g_array_index (writer->dimensions, Dimension, i).length);
    }
  append_attributes (&header, writer->global);
  begin_list (&header, TAG_VARIABLES, writer->variables->len);
  for (guint i = 0; i < writer->variables->len; i++)
    append_variable (&header, get_variable (writer, i));
  return bytes;
}

static gboolean
write_at (QdNetcdfWriter *writer, guint64 offset, const char *bytes, gsize size, GError **error)
{
  return qd_output_write_at (writer->output, offset, bytes, size)
         || qd_output_check (writer->output, error);
}

gboolean
qd_netcdf_writer_open (QdNetcdfWriter *writer, const char *path, GError **error)
{
  g_autoptr (GString) header = g_string_new (NULL);
  int descriptor;
  off_t size;

  if (writer->data_size >= 0x1p53)
    return qd_output_fail (path, g_strerror (EFBIG), error);
  if ((writer->output = qd_output_new (path, error)) == NULL
      || (descriptor = qd_output_get_descriptor (writer->output, error)) < 0)
    return FALSE;

  /* The header holds offsets that depend on its own size. */
  writer->header_size = encode_header (writer, header)->len;
  encode_header (writer, header);

  /* Blocks that are set aside are written faster, and a full disk shows at once. Not every file
   * system can do that. */
  size = writer->header_size + (guint64) writer->data_size;
  if (fallocate (descriptor, 0, 0, size) != 0
      && (errno == ENOSPC || ftruncate (descriptor, size) != 0))
    return qd_output_fail (path, g_strerror (errno), error);
  for (guint i = 0; i < writer->variables->len; i++)
    {
      const Variable *variable = get_variable (writer, i);

      qd_output_write_at (writer->output, writer->header_size + variable->offset,
                          variable->appended->str, variable->appended->len);
    }
  return write_at (writer, 0, header->str, header->len, error);
}

gboolean
qd_netcdf_writer_put (QdNetcdfWriter *writer,
                      guint variable,
                      guint64 first,
                      gsize count,
                      gconstpointer values,
                      GError **error)
{
  const Variable *target = get_variable (writer, variable);
  const guint size = qd_netcdf_type_get_size (target->type);

  g_return_val_if_fail (first + count <= target->n_values, FALSE);

  return write_at (writer, writer->header_size + target->offset + first * size, values,
                   count * size, error);
}

gboolean
qd_netcdf_writer_commit (QdNetcdfWriter *writer, GError **error)
{
  return qd_output_commit (writer->output, error);
}
