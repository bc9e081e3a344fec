pillars:
  os: {{ grains.os }}
  echo: {{ salt['test.echo']('hello') }}
  from: {{ pillar.site }}
