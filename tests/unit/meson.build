foreach layer : ['base', 'value', 'parquet', 'table', 'dataset', 'text', 'view', 'sheet', 'tree']
  unit_tests = []
  subdir(layer)
  foreach name : unit_tests
    test(layer / name, executable('test_@0@_@1@'.format(layer, name),
        layer / 'test_' + name + '.c',
        dependencies: [tree, cmocka],
        build_by_default: false,
      ),
      suite: 'unit',
      timeout: 300,
    )
  endforeach
endforeach
