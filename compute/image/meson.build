image_deps = [workload_dep, draw_dep, png_dep, declare_dependency(include_directories: kernel_includes['image'])]
image_library = static_library('image',
  'qd-apng.c', 'qd-color-profile.c', 'qd-companions.c', 'qd-data-type.c', 'qd-exif.c',
  'qd-filter.c', 'qd-filter-apply.c', 'qd-filter-run.c', 'qd-filter-tiles.c', 'qd-gaps.c',
  'qd-geotiff.c', 'qd-image.c', 'qd-image-display.c',
  'qd-image-export.c', 'qd-image-formats.c', 'qd-image-metadata.c',
  'qd-image-noise.c', 'qd-image-survey.c', 'qd-imagej.c', 'qd-jpeg.c', 'qd-jpeg-mask.c',
  'qd-ome.c', 'qd-pixels.c', 'qd-pixels-convert.c', 'qd-png.c', 'qd-png-write.c', 'qd-stack.c',
  'qd-tags.c', 'qd-tiff.c', 'qd-tiff-metadata.c', 'qd-tiff-read.c', 'qd-tiff-stack.c',
  'qd-jpeg-damage.c', 'qd-tiff-inflate.c', 'qd-tiff-write.c',
  dependencies: [
    image_deps,
    dependency('lcms2', include_type: 'system'),
    dependency('libdeflate', include_type: 'system'),
    dependency('libpng', include_type: 'system'),
    dependency('libjpeg', include_type: 'system'),
    dependency('libtiff-4', version: '>= 4.5', include_type: 'system'),
    dependency('libxml-2.0', include_type: 'system'),
    dependency('zlib', include_type: 'system'),
  ],
)
workload_deps += {
  'image': declare_dependency(include_directories: '.', dependencies: image_deps,
    link_with: image_library),
}

subdir('proof')
