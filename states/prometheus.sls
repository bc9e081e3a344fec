/etc/default/prometheus:
  file.managed:
    - contents: |
        ARGS="--storage.tsdb.retention.time={{ pillar.prometheus.retention_days }}d --web.external-url={{ pillar.prometheus.url }}"

prometheus:
  pkg.installed: []
  service.running:
    - watch:
      - file: /etc/default/prometheus
