/* The walk through a dictionary's containers for one packet, which places its fields. */

#include "qd-layout-walk.h"

#define MAX_BASES 1000

/* How far a walk has got, for backtracking from a container that led to no definition. */
typedef struct
{
  guint n_fields, n_ops, n_formulas, n_inputs, n_placed;
  gint64 end;
} Mark;

static int
evaluate_size (QdLayoutWalk *walk, const QdDynamicValue *dynamic)
{
  const int size = qd_layout_walk_evaluate (walk, dynamic);

  return size >= 0 ? size : QD_UNKNOWN_SIZE;
}

static int
measure_field (QdLayoutWalk *walk, const QdParameterType *type)
{
  static const QdDynamicValue in_bytes = { .slope = 8 };
  const QdColumnOp start = { walk->position, type->length_bits };

  if (qd_parameter_type_is_numeric (type))
    return type->bits;
  if (type->has_size)
    return evaluate_size (walk, &type->size);
  if (walk->position < 0 || walk->position + type->length_bits > walk->n_bits)
    return QD_UNKNOWN_SIZE;
  if (type->length_bits > 0)
    return type->length_bits
           + qd_layout_walk_test (walk, (QdPacketTest){ start, .dynamic = &in_bytes });
  return 8 + qd_layout_walk_test (walk, (QdPacketTest){ start, .terminator = type->terminator });
}

static const QdParameter *
get_part (QdLayoutWalk *walk, QdPartKey key)
{
  const QdParameter *part =
      qd_dictionary_get_part (walk->context->dictionary, walk->context->parts, key);

  if (strlen (part->name) > QD_MAX_NAME_BYTES)
    walk->layout->problem = _ ("With its indices and members, a name has over 512 bytes.");
  return part;
}

static void
place_field (QdLayoutWalk *walk, const QdParameter *parameter)
{
  const gint64 start = walk->position;
  QdPacketField field = { parameter, start, measure_field (walk, parameter->type) };

  walk->position += field.bits;
  walk->end = MAX (walk->end, walk->position);
  if (start < 0 || walk->position > walk->n_bits)
    return;
  for (guint i = 0; i < walk->n_repeats; i++)
    field.parameter =
        get_part (walk, (QdPartKey){ field.parameter, parameter->type, .index = walk->repeats[i] });
  if (qd_parameter_type_is_numeric (parameter->type))
    qd_layout_walk_add_columns (walk, parameter, &field);
  if (parameter->name != NULL)
    g_array_append_val (walk->layout->fields, field);
}

static void place_parameter (QdLayoutWalk *walk, const QdParameter *parameter);

static void
place_elements (QdLayoutWalk *walk, const QdParameter *array)
{
  const QdParameterType *type = array->type;
  const int count =
      type->has_size ? evaluate_size (walk, &type->size)
                     : (walk->n_bits - walk->position - type->bits) / MAX (type->element->bits, 1);

  for (int i = 0; i < count && walk->position <= walk->n_bits && qd_layout_walk_step (walk); i++)
    place_parameter (walk, get_part (walk, (QdPartKey){ array, type->element, .index = i }));
}

static void
place_parameter (QdLayoutWalk *walk, const QdParameter *parameter)
{
  const QdParameterType *type = parameter->type;

  walk->depth++;
  if (type->problem != NULL)
    walk->layout->problem = type->problem;
  else if (type->kind == QD_KIND_ARRAY)
    place_elements (walk, parameter);
  else if (type->kind == QD_KIND_AGGREGATE)
    for (guint i = 0; i < type->n_members && qd_layout_walk_step (walk); i++)
      place_parameter (walk, get_part (walk, (QdPartKey){ parameter, type->members[i].type,
                                                          type->members[i].name }));
  else
    place_field (walk, parameter);
  walk->depth--;
}

static void place_entries (QdLayoutWalk *walk, const QdContainer *container, gint64 origin);

static void
check_container (QdLayoutWalk *walk, const QdContainer *container, gint64 start, gint64 end)
{
  const QdCrc *crc = container->crc;

  if (crc != NULL && end > crc->width && end <= walk->n_bits)
    qd_layout_walk_check_crc (walk, crc, start / 8, (QdColumnOp){ end - crc->width, crc->width });
}

static void
place_once (QdLayoutWalk *walk, const QdEntry *entry)
{
  const gint64 start = walk->position;

  if (entry->parameter != NULL)
    place_parameter (walk, entry->parameter);
  else
    place_entries (walk, entry->container, start);
  if (entry->size != NULL)
    {
      walk->position = start + evaluate_size (walk, entry->size);
      walk->end = MAX (walk->end, walk->position);
    }
  if (entry->container != NULL && start >= 0)
    check_container (walk, entry->container, start, walk->position);
}

