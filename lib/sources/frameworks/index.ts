import type { Framework } from "../calls/framework";
import { langchain } from "./langchain";
import { mcp } from "./mcp";
import { openaiAgents } from "./openai-agents";
import { signatures } from "./signatures";

export const FRAMEWORKS: readonly Framework[] = [mcp, langchain, openaiAgents, signatures];
