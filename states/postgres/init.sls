include:
  - packages

postgres-settings:
  file.managed:
    - name: /etc/postgresql/{{ pillar.postgres.version }}/main/conf.d/salt.conf
    - source: salt://postgres/salt.conf
    - template: jinja
    - require:
      - pkg: packages

postgresql:
  service.running:
    - watch:
      - file: postgres-settings
