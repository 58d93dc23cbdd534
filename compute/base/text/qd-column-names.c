#include "qd-column-names.h"

#include "qd-text.h"

/* Shorter words for an axis turn up by chance inside a name such as "LongTermMean". */
#define MIN_INNER_WORD 7

#define MAX_QUOTED_CHARACTERS 40
#define MAX_LISTED_COLUMNS 20

static const char *const vocabulary[] = {
  [QD_NAME_X] = "x xcoord xloc xlocation coordx xpos xcoordinate",
  [QD_NAME_Y] = "y ycoord yloc ylocation coordy ypos ycoordinate",
  [QD_NAME_LONGITUDE] =
      "lon long lng longitude longitud longitudine decimallongitude geolaenge geolänge längengrad laengengrad londd longdd долгота 经度 經度 経度",
  [QD_NAME_LATITUDE] =
      "lat latitude latitud latitudine decimallatitude geobreite breitengrad latdd широта 纬度 緯度",
  [QD_NAME_EASTING] = "easting eastings east utme utmx xutm rechtswert ostwert este leste",
  [QD_NAME_NORTHING] = "northing northings north utmn utmy yutm hochwert nordwert norte",
  [QD_NAME_Z] = "z zcoord zloc zlocation",
  [QD_NAME_LENGTH_UNIT] = "m km ft feet metres meters utm",
  [QD_NAME_VALUE] = "value values val result results conc concentration wert messwert valeur valor",
  [QD_NAME_LABEL] =
      "id fid objectid no nr number index row point sample code line zone epsg srid record plot gid oid uid sampleid siteid stationid wellid pointid fips zip flag qc 编号",
  [QD_NAME_STATION] = "station stn wmo gauge site location loc messstelle 站号",
  [QD_NAME_HOLE] = "well hole holeid bhid dhid borehole boring core",
  [QD_NAME_TIME] =
      "date time datetime timestamp year yr month day doy hour minute week season quarter period campaign round event visit datum jahr fecha año année дата год 日期 时间 年份",
  [QD_NAME_LEVEL] =
      "z zcoord zloc zlocation depth level elev elevation height altitude alt rl from to top horizon layer tiefe höhe hoehe stationshoehe profondeur profundidad глубина высота 深度 高程 海拔",
  [QD_NAME_GROUND] = "elev elevation altitude alt stationshoehe 高程 海拔",
  [QD_NAME_DEPTH] = "depth tiefe profondeur profundidad глубина 深度",
  [QD_NAME_DOWNWARDS] = "from to md tvd bgl mbgl bgs teufe prof profondità",
  [QD_NAME_DEVIATION] = "sd std stdev stddev stderr sigma deviation",
  [QD_NAME_SQUARE] = "var variance sq square squared 2",
  [QD_NAME_IDENTIFIER] =
      "id name no nr number code label point sample probe sampleid siteid stationid wellid pointid nom nombre 编号",
  [QD_NAME_AMOUNT] = "mm cm inches per",
  [QD_NAME_ANALYTE] =
      "analyte parameter param parm determinand chemical compound constituent substance contaminant pollutant characteristic element variable stoff",
  [QD_NAME_UNIT] = "unit units uom einheit unité unidad 单位",
  [QD_NAME_QUALIFIER] = "qualifier qualifiers qual q flag flags remark rmk",
  [QD_NAME_DETECTED] = "detect detected",
  [QD_NAME_LIMIT] = "dl mdl rl mrl lod loq lor pql detection reporting quantitation",
  [QD_NAME_SIDE_MEASURE] = "ph intensity",
  [QD_NAME_QUALITY] =
      "error err sd std stdev variance uncertainty accuracy precision hdop pdop dilution rms quality class classification",
};

static gboolean
is_one_of (const char *start, gssize length, const char *words)
{
  g_autofree char *word = g_utf8_strdown (start, length);

  return *word != '\0' && qd_text_is_one_of (word, words);
}

/* Whether a name such as "LatitudeMeasure" has one of @words in it. */
static gboolean
has_inner_word (const char *name, const char *words, gboolean takes_short)
{
  for (const char *start = name, *end = name + 1; end[-1] != '\0'; end++)
    if (*end == '\0' || (g_ascii_isupper (*end) && g_ascii_islower (end[-1])))
      {
        if ((end - start >= MIN_INNER_WORD || takes_short) && is_one_of (start, end - start, words))
          return TRUE;
        start = end;
      }
  return FALSE;
}

static GStrv
split_name (const QdTable *table, guint column)
{
  const char *name = qd_table_get_name (table, column);

  return g_strsplit_set (name != NULL ? name : "", " _-.,:/()[]", -1);
}

static gboolean
is_of_kind (const char *part, QdNameKind kind)
{
  return is_one_of (part, -1, vocabulary[kind])
         || has_inner_word (part, vocabulary[kind], kind >= QD_NAME_VALUE);
}

gboolean
qd_column_is_named (const QdTable *table, guint column, QdNameKind kind)
{
  g_auto (GStrv) parts = split_name (table, column);

  for (char **part = parts; *part != NULL; part++)
    if (is_of_kind (*part, kind))
      return TRUE;
  return FALSE;
}

gboolean
qd_column_is_first_named (const QdTable *table, guint column, QdNameKind kind)
{
  g_auto (GStrv) parts = split_name (table, column);

  return parts[0] != NULL && is_of_kind (parts[0], kind);
}

gboolean
qd_column_is_wholly_named (const QdTable *table, guint column, guint kinds)
{
  g_auto (GStrv) parts = split_name (table, column);

  for (char **part = parts; *part != NULL; part++)
    {
      gboolean is_known = **part == '\0';

      for (QdNameKind kind = 0; kind < G_N_ELEMENTS (vocabulary); kind++)
        is_known = is_known || ((kinds & 1U << kind) != 0 && is_of_kind (*part, kind));
      if (!is_known)
        return FALSE;
    }
  return parts[0] != NULL;
}

char *
qd_column_get_key (const QdTable *table, guint column)
{
  const char *name = qd_table_get_name (table, column);

  return name != NULL && *name != '\0' && qd_table_find_column (table, name) == (int) column
             ? g_strdup (name)
             : g_strdup_printf ("%u", column + 1);
}

char *
qd_cell_shorten (const char *text)
{
  return g_utf8_substring (text, 0, MIN (g_utf8_strlen (text, -1), MAX_QUOTED_CHARACTERS));
}

char *
qd_cells_quote (const GPtrArray *texts, guint most)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < MIN (texts->len, most); i++)
    {
      g_autofree char *start = qd_cell_shorten (texts->pdata[i]);

      g_string_append (list, i > 0 ? ", " : "");
      g_string_append_printf (list, _ ("“%s”"), start);
    }
  return g_string_free (list, FALSE);
}

int
qd_column_find (const QdTable *table, const char *name, GError **error)
{
  const int found = qd_table_find_column (table, name);
  g_autoptr (GPtrArray) keys = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *list = NULL;

  if (found >= 0)
    return found;

  for (guint column = 0; column < MIN (qd_table_get_n_columns (table), MAX_LISTED_COLUMNS);
       column++)
    g_ptr_array_add (keys, qd_column_get_key (table, column));
  list = qd_cells_quote (keys, keys->len);
  g_set_error (error, QD_ERROR, QD_ERROR_INPUT, _ ("There is no column “%s”. The columns are %s."),
               name, list);
  return -1;
}
