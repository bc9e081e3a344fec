/** A formula for each product of the generated fleet, written as public formulas are. */

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "./write.js";

const ROLES = ["server", "client", "control", "agent"];

export const STATES_FOLDER = "states";

function mapFile(product: string): string {
  return `{% import_yaml '${product}/defaults.yaml' as defaults %}
{% set settings = salt['grains.filter_by'](defaults, grain='os', merge=salt['pillar.get']('${product}'), base='default') %}
`;
}

function defaultsFile(product: string): string {
  return `default:
  package: ${product}
  user: ${product}
  folders: [/etc/${product}/conf.d, /var/lib/${product}, /var/log/${product}]
  common: {}
Debian:
  package: ${product}-common
`;
}

function initFile(product: string): string {
  return `{% from tpldir ~ '/map.jinja' import settings with context %}
${product}:
  pkg.installed:
    - name: {{ settings.package }}
  user.present:
    - name: {{ settings.user }}
    - system: true
${product}-folders:
  file.directory:
    - names: {{ settings.folders | json }}
    - user: {{ settings.user }}
    - require:
      - user: ${product}
/etc/${product}/common.conf:
  file.managed:
    - source: salt://${product}/files/common.conf
    - template: jinja
    - require:
      - pkg: ${product}
`;
}

function roleFile(product: string, role: string): string {
  return `{% from tpldir ~ '/map.jinja' import settings with context %}
{% set role = settings.get('${role}', {}) %}
include:
  - ${product}
/etc/${product}/conf.d/${role}.conf:
  file.managed:
    - source: salt://${product}/files/role.conf
    - template: jinja
    - mode: '0640'
    - context:
        role: {{ role | json }}
    - require:
      - file: ${product}-folders
    - watch_in:
      - service: ${product}-${role}
{% for section, options in role | dictsort if options is mapping %}
/var/lib/${product}/${role}/{{ section }}:
  file.directory:
    - user: {{ options.get('user', settings.user) | json }}
    - makedirs: true
    - require_in:
      - service: ${product}-${role}
{% endfor %}
${product}-${role}:
  service.running:
    - enable: {{ role.get('enabled', true) }}
    - watch:
      - file: /etc/${product}/common.conf
`;
}

function commonTemplate(product: string): string {
  return `{%- from '${product}/map.jinja' import settings with context -%}
# For {{ grains.id }}
{%- for section, options in settings.common | dictsort if options is mapping %}
[{{ section }}]
{%- for key, value in options | dictsort %}
{{ key }} = {{ value }}
{%- endfor %}
{%- endfor %}
`;
}

const ROLE_TEMPLATE = `{%- for section, options in role | dictsort if options is mapping %}
[{{ section }}]
{%- for key, value in options | dictsort %}
{{ key }} = {{ value | join(',') if value is list else value }}
{%- endfor %}
{%- endfor %}
`;

/** Adds the states that the classes of a written tree name. */
export function addStates(root: string): void {
  const files: Record<string, string> = {};
  for (const product of readdirSync(join(root, "classes", "service"))) {
    const folder = `${STATES_FOLDER}/${product}`;
    files[`${folder}/map.jinja`] = mapFile(product);
    files[`${folder}/defaults.yaml`] = defaultsFile(product);
    files[`${folder}/init.sls`] = initFile(product);
    files[`${folder}/files/common.conf`] = commonTemplate(product);
    files[`${folder}/files/role.conf`] = ROLE_TEMPLATE;
    for (const role of ROLES) files[`${folder}/${role}.sls`] = roleFile(product, role);
  }
  writeFiles(root, files);
}
