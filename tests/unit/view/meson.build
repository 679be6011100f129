unit_tests += []
unit_tests += ['store', 'survey']
