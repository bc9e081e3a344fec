__saltclass__:
  states: []
  classes:
    - base
    - roles.web
  environment: base
  nodename: web01
domain: example.com
packages:
  - curl
  - nginx
nginx:
  port: 8080
  server_name: www.example.com
