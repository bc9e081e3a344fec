list: [2]
