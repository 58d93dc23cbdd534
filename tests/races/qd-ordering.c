/* ThreadSanitizer cannot see how GLib and libgomp order threads, because they use futexes directly.
 * The linker sends their calls through these functions, which tell it. */

#include <glib.h>
#include <sanitizer/tsan_interface.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration. */
#define WRAP(type, name, ...)                                                                      \
  type __real_##name (__VA_ARGS__);                                                                \
  type __wrap_##name (__VA_ARGS__);                                                                \
  type __wrap_##name (__VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP (void, g_mutex_lock, GMutex *mutex)
{
  __real_g_mutex_lock (mutex);
  __tsan_acquire (mutex);
}

WRAP (void, g_mutex_unlock, GMutex *mutex)
{
  __tsan_release (mutex);
  __real_g_mutex_unlock (mutex);
}

WRAP (gboolean, g_cond_wait_until, GCond *cond, GMutex *mutex, gint64 end)
{
  gboolean was_signalled;

  __tsan_release (mutex);
  was_signalled = __real_g_cond_wait_until (cond, mutex, end);
  __tsan_acquire (mutex);
  return was_signalled;
}

WRAP (void, g_async_queue_push, GAsyncQueue *queue, gpointer item)
{
  __tsan_release (item);
  __real_g_async_queue_push (queue, item);
}

WRAP (gpointer, g_async_queue_try_pop, GAsyncQueue *queue)
{
  gpointer item = __real_g_async_queue_try_pop (queue);

  if (item != NULL)
    __tsan_acquire (item);
  return item;
}

WRAP (void, g_once_init_leave, volatile void *location, gsize value)
{
  __tsan_release ((void *) location);
  __real_g_once_init_leave (location, value);
}

WRAP (gboolean, g_once_init_enter, volatile void *location)
{
  const gboolean is_first = __real_g_once_init_enter (location);

  __tsan_acquire ((void *) location);
  return is_first;
}

WRAP (gpointer, g_once_impl, GOnce *once, GThreadFunc make, gpointer data)
{
  static GRecMutex lock;
  gpointer value;

  /* GLib would publish the value before the release. */
  g_rec_mutex_lock (&lock);
  __tsan_acquire (&lock);
  if (once->status != G_ONCE_STATUS_READY)
    {
      once->retval = make (data);
      g_atomic_int_set ((int *) &once->status, G_ONCE_STATUS_READY);
    }
  value = once->retval;
  __tsan_release (&lock);
  g_rec_mutex_unlock (&lock);
  return value;
}

static _Thread_local GDestroyNotify clear_box;

static void
acquire_and_clear (gpointer box)
{
  __tsan_acquire (box);
  clear_box (box);
}

WRAP (void, g_atomic_rc_box_release_full, gpointer box, GDestroyNotify clear)
{
  __tsan_release (box);
  clear_box = clear;
  __real_g_atomic_rc_box_release_full (box, acquire_and_clear);
}

typedef struct
{
  GFunc run;
  gpointer data;
} Pool;

static void
run_pooled (gpointer task, gpointer data)
{
  Pool *pool = data;

  __tsan_acquire (task);
  pool->run (task, pool->data);
  __tsan_release (pool);
}

WRAP (GThreadPool *,
      g_thread_pool_new,
      GFunc run,
      gpointer data,
      int threads,
      gboolean is_exclusive,
      GError **error)
{
  return __real_g_thread_pool_new (run_pooled, g_memdup2 (&(Pool){ run, data }, sizeof (Pool)),
                                   threads, is_exclusive, error);
}

WRAP (gboolean, g_thread_pool_push, GThreadPool *pool, gpointer task, GError **error)
{
  __tsan_release (task);
  return __real_g_thread_pool_push (pool, task, error);
}

WRAP (void, g_thread_pool_free, GThreadPool *pool, gboolean immediately, gboolean wait)
{
  Pool *ours = pool->user_data;

  __real_g_thread_pool_free (pool, immediately, wait);
  __tsan_acquire (ours);
}

typedef struct
{
  void (*run) (void *);
  void *data;
  char start, end; /* only their addresses are used */
} Team;

static void
run_member (void *data)
{
  Team *team = data;

  __tsan_acquire (&team->start);
  team->run (team->data);
  __tsan_release (&team->end);
}

WRAP (void, GOMP_parallel, void (*run) (void *), void *data, unsigned threads, unsigned flags)
{
  Team team = { run, data };

  __tsan_release (&team.start);
  __real_GOMP_parallel (run_member, &team, threads, flags);
  __tsan_acquire (&team.end);
}
