import { Dice } from "./dice.js";
import { type DataMap, type Entity, type Fleet, param, put } from "./model.js";
import { componentClass, defaultsClass, featureClass, type Odds, productClass, tune } from "./products.js";
import {
  BASE_PRODUCTS,
  COMPONENTS,
  ENVIRONMENT_PARAMS,
  ENVIRONMENTS,
  FEATURES,
  NODE_PARAMS,
  ROLE_PRODUCTS,
  SITE_PARAMS,
  SITES,
  TEXTS,
} from "./words.js";

const SEED = 70022;
const CLASSES = 2000;
const ROLES = 60;
export const NODES = 1000;

export interface Shape {
  /** Of a hundred text settings, those that hold a reference. */
  readonly referring: number;
  /** The parameters that every node has for each product, whether it runs that product or not. */
  readonly defaults: number;
}

/** Gives a node about as many classes, parameters, references and bytes as a public OpenStack model does. */
export const REAL_SHAPE: Shape = { referring: 50, defaults: 4 };

/** With few parameters and references, where reclass-rs is at its best. */
export const FLAT_SHAPE: Shape = { referring: 0, defaults: 0 };

function clusterClass(name: string, classes: readonly string[], pillars: DataMap): Entity {
  return {
    name: `cluster.${name}`,
    path: `classes/cluster/${name.replace(".", "/")}.yml`,
    classes,
    states: [],
    pillars,
  };
}

/** Hands out each daemon's features in turn, so that the roles between them reach most of the classes. */
class Features {
  readonly all: Entity[] = [];
  private readonly byDaemon = new Map<string, string[]>();

  constructor(odds: Odds, products: readonly string[], count: number) {
    const wanted = FEATURES.flatMap((feature) =>
      products.flatMap((product) => COMPONENTS.map((component) => ({ product, component, feature }))),
    );
    for (const { product, component, feature } of wanted.slice(0, count)) {
      const made = featureClass(odds, product, component, feature);
      const daemon = `${product}.${component}`;
      this.all.push(made);
      this.byDaemon.set(daemon, [...(this.byDaemon.get(daemon) ?? []), made.name]);
    }
  }

  deal(product: string, component: string, count: number): string[] {
    const deck = this.byDaemon.get(`${product}.${component}`) ?? [];
    const dealt = deck.splice(0, count);
    deck.push(...dealt);
    return dealt;
  }
}

function commonClass(features: Features): Entity {
  const defaults = [...SITE_PARAMS, ...ENVIRONMENT_PARAMS, ...NODE_PARAMS].map((name) => [name, "unset"]);
  const _param = {
    ...Object.fromEntries(defaults),
    node_fqdn: `${param("node_hostname")}.${param("cluster_domain")}`,
    cluster_local_address: param("single_address"),
  };
  const classes = BASE_PRODUCTS.flatMap((product) => features.deal(product, "client", product === "linux" ? 4 : 1));
  return clusterClass("common", ["system.defaults", ...classes], { _param });
}

function siteClass(odds: Odds, site: string, index: number): Entity {
  const { dice } = odds;
  const _param: DataMap = Object.fromEntries(SITE_PARAMS.map((name, host) => [name, `10.${index}.0.${host + 10}`]));
  _param.cluster_domain = `${site}.example.net`;
  _param.cluster_public_host = `cloud.${param("cluster_domain")}`;
  const pillars: DataMap = { _param };
  for (const product of dice.sample(BASE_PRODUCTS, 2)) tune(odds, pillars, product, 4);
  return clusterClass(`site.${site}`, ["cluster.common"], pillars);
}

function environmentClass(odds: Odds, environment: string): Entity {
  const { dice } = odds;
  const _param = Object.fromEntries(ENVIRONMENT_PARAMS.map((name) => [name, `${environment}-${dice.pick(TEXTS)}`]));
  const pillars: DataMap = { _param };
  for (const product of dice.sample(BASE_PRODUCTS, 3)) tune(odds, pillars, product, 5);
  return clusterClass(`env.${environment}`, ["cluster.common"], pillars);
}

function roleClass(odds: Odds, index: number, features: Features): Entity {
  const { dice } = odds;
  const main = ROLE_PRODUCTS[index % ROLE_PRODUCTS.length] ?? "";
  const others = ROLE_PRODUCTS.filter((product) => product !== main);
  const pillars: DataMap = {};
  const classes = [main, ...dice.sample(others, dice.between(0, 7))].flatMap((product) => {
    put(pillars, `_param:${product}_password`, `pw${dice.hex(14)}`);
    if (product === main) tune(odds, pillars, product, 4);
    const components = dice.sample(COMPONENTS, product === main ? 2 : 1);
    return components.flatMap((component) => features.deal(product, component, dice.between(3, 5)));
  });
  const kind = index < ROLE_PRODUCTS.length ? "control" : "worker";
  return clusterClass(`role.${main}_${kind}`, ["cluster.common", ...classes], pillars);
}

function node(dice: Dice, index: number, roles: readonly Entity[], extras: readonly Entity[]): Entity {
  const [site, environment, role] = [dice.pick(SITES), dice.pick(ENVIRONMENTS), dice.pick(roles).name];
  const host = `${role.replace("cluster.role.", "").replace("_", "-")}${String(index).padStart(4, "0")}`;
  const address = (network: number): string => `${network}.${SITES.indexOf(site)}.${1 + (index >> 8)}.${index % 256}`;
  const own = index % 2 === 0 ? [] : dice.sample(extras, dice.between(1, 2)).map(({ name }) => name);
  const pillars: DataMap = {
    _param: {
      node_hostname: host,
      single_address: address(10),
      tenant_address: address(11),
      deploy_address: address(12),
    },
    linux: { system: { name: host, domain: param("cluster_domain"), serial: `SN${dice.hex(8)}` } },
  };
  const name = `${host}.${site}.example.net`;
  const classes = [`cluster.site.${site}`, `cluster.env.${environment}`, role, ...own];
  return { name, path: `nodes/${site}/${name}.yml`, classes, states: [], environment, pillars };
}

/**
 * A fleet in the manner of public OpenStack models: `service` classes hold a formula's defaults, `system` classes set
 * it up, and `cluster` classes say where. More nodes change neither the classes nor the first nodes.
 */
export function makeFleet(nodeCount: number = NODES, shape: Shape = REAL_SHAPE): Fleet {
  const dice = new Dice(SEED);
  const odds = { dice, referring: shape.referring };
  const products = [...BASE_PRODUCTS, ...ROLE_PRODUCTS];
  const services = products.flatMap((product) => [
    productClass(odds, product),
    ...COMPONENTS.map((component) => componentClass(odds, product, component)),
  ]);
  const places = [
    ...SITES.map((site, index) => siteClass(odds, site, index)),
    ...ENVIRONMENTS.map((environment) => environmentClass(odds, environment)),
  ];
  const features = new Features(odds, products, CLASSES - services.length - places.length - ROLES - 2);
  const common = commonClass(features);
  const roles = Array.from({ length: ROLES }, (_, index) => roleClass(odds, index, features));
  return {
    classes: [defaultsClass(odds, products, shape.defaults), ...services, ...features.all, common, ...places, ...roles],
    nodes: Array.from({ length: nodeCount }, (_, index) => node(dice, index, roles, features.all)),
  };
}
