unit_tests += ['store', 'survey', 'zip']
