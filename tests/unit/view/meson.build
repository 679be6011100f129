unit_tests += []
unit_tests += ['store', 'survey']
unit_tests += ['zip']
