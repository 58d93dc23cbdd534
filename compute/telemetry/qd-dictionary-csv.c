/* ccsdspy's packet definitions: one row for each field of one APID. */

#include "qd-dictionary-private.h"

#include "qd-reassembler.h"
#include "qd-table.h"
#include "qd-text.h"

typedef struct
{
  int name, type, length, offset;
} Columns;

static gboolean
read_bits (const QdTable *table, guint row, int column, guint32 *bits, GError **error)
{
  double value;

  if (qd_table_get_number (table, row, column, &value) != QD_CELL_NUMBER || value < 0
      || value > QD_MAX_FIELD_BITS || value != floor (value))
    return qd_fail (error, QD_ERROR_INPUT, _ ("Line %u: “%s” is not a number of bits."),
                    qd_table_get_line (table, row), qd_table_get_text (table, row, column));
  *bits = value;
  return TRUE;
}

static gboolean
set_type (QdParameterType *type, const char *name)
{
  if (qd_text_is_one_of (name, "str fill"))
    {
      type->kind = qd_text_is_one_of (name, "str") ? QD_KIND_TEXT : QD_KIND_BINARY;
      return TRUE;
    }
  if (qd_text_is_one_of (name, "float"))
    {
      type->encoding = QD_ENCODING_IEEE_754;
      return type->bits == 32 || type->bits == 64;
    }
  type->encoding =
      qd_text_is_one_of (name, "int") ? QD_ENCODING_TWOS_COMPLEMENT : QD_ENCODING_UNSIGNED;
  return qd_text_is_one_of (name, "int uint") && type->bits >= 1 && type->bits <= 64;
}

static gboolean
read_field (QdDictionary *dictionary,
            const QdTable *table,
            Columns columns,
            guint row,
            QdEntry *entry,
            GError **error)
{
  QdParameter *parameter = qd_dictionary_make (dictionary, QdParameter, 1);
  QdParameterType *type = qd_dictionary_make (dictionary, QdParameterType, 1);
  const char *name = qd_table_get_text (table, row, columns.name),
             *type_name = qd_table_get_text (table, row, columns.type);
  const gboolean has_offset =
      columns.offset >= 0 && *qd_table_get_text (table, row, columns.offset) != '\0';
  guint32 offset = row == 0 ? 8 * QD_PACKET_HEADER_BYTES : 0;

  if (*name == '\0' || qd_table_row_overflows (table, row))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("Line %u: the field has no name, or the row has too many cells."),
                    qd_table_get_line (table, row));
  if (!read_bits (table, row, columns.length, &type->bits, error)
      || (has_offset && !read_bits (table, row, columns.offset, &offset, error)))
    return FALSE;
  if (!set_type (type, type_name))
    return qd_fail (error, QD_ERROR_INPUT,
                    _ ("Line %u: the type “%s” with %u bits is not supported."),
                    qd_table_get_line (table, row), type_name, type->bits);

  *parameter = (QdParameter){ qd_dictionary_keep (dictionary, g_strdup (name)), .type = type };
  *entry = (QdEntry){ parameter, .is_from_start = has_offset || row == 0, .bit_offset = offset };
  return TRUE;
}

/* Puts @packet under a root that reads the APID, so that it applies to @apid alone. */
static QdContainer *
restrict_to_apid (QdDictionary *dictionary, QdContainer *packet, int apid)
{
  static const QdParameterType type = { .bits = 11 };
  static const QdParameter hidden_apid = { NULL, .type = &type };
  QdContainer *root = qd_dictionary_make (dictionary, QdContainer, 1);

  *root = (QdContainer){ "PrimaryHeader", .is_abstract = TRUE,
                         .entries = qd_dictionary_make (dictionary, QdEntry, 1), .n_entries = 1,
                         .first_child = packet };
  root->entries[0] = (QdEntry){ &hidden_apid, .bit_offset = 5 };
  packet->criteria = (QdCondition){ &hidden_apid, .accepted = QD_ORDER_EQUAL, .value = apid };
  return root;
}

gboolean
qd_dictionary_parse_csv (QdDictionary *dictionary,
                         GBytes *bytes,
                         int apid,
                         QdJob *job,
                         GError **error)
{
  g_autoptr (QdTable) table = qd_table_parse (bytes, NULL);
  QdContainer *packet = qd_dictionary_make (dictionary, QdContainer, 1);
  Columns columns = { -1 };

  if (table != NULL)
    columns =
        (Columns){ qd_table_find_column (table, "name"), qd_table_find_column (table, "data_type"),
                   qd_table_find_column (table, "bit_length"),
                   qd_table_find_column (table, "bit_offset") };
  if (columns.name < 0 || columns.type < 0 || columns.length < 0
      || qd_table_get_n_rows (table) == 0)
    return qd_fail (
        error, QD_ERROR_INPUT,
        _ ("This is not a dictionary: neither XTCE nor a table of fields with the columns name, data_type and bit_length."));

  packet->name = dictionary->name;
  packet->n_entries = dictionary->n_parameters = qd_table_get_n_rows (table);
  packet->entries = qd_dictionary_make (dictionary, QdEntry, packet->n_entries);
  for (guint row = 0; row < packet->n_entries; row++)
    if (!read_field (dictionary, table, columns, row, &packet->entries[row], error))
      return FALSE;

  if (apid == QD_PARAM_UNSET)
    qd_job_warn (job, _ ("%s names no APID and none was given, so it is applied to every packet."),
                 dictionary->name);
  dictionary->first_root =
      apid == QD_PARAM_UNSET ? packet : restrict_to_apid (dictionary, packet, apid);
  return TRUE;
}
