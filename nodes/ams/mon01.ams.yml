classes:
  - roles.monitor
  - sites.ams
pillars:
  monitoring:
    checks:
      disk: {warn: 70}
