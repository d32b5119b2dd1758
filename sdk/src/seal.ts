import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";

const CIPHER = "aes-256-gcm";
const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts values so that only a process with the same agent's key reads them. */
export class Seal {
  private readonly key: Buffer;

  constructor(agentKey: string) {
    this.key = agentKey ? createHmac("sha256", agentKey).update("spool").digest() : randomBytes(32);
  }

  close(value: unknown): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv(CIPHER, this.key, iv);
    const text = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
    return Buffer.concat([iv, cipher.getAuthTag(), text]).toString("base64");
  }

  /** Undefined if it was closed under another key. */
  open<Value>(sealed: string): Value | undefined {
    const bytes = Buffer.from(sealed, "base64");
    try {
      const cipher = createDecipheriv(CIPHER, this.key, bytes.subarray(0, IV_BYTES));
      cipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
      return JSON.parse(
        Buffer.concat([cipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), cipher.final()]).toString(),
      );
    } catch {
      return undefined;
    }
  }
}
