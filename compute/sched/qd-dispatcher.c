#include "qd-dispatcher.h"

#include "qd-sched-private.h"

/* How much of what was seen of a device's speed still counts after one more task. */
#define MEMORY 0.9

typedef struct
{
  GQueue queue;  /* of kinds */
  double queued; /* their cost, like that of the tasks it holds */
  double held;
  guint n_held;
  double since; /* it began or last ended a task */
  double expected, taken;
  gboolean has_failed;
} Device;

struct _QdDispatcher
{
  QdKinds kinds;
  QdPolicy policy;
  GQueue *waiting; /* each kind's tasks */
  GQueue arrivals; /* FIFO's one queue of kinds */
  guint n_devices;
  Device *devices;
};

static double
get_cost (const QdDispatcher *self, gconstpointer kind, const Device *device)
{
  return device->has_failed
             ? INFINITY
             : qd_costs_get (self->kinds.costs, GPOINTER_TO_UINT (kind), device - self->devices);
}

static void
enqueue (QdDispatcher *self, gpointer kind, Device *device)
{
  g_queue_push_tail (self->policy == QD_POLICY_FIFO ? &self->arrivals : &device->queue, kind);
  device->queued += get_cost (self, kind, device);
}

static gpointer
get_kind (const QdDispatcher *self, guint task)
{
  return GUINT_TO_POINTER (self->kinds.of_task[task]);
}

QdDispatcher *
qd_dispatcher_new (const QdCosts *costs, const QdPlan *plan, QdPolicy policy)
{
  QdDispatcher *self = g_new (QdDispatcher, 1);

  *self = (QdDispatcher){ .policy = policy,
                          .n_devices = costs->n_devices,
                          .devices = g_new0 (Device, costs->n_devices) };
  qd_kinds_init (&self->kinds, costs);
  self->waiting = g_new0 (GQueue, self->kinds.costs->n_tasks);
  for (guint i = 0; i < costs->n_tasks; i++)
    {
      /* Kinds are in order of cost. The dearest go first, which leaves small change for the end. */
      const guint task = policy >= QD_POLICY_LPT ? self->kinds.tasks[costs->n_tasks - 1 - i] : i;

      g_queue_push_tail (&self->waiting[self->kinds.of_task[i]], GUINT_TO_POINTER (i));
      enqueue (self, get_kind (self, task), &self->devices[plan->devices[task]]);
    }
  return self;
}

void
qd_dispatcher_free (QdDispatcher *self)
{
  for (guint kind = 0; kind < self->kinds.costs->n_tasks; kind++)
    g_queue_clear (&self->waiting[kind]);
  for (guint i = 0; i < self->n_devices; i++)
    g_queue_clear (&self->devices[i].queue);
  g_queue_clear (&self->arrivals);
  qd_kinds_clear (&self->kinds);
  g_free (self->waiting);
  g_free (self->devices);
  g_free (self);
}

/* How long from @now until the device has done what it holds and then work of @cost. One that is
 * overdue is at least that slow. */
static double
predict (const Device *device, double now, double cost)
{
  const double waited = device->n_held > 0 ? now - device->since : 0;
  double slowness = device->expected > 0 ? device->taken / device->expected : 1;

  if (device->held > 0)
    slowness = MAX (slowness, waited / device->held);
  return isinf (cost) ? INFINITY : (device->held + cost) * slowness - waited;
}

/* The device that would end a task of @kind first, after all its own. */
static Device *
find_earliest (QdDispatcher *self, gconstpointer kind, double now, double *end)
{
  Device *best = NULL;

  *end = INFINITY;
  for (Device *device = self->devices; device < self->devices + self->n_devices; device++)
    {
      const double seconds = predict (device, now, device->queued + get_cost (self, kind, device));

      if (seconds < *end)
        {
          *end = seconds;
          best = device;
        }
    }
  return best;
}

static gpointer
dequeue (QdDispatcher *self, Device *device, GList *link)
{
  gpointer kind = link->data;

  g_queue_delete_link (&device->queue, link);
  device->queued = device->queue.length > 0 ? device->queued - get_cost (self, kind, device) : 0;
  return kind;
}

static void
steal (QdDispatcher *self, Device *thief, double now)
{
  Device *victim = NULL;
  double latest = 0;

  for (Device *device = self->devices; device < self->devices + self->n_devices; device++)
    {
      const double end = predict (device, now, device->queued);

      if (device->queue.length > 0 && end > latest
          && predict (thief, now, get_cost (self, device->queue.tail->data, thief)) < end)
        {
          latest = end;
          victim = device;
        }
    }
  if (victim != NULL)
    enqueue (self, dequeue (self, victim, victim->queue.tail), thief);
}

