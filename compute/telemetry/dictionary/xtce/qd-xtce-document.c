/* From the bytes of an XTCE file to its tree. Nothing that the file names is loaded, and its size
 * and shape are bounded here, so that the rest of the reader need not care. */

#include "qd-xtce-private.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>

#define MAX_DEPTH 100
#define MAX_ATTRIBUTES 100
#define BYTES_PER_NODE 256 /* an element or an attribute, with its text */

/* No option here loads a DTD, a schema or an entity. */
#define PARSE_OPTIONS                                                                              \
  (XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_BIG_LINES                 \
   | XML_PARSE_NOBLANKS | XML_PARSE_COMPACT)

G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlDoc, xmlFreeDoc)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlParserCtxt, xmlFreeParserCtxt)

typedef struct
{
  GError *refusal;
  char *fault; /* the first that libxml2 met: the later ones only follow from it */
  int fault_line;
  gboolean is_out_of_memory;
  gsize path_bytes[MAX_DEPTH + 1]; /* of the systems round an element at each depth */
} Guard;

static G_GNUC_PRINTF (2, 3) void refuse (xmlParserCtxt *parser, const char *format, ...)
{
  Guard *guard = parser->_private;
  va_list arguments;

  if (guard->refusal != NULL)
    return;
  va_start (arguments, format);
  guard->refusal = g_error_new_valist (QD_ERROR, QD_ERROR_INPUT, format, arguments);
  va_end (arguments);
  g_prefix_error (&guard->refusal, _ ("Line %u: "), xmlSAX2GetLineNumber (parser));
  /* Ends the callbacks. xmlStopParser () would free text that the caller still points into. */
  parser->disableSAX = TRUE;
  parser->wellFormed = FALSE;
}

/* The five that XML predefines do not come here. */
static xmlEntity *
on_entity (void *parser, const xmlChar *name)
{
  refuse (parser, _ ("XML entities such as “%s” are not supported."), name);
  return NULL;
}

static void
on_declaration (void *parser,
                const xmlChar *name,
                int type,
                const xmlChar *public_id,
                const xmlChar *system_id,
                xmlChar *content)
{
  on_entity (parser, name);
}

/* libxml2 hands over five pointers for each attribute. */
typedef struct
{
  const char *name, *prefix, *uri, *value, *end;
} Attribute;

static void
on_element (void *data,
            const xmlChar *name,
            const xmlChar *prefix,
            const xmlChar *uri,
            int n_namespaces,
            const xmlChar **namespaces,
            int n_attributes,
            int n_defaulted,
            const xmlChar **attributes)
{
  xmlParserCtxt *parser = data;
  gsize *path_bytes = ((Guard *) parser->_private)->path_bytes + parser->nodeNr;

  if (parser->nodeNr == MAX_DEPTH)
    {
      refuse (parser, _ ("Elements can be nested at most %d deep."), MAX_DEPTH);
      return;
    }
  if (uri != NULL && g_str_has_suffix ((const char *) uri, "/XInclude"))
    refuse (parser, _ ("XInclude is not followed. Join the files first, with xmllint --xinclude."));

  path_bytes[1] = path_bytes[0];
  for (int i = 0; i < n_attributes; i++)
    {
      const Attribute *attribute = (const Attribute *) attributes + i;
      const gboolean is_name = g_str_equal (attribute->name, "name");
      const gsize length = attribute->end - attribute->value + (is_name ? path_bytes[0] : 0);

      if (length > QD_MAX_NAME_BYTES && (is_name || g_str_has_suffix (attribute->name, "Ref")))
        refuse (parser, _ ("A name can have at most %d bytes, with its path and its indices."),
                QD_MAX_NAME_BYTES);
      if (is_name && g_str_equal (name, "SpaceSystem"))
        path_bytes[1] = length + 1;
    }
  xmlSAX2StartElementNs (parser, name, prefix, uri, n_namespaces, namespaces, n_attributes,
                         n_defaulted, attributes);
}

