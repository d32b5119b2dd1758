import { createHash, randomBytes } from "node:crypto";

export const randomId = (prefix: string): string => `${prefix}_${randomBytes(12).toString("hex")}`;

/** The same parts give the same id in every process. */
export const derivedId = (prefix: string, ...parts: unknown[]): string =>
  `${prefix}_${createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 24)}`;
