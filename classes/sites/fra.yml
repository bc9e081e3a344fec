pillars:
  site:
    name: fra
    resolver: 198.51.100.53
  ntp:
    # The ^ drops the inherited servers: this site cannot reach them.
    servers:
      - ^
      - ntp1.${domain}
      - ntp2.${domain}
