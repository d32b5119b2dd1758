import { sql } from "@/db/client";
import { GRANTS } from "@/lib/domain/permissions";
import { withQuery } from "@/lib/links";
import { inWorkspace, withoutWorkspace } from "@/lib/workspace-path";
import { apiRoutes, pages, routeHandlers, serverActions } from "./everyone/discover";
import { actions, api, browser, PUBLIC } from "./everyone/expectations";
import { ADDRESS, CANARY, makeWorld } from "./everyone/world";
import { expect, test } from "./fixtures";

// Every route, page and server action is found, and called as every role, as another workspace and as nobody.
// One that is added fails here until everyone/expectations.ts says who may call it.

test.slow();

const BY_STATUS = { 401: "signed out", 403: "forbidden", 404: "not found" };
const BY_CODE = { unauthorized: "signed out", forbidden: "forbidden", not_found: "not found" };

function outcomeOf({ status, headers }: Response) {
  const [to] = withoutWorkspace(headers.get("location") ?? "").split("?");
  if (to === "/sign-in") return "signed out";
  if (to === "/no-access") return "forbidden";
  return status >= 500 ? "failed" : (BY_STATUS[status] ?? "let in");
}

/** In the workspace that `who` is aimed at, which is their own unless a check says otherwise. */
function addressOf(pattern: string, { id = [], query }, who) {
  const ids = [id].flat();
  const path = pattern.replace(/\[[^\]]+\]/g, () => encodeURIComponent(ids.shift() ?? "none"));
  return withQuery(inWorkspace((who.aim ?? who.caller?.workspace)?.name, path), query);
}

/** An endless stream gives its first piece. */
async function textOf(response: Response) {
  if (!response.headers.get("content-type")?.includes("event-stream")) return response.text();
  for await (const piece of response.body) return Buffer.from(piece).toString();
}

const requester =
  (origin: string, headersFor, { inPages = false } = {}) =>
  async (name: string, entry, who) => {
    const [method, pattern] = name.split(" ");
    const response = await fetch(origin + addressOf(pattern, entry, inPages ? who : {}), {
      method,
      redirect: "manual",
      headers: { origin, "content-type": "application/json", ...(!who.isNobody && headersFor(who)) },
      body: method === "POST" ? JSON.stringify(entry.body ?? {}) : undefined,
    });
    return { outcome: outcomeOf(response), text: await textOf(response) };
  };

const actionCaller =
  (origin: string, found) =>
  async (name: string, { body = {} }, who) => {
    const { id, page } = found.get(name);
    const response = await fetch(origin + addressOf(page, {}, who), {
      method: "POST",
      redirect: "manual",
      headers: { origin, "next-action": id, ...(!who.isNobody && { cookie: who.cookie }) },
      body: JSON.stringify([body]),
    });
    const text = await response.text();
    const refusal = /^\w+:\{"error":.*"code":"(\w+)"\}$/m.exec(text)?.[1];
    const answered = refusal || /^\w+:\{"data":/m.test(text) || response.headers.has("x-action-redirect");
    return { outcome: answered ? (BY_CODE[refusal] ?? "let in") : "failed", text };
  };

const logSize = async ({ id }) => (await sql()`select size from log_heads where workspace_id = ${id}`)[0].size;

/** Calls one entry as everyone, and returns each way in which the answers were wrong. */
async function faultsOf(name: string, entry, call, { workspace }, callers, strangers) {
  const faults = [];
  const isPublic = entry.who === PUBLIC;
  const among = (names: string, who: string) =>
    names.split(" ").some((one) => one === who || (one === "support" && GRANTS.includes(who)));

  async function check(who: string, caller, wanted: string[], hidden: string[]) {
    const { outcome, text } = await call(name, entry, caller);
    if (!wanted.includes(outcome)) faults.push(`${name} as ${who}: ${outcome}, not ${wanted[0]}`);
    for (const secret of hidden) if (text.includes(secret)) faults.push(`${name} as ${who}: shows ${secret}`);
  }

  const before = await logSize(workspace);
  const [letIn, keptOut] = [true, false].map((side) =>
    Object.entries(callers).filter(([who]) => among(entry.who, who) === side),
  );
  await check("nobody", { isNobody: true, aim: workspace }, [isPublic ? "let in" : "signed out"], [CANARY, ADDRESS]);
  await check("another workspace", strangers(entry), [entry.own ? "not found" : "let in"], [CANARY, ADDRESS]);
  if (isPublic) return faults;
  if (strangers(entry).cookie && !name.includes("/second-factor")) {
    await check(
      "another workspace, at our address",
      { ...strangers(entry), aim: workspace },
      ["not found"],
      [CANARY, ADDRESS],
    );
  }
  await Promise.all(keptOut.map(([who, caller]) => check(who, caller, ["forbidden"], [ADDRESS])));
  if ((await logSize(workspace)) !== before) faults.push(`${name}: a refused call changed the log`);

  // Those who may act go last, so that the others meet the thing as it was.
  const mayAct = (who: string) => among(entry.narrowed ?? entry.who, who);
  for (const [who, caller] of letIn.sort(([a], [b]) => mayAct(a) - mayAct(b))) {
    const isGone = entry.usedUp && who !== letIn[0][0];
    const wanted = mayAct(who) ? [isGone ? "not found" : "let in"] : ["forbidden", "not found"];
    await check(who, caller, wanted, entry.unmasks ? [] : [ADDRESS]);
  }
  return faults;
}

async function expectAll(found: string[], table, ...context) {
  expect(found.toSorted(), "what exists, against what has an expectation").toEqual(Object.keys(table).sort());
  const faults = [];
  for (const [name, entry] of Object.entries(table)) faults.push(...(await faultsOf(name, entry, ...context)));
  expect(faults).toEqual([]);
}

test("every API route", async ({ baseURL }) => {
  const world = await makeWorld();
  const call = requester(baseURL, ({ token }) => ({ authorization: `Bearer ${token}` }));
  const stranger = ({ who }) => ({ token: /^(gate|record)/.test(who) ? world.stranger.key : world.stranger.token });
  await expectAll(apiRoutes(), api(world), call, world, { ...world.people, ...world.keys }, stranger);
  expect((await call("GET /api/v1/traces/[id]", { id: "ask" }, world.people.support)).text).toContain(CANARY);
});

test("every page and route handler", async ({ baseURL }) => {
  const world = await makeWorld();
  const call = requester(baseURL, ({ cookie }) => ({ cookie }), { inPages: true });
  await expectAll([...pages(), ...routeHandlers()], browser(world), call, world, world.people, () => world.stranger);
  expect((await call("GET /traces/[id]", { id: "ask" }, world.people.support)).text).toContain(CANARY);
});

test("every server action", async ({ baseURL }) => {
  const world = await makeWorld();
  const found = serverActions();
  await expectAll(
    [...found.keys()],
    actions(world),
    actionCaller(baseURL, found),
    world,
    world.people,
    () => world.stranger,
  );
});
