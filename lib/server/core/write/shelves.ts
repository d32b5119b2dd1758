import { and, desc, eq, gt, lt, lte, type Placeholder, type SQL, sql } from "drizzle-orm";
import { compiled, type Given, query } from "@/db/queries";
import { filings } from "@/db/schema/history";
import type { Store } from "@/db/store";
import type { Key } from "@/lib/domain/envelope";
import { NEVER, readSection, type Shelf } from "@/lib/domain/history/filings";
import type { Bounds, Search } from "@/lib/domain/history/searches";

/** Sorts after every section's name and every place. */
const LAST = "~";

const isNotAmong = (keys: Placeholder): SQL => sql`${filings.actionKey} <> all(${keys}::text[])`;

const isOnShelf = and(eq(filings.under, sql`shelf.under`), eq(filings.heading, sql`shelf.heading`));

const findUsedKeys = compiled((given: Given<{ keys: Key[]; except: Key[] }>) =>
  query
    .select({ key: sql<Key>`asked.key` })
    .from(sql`unnest(${given.keys}::text[]) as asked (key)`)
    .crossJoinLateral(
      query
        .select({ under: filings.under })
        .from(filings)
        .where(and(eq(filings.under, sql`asked.key`), isNotAmong(given.except)))
        .limit(1)
        .as("used"),
    ),
);

/** Steps down the index from each section's last filing to the next section's, so it reads one row a section. */
const findSections = compiled((given: Given<{ unders: Key[]; headings: string[]; except: Key[] }>) => {
  const lastOfNextSection = query
    .select({ section: filings.section, place: filings.place })
    .from(filings)
    .where(and(isOnShelf, lt(filings.section, sql`shelf.section`), isNotAmong(given.except)))
    .orderBy(desc(filings.section), desc(filings.place))
    .limit(1);
  const start = sql.raw(`'${LAST}'::text collate "C"`);
  return query
    .select({ shelf: sql<number>`number`, name: sql<string>`section`, lastPlace: sql<string>`place` })
    .from(sql`(
      with recursive shelf (under, heading, number, section, place) as (
        select *, ${start}, ${start} from unnest(${given.unders}::text[], ${given.headings}::text[]) with ordinality
        union all
        select shelf.under, shelf.heading, shelf.number, next.* from shelf, lateral ${lastOfNextSection} next
      ) select * from shelf where section < ${start}) as sections`);
});

/** A stretch of one section. */
interface Stretch extends Shelf, Required<Omit<Bounds, "conversationKey">> {
  section: string;
  conversation?: Key;
}

const findLatest = compiled((given: Given<{ stretches: string; except: Key[]; most: number }>) => {
  const latest = query
    .select({ actionKey: filings.actionKey })
    .from(filings)
    .where(
      and(
        isOnShelf,
        eq(filings.section, sql`shelf.section`),
        gt(filings.place, sql`shelf.after`),
        lt(filings.place, sql`shelf.before`),
        gt(filings.ends, sql`shelf."endsAfter"`),
        lte(filings.ends, sql`shelf."endsBy"`),
        sql`(shelf.conversation is null or ${filings.conversationKey} = shelf.conversation)`,
        isNotAmong(given.except),
      ),
    )
    .orderBy(desc(filings.place))
    .limit(given.most)
    .as("latest");
  return query
    .selectDistinct({ key: sql<Key>`${latest.actionKey}` })
    .from(sql`json_to_recordset(${given.stretches}::json) as shelf (under text, heading text, section text,
      after text, before text, "endsAfter" bigint, "endsBy" bigint, conversation text)`)
    .crossJoinLateral(latest);
});

const nameOf = ({ under, heading }: Shelf): string => `${under} ${heading}`;

/**
 * The stored filings, as one transaction comes to know them: which keys are used at all, then the sections of their
 * shelves, then the latest filings of each stretch. Most searches end at the first step.
 */
export class Shelves {
  private readonly used = new Map<Key, boolean>();
  private readonly sections = new Map<string, { name: string; lastPlace: string }[]>();
  private readonly read = new Set<string>();

  /** `inHand` gives the actions whose filings to pass over: the transaction has them, and may change them. */
  constructor(
    private readonly store: Store,
    private readonly inHand: () => Key[] = () => [],
  ) {}

  /** Asks at once, so that its query travels with whatever was asked just before. */
  async lookUnder(all: readonly Key[]): Promise<void> {
    const keys = [...new Set(all)].filter((key) => !this.used.has(key));
    if (keys.length === 0) return;
    const found = await findUsedKeys(this.store, { keys, except: this.inHand() });
    for (const key of keys) this.used.set(key, false);
    for (const { key } of found) this.used.set(key, true);
  }

  hasNothingUnder(keys: readonly Key[]): boolean {
    return keys.every((key) => this.used.get(key) === false);
  }

  /** Learns enough of these shelves for `stretchesOf`. */
  async survey(all: readonly Shelf[]): Promise<void> {
    await this.lookUnder(all.map(({ under }) => under));
    const unseen = all.filter((shelf) => this.used.get(shelf.under) && !this.sections.has(nameOf(shelf)));
    const shelves = [...new Map(unseen.map((shelf) => [nameOf(shelf), shelf])).values()];
    if (shelves.length === 0) return;
    const [unders, headings] = [shelves.map(({ under }) => under), shelves.map(({ heading }) => heading)];
    const found = await findSections(this.store, { unders, headings, except: this.inHand() });
    for (const shelf of shelves) this.sections.set(nameOf(shelf), []);
    for (const { shelf, ...section } of found) this.sections.get(nameOf(shelves[shelf - 1] as Shelf))?.push(section);
  }

  /** Where a search could find anything, each as the text that `findLatest` takes. Undefined before a survey. */
  stretchesOf({ under, heading, boundsIn }: Search): string[] | undefined {
    if (this.used.get(under) === false) return [];
    return this.sections.get(nameOf({ under, heading }))?.flatMap(({ name: section, lastPlace }) => {
      const bounds = boundsIn(readSection(section));
      if (!bounds) return [];
      const { after = "", before = LAST, endsAfter = -NEVER, endsBy = NEVER, conversationKey: conversation } = bounds;
      const stretch: Stretch = { under, heading, section, after, before, endsAfter, endsBy, conversation };
      return after < lastPlace ? JSON.stringify(stretch) : [];
    });
  }

  hasRead(search: Search): boolean {
    return this.stretchesOf(search)?.every((stretch) => this.read.has(stretch)) ?? false;
  }

  /** The actions that these searches find, at `most` in a section, less those of searches that were made before. */
  async find(searches: readonly Search[], most: number): Promise<Key[]> {
    await this.survey(searches);
    const all = new Set(searches.flatMap((search) => this.stretchesOf(search) ?? []));
    const unread = [...all].filter((stretch) => !this.read.has(stretch));
    if (unread.length === 0) return [];
    const found = await findLatest(this.store, { stretches: `[${unread}]`, except: this.inHand(), most });
    for (const stretch of unread) this.read.add(stretch);
    return found.map(({ key }) => key);
  }
}
