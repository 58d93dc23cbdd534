#include "qd-netcdf-classic.h"

#include <glib/gstdio.h>
#include <netcdf.h>

typedef struct
{
  FILE *stream;
  int count_bytes, offset_bytes;
} Header;

static double
pad (double bytes)
{
  return 4 * ceil (bytes / 4);
}

static double
read_number (const Header *header, int bytes)
{
  double number = 0;

  for (int i = 0; i < bytes; i++)
    number = 256 * number + (guint8) getc (header->stream);
  return number;
}

static double
read_count (const Header *header)
{
  return read_number (header, header->count_bytes);
}

static double
read_type_size (const Header *header)
{
  static const int sizes[] = { 0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8 };
  const gsize type = read_number (header, 4);

  return type < G_N_ELEMENTS (sizes) ? sizes[type] : 0;
}

/* A count, and that many items of @size bytes. */
static void
skip_items (const Header *header, double size)
{
  const double bytes = pad (size * read_count (header));

  fseek (header->stream, MIN (bytes, G_MAXINT), SEEK_CUR);
}

static gint64
begin_list (const Header *header)
{
  double count;

  read_number (header, 4);
  count = read_count (header);
  return MIN (count, G_MAXINT);
}

static void
skip_attributes (const Header *header)
{
  for (gint64 n = begin_list (header); n > 0 && !feof (header->stream); n--)
    {
      skip_items (header, 1);
      skip_items (header, read_type_size (header));
    }
}

/* The dimension of records has a length of 0 here. */
static double
find_variables_end (const Header *header, const GArray *lengths, double n_records)
{
  double fixed_end = 0, record_end = 0, record_bytes = 0, last_bytes = 0;
  int n_in_record = 0;

  for (gint64 n = begin_list (header); n > 0 && !feof (header->stream); n--)
    {
      gboolean is_record = FALSE;
      double bytes = 1, n_dims, end;

      skip_items (header, 1);
      n_dims = read_count (header);
      for (int i = 0; i < MIN (n_dims, NC_MAX_VAR_DIMS); i++)
        {
          const double dim = read_count (header);
          const double length = dim < lengths->len ? g_array_index (lengths, double, (int) dim) : 1;

          is_record |= length == 0;
          bytes *= MAX (length, 1);
        }
      skip_attributes (header);
      bytes *= read_type_size (header);
      read_count (header);
      end = read_number (header, header->offset_bytes) + bytes;

      if (is_record)
        {
          record_end = MAX (record_end, end);
          record_bytes += pad (bytes);
          last_bytes = bytes;
          n_in_record++;
        }
      else
        fixed_end = MAX (fixed_end, end);
    }

  /* Records of a single variable are not padded. */
  record_end += (n_records - 1) * (n_in_record == 1 ? last_bytes : record_bytes);
  return n_records > 0 ? MAX (fixed_end, record_end) : fixed_end;
}

static double
find_data_end (FILE *stream)
{
  g_autoptr (GArray) lengths = g_array_new (FALSE, FALSE, sizeof (double));
  double n_records, end;
  char magic[4];
  Header header;

  if (fread (magic, sizeof magic, 1, stream) != 1 || memcmp (magic, "CDF", 3) != 0)
    return 0;

  header = (Header){ stream, magic[3] == 5 ? 8 : 4, magic[3] == 1 ? 4 : 8 };
  n_records = read_count (&header);
  for (gint64 n = begin_list (&header); n > 0 && !feof (stream); n--)
    {
      double length;

      skip_items (&header, 1);
      length = read_count (&header);
      g_array_append_val (lengths, length);
    }
  skip_attributes (&header);
  end = find_variables_end (&header, lengths, n_records);
  return feof (stream) ? INFINITY : end;
}

gboolean
qd_netcdf_is_cut_short (const char *path)
{
  FILE *stream = g_fopen (path, "rbe");
  GStatBuf status;
  gboolean is_short;
  double end;

  if (stream == NULL)
    return FALSE;

  /* In this order, because a running model writes a record before it counts it. */
  end = find_data_end (stream);
  is_short = fstat (fileno (stream), &status) == 0 && status.st_size < end;
  fclose (stream);
  return is_short;
}
