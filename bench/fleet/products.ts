import type { Dice } from "./dice.js";
import { type Data, type DataMap, type Entity, param, put } from "./model.js";
import {
  COMPONENTS,
  ENVIRONMENT_PARAMS,
  GROUPS,
  NODE_PARAMS,
  NUMBER_KEYS,
  SITE_PARAMS,
  SWITCH_KEYS,
  TEXT_KEYS,
  TEXTS,
} from "./words.js";

const SETTING_KEYS = [...NUMBER_KEYS, ...SWITCH_KEYS, ...TEXT_KEYS];
const CLUSTER_TARGETS = [...SITE_PARAMS, ...ENVIRONMENT_PARAMS].map(param);
const NODE_TARGETS = [...[...NODE_PARAMS, "node_fqdn", "cluster_local_address"].map(param), "${linux:system:name}"];

/** Of a hundred references, those that lead to a value that the node sets. */
const NODE_BOUND = 20;

/** The dice, and how many of a hundred text settings hold a reference. */
export interface Odds {
  readonly dice: Dice;
  readonly referring: number;
}

/** Every target is text, since Salt's SaltClass takes no other. */
function reference(dice: Dice, product: string): string {
  if (dice.chance(NODE_BOUND)) return dice.pick(NODE_TARGETS);
  if (dice.chance(45)) return dice.pick(CLUSTER_TARGETS);
  return param(`${product}_${dice.pick(["version", "service_host", "endpoint", "password", "user", "data_dir"])}`);
}

function text({ dice, referring }: Odds, product: string): string {
  if (!dice.chance(referring)) return dice.chance(65) ? dice.pick(TEXTS) : `/var/lib/${product}/${dice.pick(TEXTS)}`;
  if (dice.chance(65)) return reference(dice, product);
  if (dice.chance(60)) return `tcp://${reference(dice, product)}:${dice.between(1024, 9999)}`;
  return `${reference(dice, product)}/${dice.pick(TEXTS)}/${reference(dice, product)}`;
}

/** A key's name decides its type, so that no override is a conflict to reclass. */
function settings(odds: Odds, product: string, count: number): DataMap {
  const { dice } = odds;
  const valueFor = (key: string): Data => {
    if (NUMBER_KEYS.includes(key)) return dice.between(1, 9000);
    return SWITCH_KEYS.includes(key) ? dice.chance(60) : text(odds, product);
  };
  return Object.fromEntries(dice.sample(SETTING_KEYS, count).map((key) => [key, valueFor(key)]));
}

/** What a class adds to the keys of other products. No list entry is repeated, so both dialects join lists alike. */
function contribute(odds: Odds, pillars: DataMap, product: string, slug: string): void {
  const { dice } = odds;
  const [path, value] = dice.pick<() => [string, Data]>([
    () => ["linux:system:packages", [slug, `${slug}-common`, `python3-${slug}`]],
    () => [`linux:system:kernel:sysctl`, { [`net.${product}.${dice.pick(NUMBER_KEYS)}`]: dice.between(1, 65535) }],
    () => [`linux:network:host:${slug}`, { address: reference(dice, product), names: [slug] }],
    () => ["linux:network:rules", [{ name: slug, port: dice.between(1024, 9999), source: text(odds, product) }]],
    () => [`telegraf:agent:input:${slug}`, settings(odds, product, 3)],
    () => ["rsyslog:client:files", [`/var/log/${product}/${slug}.log`]],
  ])();
  put(pillars, path, value);
}

/** `service.nova`: the product's defaults, and the parameters that its other classes refer to. */
export function productClass(odds: Odds, product: string): Entity {
  const { dice } = odds;
  const _param = {
    [`${product}_version`]: param("openstack_version"),
    [`${product}_service_host`]: param("cluster_vip_address"),
    [`${product}_endpoint`]: `https://${param(`${product}_service_host`)}:${dice.between(1024, 9999)}`,
    [`${product}_password`]: `pw${dice.hex(14)}`,
    [`${product}_user`]: product,
    [`${product}_data_dir`]: `/var/lib/${product}`,
  };
  const pillars: DataMap = { _param };
  for (const group of dice.sample(GROUPS, 4)) put(pillars, `${product}:common:${group}`, settings(odds, product, 5));
  return {
    name: `service.${product}`,
    path: `classes/service/${product}/init.yml`,
    classes: [],
    states: [product],
    pillars,
  };
}

