#include "qd-coordinate-cells.h"

#include "qd-column-names.h"
#include "qd-text.h"

#define SPACES " \t\n"

/* Skips “SRID=4326;POINT Z”, in which only POINT is required. NULL for other text. */
static const char *
skip_point_tag (const char *text)
{
  if (g_ascii_strncasecmp (text, "SRID=", strlen ("SRID=")) == 0 && strchr (text, ';') != NULL)
    text = strchr (text, ';') + 1;
  if (g_ascii_strncasecmp (text, "POINT", strlen ("POINT")) != 0)
    return NULL;
  text += strlen ("POINT");
  return text + strspn (text, SPACES "ZMzm");
}

guint64
qd_cell_get_srid (const char *text)
{
  return g_ascii_strncasecmp (text, "SRID=", strlen ("SRID=")) == 0
             ? g_ascii_strtoull (text + strlen ("SRID="), NULL, 10)
             : 0;
}

static QdCellKind
parse_point (const char *text, double *point, int n)
{
  if ((text = skip_point_tag (text)) == NULL)
    return QD_CELL_TEXT;
  if (g_ascii_strcasecmp (text, "EMPTY") == 0)
    return QD_CELL_MISSING;
  if (*text != '(' || !g_str_has_suffix (text, ")"))
    return QD_CELL_TEXT;

  text++;
  for (int i = 0; i < n; i++)
    {
      char *end;

      point[i] = g_ascii_strtod (text, &end);
      if (end == text || strchr (SPACES ")", *end) == NULL)
        return QD_CELL_TEXT;
      text = end;
    }
  return isfinite (point[0]) && isfinite (point[1]) && isfinite (point[n - 1]) ? QD_CELL_NUMBER
                                                                               : QD_CELL_MISSING;
}

QdCellKind
qd_cell_read_coordinate (const QdTable *table,
                         guint row,
                         guint column,
                         gboolean is_y,
                         double *value,
                         QdAngleKind *angle)
{
  const char *text = qd_table_get_text (table, row, column);
  QdCellKind kind = qd_table_get_number (table, row, column, value);
  double point[2];

  *angle = kind == QD_CELL_TEXT ? qd_angle_parse (text, value) : QD_ANGLE_NONE;
  if (*angle != QD_ANGLE_NONE)
    return QD_CELL_NUMBER;
  if (kind == QD_CELL_TEXT && (kind = parse_point (text, point, 2)) == QD_CELL_NUMBER)
    *value = point[is_y ? 1 : 0];
  return kind;
}

QdCellKind
qd_cell_read_height (const QdTable *table, guint row, guint column, double *value)
{
  QdCellKind kind = qd_table_get_number (table, row, column, value);
  double point[3];

  if (kind == QD_CELL_TEXT
      && (kind = parse_point (qd_table_get_text (table, row, column), point, 3)) == QD_CELL_NUMBER)
    *value = point[2];
  return kind;
}

static QdCoordinateForm
get_cell_form (const char *text)
{
  double numbers[2];
  const QdAngleKind angle = qd_angle_parse (text, numbers);

  if (angle == QD_ANGLE_LONGITUDE)
    return QD_FORM_LONGITUDES;
  if (angle == QD_ANGLE_LATITUDE)
    return QD_FORM_LATITUDES;
  return parse_point (text, numbers, 2) != QD_CELL_TEXT ? QD_FORM_POINTS : QD_FORM_OTHER;
}

QdCoordinateForm
qd_column_get_form (const QdTable *table, guint column)
{
  const guint n_rows = qd_table_get_n_rows (table);
  guint counts[QD_N_COORDINATE_FORMS] = { 0 };
  QdCoordinateForm commonest = QD_FORM_OTHER;
  double number;

  for (guint row = 0; row < n_rows; row += n_rows / QD_SAMPLED_ROWS + 1)
    if (qd_table_get_number (table, row, column, &number) != QD_CELL_MISSING)
      counts[get_cell_form (qd_table_get_text (table, row, column))]++;
  for (QdCoordinateForm form = 0; form < QD_N_COORDINATE_FORMS; form++)
    if (counts[form] > counts[commonest])
      commonest = form;
  return commonest;
}

/* Whether most filled cells of the column after @column are one of @letters. */
static gboolean
is_followed_by (const QdTable *table, guint column, const char *letters)
{
  const guint n_rows = qd_table_get_n_rows (table);
  int lead = 0;

  for (guint row = 0; row < n_rows; row += n_rows / QD_SAMPLED_ROWS + 1)
    {
      const char *next = qd_table_get_text (table, row, column + 1);

      if (*next != '\0')
        lead += qd_text_is_one_of (next, letters) ? 1 : -1;
    }
  return lead > 0;
}

gboolean
qd_columns_have_hemispheres (const QdTable *table, int x, int y)
{
  return is_followed_by (table, x, "e w") && is_followed_by (table, y, "n s");
}
