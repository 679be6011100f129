unit_tests += ['deletion_vector', 'listing']
