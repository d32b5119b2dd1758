export type Step = string | { name: string; input: object }[];

/** Stands in for a model, so that nothing needs an API key. Each step is an answer, or the tool calls of one turn. */
export class Script {
  /** The tool results that the model was last shown. */
  told: string[] = [];

  constructor(private readonly steps: Step[]) {}

  /** It goes by the results so far, not by a counter, so that it can take up a run that another process began. */
  next(results: string[]): { text: string; calls: { id: string; name: string; input: object }[] } {
    this.told = results;
    let made = 0;
    for (const step of this.steps) {
      if (typeof step === "string") return { text: step, calls: [] };
      if (made === results.length)
        return { text: "", calls: step.map((call, at) => ({ id: `call_${made + at}`, ...call })) };
      made += step.length;
    }
    throw new Error("The script has run out.");
  }
}

/** A model that asks for the refund, asks again for good measure, and then answers. */
export const refundTwice = (input: object): Script =>
  new Script([[{ name: "refund", input }], [{ name: "refund", input }], "I have looked into your refund."]);
