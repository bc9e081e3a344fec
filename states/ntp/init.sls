chrony:
  pkg.installed: []
  service.running:
    - watch:
      - file: /etc/chrony/chrony.conf

/etc/chrony/chrony.conf:
  file.managed:
    - source: salt://ntp/chrony.conf
    - template: jinja
    - require:
      - pkg: chrony
