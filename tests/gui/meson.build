with_display = find_program('with-display.sh')

test_window = executable('test-window', 'test-window.c', 'qd-window-driver.c', dependencies: ui_dep)
foreach name : ['kriging', 'image', 'telemetry', 'flow']
  test('window-' + name, with_display,
    args: [test_window, '-p', '/' + name],
    protocol: 'tap',
    timeout: 600,
    env: test_env,
  )
endforeach

documents_env = environment(test_env + {'G_TEST_SRCDIR': meson.current_source_dir()})
documents_env.prepend('PATH', meson.project_build_root() / 'app')
test('window-documents', with_display,
  args: executable('test-documents', 'test-documents.c', 'qd-window-driver.c', dependencies: ui_dep),
  depends: quadrant_cli,
  protocol: 'tap',
  timeout: 600,
  env: documents_env,
)
