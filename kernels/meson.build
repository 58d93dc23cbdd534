# A workload's folder adds to these lists.
kernel_sources = files('qd-cpu.c')   # compiled once
simd_sources = []                    # compiled once per CPU level
fused_simd_sources = []              # the same, and free to fuse a * b + c
device_programs = files('probe.cl')  # compiled by nvcc, and at run time by OpenCL
device_headers = files('prelude.h', 'qd-soft-double.h')  # what the programs include
generated_headers = {}               # for the programs and the SIMD code: name and command

foreach folder : workloads + ['lab']
  subdir(folder)
endforeach

generated = []
foreach name, command : generated_headers
  generated += custom_target(output: name, command: command)
endforeach

cpu_levels = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mbmi2', '-mpclmul']
  cpu_levels += {
    'avx2': avx2,
    'avx512': avx2 + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl',
      '-mprefer-vector-width=512'],
  }
endif

# Line numbers only: following the variables of unrolled code would double its compile time.
simd_args = ['-fopenmp-simd'] + (get_option('debug') ? ['-g1'] : [])
if get_option('b_sanitize') == 'none'
  simd_args += '-O3'
endif

simd_libraries = []
foreach level, flags : cpu_levels
  args = simd_args + ['-DQD_LEVEL=' + level] + flags
  # These checks take a vector apart or follow every load, beside AddressSanitizer's own. The
  # portable build of the same sources keeps them.
  if get_option('b_sanitize').contains('undefined') and level != 'portable'
    args += '-fno-sanitize=signed-integer-overflow,pointer-overflow,null,object-size,alignment'
  endif
  foreach kind, sources : {'off': simd_sources, 'fast': fused_simd_sources}
    if sources.length() > 0
      simd_libraries += static_library(level + '-contract-' + kind, sources, generated,
        c_args: args + ['-ffp-contract=' + kind])
    endif
  endforeach
endforeach

# This folder is on the include path, where a copy under its own name would hide its source.
embedded = generated
foreach source : device_programs + device_headers
  embedded += fs.copyfile(source, fs.name(source) + '.copy')
endforeach

if nvcc.found()
  foreach source : device_programs
    embedded += custom_target(
      input: source,
      output: '@BASENAME@.fatbin',
      depfile: '@BASENAME@.d',
      depends: generated,
      command: [nvcc, '-x', 'cu', '-fatbin', '-fmad=false', '-lineinfo',
        '-I', meson.current_source_dir(), '-I', meson.current_build_dir(),
        '-I', meson.current_source_dir() / 'kriging', '-MD', '-MF', '@DEPFILE@',
        get_option('werror') ? ['-Werror', 'all-warnings'] : [], '-diag-suppress', '177',
        '-gencode', 'arch=compute_75,code=[sm_75,compute_75]',
        '-gencode', 'arch=compute_80,code=sm_80',
        '-gencode', 'arch=compute_90,code=[sm_90,compute_90]',
        '@INPUT@', '-o', '@OUTPUT@'],
    )
  endforeach
endif

embedded_list = ''
foreach target : embedded
  name = fs.name(target.full_path())
  embedded_list += '<file alias="@0@">@1@</file>'.format(name.replace('.copy', ''), name)
endforeach
kernel_resources = gnome.compile_resources('qd-kernel-resources',
  configure_file(input: 'kernels.gresource.xml.in', output: '@BASENAME@',
    configuration: {'FILES': embedded_list}),
  c_name: 'qd_kernels',
  source_dir: meson.current_build_dir(),
  dependencies: embedded,
)

kernels_library = static_library('kernels', kernel_sources, link_whole: simd_libraries)
kernels_dep = declare_dependency(
  include_directories: '.',
  link_with: kernels_library,
  dependencies: m_dep,
)

# Each workload sees the headers of its own kernels only.
kernel_includes = {}
foreach folder : workloads + ['lab']
  kernel_includes += {folder: include_directories(folder)}
endforeach
