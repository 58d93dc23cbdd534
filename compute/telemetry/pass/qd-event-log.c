#include "qd-event-log.h"

#define MAX_EVENTS_PER_CLASS 10000
#define RECENT_EVENTS 64
/* Duplicates and late arrivals that are closer together than this make one event. */
#define DISORDER_REACH_BYTES (128 << 10)

static gboolean
may_join (const QdEventLog *log, const QdEvent *last, const QdFault *fault)
{
  return last->kind == fault->kind && fault->kind >= QD_EVENT_RS_FAILED
         && fault->kind <= QD_EVENT_FOREIGN
         && fault->file_offset - log->last_fault_offset <= qd_link_get_coded_length (log->link)
                                                               + QD_SYNC_MARKER_BYTES
                                                               + log->link->frame_gap;
}

static gboolean
is_about_order (QdEventKind kind)
{
  return kind == QD_EVENT_DUPLICATE_FRAMES || kind == QD_EVENT_REORDERED_FRAMES
         || kind == QD_EVENT_DUPLICATE_PACKETS || kind == QD_EVENT_REORDERED_PACKETS;
}

/* The recent event of @kind from the source of @fault, or NULL. Channels and APIDs take turns, so
 * it need not be the last. */
static QdEvent *
find_recent (const QdEventLog *log, const QdFault *fault, QdEventKind kind)
{
  for (guint age = 1; age <= MIN (log->faults->len, RECENT_EVENTS); age++)
    {
      QdEvent *event = &g_array_index (log->faults, QdEvent, log->faults->len - age);

      if (event->kind == kind && event->source == fault->source)
        return event;
    }
  return NULL;
}

/* Adds @fault to an event that is there, if it can. */
static gboolean
merge_into_earlier (QdEventLog *log, const QdFault *fault)
{
  QdEvent *event = NULL;

  if (fault->kind == QD_EVENT_WRONG_COUNT
      && (event = find_recent (log, fault, QD_EVENT_GAP)) != NULL)
    {
      event->kind = fault->kind;
      event->count = 0;
    }
  else if (is_about_order (fault->kind)
           && fault->file_offset - log->last_disorder_offset <= DISORDER_REACH_BYTES)
    event = find_recent (log, fault, fault->kind);
  else if (log->faults->len > 0
           && may_join (log, &g_array_index (log->faults, QdEvent, log->faults->len - 1), fault))
    event = &g_array_index (log->faults, QdEvent, log->faults->len - 1);
  if (is_about_order (fault->kind))
    log->last_disorder_offset = fault->file_offset;
  if (event != NULL)
    event->count++;
  return event != NULL;
}

void
qd_event_log_add_faults (QdEventLog *log, const GArray *faults)
{
  for (guint i = 0; i < faults->len; i++)
    {
      const QdFault *fault = &g_array_index (faults, QdFault, i);

      if (!merge_into_earlier (log, fault))
        {
          if (log->faults->len == MAX_EVENTS_PER_CLASS)
            {
              log->n_unlogged++;
              continue;
            }
          g_array_append_val (log->faults, ((QdEvent){ fault->kind, fault->source, fault->count,
                                                       fault->file_offset, fault->is_minimum }));
        }
      log->last_fault_offset = fault->file_offset;
    }
}

/* Of the packets before @end. */
static inline double
find_last_time (const QdPacketBatch *batch, guint end, QdTimeFunc get_time, double before)
{
  while (end-- > 0)
    if (isfinite (get_time (batch, end)))
      return get_time (batch, end);
  return before;
}

QdMoment
qd_event_log_get_moment (const QdEventLog *log, const QdPacketBatch *batch, guint index)
{
  const QdBatchStats *stats = batch->result;

  return (QdMoment){ batch->first_index + index,
                     find_last_time (batch, stats->times.count > 0 ? index + 1 : 0,
                                     qd_packet_batch_get_time, log->before.time),
                     find_last_time (batch, stats->frame_times.count > 0 ? index + 1 : 0,
                                     qd_packet_batch_get_frame_time, log->before.frame_time) };
}

static void
add_packet_event (QdEventLog *log, const QdPacketBatch *batch, guint index, QdEvent event)
{
  const QdPacketRecord *record = &batch->packets[index];
  const QdPacketRun *run = &batch->runs[record->run];

  event.file_offset =
      run->file_offset
      + (log->link->input == QD_INPUT_PACKETS ? record->offset - run->batch_offset : 0);
  event.moment = qd_event_log_get_moment (log, batch, index);
  g_array_append_val (log->events, event);
}

/* However full the log, it shows each parameter's first violation of each level. */
static gboolean
has_room_for_violation (const QdEventLog *log, const QdAlarmState *state, QdAlarmLevel level)
{
  return log->n_violations < MAX_EVENTS_PER_CLASS || state->counts[level] == 0;
}

/* Adds @count values to the streak's event, which is not logged unless it is there already. */
static void
count_violations (QdEventLog *log, QdAlarmState *state, QdAlarmLevel level, guint count)
{
  guint *event = &state->events[level];

  if (*event == 0)
    {
      log->n_unlogged++;
      *event = G_MAXUINT;
    }
  if (*event != G_MAXUINT)
    g_array_index (log->events, QdEvent, *event - 1).count += count;
  state->counts[level] += count;
}

