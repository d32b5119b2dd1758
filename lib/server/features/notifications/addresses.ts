import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { BlockList, isIP } from "node:net";
import { Refusal } from "@/lib/server/platform/errors";

function rangesOf(ranges: readonly string[]): (address: string) => boolean {
  const familyOf = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");
  const list = new BlockList();
  for (const range of ranges) {
    const [address = "", prefix] = range.split("/");
    if (prefix) list.addSubnet(address, Number(prefix), familyOf(address));
    else list.addAddress(address, familyOf(address));
  }
  return (address) => list.check(address, familyOf(address));
}

/** IANA's special-purpose ranges, and multicast. */
const isSpecial = rangesOf([
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.0.2.0/24",
  "192.88.99.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "198.51.100.0/24",
  "203.0.113.0/24",
  "224.0.0.0/3",
  "2001::/23",
  "2001:db8::/32",
  "2002::/16",
  "3fff::/20",
]);

/** All else in IPv6 is local, or a way to write an IPv4 address. */
const isGlobalUnicast = rangesOf(["2000::/3"]);

const isPublic = (address: string): boolean => !isSpecial(address) && (isIP(address) === 4 || isGlobalUnicast(address));

type Resolver = (hostname: string) => Promise<LookupAddress[]>;

const askDns: Resolver = (hostname) => lookup(hostname, { all: true });

/**
 * The addresses that a destination's URL leads to, if Deedbook may send to all of them. Connect to these and do not
 * ask again, or the name could answer differently the second time.
 */
export async function allowedAddresses(
  url: URL,
  allowedPrivate: readonly string[],
  resolve = askDns,
): Promise<LookupAddress[]> {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const found = isIP(host) ? [{ address: host, family: isIP(host) }] : await resolve(host);
  const isAllowed = rangesOf(allowedPrivate);
  const others = found.filter(({ address }) => !isAllowed(address));
  if (others.some(({ address }) => !isPublic(address))) {
    const message = `${url.hostname} is on a private address. The operator can allow it with DEEDBOOK_ALLOW_PRIVATE.`;
    throw new Refusal(400, "private_address", message);
  }
  if (others.length > 0 && url.protocol !== "https:") {
    throw new Refusal(400, "not_encrypted", "Use an https address, so that nothing leaves in the clear.");
  }
  return found;
}
