unit_tests += ['store', 'survey']
