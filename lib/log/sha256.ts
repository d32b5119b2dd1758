import { hash } from "node:crypto";

/** In base64url, as envelopes hold their digests. */
export const sha256 = (text: string): string => hash("sha256", text, "base64url");
