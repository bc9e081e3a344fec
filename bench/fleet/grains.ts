import type { DataMap, Entity } from "./model.js";

/** The grains in which machines differ. The benchmark lays them over the hundred or so that all have. */
export function grainsOf({ name, classes, pillars }: Entity, index: number): DataMap {
  const { node_hostname = "", single_address = "", tenant_address = "" } = (pillars._param ?? {}) as DataMap;
  const debian = index % 4 !== 0;
  return {
    id: name,
    groups: [...classes],
    fqdn: name,
    host: node_hostname,
    ipv4: [single_address, tenant_address, "127.0.0.1"],
    os: debian ? "Ubuntu" : "Rocky",
    os_family: debian ? "Debian" : "RedHat",
    num_cpus: 4 << (index % 5),
    mem_total: 15_000 * (1 + (index % 7)) + (index % 13),
  };
}

/** From those that many machines answer alike to those that no two do. */
const TEMPLATES: readonly string[] = [
  `{%- if __grains__['os_family'] == 'Debian' %}
      config: /etc/default/SLUG
{%- else %}
      config: /etc/sysconfig/SLUG
{%- endif %}`,
  `      workers: {{ [__grains__['num_cpus'] * 2, 48] | min }}
      cache_mb: {{ (__grains__['mem_total'] * 0.25) | int }}`,
  `      server_name: {{ __grains__['fqdn'] | lower }}
      listen:
{%- for address in __grains__['ipv4'] if not address.startswith('127.') %}
      - {{ address }}
{%- endfor %}`,
];

/** Lines that go at the end of one class in ten. */
export function templateFor({ name }: Entity, index: number): string {
  // One from each ten in a row, at a moving place, since the classes come in groups of 4, 5 and 160.
  const ten = Math.floor(index / 10);
  if (index % 10 !== (ten * 3 + Math.floor(ten / 16)) % 10) return "";
  const slug = name.replaceAll(".", "-");
  return `  machine:\n    ${slug}:\n${TEMPLATES[ten % TEMPLATES.length]?.replaceAll("SLUG", slug)}\n`;
}
