import { fromJsonSchema, type JsonSchemaType, type Tool } from "@modelcontextprotocol/server";
import type { Json } from "@/sdk/src/contract";
import { isJsonObject } from "@/sdk/src/json";
import { envelopeOf, type Params, revisionOf } from "./protocol";
import type { Upstream } from "./upstream";

const LISTING_MS = 10_000;

/** A value that a header cannot carry as it is goes in base64. */
function headerValue(text: string): string {
  const isPlain = /^[!-~](?:[\t -~]*[!-~])?$/.test(text) && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

function mirrored(schema: unknown, value: Json | undefined): [string, string][] {
  if (!isJsonObject(schema) || value === undefined || value === null) return [];
  const header = schema["x-mcp-header"];
  if (typeof header === "string" && typeof value !== "object")
    return [[`Mcp-Param-${header}`, headerValue(`${value}`)]];
  if (!isJsonObject(schema.properties) || !isJsonObject(value)) return [];
  return Object.entries(schema.properties).flatMap(([name, property]) => mirrored(property, value[name]));
}

/** The server's tools, asked for when a schema is first needed. */
export class ToolList {
  private tools: Promise<Tool[]> | undefined;

  constructor(private readonly upstream: Upstream) {}

  forget(): void {
    this.tools = undefined;
  }

  /** The arguments that a stateless revision wants repeated in HTTP headers. An approver may have edited them. */
  async headersFor(call: Params): Promise<Record<string, string> | undefined> {
    if (revisionOf(call) === undefined) return undefined;
    return Object.fromEntries(mirrored((await this.find(call))?.inputSchema, call.arguments as Json));
  }

  /** A test of what the client will accept as this tool's `structuredContent`. Undefined if it has no schema. */
  async outputTestFor(call: Params): Promise<((value: Json) => boolean) | undefined> {
    const schema = (await this.find(call))?.outputSchema;
    if (!schema) return undefined;
    return (value) => {
      try {
        const checked = fromJsonSchema(schema as JsonSchemaType)["~standard"].validate(value);
        return !("issues" in checked && checked.issues);
      } catch {
        return false;
      }
    };
  }

  private async find(call: Params): Promise<Tool | undefined> {
    this.tools ??= this.fetch(envelopeOf(call)).catch(() => {
      this.forget();
      return [];
    });
    return (await this.tools).find(({ name }) => name === call.name);
  }

  private async fetch(envelope: Params): Promise<Tool[]> {
    const cancel = AbortSignal.timeout(LISTING_MS);
    const tools: Tool[] = [];
    let cursor: unknown;
    do {
      const page = await this.upstream.request("tools/list", { ...envelope, cursor }, { cancel });
      tools.push(...(page.tools as Tool[]));
      cursor = page.nextCursor;
    } while (cursor);
    return tools;
  }
}
