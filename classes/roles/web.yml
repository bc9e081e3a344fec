classes:
  - services.nginx
  - monitoring
states:
  - shop
pillars:
  shop:
    url: https://shop.${domain}
    database: db01.${domain}
    debug: false
