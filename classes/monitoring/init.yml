classes:
  - base
  - monitoring.checks.*
states:
  - node_exporter
pillars:
  monitoring:
    server: mon01.ams.example.com
  firewall:
    allow: [9100]
