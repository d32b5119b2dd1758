import type { Framework } from "./framework";

export const openaiAgents: Framework = {
  errorText:
    /^An error occurred while running the tool\. Please try again\.(?: Error:)?|^(?=Tool '[^']+' timed out after)/,
  refusalText: /^(?:Tool execution was not approved\.|An error occurred while parsing tool arguments\.)/,
};
