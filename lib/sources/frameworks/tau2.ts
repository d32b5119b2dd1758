import { objectsIn } from "../values";
import type { Framework } from "./framework";

/** τ²-bench's simulated customer has tools of its own, such as its phone's. Those calls are not the agent's. */
export const tau2: Framework = {
  transcripts: {
    itemSteps(item) {
      const isCustomers = [item, ...objectsIn(item.tool_calls)].some(({ requestor }) => requestor === "user");
      return isCustomers && (item.role === "tool" || !item.content) ? [] : undefined;
    },
  },
};
