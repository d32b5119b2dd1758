const CLEAR_LINE = "\r\x1b[2K";

/** Text from agents and customers must not move the cursor or retitle the window. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");

/** Not `console.log`, which `serve` sends to the log. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** One line that is redrawn on a terminal, and a line every two seconds in a log. Short work shows none. */
export class Progress {
  private readonly everyMs = process.stderr.isTTY ? 100 : 2000;
  private shownAt = Date.now();
  private drawn = false;

  readonly show = (text: string): void => {
    if (Date.now() - this.shownAt < this.everyMs) return;
    this.shownAt = Date.now();
    this.drawn = process.stderr.isTTY;
    const line = printable(text);
    process.stderr.write(this.drawn ? CLEAR_LINE + line.slice(0, process.stderr.columns - 1) : `${line}\n`);
  };

  clear(): void {
    if (this.drawn) process.stderr.write(CLEAR_LINE);
    this.drawn = false;
  }
}
