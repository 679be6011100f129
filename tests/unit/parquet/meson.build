unit_tests += []
unit_tests += ['levels']
unit_tests += ['codec', 'page', 'rle', 'thrift']
