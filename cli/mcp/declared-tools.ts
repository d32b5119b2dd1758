import { Client, type Tool } from "@modelcontextprotocol/client";
import type { SeenTool } from "@/lib/domain/catalogue-draft";
import { SetupError } from "@/lib/setup-error";
import { describeError } from "@/sdk/src/errors";
import { catalogueName } from "./protocol";
import { connectTo } from "./transports";

const PROBE_MS = 10_000;

function asSeen({ name, inputSchema, outputSchema, annotations }: Tool, server: string | undefined): SeenTool {
  const readOnly = annotations?.readOnlyHint ?? (annotations?.destructiveHint ? false : undefined);
  const declared = { readOnly, input: inputSchema, output: outputSchema };
  return { ...catalogueName(name, server), calls: [], leftTraces: false, declared };
}

/** Every tool of an MCP server, given as a URL or a command, under the name that the proxy would give it. */
export async function declaredTools(command: string[], server: string | undefined): Promise<SeenTool[]> {
  const versionNegotiation = { mode: "auto", probe: { timeoutMs: PROBE_MS } } as const;
  const client = new Client({ name: "deedbook", version: "1" }, { versionNegotiation });
  try {
    await client.connect(connectTo(command)());
    return (await client.listTools()).tools.map((tool) => asSeen(tool, server));
  } catch (error) {
    throw new SetupError(`The MCP server did not list its tools: ${describeError(error)}`);
  } finally {
    await client.close();
  }
}
