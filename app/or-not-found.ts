import { notFound } from "next/navigation";
import { isRefusal } from "@/lib/server/platform/errors";

/** For `.catch`: turns the server layer's "not found" into Next's. */
export function orNotFound(error: unknown): never {
  if (isRefusal(error) && error.status === 404) notFound();
  throw error;
}
