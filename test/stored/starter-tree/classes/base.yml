# yaml-language-server: $schema=../.schemas/class.schema.json

# What every minion gets. Its states go here too, as in "states: [ssh, ntp]".
pillars:
  domain: example.com
  packages: [curl]
