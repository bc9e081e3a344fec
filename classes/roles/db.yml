classes:
  - services.postgres
  - services.pgbouncer
  - monitoring
states:
  - backup
pillars:
  postgres:
    port: $<pgbouncer:port>
