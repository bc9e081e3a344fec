# What every machine gets.
classes:
  - .ssh
  - .ntp
states:
  - packages
pillars:
  domain: ${site:name}.example.com
  packages: [curl, rsync, vim]
  motd: {{ minion_id }} is managed by Salt
  firewall:
    allow: [22]
