classes:
  - roles.web
  - sites.ams
pillars:
  nginx:
    port: 8443
