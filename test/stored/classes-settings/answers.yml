site.one: [{returns: 1}]
