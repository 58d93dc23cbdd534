project('quadrant', 'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu17', 'buildtype=debugoptimized', 'warning_level=2'],
)

app_id = 'app.quadrant.Quadrant'
cc = meson.get_compiler('c')
fs = import('fs')
gnome = import('gnome')
i18n = import('i18n')

add_project_arguments(
  cc.get_supported_arguments(
    '-Wno-unused-parameter', '-Wno-missing-field-initializers', '-Wformat=2',
    '-Wno-format-nonliteral', '-Wmissing-prototypes', '-Wshadow', '-Wstrict-prototypes', '-Wvla',
    # Backends agree to the bit only if no compiler fuses a * b + c on its own.
    '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math',
  ),
  '-D_GNU_SOURCE',
  '-DG_LOG_DOMAIN="Quadrant"',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  language: 'c',
)

m_dep = cc.find_library('m')
openmp_dep = dependency('openmp')
gio_dep = dependency('gio-2.0', version: '>= 2.74', include_type: 'system')
gmodule_dep = dependency('gmodule-no-export-2.0', include_type: 'system')
json_dep = dependency('json-glib-1.0', include_type: 'system')
cairo_dep = dependency('pangocairo', include_type: 'system')
lapack_headers_dep = dependency('lapacke', include_type: 'system').partial_dependency(compile_args: true)
netcdf_dep = dependency('netcdf', version: '>= 4.9', required: get_option('netcdf'),
  include_type: 'system')
proj_dep = dependency('proj', version: '>= 9.1', required: netcdf_dep.found(),
  include_type: 'system')
udunits_dep = dependency('udunits', required: netcdf_dep.found(), include_type: 'system')
gdal_dep = dependency('gdal', version: '>= 3.6', required: get_option('gdal'),
  include_type: 'system')
adwaita_dep = dependency('libadwaita-1', version: '>= 1.2', required: get_option('gui'),
  include_type: 'system')

# Both GPU drivers are opened at run time: the build needs only their headers and nvcc.
have_opencl = cc.has_header('CL/cl.h', required: get_option('opencl'))
nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))

# A toolkit may be too old for these cards, or for the system's C compiler and headers.
if nvcc.found()
  trial = run_command(nvcc, '-x', 'cu', '-fatbin', '-arch=sm_90', 'kernels' / 'probe.cl',
    '-o', meson.project_build_root() / 'nvcc-trial.fatbin', check: get_option('cuda').enabled())
  if trial.returncode() != 0
    warning('Building without CUDA, because nvcc does not work here:', trial.stderr())
    nvcc = find_program('nvcc', required: get_option('cuda').disable_auto_if(true))
  endif
endif

# Each has a folder of this name in kernels/, compute/ and ui/, and a file in app/cli/.
workloads = ['kriging', 'image', 'telemetry', 'flow', 'search']

config = configuration_data()
rows = []
foreach name : workloads
  rows += 'X (@0@)'.format(name)
endforeach
config.set('QD_FOR_EACH_WORKLOAD(X)', ' '.join(rows))
config.set_quoted('QD_APP_ID', app_id)
config.set_quoted('QD_VERSION', meson.project_version())
config.set_quoted('QD_LOCALE_DIR', get_option('prefix') / get_option('localedir'))
config.set_quoted('GETTEXT_PACKAGE', meson.project_name())
config.set10('QD_HAVE_CUDA', nvcc.found())
config.set10('QD_HAVE_OPENCL', have_opencl)
config.set10('QD_HAVE_NETCDF', netcdf_dep.found())
configure_file(output: 'config.h', configuration: config)
config_dep = declare_dependency(include_directories: '.')

subdir('kernels')
subdir('compute')
# These need no GTK, and the reader of workspaces is fuzzed without it.
subdir('ui/model')
subdir('ui/workspace')
if adwaita_dep.found()
  subdir('ui')
  subdir('resources')
endif
subdir('app')
subdir('po')
subdir('tests')

summary({
  'Window': adwaita_dep.found(),
  'CUDA': nvcc.found(),
  'OpenCL': have_opencl,
  'NetCDF': netcdf_dep.found(),
  'GDAL': gdal_dep.found(),
}, bool_yn: true)