static void
on_error (void *data, const xmlError *fault)
{
  Guard *guard = data;

  guard->is_out_of_memory |= fault->code == XML_ERR_NO_MEMORY;
  if (fault->level < XML_ERR_FATAL && fault->domain != XML_FROM_I18N && !guard->is_out_of_memory)
    return;
  if (guard->fault == NULL)
    guard->fault = g_utf8_make_valid (fault->message != NULL ? fault->message : "", -1);
  if (guard->fault_line == 0)
    guard->fault_line = fault->line;
}

/* Bounds time and memory before parsing, by counting markup characters, which keep their ASCII
 * bytes in UTF-16. libxml2 compares every pair of a tag's attributes before any callback runs, and
 * it can crash when memory runs out. It also needs twice the size of the text for its own copy. */
static gboolean
check_shape (const char *bytes, gsize size, GError **error)
{
  gsize n_nodes = 0;
  guint n_attributes = 0;
  gboolean is_in_tag = FALSE;
  char quote = 0, previous = 0;

  for (const char *byte = bytes; byte < bytes + size; byte++)
    {
      if ((guchar) *byte > '>' || *byte == '\0')
        {
          previous = *byte != '\0' ? *byte : previous;
          continue;
        }
      n_nodes += *byte == '<' || *byte == '=';
      if (*byte == '<')
        {
          is_in_tag = TRUE;
          n_attributes = 0;
          quote = 0;
        }
      else if (quote != 0)
        quote = *byte == quote ? 0 : quote;
      else if (*byte == '>' || (*byte == '!' && previous == '<'))
        is_in_tag = FALSE;
      else if (is_in_tag && (*byte == '"' || *byte == '\''))
        {
          quote = *byte;
          if (n_attributes++ == MAX_ATTRIBUTES)
            return qd_fail (error, QD_ERROR_INPUT, _ ("An element can have at most %d attributes."),
                            MAX_ATTRIBUTES);
        }
      previous = *byte;
    }
  return qd_check_room (2 * size + n_nodes * BYTES_PER_NODE, error);
}

static xmlParserCtxt *
parser_new (Guard *guard)
{
  static gsize is_ready;
  xmlParserCtxt *parser;

  if (g_once_init_enter (&is_ready))
    {
      xmlInitParser ();
      g_once_init_leave (&is_ready, 1);
    }
  parser = xmlNewParserCtxt ();
  parser->_private = guard;
  parser->sax->getEntity = parser->sax->getParameterEntity = on_entity;
  parser->sax->entityDecl = on_declaration;
  parser->sax->startElementNs = on_element;
  return parser;
}

xmlDoc *
qd_xtce_parse_document (GBytes *bytes, GError **error)
{
  gsize size, n_blanks = 0;
  const char *data = g_bytes_get_data (bytes, &size);
  Guard guard = { 0 };
  g_autoptr (xmlParserCtxt) parser = parser_new (&guard);
  g_autoptr (xmlDoc) document = NULL;
  g_autofree char *cause = NULL;

  if (!check_shape (data, size, error))
    return NULL;

  /* Blank lines before a declaration are not well-formed, but editors leave them. */
  while (n_blanks < size && g_ascii_isspace (data[n_blanks]))
    n_blanks++;
  if (size - n_blanks < 5 || memcmp (data + n_blanks, "<?xml", 5) != 0)
    n_blanks = 0;

  /* The handler is this thread's own. Without it, faults of encoding are printed. */
  xmlSetStructuredErrorFunc (&guard, (xmlStructuredErrorFunc) on_error);
  document =
      xmlCtxtReadMemory (parser, data + n_blanks, size - n_blanks, NULL, NULL, PARSE_OPTIONS);
  xmlSetStructuredErrorFunc (NULL, NULL);
  cause = guard.fault != NULL ? guard.fault : g_strdup ("");
  if (guard.refusal != NULL)
    {
      g_propagate_error (error, guard.refusal);
      return NULL;
    }
  /* Out of memory, libxml2 returns what it has read so far. */
  if (document != NULL && !guard.is_out_of_memory)
    return g_steal_pointer (&document);
  return qd_fail_null (error, QD_ERROR_INPUT, _ ("The XML is broken at line %d: %s."),
                       MAX (guard.fault_line, 1), g_strdelimit (g_strchomp (cause), "\n", ' '));
}
