prometheus-node-exporter:
  pkg.installed: []
  service.running: []

/etc/prometheus/checks.yml:
  file.serialize:
    - dataset: {{ pillar.monitoring | json }}
    - makedirs: true
