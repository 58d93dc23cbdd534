#include "qd-layout.h"

#include "qd-reassembler.h"
#include "qd-text.h"

#define HEADER_BITS (8 * QD_PACKET_HEADER_BYTES)

/* Containers that include one another without end are stopped by these. */
#define MAX_NESTING 64
#define MAX_ENTRIES (1 << 20)

/* The cache starts afresh when its layouts have this many fields, counting each as a few more. */
#define MAX_CACHED_FIELDS (1 << 19)
#define LAYOUT_OVERHEAD_FIELDS 16

/* Something that a walk had to ask of a packet: whether a comparison holds, or how long a field is.
 */
typedef struct
{
  QdColumnOp op;
  const QdCondition *comparison;
  const QdParameterType *sized_type;
  guint answer;
} Question;

/* Packets with the same key that give the same answers have the same layout. */
typedef struct
{
  QdLayout *layout; /* in a leaf */
  Question question;
  GHashTable *children; /* by answer */
} Node;

struct _QdResolver
{
  const QdDictionary *dictionary;
  GHashTable *roots; /* by key: the primary header without its sequence control */
  gsize n_cached_fields;
  guint last_key;
  Node *last_root;
};

typedef struct
{
  const double *numbers;
  const guint8 *packet;
  gint64 n_bits, position, end;
  guint n_entries;
  QdLayout *layout;
  GArray *questions;
  GHashTable *ops; /* for each numeric parameter met so far */
} Walk;

static void
layout_clear (gpointer data)
{
  QdLayout *layout = data;

  g_array_unref (layout->fields);
  g_array_unref (layout->ops);
  g_hash_table_unref (layout->fields_by_parameter);
}

void
qd_layout_unref (QdLayout *layout)
{
  g_atomic_rc_box_release_full (layout, layout_clear);
}

static guint
answer_question (const Question *question, const guint8 *packet, const double *numbers)
{
  const guint encoding = qd_column_get_encoding (&question->op);
  const guint64 bits = qd_field_extract (packet, question->op, numbers);
  const long double value = encoding == QD_ENCODING_IEEE_754   ? qd_bits_to_double (bits)
                            : encoding == QD_ENCODING_UNSIGNED ? (long double) bits
                                                               : (long double) (gint64) bits;
  const QdCondition *comparison = question->comparison;
  double size;

  if (comparison != NULL)
    return (comparison->accepted
            & ((value < comparison->value) * QD_ORDER_LESS
               | (value == comparison->value) * QD_ORDER_EQUAL
               | (value > comparison->value) * QD_ORDER_GREATER))
           != 0;

  /* A size that makes no sense counts as too long for any packet. */
  size = question->sized_type->size_slope * (double) value + question->sized_type->size_intercept;
  return size >= 0 && size < G_MAXINT ? size : G_MAXINT;
}

static gboolean
is_in_key (const QdColumnOp *op)
{
  const guint end = op->bit_offset + op->bits;

  return end <= 16 || (op->bit_offset >= 32 && end <= HEADER_BITS);
}

static guint
ask (Walk *walk,
     Question question,
     const QdParameter *parameter,
     gboolean uses_raw,
     guint if_absent)
{
  const QdColumnOp *op = g_hash_table_lookup (walk->ops, parameter);

  if (op == NULL)
    {
      if (walk->end <= walk->n_bits)
        walk->layout->absent = parameter;
      return if_absent;
    }

  question.op = *op;
  if (uses_raw)
    question.op.curve.kind = QD_CURVE_NONE;
  question.answer = answer_question (&question, walk->packet, walk->numbers);
  if (!is_in_key (op))
    g_array_append_val (walk->questions, question);
  return question.answer;
}

static gboolean
holds (Walk *walk, const QdCondition *condition)
{
  if (condition->parameter != NULL)
    return ask (walk, (Question){ .comparison = condition }, condition->parameter,
                condition->uses_raw, FALSE);

  for (guint i = 0; i < condition->n_members; i++)
    if (holds (walk, &condition->members[i]) == condition->any_suffices)
      return condition->any_suffices;
  return !condition->any_suffices;
}

static QdCurve
choose_curve (Walk *walk, const QdParameterType *type)
{
  for (guint i = 0; i < type->n_contexts; i++)
    if (holds (walk, &type->contexts[i].match))
      return type->contexts[i].curve;
  return type->curve;
}

static guint
add_column (QdLayout *layout, QdColumnOp op)
{
  return g_array_append_val (layout->ops, op)->len - 1;
}

static void
add_columns (Walk *walk, QdField *field)
{
  const QdParameterType *type = field->parameter->type;
  QdColumnOp *op = g_new (QdColumnOp, 1);

  /* Entered before the curve is chosen, because a context may test the parameter's own raw value.
   */
  *op = (QdColumnOp){ field->bit_offset, field->bits, type->encoding, type->is_little_endian };
  g_hash_table_insert (walk->ops, (gpointer) field->parameter, op);
  if (field->parameter->name == NULL)
    return;

  field->raw_column = field->column = add_column (walk->layout, *op);
  op->curve = choose_curve (walk, type);
  if (op->curve.kind != QD_CURVE_NONE)
    field->column = add_column (walk->layout, *op);
}

