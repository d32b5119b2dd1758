import { Random } from "@/bench/random";
import { HARMS, worseIn } from "@/lib/domain/releases";

/** From a rare fault to a common one. */
const RATES = [0.002, 0.005, 0.01, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3];

interface World {
  /** What the newer version's rates are, as a multiple of the older's. */
  times?: number;
  /** Only the rate of 5% changes. */
  onlyOne?: boolean;
  /** Each day's rates are the usual ones times a factor of up to this, or divided by it. */
  swing?: number;
  days?: number;
  /** Any test may stand in for the product's. */
  isWorse?: (newer, older) => boolean;
}

const A_DAY = 100;
const A_LOOK = 10;

/** Plays one version, then another, which is looked at every ten changes. Gives the changes until it was called out. */
function changesUntilAlarm(random: Random, world: World): number | undefined {
  const { times = 1, onlyOne, swing = 1, days = 20, isWorse = (a, b) => worseIn(a, b).length > 0 } = world;
  const blank = () => Object.fromEntries(HARMS.map((harm) => [harm, { count: 0, of: 0 }]));
  const [older, newer] = [blank(), blank()];
  for (let day = 0; day < 2 * days; day++) {
    const shares = day < days ? older : newer;
    const weather = swing ** (random.upTo(2) - 1);
    for (let done = 0; done < A_DAY; done += A_LOOK) {
      HARMS.forEach((harm, place) => {
        const isChanged = shares === newer && (!onlyOne || RATES[place] === 0.05);
        const rate = RATES[place] * weather * (isChanged ? times : 1);
        for (let one = 0; one < A_LOOK; one++) shares[harm].count += Number(random.odds(rate));
        shares[harm].of += A_LOOK;
      });
      if (shares === newer && isWorse(newer, older)) return newer[HARMS[0]].of;
    }
  }
  return undefined;
}

export function alarmsIn(runs: number, world: World): number[] {
  const random = new Random(17);
  return Array.from({ length: runs }, () => changesUntilAlarm(random, world)).filter(
    (changes) => changes !== undefined,
  );
}
