pillars: {list: [{{ salt['site.one']() }}]}
