classes:
  - roles.web
  - sites.ams