void
qd_event_log_add_alarm (QdEventLog *log,
                        const QdPacketBatch *batch,
                        guint index,
                        const QdPacketField *field,
                        QdAlarmLevel level,
                        QdAlarmState *state)
{
  if (level == QD_ALARM_NONE)
    qd_alarm_state_reset (state);
  if (level == QD_ALARM_NONE || ++state->streak <= qd_alarm_count_excused (field->alarm))
    return;
  if (state->events[level] == 0 && has_room_for_violation (log, state, level))
    {
      const QdLayout *layout = qd_packet_batch_get_layout (batch, index);
      const double value =
          qd_packet_decode_number (layout, qd_packet_batch_get_bytes (batch, index), field->column);

      add_packet_event (log, batch, index,
                        (QdEvent){ QD_EVENT_VIOLATION, layout->apid, .parameter = field->parameter,
                                   .level = level, .value = value });
      state->events[level] = log->events->len;
      log->n_violations++;
    }
  count_violations (log, state, level, 1);
}

gboolean
qd_event_log_add_alarm_summary (QdEventLog *log,
                                const QdAlarmSummary *summary,
                                guint n_excused,
                                QdAlarmState *state)
{
  const guint n_still_excused =
      MIN (summary->n_leading, n_excused - MIN (state->streak, n_excused));
  guint32 leading[1 << QD_LEVEL_BITS] = { 0 };

  if (n_still_excused > QD_FIRST_LEVELS)
    return FALSE;
  memcpy (leading, summary->leading, sizeof summary->leading);
  for (guint i = 0; i < n_still_excused; i++)
    leading[(summary->first_levels >> QD_LEVEL_BITS * i) % G_N_ELEMENTS (leading)]--;
  for (QdAlarmLevel level = QD_ALARM_WATCH; level < QD_N_ALARM_LEVELS; level++)
    if (((leading[level] > 0 && state->events[level] == 0) || summary->later[level] > 0)
        && has_room_for_violation (log, state, level))
      return FALSE;

  for (QdAlarmLevel level = QD_ALARM_WATCH; level < QD_N_ALARM_LEVELS; level++)
    {
      if (leading[level] > 0)
        count_violations (log, state, level, leading[level]);
      state->counts[level] += summary->later[level];
      if (summary->has_recovered)
        state->events[level] = summary->streak_levels >> level & 1 ? G_MAXUINT : 0;
    }
  state->streak = summary->has_recovered ? summary->streak : state->streak + summary->n_leading;
  log->n_unlogged += summary->n_later_events;
  return TRUE;
}

/* Counts an event of the class that has @n_so_far, and returns whether the log has room for it. */
static gboolean
has_room (QdEventLog *log, guint *n_so_far)
{
  log->n_unlogged += *n_so_far >= MAX_EVENTS_PER_CLASS;
  return (*n_so_far)++ < MAX_EVENTS_PER_CLASS;
}

static void
add_packet_faults (QdEventLog *log, const QdPacketBatch *batch)
{
  gboolean has_faults = FALSE;

  for (guint i = 0; i < batch->n_uses; i++)
    has_faults |= batch->uses[i].layout->withheld > QD_WITHHELD_QUIETLY;
  for (guint i = 0; has_faults && i < batch->n_packets; i++)
    {
      const QdLayout *layout = qd_packet_batch_get_layout (batch, i);

      if (layout->withheld > QD_WITHHELD_QUIETLY && has_room (log, &log->n_packet_faults))
        add_packet_event (log, batch, i,
                          (QdEvent){ layout->withheld == QD_WITHHELD_FOR_CRC
                                         ? QD_EVENT_PACKET_CRC_FAILED
                                         : QD_EVENT_SPLICED_PACKET,
                                     layout->apid, 1 });
    }
  for (guint i = 0; i < batch->rules->n_strays; i++)
    {
      const guint64 index = batch->rules->strays[i] - batch->first_index;

      if (index < batch->n_packets)
        add_packet_event (
            log, batch, index,
            (QdEvent){ QD_EVENT_STRAY_TIME, qd_packet_batch_get_layout (batch, index)->apid, 1 });
    }
}

void
qd_event_log_end_batch (QdEventLog *log, const QdPacketBatch *batch)
{
  const guint64 last_offset = batch->runs[batch->packets[batch->n_packets - 1].run].file_offset;
  guint index = 0;

  for (; log->n_placed < log->faults->len; log->n_placed++)
    {
      QdEvent *fault = &g_array_index (log->faults, QdEvent, log->n_placed);

      if (fault->file_offset > last_offset)
        break;
      while (batch->runs[batch->packets[index].run].file_offset < fault->file_offset)
        index++;
      fault->moment = qd_event_log_get_moment (log, batch, index);
    }
  for (guint i = 0; i < batch->jumps->len; i++)
    {
      const QdSequenceJump *jump = &g_array_index (batch->jumps, QdSequenceJump, i);
      const gboolean is_reset = jump->skipped > QD_SEQUENCE_MASK / 2;

      if (batch->packets[jump->packet].follows_gap && has_room (log, &log->n_jumps))
        add_packet_event (log, batch, jump->packet,
                          (QdEvent){ is_reset ? QD_EVENT_SEQUENCE_RESET : QD_EVENT_SEQUENCE_JUMP,
                                     jump->apid, is_reset ? 1 : jump->skipped });
    }
  add_packet_faults (log, batch);
  log->before = qd_event_log_get_moment (log, batch, batch->n_packets - 1);
}

static int
compare_events (gconstpointer a, gconstpointer b)
{
  const QdEvent *x = a, *y = b;

  if (x->file_offset != y->file_offset)
    return x->file_offset > y->file_offset ? 1 : -1;
  if (x->moment.index != y->moment.index)
    return x->moment.index > y->moment.index ? 1 : -1;
  return (int) x->kind - (int) y->kind;
}

GArray *
qd_event_log_finish (QdEventLog *log)
{
  for (; log->n_placed < log->faults->len; log->n_placed++)
    g_array_index (log->faults, QdEvent, log->n_placed).moment = log->before;
  g_array_append_vals (log->events, log->faults->data, log->faults->len);
  g_array_sort (log->events, compare_events);
  return g_array_ref (log->events);
}
