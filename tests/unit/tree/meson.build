unit_tests += ['column_names']
