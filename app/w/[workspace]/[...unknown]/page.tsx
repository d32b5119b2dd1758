import { notFound } from "next/navigation";
import { currentCaller } from "@/app/session";

/** Keeps a mistyped address in its workspace, where it would otherwise be taken for a bare path. */
export default async function UnknownPage(): Promise<never> {
  await currentCaller();
  notFound();
}
