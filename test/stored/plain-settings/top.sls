base: {'N@all': [a, b]}
