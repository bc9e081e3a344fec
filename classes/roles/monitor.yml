classes:
  - services.nginx
  - monitoring
states:
  - prometheus
pillars:
  prometheus:
    retention_days: 30
    url: https://${monitoring:server}
