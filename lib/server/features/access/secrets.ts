import { hash, randomBytes } from "node:crypto";

/** Hex, so that a double click selects all of it. The prefix lets secret scanners find it. */
export const newBearerSecret = (prefix: string): string => `${prefix}_${randomBytes(24).toString("hex")}`;

/** These secrets are long and random, so a fast hash is as safe as a slow one. */
export const hashOfSecret = (secret: string): string => hash("sha256", secret, "base64url");
