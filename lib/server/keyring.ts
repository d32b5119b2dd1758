import { generateKeyPairSync, randomBytes } from "node:crypto";
import { closeSync, existsSync, fsyncSync, linkSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shared } from "@/lib/shared";

/** The install's secrets, in base64url. In each list the last key is current, and the others open what is older. */
export interface Keyring {
  /** Behind every keyed digest. It never changes, since the log's digests could not be found again. */
  digest: string;
  session: string;
  evidence: string[];
  /** Ed25519 private keys, as PKCS #8. */
  signing: string[];
}

const state = shared<{ keyring?: Keyring }>("keyring", () => ({}));

export const keyringPath = (home: string): string => join(home, "keyring.json");

export const newSecret = (): string => randomBytes(32).toString("base64url");

export const newSigningKey = (): string =>
  generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "der" }).toString("base64url");

function createKeyring(home: string): void {
  const fresh: Keyring = {
    digest: newSecret(),
    session: newSecret(),
    evidence: [newSecret()],
    signing: [newSigningKey()],
  };
  const draft = join(home, `keyring.${process.pid}.tmp`);
  writeFileSync(draft, JSON.stringify(fresh), { mode: 0o600, flush: true });
  try {
    // A link fails if another process got there first, where a rename would replace its keys.
    linkSync(draft, keyringPath(home));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    rmSync(draft);
  }
  const folder = openSync(home, "r");
  fsyncSync(folder);
  closeSync(folder);
}

/** Reads the keyring, making one first if there is none. */
export function loadKeyring(home: string): Keyring {
  if (!existsSync(keyringPath(home))) createKeyring(home);
  state.keyring = JSON.parse(readFileSync(keyringPath(home), "utf8")) as Keyring;
  return state.keyring;
}

export function keyring(): Keyring {
  if (!state.keyring) throw new Error("The keyring is not loaded.");
  return state.keyring;
}
