nightly-backup:
  cron.present:
    - name: pg_dumpall --port {{ pillar.postgres.port }} --file /var/lib/postgresql/backup.sql
    - user: postgres
    - hour: 3
    - minute: 0
