import { integer } from "../../../base/values/value.js";
import type { Definitions } from "../../../jinja/python/builtins.js";
import { newDict, setItem } from "../../../jinja/python/container-methods.js";
import { checkListLength, fail, spend } from "../../../jinja/python/fuel.js";
import { type PyValue, Stream, Tuple, truthy, unmarked } from "../../../jinja/python/objects.js";
import { toList } from "../../../jinja/python/sequences.js";
import { asText } from "../../../jinja/python/text.js";
import {
  bitsOf,
  firstAddress,
  formatIp,
  type Ip,
  inNetwork,
  networkSize,
  parseAddress,
  parseInterface,
  parseNetwork,
} from "../ip.js";

/** The ranges of Python 3.11.7's `ipaddress`. Those of ipaddr.js are other ones. */
const RANGES: Readonly<Record<string, string>> = {
  link_local: "169.254.0.0/16 fe80::/10",
  loopback: "127.0.0.0/8 ::1",
  multicast: "224.0.0.0/4 ff00::/8",
  private: `0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/29 192.0.0.170/31 192.0.2.0/24
    192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4
    ::/127 100::/64 2001::/23 2001:db8::/32 fc00::/7 fe80::/10`,
  reserved: `240.0.0.0/4 ::/8 100::/8 200::/7 400::/6 800::/5 1000::/4 4000::/3 6000::/3 8000::/3 a000::/3 c000::/3
    e000::/4 f000::/5 f800::/6 fe00::/9`,
  site_local: "fec0::/10",
  unspecified: "0.0.0.0 ::",
};

const RANGE_ALIASES: ReadonlyMap<string, string> = new Map([
  ["link-local", "link_local"],
  ["linklocal", "link_local"],
  ["ll", "link_local"],
  ["lo", "loopback"],
  ["site-local", "site_local"],
  ["sl", "site_local"],
]);

/** Salt ignores an option that it does not know. */
function satisfies(ip: Ip, option: string): boolean {
  if (option === "global" || option === "public") return !satisfies(ip, "private");
  const name = RANGE_ALIASES.get(option) ?? option;
  if (!Object.hasOwn(RANGES, name)) return true;
  spend(200);
  const isMappedV4 = ip.version === 6 && ip.address >> 32n === 0xffffn;
  if (name === "private" && isMappedV4) return satisfies({ version: 4, address: ip.address & 0xffffffffn }, name);
  // Python asks these of the whole network, when the address has a prefix.
  const asksNetwork = name === "unspecified" || (name === "loopback" && ip.version === 6);
  if (asksNetwork && networkSize(ip) > 1n) return false;
  const networks = RANGES[name]?.split(/\s+/).flatMap((range) => parseNetwork(range) ?? []) ?? [];
  return networks.some((network) => inNetwork(ip, network));
}

/** Python takes an integer for an address too. */
function ipOf(written: PyValue): Ip | undefined {
  const value = unmarked(written);
  spend(40);
  if (typeof value === "string") return value.length > 200 ? undefined : parseInterface(value);
  if (typeof value !== "number" && typeof value !== "bigint" && typeof value !== "boolean") return undefined;
  const address = BigInt(value);
  if (address < 0n || address >> 128n > 0n) return undefined;
  return { version: address >> 32n > 0n ? 6 : 4, address };
}

function accepted(value: PyValue, versions: readonly PyValue[], options: PyValue): Ip | undefined {
  const ip = ipOf(value);
  if (ip === undefined || !versions.includes(ip.version)) return undefined;
  const wanted = truthy(options) ? asText(options).split(",") : [];
  return wanted.every((option) => satisfies(ip, option.trim())) ? ip : undefined;
}

function isSequence(value: PyValue): boolean {
  return Array.isArray(value) || value instanceof Tuple || value instanceof Stream;
}

/** The addresses that pass: one for a string, or a list with IPv4 first. Undefined for none, and for other types. */
function select(value: PyValue, versions: readonly PyValue[], options: PyValue): Ip | Ip[] | undefined {
  if (typeof unmarked(value) === "string") return accepted(value, versions, options);
  if (!isSequence(value)) return undefined;
  // As in Salt, a generator is used up by the search for the first version.
  return versions.flatMap((version) => toList(value).flatMap((entry) => accepted(entry, [version], options) ?? []));
}

function filtering(versions: readonly number[]): (value: PyValue, options?: PyValue) => PyValue {
  return (value, options = null) => {
    const selected = select(value, versions, options);
    if (selected === undefined) return null;
    return Array.isArray(selected) ? selected.map(formatIp) : formatIp(selected);
  };
}

function converting(convert: (ip: Ip) => PyValue): (value: PyValue, options?: PyValue, version?: PyValue) => PyValue {
  return (value, options = null, version = null) => {
    const selected = select(value, truthy(version) ? [version] : [4, 6], options) ?? [];
    if (!Array.isArray(selected)) return convert(selected);
    return selected.length === 0 ? null : selected.map(convert);
  };
}

/** All but the network's own address and IPv4's broadcast address, unless that would leave none. */
function hostsOf(network: Ip): string[] {
  const size = Number(networkSize(network));
  checkListLength(size);
  spend(20 * size);
  const [start, end] = size <= 2 ? [0, size] : [1, network.version === 4 ? size - 1 : size];
  const first = firstAddress(network) + BigInt(start);
  return Array.from({ length: end - start }, (_, index) =>
    formatIp({ version: network.version, address: first + BigInt(index) }),
  );
}

function addressOf(value: PyValue): Ip {
  spend(40);
  return parseAddress(asText(value)) ?? fail("the value is not an IP address");
}

function bracketed(value: PyValue): PyValue {
  return ipOf(value)?.version === 6 ? `[${formatIp(addressOf(value))}]` : value;
}

function filterByNetworks(values: PyValue, written: PyValue): PyValue {
  if (written === null) return values;
  const networks = toList(written).map(
    (network) => parseNetwork(asText(network)) ?? fail("a network is invalid, or has host bits set"),
  );
  // An address comes once for each network that holds it.
  const within = (addresses: PyValue): PyValue[] =>
    toList(addresses).flatMap((text) =>
      networks.filter((network) => inNetwork(addressOf(text), network)).map(() => text),
    );
  if (!(values instanceof Map)) return within(values);
  const byInterface = newDict();
  for (const [name, addresses] of values) setItem(byInterface, name, within(addresses));
  return byInterface;
}

export const NETWORK_FILTERS: Definitions<PyValue> = {
  "filter_by_networks(networks)": filterByNetworks,
  "ip_host(options?, version?)": converting((ip) => formatIp({ ...ip, prefix: ip.prefix ?? bitsOf(ip) })),
  "ipaddr(options?)": filtering([4, 6]),
  "ipv4(options?)": filtering([4]),
  "ipv6(options?)": filtering([6]),
  "ipwrap()": (value) =>
    Array.isArray(value) || value instanceof Tuple ? toList(value).map(bracketed) : bracketed(value),
  "is_ip(options?)": (value, options = null) => accepted(value, [4, 6], options) !== undefined,
  "is_ipv4(options?)": (value, options = null) => accepted(value, [4], options) !== undefined,
  "is_ipv6(options?)": (value, options = null) => accepted(value, [6], options) !== undefined,
  "network_hosts(options?, version?)": converting(hostsOf),
  "network_size(options?, version?)": converting((network) => integer(networkSize(network))),
};
