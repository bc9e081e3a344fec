{% from 'nginx/map.jinja' import nginx %}

include:
  - packages

/etc/nginx/nginx.conf:
  file.managed:
    - source: salt://nginx/nginx.conf
    - template: jinja
    - context:
        nginx: {{ nginx | json }}
    - require:
      - pkg: packages

nginx:
  service.running:
    - reload: true
    - watch:
      - file: /etc/nginx/*
