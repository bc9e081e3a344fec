pillars: {list: [2]}
