# The job runner's and the batch runner's tests again, under ThreadSanitizer.
wraps = []
foreach name : [
  'GOMP_parallel', 'g_async_queue_push', 'g_async_queue_try_pop', 'g_atomic_rc_box_release_full',
  'g_cond_wait_until', 'g_mutex_lock', 'g_mutex_unlock', 'g_once_impl',
  'g_once_init_enter', 'g_once_init_leave', 'g_thread_pool_free', 'g_thread_pool_new',
  'g_thread_pool_push',
]
  wraps += '-Wl,--wrap=' + name
endforeach

threads_dep = declare_dependency(
  compile_args: '-fsanitize=thread',
  link_args: ['-fsanitize=thread'] + wraps,
)
watched = static_library('watched', device_sources, job_sources, batch_sources, dispatcher_source,
  kernel_resources[1], 'qd-ordering.c',
  c_args: device_args,
  dependencies: [threads_dep, batch_dep],
  build_by_default: false,
)

foreach name : ['job', 'batch']
  test(name + '-races',
    executable('test-' + name + '-races', unit_tests[name]['sources'],
      link_whole: watched,
      dependencies: [threads_dep, batch_dep, unit_tests[name]['dependencies']],
      build_by_default: false),
    suite: 'races',
    protocol: 'tap',
    timeout: 300,
    env: test_env + {
      'G_SLICE': 'always-malloc',
      'OMP_NUM_THREADS': '4',
      'TSAN_OPTIONS': 'halt_on_error=1 ignore_noninstrumented_modules=1',
    },
  )
endforeach
