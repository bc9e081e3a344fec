list: [1]
