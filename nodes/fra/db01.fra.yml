classes:
  - roles.db
  - sites.fra
  - environments.staging