static void
place_repeatedly (QdLayoutWalk *walk, const QdEntry *entry)
{
  const int count = evaluate_size (walk, entry->repeats),
            between = qd_layout_walk_evaluate (walk, &entry->bits_between);
  const guint level = walk->n_repeats++;

  for (int i = 0; i < count && walk->position <= walk->n_bits && qd_layout_walk_step (walk); i++)
    {
      walk->position += i > 0 ? between : 0;
      walk->repeats[level] = i;
      place_once (walk, entry);
    }
  walk->n_repeats--;
}

/* If an include condition cannot be evaluated, the entries after it have no known position. */
static gboolean
is_included (QdLayoutWalk *walk, const QdEntry *entry)
{
  const guint n_unknown = walk->n_unknown, n_grouping_tests = walk->n_grouping_tests;
  const gboolean is_there =
      entry->condition == NULL || qd_layout_walk_holds (walk, entry->condition);

  walk->layout->tests_grouping |= walk->n_grouping_tests > n_grouping_tests;
  if (is_there)
    return TRUE;
  if (walk->n_unknown > n_unknown)
    walk->position += QD_UNKNOWN_SIZE;
  if (entry->parameter != NULL && !g_hash_table_contains (walk->placed, entry->parameter))
    qd_layout_walk_place (walk, entry->parameter, (QdColumnOp){ 0 });
  return FALSE;
}

static void
place_entries (QdLayoutWalk *walk, const QdContainer *container, gint64 origin)
{
  if (container->problem != NULL)
    walk->layout->problem = container->problem;
  walk->depth++;
  for (guint i = 0; i < container->n_entries && qd_layout_walk_step (walk); i++)
    {
      const QdEntry *entry = &container->entries[i];
      int offset;

      if (!is_included (walk, entry))
        continue;
      offset = qd_layout_walk_evaluate (walk, &entry->bit_offset);
      walk->position = entry->anchor == QD_ANCHOR_END
                           ? walk->n_bits - offset
                           : (entry->anchor == QD_ANCHOR_START ? origin : walk->position) + offset;
      (entry->repeats != NULL ? place_repeatedly : place_once) (walk, entry);
    }
  walk->depth--;
}

static Mark
get_mark (const QdLayoutWalk *walk)
{
  const QdLayout *layout = walk->layout;

  return (Mark){ layout->fields->len, layout->ops->len,      layout->formulas->len,
                 layout->inputs->len, walk->placements->len, walk->end };
}

static void
backtrack (QdLayoutWalk *walk, Mark mark)
{
  g_array_set_size (walk->layout->fields, mark.n_fields);
  g_array_set_size (walk->layout->ops, mark.n_ops);
  g_array_set_size (walk->layout->formulas, mark.n_formulas);
  g_array_set_size (walk->layout->inputs, mark.n_inputs);
  for (guint i = walk->placements->len; i-- > mark.n_placed;)
    {
      const QdPlacement *placed = walk->placements->pdata[i];

      if (placed->hidden != NULL)
        g_hash_table_insert (walk->placed, (gpointer) placed->parameter, placed->hidden);
      else
        g_hash_table_remove (walk->placed, placed->parameter);
    }
  g_ptr_array_set_size (walk->placements, mark.n_placed);
  walk->end = mark.end;
}

static const QdContainer *descend (QdLayoutWalk *walk, const QdContainer *container);

/* Each child whose criteria hold goes on from where @base ended. */
static const QdContainer *
descend_to_children (QdLayoutWalk *walk, const QdContainer *base)
{
  const gint64 position = walk->position;
  const QdContainer *found = NULL;

  for (const QdContainer *child = base->first_child; child != NULL && qd_layout_walk_step (walk);
       child = child->next_sibling)
    {
      const guint n_grouping_tests = walk->n_grouping_tests;
      const QdContainer *end;
      gboolean tests_grouping;

      walk->position = position;
      if (!qd_layout_walk_holds (walk, &child->criteria))
        continue;
      tests_grouping = walk->n_grouping_tests > n_grouping_tests;
      end = descend (walk, child);
      walk->layout->tests_grouping |= tests_grouping && end != NULL;
      found = end != NULL ? end : found;
    }
  return found;
}

/* Returns the last container at or below @container that describes the packet. If none does, the
 * walk is left as it was. */
