import { randomUUID } from "node:crypto";
import { until } from "../processes";
import { faultOfBlocks, faultOfView, wordsIn } from "./blocks";

/** The app has been invited to the first two. */
const CHANNELS = { "#approvals": "C0APPROVALS", "#leads": "C0LEADS", "#random": "C0RANDOM" };

const refuse = (error) => ({ ok: false, error });
const userOf = (id) => ({ id, username: id.toLowerCase(), team_id: "T0ACME" });

/** One installed app: what Slack keeps for it, the Web API's methods, and what its users can do. */
export class StandInApp {
  messages = [];
  ephemerals = [];
  views = new Map();
  sockets = [];
  calls = [];
  revoked = [];
  /** By method, what goes wrong next: `{status, headers}`, `{error}`, a reply that is `lost`, or one held until `after()`. */
  faults = {};
  acks = new Map();
  private triggers = new Map();
  private viewOf = new Map();
  private turn = 0;

  constructor(readonly id: string) {}

  private find({ channel, ts }) {
    return this.messages.find((message) => message.channel === channel && message.ts === ts);
  }

  readonly methods = {
    "chat.postMessage": ({ channel: named, blocks, ...rest }) => {
      const channel = CHANNELS[named] ?? Object.values(CHANNELS).find((id) => id === named);
      const fault = (!channel && "channel_not_found") || (channel === "C0RANDOM" && "not_in_channel");
      if (fault || faultOfBlocks(blocks)) return refuse(fault || faultOfBlocks(blocks));
      const ts = `1800000000.${String(this.calls.length).padStart(6, "0")}`;
      this.messages.push({ ...rest, channel, ts, blocks });
      return { channel, ts, message: { app_id: this.id } };
    },
    "chat.update": (update) => {
      const message = this.find(update);
      if (!message || faultOfBlocks(update.blocks)) return refuse(faultOfBlocks(update.blocks) ?? "message_not_found");
      Object.assign(message, update);
      return {};
    },
    "chat.delete": (which) => {
      const message = this.find(which);
      this.messages = this.messages.filter((other) => other !== message);
      return message ? {} : refuse("message_not_found");
    },
    "chat.postEphemeral": (message) => void this.ephemerals.push(message),
    "views.open": ({ trigger_id, view }) => {
      const trigger = this.triggers.get(trigger_id);
      if (!trigger) return refuse("invalid_trigger_id");
      if (trigger.expired || trigger.view) return refuse(trigger.view ? "exchanged_trigger_id" : "expired_trigger_id");
      if (faultOfView(view)) return refuse(faultOfView(view));
      trigger.view = `V${randomUUID()}`;
      this.views.set(trigger.view, { ...view, id: trigger.view, user: trigger.user });
      return { view: { ...view, id: trigger.view } };
    },
    "views.update": ({ view_id: id, view }) => {
      if (!this.views.has(id) || faultOfView(view)) return refuse(faultOfView(view) ?? "not_found");
      this.views.set(id, { ...view, id, user: this.views.get(id).user });
      return {};
    },
  };

  /** Hands a payload to one of the sockets, each in its turn, and waits for the acknowledgement. */
  async deliver(payload) {
    await until("a socket", () => this.sockets.length > 0);
    const envelope_id = randomUUID();
    const envelope = { envelope_id, type: "interactive", accepts_response_payload: true, payload };
    const socket = this.sockets[this.turn++ % this.sockets.length];
    this.viewOf.set(envelope_id, payload.view?.id);
    socket.send(JSON.stringify(envelope));
    await until("an acknowledgement", () => this.acks.has(envelope_id) || !this.sockets.includes(socket));
    return this.acks.get(envelope_id);
  }

  private trigger(user, expired = false) {
    const trigger_id = randomUUID();
    this.triggers.set(trigger_id, { user, expired });
    return { trigger_id, user: userOf(user), team: { id: "T0ACME" }, api_app_id: this.id };
  }

  /** A dialog as its reader sees it, once it has stopped asking them to wait. */
  async settled(viewId) {
    await until("the dialog", () => wordsIn(this.views.get(viewId).blocks) !== "One moment…");
    const view = this.views.get(viewId);
    return { ...view, words: wordsIn(view.blocks) };
  }

  async opened(payload) {
    await this.deliver(payload);
    const trigger = this.triggers.get(payload.trigger_id);
    await until("a dialog to open", () => trigger.view);
    return this.settled(trigger.view);
  }

  /** `message` may be a copy that Slack no longer shows. */
  press(user, message, label, { expired = false } = {}) {
    const buttons = message.blocks.find(({ type }) => type === "actions").elements;
    const actions = buttons.filter(({ text }) => text.text === label);
    return { type: "block_actions", ...this.trigger(user, expired), channel: { id: message.channel }, actions };
  }

  click(user, message, label) {
    return this.opened(this.press(user, message, label));
  }

  shortcut(user) {
    return this.opened({ type: "shortcut", callback_id: "link", ...this.trigger(user) });
  }

  /** Slack's client sends no dialog whose required fields are empty. */
  filledIn(view, typed = {}) {
    const inputs = view.blocks.filter(({ type }) => type === "input");
    const values = inputs.map(({ block_id, optional, element: { type, action_id, initial_option } }) => {
      const value = typed[block_id] ?? initial_option?.value ?? null;
      if (value === null && !optional) throw new Error(`${block_id} is required.`);
      const state = type === "static_select" ? { selected_option: { value } } : { value };
      return [block_id, { [action_id]: { type, ...state } }];
    });
    const state = { values: Object.fromEntries(values) };
    return { type: "view_submission", user: userOf(view.user), view: { private_metadata: "", ...view, state } };
  }

  /** Sends a dialog, and gives what it then shows: another view, or the errors under its fields. */
  async submit(view, typed) {
    const response = await this.deliver(this.filledIn(view, typed));
    if (response?.response_action !== "errors") return this.settled(view.id);
    const strays = Object.keys(response.errors).filter((id) => !view.blocks.some(({ block_id }) => block_id === id));
    if (strays.length > 0) throw new Error(`The dialog has no field ${strays}.`);
    return { ...view, words: Object.values(response.errors).join("\n") };
  }

  /** An acknowledgement that updates a dialog does so at once, before any later call of the Web API. */
  acknowledged({ envelope_id, payload }) {
    const view_id = this.viewOf.get(envelope_id);
    if (payload?.response_action === "update") this.methods["views.update"]({ view_id, view: payload.view });
    this.acks.set(envelope_id, payload);
  }

  posted() {
    return this.messages.map((message) => ({ ...structuredClone(message), words: wordsIn(message.blocks) }));
  }

  dropSockets() {
    for (const socket of this.sockets.splice(0)) socket.terminate();
  }

  /** As Slack does every few hours. */
  renewSockets() {
    for (const socket of this.sockets.splice(0)) {
      socket.send(JSON.stringify({ type: "disconnect", reason: "refresh_requested" }));
    }
  }

  revoke(token) {
    this.revoked.push(token);
    this.dropSockets();
  }
}
