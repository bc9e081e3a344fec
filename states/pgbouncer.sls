pgbouncer:
  pkg.installed: []
  ini.options_present:
    - name: /etc/pgbouncer/pgbouncer.ini
    - sections:
        pgbouncer:
          listen_port: {{ pillar.pgbouncer.port }}
  service.running:
    - watch:
      - ini: pgbouncer
