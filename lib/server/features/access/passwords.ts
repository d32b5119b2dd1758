import { randomBytes, scrypt, timingSafeEqual } from "node:crypto";
import { invalid } from "@/lib/server/platform/errors";

export const PASSWORD_LENGTH = { min: 10, max: 256 };

/** One of OWASP's equivalent scrypt settings, chosen for its small memory: 16 MB a hash. */
const COST = { N: 2 ** 14, r: 8, p: 5 };

const derive = (password: string, salt: string): Promise<Buffer> =>
  new Promise((resolve, reject) =>
    scrypt(password.normalize("NFKC"), salt, 32, COST, (error, hash) => (error ? reject(error) : resolve(hash))),
  );

export async function hashPassword(password: string): Promise<string> {
  const { min, max } = PASSWORD_LENGTH;
  if (password.length < min || password.length > max)
    throw invalid(`Choose a password of ${min} to ${max} characters.`);
  const salt = randomBytes(16).toString("base64url");
  return `scrypt$${salt}$${(await derive(password, salt)).toString("base64url")}`;
}

/** Takes as long when there is no stored hash, so that timing does not tell who has an account. */
export async function isPassword(password: string, stored: string | null | undefined): Promise<boolean> {
  const [, salt = "", hash] = stored?.split("$") ?? [];
  const derived = await derive(password, salt);
  return hash !== undefined && timingSafeEqual(derived, Buffer.from(hash, "base64url"));
}
