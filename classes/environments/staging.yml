environment: staging
states:
  - ~backup
pillars:
  shop:
    debug: true
