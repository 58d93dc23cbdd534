#include "qd-dictionary-read.h"

#include "qd-dictionary-csv.h"
#include "qd-encoding.h"
#include "qd-file.h"
#include "qd-xtce.h"

#define SNIFFED_BYTES 8192
#define MAX_XTCE_MEGABYTES 256

/* The start of a text in lower case, with only its ASCII left, whatever its encoding. */
static char *
squeeze_head (const guint8 *head, gsize size)
{
  GString *text = g_string_new (NULL);

  size = MIN (size, SNIFFED_BYTES);
  if (qd_text_sniff (head, size))
    for (gsize i = 0; i < size; i++)
      if (g_ascii_isgraph (head[i]))
        g_string_append_c (text, g_ascii_tolower (head[i]));
  return g_string_free (text, FALSE);
}

gboolean
qd_dictionary_sniff (const guint8 *head, gsize size)
{
  g_autofree char *text = squeeze_head (head, size);

  return text[0] == '<' ? strstr (text, "spacesystem") != NULL
                        : g_regex_match_simple ("(?=.*data[-_]?type)(?=.*bit[-_]?length)", text,
                                                G_REGEX_ANCHORED, 0);
}

static gboolean
is_xml (GBytes *bytes)
{
  g_autofree char *text = squeeze_head (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));

  return text[0] == '<';
}

guint
qd_dictionary_get_max_megabytes (GBytes *head)
{
  return is_xml (head) ? MAX_XTCE_MEGABYTES : QD_MAX_FILE_MEGABYTES;
}

/* The built-in dictionary knows only the primary header, and so fits every packet. */
static void
add_primary_header (QdDictionary *dictionary)
{
  static const QdParameterType count_type = { .bits = 14 };
  static const QdParameterType length_type = {
    .bits = 16, .unit = "B", .curve = { QD_CURVE_POLYNOMIAL, .first_number = 1, .n_numbers = 2 }
  };
  QdParameter *parameters = qd_dictionary_make (dictionary, QdParameter, 2);
  QdEntry *entries = qd_dictionary_make (dictionary, QdEntry, 2);

  qd_dictionary_add_numbers (dictionary, QD_CURVE_POLYNOMIAL, (double[]){ 7, 1 }, 2);
  parameters[0] = (QdParameter){ "SEQUENCE_COUNT", _ ("The sequence count in the primary header"),
                                 &count_type };
  parameters[1] =
      (QdParameter){ "PACKET_LENGTH", _ ("The length of the whole packet"), &length_type };
  entries[0] = (QdEntry){ &parameters[0], .bit_offset = { 18 } };
  entries[1] = (QdEntry){ &parameters[1] };

  dictionary->first_root = qd_dictionary_make (dictionary, QdContainer, 1);
  *dictionary->first_root = (QdContainer){ "PrimaryHeader", .entries = entries, .n_entries = 2 };
}

QdDictionary *
qd_dictionary_read (const GArray *all,
                    const QdDictionaryOptions *options,
                    QdJob *job,
                    GError **error)
{
  const QdDictionaryFile *files = (const QdDictionaryFile *) all->data, *table = NULL;
  g_autoptr (QdDictionary) dictionary = qd_dictionary_new ();
  g_autoptr (GArray) documents = g_array_new (FALSE, FALSE, sizeof *files);
  g_auto (GStrv) names = g_new0 (char *, all->len + 1);
  const QdDictionaryBuilder builder = { dictionary, options, job };

  for (guint i = 0; i < all->len; i++)
    {
      names[i] = g_filename_display_basename (files[i].path);
      if (is_xml (files[i].bytes))
        g_array_append_val (documents, files[i]);
      else if (table == NULL)
        table = &files[i];
      else
        return qd_fail_null (
            error, QD_ERROR_INPUT,
            _ ("%s and %s are both CSV dictionaries. Each needs an APID of its own, and only one can be given."),
            names[table - files], names[i]);
    }
  dictionary->given_apid = options->apid;
  dictionary->fits_every_apid = options->fits_every_apid;
  if (all->len == 0)
    add_primary_header (dictionary);
  else
    dictionary->name = qd_dictionary_keep (dictionary, g_strjoinv (", ", names));
  if (documents->len > 0 && !qd_xtce_read (&builder, documents, error))
    return NULL;
  if (table != NULL && !qd_csv_read (&builder, *table, error))
    {
      qd_file_prefix_error (error, table->path);
      return NULL;
    }
  return g_steal_pointer (&dictionary);
}
