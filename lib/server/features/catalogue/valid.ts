import { type Catalogue, compileCatalogue } from "@/lib/domain/catalogue";
import { Refusal } from "@/lib/server/platform/errors";

export const MOST_PROBLEMS = 50;

export function refusalWith(code: string, lead: string, all: string[]): Refusal {
  const problems = all.slice(0, MOST_PROBLEMS);
  const rest = all.length > problems.length ? [`And ${all.length - problems.length} more.`] : [];
  return new Refusal(400, code, [lead, ...problems, ...rest].join("\n"), { problems });
}

/** Refuses with every fault that it has. It needs no database. */
export function validCatalogue(source: unknown): Catalogue {
  const compiled = compileCatalogue(source);
  if ("catalogue" in compiled) return compiled.catalogue;
  const problems = compiled.problems.map(({ message }) => message);
  throw refusalWith("invalid_catalogue", "The catalogue has faults, so nothing was done.", problems);
}
