import { adk } from "./adk";
import { anthropic } from "./anthropic";
import { bedrock } from "./bedrock";
import type { Framework } from "./framework";
import { gemini } from "./gemini";
import { genai } from "./genai";
import { langchain } from "./langchain";
import { langfuse } from "./langfuse";
import { mcp } from "./mcp";
import { openaiAgents } from "./openai-agents";
import { openaiResponses } from "./openai-responses";
import { openinference } from "./openinference";
import { openllmetry } from "./openllmetry";
import { pydanticAi } from "./pydantic-ai";
import { signatures } from "./signatures";
import { strands } from "./strands";
import { tau2 } from "./tau2";
import { vercelAi } from "./vercel-ai";

/** Where two could read the same thing, the earlier one does. */
export const FRAMEWORKS: readonly Framework[] = [
  mcp,
  genai,
  adk,
  openinference,
  vercelAi,
  openllmetry,
  pydanticAi,
  langfuse,
  strands,
  langchain,
  anthropic,
  bedrock,
  gemini,
  openaiAgents,
  openaiResponses,
  tau2,
  signatures,
];
