import { withQuery } from "@/lib/links";
import { inWorkspace } from "@/lib/workspace-path";
import { apiRoutes, pages, routeHandlers } from "./everyone/discover";
import { api, browser, PUBLIC } from "./everyone/expectations";
import { makeNeighbour, useAliases } from "./everyone/neighbours";
import { expect, test } from "./fixtures";

// Two workspaces have the same ids, and each writes under the other's aliases. Every route and page is then read from
// both. One that is added fails here until everyone/expectations.ts says how to call it.

test.slow();

/** The pages that take a query, and the names under which each takes an id. The API's are in openapi.json. */
const FILTERS = ["action_id", "trace_id", "conversation_id", "customer_id", "tenant_id", "target"];
const CONCERNING = ["for_customer", "about"];
const PAGE_QUERIES = {
  "/actions": [...FILTERS, ...CONCERNING],
  "/conversations": [...FILTERS.slice(1, 5), ...CONCERNING],
  "/findings": [...FILTERS.slice(0, 3), ...CONCERNING],
  "/lists/[name]/csv": [...FILTERS, ...CONCERNING],
  "/lists/[name]/summary": [...FILTERS.slice(1, 5), ...CONCERNING],
  "/search": ["q"],
  "/search/hits": ["q"],
  "/approvals": ["action"],
  "/review": ["action"],
  "/questions/[id]": ["focus"],
};

const fill = (pattern: string, id) => {
  const ids = [id].flat();
  return pattern.replace(/\[[^\]]+\]/g, () => encodeURIComponent(ids.shift() ?? "none"));
};

/** A filter gets the alias of its own name. A parameter that takes any id gets each of them. */
function queriesFor(names: string[], aliases) {
  const byName = { ...aliases, for_customer: aliases.customer_id, about: aliases.target };
  return names.flatMap((name) =>
    (byName[name] ? [byName[name]] : Object.values(aliases)).map((id) => ({ [name]: id })),
  );
}

/** A route as its workspace would call it, and then with each thing that names something of the neighbour. */
function requestsFor(pattern: string, own, theirs, aliases, queryNames: string[]) {
  const { action_id, trace_id, conversation_id, customer_id, target } = aliases;
  const at = (id, query = own.query, body = own.body) => ({ path: withQuery(fill(pattern, id), query), body });
  const inPath =
    own.own && own.id !== undefined ? [theirs.id, action_id, trace_id, conversation_id, customer_id, target] : [];
  const inBody = Object.keys(own.body ?? {}).filter((name) => aliases[name]);
  return [
    at(own.id),
    ...inPath.map((id) => at(id)),
    ...queriesFor(queryNames, aliases).map((query) => at(own.id, query)),
    ...inBody.map((name) => at(own.id, own.query, { ...own.body, [name]: aliases[name] })),
  ];
}

/** An endless stream gives its first piece. */
async function textOf(response: Response) {
  if (!response.headers.get("content-type")?.includes("event-stream")) return response.text();
  for await (const piece of response.body) return Buffer.from(piece).toString();
}

/** What `reader` gets from each route of `table` with this method, by request. */
async function readAll(origin: string, method: string, table, queryNamesOf, reader, neighbour) {
  const answers = new Map();
  const theirs = table(neighbour);
  for (const [name, entry] of Object.entries(table(reader))) {
    const [itsMethod, pattern] = name.split(" ");
    if (itsMethod !== method || entry.who === PUBLIC) continue;
    const [role] = (entry.narrowed ?? entry.who).split(" ");
    const { token, cookie } = reader.people[role] ?? reader.keys[role];
    const headers = { origin, "content-type": "application/json", authorization: `Bearer ${token}`, cookie };
    for (const { path, body } of requestsFor(pattern, entry, theirs[name], neighbour.aliases, queryNamesOf(pattern))) {
      const sent = method === "GET" ? undefined : JSON.stringify(body ?? {});
      const response = await fetch(origin + (table === browser ? inWorkspace(reader.workspace.name, path) : path), {
        method,
        headers,
        body: sent,
        redirect: "manual",
      });
      const text = `${response.headers.get("location") ?? ""}\n${await textOf(response)}`;
      answers.set(`${method} ${path} ${sent ?? ""}`, { status: response.status, text });
    }
  }
  return answers;
}

