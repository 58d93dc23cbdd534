device_sources = files('qd-device.c', 'qd-device-prepare.c', 'qd-devices.c', 'qd-memory.c', 'qd-queue.c')
device_args = []

if have_opencl
  device_sources += files('qd-driver-opencl.c')
endif

if nvcc.found()
  device_sources += files('qd-driver-cuda.c')
  # Debian's toolkit has cuda.h on the usual path; NVIDIA's has it beside nvcc.
  if not cc.has_header('cuda.h')
    real_nvcc = run_command('realpath', nvcc.full_path(), check: true).stdout().strip()
    device_args += ['-isystem', fs.parent(fs.parent(real_nvcc)) / 'include']
  endif
endif

device_dep = declare_dependency(
  include_directories: '.',
  dependencies: base_dep,
  link_with: static_library('device', device_sources, kernel_resources,
    c_args: device_args, dependencies: [base_dep, kernels_dep]),
)
