classes:
  - roles.web
  - sites.fra
  - environments.staging
