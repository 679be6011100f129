unit_tests += ['codec', 'levels', 'page', 'rle', 'thrift']