static void
place_parameter (Walk *walk, const QdParameter *parameter)
{
  const QdParameterType *type = parameter->type;
  const gint64 start = walk->position;
  QdField field = { parameter, start, type->bits };

  if (type->problem != NULL)
    {
      walk->layout->problem = type->problem;
      return;
    }
  if (type->size_from != NULL)
    field.bits = ask (walk, (Question){ .sized_type = type }, type->size_from, type->size_uses_raw,
                      G_MAXINT);

  walk->position += field.bits;
  walk->end = MAX (walk->end, walk->position);
  if (start < 0 || walk->position > walk->n_bits)
    return;

  if (qd_parameter_type_is_numeric (type))
    add_columns (walk, &field);
  if (parameter->name != NULL)
    g_array_append_val (walk->layout->fields, field);
}

static void
place_entries (Walk *walk, const QdContainer *container, gint64 origin, guint depth)
{
  QdLayout *layout = walk->layout;

  walk->n_entries += container->n_entries;
  if (container->problem != NULL)
    layout->problem = container->problem;
  else if (depth > MAX_NESTING || walk->n_entries > MAX_ENTRIES)
    layout->problem = _ ("Its containers include one another without end.");

  for (guint i = 0; i < container->n_entries && layout->problem == NULL; i++)
    {
      const QdEntry *entry = &container->entries[i];

      walk->position = (entry->is_from_start ? origin : walk->position) + entry->bit_offset;
      if (entry->parameter != NULL)
        place_parameter (walk, entry->parameter);
      else
        place_entries (walk, entry->container, walk->position, depth + 1);
    }
}

/* Goes down from @root for as long as some child's criteria hold. Returns whether that describes
 * the packet. */
static gboolean
descend (Walk *walk, const QdContainer *root)
{
  const QdContainer *container = NULL, *next = root;

  walk->position = walk->end = 0;
  g_hash_table_remove_all (walk->ops);
  while (next != NULL && walk->layout->problem == NULL)
    {
      container = next;
      place_entries (walk, container, 0, 0);
      for (next = container->first_child; next != NULL && !holds (walk, &next->criteria);)
        next = next->next_sibling;
    }

  if (container != NULL && container->is_abstract && walk->layout->problem == NULL)
    return FALSE;
  walk->layout->container = container;
  return TRUE;
}

/* The unsigned field that starts at @bit_offset, if its name holds one of @words. */
static QdField *
find_time_part (QdLayout *layout, guint32 bit_offset, const char *words)
{
  for (guint i = 0; i < layout->fields->len; i++)
    {
      QdField *field = &g_array_index (layout->fields, QdField, i);
      const QdParameterType *type = field->parameter->type;

      if (field->bit_offset == bit_offset && type->kind == QD_KIND_NUMBER
          && type->encoding == QD_ENCODING_UNSIGNED)
        return g_regex_match_simple (words, field->parameter->name, G_REGEX_CASELESS, 0) ? field
                                                                                         : NULL;
    }
  return NULL;
}

static void
add_time_part (QdLayout *layout, QdField *field, double scale)
{
  field->is_time = TRUE;
  layout->time_columns[layout->n_time_parts] = field->raw_column;
  layout->time_scales[layout->n_time_parts++] = scale;
}

static double
guess_fine_scale (const QdField *fine)
{
  const char *unit = fine->parameter->type->unit != NULL ? fine->parameter->type->unit : "";

  if (qd_text_is_one_of (unit, "ms msec milliseconds"))
    return 1e-3;
  return qd_text_is_one_of (unit, "us µs usec microseconds") ? 1e-6 : ldexp (1, -(int) fine->bits);
}

/* Dictionaries seldom say which fields are the packet's time, so this goes by the shapes and names
 * of CDS and CUC codes just after the primary header. */
static void
find_time (QdLayout *layout)
{
  QdField *day = find_time_part (layout, HEADER_BITS, "day|doy");
  QdField *coarse = find_time_part (layout, HEADER_BITS, "coarse|sec|time|met|tick|sclk|obt");
  QdField *part;

  if (day != NULL && (day->bits == 16 || day->bits == 24)
      && (part = find_time_part (layout, HEADER_BITS + day->bits, "ms|milli")) != NULL
      && part->bits == 32)
    {
      layout->has_calendar_time = TRUE;
      add_time_part (layout, day, QD_SECONDS_PER_DAY);
      add_time_part (layout, part, 1e-3);
      if ((part = find_time_part (layout, part->bit_offset + 32, "us|micro")) != NULL
          && part->bits == 16)
        add_time_part (layout, part, 1e-6);
    }
  else if (coarse != NULL && coarse->bits == 32)
    {
      add_time_part (layout, coarse, 1);
      if ((part = find_time_part (layout, HEADER_BITS + 32, "fine|sub|frac")) != NULL)
        add_time_part (layout, part, guess_fine_scale (part));
    }
}

