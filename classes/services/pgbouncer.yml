states:
  - pgbouncer
pillars:
  pgbouncer:
    port: 6432
