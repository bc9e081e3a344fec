classes:
  - roles.db
  - sites.ams
