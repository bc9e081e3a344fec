pillars:
  site:
    name: ams
    resolver: 192.0.2.53
  ntp:
    servers:
      - ntp.${domain}
