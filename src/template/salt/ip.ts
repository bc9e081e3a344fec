import { library } from "../../base/libraries/library.js";

/** An address, with a prefix length if it was written with one, as Python's `ipaddress` reads it. */
export interface Ip {
  readonly version: 4 | 6;
  readonly address: bigint;
  readonly prefix?: number;
  /** IPv6's `%eth0`. */
  readonly zone?: string;
}

export function bitsOf({ version }: Ip): number {
  return version === 4 ? 32 : 128;
}

function fromBytes(bytes: readonly number[]): bigint {
  return bytes.reduce((total, byte) => (total << 8n) | BigInt(byte), 0n);
}

function parseV4(text: string): bigint | undefined {
  // ipaddr.js also takes octal, hexadecimal and short forms, which Python refuses.
  if (!/^(?:(?:0|[1-9]\d{0,2})\.){3}(?:0|[1-9]\d{0,2})$/.test(text)) return undefined;
  const { IPv4 } = library("ipaddr");
  return IPv4.isValid(text) ? fromBytes(IPv4.parse(text).toByteArray()) : undefined;
}

function parseV6(text: string): bigint | undefined {
  // ipaddr.js reads ::1.2.3.4 as ::ffff:1.2.3.4, so a dotted end is spelled in hexadecimal first.
  const lastGroup = text.lastIndexOf(":") + 1;
  const dotted = parseV4(text.slice(lastGroup));
  const hex =
    dotted === undefined
      ? text
      : `${text.slice(0, lastGroup)}${(dotted >> 16n).toString(16)}:${(dotted & 0xffffn).toString(16)}`;
  if (!/^[\da-f:]{2,39}$/i.test(hex) || /[^:]{5}|:::|^:[^:]|[^:]:$/.test(hex)) return undefined;
  const groups = hex.split(":").filter(Boolean).length;
  if (hex.includes("::") ? groups > 7 : groups !== 8) return undefined;
  const { IPv6 } = library("ipaddr");
  return IPv6.isValid(hex) ? fromBytes(IPv6.parse(hex).toByteArray()) : undefined;
}

/** Python's `ip_address`. */
export function parseAddress(text: string): Ip | undefined {
  const v4 = parseV4(text);
  if (v4 !== undefined) return { version: 4, address: v4 };
  const [, bare = "", zone] = /^([^%/]+)(?:%([^%/]+))?$/.exec(text) ?? [];
  const address = parseV6(bare);
  return address === undefined ? undefined : { version: 6, address, ...(zone === undefined ? {} : { zone }) };
}

/** A length, or for IPv4 a netmask or a hostmask. */
function parsePrefix(text: string, ip: Ip): number | undefined {
  if (/^\d+$/.test(text)) return Number(text) <= bitsOf(ip) ? Number(text) : undefined;
  const mask = ip.version === 4 ? parseV4(text)?.toString(2).padStart(32, "0") : undefined;
  const [, network, inverted] = /^(?:(1*)0*|(0*)1*)$/.exec(mask ?? "none") ?? [];
  return (network ?? inverted)?.length;
}

/** An address with or without a prefix. */
export function parseInterface(text: string): Ip | undefined {
  const [address = "", suffix, ...more] = text.split("/");
  const ip = more.length === 0 ? parseAddress(address) : undefined;
  if (ip === undefined || suffix === undefined) return ip;
  const prefix = parsePrefix(suffix, ip);
  return prefix === undefined ? undefined : { ...ip, prefix };
}

/** Python's `ip_network`, which refuses an address with host bits set. */
export function parseNetwork(text: string): Ip | undefined {
  const ip = parseInterface(text);
  return ip !== undefined && firstAddress(ip) === ip.address ? ip : undefined;
}

export function networkSize(network: Ip): bigint {
  return 1n << BigInt(bitsOf(network) - (network.prefix ?? bitsOf(network)));
}

export function firstAddress(network: Ip): bigint {
  return network.address - (network.address % networkSize(network));
}

export function inNetwork({ version, address }: Ip, network: Ip): boolean {
  const offset = address - firstAddress(network);
  return version === network.version && offset >= 0n && offset < networkSize(network);
}

/** The shortest spelling, as Python prints it. */
export function formatIp(ip: Ip): string {
  const bytes = Buffer.from(ip.address.toString(16).padStart(bitsOf(ip) / 4, "0"), "hex");
  const address = library("ipaddr").fromByteArray(Array.from(bytes));
  const text = "toRFC5952String" in address ? address.toRFC5952String() : address.toString();
  const zone = ip.zone === undefined ? "" : `%${ip.zone}`;
  return ip.prefix === undefined ? text + zone : `${text}${zone}/${ip.prefix}`;
}
