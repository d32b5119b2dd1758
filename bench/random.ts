/** A seeded stream of chances (mulberry32), for benchmarks and simulations. */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed, 0x9e3779b1);
  }

  upTo = (limit: number): number => {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let t = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
    return (((t ^ (t >>> 14)) >>> 0) / 2 ** 32) * limit;
  };

  int = (limit: number): number => Math.floor(this.upTo(limit));

  odds = (chance: number): boolean => this.upTo(1) < chance;

  pick = <T>(options: readonly T[]): T => options[this.int(options.length)] as T;

  hex = (digits: number): string => {
    let text = "";
    while (text.length < digits)
      text += this.int(2 ** 32)
        .toString(16)
        .padStart(8, "0");
    return text.slice(0, digits);
  };
}
