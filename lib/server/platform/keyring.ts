import { createPrivateKey, generateKeyPairSync, randomBytes } from "node:crypto";
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Signer, signerOf } from "@/lib/log/note";
import { shared } from "@/lib/shared";
import { replaceFile, syncFolder } from "./files";

/** The install's secrets, in base64url. In each list the last key is current, and the others open what is older. */
export interface Keyring {
  /** Behind every keyed digest. It never changes, since the log's digests could not be found again. */
  digest: string;
  session: string;
  evidence: string[];
  /** Ed25519 private keys, as PKCS #8. */
  signing: string[];
}

interface Loaded {
  home: string;
  text: string;
  keyring: Keyring;
  readAt: number;
  signers?: Signer[];
}

/** How soon a running server takes up keys that a command has added. */
const REREAD_MS = 1000;

const state = shared<{ loaded?: Loaded }>("keyring", () => ({}));

export const keyringPath = (home: string): string => join(home, "keyring.json");

const newSecret = (): string => randomBytes(32).toString("base64url");

const newSigningKey = (): string =>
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
  syncFolder(home);
}

/** Reads the keyring, if there is one, and makes none. */
export function readKeyring(home: string): Keyring | undefined {
  if (!existsSync(keyringPath(home))) return undefined;
  const text = readFileSync(keyringPath(home), "utf8");
  const unchanged = state.loaded?.home === home && state.loaded.text === text ? state.loaded : undefined;
  state.loaded = unchanged ?? { home, text, keyring: JSON.parse(text) as Keyring, readAt: 0 };
  state.loaded.readAt = performance.now();
  return state.loaded.keyring;
}

/** Reads the keyring, making one first if there is none. */
export function loadKeyring(home: string): Keyring {
  if (!existsSync(keyringPath(home))) createKeyring(home);
  return readKeyring(home) as Keyring;
}

function loaded(): Loaded {
  if (!state.loaded) throw new Error("The keyring is not loaded.");
  return state.loaded;
}

export function reloadKeyring(): Keyring {
  const before = loaded();
  before.readAt = performance.now();
  try {
    readKeyring(before.home);
  } catch (error) {
    // A new keyring is being copied in, and is not whole yet.
    if (!(error instanceof SyntaxError)) throw error;
  }
  return loaded().keyring;
}

export function keyring(): Keyring {
  const { keyring: known, readAt } = loaded();
  return performance.now() - readAt < REREAD_MS ? known : reloadKeyring();
}

/** Every key signs, so that an auditor who holds an older public key can still check what is new. */
export function signers(): Signer[] {
  const { signing } = keyring();
  const privateKey = (key: string) =>
    createPrivateKey({ key: Buffer.from(key, "base64url"), format: "der", type: "pkcs8" });
  loaded().signers ??= signing.map((key) => signerOf("deedbook", privateKey(key)));
  return loaded().signers ?? [];
}

/** Oldest first. */
export const publicKeys = (): string[] => signers().map(({ text }) => text);

/** Makes a new evidence key and a new signing key current. */
export function addKeys(): Keyring {
  const old = reloadKeyring();
  const next = { ...old, evidence: [...old.evidence, newSecret()], signing: [...old.signing, newSigningKey()] };
  replaceFile(keyringPath(loaded().home), JSON.stringify(next));
  return reloadKeyring();
}
