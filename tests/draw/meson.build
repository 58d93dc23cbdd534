unit_tests += {'draw': {'sources': files('test-draw.c'), 'dependencies': draw_dep}}
