#include "qd-ome.h"

#include <libxml/parser.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (xmlDoc, xmlFreeDoc)

#define FOR_EACH_CHILD(child, parent, name)                                                        \
  for (xmlNode * (child) = find_from ((parent) != NULL ? (parent)->children : NULL, name);         \
       (child) != NULL; (child) = find_from ((child)->next, name))

gboolean
qd_ome_sniff (const char *description)
{
  gsize length = description != NULL ? strlen (description) : 0;

  while (length > 0 && g_ascii_isspace (description[length - 1]))
    length--;
  return length >= 4 && memcmp (description + length - 4, "OME>", 4) == 0;
}

static xmlDoc *
parse (const char *description)
{
  return xmlReadMemory (description, MIN (strlen (description), G_MAXINT), NULL, NULL,
                        XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
}

static xmlNode *
find_from (xmlNode *node, const char *name)
{
  while (node != NULL
         && !(node->type == XML_ELEMENT_NODE && g_str_equal ((const char *) node->name, name)))
    node = node->next;
  return node;
}

static const char *
get_text (const xmlNode *holder)
{
  return holder != NULL && holder->children != NULL && holder->children->type == XML_TEXT_NODE
             ? (const char *) holder->children->content
             : NULL;
}

static const char *
get_attribute (const xmlNode *node, const char *name)
{
  const xmlAttr *attribute = xmlHasProp (node, (const xmlChar *) name);

  return attribute != NULL && attribute->type == XML_ATTRIBUTE_NODE
             ? get_text ((const xmlNode *) attribute)
             : NULL;
}

/* As in SizeZ or FirstT. */
static double
get_number (const xmlNode *node, const char *stem, char axis, double otherwise)
{
  g_autofree char *name = g_strdup_printf ("%s%c", stem, axis);
  const char *text = get_attribute (node, name);

  return text != NULL ? (double) g_ascii_strtoull (text, NULL, 10) : otherwise;
}

/* SizeC counts the samples of a pixel too. */
static double
get_length (const xmlNode *pixels, char axis, int channels)
{
  const double size = get_number (pixels, "Size", axis, 1);

  return axis == 'C' ? ceil (size / channels) : size;
}

static void
read_axes (const xmlNode *pixels, int channels, QdStack *stack)
{
  const char *order = get_attribute (pixels, "DimensionOrder");
  double n_planes = 1;

  if (order == NULL || strlen (order) != 5)
    return;
  for (int i = 2; i < 5; i++)
    n_planes *= get_length (pixels, order[i], channels);
  if (n_planes != stack->n_planes)
    return;

  /* A page may be given any place. */
  FOR_EACH_CHILD (data, pixels, "TiffData")
  {
    double index = 0;

    for (int i = 4; i >= 2; i--)
      index =
          index * get_length (pixels, order[i], channels) + get_number (data, "First", order[i], 0);
    if (index != get_number (data, "IFD", '\0', 0))
      return;
  }
  for (int i = 4; i >= 2; i--)
    qd_stack_add_axis (stack, order[i], get_length (pixels, order[i], channels));
}

/* A file that has been renamed is still known by its identity. */
static gboolean
is_elsewhere (const xmlNode *data, const xmlNode *root, const xmlNode **other)
{
  const xmlNode *file = find_from (data->children, "UUID");
  const char *identity = get_attribute (root, "UUID");

  if (file == NULL)
    return FALSE;
  if (identity != NULL && get_text (file) != NULL)
    return !g_str_equal (get_text (file), identity);
  if (*other == NULL)
    *other = file;
  return g_strcmp0 (get_attribute (file, "FileName"), get_attribute (*other, "FileName")) != 0;
}

double
qd_ome_read (const char *description, int channels, QdStack *stack, gboolean *is_part)
{
  g_autoptr (xmlDoc) document = parse (description);
  const xmlNode *root = document != NULL ? xmlDocGetRootElement (document) : NULL;
  const xmlNode *first_pixels = NULL, *first_file = NULL;
  double n_planes = 0;

  *is_part = root != NULL && find_from (root->children, "BinaryOnly") != NULL;
  FOR_EACH_CHILD (image, root, "Image")
  FOR_EACH_CHILD (pixels, image, "Pixels")
  {
    first_pixels = first_pixels != NULL ? first_pixels : pixels;
    FOR_EACH_CHILD (data, pixels, "TiffData")
    {
      const double count = get_number (data, "PlaneCount", '\0', 1);

      *is_part |= is_elsewhere (data, root, &first_file);
      if (count > 0)
        n_planes = MAX (n_planes, get_number (data, "IFD", '\0', 0) + count);
    }
  }

  if (!*is_part && first_pixels != NULL)
    read_axes (first_pixels, channels, stack);
  return *is_part ? 0 : n_planes;
}

static void
revise_pixels (xmlNode *pixels, const QdPixels *plane)
{
  static const char *const names[QD_N_DATA_TYPES] = {
    [QD_DATA_U8] = "uint8",   [QD_DATA_U16] = "uint16", [QD_DATA_F32] = "float",
    [QD_DATA_I8] = "int8",    [QD_DATA_I16] = "int16",  [QD_DATA_U32] = "uint32",
    [QD_DATA_I32] = "int32",  [QD_DATA_U64] = "uint64", [QD_DATA_I64] = "int64",
    [QD_DATA_F64] = "double",
  };
  const char *stored = get_attribute (pixels, "Type");
  const char *name = plane->metadata->packed_bits == 1 ? "bit" : names[plane->type];

  if (stored != NULL && !g_str_equal (stored, name))
    {
      xmlSetProp (pixels, (const xmlChar *) "Type", (const xmlChar *) name);
      xmlUnsetProp (pixels, (const xmlChar *) "SignificantBits");
    }

  if (g_strcmp0 (get_attribute (pixels, "BigEndian"), "true") == 0)
    xmlSetProp (pixels, (const xmlChar *) "BigEndian", (const xmlChar *) "false");

  /* They name the unfiltered file, whose pixels a reader would then show. */
  FOR_EACH_CHILD (data, pixels, "TiffData")
  for (xmlNode *file; (file = find_from (data->children, "UUID")) != NULL;)
    {
      xmlUnlinkNode (file);
      xmlFreeNode (file);
    }
}

char *
qd_ome_revise (const char *description, const QdPixels *plane)
{
  g_autoptr (xmlDoc) document = parse (description);
  xmlNode *root = document != NULL ? xmlDocGetRootElement (document) : NULL;
  xmlChar *text = NULL;
  char *revised;
  int size;

  if (root == NULL)
    return g_strdup (description);

  xmlUnsetProp (root, (const xmlChar *) "UUID");
  FOR_EACH_CHILD (image, root, "Image")
  FOR_EACH_CHILD (pixels, image, "Pixels")
  revise_pixels (pixels, plane);

  xmlDocDumpMemoryEnc (document, &text, &size, "UTF-8");
  revised = g_strchomp (g_strdup (text != NULL ? (const char *) text : description));
  xmlFree (text);
  return revised;
}
