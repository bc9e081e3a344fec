include:
  - nginx

/etc/shop/shop.ini:
  file.managed:
    - source: salt://shop/shop.ini
    - template: jinja
    - makedirs: true

/etc/nginx/locations/shop.conf:
  file.managed:
    - contents: location / { proxy_pass http://127.0.0.1:8000; }
    - makedirs: true

shop:
  service.running:
    - watch:
      - file: /etc/shop/shop.ini