static const QdContainer *
descend (QdLayoutWalk *walk, const QdContainer *container)
{
  QdLayout *layout = walk->layout;
  const Mark mark = get_mark (walk);
  const QdContainer *found = NULL;

  if (walk->n_bases++ == MAX_BASES)
    layout->problem = _ ("Its containers extend one another over 1,000 deep.");
  check_container (walk, container, 0, walk->n_bits);
  place_entries (walk, container, 0);
  if (layout->problem == NULL)
    found = descend_to_children (walk, container);
  walk->n_bases--;

  if (layout->problem != NULL)
    {
      layout->partial_problem =
          layout->partial_problem != NULL ? layout->partial_problem : layout->problem;
      layout->problem = NULL;
      found = NULL;
    }
  else if (found == NULL && !container->is_abstract)
    found = container;
  if (found == NULL)
    backtrack (walk, mark);
  return found;
}

static const QdContainer *
start_from (QdLayoutWalk *walk, const QdContainer *root)
{
  backtrack (walk, (Mark){ 0 });
  walk->position = 0;
  return descend (walk, root);
}

/* A root that leads on to a child is preferred to one that takes any packet as it is. */
static const QdContainer *
choose_root (QdLayoutWalk *walk)
{
  const QdContainer *first = walk->context->dictionary->first_root, *chosen = NULL, *general = NULL;

  if (first->next_sibling == NULL)
    return first;
  for (const QdContainer *root = first; root != NULL; root = root->next_sibling)
    {
      const QdContainer *found =
          chosen == NULL || root->file_name != chosen->file_name ? start_from (walk, root) : NULL;

      if (found == root && general == NULL)
        general = root;
      else if (found != NULL && found != root && chosen != NULL)
        walk->layout->conflicting_root = root;
      else if (found != NULL && found != root)
        chosen = root;
    }
  return chosen != NULL ? chosen : general != NULL ? general : first;
}

/* Padding is no measurement, however often a packet holds it. */
static gboolean
is_padding (const QdPacketField *field)
{
  return field->alarm == NULL
         && g_regex_match_simple (
             "spare|reserved|unused|(^|[^a-z])(pad|padding|fill|filler)($|[^a-z])",
             field->parameter->name, G_REGEX_CASELESS, 0);
}

/* A parameter that occurs at several offsets gives a sample for each. */
static void
index_fields (QdLayout *layout)
{
  QdPacketField *fields = (QdPacketField *) layout->fields->data;
  guint n_kept = 0;

  for (guint i = 0; i < layout->fields->len; i++)
    {
      QdPacketField field = fields[i];
      QdPacketField *last = g_hash_table_lookup (layout->fields_by_parameter, field.parameter);
      const QdPacketField *same = last;

      while (same != NULL && same->bit_offset > field.bit_offset && same->earlier > 0)
        same -= same->earlier;
      if (same != NULL && same->bit_offset == field.bit_offset)
        continue;
      if (last != NULL && last->earlier == 0 && is_padding (&field))
        {
          *last = field;
          continue;
        }
      field.earlier = last != NULL ? &fields[n_kept] - last : 0;
      field.sample = last != NULL ? last->sample + 1 : 0;
      fields[n_kept] = field;
      g_hash_table_insert (layout->fields_by_parameter, (gpointer) field.parameter,
                           &fields[n_kept++]);
    }
  g_array_set_size (layout->fields, n_kept);
}

QdLayout *
qd_layout_build (const QdLayoutContext *context, const guint8 *packet, GArray *tests)
{
  g_autoptr (GHashTable) placed = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) placements = g_ptr_array_new_with_free_func (g_free);
  QdLayout *layout = qd_layout_new (qd_packet_get_apid (packet), QD_WITHHELD_NOT);
  QdLayoutWalk walk = {
    context,        packet,           8 * qd_packet_get_length (packet), .layout = layout,
    .tests = tests, .placed = placed, .placements = placements
  };

  layout->dictionary = context->dictionary;
  layout->root = choose_root (&walk);
  layout->container = start_from (&walk, layout->root);
  layout->spare_bits = walk.n_bits - walk.end;
  if (layout->container == NULL)
    layout->problem = g_steal_pointer (&layout->partial_problem);
  else if (layout->withheld == QD_WITHHELD_NOT)
    {
      qd_layout_find_time (layout);
      qd_layout_walk_finish_values (&walk);
    }
  if (layout->problem != NULL || layout->withheld != QD_WITHHELD_NOT)
    {
      backtrack (&walk, (Mark){ 0 });
      layout->n_time_parts = 0;
      layout->has_calendar_time = FALSE;
    }
  index_fields (layout);
  return layout;
}
