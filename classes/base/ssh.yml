states:
  - ssh
pillars:
  ssh:
    port: 22
    root_login: !final false
