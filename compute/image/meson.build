image_deps = [job_dep, draw_dep, declare_dependency(include_directories: kernel_includes['image'])]
image_library = static_library('image',
  'qd-exif.c', 'qd-filter.c', 'qd-filter-channels.c', 'qd-filter-run.c', 'qd-image.c',
  'qd-image-bench.c', 'qd-image-check.c', 'qd-image-display.c', 'qd-image-example.c',
  'qd-image-formats.c', 'qd-image-metadata.c', 'qd-image-noise.c', 'qd-image-survey.c', 'qd-jpeg.c',
  'qd-pixels.c', 'qd-png.c', 'qd-tiff.c', 'qd-tiff-metadata.c', 'qd-tiff-read.c',
  dependencies: [
    image_deps,
    dependency('libpng', include_type: 'system'),
    dependency('libjpeg', include_type: 'system'),
    dependency('libtiff-4', version: '>= 4.5', include_type: 'system'),
  ],
)
workload_deps += {
  'image': declare_dependency(include_directories: '.', dependencies: image_deps,
    link_with: image_library),
}
