packages:
  pkg.installed:
    - pkgs: {{ pillar.packages | json }}

/etc/motd:
  file.managed:
    - contents_pillar: motd

/etc/resolv.conf:
  file.managed:
    - contents: |
        search {{ pillar.domain }}
        nameserver {{ pillar.site.resolver }}

{% for port in pillar.firewall.allow %}
allow-port-{{ port }}:
  iptables.append:
    - chain: INPUT
    - protocol: tcp
    - dport: {{ port }}
    - jump: ACCEPT
    - save: true
{% endfor %}
