classes:
  - base
states:
  - nginx
pillars:
  packages: [nginx]
  nginx:
    port: 443
    workers: {{ grains.get('num_cpus', 2) }}
  firewall:
    allow: [80, $<nginx:port>]