/** `service.nova.control`: one daemon's defaults. */
export function componentClass(odds: Odds, product: string, component: string): Entity {
  const { dice } = odds;
  const pillars: DataMap = {};
  const own = `${product}:${component}`;
  put(pillars, own, { enabled: true, version: param(`${product}_version`), services: [`${product}-${component}`] });
  for (const group of dice.sample(GROUPS, 3))
    put(pillars, `${own}:${group}`, settings(odds, product, dice.between(4, 7)));
  contribute(odds, pillars, product, `${product}-${component}`);
  return {
    name: `service.${product}.${component}`,
    path: `classes/service/${product}/${component}.yml`,
    classes: [`service.${product}`],
    states: [`${product}.${component}`],
    pillars,
  };
}

/** `system.nova.control.ssl`: one way to set a daemon up. It adds parameters and settings, and overrides others. */
export function featureClass(odds: Odds, product: string, component: string, feature: string): Entity {
  const { dice } = odds;
  const slug = `${product}-${component}-${feature}`;
  const own = `${product}:${component}`;
  const prefix = `${product}_${component}_${feature}`;
  const pillars: DataMap = {};
  const keys = dice.sample(TEXT_KEYS, dice.between(2, 4));
  for (const key of keys) put(pillars, `_param:${prefix}_${key}`, text(odds, product));
  if (dice.chance(40)) put(pillars, `_param:${product}_data_dir`, `/srv/${product}/${feature}`);
  if (dice.chance(20)) put(pillars, `_param:${product}_service_host`, param(dice.pick(SITE_PARAMS)));
  put(pillars, `${own}:${feature}`, settings(odds, product, dice.between(5, 11)));
  if (dice.chance(50)) put(pillars, `${own}:${feature}:name`, param(`${prefix}_${keys[0]}`));
  for (const group of dice.sample(GROUPS, 2))
    put(pillars, `${own}:${group}`, settings(odds, product, dice.between(2, 5)));
  if (dice.chance(40)) put(pillars, `${own}:services`, [slug]);
  contribute(odds, pillars, product, slug);
  const parents = [component, ...(dice.chance(5) ? [dice.pick(COMPONENTS)] : [])];
  return {
    name: `system.${product}.${component}.${feature}`,
    path: `classes/system/${product}/${component}/${feature}.yml`,
    classes: [...new Set(parents)].map((parent) => `service.${product}.${parent}`),
    states: [],
    pillars,
  };
}

/** Settings that a role, a site or a node lays over a product's. */
export function tune(odds: Odds, pillars: DataMap, product: string, count: number): void {
  const { dice } = odds;
  put(pillars, `${product}:common:${dice.pick(GROUPS)}`, settings(odds, product, count));
}

/** The long class that a real model has: defaults for every product's parameters, and a few certificates. */
export function defaultsClass({ dice }: Odds, products: readonly string[], settingsEach: number): Entity {
  const _param: DataMap = {};
  // Not last: a block that ends a file loses its newline to Jinja, so the dialects would differ.
  for (const holder of dice.sample(products, settingsEach)) {
    _param[`${holder}_certificate`] = Array.from({ length: 26 }, () => `${dice.hex(64)}\n`).join("");
  }
  for (const product of products) {
    for (const key of dice.sample(TEXT_KEYS, settingsEach)) {
      const isReference = dice.chance(35);
      _param[`${product}_default_${key}`] = isReference ? dice.pick(CLUSTER_TARGETS) : `${product}-${dice.pick(TEXTS)}`;
    }
  }
  return { name: "system.defaults", path: "classes/system/defaults.yml", classes: [], states: [], pillars: { _param } };
}