/** A secret that the request itself held may be repeated, as in "no finding has this id". */
const leaksIn = (answers, { secrets }) =>
  [...answers].flatMap(([request, { status, text }]) => [
    ...(status >= 500 || status === 401 ? [`${request}: ${status}`] : []),
    ...secrets.filter((one) => text.includes(one) && !request.includes(one)).map((one) => `${request}: shows ${one}`),
  ]);

const showing = (answers, { mark }) => [...answers.values()].filter(({ text }) => text.includes(mark)).length;

/** The requests whose answers differ, other than in how long a lease has left. */
function changesBetween(before, after) {
  const steady = ({ text }) => text.replace(/"retry_after_ms":\d+/g, "");
  return [...before.keys()].filter((request) => steady(before.get(request)) !== steady(after.get(request)));
}

const makeNeighbours = async () => [await makeNeighbour("alderney"), await makeNeighbour("bembridge")];

test("no API route shows a workspace anything of another, or is changed by what another writes", async ({
  baseURL,
}) => {
  const [a, b] = await makeNeighbours();
  expect(apiRoutes().sort(), "what exists, against what is read here").toEqual(Object.keys(api(a)).sort());
  const { paths } = await (await fetch(`${baseURL}/api/v1/openapi.json`)).json();
  const queryNamesOf = (pattern: string) =>
    (paths[pattern.replace("/api/v1", "")]?.get?.parameters ?? [])
      .map(({ name }) => name)
      .filter((name) => name === "q" || FILTERS.includes(name));
  const read = (method, reader, neighbour) => readAll(baseURL, method, api, queryNamesOf, reader, neighbour);
  // Aimed at its own aliases, a workspace reads the very things that the other writes under.
  const readOwn = (reader) => read("GET", reader, reader);

  for (const [owner, intruder] of [
    [a, b],
    [b, a],
  ]) {
    const before = await readOwn(owner);
    expect(showing(before, owner), "answers that hold the owner's own mark").toBeGreaterThan(20);
    await useAliases(intruder, owner);
    const intruded = [...(await read("GET", intruder, owner)), ...(await read("POST", intruder, owner))];
    expect.soft(leaksIn(intruded, owner)).toEqual([]);
    expect.soft(changesBetween(before, await readOwn(owner)), "the owner's answers that changed").toEqual([]);
  }
});

test("no page shows a workspace anything of another", async ({ baseURL }) => {
  const [a, b] = await makeNeighbours();
  const known = Object.keys(browser(a)).sort();
  expect([...pages(), ...routeHandlers()].sort(), "what exists, against what is read here").toEqual(known);
  await Promise.all([useAliases(a, b), useAliases(b, a)]);
  const queryNamesOf = (pattern: string) => PAGE_QUERIES[pattern] ?? [];

  for (const [reader, neighbour] of [
    [a, b],
    [b, a],
  ]) {
    const answers = await readAll(baseURL, "GET", browser, queryNamesOf, reader, neighbour);
    expect(showing(answers, reader), "answers that hold the reader's own mark").toBeGreaterThan(20);
    expect.soft(leaksIn(answers, neighbour)).toEqual([]);
  }
});

test("an event under another workspace's alias leads to nothing of that workspace", async ({ baseURL }) => {
  const [a, b] = await makeNeighbours();
  await useAliases(b, a);
  const headers = { authorization: `Bearer ${b.keys.read.token}` };
  for (const path of [withQuery("/lookup", { q: a.aliases.action_id }), "/events?limit=500"]) {
    const { items } = await (await fetch(`${baseURL}/api/v1${path}`, { headers })).json();
    expect(JSON.stringify(items)).not.toContain(a.mark);
    const borrowed = items.filter(({ action_id }) => action_id === a.aliases.action_id);
    expect(borrowed.length).toBeGreaterThan(0);
    for (const { conversation_id = null, trace_id = null } of borrowed) {
      expect([conversation_id, trace_id ?? a.aliases.action_id]).toEqual([null, a.aliases.action_id]);
    }
  }
});