static void
drop_fields (QdLayout *layout)
{
  g_array_set_size (layout->fields, 0);
  g_array_set_size (layout->ops, 0);
}

/* A parameter that a packet holds more than once, as spares often are, keeps its last place. */
static void
index_fields (QdLayout *layout)
{
  QdField *fields = (QdField *) layout->fields->data;
  guint n_kept = 0;

  for (guint i = 0; i < layout->fields->len; i++)
    g_hash_table_insert (layout->fields_by_parameter, (gpointer) fields[i].parameter, &fields[i]);

  for (guint i = 0; i < layout->fields->len; i++)
    if (qd_layout_find_field (layout, fields[i].parameter) == &fields[i])
      {
        fields[n_kept] = fields[i];
        g_hash_table_insert (layout->fields_by_parameter, (gpointer) fields[i].parameter,
                             &fields[n_kept++]);
      }
  g_array_set_size (layout->fields, n_kept);
}

static QdLayout *
build_layout (const QdDictionary *dictionary, const guint8 *packet, GArray *questions)
{
  g_autoptr (GHashTable) ops = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  QdLayout *layout = g_atomic_rc_box_new0 (QdLayout);
  Walk walk = { (const double *) dictionary->numbers->data,
                packet,
                8 * qd_packet_get_length (packet),
                .layout = layout,
                .questions = questions,
                .ops = ops };

  layout->apid = qd_packet_get_apid (packet);
  layout->fields = g_array_new (FALSE, FALSE, sizeof (QdField));
  layout->ops = g_array_new (FALSE, FALSE, sizeof (QdColumnOp));
  layout->fields_by_parameter = g_hash_table_new (NULL, NULL);
  for (const QdContainer *root = dictionary->first_root; root != NULL && !descend (&walk, root);
       root = root->next_sibling)
    drop_fields (layout);
  if (layout->problem != NULL)
    drop_fields (layout);

  layout->spare_bits = walk.n_bits - walk.end;
  find_time (layout);
  index_fields (layout);
  return layout;
}

static void
node_free (gpointer data)
{
  Node *node = data;

  g_clear_pointer (&node->layout, qd_layout_unref);
  g_clear_pointer (&node->children, g_hash_table_unref);
  g_free (node);
}

static Node *
get_node (GHashTable *nodes, guint key)
{
  Node *node = g_hash_table_lookup (nodes, GUINT_TO_POINTER (key));

  if (node == NULL)
    g_hash_table_insert (nodes, GUINT_TO_POINTER (key), node = g_new0 (Node, 1));
  return node;
}

static QdLayout *
learn_layout (QdResolver *resolver, guint key, const guint8 *packet)
{
  g_autoptr (GArray) questions = g_array_new (FALSE, FALSE, sizeof (Question));
  QdLayout *layout = build_layout (resolver->dictionary, packet, questions);
  Node *node;

  if (resolver->n_cached_fields > MAX_CACHED_FIELDS)
    {
      g_hash_table_remove_all (resolver->roots);
      resolver->n_cached_fields = 0;
    }
  resolver->n_cached_fields += layout->fields->len + LAYOUT_OVERHEAD_FIELDS;

  resolver->last_root = node = get_node (resolver->roots, key);
  for (guint i = 0; i < questions->len; i++)
    {
      node->question = g_array_index (questions, Question, i);
      if (node->children == NULL)
        node->children = g_hash_table_new_similar (resolver->roots);
      node = get_node (node->children, node->question.answer);
    }
  return node->layout = layout;
}

QdLayout *
qd_resolver_find_layout (QdResolver *resolver, const guint8 *packet)
{
  const guint key = qd_read_be16 (packet) << 16 | qd_read_be16 (packet + 4);
  const Node *node;

  if (key != resolver->last_key)
    resolver->last_root = g_hash_table_lookup (resolver->roots, GUINT_TO_POINTER (key));
  resolver->last_key = key;

  for (node = resolver->last_root; node != NULL && node->layout == NULL;)
    {
      const guint answer = answer_question (&node->question, packet,
                                            (const double *) resolver->dictionary->numbers->data);

      node = g_hash_table_lookup (node->children, GUINT_TO_POINTER (answer));
    }
  return node != NULL ? node->layout : learn_layout (resolver, key, packet);
}

QdResolver *
qd_resolver_new (const QdDictionary *dictionary)
{
  QdResolver *resolver = g_new0 (QdResolver, 1);

  resolver->dictionary = dictionary;
  resolver->roots = g_hash_table_new_full (NULL, NULL, NULL, node_free);
  return resolver;
}

void
qd_resolver_free (QdResolver *resolver)
{
  g_hash_table_unref (resolver->roots);
  g_free (resolver);
}