/* A slow device does not begin a task that another would end sooner even after all its own. */
static void
pass_on (QdDispatcher *self, Device *device, double now)
{
  while (device->queue.length > 0)
    {
      gconstpointer kind = device->queue.head->data;
      double end;
      Device *other = find_earliest (self, kind, now, &end);

      if (other == device || end >= predict (device, now, get_cost (self, kind, device)))
        return;
      enqueue (self, dequeue (self, device, device->queue.head), other);
    }
}

static gboolean
take_arrival (QdDispatcher *self, const Device *device, gpointer *kind)
{
  for (GList *link = self->arrivals.head; link != NULL; link = link->next)
    if (isfinite (get_cost (self, link->data, device)))
      {
        *kind = link->data;
        g_queue_delete_link (&self->arrivals, link);
        return TRUE;
      }
  return FALSE;
}

static gboolean
take_planned (QdDispatcher *self, Device *device, double now, gpointer *kind)
{
  if (self->policy >= QD_POLICY_LPT)
    {
      pass_on (self, device, now);
      if (device->queue.length == 0)
        steal (self, device, now);
    }
  if (device->queue.length == 0)
    return FALSE;
  *kind = dequeue (self, device, device->queue.head);
  return TRUE;
}

gboolean
qd_dispatcher_take (QdDispatcher *self, guint index, double now, guint *task)
{
  Device *device = &self->devices[index];
  gpointer kind;

  if (device->has_failed
      || !(self->policy == QD_POLICY_FIFO ? take_arrival (self, device, &kind)
                                          : take_planned (self, device, now, &kind)))
    return FALSE;

  if (device->n_held++ == 0)
    device->since = now;
  device->held += get_cost (self, kind, device);
  *task = GPOINTER_TO_UINT (g_queue_pop_head (&self->waiting[GPOINTER_TO_UINT (kind)]));
  return TRUE;
}

void
qd_dispatcher_finish (QdDispatcher *self, guint index, guint task, double now, double seconds)
{
  Device *device = &self->devices[index];
  const double cost = qd_costs_get (self->kinds.costs, self->kinds.of_task[task], index);

  device->held = --device->n_held > 0 ? device->held - cost : 0;
  device->since = now;
  if (isnan (seconds))
    return;
  device->expected = MEMORY * device->expected + cost;
  device->taken = MEMORY * device->taken + seconds;
}

static int
compare_tasks (gconstpointer a, gconstpointer b, gpointer unused)
{
  return (a > b) - (a < b);
}

gboolean
qd_dispatcher_fail (QdDispatcher *self, guint index, guint task)
{
  Device *device = &self->devices[index];
  GQueue *orphans = self->policy == QD_POLICY_FIFO ? &self->arrivals : &device->queue;

  device->has_failed = TRUE;
  g_queue_insert_sorted (&self->waiting[self->kinds.of_task[task]], GUINT_TO_POINTER (task),
                         compare_tasks, NULL);
  g_queue_push_head (orphans, get_kind (self, task));
  for (guint n = orphans->length; n > 0; n--)
    {
      double end;
      Device *heir = find_earliest (self, orphans->head->data, 0, &end);

      if (heir == NULL)
        return FALSE;
      enqueue (self, g_queue_pop_head (orphans), heir);
    }
  return TRUE;
}

typedef struct
{
  gboolean is_running;
  guint task;
  double start, end;
} Turn;

double
qd_dispatcher_simulate (QdDispatcher *self, const double *slowness, double *busy)
{
  g_autofree Turn *turns = g_new0 (Turn, self->n_devices);
  double now = 0;

  memset (busy, 0, sizeof (double) * self->n_devices);
  for (;;)
    {
      Turn *next = NULL;

      /* Twice round, because a device may pass work to one that has just had its turn. */
      for (guint i = 0; i < 2 * self->n_devices; i++)
        {
          const guint device = i % self->n_devices;
          Turn *turn = &turns[device];
          guint task;

          if (!turn->is_running && qd_dispatcher_take (self, device, now, &task))
            *turn = (Turn){ TRUE, task, now,
                            now
                                + slowness[device]
                                      * get_cost (self, get_kind (self, task),
                                                  &self->devices[device]) };
          if (turn->is_running && (next == NULL || turn->end < next->end))
            next = turn;
        }
      if (next == NULL)
        return now;

      now = next->end;
      next->is_running = FALSE;
      busy[next - turns] += now - next->start;
      qd_dispatcher_finish (self, next - turns, next->task, now, now - next->start);
    }
}
