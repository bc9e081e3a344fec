/etc/ssh/sshd_config.d/salt.conf:
  file.managed:
    - contents: |
        Port {{ pillar.ssh.port }}
        PermitRootLogin {{ 'yes' if pillar.ssh.root_login else 'no' }}

ssh:
  service.running:
    - watch:
      - file: /etc/ssh/sshd_config.d/salt.conf
