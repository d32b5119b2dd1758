import { type Catalogue, compilingCatalogue } from "@/lib/domain/catalogue";
import { Refusal } from "@/lib/server/platform/errors";
import { paced } from "@/lib/server/platform/pace";

export const MOST_PROBLEMS = 50;

export function refusalWith(code: string, lead: string, all: string[]): Refusal {
  const problems = all.slice(0, MOST_PROBLEMS);
  const rest = all.length > problems.length ? [`And ${all.length - problems.length} more.`] : [];
  return new Refusal(400, code, [lead, ...problems, ...rest].join("\n"), { problems });
}

/** Refuses with every fault that it has. It needs no database. */
export async function validCatalogue(source: unknown): Promise<Catalogue> {
  const compiled = await paced(compilingCatalogue(source));
  if ("catalogue" in compiled) return compiled.catalogue;
  const problems = compiled.problems.map(({ message }) => message);
  throw refusalWith("invalid_catalogue", "The catalogue has faults, so nothing was done.", problems);
}
