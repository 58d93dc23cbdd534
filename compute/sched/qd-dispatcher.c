#include "qd-dispatcher.h"

#include "qd-task-groups.h"

/* A device's speed is a moving average, in which each task weighs this part of the next. */
#define SPEED_DECAY 0.9

typedef struct
{
  GQueue queue;  /* of groups */
  double queued; /* the cost of the queue */
  double held;   /* and of the tasks that it is working on */
  guint n_held;
  double since;           /* when it began or last ended a task */
  double expected, taken; /* seconds for its recent tasks */
  gboolean has_failed;
} Device;

struct _QdDispatcher
{
  QdTaskGroups groups;
  QdPolicy policy;
  GQueue *waiting;     /* each group's tasks */
  GQueue shared_queue; /* of groups, under FIFO */
  guint n_devices;
  Device *devices;
};

static double
get_cost (const QdDispatcher *self, gconstpointer group, const Device *device)
{
  return device->has_failed
             ? INFINITY
             : qd_costs_get (self->groups.costs, GPOINTER_TO_UINT (group), device - self->devices);
}

static void
enqueue (QdDispatcher *self, gpointer group, Device *device)
{
  g_queue_push_tail (self->policy == QD_POLICY_FIFO ? &self->shared_queue : &device->queue, group);
  device->queued += get_cost (self, group, device);
}

static gpointer
get_group (const QdDispatcher *self, guint task)
{
  return GUINT_TO_POINTER (self->groups.of_task[task]);
}

QdDispatcher *
qd_dispatcher_new (const QdCosts *costs, const QdPlan *plan, QdPolicy policy)
{
  QdDispatcher *self = g_new (QdDispatcher, 1);

  *self = (QdDispatcher){ .policy = policy,
                          .n_devices = costs->n_devices,
                          .devices = g_new0 (Device, costs->n_devices) };
  qd_task_groups_init (&self->groups, costs);
  self->waiting = g_new0 (GQueue, self->groups.costs->n_tasks);
  for (guint i = 0; i < costs->n_tasks; i++)
    {
      /* Groups are in order of cost. The longest go first, so short ones even out the end. */
      const guint task = policy >= QD_POLICY_LPT ? self->groups.tasks[costs->n_tasks - 1 - i] : i;

      g_queue_push_tail (&self->waiting[self->groups.of_task[i]], GUINT_TO_POINTER (i));
      enqueue (self, get_group (self, task), &self->devices[plan->devices[task]]);
    }
  return self;
}

void
qd_dispatcher_free (QdDispatcher *self)
{
  for (guint group = 0; group < self->groups.costs->n_tasks; group++)
    g_queue_clear (&self->waiting[group]);
  for (guint i = 0; i < self->n_devices; i++)
    g_queue_clear (&self->devices[i].queue);
  g_queue_clear (&self->shared_queue);
  qd_task_groups_clear (&self->groups);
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

/* The device that would end a task of @group first, after all its own. */
static Device *
find_earliest (QdDispatcher *self, gconstpointer group, double now, double *end)
{
  Device *best = NULL;

  *end = INFINITY;
  for (Device *device = self->devices; device < self->devices + self->n_devices; device++)
    {
      const double seconds = predict (device, now, device->queued + get_cost (self, group, device));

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
  gpointer group = link->data;

  g_queue_delete_link (&device->queue, link);
  device->queued = device->queue.length > 0 ? device->queued - get_cost (self, group, device) : 0;
  return group;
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
      gconstpointer group = device->queue.head->data;
      double end;
      Device *other = find_earliest (self, group, now, &end);

      if (other == device || end >= predict (device, now, get_cost (self, group, device)))
        return;
      enqueue (self, dequeue (self, device, device->queue.head), other);
    }
}

static gboolean
take_shared (QdDispatcher *self, const Device *device, gpointer *group)
{
  for (GList *link = self->shared_queue.head; link != NULL; link = link->next)
    if (isfinite (get_cost (self, link->data, device)))
      {
        *group = link->data;
        g_queue_delete_link (&self->shared_queue, link);
        return TRUE;
      }
  return FALSE;
}

static gboolean
take_planned (QdDispatcher *self, Device *device, double now, gpointer *group)
{
  if (self->policy >= QD_POLICY_LPT)
    {
      pass_on (self, device, now);
      if (device->queue.length == 0)
        steal (self, device, now);
    }
  if (device->queue.length == 0)
    return FALSE;
  *group = dequeue (self, device, device->queue.head);
  return TRUE;
}

gboolean
qd_dispatcher_take (QdDispatcher *self, guint index, double now, guint *task)
{
  Device *device = &self->devices[index];
  gpointer group;

  if (device->has_failed
      || !(self->policy == QD_POLICY_FIFO ? take_shared (self, device, &group)
                                          : take_planned (self, device, now, &group)))
    return FALSE;

  if (device->n_held++ == 0)
    device->since = now;
  device->held += get_cost (self, group, device);
  *task = GPOINTER_TO_UINT (g_queue_pop_head (&self->waiting[GPOINTER_TO_UINT (group)]));
  return TRUE;
}

void
qd_dispatcher_finish (QdDispatcher *self, guint index, guint task, double now, double seconds)
{
  Device *device = &self->devices[index];
  const double cost = qd_costs_get (self->groups.costs, self->groups.of_task[task], index);

  device->held = --device->n_held > 0 ? device->held - cost : 0;
  device->since = now;
  if (isnan (seconds))
    return;
  device->expected = SPEED_DECAY * device->expected + cost;
  device->taken = SPEED_DECAY * device->taken + seconds;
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
  GQueue *stranded = self->policy == QD_POLICY_FIFO ? &self->shared_queue : &device->queue;

  device->has_failed = TRUE;
  g_queue_insert_sorted (&self->waiting[self->groups.of_task[task]], GUINT_TO_POINTER (task),
                         compare_tasks, NULL);
  g_queue_push_head (stranded, get_group (self, task));
  for (guint n = stranded->length; n > 0; n--)
    {
      double end;
      Device *other = find_earliest (self, stranded->head->data, 0, &end);

      if (other == NULL)
        return FALSE;
      enqueue (self, g_queue_pop_head (stranded), other);
    }
  return TRUE;
}

typedef struct
{
  gboolean is_running;
  guint task;
  double start, end;
} Slot;

double
qd_dispatcher_simulate (QdDispatcher *self, const double *slowness, double *busy)
{
  g_autofree Slot *slots = g_new0 (Slot, self->n_devices);
  double now = 0;

  memset (busy, 0, sizeof (double) * self->n_devices);
  for (;;)
    {
      Slot *next = NULL;

      /* Twice round, because a device may pass work to one that has just been asked. */
      for (guint i = 0; i < 2 * self->n_devices; i++)
        {
          const guint device = i % self->n_devices;
          Slot *slot = &slots[device];
          guint task;

          if (!slot->is_running && qd_dispatcher_take (self, device, now, &task))
            *slot = (Slot){ TRUE, task, now,
                            now
                                + slowness[device]
                                      * get_cost (self, get_group (self, task),
                                                  &self->devices[device]) };
          if (slot->is_running && (next == NULL || slot->end < next->end))
            next = slot;
        }
      if (next == NULL)
        return now;

      now = next->end;
      next->is_running = FALSE;
      busy[next - slots] += now - next->start;
      qd_dispatcher_finish (self, next - slots, next->task, now, now - next->start);
    }
}
